"""Whether a formula is real wherever it has a value. Only then is its square sure not to be negative."""

from collections.abc import Callable

import sympy
from sympy import Basic, Expr

from symdice.symbolic.expressions.function_table import row_of
from symdice.symbolic.regions.index_polynomials import SymbolOfInteger


def _is_integer(node: Expr) -> bool:
    if node.is_Add or node.is_Mul:
        return all(map(_is_integer, node.args))
    return isinstance(node, (sympy.Integer, SymbolOfInteger, sympy.floor, sympy.ceiling))


def is_real(node: Basic, is_not_negative: Callable[[Expr], bool]) -> bool:
    """True only if the formula is sure to be real wherever it has a value, given that its symbols are real.

    `is_not_negative` decides the conditions that this takes, such as x ≥ 0 for √x and log x.
    """
    if node.is_Symbol or node.is_Rational or isinstance(node, (sympy.NumberSymbol, sympy.Abs, sympy.re, sympy.im)):
        return True
    if isinstance(node, sympy.CRootOf):
        return bool(node.is_real)
    if isinstance(node, sympy.Piecewise):
        return all(is_real(piece.expr, is_not_negative) for piece in node.args)
    if isinstance(node, (sympy.Sum, sympy.Product)):
        return is_real(node.function, is_not_negative)
    if (row := row_of(node)) is None or not all(is_real(part, is_not_negative) for part in node.args):
        return False
    if node.is_Pow:
        return _is_integer(node.exp) or is_not_negative(node.base)
    return all(map(is_not_negative, row.real_if(*node.args)))
