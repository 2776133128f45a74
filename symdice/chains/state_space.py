"""The states that a process can reach, numbered as they are met."""

import sys
from collections.abc import Iterable

from symdice.budget import Meter
from symdice.costs import CALL
from symdice.engine import outcomes

Operand = outcomes.Operand


class Numbering:
    """Gives each state a number, and stops a process that has too many."""

    def __init__(self, what: str, advice: str, seconds_each: float = 150 * CALL) -> None:
        self.states: list[Operand] = []
        self.numbers: dict[Operand, int] = {}
        self.meter, self.seconds_each, self.memory = Meter(what, advice), seconds_each, 0.0
        self._charged = self._links = 0

    def number(self, reached: Iterable[Operand], bits: float = 0) -> tuple[int, ...]:
        """`bits` is the length of the weights with which they are reached."""
        numbers, states, row = self.numbers, self.states, []
        for state in reached:
            row.append(number := numbers.setdefault(state, len(states)))
            if number == len(states):
                states.append(state)
        self._links += len(row) * (1 + int(bits) // 300)
        if self._links > 2000 or len(states) - self._charged > 50:
            new = len(states) - self._charged
            self.memory += new * (600 + 4 * sys.getsizeof(states[-1])) + self._links * 250
            self.meter.charge((new + self._links / 20) * self.seconds_each, self.memory)
            self._charged, self._links = len(states), 0
        return tuple(row)
