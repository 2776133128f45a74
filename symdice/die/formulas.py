"""Laws with symbols in their weights, faces or number of dice, and formulas for a symbolic outcome of any sum."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Any, NoReturn

import sympy

from symdice.budget import require
from symdice.die.algebra import as_sum
from symdice.die.law import Law, Relation, cumulants_from_moments
from symdice.die.sums import Sum
from symdice.die.table import Table, add_all, scaled
from symdice.die.uniform import Uniform, last_position
from symdice.errors import SymdiceError
from symdice.series.product import Run
from symdice.series.scalars import Exact, Rational, common_step, exact, is_rational, is_sympy, plain
from symdice.symbolic import coefficients
from symdice.symbolic.coefficients import RunPower, TermsPower, expand_powers
from symdice.symbolic.constants import is_zero, significant, simplest
from symdice.symbolic.expressions import Index, assuming, expression, plain_totals, tidy, vanishes
from symdice.symbolic.remainders import remainders

_FEW_DICE = 12
_RELATIONS = {"==": sympy.Eq, "<=": sympy.Le, "<": sympy.Lt}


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
        x, k = expression(x), Index("k", integer=True)
        if "k" in map(str, (x * self.faces).free_symbols):
            k = sympy.Dummy("k", integer=True)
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
                self.needs_numbers("the table")
            if self._concrete() and not any(is_sympy(x) for law, _ in self.terms for x in law.table().weights):
                low, step, powers, _ = self._listed()
                self._table = symbolic_table({plain(low + step * e): w for e, w in expand_powers(powers).items()})
            else:
                self._table = self._by_outcome()
        return self._table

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
        if not self._concrete() or _has_symbolic_outcomes(self):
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


def _has_symbolic_outcomes(law: Sum) -> bool:
    return any(
        is_sympy(scale)
        or (part.symbolic and not isinstance(part, Uniform) and any(map(is_sympy, part.table().weights)))
        for part, scale in law.terms
    )


def layout(law: Sum, *, runs: bool = True) -> tuple[Any, Any, list[Any]]:
    """low, step and the powers G such that the sum's generating function is x^low · G(x^step)."""
    low, parts = expression(law.offset), []
    step: Rational
    for (part, scale), count in law.terms.items():
        if isinstance(part, Uniform) and runs:
            size, first, step, pairs = expression(part.faces), 1, 1, None
            last = size
        else:
            weights = part.table().ordered
            first, last = (end + 0 for end in part.table().bounds())
            step = common_step([outcome - first for outcome in weights]) or 1
            pairs = [((x - first if scale > 0 else last - x) // step, expression(w)) for x, w in weights.items()]
            size = sympy.S(len(pairs))
            if runs and size > 2 and not part.symbolic and isinstance(part.lattice()[2][-1], Run):
                pairs = None
        low += count * expression(scale) * (first if scale > 0 else last)
        if size == 2 and is_sympy(count) and not (pairs and pairs[0][1] != pairs[1][1]):
            pairs = [(0, sympy.S.One), (1, sympy.S.One)]  # a coin has a binomial, which is simpler than a run's sum
        parts.append((size, pairs, abs(scale) * step, count))
    unit = common_step([step for size, _, step, _ in parts if size != 1]) or 1
    powers = [
        RunPower(size, int(step // unit), count)
        if pairs is None
        else TermsPower(sorted((e * int(step // unit), w) for e, w in pairs), count)
        for size, pairs, step, count in parts
        if size != 1 or not runs
    ]
    merged: dict[tuple[Any, Any], Any] = {}
    for run in (power for power in powers if isinstance(power, RunPower)):
        merged[run.size, run.step] = merged.get((run.size, run.step), 0) + run.count
    others = [power for power in powers if isinstance(power, TermsPower)]
    return low, unit, [*(RunPower(size, stride, count) for (size, stride), count in merged.items()), *others]


def _assumed(law: Sum, *integers: Any) -> tuple[Any, Any, list[Any], Callable[[Any], Any], Callable[[Any], Any]]:
    """The layout, with counts and faces taken as positive integers, and the substitutions there and back."""
    low, step, powers = layout(law)
    sizes = [power.size for power in powers if isinstance(power, RunPower)]
    there, back = assuming([*law.terms.values(), *sizes], integers)
    powers = [
        RunPower(there(p.size), p.step, there(p.count))
        if isinstance(p, RunPower)
        else TermsPower(p.pairs, there(p.count))
        for p in powers
    ]
    return there(low), step, powers, there, back


def chance_at(law: Law, relation: Relation, x: Any, chance: Callable[[Relation, Any], Exact]) -> Exact:
    """`chance`, which may take x for an integer, at any real x."""
    x = expression(x)
    integers = {total: sympy.Dummy(integer=True) for total in plain_totals(x)}
    if (
        isinstance(law, Table)
        or x.xreplace(integers).is_integer
        or (x.free_symbols and isinstance(law, Sum) and law.finite)
    ):
        return chance(relation, x)
    if (law.symbolic and isinstance(law, Sum) and law.finite) or not law.whole():
        return chance(relation, x)
    if relation == "==":
        whole = sympy.Eq(sympy.floor(x), x)
        return 0 if whole is sympy.false else sympy.Piecewise((chance("==", sympy.floor(x)), whole), (0, True))
    return chance("<=", exact(sympy.floor(x) if relation == "<=" else sympy.ceiling(x) - 1))


def table_formula(table: Table, relation: Relation, x: Any) -> Exact:
    table.need_numbers("a formula")
    require("this formula", len(table.weights) * 5e-3)
    x, total = expression(x), expression(table.total)
    if any(map(is_sympy, table.weights)):
        tests = ((w, _RELATIONS[relation](expression(outcome), x)) for outcome, w in table.weights.items())
        return add_all(sympy.Piecewise((w / total, test), (0, True)) for w, test in tests)
    if relation == "==":
        pieces = [(tidy(w / total), sympy.Eq(x, expression(outcome))) for outcome, w in table.ordered.items()]
        return sympy.Piecewise(*pieces, (0, True))
    before = sympy.Lt if relation == "<=" else sympy.Le
    pieces = [(tidy(table.count("<", outcome)[0] / total), before(x, expression(outcome))) for outcome in table.ordered]
    return sympy.Piecewise(*pieces, (1, True))


def sum_formula(law: Law, relation: Relation, x: Any, *, piecewise: bool = False, counts: bool = False) -> Exact:
    """The chance, or the number of ways, that a sum stands in this relation to x."""
    law = as_sum(law)
    if _has_symbolic_outcomes(law):
        return table_formula(law.table(), relation, x)
    low, step, powers, there, back = _assumed(law, x)
    runs = [power for power in powers if isinstance(power, RunPower)]
    others = [power for power in powers if isinstance(power, TermsPower)]
    if not powers:
        return sympy.Piecewise((1, _RELATIONS[relation](back(low), expression(x))), (0, True))
    if not runs and all(power.count.is_Integer for power in others):
        table = SymbolicSum(law.terms, 0, 1).table() if law.symbolic else law.table()
        return table_formula(table, relation, x - law.offset if law.symbolic else x)
    position = (there(x) - low) / expression(step)
    k = {"==": position, "<=": sympy.floor(position), "<": sympy.ceiling(position) - 1}[relation]
    totals = [run.size**run.count for run in runs] + [tidy(add_all(w for _, w in p.pairs)) ** p.count for p in others]
    total = 1 if counts else sympy.Mul(*totals)
    # One die needs no sum; nor do a few dice against a total that is tied to their faces, as in d(m) > d(m).
    dice = sympy.Add(*(power.count for power in powers)) if all(run.step == 1 for run in runs) else sympy.oo
    tied = k.free_symbols and k.free_symbols <= set().union(*(run.size.free_symbols for run in runs))
    if piecewise or dice == 1 or (tied and dice.is_Integer and dice <= _FEW_DICE):
        chance = coefficients.piecewise(runs, others, k, relation != "==", lambda weight: expression(weight) / total)
    else:
        chance = _gathered(coefficients.coefficient(runs, others, k, relation != "==")) / total
    if not k.is_integer:
        chance = sympy.Piecewise((chance, sympy.Eq(sympy.Mod(k, 1), 0)), (0, True))
    return back(chance if chance.has(sympy.Sum, sympy.Piecewise) else sympy.powsimp(chance))


def _gathered(weight: Any) -> Any:
    """Terms that share their powers with symbolic exponents, as those powers times one tidy factor."""
    if not weight.is_Add or weight.has(sympy.Sum):
        return weight
    groups: dict[Any, Any] = {}
    for term in weight.args:
        power = sympy.S.One
        for factor in sympy.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if exponent.free_symbols:
                power *= base ** exponent.as_coeff_Add()[1]
        groups[power] = groups.get(power, 0) + sympy.powsimp(term / power)
    return sympy.Add(*(power * tidy(rest) for power, rest in groups.items()))


class Remainder(SymbolicTable):
    """A symbolic sum modulo a number. It keeps the sum, so that putting in numbers gives fractions, not cosines."""

    total = 1

    def __init__(self, source: Law, modulus: int) -> None:
        self.source, self.modulus = source, modulus
        if _has_symbolic_outcomes(as_sum(source)) or not source.whole():
            raise SymdiceError("a formula for a remainder needs a sum of dice with whole faces")
        low, step, powers, _, back = _assumed(as_sum(source))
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
