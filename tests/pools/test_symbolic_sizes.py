"""Pools with a symbolic number of dice or faces."""

from itertools import product

import pytest
import sympy
from sympy import Rational
from sympy.abc import m, n

from symdice import Die, P, Pool, d
from tests.helpers import assert_at, at

positive = sympy.Symbol("n", integer=True, positive=True)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (lambda pool: P(pool.lowest() >= 6), 0),
        (lambda pool: pool.lowest().mean(), 0),
        (lambda pool: pool.highest().pmf(0), 1),
        (lambda pool: pool.distinct().pmf(0), 1),
    ],
    ids=["lowest", "mean of the lowest", "highest", "distinct"],
)
def test_a_symbolic_pool_may_be_empty(question, answer):
    assert_at(question(Pool(d(6), positive - 1)), {positive: 1}, answer)


@pytest.mark.parametrize(
    "pair",
    [
        lambda: (Pool(d(6), n).highest(), 7 - Pool(d(6), n).lowest()),
        lambda: (Pool(d(4), n).lowest() + 1, Pool(d(4) + 1, n).lowest()),
        lambda: (Pool(d(2), n).highest() - 1, n @ Die([0, 1]) >= 1),
    ],
    ids=["mirrored", "shifted", "any success"],
)
def test_equal_symbolic_dice_are_equal(pair):
    first, second = pair()
    assert (first == second) is True
    assert hash(first) == hash(second)


def test_different_symbolic_dice_differ():
    assert Pool(d(6), n).highest() != Pool(d(6), n).lowest()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (lambda: Pool(d(6), n).highest().pmf(3), (3**n - 2**n) / 6**n),
        (lambda: Pool(d(6), n).lowest().pmf(3), (4**n - 3**n) / 6**n),
        (lambda: Pool(d(6), n).highest().cdf(4), 4**n / 6**n),
        (lambda: Pool(d(20), n).highest().sf(19), 1 - 19**n / 20**n),
    ],
    ids=["highest", "lowest", "cdf", "sf"],
)
def test_the_formula_for_one_kept_die_is_short(question, expected):
    formula = question()
    assert all(formula.subs(n, count) == expected.subs(n, count) for count in range(1, 8))
    assert sympy.count_ops(formula) <= sympy.count_ops(expected) + 4


def test_birthdays_cannot_differ_among_more_people_than_days():
    chance = Pool(d(365), n).distinct().pmf(n)
    assert [chance.subs(n, people) for people in (1, 2, 366, 1000)] == [1, Rational(364, 365), 0, 0]


def test_birthdays_in_pairs_and_triples():
    assert at(Pool(d(365), n).largest_set().pmf(1), {n: 23}) == Pool(d(365), 23).distinct().pmf(23)
    formulas = [Pool(d(m), n).largest_set().pmf(size) for size in range(5)]
    for faces, dice in product((1, 2, 5), (1, 3, 6)):
        own = Pool(d(faces), dice).largest_set()
        assert [at(formula, {m: faces, n: dice}) for formula in formulas] == list(map(own.pmf, range(5)))
        assert at(Pool(d(m), dice).largest_set().mean(), {m: faces}) == own.mean()
