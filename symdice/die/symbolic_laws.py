"""Laws with symbols in their weights, faces or number of dice."""

import math
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any, NoReturn

import sympy

from symdice.budget import require
from symdice.die.algebra import as_sum
from symdice.die.formulas import assumed_layout, has_symbolic_outcomes, layout
from symdice.die.law import Law, Relation, cumulants_from_moments
from symdice.die.sums import Sum
from symdice.die.table import Table, add_all, scaled
from symdice.die.uniform import Uniform, last_position
from symdice.errors import SymdiceError
from symdice.series.scalars import Exact, Rational, exact, is_rational, is_sympy, plain
from symdice.symbolic.coefficients import TermsPower, expand_powers
from symdice.symbolic.constants import is_zero, significant, simplest
from symdice.symbolic.expressions import expression, index_beside, tidy, vanishes
from symdice.symbolic.remainders import remainders


class Symbolic(Law):
    """What a law cannot do while it has symbols."""

    symbolic = True

    def needs_numbers(self, what: str) -> NoReturn:
        raise SymdiceError(f"{what} of {self.describe()} has no closed form; put in numbers first, with .subs")

    def digits(self, relation: Any, x: Any, digits: int) -> Any:
        self.needs_numbers("a decimal value")

    def quantile(self, q: Rational) -> Any:
        self.needs_numbers("a quantile")

    def modes(self) -> tuple[Any, ...]:
        self.needs_numbers("the likeliest outcome")


def symbolic_table(weights: dict[Any, Any]) -> Table:
    """A table with sympy weights or outcomes; an ordinary one if its chances turn out to be rational."""
    weights = {outcome: simplest(w) for outcome, w in weights.items() if not (is_sympy(w) and vanishes(w))}
    if not weights or vanishes(add_all(weights.values())):
        raise SymdiceError("the weights add up to 0")
    if not all(map(is_rational, weights.values())):
        first, shares = expression(next(iter(weights.values()))), {}
        for outcome, weight in weights.items():
            shares[outcome] = exact(tidy(weight / first))
            if not is_rational(shares[outcome]):
                return SymbolicTable(weights)
        weights = shares
    table = scaled(weights)
    return SymbolicTable(table.weights) if any(map(is_sympy, weights)) else table


class SymbolicTable(Symbolic, Table):
    @cached_property
    def total(self) -> Any:
        return tidy(add_all(self.weights.values()))

    @cached_property
    def numeric(self) -> bool:  # type: ignore[override]
        return all(is_rational(outcome) or isinstance(outcome, sympy.Expr) for outcome in self.weights)

    @cached_property
    def constant(self) -> bool:
        """Whether the weights are numbers, irrational ones among them."""
        return not any(expression(weight).free_symbols for weight in self.weights.values())

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        if self.numeric and any(map(is_sympy, self.weights)) and (is_rational(x) or is_sympy(x)):
            return self.formula(relation, x), 1
        return super().count(relation, x)[0], self.total

    def cumulants(self, order: int) -> list[Exact]:
        self.need_numbers("a mean or a moment")
        pairs = [(expression(outcome + 0), weight) for outcome, weight in self.weights.items()]
        moments = [add_all(weight * outcome**k for outcome, weight in pairs) / self.total for k in range(1, order + 1)]
        return cumulants_from_moments([1, *moments])

    def whole(self) -> bool:
        return all(expression(outcome).is_integer for outcome in self.weights)

    def quantile(self, q: Rational) -> Any:
        if not self.constant:
            self.needs_numbers("a quantile")
        running = zip(self.ordered, accumulate(self.ordered.values()))
        return next(x for x, weight in running if simplest(weight - expression(q) * self.total) >= 0)

    def modes(self) -> tuple[Any, ...]:
        if not self.constant:
            self.needs_numbers("the likeliest outcome")
        most = max(self.weights.values(), key=lambda weight: expression(weight).evalf(200))
        return tuple(outcome for outcome, weight in self.listed().items() if simplest(weight - most) == 0)

    def digits(self, relation: Any, x: Any, digits: int) -> Any:
        from symdice.series.saddle import with_digits

        weight, total = self.count("<=" if relation == ">" else relation, x)
        chance = (total - weight if relation == ">" else weight) / expression(total)
        if chance.free_symbols:
            self.needs_numbers("a decimal value")
        return with_digits(sympy.Float(significant(chance, digits + 8), digits + 8), digits)

    def counts(self) -> dict[Any, Any]:
        if self.constant and not all(map(is_rational, self.weights.values())):
            raise SymdiceError("a die with irrational weights has no counts; use probabilities() or pgf()")
        return {outcome: tidy(weight) for outcome, weight in self.listed().items()}


class SymbolicUniform(Symbolic, Uniform):
    def table(self) -> Table:
        self.needs_numbers("the table")

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        return self.formula(relation, x), 1

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        x, k = expression(x), index_beside(x, self.faces)
        if closed or x.is_number:
            return super().generating_function(x, counts=counts, closed=True)
        return sympy.Sum(x**k, (k, 1, self.faces)) / (1 if counts else self.faces)


class SymbolicSum(Symbolic, Sum):
    @property
    def finite(self) -> bool:  # type: ignore[override]
        return all(law.finite for law, _ in self.terms)

    def _concrete(self) -> bool:
        """Whether only the weights are symbolic."""
        return is_rational(self.offset) and all(
            is_rational(scale) and isinstance(count, int) and not isinstance(law, SymbolicUniform)
            for (law, scale), count in self.terms.items()
        )

    def _listed(self) -> tuple[Any, Any, list[TermsPower], Any]:
        low, step, powers = layout(self, runs=False)
        total = sympy.Mul(*(tidy(add_all(w for _, w in pairs)) ** count for pairs, count in powers))
        return exact(low), step, powers, total

    def table(self) -> Table:
        if self._table is None:
            if not all(isinstance(count, int) for count in self.terms.values()):
                self.needs_numbers("the list of outcomes")
            if self._concrete() and not any(is_sympy(x) for law, _ in self.terms for x in law.table().weights):
                low, step, powers, _ = self._listed()
                self._table = symbolic_table({plain(low + step * e): w for e, w in expand_powers(powers).items()})
            else:
                self._table = self._by_outcome()
        return self._table

    def quantile(self, q: Rational) -> Any:
        return self.table().quantile(q)

    def modes(self) -> tuple[Any, ...]:
        return self.table().modes()

    def _by_outcome(self) -> Table:
        weights = {self.offset: sympy.S.One}
        for (law, scale), count in self.terms.items():
            for _ in range(count):
                require("this table of symbolic outcomes", len(weights) * len(law.table().weights) * count * 3e-4)
                before, weights = weights, {}
                for total, u in before.items():
                    for outcome, v in law.table().weights.items():
                        key = exact(sympy.expand(expression(total + scale * (outcome + 0))))
                        weights[key] = weights.get(key, 0) + sympy.expand(u * v)
        return symbolic_table(weights)

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        if not self._concrete() or has_symbolic_outcomes(self):
            return self.formula(relation, x), 1
        low, step, powers, total = self._listed()
        last = last_position(relation, exact(expression(x - low) / step))
        wanted = range(0) if last is None else range(last if relation == "==" else 0, last + 1)
        return expand_powers(powers, wanted).get(0, sympy.S.Zero), total

    def bounds(self) -> tuple[Any, Any]:
        if not all(is_rational(scale) for _, scale in self.terms):
            self.needs_numbers("the range")
        low, high = super().bounds()
        return -math.inf if low == -sympy.oo else low, math.inf if high == sympy.oo else high

    def whole(self) -> bool:
        return all(law.whole() and expression(scale).is_integer for law, scale in self.terms) and (
            not is_rational(self.offset) or self.offset.denominator == 1
        )


class Remainder(SymbolicTable):
    """A symbolic sum modulo a number. It keeps the sum, so that putting in numbers gives fractions, not cosines."""

    total = 1

    def __init__(self, source: Law, modulus: int) -> None:
        self.source, self.modulus = source, modulus
        if has_symbolic_outcomes(as_sum(source)) or not source.whole():
            raise SymdiceError("a formula for a remainder needs a sum of dice with whole faces")
        low, step, powers, _, back = assumed_layout(as_sum(source))
        shares = remainders(powers, low, int(step), modulus)
        super().__init__({r: back(share) for r, share in enumerate(shares) if share != 0})


def alike(left: Law, right: Law) -> bool:
    """Whether two laws agree for all values of their symbols."""
    if left.recipe() == right.recipe():
        return True
    if (
        not (left.numeric and right.numeric)
        or not expression(left.cumulants(2)[1] + right.cumulants(2)[1]).free_symbols
    ):
        with suppress(SymdiceError):
            a, b = left.table(), right.table()
            if not (a.numeric and b.numeric and any(map(is_sympy, [*a.weights, *b.weights]))):
                differences = (expression(w * b.total - b.weights.get(x, 0) * a.total) for x, w in a.weights.items())
                return all(vanishes(v) if v.free_symbols else is_zero(v) is not False for v in differences)
        if not (left.numeric and right.numeric):
            return False
    if not vanishes(left.cumulants(1)[0] - right.cumulants(1)[0]):
        return False
    x = sympy.Dummy("x", positive=True)
    slope = sympy.S.Zero  # of the logarithm of the quotient of the generating functions
    for law, sign in ((left, 1), (right, -1)):
        for factor in sympy.Mul.make_args(expression(law.generating_function(x, counts=False, closed=True))):
            base, exponent = factor.as_base_exp()
            slope += sign * exponent * base.diff(x) / base
    return vanishes(slope)
