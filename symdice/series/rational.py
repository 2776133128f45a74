"""Rational functions, as the Laurent series that converges on the unit circle.

The denominator is kept in three parts. `up` has its roots outside the circle and makes the series run on towards high
powers; `down` has them inside. Partial fractions separate these two. A part with roots on both sides, `both`, leaves
the coefficients irrational in general, though values and derivatives at 1 stay rational.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from flint import fmpq, fmpq_poly

from symdice.budget import require, rough
from symdice.series.expansion import homogeneous
from symdice.series.linear import to_flint
from symdice.series.power_series import ONE, Series, bits_of, inflate, reverse
from symdice.series.scalars import Rational, fraction
from symdice.series.sequences import shortest_recurrence


class Quotient:
    """x^shift · top / (up · down · both), in lowest terms, with every constant term but top's equal to 1."""

    def __init__(self, shift: int, top: Any, up: Any = ONE, down: Any = ONE, both: Any = ONE) -> None:
        zeros = 0
        while top and not top[zeros]:
            zeros += 1
        top, bottoms = top.right_shift(zeros), []
        for bottom in (up, down, both):
            if not bottom.is_one():
                common = top.gcd(bottom)
                bottom = bottom // common
                top, bottom = top // common / bottom[0], bottom / bottom[0]
            bottoms.append(bottom)
        self.shift, self.top = shift + zeros if top else 0, top
        self.up, self.down, self.both = self.bottoms = bottoms

    def __reduce__(self) -> tuple[Any, ...]:
        return Quotient.of_lists, (self.shift, *(list(map(fraction, p.coeffs())) for p in (self.top, *self.bottoms)))

    @staticmethod
    def of_lists(shift: int, *polynomials: Sequence[Rational]) -> "Quotient":
        return Quotient(shift, *(fmpq_poly(list(map(to_flint, p))) for p in polynomials))

    @staticmethod
    def of_terms(pairs: Iterable[tuple[int, int]], total: int = 1) -> "Quotient":
        terms = dict(pairs)
        low, high = min(terms), max(terms)
        require("this generating function", rough(high - low) * 1e-6, rough(high - low) * 100)
        return Quotient(low, fmpq_poly([terms.get(e, 0) for e in range(low, high + 1)], total))

    @staticmethod
    def fitted(terms: Sequence[Any], shift: int = 0) -> "Quotient":
        """The rising series with the shortest recurrence that starts with these terms."""
        recurrence = shortest_recurrence(terms)
        return Quotient.continuing(terms[: len(recurrence)], [1, *(-c for c in recurrence)], shift)

    @staticmethod
    def continuing(terms: Sequence[Any], bottom: Sequence[Any], shift: int = 0) -> "Quotient":
        """The rising series with this denominator, from at least as many terms as its numerator has."""
        start, up = (fmpq_poly(list(map(to_flint, p))) for p in (terms, bottom))
        return Quotient(shift, start.mul_low(up, len(terms)), up)

    @property
    def bottom(self) -> Any:
        return self.up * self.down * self.both

    def lists(self) -> tuple[list[Fraction], list[Fraction]]:
        return list(map(fraction, self.top.coeffs())), list(map(fraction, self.bottom.coeffs()))

    def _size(self, power: int = 1) -> None:
        size = sum(rough(p.degree() * power + 1) * (rough(power) * bits_of(p) + 64) for p in (self.top, *self.bottoms))
        require("this generating function", size * 1e-8, size)

    def __bool__(self) -> bool:
        return bool(self.top)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quotient) and (self.shift, self.top, self.bottom) == (
            other.shift,
            other.top,
            other.bottom,
        )

    __hash__ = None  # type: ignore[assignment]

    def __add__(self, other: Any) -> "Quotient":
        other = _lifted(other)
        if not (self and other):
            return self or other
        self._size()
        shift, commons = min(self.shift, other.shift), [a.gcd(b) for a, b in zip(self.bottoms, other.bottoms)]
        require("this generating function", 0, rough(abs(self.shift - other.shift)) * 100)
        ours, theirs = ([b // c for b, c in zip(side.bottoms, commons)] for side in (self, other))
        top = math.prod(theirs, start=self.top).left_shift(self.shift - shift)
        top += math.prod(ours, start=other.top).left_shift(other.shift - shift)
        return Quotient(shift, top, *(a * b for a, b in zip(self.bottoms, theirs)))

    def __mul__(self, other: Any) -> "Quotient":
        other = _lifted(other)
        self._size()
        return Quotient(
            self.shift + other.shift, self.top * other.top, *(a * b for a, b in zip(self.bottoms, other.bottoms))
        )

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, n: int) -> "Quotient":
        self._size(n)
        return Quotient(self.shift * n, *(p if p.is_one() else p**n for p in (self.top, *self.bottoms)))

    def mirrored(self) -> "Quotient":
        """With 1/x for x."""
        shift = sum(p.degree() for p in self.bottoms) - self.top.degree() - self.shift
        return Quotient(shift, *map(reverse, (self.top, self.down, self.up, self.both)))

    def inflated(self, stride: int) -> "Quotient":
        """With x^stride for x."""
        if stride < 0:
            return self.mirrored().inflated(-stride)
        return (
            self
            if stride == 1
            else Quotient(self.shift * stride, *(inflate(p, stride) for p in (self.top, *self.bottoms)))
        )

    def bounds(self) -> tuple[Any, Any]:
        """The least and the greatest exponent."""
        high = self.shift + self.top.degree() - self.down.degree()
        return (
            self.shift if self.down.is_one() and self.both.is_one() else -math.inf,
            high if self.up.is_one() and self.both.is_one() else math.inf,
        )

    def _reciprocal(self, steps: "Quotient") -> "Quotient":
        """1/self, where self is a denominator evaluated at the series `steps`, whose exponents decide the direction."""
        low, high = steps.bounds()
        bottoms = [ONE, ONE, ONE]
        bottoms[0 if low >= 0 else 1 if high <= 0 else 2] = self.top
        return Quotient(-self.shift, self.bottom, *bottoms)

    def repeated(self) -> "Quotient":
        """1 + self + self² + …"""
        return (self * -1 + 1)._reciprocal(self)

    def at(self, inner: "Quotient") -> "Quotient":
        """With a probability generating function for x; no exponent of self may be negative."""

        def value(polynomial: Any, shift: int) -> Quotient:
            terms = [(k, _lifted(c)) for k, c in enumerate(polynomial.coeffs(), shift) if c]
            result: Quotient = homogeneous(terms, inner, _lifted(1)) * inner ** terms[0][0]
            return result

        top = value(self.top, self.shift)
        return top if self.up.is_one() else top * value(self.up, 0)._reciprocal(inner)

    def moments(self, order: int) -> list[Fraction]:
        """Σ c·eᵏ over the terms c·xᵉ, for k = 0 … order. They are the derivatives of F(eᵗ) at 0."""

        def power_sums(polynomial: Any, shift: int) -> list[Any]:
            terms, sums = polynomial.numer().coeffs(), []
            for _ in range(order + 1):
                sums.append(fmpq(sum(terms), polynomial.denom()))
                terms = [c * e for e, c in enumerate(terms, shift)]
            return sums

        top, bottom = power_sums(self.top, self.shift), power_sums(self.bottom, 0)
        found: list[Any] = []
        for n in range(order + 1):
            found.append((top[n] - sum(math.comb(n, j) * found[j] * bottom[n - j] for j in range(n))) / bottom[0])
        return list(map(fraction, found))

    def residues(self, modulus: int) -> list[Fraction]:
        """The coefficients summed by exponent modulo `modulus`."""
        require("these remainders", rough(modulus) * 1e-5)
        circle = ONE.left_shift(modulus) - 1
        wrapped = self.top.left_shift(self.shift % modulus) * _inverse_modulo(self.bottom, circle) % circle
        return [fraction(wrapped[r]) for r in range(modulus)]

    @cached_property
    def halves(self) -> tuple[Series, Series]:
        """The coefficients from x^shift upwards, and those from x^(shift − 1) downwards. `both` must be 1."""
        if self.down.is_one():
            return Series(self.top, self.up), Series(fmpq_poly([]), ONE)
        falling = self.top % self.down * _inverse_modulo(self.up, self.down) % self.down
        lead = self.down.leading_coefficient()
        backwards = reverse(falling).left_shift(self.down.degree() - 1 - falling.degree()) / lead
        return Series((self.top - falling * self.up) // self.down, self.up), Series(
            backwards, reverse(self.down) / lead
        )

    def coefficient(self, exponent: int) -> Fraction:
        k = exponent - self.shift
        return fraction(self.halves[0][k] if k >= 0 else self.halves[1][-1 - k])

    def coefficients(self, low: int, high: int) -> list[Fraction]:
        """Those of x^low … x^high."""
        rising, falling = self.halves
        low, high = low - self.shift, high - self.shift
        above = rising.first(high + 1)[max(low, 0) : high + 1] if high >= 0 else []
        below = falling.first(-low)[max(-1 - high, 0) : -low] if low < 0 else []
        return list(map(fraction, [*below[::-1], *above]))

    def up_to(self, exponent: int) -> Fraction:
        """The sum of the coefficients up to that of x^exponent."""
        (rising, falling), k = self.halves, exponent - self.shift
        below = falling.top(1) / falling.bottom(1)
        return fraction(below + rising.sums[k] if k >= 0 else below - falling.sums[-2 - k])

    def from_on(self, exponent: int) -> "Quotient":
        """Without the terms below x^exponent."""
        rising, k = self.halves[0], exponent - self.shift
        if k <= 0:
            lower = (
                Quotient.of_lists(exponent, self.coefficients(exponent, self.shift - 1))
                if not self.down.is_one()
                else 0
            )
            return Quotient(self.shift, rising.top, self.up) + lower
        return Quotient(exponent, (rising.top - rising.polynomial(k) * self.up).right_shift(k), self.up)

    def stays_below(self, exponent: int, bound: Fraction) -> bool:
        """A sufficient test that every coefficient from this exponent on is less than the bound.

        c(k)² = Σ (c(j) − c(j+1))·(c(j) + c(j+1)) over j ≥ k, and Cauchy–Schwarz is tight on that for a geometric tail.
        """
        tail = self.from_on(exponent)
        following = tail.from_on(exponent + 1) * Quotient.of_terms([(-1, 1)])
        sides = (tail + following * sign for sign in (1, -1))
        return bool(math.prod((side * side.mirrored()).coefficient(0) for side in sides) < bound**4)

    def grouped(self, size: int) -> "Quotient":
        """With each exponent e replaced by e // size."""
        if not self.down.is_one():
            upper = self.from_on(0)
            lower = (self + upper * -1).mirrored() * Quotient.of_terms(
                [(size - 1, 1)]
            )  # −(e // size) = (size − 1 − e) // size
            return upper.grouped(size) + lower.grouped(size).mirrored()
        first, length = self.shift // size, 2 * (self.up.degree() + self.top.degree() // size + 3)
        sums: list[Any] = [0, *accumulate(self.coefficients(first * size, (first + length) * size - 1))][::size]
        return Quotient.fitted([b - a for a, b in zip(sums, sums[1:])], first)  # noqa: RUF007

    def tails(self) -> "Quotient":
        """For a power series: the series of the sums beyond each coefficient."""
        return Quotient(0, Series(self.top.left_shift(self.shift), self.up).remainders()[1].top, self.up)

    def period(self) -> tuple[int, Any] | None:
        """L and ρ, if the denominator divides 1 − ρ·x^L, so that late coefficients repeat but for a factor ρ."""
        remainder = ONE
        for length in range(1, 2 * self.up.degree() + 3 if self.up.degree() > 0 else 0):
            remainder = remainder.left_shift(1) % self.up
            if remainder.degree() == 0:
                return length, 1 / fraction(remainder[0])
        return None

    def lead_in(self) -> int:
        """The exponent from which a rising series obeys its recurrence, starting values included."""
        return int(self.shift + max(0, self.top.degree() + 1 - self.up.degree()))

    def termwise(self, other: "Quotient") -> "Quotient":
        """The Hadamard product of two power series. Its recurrence has the products of their roots."""
        lead_in, periods = max(self.lead_in(), other.lead_in()), (self.period(), other.period())
        if periods[0] and periods[1]:
            length = math.lcm(periods[0][0], periods[1][0])
            ratio = periods[0][1] ** (length // periods[0][0]) * periods[1][1] ** (length // periods[1][0])
            bottom: list[Any] | None = [1, *[0] * (length - 1), -ratio]
        else:
            length, bottom = lead_in + 2 * self.up.degree() * other.up.degree(), None
        terms = [a * b for a, b in zip(*(side.coefficients(0, lead_in + length - 1) for side in (self, other)))]
        return Quotient.fitted(terms) if bottom is None else Quotient.continuing(terms, bottom)


def _inverse_modulo(value: Any, modulus: Any) -> Any:
    """Euclid's algorithm is slow on high powers: it runs modulo the squarefree part, and Newton's step lifts that."""
    reached = modulus // modulus.gcd(modulus.derivative())
    size, bits = rough(modulus.degree()), bits_of(value) + bits_of(modulus)
    euclid = (rough(reached.degree()) * (bits_of(value % reached) + bits_of(reached))) ** 2 * reached.degree() * 2e-11
    require(
        "separating the parts of this generating function", euclid + size * size * bits * 3e-9, size * size * bits / 4
    )
    inverse = (value % reached).xgcd(reached)[1]
    while reached.degree() < modulus.degree():
        reached = modulus.gcd(reached * reached)
        inverse = inverse * (2 - value % reached * inverse % reached) % reached
    return inverse


def _lifted(value: Any) -> Quotient:
    return value if isinstance(value, Quotient) else Quotient(0, fmpq_poly([to_flint(value)]))
