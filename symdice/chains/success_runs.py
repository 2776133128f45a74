"""The wait for r successes in a row, for a symbol r (Feller, volume 1, XIII.7).

Its generating function is (px)ʳ(1 − px)/(1 − x + qpʳxʳ⁺¹). One over that denominator has de Moivre's coefficients,
Σ C(k − jr, j)(−qpʳ)ʲ.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from symdice import symbolic
from symdice.algebra.field import ONE, Scalar, Weight, total
from symdice.algebra.lattice import INTEGERS, Lattice, Relation
from symdice.algebra.scalars import Formula, Number, Rational
from symdice.arguments import brief
from symdice.boundary import number, scalar
from symdice.engine import Change, GeneratingFunction, Law, UnreducedProbability, moments, once, outcomes
from symdice.lazy import on_first_use

if TYPE_CHECKING:
    from symdice.chains import formulas
else:
    formulas = on_first_use("symdice.chains.formulas")


def _cumulants_of_terms(terms: Sequence[tuple[Scalar, Scalar]], order: int) -> list[Scalar]:
    """Return the cumulants of Σ c·xᵉ, scaled to be 1 at x = 1, from the pairs (c, e)."""
    at_one = total(c for c, _ in terms)
    return moments.cumulants_from_moments([total(c * e**k for c, e in terms) / at_one for k in range(order + 1)])


class RunWait(Law):
    """The trials until `length` successes of this `chance` come in a row. `again` makes it for other such values."""

    finite = False
    symbolic = has_symbolic_size = True

    def __init__(self, chance: Weight, length: Number, again: Callable[[Weight, Number], Law]) -> None:
        self.chance, self.length, self.again = chance, length, again

    def details(self) -> Hashable:
        return self.chance, self.length

    def rebuilt(self, change: Change) -> Law:
        return self.again(change.weight(self.chance), change.number(self.length))

    def describe(self) -> str:
        return f"<Die: the wait for {brief(self.length)} in a row, each of chance {brief(number(self.chance))}>"

    def bounds(self) -> tuple[outcomes.Bound, outcomes.Bound]:
        return self.length, math.inf

    def lattice(self) -> Lattice:
        return INTEGERS

    def function(self) -> GeneratingFunction:
        self.refuse("this question")

    def _unless_certain(self, value: Number, otherwise: Number) -> Formula:
        """Return `value`, with a case of `otherwise` where the chance is 1."""
        return symbolic.pieces((otherwise, symbolic.holds(number(self.chance), "==", 1)), (value, True))

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        p, r = scalar(self.chance), scalar(self.length)
        run = scalar(symbolic.counted_power(number(p), self.length))
        numerator = _cumulants_of_terms([(ONE, r), (-p, r + 1)], order)
        denominator = _cumulants_of_terms([(ONE, 0 * ONE), (-ONE, ONE), ((1 - p) * run, r + 1)], order)
        found = enumerate(formulas.factored(a - b) for a, b in zip(numerator, denominator))
        return [scalar(self._unless_certain(cumulant, 0 if k else self.length)) for k, cumulant in found]

    def pgf(self, x: Number, closed: bool) -> Number:
        p, r, x = (symbolic.expression(value) for value in (self.chance, self.length, x))
        return self._unless_certain(p**r * x**r * (1 - p * x) / (1 - x + (1 - p) * p**r * x ** (r + 1)), x**r)

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        return UnreducedProbability(scalar(self.formula(relation, x, False)), 1)

    def formula(self, relation: Relation, x: Number, piecewise: bool) -> Formula:
        lattice, p = symbolic.SymbolicLattice(0, 1, [self.length]), symbolic.expression(self.chance)
        r = lattice.assumed(self.length)

        def series(k: Formula) -> Formula:
            return formulas.de_moivre(k, r, (p - 1) * p**r)

        def at(k: Formula, cumulative: bool) -> Formula:
            if cumulative:
                return symbolic.from_on(r, k, 1 - series(k) + p**r * series(k - r))
            return p**r * (series(k - r) - p * series(k - r - 1))

        return lattice.chance(relation, x, at)
