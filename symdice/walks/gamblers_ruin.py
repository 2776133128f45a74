"""A walk between two walls, where the start or a wall is a letter.

The mean h(y) of something about the ending, from the place y, is the mean of h one step later. That is a recurrence
with constant coefficients, whose solution is fixed by its values beyond the walls. The means of C(T, j) obey the same,
with the one before as a further term. Where the drift is 0, or the longest step has chance 0, the recurrence has other
roots and is solved apart (Feller, volume 1, chapter XIV).
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import sympy
from sympy import Expr

from symdice import symbolic
from symdice.algebra.field import ONE, ZERO, Scalar, field_of, total
from symdice.algebra.lattice import INTEGERS, Lattice, Relation
from symdice.algebra.linear.systems import solve
from symdice.algebra.polynomials.univariate import Polynomial, polynomial
from symdice.algebra.rational.cfinite import CFinite
from symdice.algebra.scalars import Number
from symdice.boundary import scalar
from symdice.budget import require
from symdice.chains.stopping_times import from_binomial_moments
from symdice.costs import TERM, capped
from symdice.engine import Change, GeneratingFunction, Law, UnreducedProbability, WeightTable, moments, once, outcomes
from symdice.errors import NoClosedForm, SymdiceError
from symdice.lazy import on_first_use
from symdice.symbolic.coefficients.partial_sums import holds
from symdice.symbolic.expressions.elementary import expression, flat
from symdice.symbolic.expressions.from_sympy import tidy
from symdice.walks.barriers import Course, OfCourse
from symdice.walks.formulas import factored, presented
from symdice.walks.simple_walk import SingleSteps, single_steps

if TYPE_CHECKING:
    from symdice.walks import formulas
else:
    formulas = on_first_use("symdice.walks.formulas")


Operand = outcomes.Operand
Chances = Mapping[int, Scalar]
Ending = Callable[[Expr], Operand]  # the value of ending at a place

_MOST_UNKNOWNS = 2  # the formula has a determinant of this size


class _Solver:
    """A sequence is a list of its first values, from the lowest place that a step can reach.

    `side` is −1 if the chances and the course are the mirror image of the walk in question.
    """

    def __init__(self, chances: Chances, course: Course, side: int) -> None:
        self.chances, self.course, self.side = chances, course, side
        self.back, self.ahead = max(-min(chances), 0), max(max(chances), 0)
        self.size, self.lowest = self.back + self.ahead, course.low - self.back + 1
        require("this formula", capped(self.size) ** 2 * TERM)
        self.row = [int(i == 0) - chances.get(i, ZERO) for i in range(-self.back, self.ahead + 1)]

    def _continued(self, first: Sequence[Scalar], gains: Sequence[Scalar]) -> list[Scalar]:
        values = list(first)
        for y, gain in enumerate(gains):
            values.append((gain - total(c * v for c, v in zip(self.row[:-1], values[y:]))) / self.row[-1])
        return values

    def _at(self, values: Sequence[Scalar], power: int, place: Operand) -> Scalar:
        """For a sequence that obeys the recurrence's characteristic polynomial to this power."""
        *lower, lead = (polynomial(self.row) ** power).coeffs()
        recurrence = CFinite(values[: len(lower)], [-c / lead for c in reversed(lower)])
        y = sympy.expand(place - self.lowest)
        if y.is_Integer:
            return recurrence.first(int(y) + 1)[-1]
        if self.size > 2 and not field_of(self.row).rational:
            return scalar(symbolic.closed_form(recurrence, y))
        if len(lower) == 2 and power == 1 and not field_of(self.row).rational and total(self.row):
            return _by_two_roots(recurrence, y)
        modes = recurrence.modes(0)
        if not all(roots := [_real_roots(mode.polynomial) for mode in modes]):
            return scalar(symbolic.closed_form(recurrence, y))
        shift, letters = y.as_coeff_Add()
        parts = []
        for mode, own in zip(modes, roots):
            for root in own:
                rows = (total(c * root**i for i, c in enumerate(row)) for row in mode.amplitudes)
                amplitude = total(c * scalar(y) ** j for j, c in enumerate(rows))
                parts.append(amplitude * root ** int(shift) * scalar(expression(root) ** letters))
        return total(parts)

    def _highest_order(self) -> float:
        """That of the moments whose formulas are soon written. Each complication multiplies their length."""
        if self.ahead > _MOST_UNKNOWNS:
            return -1
        degree = max(factor.degree() for factor, _ in polynomial(self.row).factor()[1])
        has_symbols = self.size > 2 and not field_of(self.row).rational
        complications = (degree > 2) + (degree > 4) + (self.ahead > 1) + has_symbols
        return 2 - complications if complications else math.inf

    def binomial_moments(self, ending: Ending, order: int) -> list[Scalar]:
        """The means of C(T, j) times the value of the ending."""
        if self.back and self.ahead and order > self._highest_order():
            raise NoClosedForm(
                "this answer between symbolic walls, for so long a step,",
                "put in numbers for the start and the walls",
            )
        require("this formula", capped((self.size * (order + 1)) ** 3) * TERM)
        length, beyond = self.size * order, [self.course.high + i for i in range(self.ahead)]
        units = [[ONE * int(i == self.back + j) for i in range(self.size)] for j in range(self.ahead)]
        free = [self._continued(unit, [ZERO] * length) for unit in units]
        matrix = [[self._at(values, 1, place) for values in free] for place in beyond]
        free_at_start = [self._at(values, 1, self.course.start) for values in free]
        found, gains = [], [ZERO] * length
        for j in range(order + 1):
            below = [ZERO if j else scalar(ending(self.side * (self.lowest + i))) for i in range(self.back)]
            values = self._continued([*below, *[ZERO] * self.ahead], gains)
            missing = [
                (ZERO if j else scalar(ending(self.side * place))) - self._at(values, j + 1, place) for place in beyond
            ]
            weights = _solved(matrix, missing)
            found.append(
                self._at(values, j + 1, self.course.start) + total(w * v for w, v in zip(weights, free_at_start))
            )
            values = [v + total(w * each[y] for w, each in zip(weights, free)) for y, v in enumerate(values)]
            gains = [total(p * values[y + self.back + i] for i, p in self.chances.items()) for y in range(length)]
        return found


def _solved(matrix: Sequence[Sequence[Scalar]], right: Sequence[Scalar]) -> list[Scalar]:
    """Cramer's rule keeps one denominator, where the field cannot cancel irrational factors."""
    if len(right) != 2:
        return solve(matrix, right) if right else []
    ((a, b), (c, d)), (u, v) = matrix, right
    return [top / (a * d - b * c) for top in (u * d - b * v, a * v - c * u)]


def _real_roots(factor: Polynomial) -> list[Scalar]:
    """Of an irreducible polynomial, if it is linear, or quadratic over ℚ with real roots; otherwise none."""
    if factor.degree() == 1:
        return [-factor[0] / factor[1]]
    if factor.degree() > 2 or not field_of([factor]).rational:
        return []
    square = expression(factor[1] ** 2 - 4 * factor[0] * factor[2])
    return [(side * scalar(sympy.sqrt(square)) - factor[1]) / (2 * factor[2]) for side in (1, -1) if square > 0]


def _by_two_roots(recurrence: CFinite, y: Expr) -> Scalar:
    (first, second), (linear, constant) = recurrence
    root = scalar(sympy.sqrt(factored(linear**2 + 4 * constant)))
    larger, smaller = (linear + root) / 2, (linear - root) / 2
    shift, letters = y.as_coeff_Add()
    a, b = (each ** int(shift) * scalar(expression(each) ** letters) for each in (larger, smaller))
    return ((second - first * smaller) * a - (second - first * larger) * b) / root


def _shares(weights: Chances) -> Chances:
    whole = total(weights.values())
    return {face: weight / whole for face, weight in weights.items() if weight}


def _by_weights(
    chances: Chances, course: Course, side: int, ask: Callable[[_Solver], list[Scalar]]
) -> list[list[Operand]]:
    """For each answer, its formulas with their conditions."""
    pieces: list[list[Operand]] = [[(factored(value), True)] for value in ask(_Solver(chances, course, side))]
    top, drift = max(chances), total(face * p for face, p in chances.items())
    others = {face: p for face, p in chances.items() if face != top}
    special = [(chances[top], others)] if top > 0 else []
    if min(chances) < 0 < top:
        if not _has_plain_places(course if side > 0 else course.mirrored()):
            special.append((chances[min(chances)], {face: p for face, p in chances.items() if face != min(chances)}))
        special.append((drift, {**others, top: chances[top] - drift / top}))
    for zero, weights in special:
        if symbolic.free_symbols(zero) and any(weights) and total(weights.values()):
            condition = formulas.vanishing(zero)
            for own, inner in zip(pieces, _by_weights(_shares(_where(condition, weights)), course, side, ask)):
                own[:0] = flat(sympy.Piecewise(*inner), condition)
    return pieces


def _has_plain_places(course: Course) -> bool:
    """If not, a root that may be 0 can have a negative exponent."""
    return course.low == 0 and all(expression(place).is_Atom for place in course[1:])


def _where(condition: sympy.Basic, weights: Chances) -> Chances:
    """The weights as numbers, if the condition gives their letter a value at which the walk moves."""
    value = {condition.lhs: condition.rhs} if isinstance(condition, sympy.Eq) and condition.lhs.is_Symbol else {}
    known = {face: expression(weight).xreplace(value) for face, weight in weights.items()}
    if all(w.is_Rational and w >= 0 for w in known.values()) and any(face * w for face, w in known.items()):
        return {face: scalar(weight) for face, weight in known.items()}
    return weights


def answers(course: Course, ask: Callable[[_Solver], list[Scalar]], at_once: Sequence[Operand]) -> list[Scalar]:
    """`at_once` are the answers for a start that is not between the walls."""
    weight_table = course.step.weight_table()
    weights: dict[Operand, Scalar] = {face: ONE * weight for face, weight in weight_table.weights.items()}
    side = -1 if 0 < -min(weights) < max(weights) else 1  # there is an unknown for each place beyond the high wall
    chances = _shares({side * face: weight for face, weight in weights.items()})
    if not (pieces := _by_weights(chances, course if side > 0 else course.mirrored(), side, ask)):
        raise SymdiceError("the walk cannot reach that ending")
    firsts = (flat(expression(value), _is_outside(course)) for value in at_once)
    return [scalar(presented(sympy.Piecewise(*first, *own), course[1:])) for first, own in zip(firsts, pieces)]


def _is_outside(course: Course) -> sympy.Basic:
    return holds(course.start, "<=", course.low) | holds(course.high, "<=", course.start)


def _test(course: Course, relation: Relation, x: Operand) -> Ending:
    """Whether an ending is in this relation to x. The walls are at least 2 apart, since the start is between them."""
    gap = sympy.Dummy(nonnegative=True, integer=True)

    def passes(place: Expr) -> Operand:
        for side in (0, 1, -1):
            if (rest := sympy.expand(place - x - side * (course.high - course.low))).is_number:
                decided = sympy.Rel(rest + side * (gap + 2), 0, relation)
                if decided in (True, False):
                    return int(bool(decided))
        return symbolic.indicator(holds(place, relation, x))

    return passes


class _Between(OfCourse):
    def lattice(self) -> Lattice:
        return INTEGERS

    def weight_table(self) -> WeightTable:
        self.refuse("the list of outcomes")

    def function(self) -> GeneratingFunction:
        self.refuse("this question")

    def bounds(self) -> tuple[Operand, Operand]:
        self.refuse("the range")


class Exit(_Between):
    """The place at which it ends."""

    symbolic_outcomes = True

    def describe(self) -> str:
        return f"<Die: the end of a walk between {self.course.low} and {self.course.high}>"

    def formula(self, relation: Relation, x: Number, piecewise: bool) -> Expr:
        at_once, test = symbolic.indicator(holds(self.course.start, relation, x)), _test(self.course, relation, x)
        return expression(*answers(self.course, lambda solver: solver.binomial_moments(test, 0), [at_once]))

    def weigh(self, relation: Relation, x: Operand) -> UnreducedProbability:
        return UnreducedProbability(scalar(self.formula(relation, x, False)), 1)

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        def ask(solver: _Solver) -> list[Scalar]:
            raw = [solver.binomial_moments(lambda place: place**j, 0)[0] for j in range(1, order + 1)]  # noqa: B023
            return moments.cumulants_from_moments([ONE, *raw])

        return answers(self.course, ask, [self.course.start, *[0] * (order - 1)])

    def pgf(self, x: Number, closed: bool) -> Number:
        power = expression(x).__pow__
        return expression(
            *answers(self.course, lambda solver: solver.binomial_moments(power, 0), [power(self.course.start)])
        )


class Stay(_Between):
    """The number of steps; given that it ends at one of the `endings`, if there are any."""

    finite = False

    def __init__(self, course: Course, again: Callable[[Change], Law], endings: Sequence[Operand]) -> None:
        super().__init__(course, again)
        self.endings = endings

    def describe(self) -> str:
        return f"<Die: the duration of a walk between {self.course.low} and {self.course.high}>"

    def _is_wanted(self, place: Expr) -> Operand:
        return sympy.Max(*(_test(self.course, "==", x)(place) for x in self.endings)) if self.endings else 1

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        def ask(solver: _Solver) -> list[Scalar]:
            found = solver.binomial_moments(self._is_wanted, order)
            return from_binomial_moments(found) if found[0] else []  # these weights cannot reach the ending

        return answers(self.course, ask, [0] * order)

    def pgf(self, x: Number, closed: bool) -> Number:
        if x == 1:
            return sympy.S.One
        if (steps := single_steps(self.course.step)) and steps.unit == 1:
            return self._pgf_of_single_steps(steps, expression(x))

        def ask(solver: _Solver) -> list[Scalar]:
            marked = _Solver({face: p * scalar(x) for face, p in solver.chances.items()}, solver.course, solver.side)
            [reaching], [value] = (each.binomial_moments(self._is_wanted, 0) for each in (solver, marked))
            return [value / reaching] if reaching else []

        (at_once, outside), *others = expression(*answers(self.course, ask, [1])).args
        return sympy.Piecewise((at_once, outside), *((end, sympy.Eq(x, end)) for end in (0, 1)), *others)

    def _pgf_of_single_steps(self, steps: SingleSteps, x: Expr) -> Expr:
        """Feller's formula, in roots that need no division by a chance."""
        _, start, low, high = self.course
        up, down, width = expression(steps.up), expression(steps.down), high - low
        moving = 1 - expression(1 - steps.up - steps.down) * x
        square = moving**2 - tidy(4 * up * down) * x**2
        larger, smaller = moving + sympy.sqrt(square), moving - sympy.sqrt(square)
        apart = double = sympy.S.Zero
        for wall, chance, near, far in ((low, down, start - low, high - start), (high, up, high - start, start - low)):
            straight = self._is_wanted(expression(wall)) * sympy.Mul(2 * x, chance) ** near
            apart += straight * (larger**far - smaller**far)
            double += straight * far / moving**near
        cases = [(double / width, sympy.Eq(square, 0)), (apart / (larger**width - smaller**width), sympy.true)]
        reaching = sympy.S.One
        if self.endings:
            [found] = answers(self.course, lambda solver: solver.binomial_moments(self._is_wanted, 0), [1])
            reaching = expression(found)
        inside = ((value / reaching, condition) for value, condition in cases)
        return presented(sympy.Piecewise((1, _is_outside(self.course)), *inside), ())
