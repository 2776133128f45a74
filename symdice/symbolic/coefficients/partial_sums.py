"""The chance that an outcome stands in a relation to a symbolic total.

Outcomes lie on a lattice offset + step·k. Every relation to any real total is then "k is this integer" or "k is at most
this integer", and only those two need formulas.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Piecewise

from symdice.algebra.field import Weight, quotient, total
from symdice.algebra.lattice import Relation
from symdice.algebra.polynomials.product import Factor, Run
from symdice.algebra.rational.power_series import PowerSeries
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.algebra.scalars import Number, Outcome, is_number
from symdice.budget import require
from symdice.costs import TERM, capped, schoolbook
from symdice.symbolic.coefficients.binet import closed_form
from symdice.symbolic.coefficients.of_products import (
    InversePower,
    RunPower,
    TermsPower,
    coefficient,
    in_pieces,
    in_polynomials,
    where,
)
from symdice.symbolic.expressions.assumptions import Assumptions
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import tidy

_FEW_DICE = 12
_RELATIONS = {"==": sympy.Eq, "<=": sympy.Le, "<": sympy.Lt}


class SymbolicLattice:
    """The points offset + step·k, for a positive step. `counts` are the symbolic sizes in the question."""

    def __init__(self, offset: Number, step: Number, counts: Iterable[Number] = ()) -> None:
        self.offset, self.step, counts = expression(offset), expression(step), list(counts)
        self.letters = Assumptions(counts, by_name=Assumptions(counts).is_integer(self.offset) and self.step.is_Integer)

    def assumed(self, value: object) -> Expr:
        return self.letters.assumed(expression(value))

    def position(self, x: Number) -> Expr:
        """The k, not always an integer, for which x is offset + step·k."""
        return self.assumed(sympy.expand_mul((expression(x) - self.offset) / self.step))

    def chance(self, relation: Relation, x: Number, formula: Callable[[Expr, bool], Expr]) -> Expr:
        """The chance that the outcome stands in the relation to x.

        `formula(k, cumulative)` is the chance of the integer k, or of at most k, in the proxies of `assumed`.
        """
        position = self.position(x)
        if relation != "==":
            chance = formula(sympy.floor(position) if relation == "<=" else sympy.ceiling(position) - 1, True)
        elif position.is_integer is False:
            chance = sympy.S.Zero
        else:
            chance = formula(position, False)
            chance = chance if position.is_integer else where(sympy.Eq(sympy.Mod(position, 1), 0), chance)
        return self.letters.restored(chance)


def holds(left: Outcome, relation: Relation, right: Outcome) -> sympy.Basic:
    """The condition that two outcomes stand in the relation. Tuples are equal if their components are."""
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        return sympy.And(*(holds(a, "==", b) for a, b in zip(left, right)))
    if not (is_number(left) and is_number(right)):
        return sympy.S(left == right)
    assumptions = Assumptions(by_name=False)
    sides = (assumptions.assumed(expression(side)) for side in (left, right))
    return assumptions.restored(_RELATIONS[relation](*sides))


def listed_chance(weights: Mapping[Outcome, Weight], total_weight: Weight, relation: Relation, x: Outcome) -> Expr:
    """The chance of the relation to x, with a term for each outcome, since their order is not known."""
    require("this formula", len(weights) * 25 * TERM)
    chances = {outcome: expression(quotient(w, total_weight)) for outcome, w in weights.items()}
    return Add(*(where(holds(outcome, relation, x), chance) for outcome, chance in chances.items()))


def ordered_chance(weights: Mapping[Outcome, Weight], total_weight: Weight, relation: Relation, x: Number) -> Expr:
    """The chance of the relation to x, as one `Piecewise` over outcomes that are in ascending order."""
    require("this formula", len(weights) * 25 * TERM)
    if relation == "==":
        pieces = ((expression(quotient(w, total_weight)), holds(x, "==", outcome)) for outcome, w in weights.items())
        return Piecewise(*pieces, (0, True))
    before: Relation = "<" if relation == "<=" else "<="
    running = zip(weights, accumulate(weights.values(), initial=0))
    return Piecewise(
        *((expression(quotient(w, total_weight)), holds(x, before, outcome)) for outcome, w in running), (1, True)
    )


def series_chance(function: RationalFunction, k: Expr, cumulative: bool) -> Expr:
    """The coefficient of xᵏ in a function whose total is 1, or with `cumulative` the sum of those up to it."""
    (rising, falling), k = function.halves, k - function.shift
    if cumulative:
        from_on = PowerSeries(
            falling.tails().numerator.left_shift(1) + falling.denominator * falling.total(), falling.denominator
        )
        above, below = (
            complement(closed_form(rising.tails().recurrence(), k)),
            closed_form(from_on.recurrence(), -1 - k),
        )
    else:
        above, below = closed_form(rising.recurrence(), k), closed_form(falling.recurrence(), -1 - k)
    negative = (k < 0).canonical if (k < 0).is_Relational else k < 0
    return Piecewise((below, negative), *(above.args if above.is_Piecewise else [(above, True)]))


def complement(chance: Expr) -> Expr:
    """1 − chance, piece by piece."""
    if isinstance(chance, Piecewise):
        return Piecewise(*((complement(value), condition) for value, condition in chance.args))
    return tidy(1 - chance) if chance.is_rational_function() else 1 - chance


def _scaled(value: Expr, factor: Expr) -> Expr:
    return Piecewise(*((factor * piece, when) for piece, when in value.args)) if value.is_Piecewise else factor * value


class Powers(NamedTuple):
    """x^offset · G(x^step), where G is a product of powers in the proxies of the lattice."""

    lattice: SymbolicLattice
    runs: list[RunPower]
    others: list[TermsPower]
    total_weight: Expr  # G(1)
    inverses: Sequence[InversePower] = ()

    @staticmethod
    def of(
        offset: Number, step: Number, powers: Sequence[tuple[Factor, Number]], counts: Iterable[Number] = ()
    ) -> "Powers":
        """The product x^offset·∏ factor(x^step)^times, over these pairs of a factor and its exponent."""
        sizes = [factor.size for factor, _ in powers]
        lattice = SymbolicLattice(offset, step, [*sizes, *(times for _, times in powers), *counts])
        merged: dict[Factor, Expr] = {}
        for factor, times in powers:
            if factor.size != 1:
                merged[factor] = merged.get(factor, 0) + lattice.assumed(times)
        runs, others = [], []
        for factor, times in merged.items():
            # A coin has a binomial, which is simpler than a run's sum.
            if isinstance(factor, Run) and (factor.size != 2 or times.is_Integer):
                runs.append(RunPower(lattice.assumed(factor.size), factor.step, times))
            else:
                others.append(TermsPower(dict(factor.pairs), times))
        totals = [(run.size, run.times) for run in runs]
        totals += [(expression(total(power.terms.values())), power.times) for power in others]
        bits = sum(capped(n.p) * math.log2(abs(b.p) * b.q) for b, n in totals if b.is_Rational and b and n.is_Integer)
        require("the number of rolls in this formula", schoolbook(bits), bits, "Make the number of dice a symbol")
        return Powers(lattice, runs, others, sympy.Mul(*(base**times for base, times in totals)))

    @property
    def factors(self) -> list[RunPower | TermsPower]:
        return [*self.runs, *self.others]

    def chance(self, relation: Relation, x: Number, *, piecewise: bool, counts: bool = False) -> Expr:
        """The chance or, with `counts`, the number of ways."""
        total_weight = sympy.S.One if counts else self.total_weight

        def formula(k: Expr, cumulative: bool) -> Expr:
            if self.inverses:
                return _scaled(
                    coefficient(self.runs, self.others, k, cumulative, inverses=self.inverses), 1 / total_weight
                )
            if piecewise or self._has_few_pieces(k):
                return in_pieces(self.runs, self.others, k, cumulative, total_weight)
            if not (cumulative or counts or self.others) and [run[1:] for run in self.runs] == [(1, 1)] * 2:
                a, b = (run.size for run in self.runs)  # two dice of different sizes make a trapezium
                return sympy.Max(0, sympy.Min(k + 1, a, b, a + b - 1 - k)) / total_weight
            return coefficient(self.runs, self.others, k, cumulative) / total_weight

        return self.lattice.chance(relation, x, formula)

    def summed(self, k: Expr, times: int) -> Expr:
        """The k-th chance, after taking running sums so many times."""
        dice = Add(*(power.times for power in self.factors))
        if not self.inverses and dice.is_Integer and dice <= _FEW_DICE and all(run.step == 1 for run in self.runs):
            return in_polynomials(self.runs, self.others, k, times) / self.total_weight
        return coefficient(self.runs, self.others, k, times, inverses=self.inverses) / self.total_weight

    def _has_few_pieces(self, k: Expr) -> bool:
        """Whether pieces are shorter than a sum: for one die, or for a few against a total tied to their faces."""
        dice = Add(*(power.times for power in self.factors))
        if not dice.is_Integer or any(run.step != 1 for run in self.runs):
            return False
        tied = k.free_symbols and k.free_symbols <= {letter for run in self.runs for letter in run.size.free_symbols}
        return not self.runs or dice == 1 or bool(tied and dice <= _FEW_DICE)
