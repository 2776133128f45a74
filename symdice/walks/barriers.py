"""What a walk is made of: its step, its start and its walls."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from symdice import symbolic
from symdice.algebra.scalars import exact, is_sympy
from symdice.engine import Change, Law, negate, outcomes

Operand = outcomes.Operand


class Course(NamedTuple):
    step: Law
    start: Operand
    low: Operand
    high: Operand

    @property
    def has_lettered_places(self) -> bool:
        return any(map(is_sympy, self[1:]))

    @property
    def distance(self) -> Operand:
        """From the start up to the high wall."""
        gap = self.high - self.start
        return exact(symbolic.expanded(gap)) if is_sympy(gap) else gap

    def mirrored(self) -> "Course":
        start, low, high = (None if place is None else -place for place in self[1:])
        return Course(negate(self.step), start, high, low)

    def changed(self, change: Change) -> "Course":
        return Course(change.law(self.step), *(place and change.number(place) for place in self[1:]))


class OfCourse(Law):
    """An answer about a walk, which `again` finds anew once its letters have values."""

    def __init__(self, course: Course, again: Callable[[Change], Law]) -> None:
        self.course, self.again = course, again
        self._stands_on([course.step])
        self.symbolic |= course.has_lettered_places
        self.has_symbolic_size |= course.has_lettered_places

    def details(self) -> Hashable:
        return self.course[1:], getattr(self.again, "args", ())[1:]

    def rebuilt(self, change: Change) -> Law:
        return self.again(change)
