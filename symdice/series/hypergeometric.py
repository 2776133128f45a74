"""Sums whose terms have a rational ratio, above all the one from inclusion–exclusion:

    [xᵏ] (1 − xᵐ)ⁿ / (1 − x)ᴺ  =  Σⱼ (−1)ʲ C(n, j) C(k − mj + N − 1, N − 1).

Binary splitting turns a block of ratios into three integers: the product P/Q of the ratios and the sum T/Q of their
partial products. Blocks are as long as one term, so memory stays near the size of the answer.
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeAlias

from flint import fmpz

from symdice.budget import Plan, rough
from symdice.series.expansion import balanced
from symdice.series.scalars import multiplication_seconds, power

Ratios: TypeAlias = Iterator[tuple[int, int]]
Block: TypeAlias = tuple[Any, Any, Any]

_LEAF_BITS = 1200  # Python's integers are quicker than FLINT's up to about here


def binomial(n: int, k: int) -> Any:
    k = min(k, n - k)
    if k < 40:
        return math.comb(n, k) if k >= 0 else 0
    return fmpz.bin_uiui(n, k) if n < 2**63 else fmpz(n - k + 1).rising(k) // fmpz(1).rising(k)


def binomial_bits(n: int, k: int) -> float:
    k = min(k, n - k)
    return rough(k) * (math.log2(n) - math.log2(k) + 1.45) if k > 0 else 0


def leaves(ratios: Ratios) -> Iterator[Block]:
    """(P, Q, T) for short stretches of the ratios."""
    p, q, t = 1, 1, 0
    for top, bottom in ratios:
        p *= top
        q *= bottom
        t = t * bottom + p
        if q.bit_length() > _LEAF_BITS:
            yield p, q, t
            p, q, t = 1, 1, 0
    yield p, q, t


def _join(a: Block, b: Block) -> Block:
    return a[0] * b[0], a[1] * b[1], a[2] * b[1] + a[0] * b[2]


def series_sum(first: Any, ratios: Ratios) -> Any:
    """The sum of a sequence of integers, from its first term and each term's ratio to the one before."""
    total = term = fmpz(first)
    pending = ((fmpz(p), fmpz(q), fmpz(t)) for p, q, t in leaves(ratios))
    while blocks := list(islice(pending, 1 + term.bit_length() // (2 * _LEAF_BITS))):
        p, q, t = balanced(blocks, _join)
        total += term * t // q
        term = term * p // q
    return total


def inclusion_exclusion_ratios(m: int, n: int, order: int, k: int) -> Ratios:
    """Ratios of the terms above, `order` being N. Two binomials m apart differ by min(m, N − 1) factors each way."""
    factors = min(m, order - 1)
    falling: Callable[[int, int], Any] = math.perm if factors < 200 else lambda a, b: fmpz(a - b + 1).rising(b)
    gap, top = max(m, order - 1), k + order - 1
    for j in range(min(n, k // m)):
        yield (j - n) * falling(top - gap, factors), (j + 1) * falling(top, factors)
        top -= m


def ratio_bits(m: int, n: int, order: int, k: int) -> float:
    """The length of all those ratios together."""
    return rough(min(n, k // m)) * rough(min(m, order - 1) + 1) * math.log2(k + order + 1)


def inclusion_exclusion_plan(m: int, n: int, order: int, k: int) -> Plan[Any]:
    if k < 0:
        return Plan(0, 0, lambda: 0)
    last = min(n, k // m)
    bits = binomial_bits(k + order - 1, k) + binomial_bits(n, min(last, n // 2))
    each = 1e-6 + multiplication_seconds(bits) * (3 if k + order < 2**63 and k < 30 * order else 10)
    direct = rough(last + 1) * each
    split = 1e-5 + each + rough(last) * 1e-6 + ratio_bits(m, n, order, k) * 2.5e-9 * math.log2(bits + 2) ** 2 / 16

    def run() -> Any:
        if direct <= split:
            return sum((-1) ** j * binomial(n, j) * binomial(k - m * j + order - 1, order - 1) for j in range(last + 1))
        return series_sum(binomial(k + order - 1, k), inclusion_exclusion_ratios(m, n, order, k))

    return Plan(min(direct, split), bits * 6, run)


def binomial_head_plan(a: int, b: int, n: int, last: int) -> Plan[Any]:
    """Σ C(n, j) · a^(n−j) · bʲ over j = 0 … last."""
    if last < 0:
        return Plan(0, 0, lambda: 0)
    bits = rough(n) * math.log2(a) + rough(last) * math.log2(b) + binomial_bits(n, min(last, n // 2))
    seconds = multiplication_seconds(bits) * 10 + rough(last) * (1e-6 + math.log2(n * a * b + 1) * 6e-8)
    return Plan(seconds, bits * 6, lambda: series_sum(power(a, n), (((n - j) * b, (j + 1) * a) for j in range(last))))
