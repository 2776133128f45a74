"""A Markov decision process or stochastic game, explored from its start: each state has its options or a payoff."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Final, NamedTuple, Protocol, TypeAlias

from symdice import display
from symdice.algebra.linear.graphs import components
from symdice.algebra.scalars import Rational
from symdice.algebra.state_space import StateSpace
from symdice.arguments import brief, rational
from symdice.budget import check_deadline
from symdice.die import Die
from symdice.engine import Law, part_of
from symdice.errors import SymdiceError
from symdice.typing import DieLike, Face, Numeric

State: TypeAlias = Face  # whatever the user's functions take and give
Move: TypeAlias = Face
Moves: TypeAlias = Callable[[State], Mapping[Move, DieLike] | None]
Payoff: TypeAlias = Callable[[State], Numeric | Die]
Cost: TypeAlias = Numeric | Callable[[State, Move], Numeric]
Turn: TypeAlias = Callable[[State], int]
Value: TypeAlias = Fraction | float  # a float only if a tolerance was given

# A move, the numbers of the states that it leads to, their weights, the total weight, and what it adds to the result.
# Plain tuples of numbers cost the garbage collector nothing, which matters with a million of them.
Option: TypeAlias = tuple[Move, tuple[int, ...], tuple[int, ...], int, Rational]
MOVE: Final = 0
TARGETS: Final = 1


class GameRules(NamedTuple):
    """The arguments of `best_play`."""

    start: DieLike
    moves: Moves
    payoff: Payoff | None
    cost: Cost
    minimize: bool
    turn: Turn | None
    tolerance: float | None

    def gain(self, state: State, move: Move) -> Rational:
        """Return what a move adds to the result: its cost when minimising, and otherwise minus its cost."""
        cost = rational(self.cost(state, move) if callable(self.cost) else self.cost, "a cost")
        return cost if self.minimize else -cost

    def ending(self, state: State) -> Rational | Die:
        """Return the payoff of an ending, as an exact number or a die."""
        payoff = self.payoff(state) if self.payoff else 0
        if self.tolerance is not None and isinstance(payoff, float) and math.isfinite(payoff):
            return Fraction(payoff)  # such as a square root
        return payoff if isinstance(payoff, Die) else rational(payoff, f"the payoff of {brief(state)}")

    def mean_payoff(self, state: State) -> Rational:
        payoff = self.ending(state)
        return rational(payoff.mean(), f"the mean payoff of {brief(state)}") if isinstance(payoff, Die) else payoff

    def maximizes(self, state: State) -> bool:
        """Whether the player to move wants a high result."""
        player = self.turn(state) if self.turn else 0
        if player not in (0, 1):
            raise SymdiceError(f"turn must give 0 or 1, but gives {brief(player)} for {brief(state)}")
        return bool(player) == self.minimize


class GameGraph:
    """The states that a game can reach. By number, each has its `options`, or else one of the `payoffs`.

    `start` is an option that leads to the first states, and `maximizes` says of each state whose turn it is.
    """

    def __init__(self, rules: GameRules, advice: str, seconds_each: float, progress: bool) -> None:
        self.space = StateSpace[State]("a game with this many states", advice, seconds_each)
        self.states = self.space.states
        self.options: list[list[Option]] = []
        self.payoffs: dict[int, Rational] = {}
        self.start = self._option(None, rules.start, 0)
        fixed = None if callable(rules.cost) else rules.gain(None, None)
        for state in display.progress(iter(self.states), "states", shown=progress):  # which grow on the way
            check_deadline()
            moves = rules.moves(state)
            if moves is not None and not isinstance(moves, (dict, Mapping)):
                raise TypeError(f"moves must return a dict from moves to dice of states, not {brief(moves)}")
            if not moves:
                self.payoffs[len(self.options)] = rules.mean_payoff(state)
            options = []
            for move, following in (moves or {}).items():
                options.append(self._option(move, following, rules.gain(state, move) if fixed is None else fixed))
            self.options.append(options)
        self.maximizes = [not rules.minimize] * len(self.states)
        if rules.turn:
            self.maximizes = [i not in self.payoffs and rules.maximizes(state) for i, state in enumerate(self.states)]

    def _option(self, move: Move, following: DieLike, gain: Rational) -> Option:
        if not isinstance(part := part_of(following), Law):
            return move, self.space.numbers([part]), (1,), 1, gain
        if (weight_table := part.weight_table()).symbolic:
            raise SymdiceError("best play needs numbers for the weights; put them in first, with .subs")
        counts = weight_table.counts("best play")
        weights = tuple(counts.values())
        return move, self.space.numbers(counts), weights, sum(weights), gain

    def stages(self) -> list[list[int]]:
        """Return the strongly connected components of the states, each after all that it leads to."""
        return list(components([[j for option in options for j in option[TARGETS]] for options in self.options]))

    def proper_policy(self, stage: list[int]) -> dict[int, int]:
        """Return the index of an option for each state of a stage, by which it is sure to be left, or else raise."""
        inside, choices = set(stage), {}
        leading: dict[int, list[tuple[int, int]]] = {}
        for i in stage:
            for index, option in enumerate(self.options[i]):
                for j in option[TARGETS]:
                    leading.setdefault(j if j in inside else -1, []).append((i, index))
        reached = [-1]
        for j in reached:  # which grows on the way
            for i, index in leading.get(j, ()):
                if i not in choices:
                    choices[i] = index
                    reached.append(i)
        if len(choices) < len(stage):
            raise SymdiceError(
                f"from the state {brief(self.states[stage[0]])} the game never ends, however it is played"
            )
        return choices


class Solution(Protocol):
    """The mean results under best play, each to within `error_bound`."""

    model: GameGraph
    choices: dict[int, int]  # for each state that is no ending, the index of its option
    error_bound: float

    def value(self, state: int) -> Value: ...
    def worth(self, option: Option) -> Value: ...
