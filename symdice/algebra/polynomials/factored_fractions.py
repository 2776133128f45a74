"""Rational functions of a main variable, kept as products of irreducible polynomials with whole coefficients.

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


FactoredFraction: TypeAlias = Counter[IrreducibleFactor]  # +product is its numerator, and −product its denominator


def _factor(polynomial: Multivariate) -> IrreducibleFactor:
    return IrreducibleFactor(str(polynomial), polynomial)


def times(left: FactoredFraction, right: FactoredFraction) -> FactoredFraction:
    result = left.copy()
    result.update(right)
    return result


def over(top: FactoredFraction, bottom: FactoredFraction) -> FactoredFraction:
    result = top.copy()
    result.subtract(bottom)
    return result


def _bits(polynomial: Multivariate) -> int:
    """About the length of a coefficient, without reading them all."""
    return 64 + polynomial.leading_coefficient().height_bits() + 3 * int(polynomial.total_degree())


class FactoredFractions:
    """The products in the generators of some values. `main` and `index` are places in the field's ring."""

    def __init__(self, values: list[Scalar], main: Generator, index: Generator | None, meter: Meter) -> None:
        self.field = field_of([*values, variable(main), index and variable(index)])
        self.main = self.field.generators.index(main) + 1
        self.index = self.field.generators.index(index) + 1 if index else 0
        degrees = zip(*(side.degrees() for value in values for side in self.field.sides(value)))
        parameters = [place for place, found in enumerate(degrees) if max(found) > 0 and place != self.main]
        self.wholes, self.meter = IntegerRing(self.field, parameters, meter), meter
        self.variable = _factor(self.field.ring.gen(self.main))

    def factored(self, top: Multivariate, bottom: Multivariate) -> FactoredFraction:
        """top/bottom, which is not 0."""
        result: FactoredFraction = Counter()
        for side, sign in ((top, 1), (bottom, -1)):
            self.meter.charge(factoring_seconds(side))
            constant, parts = side.factor()
            parts += [(self.field.one * constant.p, 1), (self.field.one * constant.q, -1)]
            result.update({_factor(part): sign * int(e) for part, e in parts if not part.is_one()})
        return result

    def moved(self, factor: IrreducibleFactor, place: int, by: int) -> IrreducibleFactor:
        if not by or not factor.polynomial.degrees()[place]:
            return factor
        self.meter.charge(CALL * (10 + 2 * len(factor.polynomial) * capped(int(factor.polynomial.degrees()[place]))))
        return _factor(shifted(factor.polynomial, place, by))

    def shifted(self, product: FactoredFraction, place: int, by: int) -> FactoredFraction:
        return Counter({self.moved(u, place, by): e for u, e in product.items() if e})

    def varying(self, product: FactoredFraction) -> FactoredFraction:
        """The factors that have the main variable."""
        return Counter({u: e for u, e in product.items() if e and u.polynomial.degrees()[self.main]})

    def multiplied(self, a: Multivariate, b: Multivariate) -> Multivariate:
        bits, pairs = _bits(a) + _bits(b), len(a) * len(b)
        terms = min(pairs, 8 * (len(a) + len(b)))
        self.meter.charge(CALL + pairs * (STEP / 5 + 2 * bits * BIT), terms * (ENTRY_BYTES / 8 + bits / 16))
        return a * b

    def expanded(self, product: FactoredFraction) -> Multivariate:
        """The numerator."""
        result = self.field.one
        for u, e in (+product).items():
            if u == self.variable:
                result *= u.polynomial**e
                continue
            self.meter.charge(capped(e) ** 2 * STEP / 10)
            for _ in range(e):
                result = self.multiplied(result, u.polynomial)
        return result

    def split(self, product: FactoredFraction) -> Laurent:
        """By the powers of the main variable, which alone may be in the denominator."""
        others = product.copy()
        power = others.pop(self.variable, 0)
        return {i + power: c for i, c in self.wholes.split(self.expanded(others), self.main).items()}

    def scalar(self, polynomial: Multivariate) -> Scalar:
        return self.field.fraction(polynomial, self.field.one)
