"""Where a formula has a value.

A `Piecewise` without a last branch has none outside its conditions, and neither has any formula that is made from it.
So those conditions move from the formula to the domain of the claim. A linear inequality holds for every term of a sum
if it holds for the first and for the last.
"""

from collections.abc import Iterable
from typing import NamedTuple

import sympy
from sympy import Basic, Expr

from symdice.errors import SymdiceError
from symdice.symbolic.prover import prove
from symdice.symbolic.regions.domains import Domain, End, Span, written


class Restricted(NamedTuple):
    """A formula that equals the given one wherever all the conditions hold. Elsewhere the given one has no value."""

    formula: Expr
    conditions: list[Basic]


def _is_partial(node: Basic) -> bool:
    """Whether the node is a `Piecewise` that has no value outside its conditions."""
    return isinstance(node, sympy.Piecewise) and (
        node.args[-1].cond is not sympy.true or node.args[-1].expr is sympy.nan
    )


def restricted(node: Expr, domain: Domain) -> Restricted:
    """Take the conditions out of a formula. One that cannot be put in the claim's symbols stays where it is."""
    if not any(map(_is_partial, node.atoms(sympy.Piecewise))):
        return Restricted(node, [])
    if isinstance(node, sympy.Piecewise):
        return _of_piecewise(node, domain)
    if isinstance(node, (sympy.Sum, sympy.Product)):
        return _of_loop(node, domain)
    if not (node.is_Add or node.is_Mul or node.is_Pow or node.is_Function) or isinstance(node, sympy.hyper):
        return Restricted(node, [])
    parts = [restricted(part, domain) for part in node.args]
    formula = node.func(*(part.formula for part in parts), evaluate=False)
    return Restricted(formula, [condition for part in parts for condition in part.conditions])


def _of_piecewise(node: Expr, domain: Domain) -> Restricted:
    pieces = node.args[:-1] if node.args[-1].expr is sympy.nan else node.args
    if len(pieces) == 1:
        inner = restricted(pieces[0].expr, domain)
        return Restricted(inner.formula, [*sympy.And.make_args(pieces[0].cond), *inner.conditions])
    return Restricted(node, [sympy.Or(*(piece.cond for piece in pieces))] if _is_partial(node) else [])


def _loop(like: Expr, term: Expr, limits: Iterable[Basic]) -> Expr:
    """A sum or a product as it is written. sympy's constructor would move the conditions of its term about."""
    loop = Expr.__new__(like.func, term, *limits)
    loop.is_commutative = True
    return loop


def _of_loop(node: Expr, domain: Domain) -> Restricted:
    """`restricted` for a sum or a product, whose term must have a value at each index."""
    *inner, (index, low, high) = node.limits
    within = domain.with_spans([Span(index.name, True, End(int(low)) if low.is_Integer else None)])
    term, conditions = restricted(_loop(node, node.function, inner) if inner else node.function, within)
    if not all(_is_convex(condition, index, low, high) for condition in conditions):
        return Restricted(node, [])
    ends = [end for end in (low, high) if not end.is_infinite]
    conditions = [condition.xreplace({index: end}) for condition in conditions for end in ends or [index]]
    if len(ends) == 2 and not prove.follows(high >= low, domain):  # an empty sum has a value
        conditions = [sympy.Or(high < low, condition) for condition in conditions]
    return Restricted(_loop(node, term.function if inner else term, node.limits), conditions)


def _is_convex(condition: Basic, index: Basic, low: Expr, high: Expr) -> bool:
    """Whether the condition holds from low to high if it holds at each end that is finite."""
    if not condition.has_free(index):
        return True
    if not condition.is_Relational or condition.rel_op in ("==", "!="):
        return False
    line = (condition.gts - condition.lts).as_poly(index)
    if line is None or line.degree() != 1:
        return False
    slope = line.LC()
    return all(slope.is_Rational and slope * end > 0 for end in (low, high) if end.is_infinite)


def where_defined(formulas: Iterable[Basic], domain: Domain) -> Domain:
    """The part of the domain on which the formulas' own conditions hold."""
    for condition in [c for x in formulas if isinstance(x, Expr) for c in restricted(x, domain).conditions]:
        if condition in domain.conditions or prove.follows(condition, domain):
            continue
        narrower = domain.narrowed(condition)
        if condition is sympy.false or any(span.is_empty for span in narrower.spans.values()):
            raise SymdiceError(f"a side has a value only where {written(condition)}, and so not for {domain}")
        domain = narrower
    return domain
