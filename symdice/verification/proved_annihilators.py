"""A proved recurrence for a formula."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.field import Generator, Scalar
from symdice.algebra.recurrences import zeilberger
from symdice.caching import cached
from symdice.errors import TooLarge
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.prover import finite_sums, prove
from symdice.symbolic.prover.annihilators import annihilated, for_large
from symdice.symbolic.prover.normal_form import NormalForm
from symdice.symbolic.prover.proof_text import Proof
from symdice.symbolic.prover.translate import Translator
from symdice.symbolic.regions import coefficient_field
from symdice.symbolic.regions.case_splits import Cell, Work, cases
from symdice.symbolic.regions.domains import Domain
from symdice.symbolic.regions.index_polynomials import Unprovable, Variable
from symdice.symbolic.regions.infer_domain import domain_from
from symdice.symbolic.regions.polyhedra import Bound

_LATEST_START = 12


@dataclass(frozen=True)
class Annihilator:
    """Σ scalars[i]·a(n + i) = 0 for every n ≥ start."""

    scalars: list[Scalar]
    start: int
    proof: Proof

    @cached
    def coefficients(self) -> list[Expr]:
        return list(map(expression, self.scalars))


def in_symbols(value: Scalar, letters: dict[Symbol, Variable]) -> Scalar:
    """With the user's symbols for the letters."""
    symbols = {letter.symbol: symbol for symbol, letter in letters.items()}

    def new(generator: Generator) -> Scalar | None:
        written = coefficient_field.written(elements.variable(generator))
        return element(written.xreplace(symbols)) if written.free_symbols & set(symbols) else None

    return elements.replaced(value, new)


def annihilator(formula: Expr, n: Symbol) -> Annihilator | None:
    """Its order need not be the least."""
    domain = domain_from(formula, n, 1)
    letters = domain.variables([formula, n])
    for extracts in (True, False):
        cell = domain.cell(Work(extracts))
        try:
            start, (coefficients, step) = for_large(
                letters[n], cell, lambda cell: annihilated(Translator(cell, letters).read(formula), letters[n], cell)
            )
        except TooLarge:
            raise
        except prove.FAILURES:
            if not (cell.work.extracted or cell.work.unfolded):
                break
        else:
            if not cell.work.provisos:
                proof = Proof(step, formula, None, "==", str(domain_from(formula, n, start)), cell.work.extracted)
                return Annihilator([in_symbols(c, letters) for c in coefficients], start, proof)
    with suppress(*prove.FAILURES):
        scalars = [in_symbols(c, letters) for c in _proposal(formula, n, domain)]
        for start in (1, _LATEST_START) if scalars else ():
            if proof := proof_of(formula, n, list(map(expression, scalars)), start):  # type: ignore[assignment]
                return Annihilator(scalars, start, proof)
    return None


def _far(formula: Expr, letters: dict[Symbol, Variable], n: Variable, cell: Cell, whole: Cell) -> list[Scalar]:
    if cell.values != whole.values or cell.region.ends(n.form)[1] is not None:
        return []
    terms = Translator(cell, letters).read(formula)
    is_endless = all(cell.region.implies(Bound(form.slope(n))) for form, _ in cell.region.bounds)
    return annihilated(terms, n, cell).coefficients if terms and is_endless else []


def _proposal(formula: Expr, n: Symbol, domain: Domain) -> list[Scalar]:
    """That of one case, such as n ≥ m; or of a lone sum's term, whose limits may depend on a remainder of n."""
    letters, whole = domain.variables([formula, n]), domain.cell(Work(False))
    with suppress(Unprovable):
        for part, found in cases(whole, lambda cell: _far(formula, letters, letters[n], cell, whole)):
            if found and part.values == whole.values:
                return found
    factor, loop = formula.as_independent(sympy.Sum, as_Add=False)
    if not isinstance(loop, sympy.Sum) or loop.limits[1:]:
        return []
    cell = domain.cell(Work(False))
    k = cell.work.index()
    letters = {**domain.variables([formula, n]), loop.variables[0]: k}

    def term(part: Cell) -> NormalForm:
        return Translator(part, letters).read(factor * loop.function).normal(part)

    for part, body in cases(cell.within(Bound(k.form)).naming(k), term):
        is_whole = all(form == letter.form for letter, form in part.values.items())
        if len(body) == 1 and is_whole and part.region.ends(k.form)[1] is None:
            step, shift = (finite_sums.ratio(body, letter, part) for letter in (k, letters[n]))
            telescoper = zeilberger.zeilberger(
                step,
                coefficient_field.generator_of(k),
                shift,
                coefficient_field.generator_of(letters[n]),
                part.work.meter,
            )
            return telescoper.coefficients if telescoper else []
    return []


def proof_of(formula: Expr, n: Symbol, coefficients: Sequence[Expr], start: int) -> Proof | None:
    """That Σ coefficients[i]·formula(n + i) = 0 for every n ≥ start."""
    plain = Symbol(n.name)  # without assumptions, which would let sympy change the formula
    shifted = (formula.xreplace({n: plain + i}) for i in range(len(coefficients)))
    claim = sympy.Add(*(sympy.Mul(c, each, evaluate=False) for c, each in zip(coefficients, shifted)), evaluate=False)
    found = prove.attempt(claim, sympy.S.Zero, "==", domain_from(formula, n, start), share=1 / 3)
    return found.proof if found.is_complete else None
