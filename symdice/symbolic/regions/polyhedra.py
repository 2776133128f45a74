"""Polyhedra, and the bounds that follow from their inequalities, by Fourier–Motzkin elimination.

Variables are eliminated one at a time, by adding up opposite inequalities. A product of variables counts as a variable
of its own, and an inequality among integers is rounded. A bound may be slack, but is never wrong.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from symdice.algebra.scalars import Rational, plain
from symdice.budget import Meter
from symdice.caching import cached
from symdice.costs import CALL
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Monomial, Values, Variable

Direction: TypeAlias = tuple[tuple[Monomial, int], ...]  # sorted, with coprime coefficients
Slack: TypeAlias = tuple[Rational, bool]  # direction + the number ≥ 0, and whether it may be 0

_MOST_ROWS = 100


class Bound(NamedTuple):
    """form ≥ 0 or, if it is not `closed`, form > 0."""

    form: IndexPolynomial
    closed: bool = True

    @property
    def opposite(self) -> "Bound":
        return Bound(-self.form, not self.closed)


class _Rows(dict[Direction, Slack]):
    """A system of inequalities, which keeps only the tightest in each direction."""

    def add(self, terms: dict[Monomial, int], constant: Rational, closed: bool) -> None:
        """Add Σ c·monomial + constant ≥ 0, or > 0 if it is not `closed`."""
        scale = math.gcd(*terms.values()) or 1
        direction = tuple(sorted((monomial, c // scale) for monomial, c in terms.items() if c))
        if direction and all(variable.is_integer for monomial, _ in direction for variable in monomial):
            slack: Slack = (constant // scale if closed else -(-constant // scale) - 1), True
        else:
            slack = plain(constant if scale == 1 else Fraction(constant, scale)), closed
        self[direction] = min(slack, self.get(direction, slack))

    def add_bound(self, bound: Bound) -> None:
        scale = bound.form.denominator
        terms = {monomial: int(c * scale) for monomial, c in bound.form.terms.items() if monomial}
        self.add(terms, bound.form.constant * scale, bound.closed)

    def without(self, monomial: Monomial) -> "_Rows":
        """The system with a monomial eliminated. Past `_MOST_ROWS` it drops inequalities, which only widens it."""
        rows = _Rows()
        rising: list[tuple[int, dict[Monomial, int], Rational, bool]] = []
        falling = rising.copy()
        for direction, slack in self.items():
            terms = dict(direction)
            if monomial not in terms:
                rows[direction] = slack
            else:
                (rising if terms[monomial] > 0 else falling).append((abs(terms[monomial]), terms, *slack))
        for a, ours, low, low_closed in rising:
            for b, theirs, high, high_closed in falling if len(rows) < _MOST_ROWS else ():
                terms = {key: b * ours.get(key, 0) + a * theirs.get(key, 0) for key in ours.keys() | theirs.keys()}
                rows.add(terms, b * low + a * high, low_closed and high_closed)
        return rows


class Region:
    """The points that satisfy some bounds. The work of each question is charged to `meter`."""

    def __init__(self, bounds: Iterable[Bound], meter: Meter) -> None:
        self._rows, self.meter = _Rows(), meter
        for bound in bounds:
            self._rows.add_bound(bound)
        self._spans: dict[IndexPolynomial, tuple[Slack | None, Slack | None] | None] = {}

    @cached
    def bounds(self) -> list[Bound]:
        """The bounds in lowest terms, without those that a parallel bound implies."""
        rows = ((direction, slack) for direction, slack in self._rows.items() if direction or slack < (0, True))
        return [
            Bound(IndexPolynomial({**dict(direction), (): constant}), closed) for direction, (constant, closed) in rows
        ]

    def within(self, *bounds: Bound) -> "Region":
        return Region([*self.bounds, *bounds], self.meter)

    def substituted(self, values: Values) -> "Region":
        return Region((Bound(form.substituted(values), closed) for form, closed in self.bounds), self.meter)

    def _products(self, monomials: Iterable[Monomial]) -> Iterator[Bound]:
        """Bounds on each monomial of degree 2, made by multiplying linear bounds on its two variables."""
        pairs = {monomial for monomial in monomials if len(monomial) == 2}
        linear = [form for form, _ in self.bounds if form.is_linear] if pairs else []
        for a, b in pairs:
            for first in (form for form in linear if a in form.variables):
                for second in (form for form in linear if b in form.variables):
                    if min(len(first.variables), len(second.variables)) == 1:
                        yield Bound(first * second)

    def _span(self, varying: IndexPolynomial) -> tuple[Slack | None, Slack | None] | None:
        """The slacks that bound a form without a constant from below and from above, or None if the region is empty."""
        if varying not in self._spans:
            rows, target = _Rows(self._rows), Variable("", varying.is_integer)
            for bound in self._products([*varying.terms, *(monomial for row in rows for monomial, _ in row)]):
                rows.add_bound(bound)
            scale = varying.denominator
            for side in (scale, -scale):  # the target equals the form
                rows.add({(target,): -side, **{m: int(c * side) for m, c in varying.terms.items()}}, 0, True)
            while others := sorted({monomial for row in rows for monomial, _ in row} - {(target,)}):
                self.meter.charge(len(rows) * 15 * CALL)
                rows = rows.without(max(others, key=len))
            low, high = (rows.get((((target,), side),)) for side in (1, -1))
            is_empty = rows.get((), (0, True)) < (0, True) or (
                low is not None and high is not None and (low[0] + high[0], low[1] and high[1]) < (0, True)
            )
            self._spans[varying] = None if is_empty else (low, high)
        return self._spans[varying]

    @property
    def is_empty(self) -> bool:
        """True only if the region is sure to have no point."""
        return self._span(IndexPolynomial({})) is None

    def ends(self, form: IndexPolynomial) -> tuple[Rational | None, Rational | None]:
        """A lower and an upper bound on the form, each None if none is found. An empty region gives (0, −1)."""
        if (span := self._span(form.varying)) is None:
            return 0, -1
        low, high = span
        return None if low is None else form.constant - low[0], None if high is None else form.constant + high[0]

    def implies(self, bound: Bound) -> bool:
        """True only if the bound is sure to hold all over the region."""
        form, closed = bound
        if not form.variables:
            return (form.constant, closed) >= (0, True)
        if (span := self._span(form.varying)) is None:
            return True
        return span[0] is not None and (form.constant - span[0][0], closed or not span[0][1]) >= (0, True)

    def needed(self, variable: Variable) -> list[IndexPolynomial]:
        """The forms of the bounds that have this variable in them and do not follow from the other bounds."""
        kept = list(self.bounds)
        for bound in sorted(kept, key=lambda bound: (bound.form.is_linear, -len(bound.form.terms))):
            others = [other for other in kept if other != bound]
            if variable in bound.form.variables and Region(others, self.meter).implies(bound):
                kept = others
        return [form for form, _ in kept if variable in form.variables]
