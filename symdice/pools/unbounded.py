"""Kept dice from a pool of dice that are unbounded above.

The kept total is Σₓ f(the number of dice above x), where f(j) counts the kept places among the top j. In terms of the
single dice's tails q(x), the mean of f is a polynomial, Σ Δˢf(0) · ∏ C(nᵢ, vᵢ) · qᵢ^vᵢ over vectors v of size s, and
termwise products of rational series are rational. That gives the mean, and the whole function of a single place.

A probability needs no function: dice clipped high enough give the same. For exploding dice, whose tails repeat but for
a factor, the denominator is known, with one factor for each set of dice still climbing; clipping gives the numerator.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import add, mul
from random import Random
from typing import Any

from symdice.budget import require, rough
from symdice.die.algebra import negate
from symdice.die.core import wrap
from symdice.die.law import Law, Relation
from symdice.die.unbounded import Function, Resolved, aligned, common_unit, function_of
from symdice.errors import SymdiceError
from symdice.series.rational import Quotient
from symdice.series.scalars import Exact, plain

Groups = Sequence[tuple[Law, int]]


def kept(groups: Groups, spans: list[range]) -> Law:
    size = sum(count for _, count in groups)
    require("keeping these dice", rough(size) ** 2 * 1e-5)
    if all(math.isfinite(law.bounds()[0]) for law, _ in groups):
        law = KeptUnbounded(groups, spans)
        return law if math.isinf(law.bounds()[1]) else law.clipped(law.bounds()[1])
    if all(math.isfinite(law.bounds()[1]) for law, _ in groups):
        mirrored = [range(size - 1 - span.start, size - 1 - span.stop, -span.step) for span in spans]
        return negate(kept([(negate(law), count) for law, count in groups], mirrored))
    raise SymdiceError(
        "to keep some of them, the dice must all have a lowest or all a highest outcome; cut them with .clip"
    )


class KeptUnbounded(Resolved):
    def __init__(self, groups: Groups, spans: list[range]) -> None:
        self.groups, self.spans = groups, spans
        size = sum(count for _, count in groups)
        self.times = [sum(place in span for span in spans) for place in range(size)]
        self.among_top = [0, *itertools.accumulate(reversed(self.times))]
        self.low = min(law.bounds()[0] for law, _ in groups)
        self._clipped: tuple[Any, Law] | None = None

    def describe(self) -> str:
        return f"<Die: {self.among_top[-1]} kept of {len(self.times)} unbounded dice>"

    def _total(self, roll: list[Any]) -> Any:
        return plain(sum(times * face for times, face in zip(self.times, sorted(roll)) if times))

    def bounds(self) -> tuple[Any, Any]:
        low, high = ([law.bounds()[side] for law, count in self.groups for _ in range(count)] for side in (0, 1))
        return self._total(low), self._total(high)

    def roll(self, rng: Random) -> Any:
        return self._total([law.roll(rng) for law, count in self.groups for _ in range(count)])

    def roll_seconds(self, count: float = 1) -> float:
        return sum(law.roll_seconds(count * n) for law, n in self.groups)

    def whole(self) -> bool:
        return all(law.whole() for law, _ in self.groups)

    def clipped(self, total: Any) -> Law:
        """A finite law with the same probabilities up to this total."""
        if self._clipped is None or self._clipped[0] < total:
            from symdice.pools.pool import Pool

            least = self.low * self.among_top[-1]
            if self._clipped is not None:  # someone is walking upwards
                total = max(total, least + (self._clipped[0] - least) * 3 // 2)
            ceiling = self.low + (max(total - least, 0) // self._unit + 1) * self._unit
            dice = [(wrap(law).clip(high=ceiling)._law, count) for law, count in self.groups]
            self._clipped = total, Pool()._fill(dice, []).keep(*self.spans)._law
        return self._clipped[1]

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        if "function" in self.__dict__ or (x - self.low * self.among_top[-1] > 300 * self._unit and self._has_function):
            return super().count(relation, x)
        from symdice.die.law import quotient

        return quotient(*self.clipped(x).count(relation, x)), 1

    def window(self, low: Any, high: Any) -> dict[Any, Any]:
        return super().window(low, high) if high is None else self.clipped(high).window(low, high)

    def lattice_of_outcomes(self) -> tuple[Any, Any]:
        return self.low * self.among_top[-1], self._unit

    @cached_property
    def _unit(self) -> Any:
        return common_unit((function_of(law) for law, _ in self.groups), self.low)

    @cached_property
    def _tails(self) -> list[Quotient]:
        return [aligned(function_of(law), self.low, self._unit).tails() for law, _ in self.groups]

    def _vectors(self) -> Iterator[tuple[int, ...]]:
        require("these unbounded dice", math.prod(rough(count + 1) for _, count in self.groups) * 1e-3)
        return itertools.islice(itertools.product(*(range(count + 1) for _, count in self.groups)), 1, None)

    def _terms(self) -> Iterator[tuple[int, Quotient]]:
        """The mean of f at each height, as multiples of series."""
        differences, row = [], self.among_top
        while row:
            differences.append(row[0])
            row = [b - a for a, b in itertools.pairwise(row)]
        products: dict[tuple[int, ...], Quotient] = {}
        for vector in self._vectors():
            i = max(i for i, v in enumerate(vector) if v)
            smaller = products.get((*vector[:i], vector[i] - 1, *vector[i + 1 :]))
            products[vector] = self._tails[i] if smaller is None else smaller.termwise(self._tails[i])
            yield (
                differences[sum(vector)] * math.prod(math.comb(n, v) for (_, n), v in zip(self.groups, vector)),
                products[vector],
            )

    def cumulants(self, order: int) -> list[Exact]:
        if order > 1:
            return super().cumulants(order)
        climbed = sum(c * series.moments(0)[0] for c, series in self._terms() if c)
        return [self.low * self.among_top[-1] + self._unit * climbed][:order]

    @cached_property
    def _has_function(self) -> bool:
        return self.among_top[-1] == 1 or all(tail.up.is_one() or tail.period() for tail in self._tails)

    def _function(self) -> Function:
        least, unit = self.lattice_of_outcomes()
        if self.among_top[-1] == 1:
            tails = reduce(add, (series * c for c, series in self._terms()))
            return Function(least, unit, tails * Quotient.of_lists(0, [-1, 1]) + 1)
        if not self._has_function:
            raise SymdiceError(
                "several kept dice of this kind have exact probabilities and an exact mean, but no generating "
                "function or higher moments here; for those, cut the dice with .clip(high=...)"
            )
        periods = [tail.period() or (1, 0) for tail in self._tails]
        length = math.lcm(*(period for period, _ in periods))
        bottom = Quotient.of_lists(0, [1])
        for vector in self._vectors():
            stays = reduce(mul, (ratio ** (length // period * v) for (period, ratio), v in zip(periods, vector)))
            bottom *= Quotient.of_terms([(length * self.among_top[sum(vector)], -1)]) * stays + 1
        coefficients = bottom.lists()[0]
        terms = len(coefficients) + self.among_top[-1] * (max(tail.lead_in() for tail in self._tails) + length + 1)
        require("the generating function of these kept dice", (rough(terms) / 100) ** 3 * len(self.groups) * 1e-3)
        chances = self.window(None, least + unit * terms)
        return Function(
            least, unit, Quotient.continuing([chances.get(least + unit * k, 0) for k in range(terms)], coefficients)
        )
