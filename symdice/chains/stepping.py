"""A chain taken one step at a time."""

import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from symdice.algebra.field import Element, Scalar, Weight, bits_of, quotient
from symdice.budget import Meter
from symdice.chains.transitions import Row
from symdice.costs import addition

S = TypeVar("S")


def stepped(weights: Iterable[Weight], rows: Iterable[Mapping[S, Weight]]) -> dict[S, Weight]:
    """The sum of the rows, each times its weight."""
    following: dict[S, Weight] = {}
    so_far = following.get
    for weight, row in zip(weights, rows):
        for reached, w in row.items():
            following[reached] = so_far(reached, 0) + weight * w
    return following


class Stepper:
    """The chance of standing at an ending after 0, 1, 2, … steps. Over ℚ it works in whole numbers."""

    def __init__(self, start: Row, edges: Sequence[Row]) -> None:
        chances = {chance for row in (start, *edges) for chance in row.values()}
        rational = [chance for chance in chances if not isinstance(chance, Element)]
        self._scale = math.lcm(*(int(chance.denominator) for chance in rational))
        whole: dict[Scalar, Weight] = {chance: chance * self._scale for chance in chances}
        whole.update({chance: int(chance * self._scale) for chance in rational})
        self._weights, *self._edges = ({j: whole[chance] for j, chance in row.items()} for row in (start, *edges))
        self._total, self._found, self._lock = self._scale, list[Scalar](), threading.Lock()
        self._seconds = 0.0

    def endings(self, length: int) -> list[Scalar]:
        with self._lock:
            meter = Meter("following this chain", "Means and variances do without it")
            meter.seconds = self._seconds
            while len(self._found) < length:
                weights, edges = self._weights, self._edges
                bits = max(map(bits_of, weights.values()), default=0)
                meter.charge(2 * sum(len(edges[i]) for i in weights) * addition(bits), len(weights) * bits / 4)
                ended = quotient(sum(weight for i, weight in weights.items() if not edges[i]), self._total)
                self._weights = stepped(weights.values(), map(edges.__getitem__, weights))
                self._found.append(ended)
                self._total, self._seconds = self._total * self._scale, meter.seconds
            return self._found[:length]
