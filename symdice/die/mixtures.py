"""One law chosen at random among several, and a random number of rolls.

A mixture's moments are the weighted means of its parts'. N rolls of X have the generating function G_N(G_X(x)), and
the cumulant function K_N(K_X(t)), so their moments need no table.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any

from symdice.budget import Plan, require, rough
from symdice.die.algebra import affine, number_of_dice, repeat
from symdice.die.law import Law, Relation, cumulants_from_moments, moments_from_cumulants, quotient
from symdice.die.sums import bracketed
from symdice.die.table import Table, add_all, certain, table_of
from symdice.errors import SymdiceError, TooLarge
from symdice.series.expansion import Expansion, composition_plan
from symdice.series.scalars import Exact, brief, common_step, exact, is_rational, is_sympy, plain

MOST_NESTED = 60


def merged(outcomes: Sequence[Any], weights: Collection[Any]) -> dict[Any, Any]:
    """The weights of equal outcomes added up."""
    try:
        totals = dict(zip(outcomes, weights))
    except TypeError:
        raise TypeError(f"outcomes must be hashable, unlike some of {brief(outcomes)}: use tuples") from None
    if len(totals) < len(outcomes):
        totals = dict.fromkeys(totals, 0)
        for outcome, weight in zip(outcomes, weights):
            totals[outcome] += weight
    return totals


def _columns(pairs: Iterable[tuple[Any, Any]]) -> Iterable[tuple[Any, ...]]:
    return list(zip(*pairs)) or [(), ()]


def mix(parts: Iterable[tuple[Any, Any]]) -> Law:
    """The law that gives each part, a law or a plain outcome, its positive rational weight."""
    parts = list(parts)
    weights = merged(*_columns(pair for pair in parts if not isinstance(pair[0], Law)))
    laws = merged(*_columns(pair for pair in parts if isinstance(pair[0], Law)))
    if weights:
        if not laws:
            return table_of(weights)
        laws[table_of(weights)] = sum(weights.values())
    mixture = Mixture(list(laws.items()))
    if not mixture.finite and mixture.numeric and not mixture.symbolic:
        from symdice.die.unbounded import UnboundedMixture

        return UnboundedMixture(mixture.parts) if len(laws) > 1 else next(iter(laws))
    return mixture.table() if all(isinstance(law, Table) for law in laws) or not mixture.numeric else mixture


def checked_weights(parts: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """A user's (part, weight) pairs with the weights made exact, and without those of weight 0."""
    kept, seen = [], False
    for part, given in parts:
        weight, seen = exact(given), True
        if is_sympy(weight):
            from symdice.symbolic import expression

            weight = expression(weight)
        elif not is_rational(weight):
            raise TypeError(f"a weight must be a number, not {brief(given)}")
        if weight.is_negative or weight.is_real is False if is_sympy(weight) else weight < 0:
            raise SymdiceError(f"a weight must be real and not negative, unlike {brief(given)}")
        if weight != 0:
            kept.append((part, weight + 0))
    if seen and not kept:
        raise SymdiceError("at least one weight must be positive")
    return kept


def nested_depth(laws: Iterable[Law]) -> int:
    depth = 1 + max(law.depth for law in laws)
    if depth > MOST_NESTED:
        raise TooLarge(f"dice may be nested {MOST_NESTED} deep; Die(x.counts()) makes a flat copy of x")
    return depth


def _extreme(choose: Any, values: Sequence[Any]) -> Any:
    if any(map(is_sympy, values)):
        from sympy import Max, Min

        return (Min if choose is min else Max)(*(value + 0 for value in values))
    return plain(choose(values))


class Mixture(Law):
    def __init__(self, parts: list[tuple[Law, Any]]) -> None:
        self.parts = parts
        self.numeric = all(law.numeric for law, _ in parts)
        self.finite = all(law.finite for law, _ in parts)
        self.symbolic = any(law.symbolic or is_sympy(weight) for law, weight in parts)
        self.depth = nested_depth(law for law, _ in parts)

    @cached_property
    def _chances(self) -> list[tuple[Law, Exact]]:
        total = sum(weight for _, weight in self.parts)
        return [(law, quotient(weight, total)) for law, weight in self.parts]

    @cached_property
    def _table(self) -> Table:
        tables = [(law.table(), weight) for law, weight in self.parts]
        if self.symbolic:
            shares = ((table, quotient(weight, table.total)) for table, weight in tables)
            return mix((x, w * share) for table, share in shares for x, w in table.weights.items()).table()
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
        if not self.symbolic:
            with suppress(TooLarge):
                return super().count(relation, x)
        chance = add_all(chance * quotient(*law.count(relation, x)) for law, chance in self._chances)
        return (chance, 1) if self.symbolic else chance.as_integer_ratio()

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        require("this formula", len(self.parts) * 0.02)
        return add_all(chance * law.formula(relation, x, piecewise=piecewise) for law, chance in self._chances)

    def cumulants(self, order: int) -> list[Exact]:
        rows = [[chance * m for m in moments_from_cumulants(law.cumulants(order))] for law, chance in self._chances]
        return cumulants_from_moments([add_all(column) for column in zip(*rows)])

    def bounds(self) -> tuple[Any, Any]:
        lows, highs = zip(*(law.bounds() for law, _ in self.parts))
        return _extreme(min, lows), _extreme(max, highs)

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
        return table_of({place: weight for place, (_, weight) in enumerate(self.parts)})

    def roll(self, rng: Random) -> Any:
        return self.parts[self._chooser.roll(rng)][0].roll(rng)

    def roll_seconds(self, count: float = 1) -> float:
        return rough(count) * (1e-6 + max(law.roll_seconds() for law, _ in self.parts))


def repeat_randomly(count: Law, law: Law) -> Law:
    """As many rolls of `law` as `count` shows, added up."""
    if not count.numeric or not count.whole() or (not is_sympy(low := count.bounds()[0]) and low < 0):
        raise SymdiceError(f"a number of dice must be whole and at least 0, unlike some outcomes of {count.describe()}")
    if not law.numeric:
        return mix((repeat(n, law), weight) for n, weight in count.table().weights.items())
    if not (count.finite and law.finite):
        from symdice.die.unbounded import UnboundedCompound

        if count.bounds() == (0, 0) or law.bounds() == (0, 0):
            return certain(0)
        if isinstance(law, Table) and len(law.weights) == 1:
            return affine(count, law.bounds()[0] + 0)
        if not (count.symbolic or law.symbolic):
            return UnboundedCompound(count, law)
    return Compound(count, law)


class Compound(Law):
    def __init__(self, count: Law, law: Law) -> None:
        self.number, self.law = count, law
        self.finite = count.finite and law.finite
        self.symbolic = count.symbolic or law.symbolic
        self.depth = nested_depth([count, law])

    def _as_mixture(self) -> Law:
        numbers = self.number.table().weights
        require("this random number of dice", len(numbers) * 1e-4)
        return mix((repeat(number_of_dice(n), self.law), weight) for n, weight in numbers.items())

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
        if self.symbolic:
            return self._as_mixture().table()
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
        if self.symbolic or (len(self.number.table().weights) < 50 and not self._composition()[2].fits):
            return self._as_mixture().count(relation, x)
        return super().count(relation, x)

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        return self._as_mixture().formula(relation, x, piecewise=piecewise)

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
        corners = [
            0 if n == 0 or end == 0 else (n + 0) * (end + 0) for n in self.number.bounds() for end in self.law.bounds()
        ]
        return _extreme(min, corners), _extreme(max, corners)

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
