"""Searching a tree that is given by each node's children, within the limits.

The size of a tree is estimated from a random sample of each level, whose children show how much wider the next one is
(Knuth, "Estimating the efficiency of backtrack programs", 1975, where the sample is one node).
"""

import random
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from symdice.budget import Meter, current_limits, require
from symdice.costs import CALL, capped

Node = TypeVar("Node")

SAMPLE = 200  # nodes of one level
_UNCHECKED_SECONDS = 200 * CALL  # a check of the limits at every node would take a sixth of the time


def depth_first(roots: Iterable[Node], children: Callable[[Node], Iterable[Node]]) -> Iterator[Node]:
    """Yield every node, each before its children, without recursion."""
    stack = [iter(roots)]
    while stack:
        for node in stack[-1]:
            yield node
            stack.append(iter(children(node)))
            break
        else:
            stack.pop()


def estimated_seconds(roots: list[Node], expand: Callable[[Node], tuple[list[Node], float]], effort: float) -> float:
    """Estimate the cost of the trees under these roots, where `expand` gives a node's children and its own cost.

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
    """A meter that looks ahead, so that a hopeless search is refused early.

    Once the fraction `patience` of the limit is spent, and again whenever the work has doubled, the forecasts of the
    outermost and innermost open searches must fit the limit too.
    """

    def __init__(self, what: str, patience: float) -> None:
        super().__init__(what)
        self.forecasts: list[Callable[[], float]] = []  # the outermost search first
        self.restart(what, patience)

    def restart(self, what: str, patience: float) -> None:
        self.what, self.patience = what, patience
        self.seconds = self._checked_at = self._looked_at = 0.0

    def charge(self, seconds: float, memory: float = 0) -> None:
        self.seconds += seconds
        if not memory and self.seconds < self._checked_at + _UNCHECKED_SECONDS:
            return
        self._checked_at = self.seconds
        super().charge(0, memory)
        if self.seconds > 2 * self._looked_at and self.seconds > self.patience * current_limits().seconds:
            self._looked_at = self.seconds
            for forecast in self.forecasts[:1] + self.forecasts[1:][-1:]:
                require(self.what, forecast())
