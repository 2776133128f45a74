"""Laws with no last outcome, whose generating function is rational: x^offset · F(x^unit).

Sums, mixtures and random counts keep their structure, which answers for moments and samples; F is built only when a
probability is asked for.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, reduce
from operator import add, mul
from random import Random
from typing import Any, NamedTuple

from symdice.budget import require, rough
from symdice.die.law import Law, Relation, cumulants_from_moments, raised
from symdice.die.mixtures import Compound, Mixture
from symdice.die.sums import Sum, first_true
from symdice.die.table import Table, add_all, table_of
from symdice.die.uniform import last_position
from symdice.errors import SymdiceError
from symdice.series.rational import Quotient
from symdice.series.scalars import Exact, Rational, brief, common_step, is_rational, is_sympy, plain

_SHORT_RECURRENCE = 30


class Function(NamedTuple):
    offset: Rational
    unit: Rational  # positive
    quotient: Quotient

    def outcome(self, exponent: Any) -> Any:
        return plain(self.offset + self.unit * exponent)

    def position(self, outcome: Any) -> Rational:
        return outcome - self.offset if self.unit == 1 else Fraction(outcome - self.offset, self.unit)


def function_of(law: Law) -> Function:
    if isinstance(law, Unbounded):
        return law.function
    if law.symbolic:
        raise SymdiceError(f"this has no closed form for {law.describe()}; put in numbers first, with .subs")
    table = law.table()
    table.need_numbers("a total")
    low, unit, _ = table.lattice()
    return Function(
        low + 0, unit, Quotient.of_terms((((x - low) // unit, w) for x, w in table.weights.items()), table.total)
    )


def common_unit(functions: Iterable[Function], offset: Rational) -> Rational:
    steps = [step for f in functions for step in (f.offset - offset, f.unit if f.quotient.bounds() != (0, 0) else 0)]
    return common_step(steps) or 1


def aligned(function: Function, offset: Rational, unit: Rational) -> Quotient:
    """The quotient on a finer lattice."""
    stride = 1 if function.quotient.bounds() == (0, 0) else int(function.unit // unit)
    return function.quotient.inflated(stride) * Quotient.of_terms([(int((function.offset - offset) // unit), 1)])


class Unbounded(Law):
    finite = False

    def _function(self) -> Function:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("separated", "_table_plan")}

    def describe(self) -> str:
        low, high = self.bounds()
        return f"<Die from {brief(low)} to {brief(high)}>"

    @cached_property
    def function(self) -> Function:
        if self.symbolic:
            raise SymdiceError(f"this has no closed form for {self.describe()}; put in numbers first, with .subs")
        return self._function()

    @cached_property
    def separated(self) -> Function:
        """The function, for a question about single probabilities."""
        if not self.function.quotient.both.is_one():
            raise SymdiceError(
                "the repeated steps of this die go both up and down, so its probabilities are in general irrational. "
                "It has mean, var, moment and pgf; or cut it off, as with explode(times=...)"
            )
        return self.function

    def table(self) -> Table:
        if not self.finite:
            self.refuse_table()
        return self._finite_table

    @cached_property
    def _finite_table(self) -> Table:
        return table_of(self.window(None, None))

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        function = self.separated
        k = last_position(relation, function.position(x))
        if k is None:
            return 0, 1
        return function.quotient.coefficient(k) if relation == "==" else function.quotient.up_to(k), 1

    def window(self, low: Any, high: Any) -> dict[Any, Any]:
        function, (least, most) = self.separated, self.separated.quotient.bounds()
        first = least if low is None else max(least, math.ceil(function.position(low)))
        last = most if high is None else min(most, math.floor(function.position(high)))
        if math.isinf(first) or math.isinf(last):
            raise SymdiceError(
                f"{self.describe()} has no last outcome; say where to stop, as in probabilities(high=30)"
            )
        chances = function.quotient.coefficients(first, last) if first <= last else []
        return {function.outcome(k): chance for k, chance in enumerate(chances, first) if chance}

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        from symdice.die.unbounded_formulas import closed_form_at

        return closed_form_at(self.separated, relation, x)

    def lattice_of_outcomes(self) -> tuple[Any, Any]:
        """An offset and a unit of which every outcome is made."""
        return self.separated[:2]

    def _first(self, holds: Callable[[Any], bool]) -> Any:
        """The least outcome whose `cdf` passes the test."""
        offset, unit = self.lattice_of_outcomes()
        k = first_true(lambda k: holds(self.count("<=", offset + unit * k)[0]), (self._centre - offset) // unit)
        return plain(offset + unit * k)

    @cached_property
    def _centre(self) -> Any:
        return self.cumulants(1)[0]

    def quantile(self, q: Rational) -> Any:
        return self.bounds()[int(q)] if q in (0, 1) else self._first(lambda chance: chance >= q)

    def modes(self) -> tuple[Any, ...]:
        reach, least = 4 * self.lattice_of_outcomes()[1], self.bounds()[0]
        centre = least if math.isfinite(least) else self._centre
        while True:
            low, high = centre - reach, centre + reach
            chances = self.window(low, high)
            most = max(chances.values(), default=0)
            if self.count("<", low)[0] < most and self._less_likely_beyond(high, most):
                return tuple(outcome for outcome, chance in chances.items() if chance == most)
            reach *= 2

    def _less_likely_beyond(self, outcome: Any, chance: Exact) -> bool:
        if 1 - self.count("<=", outcome)[0] < chance:
            return True
        function = vars(self).get("function")  # only if it is there already, and short
        if function is None or function.quotient.bottom.degree() > _SHORT_RECURRENCE:
            return False
        return bool(function.quotient.stays_below(math.floor(function.position(outcome)) + 1, chance))

    def whole(self) -> bool:
        function = self.function
        return function.outcome(function.quotient.shift).denominator == function.unit.denominator == 1


class Resolved(Unbounded):
    """A law known by its function alone."""

    def __init__(self, function: Function) -> None:
        self.function = function

    def bounds(self) -> tuple[Any, Any]:
        low, high = self.function.quotient.bounds()
        return self.function.outcome(low), self.function.outcome(high)

    def cumulants(self, order: int) -> list[Exact]:
        offset, unit, quotient = self.function
        cumulants = cumulants_from_moments(quotient.moments(order))
        return [cumulant * unit**k + offset * (k == 1) for k, cumulant in enumerate(cumulants, 1)]

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        if counts:
            return super().generating_function(x, counts=True, closed=closed)
        offset, unit, quotient = self.function
        top, bottom = quotient.lists()
        scale = math.lcm(*(c.denominator for c in [*top, *bottom]))
        top, bottom = (
            add_all(plain(c * scale) * raised(x, plain(unit * k)) for k, c in enumerate(p) if c) for p in (top, bottom)
        )
        return raised(x, plain(offset + unit * quotient.shift)) * top * raised(bottom, -1)

    def roll(self, rng: Random) -> Any:
        """Invert the `cdf` at a uniform number, drawing as many of its bits as it takes to decide."""
        drawn, scale = 0, 1
        while True:
            drawn, scale = drawn << 64 | rng.getrandbits(64), scale << 64
            if drawn:
                outcome = self._first(lambda chance: chance * scale > drawn)  # noqa: B023
                if self.count("<=", outcome)[0] * scale >= drawn + 1:
                    return outcome

    def roll_seconds(self, count: float = 1) -> float:
        return rough(count) * 1e-4


def tabulated(function: Function) -> Law:
    """The law of a function; a table if it has finitely many terms."""
    law = Resolved(function)
    return law if math.isinf(law.bounds()[1] - law.bounds()[0]) else table_of(law.window(None, None))


class Failures(Resolved):
    """How many times in a row something of this chance happens: (1 − p)/(1 − p·x)."""

    def __init__(self, chance: Exact) -> None:
        self.chance, self.symbolic = chance, is_sympy(chance)

    def _function(self) -> Function:
        return Function(0, 1, Quotient.of_lists(0, [1 - self.chance], [1, -self.chance]))

    def describe(self) -> str:
        return f"Die({{0: {brief(1 - self.chance)}, 1: {brief(self.chance)}}}).explode()"

    def recipe(self) -> Any:
        return "repeats", self.chance

    def rebuilt(self, put: Callable[[Any], Any]) -> Law:
        return failures(put(self.chance))

    def bounds(self) -> tuple[Any, Any]:
        return 0, math.inf

    def whole(self) -> bool:
        return True

    def cumulants(self, order: int) -> list[Exact]:
        odds = self.chance / (1 - self.chance)
        return [add_all(c * odds**j for j, c in enumerate(row, 1)) for row in geometric_cumulants(order)]

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        return self.table() if counts else (1 - self.chance) * raised(1 - self.chance * x, -1)

    def roll(self, rng: Random) -> Any:
        count = 0
        while rng.randrange(self.chance.denominator) < self.chance.numerator:
            count += 1
        return count

    def roll_seconds(self, count: float = 1) -> float:
        return rough(count) * rough(1 / (1 - self.chance)) * 1e-6


def geometric_cumulants(order: int) -> list[list[int]]:
    """The cumulants of `Failures` as multiples of u, u², …, for the odds u. The next is u·(1 + u) times the slope."""
    rows = [[1]]
    while len(rows) < order:
        slope = [j * c for j, c in enumerate(rows[-1], 1)]
        rows.append(list(map(add, [*slope, 0], [0, *slope])))
    return rows[:order]


def failures(chance: Exact) -> Law:
    if not is_sympy(chance) and not 0 <= chance < 1:
        raise SymdiceError(f"with a chance of {chance} to roll again, the rolling would never end")
    return Failures(chance if is_sympy(chance) else Fraction(chance)) if chance != 0 else Table({0: 1})


class UnboundedSum(Unbounded, Sum):
    def _function(self) -> Function:
        parts = [(function_of(law), scale, count) for (law, scale), count in self.terms.items()]
        unit = common_step([f.unit * scale for f, scale, _ in parts if f.quotient.bounds() != (0, 0)])
        offset = self.offset + sum(f.offset * scale * count for f, scale, count in parts)
        powers = ((f.quotient**count).inflated(int(f.unit * scale // unit) or 1) for f, scale, count in parts)
        return Function(plain(offset), plain(unit), reduce(mul, powers))

    digits = Law.digits


class UnboundedMixture(Unbounded, Mixture):
    def _function(self) -> Function:
        parts = [(function_of(law), chance) for law, chance in self._chances]
        offset = parts[0][0].offset
        unit = common_unit((function for function, _ in parts), offset)
        return Function(offset, unit, reduce(add, (aligned(f, offset, unit) * chance for f, chance in parts)))


class UnboundedCompound(Unbounded, Compound):
    def _function(self) -> Function:
        inner = function_of(self.law)
        unit = common_unit([inner], 0)
        return Function(0, unit, aligned(function_of(self.number), 0, 1).at(aligned(inner, 0, unit)))


def separated(law: Law) -> Function:
    return law.separated if isinstance(law, Unbounded) else function_of(law)


def clipped(law: Law, low: Any, high: Any) -> Law:
    """Everything beyond an end moves to that end."""
    function = separated(law)
    for end, side in ((low, 1), (high, -1)):
        if end is not None:
            unit = common_unit([function], end)
            inside = aligned(function, end, unit).inflated(side).from_on(0)
            function = Function(end, unit, (inside + (1 - inside.moments(0)[0])).inflated(side))
    return tabulated(function)


def without(law: Law, outcomes: Iterable[Any]) -> Law:
    """The law, given that none of these outcomes shows."""
    function = separated(law)
    places = [int(k) for k in map(function.position, filter(is_rational, outcomes)) if k.denominator == 1]
    kept = reduce(
        add, (Quotient.of_terms([(k, 1)]) * -function.quotient.coefficient(k) for k in places), function.quotient
    )
    return tabulated(function._replace(quotient=kept * (1 / Fraction(kept.moments(0)[0]))))


def absolute(law: Law) -> Law:
    unit = common_unit([separated(law)], 0)
    quotient = aligned(function_of(law), 0, unit)
    return tabulated(Function(0, unit, quotient.from_on(0) + quotient.mirrored().from_on(1)))


def floor_quotient(law: Law, divisor: Any) -> Law:
    unit = common_step([common_unit([separated(law)], 0), divisor])
    quotient = aligned(function_of(law), 0, unit).inflated(1 if divisor > 0 else -1)
    require("this division", rough(abs(divisor) / unit) * 1e-5)
    return tabulated(Function(0, 1, quotient.grouped(int(abs(divisor) // unit))))


def remainders(law: Law, modulus: Any) -> Law:
    unit = common_step([common_unit([function_of(law)], 0), modulus])
    chances = aligned(function_of(law), 0, unit).residues(int(abs(modulus) // unit))
    return table_of({plain(r * unit % modulus): chance for r, chance in enumerate(chances) if chance})


def same_function(left: Law, right: Law) -> bool:
    a, b = function_of(left), function_of(right)
    unit = common_unit([a, b], a.offset)
    return aligned(a, a.offset, unit) == aligned(b, a.offset, unit)
