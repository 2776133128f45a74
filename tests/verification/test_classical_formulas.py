"""The classical formulas of probability, each proved equal to our answer."""

import pytest
from sympy import Max, Piecewise, Rational, Sum, binomial, factorial, symbols
from sympy.abc import j, k, m, n, p, r, s, x

from symdice import Deck, Die, P, Pool, SymdiceError, collect, d, verify, wait, ways

a, b = symbols("a b", integer=True, positive=True)
q = 1 - p
COIN = Die({0: q, 1: p})
CARDS = Deck({"red": a, "black": b})


BOOK = {
    "success r on trial k": lambda: (binomial(k - 1, r - 1) * p**r * q ** (k - r), wait(COIN, 1, times=r).pmf(k)),
    "r waits": lambda: (binomial(k - 1, r - 1) * p**r * q ** (k - r), (r @ wait(COIN, 1)).pmf(k)),
    "success r by trial k": lambda: (P(k @ COIN >= r), wait(COIN, 1, times=r).cdf(k)),
    "variance of r waits": lambda: (r * q / p**2, wait(COIN, 1, times=r).var()),
    "odd trial": lambda: (1 / (2 - p), (wait(COIN, 1) % 2).pmf(1)),
    "larger of two waits": lambda: ((3 - 2 * p) / (p * (2 - p)), Pool(wait(COIN, 1), 2).highest().mean()),
    "least of n waits": lambda: (1 / (1 - q**n), Pool(wait(COIN, 1), n).lowest().mean()),
    "mean of a run": lambda: ((1 - p**r) / (q * p**r), wait(COIN, 1, run=r).mean()),
    "variance of a run": lambda: (
        1 / (q * p**r) ** 2 - (2 * r + 1) / (q * p**r) - p / q**2,
        wait(COIN, 1, run=r).var(),
    ),
    "pgf of a run": lambda: (
        p**r * x**r * (1 - p * x) / (1 - x + q * p**r * x ** (r + 1)),
        wait(COIN, 1, run=r).pgf(x),
    ),
    "every face": lambda: (Sum((-1) ** k * binomial(m, k) * (1 - k / m) ** n, (k, 0, m)), collect(d(m)).cdf(n)),
    "every face twice": lambda: (Rational(390968681, 16200000), collect(d(6), times=2).mean()),
    "birthdays": lambda: (factorial(365) / (factorial(365 - n) * 365**n), Pool(d(365), n).distinct().pmf(n)),
    "a shared birthday": lambda: (1 - factorial(m) / (factorial(m - n) * m**n), P(Pool(d(m), n).distinct() < n)),
    "range": lambda: (
        m - 1 - 2 * Sum((k / m) ** n, (k, 1, m - 1)),
        Pool(d(m), n).highest().mean() - Pool(d(m), n).lowest().mean(),
    ),
    "r-th smallest": lambda: (
        Piecewise((Sum(binomial(n, j) * (k / m) ** j * (1 - k / m) ** (n - j), (j, r, n)), k < m), (1, True)),
        Pool(d(m), n).keep(r - 1).cdf(k),
    ),
    "mean distance": lambda: ((m**2 - 1) / (3 * m), abs(d(m) - d(m)).mean()),
    "distance": lambda: (2 * Max(m - k, 0) / m**2, abs(d(m) - d(m)).pmf(k)),
    "capped total": lambda: (Sum(ways(n, m, j), (j, n, s)) / m**n, (n @ d(m)).clip(high=s + 1).cdf(s)),
    "two reds": lambda: (a * (a - 1) / ((a + b) * (a + b - 1)), CARDS.deal(2).count("red").pmf(2)),
    "mean of reds": lambda: (n * a / (a + b), CARDS.deal(n).count("red").mean()),
    "variance of reds": lambda: (
        n * a * b * (a + b - n) / ((a + b) ** 2 * (a + b - 1)),
        CARDS.deal(n).count("red").var(),
    ),
    "one reroll": lambda: ((m + 1) / 2 + (m - 1) / (2 * m), d(m).reroll(1, times=1).mean()),
}


@pytest.mark.parametrize("name", BOOK)
def test_the_answer_is_short_and_is_the_books(name):
    book, ours = BOOK[name]()
    assert verify(book, ours).status == "proved"
    assert len(str(ours)) < 150


@pytest.mark.parametrize(
    "question",
    [
        lambda: collect(d(m), times=2),
        lambda: collect(d(6), times=r),
        lambda: wait(COIN, [0, 1], run=r),
        lambda: (n @ wait(COIN, 1) - n @ wait(COIN, 1)).pmf(0),
        lambda: Pool(d(6), n).keep(r, r + 1),
        lambda: Pool(wait(COIN, [1, 1]), n).highest().mean(),
        lambda: CARDS.deal(n).largest_set(),
    ],
)
def test_a_question_without_a_formula_says_so(question):
    with pytest.raises(SymdiceError, match="no closed form"):
        question()
