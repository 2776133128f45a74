"""What a formula with choices, such as Min or Abs, is for all large k.

A sum of terms R(k)·zᵏ whose greatest base is positive has the sign of that term from some index on.
"""

import sympy
from sympy import Expr, Poly, Symbol

from symdice.algebra import elements
from symdice.algebra.field import Element, product
from symdice.budget import require
from symdice.costs import capped, schoolbook
from symdice.symbolic.expressions.constants import floor_of, sign
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.summation.hypergeometric_term import Unsummed, hypergeometric_terms

_CHOOSING = (sympy.Min, sympy.Max, sympy.Abs, sympy.sign)


def eventually(formula: Expr, k: Symbol) -> tuple[int, Expr]:
    """An index, and the formula from there on, without the choices that are sure to be made by then."""
    start = 0

    def final_sign(value: Expr) -> int:
        nonlocal start
        index, side = _final_sign(value, k)
        start = max(start, index)
        return side

    def chosen(node: Expr) -> Expr:
        try:
            if node.is_Relational:
                return node.func(final_sign(node.lhs - node.rhs), 0)
            if isinstance(node, (sympy.Abs, sympy.sign)):
                return (node.args[0] if isinstance(node, sympy.Abs) else sympy.S.One) * final_sign(node.args[0])
            best, side = node.args[0], 1 if isinstance(node, sympy.Max) else -1
            for other in node.args[1:]:
                best = other if final_sign(other - best) == side else best
        except Unsummed:
            return node
        return best

    def is_choice(node: sympy.Basic) -> bool:
        return bool(node.is_Relational) or isinstance(node, _CHOOSING)

    late = formula.replace(is_choice, chosen) if formula.has(*_CHOOSING, sympy.Piecewise) else formula
    return start, late


def _final_sign(value: Expr, k: Symbol) -> tuple[int, int]:
    """An index, and the sign of the value from there on; `Unsummed` if that is not found."""
    if value.free_symbols - {k} or (terms := hypergeometric_terms(value, k)) is None:
        raise Unsummed
    if not terms:
        return 0, 0
    if any(t.gammas or isinstance(t.base, Element) or {*elements.generators(t.rational)} - {t.k} for t in terms):
        raise Unsummed
    terms.sort(key=lambda term: (-abs(expression(term.base)), expression(term.base)))
    bases = [expression(term.base) for term in terms]
    if bases[0] <= 0:
        raise Unsummed
    common = product(elements.sides(term.rational)[1] for term in terms)
    denominator, *numerators = (Poly(expression(p), k) for p in (common, *(t.rational * common for t in terms)))
    lead = numerators[0]
    start = max(beyond_roots(denominator), beyond_roots(lead))
    if terms[1:]:
        _, *lesser = (
            (abs(c / lead.LC()), e - lead.degree(), abs(base / bases[0]))
            for p, base in zip(numerators, bases)
            for (e,), c in p.terms()
        )
        start = _outweighed_from(lesser, max(start, 1))
    return start, sign(lead.LC() * denominator.LC()) or 0


def _outweighed_from(terms: list[tuple[Expr, int, Expr]], k: int) -> int:
    """An index from which the terms c·kᵉ·zᵏ, each of which tends to 0, all fall and add up to less than 1."""
    while True:
        require("this formula", sum(schoolbook(capped(k) * z.q.bit_length()) for _, _, z in terms) * 100)
        size = sympy.Integer(k)
        if all((1 + 1 / size) ** e * z <= 1 for _, e, z in terms) and sum(c * size**e * z**k for c, e, z in terms) < 1:
            return k
        k += k // 4 + 1


def beyond_roots(p: Poly) -> int:
    """An integer, not negative, above every real root of a polynomial with rational coefficients."""
    return max([0, *(floor_of(high) + 1 for (_, high), _ in (p.intervals() if p.degree() > 0 else ()))])
