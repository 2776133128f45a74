"""Numbers that are right to so many digits, and that print at those digits."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import TypeAlias

import mpmath

from symdice.algebra.scalars import Integer
from symdice.budget import require
from symdice.costs import BIT, capped

Real: TypeAlias = mpmath.mpf

GUARD_DIGITS = 8
_ARITHMETIC = ["add", "sub", "mul", "truediv", "mod", "pow"]
_OPERATIONS = [*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC), "neg", "pos", "abs", "lt", "le", "gt", "ge"]


def bits_for(digits: int) -> int:
    """Return the bits that hold this many digits and the guard digits."""
    return (digits + GUARD_DIGITS) * 333 // 100


def require_digits(digits: int) -> None:
    require("this many digits", capped(digits) ** 2 * 3 * BIT, capped(digits) * 5)


@cache
def _number_type(digits: int) -> Callable[[], Real]:
    """A kind of mpf bound to a context of its own, so that the global precision has no say in it."""
    context, working = mpmath.MPContext(), mpmath.MPContext()
    context.dps, working.dps = digits, digits + GUARD_DIGITS

    def convert(x: Real | Fraction) -> Real:
        rounded = ratio_digits(x.numerator, x.denominator, digits) if isinstance(x, Fraction) else x
        return working.make_mpf(rounded._mpf_) if hasattr(rounded, "_mpf_") else x

    def with_fractions(name: str) -> Callable[..., Real]:
        """The operation keeps the guard digits, and its result has the digits of its least accurate operand."""

        def operation(*operands: Real) -> Real:
            first, *others = map(convert, operands)
            result = getattr(first, name)(*others)
            least = min(getattr(operand, "digits", digits) for operand in operands)
            return with_digits(result, least) if hasattr(result, "_mpf_") else result

        return operation

    # mpmath 1.3 has no format specifications, and neither compares with a Fraction nor is subtracted from one.
    # Each result is of this type again, so that it can do the same.
    members = {
        "__slots__": (),
        "digits": digits,
        "__reduce__": lambda self: (_restore, (self._mpf_, digits)),
        "__format__": lambda self, spec: format(Decimal(str(self)), spec) if spec else str(self),
        **{f"__{name}__": with_fractions(f"__{name}__") for name in _OPERATIONS},
    }
    return type("mpf", (context.mpf, mpmath.mpf), members)


def _restore(raw: tuple[int, ...], digits: int) -> Real:
    number = _number_type(digits)()
    number._mpf_ = raw  # the guard digits stay, so that printing rounds only once
    return number


def with_digits(value: Real, digits: int) -> Real:
    """An mpf, as a number that prints and computes at `digits`."""
    return _restore(value._mpf_, digits)


def binary_digits(mantissa: int, exponent: int, digits: int) -> Real:
    """mantissa · 2^exponent, as a number that prints and computes at `digits`."""
    return _restore(mpmath.libmp.from_man_exp(mantissa, exponent), digits)


def ratio_digits(numerator: Integer, denominator: Integer, digits: int) -> Real:
    """Return the quotient of two integers, as a number that prints and computes at `digits`."""
    require_digits(digits)
    shift = bits_for(digits) - numerator.bit_length() + denominator.bit_length()
    mantissa = (numerator << shift) // denominator if shift >= 0 else numerator // (denominator << -shift)
    return binary_digits(int(mantissa), -shift, digits)
