"""The chi-square distribution, to any number of digits.

With k degrees of freedom the tail beyond x is the regularised incomplete gamma function Q(k/2, x/2). Its logarithm is
concave in log x, so Newton's method descends to a critical value without overshooting from any point above it, such as
Laurent and Massart's k + 2√(kt) + 2t for the level e⁻ᵗ.
"""

import math

from symdice.algebra.decimals import Real, with_digits
from symdice.arguments import brief, integer_argument, proportion, rational
from symdice.bias.precision import Context, context_for, digits_before_point, to_real
from symdice.budget import require
from symdice.costs import BIT, CALL, STEP, capped
from symdice.errors import SymdiceError


def _tail_seconds(freedom: int, digits: int) -> float:
    terms = capped(digits) + math.sqrt(capped(freedom))
    return 1000 * CALL + terms**2 * STEP / 5 + min(capped(digits), 1e100) ** 3 * 3 * BIT


def _scaled_density(shape: Real, x: Real, mp: Context) -> Real:
    """x^shape·e⁻ˣ/Γ(shape), which is minus the slope of Q against log x."""
    return mp.exp(shape * mp.log(x) - x - mp.loggamma(shape))


def _upper_gamma(shape: Real, x: Real, mp: Context) -> Real:
    """Q(shape, x), by DLMF 8.9.2 far above the mean and otherwise by 8.5.1. mpmath's own gives up at a large shape."""
    if not x:
        return mp.one
    lost_bits = int((x - shape - shape * mp.log(x / shape)) * 1.5) if x > shape else 0  # in 1 − P
    if lost_bits > 4 * mp.prec or x > 2 * shape + 3 * mp.prec:
        return _scaled_density(shape, x, mp) * _continued_fraction(shape, x, mp)
    with mp.extraprec(lost_bits + int(2 * shape).bit_length()):
        return 1 - _scaled_density(shape, x, mp) / shape * mp.hyp1f1(1, shape + 1, x, maxterms=10**9)


def _continued_fraction(shape: Real, x: Real, mp: Context) -> Real:
    """Legendre's fraction for Γ(shape, x)·eˣ/x^shape, by Lentz's method, for x well above the shape."""
    term = x + 1 - shape
    upper, lower, value, k = mp.inf, 1 / term, 1 / term, 0
    while abs(upper * lower - 1) > 16 * mp.eps:
        k, term = k + 1, term + 2
        upper, lower = term + k * (shape - k) / upper, 1 / (term + k * (shape - k) * lower)
        value *= upper * lower
    return value


def chi_square_tail(statistic: object, freedom: int, digits: int = 15) -> Real:
    """The chance that a chi-square variable exceeds the statistic, correct to these digits however small it is.

    >>> print(chi_square_tail(10_000, 5, digits=6))
    8.96478e-2167
    """
    x, freedom, digits = (
        rational(statistic, "statistic"),
        integer_argument(freedom, "freedom", 1),
        integer_argument(digits, "digits", 1),
    )
    if x < 0:
        raise SymdiceError(f"statistic must be at least 0, not {brief(statistic)}")
    working = digits + digits_before_point(x)  # e^(−x/2) loses as many digits as x has
    require("this tail", _tail_seconds(freedom, working))
    mp = context_for(working)
    return with_digits(_upper_gamma(mp.mpf(freedom) / 2, to_real(x, mp) / 2, mp), digits)


def critical_value(level: object, freedom: int, digits: int = 15) -> Real:
    """The value that a chi-square variable exceeds with chance `level`.

    >>> print(critical_value(0.01, 5, digits=12))
    15.0862724694
    """
    chance, freedom, digits = (
        proportion(level, "level"),
        integer_argument(freedom, "freedom", 1),
        integer_argument(digits, "digits", 1),
    )
    nines = digits_before_point(1 / (1 - chance))
    working = digits + nines + digits_before_point(freedom)
    require("this critical value", (15 + 3 * nines) * _tail_seconds(freedom, working))
    mp = context_for(working)
    depth, shape = -mp.log(to_real(chance, mp)), mp.mpf(freedom) / 2
    x, step = freedom + 2 * mp.sqrt(freedom * depth) + 2 * depth, mp.inf
    while abs(step) > mp.mpf(10) ** (-digits - 8):
        tail = _upper_gamma(shape, x / 2, mp)
        step = (mp.log(tail) + depth) * tail / _scaled_density(shape, x / 2, mp)
        x *= mp.exp(step)
    return with_digits(x, digits)
