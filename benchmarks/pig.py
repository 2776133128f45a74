"""Pig and Hog.

The peer is value iteration in plain Python over all 505,000 positions, in place and from the end of the game backwards,
until no value moves by 1e-9. symdice is asked for a proved error of at most 1e-9. The answers must agree to 7 places.
"""

from benchmarks.harness import Case
from symdice.games.pig import Hog, Pig


def value_iteration(goal, tolerance):
    # win[i][j][k]: i banked against j, with a turn total of k; six places past the goal are won already.
    win = [[[0.0] * (goal - i) + [1.0] * 6 for _ in range(goal)] for i in range(goal)]
    change = 1
    while change > tolerance:
        change = 0
        for i in reversed(range(goal)):
            for j in reversed(range(goal)):
                row, theirs = win[i][j], win[j]
                bust = 1 - theirs[i][0]
                for k in reversed(range(goal - i)):
                    value = (bust + sum(row[k + 2 : k + 7])) / 6
                    if k:
                        value = max(value, 1 - theirs[i + k][0])
                    change = max(change, abs(value - row[k]))
                    row[k] = value
    return win[0][0][0]


CASES = [
    Case(
        "two-player Pig to 100",
        lambda: Pig().duel(tolerance=1e-9).value,
        "plain Python",
        lambda: value_iteration(100, 1e-9),
        20,
        lambda chance: round(chance, 7),
    ),
    Case("two-player Pig to 100, two dice", lambda: Pig(dice=2).duel(tolerance=1e-9).value, goal=3),
    Case("solitaire Pig to 100, exact", lambda: Pig().solitaire().value, goal=3),
    Case("two-player Hog to 100", lambda: Hog().duel(tolerance=1e-9).value, goal=3),
]
