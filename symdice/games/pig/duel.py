"""A solved race between two players.

Only W[i][j], the winning chance at the start of a turn with i points against j, is kept. Ending a turn with n points is
worth 1 - W[j][n], so the advice for any position is one turn of lookahead from that table.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from symdice import display
from symdice.algebra.scalars import Rational
from symdice.arguments import brief, integer_argument, sequence
from symdice.budget import require
from symdice.costs import capped
from symdice.die import Die
from symdice.errors import SymdiceError
from symdice.play import best_play
from symdice.play.model import Moves, Value

Chances: TypeAlias = Sequence[Sequence[Value]]
Position: TypeAlias = Iterable[int]
Move: TypeAlias = int | str


def exact_chances(goal: int, moves: Moves, fresh: tuple[int, ...], progress: bool) -> Chances:
    """W by `best_play`. A state is (player, their bank, the other bank, *rest), and `fresh` is the rest at a new turn.

    The game ends on the turn of the player who has won.
    """
    starts = Die((0, mine, theirs, *fresh) for mine, theirs in itertools.product(range(goal), repeat=2))
    plan = best_play(starts, moves, lambda state: 1 - state[0], turn=lambda state: state[0], progress=progress)
    return [[plan.value_of((0, mine, theirs, *fresh)) for theirs in range(goal)] for mine in range(goal)]


def require_floats(goal: int, mean: Rational, seconds: float, memory: float = 0) -> None:
    """A turn scores about `mean`, and takes `seconds` to solve."""
    turns = 50 + 6 * capped(goal // mean)  # a guess: the solver meters the turns that it really takes
    require("this two-player game", turns * seconds, memory + 100 * capped(goal) ** 2, "Lower the goal")


class Duel:
    """Best play for two, seen by the player to move. Every chance is within `error_bound`, which is 0 for fractions.

    A position is (my bank, their bank), followed in Pig by the turn total, which is 0 if left out.

    >>> from symdice.games.pig import Pig
    >>> duel = Pig(goal=2).duel()
    >>> duel.value, duel.error_bound
    (Fraction(6, 7), 0)
    """

    def __init__(self, chances: Chances, error_bound: float, lookahead: Callable[..., dict[Move, Value]], parts: int):
        self._chances, self._lookahead, self._parts = chances, lookahead, parts
        self.error_bound = error_bound
        self.value = chances[0][0]

    def __repr__(self) -> str:
        chance = f"{self.value} ± {self.error_bound:.2g}" if self.error_bound else display.number(self.value)
        return f"<Duel to {len(self._chances)}: the first player wins with chance {chance}>"

    def move_values(self, position: Position) -> dict[Move, Value]:
        """The winning chance after each move, with best play from then on.

        >>> from symdice.games.pig import Hog
        >>> Hog(goal=3).duel().move_values((2, 2))
        {1: Fraction(6, 7), 2: Fraction(31, 42)}
        """
        expected = f"a position is (my bank, their bank{', turn total' * (self._parts > 2)})"
        if not 2 <= len(numbers := sequence(position, expected)) <= self._parts:
            raise TypeError(f"{expected}, not {brief(position)}")
        mine, theirs, *rest = (integer_argument(points, "each number of a position") for points in numbers)
        if max(mine, theirs) >= len(self._chances):
            raise SymdiceError(f"at {brief(position)} the game is over: the goal is {len(self._chances)}")
        return self._lookahead([1 - chance for chance in self._chances[theirs]], mine, *rest)

    def value_of(self, position: Position) -> Value:
        """The winning chance of the player to move.

        >>> from symdice.games.pig import Pig
        >>> round(Pig(goal=30).duel(tolerance=1e-9).value_of((5, 20, 12)), 4)
        0.5974
        """
        return max(self.move_values(position).values())

    def move(self, position: Position) -> Move:
        """The move of highest value: "roll" or "hold" in Pig, the number of dice in Hog.

        >>> from symdice.games.pig import Pig
        >>> Pig(goal=30).duel(tolerance=1e-9).move((5, 20, 12))
        'roll'
        """
        values = self.move_values(position)
        return max(values, key=values.__getitem__)

    def best_moves(self, position: Position) -> tuple[Move, ...]:
        """Every best move; in floating point, every move that the error bound cannot rule out.

        >>> from symdice.games.pig import Hog
        >>> Hog(goal=3).duel().best_moves((2, 2))
        (1,)
        """
        values = self.move_values(position)
        enough = max(values.values()) - 2 * self.error_bound
        return tuple(move for move, value in values.items() if value >= enough)
