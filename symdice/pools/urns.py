"""Draws from an urn with integer weights: with replacement for equal dice, and without for a hand of cards.

The fast paths read a plain pool as a list of these, and need only the binomial and hypergeometric counts given here.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import accumulate
from operator import mul

from symdice.algebra.coefficients.inclusion_exclusion import binomial_head_method
from symdice.algebra.scalars import power
from symdice.costs import capped
from symdice.typing import Face


class Urn(ABC):
    """`size` draws from an urn that holds each face with an integer weight, or in so many copies."""

    def __init__(self, weights: Mapping[Face, int], size: int) -> None:
        self.weights, self.size = weights, size
        self.total = sum(weights.values())

    def hands(self) -> float:
        """An upper bound on the number of different multisets."""
        return multisets(len(self.weights), self.size)

    @abstractmethod
    def within(self, amount: int) -> int:
        """The weight of the rolls that show only certain faces, which weigh `amount` together."""

    @abstractmethod
    def tally(self, amount: int, most: int) -> list[int]:
        """The weights of the rolls in which 0, 1, … `most` dice show faces that weigh `amount` together."""

    def at_most(self, amount: int, most: int) -> int:
        """The sum of `tally`: the weight of the rolls in which at most so many dice show such faces."""
        if not most:
            return self.within(self.total - amount)
        if amount in (0, self.total):  # none show such faces, or all do
            return self.within(self.total) if not amount or most >= self.size else 0
        return sum(self.tally(amount, most))

    @property
    def bits(self) -> float:
        """An upper bound on the length of the weight of all the rolls."""
        return capped(self.size) * math.log2(self.total)

    @property
    def is_fair(self) -> bool:
        return len(set(self.weights.values())) == 1


class EqualDice(Urn):
    """Equal dice; each sequence of faces weighs the product of their weights."""

    def within(self, amount: int) -> int:
        return int(power(amount, self.size))

    def tally(self, amount: int, most: int) -> list[int]:
        n, rest = self.size, self.total - amount
        return [ways * amount**j * int(power(rest, n - j)) for j, ways in enumerate(binomials(n, 0, min(most, n)))]

    def at_most(self, amount: int, most: int) -> int:
        if amount in (0, self.total) or most < 8:
            return super().at_most(amount, most)
        return int(binomial_head_method(self.total - amount, amount, self.size, most).run())


class Cards(Urn):
    """A hand; each set of cards counts once."""

    def hands(self) -> float:
        by_card = math.prod(capped(min(copies, self.size) + 1) for copies in self.weights.values())
        return min(super().hands(), by_card, capped(self.within(self.total)))

    def within(self, amount: int) -> int:
        return math.comb(amount, self.size)

    def tally(self, amount: int, most: int) -> list[int]:
        last = min(most, self.size)
        others = binomials(self.total - amount, self.size - last, self.size)
        return list(map(mul, binomials(amount, 0, last), reversed(others)))


def binomials(n: int, first: int, last: int) -> list[int]:
    """C(n, k) for k = first … last, each from the one before."""
    return list(accumulate(range(first, last), lambda ways, k: ways * (n - k) // (k + 1), initial=math.comb(n, first)))


def multisets(faces: int, size: int) -> float:
    """The number of multisets of this size from so many faces, capped for use in a cost."""
    return 1 if not size else capped(math.comb(faces + size - 1, size)) if min(faces, size) < 500 else 1e150
