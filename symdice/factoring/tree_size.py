"""Searching a tree that is given by each node's children, within the limits.

The size of a tree is estimated from a random sample of each level, whose children show how much wider the next one is
(Knuth, "Estimating the efficiency of backtrack programs", 1975, where the sample is one node).
"""

import random
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from symdice.budget import Meter, current_limits, require
from symdice.costs import capped

Node = TypeVar("Node")

SAMPLE = 200


def depth_first(roots: Iterable[Node], children: Callable[[Node], Iterable[Node]]) -> Iterator[Node]:
    """Every node, each before its children, at any depth."""
    stack = [iter(roots)]
    while stack:
        for node in stack[-1]:
            yield node
            stack.append(iter(children(node)))
            break
        else:
            stack.pop()


def estimated_seconds(roots: list[Node], expand: Callable[[Node], tuple[list[Node], float]], effort: float) -> float:
    """The cost of the trees under these roots, where `expand` gives a node's children and its own cost.

    About `effort` seconds go into each level, and more only until some child is found.
    """
    chooser, level, each_stands_for, seconds = random.Random(0), roots, 1.0, 0.0
    while level:
        below: list[Node] = []
        sampled, spent = 0, 0.0
        for children, cost in map(expand, chooser.sample(level, min(len(level), SAMPLE))):
            below += children
            sampled, spent = sampled + 1, spent + cost
            if below and spent > effort:
                break
        each_stands_for, level = capped(each_stands_for * len(level) / sampled), below
        seconds += each_stands_for * spent
    return seconds


class SearchMeter(Meter):
    """A meter that looks ahead: once `patience`, a share of the limit, is spent, the open searches must fit too."""

    def __init__(self, what: str, patience: float) -> None:
        super().__init__(what)
        self.forecasts: list[Callable[[], float]] = []  # the outermost search first
        self.restart(what, patience)

    def restart(self, what: str, patience: float) -> None:
        self.what, self.patience = what, patience
        self.seconds = self._looked_at = 0.0

    def charge(self, seconds: float, memory: float = 0) -> None:
        super().charge(seconds, memory)
        if self.seconds > 2 * self._looked_at and self.seconds > self.patience * current_limits().seconds:
            self._looked_at = self.seconds
            for forecast in self.forecasts[:1] + self.forecasts[1:][-1:]:
                require(self.what, forecast())
