"""Checks of the arguments that games, counts and tests have in common. Those of plain numbers are in `scalars`."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from fractions import Fraction

from symdice.algebra.scalars import Number, brief, exact, is_number, rational
from symdice.errors import SymdiceError


def one_of(value: object, name: str, *words: str) -> str:
    """The argument called `name`, which is one of these words."""
    if not isinstance(value, str) or value not in words:
        *others, last = (f'"{word}"' for word in words)
        raise SymdiceError(f"{name} must be {', '.join(others)} or {last}, not {brief(value)}")
    return value


def plain_name(name: str) -> str:
    """In lower case, with one space for each gap, hyphen or underscore."""
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())


def collection(value: object, expected: str) -> Iterable[object]:
    """Anything but text that has members. `expected` starts the complaint."""
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        raise TypeError(f"{expected}, not {brief(value)}")
    return value


def sequence(value: object, expected: str) -> list[object]:
    """The members of a collection that has them in order, such as a list, a tuple or an array."""
    if isinstance(value, (Set, Mapping)):
        raise TypeError(f"{expected}, not {brief(value)}")
    return list(collection(value, expected))


def amount(value: object, name: str) -> Number:
    """The argument called `name` as an exact number or a formula."""
    if not is_number(number := exact(value)):
        raise TypeError(f"{name} must be a number, not {brief(value)}")
    return number


def proportion(value: object, name: str) -> Fraction:
    """The argument called `name`, which is strictly between 0 and 1."""
    if not 0 < (number := rational(value, name)) < 1:
        raise SymdiceError(f"{name} must be between 0 and 1, not {brief(value)}")
    return Fraction(number)


def tolerance_of(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"tolerance must be a number such as 1e-9, not {brief(value)}")
    if not 0 < float(value) < math.inf:
        raise SymdiceError(f"tolerance must be positive and finite, not {brief(value)}")
    return float(value)
