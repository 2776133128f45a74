"""Polynomials over ℤ in the parameters, for elimination without fractions.

They are dense where there is one parameter, which is several times faster, and sparse otherwise. An algebraic number
is a parameter like any other until a result becomes a `Scalar` again.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Protocol, Self, TypeAlias, cast

from flint import fmpz, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly
from flint.utils.flint_exceptions import DomainError

from symdice.algebra.field import Field, Multivariate
from symdice.budget import Meter
from symdice.costs import BIT, CALL, FFT_BIT, capped

_GCD = 5  # the cost of a gcd, in products
_FEW_PAIRS = 50  # of terms; for a product this small, a closer estimate costs more than the work


class IntegerPolynomial(Protocol):
    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self | int, /) -> Self: ...
    def __truediv__(self, other: Self, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def __len__(self) -> int: ...
    def __call__(self, *values: int) -> fmpz: ...
    def gcd(self, other: Self, /) -> Self: ...
    def is_one(self) -> bool: ...
    def leading_coefficient(self) -> fmpz: ...


Laurent: TypeAlias = dict[int, IntegerPolynomial]  # by the exponent of the main variable, without zeros


class IntegerRing:
    """The polynomials over ℤ in the variables at some indices of a field's ring.

    Larger steps are charged to a meter.
    """

    def __init__(self, field: Field, indices: Sequence[int], meter: Meter) -> None:
        self.field, self.indices, self.meter = field, indices, meter
        self.sparse = fmpz_mpoly_ctx.get(("p", len(indices)), "lex") if len(indices) > 1 else None
        self.one = cast(IntegerPolynomial, self.sparse.constant(1) if self.sparse else fmpz_poly([1]))
        self.zero = self.one * 0

    def split(self, polynomial: Multivariate, main: int) -> Laurent:
        """Return the coefficients of a polynomial over ℤ, by the powers of the variable at index `main`."""
        self.meter.charge(len(polynomial) * 4 * CALL)
        groups: dict[int, dict[tuple[int, ...], fmpz]] = {}
        for exponents, c in zip(polynomial.monoms(), polynomial.coeffs()):
            groups.setdefault(int(exponents[main]), {})[tuple([exponents[i] for i in self.indices])] = c.p
        return {power: self._from_terms(terms) for power, terms in groups.items()}

    def of_polynomial(self, polynomial: Multivariate) -> IntegerPolynomial:
        """Convert a polynomial over ℤ that has only this ring's variables."""
        return self.split(polynomial, 0).get(0, self.zero)

    def _from_terms(self, terms: dict[tuple[int, ...], fmpz]) -> IntegerPolynomial:
        if self.sparse:
            return cast(IntegerPolynomial, self.sparse.from_dict(terms))
        by_degree = {int(sum(exponents)): c for exponents, c in terms.items()}
        length = max(by_degree) + 1
        self.meter.charge(capped(length) * CALL / 10, capped(length) * 16)
        return cast(IntegerPolynomial, fmpz_poly([by_degree.get(i, 0) for i in range(length)]))

    def joined(self, parts: Laurent, main: int) -> Multivariate:
        """Return the polynomial in the field's ring that `split` turns into these parts."""
        count = sum(map(len, parts.values()))
        self.meter.charge(count * 3 * CALL, count * 200 + sum(len(c) * _height(c) for c in parts.values()) / 2)
        exponents, terms = [0] * self.field.ring.nvars(), {}
        for exponents[main], part in parts.items():
            for powers, c in _terms(part):
                for index, power in zip(self.indices, powers):
                    exponents[index] = power
                terms[tuple(exponents)] = c
        return self.field.ring.from_dict(terms)

    def charge(self, count: float, a: IntegerPolynomial, b: IntegerPolynomial) -> None:
        """Charge this many products like a·b. FLINT multiplies pair by pair, or packs all terms into one number."""
        bits, pairs = _height(a) + _height(b) + 64, len(a) * len(b)
        packed = len(a) + len(b)
        if isinstance(a, fmpz_mpoly) and isinstance(b, fmpz_mpoly) and pairs > _FEW_PAIRS:
            packed = math.prod(int(i + j) + 1 for i, j in zip(a.degrees(), b.degrees()))
        seconds = bits * min(pairs * BIT * 2, capped(packed) * FFT_BIT)
        self.meter.charge(count * (CALL + seconds), count * min(packed, 8 * (len(a) + len(b))) * bits / 8)

    def scaled(self, parts: Laurent, factor: IntegerPolynomial) -> Laurent:
        if not parts or factor.is_one():
            return parts
        self.charge(len(parts), max(parts.values(), key=len), factor)
        return {i: value * factor for i, value in parts.items()}

    def shifted(self, value: IntegerPolynomial, index: int) -> IntegerPolynomial:
        """Return the value with 1 added to the variable at this index of the field's ring."""
        if index not in self.indices:
            return value
        self.charge(_GCD, value, value)
        if isinstance(value, fmpz_poly):
            return cast(IntegerPolynomial, value(fmpz_poly([1, 1])))
        assert self.sparse
        moved = (x + int(own == index) for x, own in zip(self.sparse.gens(), self.indices))
        return cast(IntegerPolynomial, cast(fmpz_mpoly, value).compose(*moved))

    def content_and_parts(
        self, values: Sequence[IntegerPolynomial]
    ) -> tuple[IntegerPolynomial, list[IntegerPolynomial]]:
        """Return the gcd of the values, or 1 if all are 0, and each value over it.

        The gcd of the shortest two usually divides the rest, so that is tried first.
        """
        order = sorted((i for i, value in enumerate(values) if value), key=lambda i: len(values[i]))
        common, quotients = self.zero, list(values)
        for i in order[:2]:
            common = self.gcd(common, values[i])
        for done, i in enumerate(order):
            if common.is_one():
                return common, list(values)
            self.charge(2, common, values[i])
            try:
                quotients[i] = values[i] / common
            except DomainError:
                smaller = self.gcd(common, values[i])
                common, lost = smaller, common / smaller
                for j in order[:done]:
                    quotients[j] *= lost
                quotients[i] = values[i] / common
        return common or self.one, quotients

    def primitive(self, values: Sequence[IntegerPolynomial]) -> list[IntegerPolynomial]:
        return self.content_and_parts(values)[1]

    def gcd(self, a: IntegerPolynomial, b: IntegerPolynomial) -> IntegerPolynomial:
        self.charge(_GCD, a, b)
        return a.gcd(b)

    def cancelled(self, a: IntegerPolynomial, b: IntegerPolynomial) -> tuple[IntegerPolynomial, IntegerPolynomial]:
        """Return a/b in lowest terms, with a positive leading coefficient in the denominator."""
        common = self.gcd(a, b)
        if b.leading_coefficient() < 0:
            common = -common
        return (a, b) if common.is_one() else (a / common, b / common)


def _terms(value: IntegerPolynomial) -> Iterable[tuple[Sequence[int], fmpz]]:
    if isinstance(value, fmpz_poly):
        return (((i,), c) for i, c in enumerate(value.coeffs()))
    sparse = cast(fmpz_mpoly, value)
    return zip(sparse.monoms(), sparse.coeffs())


def _height(value: IntegerPolynomial) -> int:
    if isinstance(value, fmpz_poly):
        return value.height_bits()
    # Reading every coefficient would cost more than the product.
    return value.leading_coefficient().bit_length() + 3 * max(int(cast(fmpz_mpoly, value).total_degree()), 0)
