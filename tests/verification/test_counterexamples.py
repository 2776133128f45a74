"""False claims whose failure is far out, narrow or hidden by sympy, and true ones that are easily taken for false."""

from fractions import Fraction

import pytest
import sympy
from sympy import (
    E,
    Interval,
    Max,
    Mod,
    Piecewise,
    Rational,
    Sum,
    binomial,
    factorial,
    fibonacci,
    floor,
    oo,
    sqrt,
)
from sympy.abc import N, j, k, m, n, p, s, x

from symdice import Die, P, Pool, d, verify, wait, ways

COIN = Die({0: 1 - p, 1: p})
GOLDEN = (1 + sqrt(5)) / 2


def tent(peak):
    return Piecewise((p / peak, p <= peak), ((1 - p) / (1 - peak), True))


def cut_short(last):
    term = (-1) ** k * binomial(n, k) * binomial(s - k * m - 1, n - 1)
    return Sum(term, (k, 0, sympy.Min(last, floor((s - n) / m))))


def one_term_more(total):
    formula = ways(n, m, total)
    [(index, low, high)] = formula.limits
    return formula.func(formula.function, (index, low, high + 1))


FALSE = {
    "a floor that sympy drops": lambda: verify(floor(2**N / 6), 2**N / 6),
    "a remainder that sympy drops": lambda: verify(Mod(2**n, 6), 0),
    "steps between the integers": lambda: verify((d(6) / 6).cdf(x), (d(20) / 20).cdf(x)),
    "two tents": lambda: verify(tent(Rational(1, 2)), tent(Rational(3, 4))),
    "a float that is no cut decimal": lambda: verify(0.1 * 3 * 10, Fraction(39, 10)),
    "inclusion and exclusion cut short": lambda: verify(cut_short(3), ways(n, m, s)),
    "the same, cut later": lambda: verify(cut_short(9), ways(n, m, s)),
    "negative tops in nested sums": lambda: verify(Sum(one_term_more(s - j), (j, 1, m)), 0),
    "a term from 200 on": lambda: verify(n + binomial(n, 200), n),
    "a term at one far point": lambda: verify(n + Max(0, 1 - abs(n - 10**9)), n),
    "a strict inequality": lambda: verify(Pool(d(m), 2).highest().mean() > d(m).mean()),
    "a slow drift": lambda: verify(sympy.harmonic(n) < 10),
    "a lottery": lambda: verify(1 - (1 - Rational(1, 13983816)) ** n < Rational(1, 2)),
    "a lone digit": lambda: verify("1", Fraction(671, 1296)),
    "an inequality that fails late": lambda: verify((n - 1000) * (n - 1002) >= 0),
}
TRUE = {
    "a function with a symbol left": lambda: verify(n * (m + 1) / 2, lambda n: (n @ d(m)).mean(), n=range(1, 4)),
    "the mean wait": lambda: verify(Sum(j * p * (1 - p) ** (j - 1), (j, 1, oo)), wait(COIN, 1).mean()),
    "a series of Fibonacci numbers": lambda: verify(Sum(fibonacci(k) / 2**k, (k, 0, oo)), 2),
    "a dict of formulas": lambda: verify(
        {0: 1 - 2 * p + p**2, 1: 2 * p - 2 * p**2, 2: p**2}, (2 @ COIN).probabilities()
    ),
    "a dict of printed decimals": lambda: verify({1: "0.333", 2: "0.333", 3: "33.3%"}, d(3).probabilities()),
    "two printed numbers": lambda: verify("1/2", "50%"),
    "rounded odds": lambda: verify("1 in 694", Fraction(3744, 2598960)),
    "a bound with a real exponent": lambda: verify((1 - p) ** n <= sympy.exp(-n * p)),
    "a range of millions": lambda: verify(n**2 >= n, n=range(1, 10**7)),
    "a large float": lambda: verify(6.02e23, 602 * 10**21),
    "floats that cancel": lambda: verify(lambda n: 0.1 * n * 3 - 0.3 * n, 0 * n),
    "the floor of a large irrational": lambda: verify(
        floor(E * factorial(n)), Sum(factorial(n) / factorial(k), (k, 0, n))
    ),
    "an open interval": lambda: verify(wait(COIN, 1).mean(), 1 / p, p=Interval.open(0, 1)),
    "a sum in a condition": lambda: verify(Piecewise((1, Sum(k, (k, 1, n)) > 0), (0, True)), 1),
    "Binet far out": lambda: verify((GOLDEN**n - (1 - GOLDEN) ** n) / sqrt(5), fibonacci(n), n=[20000]),
}
PROVED = {
    "even faces": lambda: verify(floor(m / 2) / m, P((d(m) % 2).eq(0))),
    "the highest die": lambda: verify((k / m) ** n, Pool(d(m), n).highest().cdf(k), where=k <= m),
    "a weak inequality": lambda: verify(Pool(d(m), 2).highest().mean() >= d(m).mean()),
}


@pytest.mark.parametrize("name", FALSE)
def test_false_claims_are_refuted(name):
    assert FALSE[name]().status == "refuted"


@pytest.mark.parametrize("name", TRUE)
def test_true_claims_hold(name):
    assert TRUE[name]().status in ("proved", "checked")


@pytest.mark.parametrize("name", PROVED)
def test_claims_with_an_argument_are_proved(name):
    assert PROVED[name]().status == "proved"


def test_the_counterexample_is_the_least():
    assert FALSE["a floor that sympy drops"]().counterexample == {"N": 1}
    assert FALSE["a strict inequality"]().counterexample == {"m": 1}
    assert FALSE["a term from 200 on"]().counterexample == {"n": 200}


def test_a_counterexample_shows_a_value_whose_exponent_is_beyond_decimal():
    verdict = verify((x + 1) ** 10**20, x**10**20 + 1)
    assert (verdict.status, verdict.counterexample) == ("refuted", {"x": Fraction(1, 2)})
    assert "1.345553137e+17609125905568124208" in str(verdict)
