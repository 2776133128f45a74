"""A far term of Σ cᵢ(n)·a(n + i) = 0, for polynomials cᵢ over ℤ, without the terms on the way.

One step multiplies a window of terms by the companion matrix and divides it by the last cᵢ. A stretch of steps is one
matrix of polynomials, found by doubling. Its values at the start of each stretch are multiplied by binary splitting or,
modulo a number, √steps of them are found at once (Chudnovsky and Chudnovsky, "Approximations and complex multiplication
according to Ramanujan", 1988).
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import mul
from typing import TypeAlias

from flint import fmpq, fmpz, fmpz_mat, fmpz_mod_poly_ctx, fmpz_poly

from symdice.algebra.polynomials.expand import Dense
from symdice.costs import CALL, FFT_BIT, capped, multiplication

Leap: TypeAlias = tuple[fmpz_mat, fmpz]  # a matrix over its denominator

_LEAF_DEGREE = 32  # of the polynomials for one stretch of exact steps
_CANCEL_EVERY = 3  # levels of the tree; the products share most of a factorial with their denominator


def _stretches(coefficients: Sequence[Dense], x: Dense) -> Iterator[list[Dense]]:
    """Yield the product of 1, 2, 4, … companion matrices from n = x: its entries by rows, then its denominator."""
    *lower, lead = coefficients
    size, steps, zero = len(lower), 1, x * 0
    entries: list[Dense] = [lead if j == i + 1 else zero for i in range(size - 1) for j in range(size)]
    entries += [*(-c for c in lower), lead]
    while True:
        yield entries
        later = [p(x + steps) if isinstance(p, fmpz_poly) else p.compose(x + steps) for p in entries]
        positions = ((i * size, j) for i in range(size) for j in range(size))
        denominator = later[-1] * entries[-1]
        entries = [sum((later[i + k] * entries[k * size + j] for k in range(size)), zero) for i, j in positions]
        entries.append(denominator)
        steps *= 2


def _pieces(n: int, steps: int, doublings: int) -> Iterator[tuple[int, range]]:
    """Cut the steps from n into stretches, the longest first. Yield (j, starts) for those of length 2ʲ."""
    end = n + steps
    for level in range(doublings, -1, -1):
        length = 1 << level
        if starts := range(n, end - length + 1, length):
            yield level, starts
            n = starts[-1] + length


def _leaves(coefficients: Sequence[fmpz_poly], n: int, steps: int) -> Iterator[Leap]:
    """Yield in order the matrices of short stretches, which together take so many steps from n."""
    size, degree = len(coefficients) - 1, max(c.degree() for c in coefficients)
    doublings = min(_LEAF_DEGREE // max(degree, 1), steps // (8 * size)).bit_length() - 1
    levels = list(islice(_stretches(coefficients, fmpz_poly([0, 1])), max(doublings, 0) + 1))
    for level, starts in _pieces(n, steps, len(levels) - 1):
        *entries, denominator = levels[level]
        for start in map(fmpz, starts):
            yield fmpz_mat(size, size, [p(start) for p in entries]), denominator(start)


def _cancelled(matrix: fmpz_mat, denominator: fmpz) -> Leap:
    """Return the same matrix in lowest terms. The gcd with the sum of the entries is nearly always that of them all."""
    entries = matrix.entries()
    common = denominator.gcd(sum(entries[1:], entries[0]))
    quotients: list[fmpz] = []
    for entry in entries:
        quotient, rest = divmod(entry, common)
        if rest:
            lost = common // common.gcd(rest)
            quotients, common = [q * lost for q in quotients], common // lost
            quotient = quotient * lost + rest // common
        quotients.append(quotient)
    return fmpz_mat(matrix.nrows(), matrix.ncols(), quotients), denominator // common


def _product(leaves: Iterator[Leap], height: int) -> Leap | None:
    """Return the product of the next 2^height leaves, or of as many as are left; None if there is none."""
    if not height:
        return next(leaves, None)
    first, second = _product(leaves, height - 1), _product(leaves, height - 1)
    if not first or not second:
        return first
    joined = second[0] * first[0], second[1] * first[1]
    return joined if height % _CANCEL_EVERY else _cancelled(*joined)


def leap(coefficients: Sequence[fmpz_poly], n: int, window: Sequence[fmpq], steps: int) -> list[fmpq]:
    """Return the terms from n + steps on, given those from n on. The last coefficient must not vanish on the way."""
    scale = fmpz(math.lcm(*(int(term.q) for term in window)))
    column = fmpz_mat(len(window), 1, [(term * scale).p for term in window])
    leaves, height = _leaves(coefficients, n, steps), 0
    while block := _product(leaves, height):
        column, scale = _cancelled(block[0] * column, block[1] * scale)
        # Blocks somewhat shorter than the terms keep the memory near the size of the answer.
        height += 4 * _bits(*block) < _bits(column, scale) + 2000
    return [fmpq(entry, scale) for entry in column.entries()]


def _bits(matrix: fmpz_mat, denominator: fmpz) -> int:
    return max(entry.bit_length() for entry in [*matrix.entries(), denominator])


def leap_cost(order: int, degree: int, steps: int, step_bits: float, term_bits: float) -> tuple[float, float]:
    """Return the seconds and bytes of `leap`, where a coefficient has up to `step_bits`, and a term `term_bits`."""
    bits, entries = capped(steps) * step_bits, capped(order + 1) ** 2
    leaves = capped(steps) * (degree + 1) / _LEAF_DEGREE * (entries + 5) * CALL / 2
    tree = bits * entries * (1 + order / 12) * math.log2(term_bits + 2) ** 3 / 3300 * FFT_BIT
    return (100 + 6 * entries * order) * CALL + leaves + tree, entries * term_bits * 2


def modular_leap(
    coefficients: Sequence[fmpz_poly], n: int, window: Sequence[int], steps: int, modulus: int
) -> list[int]:
    """Do `leap` modulo any number, without dividing. The window and the result each end with their denominator."""
    ring, size = fmpz_mod_poly_ctx(modulus), len(coefficients) - 1
    doublings = _doublings(coefficients, steps)
    levels = list(islice(_stretches([ring(c) for c in coefficients], ring([0, 1])), doublings + 1))
    *column, scale = (value % modulus for value in window)
    for level, starts in _pieces(n, steps, doublings):
        for values in zip(*(p.multipoint_evaluate(list(starts)) for p in levels[level])):
            *entries, denominator = map(int, values)
            column = [sum(map(mul, entries[i : i + size], column)) % modulus for i in range(0, size * size, size)]
            scale = scale * denominator % modulus
    return [*column, scale]


def _doublings(coefficients: Sequence[fmpz_poly], steps: int) -> int:
    """Return j such that stretches of 2ʲ steps are about as many as their polynomials have coefficients.

    For constant coefficients there is one stretch, which is a matrix power.
    """
    degree = max(c.degree() for c in coefficients)
    return (steps // degree).bit_length() // 2 if degree else steps.bit_length()


def modular_leap_cost(coefficients: Sequence[fmpz_poly], steps: int, bits: float) -> tuple[float, float]:
    order, degree = len(coefficients) - 1, max(c.degree() for c in coefficients)
    size = (order**2 + 1) * ((capped(steps) * degree) ** 0.5 + degree + steps.bit_length())
    levels = math.log2(capped(steps) * degree + 2)
    return size * (3 * CALL + multiplication(bits + 64) * (order + levels**2 / 16)), size * (200 + bits)
