"""The numbers offset + step·k for integers k, on which the outcomes of a die lie."""

import math
from collections.abc import Collection
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from symdice.algebra.scalars import Rational, common_step, plain

Relation: TypeAlias = Literal["==", "<=", "<"]


class Lattice(NamedTuple):
    """The numbers offset + step·k. The lattice of a single number has the step 0."""

    offset: Rational
    step: Rational

    @staticmethod
    def of(numbers: Collection[Rational]) -> "Lattice":
        """Return the coarsest lattice that holds the numbers, with the least of them for its offset."""
        least = min(numbers)
        return Lattice(+least, common_step([number - least for number in numbers]))

    @property
    def unit(self) -> Rational:
        return self.step or 1

    @property
    def is_whole(self) -> bool:
        return self.offset.denominator == self.step.denominator == 1

    def joined(self, *others: "Lattice") -> "Lattice":
        """Return the coarsest lattice that holds them all, with the offset of this one."""
        steps = (step for other in others for step in (other.step, other.offset - self.offset))
        return Lattice(self.offset, common_step([self.step, *steps]))

    def outcome(self, k: int) -> Rational:
        value = self.offset + self.step * k
        return value if type(value) is int else plain(value)

    def position(self, x: Rational) -> Rational:
        """Return the k, which need not be an integer, whose outcome is x."""
        return x - self.offset if self.step in (0, 1) else Fraction(x - self.offset, self.step)

    def index(self, relation: Relation, x: Rational) -> int | None:  # type: ignore[override]
        """The greatest k whose outcome stands in this relation to x, if there is one."""
        position = self.position(x)
        if relation == "==":
            return int(position) if position.denominator == 1 else None
        return math.floor(position) if relation == "<=" else math.ceil(position) - 1


INTEGERS = Lattice(0, 1)
