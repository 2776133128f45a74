"""The dice of backgammon: pips, shots, races and the bear-off, all exact.

A double is played four times. A count of c pips takes at most n rolls exactly when n rolls total c or more, and the
player to move wins a race by needing no more rolls than the opponent. A bear-off position is a tuple of the numbers of
checkers on the points 1, 2, …, 6, with no opposing checker in the way.
"""

import functools
import itertools
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias, cast

from symdice.arguments import brief, integer_argument, sequence
from symdice.budget import require
from symdice.costs import CALL, STEP, capped
from symdice.die import Die, P, d
from symdice.errors import SymdiceError
from symdice.play import best_play
from symdice.pools import Pool
from symdice.typing import DieLike

Position: TypeAlias = tuple[int, ...]
Steps: TypeAlias = tuple[int, ...]


def _steps(dice: Steps) -> Steps:
    return dice * 2 if dice[0] == dice[1] else dice


def roll() -> Die:
    """The steps that a roll allows, ascending: two different ones or four alike.

    >>> roll().pmf((1, 3)), roll().pmf((6, 6, 6, 6))
    (Fraction(1, 18), Fraction(1, 36))
    """
    return Pool(d(6), 2).map(_steps)


def pips() -> Die:
    """The pips of a roll.

    >>> pips().mean()
    Fraction(49, 6)
    """
    return roll().map(sum)


def _distances(given: int | Iterable[int], name: str) -> set[int]:
    return {integer_argument(distance, name, 1) for distance in (given if isinstance(given, Iterable) else [given])}


def hit_chance(distance: int | Iterable[int], blocked: int | Iterable[int] = ()) -> Fraction:
    """The chance that one checker can hit a blot at this distance, or one of several, never landing on `blocked` ones.

    >>> hit_chance(6), hit_chance(6, blocked=[2, 3, 4]), hit_chance([4, 6])
    (Fraction(17, 36), Fraction(13, 36), Fraction(3, 4))
    """
    blots, closed = _distances(distance, "the distance"), _distances(blocked, "a blocked distance")
    if blots & closed:
        raise SymdiceError(f"the point at distance {brief(min(blots & closed))} cannot both hold a blot and be blocked")

    def hits(steps: Steps) -> bool:
        stops = itertools.takewhile(lambda stop: stop not in closed, itertools.accumulate(steps))
        return not blots.isdisjoint(stops)

    return P(roll().map(lambda steps: hits(steps) or hits(steps[::-1])))


def rolls_needed(count: int) -> Die:
    """The number of rolls that cover a pip count, if no pip is wasted.

    >>> rolls_needed(4).probabilities()
    {1: Fraction(17, 18), 2: Fraction(1, 18)}
    """
    count, one_roll = integer_argument(count, "the pip count", 1), pips()
    require("a race of this length", capped(count**3) * STEP / 200)
    least, most = one_roll.support()
    rolls = range(-(-count // most), -(-count // least) + 1)
    done = [0, *(P(n @ one_roll >= count) for n in rolls)]
    return Die({n: after - before for n, (before, after) in zip(rolls, itertools.pairwise(done))})


def race(mover: int, opponent: int) -> Fraction:
    """The chance that the player to move wins a race between these pip counts, if no pip is wasted.

    >>> race(4, 3)
    Fraction(17, 18)
    """
    return P(rolls_needed(mover) <= rolls_needed(opponent))


def _position(checkers: Iterable[int]) -> Position:
    listed = sequence(checkers, "a position is a list of the numbers of checkers on the points 1 to 6")
    counts = tuple(integer_argument(count, "the number of checkers on a point") for count in listed)
    if len(counts) > 6:
        raise SymdiceError(f"a position lists the checkers on at most 6 points, not {len(counts)}")
    if not 1 <= sum(counts) <= 15:
        raise SymdiceError(f"a position has 1 to 15 checkers, not {brief(sum(counts))}")
    return counts + (0,) * (6 - len(counts))


def _positions_ahead(position: Position) -> int:
    """How many positions have, on or beyond every point, no more checkers than this one."""
    ways = [1]  # by the number of checkers on or beyond the point
    for most in itertools.accumulate(reversed(position)):
        ways = [sum(ways[: count + 1]) for count in range(most + 1)]
    return sum(ways)


def _after_step(position: Position, step: int) -> list[Position]:
    """A checker may leave with a step larger than it needs only from the highest occupied point."""
    occupied = [point for point, count in enumerate(position, 1) if count]
    if not occupied:
        return [position]
    return [
        tuple(count - (point == start) + (point == start - step) for point, count in enumerate(position, 1))
        for start in [point for point in occupied if point >= step] or occupied[-1:]
    ]


class _Plays:
    """The positions that a roll can leave. Single steps recur often, and are remembered as long as this object."""

    def __init__(self) -> None:
        self._after_step = functools.cache(_after_step)

    def __call__(self, position: Position, steps: Steps) -> list[Position]:
        results: set[Position] = set()
        for order in {steps, steps[::-1]}:
            reached = {position}
            for step in order:
                reached = {after for before in reached for after in self._after_step(before, step)}
            results |= reached
        return sorted(results)


class BearOff:
    """Bearing off in the fewest rolls on average. `position` counts the checkers on the points 1, 2, …

    >>> ending = BearOff([0, 1, 0, 0, 1])
    >>> ending.mean(), ending.rolls().pmf(1)
    (Fraction(239, 162), Fraction(19, 36))
    """

    def __init__(self, position: Iterable[int], *, progress: bool = False) -> None:
        self.position = _position(position)
        size = _positions_ahead(self.position)
        require("this bear-off", size * 4000 * CALL, size * 50_000, "Use fewer checkers")
        plays, dice = _Plays(), roll()

        def moves(state: tuple[Position, Steps]) -> dict[Position | str, DieLike]:
            board, steps = state
            if steps:
                return {after: (after, ()) for after in plays(board, steps)}
            return {"roll": dice.map(lambda steps: (board, steps))} if any(board) else {}

        def cost(state: tuple[Position, Steps], move: Position | str) -> int:
            return 0 if state[1] else 1

        self._plan = best_play((self.position, ()), moves, cost=cost, minimize=True, progress=progress)

    def __repr__(self) -> str:
        return f"BearOff({list(self.position)})"

    def mean(self) -> Fraction:
        """The mean number of rolls.

        >>> BearOff([0, 0, 0, 0, 0, 1]).mean()
        Fraction(5, 4)
        """
        return cast(Fraction, self._plan.value)

    def rolls(self) -> Die:
        """The number of rolls, when every move is that of `best_move`.

        >>> BearOff([4]).rolls().probabilities()
        {1: Fraction(1, 6), 2: Fraction(5, 6)}
        """
        return self._plan.result()

    def _rolled(self, first: int, second: int) -> tuple[Position, Steps]:
        dice = tuple(sorted(integer_argument(die, "a die", 1) for die in (first, second)))
        if dice[1] > 6:
            raise SymdiceError(f"a die must be at most 6, not {brief(dice[1])}")
        return self.position, _steps(dice)

    def move_values(self, first: int, second: int) -> dict[Position, Fraction]:
        """Each position that this roll can leave, best first, with the mean number of rolls that it still needs.

        >>> BearOff([0, 1, 0, 0, 1]).move_values(1, 2)
        {(0, 0, 0, 1, 0, 0): Fraction(19, 18), (1, 0, 1, 0, 0, 0): Fraction(19, 18), (0, 2, ...): Fraction(23, 18)}
        """
        values = cast(dict[Position, Fraction], self._plan.move_values(self._rolled(first, second)))
        return dict(sorted(values.items(), key=lambda item: item[1]))

    def best_move(self, first: int, second: int) -> Position:
        """The best position to leave with this roll.

        >>> BearOff([0, 0, 0, 1, 1, 1]).best_move(6, 5)
        (0, 0, 0, 1, 0, 0)
        """
        best: Position = self._plan.move(self._rolled(first, second))
        return best


def bear_off_race(mover: Iterable[int], opponent: Iterable[int], *, progress: bool = False) -> Fraction:
    """The chance that the player to move bears off first, when both play to win and there is no cube.

    >>> bear_off_race([4], [4])
    Fraction(31, 36)
    """
    start = _position(mover), _position(opponent)
    size = 2 * _positions_ahead(start[0]) * _positions_ahead(start[1])
    advice = "Use fewer checkers, or compare the two dice `BearOff(...).rolls()`"
    require("this race", size * 2000 * CALL, size * 30_000, advice)
    plays, dice = functools.cache(_Plays()), roll()

    def moves(state: tuple[int, Position, Position, Steps]) -> dict[Position | str, DieLike]:
        player, own, other, steps = state
        if steps:
            return {after: (1 - player, other, after, ()) for after in plays(own, steps)}
        return {"roll": dice.map(lambda steps: (player, own, other, steps))} if any(other) else {}

    # At the end the loser is to move, so that player's number is 1 exactly when player 0 has won.
    plan = best_play((0, *start, ()), moves, lambda state: state[0], turn=lambda state: state[0], progress=progress)
    return cast(Fraction, plan.value)
