"""A side without a value in part of the domain restricts the claim to the rest."""

import pytest
from sympy import Eq, Piecewise, Product, Sum, binomial, factorial, nan, oo
from sympy.abc import j, k, m, n, x

from symdice import SymdiceError, recurrence, verify


def only(formula, condition):
    return Piecewise((formula, condition))


BOTH = "every integer m ≥ 1 and n ≥ 1"
TRUE_CLAIMS = [
    (only((n + 6) / 2, n <= 6), 3 + n / 2, "every integer n from 1 to 6"),
    (Piecewise((n, n >= 500), (nan, True)), abs(n - 400) + 400, "every integer n ≥ 500"),
    (only(n, n >= 0), n, "every integer n ≥ 1"),
    (only(m / (m + n), m + n >= 30), 1 - n / (m + n), f"{BOTH}, where m + n ≥ 30"),
    (only(n + 1, m**2 + n**2 > 2**n) ** 2 - 1, n * (n + 2), f"{BOTH}, where 2**n < m**2 + n**2"),
    (2 * only(n, n > 2) + only(m, m < 9), 2 * n + m, "every integer m from 1 to 8 and n ≥ 3"),
    (Sum(only(k, k <= m), (k, 1, n)), n * (n + 1) / 2, f"{BOTH}, where n ≤ m"),
    (Sum(only(binomial(n, k), n >= 3), (k, 0, n)), 2**n, "every integer n ≥ 3"),
    (2 * Product(only(k, k <= m), (k, 1, n)), 2 * factorial(n), f"{BOTH}, where n ≤ m"),
    (Sum(only(2**-k, k >= m), (k, n, oo)), 2 ** (1 - n), f"{BOTH}, where n ≥ m"),
    (Sum(only(1, j <= 7), (j, 1, k), (k, 1, n)), n * (n + 1) / 2, "every integer n from 1 to 7"),
    (Piecewise((n, n < 3), (2 * n - 3, Eq(n, 3))), n, None),
    ([only(n, n > 2), [only(n, n < 9), 1]], [n, [n, 1]], "every integer n from 3 to 8"),
    ([Sum(x**k, (k, 0, oo))], [1 / (1 - x)], "every real x, where Abs(x) < 1"),
    ({1: Sum(x**k, (k, 0, oo)), 2: x}, {1: 1 / (1 - x), 2: x}, "every real x, where Abs(x) < 1"),
]


@pytest.mark.parametrize(("claim", "truth", "domain"), TRUE_CLAIMS, ids=str)
def test_a_claim_is_proved_where_it_has_a_value(claim, truth, domain):
    verdict = verify(claim, truth)
    assert verdict.status == "proved" and verdict.domain in verdict.reason
    assert verdict.domain == domain if domain else "where" in verdict.domain


def test_a_counterexample_lies_where_the_sides_have_values():
    assert verify(only(n, n >= 500), n + 1).counterexample == {"n": 500}
    assert verify([only(n, n > 5), n], [n, abs(n - 2) + 2]).counterexample == {"n": 1}
    assert verify(Sum(only(k, m > 5), (k, 2, n)), only(n * (n + 1) / 2 - 1, n > 0) + 1 / m**n).counterexample["n"] == 1


def test_a_side_with_no_value_in_the_domain_gets_no_verdict():
    with pytest.raises(SymdiceError, match="only where n ≤ 6"):
        verify(only(n, n <= 6), n, where=n > 6)
    with pytest.raises(SymdiceError):
        verify(only(n, n <= 6), n, n=[7, 8])


def test_a_series_may_converge_by_the_index_of_an_outer_sum():
    series = Sum(Sum((x / j) ** k, (k, 0, oo)), (j, 1, n))
    assert verify(series, Sum(j / (j - x), (j, 1, n)), where=x > 0)
    assert not verify(series, Sum(j / (j + x), (j, 1, n)), where=x > 0)


def test_a_sum_that_runs_backwards_has_no_value():
    backwards = Sum(k, (k, n, 10))
    assert verify(backwards, 55 - n * (n - 1) / 2).domain == "every integer n from 1 to 11"
    with pytest.raises(SymdiceError, match="no case"):
        verify(n < 0, where=backwards <= 0, n=range(12, 20))
    for formula in (backwards, backwards + 1 / (n - 13)):
        with pytest.raises(SymdiceError):
            recurrence(formula, n).term(12)
