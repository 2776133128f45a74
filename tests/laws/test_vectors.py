"""Dice of vectors, whose components add, compare and clip one by one."""

from fractions import Fraction

import pytest

from symdice import Die, P, d
from tests.helpers import REFUSAL

HALF = Fraction(1, 2)


def test_a_component_of_a_million_vector_dice_needs_no_table():
    boost = Die([(0, 0), (0, 0), (1, 0), (1, 1), (0, 2), (0, 1)])
    roll = 10**6 @ boost
    assert roll.marginal(0).mean() == Fraction(10**6, 3)
    assert roll.marginal(1).var() == Fraction(5 * 10**6, 9)
    assert (roll + Die([(1, 0), (2, 0)])).marginal(0).mean() == Fraction(10**6, 3) + Fraction(3, 2)


@pytest.mark.parametrize(
    "question",
    [
        lambda: P(Die([(2, -3)]) >= (1, 1)),
        lambda: Die([(0, 5), (2, 2)]).cdf((1, 1)),
        lambda: P(Die([(2, -3)]) > Die([(1, 1), (0, 0)])),
    ],
    ids=["at least", "cdf", "two dice"],
)
def test_vectors_are_not_compared_in_dictionary_order(question):
    with pytest.raises(REFUSAL):
        question()


def test_vectors_are_clipped_by_component():
    die = Die([(2, -3), (0, 5)])
    assert (die.clip(low=(1, 1)), die.clip(high=1)) == (Die([(2, 1), (1, 5)]), Die([(1, -3), (0, 1)]))


def test_vectors_are_compared_where_both_orders_agree():
    assert P(Die([(2, 3), (0, 0)]) >= (1, 1)) == HALF


def test_cov_of_two_dice_says_what_works():
    with pytest.raises(TypeError, match="components"):
        d(6).cov(d(6))
