"""The dice of backgammon against plain recursion over the 36 rolls."""

import functools
import itertools
from fractions import Fraction

import pytest

from symdice.die import P
from symdice.errors import SymdiceError, TooLarge
from symdice.games.backgammon import BearOff, bear_off_race, hit_chance, pips, race, rolls_needed

ROLLS = [(a, b) * (1 + (a == b)) for a, b in itertools.product(range(1, 7), repeat=2)]


def test_pips():
    assert pips().faces() == tuple(sorted(map(sum, ROLLS)))


def test_the_table_of_shots():
    shots = dict(enumerate([11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3], 1)) | dict.fromkeys([15, 16, 18, 20, 24], 1)
    assert [36 * hit_chance(distance) for distance in range(1, 26)] == [shots.get(n, 0) for n in range(1, 26)]


@pytest.mark.parametrize("blocked", [(1,), (2, 4), (3, 5, 6), (1, 2, 3, 4, 5, 6)])
def test_blocked_shots(blocked):
    def reaches(at, steps, blot):
        onward = (reaches(at + step, steps[:i] + steps[i + 1 :], blot) for i, step in enumerate(steps))
        return at == blot or (at not in blocked and any(onward))

    for blot in set(range(1, 25)) - set(blocked):
        assert 36 * hit_chance(blot, blocked) == sum(reaches(0, steps, blot) for steps in ROLLS)


def test_races():
    @functools.cache
    def wins(mover, other):
        return Fraction(sum(1 if sum(steps) >= mover else 1 - wins(other, mover - sum(steps)) for steps in ROLLS), 36)

    for counts in [(1, 1), (3, 50), (24, 3), (25, 1), (20, 20), (37, 30)]:
        assert race(*counts) == wins(*counts)


@functools.cache
def plays(points, steps):
    """The positions after a roll, with a position written as the point of each checker."""
    if not points or not steps:
        return {points}
    return {
        result
        for i, step in enumerate(steps)
        for j, point in enumerate(points)
        if point >= step or point == max(points)
        for result in plays(
            tuple(sorted(p for p in (*points[:j], point - step, *points[j + 1 :]) if p > 0)), steps[:i] + steps[i + 1 :]
        )
    }


def counted(points):
    return tuple(points.count(point) for point in range(1, 7))


@functools.cache
def mean_rolls(points):
    return 1 + Fraction(sum(min(map(mean_rolls, plays(points, steps))) for steps in ROLLS), 36) if points else 0


@functools.cache
def mover_wins(own, other):
    return Fraction(sum(max(1 - mover_wins(other, to) for to in plays(own, s)) for s in ROLLS), 36) if other else 0


@pytest.mark.parametrize("points", [(1,), (6,), (2, 5), (1, 1, 4, 6), (2, 3, 3, 5, 5)])
def test_bearing_off(points):
    ending = BearOff(counted(points))
    assert ending.mean() == ending.rolls().mean() == mean_rolls(points)
    for steps in ROLLS:
        truth = {counted(after): mean_rolls(after) for after in plays(points, steps)}
        assert ending.move_values(*steps[:2]) == truth
        assert truth[ending.best_move(*steps[:2])] == min(truth.values())


@pytest.mark.parametrize(("own", "other"), [((6,), (1,)), ((2, 5), (3, 3)), ((1, 4, 5), (2, 2, 3))])
def test_bear_off_races(own, other):
    assert bear_off_race(counted(own), counted(other)) == mover_wins(own, other)


def test_one_checker_wastes_no_pip():
    assert BearOff(counted((6,))).rolls() == rolls_needed(6)
    assert bear_off_race(counted((6,)), counted((5,))) == P(rolls_needed(6) <= rolls_needed(5))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: hit_chance(0), SymdiceError, "distance"),
        (lambda: hit_chance(4, [4]), SymdiceError, "blocked"),
        (lambda: race(0, 5), SymdiceError, "pip count"),
        (lambda: race(10**400, 5), TooLarge, "race"),
        (lambda: BearOff({6: 2}), TypeError, "list"),
        (lambda: BearOff([1] * 7), SymdiceError, "6 points"),
        (lambda: BearOff([16]), SymdiceError, "15 checkers"),
        (lambda: BearOff([1, -1]), SymdiceError, "checkers on a point"),
        (lambda: BearOff([1]).best_move(1, 7), SymdiceError, "at most 6"),
        (lambda: BearOff([0, 0, 0, 0, 0, 15]), TooLarge, "fewer"),
        (lambda: bear_off_race([2] * 6, [2] * 6), TooLarge, "fewer"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
