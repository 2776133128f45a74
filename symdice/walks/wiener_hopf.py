"""A walk towards one wall, by its records (Wiener and Hopf; Feller, volume 2, chapter XVIII).

For a step with generating function G, 1 − z·G(x) = A(x, z)·B(x, z) over its poles, where A has the roots outside the
unit circle. Each new record then adds a height and a time with the generating function 1 − A/up, for the rising poles
`up`. So the walk crosses the wall as one that only climbs does, and for such a one A is all of the numerator.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from symdice import symbolic
from symdice.algebra.field import ONE, ZERO, Scalar, total
from symdice.algebra.lattice import Lattice
from symdice.algebra.polynomials.univariate import Polynomial, polynomial, power_sums, together
from symdice.algebra.rational.power_series import PowerSeries
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.boundary import scalar, sign
from symdice.budget import require
from symdice.caching import cached
from symdice.costs import CALL, capped
from symdice.engine import Law, moments, outcomes
from symdice.errors import NoClosedForm
from symdice.lazy import on_first_use

if TYPE_CHECKING:
    from symdice.walks import formulas
else:
    formulas = on_first_use("symdice.walks.formulas")


Operand = outcomes.Operand


def coefficient(series: PowerSeries, place: Operand) -> Scalar:
    """That at a place which is not negative, and may be a formula."""
    if isinstance(place, int):
        return series[place]
    return scalar(symbolic.closed_form(series.reduced().recurrence(), place))


def quotient(top: Polynomial, bottom: Polynomial) -> PowerSeries:
    top, bottom, scale = together([top, bottom, polynomial([bottom[0]])])
    return PowerSeries(top // scale, bottom // scale)


def _times(*factors: Polynomial) -> Polynomial:
    first, *others = together(factors)
    for other in others:
        first *= other
    return first


def _minus(left: Polynomial, *others: Polynomial) -> Polynomial:
    first, *rest = together([left, *others])
    for other in rest:
        first -= other
    return first


class Ladder:
    """It counts in `unit`s, of which every step is a multiple."""

    def __init__(self, step: Law) -> None:
        self.step, found = step, step.function()
        lattice = Lattice(0, 0).joined(found.lattice)
        self.unit, function = int(lattice.step), found.on(lattice)
        found.one_way()
        self.up = function.up
        self.numerator, self.denominator = together(
            [
                function.numerator.left_shift(max(function.shift, 0)),
                function.denominator.left_shift(max(-function.shift, 0)),
            ]
        )
        least, most = function.bounds()
        self.climbs, self.skips_none = least is not None and least >= 0, most == 1
        [self.drift] = step.cumulants(1)

    def in_units(self, distance: Operand) -> Operand:
        if isinstance(distance, int):
            return -(-distance // self.unit)
        return distance if self.unit == 1 else -symbolic.safe_floor(-distance / self.unit)

    @cached
    def outer(self) -> Polynomial:
        """A at z = 1. With letters in the weights, it is for a drift towards the wall."""
        whole = self.denominator - self.numerator
        if self.climbs:
            return whole
        if self.step.letters():
            if not self.skips_none:
                raise NoClosedForm("the end of a walk that can both jump the wall and move away from it")
            return polynomial([1, -1])
        factor = formulas.with_outer_roots(whole)
        return _times(factor, polynomial([1, -1])) if sign(self.drift) >= 0 else factor

    def overshoot(self, distance: Operand) -> RationalFunction:
        """The chances of ending 0, 1, 2, … units beyond the wall."""
        size = max(self.outer.degree(), 1)
        records = quotient(self.up.left_shift(size - 1), self.outer)  # shifted, so that no place is negative
        require("where this walk ends", capped(size) ** 2 * CALL)
        if isinstance(distance, int) and distance < 20 * size:
            records.first(distance + size)
        last = [coefficient(records, distance + size - 1 - back) for back in range(1, size + 1)]
        beyond = [
            (self.up[distance + j] if self.up.degree() else ZERO)
            - total(self.outer[j + back] * last[back - 1] for back in range(1, size - j + 1))
            for j in range(max(size, self.up.degree()))
        ]
        return RationalFunction(0, *together([polynomial(beyond), self.up]))

    def cumulants_of_one_unit(self, chance: Scalar, order: int) -> list[Scalar]:
        """Of the time that single steps take, given that they arrive, which has this chance.

        Given that, a step of j has its chance times chance⁻ʲ. For the cumulant function K of such a step, that of the
        time is the −θ with K(θ) = −s.
        """
        sides = []
        for side in (self.numerator, self.denominator):
            tilted = polynomial(c * chance ** (side.degree() - j) for j, c in enumerate(side.coeffs()))
            sums = power_sums(tilted, 0, order)
            sides.append(moments.cumulants_from_moments([each / sums[0] for each in sums]))
        drift, *higher = (a - b for a, b in zip(*sides))
        theta = polynomial([])
        for _ in range(order):  # each round makes one more term right
            rest = ((theta**j).truncate(order + 1) for j in range(2, order + 1))
            terms = (_times(t, polynomial([c / math.factorial(j)])) for j, (t, c) in enumerate(zip(rest, higher), 2))
            theta = _times(_minus(polynomial([0, -1]), *terms), polynomial([1 / drift]))
        return [-theta[j] * math.factorial(j) for j in range(1, order + 1)]

    def _lifted(self, order: int) -> list[Polynomial]:
        """The terms of A in powers of z − 1, by Hensel's lemma."""
        outer, whole, top = together([self.outer, self.denominator - self.numerator, self.numerator])
        inner = whole // outer
        outers, inners = [outer], [inner]
        inverse = (outer % inner).xgcd(inner)[1] if inner.degree() else inner * 0
        for k in range(1, order + 1):
            error = _minus(top * -int(k == 1), *(outers[i] * inners[k - i] for i in range(1, k)))
            inners.append(error * inverse % inner)
            outers.append((error - inners[k] * outer) // inner)
        return outers

    def binomial_moments(self, distance: Operand, order: int) -> Sequence[Scalar]:
        """The means of C(T, j) where the walk ends. They are finite unless its drift is 0."""
        lifted, tops = self._lifted(order), [polynomial([ONE])]
        for k in range(1, order + 1):  # 1/A is the sum of tops[k]·(z − 1)ᵏ/outer^(k + 1)
            parts = (_times(lifted[i], tops[k - i], lifted[0] ** (i - 1)) for i in range(1, k + 1))
            tops.append(_minus(polynomial([]), *parts))
        ends = [a(1) / self.up(1) for a in lifted]
        needed = tops if ends[0] else tops[:-1]
        sums = [
            coefficient(quotient(_times(self.up, top), lifted[0] ** (k + 1)).sums, distance - 1)
            for k, top in enumerate(needed)
        ]
        return [int(j == 0) - total(s * ends[j - k] for k, s in enumerate(sums[: j + 1])) for j in range(order + 1)]
