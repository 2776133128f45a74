"""A nested sum of binomials, such as the chance of a total, as one coefficient of a product of powers."""

from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symdice.symbolic.prover import constant_terms, prove
from symdice.symbolic.prover.annihilators import for_large
from symdice.symbolic.prover.normal_form import NormalForm
from symdice.symbolic.prover.translate import Translator
from symdice.symbolic.regions import coefficient_field
from symdice.symbolic.regions.case_splits import Work
from symdice.symbolic.regions.infer_domain import domain_from


class Extraction(NamedTuple):
    """factor · [x⁰] ∏ base^exponent, where each base is x or an irreducible polynomial in it."""

    x: Symbol
    factor: Expr
    powers: list[tuple[Expr, Expr]]


def as_coefficient(node: Expr, n: Symbol) -> Extraction | None:
    """The sum as one coefficient, or in closed form, for all large n; None if the prover finds neither."""
    domain, x = domain_from(node, n, 1), sympy.Dummy("x")
    variables = domain.variables([node, n])
    symbols = {constant_terms.VARIABLE.symbol: x, **{variable.symbol: symbol for symbol, variable in variables.items()}}
    with suppress(*prove.FAILURES):
        everywhere = domain.cell(Work(True))
        _, terms = for_large(variables[n], everywhere, lambda cell: Translator(cell, variables).read(node))
        is_worked_out = not (constant_terms.is_in(terms) or terms.depth or everywhere.work.provisos)
        if is_worked_out and len(variables) == 1 and not (value := terms.written()).has(sympy.Sum):
            return Extraction(x, value.xreplace(symbols), [])  # as beyond the least or the greatest total
        if len(terms) == 1 and constant_terms.is_in(terms) and not terms.depth:
            [(atoms, c)] = terms
            f = constant_terms.Factored.of(c)
            pairs = ((coefficient_field.written(base), exponent.expression) for base, exponent in f.powers.items())
            factor = NormalForm([(atoms - constant_terms.MARKER, f.factor)]).written().xreplace(symbols)
            return Extraction(x, factor, [(base.xreplace(symbols), power.xreplace(symbols)) for base, power in pairs])
    return None
