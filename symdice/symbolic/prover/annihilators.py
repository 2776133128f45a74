"""An annihilator of a formula: a recurrence that it obeys for all large n.

The terms are removed one at a time, and the recurrences that remove them are composed.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from symdice.algebra import elements
from symdice.algebra.field import ONE, Scalar
from symdice.symbolic.prover import constant_terms, elimination, finite_sums, translate
from symdice.symbolic.prover.normal_form import Factorial, NormalForm
from symdice.symbolic.prover.proof_tree import Cancels, ExtractionStep, Induction, ProofStep
from symdice.symbolic.regions import coefficient_field, factor_signs
from symdice.symbolic.regions.case_splits import Cell, Split
from symdice.symbolic.regions.index_polynomials import Unprovable, Variable

T = TypeVar("T")

_MOST_STEPS = 12


class Annihilation(NamedTuple):
    coefficients: list[Scalar]
    proof: ProofStep


def for_large(n: Variable, cell: Cell, read: Callable[[Cell], T]) -> tuple[int, T]:
    """The least n of a part of the cell on which `read` needs no split, and the result of `read` there.

    The part reaches to infinity. It raises `Unprovable` if the result depends on a remainder of n, or on how n compares
    with another variable.
    """
    while True:
        cell.charge(100)
        try:
            result = read(cell)
        except Split as split:
            parts = (part for part in split.parts(cell) if part.region.ends(n.form)[1] is None)
            if split.variables != {n} or (part := next(parts, None)) is None or part.values != cell.values:
                raise Unprovable from None
            cell = part
        else:
            return int(cell.region.ends(n.form)[0] or 0), result


def _composed(outer: Sequence[Scalar], inner: Sequence[Scalar], n: Variable) -> list[Scalar]:
    """The coefficients of the product of two recurrence operators in n, of which `inner` is applied first."""
    if len(outer) == 1:
        return [outer[0] * c for c in inner] if outer[0] != 1 else list(inner)
    result = [ONE * 0] * (len(outer) + len(inner) - 1)
    for i, a in enumerate(outer):
        for j, b in enumerate(inner):
            result[i + j] += a * coefficient_field.substituted(b, {n: n.form + i})
    return result


def annihilated(terms: NormalForm, n: Variable, cell: Cell, steps: int = 0) -> Annihilation:
    """Coefficients cᵢ with Σ cᵢ·terms(n + i) = 0 on the cell, and the steps that show it.

    The cell must be unbounded above in n. `steps` counts the terms that have been removed so far.
    """
    if not (terms := finite_sums.gathered(terms, cell)):
        return Annihilation([ONE], Cancels())
    for atoms, c in terms:
        is_divided = any(power < 0 and not isinstance(atom, Factorial) for atom, power in atoms)
        if (
            is_divided
            or steps > _MOST_STEPS
            or factor_signs.is_zero(elements.content(elements.sides(c)[1], constant_terms.has_x), cell)
        ):
            raise Unprovable
    simplification = constant_terms.Simplification(translate.binomial, cell)
    if constant_terms.is_in(terms) and (simpler := simplification.of(terms)) != terms:
        coefficients, proof = annihilated(simpler, n, cell, steps)
        return Annihilation(coefficients, ExtractionStep(simplification.rewrites, proof))
    first = elimination.along(terms, n, cell)
    result, certificate = first.applied(cell)
    rest = annihilated(result := result.normal(cell), n, cell, steps + 1)
    proof = Induction(n, terms, first.coefficients, certificate, result, rest.proof, [])
    return Annihilation(_composed(rest.coefficients, first.coefficients, n), proof)
