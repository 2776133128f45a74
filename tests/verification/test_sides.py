"""What may stand as a side of a claim, and what is refused."""

from functools import reduce

import pytest
import sympy
from sympy import (
    Derivative,
    Float,
    Integral,
    Rational,
    Sum,
    cos,
    exp,
    factorial,
    fibonacci,
    floor,
    hyper,
    log,
    oo,
    pi,
    rf,
    sin,
    sqrt,
)
from sympy import binomial as C
from sympy.abc import a, b, k, m, n, t, x, y, z

from symdice import Pool, SymdiceError, TooLarge, d, guess, limits, recurrence, verification, verify, ways

SQUARES = guess([1, 4, 9, 16, 25, 36, 49], n, start=1)
TRINOMIAL = Sum(C(n, 2 * k) * C(2 * k, k), (k, 0, n))
TRINOMIALS = [1, 1, 3, 7, 19, 51, 141, 393, 1107, 3139, 8953, 25653, 73789, 212941, 616227, 1787607]


def test_a_conjecture_stands_for_its_formula_from_its_start():
    assert verify(SQUARES, n**2).status == verify(n**2, SQUARES).status == "proved"
    assert verify(SQUARES, n**2 + floor(n / 30)).counterexample == {"n": 30}
    assert verify(SQUARES, lambda n: n * n, n=range(9)).status == "checked"
    assert verify(guess([0, 1, 1, 2, 3, 5, 8, 13], n, start=0), fibonacci(n)).domain == "every integer n ≥ 0"
    assert verify([guess([5] * 8, n, start=3), 1], [5, 1]).domain == "every integer n ≥ 3"


def test_a_conjecture_without_a_formula_is_proved_by_its_recurrence():
    conjecture = guess(TRINOMIALS, n, start=0)
    assert conjecture.formula is None
    verdict = verify(conjecture, TRINOMIAL)
    assert (verdict.status, verdict.claim) == ("proved", conjecture) and "first terms" in verdict.reason
    assert verify(conjecture, 2 * TRINOMIAL).counterexample == {"n": 0}
    assert verify(conjecture, TRINOMIAL + floor(n / 10**6)).status != "proved"


def test_a_recurrence_stands_for_its_sequence():
    central = recurrence(Sum(C(n, k) ** 2, (k, 0, n)), n)
    assert verify(central, C(2 * n, n)).status == "proved"
    assert verify(central, 2**n).counterexample == {"n": 2}
    assert verify(central, 4**n / sqrt(pi * n), asymptotic=n).status == "proved"
    assert verify(recurrence(ways(n, 3, 2 * n), n), recurrence(TRINOMIAL, n)).status == "proved"


@pytest.mark.parametrize("side", [object(), None, range(3), Pool(d(6), 2), 1j, {n}, sympy.Interval(0, 1)], ids=type)
def test_an_unknown_object_is_refused(side):
    for sides in [(side, n), (1, side), ([side], [1])]:
        with pytest.raises(TypeError, match="a side of a claim is"):
            verify(*sides)


def test_a_function_that_returns_an_unknown_object_is_not_refuted():
    with pytest.raises(TypeError, match="a side of a claim is"):
        verify(lambda n: iter([n]), n)


@pytest.mark.parametrize("sides", [("n + 1", "1 + n"), ("2*n", "n*2"), ("n + 1", n + 1), ("[n]", [n])], ids=str)
def test_a_formula_is_not_refuted_by_its_wording(sides):
    with pytest.raises((SymdiceError, TypeError)):
        verification.verify(*sides)


@pytest.mark.parametrize(
    "sides", [("1.62e-4", "0.000162"), ("½", "0.5"), ("0.5…", "1/2"), ("50 percent", "0.5")], ids=str
)
def test_two_printed_numbers_are_compared_by_value(sides):
    assert verify(*sides).status == "proved"
    assert verify(sides[0], "0.75").status == "refuted"


def test_the_words_that_functions_return_are_compared_as_they_stand():
    assert verify(lambda n: "odd" if n % 2 else "even", lambda n: ("even", "odd")[n % 2]).status == "checked"
    assert verify(lambda n: "odd" if n % 2 else "even", lambda n: "odd").counterexample == {"n": 2}


def test_a_verdict_on_constants_shows_them():
    assert verify(sympy.gcd(fibonacci(n), fibonacci(n + 3)), 1).reason.endswith("both are 1")
    assert verify(sympy.Lt(1, 2, evaluate=False)).reason.endswith("1 < 2")
    assert "3.0000000 + 1.7320508*I" in verify(sympy.root(-8, 3) + 2, 0).reason


def test_a_hypergeometric_series():
    assert verify(hyper([-n, a], [b], 1), rf(b - a, n) / rf(b, n)).status == "proved"
    assert verify(hyper([-n, a], [b], 1), rf(b - a, n) / rf(b + 1, n)).status == "refuted"
    assert verify(hyper([1, 1], [2], x), -log(1 - x) / x, x=[0.5, -0.25]).status == "checked"
    assert verify(hyper([1, 1], [2], x), log(1 + x) / x).status == "refuted"


def test_an_integral_is_bounded_or_refused():
    central = Integral((1 + 2 * cos(t)) ** n, (t, 0, pi)) / pi
    assert verify(central, ways(n, 3, 2 * n)).status == "checked"
    assert verify(central, ways(n, 3, 2 * n + 1)).counterexample == {"n": 2}
    beta = Integral(t**n * (1 - t) ** m, (t, 0, 1))
    assert verify(beta, factorial(n) * factorial(m) / factorial(n + m + 1)).status == "checked"
    for integral in [
        Integral(t**n * exp(-t), (t, 0, oo)),
        Integral(n / t**2, (t, -1, 1)),
        Integral(sqrt(t), (t, -n, 1)),
    ]:
        with pytest.raises(SymdiceError, match="work it out first"), limits(seconds=5):
            verify(integral, factorial(n))


def test_a_derivative_is_carried_out():
    assert verify(2 * Derivative(x**n, x), 2 * n * x ** (n - 1)).status == "proved"


def test_a_tie_between_long_numbers_is_left_out():
    assert verify(floor(log(10**n) / log(10)), n).status == "checked"
    root = sqrt(2**n)
    assert verify(sympy.gamma(root + 1), root * sympy.gamma(root), where=n >= 4).status == "checked"
    assert verify(n > 0, where=sqrt(1 / sympy.gamma(x**n)) > 0).status == "proved"
    assert verify(n > 0, where=log(3**n) >= n * log(3)).status == "proved"


@pytest.mark.parametrize(
    "sides",
    [
        lambda: (floor(log(10**n) / log(10)) - n, sympy.Piecewise((0, sympy.Eq(n, 10**6)))),
        lambda: (Derivative(exp(sin(x) * sympy.tan(x)), (x, 60)), 0),
        lambda: (reduce(lambda inner, _: sin(inner, evaluate=False), range(2000), x), 0),
    ],
)
def test_a_claim_beyond_the_limits_is_refused(sides):
    with pytest.raises(SymdiceError), limits(seconds=0.2):
        verify(*sides())


def test_a_long_range_is_held_to_the_limit():
    with pytest.raises(TooLarge, match="shorter range"), limits(seconds=0.2):
        verify(Sum(k, (k, 1, n)), n * (n + 1) / 2, n=range(1, 3000))


def test_a_proof_that_is_too_long_is_given_up():
    with limits(seconds=3):
        assert verify((x + y + z + 1) ** 40 >= 0).status == "checked"
    assert verify(Sum(k**10**400, (k, 0, n)) >= 1).status == "checked"


def test_a_long_float_proves_nothing():
    assert verify(Float("0.1000000000000000000000000001", 40), Rational(1, 10)).status != "proved"
    assert verify(1 - (1 / 6) ** 19, 1).status == "checked"


def test_what_cannot_be_told_is_no_verdict():
    with pytest.raises(TypeError, match="became True"):
        verify(x**2 != 4)
    with pytest.raises(SymdiceError, match="too close"):
        verify((1 / 6) ** n, Rational(1, 7) ** n, n=[20])


@pytest.mark.parametrize("keyword", [{"relation": ">="}, {"N": range(3)}])
def test_a_keyword_is_a_letter_of_the_claim(keyword):
    with pytest.raises((SymdiceError, TypeError), match=next(iter(keyword))):
        verify(n, n + 1, **keyword)
