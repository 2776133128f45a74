"""Numbers that are exact where they can be, and otherwise balls that are certain to hold them, in FLINT's Arb.

A decision that a ball leaves open raises `Imprecise`, and `refined` then computes again with twice the bits. What has
no value raises `ZeroDivisionError`.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import TypeAlias, TypeVar, cast

from flint import acb, arb, ctx, fmpq, fmpq_poly, fmpz

from symdice.algebra.field import Element, Multivariate
from symdice.budget import require
from symdice.costs import capped, multiplication

T = TypeVar("T")
Exact: TypeAlias = int | fmpq
Ball: TypeAlias = acb
Value: TypeAlias = int | fmpq | acb

TIE_BITS = 2000  # a decision that is still open at this accuracy is left to exact methods
_precision_lock = threading.RLock()  # FLINT has one precision for all threads


class Imprecise(ArithmeticError):
    """A ball was too wide for a decision. `accuracy` is the number of its bits after the point that were known."""

    def __init__(self, value: Value) -> None:
        super().__init__()
        self.accuracy = accuracy(value)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _precision_lock, ctx.workprec(bits):
        yield


def current_bits() -> int:
    return int(ctx.prec)


def refined(compute: Callable[[], T], bits: int = 128, tie_bits: float = TIE_BITS) -> T:
    """The result at the first precision that settles it; `Imprecise` at a tie, or where more bits do not help."""
    reached = [-math.inf] * 2
    while True:
        try:
            with precision(bits):
                return compute()
        except Imprecise as doubt:
            if doubt.accuracy >= tie_bits or -math.inf < doubt.accuracy <= reached[-2] + 1:
                raise
            reached.append(doubt.accuracy)
        bits *= 2
        require("these digits", 300 * multiplication(bits), bits)


def _log2(size: arb) -> float:
    """Return log₂, to within 1, of an exact number that is not negative."""
    if size.is_zero() or not size.is_finite():
        return -math.inf if size.is_zero() else math.inf
    mantissa, exponent = size.man_exp()
    bits = int(exponent) + mantissa.bit_length()
    return capped(bits) if bits >= 0 else -capped(-bits)


def accuracy(value: Value) -> float:
    """The number of bits after the point that are known."""
    return -_log2(value.rad()) if isinstance(value, acb) else math.inf


def magnitude(value: Value) -> float:
    """About log₂ of the greatest size that the value may have."""
    return _log2(acb(value).abs_upper())


def is_exact(value: Value) -> bool:
    return not isinstance(value, acb)


def length(value: Value) -> int:
    """Return the bits of an exact value, or 0 for a ball."""
    return 0 if isinstance(value, acb) else value.bit_length() if isinstance(value, int) else value.height_bits()


def simple(value: Value) -> Value:
    """Return a rational with the denominator 1 as an int, and anything else as it is."""
    return int(value.p) if type(value) is fmpq and value.q == 1 else value


def quotient(numerator: int, denominator: int) -> Value:
    return numerator if denominator == 1 else simple(fmpq(numerator, denominator))


def middle(value: Value) -> Fraction:
    """The value, or the middle of its real part."""
    if not isinstance(value, acb):
        return Fraction(int(value.numerator), int(value.denominator))
    mantissa, exponent = binary(value)
    require("a number this far from 1", (capped(abs(exponent)) / 3e6) ** 2, capped(abs(exponent)))
    return mantissa * Fraction(2) ** exponent


def binary(value: Ball) -> tuple[int, int]:
    """Return the middle of the real part as a mantissa and an exponent of 2, which may be too great to write out."""
    mantissa, exponent = value.real.mid().man_exp()
    return int(mantissa), int(exponent)


def at_most(size: Value) -> Ball:
    """Return a ball that holds the real numbers whose absolute value is at most this size."""
    return acb(arb(0, acb(size).abs_upper()))


def may_be_zero(value: Value) -> bool:
    return bool(value.contains(acb(0))) if isinstance(value, acb) else not value


def nonzero(value: Value) -> bool:
    """Decide whether a value is not 0, or raise `Imprecise`."""
    if isinstance(value, acb) and may_be_zero(value) and not value.is_zero():
        raise Imprecise(value)
    return not may_be_zero(value)


def real(value: Ball) -> arb:
    """Return the real part. A ball that is certainly not real has no value here, and raises `ZeroDivisionError`."""
    if not value.imag.contains(0):
        raise ZeroDivisionError
    return value.real


def sign(value: Value) -> int:
    if not isinstance(value, acb):
        return (value > 0) - (value < 0)
    part = real(value)
    return (1 if part > 0 else -1) if nonzero(acb(part)) else 0


def is_negative(value: Value) -> bool:
    """Test whether a value is certainly negative."""
    return value.real < 0 and value.imag.contains(0) if isinstance(value, acb) else value < 0


def floor(value: Value) -> int:
    if not isinstance(value, acb):
        return value if isinstance(value, int) else int(value.floor())
    require("this floor", 0, max(magnitude(value), 0))
    if (unique := real(value).floor().unique_fmpz()) is None:
        raise Imprecise(value)
    return int(unique)


def size(value: Value) -> Value:
    return acb(abs(value)) if isinstance(value, acb) else -value if value < 0 else value


def extreme(values: Sequence[Value], *, greatest: bool) -> Value:
    if all(map(is_exact, values)):
        return (max if greatest else min)(cast("Sequence[fmpq]", values))
    best, *others = (real(acb(value)) for value in values)
    for other in others:
        best = best.max(other) if greatest else best.min(other)
    return acb(best)


def reciprocal(value: Value) -> Value:
    if not nonzero(value):
        raise ZeroDivisionError
    if isinstance(value, acb):
        return value**-1
    return simple(fmpq(value.denominator, value.numerator))


def _root(value: Exact, degree: int) -> Value | None:
    """Return the root of this degree of a rational that is not negative, if it is rational; or else None."""
    sides = fmpz(value.numerator), fmpz(value.denominator)
    numerator, denominator = (side.root(min(degree, side.bit_length() + 1)) for side in sides)
    fits = all(
        root == side if root <= 1 else root**degree == side for root, side in zip((numerator, denominator), sides)
    )
    return quotient(int(numerator), int(denominator)) if fits else None


MOST_EXACT_BITS = 10**6  # a longer value is quicker as a ball, and as sure


def power(base: Value, exponent: Value) -> Value:
    """The principal value, with 0⁰ = 1."""
    if isinstance(exponent, int):
        if exponent < 0:
            base, exponent = reciprocal(base), -exponent
        if isinstance(base, acb):
            return finite(base**exponent, base)
        if (bits := (length(base) - 1) * exponent) < 5000:
            return simple(base**exponent) if exponent < 5000 else base ** (2 - exponent % 2)
        if bits > MOST_EXACT_BITS:
            return finite(acb(base) ** exponent, base)
        require("this power", multiplication(capped(bits)) * 5, capped(bits))
        return simple(fmpq(base) ** exponent)
    if not nonzero(base):
        return 0 if sign(exponent) > 0 else power(0, sign(exponent))
    is_root = not isinstance(base, acb) and not isinstance(exponent, acb) and base > 0
    if is_root and (root := _root(cast(Exact, base), int(cast(fmpq, exponent).q))) is not None:
        return power(root, int(cast(fmpq, exponent).p))
    return finite(acb(base) ** acb(exponent), base, exponent)


def finite(result: Ball, *arguments: Value) -> Ball:
    """Return the result if it is finite, or raise `Imprecise` for the least accurate of its arguments."""
    if not result.is_finite():
        raise Imprecise(min(arguments, key=accuracy))
    return result


def function(name: str, *arguments: Value) -> Ball:
    """One of Arb's functions, by the name of its method."""
    return finite(acb(getattr(acb, name)(*map(acb, arguments))), *arguments)


def constant(name: str) -> Ball:
    return acb(0, 1) if name == "i" else acb(getattr(arb, name)())


def roots(coefficients: Sequence[Value]) -> list[Ball]:
    """Return the roots of a polynomial over ℚ, given with its constant first. The real roots come first, ascending."""
    found = cast("list[tuple[acb, int]]", fmpq_poly(list(coefficients)).complex_roots())  # type: ignore[arg-type]
    return [root for root, times in found for _ in range(times)]


def real_roots(coefficients: Sequence[Value]) -> list[Ball]:
    return [root for root in roots(coefficients) if root.imag.is_zero()]


def of_element(element: Element, generators: Sequence[Value]) -> Value:
    """The value of an element of a field, where its generators have these values."""
    powers: dict[tuple[int, int], Value] = {}

    def value(polynomial: Multivariate) -> Value:
        result: Value = 0
        for exponents, coefficient in polynomial.terms():
            term: Value = coefficient
            for key in enumerate(map(int, exponents[1:])):
                if key[1]:
                    if key not in powers:
                        powers[key] = power(generators[key[0]], key[1])
                    term = powers[key] * term
            result = term + result
        return result

    return value(element.numerator) * reciprocal(value(element.denominator))
