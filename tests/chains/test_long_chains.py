"""Chains with many states, or with no end to them, are answered or refused."""

import sys
from fractions import Fraction

import pytest
from sympy.abc import N, k

from symdice import Chain, Die, P, Pool, d, limits
from tests.helpers import REFUSAL, coin, run
from tests.laws.test_substitution import DEEP

HALF = Fraction(1, 2)


def attack():
    return d(20).map(lambda roll: 2 @ d(8) + 3 if roll == 20 else d(8) + 3 if roll >= 10 else 0)


def fight(hit_points, blow):
    return Chain(hit_points, lambda health: health - blow if health > 0 else None)


def test_the_median_of_a_long_fight():
    assert fight(100, attack()).duration().median() == 23


@pytest.mark.parametrize(
    ("hit_points", "blow"), [(300, attack), (120, lambda: d(6) - 1), (80, lambda: d(3) * coin(HALF))]
)
def test_a_long_fight_is_over_when_the_blows_add_up(hit_points, blow):
    rounds = fight(hit_points, blow()).duration()
    median = rounds.median()
    before, by_then = (P(count @ blow() >= hit_points) for count in (median - 1, median))
    assert before < HALF <= by_then
    assert (rounds.cdf(median), rounds.pmf(median)) == (by_then, by_then - before)


@pytest.mark.parametrize(("start", "goal"), [(k, N), (k, 10), (1, N)])
def test_ruin_with_symbolic_walls_points_to_walk(start, goal):
    with pytest.raises(REFUSAL, match="Walk"), limits(seconds=2):
        Chain(start, lambda stake: None if stake in (0, goal) else stake + Die([-1, 1])).final()


BRANCHING = """
import resource
from symdice import Chain, Die, TooLarge, limits
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
try:
    with limits({limits}):
        Chain(1, lambda alive: None if alive == 0 else alive @ Die({children})).{question}
except TooLarge:
    print("too large")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="limits the memory of a process")
@pytest.mark.parametrize(
    ("children", "question", "allowed"),
    [
        ({0: 1, 1: 1, 2: 2}, "final()", "" if DEEP else "seconds=0.5"),
        ({0: 1, 3: 1}, "duration().mean()", "seconds=2" if DEEP else "seconds=0.5"),
        ({0: 2, 1: 1, 2: 1}, "after(60).mean()", "seconds=2" if DEEP else "seconds=0.5"),
    ],
)
def test_a_branching_chain_is_too_large(children, question, allowed):
    assert run(BRANCHING.format(children=children, question=question, limits=allowed)) == "too large"


def test_the_slowest_of_several_fights():
    rounds = fight(100, attack()).duration()
    assert float(Pool(rounds, 4).highest().mean()) == pytest.approx(sum(1 - rounds.cdf(t) ** 4.0 for t in range(200)))
