"""A formula in an outcome k, taken apart into terms R(k)·zᵏ with R a rational function."""

import itertools
from typing import NamedTuple

import sympy
from sympy import Expr, Poly, Symbol

from symdice.budget import require
from symdice.costs import CALL, TERM, capped, schoolbook
from symdice.symbolic.expressions.constants import floor_of, sign

_CHOOSING = (sympy.Min, sympy.Max, sympy.Abs, sympy.sign, sympy.Piecewise)


class Summand(NamedTuple):
    """top(k)/bottom(k) · baseᵏ"""

    numerator: Poly
    denominator: Poly
    base: Expr

    @property
    def degree(self) -> int:
        return int(self.numerator.degree() - self.denominator.degree())


def summands(formula: Expr, k: Symbol) -> list[Summand] | None:
    """One for each base; None if the formula is not of this kind."""
    if (terms := _by_base(formula, k)) is None:
        return None
    found = []
    for base, factor in terms.items():
        top, bottom = (Poly(side, k) for side in sympy.fraction(sympy.cancel(factor, k)))
        if not top.is_zero:
            found.append(Summand(top, bottom, base))
    return found


def _by_base(node: Expr, k: Symbol) -> dict[Expr, Expr] | None:
    one = sympy.S.One
    if not node.has_free(k) or node == k:
        return {one: node}
    if isinstance(node, (sympy.binomial, sympy.ff, sympy.rf)) and node.args[1].is_Integer:
        require("this formula", capped(abs(int(node.args[1]))) ** 2 * TERM)
        product = sympy.expand_func(node)
        return None if product.has(node.func) else _by_base(product, k)
    if isinstance(node, sympy.exp) or (node.is_Pow and not node.base.has_free(k)):
        base, exponent = (sympy.E, node.args[0]) if isinstance(node, sympy.exp) else node.args
        if (line := exponent.as_poly(k)) is None or line.degree() != 1:
            return None
        return {base ** line.nth(1): base ** line.nth(0)}
    if node.is_Pow and node.exp.is_Integer and (terms := _by_base(node.base, k)) is not None:
        require("this formula", capped(abs(int(node.exp))) ** 2 * 10 * CALL)
        if len(terms) == 1:
            return {base**node.exp: factor**node.exp for base, factor in terms.items()}
        return _multiplied([terms] * int(node.exp)) if node.exp > 0 else None
    if not (node.is_Add or node.is_Mul):
        return None
    parts = [terms for part in node.args if (terms := _by_base(part, k)) is not None]
    if len(parts) < len(node.args):
        return None
    return _multiplied(parts) if node.is_Mul else _added([pair for terms in parts for pair in terms.items()])


def _added(pairs: list[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    terms: dict[Expr, Expr] = {}
    for base, factor in pairs:
        terms[base] = terms.get(base, 0) + factor
    return terms


def _multiplied(parts: list[dict[Expr, Expr]]) -> dict[Expr, Expr]:
    result = parts[0]
    for terms in parts[1:]:
        require("this formula", len(parts) * len(result) * len(terms) * 10 * TERM)
        result = _added(
            [(a * b, sympy.expand_mul(f * g)) for (a, f), (b, g) in itertools.product(result.items(), terms.items())]
        )
    return result


def eventually(formula: Expr, k: Symbol) -> tuple[int, Expr]:
    """A place, and the formula from there on without the choices, such as Min or Abs, that are made by then."""
    start = 0

    def final_sign(value: Expr) -> int:
        nonlocal start
        place, side = _final_sign(value, k)
        start = max(start, place)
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
        except LookupError:
            return node
        return best

    def is_choice(node: sympy.Basic) -> bool:
        return bool(node.is_Relational) or isinstance(node, _CHOOSING[:-1])

    late = formula.replace(is_choice, chosen) if formula.has(*_CHOOSING) else formula
    return start, late


def _final_sign(value: Expr, k: Symbol) -> tuple[int, int]:
    """A place, and the sign of the value from there on. `LookupError` if that is not found."""
    if value.free_symbols - {k} or (terms := summands(value, k)) is None:
        raise LookupError
    if not terms:
        return 0, 0
    if not all(
        term.base.is_Rational and term.numerator.domain.is_Numerical and term.denominator.domain.is_Numerical
        for term in terms
    ):
        raise LookupError
    first, *others = sorted(terms, key=lambda term: (-abs(term.base), term.base))
    if first.base <= 0:
        raise LookupError
    common = sympy.prod(term.denominator for term in terms)
    lead, *rest = (term.numerator * common.to_field().quo(term.denominator) for term in (first, *others))
    side, place = sign(lead.LC() * common.LC()) or 0, max(beyond_roots(common), beyond_roots(lead))
    if others:
        parts = zip([lead, *rest], [first, *others])
        _, *lesser = (
            (abs(c / lead.LC()), e - lead.degree(), abs(t.base / first.base)) for p, t in parts for (e,), c in p.terms()
        )
        place = _outweighed_from(lesser, max(place, 1))
    return place, side


def _outweighed_from(terms: list[tuple[Expr, int, Expr]], k: int) -> int:
    """A place from which the terms c·kᵉ·zᵏ, each of which tends to 0, all fall and add up to less than 1."""
    while True:
        require("this formula", sum(schoolbook(capped(k) * z.q.bit_length()) for _, _, z in terms) * 100)
        size = sympy.Integer(k)
        if all((1 + 1 / size) ** e * z <= 1 for _, e, z in terms) and sum(c * size**e * z**k for c, e, z in terms) < 1:
            return k
        k += k // 4 + 1


def beyond_roots(p: Poly) -> int:
    """A whole number, not negative, above every real root of a polynomial with rational coefficients."""
    return max([0, *(floor_of(high) + 1 for (_, high), _ in (p.intervals() if p.degree() > 0 else ()))])
