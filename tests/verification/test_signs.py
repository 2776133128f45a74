"""Signs that are easily mistaken: the square of a value that is not real, a reciprocal at a pole, and exponents."""

import pytest
import sympy
from sympy import (
    E,
    Interval,
    Max,
    Sum,
    factorial,
    oo,
)
from sympy.abc import a, b, k, n, x

from symdice import SymdiceError, asymptotic, recurrence, verify
from tests.corpus.claims import Statement
from tests.verification.test_corpus import proof_alone


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (x < 1000, sympy.sin(x) ** 2 > 0),
        (Max(0, x - 1000) * sympy.sin(x) ** 2 <= 0, None),
        (sympy.acos(x / 1000) ** 2 >= 0, None),
        (sympy.acos(n / 1000) ** 2 >= 0, None),
        (Sum(sympy.acos(k / 1000), (k, n, 2 * n)) ** 2 >= 0, None),
        (1 / sympy.gamma(20 - n) > 0, None),
    ],
    ids=str,
)
def test_a_square_may_be_negative_and_a_reciprocal_0(claim, where):
    assert proof_alone(Statement(claim.lhs, claim.rel_op, claim.rhs, (where,) * (where is not None))).proof is None
    assert claim.has(Sum) or verify(claim, where=where).status == "refuted"


def test_the_square_of_a_real_value_is_not_negative():
    assert verify(sympy.log(x) ** 2 >= 0, where=x > 0).status == "proved"
    assert verify(sympy.acos(x / 9) ** 2 >= 0, x=Interval.open(-9, 9)).status == "proved"
    assert verify(sympy.atan(n) ** 2 >= 0).status == "proved"


def test_the_square_of_a_sine_has_no_false_recurrence():
    with pytest.raises(SymdiceError, match="no recurrence"):
        recurrence(Max(sympy.sin(n) ** 2, 0), n)


def test_gamma_has_the_poles_of_the_factorial():
    assert verify(1 / sympy.gamma(20 - n) > 0).counterexample == {"n": 20}
    assert verify(1 / sympy.gamma(20 - n), 1 / factorial(19 - n)).status == "proved"
    assert verify(Sum(1 / sympy.gamma(k - 3), (k, 0, oo)), E)


@pytest.mark.parametrize("exponent", [sympy.zeta(a + 2) * sympy.gamma(b), sympy.log(a + 1) + sympy.gamma(b)], ids=str)
def test_the_sign_of_an_exponent_follows_from_its_factors_and_terms(exponent):
    assert asymptotic(n**exponent + 1, n, where=[a > 0, b > 0]) == n**exponent
    assert asymptotic(n**-exponent + 1, n, where=[a > 0, b > 0]) == 1
