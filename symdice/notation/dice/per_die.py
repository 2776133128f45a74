"""Steps that look at one die at a time. The dice stay independent, so these only change a die.

A die has a face, which steps test, and a worth, which is added up. The worth is the face until a mark such as a count
changes it. A die that is rolled later has none of the earlier marks.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from symdice.budget import check_deadline
from symdice.die import Die
from symdice.notation.dice.operators import SIGNS
from symdice.notation.dice.programs import CHOICES, COUNTS, MARKS, RELATIONS, REROLLS, Step

Face: TypeAlias = int | Fraction

IN_PLACE = (*REROLLS, "raise", "lower", "shift", "scale", "compound", "compound and penetrate")  # one die stays one die


def is_single(step: Step) -> bool:
    """Whether the step looks at each die alone."""
    return not step.is_ranked and step.times is None and step.action != "add one"


def amount(step: Step) -> Any:
    """The number that a step takes, once the interpreter has rolled it: a count of dice, a bound or a factor."""
    return step.tests[0].value


def test_of(step: Step) -> Callable[[Face], bool]:
    tests: list[tuple[str, Any]] = [test for test in step.tests if test.relation in (*RELATIONS, "parity")]
    return lambda face: any(face % 2 == value if r == "parity" else RELATIONS[r](face, value) for r, value in tests)


def event(die: Die, step: Step) -> Die:
    """The event that one die passes the step's tests. One test is a comparison, which needs no table."""
    if len(step.tests) > 1:
        return die.map(test_of(step))
    relation = step.tests[0].relation
    return (die % 2).eq(amount(step)) if relation == "parity" else SIGNS[relation](die, Die([amount(step)]))


def _exploding(base: Die, step: Step, score: Callable[[Face], object] = lambda face: face) -> Die:
    """The die of all that is added after a die explodes. `score` gives the worth of each added face."""
    penalty, times = int("penetrate" in step.action), 0 if step.action == "explode once" else None
    return base.explode(test_of(step), times, score=lambda face: score(face - penalty))


def changed(die: Die, step: Step, base: Die) -> Die:
    """The die after a step that leaves one die. `base` is the die that a reroll or an explosion rolls."""
    passes = test_of(step)
    if step.action in ("raise", "lower"):
        return die.clip(low=amount(step)) if step.action == "raise" else die.clip(high=amount(step))
    if step.action in ("shift", "scale"):
        return SIGNS["+" if step.action == "shift" else "*"](die, Die([amount(step)]))
    if die is base:
        if step.action in REROLLS:
            return die.reroll(passes, None if step.action == "reroll" else 1)
        return die.explode(passes, penetrate="penetrate" in step.action)
    if step.action in REROLLS:
        return die.map(
            lambda face: face if not passes(face) else changed(base, step, base) if step.action == "reroll" else base
        )
    return die.map(lambda face: face + _exploding(base, step) if passes(face) else face)


def _marked(face: Face, marks: Sequence[Step]) -> Face:
    """The worth of a face after these marks, taken in order."""
    worth, missed, failed = face, False, False
    for mark in marks:
        passes = test_of(mark)(face)
        if mark.action in COUNTS:
            worth = int(passes)
            if mark.action == "count":
                missed, failed = not passes, failed and not passes
            else:
                missed, failed = missed and not passes, passes
        elif mark.action == "subtract":
            worth -= passes
        elif mark.action in ("deduct", "negate"):
            failed = failed or (passes if mark.tests else missed)
            worth = worth if not failed else -1 if mark.action == "deduct" else -face
        elif (face < amount(mark)) if mark.action == "at least" else (face > amount(mark)):
            worth = amount(mark)
    return worth


def _scored(die: Die, marks: Sequence[Step]) -> Die:
    """The die of the worth after these marks. It avoids a table where it can, since the die may be unbounded."""
    actions = [mark.action for mark in marks]
    if not marks:
        return die
    if len(marks) == 1 and actions[0] in COUNTS:
        return event(die, marks[0]) + 0
    if actions in (["at least"], ["at most"]):
        return die.clip(low=amount(marks[0])) if actions == ["at least"] else die.clip(high=amount(marks[0]))
    values = [test.value for mark in marks for test in mark.tests if test.relation != "parity"]
    if actions[0] in COUNTS and "negate" not in actions and len(values) >= sum(len(mark.tests) for mark in marks):
        bounds: list[Any] = values
        die = die.clip(min(bounds) - 1, max(bounds) + 1)  # beyond which all faces are worth the same
    return die.map(lambda face: _marked(face, marks))


class Worths:
    """What one die adds to the result. What a newly rolled die adds is remembered for each row of steps."""

    def __init__(self, base: Die) -> None:
        self.base = base
        self._added: dict[tuple[Step, ...], Die] = {}

    def of(self, die: Die, steps: Sequence[Step], marks: Sequence[Step] = ()) -> Die:
        """The die of what `die` adds to the result under the steps, when it already has these marks."""
        check_deadline()
        if not steps:
            return _scored(die, marks)
        step, *later = steps
        if step.action in MARKS:
            return self.of(die, later, [*marks, step])
        if step.action in IN_PLACE and not (marks and step.action in REROLLS):
            return self.of(changed(die, step, self.base), later, marks)
        passes = test_of(step)
        if die is self.base and not later and not marks and step.action in ("explode", "penetrate"):
            return die.explode(passes, penetrate=step.action == "penetrate")

        def stays(face: Face) -> Die:
            return self.of(Die([face]), later, marks)

        if step.action in CHOICES:
            return die.map(lambda face: stays(face) if passes(face) == (step.action == "keep") else 0)
        if step.action in REROLLS:
            return die.map(lambda face: self._new(step, later) if passes(face) else stays(face))
        return die.map(lambda face: stays(face) + self._new(step, later) if passes(face) else stays(face))

    def _new(self, step: Step, later: Sequence[Step]) -> Die:
        """The die of what the new dice of a reroll or an explosion add to the result, under the later steps."""
        if (key := (step, *later)) not in self._added:
            if step.action in REROLLS:
                found = self.of(changed(self.base, step, self.base) if step.action == "reroll" else self.base, later)
            else:
                found = _exploding(self.base, step, lambda face: self.of(Die([face]), later))
            self._added[key] = found
        return self._added[key]
