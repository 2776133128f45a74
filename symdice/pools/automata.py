"""A random multiset as a weighted automaton that reads the faces in some order.

At each face it says how many show that face, and moves to a state that holds all that the later faces depend on. For
dice or cards that is how many are still to come (Liu, "Icepool: efficient computation of dice pool probabilities",
2022). Every operation on pools makes one automaton from others, and any automaton can be run backwards.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from symdice.algebra.field import Weight, bits_of
from symdice.algebra.scalars import Outcome
from symdice.algebra.state_space import Numbering
from symdice.budget import Meter
from symdice.costs import BIT, CALL, capped, schoolbook

T = TypeVar("T")
State: TypeAlias = Any  # hashable, and of a form that only its own automaton or rule knows
Counts: TypeAlias = tuple[int, ...]  # how many show the face, in each of the multisets that are read together
Move: TypeAlias = tuple[Counts, State, Weight]
Layer: TypeAlias = Callable[[State], Sequence[Move]]
Faces: TypeAlias = Sequence[Outcome]

_FEW = 30  # moves; making these costs less than following them, which is charged
_CHARGED_AT_ONCE = 1000  # moves; a charge for each state would cost as much as its moves


class Memo(dict[State, T]):
    """The values of a function, found as they are looked up. It is far quicker to make than a `functools.cache`."""

    def __init__(self, function: Callable[[State], T]) -> None:
        self.function = function

    def __missing__(self, key: State) -> T:
        value = self[key] = self.function(key)
        return value


class FaceScan(NamedTuple):
    """What all the automata of one question share."""

    faces: Faces  # in the order in which they are read
    descending: bool
    rational: bool  # every weight is a whole number
    meter: Meter

    def backwards(self) -> "FaceScan":
        return self._replace(faces=self.faces[::-1], descending=not self.descending)


class Automaton(ABC):
    """Every move can be completed, and the states after the last face are final."""

    starts: Mapping[State, Weight]
    _last_layer: tuple[Hashable, Layer] | None = None

    def __init__(self, reading: FaceScan) -> None:
        self.reading, self.faces, self.meter = reading, reading.faces, reading.meter

    @abstractmethod
    def moves(self, place: int) -> Layer:
        """The moves at the face in this place."""

    @abstractmethod
    def completion(self, place: int, state: State) -> Weight:
        """The weight of all ways to go on from before this place."""

    def kind(self, place: int) -> Hashable:
        """Places of one kind have the same moves, as most faces of a fair die do."""
        return place

    def layer(self, place: int) -> Layer:
        """The moves, each found once for a run of places of one kind."""
        kind = self.kind(place)
        if self._last_layer is None or self._last_layer[0] != kind:
            self._last_layer = kind, Memo(self.moves(place)).__getitem__
        return self._last_layer[1]

    def total(self) -> Weight:
        return sum(weight * self.completion(0, state) for state, weight in self.starts.items())


class Rolled(Automaton):
    """Groups of equal dice, each of which has the last faces of the first, as d8, d6 and d4 do from the top down.

    They need one counter between them: those that show a face are chosen among the dice left that reach it.
    """

    def __init__(self, reading: FaceScan, groups: Sequence[tuple[Mapping[Outcome, Weight], int]]) -> None:
        super().__init__(reading)
        self.weights = [groups[0][0].get(face, 0) for face in self.faces]
        self.later = list(accumulate(reversed(self.weights), initial=0))[::-1]
        places = {face: place for place, face in enumerate(self.faces)}
        self.joining = [(min(map(places.__getitem__, weights)), count) for weights, count in groups[1:]]
        self.starts = {sum(count for _, count in groups): 1}
        bits = capped(*self.starts) * bits_of(self.later[0] - 1)
        self.meter.charge(schoolbook(bits), bits)

    def kind(self, place: int) -> tuple[Weight, int, bool]:
        waiting = sum([count for first, count in self.joining if first > place])
        return self.weights[place], waiting, not self.later[place + 1]

    def moves(self, place: int) -> Layer:
        weight, waiting, is_last = self.kind(place)

        def from_left(left: int) -> Sequence[Move]:
            free = left - waiting if weight else 0
            if free > _FEW:
                self.meter.charge(capped(free) * CALL + capped(free) ** 3 * BIT, capped(free) * (200 + capped(free)))
            counts = [free] if is_last else range(free + 1)
            return [((c,), left - c, math.comb(free, c) * weight**c) for c in counts]

        return from_left

    def completion(self, place: int, state: int) -> Weight:
        ways: Weight = 1
        for first, count in self.joining:
            if first > place:
                ways, state = ways * self.later[first] ** count, state - count
        return ways * self.later[place] ** state


class Dealt(Automaton):
    """Hands from one deck, in which each set of cards counts once."""

    def __init__(self, reading: FaceScan, copies: Mapping[Outcome, int], size: int) -> None:
        super().__init__(reading)
        self.copies = [copies.get(face, 0) for face in self.faces]
        self.later = list(accumulate(reversed(self.copies), initial=0))[::-1]
        self.starts = {size: 1}

    def kind(self, place: int) -> tuple[int, int]:
        return self.copies[place], min(self.later[place + 1], *self.starts)

    def moves(self, place: int) -> Layer:
        copies, later = self.kind(place)
        ways = Memo(partial(math.comb, copies))

        def from_left(left: int) -> Sequence[Move]:
            least, most = max(0, left - later), min(left, copies)
            if most > _FEW:
                count, bits = capped(most - least + 1), capped(most) * math.log2(2 + capped(copies) / capped(most))
                new = max(count - len(ways), 1)
                self.meter.charge(count * (CALL + schoolbook(bits)) + new * 10 * schoolbook(bits), count * (200 + bits))
            return [((c,), left - c, ways[c]) for c in range(least, most + 1)]

        return from_left

    def completion(self, place: int, state: int) -> Weight:
        return math.comb(self.later[place], state)


class Together(Automaton):
    """Independent multisets. `combine` makes the counts of the result from those of the left and the right."""

    def __init__(self, left: Automaton, right: Automaton, combine: Callable[[Counts, Counts], Counts]) -> None:
        super().__init__(left.reading)
        self.left, self.right, self.combine = left, right, cache(combine)
        self.starts = {(a, b): u * v for a, u in left.starts.items() for b, v in right.starts.items()}

    def kind(self, place: int) -> Hashable:
        return self.left.kind(place), self.right.kind(place)

    def moves(self, place: int) -> Layer:
        left, right, combine = self.left.layer(place), self.right.layer(place), self.combine

        def from_both(state: tuple[State, State]) -> Sequence[Move]:
            ours, theirs = left(state[0]), right(state[1])
            if (pairs := len(ours) * len(theirs)) > _FEW:
                self.meter.charge(pairs * CALL, pairs * 300)
            return [(combine(c, e), (a, b), u * v) for c, a, u in ours for e, b, v in theirs]

        return from_both

    def completion(self, place: int, state: tuple[State, State]) -> Weight:
        return self.left.completion(place, state[0]) * self.right.completion(place, state[1])


class Taking(Automaton):
    """Only the first `size` that are read. After that the state is None, which has nothing left to choose."""

    def __init__(self, inner: Automaton, size: int) -> None:
        super().__init__(inner.reading)
        self.inner = inner
        self.starts = {(state, size): weight for state, weight in inner.starts.items()}

    def moves(self, place: int) -> Layer:
        inner, completion = self.inner.layer(place), Memo(partial(self.inner.completion, place + 1))

        def from_state(state: tuple[State, int] | None) -> Sequence[Move]:
            if state is None:
                return [((0,), None, 1)]
            moves, wanted = inner(state[0]), state[1]
            found: list[Move] = [((c,), (rest, wanted - c), weight) for (c,), rest, weight in moves if c < wanted]
            if len(found) < len(moves):
                full = sum([weight * completion[rest] for (c,), rest, weight in moves if c >= wanted])
                found.append(((wanted,), None, full))
            return found

        return from_state

    def completion(self, place: int, state: tuple[State, int] | None) -> Weight:
        return 1 if state is None else self.inner.completion(place, state[0])


class Counting(Automaton):
    """The same multiset, with its size so far as the second item of the state."""

    def __init__(self, inner: Automaton) -> None:
        super().__init__(inner.reading)
        self.inner = inner
        self.starts = {(state, 0): weight for state, weight in inner.starts.items()}

    def moves(self, place: int) -> Layer:
        inner = self.inner.layer(place)
        return lambda state: [
            (counts, (rest, state[1] + counts[0]), weight) for counts, rest, weight in inner(state[0])
        ]

    def completion(self, place: int, state: tuple[State, int]) -> Weight:
        return self.inner.completion(place, state[0])


class Reversed(Automaton):
    """The same multiset, read from the other end. It starts in the final states of the original."""

    def __init__(self, inner: Automaton) -> None:
        super().__init__(inner.reading.backwards())
        self.arriving: list[dict[State, list[Move]]] = []
        self.reaching = [dict(inner.starts)]
        for place in range(len(inner.faces)):
            layer, arriving, reaching = inner.layer(place), dict[State, list[Move]](), dict[State, Weight]()
            for state, before in self.reaching[-1].items():
                for counts, rest, weight in layer(state):
                    first = weight * before if place == 0 else weight
                    arriving.setdefault(rest, []).append((counts, state if place else None, first))
                    reaching[rest] = reaching.get(rest, 0) + before * weight
            moves = sum(map(len, arriving.values()))
            self.meter.charge(moves * CALL, moves * len(inner.faces) * 200)
            self.arriving.append(arriving)
            self.reaching.append(reaching)
        self.starts = dict.fromkeys(self.reaching[-1], 1) if inner.faces else inner.starts

    def moves(self, place: int) -> Layer:
        return self.arriving[-1 - place].__getitem__

    def completion(self, place: int, state: State) -> Weight:
        return self.reaching[-1 - place][state] if place < len(self.faces) else 1


class Starting(Automaton):
    """The same moves from other starts."""

    def __init__(self, inner: Automaton, starts: Mapping[State, Weight]) -> None:
        super().__init__(inner.reading)
        self.inner, self.starts = inner, starts

    def kind(self, place: int) -> Hashable:
        return self.inner.kind(place)

    def moves(self, place: int) -> Layer:
        return self.inner.moves(place)

    def completion(self, place: int, state: State) -> Weight:
        return self.inner.completion(place, state)


class Remembered(Automaton):
    """For an automaton that is run many times. Its states become numbers, which are quick to look up."""

    def __init__(self, inner: Automaton) -> None:
        super().__init__(inner.reading)
        self.inner, self.numbers = inner, Numbering[State]()
        self.states = self.numbers.states
        self.starts = {self.numbers[state]: weight for state, weight in inner.starts.items()}
        self._kinds = list(map(inner.kind, range(len(self.faces))))
        self._layers: dict[Hashable, Layer] = {}
        self._held = self._charged = 0  # moves

    def kind(self, place: int) -> Hashable:
        return self._kinds[place]

    def moves(self, place: int) -> Layer:
        inner = self.inner.moves(place)

        def from_number(number: int) -> Sequence[Move]:
            found = [(counts, self.numbers[rest], weight) for counts, rest, weight in inner(self.states[number])]
            self._held += len(found)
            if self._held > self._charged + _CHARGED_AT_ONCE:
                self.meter.charge((self._held - self._charged) * CALL, self._held * 200)
                self._charged = self._held
            return found

        return from_number

    def layer(self, place: int) -> Layer:
        if (kind := self._kinds[place]) not in self._layers:
            self._layers[kind] = Memo(self.moves(place)).__getitem__
        return self._layers[kind]

    def completion(self, place: int, state: int) -> Weight:
        return self.inner.completion(place, self.states[state])


class Either(Automaton):
    """One of several multisets. Each weight multiplies all the ways of its automaton."""

    def __init__(self, cases: Sequence[tuple[Automaton, Weight]]) -> None:
        super().__init__(cases[0][0].reading)
        self.cases = [automaton for automaton, _ in cases]
        self.starts = {
            (case, state): scale * weight
            for case, (automaton, scale) in enumerate(cases)
            for state, weight in automaton.starts.items()
        }

    def kind(self, place: int) -> Hashable:
        return tuple(automaton.kind(place) for automaton in self.cases)

    def moves(self, place: int) -> Layer:
        layers = [automaton.moves(place) for automaton in self.cases]
        return lambda state: [(counts, (state[0], rest), weight) for counts, rest, weight in layers[state[0]](state[1])]

    def completion(self, place: int, state: tuple[int, State]) -> Weight:
        return self.cases[state[0]].completion(place, state[1])


class Climbing(Automaton):
    """The first `size` that are read of the dice that explode while `chains` dice are rolled until they stop.

    Among the rolls that stop or show this face or an earlier one, the count of this face is negative binomial. Each
    face's weights are scaled to whole numbers.
    """

    def __init__(
        self, reading: FaceScan, weights: Mapping[Outcome, Weight], stop: Weight, chains: int, size: int
    ) -> None:
        super().__init__(reading)
        self.weights, self.chains, self.size = [weights.get(face, 0) for face in self.faces], chains, size
        self.seen = list(accumulate(self.weights, initial=stop))
        scales = (seen ** (chains + 2 * size) if weight else 1 for weight, seen in zip(self.weights, self.seen[1:]))
        self.scales = list(accumulate(reversed(list(scales)), lambda a, b: a * b, initial=cast(Weight, 1)))[::-1]
        self.last = max(place for place, weight in enumerate(self.weights) if weight)
        self.starts = {0: 1}

    def moves(self, place: int) -> Layer:
        weight, before, seen = self.weights[place], self.seen[place], self.seen[place + 1]

        def from_taken(taken: int) -> Sequence[Move]:
            if not weight:
                return [((0,), taken, 1)]
            stops, room = self.chains + taken, self.size - taken
            self.meter.charge(room * (CALL + (capped(stops + room) / 3e4) ** 2))
            ways = [
                math.comb(stops + c - 1, c) * weight**c * before**stops * seen ** (self.size + room - c)
                for c in range(room)
            ]
            ways.append(seen ** (self.chains + 2 * self.size) - sum(ways))
            return [((c,), taken + c if place < self.last else 0, w) for c, w in enumerate(ways)]

        return from_taken

    def completion(self, place: int, state: Hashable) -> Weight:
        return self.scales[place]
