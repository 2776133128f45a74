"""`Walk`: the running total of a die. Each kind has its own method; only one between two walls is a chain."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from symdice import symbolic
from symdice.algebra.field import ONE, ZERO, Element, Scalar
from symdice.algebra.lattice import Lattice, Relation
from symdice.algebra.scalars import Answer, exact, is_sympy
from symdice.arguments import brief, integer_argument
from symdice.boundary import answer, number, scalar, sign
from symdice.budget import backstop
from symdice.caching import cached
from symdice.chains.chain import ANY, NEVER, Chain
from symdice.die import Die
from symdice.engine import (
    Change,
    Computed,
    Conditional,
    GeneratingFunction,
    Law,
    NotAnOutcome,
    UnreducedProbability,
    add,
    as_test,
    certain,
    die_of,
    finite_law,
    law_of,
    mix,
    negate,
    number_of_dice,
    of_function,
    outcomes,
    repeat,
)
from symdice.errors import NoClosedForm, SymdiceError
from symdice.lazy import on_first_use
from symdice.walks.barriers import Course
from symdice.walks.first_passage import Passage
from symdice.walks.simple_walk import with_far_chances
from symdice.walks.wiener_hopf import Ladder, coefficient, quotient

if TYPE_CHECKING:
    from symdice.walks import formulas
else:
    formulas = on_first_use("symdice.walks.formulas")


Operand = outcomes.Operand

_GONE = "gone"  # a chain keeps NEVER for itself


def _place(value: object, name: str) -> Operand:
    if not is_sympy(value := exact(value)) or not symbolic.free_symbols(value):
        return integer_argument(value, name, None)
    return value


def _wall(value: object, name: str, never: float) -> Operand:
    return None if value is None or (not isinstance(value, Die) and value == never) else _place(value, name)


def _again(course: Course, question: str, arguments: tuple[Operand, ...], change: Change) -> Law:
    step, start, low, high = course.changed(change)
    values = (change.outcome(value) if is_sympy(value) or isinstance(value, tuple) else value for value in arguments)
    return law_of(getattr(Walk(die_of(step), start, low=low, high=high), question)(*values))


@dataclass(frozen=True)
class _Stepping:
    """The step of the walk as a chain. With `cut`, an ending is only known to be at or beyond its wall."""

    course: Course
    cut: bool

    def __call__(self, place: int) -> Die | None:
        step, _, low, high = self.course
        if (low is not None and place <= low) or (high is not None and place >= high):
            return None
        return (die_of(step) + place).clip(low, high) if self.cut else die_of(step) + place


class _Landing(Computed):
    """The end on one wall. The start may be that wall too, so a chance is a sum of cases."""

    def share(self, relation: Relation, x: Operand) -> UnreducedProbability:
        from symdice.walks.formulas import in_cases  # it loads sympy

        return UnreducedProbability(in_cases(super().share(relation, x).chance), 1)


class Walk(Conditional, NotAnOutcome):
    """A running total, which ends at or below `low`, or at or above `high`. The start and the walls may be symbols.

    >>> from symdice import d
    >>> Walk(d(6), high=7).duration().mean(), Walk(d(6)).hits(7)
    (Fraction(117649, 46656), Fraction(70993, 279936))
    """

    _advice = "ask it for .final(), .duration() or .after(steps)"

    def __init__(self, step: Die, start: object = 0, *, low: object = None, high: object = None) -> None:
        if not isinstance(step, Die):
            raise TypeError(f"the step must be a die, such as Die([-1, 1]), not {brief(step)}")
        if isinstance(start, Die):
            raise TypeError("for a random start, write start.map(lambda place: Walk(step, place, ...).duration())")
        law = law_of(step)
        if not law.is_whole or (law.symbolic_outcomes and not law.has_symbolic_size):
            raise SymdiceError(f"the outcomes of the step must be integers, unlike those of {step!r}")
        self._course = Course(law, _place(start, "start"), _wall(low, "low", -math.inf), _wall(high, "high", math.inf))
        if isinstance(self._course.low, int) and isinstance(self._course.high, int) and not low < high:  # type: ignore[operator]
            raise SymdiceError(f"low must be less than high, unlike {low} and {high}")

    def __repr__(self) -> str:
        step, start, low, high = self._course
        walls = (f", {name}={wall}" for name, wall in (("low", low), ("high", high)) if wall is not None)
        return f"Walk({step.describe()}, {start}{''.join(walls)})"

    def __getstate__(self) -> dict[str, object]:
        return {"_course": self._course, "_conditions": self._conditions}

    def _again(self, question: str, *arguments: Operand) -> Callable[[Change], Law]:
        return partial(_again, self._course, question, arguments)

    @cached
    def _is_over(self) -> bool:
        _, start, low, high = self._course
        gaps = (exact(b - a) for a, b in ((low, start), (start, high)) if a is not None and b is not None)
        return any(isinstance(gap, int) and gap <= 0 for gap in gaps)

    @cached
    def _walls(self) -> tuple[bool, bool]:
        """Whether the low one can end it, and the high one."""
        step, start, low, high = self._course
        least, most = step.bounds()
        is_low = low is not None and (is_sympy(exact(start - low)) or bool(is_sympy(least) or least < 0))
        is_high = high is not None and (is_sympy(exact(high - start)) or bool(is_sympy(most) or most > 0))
        return is_low, is_high

    @cached
    def _upwards(self) -> Course:
        """For a walk with one wall: itself or its mirror image, whichever has the wall above."""
        course = (self._course if self._walls[1] else self._course.mirrored())._replace(low=None)
        if not is_sympy(most := course.step.bounds()[1]) and most <= 0:
            raise NoClosedForm("a walk that never moves towards its wall", "put in numbers for the start and the wall")
        return course

    def _chain(self, *, cut: bool = False) -> Chain:
        if self._course.has_lettered_places:
            raise NoClosedForm(f"this question about {self!r}", "put in numbers for the start and the walls")
        return self._chains[cut]

    def _finite_chain(self, question: str) -> Chain:
        least, most = self._course.step.bounds()
        chain, (has_low, has_high) = self._chain(), self._walls
        is_held = self._course.step.finite and (has_low or least >= 0) and (has_high or most <= 0)
        if not (self._is_over or is_held):
            raise SymdiceError(
                f"{question} needs every place, and {self!r} can reach endlessly many; give it a wall on each side "
                "that it moves to, and a step with a last outcome"
            )
        return chain

    @cached
    def _chains(self) -> list[Chain]:
        return [Chain(self._course.start, _Stepping(self._course, cut)) for cut in (False, True)]

    @cached
    def _passage(self) -> Passage:
        return Passage(self._upwards, self._again("duration"), repr(self))

    def _answer(self, value: Scalar) -> Answer:
        return answer(value, in_letters=self._course.has_lettered_places or bool(self._course.step.letters()))

    @backstop()
    def never_ends(self) -> Answer:
        """The chance of going on for ever.

        >>> Walk(Die({1: 2, -1: 1}), start=1, low=0).never_ends()
        Fraction(1, 2)
        """
        if self._is_over or all(self._walls):
            return self._answer(ZERO)
        if not any(self._walls):
            return self._answer(ONE)
        if not isinstance(ends := self._passage.ends(), Element):
            return self._answer(1 - ends)
        return (
            symbolic.complement(answer(ends)) if symbolic.free_symbols(ends) else answer(formulas.as_one_root(1 - ends))
        )

    @backstop()
    def final(self) -> Die:
        """The die of the total at which it ends, or of `NEVER`.

        >>> from symdice import d
        >>> Walk(d(2), high=2).final()
        Die({2: 3, 3: 1})
        """
        course = self._course
        if self._is_over or not any(self._walls):
            return Die([course.start if self._is_over else NEVER])
        if not all(self._walls):
            return die_of(self._beyond_the_wall())
        if course.has_lettered_places:
            from symdice.walks.gamblers_ruin import Exit  # it loads sympy

            return die_of(Exit(course, self._again("final")))
        return self._chain().final() if course.step.finite else self._by_last_place()

    def _by_last_place(self) -> Die:
        """For a step without bound: the place from which it jumps a wall, and then that jump."""
        step, start, low, high = die_of(self._course.step), *self._course[1:]

        def moved(state: tuple[int, int]) -> Die | None:
            place, side = state
            if side:
                return None
            return (
                (step + place)
                .clip(low, high)
                .map(lambda y: (y, 0) if low < y < high else (place, 1 if y == high else -1))
            )

        def jump(place: int, side: int) -> Die:
            inside = high - 1 if side > 0 else low + 1
            return (step + place).clip(**{"low" if side > 0 else "high": inside}).reroll(inside)

        return Chain((start, 0), moved).final().starmap(jump)

    def _beyond_the_wall(self) -> Law:
        course, passage, side = self._upwards, self._passage, 1 if self._walls[1] else -1
        if course.step.has_symbolic_size or (is_sympy(course.distance) and course.step.bounds()[1] == math.inf):
            raise NoClosedForm(f"the end of {self!r}")
        ladder, ends = passage.ladder, passage.ends()
        distance = ladder.in_units(course.distance)
        first = course.start + distance * ladder.unit
        overshoot = None if ladder.skips_none else ladder.overshoot(distance)
        if overshoot is not None and overshoot.up.degree():
            function = GeneratingFunction(Lattice(first, ladder.unit), overshoot * (1 / ends))
            law = of_function(
                function, course.step, lambda step: law_of(Walk(die_of(step), course.start, high=course.high).final())
            )
            law = law if side > 0 else negate(law)
            return law if ends == 1 else mix([(law, ends), (certain(NEVER), 1 - ends)])
        chances = [ends] if overshoot is None else overshoot.coefficients(0, ladder.outer.degree() - 1)
        weights = {exact(side * (first + j * ladder.unit)): chance for j, chance in enumerate(chances)}
        if is_sympy(course.distance) and symbolic.sign(course.distance) != 1:
            weights = {place: scalar(formulas.if_positive(course.distance, w, 0)) for place, w in weights.items()}
            weights[self._course.start] = scalar(formulas.if_positive(course.distance, 0, 1))
        found = finite_law({**weights, NEVER: 1 - ends}, 1)
        if not (found.symbolic or course.step.symbolic):
            return found
        kind = _Landing if len(chances) == 1 else Computed
        return kind(found.weight_table(), self._again("final"), self._course[1:], [self._course.step])

    @backstop()
    def duration(self, ending: object = ANY) -> Die:
        """The die of the number of steps; given the ending, if one is named or a test of endings is.

        With one wall the walk may never end. Its chances then add up to less than 1, and its mean is infinite.

        >>> Walk(Die([-1, 1]), high=1).duration().pmf(9)
        Fraction(7, 256)
        """
        course = self._course
        if not self._is_over and not any(self._walls):
            raise SymdiceError(f"{self!r} never ends; give it a wall that it can reach, as low= or high=")
        if self._is_over or (all(self._walls) and not course.has_lettered_places):
            if self._is_over and ending is ANY:
                return Die([0])
            found = self._chain(cut=ending is ANY).duration(ending)
            if self._is_over or not (ending is ANY or isinstance(ending, int)):
                return found
            sides = (True, True) if ending is ANY else (ending <= course.low, ending >= course.high)
            return die_of(with_far_chances(law_of(found), course, sides))
        endings = () if ending is ANY else tuple(ending) if isinstance(ending, (list, tuple, set, range)) else (ending,)
        if all(self._walls):
            from symdice.walks.gamblers_ruin import Stay  # it loads sympy

            if callable(ending) and not is_sympy(ending):
                raise TypeError("between symbolic walls the ending must be named, as in ending=N, and not tested")
            return die_of(Stay(course, self._again("duration", *[endings] * bool(endings)), endings))
        if ending is ANY:
            return die_of(self._passage)
        places = [place for place in law_of(self.final()).weight_table().weights if place not in (NEVER, course.start)]
        if not all(map(as_test(ending, "ending", places), places)):
            return self._finite_chain("the duration given some of the endings").duration(ending)
        return die_of(Passage(self._upwards, self._again("duration", ending), repr(self), given=True))

    @backstop()
    def hits(self, total: object) -> Answer:
        """The chance of ever standing exactly there. `math.inf` gives the limit for far totals.

        >>> from symdice import d
        >>> Walk(d(6)).hits(2), Walk(d(6)).hits(math.inf)
        (Fraction(7, 36), Fraction(2, 7))
        """
        step, start, low, high = course = self._course
        least, most = step.bounds()
        if not isinstance(total, Die) and total in (math.inf, -math.inf):
            return (self if total == math.inf else self._mirrored())._in_the_long_run()
        if is_sympy(least) or is_sympy(most):
            raise NoClosedForm(f"the chance that {self!r} hits a total")
        place = _place(total, "the total")
        if least < 0 and most <= 0:
            return self._mirrored().hits(-place)
        if self._is_over or (least == most == 0 and not is_sympy(place - start)):
            return self._answer(scalar(Die([start]).pmf(place)))
        if place in (low, high):
            return self._presented(self.final().pmf(place), place)
        if least >= 0 and not is_sympy(low):
            return self._presented(answer(self._on_the_way(place)), place)
        if course.has_lettered_places or is_sympy(place):
            return self._presented(self._hits_by_single_steps(place), place)
        if place != start and (most if place > start else -least) == 1:
            is_inside = (low is None or low < place) and (high is None or place < high)
            return self._presented(self._arrives(place, upwards=place > start) if is_inside else answer(ZERO), place)
        return self._presented(answer(self._by_excursions(place)), place)

    def _mirrored(self) -> "Walk":
        step, start, low, high = self._course.mirrored()
        return Walk(die_of(step), start, low=low, high=high)

    def _presented(self, chance: Answer, place: Operand) -> Answer:
        step = self._course.step
        if not (is_sympy(place) or self._course.has_lettered_places or step.letters()):
            return answer(formulas.as_one_root(scalar(chance))) if is_sympy(chance) else chance
        from symdice.walks.formulas import presented  # it loads sympy

        chances = die_of(step).probabilities().values() if step.finite else ()
        return presented(chance, (place, *self._course[1:]), map(scalar, chances))

    def _in_the_long_run(self) -> Answer:
        """Far up it makes 1/drift visits to each total (Feller, volume 2, chapter XI), and the last is one of them."""
        step, start, low, high = self._course
        (least, most), [drift] = step.bounds(), step.cumulants(1)
        if self._is_over or high is not None or (not is_sympy(most) and most <= 0):
            return self._answer(ZERO)
        if is_sympy(least) or (step.has_symbolic_size and (least < 0 or die_of(step).pmf(least + 1) == 0)):
            raise NoClosedForm(f"the chance that {self!r} hits a far total")
        if not step.letters() and (sign(drift) < 0 or (not drift and low is not None)):
            return self._answer(ZERO)
        if not step.has_symbolic_size and (unit := Ladder(step).unit) != 1:
            raise SymdiceError(f"every step is a multiple of {unit}, so the chance has no limit")
        if not drift:
            return self._answer(ONE * int(low is None))
        if least >= 0:
            limit = (1 - step.share("==", 0).chance) / drift
            if low is not None and is_sympy(gap := exact(start - low)):
                return formulas.if_positive(gap, limit, 0)
            return self._answer(limit)
        found = self._escapes() / drift * scalar(self.never_ends())
        if not step.letters():
            return self._presented(answer(found), 0)
        level = formulas.if_positive(-number(drift), 0, int(low is None))
        return self._presented(formulas.if_positive(number(drift), found, level), 0)

    def _escapes(self) -> Scalar:
        """The chance that the walk, without its walls and drifting up, never comes back to where it is."""
        step = die_of(self._course.step)
        if self._course.step.bounds()[1] == 1:  # it passes every total
            return self._course.step.cumulants(1)[0]
        if not self._course.step.finite:
            raise NoClosedForm("the chance that this walk hits a far total", "cut its step with .clip")
        returns = (scalar(chance) * Walk(step, face)._by_excursions(0) for face, chance in step.probabilities().items())
        return 1 - sum(returns, ZERO)

    def _on_the_way(self, place: Operand) -> Scalar:
        """For a walk that only climbs: its mean visits there, over the mean length of one stay."""
        step, start, _, high = self._course
        function = step.function().on(Lattice(0, 1))
        top, bottom = function.numerator.left_shift(function.shift), function.up
        visits = quotient(bottom * (1 - top[0]), bottom - top)
        gap = exact(place - start)
        if isinstance(gap, int):
            found = visits[gap]
        else:
            found = scalar(formulas.if_positive(gap + 1, coefficient(visits, gap), 0))
        if high is None or (isinstance(short := exact(high - place), int) and short > 0):
            return found
        ending = scalar(self.final().pmf(place))
        return ending if isinstance(short, int) else scalar(formulas.if_positive(short, found, ending))

    def _arrives(self, place: Operand, *, upwards: bool) -> Answer:
        """By single steps it cannot pass the place without standing there, so the place may as well be a wall."""
        step, start, low, high = self._course
        walk = Walk(die_of(step), start, low=low if upwards else place, high=place if upwards else high)
        return walk.final().pmf(place) if all(walk._walls) or walk._is_over else answer(walk._passage.ends())

    def _hits_by_single_steps(self, place: Operand) -> Answer:
        step, start, low, high = self._course
        if step.bounds() != (-1, 1):
            raise NoClosedForm(f"the chance that {self!r} hits a total")
        if any(
            isinstance(gap := exact(b - a), int) and gap < 0
            for a, b in ((low, place), (place, high))
            if None not in (a, b)
        ):
            return Die([start]).pmf(place)
        above, below = (self._arrives(place, upwards=upwards) for upwards in (True, False))
        found = formulas.if_positive(place - start, above, below)
        for gap in (b - a + 1 for a, b in ((low, place), (place, high)) if a is not None and b is not None):
            found = formulas.if_positive(gap, found, 0)
        for gap in (b - a for a, b in ((low, start), (start, high)) if a is not None and b is not None):
            found = formulas.if_positive(gap, found, Die([start]).pmf(place))
        return found

    def _by_excursions(self, target: int) -> Scalar:
        return law_of(Chain(self._course.start, partial(self._excursion, target)).final()).share("==", target).chance

    def _excursion(self, target: int, place: Operand) -> Die | None:
        """Where it next stands on the target or on its other side."""
        step, _, low, high = self._course
        if (
            place is _GONE
            or place == target
            or (low is not None and place <= low)
            or (high is not None and place >= high)
        ):
            return None
        if place < target:
            landing = Walk(die_of(step), place, low=low, high=target if high is None else min(target, high)).final()
        else:
            landing = Walk(die_of(step), place, low=target if low is None else max(target, low), high=high).final()
        if law_of(landing).finite:
            return landing.map(lambda landed: _GONE if landed is NEVER else landed)
        (least, most), side = step.bounds(), 1 if place < target else -1
        wall, leap = (high, most) if side > 0 else (low, -least)
        if (room := min(leap, math.inf if wall is None else side * (wall - target))) == math.inf:
            raise SymdiceError(
                f"this walk can leap past {target} by any amount, and come back; cut its step with .clip, or give it "
                "a wall on that side"
            )
        places = range(target, target + side * max(int(room), 1), side)
        chances: dict[Operand, Operand] = {y: landing.pmf(y) for y in places}
        return Die({**chances, _GONE: 1 - sum(chances.values())})

    def after(self, steps: object) -> Die:
        """The die of the total after this many steps; an ending stays put.

        >>> Walk(Die([-1, 1]), low=-1).after(2)
        Die({-1: 2, 0: 1, 2: 1})
        """
        step, start, low, high = self._course
        if low is not None or high is not None:
            return self._chain().after(steps)
        return (
            steps @ die_of(step) + start
            if isinstance(steps, Die)
            else die_of(add(repeat(number_of_dice(steps), step), certain(start)))
        )

    def total(self, reward: Callable[[Operand, Operand], object], ending: object = ANY) -> Die:
        """The die of the sum of `reward(place, next_place)` over all steps.

        >>> Walk(Die([-1, 1]), 1, low=0, high=3).total(lambda place, _: place).mean()
        Fraction(8, 3)
        """
        return self._finite_chain("a total of rewards").total(reward, ending)

    def states(self) -> list[Operand]:
        """The totals that it can reach, ascending.

        >>> Walk(Die([-1, 1]), 1, low=0, high=3).states()
        [0, 1, 2, 3]
        """
        return self._finite_chain("a list of states").states()

    def matrix(self) -> list[list[Answer]]:
        """The transition matrix, with a row and a column for each of `states()`. An ending leads to itself.

        >>> Walk(Die([-1, 1]), 1, low=0, high=2).matrix()[1]
        [Fraction(1, 2), Fraction(0, 1), Fraction(1, 2)]
        """
        return self._finite_chain("a matrix").matrix()

    def stationary(self) -> Die:
        """The share of time spent at each total in the long run, which is all at its endings.

        >>> Walk(Die([-1, 1]), 1, low=0, high=3).stationary()
        Die({0: 2, 3: 1})
        """
        if self.never_ends() != 0:
            raise SymdiceError(f"{self!r} may wander off, so it has no long run; ask for .final()")
        return self.final()
