"""Three games of choice, each a model for `best_play`."""

from symdice.arguments import integer_argument
from symdice.die import Die, d
from symdice.errors import SymdiceError
from symdice.games.bets import Prizes
from symdice.play import Plan, best_play
from symdice.pools import Pool
from symdice.typing import DieLike, Face


def maximization(dice: int = 5, die: Die | None = None) -> Plan:
    """Throw the dice, freeze at least one, and throw the rest again, for the greatest total.

    A state is a number of dice to throw, or their ascending roll; a move is the highest faces, to be frozen.

    >>> plan = maximization(3)
    >>> plan.value, plan.move((4, 5, 6))
    (Fraction(13049, 972), (4, 5, 6))
    """

    def moves(state: int | tuple[int, ...]) -> dict[tuple[int, ...], int | Die]:
        if isinstance(state, tuple):
            return {state[thrown:]: thrown for thrown in range(len(state))}
        return {(): Pool(d(6) if die is None else die, state).map(tuple)} if state else {}

    return best_play(integer_argument(dice, "the number of dice"), moves, cost=lambda state, frozen: -sum(frozen))


def roller_coaster(prizes: Prizes | None = None, throw: Die | None = None) -> Plan:
    """Call each next total "higher" or "lower"; a miss or a tie loses the stake of 1.

    `prizes` maps a number of right calls to the net gain on which one may "stop"; the last ends the game.
    A state is (right calls, the last total), or the net result.

    >>> plan = roller_coaster()
    >>> round(float(plan.value), 4), plan.move((4, 3)), plan.move((4, 4))
    (-0.1944, 'higher', 'stop')
    """
    gains: Prizes = {4: 3, 6: 6, 8: 12, 10: 29} if prizes is None else prizes
    total = 2 @ d(6) if throw is None else throw
    if not gains:
        raise SymdiceError("the game needs at least one prize")
    longest = max(integer_argument(calls, "a number of calls") for calls in gains)

    def moves(state: DieLike) -> dict[str, DieLike]:
        if not isinstance(state, tuple):
            return {}
        calls, last = state
        stop: dict[str, Face] = {"stop": gains[calls]} if calls in gains else {}
        if calls == longest:
            return stop
        return stop | {
            "higher": total.map(lambda new: (calls + 1, new) if new > last else -1),
            "lower": total.map(lambda new: (calls + 1, new) if new < last else -1),
        }

    return best_play(total.map(lambda first: (0, first)), moves, payoff=lambda net: net)


def turn_the_die(goal: int, faces: int = 6) -> Plan:
    """Player 0 throws a die; then each in turn tips it to a face that is neither on top nor opposite.

    Every top face is added to one total. Hitting the goal wins and passing it loses. The value is player 0's chance.
    A state is (the total, the top face, the player to move), and a move is the new top face.

    >>> turn_the_die(31).value, turn_the_die(31).best_moves((10, 6, 0))
    (Fraction(1, 6), (3, 4))
    """
    goal, faces = integer_argument(goal, "the goal", 1), integer_argument(faces, "the number of faces", 3)

    def moves(state: tuple[int, int, int]) -> dict[int, tuple[int, int, int]]:
        total, top, player = state
        reachable = (face for face in range(1, faces + 1) if face not in (top, faces + 1 - top) and total < goal)
        return {face: (total + face, face, 1 - player) for face in reachable}

    def payoff(state: tuple[int, int, int]) -> int:
        total, _, player = state
        return player if total == goal else 1 - player

    return best_play(d(faces).map(lambda face: (face, face, 1)), moves, payoff, turn=lambda state: state[2])
