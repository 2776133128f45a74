"""Rational functions of a main variable, kept as products of irreducible polynomials with integer coefficients.

In this form a shift, a quotient or a common denominator is a matter of counting, however high the powers are.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import TypeAlias

from symdice.algebra.elements import factoring_seconds, variable
from symdice.algebra.field import Generator, Multivariate, Scalar, field_of
from symdice.algebra.polynomials.integer_polynomials import IntegerRing, Laurent
from symdice.algebra.polynomials.shift_classes import shifted
from symdice.budget import Meter
from symdice.costs import BIT, CALL, ENTRY_BYTES, STEP, capped


@dataclass(frozen=True, slots=True)
class IrreducibleFactor:
    """An irreducible polynomial, or any integer."""

    key: str
    polynomial: Multivariate = field(compare=False)


FactoredFraction: TypeAlias = Counter[IrreducibleFactor]  # +f is its numerator, and −f its denominator


def _factor(polynomial: Multivariate) -> IrreducibleFactor:
    return IrreducibleFactor(str(polynomial), polynomial)


def times(left: FactoredFraction, right: FactoredFraction) -> FactoredFraction:
    result = left.copy()
    result.update(right)
    return result


def over(numerator: FactoredFraction, denominator: FactoredFraction) -> FactoredFraction:
    result = numerator.copy()
    result.subtract(denominator)
    return result


def _bits(polynomial: Multivariate) -> int:
    """Estimate the length of a coefficient, without reading them all."""
    return 64 + polynomial.leading_coefficient().height_bits() + 3 * int(polynomial.total_degree())


class FactoredFractions:
    """Arithmetic on factored fractions in the generators of some values, charged to a meter.

    `main` and `outer` are the indices, in the field's ring, of the variable of summation k and of the recurrence's n.
    `outer` is 0 if there is no n. `integers` is the ring of the variables other than k, and `variable` is k as a
    factor.
    """

    def __init__(self, values: list[Scalar], main: Generator, outer: Generator | None, meter: Meter) -> None:
        self.field = field_of([*values, variable(main), outer and variable(outer)])
        self.main = self.field.generators.index(main) + 1
        self.outer = self.field.generators.index(outer) + 1 if outer else 0
        degrees = zip(*(side.degrees() for value in values for side in self.field.sides(value)))
        parameters = [index for index, found in enumerate(degrees) if max(found) > 0 and index != self.main]
        self.integers, self.meter = IntegerRing(self.field, parameters, meter), meter
        self.variable = _factor(self.field.ring.gen(self.main))

    def factored(self, numerator: Multivariate, denominator: Multivariate) -> FactoredFraction:
        """Return the factors of a quotient that is not 0. Its constant gives up to two more, which are integers."""
        result: FactoredFraction = Counter()
        for side, sign in ((numerator, 1), (denominator, -1)):
            self.meter.charge(factoring_seconds(side))
            constant, parts = side.factor()
            parts += [(self.field.one * constant.p, 1), (self.field.one * constant.q, -1)]
            result.update({_factor(part): sign * int(e) for part, e in parts if not part.is_one()})
        return result

    def shifted_factor(self, factor: IrreducibleFactor, index: int, by: int) -> IrreducibleFactor:
        if not by or not factor.polynomial.degrees()[index]:
            return factor
        self.meter.charge(CALL * (10 + 2 * len(factor.polynomial) * capped(int(factor.polynomial.degrees()[index]))))
        return _factor(shifted(factor.polynomial, index, by))

    def shifted(self, fraction: FactoredFraction, index: int, by: int) -> FactoredFraction:
        """Return the fraction with `by` added to the variable at this index."""
        return Counter({self.shifted_factor(u, index, by): e for u, e in fraction.items() if e})

    def varying(self, fraction: FactoredFraction) -> FactoredFraction:
        """Return the factors that have the main variable."""
        return Counter({u: e for u, e in fraction.items() if e and u.polynomial.degrees()[self.main]})

    def multiplied(self, a: Multivariate, b: Multivariate) -> Multivariate:
        bits, pairs = _bits(a) + _bits(b), len(a) * len(b)
        terms = min(pairs, 8 * (len(a) + len(b)))
        self.meter.charge(CALL + pairs * (STEP / 5 + 2 * bits * BIT), terms * (ENTRY_BYTES / 8 + bits / 16))
        return a * b

    def expanded(self, fraction: FactoredFraction) -> Multivariate:
        """Return the numerator of the fraction, multiplied out."""
        result = self.field.one
        for u, e in (+fraction).items():
            if u == self.variable:
                result *= u.polynomial**e
                continue
            self.meter.charge(capped(e) ** 2 * STEP / 10)
            for _ in range(e):
                result = self.multiplied(result, u.polynomial)
        return result

    def split(self, fraction: FactoredFraction) -> Laurent:
        """Multiply out a fraction whose denominator is a power of the main variable, and group it by such powers."""
        others = fraction.copy()
        power = others.pop(self.variable, 0)
        return {i + power: c for i, c in self.integers.split(self.expanded(others), self.main).items()}

    def scalar(self, polynomial: Multivariate) -> Scalar:
        return self.field.fraction(polynomial, self.field.one)
