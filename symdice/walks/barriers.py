"""What a random walk is made of: its step, its start and its absorbing barriers."""

import math
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeAlias

from symdice import symbolic
from symdice.algebra.scalars import Formula, exact, is_sympy
from symdice.arguments import integer_argument
from symdice.die import Die
from symdice.engine import Change, Law, die_of, negate, outcomes
from symdice.errors import SymdiceError

Position: TypeAlias = int | Formula
Barrier: TypeAlias = outcomes.Operand  # a position, or None where the walk has no barrier


class WalkSpec(NamedTuple):
    """A walk adds rolls of `step` to `start`, and ends at or below `low`, or at or above `high`."""

    step: Law
    start: Position
    low: Barrier
    high: Barrier

    def __repr__(self) -> str:
        barriers = (f", {name}={at}" for name, at in (("low", self.low), ("high", self.high)) if at is not None)
        return f"Walk({self.step.describe()}, {self.start}{''.join(barriers)})"

    @property
    def has_symbolic_positions(self) -> bool:
        return any(map(is_sympy, self[1:]))

    @property
    def distance(self) -> outcomes.Operand:
        """The distance from the start up to the high barrier."""
        gap = self.high - self.start
        return exact(symbolic.expanded(gap)) if is_sympy(gap) else gap

    def gaps(self, position: Position) -> list[Position]:
        """Return how far inside each barrier the position lies. A gap is 0 on its barrier, and negative beyond it."""
        pairs = (self.low, position), (position, self.high)
        return [exact(upper - lower) for lower, upper in pairs if lower is not None and upper is not None]

    def absorbs(self, position: Position) -> bool:
        """Whether the position is known to be on or beyond a barrier."""
        return any(isinstance(gap, int) and gap <= 0 for gap in self.gaps(position))

    def reachable_barriers(self) -> tuple[bool, bool]:
        """Return whether the low barrier may end the walk, and whether the high one may."""
        step, start, low, high = self
        least, most = step.bounds()
        has_low = low is not None and (is_sympy(exact(start - low)) or bool(is_sympy(least) or least < 0))
        has_high = high is not None and (is_sympy(exact(high - start)) or bool(is_sympy(most) or most > 0))
        return has_low, has_high

    def mirrored(self) -> "WalkSpec":
        """Return the walk of the negatives, whose high barrier is the image of this one's low barrier."""
        low, high = (None if barrier is None else -barrier for barrier in (self.high, self.low))
        return WalkSpec(negate(self.step), -self.start, low, high)

    def changed(self, change: Change) -> "WalkSpec":
        """Return the walk with values for its symbols, which are checked as a user's arguments are."""
        return checked_spec(change.law(self.step), *(position and change.number(position) for position in self[1:]))


def checked_position(value: object, name: str) -> Position:
    """Return the argument called `name` as an int, or as a formula that has symbols."""
    if is_sympy(value := exact(value)) and symbolic.free_symbols(value):
        return value
    return integer_argument(value, name, None)


def _checked_barrier(value: object, name: str, infinity: float) -> Barrier:
    is_absent = value is None or (not isinstance(value, Die) and value == infinity)
    return None if is_absent else checked_position(value, name)


def checked_spec(step: Law, start: object, low: object = None, high: object = None) -> WalkSpec:
    """Return the walk of these arguments, or raise unless it moves on the integers and its barriers are in order."""
    if not step.is_integer_valued or (step.symbolic_outcomes and not step.has_symbolic_size):
        raise SymdiceError(f"the outcomes of the step must be integers, unlike those of {die_of(step)!r}")
    position = checked_position(start, "start")
    spec = WalkSpec(step, position, _checked_barrier(low, "low", -math.inf), _checked_barrier(high, "high", math.inf))
    if isinstance(spec.low, int) and isinstance(spec.high, int) and spec.low >= spec.high:
        raise SymdiceError(f"low must be less than high, unlike {low} and {high}")
    return spec


class WalkLaw(Law):
    """The law of an answer about a walk. `again` asks the question anew once the symbols have values."""

    def __init__(self, spec: WalkSpec, again: Callable[[Change], Law]) -> None:
        self.spec, self.again = spec, again
        self._stands_on([spec.step])
        self.symbolic |= spec.has_symbolic_positions
        self.has_symbolic_size |= spec.has_symbolic_positions

    def details(self) -> Hashable:
        return self.spec[1:], getattr(self.again, "args", ())[1:]  # the positions, and the question

    def rebuilt(self, change: Change) -> Law:
        return self.again(change)
