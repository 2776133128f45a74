"""Kept dice from a pool of dice that are unbounded above.

The kept total is Σₓ f(the number of dice above x), where f(j) counts the kept positions among the top j. In terms of
the single dice's tails q(x), the mean of f is a polynomial, Σ Δˢf(0) · ∏ C(nᵢ, vᵢ) · qᵢ^vᵢ over vectors v of size s,
and termwise products of rational series are rational. That gives the mean, and the whole function of a single position.

A probability needs no function: dice clipped high enough give the same. For exploding dice, whose tails repeat but for
a factor, the denominator is known, with one factor for each set of dice still climbing; clipping gives the numerator.
"""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import reduce
from operator import add
from random import Random
from typing import TypeAlias, cast

from symdice.algebra.field import Scalar, product, quotient, total
from symdice.algebra.lattice import Lattice, Relation
from symdice.algebra.polynomials.univariate import UNIT, of_terms
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.algebra.scalars import Rational, plain
from symdice.boundary import scalar
from symdice.budget import require
from symdice.costs import CALL, capped
from symdice.engine import (
    Change,
    GeneratingFunction,
    Law,
    Rolling,
    UnreducedProbability,
    WeightTable,
    certain,
    clip,
    negate,
    once,
    outcomes,
)
from symdice.errors import NoClosedForm, SymdiceError
from symdice.pools.positions import Spans, mirrored
from symdice.typing import Face

Keeper: TypeAlias = Callable[[Mapping[Law, int], Spans], Law]  # keeps from any pool
_CLIPPED_STEPS = 300  # beyond, the function is quicker than clipping


def kept(groups: Mapping[Law, int], spans: Spans, keeper: Keeper) -> Law:
    """The law of the sum of the dice in these spans, where some of the groups are unbounded, all on the same side.

    `keeper` does the same for any groups. It is given the dice once they are clipped, or their symbols have values.
    """
    size = sum(groups.values())
    require("keeping these dice", capped(size) ** 2 * CALL / 2)
    if not spans:
        return certain(0)
    if not all(law.numeric for law in groups):
        raise TypeError("keeping unbounded dice needs outcomes that are numbers")
    if any(law.symbolic_outcomes for law in groups):
        raise NoClosedForm("keeping unbounded dice with symbolic outcomes")
    if not any(outcomes.is_infinite(law.bounds()[0]) for law in groups):
        law = KeptUnbounded(groups, spans, keeper)
        return law if outcomes.is_infinite(law.bounds()[1]) else law.clipped(cast(Rational, law.bounds()[1]))
    if not any(outcomes.is_infinite(law.bounds()[1]) for law in groups):
        return negate(
            kept(_merged((negate(law), count) for law, count in groups.items()), mirrored(spans, size), keeper)
        )
    raise SymdiceError(
        "to keep some of them, the dice must all have a lowest or all a highest outcome; cut them with .clip"
    )


def _merged(groups: Iterator[tuple[Law, int]]) -> dict[Law, int]:
    """The number of dice of each law."""
    laws, counts = zip(*groups)
    return outcomes.merged(laws, counts)


class KeptUnbounded(Law):
    """The sum of the dice in these spans, where every die has a lowest outcome and some have no highest."""

    def __init__(self, groups: Mapping[Law, int], spans: Spans, keeper: Keeper) -> None:
        self.groups, self.spans, self.keeper = groups, spans, keeper
        self._stands_on(groups)
        self.times = [sum(position in span for span in spans) for position in range(sum(groups.values()))]
        self.among_top = [0, *itertools.accumulate(reversed(self.times))]
        lattices = (cast(Lattice, law.lattice()) for law in groups)
        self.single = Lattice(min(law.bounds()[0] for law in groups), 0).joined(*lattices)  # holds each die

    def details(self) -> Hashable:
        return tuple(self.groups.values()), tuple(self.spans)

    def rebuilt(self, change: Change) -> Law:
        return self.keeper(_merged((change.law(law), count) for law, count in self.groups.items()), self.spans)

    def describe(self) -> str:
        return f"<Die: {self.among_top[-1]} kept of {len(self.times)} unbounded dice>"

    def _total(self, roll: list[Face]) -> Face:
        """The kept total of one roll."""
        return plain(sum(times * face for times, face in zip(self.times, sorted(roll)) if times))

    def bounds(self) -> tuple[outcomes.Bound, outcomes.Bound]:
        lows, highs = zip(*(law.bounds() for law, count in self.groups.items() for _ in range(count)))
        return self._total(list(lows)), self._total(list(highs))

    def lattice(self) -> Lattice:
        return Lattice(plain(self.single.offset * self.among_top[-1]), self.single.step)

    def rolling(self, count: int, rng: Random) -> Rolling:
        result = 0
        for _ in range(count):
            roll = []
            for law, dice in self.groups.items():
                for _ in range(dice):
                    roll.append((yield law, 1))
            result += self._total(roll)
        return result

    def roll_seconds(self, count: float) -> float:
        return sum(law.roll_seconds(1) * capped(count * dice) for law, dice in self.groups.items())

    def clipped(self, highest: Rational) -> Law:
        """A finite law with the same probabilities up to this total."""
        steps = 4
        while steps <= self.lattice().position(highest):
            steps += steps // 2  # few different ceilings, for someone who is walking upwards
        return self._clipped(steps)

    @once
    def _clipped(self, steps: int) -> Law:
        """The finite law where each die is clipped so many steps above the lowest outcome."""
        ceiling = self.single.outcome(steps)
        return self.keeper(_merged((clip(law, None, ceiling), n) for law, n in self.groups.items()), self.spans)

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        if self.lattice().position(x) > _CLIPPED_STEPS and self._has_function():
            return super().weigh(relation, x)
        return UnreducedProbability(self.clipped(x).weigh(relation, x).chance, 1)

    def window(self, low: Rational | None, high: Rational | None) -> WeightTable:
        return super().window(low, high) if high is None else self.clipped(high).window(low, high)

    def _tail_stays_below(self, outcome: Rational, most: Scalar) -> bool:
        return False

    @once
    def _tails(self) -> list[RationalFunction]:
        """For each group, the series of the chances q(x) that one die is above each height x."""
        return [law.function().on(self.single).tails() for law in self.groups]

    def _vectors(self) -> Iterator[tuple[int, ...]]:
        """Each way but the empty one to choose a number of dice from every group."""
        require("these unbounded dice", math.prod(capped(count + 1) for count in self.groups.values()) * 1000 * CALL)
        return itertools.islice(itertools.product(*(range(count + 1) for count in self.groups.values())), 1, None)

    def _terms(self) -> Iterator[tuple[int, RationalFunction]]:
        """Pairs of a coefficient and a series, whose sum is the series of the mean of f at each height."""
        differences, row = [], self.among_top
        while row:
            differences.append(row[0])
            row = [b - a for a, b in itertools.pairwise(row)]
        products: dict[tuple[int, ...], RationalFunction] = {}
        for vector in self._vectors():
            i = max(i for i, v in enumerate(vector) if v)
            smaller = products.get((*vector[:i], vector[i] - 1, *vector[i + 1 :]))
            products[vector] = self._tails()[i] if smaller is None else smaller.hadamard_product(self._tails()[i])
            yield differences[sum(vector)] * math.prod(map(math.comb, self.groups.values(), vector)), products[vector]

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        if order > 1:
            return super().cumulants(order)
        least, step = map(scalar, self.lattice())
        return [least + step * total(c * series.total() for c, series in self._terms() if c)][:order]

    def _has_function(self) -> bool:
        """Whether the generating function is known: for one kept die, or for periodic tails."""
        return self.among_top[-1] == 1 or all(tail.up.is_one() or tail.period() for tail in self._tails())

    @once
    def function(self) -> GeneratingFunction:
        """The generating function: from the tails for one kept die, and otherwise from its first terms.

        The denominator has a factor for each set of dice that can still be climbing, and clipped dice give the first
        terms.
        """
        lattice, kept = self.lattice(), self.among_top[-1]
        if kept == 1:
            tails = reduce(add, (series * c for c, series in self._terms()))
            return GeneratingFunction(lattice, tails.shifted(1) - tails + 1)
        if not self._has_function():
            raise SymdiceError(
                "several kept dice of this kind have exact probabilities and an exact mean, but no generating "
                "function or higher moments here; for those, cut the dice with .clip(high=...)"
            )
        periods = [tail.period() or (1, scalar(0)) for tail in self._tails()]
        length, denominator = math.lcm(*(period for period, _ in periods)), UNIT
        for vector in self._vectors():
            stays = product(ratio ** (length // period * v) for (period, ratio), v in zip(periods, vector))
            denominator *= 1 - of_terms({length * self.among_top[sum(vector)]: stays})
        terms = denominator.length() + kept * (max(tail.lead_in() for tail in self._tails()) + length + 1)
        require("the generating function of these kept dice", capped(terms) ** 3 * len(self.groups) * CALL / 1000)
        window = self.window(None, lattice.outcome(terms))
        first = [quotient(window.weights.get(lattice.outcome(k), 0), window.total) for k in range(terms)]
        return GeneratingFunction(lattice, RationalFunction.continuing(first, denominator))
