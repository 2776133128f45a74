"""The signs of a weight for all values of its symbols, and the values at which a formula in them may fail.

A weight has no declared domain, so its symbols take one from their names: a chance such as p runs from 0 to 1.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.field import Scalar
from symdice.errors import TooLarge
from symdice.symbolic.expressions.assumptions import means_chance
from symdice.symbolic.expressions.constants import sign
from symdice.symbolic.expressions.elementary import expression, free_symbols
from symdice.symbolic.regions import coefficient_field
from symdice.symbolic.regions.case_splits import Cell, Work
from symdice.symbolic.regions.domains import Domain, End, Span
from symdice.symbolic.regions.factor_signs import NOT_NEGATIVE, NOT_ZERO, Signs, by_coefficients, signs

Ends = tuple[End | None, End | None]

_HIGH_DEGREE = 50  # beyond this, the coefficients of a weight such as 1 − p¹⁰⁰⁰ tell sooner than its factors


def _as_weight(symbol: Symbol) -> Ends:
    """A weight is not negative unless it is declared so. By continuity the ends themselves may be left out."""
    zero = End(0, closed=False)
    return (None, zero) if symbol.is_negative else (zero, End(1, closed=False) if means_chance(symbol) else None)


def _as_real(symbol: Symbol) -> Ends:
    return (End(0), End(1)) if means_chance(symbol) else (None, None)


def _keeps_to(allowed: Signs, value: Scalar, ends_of: Callable[[Symbol], Ends]) -> bool:
    """True only if a rational function is sure to have an allowed sign while each symbol lies between its ends."""
    spans, renamed = {}, {}
    for index, generator in enumerate(generator for generator in elements.generators(value) if generator.free):
        if not isinstance(symbol := generator.name, Symbol):
            return False
        span = Span(symbol.name, False, *ends_of(symbol))
        if symbol != span.variable.symbol:  # a cell must see no assumptions, and no two symbols with one name
            span = Span(f"symbol {index}", False, span.low, span.high)
            renamed[generator] = coefficient_field.of_form(span.variable.form)
        spans[span.name] = span
    value, cell = elements.replaced(value, renamed.get), Domain(spans).cell(Work(False))

    def decides(method: Callable[[Scalar, Cell], Signs]) -> bool:
        with suppress(TooLarge):
            return cell.is_sure(lambda: method(value, cell) <= allowed)
        return False

    if (degree := elements.degree(value)) > _HIGH_DEGREE:
        return decides(by_coefficients) or decides(signs)
    return decides(signs) or (degree > 1 and decides(by_coefficients))  # p³ + q³ has a factor that is harder


def is_never_negative(value: Scalar) -> bool:
    """True only if the weight is sure not to be negative, wherever it has a value."""
    return _keeps_to(NOT_NEGATIVE, value, _as_weight) if free_symbols(value) else sign(value) in NOT_NEGATIVE


def zeros_of(values: Iterable[Scalar]) -> Iterator[tuple[Symbol, Expr] | None]:
    """A symbol and its value for each factor of the values that may be 0, or None if it cannot be solved for one.

    Here a symbol that is no chance may be any real number.
    """
    factors = {expression(part): part for x in values if free_symbols(x) for part, _ in elements.factors(x)[1]}
    for formula in sorted(factors, key=sympy.default_sort_key):
        lines = ((symbol, formula.as_poly(symbol)) for symbol in sorted(formula.free_symbols, key=str))
        solved = next(((x, line) for x, line in lines if line and line.degree() == 1 and line.LC().is_number), None)
        may_vanish = formula.free_symbols and not isinstance(formula, sympy.exp)
        if solved:
            symbol, value = solved[0], -solved[1].nth(0) / solved[1].nth(1)
            if not (means_chance(symbol) and value.is_Rational and not 0 <= value <= 1):
                yield symbol, value
        elif may_vanish and not _keeps_to(NOT_ZERO, factors[formula], _as_real):
            yield None
