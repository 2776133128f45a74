"""One law chosen at random among several, and a random number of rolls.

A mixture's moments are the weighted means of its parts'. N rolls of X have the generating function G_N(G_X(x)), and
the cumulant function K_N(K_X(t)), so their moments need no table.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any

from symdice.budget import Plan, require, rough
from symdice.die.algebra import repeat
from symdice.die.law import Law, Relation, cumulants_from_moments, moments_from_cumulants
from symdice.die.sums import bracketed
from symdice.die.table import Table, add_all
from symdice.errors import SymdiceError, TooLarge
from symdice.series.expansion import Expansion, composition_plan
from symdice.series.scalars import Exact, brief, common_step, plain, ratio

MOST_NESTED = 60


def mix(parts: Iterable[tuple[Any, Any]]) -> Law:
    """The law that gives each part, a law or a plain outcome, its positive rational weight."""
    weights: dict[Any, Any] = {}
    laws: dict[Law, Any] = {}
    for part, weight in parts:
        if isinstance(part, Law):
            laws[part] = laws.get(part, 0) + weight
        else:
            try:
                weights[part] = weights[part] + weight if part in weights else weight
            except TypeError:
                raise TypeError(f"an outcome must be hashable, unlike {brief(part)}: use a tuple") from None
    if weights:
        if not laws:
            return _scaled(weights)
        laws[_scaled(weights)] = sum(weights.values())
    mixture = Mixture(list(laws.items()))
    return mixture.table() if all(isinstance(law, Table) for law in laws) or not mixture.numeric else mixture


def _scaled(weights: dict[Any, Any]) -> Table:
    if all(type(weight) is int for weight in weights.values()):
        return Table(weights)
    scale = math.lcm(*(weight.denominator for weight in weights.values()))
    return Table({outcome: w.numerator * (scale // w.denominator) for outcome, w in weights.items()})


def _nested(laws: Iterable[Law]) -> int:
    depth = 1 + max(law.depth for law in laws)
    if depth > MOST_NESTED:
        raise TooLarge(f"dice may be nested {MOST_NESTED} deep; Die(x.counts()) makes a flat copy of x")
    return depth


class Mixture(Law):
    def __init__(self, parts: list[tuple[Law, Any]]) -> None:
        self.parts = parts
        self.numeric = all(law.numeric for law, _ in parts)
        self.depth = _nested(law for law, _ in parts)

    @cached_property
    def _chances(self) -> list[tuple[Law, Exact]]:
        total = sum(weight for _, weight in self.parts)
        return [(law, Fraction(weight, total)) for law, weight in self.parts]

    @cached_property
    def _table(self) -> Table:
        tables = [(law.table(), weight) for law, weight in self.parts]
        common = math.lcm(*(table.total * weight.denominator for table, weight in tables))
        weights: dict[Any, int] = {}
        for table, weight in tables:
            scale = common // (table.total * weight.denominator) * weight.numerator
            for outcome, w in table.weights.items():
                weights[outcome] = weights.get(outcome, 0) + w * scale
        excess = math.gcd(common, *weights.values())
        return Table(weights if excess == 1 else {outcome: w // excess for outcome, w in weights.items()})

    def table(self) -> Table:
        return self._table

    def describe(self) -> str:
        return f"<Die: a mixture of {len(self.parts)} dice>"

    def recipe(self) -> Any:
        return "or", tuple((law.recipe(), weight) for law, weight in self.parts)

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        try:
            return super().count(relation, x)
        except TooLarge:
            chance = sum(chance * ratio(*law.count(relation, x)) for law, chance in self._chances)
            return chance.numerator, chance.denominator

    def cumulants(self, order: int) -> list[Exact]:
        rows = [[chance * m for m in moments_from_cumulants(law.cumulants(order))] for law, chance in self._chances]
        return cumulants_from_moments([add_all(column) for column in zip(*rows)])

    def bounds(self) -> tuple[Any, Any]:
        lows, highs = zip(*(law.bounds() for law, _ in self.parts))
        return min(lows), max(highs)

    def whole(self) -> bool:
        return all(law.whole() for law, _ in self.parts)

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        if counts:
            return super().generating_function(x, counts=True, closed=closed)
        return add_all(
            chance * law.generating_function(x, counts=False, closed=closed) for law, chance in self._chances
        )

    @cached_property
    def _chooser(self) -> Table:
        return _scaled({place: weight for place, (_, weight) in enumerate(self.parts)})

    def roll(self, rng: Random) -> Any:
        return self.parts[self._chooser.roll(rng)][0].roll(rng)

    def roll_seconds(self, count: float = 1) -> float:
        return rough(count) * (1e-6 + max(law.roll_seconds() for law, _ in self.parts))


def repeat_randomly(count: Law, law: Law) -> Law:
    """As many rolls of `law` as `count` shows, added up."""
    if not count.numeric or not count.whole() or count.bounds()[0] < 0:
        raise SymdiceError(f"a number of dice must be whole and at least 0, unlike some outcomes of {count.describe()}")
    if not law.numeric:
        return mix((repeat(n, law), weight) for n, weight in count.table().weights.items())
    return Compound(count, law)


class Compound(Law):
    def __init__(self, count: Law, law: Law) -> None:
        self.number, self.law = count, law
        self.depth = _nested([count, law])

    def _as_mixture(self) -> Law:
        numbers = self.number.table().weights
        require("this random number of dice", len(numbers) * 1e-4)
        return mix((repeat(n, self.law), weight) for n, weight in numbers.items())

    def _composition(self) -> tuple[Any, Any, Plan[Expansion]]:
        """The lowest outcome that could be, the step, and the plan for the weights."""
        numbers, table = self.number.table().ordered, self.law.table()
        step = common_step(table.weights) or 1
        shift = max(0, -int(table.bounds()[0] // step))
        top = [(int(outcome // step) + shift, weight) for outcome, weight in table.ordered.items()]
        plan = composition_plan([(int(n), w) for n, w in numbers.items()], top, (shift, table.total))
        return -shift * max(numbers) * step, step, plan

    @cached_property
    def _table(self) -> Table:
        low, step, plan = self._composition()
        numbers, table = self.number.table(), self.law.table()
        if len(numbers.weights) == 1 or table.bounds()[1] - low > 50 * step * len(table.weights) * (
            max(numbers.weights) + 1
        ):
            return self._as_mixture().table()
        exponents, weights = plan.execute("the table of this random number of dice", "Its moments need no table")
        excess = math.gcd(table.total ** max(numbers.weights), *weights)
        entries = {plain(low + step * exponent): weight // excess for exponent, weight in zip(exponents, weights)}
        return Table(entries, ascending_numbers=True)

    def table(self) -> Table:
        return self._table

    def describe(self) -> str:
        count = self.number.describe() if isinstance(self.number, Compound) else bracketed(self.number)
        text = f"{count} @ {bracketed(self.law)}"
        return text if len(text) < 200 else "<Die: a random number of dice>"

    def recipe(self) -> Any:
        return "@", self.number.recipe(), self.law.recipe()

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        if len(self.number.table().weights) < 50 and not self._composition()[2].fits:
            return self._as_mixture().count(relation, x)
        return super().count(relation, x)

    def cumulants(self, order: int) -> list[Exact]:
        inner, outer = self.law.cumulants(order), self.number.cumulants(order)
        # Faà di Bruno's formula; bell[n] is the partial Bell polynomial B(n, k) of the inner cumulants.
        bell: list[Exact] = [1, *[0] * order]
        totals: list[Exact] = [0] * order
        for cumulant in outer:
            bell = [sum(math.comb(n - 1, j) * inner[j] * bell[n - 1 - j] for j in range(n)) for n in range(order + 1)]
            totals = [total + cumulant * term for total, term in zip(totals, bell[1:])]
        return totals

    def bounds(self) -> tuple[Any, Any]:
        corners = [n and end and n * end for n in self.number.bounds() for end in self.law.bounds()]
        return plain(min(corners)), plain(max(corners))

    def whole(self) -> bool:
        return self.law.whole() or super().whole()

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        if counts:
            return super().generating_function(x, counts=True, closed=closed)
        inner = self.law.generating_function(x, counts=False, closed=closed)
        return self.number.generating_function(inner, counts=False, closed=closed)

    def roll(self, rng: Random) -> Any:
        return plain(self.law.roll_total(self.number.roll(rng), rng))

    def roll_seconds(self, count: float = 1) -> float:
        return self.number.roll_seconds(count) + rough(count) * self.law.roll_seconds(self.number.cumulants(1)[0])
