"""Every way to cut a product of irreducible factors in two, so that neither share has a negative coefficient.

Φₙ = ∏ (1 − xᵈ)^μ(n/d) over d | n, so a share of cyclotomic factors is ∏ (1 − xᵈ)^e(d), and it holds Φₙ exactly
Σ e(d) times, over the multiples d of n. Its coefficients below xᵈ depend only on the exponents before e(d). The search
therefore picks e(1), e(2), … in turn, and drops a branch as soon as either side has a negative coefficient, or some
multiplicity can no longer come out between 0 and what there is to share.

A series is packed into one integer, a slot for each coefficient. Overflow can only let a bad branch live longer: each
result is multiplied out exactly.
"""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from symdice.algebra.polynomials.irreducible_factors import Irreducible, divisors, moebius, multiplied
from symdice.budget import require
from symdice.costs import BIT, CALL, FFT_BIT, STEP, capped
from symdice.factoring.tree_size import SAMPLE, SearchMeter, depth_first, estimated_seconds

ExponentVector: TypeAlias = tuple[int, ...]  # how many of each factor, the cyclotomic ones last
# The next exponent to pick, the two packed series, whether the share is still the average one, and the share so far.
Node: TypeAlias = tuple[int, int, int, bool, ExponentVector]

_REMEMBERED = 500_000  # shares whose signs are kept


def minus(whole: ExponentVector, share: ExponentVector) -> ExponentVector:
    return tuple([a - b for a, b in zip(whole, share)])


class Shares:
    """The divisors of the product of the factors. All work on them is charged to `meter`."""

    def __init__(self, factors: Mapping[Irreducible, int], meter: SearchMeter) -> None:
        others = [factor for factor in factors if not factor.cyclotomic]
        self.strides = sorted({d for factor in factors if factor.cyclotomic for d in divisors(factor.cyclotomic)})
        listed = [*others, *map(Irreducible, self.strides)]
        self.meter, self.others = meter, len(others)
        self.whole = tuple(factors.get(factor, 0) for factor in listed)
        self.values, self.degrees = [factor.at_one for factor in listed], [factor.degree for factor in listed]
        self.width = int(sum(capped(n) * math.log2(value) for value, n in zip(self.values, self.whole) if n)) + 12
        self.length, levels = max(self.strides, default=0) + 1, len(self.strides) + 1
        size = capped(self._degree(self.whole) + self.length * levels) * self.width
        require("this search", self.expanding_seconds(self.whole) * 5 + levels**3 * CALL, size)
        self.polynomials = [factor.polynomial() for factor in listed]
        self.mask = (1 << self.width * self.length) - 1
        self.ends = [(1 << self.width * end) - 1 for end in [*self.strides[1:], self.length]]
        self.ones = self.mask // ((1 << self.width) - 1)
        self.signs = [[moebius(n // d) if n % d == 0 else 0 for n in self.strides] for d in self.strides]
        self.partial_sums = [self._partial_sums(stride) for stride in self.strides]
        self._nonnegative: dict[ExponentVector, bool] = {}

    def _partial_sums(self, stride: int) -> list[tuple[int, list[tuple[int, int]]]]:
        """For each Φₙ that e(stride) counts towards, its Σ e(d) so far, as (place, weight) on the multiplicities."""
        sums = []
        for i, n in enumerate(self.strides):
            if stride % n == 0:
                rows = [row for d, row in zip(self.strides, self.signs) if d <= stride and d % n == 0]
                weights = enumerate(map(sum, zip(*rows)), self.others)
                sums.append((self.others + i, [(place, weight) for place, weight in weights if weight]))
        return sums

    def _degree(self, share: Sequence[int]) -> int:
        return sum(degree * n for degree, n in zip(self.degrees, share))

    def expanding_seconds(self, share: Sequence[int]) -> float:
        each = 2 * STEP + self.width * FFT_BIT * len(share) / 8
        return (5 + 2 * len(share)) * CALL + capped(self._degree(share)) * each

    def coefficients(self, share: Sequence[int]) -> list[int]:
        self.meter.charge(self.expanding_seconds(share))
        return multiplied(zip(self.polynomials, share))

    def nonnegative(self, share: ExponentVector) -> bool:
        if share not in self._nonnegative:
            if len(self._nonnegative) > _REMEMBERED:
                self._nonnegative.clear()
            self._nonnegative[share] = min(share, default=0) >= 0 and min(self.coefficients(share)) >= 0
        return self._nonnegative[share]

    def value(self, share: Sequence[int]) -> int:
        """The sum of the coefficients."""
        return math.prod(value**n for value, n in zip(self.values, share) if n)

    def key(self, share: ExponentVector) -> tuple[int, ...]:
        """Identifies the share, is linear in it, and is ascending in what `cuts` yields."""
        cyclotomic = share[self.others :]
        self.meter.charge(CALL + len(cyclotomic) ** 2 * STEP / 2)
        return *share[: self.others], *(sum(s * n for s, n in zip(row, cyclotomic) if s) for row in self.signs)

    def packed(self, share: Sequence[int]) -> int:
        if not any(share):
            return 1
        return sum(c << self.width * k for k, c in enumerate(self.coefficients(share)[: self.length])) & self.mask

    def times(self, series: int, stride: int, exponent: int) -> int:
        """series · (1 − x^stride)^exponent"""
        shift, mask = stride * self.width, self.mask
        for _ in range(exponent):
            series = (series - (series << shift)) & mask
        for _ in range(-exponent):
            reach = shift
            while reach < mask.bit_length():
                series = (series + (series << reach)) & mask
                reach *= 2
        return series

    def cuts(self, whole: ExponentVector, size: int, rest_size: int, alike: int = 0) -> Iterator[ExponentVector]:
        """The shares whose value divides `size`, where that of the rest divides `rest_size`.

        The least of `alike` interchangeable shares is at most their average, so greater ones are left out.
        """
        search = _Search(self, whole, size, rest_size, alike)
        self.meter.forecasts.append(search.forecast)
        try:
            for *_, share in filter(search.is_cut, depth_first(search.roots(), search.children)):
                if self.nonnegative(share) and self.nonnegative(minus(whole, share)):
                    yield share
        finally:
            self.meter.forecasts.remove(search.forecast)


def _most(n: int, value: int, size: int) -> int:
    """How many of n factors with this value a share can hold, if its own value divides `size`."""
    return n if value < 2 else next((k for k in range(n) if size % value ** (k + 1)), n)


class _Search:
    """The tree of one cut. A root shares out the factors that are not cyclotomic, and each level picks an exponent."""

    def __init__(self, shares: Shares, whole: ExponentVector, size: int, rest_size: int, alike: int) -> None:
        self.shares, self.whole, self.size, self.rest_size, self.alike = shares, whole, size, rest_size, alike
        shares.meter.charge((20 + 6 * sum(map(len, shares.partial_sums)) + sum(whole) / 4) * CALL)
        self.totals, self.value = shares.key(whole)[shares.others :], shares.value(whole)
        self.bounds = [
            (n - _most(n, value, rest_size), _most(n, value, size)) for n, value in zip(whole, shares.values)
        ]
        self.windows = [[(i, *self._window(weights)) for i, weights in sums] for sums in shares.partial_sums]
        self.slot = (1 << shares.width) - 1
        too_big = [shares.ones * (self.slot >> s.bit_length() << s.bit_length()) for s in (size, rest_size)]
        self.own_signs, self.rest_signs = ([bits & end for end in shares.ends] for bits in too_big)
        self.heads = [range(least, most + 1) for least, most in self.bounds[: shares.others]]

    def _window(self, weights: list[tuple[int, int]]) -> tuple[int, int]:
        """The least and the most that a weighted sum of the multiplicities can be."""
        bounds = self.bounds
        return sum(w * bounds[i][w < 0] for i, w in weights), sum(w * bounds[i][w > 0] for i, w in weights)

    def _root(self, head: ExponentVector) -> list[Node]:
        shares, known = self.shares, self.whole[: len(head)]
        tail, scaled = minus(known, head), tuple(n * self.alike for n in head)
        if self.size % shares.value(head) or self.rest_size % shares.value(tail) or scaled > known:
            return []
        share = head + (0,) * len(shares.strides)
        return [(0, shares.packed(head), shares.packed(tail), bool(self.alike) and scaled == known, share)]

    def is_cut(self, node: Node) -> bool:
        """Whether this is a complete share with a fitting value. Its signs are yet to be checked."""
        if node[0] < len(self.totals):
            return False
        value = self.shares.value(node[-1])
        return self.size % value == 0 and self.rest_size * value % self.value == 0

    def roots(self) -> Iterator[Node]:
        for head in itertools.product(*self.heads):
            self.shares.meter.charge((4 + len(head) / 2) * CALL)
            yield from self._root(head)

    def children(self, node: Node) -> list[Node]:
        children, seconds = self._expand(node)
        self.shares.meter.charge(seconds)
        return children

    def _expand(self, node: Node) -> tuple[list[Node], float]:
        """The children, and the seconds that they took."""
        level, own, rest, tied, share = node
        if level == len(self.totals):
            return [], 4 * CALL
        shares, slot, size, children, passes = self.shares, self.slot, self.size, [], 1
        stride, total, window = shares.strides[level], self.totals[level], self.windows[level]
        low = max([least - share[i] for i, least, _ in window])
        high = min([most - share[i] for i, _, most in window])
        own_here, rest_here = own >> stride * shares.width & slot, rest >> stride * shares.width & slot
        for e in range(low, (min(high, total // self.alike) if tied else high) + 1):
            if (own_here - e * (own & slot)) & slot > size:
                continue
            if (rest_here - (total - e) * (rest & slot)) & slot > self.rest_size:
                continue
            passes += 2 + abs(e) + abs(total - e)
            new_own = shares.times(own, stride, e)
            if new_own & self.own_signs[level] or (new_own & shares.ends[level]) % slot > size:
                continue
            new_rest = shares.times(rest, stride, total - e)
            if new_rest & self.rest_signs[level]:
                continue
            counts = list(share)
            for i, _, _ in window:
                counts[i] += e
            children.append((level + 1, new_own, new_rest, tied and e * self.alike == total, tuple(counts)))
        return children, 4 * CALL + passes * (5 * STEP + 4 * shares.width * shares.length * BIT)

    def forecast(self) -> float:
        """The seconds for the whole tree."""
        shares, chooser = self.shares, random.Random(0)

        def with_checks(node: Node) -> tuple[list[Node], float]:
            children, seconds = self._expand(node)
            return children, seconds + (shares.expanding_seconds(self.whole) if self.is_cut(node) else 0)

        heads = math.prod(map(len, self.heads))
        sample = [tuple(map(chooser.choice, self.heads)) for _ in range(min(heads, SAMPLE))]
        roots = [root for head in sample for root in self._root(head)]
        seconds = estimated_seconds(roots, with_checks, effort=shares.meter.seconds / (len(self.totals) + 1) / 2)
        return capped(heads) * (4 * CALL + seconds / max(len(sample), 1))
