"""Yahtzee.

The whole solitaire game, checked against its known mean and standard deviation.
"""

from benchmarks.harness import Case
from symdice.games.yahtzee import Solitaire, best_chance


def mean():
    assert round(Solitaire().mean(), 4) == 254.5896


def statistics():
    game = Solitaire()
    assert round(game.std(), 2) == 59.61
    assert abs(sum(game.box_means().values()) - game.mean()) < 1e-9


CASES = [
    Case("the whole game: mean and advice", mean, goal=60),
    Case("the whole game, with box means and variance", statistics, goal=60),
    Case("five alike in three rolls, exactly", lambda: best_chance("yahtzee"), goal=1),
]
