"""Whether a formula is real wherever it has a value. Only then is its square sure not to be negative."""

from collections.abc import Callable

import sympy
from sympy import Basic, Expr

from symdice.symbolic.regions.index_polynomials import SymbolOfInteger

_KEEP_REAL = (  # these are real at real arguments
    *(sympy.Add, sympy.Mul, sympy.Piecewise, sympy.Sum, sympy.Product, sympy.Mod, sympy.Min, sympy.Max),
    *(sympy.floor, sympy.ceiling, sympy.frac, sympy.sign, sympy.Heaviside, sympy.KroneckerDelta),
    *(sympy.exp, sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc, sympy.atan, sympy.erf, sympy.erfc),
    *(sympy.sinh, sympy.cosh, sympy.tanh, sympy.coth, sympy.asinh, sympy.zeta),
    *(sympy.factorial, sympy.gamma, sympy.binomial, sympy.ff, sympy.rf, sympy.catalan, sympy.harmonic),
    *(sympy.fibonacci, sympy.lucas),
)


def _is_whole(node: Expr) -> bool:
    if node.is_Add or node.is_Mul:
        return all(map(_is_whole, node.args))
    return isinstance(node, (sympy.Integer, SymbolOfInteger, sympy.floor, sympy.ceiling))


def is_real(node: Basic, is_not_negative: Callable[[Expr], bool]) -> bool:
    """True only if that is sure. Letters are real, and a root or a logarithm is if its argument `is_not_negative`."""
    if node.is_Symbol or node.is_Rational or isinstance(node, (sympy.NumberSymbol, sympy.Abs, sympy.re, sympy.im)):
        return True
    if isinstance(node, sympy.CRootOf):
        return bool(node.is_real)
    if isinstance(node, sympy.Piecewise):
        parts = [piece.expr for piece in node.args]
    else:
        parts = [node.function] if isinstance(node, (sympy.Sum, sympy.Product)) else node.args
    if not all(is_real(part, is_not_negative) for part in parts):
        return False
    if node.is_Pow:
        return _is_whole(node.exp) or is_not_negative(node.base)
    if isinstance(node, sympy.log):
        return all(map(is_not_negative, parts))
    if isinstance(node, (sympy.asin, sympy.acos, sympy.atanh)):
        return is_not_negative(1 - parts[0] ** 2)
    return isinstance(node, _KEEP_REAL) and (len(parts) == 1 or not isinstance(node, (sympy.zeta, sympy.harmonic)))
