"""Factors over the real numbers, and the products of them that have no negative coefficient.

The real factors are x − r and x² − 2·Re(z)·x + |z|², known as balls that are certain to contain them. A coefficient
whose ball contains 0 is settled by its norm: times the leading coefficient it is an algebraic integer, its at most D
conjugates are at most B, and so it is either 0 or at least B^(1−D).
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from flint import acb, arb_poly, fmpz, fmpz_poly

from symdice.algebra.balls import precision
from symdice.algebra.polynomials.irreducible_factors import Irreducible
from symdice.budget import require
from symdice.costs import STEP, capped

_BITS = 192


class RealFactor(NamedTuple):
    """`root` approximates a real root or one above the axis; `position` is its index among those of `source`."""

    source: Irreducible
    position: int
    root: complex
    multiplicity: int

    @property
    def degree(self) -> int:
        return 2 if self.root.imag else 1


def _roots(source: Irreducible) -> list[acb]:
    """Return the real roots and those above the axis, in an order that does not depend on the precision."""
    found = cast("list[tuple[acb, int]]", source.polynomial().complex_roots())
    roots = [z for z, _ in found if z.imag.is_zero() or z.imag > 0]
    return sorted(roots, key=lambda z: (round(float(z.real), 12), float(z.imag)))


def _ball(z: acb) -> arb_poly:
    """Return the monic real polynomial of least degree with the root z."""
    return arb_poly([-z.real, 1] if z.imag.is_zero() else [z.real * z.real + z.imag * z.imag, -2 * z.real, 1])


def real_factors(factors: Mapping[Irreducible, int]) -> list[RealFactor]:
    """Return the factors over the reals, of degree 1 or 2, of a product of irreducible polynomials."""
    require("these roots", sum(capped(source.degree) ** 3 for source in factors) * 2 * STEP)
    with precision(_BITS):
        return [
            RealFactor(f, position, complex(z), n) for f, n in factors.items() for position, z in enumerate(_roots(f))
        ]


def _zeros(factors: Sequence[RealFactor], vector: Sequence[int], product: arb_poly) -> list[bool] | None:
    """Say which coefficients of `product` are exactly 0, or return None if one is negative.

    `product` holds, in balls, the product of the factors with the multiplicities in `vector`.
    """
    coefficients = product.coeffs()
    if any(c < 0 for c in coefficients):
        return None
    if all(c > 0 for c in coefficients):
        return [False] * len(coefficients)
    used = [(factor, n) for factor, n in zip(factors, vector) if n]
    sources = {factor.source: max(n for f, n in used if f.source == factor.source) for factor, _ in used}
    order = math.lcm(*(source.cyclotomic or 1 for source in sources))
    conjugates = capped(int(fmpz(order).euler_phi()))
    bound = 0.0  # bits, by Mignotte's bound
    for source, n in sources.items():
        conjugates *= 1 if source.cyclotomic else capped((n + 1) ** source.degree)
        bound += n * (source.degree + math.log2(sum(map(abs, source.coefficients()))))
    bits = conjugates * bound + 2
    require("deciding whether a weight is exactly 0", (bits / 3e4) ** 1.5 * len(coefficients), bits * len(coefficients))
    working = int(bits + bound) + _BITS
    while True:
        with precision(working):
            roots = {source: _roots(source) for source in sources}
            exact = math.prod((_ball(roots[f.source][f.position]) ** n for f, n in used), start=arb_poly([1]))
            zeros = [bool(abs(c) * fmpz(2) ** int(bits) < 1) for c in exact.coeffs()]
            if any(c < 0 for c in exact.coeffs()):
                return None
            if all(zero or c > 0 for zero, c in zip(zeros, exact.coeffs())):
                return zeros
        working *= 2


def divisor_count(factors: Sequence[RealFactor], parts: int) -> float:
    """Count the ways to deal the factors to so many parts."""
    return math.prod(capped(math.comb(factor.multiplicity + parts - 1, parts - 1)) for factor in factors)


def real_divisors(
    factors: Sequence[RealFactor], available: Sequence[int], degrees: range
) -> list[tuple[tuple[int, ...], list[bool] | None]]:
    """Return each vector of multiplicities up to `available` whose degree is in range, with its `_zeros`."""
    left = [sum(f.degree * n for f, n in zip(factors[level:], available[level:])) for level in range(len(factors) + 1)]

    def search(vector: tuple[int, ...], product: arb_poly) -> Iterator[tuple[tuple[int, ...], list[bool] | None]]:
        level = len(vector)
        if not degrees.start - left[level] <= product.degree() < degrees.stop:
            return
        if level == len(factors):
            yield vector, _zeros(factors, vector, product)
            return
        for n in range(available[level] + 1):
            yield from search((*vector, n), product)
            product = product * balls[level]

    with precision(_BITS):  # left again before any caller's code runs
        roots = {source: _roots(source) for source in {factor.source for factor in factors}}
        balls = [_ball(roots[factor.source][factor.position]) for factor in factors]
        return list(search((), arb_poly([1])))


def in_roots_of_unity(turns: Sequence[int], order: int) -> list[list[int]]:
    """Expand ∏ (x − ζᵗ)(x − ζ⁻ᵗ) for ζ = e^(2πi/order). Each coefficient lists integer multiples of 1, ζ, ζ², …"""
    modulus, zero = fmpz_poly.cyclotomic(order), fmpz_poly([])
    coefficients = [fmpz_poly([1])]
    for t in turns:
        trace = fmpz_poly([1]).left_shift(t) + fmpz_poly([1]).left_shift(order - t)
        padded = [zero, zero, *coefficients, zero, zero]
        coefficients = [(a - trace * b + c) % modulus for a, b, c in zip(padded, padded[1:], padded[2:])]
    return [list(map(int, c.coeffs())) for c in coefficients]
