"""Proof by cases. A cell is a region, with the letters of the claim written in the region's own.

Whoever needs to know a sign or a remainder asks the cell. If the cell does not settle it, `Split` is raised, and
`cases` starts again on each part. So a formula is read once for each way that its choices can go, and is smooth there.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, TypeVar

from sympy import Expr

from symdice.algebra.scalars import Number, Rational, plain, size_of
from symdice.budget import Meter
from symdice.costs import CALL
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Unprovable, Values, Variable
from symdice.symbolic.regions.polyhedra import Bound, Region

T = TypeVar("T")

_MOST_RESIDUES = 360


class Work:
    """What the cells of one proof share."""

    def __init__(self, extracts: bool) -> None:
        self.meter = Meter("this proof")
        self.provisos: list[object] = []  # what the proof takes for granted, such as that a series converges
        self.suspects: list[dict[Variable, Number]] = []  # points at which the claim may fail
        self.extracts = extracts  # nested sums are read as coefficients of series where they can be
        self.extracted: dict[
            Expr, tuple[object, Mapping[Expr, IndexPolynomial]]
        ] = {}  # those that were: their terms, and letters
        self.unfolded = False  # whether it read a function that a second pass, without `extracts`, leaves opaque
        self.lemmas: list[object] = []  # how the sums of the latest cell were read
        self._serial = itertools.count(1)

    def index(self) -> Variable:
        """A new one, for a sum within all earlier ones."""
        return Variable(f"#{next(self._serial)}", True)


class Split(Exception):
    def __init__(self, letters: frozenset[Variable], parts: Callable[["Cell"], Iterator["Cell"]]) -> None:
        super().__init__()
        self.letters, self.parts = letters, parts


class Cell(NamedTuple):
    region: Region
    values: Values
    work: Work

    def charge(self, calls: float) -> None:
        self.work.meter.charge(calls * CALL)

    def within(self, *bounds: Bound) -> "Cell":
        return self._replace(region=self.region.within(*bounds))

    def where_zero(self, form: IndexPolynomial) -> "Cell":
        return self.within(Bound(form), Bound(-form))

    def substituted(self, letter: Variable, value: IndexPolynomial) -> "Cell":
        values = {known: form.substituted({letter: value}) for known, form in self.values.items()}
        return Cell(self.region.substituted({letter: value}), values, self.work)

    def naming(self, *letters: Variable) -> "Cell":
        """One that also keeps track of these letters of its region."""
        return self._replace(values={**self.values, **{letter: letter.form for letter in letters}})

    @property
    def letters(self) -> frozenset[Variable]:
        return frozenset().union(*(form.letters for form in self.values.values()))

    def holds(self, form: IndexPolynomial, closed: bool = True) -> bool:
        """Whether form ≥ 0, or form > 0."""
        bound = Bound(form, closed)
        if self.region.implies(bound):
            return True
        if self.region.implies(bound.opposite):
            return False
        raise Split(form.letters, lambda cell: map(cell.within, (bound, bound.opposite)))

    @staticmethod
    def is_sure(test: Callable[[], bool]) -> bool:
        """Whether the test passes without a split."""
        with suppress(Split, Unprovable):
            return test()
        return False

    def beside(self, whole: "Cell") -> tuple[dict[Variable, IndexPolynomial], list[Bound]]:
        """What sets this part apart: the letters that are replaced, and the new bounds."""
        replaced = {letter: form for letter, form in self.values.items() if form != whole.values[letter]}
        known = Region(whole.region.bounds, self.work.meter).substituted(replaced).bounds
        return replaced, [bound for bound in self.region.bounds if bound not in known]

    def sign(self, form: IndexPolynomial) -> int:
        return 1 if self.holds(form, False) else 0 if self.holds(form) else -1

    def greatest(self, forms: list[IndexPolynomial]) -> IndexPolynomial:
        best = forms[0]
        for form in forms[1:]:
            best = best if self.region.implies(Bound(best - form)) or not self.holds(form - best) else form
        return best

    def least(self, forms: list[IndexPolynomial]) -> IndexPolynomial:
        return -self.greatest([-form for form in forms])

    def floor(self, form: IndexPolynomial) -> IndexPolynomial:
        whole = IndexPolynomial({m: c // 1 for m, c in form.varying.terms.items() if all(letter.whole for letter in m)})
        rest = form - whole
        if not rest.letters:
            return whole + math.floor(rest.constant)
        if not rest.has_real_letter and rest.varying.denominator <= _MOST_RESIDUES:
            letter = max(rest.letters, key=lambda letter: (serial(letter), _order(rest, letter), letter))
            raise Split(frozenset([letter]), lambda cell: cell._residues(letter, rest.varying))
        low, high = self.region.ends(rest)
        if low is not None and high is not None and high - low <= _MOST_RESIDUES:
            return whole + next(j for j in itertools.count(math.floor(low)) if not self.holds(rest - j - 1))
        for letter in sorted(rest.letters) if rest.is_linear else ():
            if not letter.whole and None in self.region.ends(letter.form):
                raise Split(frozenset([letter]), lambda cell: iter([cell._in_units(letter, rest)]))  # noqa: B023
        raise Unprovable

    def _in_units(self, letter: Variable, form: IndexPolynomial) -> "Cell":
        """A real letter as a whole number of the form's periods, and a part of one."""
        units, part = primed(letter), Variable(f"{letter.name}″", False)
        value = (units.form + part.form) * _order(form, letter)
        return self.substituted(letter, value).within(Bound(part.form), Bound(-part.form + 1, False))

    def _residues(self, letter: Variable, fractional: IndexPolynomial) -> Iterator["Cell"]:
        """The letter as a multiple of another and a remainder, less whatever else makes the form fractional."""
        modulus, slope = _order(fractional, letter), fractional.slope(letter) if fractional.is_linear else None
        rest = IndexPolynomial({})
        if slope is not None and modulus == fractional.denominator:
            inverse = pow(int(slope.constant * modulus), -1, modulus)
            others = (fractional - letter.form * slope).terms
            rest = IndexPolynomial({monomial: (-c * modulus * inverse) % modulus for monomial, c in others.items()})
        return (self.substituted(letter, primed(letter).form * modulus + rest + r) for r in range(modulus))

    def solved(self) -> "Cell":
        """With a letter fewer for each equation that its bounds amount to."""
        for form in [*(letter.form for letter in sorted(self.letters)), *(form for form, _ in self.region.bounds)]:
            low, high = self.region.ends(form)
            if low is not None and low == high and (found := self._solution(form - low)):
                return self.substituted(*found).solved()
        return self

    def _solution(self, zero: IndexPolynomial) -> tuple[Variable, IndexPolynomial] | None:
        alone = [x for x in sorted(zero.letters) if all(m == (x,) for m in zero.terms if x in m)]
        if not (options := [letter for letter in alone if not (letter.whole and zero.has_real_letter)]):
            return None
        letter = min(options, key=lambda letter: size_of(zero.terms[letter,]))
        value = letter.form - zero / zero.terms[letter,]
        return letter, self.floor(value) if letter.whole else value

    def narrowest(self, most: int) -> IndexPolynomial | None:
        """The linear form in integers that takes the fewest values, if that is more than one and at most `most`."""
        widths = []
        for form in [*(letter.form for letter in sorted(self.letters)), *(form for form, _ in self.region.bounds)]:
            low, high = self.region.ends(form)
            if form.is_whole and low is not None and high is not None and 0 < high - low < most:
                widths.append((high - low, form))
        return min(widths, key=lambda pair: pair[0])[1] if widths else None

    def slices(self, form: IndexPolynomial) -> list["Cell"]:
        low, high = self.region.ends(form)
        assert low is not None and high is not None
        return [self.where_zero(form - value) for value in range(math.ceil(low), math.floor(high) + 1)]

    def contains(self, point: Mapping[Variable, Rational]) -> bool:
        """True only if these values for the letters of the claim are sure to lie in the cell."""
        known = {letter: value for letter, value in point.items() if self.values[letter].terms == {(letter,): 1}}
        pending = {letter: self.values[letter] for letter in point if letter not in known}
        while pending:
            letter = min(pending, key=lambda letter: len(pending[letter].letters - known.keys()))
            form = pending.pop(letter)
            if len(unknown := form.letters - known.keys()) > 1:
                return False
            for x in unknown:
                start, step = (form.at({**known, x: value}) for value in (0, 1))
                if start == step:
                    return False
                known[x] = plain(Fraction(point[letter] - start, step - start))
            if form.at(known) != point[letter] or any(x.whole and known[x].denominator > 1 for x in unknown):
                return False
        return all(
            form.letters <= known.keys() and (form.at(known), closed) >= (0, True)
            for form, closed in self.region.bounds
        )

    def point(self, inset: int) -> dict[Variable, Number]:
        """Values for the letters of the claim that may well lie in the cell, this far from its edges."""
        cell = self
        while cell.letters:
            letter = min(cell.letters)
            cell = cell.substituted(
                letter, IndexPolynomial.of(_inside(*cell.region.ends(letter.form), inset, letter.whole))
            )
        return {letter: form.constant for letter, form in cell.values.items()}


def primed(letter: Variable) -> Variable:
    name, mark, number = letter.name.partition("#")
    return Variable(f"{name}′{mark}{number}", True)


def serial(letter: Variable) -> int:
    return int(letter.name.partition("#")[2].strip("x") or 0)


def _order(form: IndexPolynomial, letter: Variable) -> int:
    return math.lcm(*(c.denominator for monomial, c in form.terms.items() if letter in monomial))


def _inside(low: Rational | None, high: Rational | None, inset: int, whole: bool) -> Rational:
    if low is None or high is None:
        return low + inset if low is not None else high - inset if high is not None else inset
    return min(low + inset, high) if whole else plain(low + (high - low) * Fraction(inset, inset + 2))


def cases(cell: Cell, read: Callable[[Cell], T], index: Variable | None = None) -> Iterator[tuple[Cell, T]]:
    """The result on each part of the cell. Given the index of a sum, only its range is split, and nothing solved."""
    pending = [cell]
    while pending:
        cell = pending.pop()
        cell.charge(100)
        try:
            if not cell.region.is_empty:
                cell = cell if index else cell.solved()
                yield cell, read(cell)
        except Split as split:
            if index and all(serial(letter) != serial(index) for letter in split.letters):
                raise
            pending += reversed(list(split.parts(cell)))
