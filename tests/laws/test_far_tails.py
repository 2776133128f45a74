"""Unbounded dice far from their start: generating functions, quantiles, gaps and long conditions."""

import pickle
import re
from fractions import Fraction

import pytest

from symdice import SymdiceError, TooLarge, collect, d, limits, parse, wait
from tests.helpers import unless_refused
from tests.laws.test_substitution import DEEP

HALF = Fraction(1, 2)
LONG_WAIT = 20000 if DEEP else 5000


@pytest.mark.parametrize(
    "question",
    [
        lambda: d(6).explode().pgf(2),
        lambda: d(6).explode().pgf(-2),
        lambda: wait(d(2), 1).pgf(3),
        lambda: (-d(6).explode()).pgf(HALF),
        lambda: collect(d(3)).pgf(2),
    ],
    ids=["explode", "negative", "wait", "downwards", "collect"],
)
def test_a_pgf_is_refused_where_it_diverges(question):
    with pytest.raises(SymdiceError):
        question()


def test_a_pgf_is_given_above_one_where_it_converges():
    assert wait(d(2), 1).pgf(Fraction(3, 2)) == 3


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (lambda: parse("d6!*10^20+d6").pmf(7), 0),
        (lambda: (d(6).explode() * 10**20 + d(6)).cdf(10**20 + 3), Fraction(1, 12)),
        (lambda: (wait(d(2), 1) * 10**30 + d(2).explode()).pmf(10**30 + 1), Fraction(1, 4)),
    ],
    ids=["pmf", "cdf", "two unbounded"],
)
def test_widely_spaced_unbounded_dice(question, answer):
    assert unless_refused(question, TooLarge) in ([], [answer])


@pytest.mark.parametrize(
    ("build", "end", "first"),
    [
        (lambda: d(6).explode(), 20000, Fraction(1, 6) / (1 - Fraction(5, 6**3334))),
        (lambda: d(20).explode(), 20001, Fraction(1, 20) / (1 - Fraction(1, 20**1000))),
        (lambda: wait(d(2), 1), LONG_WAIT, HALF / (1 - HALF ** (LONG_WAIT - 1))),
    ],
    ids=["d6", "d20", "wait"],
)
def test_a_long_condition_fits_the_default_limits(build, end, first):
    assert build().given(range(1, end)).pmf(1) == first


def test_a_long_condition_still_obeys_the_limits():
    with pytest.raises(TooLarge), limits(gigabytes=0.001):
        d(6).explode().given(range(1, 20000)).counts()


@pytest.mark.parametrize("chance", [Fraction(1, 2), Fraction(1, 1000), Fraction(999, 1000)])
def test_a_far_quantile_is_the_first_to_reach_its_chance(chance):
    die = wait(d(2), 1, run=40)
    found = die.ppf(chance)
    before, there = (Fraction(str(die.cdf(t, digits=40))) for t in (found - 1, found))
    assert before < chance <= there


def test_the_steps_of_a_far_quantile_share_the_limit():
    with limits(seconds=0.05), pytest.raises(TooLarge, match="quantile"):
        wait(d(2), 1, run=100).median()


@pytest.mark.parametrize(
    ("die", "text"),
    [
        (wait(d(6), 6), "wait(d(6), 6)"),
        (wait(d(2), 1, times=2, run=3), "wait(d(2), 1, times=2, run=3)"),
        (3 @ d(6).explode() - 2, "3 @ d(6).explode() - 2"),
        (d(6).explode(on=[5, 6]), "<Die: d(6), exploding on [5, 6]>"),
    ],
)
def test_an_error_names_the_die_as_it_was_written(die, text):
    with pytest.raises(SymdiceError, match=re.escape(text)):
        pickle.loads(pickle.dumps(die)).counts()
