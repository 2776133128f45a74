"""The dice that a question in `ask` is about, as a transducer on the counts of each face.

A *source* is one pool, or one hand of a deal. At each face a view reads how many dice of each source show it, and says
how many of its own do. Unlike the automata of two pools, two views of one source see the same roll.
"""

import math

from symdice.pools.automata import Counts, State
from symdice.pools.positions import Spans, keeping, mirrored, number_kept, saving_from_top
from symdice.pools.rules import COMBINATIONS

OVER = "over"  # the state of a view that has no more dice to show


class View:
    """All the dice of one source, of which there are at `most` so many. The subclasses make views from views."""

    is_whole_source = True
    needs_order = False  # whether the faces must be read in their order
    saving_from_top: float = 0  # how many fewer dice are read before it is over, if the highest come first
    start: State = None

    def __init__(self, source: int, most: int) -> None:
        self.source, self.sources, self.most = source, frozenset([source]), most

    def step(self, state: State, counts: Counts, descending: bool) -> tuple[State, int]:
        """The next state, and how many of its dice show a face. `counts[source]` dice of each source show it."""
        return state, counts[self.source]


class KeptView(View):
    """The dice in some spans of another view, which has `size` dice. In a roll where it has not, they mean nothing."""

    is_whole_source = False
    needs_order = True

    def __init__(self, inner: View, spans: Spans, size: int) -> None:
        self.inner, self.sources, self.most = inner, inner.sources, number_kept(spans)
        self.saving_from_top = inner.saving_from_top + saving_from_top(spans, size)
        self.start = 0, inner.start
        self._keep = {False: keeping(spans), True: keeping(mirrored(spans, size))}

    def step(self, state: State, counts: Counts, descending: bool) -> tuple[State, int]:
        if state is OVER:
            return state, 0
        inner, shown = self.inner.step(state[1], counts, descending)
        read, kept = self._keep[descending](state[0], shown)
        return OVER if read is None else (read, inner), kept


class BestView(KeptView):
    """The k highest dice of a view whose size varies. They can be found only if the highest come first."""

    def __init__(self, inner: View, k: int) -> None:
        k = min(k, inner.most)
        super().__init__(inner, [range(k)] if k else [], k)
        self.saving_from_top = math.inf


class CombinedView(View):
    """Two views under one of the `COMBINATIONS`."""

    is_whole_source = False

    def __init__(self, operation: str, left: View, right: View) -> None:
        self.combine, self.left, self.right = COMBINATIONS[operation], left, right
        self.sources = left.sources | right.sources
        self.most = left.most + (right.most if operation == "+" else 0)
        self.needs_order = left.needs_order or right.needs_order
        self.saving_from_top = left.saving_from_top + right.saving_from_top
        self.start = left.start, right.start

    def step(self, state: State, counts: Counts, descending: bool) -> tuple[State, int]:
        if state is OVER:
            return state, 0
        left, ours = self.left.step(state[0], counts, descending)
        right, theirs = self.right.step(state[1], counts, descending)
        return OVER if left is right is OVER else (left, right), self.combine(ours, theirs)
