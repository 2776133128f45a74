"""The heart of the Sicherman search: the divisors of a polynomial that, like their cofactors, have no negative term.

A divisor is a vector of multiplicities of the irreducible factors, and its *value* is its value at 1. Trying every
vector would take exponential time, so the search goes by coefficients.

Φₙ = ∏ (1 − xᵈ)^μ(n/d) over d | n, for n > 1. So a product of cyclotomic factors is ∏ (1 − xᵈ)^e(d), and it holds Φₙ
exactly Σ e(d) times, over the multiples d of n. Its coefficients below xᵈ depend only on the exponents before e(d). The
search therefore picks e(1), e(2), … in turn, and drops a branch as soon as the divisor or its cofactor has a negative
coefficient, or some multiplicity can no longer come out between 0 and that in the polynomial.

A series is packed into one integer, with a slot of bits for each coefficient. Overflow can only let a bad branch live
longer, since each result is multiplied out exactly.
"""

import functools
import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from operator import mul, sub
from typing import TypeAlias

from symdice.algebra.polynomials.irreducible_factors import Irreducible, divisors, moebius, multiplied
from symdice.budget import require
from symdice.costs import BIT, CALL, FFT_BIT, STEP, capped
from symdice.factoring.tree_size import SAMPLE, SearchMeter, depth_first, estimated_seconds

ExponentVector: TypeAlias = tuple[int, ...]  # how many of each factor, the cyclotomic ones last
# The level of the next exponent to pick; the packed series of the divisor and of its cofactor so far; whether the
# divisor's key has so far been the average one; and its multiplicities so far.
Node: TypeAlias = tuple[int, int, int, bool, ExponentVector]

_REMEMBERED = 500_000  # divisors whose signs are kept, and coefficients of those last expanded


def minus(dividend: ExponentVector, vector: ExponentVector) -> ExponentVector:
    """Return the vector of the cofactor."""
    return tuple(map(sub, dividend, vector))


class Divisors:
    """The divisors of a product of irreducible factors, as exponent vectors. All work on them is charged to `meter`.

    `dividend` is the vector of the product itself. Its first `noncyclotomic` entries are for the factors that are not
    cyclotomic. One entry follows for Φ_d, for each d in `strides`: all the divisors of the n for which Φₙ occurs. A
    packed series has `length` slots of `width` bits. `settled_masks[level]` covers the slots that are final once the
    exponent of `strides[level]` is picked.
    """

    def __init__(self, factors: Mapping[Irreducible, int], meter: SearchMeter) -> None:
        noncyclotomic = [factor for factor in factors if not factor.cyclotomic]
        self.strides = sorted({d for factor in factors if factor.cyclotomic for d in divisors(factor.cyclotomic)})
        listed = [*noncyclotomic, *map(Irreducible, self.strides)]
        self.meter, self.noncyclotomic = meter, len(noncyclotomic)
        self.dividend = tuple(factors.get(factor, 0) for factor in listed)
        self.values, self.degrees = [factor.at_one for factor in listed], [factor.degree for factor in listed]
        self.width = int(sum(capped(n) * math.log2(value) for value, n in zip(self.values, self.dividend) if n)) + 12
        self.length, levels = max(self.strides, default=0) + 1, len(self.strides) + 1
        size = capped(self._degree(self.dividend) + self.length * levels) * self.width
        require("this search", self.expanding_seconds(self.dividend) * 5 + levels**3 * CALL, size)
        self.polynomials = [factor.polynomial() for factor in listed]
        self.mask = (1 << self.width * self.length) - 1
        self.settled_masks = [(1 << self.width * end) - 1 for end in [*self.strides[1:], self.length]]
        self.ones = self.mask // ((1 << self.width) - 1)
        self.moebius_rows = [[moebius(n // d) if n % d == 0 else 0 for n in self.strides] for d in self.strides]
        self.partial_sums = [self._partial_sums(stride) for stride in self.strides]
        self._nonnegative: dict[ExponentVector, bool] = {}
        self.coefficients = functools.lru_cache(_REMEMBERED // (self._degree(self.dividend) + 1))(self._expanded)

    def _partial_sums(self, stride: int) -> list[tuple[int, list[tuple[int, int]]]]:
        """Return (index, weights) for each Φₙ with n | stride, where `index` is that of Φₙ in a vector.

        The weights are pairs (i, w), such that Σ w·vector[i] is the sum of e(d) over the multiples d of n up to
        `stride`.
        """
        sums = []
        for i, n in enumerate(self.strides):
            if stride % n == 0:
                rows = [row for d, row in zip(self.strides, self.moebius_rows) if d <= stride and d % n == 0]
                weights = enumerate(map(sum, zip(*rows)), self.noncyclotomic)
                sums.append((self.noncyclotomic + i, [(index, weight) for index, weight in weights if weight]))
        return sums

    def _degree(self, vector: Sequence[int]) -> int:
        return sum(map(mul, self.degrees, vector))

    def expanding_seconds(self, vector: Sequence[int]) -> float:
        """Return the cost of multiplying a divisor out."""
        each = 2 * STEP + self.width * FFT_BIT * len(vector) / 8
        return (5 + 2 * len(vector)) * CALL + capped(self._degree(vector)) * each

    def _expanded(self, vector: ExponentVector) -> list[int]:
        """Return the coefficients of a divisor, the constant first. `coefficients` remembers the latest."""
        self.meter.charge(self.expanding_seconds(vector))
        return multiplied(zip(self.polynomials, vector))

    def nonnegative(self, vector: ExponentVector) -> bool:
        """Test whether the vector is that of a polynomial, and that has no negative coefficient."""
        if vector not in self._nonnegative:
            if len(self._nonnegative) > _REMEMBERED:
                self._nonnegative.clear()
            self._nonnegative[vector] = min(vector, default=0) >= 0 and min(self.coefficients(vector)) >= 0
        return self._nonnegative[vector]

    def value(self, vector: Sequence[int]) -> int:
        """Return the divisor's value at 1, which is the sum of its coefficients."""
        return math.prod(map(pow, self.values, vector))

    def key(self, vector: ExponentVector) -> tuple[int, ...]:
        """Return the multiplicities of the factors that are not cyclotomic, followed by the exponents e(d).

        The key identifies the divisor and is linear in its vector. `nonnegative_divisors` yields by ascending key.
        """
        cyclotomic = vector[self.noncyclotomic :]
        self.meter.charge(CALL + len(cyclotomic) ** 2 * STEP / 2)
        return *vector[: self.noncyclotomic], *[sum(map(mul, row, cyclotomic)) for row in self.moebius_rows]

    def packed(self, vector: ExponentVector) -> int:
        """Return the first `length` coefficients of a divisor as one integer, the constant in the lowest slot."""
        if not any(vector):
            return 1
        return sum(c << self.width * k for k, c in enumerate(self.coefficients(vector)[: self.length])) & self.mask

    def times(self, series: int, stride: int, exponent: int) -> int:
        """Return the packed series times (1 − x^stride)^exponent, for an exponent of either sign."""
        shift, mask = stride * self.width, self.mask
        for _ in range(exponent):
            series = (series - (series << shift)) & mask
        for _ in range(-exponent):
            reach = shift
            while reach < mask.bit_length():
                series = (series + (series << reach)) & mask
                reach *= 2
        return series

    def nonnegative_divisors(
        self, dividend: ExponentVector, size: int, rest_size: int, alike: int = 0
    ) -> Iterator[ExponentVector]:
        """Yield the divisors of `dividend` that, like their cofactors, have no negative coefficient.

        The divisor's value must divide `size`, and the cofactor's `rest_size`. If the divisor is to be the least of
        `alike` interchangeable parts, its key is at most their average, and greater ones are left out.
        """
        search = _Search(self, dividend, size, rest_size, alike)
        self.meter.forecasts.append(search.forecast)
        try:
            for *_, vector in filter(search.is_candidate, depth_first(search.roots(), search.children)):
                if self.nonnegative(vector) and self.nonnegative(minus(dividend, vector)):
                    yield vector
        finally:
            self.meter.forecasts.remove(search.forecast)


def _most(n: int, value: int, size: int) -> int:
    """Return how many of n factors with this value a divisor can hold, if its own value divides `size`."""
    return n if value < 2 else next((k for k in range(n) if size % value ** (k + 1)), n)


class _Search:
    """The tree behind `nonnegative_divisors`, whose arguments it takes.

    A root fixes the multiplicities of the factors that are not cyclotomic, and each level picks one exponent e(d).
    `bounds` has the least and greatest multiplicity of each factor that the sizes allow. `windows[level]` has triples
    (index, least, most): the range in which that multiplicity's partial sum must lie after the level. A packed series
    that meets `own_excess[level]` or `rest_excess[level]` has a settled coefficient that is negative or too great.
    """

    def __init__(self, divisors: Divisors, dividend: ExponentVector, size: int, rest_size: int, alike: int) -> None:
        self.divisors, self.dividend, self.size, self.rest_size, self.alike = divisors, dividend, size, rest_size, alike
        divisors.meter.charge((20 + 6 * sum(map(len, divisors.partial_sums)) + sum(dividend) / 4) * CALL)
        self.total_exponents, self.value = divisors.key(dividend)[divisors.noncyclotomic :], divisors.value(dividend)
        self.bounds = [
            (n - _most(n, value, rest_size), _most(n, value, size)) for n, value in zip(dividend, divisors.values)
        ]
        self.windows = [[(i, *self._window(weights)) for i, weights in sums] for sums in divisors.partial_sums]
        self.slot = (1 << divisors.width) - 1
        too_big = [divisors.ones * (self.slot >> s.bit_length() << s.bit_length()) for s in (size, rest_size)]
        self.own_excess, self.rest_excess = ([bits & end for end in divisors.settled_masks] for bits in too_big)
        self.noncyclotomic_counts = [range(least, most + 1) for least, most in self.bounds[: divisors.noncyclotomic]]

    def _window(self, weights: list[tuple[int, int]]) -> tuple[int, int]:
        """Return the least and the most that a weighted sum of the multiplicities can be, within their bounds."""
        bounds = self.bounds
        return sum(w * bounds[i][w < 0] for i, w in weights), sum(w * bounds[i][w > 0] for i, w in weights)

    def _root(self, head: ExponentVector) -> list[Node]:
        """List the root with these multiplicities of the factors that are not cyclotomic, if it can fit."""
        divisors, known = self.divisors, self.dividend[: len(head)]
        tail, scaled = minus(known, head), tuple(n * self.alike for n in head)
        if self.size % divisors.value(head) or self.rest_size % divisors.value(tail) or scaled > known:
            return []
        vector = head + (0,) * len(divisors.strides)
        return [(0, divisors.packed(head), divisors.packed(tail), bool(self.alike) and scaled == known, vector)]

    def is_candidate(self, node: Node) -> bool:
        """Test whether every exponent is picked and both values fit. The signs are yet to be checked exactly."""
        if node[0] < len(self.total_exponents):
            return False
        value = self.divisors.value(node[-1])
        return self.size % value == 0 and self.rest_size * value % self.value == 0

    def roots(self) -> Iterator[Node]:
        for head in itertools.product(*self.noncyclotomic_counts):
            self.divisors.meter.charge((4 + len(head) / 2) * CALL)
            yield from self._root(head)

    def children(self, node: Node) -> list[Node]:
        children, seconds = self._expand(node)
        self.divisors.meter.charge(seconds)
        return children

    def _expand(self, node: Node) -> tuple[list[Node], float]:
        """Return the node's children, one for each exponent that keeps both series in range, and the seconds spent.

        Each exponent is first tried on the one coefficient of x^stride, which it changes linearly. The remainder of a
        packed series modulo a full slot is the sum of its coefficients, which may not exceed the size either.
        """
        level, own, rest, tied, vector = node
        if level == len(self.total_exponents):
            return [], 4 * CALL
        divisors, slot, size, children, passes = self.divisors, self.slot, self.size, [], 1
        stride, total, window = divisors.strides[level], self.total_exponents[level], self.windows[level]
        low = max([least - vector[i] for i, least, _ in window])
        high = min([most - vector[i] for i, _, most in window])
        own_here, rest_here = own >> stride * divisors.width & slot, rest >> stride * divisors.width & slot
        for e in range(low, (min(high, total // self.alike) if tied else high) + 1):
            if (own_here - e * (own & slot)) & slot > size:
                continue
            if (rest_here - (total - e) * (rest & slot)) & slot > self.rest_size:
                continue
            passes += 2 + abs(e) + abs(total - e)
            new_own = divisors.times(own, stride, e)
            if new_own & self.own_excess[level] or (new_own & divisors.settled_masks[level]) % slot > size:
                continue
            new_rest = divisors.times(rest, stride, total - e)
            if new_rest & self.rest_excess[level]:
                continue
            counts = list(vector)
            for i, _, _ in window:
                counts[i] += e
            children.append((level + 1, new_own, new_rest, tied and e * self.alike == total, tuple(counts)))
        return children, 4 * CALL + passes * (5 * STEP + 4 * divisors.width * divisors.length * BIT)

    def forecast(self) -> float:
        """Estimate the seconds for the entire tree, from a random sample of it."""
        divisors, chooser = self.divisors, random.Random(0)

        def with_checks(node: Node) -> tuple[list[Node], float]:
            children, seconds = self._expand(node)
            return children, seconds + (divisors.expanding_seconds(self.dividend) if self.is_candidate(node) else 0)

        heads = math.prod(map(len, self.noncyclotomic_counts))
        sample = [tuple(map(chooser.choice, self.noncyclotomic_counts)) for _ in range(min(heads, SAMPLE))]
        roots = [root for head in sample for root in self._root(head)]
        seconds = estimated_seconds(
            roots, with_checks, effort=divisors.meter.seconds / (len(self.total_exponents) + 1) / 2
        )
        return capped(heads) * (4 * CALL + seconds / max(len(sample), 1))
