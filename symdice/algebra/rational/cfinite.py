"""C-finite sequences, which have a linear recurrence a(k) = c₁·a(k−1) + … + c_d·a(k−d).

Such a sequence is Σ p(k)·ρᵏ over the roots ρ of t^d − c₁·t^(d−1) − … − c_d. Summed over the roots of one irreducible
factor, kʲ·ρ^(k+i) lies in the field of the coefficients, so the polynomials p follow from one linear system and no root
is computed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from symdice.algebra.field import ONE, ZERO, Scalar, field_of, total
from symdice.algebra.linear.systems import solve
from symdice.algebra.polynomials.univariate import Polynomial, coefficient_bits, over, polynomial
from symdice.budget import Meter, require
from symdice.costs import CALL, STEP, multiplication


class Mode(NamedTuple):
    """Σ amplitudes[j][i] · kʲ · ρ^(k+i), over the roots ρ of an irreducible polynomial."""

    polynomial: Polynomial
    amplitudes: list[list[Scalar]]


class CFinite(NamedTuple):
    """A sequence, by the coefficients c₁, c₂, … of its recurrence and at least as many first terms."""

    terms: Sequence[Scalar]
    coefficients: Sequence[Scalar]

    @staticmethod
    def berlekamp_massey(terms: Sequence[Scalar]) -> "CFinite":
        """Return the shortest recurrence that gives all these terms (Massey, "Shift-register synthesis", 1969).

        Trailing zeros among its coefficients stand for first terms that are exceptions.
        """
        field, meter = field_of(terms), Meter("this search for a recurrence")
        require(meter.what, len(terms) ** 2 * CALL)
        current, previous, order, scale = over(field, [1]), over(field, [0, 1]), 0, ONE
        for k in range(len(terms)):
            if miss := total(c * terms[k - j] for j, c in enumerate(current.coeffs())):
                corrected = current - previous * (miss / scale)
                if 2 * order <= k:
                    previous, order, scale = current, k + 1 - order, miss
                current = corrected
                meter.charge(order * 30 * multiplication(coefficient_bits(current)))
            previous = previous.left_shift(1)
        return CFinite(terms[:order], [-current[j] for j in range(1, order + 1)])

    def _following(self, terms: Sequence[Scalar], k: int) -> Scalar:
        return total(c * terms[k - j] for j, c in enumerate(self.coefficients, 1) if c)

    def first(self, length: int) -> list[Scalar]:
        terms = list(self.terms)
        while len(terms) < length:
            terms.append(self._following(terms, len(terms)))
        return terms[:length]

    def trimmed(self) -> "CFinite":
        """Return the same sequence without trailing zero coefficients, or terms that follow from earlier ones."""
        order = max((j for j, c in enumerate(self.coefficients, 1) if c), default=0)
        length = len(self.terms)
        while length > order and self.terms[length - 1] == self._following(self.terms, length - 1):
            length -= 1
        return CFinite(self.terms[:length], self.coefficients[:order])

    def characteristic(self) -> Polynomial:
        return polynomial([*(-c for c in reversed(self.coefficients)), 1])

    def modes(self, start: int) -> list[Mode]:
        """The sequence k ↦ a(start + k) as a sum of modes. No term from `start` on may be an exception."""
        order = len(self.coefficients)
        meter = Meter("this closed form")
        meter.charge(order**2 * 2 * CALL + order**3 * STEP / 100, order**2 * 100)  # a system of short numbers
        factors = self.characteristic().factor()[1]
        for factor, times in factors:  # its columns have long numbers as far as it is dense or repeated
            density = times * sum(map(bool, factor.coeffs()))
            meter.charge(order * times * factor.degree() * density * max(coefficient_bits(factor), 4) * STEP / 10)
        columns: list[list[Scalar]] = []
        for factor, times in factors:
            sums = root_power_sums(factor).first(order + factor.degree())
            columns += [
                [k**j * sums[k + i] for k in range(order)] for j in range(times) for i in range(factor.degree())
            ]
        unknowns = iter(solve(list(zip(*columns)), self.first(start + order)[start:]))
        return [
            Mode(factor, [[next(unknowns) for _ in range(factor.degree())] for _ in range(times)])
            for factor, times in factors
        ]


def root_power_sums(p: Polynomial) -> CFinite:
    """The sequence Σ ρᵏ over the roots of a polynomial, by Newton's identities."""
    coefficients = [-c / p.leading_coefficient() for c in p.coeffs()[-2::-1]]
    sums: list[Scalar] = [ZERO + len(coefficients)]
    for k in range(1, len(coefficients)):
        sums.append(k * coefficients[k - 1] + total(coefficients[j - 1] * sums[k - j] for j in range(1, k)))
    return CFinite(sums, coefficients)


def with_power_sums(sums: Sequence[Scalar]) -> Polynomial:
    """∏ (1 − ρ·x), from Σ ρᵏ for k from 0 to the number of roots."""
    coefficients = [ONE]
    for k in range(1, len(sums)):
        coefficients.append(-total(coefficients[j] * sums[k - j] for j in range(k)) / k)
    return polynomial(coefficients)
