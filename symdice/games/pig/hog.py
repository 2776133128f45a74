"""Hog: a turn is one throw of as many dice as you like, and scores nothing if any shows a bad face.

If a die is safe with chance p, the mean score of n dice is proportional to n·pⁿ, which grows while n < p/(1 - p).
Dice beyond those that are sure to reach the goal only add risk, so a race has finitely many moves worth trying.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from operator import mul

from symdice.arguments import integer_argument, tolerance_of
from symdice.budget import require
from symdice.caching import cached
from symdice.costs import BIT, CALL, STEP, capped
from symdice.die import Die
from symdice.games.pig.busting import IN_FLOATS, Faces, Score, split_faces
from symdice.games.pig.duel import Chances, Duel, Move, exact_chances, require_floats
from symdice.play import Plan, best_play
from symdice.play.model import Value
from symdice.typing import FaceTest


class Hog:
    """Throw up to `most` (any number of) copies of `die` (a d6); each face scores `score(face)` (itself).

    If any die shows `bust` (a face, faces or a test), the turn scores 0.

    >>> Hog().best_counts(), Hog().turn(5).mean()
    ((5, 6), Fraction(15625, 1944))
    """

    def __init__(
        self,
        die: Faces | None = None,
        most: int | None = None,
        *,
        goal: int = 100,
        bust: FaceTest = 1,
        score: Score | None = None,
    ) -> None:
        self.goal = integer_argument(goal, "goal", 1)
        self.most = None if most is None else integer_argument(most, "most", 1)
        self._safe, self._points = split_faces(die, bust, score)
        self._least: int = self._points.support()[0]

    def __repr__(self) -> str:
        return f"<Hog to {self.goal}>"

    def turn(self, dice: int) -> Die:
        """The score of one throw of this many dice.

        >>> Hog().turn(2).pmf(0)
        Fraction(11, 36)
        """
        dice = integer_argument(dice, "dice", 1)
        require("a throw of this many dice", capped(dice) ** 2 * STEP / 10)
        safe = self._safe**dice
        return Die({True: safe, False: 1 - safe}).map(lambda scores: dice @ self._points if scores else 0)

    def best_counts(self) -> tuple[int, ...]:
        """The numbers of dice that give one turn its highest mean.

        >>> Hog(bust=[1, 2]).best_counts(), Hog(most=3).best_counts()
        ((2, 3), (3,))
        """
        peak = self._safe / (1 - self._safe)
        counts = {math.ceil(peak), math.floor(peak) + 1}
        return tuple(sorted({min(count, self.most or count) for count in counts}))

    def _enough(self, need: int) -> int:
        """The most dice worth throwing for this many points."""
        sure = -(-need // self._least)
        return min(sure, self.most or sure)

    @cached
    def _throws(self) -> dict[int, Die]:
        most = self._enough(self.goal)
        require("every throw of this game", capped(most) ** 2 * 10 * CALL, advice="Lower the goal or most")
        return {dice: self.turn(dice).clip(high=self.goal) for dice in range(1, most + 1)}

    def moves(self, bank: int) -> dict[int, Die]:
        """The rules: for each number of dice worth throwing, the die of the next bank, which stops at the goal.

        >>> Hog().moves(98)
        {1: Die({98: 1, 100: 5})}
        """
        counts = range(1, self._enough(self.goal - integer_argument(bank, "bank")) + 1)
        return {dice: (bank + self._throws[dice]).clip(high=self.goal) for dice in counts}

    def solitaire(self, *, tolerance: float | None = None, progress: bool = False) -> Plan:
        """The plan that reaches the goal in the fewest turns on average. A state is the bank.

        >>> plan = Hog(goal=10).solitaire()
        >>> plan.move(0), plan.value_of(8)
        (3, Fraction(6, 5))
        """
        _require_solitaire(self.goal, self._enough(self.goal), exactly=tolerance is None)
        return best_play(0, self.moves, cost=1, minimize=True, tolerance=tolerance, progress=progress)

    def duel(self, *, tolerance: float | None = None, progress: bool = False) -> Duel:
        """Best play for two who take turns; the first to the goal wins. Fractions suit goals up to about 50.

        >>> duel = Hog().duel(tolerance=1e-8)
        >>> round(duel.value, 7), duel.move((0, 0))
        (0.5298654, 6)
        """
        most = self._enough(self.goal)
        if tolerance is None:
            require("two-player Hog in fractions", _exact_duel_seconds(self.goal, most), advice=IN_FLOATS)
            chances = exact_chances(self.goal, self._duel_moves, (), progress)
            return Duel(chances, 0, partial(_lookahead, self._rows()), 2)
        tolerance, seconds = tolerance_of(tolerance), _turn_seconds(self.goal, most)
        mean = self._points.mean() * self._safe * (Fraction(min(self.best_counts()[0], self.goal), 3) + 1)
        require_floats(self.goal, mean, seconds)
        from symdice.games.pig import bracket  # loads numpy

        rows = [list(map(float, row)) for row in self._rows()]
        chances, error = bracket.solve(bracket.hog_turn(self.goal, rows), self.goal, tolerance, seconds, progress)
        return Duel(chances, error, partial(_lookahead, rows), 2)

    def _duel_moves(self, state: tuple[int, int, int]) -> dict[int, Die]:
        player, mine, theirs = state

        def seated(bank: int) -> tuple[int, int, int]:
            return (player, bank, 0) if bank == self.goal else (1 - player, theirs, bank)

        return {dice: banks.map(seated) for dice, banks in self.moves(mine).items()}

    def _rows(self) -> Chances:
        """For each number of dice, the chances of scoring 0, 1, …, goal."""
        tables = (throw.probabilities() for throw in self._throws.values())
        return [[table.get(score, Fraction(0)) for score in range(self.goal + 1)] for table in tables]


def _lookahead(rows: Chances, after: Sequence[Value], bank: int) -> dict[Move, Value]:
    """The value of each number of dice, if ending the turn with n points is worth after[n]."""
    worth = [*after[bank:], *[1] * (bank + 1)]
    return {dice: sum(map(mul, row, worth)) for dice, row in enumerate(rows, 1)}


def _require_solitaire(goal: int, dice: int, *, exactly: bool) -> None:
    links = capped(dice * goal**2) / 6
    if exactly:
        require("solitaire Hog in fractions", links * (3 * CALL + capped(goal**2) * 7 * BIT), advice=IN_FLOATS)
    else:
        require("solitaire Hog", links * 4 * CALL, links * 100, "Lower the goal")


def _exact_duel_seconds(goal: int, dice: int) -> float:
    return capped(dice * goal**3) * (2 * CALL + capped(goal**4) * BIT / 50)


def _turn_seconds(goal: int, dice: int) -> float:
    """One turn from every position, in numpy."""
    return capped(goal) * 20 * CALL + capped(dice * goal**3) * STEP / 2500
