"""Sums whose terms have a rational ratio, above all the one from inclusion–exclusion:

    [xᵏ] (1 − xᵐ)ⁿ / (1 − x)ᴺ  =  Σⱼ (−1)ʲ C(n, j) C(k − mj + N − 1, N − 1).

Binary splitting turns a block of ratios into three integers: the product P/Q of the ratios and the sum T/Q of their
partial products. Blocks are as long as one term, so memory stays near the size of the answer (Haible and
Papanikolaou, "Fast multiprecision evaluation of series of rational numbers", 1998).
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeAlias

from flint import fmpz

from symdice.algebra import machine_word
from symdice.algebra.polynomials.expand import balanced
from symdice.algebra.scalars import Integer, power
from symdice.budget import Method
from symdice.costs import CALL, FFT_BIT, capped, multiplication

Ratios: TypeAlias = Iterator[tuple[Integer, Integer]]
Block: TypeAlias = tuple[Integer, Integer, Integer]

_LEAF_BITS = 1200  # Python's integers are quicker than FLINT's up to about here


def binomial(n: int, k: int) -> Integer:
    k = min(k, n - k)
    if k < 40:
        return math.comb(n, k) if k >= 0 else 0
    return fmpz.bin_uiui(n, k) if n < 1 << (machine_word.BITS - 1) else fmpz(n - k + 1).rising(k) // fmpz(1).rising(k)


def binomial_bits(n: int, k: int) -> float:
    k = min(k, n - k)
    return capped(k) * (math.log2(n) - math.log2(k) + 1.45) if k > 0 else 0


def leaves(ratios: Ratios) -> Iterator[Block]:
    """Yield the blocks (P, Q, T) of short stretches of the ratios."""
    p: Integer = 1
    q: Integer = 1
    t: Integer = 0
    for numerator, denominator in ratios:
        p *= numerator
        q *= denominator
        t = t * denominator + p
        if q.bit_length() > _LEAF_BITS:
            yield p, q, t
            p, q, t = 1, 1, 0
    yield p, q, t


def _join(a: Block, b: Block) -> Block:
    return a[0] * b[0], a[1] * b[1], a[2] * b[1] + a[0] * b[2]


def series_sum(first: Integer, ratios: Ratios) -> Integer:
    """The sum of a sequence of integers, from its first term and each term's ratio to the one before."""
    total = term = fmpz(first)
    pending: Iterator[Block] = ((fmpz(p), fmpz(q), fmpz(t)) for p, q, t in leaves(ratios))
    while blocks := list(islice(pending, 1 + term.bit_length() // (2 * _LEAF_BITS))):
        p, q, t = balanced(blocks, _join)
        total += term * t // q
        term = term * p // q
    return total


def inclusion_exclusion_ratios(m: int, n: int, order: int, k: int) -> Ratios:
    """Yield the ratio of each term of the module's sum to the one before, with `order` for N.

    Two binomials that are m apart differ by min(m, N − 1) factors each way.
    """
    factors = min(m, order - 1)
    falling: Callable[[int, int], Integer] = math.perm if factors < 200 else lambda a, b: fmpz(a - b + 1).rising(b)
    gap, top = max(m, order - 1), k + order - 1
    for j in range(min(n, k // m)):
        yield (j - n) * falling(top - gap, factors), (j + 1) * falling(top, factors)
        top -= m


def ratio_bits(m: int, n: int, order: int, k: int) -> float:
    """Return the length of all the `inclusion_exclusion_ratios` together."""
    return capped(min(n, k // m)) * capped(min(m, order - 1) + 1) * math.log2(k + order + 1)


def inclusion_exclusion_method(m: int, n: int, order: int, k: int) -> Method[Integer]:
    """Return the quicker way to [xᵏ] (1 − xᵐ)ⁿ / (1 − x)^order."""
    if k < 0:
        return Method(0, 0, lambda: 0)

    def term_by_term() -> Integer:
        choices = range(min(n, k // m) + 1)
        return sum((-1 if j % 2 else 1) * binomial(n, j) * binomial(k - m * j + order - 1, order - 1) for j in choices)

    def by_splitting() -> Integer:
        return series_sum(binomial(k + order - 1, k), inclusion_exclusion_ratios(m, n, order, k))

    direct, split, memory = _inclusion_exclusion_costs(m, n, order, k)
    return Method(direct, memory, term_by_term) if direct <= split else Method(split, memory, by_splitting)


def _inclusion_exclusion_costs(m: int, n: int, order: int, k: int) -> tuple[float, float, float]:
    """The seconds term by term and by splitting, and the bytes."""
    last = min(n, k // m)
    bits = binomial_bits(k + order - 1, k) + binomial_bits(n, min(last, n // 2))
    each = CALL + multiplication(bits) * (3 if k + order < 1 << (machine_word.BITS - 1) and k < 30 * order else 10)
    splitting = ratio_bits(m, n, order, k) * FFT_BIT * math.log2(bits + 2) ** 2 / 10
    return capped(last + 1) * each, each + capped(last + 10) * CALL + splitting, bits * 6


def binomial_head_method(a: int, b: int, n: int, last: int) -> Method[Integer]:
    """Σ C(n, j) · a^(n−j) · bʲ over j = 0 … last."""
    if last < 0:
        return Method(0, 0, lambda: 0)
    bits = capped(n) * math.log2(a) + capped(last) * math.log2(b) + binomial_bits(n, min(last, n // 2))
    seconds = multiplication(bits) * 10 + capped(last) * (CALL + math.log2(n * a * b + 1) * 40 * FFT_BIT)
    return Method(seconds, bits * 6, lambda: series_sum(power(a, n), (((n - j) * b, (j + 1) * a) for j in range(last))))
