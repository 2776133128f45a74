"""The sign of a weight for all values of its letters, and the values at which a formula in them may fail."""

from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.field import Element, Scalar
from symdice.symbolic.expressions.assumptions import means_chance
from symdice.symbolic.expressions.constants import sign
from symdice.symbolic.expressions.elementary import expression, free_symbols
from symdice.symbolic.expressions.from_sympy import element


def _in_odds(value: Expr) -> Scalar:
    """With each chance p as u/(1 + u), so that it runs from 0 to 1 as u runs over the positive numbers."""
    return element(value.xreplace({p: p / (1 + p) for p in value.free_symbols if means_chance(p)}))


def is_never_negative(value: Scalar) -> bool:
    """True only if that is sure, where a chance is from 0 to 1 and any other letter of a weight is not negative."""
    if not free_symbols(value):
        return sign(value) in (0, 1)
    odds = _in_odds(expression(value))
    if not isinstance(odds, Element):
        return bool(odds >= 0)
    names = (odds.field.generators[place - 1].name for place in odds.used())
    is_plain = all(isinstance(name, Symbol) and not name.is_negative for name in names)
    return is_plain and all(c >= 0 for side in (odds.numerator, odds.denominator) for c in side.coeffs())


def zeros_of(values: Iterable[Scalar]) -> Iterator[tuple[Symbol, Expr] | None]:
    """A letter and its value, for each way in which one of these may be 0; None for one that cannot be put so."""
    factors = {part for value in values if free_symbols(value) for part, _ in elements.factors(value)[1]}
    for factor in sorted(map(expression, factors), key=sympy.default_sort_key):
        lines = ((letter, factor.as_poly(letter)) for letter in sorted(factor.free_symbols, key=str))
        solved = next(((x, line) for x, line in lines if line and line.degree() == 1 and line.LC().is_number), None)
        if solved:
            letter, value = solved[0], -solved[1].nth(0) / solved[1].nth(1)
            if not (means_chance(letter) and value.is_Rational and not 0 <= value <= 1):
                yield letter, value
        elif factor.free_symbols and not _keeps_away_from_zero(factor):
            yield None


def _keeps_away_from_zero(factor: Expr) -> bool:
    if isinstance(factor, sympy.exp):
        return True
    [letter, *others] = factor.free_symbols
    if others or (p := factor.as_poly(letter)) is None or not p.domain.is_Numerical:
        return False
    return not (p.count_roots(0, 1) if means_chance(letter) else p.count_roots())
