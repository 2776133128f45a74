"""Some dice of the roll in `ask`, and the questions about them. Each answer comes from the current run.

A selection lasts through all the runs, and keeps its questions and the selections that are made from it.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence

from symdice.algebra.scalars import is_rational, is_sympy
from symdice.arguments import brief, integer_argument
from symdice.caching import cached
from symdice.costs import CALL
from symdice.engine import Law, as_test, outcomes, part_of, refuse
from symdice.errors import SymdiceError
from symdice.pools.joint_questions import EndOfImages, OfImages, Question, Straight, View
from symdice.pools.multisets import ascending, require_no_text
from symdice.pools.replay import Inquiry

Operand = outcomes.Operand


class Selection:
    """The dice of a view. `fixed_size` is their number, if that is the same in every roll."""

    def __init__(self, inquiry: Inquiry, view: View, fixed_size: int | None = None) -> None:
        self.inquiry, self.view, self.fixed_size = inquiry, view, fixed_size
        self._questions: dict[Hashable, Question] = {}
        self._selections: dict[Hashable, Selection] = {}

    @cached
    def faces(self) -> list[Operand]:
        """The faces that its dice may show, ascending. Those of other pools in the question are not among them."""
        return self.inquiry.faces_of(self.view)

    @cached
    def has_numbers(self) -> bool:
        return all(map(is_rational, self.faces))

    @cached
    def _every_face(self) -> frozenset[Operand]:
        return frozenset(self.faces)

    def _require_order(self) -> None:
        if not self.has_numbers:
            ascending(self.faces, "keeping dice")

    def ask(self, key: Hashable) -> Operand:
        """The key is the name of a rule, a view to pair with, or what to count: a set of faces, or some numbers."""
        try:
            if key not in self._questions:
                self._questions[key] = self._question(key)
            question, known = self._questions[key], self.inquiry.known
            return known[question] if question in known else self.inquiry.branch(question)
        except (SymdiceError, TypeError) as error:  # it concerns all the rolls, and this one may be fine
            self.inquiry.waiting.clear()
            refuse(error)

    def _question(self, key: Hashable) -> Question:
        faces, size = self.faces, self.fixed_size
        if isinstance(key, View):
            return Question("versus", [self.view, key])
        if isinstance(key, (int, tuple)):
            wanted = self.passing(key if isinstance(key, int) else list(key))
            return self._questions.setdefault(wanted, self._question(wanted))
        if isinstance(key, frozenset):
            return Question("score", [self.view], dict.fromkeys(key, 1))
        if key == "sum" and set(map(type, faces)) == {int} and (size or faces[0] >= 0):
            least = faces[0] if size else 0  # of a known number of dice, only the rest need be added up
            return Question("score", [self.view], {face: face - least for face in faces}, least * (size or 0))
        if key == "counts" and not self.view.parts and len(self.inquiry.owners) == len(self.inquiry.multisets):
            self.inquiry.multisets[self.view.details[0]].require_rolls()
        if key == "longest_straight":
            _require_whole(faces)
            return Straight(self.view, faces)
        return Question(str(key), [self.view])

    def size(self) -> int:
        return int(self.ask(self._every_face)) if self.fixed_size is None else self.fixed_size

    def listed(self) -> tuple[Operand, ...]:
        counts = dict(self.ask("counts"))
        return tuple([face for face in self.faces if face in counts for _ in range(counts[face])])

    def _results(self, function: Callable[[Operand], object]) -> dict[Operand, Operand]:
        """The function's result for each face at which it has one. Its error counts only if that face shows."""
        results = {}
        for face in self.faces:
            try:
                results[face] = function(face)
            except Exception:
                if self.ask(frozenset([face])):
                    raise
        return results

    def passing(self, condition: object) -> frozenset[Hashable]:
        """The faces that pass a test, or are among some outcomes."""
        try:
            test = as_test(condition, "count", self.faces)
            require_no_text(test, lambda: self.faces)
        except (SymdiceError, TypeError) as error:
            refuse(error)
        results = self._results(condition if callable(condition) and not is_sympy(condition) else test)
        return frozenset([face for face, passes in results.items() if passes])

    def between(self, first: int, end: int) -> "Selection":
        """The dice at these places of the ascending roll."""
        size = self.fixed_size or self.size()
        if (key := (size, first, end)) not in self._selections:
            places = range(size)[max(first, 0) : max(end, 0)]
            if len(places) == size:
                return self
            self._require_order()
            view = View("places", len(places), (size, places.start, places.stop), (self.view,))
            self._selections[key] = self._selections.setdefault(
                view.details, Selection(self.inquiry, view, len(places))
            )
        return self._selections[key]

    def best(self, k: int) -> "Selection":
        if type(k) is not int or k not in self._selections:
            k, size = integer_argument(k, "the number to keep"), self.fixed_size
            if size is not None:
                self._selections[k] = self.between(size - k, size)
            elif k not in self._selections:
                self._require_order()
                view = View("best", min(k, self.view.most), (k, 0, k), (self.view,))
                self._selections[k] = Selection(self.inquiry, view)
        return self._selections[k]

    def combined(self, kind: str, other: "Selection") -> "Selection":
        """The kind is "+", "common" or "cancel"."""
        if isinstance(other, _Replaced) or isinstance(self, _Replaced):
            ours, theirs = Counter(self.listed()), Counter(other.listed())
            counts = ours + theirs if kind == "+" else ours & theirs if kind == "common" else ours - theirs
            return _Listed(self.inquiry, ascending([*self.faces, *other.faces]), counts)
        if (key := (kind, other.view)) not in self._selections:
            most = self.view.most + (other.view.most if kind == "+" else 0)
            self._selections[key] = Selection(self.inquiry, View(kind, most, (), (self.view, other.view)))
        return self._selections[key]

    def versus(self, other: "Selection") -> tuple[int, ...]:
        if isinstance(other, _Replaced) or isinstance(self, _Replaced):
            ascending([*self.faces, *other.faces], "pairing dice")
            pairs = list(zip(self.listed()[::-1], other.listed()[::-1]))
            return sum(a > b for a, b in pairs), sum(a == b for a, b in pairs), sum(a < b for a, b in pairs)
        return tuple(self.ask(other.view))

    def each(self, function: Callable[[Operand], object]) -> "Selection":
        self.inquiry.meter.charge(len(self.faces) * CALL)
        results = self._results(function)
        spare = next(iter(results.values()), None)  # the image of a face that does not show
        images = tuple([part_of(results.get(face, spare)) for face in self.faces])
        if unfit := [image for image in images if type(image).__hash__ is None]:
            raise TypeError(f"a face must be hashable, unlike {brief(unfit[0])}: use a tuple")
        # The function itself is a new one on every run. The types tell True from 1.
        if (key := ("each", images, tuple(map(type, images)))) not in self._selections:
            if any(isinstance(image, Law) for image in images):
                raise TypeError("a roll is already made; to replace faces by dice, call .each on the pool, before ask")
            self._selections[key] = self._replaced(dict(zip(self.faces, images)))
        return self._selections[key]

    def _replaced(self, images: Mapping[Operand, Operand]) -> "Selection":
        return _Replaced(self, images)


class _Replaced(Selection):
    """Dice with every face replaced. To keep or pair them is to list those that are needed."""

    def __init__(self, original: Selection, images: Mapping[Operand, Operand]) -> None:
        super().__init__(original.inquiry, original.view, original.fixed_size)
        self._original, self._images = original, images
        self.faces = ascending(images.values())

    def _question(self, key: Hashable) -> Question:
        if not isinstance(key, str):
            wanted = key if isinstance(key, frozenset) else key if isinstance(key, tuple) else [key]
            return self._original._question(frozenset(face for face, image in self._images.items() if image in wanted))
        if key == "longest_straight":
            _require_whole(self.faces)
        return OfImages(key, self.view, self._images)

    def _replaced(self, images: Mapping[Operand, Operand]) -> Selection:
        return _Replaced(self._original, {face: images[image] for face, image in self._images.items()})

    def between(self, first: int, end: int) -> Selection:
        if first <= 0 and end >= self.size():
            return self
        self._require_order()
        places = range(self.size())[max(first, 0) : max(end, 0)]
        return _Listed(self.inquiry, self.faces, Counter(self._at(places) if places else ()))

    def _at(self, places: range) -> Sequence[Operand]:
        """Only the dice from the nearer end are asked for."""
        from_top = self.size() - places.start
        key = f"lowest {places.stop}" if places.stop <= from_top else f"highest {from_top}"
        if key not in self._questions:
            ranks = {image: rank for rank, image in enumerate(self.faces)}
            end = slice(places.stop) if places.stop <= from_top else slice(-from_top, None)
            self._questions[key] = EndOfImages(self.view, {f: ranks[x] for f, x in self._images.items()}, end)
        kept = [self.faces[rank] for rank in self.ask(key)]
        return kept[places.start :] if places.stop <= from_top else kept[: len(places)]

    def best(self, k: int) -> Selection:
        return self.between(self.size() - integer_argument(k, "the number to keep"), self.size())

    def size(self) -> int:
        return self._original.size()


class _Listed(_Replaced):
    """Dice that are already known in this run."""

    def __init__(self, inquiry: Inquiry, faces: list[Operand], counts: Counter[Operand]) -> None:
        Selection.__init__(self, inquiry, View("listed", counts.total()), counts.total())
        self.faces, self._counts = faces, counts

    def ask(self, key: Hashable) -> Operand:
        if not isinstance(key, str):
            return sum(self._counts[face] for face in (set(key) if isinstance(key, (frozenset, tuple)) else [key]))
        if key == "longest_straight":
            _require_whole(self.faces)
        self.inquiry.meter.charge((10 + len(self._counts)) * CALL)
        question, faces = Question(key, []), [face for face in self.faces if face in self._counts]
        state = question.rule.start
        for face, sign in zip(faces, question.signs(faces)):
            state = question.rule.step(state, sign, self._counts[face])
        return question.finish(state)

    def _replaced(self, images: Mapping[Operand, Operand]) -> Selection:
        return _Listed(self.inquiry, ascending(images.values()), Counter(map(images.__getitem__, self.listed())))

    def _at(self, places: range) -> Sequence[Operand]:
        return self.listed()[places.start : places.stop]

    def size(self) -> int:
        return self._counts.total()


def _require_whole(faces: Collection[Operand]) -> None:
    if not all(is_rational(face) and face.denominator == 1 for face in faces):
        raise TypeError("a straight needs faces that are whole numbers")
