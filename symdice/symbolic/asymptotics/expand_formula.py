"""The asymptotic expansion of a formula, from its leaves up.

There is a rule for each primitive of the table of functions, and any other function is expanded by its definition
there. A condition is read as what it comes to for all large n.
"""

import itertools
from collections.abc import Callable
from functools import reduce

import sympy
from sympy import Basic, Expr, factorial

from symdice.algebra.field import Scalar, quotient
from symdice.caching import cached
from symdice.costs import TERM, capped
from symdice.errors import SymdiceError
from symdice.symbolic.asymptotics import harmonic_sums, root_powers, stirling_series, sum_methods
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.leading_constants import NoExpansion, Periodic
from symdice.symbolic.asymptotics.truncated_series import Expansion, over_factorials
from symdice.symbolic.expressions import constants
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import tidy
from symdice.symbolic.expressions.function_table import definition, row_of
from symdice.symbolic.regions.domains import ORDERS

_MOST_FACTORS = 30  # of a binomial that is multiplied out


def _is_sum(node: Expr) -> bool:
    """Whether the table defines the node's function by a sum."""
    return (defined := definition(node)) is not None and bool(defined.atoms(sympy.Sum) - node.atoms(sympy.Sum))


class Expander(Path):
    @cached
    def _known(self) -> dict[Expr, Expansion]:
        return {}

    def expand(self, node: Expr) -> Expansion:
        """The expansion of a formula in t. It raises `NoExpansion`, with the reason, if some part has none."""
        if node not in self._known:
            self.meter.charge(TERM)
            self._known[node] = self._expand(node)
        return self._known[node]

    def _expand(self, node: Expr) -> Expansion:
        if self.t not in node.free_symbols:
            return self.arithmetic.constant(self.constants.read(node))
        if node == self.t:
            return self.steps
        if getattr(node, "is_transparent", False):
            return self.expand(node.args[0])
        if (row := row_of(node)) and row.reach:  # sympy will work out a factorial or a zeta value of this integer
            size = max((abs(int(argument)) for argument in node.args if argument.is_Integer), default=0)
            self.meter.charge((capped(size) / row.reach) ** 2)
        for kind, rule in _RULES.items():
            if isinstance(node, kind):
                return rule(self, node)
        if (defined := definition(node)) is not None:
            return self.expand(defined)
        raise self.refusal(node, "is not made of powers, factorials, harmonic numbers and sums that are known here")

    def holds(self, condition: Basic) -> bool:
        """Whether the condition holds for all large n on this path. If not, it fails for all large n."""
        if condition.is_Relational:
            return self.sign(condition.lhs - condition.rhs) in ORDERS[condition.rel_op]
        if isinstance(condition, (sympy.And, sympy.Or)):
            # One part may settle it, though another depends on a symbol.
            settling, doubt = isinstance(condition, sympy.Or), None
            for part in condition.args:
                try:
                    if self.holds(part) == settling:
                        return settling
                except NoExpansion as error:
                    doubt = error
            if doubt:
                raise doubt
            return not settling
        if not isinstance(condition, sympy.logic.boolalg.BooleanFunction | sympy.logic.boolalg.BooleanAtom):
            raise self.refusal(condition, "is not a condition such as k <= n")
        return bool(condition.func(*map(self.holds, condition.args)))

    def _piecewise(self, node: Expr) -> Expansion:
        for value, condition in node.args:
            if self.holds(condition):
                return self.expand(value)
        raise SymdiceError(f"the formula has no value at some large {self.n}: none of its conditions holds there")

    def _product(self, node: Expr) -> Expansion:
        # A factor that cancels as a formula leaves no error behind, as n! does in !n/n!.
        if (plain := node.xreplace({x: definition(x) for x in node.atoms(sympy.Function) if _is_sum(x)})) != node:
            return self.expand(plain)
        return reduce(Expansion.__mul__, map(self.expand, node.args))

    def _power(self, node: Expr) -> Expansion:
        """A power or an exponential. With a base that is negative in the end, the exponent must be an integer."""
        base, exponent = node.as_base_exp()
        if exponent.is_Integer:
            return self.expand(base) ** int(exponent)
        if base.is_number and (base.has(sympy.I) or any(not root.is_real for root in base.atoms(sympy.CRootOf))):
            return root_powers.complex_power(self, base, exponent)
        if not base.has(self.t) and (found := root_powers.unsigned_power(self, base, exponent)):
            return found
        if not (side := self.sign(base)):
            return self.expand(sympy.S.Zero ** self.sign(exponent))
        size = self.expand(base) * side
        if exponent.has(self.t):
            result = (self.expand(exponent) * size.log()).exp()
        else:
            result = size ** self.constants.read(exponent)
        return result if side > 0 else result * self._alternating(exponent)

    def _alternating(self, exponent: Expr) -> Scalar:
        """(−1)^exponent for an integer exponent: a constant, or a constant times the wave (−1)ⁿ."""
        if not self.is_integer(exponent):
            raise self.refusal(exponent, "is the exponent of a negative number, but may not be whole")
        try:
            rest, wave = self.modulo_one(exponent / 2), quotient(1, 1)
        except Periodic:
            rest = self.modulo_one((exponent - self.t) / 2)
            wave = self.constants.wave(sympy.S.NegativeOne ** self.in_n(self.t), 2, alternates=True)
        if rest is None:
            raise self.refusal(exponent, "is not known to be even or odd")
        return wave * self.constants.read(sympy.S.NegativeOne ** (2 * rest))

    def _logarithm(self, node: Expr) -> Expansion:
        argument, *base = node.args
        if self.sign(argument) <= 0:
            raise self.refusal(argument, "is not positive in the end, so it has no logarithm")
        result = self.expand(argument).log()
        return result / self.expand(sympy.log(base[0])) if base else result

    def _large(self, node: Expr, argument: Expr) -> Expansion:
        """The expansion of an argument of the node, which is refused unless it tends to +∞."""
        if (x := self.expand(argument).trimmed()).growth() <= 0 or x.sign() < 0:
            raise self.refusal(node, "needs an argument that tends to +∞")
        return x

    def _factorial(self, node: Expr) -> Expansion:
        if not (argument := tidy(self.without_floors(node.args[0]))).has(self.t):
            return self.expand(factorial(argument))
        return stirling_series.log_factorial(self._large(node, argument)).exp()

    def _binomial(self, node: Expr) -> Expansion:
        """C(upper, lower), as a quotient of factorials of arguments that are not negative in the end.

        It is multiplied out if `lower` or upper − lower is a small integer. Where upper < lower it is 0, or else it is
        reflected by C(x, k) = (−1)ᵏ·C(k − x − 1, k).
        """
        upper, lower = (tidy(self.without_floors(argument)) for argument in node.args)
        rest = tidy(upper - lower)
        if not lower.has(self.t) and lower.is_Integer and lower < _MOST_FACTORS:
            return self.expand(sympy.Mul(*((upper - j) / (j + 1) for j in range(lower)), int(bool(lower >= 0))))
        if self.is_integer(lower) and self.sign(2 * lower + 1) < 0:
            return self.arithmetic.constant(0)
        if rest.is_Integer and rest < _MOST_FACTORS and self.sign(upper + 1) > 0:
            return self.expand(sympy.binomial(upper, rest))
        if self.is_integer(lower) and self.sign(rest + 1) <= 0:
            if self.is_integer(upper) and self.sign(upper + 1) > 0:
                return self.arithmetic.constant(0)
            return self.expand((-1) ** lower * sympy.gamma(-rest) / (sympy.gamma(-upper) * factorial(lower)))
        return self.expand(factorial(upper) / (factorial(lower) * factorial(rest)))

    def _harmonic(self, node: Expr) -> Expansion:
        argument, order = (*node.args, sympy.S.One)[:2]
        if order.has(self.t):
            raise self.refusal(node, "has an order that varies")
        if order.is_Integer and order <= 0:
            k = sympy.Dummy("k")
            return self.expand(harmonic_sums.of_sum(self, k**-order, (k, sympy.S.One, argument)))
        return stirling_series.harmonic(self._large(node, argument), order)

    def _rounded(self, node: Expr) -> Expansion:
        """A floor, a ceiling or a remainder.

        It is exact for a polynomial on this residue class, and for an argument that tends to a number. Otherwise a
        floor is its argument plus O(1), and a remainder is O(modulus).
        """
        if (exact := self.without_floor(node)) != node:
            return self.expand(exact)
        if isinstance(node, sympy.Mod):
            return self.expand(node.args[1]).as_error()
        x = self.expand(argument := node.args[0])
        if x.growth() > 0 or not (limit := expression(x.parts()[1])).is_number:
            return x + self.arithmetic.constant(1).as_error()
        below = constants.floor_of(limit)
        side = self.sign(argument - below)
        return self.arithmetic.constant(below + (side > 0 if isinstance(node, sympy.ceiling) else -(side < 0)))

    def _extreme(self, node: Expr) -> Expansion:
        side = 1 if isinstance(node, sympy.Max) else -1
        return self.expand(reduce(lambda a, b: a if self.sign(a - b) == side else b, node.args))

    def _circular(self, node: Expr) -> Expansion:
        """A sine or a cosine: a wave if its argument is linear in n, and a Taylor series if that tends to a limit."""
        argument, period = node.args[0], None
        if argument.has(sympy.I):
            raise self.refusal(node, "has an argument that is not real")
        try:
            if (rest := self.modulo_one(argument / (2 * sympy.pi))) is not None:
                return self.expand(node.func(2 * sympy.pi * rest))
        except Periodic as found:
            period = found.period
        if period or self.linear(argument):
            return self.arithmetic.constant(self.constants.wave(self.in_n(node), period))
        large, limit, small = self.expand(argument).parts()
        if large:
            raise self.refusal(node, "oscillates, with an argument that is not linear")
        angle = expression(self.constants.steady(limit))
        slopes = itertools.cycle([self.constants.read(node.func(angle + j * sympy.pi / 2)) for j in range(4)])
        return small.in_series((c * slope for c, slope in zip(over_factorials(), slopes)), 2 * self.arithmetic.size)


_RULES: dict[type | tuple[type, ...], Callable[[Expander, Expr], Expansion]] = {
    sympy.Add: lambda path, node: path.arithmetic.total(map(path.expand, node.args)),
    sympy.Mul: Expander._product,
    (sympy.Pow, sympy.exp): Expander._power,
    sympy.log: Expander._logarithm,
    sympy.factorial: Expander._factorial,
    sympy.binomial: Expander._binomial,
    sympy.harmonic: Expander._harmonic,
    (sympy.floor, sympy.ceiling, sympy.Mod): Expander._rounded,
    (sympy.Min, sympy.Max): Expander._extreme,
    (sympy.sin, sympy.cos): Expander._circular,
    sympy.Piecewise: Expander._piecewise,
    sympy.RootSum: root_powers.over_roots,
    (sympy.Sum, sympy.Product): sum_methods.of_loop,
}
