"""Small formulas in a symbolic count, with the cases that keep them right where the count is 0."""

from collections.abc import Callable

import sympy
from sympy import Expr, Symbol

from symdice.algebra.scalars import Number
from symdice.symbolic.expressions.assumptions import Assumptions
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.substitute import FiniteSum

UNROLLED = 12  # a sum with this few terms is written out


def pieces(*cases: tuple[Number, object]) -> Expr:
    """The first value whose condition holds. The cases of a last value follow the others."""
    *first, (last, when) = cases
    inner = last.args if isinstance(last, sympy.Piecewise) and when is True else [(last, when)]
    return sympy.Piecewise(*first, *inner)


def from_on(least: Number, k: Expr, value: Expr) -> Expr:
    """The value from k = `least` on, and 0 before."""
    return sympy.Piecewise((0, k < least), (value, True))


def reaches(count: Number, least: int) -> Expr:
    """1 if the count is at least so many, and otherwise 0."""
    assumptions = Assumptions([count])
    n = assumptions.assumed(expression(count))
    return assumptions.restored(sympy.Piecewise((0, n < least), (1, True)))


def counted_power(base: Number, count: Number) -> Expr:
    """base^count, with 0⁰ = 1."""
    return 1 - reaches(count, 1) if base == 0 else expression(base) ** expression(count)


def sum_over(term: Callable[[Expr], Expr], k: Symbol, first: int, last: Expr) -> Expr:
    """The sum of term(k) from `first` to `last`, written out if it is short."""
    if last.is_Integer and last - first < UNROLLED:
        return sympy.Add(*(term(sympy.Integer(value)) for value in range(first, last + 1)))
    return FiniteSum(term(k), (k, first, last))
