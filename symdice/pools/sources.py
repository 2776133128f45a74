"""Where a pool's faces come from: dice, or cards dealt without replacement.

Going through the faces in order, a source need only remember how many of its dice or cards are still to come.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from symdice.budget import rough
from symdice.die.table import Table
from symdice.series.hypergeometric import binomial_head_plan
from symdice.series.scalars import power

Choices = Callable[[int], list[tuple[int, Any]]]  # how many are still to come → (how many show the face, its weight)


class Source(ABC):
    def __init__(self, weights: dict[Any, Any], size: int) -> None:
        """The weights are ascending, where the faces have an order."""
        self.weights, self.size = weights, size
        self.total = sum(weights.values())

    def in_order(self, faces: Iterable[Any]) -> "Source":
        return type(self)({face: self.weights[face] for face in faces if face in self.weights}, self.size)

    def hands(self) -> float:
        """A bound on the number of different multisets."""
        return multisets(len(self.weights), self.size)

    @abstractmethod
    def within(self, amount: int) -> int:
        """The weight of the rolls confined to faces that weigh `amount` together."""

    @abstractmethod
    def tally(self, amount: int, most: int) -> list[int]:
        """The weights of the rolls in which 0, 1, … `most` show such faces."""

    def at_most(self, amount: int, most: int) -> int:
        return sum(self.tally(amount, most))

    @property
    def bits(self) -> float:
        return rough(self.size) * math.log2(self.total)


class Dice(Source):
    """Equal dice."""

    def within(self, amount: int) -> int:
        return int(power(amount, self.size))

    def tally(self, amount: int, most: int) -> list[int]:
        n, rest = self.size, self.total - amount
        return [math.comb(n, j) * amount**j * int(power(rest, n - j)) for j in range(min(most, n) + 1)]

    def at_most(self, amount: int, most: int) -> int:
        if amount == self.total or most < 8:
            return super().at_most(amount, most)
        return (
            int(binomial_head_plan(self.total - amount, amount, self.size, most).run())
            if amount
            else self.within(self.total)
        )


class Nested:
    """Dice each of which is the lower part of the next, such as d4, d6 and d8.

    They need one counter between them: those that show a face are chosen among the dice that reach it, less the ones
    that show something higher, which all reach it too.
    """

    def __init__(self, groups: Sequence[Dice]) -> None:
        self.weights = max((group.weights for group in groups), key=len)
        self.size = sum(group.size for group in groups)
        reach = [
            sum(group.size for group in groups if len(group.weights) > place) for place in range(len(self.weights) + 1)
        ]
        self.reach = {face: (place, *reach[place : place + 2]) for place, face in enumerate(self.weights)}

    def choices(self, face: Any, descending: bool) -> Choices:
        (place, reaching, beyond), weight = self.reach[face], self.weights[face]

        def upward(left: int) -> list[tuple[int, Any]]:
            counts = range(max(0, left - beyond), left + 1)
            return [(c, math.comb(reaching - left + c, c) * weight**c) for c in counts]

        def downward(left: int) -> list[tuple[int, Any]]:
            free = reaching - self.size + left
            return [(c, math.comb(free, c) * weight**c) for c in range(0 if place else left, free + 1)]

        return downward if descending else upward


class Cards(Source):
    """A hand; each set of cards counts once."""

    @cached_property
    def up_to(self) -> dict[Any, int]:
        return dict(zip(self.weights, accumulate(self.weights.values())))

    def hands(self) -> float:
        return min(
            super().hands(),
            math.prod(rough(min(c, self.size) + 1) for c in self.weights.values()),
            rough(self.within(self.total)),
        )

    def choices(self, face: Any, descending: bool) -> Choices:
        copies = self.weights[face]
        later = self.up_to[face] - copies if descending else self.total - self.up_to[face]
        return lambda left: [(c, math.comb(copies, c)) for c in range(max(0, left - later), min(left, copies) + 1)]

    def within(self, amount: int) -> int:
        return math.comb(amount, self.size)

    def tally(self, amount: int, most: int) -> list[int]:
        rest = self.total - amount
        return [math.comb(amount, j) * math.comb(rest, self.size - j) for j in range(min(most, self.size) + 1)]


def counters(sources: Iterable[Source]) -> list[Any]:
    """The sources, with nested dice joined."""
    chains: list[list[Dice]] = []
    others = []
    for source in sorted(sources, key=lambda source: -len(source.weights)):
        if not isinstance(source, Dice):
            others.append(source)
            continue
        items = list(source.weights.items())
        chain = next((chain for chain in chains if list(chain[0].weights.items())[: len(items)] == items), None)
        if chain is None:
            chains.append([source])
        else:
            chain.append(source)
    return [*map(Nested, chains), *others]


def all_faces(sources: Iterable[Source]) -> Table:
    """Every face that can show, as the outcomes of a table."""
    return Table({face: 1 for source in sources for face in source.weights})


def multisets(faces: int, size: int) -> float:
    return 1 if not size else rough(math.comb(faces + size - 1, size)) if min(faces, size) < 500 else 1e150
