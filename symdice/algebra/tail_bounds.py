"""The sum of a hypergeometric series from some term on, as a ball that is certain to hold it.

A polynomial times zᵏ has a closed form. Otherwise, where the terms' ratio r(k) stays below ρ < 1, the sum is at most
the first term over 1 − ρ. Where r tends to ±1, a Laurent polynomial R with R(k) − r(k)·R(k + 1) = 1 + ε(k) makes the
sum telescope to t·R at its start, but for Σ t·ε, and ε can be made as small as any power of 1/k.

Every bound rests on one fact: where p and q have no negative coefficient, p/q is at most its greatest pᵢ/qᵢ.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq, fmpq_poly

from symdice.algebra import balls
from symdice.algebra.balls import Value

Poly: TypeAlias = fmpq_poly

ONE = fmpq_poly([1])
INDEX = fmpq_poly([0, 1])
_ORDER = 30  # of the telescoping


class TooEarly(ArithmeticError):
    """The terms are not yet regular where the tail starts."""


class Diverges(ZeroDivisionError):
    """`sign` is that of the infinity, or 0 if there is none."""

    def __init__(self, sign: int) -> None:
        super().__init__()
        self.sign = sign


def _from(p: Poly, start: int) -> list[fmpq]:
    """The coefficients of p(start + k)."""
    return list(p(INDEX + start).coeffs())


def _greatest(numerator: Poly, denominator: Poly, start: int) -> fmpq:
    """A bound on |numerator/denominator| from `start` on, where the numerator has at most the same degree."""
    below = _from(denominator, start)
    if not all(c * below[0] > 0 for c in below):
        raise TooEarly
    return max((abs(a / b) for a, b in zip(_from(numerator, start), below)), default=fmpq(0))


class Tail(NamedTuple):
    """The terms weight(k)·h(k) from k = start on.

    Here h(start) = first and h(k + 1)/h(k) = z·numerator(k)/denominator(k).
    If the tail is `loose`, its terms are only bounds on the sizes of the real ones.
    """

    start: int
    first: Value
    z: Value = 1
    numerator: Poly = ONE
    denominator: Poly = ONE
    weight: Poly = ONE
    loose: bool = False

    def times(self, other: "Tail") -> "Tail":
        products = (a * b for a, b in zip(self[1:-1], other[1:-1]))  # type: ignore[operator]
        return Tail(self.start, *products, loose=self.loose or other.loose)  # type: ignore[arg-type,misc]

    def with_ratio(self, numerator: Poly, denominator: Poly) -> "Tail":
        """The tail with a further factor in its ratio; `TooEarly` unless that factor keeps its sign."""
        _greatest(ONE, numerator * denominator, self.start)
        return self._replace(numerator=self.numerator * numerator, denominator=self.denominator * denominator)

    def unweighted(self) -> "Tail":
        """The tail with its weight taken into the ratio."""
        weight = self.weight
        return self.with_ratio(weight(INDEX + 1), weight)._replace(first=self.first * weight(self.start), weight=ONE)

    def reciprocal(self) -> "Tail":
        start, first, z, numerator, denominator, _, _ = self.unweighted()
        return Tail(start, balls.reciprocal(first), balls.reciprocal(z), denominator, numerator)

    def total(self) -> Value:
        """A ball that holds the sum; `TooEarly` if the ratio has not settled, and `Diverges` if there is no sum."""
        if not self.weight or (balls.is_exact(self.first) and not self.first):
            return 0
        if self.numerator == self.denominator and not self.loose and balls.is_negative(balls.size(self.z) - 1):
            return self._geometric()
        start, first, z, numerator, denominator, _, loose = self.unweighted()
        limit = balls.size(z) * abs(numerator.leading_coefficient() / denominator.leading_coefficient())
        excess = numerator.degree() - denominator.degree()
        if excess < 0 or (excess == 0 and balls.sign(limit - 1) < 0):
            room = 1 - balls.size(z) * _greatest(numerator, denominator, start)
            if not balls.is_negative(-room):
                raise TooEarly
            return _disc(first * balls.reciprocal(room), first, z)
        if excess == 0 and limit == 1 and balls.is_exact(z):
            scale = abs(cast(fmpq, z)) * balls.sign(numerator(start) * denominator(start)) if loose else cast(fmpq, z)
            if (factor := _telescoped(numerator * scale, denominator, start)) is not None:
                return _disc(first * factor, first, z) if loose else first * factor
        is_steady = balls.is_exact(z) and balls.sign(z * numerator(start) * denominator(start)) > 0
        raise Diverges(balls.sign(first) if is_steady else 0)

    def _geometric(self) -> Value:
        """Σ w(j)·zʲ = Σ Δⁱw(0)·zⁱ/(1 − z)ⁱ⁺¹. This is coded apart from `symbolic.summation`, which it checks."""
        differences, result = self.weight, cast(Value, 0)
        odds = self.z * (factor := balls.reciprocal(1 - self.z))
        while differences:
            result, factor = result + factor * differences(self.start), factor * odds
            differences = differences(INDEX + 1) - differences
        return self.first * result


def _disc(radius: Value, *factors: Value) -> Value:
    """The numbers up to this size, which are real if the factors are."""
    is_real = all(balls.is_exact(factor) or cast(balls.Ball, factor).imag.is_zero() for factor in factors)
    return balls.at_most(radius) * (1 if is_real else 1 + balls.constant("i"))


def _telescoped(numerator: Poly, denominator: Poly, start: int) -> Value | None:
    """The sum divided by its first term, where the ratio tends to ±1; None if it diverges."""
    degree, limit = denominator.degree(), numerator.leading_coefficient() / denominator.leading_coefficient()
    # The terms fall like k^(−decay).
    decay = (denominator - numerator * limit)[max(degree - 1, 0)] / denominator.leading_coefficient()
    if decay <= (1 if limit == 1 else 0):
        return None
    # Over the common denominator, R = kⁱ/k^order gives this; its degree rises by one with i.
    below, above = denominator * (INDEX + 1) ** _ORDER, numerator * INDEX**_ORDER
    common = below * INDEX**_ORDER
    error, multiplier = -common, ONE * 0
    for i in range(_ORDER + (limit == 1), -1, -1):
        image = below * INDEX**i - above * (INDEX + 1) ** i
        c = error[image.degree()] / image.leading_coefficient()
        error, multiplier = error - image * c, multiplier - INDEX**i * c
    if _greatest(numerator, denominator, start) > 1:
        raise TooEarly
    bound = _greatest(error * INDEX**2, common, start) / (start - 1)
    return balls.at_most(bound) + fmpq(multiplier(start) / start**_ORDER)


def merged(tails: Sequence[Tail]) -> list[Tail]:
    """The tails, with those of the same exact ratio added up."""
    found: dict[object, Tail] = {}
    for index, tail in enumerate(tails):
        is_plain = not tail.loose and balls.is_exact(tail.z) and balls.is_exact(tail.first)
        key = (tail.z, str(tail.numerator), str(tail.denominator)) if is_plain else index
        if is_plain and tail.first:
            weight = tail.weight * cast(fmpq, tail.first) + (found[key].weight if key in found else 0)
            found[key] = tail._replace(first=1, weight=weight)
        elif not is_plain:
            found[key] = tail
    return list(found.values())
