"""One turn of Yahtzee, exactly.

The state is (dice, rerolls left). A move keeps some of the dice, and the others are rolled. Many rolls can keep the
same dice, so the kept dice are a state of their own, whose only move is to roll.
"""

import functools
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias, Unpack, cast

from symdice.budget import require
from symdice.costs import CALL, capped
from symdice.die import Die, d
from symdice.games.yahtzee.score_card import Faces, RuleKeywords, Rules, box_named, fits, keeps
from symdice.play import Plan, best_play
from symdice.pools import Pool
from symdice.pools.urns import multisets
from symdice.typing import DieLike, Numeric

Goal: TypeAlias = str | Callable[[Faces], Numeric | Die]


def _require_turn(game: Rules) -> None:
    """A kept hand with the dice rolled beside it is one multiset of twice as many faces."""
    links, stages = multisets(2 * game.faces, game.dice), capped(game.rerolls)
    require("this turn", links * (2 + stages * (5 + stages / 50)) * CALL, links * stages * 100)


def best_turn(goal: Goal, roll: Iterable[int] | None = None, **rules: Unpack[RuleKeywords]) -> Plan:
    """The plan with the best mean score in a box, or the best mean of a function of the ascending roll.

    Its states are (roll, rerolls left) and its moves the dice to keep. With `roll`, the first roll is already made.

    >>> plan = best_turn("chance")
    >>> plan.move(((1, 3, 4, 5, 6), 2)), plan.move(((1, 3, 4, 5, 6), 1))
    ((5, 6), (4, 5, 6))
    """
    game = Rules(**rules)
    score = goal if callable(goal) else functools.partial(game.score, box_named(goal))
    _require_turn(game)
    choices = functools.cache(keeps)

    @functools.cache
    def fresh(count: int) -> Die:
        return Pool(d(game.faces), count).map(tuple)

    def rolled(kept: Faces, left: int) -> Die:
        return fresh(game.dice - len(kept)).map(lambda new: (tuple(sorted(kept + new)), left))

    def moves(state: tuple[Faces, int]) -> dict[Faces | str, DieLike]:
        dice, left = state
        if len(dice) < game.dice:
            return {"roll": rolled(dice, left)}
        return {kept: (kept, left - 1) for kept in choices(dice)} if left else {}

    start = rolled((), game.rerolls) if roll is None else (game.read(roll), game.rerolls)
    return best_play(start, moves, lambda state: score(state[0]))


def best_mean(goal: Goal, roll: Iterable[int] | None = None, **rules: Unpack[RuleKeywords]) -> Fraction:
    """The best mean score of one turn in a box, or by a function of the ascending roll.

    >>> best_mean("chance"), best_mean(max, dice=1, rerolls=1)
    (Fraction(70, 3), Fraction(17, 4))
    """
    return cast(Fraction, best_turn(goal, roll, **rules).value)


def best_chance(
    goal: str | Callable[[Faces], object], roll: Iterable[int] | None = None, **rules: Unpack[RuleKeywords]
) -> Fraction:
    """The best chance that one turn ends with the pattern of a box, or passes a test of the ascending roll.

    >>> best_chance("yahtzee")
    Fraction(347897, 7558272)
    >>> best_chance("large straight", roll=[2, 3, 4, 5, 5], rerolls=1)
    Fraction(1, 3)
    """
    test = goal if callable(goal) else functools.partial(fits, box_named(goal))
    return best_mean(lambda faces: 1 if test(faces) else 0, roll, **rules)
