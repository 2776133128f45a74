"""Values at a point against sympy's and mpmath's, and infinite sums against their known values."""

import pytest
import sympy
from sympy import E, Rational, S, Sum, binomial, factorial, fibonacci, floor, harmonic, log, oo, pi, sqrt, zeta
from sympy.abc import k, x

from symdice.algebra import balls
from symdice.algebra.tail_bounds import Diverges
from symdice.symbolic.expressions.constants import floor_of, is_zero, sign, significant
from symdice.symbolic.expressions.evaluate import Point, compiled, of_rational
from symdice.symbolic.expressions.infinite_tails import Unevaluable
from symdice.symbolic.expressions.substitute import evaluate


def value_of(formula, **values):
    with balls.precision(256):
        return compiled(S(formula))(Point({sympy.Symbol(name): of_rational(v) for name, v in values.items()}))


@pytest.mark.parametrize(
    ("term", "start", "total", "digits"),
    [
        (k**3 / 2**k, 0, 26, 70),
        (k * Rational(999, 1000) ** (k - 1), 1, 10**6, 70),
        (fibonacci(k) / 2**k, 0, 2, 60),
        (1 / factorial(k), 0, E, 35),
        ((-30) ** k / factorial(k), 0, E**-30, 35),
        (1 / k**2, 1, pi**2 / 6, 35),
        (1 / k - 1 / (k + 1), 1, 1, 35),
        (1 / (2 * k - 101) ** 2, 51, pi**2 / 8, 35),
        ((-1) ** k / (2 * k + 1), 0, pi / 4, 35),
        (binomial(2 * k, k) / 4**k / (k + 1), 0, 2, 35),
        (1 / binomial(2 * k, k), 0, Rational(4, 3) + 2 * pi * sqrt(3) / 27, 35),
        (binomial(k + 4, k) / 3**k, 0, Rational(3, 2) ** 5, 70),
        (binomial(S.Half, k), 0, sqrt(2), 35),
        (binomial(k - 1, 40) / 2**k, 41, 1, 70),
        (1 / (factorial(k) * factorial(50 - k)), 0, 2**50 / factorial(50), 70),
        (1 - (1 - Rational(5, 6) ** k) ** 2, 0, Rational(96, 11), 70),
        (harmonic(k) / 2**k, 1, 2 * log(2), 35),
        (floor(k / 2) / 2**k, 0, Rational(2, 3), 35),
        (sympy.Piecewise((k / 2**k, k > 3), (0, True)), 0, Rational(5, 8), 35),
        (sympy.cos(k * pi / 3) / 2**k, 0, 1, 35),
        (harmonic(k) / k**2, 1, 2 * zeta(3), 2),
        (k ** Rational(-5, 2), 1, zeta(Rational(5, 2)), 4),
    ],
    ids=str,
)
def test_an_infinite_sum_is_enclosed(term, start, total, digits):
    difference = value_of(Sum(term, (k, start, oo)) - total)
    assert balls.may_be_zero(difference)
    assert balls.accuracy(difference) > 3.32 * digits


def test_a_sum_without_end_on_both_sides():
    assert balls.may_be_zero(value_of(Sum(1 / (k**2 + 1), (k, -oo, oo)) - pi * sympy.coth(pi)))


@pytest.mark.parametrize(("term", "side"), [(1 / k, 1), (-(2**k) / k, -1), ((-1) ** k, 0), (factorial(k) / 9**k, 1)])
def test_a_divergent_sum_has_no_value(term, side):
    with pytest.raises(Diverges) as raised:
        value_of(Sum(term, (k, 1, oo)))
    assert raised.value.sign == side


@pytest.mark.parametrize("term", [1 / k - log(1 + 1 / k), sympy.sin(k) / k, 1 / (2**k - 1), 1 / (k * log(k + 1))])
def test_a_sum_without_a_sure_bound_is_refused(term):
    with pytest.raises(Unevaluable):
        value_of(Sum(term, (k, 1, oo)))


def test_decisions_on_constants_that_cancel_far():
    near_whole = sympy.expand((1 + sqrt(2)) ** 1001)
    tiny = sympy.expand((sqrt(2) - 1) ** 1001)
    assert (floor_of(near_whole), sign(tiny), sign(-tiny)) == (near_whole - tiny, 1, -1)
    assert abs(significant(tiny, 20) / (sqrt(2) - 1).evalf(40) ** 1001 - 1) < 1e-20
    assert evaluate(floor(E * factorial(x)), {x: 300}) == sum(factorial(300) / factorial(j) for j in range(301))
    assert evaluate(floor(log(x) / log(2)), {x: 2**70}) == 70
    assert is_zero(sympy.sin(1) ** 2 + sympy.cos(1) ** 2 - 1) is None
