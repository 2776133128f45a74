"""Dynamic programming over the faces, which never lists the rolls.

`fold` tracks how many dice are still to come. A question that only asks which faces are present needs less: the
exponential generating function of a present face is e^(wz) − 1, so a state is a signed sum of exponentials, and
each of those is the weight of the rolls confined to some faces.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from operator import add
from typing import Any

from symdice.budget import Meter, rough
from symdice.pools.sources import Source, counters
from symdice.series.scalars import brief

Move = tuple[tuple[int, ...], int, Any]  # how many show the face in each pool, what is then left, the weight

_ADVICE = "A smaller state, such as a total capped where it stops mattering, makes a fold cheaper"


class Walk:
    """Several pools together. What is left of all their sources is one integer, in mixed radix."""

    def __init__(self, pools: Sequence[Sequence[Source]], descending: bool) -> None:
        self.descending, self.pools = descending, len(pools)
        self.digits: list[tuple[int, Any, int]] = []
        stride = 1
        for place, sources in enumerate(pools):
            for counter in counters(sources):
                self.digits.append((place, counter, stride))
                stride *= counter.size + 1
        self.start = stride - 1

    def moves(self, face: Any, meter: Meter) -> Callable[[int], list[Move]]:
        showing = [
            (place, cache(counter.choices(face, self.descending)), stride, counter.size + 1)
            for place, counter, stride in self.digits
            if face in counter.weights
        ]

        @cache
        def from_left(left: int) -> list[Move]:
            found: dict[tuple[tuple[int, ...], int], Any] = {((0,) * self.pools, left): 1}
            for place, choices, stride, radix in showing:
                here = rough(left // stride % radix + 1)
                meter.charge(len(found) * here * 1e-6 + here**3 * 3e-11, len(found) * here * (200 + here))
                found = {
                    ((*counts[:place], counts[place] + c, *counts[place + 1 :]), rest - c * stride): weight * w
                    for (counts, rest), weight in found.items()
                    for c, w in choices(left // stride % radix)
                }
            return [(counts, rest, weight) for (counts, rest), weight in found.items()]

        return from_left


def fold(
    pools: Sequence[Sequence[Source]], faces: Sequence[Any], step: Callable[..., Any], start: Any, descending: bool
) -> dict[Any, Any]:
    """The weight of each final state."""
    walk, meter = Walk(pools, descending), Meter("this fold", _ADVICE)
    states: dict[Any, dict[int, Any]] = {_hashable(start): {walk.start: 1}}
    for face in reversed(faces) if descending else faces:
        moves = walk.moves(face, meter)
        work = sum(len(moves(left)) for by_left in states.values() for left in by_left)
        meter.charge(work * 2e-7 + len(states) * 2e-6)
        following: dict[Any, dict[int, Any]] = {}
        for state, by_left in states.items():
            targets: dict[tuple[int, ...], dict[int, Any]] = {}
            for left, weight in by_left.items():
                for counts, rest, w in moves(left):
                    if (target := targets.get(counts)) is None:
                        target = targets[counts] = following.setdefault(_hashable(step(state, face, *counts)), {})
                    if rest in target:
                        target[rest] += weight * w
                    else:
                        target[rest] = weight * w
            if len(following) > 200_000:
                meter.charge(len(targets) * 2e-6, len(following) * 1000)
        states = following
    return {state: by_left[0] for state, by_left in states.items()}


def _hashable(state: Any) -> Any:
    if isinstance(state, (list, set, dict)):
        raise TypeError(f"the state of a fold must be hashable, unlike {brief(state)}: use a tuple")
    return state


def fold_presence(
    weights: Sequence[dict[Any, int]], faces: Sequence[Any], step: Callable[[Any, Any, bool], Any], start: Any
) -> dict[Any, dict[tuple[int, ...], int]]:
    """For each final state, the signed coefficients of the amounts of each source's weight that rolls are confined to.

    A step that returns None drops a state that cannot occur.
    """
    states = {start: {(0,) * len(weights): 1}}
    meter = Meter("this question about the faces present")
    for face in faces:
        extra = [source.get(face, 0) for source in weights]
        terms = sum(map(len, states.values()))
        meter.charge(terms * 1.5e-6, terms * 600)
        following: dict[Any, dict[tuple[int, ...], int]] = {}
        for state, signed in states.items():
            absent = following.setdefault(step(state, face, False), {})
            present = {} if (reached := step(state, face, True)) is None else following.setdefault(reached, {})
            for amounts, c in signed.items():
                more = tuple(map(add, amounts, extra))
                absent[amounts] = absent.get(amounts, 0) + c
                present[amounts] = present.get(amounts, 0) - c
                present[more] = present.get(more, 0) + c
        states = following
    return states


def presence_is_cheaper(sources: Sequence[Source]) -> bool:
    """Whether there are fewer amounts than pairs of counts for `fold` to go through."""
    amounts = math.prod(rough(min(2 ** len(s.weights), s.total // math.gcd(*s.weights.values()))) for s in sources)
    return amounts * 3 <= math.prod(rough(counter.size + 1) ** 2 for counter in counters(sources))
