"""Totals by dynamic programming, one die at a time, and by listing every roll."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias, TypeVar

from symdice.errors import SymdiceError, TooLarge

T = TypeVar("T")
Rational: TypeAlias = int | Fraction
PlainDie: TypeAlias = Iterable[T] | Mapping[T, Rational]

MOST_STEPS = 10**8


def check(work: float, **sizes: int) -> None:
    """Refuse negative sizes, and work that would take minutes."""
    for name, size in sizes.items():
        if size < 0:
            raise SymdiceError(f"{name} must not be negative, but is {size}")
    if work > MOST_STEPS:
        raise TooLarge(f"the oracle is slow on purpose and stops at {MOST_STEPS:,} steps; symdice itself goes further")


def table(dice: int, faces: int, total: int | None = None) -> list[int]:
    """The ways to roll each total from 0 to `total` (default: the largest), in O(dice · total · faces) steps.

    >>> table(2, 3)
    [0, 0, 1, 2, 3, 2, 1]
    """
    last = dice * faces if total is None else total
    check(dice * last * faces + last, dice=dice, faces=faces, total=last)
    row = [1] + [0] * last
    for _ in range(dice):
        row = [sum(row[s - face] for face in range(1, faces + 1) if face <= s) for s in range(last + 1)]
    return row


def window_table(dice: int, faces: int, total: int | None = None) -> list[int]:
    """The same in O(dice · total) steps: each sum of `faces` neighbours slides on from the one before.

    >>> window_table(2, 3)
    [0, 0, 1, 2, 3, 2, 1]
    """
    last = dice * faces if total is None else total
    check(dice * last + last, dice=dice, faces=faces, total=last)
    row = [1] + [0] * last
    for _ in range(dice):
        following = [0]
        for s in range(1, last + 1):
            following.append(following[-1] + row[s - 1] - (row[s - 1 - faces] if s > faces else 0))
        row = following
    return row


def ways(dice: int, faces: int, total: int, mod: int | None = None) -> int:
    """One entry of the table.

    >>> ways(3, 6, 8)
    21
    """
    check(0, dice=dice, faces=faces)
    count = window_table(dice, faces, total)[total] if dice <= total <= dice * faces else 0
    return count if mod is None else count % mod


def sum_counts(dice: Iterable[PlainDie[Rational]]) -> dict[Rational, Rational]:
    """The weight of each total of any dice.

    >>> sum_counts([[0, 10], {1: 2, 2: 1}])
    {1: 2, 2: 1, 11: 2, 12: 1}
    """
    totals: dict[Rational, Rational] = {0: 1}
    for die in map(Counter, dice):
        check(len(totals) * len(die))
        following: dict[Rational, Rational] = {}
        for total, count in totals.items():
            for face, weight in die.items():
                following[total + face] = following.get(total + face, 0) + count * weight
        totals = following
    return {total: count for total, count in sorted(totals.items()) if count}


def enumerate_rolls(
    dice: Iterable[PlainDie[Hashable]], result: Callable[[tuple[Any, ...]], Hashable] = sum
) -> dict[Hashable, Rational]:
    """The weight of each result, going through every roll of the dice.

    >>> enumerate_rolls([[1, 2], [1, 2]], max)
    {1: 1, 2: 3}
    """
    weighted = [Counter(die) for die in dice]
    check(math.prod(map(len, weighted)))
    counts: dict[Hashable, Rational] = {}
    for roll in product(*weighted):
        value = result(roll)
        counts[value] = counts.get(value, 0) + math.prod(die[face] for die, face in zip(weighted, roll))
    return {value: count for value, count in counts.items() if count}
