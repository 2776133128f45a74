"""Working precision in mpmath, in a context of our own so that the global one has no say."""

import math
from typing import TypeAlias

import mpmath

from symdice.algebra.decimals import Real
from symdice.algebra.scalars import Rational

Context: TypeAlias = mpmath.MPContext

_GUARD_DIGITS = 15


def context_for(digits: int) -> Context:
    mp = mpmath.MPContext()
    mp.dps = digits + _GUARD_DIGITS
    return mp


def to_real(value: Rational, mp: Context) -> Real:
    return mp.mpf(value.numerator) / value.denominator


def digits_before_point(value: Rational) -> int:
    """Return an upper bound on the number of digits before the decimal point."""
    return math.ceil(value).bit_length() // 3 + 1
