"""A second try for formulas that have no expansion as they stand, with the closed forms that `recurrence` proves."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import sympy
from sympy import Expr

from symdice.budget import current_limits, limits
from symdice.errors import SymdiceError
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.asymptotics.residue_classes import Growth
from symdice.symbolic.prover import prove
from symdice.verification.recurrences import recurrence

T = TypeVar("T")

_BUDGET_FRACTION = 1 / 30  # of the limit on seconds, for each search


def _closed_form(formula: Expr, growth: Growth) -> Expr | None:
    """A closed form that is proved on the domain of the growth; None if none is found in time."""
    # `recurrence` also refuses, as bad input, formulas that are fine for an expansion.
    with suppress(SymdiceError), limits(seconds=current_limits().seconds * _BUDGET_FRACTION):
        found = recurrence(formula, growth.n).formula
        if found is None or formula.free_symbols == {growth.n}:
            return found
        # The other symbols may range further here than they do by default.
        attempt = prove.attempt(formula, found, "==", growth.domain, share=1)
        return found if attempt.proof and attempt.is_complete else None
    return None


def _closed(formula: Expr, growth: Growth) -> Expr:
    """The formula in closed form: at once if possible, so that its parts may cancel, and otherwise part by part."""
    if growth.n not in formula.free_symbols or not formula.has(sympy.Sum) or formula.has(sympy.oo):
        return formula
    if isinstance(formula, (sympy.Sum, sympy.Add)) and (found := _closed_form(formula, growth)) is not None:
        return found
    if formula.is_Add or formula.is_Mul or formula.is_Pow or isinstance(formula, (sympy.exp, sympy.log)):
        return formula.func(*(_closed(part, growth) for part in formula.args))
    return formula


def or_in_closed_form(ask: Callable[[Sequence[Expr]], T], formulas: Sequence[Expr], growth: Growth) -> T:
    """The answer of `ask` on the formulas, or else on their closed forms. If both fail, the first error is raised."""
    try:
        return ask(formulas)
    except NoExpansion:
        if growth.span.integer and (closed := [_closed(each, growth) for each in formulas]) != list(formulas):
            with suppress(NoExpansion):
                return ask(closed)
        raise
