"""The states that a process can reach, numbered, and the numbers in which their chances are held."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from symdice.budget import Meter
from symdice.die.law import quotient
from symdice.errors import SymdiceError
from symdice.series.linear import quick_ratio
from symdice.series.scalars import Exact, fraction


class Numbering:
    """Gives each state a number, and stops a process that has too many."""

    def __init__(self, what: str, advice: str, seconds_each: float = 1.5e-4) -> None:
        self.states: list[Any] = []
        self.numbers: dict[Any, int] = {}
        self.meter, self.seconds_each, self.memory = Meter(what, advice), seconds_each, 0
        self._charged = self._links = 0

    def number(self, reached: Iterable[Any]) -> tuple[int, ...]:
        numbers, states, row = self.numbers, self.states, []
        for state in reached:
            row.append(number := numbers.setdefault(state, len(states)))
            if number == len(states):
                states.append(state)
        self._links += len(row)
        if self._links > 2000 or len(states) - self._charged > 50:
            new = len(states) - self._charged
            self.memory += new * (600 + 4 * sys.getsizeof(states[-1])) + self._links * 250
            self.meter.charge((new + self._links / 20) * self.seconds_each, self.memory)
            self._charged, self._links = len(states), 0
        return tuple(row)


def chance_of(weight: Any, total: Any) -> Any:
    return quick_ratio(weight, total) if type(weight) is type(total) is int else quotient(weight, total)


class Field:
    """FLINT's rationals or, where there are symbols, sympy's fractions of polynomials, which cancel as they go."""

    def __init__(self, rows: Iterable[dict[int, Any]], symbolic: bool) -> None:
        """Converts the rows in place."""
        self.symbolic = symbolic
        self.repeat: Callable[[Any], Any] | None = None
        self.zero, self.one = quick_ratio(0, 1), quick_ratio(1, 1)
        if symbolic:
            from sympy import Dummy, sfield

            from symdice.symbolic import expression

            places = [(row, j) for row in rows for j in row]
            field, elements = sfield([expression(plain_number(row[j])) for row, j in places] + [Dummy()])
            for (row, j), element in zip(places, elements):
                row[j] = element
            self.zero, self.one, self.repeat = field.zero, field.one, _repeated

    def answer(self, value: Any) -> Exact:
        return value.as_expr() if self.symbolic else fraction(value)


def plain_number(chance: Any) -> Exact:
    return chance if hasattr(chance, "free_symbols") else fraction(chance)


def _repeated(chance: Any) -> Any:
    if chance == 1:
        raise SymdiceError("this process never ends")
    return 1 / (1 - chance)
