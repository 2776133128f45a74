"""The joint chances of several questions about one roll.

The questions run side by side in one fold. Those that add up whole numbers, such as totals and counts, are the digits
of one number: its low digits are the evaluator's points, and only the rest is carried in the state.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

from symdice.algebra.field import Weight
from symdice.algebra.scalars import Outcome
from symdice.algebra.state_space import Numbering
from symdice.costs import CALL
from symdice.engine import outcomes
from symdice.pools import rules
from symdice.pools.automata import Automaton, Counts, Memo, State
from symdice.pools.evaluator import Rule, Settled, digit_width, digits_of, evaluate
from symdice.pools.multisets import Multiset, ascending

Operand = outcomes.Operand
Answers = tuple[Operand, ...]

_OVER = "over"  # the state of a view that has no more dice to show
_PACKED_BITS = 130_000  # a longer number of points is mostly gaps
_COMBINED: dict[str, Callable[[int, int], int]] = {
    "common": min,
    "cancel": lambda a, b: max(a - b, 0),
    "+": int.__add__,
}


class View(NamedTuple):
    """Some dice of the roll: a whole "source", those at some "places" of another view, or two views combined.

    The "best" are places of a view whose size is unknown, so they can only be read from the top.
    """

    kind: str
    most: Operand  # dice
    details: tuple[int, ...] = ()  # which source; or the size of the other view, the first place and the end
    parts: tuple["View", ...] = ()

    def start(self) -> State:
        return (0, *(part.start() for part in self.parts)) if self.parts else None

    def step(self, state: State, counts: Mapping[int, int], descending: bool) -> tuple[State, int]:
        if not self.parts:
            return state, counts[self.details[0]]
        if state is _OVER:
            return state, 0
        if self.kind in _COMBINED:
            (a, ours), (b, theirs) = (part.step(each, counts, descending) for part, each in zip(self.parts, state[1:]))
            return _OVER if a is b is _OVER else (0, a, b), _COMBINED[self.kind](ours, theirs)
        inner, shown = self.parts[0].step(state[1], counts, descending)
        size, first, end = self.details
        first, end = (size - end, size - first) if descending else (first, end)
        placed = state[0] + shown
        return _OVER if placed >= end else (placed, inner), max(min(placed, end) - max(state[0], first), 0)

    def lean(self) -> float:
        """How much sooner it is over from the top than from the bottom."""
        own = self.details[2] - (self.details[0] - self.details[1]) if self.kind == "places" else 0
        return math.inf if self.kind == "best" else own + sum(part.lean() for part in self.parts)

    def needs_order(self) -> bool:
        return self.kind in ("places", "best") or any(part.needs_order() for part in self.parts)

    def sources(self) -> frozenset[int]:
        return frozenset().union(*(part.sources() for part in self.parts)) if self.parts else frozenset(self.details)


def added(total: Operand, face: Operand, count: int) -> Operand:
    """A running total of any faces, which starts from None."""
    if not count:
        return total
    term = face if count == 1 else outcomes.times(face, count)
    return term if total is None else outcomes.plus(total, term)


def _straight(state: tuple[int, int], follows: bool | None, count: int) -> tuple[int, int]:
    if follows is None:  # the face belongs to another pool
        return state
    run = 0 if not count else state[1] + 1 if follows else 1
    return max(state[0], run), run


_RULES: dict[str, tuple[Rule, Callable[[State], Operand]]] = {
    "score": (Rule(None, lambda *_: None), lambda _: None),  # `answered` adds these up
    "sum": (Rule(None, added), lambda total: 0 if total is None else total),
    "largest_set": (rules.LARGEST_SET, lambda most: most),
    "shape": (rules.SHAPE, lambda sizes: sizes),
    "distinct": (rules.DISTINCT, lambda seen: seen[0]),
    "longest_straight": (Rule((0, 0), _straight), lambda state: state[0]),
    "versus": (rules.PAIRING, lambda state: state[:3]),
    "counts": (Rule((), lambda seen, face, count: (*seen, (face, count)) if count else seen), frozenset),
}


class Question:
    """One of the rules; or a "score", which adds to `offset` the `scores` of the faces, whole and not negative."""

    def __init__(
        self, name: str, views: Sequence[View], scores: Mapping[Outcome, int] | None = None, offset: int = 0
    ) -> None:
        self.name, self.views, self.scores, self.offset = name, views, scores or {}, offset
        self.sources = sorted(frozenset[int]().union(*(view.sources() for view in views)))
        self.lean = math.inf if name == "versus" else sum(view.lean() for view in views)
        self.rule, self.finish = _RULES[name]
        self._begin()

    def _begin(self) -> None:
        self._numbers = Numbering([(self.rule.start, tuple(view.start() for view in self.views))])
        self._states = self._numbers.states  # each is a state of the rule and one of each view
        self.steps = Memo(self._step)

    def needs_order(self) -> bool:
        """Whether the faces must be read in their order."""
        return self.name in ("versus", "longest_straight") or any(view.needs_order() for view in self.views)

    def base(self) -> int:
        """More than any score."""
        return int(self.views[0].most * max(self.scores.values(), default=0) + 1)

    def signs(self, faces: Sequence[Operand]) -> Sequence[Operand]:
        """All that its rule needs of each face. Faces with the same sign share their steps."""
        if self.name == "longest_straight":
            return [False, *(abs(face - before) == 1 for before, face in pairwise(faces))]
        return faces if self.name in ("sum", "counts") else [None] * len(faces)

    def answer(self, number: int) -> Operand:
        return self.finish(self._states[number][0])

    def _step(self, key: tuple[int, Operand, Counts, bool]) -> tuple[int, int, bool]:
        """The number of the next state, how many dice show, and whether there can be no more."""
        number, sign, counts, descending = key
        own, views = self._states[number]
        if self._is_over(views):
            return number, 0, True
        by_source = dict(zip(self.sources, counts))
        views, shown = zip(*[view.step(each, by_source, descending) for view, each in zip(self.views, views)])
        return self._numbers[self.rule.step(own, sign, *shown), views], shown[0], self._is_over(views)

    def _is_over(self, views: tuple[State, ...]) -> bool:
        return views.count(_OVER) == len(views)


class Straight(Question):
    """The longest straight among some faces. Those of other pools, which may lie between them, do not break it."""

    def __init__(self, view: View, faces: Sequence[Outcome]) -> None:
        super().__init__("longest_straight", [view])
        self.own = frozenset(faces)

    def signs(self, faces: Sequence[Operand]) -> Sequence[Operand]:
        own = [face for face in faces if face in self.own]
        return list(map(dict(zip(own, super().signs(own))).get, faces))


class OfImages(Question):
    """A rule about what the faces are replaced by. Dice wait in the state until their image can show no more."""

    def __init__(self, name: str, view: View, images: Mapping[Outcome, Operand]) -> None:
        super().__init__(name, [view])
        self.images, self.inner = images, Question(name, [view])
        self.rule, self.finish = Rule((self.rule.start, ()), self._released), lambda state: self.inner.finish(state[0])
        self._begin()

    def signs(self, faces: Sequence[Operand]) -> Sequence[Operand]:
        """The number of the face's image, and the numbers and signs of the images that are then complete."""
        last = {self.images[face]: place for place, face in enumerate(faces) if face in self.images}
        order = sorted(last, key=last.__getitem__)
        if self.name == "longest_straight" and order:
            order = sorted(order, reverse=order[0] > order[-1])
        numbers = {image: number for number, image in enumerate(order)}
        complete: list[list[tuple[int, Operand]]] = [[] for _ in faces]
        for place, signed in zip(accumulate(map(last.__getitem__, order), max), enumerate(self.inner.signs(order))):
            complete[place].append(signed)
        return [(numbers.get(self.images.get(face)), tuple(done)) for face, done in zip(faces, complete)]

    def _released(self, state: State, sign: Operand, count: int) -> State:
        own, waiting = state[0], [*state[1], *[sign[0]] * count]
        for number, inner_sign in sign[1]:
            own = self.inner.rule.step(own, inner_sign, waiting.count(number))
        return own, tuple(sorted([number for number in waiting if not sign[1] or number > sign[1][-1][0]]))

    def _is_over(self, views: tuple[State, ...]) -> bool:
        return False  # some dice may still be waiting


class EndOfImages(Question):
    """The lowest or the highest few of what the faces are replaced by. A `ranks` entry is a place in their order."""

    def __init__(self, view: View, ranks: Mapping[Outcome, int], end: slice) -> None:
        super().__init__("counts", [view])
        self.ranks, self.finish = ranks, tuple
        self.rule = Rule((), lambda kept, rank, count: tuple(sorted(kept + (rank,) * count)[end]))
        self._begin()

    def signs(self, faces: Sequence[Operand]) -> Sequence[Operand]:
        return list(map(self.ranks.get, faces))


class _Scores:
    """The scores of the questions as the digits of one number. Those below the unit `packed` are kept as points.

    Scores that are made early come lowest, since a state that carried them would be split for longest.
    """

    def __init__(self, questions: Sequence[Question], most_packed: int = 1, descending: bool = False) -> None:
        self.bases = [question.base() for question in questions]
        keys = [
            (base > most_packed, -question.lean if descending else question.lean, -base)
            for question, base in zip(questions, self.bases)
        ]
        order = sorted(range(len(questions)), key=keys.__getitem__)
        units = list(accumulate((self.bases[place] for place in order), mul, initial=1))
        self.packed = max(unit for unit in units if unit <= max(most_packed, 1))
        self.questions, self.units = questions, [units[order.index(place)] for place in range(len(questions))]

    def of_face(self, face: Outcome) -> list[int]:
        return [question.scores.get(face, 0) * unit for question, unit in zip(self.questions, self.units)]

    def columns(self, numbers: Sequence[int]) -> list[list[int]]:
        return [
            [number // unit % base + question.offset for number in numbers]
            for question, unit, base in zip(self.questions, self.units, self.bases)
        ]


def of_whole_roll(multiset: Multiset, questions: Sequence[Question]) -> tuple[dict[Answers, Weight], Weight] | None:
    """Scores of a whole pool are one sum, if its faces can be replaced."""
    if not all(question.name == "score" and not question.views[0].parts for question in questions):
        return None
    if multiset.is_endless or len(multiset.each_size()) > 1:
        return None
    scores = _Scores(questions)
    if (scored := multiset.each(lambda face: sum(scores.of_face(face)))) is None:
        return None
    weight_table = scored.sum().weight_table()
    numbers: list[Operand] = list(weight_table.weights)
    return dict(zip(zip(*scores.columns(numbers)), weight_table.weights.values())), weight_table.total


def alike(faces: Sequence[Outcome], questions: Sequence[Question]) -> tuple[Outcome, ...] | None:
    """For each face, the first that no question tells from it; None if they are all told apart."""
    if not all(question.name == "score" and not question.views[0].parts for question in questions):
        return None
    firsts: dict[tuple[int, ...], Outcome] = {}
    found = tuple([firsts.setdefault(tuple([each.scores.get(face, 0) for each in questions]), face) for face in faces])
    return found if len(firsts) < len(faces) else None


def regrouped(faces: Sequence[Outcome], questions: Sequence[Question]) -> tuple[Outcome, ...] | None:
    """The faces in the order of their finest images, so that few dice wait; None if their own order is needed."""
    finest = [question.images for question in questions if isinstance(question, OfImages)]
    if not finest or any(
        question.views[0].parts or question.name == "versus" or isinstance(question, Straight) for question in questions
    ):
        return None
    images = max(finest, key=lambda each: len(set(each.values())))
    places = {image: place for place, image in enumerate(ascending(images.values()))}
    return tuple(sorted(faces, key=lambda face: places[images[face]] if face in images else -1))


def answered(automaton: Automaton, sources: tuple[int, ...], questions: Sequence[Question]) -> dict[Answers, Weight]:
    """The weight of each row of answers. The automaton gives a count for each of these sources."""
    width = digit_width(automaton) if automaton.reading.rational else 0
    scores = _Scores(questions, _PACKED_BITS // width if width else 1, automaton.reading.descending)
    packed, descending, faces = scores.packed, automaton.reading.descending, automaton.faces
    places = [[sources.index(source) for source in question.sources] for question in questions]
    own_counts = Memo(lambda counts: [tuple([counts[place] for place in each]) for each in places])
    all_signs = zip(*[question.signs(faces) for question in questions])
    by_face = {face: (signs, scores.of_face(face)) for face, signs in zip(faces, all_signs)}

    def advance(key: tuple[tuple[int, ...], Operand, Counts]) -> tuple[tuple[int, ...], Counts, bool]:
        asked = zip(questions, key[0], key[1], own_counts[key[2]])
        reached, shown, over = zip(
            *[each.steps[state, sign, counts, descending] for each, state, sign, counts in asked]
        )
        if len(advanced) % 1000 == 999:
            automaton.meter.charge(10_000 * len(questions) * CALL, len(advanced) * len(questions) * 1500)
        return reached, shown if has_scores and any(shown) else (), all(over)

    advanced, has_scores = Memo(advance), max(scores.bases) > 1

    def step(state: tuple[tuple[int, ...], int], face: Operand, *counts: int) -> State:
        signs, worth = by_face[face]
        states, shown, is_over = advanced[state[0], signs, counts]
        carried, points = divmod(sum(map(mul, worth, shown)), packed) if shown else (0, 0)
        reached = Settled((states, state[1] + carried)) if is_over else (states, state[1] + carried)
        return (reached, points) if packed > 1 else reached

    rows: list[Answers] = []
    weights: list[Weight] = []
    for (states, carried), weight in evaluate(
        automaton, Rule(((0,) * len(questions), 0), step, packed - 1 or None, grows=True)
    ).items():
        totals = digits_of(weight, width) if packed > 1 else {0: weight}
        columns = scores.columns([carried * packed + points for points in totals])
        rows += zip(
            *[
                column if question.name == "score" else [question.answer(state)] * len(totals)
                for question, state, column in zip(questions, states, columns)
            ]
        )
        weights += totals.values()
    return outcomes.merged(rows, weights)
