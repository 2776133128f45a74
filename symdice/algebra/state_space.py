"""The states that a process can reach, numbered 0, 1, 2, … as they are met.

A loop over `states` that numbers the successors of each is a breadth-first search, since the list grows on the way.
"""

import sys
from collections.abc import Iterable
from typing import TypeVar

from symdice.budget import Meter
from symdice.costs import CALL

State = TypeVar("State")

_LINKS_CHARGED_AT_ONCE = 2000
_STATES_CHARGED_AT_ONCE = 50


class Numbering(dict[State, int]):
    """The number of each state. A new state gets the next number when it is looked up; `states` is the inverse."""

    def __init__(self, first: Iterable[State] = ()) -> None:
        self.states = list(first)
        self.update((state, number) for number, state in enumerate(self.states))

    def __missing__(self, state: State) -> int:
        number = self[state] = len(self.states)
        self.states.append(state)
        return number


class StateSpace(Numbering[State]):
    """A numbering that raises `TooLarge`, with this subject and advice, once its states and links pass the limits."""

    def __init__(self, what: str, advice: str = "", seconds_each: float = 150 * CALL) -> None:
        super().__init__()
        self._meter, self._seconds_each, self._memory = Meter(what, advice), seconds_each, 0.0
        self._charged = self._links = 0

    def numbers(self, successors: Iterable[State], bits: float = 0) -> tuple[int, ...]:
        """Return the numbers of one state's successors, whose weights are `bits` long, and charge for the links."""
        row = tuple(map(self.__getitem__, successors))
        self._links += len(row) * (1 + int(bits) // 300)
        new = len(self) - self._charged
        if self._links > _LINKS_CHARGED_AT_ONCE or new > _STATES_CHARGED_AT_ONCE:
            self._memory += new * (600 + 4 * sys.getsizeof(self.states[-1])) + self._links * 250
            self._meter.charge((new + self._links / 20) * self._seconds_each, self._memory)
            self._charged, self._links = len(self), 0
        return row
