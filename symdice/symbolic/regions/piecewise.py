"""Leaving out the cases of a formula that cannot occur, and the conditions that go without saying.

A condition is searched one disjunct at a time, and the linear inequalities on each path go to the test of emptiness in
`polyhedra`. Any other comparison is taken to be possible.
"""

from collections.abc import Sequence
from functools import lru_cache

import sympy
from sympy import And, Basic, Expr, Or, Piecewise

from symdice.algebra.scalars import exact
from symdice.budget import Meter
from symdice.symbolic.expressions.assumptions import means_integer
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Variable
from symdice.symbolic.regions.polyhedra import Bound, Region

_MOST_SHORTENED = 8  # comparisons


@lru_cache(maxsize=1000)
def _bound(smaller: Expr, greater: Expr, is_strict: bool) -> tuple[Bound, ...]:
    """An inequality as one bound if it is linear, and otherwise as none.

    Every variable is real, so that n ≤ ½ stays as it is. Only a strict inequality among integers is tightened.
    """
    terms = (greater - smaller).as_coefficients_dict()
    constant = terms.pop(1, sympy.S.Zero)
    if not all(x.is_Symbol for x in terms) or not all(c.is_Rational for c in (constant, *terms.values())):
        return ()
    form = IndexPolynomial({(Variable(sympy.srepr(x), False),): exact(c) for x, c in terms.items()}) + exact(constant)
    if is_strict and form.denominator == 1 and all(map(means_integer, terms)):
        return (Bound(form - 1),)
    return (Bound(form, not is_strict),)


@lru_cache(maxsize=1000)
def _is_feasible(bounds: tuple[Bound, ...]) -> bool:
    return not Region(bounds, Meter("these conditions")).is_empty


def _possible(claims: Sequence[tuple[Basic, bool]], bounds: tuple[Bound, ...] = ()) -> bool:
    """False only if the conditions cannot all have the truth values beside them while the bounds hold."""
    if not claims:
        return True
    (condition, truth), *rest = claims
    if condition in (sympy.true, sympy.false):
        return bool(condition) == truth and _possible(rest, bounds)
    if isinstance(condition, (And, Or)):
        parts = [(part, truth) for part in condition.args]
        if isinstance(condition, And) == truth:
            return _possible([*parts, *rest], bounds)
        return any(_possible([part, *rest], bounds) for part in parts)
    if not condition.is_Relational:
        return _possible(rest, bounds)
    (a, b), relation = condition.args, (condition if truth else condition.negated).rel_op
    if relation == "==":
        options = [_bound(a, b, False) + _bound(b, a, False)]
    elif relation == "!=":
        options = [_bound(a, b, True), _bound(b, a, True)]
    else:
        options = [_bound(*((a, b) if "<" in relation else (b, a)), "=" not in relation)]
    return any((not more or _is_feasible(bounds + more)) and _possible(rest, bounds + more) for more in options)


def _shortened(condition: Basic, known: list[tuple[Basic, bool]]) -> Basic:
    """A condition that is equivalent wherever the `known` conditions have their truth values."""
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
    for piece, given in value.args:
        if (condition := _shortened(given, known)) != sympy.false:
            pieces.append((_pruned(piece, [(condition, True), *known]), condition))
            known = [*known, (condition, False)]
        if condition == sympy.true:
            break
    return Piecewise(*pieces)


def pruned(value: Expr, given: Sequence[Basic] = ()) -> Expr:
    """The formula without the branches that cannot be reached. It has the same value wherever `given` holds."""
    return _pruned(value, [(condition, True) for condition in given])
