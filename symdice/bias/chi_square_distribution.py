"""The chi-square distribution, to any number of digits.

With k degrees of freedom the tail beyond x is the regularised incomplete gamma function Q(k/2, x/2).
"""

from fractions import Fraction

from symdice.algebra.balls import binary
from symdice.algebra.decimals import Real, binary_digits, bits_for, require_digits
from symdice.algebra.incomplete_gamma import inverse_upper_gamma, upper_gamma
from symdice.arguments import brief, integer_argument, proportion, rational
from symdice.errors import SymdiceError
from symdice.typing import Numeric


def chi_square_tail(statistic: Numeric, freedom: int, digits: int = 15) -> Real:
    """The chance that a chi-square variable exceeds the statistic, correct to these digits however small it is.

    >>> print(chi_square_tail(10_000, 5, digits=6))
    8.96478e-2167
    """
    x, freedom = rational(statistic, "statistic"), integer_argument(freedom, "freedom", 1)
    require_digits(digits := integer_argument(digits, "digits", 1))
    if x < 0:
        raise SymdiceError(f"statistic must be at least 0, not {brief(statistic)}")
    return binary_digits(*binary(upper_gamma(Fraction(freedom, 2), Fraction(x, 2), bits_for(digits))), digits)


def critical_value(level: Numeric, freedom: int, digits: int = 15) -> Real:
    """The value that a chi-square variable exceeds with chance `level`.

    >>> print(critical_value(0.01, 5, digits=12))
    15.0862724694
    """
    chance, freedom = proportion(level, "level"), integer_argument(freedom, "freedom", 1)
    require_digits(digits := integer_argument(digits, "digits", 1))
    mantissa, exponent = binary(inverse_upper_gamma(Fraction(freedom, 2), chance, bits_for(digits)))
    return binary_digits(mantissa, exponent + 1, digits)
