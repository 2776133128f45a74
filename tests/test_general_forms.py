"""The book's answers in the book's letters, each proved; and the new ways of waiting against plain chains."""

from fractions import Fraction

import pytest
from sympy import Max, Piecewise, Rational, Sum, bernoulli, binomial, factorial, symbols
from sympy.abc import j, k, m, n, p, r, s, x

from symdice import Chain, Deck, Die, P, Pool, SymdiceError, TooLarge, collect, d, limits, verify, wait, ways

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


def test_birthdays_cannot_differ_among_more_people_than_days():
    chance = Pool(d(365), n).distinct().pmf(n)
    assert [chance.subs(n, people) for people in (1, 2, 366, 1000)] == [1, Rational(364, 365), 0, 0]


@pytest.mark.parametrize("overlap", [True, False])
def test_a_run_is_the_pattern_written_out(overlap):
    assert wait(d(3), [1, {1, 2}], 2, run=2, overlap=overlap) == wait(d(3), [1, {1, 2}] * 2, 2, overlap=overlap)


@pytest.mark.parametrize(
    ("die", "wanted", "times"),
    [(d(3), [1, 2, 3], 2), (d(4), [1, 3], 3), (Die({1: 1, 2: 2, 3: 3}), [1, 2, 3], 2), (d(3), [2], 4), (d(1), [1], 3)],
)
def test_collecting_several_times_is_the_chain_of_counts(die, wanted, times):
    def step(missing):
        def after(face):
            return tuple(max(left - (face == own), 0) for own, left in zip(wanted, missing))

        return die.map(after) if any(missing) else None

    ours, chain = collect(die, wanted, times=times), Chain((times,) * len(wanted), step).duration()
    assert ours == chain
    assert ours.support() == chain.support()
    assert [ours.cumulant(order) for order in (1, 2, 3)] == [chain.cumulant(order) for order in (1, 2, 3)]
    assert [(ours.pmf(t), ours.cdf(t)) for t in range(12)] == [(chain.pmf(t), chain.cdf(t)) for t in range(12)]
    rolls = ours.sample(400, seed=1)
    assert (Fraction(sum(rolls), 400) - ours.mean()) ** 2 <= 16 * ours.var() / 400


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


@pytest.mark.parametrize("question", [lambda: wait(d(6), 6, run=10**9), lambda: collect(d(1000), times=1000).mean()])
def test_too_much_work_is_refused(question):
    with pytest.raises(TooLarge):
        question()


def test_quick_formulas_are_within_the_limits():
    with limits(seconds=5):
        assert d(100).explode().expect(1 / k, k).free_symbols == set()
        assert (3 @ d(2)).cumulant(1100) == 3 * bernoulli(1100) / 1100 * (2**1100 - 1)


def test_a_formula_with_a_vast_number_in_it_is_refused():
    with pytest.raises(TooLarge, match="symbol"):
        (10**9 @ d(6)).pmf(k)
