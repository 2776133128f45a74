"""Totals that have few values in each state, and rolls from a source that depends on a list."""

from fractions import Fraction

import pytest

from symdice import Deck, Pool, d, exact, observe


@exact
def points_drawn(count):
    pile, points = Deck({1: 3, 2: 2, 5: 2}).shuffle(), 0
    for _ in range(count):
        points += pile.draw()
    return points


@exact
def heads(tosses):
    count = 0
    for _ in range(tosses):
        count += d(2).roll() - 1
    return count


@pytest.mark.parametrize("count", range(1, 8))
def test_a_total_is_the_same_with_few_values_in_a_state_or_many(count):
    assert points_drawn(count) == Deck({1: 3, 2: 2, 5: 2}).deal(count).sum()
    assert heads(count) == count @ (d(2) - 1)


def test_a_short_total_may_be_observed_lost_or_fractional():
    @exact
    def score(unit):
        total = 0
        for _ in range(2):
            face = d(3).roll()
            observe(face != 2)
            total = 0 if face == 1 else 2 * total + unit
        return total

    for unit in (1, Fraction(1, 2)):
        assert score(unit).probabilities() == {0: Fraction(1, 2), unit: Fraction(1, 4), 3 * unit: Fraction(1, 4)}


def test_a_pool_whose_size_comes_from_a_list_gives_each_roll():
    @exact
    def rolled():
        dice = [None] * d(3).roll()
        return Pool(d(4), len(dice)).roll()

    assert rolled() == d(3).map(lambda size: Pool(d(4), size).map(lambda roll: roll))
