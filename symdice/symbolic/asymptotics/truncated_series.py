"""Truncated asymptotic series Σ coefficient · scale + O(scale), and their arithmetic.

A scale is exp(Σ exponent · level). A level is nᵃ·(log n)ᵇ·(log log n)ᶜ and grows, so the scales include powers of n and
of log n, cⁿ, nⁿ and exp(√n), and two are compared at the highest level at which they differ. Every operation carries
the error along, so terms that cancel leave fewer terms, and never a wrong one.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cmp_to_key
from typing import NamedTuple, TypeAlias

from symdice.algebra import elements
from symdice.algebra.field import ONE, ZERO, Element, Scalar, Weight, bits_of, quotient, to_flint
from symdice.algebra.scalars import fraction
from symdice.budget import Meter
from symdice.costs import CALL
from symdice.symbolic.asymptotics.leading_constants import Constants, NoExpansion, whole_power

Level: TypeAlias = tuple[Fraction | int, ...]  # (a, b, c), where (0, 0, 0) stands for log log log n
Scale: TypeAlias = tuple[tuple[Level, Scalar], ...]  # from the highest level down

LINEAR: Level = (1, 0, 0)
LOGARITHMS: tuple[Level, ...] = ((0, 1, 0), (0, 0, 1), (0, 0, 0))  # those of n, log n and log log n
UNIT: Scale = ()
_SPARE = 4  # the terms of log n! that do not tend to 0


class TooShort(Exception):
    """All the known terms cancel, or the error is too large to go on with."""


def times(a: Scale, b: Scale, power: Weight = 1) -> Scale:
    """The scale a·b^power."""
    exponents = dict(a)
    for level, exponent in b:
        exponents[level] = exponents.get(level, ZERO) + exponent * power
    return tuple((level, exponents[level]) for level in sorted(exponents, reverse=True) if exponents[level])


def scale_of(level: Level) -> Scale:
    """The scale that equals a level: nᵃ·(log n)ᵇ·(log log n)ᶜ for the level (a, b, c)."""
    if not any(level):
        raise NoExpansion("its logarithms are nested too deeply")
    return tuple((log, to_flint(Fraction(power))) for log, power in zip(LOGARITHMS, level) if power)


def _level_of(scale: Scale) -> Level:
    """The level that equals a scale, which is the inverse of `scale_of`; `NoExpansion` if there is none."""
    exponents = dict(scale)
    if set(exponents) - set(LOGARITHMS) or any(isinstance(exponent, Element) for exponent in exponents.values()):
        raise NoExpansion("an exponent must be of the size of a rational power of the variable and its logarithm")
    return tuple(fraction(exponents.get(log, ZERO)) for log in LOGARITHMS)  # type: ignore[arg-type]


class ScaledTerm(NamedTuple):
    scale: Scale
    coefficient: Scalar


class SeriesArithmetic:
    """The setting of a computation, in which every infinite series is taken to about `size` terms."""

    def __init__(self, constants: Constants, size: int, meter: Meter) -> None:
        self.constants, self.size, self.meter = constants, size, meter
        self._descending = cmp_to_key(self._reversed)

    def _reversed(self, a: Scale, b: Scale) -> int:
        return self.compare(b, a)

    def compare(self, a: Scale, b: Scale) -> int:
        """1 if the scale a outgrows b, −1 if b outgrows a, and 0 if they are equal."""
        signs = (self.constants.sign(exponent) for _, exponent in times(a, b, -1))
        return next(filter(None, signs), 0)

    def constant(self, value: Weight, scale: Scale = UNIT) -> Expansion:
        """The exact expansion value·scale."""
        return self.made([ScaledTerm(scale, ONE * value)])

    def made(self, terms: Iterable[ScaledTerm], errors: Iterable[Scale | None] = ()) -> Expansion:
        """The expansion of a sum of terms and of errors O(scale), given in any order.

        Like terms are added. Terms within the greatest error are dropped, and those beyond the size become the error.
        """
        error = min((scale for scale in errors if scale is not None), key=self._descending, default=None)
        alike: dict[Scale, list[Scalar]] = {}
        for scale, coefficient in terms:
            self.meter.charge((20 + bits_of(coefficient) / 50) * CALL)
            alike.setdefault(scale, []).append(coefficient)
        scales = (scale for scale, cs in alike.items() if sum(cs) and (error is None or self.compare(scale, error) > 0))
        kept: list[ScaledTerm] = []
        for _, equal in itertools.groupby(sorted(scales, key=self._descending), self._descending):
            scale, *others = equal
            coefficient = self.constants.normal(sum((c for each in (scale, *others) for c in alike[each]), ZERO))
            if not coefficient or ((others or alike[scale][1:]) and self.constants.vanishes(coefficient)):
                continue
            if len(kept) == self.size + _SPARE:
                return Expansion(self, kept, scale)
            kept.append(ScaledTerm(scale, coefficient))
        return Expansion(self, kept, error)

    def total(self, parts: Iterable[Expansion]) -> Expansion:
        parts = list(parts)
        return self.made((term for part in parts for term in part.terms), (part.error for part in parts))


class Expansion:
    """A truncated series. The `terms` descend, and all outgrow the `error`, which is None if they are exact."""

    def __init__(self, arithmetic: SeriesArithmetic, terms: Sequence[ScaledTerm], error: Scale | None) -> None:
        self.arithmetic, self.constants, self.terms, self.error = arithmetic, arithmetic.constants, terms, error

    @property
    def bound(self) -> Scale | None:
        """The scale s for which the expansion is O(s), or None if it is exactly 0."""
        return self.terms[0].scale if self.terms else self.error

    def as_error(self) -> Expansion:
        """An expansion with no terms, whose error is of the size of this one."""
        return Expansion(self.arithmetic, [], self.bound)

    def trimmed(self) -> Expansion:
        """Drop the first terms for as long as they are 0 all over the domain, and return the expansion."""
        while self.terms and self.constants.known_sign(self.terms[0].coefficient) == 0:
            self.terms = self.terms[1:]
        return self

    def leading(self) -> ScaledTerm:
        """The term to which the expansion is equivalent, all over the domain.

        It raises `ZeroDivisionError` if the expansion is 0, and `TooShort` if only an error is left.
        """
        if not self.trimmed().terms:
            raise ZeroDivisionError if self.error is None else TooShort
        self.constants.require_nonzero(self.terms[0].coefficient)
        return self.terms[0]

    def sign(self) -> int:
        """The sign that the expansion has for all large n."""
        return 0 if self.trimmed().bound is None else self.constants.sign(self.leading().coefficient)

    def growth(self) -> int:
        """1 if the expansion tends to ±∞, −1 if it tends to 0, and otherwise 0."""
        side = -1 if self.bound is None else self.arithmetic.compare(self.bound, UNIT)
        if side >= 0 and not self.terms:
            raise TooShort
        return side

    def _operand(self, other: Expansion | Weight) -> Expansion:
        return other if isinstance(other, Expansion) else self.arithmetic.constant(other)

    def __add__(self, other: Expansion | Weight) -> Expansion:
        return self.arithmetic.total([self, self._operand(other)])

    def __sub__(self, other: Expansion | Weight) -> Expansion:
        return self + other * -1

    def __mul__(self, operand: Expansion | Weight) -> Expansion:
        other = self._operand(operand)
        pairs = ((self.error, other.bound), (other.error, self.bound))
        errors = [times(error, bound) for error, bound in pairs if error is not None and bound is not None]
        return self.arithmetic.made(
            (ScaledTerm(times(a, b), c * d) for a, c in self.terms for b, d in other.terms), errors
        )

    def __truediv__(self, other: Expansion) -> Expansion:
        return self * other**-1

    def in_series(self, coefficients: Iterable[Weight], count: int | None = None) -> Expansion:
        """Σ cₖ·xᵏ, where this expansion x tends to 0: `count` terms, or the usual number, and the error of the next."""
        series = list(itertools.islice(coefficients, self.arithmetic.size + 1 if count is None else count))
        result = self.arithmetic.made([], [UNIT])
        for c in reversed(series):
            result = result * self + c
        return result

    def _relative(self) -> tuple[ScaledTerm, Expansion]:
        """The leading term, and the x for which the expansion is that term times 1 + x."""
        lead = self.leading()
        rest = Expansion(self.arithmetic, self.terms[1:], self.error)
        return lead, rest * self.arithmetic.constant(1 / lead.coefficient, times(UNIT, lead.scale, -1))

    def __pow__(self, exponent: Weight) -> Expansion:
        """A power, by the binomial series. Unless the exponent is an integer, the base must end up positive."""
        exponent = ONE * exponent
        integer = None if isinstance(exponent, Element) or exponent.q != 1 else int(exponent.p)
        if integer is not None and 0 <= integer <= 1:
            return self if integer else self.arithmetic.constant(1)
        if integer is not None and integer > 0:
            result = self
            for bit in f"{integer:b}"[1:]:
                result = result * result * self if bit == "1" else result * result
            return result
        (scale, c), small = self._relative()
        factor = self.constants.exp(exponent * self.constants.log(c)) if integer is None else whole_power(c, integer)
        series = itertools.accumulate(itertools.count(), lambda c, k: c * (exponent - k) / (k + 1), initial=ONE)
        return small.in_series(series) * self.arithmetic.constant(factor, times(UNIT, scale, exponent))

    def log(self) -> Expansion:
        """The logarithm of the absolute value."""
        (scale, c), small = self._relative()
        large = [ScaledTerm(scale_of(level), exponent) for level, exponent in scale]
        series = small.in_series(quotient(-((-1) ** k), k) if k else 0 for k in itertools.count())
        return series + self.arithmetic.made([*large, ScaledTerm(UNIT, self.constants.log(c))])

    def parts(self) -> tuple[list[ScaledTerm], Scalar, Expansion]:
        """The terms that grow, the constant, and the rest, which tends to 0; `TooShort` if the error does not."""
        if self.error is not None and self.arithmetic.compare(self.error, UNIT) >= 0:
            raise TooShort
        sides: dict[int, list[ScaledTerm]] = {1: [], 0: [], -1: []}
        for term in self.terms:
            sides[self.arithmetic.compare(term.scale, UNIT)].append(term)
        return sides[1], sum((c for _, c in sides[0]), ZERO), Expansion(self.arithmetic, sides[-1], self.error)

    def exp(self) -> Expansion:
        """The exponential. The terms that grow become its scale, so the error must tend to 0."""
        large, constant, small = self.parts()
        scale = tuple((_level_of(scale), self.constants.steady(c)) for scale, c in large)
        if any(g.minimal == (1, 0, 1) for _, c in scale for g in elements.generators(c)):
            raise NoExpansion("an exponent is not real; write it with cos and sin")
        return small.in_series(over_factorials()) * self.arithmetic.constant(self.constants.exp(constant), scale)


def over_factorials() -> Iterator[Scalar]:
    """1/0!, 1/1!, 1/2!, …"""
    return itertools.accumulate(itertools.count(1), lambda c, k: c / k, initial=ONE)
