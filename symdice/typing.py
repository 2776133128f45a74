"""The types of what users hand over, for annotations. Each public call still checks its arguments when it runs."""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Any, Protocol, SupportsFloat, SupportsIndex, TypeAlias

from symdice.algebra.scalars import Outcome

__all__ = ["Count", "DieLike", "Expression", "Face", "FaceTest", "Numeric", "Outcome"]


class _Real(SupportsFloat, Hashable, Protocol):
    """An int, a float, a Fraction, a Decimal or a number of numpy."""


class _Integer(SupportsIndex, _Real, Protocol):
    """An int, or an integer of numpy."""


class Expression(Hashable, Protocol):
    """A sympy expression. sympy declares no types, so a checker would let any value pass for a `sympy.Expr`."""

    @property
    def free_symbols(self) -> object: ...


Numeric: TypeAlias = _Real | Expression
Count: TypeAlias = _Integer | Fraction | Expression  # of dice, faces, cards or steps; a Fraction must be whole
DieLike: TypeAlias = Hashable  # a die, or a plain value that stands for itself for certain; both can be hashed
Face: TypeAlias = Any  # an outcome on its way to the user, who alone knows its type
FaceTest: TypeAlias = Callable[[Face], object] | Iterable[Outcome] | Outcome  # a predicate, some outcomes, or one
