"""A recurrence as the user reads it: a(n) = c₁·a(n − 1) + c₂·a(n − 2) + …"""

import re
from collections.abc import Sequence

import sympy
from sympy import Expr, Symbol

from symdice.algebra.recurrences.ore import ShiftOperator
from symdice.algebra.scalars import Number
from symdice.symbolic.expressions.elementary import expression
from symdice.verification.closed_forms import as_formula


def coefficients_of(operator: ShiftOperator, n: Symbol) -> list[Expr]:
    """The rational functions c₁, c₂, … of n, for the recurrence that an operator gives."""
    *lower, lead = operator.coefficients
    return [as_formula(-c / lead, n - operator.order) for c in reversed(lower)]


def equation(coefficients: Sequence[Number], n: Symbol, *, latex: bool = False) -> str:
    """The recurrence with the coefficients c₁, c₂, … as an equation, in text or in LaTeX."""
    write, times = (sympy.latex, r"\,") if latex else (str, "*")
    text = ""
    for back, c in enumerate(map(expression, coefficients), 1):
        if c != 0:
            is_negative = c.as_coeff_Mul()[0] < 0
            c = -c if is_negative else c
            factor = "" if c == 1 else (f"({write(c)})" if c.is_Add else write(c)) + times
            text += f" {'-' if is_negative else '+'} {factor}a({write(n)} - {back})"
    return f"a({write(n)}) ={re.sub('^ - ', ' -', text.removeprefix(' +')) or ' 0'}"
