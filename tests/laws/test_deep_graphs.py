"""A die that is built in a loop costs as much as its distinct parts, however deep they nest."""

import pickle
from fractions import Fraction
from functools import cache

import pytest
import sympy
from sympy.abc import p

from symdice import Die, d

HALF = Fraction(1, 2)


def one_round(total):
    return d(20).map(lambda roll: total + d(8) if roll >= 11 else total)


def looped(step, rounds):
    total = Die([0])
    for _ in range(rounds):
        total = step(total)
    return total


def test_a_short_loop_of_map():
    total = looped(one_round, 7)
    assert total.mean() == Fraction(63, 4)
    assert total == 7 @ one_round(0)


@pytest.mark.parametrize(
    ("step", "mean"),
    [
        (lambda total: Die([total, total + 1]), 50),
        (lambda total: Die([total + 1, 0]), 1 - HALF**100),
        (lambda total: d(2) @ total + 1, 2 * (Fraction(3, 2) ** 100 - 1)),
        (lambda total: d(3).map(lambda roll: total + roll * d(2).explode()), 600),
    ],
    ids=["mixture", "reset", "random count", "unbounded"],
)
def test_other_loops_nest_deeply(step, mean):
    assert looped(step, 100).mean() == mean


def test_a_loop_keeps_no_table_of_its_inner_rounds():
    inner = looped(lambda total: Die([total + d(2), 0]), 30)
    assert Die([inner + d(2), 0]).probabilities()[62] == HALF**62
    assert not inner._law._answers


def test_a_loop_with_a_symbolic_weight():
    total = looped(lambda total: Die({total + d(8): p, total: 1 - p}), 100)
    assert sympy.cancel(total.mean() - 450 * p) == 0
    assert total.subs(p, HALF).mean() == 225


@cache
def long_loop():
    return looped(one_round, 1000)


def test_a_long_loop_has_moments_and_support():
    assert (long_loop().mean(), long_loop().var()) == (2250, Fraction(15375, 2))
    assert long_loop().support() == (0, 8000)


def test_a_long_loop_has_a_short_repr():
    assert 0 < len(repr(long_loop())) < 10_000


def test_a_long_loop_hashes_like_an_equal_die():
    assert hash(long_loop()) == hash(1000 @ one_round(0))


def test_a_long_loop_can_be_pickled():
    copy = pickle.loads(pickle.dumps(long_loop()))
    assert (copy.mean(), copy.var(), hash(copy)) == (2250, Fraction(15375, 2), hash(long_loop()))


def test_a_long_loop_can_be_sampled():
    rolls = long_loop().sample(5, seed=1)
    assert rolls == long_loop().sample(5, seed=1)
    assert len(set(rolls)) > 1
    assert all(abs(roll - 2250) < 600 for roll in rolls)  # about seven standard deviations
