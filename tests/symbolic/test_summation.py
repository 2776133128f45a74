"""The rules of summation against added terms, and `verify` against the closed forms of `expect`."""

import itertools

import hypothesis
import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, Sum, binomial, catalan, exp, factorial, fibonacci, harmonic, lerchphi, oo, rf, sqrt
from sympy.abc import k, m, n, p, z

from symdice import Die, SymdiceError, d, verify, wait
from symdice.algebra.field import ONE
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element, generator_of
from symdice.symbolic.summation.hypergeometric_term import at, hypergeometric_terms
from symdice.symbolic.summation.newton_series import geometric_factor, polynomial_sum

IS_DEEP = hypothesis.settings().max_examples >= 1000
HALF, THIRD = Rational(1, 2), Rational(1, 3)
HEAD, TRIAL = wait(d(2), 1), Die({1: p, 0: 1 - p})

# Each die comes with the chance of k and the range of k, written by hand.
DICE = {
    "head": (HEAD, HALF**k, 1, oo),
    "failures": (wait(TRIAL, 1) - 1, p * (1 - p) ** k, 0, oo),
    "two waits": (2 @ wait(d(3), 1), (k - 1) * (2 * THIRD) ** k / 4, 2, oo),
    "unlike waits": (HEAD + wait(d(3), 1), (2 * THIRD) ** (k - 1) - HALF ** (k - 1), 2, oo),
    "two heads": (wait(d(2), [1, 1]), fibonacci(k - 1) / 2**k, 2, oo),
    "fair": (d(m), 1 / m, 1, m),
    "successes": (n @ TRIAL, binomial(n, k) * p**k * (1 - p) ** (n - k), 0, n),
}
EVERYWHERE = [k**3 - k, binomial(k, 2), 1 / (k + 1), 1 / ((k + 1) * (k + 3))]
UNBOUNDED = [
    *(k * (-HALF) ** k, exp(-k), (-1) ** k / (k + 1), 1 / (2 * k + 1), k**2 / (3 * k + 2), 1 / (k + 2) ** 2),
    *(1 / (2 * k + 3) ** 2, 1 / ((k + 1) * (2 * k + 1)), 1 / factorial(k), k * z**k / factorial(k + 1)),
    *(1 / (factorial(k) * (k + 3)), binomial(2 * k, k) / 4**k, catalan(k) / 4**k, binomial(n, k)),
    *(binomial(n, k) / (k + 1), rf(THIRD, k) / factorial(k), binomial(2 * k, k) / 5**k / (2 * k - 1)),
]
CLOSED = [
    *itertools.product(DICE, EVERYWHERE),
    *itertools.product([name for name in DICE if DICE[name][3] is oo], UNBOUNDED),
    *(("head", formula) for formula in (2**k / k**2, 2**k / (k * (2 * k + 1)), (-2) ** k / (2 * k + 1) ** 2)),
    *((name, formula) for name in ("head", "failures", "successes") for formula in (k * z**k, z**k / (k + 1))),
    *(("failures", 2**k), ("two waits", z**k / (k + 1)), ("fair", 1 / (k + 1) ** 2)),
]
CLOSED.remove(("two heads", binomial(n, k) / (k + 1)))  # only checked: for an integer n it is a finite sum over ℚ(√5)


def defining_sum(name, formula):
    _, chance, low, high = DICE[name]
    return Sum(formula * chance, (k, low, high))


def test_expect_closes_what_verify_proves():
    assert HEAD.expect(1 / factorial(k), k) == exp(HALF) - 1
    assert verify(defining_sum("head", 1 / (2 * k + 1)), HEAD.expect(1 / (2 * k + 1), k)).status == "proved"


@pytest.mark.parametrize(("name", "formula"), CLOSED if IS_DEEP else CLOSED[::5], ids=str)
def test_verify_proves_the_closed_form_of_expect(name, formula):
    mean = DICE[name][0].expect(formula, k)
    assert not mean.has(Sum)
    assert verify(defining_sum(name, formula), mean).status == "proved"


@pytest.mark.parametrize(("name", "formula"), CLOSED if IS_DEEP else CLOSED[1::16], ids=str)
def test_a_changed_closed_form_is_not_proved(name, formula):
    die, tiny = DICE[name][0], Rational(1, 10**400)
    mean = die.expect(formula, k)
    for wrong in (mean * (1 + tiny), die.expect(formula.subs(k, k + 1), k)):
        assert verify(defining_sum(name, formula), wrong).status != "proved"


def test_lerchs_transcendent_has_a_value_at_an_irrational_point_near_1():
    point = (1 + sqrt(5)) / 4
    digits = mpmath.nstr(mpmath.lerchphi(float(point), 1, mpmath.mpf(2) / 3).real, 10)
    assert verify(digits, lerchphi(point, 1, 2 * THIRD)).status == "checked"
    assert verify(lerchphi(point, 1, 2 * THIRD), 2).status == "refuted"


@pytest.mark.parametrize(
    ("die", "formula", "low"),
    [(d(3).explode(), k**2, 1), (HEAD - wait(d(3), 1), 1 / (2 * k + 1), -oo)],
    ids=["floors", "two sides"],
)
def test_verify_proves_a_mean_against_the_formula_for_the_chances(die, formula, low):
    mean, series = die.expect(formula, k), Sum(formula * die.pmf(k), (k, low, oo))
    assert verify(series, mean).status == "proved"
    assert verify(series, mean + Rational(1, 10**9)).status == "refuted"


@pytest.mark.parametrize(("bound", "beyond"), [(1, oo), (2 - Rational(1, 10**30), oo), (2, -oo)])
def test_a_wrong_range_of_convergence_is_not_proved(bound, beyond):
    wrong = sympy.Piecewise((z / (2 - z), abs(z) < bound), (beyond, z > 0))
    assert verify(defining_sum("head", z**k), wrong).status != "proved"


@pytest.mark.parametrize(
    "formula", [harmonic(k), 1 / factorial(2 * k), factorial(k), binomial(k, n), binomial(n + k, n)], ids=str
)
def test_a_mean_with_no_rule_is_its_sum(formula):
    mean = HEAD.expect(formula, k)
    [(j, low, high)] = mean.limits
    assert (low, high) == (1, oo)
    assert all((mean.function.subs(j, i) - formula.subs(k, i) / 2**i).expand() == 0 for i in range(1, 5))


@pytest.mark.parametrize(
    "formula", [binomial(n, k) / (k + 1), k * z**k / factorial(k + 2), binomial(n + k, k)], ids=str
)
def test_a_mean_with_factorials_holds_at_special_values(formula):
    general = wait(TRIAL, 1).expect(formula, k)
    for chance, value in itertools.product((1, THIRD), (0, HALF, 2)):
        terms = (formula.subs({n: value, z: value, k: j}) * chance * (1 - chance) ** (j - 1) for j in range(1, 90))
        assert abs(general.subs({p: chance, n: value, z: value}) - sum(terms)) < 1e-9


@pytest.mark.parametrize("formula", [0**k, factorial(k - 1) / factorial(k + 2), 1 / (k + 1)], ids=str)
def test_a_formula_with_no_value_at_an_outcome_is_refused(formula):
    with pytest.raises(SymdiceError, match="no value at"):
        (HEAD - 3).expect(formula, k)


@given(st.lists(st.integers(-5, 5), max_size=4), st.integers(-3, 3), st.integers(0, 5), st.integers(2, 4))
def test_newtons_series_agrees_with_added_terms(coefficients, low, count, base):
    w, index = sum((c * k**i for i, c in enumerate(coefficients)), sympy.S.Zero), generator_of(k)
    values = {j: w.subs(k, j) for j in range(low, low + count)}
    assert expression(polynomial_sum(element(w), index, ONE * low, ONE * count)) == sum(values.values())
    factor = geometric_factor(element(w), index, ONE * base)
    first, last = (expression(at(factor, index, j)) * Rational(base) ** j for j in (low, low + count))
    assert first - last == sum(value * Rational(base) ** j for j, value in values.items())


@pytest.mark.parametrize(
    "formula", [binomial(20, 2 * k) / 3**k, catalan(k) ** 2 / (k + 5), k / factorial(9 - k)], ids=str
)
def test_the_ratio_of_a_term(formula):
    [term] = hypergeometric_terms(formula, k)
    for j in range(1, 5):
        assert expression(at(term.shifted(1).ratio(), term.k, j)) == formula.subs(k, j + 2) / formula.subs(k, j + 1)
