"""Leaving out the cases of a formula that cannot occur, and the conditions that go without saying.

A condition a − b ≤ c is an edge of length c, and such conditions can hold together unless a circle is negative (Pratt,
"Two easy theories whose combination is hard", 1977). Any other condition is taken to be possible.
"""

from collections.abc import Sequence
from functools import lru_cache

import sympy
from sympy import And, Basic, Expr, Or, Piecewise

from symdice.symbolic.expressions.assumptions import means_integer

_MOST_SHORTENED = 8  # comparisons

Length = tuple[Expr, int]  # the second part is negative for a strict inequality
Edge = tuple[Expr, Expr, Length]


@lru_cache(maxsize=1000)
def _edge(smaller: Expr, greater: Expr, is_strict: bool) -> tuple[Edge, ...]:
    constant, rest = (greater - smaller).as_coeff_Add()
    terms = {c: term for term, c in rest.as_coefficients_dict().items()} if rest != 0 else {}
    a, b = terms.get(-1, sympy.S.Zero), terms.get(1, sympy.S.Zero)
    if rest != b - a or not constant.is_Rational or not all(term.is_Symbol for term in terms.values()):
        return ()
    if is_strict and constant.is_Integer and all(map(means_integer, terms.values())):
        return ((a, b, (constant - 1, 0)),)
    return ((a, b, (constant, -is_strict)),)


def _agree(edges: Sequence[Edge]) -> bool:
    points = {point for a, b, _ in edges for point in (a, b)}
    shortest: dict[Expr, Length] = dict.fromkeys(points, (sympy.S.Zero, 0))
    for _ in range(len(points) + 1):  # Bellman and Ford
        before = dict(shortest)
        for a, b, (length, strictness) in edges:
            shortest[b] = min(shortest[b], (shortest[a][0] + length, shortest[a][1] + strictness))
        if shortest == before:
            return True
    return False


def _possible(claims: Sequence[tuple[Basic, bool]], edges: tuple[Edge, ...] = ()) -> bool:
    """Whether each condition might have the truth value beside it."""
    if not claims:
        return True
    (condition, truth), *rest = claims
    if condition in (sympy.true, sympy.false):
        return bool(condition) == truth and _possible(rest, edges)
    if isinstance(condition, (And, Or)):
        parts = [(part, truth) for part in condition.args]
        if isinstance(condition, And) == truth:
            return _possible([*parts, *rest], edges)
        return any(_possible([part, *rest], edges) for part in parts)
    if not condition.is_Relational:
        return _possible(rest, edges)
    (a, b), relation = condition.args, (condition if truth else condition.negated).rel_op
    if relation == "==":
        options = [_edge(a, b, False) + _edge(b, a, False)]
    elif relation == "!=":
        options = [_edge(a, b, True), _edge(b, a, True)]
    else:
        options = [_edge(*((a, b) if "<" in relation else (b, a)), "=" not in relation)]
    return any(_agree(edges + more) and _possible(rest, edges + more) for more in options)


def _shortened(condition: Basic, known: list[tuple[Basic, bool]]) -> Basic:
    for truth in (True, False):
        if not _possible([(condition, not truth), *known]):
            return sympy.S(truth)
    if not isinstance(condition, (And, Or)):
        return condition
    parts = sorted(condition.args, key=lambda part: (isinstance(part, sympy.Eq), str(part)))
    for i, part in enumerate(parts):
        others = [(other, isinstance(condition, And)) for other in (*parts[:i], *parts[i + 1 :])]
        parts[i] = _shortened(part, [*others, *known])
    return condition.func(*parts)


def shortened(condition: Basic) -> Basic:
    """The condition without the parts that its other parts imply. A long one stays, as the search is exponential."""
    return _shortened(condition, []) if condition.count(sympy.Rel) <= _MOST_SHORTENED else condition


def _pruned(value: Expr, known: list[tuple[Basic, bool]]) -> Expr:
    if not value.has(Piecewise):
        return value
    if not value.is_Piecewise:
        return value.func(*(_pruned(part, known) for part in value.args))
    pieces: list[tuple[Expr, Basic]] = []
    for piece, whole in value.args:
        if (condition := _shortened(whole, known)) != sympy.false:
            pieces.append((_pruned(piece, [(condition, True), *known]), condition))
            known = [*known, (condition, False)]
        if condition == sympy.true:
            break
    return Piecewise(*pieces)


def pruned(value: Expr, given: Sequence[Basic] = ()) -> Expr:
    """The same value wherever the given conditions hold."""
    return _pruned(value, [(condition, True) for condition in given])
