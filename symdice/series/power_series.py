"""The coefficients of top/bottom as a power series: the first ones, a far one, or a far one modulo any number.

The first ones come from Newton's iteration for 1/bottom. For a far one, multiplying above and below by bottom(−x) makes
the denominator even, which halves the index (Bostan and Mori). Modulo a number, xᵏ is reduced by the characteristic
polynomial (Fiduccia). How fast the numbers grow is read off the first rounds, which are cheap.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_mod_poly_ctx, fmpz_poly

from symdice.budget import require, rough
from symdice.series.expansion import balanced
from symdice.series.product import Pairs, dense
from symdice.series.scalars import fraction, multiplication_seconds

ONE = fmpq_poly([1])
_KEPT_BITS = 3e7  # walking on by doubling stops here


def _rearranged(polynomial: Any, change: Callable[[Any], Any]) -> Any:
    """Works on the numerators, which spares reducing each coefficient."""
    return fmpq_poly(change(polynomial.numer()), polynomial.denom())


def reverse(polynomial: Any) -> Any:
    return _rearranged(polynomial, lambda whole: fmpz_poly(whole.coeffs()[::-1]))


def inflate(polynomial: Any, stride: int) -> Any:
    require("this generating function", 0, rough(polynomial.degree()) * rough(stride) * 60)
    return polynomial if stride == 1 else _rearranged(polynomial, lambda whole: whole.inflate(stride))


def bits_of(polynomial: Any) -> float:
    return float(polynomial.numer().height_bits() + polynomial.denom().bit_length())


def _even_and_odd(polynomial: Any) -> list[Any]:
    coefficients = polynomial.numer().coeffs()
    return [fmpq_poly(fmpz_poly(coefficients[parity::2]), polynomial.denom()) for parity in (0, 1)]


def _inverse(bottom: Any, length: int, check: Callable[[Any, int], None]) -> Any:
    inverse, size = bottom.truncate(1), 1  # which is 1
    while size < length:
        check(inverse, size)
        size = min(2 * size, length)
        inverse = inverse.mul_low(2 - inverse.mul_low(bottom, size), size)
    return inverse


class Series:
    """top/bottom, with bottom(0) = 1. Its first coefficients are kept."""

    def __init__(self, top: Any, bottom: Any) -> None:
        self.top, self.bottom = top, bottom
        self.known: list[Any] = []

    @staticmethod
    def of_factors(tops: Iterable[Pairs], bottoms: Iterable[Pairs], last: int | None = None) -> "Series":
        """A quotient of products of integer polynomials; right only up to x^last, if that is given."""

        def product(factors: Iterable[Pairs]) -> Any:
            kept = [[pair for pair in pairs if last is None or pair[0] <= last] or [(0, 0)] for pairs in factors]
            degree = rough(sum(pairs[-1][0] for pairs in kept))
            length = degree if last is None else min(degree, last)
            bits = sum(sum(abs(c) for _, c in pairs).bit_length() for pairs in kept) / 8 + 64
            require("this generating function", degree * 2e-7 + length * bits * 5e-8, degree * 10 + length * bits * 3)
            return fmpq_poly(balanced([dense([(0, 1)]), *map(dense, kept)], lambda a, b: a.mul_low(b, int(length) + 1)))

        return Series(product(tops), product(bottoms))

    def polynomial(self, length: int) -> Any:
        """The first coefficients."""
        if self.bottom.degree() == 0 or length <= 0:
            return self.top.truncate(min(max(length, 0), self.top.length()))
        bottom, stride = self.bottom.deflation()
        wanted, extra = -(-length // stride), bits_of(self.top) + 64

        def check(inverse: Any, size: int) -> None:
            bits = rough(length) * (bits_of(inverse) * (wanted / size if size * 64 > wanted else 1) + extra)
            require("this many exact terms", rough(length) * 1e-6 + bits * 1.5e-8, bits)

        return self.top.mul_low(inflate(_inverse(bottom, wanted, check), stride), length)

    def first(self, length: int) -> list[Any]:
        if length > len(self.known):
            self.known = self.polynomial(length).coeffs()
            self.known += [fmpq(0)] * (length - len(self.known))
        return self.known

    def __getitem__(self, k: int) -> Any:
        held = len(self.known)
        if k < held:
            return self.known[k] if k >= 0 else fmpq(0)
        if k < 2 * held + 200 and held * max((c.height_bits() for c in self.known[-20:]), default=0) < _KEPT_BITS:
            return self.first(2 * k + 2)[k]
        if k < 3 * self.bottom.degree():
            return self.polynomial(k + 1)[k]
        top, bottom, before = self.top, self.bottom, math.inf
        while k and bottom.degree():
            height = bits_of(bottom)
            # Once the roots' growth outweighs all else, the numbers double in length each round.
            final = height * (rough(k) if height > max(1.8 * before, 4 * bottom.degree() + 200) else 2)
            bits = max(final * 4, (height + bits_of(top)) * 4 * bottom.length())
            require("this exact term", multiplication_seconds(bits) * 20, bits * 2)
            (a, b), (c, d) = (_even_and_odd(side.truncate(min(k + 1, side.length()))) for side in (top, bottom))
            top = b * c - a * d if k % 2 else a * c - (b * d).left_shift(1)
            k, before = k // 2, height
            bottom = c.mul_low(c, size := min(k + 1, bottom.length())) - d.mul_low(d, size).left_shift(1)
        return top[k] if k < top.length() else fmpq(0)

    def modulo(self, k: int, modulus: int) -> int:
        """Coefficient k of a series of integers."""
        order = self.bottom.degree()
        if modulus == 1 or not order:
            return int(self[k]) % modulus
        first = max(0, self.top.length() - order)
        length = k + 1 if k < first + 4 * order else first + order
        bits = rough(length) * (modulus.bit_length() + 64)
        require(
            "this remainder", multiplication_seconds(bits * 2) * 4 * (k.bit_length() if length <= k else 2), bits * 4
        )
        ring = fmpz_mod_poly_ctx(modulus)
        top, bottom = ring(self.top.numer()), ring(self.bottom.numer())
        terms = top.mul_low(_inverse(bottom, length, lambda inverse, size: None), length)
        if k < length:
            return int(terms[k])
        weights = ring([0, 1]).pow_mod(k - first, ring(reverse(self.bottom).numer()))
        return sum(int(a) * int(b) for a, b in zip(weights.coeffs(), terms.coeffs()[first:])) % modulus

    @cached_property
    def sums(self) -> "Series":
        return Series(self.top, self.bottom * fmpq_poly([1, -1]))

    def remainders(self) -> tuple[Fraction, "Series"]:
        """The sum of all coefficients, and the series of the sums beyond each."""
        total = self.top(1) / self.bottom(1)
        return fraction(total), Series((self.bottom * total - self.top) // fmpq_poly([1, -1]), self.bottom)

    def reduced(self) -> "Series":
        common = self.top.gcd(self.bottom)
        common /= common[0]
        return Series(self.top // common, self.bottom // common)

    def lists(self) -> Sequence[list[Fraction]]:
        return [list(map(fraction, side.coeffs())) for side in (self.top, self.bottom)]

    def recurrence(self) -> tuple[list[Fraction], list[Fraction]]:
        """Enough first terms, and the recurrence that gives all later ones."""
        length = max(self.top.length(), self.bottom.degree())
        return list(map(fraction, self.first(length)[:length])), [fraction(-c) for c in self.bottom.coeffs()[1:]]
