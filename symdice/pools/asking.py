"""Several questions about one roll, joined by any Python. A `Roll` takes its answers from the current run."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import total_ordering
from types import MethodType
from typing import cast

from symdice.caching import cached
from symdice.costs import CALL
from symdice.engine import Law, NotAnOutcome, as_test, call, listing_of, mapped, outcomes, part_of
from symdice.errors import SymdiceError
from symdice.pools import rules
from symdice.pools.inquiry import (
    EndOfImages,
    OfImages,
    Question,
    View,
    added,
)
from symdice.pools.multisets import Multiset, ascending, require_no_text
from symdice.pools.runs import Inquiry
from symdice.series.field import share
from symdice.series.scalars import brief, flag, is_rational, whole

Operand = outcomes.Operand


@total_ordering
class Roll(NotAnOutcome):
    """One roll of a pool. It answers every question of a `Pool` with a plain value.

    It lists its dice ascending, and compares as that tuple does.
    """

    _advice = "return what it answers, such as .sum() or .highest(k)"

    def __init__(self, inquiry: Inquiry, view: View, size: int | None = None) -> None:
        self._inquiry, self._view, self._size = inquiry, view, size
        # Every run asks much the same, so a roll keeps its questions, and the rolls that are made from it.
        self._questions: dict[Hashable, Question] = {}
        self._rolls: dict[Hashable, Roll] = {}

    def __repr__(self) -> str:
        return "<Roll>"

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Roll):
            return len(self) == len(other) and not self.cancel(other).size()
        return NotImplemented if other is None else tuple(self) == _comparable(other)

    def __lt__(self, other: object) -> bool:
        return tuple(self) < _comparable(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    @cached
    def _faces(self) -> list[Operand]:
        """Those that its dice may show."""
        return self._inquiry.faces_of(self._view)

    def _ask(self, key: Hashable) -> Operand:
        """The key is the name of a rule, a view to pair with, or what to count: a set of faces, or some numbers."""
        question = self._questions.get(key) or self._questions.setdefault(key, self._question(key))
        known = self._inquiry.known
        return known[question] if question in known else self._inquiry.branch(question)

    def _question(self, key: Hashable) -> Question:
        faces: list[Operand] = self._inquiry.faces
        if isinstance(key, View):
            self._inquiry.require_order()
            return Question("versus", [self._view, key])
        if isinstance(key, (int, tuple)):
            wanted = self._passing(key if isinstance(key, int) else list(key))
            return self._questions.setdefault(wanted, self._question(wanted))
        if isinstance(key, frozenset):
            return Question("score", [self._view], dict.fromkeys(key, 1))
        if key == "sum" and set(map(type, faces)) == {int} and (self._size or faces[0] >= 0):
            least = faces[0] if self._size else 0  # of a known number of dice, only the rest need be added up
            return Question("score", [self._view], {face: face - least for face in faces}, least * (self._size or 0))
        if key == "counts" and not self._view.parts and len(self._inquiry.owners) == len(self._inquiry.multisets):
            self._inquiry.multisets[self._view.details[0]].require_rolls()
        if key == "longest_straight":
            _require_whole(faces)
        return Question(str(key), [self._view])

    def _other(self, other: object, name: str) -> "Roll":
        if not isinstance(other, Roll) or other._inquiry is not self._inquiry:
            raise TypeError(f"{name} takes another roll of the same question: pass its pool to ask, after the function")
        return other

    def _between(self, first: int, end: int) -> "Roll":
        size = self._size or self.size()
        if (key := (size, first, end)) not in self._rolls:
            places = range(size)[max(first, 0) : max(end, 0)]
            if len(places) == size:
                return self
            self._inquiry.require_order()
            view = View("places", len(places), (size, places.start, places.stop), (self._view,))
            if (details := view.details) not in self._rolls:
                self._rolls[details] = Roll(self._inquiry, view, len(places))
            self._rolls[key] = self._rolls[details]
        return self._rolls[key]

    def __iter__(self) -> Iterator[Operand]:
        counts = dict(self._ask("counts"))
        return (face for face in self._faces if face in counts for _ in range(counts[face]))

    def __len__(self) -> int:
        return self.size()

    def __contains__(self, face: object) -> bool:
        return self.count([face]) > 0

    def __getitem__(self, place: int | slice) -> Operand:
        if isinstance(place, slice):
            return tuple(self)[place]
        place = range(self.size())[place]
        return self._between(place, place + 1)._ask("sum")

    def __add__(self, other: "Roll") -> "Roll":
        return self._combined("+", other)

    def _combined(self, kind: str, other: "Roll") -> "Roll":
        if isinstance(self._other(other, kind), _Replaced) or isinstance(self, _Replaced):
            ours, theirs = Counter(self), Counter(other)
            counts = ours + theirs if kind == "+" else ours & theirs if kind == "common" else ours - theirs
            return _Listed(self._inquiry, ascending([*self._faces, *other._faces]), counts)
        if (key := (kind, other._view)) not in self._rolls:
            most = self._view.most + (other._view.most if kind == "+" else 0)
            self._rolls[key] = Roll(self._inquiry, View(kind, most, (), (self._view, other._view)))
        return self._rolls[key]

    def common(self, other: "Roll") -> "Roll":
        return self._combined("common", other)

    def cancel(self, other: "Roll") -> "Roll":
        return self._combined("cancel", other)

    def each(self, function: Callable[[Operand], object]) -> "Roll":
        if not callable(function):
            raise TypeError(f"each takes a function of the face, not {brief(function)}")
        self._inquiry.meter.charge(len(self._faces) * CALL)
        images = tuple([part_of(function(face)) for face in self._faces])
        if unfit := [image for image in images if type(image).__hash__ is None]:
            raise TypeError(f"a face must be hashable, unlike {brief(unfit[0])}: use a tuple")
        if (key := ("each", images)) not in self._rolls:  # the function itself is a new one on every run
            if any(isinstance(image, Law) for image in images):
                raise TypeError("a roll is already made; to replace faces by dice, call .each on the pool, before ask")
            self._rolls[key] = self._replaced(dict(zip(self._faces, images)))
        return self._rolls[key]

    def _replaced(self, images: Mapping[Operand, Operand]) -> "Roll":
        return _Replaced(self, images)

    def best(self, k: int = 1) -> "Roll":
        if (k := whole(k, "the number to keep")) in self._rolls:
            return self._rolls[k]
        if self._size is not None:
            self._rolls[k] = self._between(self._size - k, self._size)
        else:
            self._inquiry.require_order()
            self._rolls[k] = Roll(self._inquiry, View("best", min(k, self._view.most), (k, 0, k), (self._view,)))
        return self._rolls[k]

    def worst(self, k: int = 1) -> "Roll":
        return self._between(0, whole(k, "the number to keep"))

    def size(self) -> int:
        return int(self._ask(self._inquiry.all_faces)) if self._size is None else self._size

    def count(self, condition: object) -> int:
        if type(condition) is int:
            return int(self._ask(condition))
        are_numbers = type(condition) is list and outcomes.WHOLE.issuperset(map(type, condition))
        return int(self._ask(tuple(cast("list[int]", condition)) if are_numbers else self._passing(condition)))

    def _passing(self, condition: object) -> frozenset[Hashable]:
        faces = self._all_faces()
        test = as_test(condition, "count", faces)
        require_no_text(test, self._all_faces)
        return frozenset(filter(test, faces))

    def _all_faces(self) -> list[Operand]:
        return self._inquiry.faces

    def sum(self) -> Operand:
        return self._ask("sum")

    def highest(self, k: int = 1) -> Operand:
        return self.best(k)._ask("sum")

    def lowest(self, k: int = 1) -> Operand:
        return self.worst(k)._ask("sum")

    def drop(self, lowest: int = 0, highest: int = 0) -> Operand:
        return self._between(whole(lowest, "lowest"), self.size() - whole(highest, "highest")).sum()

    def keep(self, *positions: object) -> Operand:
        total = None
        for span in rules.places(rules.positions_of(positions), self.size()):
            for run in [span] if span.step == 1 else [range(place, place + 1) for place in span]:
                total = added(total, self._between(run.start, run.stop).sum(), 1)
        return 0 if total is None else total

    def largest_set(self) -> int:
        return int(self._ask("largest_set"))

    def shape(self) -> tuple[int, ...]:
        return tuple(self._ask("shape"))

    def distinct(self) -> int:
        return int(self._ask("distinct"))

    def longest_straight(self) -> int:
        return int(self._ask("longest_straight"))

    def versus(self, other: "Roll") -> tuple[int, ...]:
        if isinstance(self._other(other, "versus"), _Replaced) or isinstance(self, _Replaced):
            ascending([*self._faces, *other._faces], "pairing dice")
            pairs = list(zip(self[::-1], other[::-1]))
            return sum(a > b for a, b in pairs), sum(a == b for a, b in pairs), sum(a < b for a, b in pairs)
        return tuple(self._ask(other._view))

    def map(self, function: Callable[[tuple[Operand, ...]], object]) -> object:
        return function(tuple(self))

    def fold(self, step: Callable[..., Hashable], start: Hashable, *, descending: bool = False) -> Hashable:
        counts, faces = dict(self._ask("counts")), self._all_faces()
        for face in faces[::-1] if flag(descending, "descending") else faces:
            start = step(start, face, counts.get(face, 0))
        return start

    def __getattr__(self, name: str) -> Operand:
        if name in ("reroll", "explode"):
            raise SymdiceError(f"a roll is already made; call .{name} on the pool, before ask")
        raise AttributeError(name)


class _Replaced(Roll):
    """A roll with every face replaced. To keep or pair its dice is to list those that are needed."""

    def __init__(self, roll: Roll, images: Mapping[Operand, Operand]) -> None:
        super().__init__(roll._inquiry, roll._view, roll._size)
        self._roll, self._images = roll, images
        self._faces = ascending(images.values())

    def _all_faces(self) -> list[Operand]:
        return self._faces

    def _question(self, key: Hashable) -> Question:
        if not isinstance(key, str):
            wanted = key if isinstance(key, frozenset) else key if isinstance(key, tuple) else [key]
            return self._roll._question(frozenset(face for face, image in self._images.items() if image in wanted))
        if key == "longest_straight":
            _require_whole(self._faces)
        return OfImages(key, self._view, self._images)

    def _replaced(self, images: Mapping[Operand, Operand]) -> Roll:
        return _Replaced(self._roll, {face: images[image] for face, image in self._images.items()})

    def _between(self, first: int, end: int) -> Roll:
        if first <= 0 and end >= self.size():
            return self
        ascending(self._faces, "keeping dice")
        places = range(self.size())[max(first, 0) : max(end, 0)]
        return _Listed(self._inquiry, self._faces, Counter(self._at(places) if places else ()))

    def _at(self, places: range) -> Sequence[Operand]:
        """Only the dice from the nearer end are asked for."""
        from_top = self.size() - places.start
        key = f"lowest {places.stop}" if places.stop <= from_top else f"highest {from_top}"
        if key not in self._questions:
            ranks = {image: rank for rank, image in enumerate(self._faces)}
            end = slice(places.stop) if places.stop <= from_top else slice(-from_top, None)
            self._questions[key] = EndOfImages(self._view, {f: ranks[x] for f, x in self._images.items()}, end)
        kept = [self._faces[rank] for rank in self._ask(key)]
        return kept[places.start :] if places.stop <= from_top else kept[: len(places)]

    def best(self, k: int = 1) -> Roll:
        return self._between(self.size() - whole(k, "the number to keep"), self.size())

    def size(self) -> int:
        return self._roll.size()


class _Listed(_Replaced):
    """Dice that are already known in this run."""

    def __init__(self, inquiry: Inquiry, faces: list[Operand], counts: Counter[Operand]) -> None:
        Roll.__init__(self, inquiry, View("listed", counts.total()), counts.total())
        self._faces, self._counts = faces, counts

    def _ask(self, key: Hashable) -> Operand:
        if not isinstance(key, str):
            return sum(self._counts[face] for face in (set(key) if isinstance(key, (frozenset, tuple)) else [key]))
        if key == "longest_straight":
            _require_whole(self._faces)
        self._inquiry.meter.charge((10 + len(self._counts)) * CALL)
        question, faces = Question(key, []), [face for face in self._faces if face in self._counts]
        state = question.rule.start
        for face, sign in zip(faces, question.signs(faces)):
            state = question.rule.step(state, sign, self._counts[face])
        return question.finish(state)

    def _replaced(self, images: Mapping[Operand, Operand]) -> Roll:
        return _Listed(self._inquiry, ascending(images.values()), Counter(map(images.__getitem__, self)))

    def _at(self, places: range) -> Sequence[Operand]:
        return tuple(self)[places.start : places.stop]

    def size(self) -> int:
        return self._counts.total()


def _require_whole(faces: Collection[Operand]) -> None:
    if not all(is_rational(face) and face.denominator == 1 for face in faces):
        raise TypeError("a straight needs faces that are whole numbers")


def _comparable(other: object) -> tuple[Operand, ...]:
    if not isinstance(other, (Roll, tuple)):
        raise TypeError(
            f"a roll compares with another or with an ascending tuple, not {brief(other)}; "
            "for a number, first ask it for .sum() or .highest()"
        )
    return tuple(other)


def _require_called(results: Sequence[object]) -> None:
    kinds = set(map(type, results))
    for result in results if MethodType in kinds else ():
        if isinstance(result, MethodType) and isinstance(result.__self__, Roll):
            raise TypeError(f"the brackets are missing: write .{result.__name__}(), not .{result.__name__}")
    if any(issubclass(kind, tuple) for kind in kinds):
        _require_called([part for result in results if isinstance(result, tuple) for part in result])


def asked(function: Callable[..., object], multisets: Sequence[Multiset]) -> Law:
    if not callable(function):
        raise TypeError(f"ask takes a function of the roll, not {brief(function)}")
    for multiset in multisets:
        if not multiset.is_endless:
            multiset._most()  # which refuses a symbolic number of dice
    inquiry = Inquiry(multisets)
    rolls = [
        Roll(inquiry, View("source", most, (place,)), most if least == most else None)  # type: ignore[arg-type]
        for place, (least, most) in enumerate(size for multiset in multisets for size in multiset.each_size())
    ]
    results, weights, totals = zip(*call(lambda: list(inquiry.runs(function, rolls))))
    _require_called(results)
    if totals.count(totals[0]) < len(totals):
        return mapped(listing_of(dict(enumerate(map(share, weights, totals))), 1), results)
    return mapped(listing_of(dict(enumerate(weights)), totals[0]), results)
