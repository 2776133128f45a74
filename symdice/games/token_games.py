"""Games without choices in which tokens move: Parrondo's game and the race."""

import math
from collections.abc import Iterable
from typing import TypeAlias

from symdice.algebra.scalars import Answer
from symdice.arguments import amount, integer_argument
from symdice.budget import backstop
from symdice.chains import Chain
from symdice.costs import capped
from symdice.die import Die, P, d
from symdice.errors import SymdiceError
from symdice.games.bets import Bet
from symdice.typing import Numeric

Rule: TypeAlias = tuple[Iterable[int], Iterable[int]]


class Parrondo:
    """A token starts `reach` squares from either end; the right end wins and the left loses.

    A rule is the totals that move it right and those that move it left. Game I uses `x` on the middle square, and on
    every second one from there, and `y` on the others; game II swaps them.

    >>> [Parrondo().bet(chance).gain for chance in (1, 0, 0.5)]
    [Fraction(-1, 9), Fraction(-1, 9), Fraction(19, 181)]
    """

    def __init__(
        self, x: Rule = ([11], [2, 4, 12]), y: Rule = ([7, 11], [2, 3, 12]), reach: int = 2, throw: Die | None = None
    ) -> None:
        total = 2 @ d(6) if throw is None else throw

        def step(rule: Rule) -> Die:
            right, left = map(set, rule)
            return total.map(lambda roll: (roll in right) - (roll in left))

        self.x, self.y, self.reach = step(x), step(y), integer_argument(reach, "reach", 1)

    def chain(self, chance: Numeric = 1) -> Chain:
        """The token's square, when before each throw game I is picked with this chance, and otherwise game II."""
        first = amount(chance, "the chance")
        steps = [Die({0: p, 1: 1 - p}).map({0: self.x, 1: self.y}) for p in (first, 1 - first)]
        return Chain(0, lambda square: square + steps[square % 2] if abs(square) < self.reach else None)

    def bet(self, chance: Numeric = 1) -> Bet:
        """The whole game as one bet."""
        return Bet(self.chain(chance).final() / self.reach)


class Race:
    """Two players take turns to add a throw to their scores, and the first to reach the goal wins.

    >>> race = Race(goal=20)
    >>> round(float(race.chance()), 4), round(race.normal_chance(), 4)
    (0.7246, 0.7278)
    """

    def __init__(self, goal: int = 100, throw: Die | None = None) -> None:
        self.goal, self.throw = integer_argument(goal, "the goal", 1), 2 @ d(6) if throw is None else Die(throw)
        if self.throw.support()[0] < 0 or self.throw.mean() == 0:
            raise SymdiceError("in a race, a throw must never go back and must sometimes go forward")

    def turns(self, score: int = 0) -> Die:
        """The die of the turns that it takes from this score."""
        return Chain(score, lambda now: (now + self.throw).clip(high=self.goal) if now < self.goal else None).duration()

    @backstop()
    def chance(self, first: int = 0, second: int = 0) -> Answer:
        """The chance that the player to move wins, from these scores."""
        return P(self.turns(first) <= self.turns(second))

    def normal_chance(self, first: int = 0, second: int = 0) -> float:
        """The normal approximation to `chance`, in which the move is worth half a throw. It has no error bound."""
        mean, needed = self.throw.mean(), 2 * self.goal - first - second
        lead, variance = first - second + mean / 2, 2 * needed * self.throw.var() / mean
        if not variance:
            return float(self.chance(first, second))
        return 0.5 + math.erf(math.sqrt(capped(lead**2 / variance))) / (2 if lead > 0 else -2)
