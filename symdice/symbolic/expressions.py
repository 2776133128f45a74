"""Between Python's numbers and sympy's expressions. Text is never handed to sympy, which would evaluate it."""

from collections.abc import Mapping
from typing import Any

import sympy

from symdice.budget import require
from symdice.errors import SymdiceError
from symdice.series.scalars import Exact, brief, exact, fraction, is_rational


def expression(value: Any) -> Any:
    """A number or a sympy expression as an exact sympy expression."""
    value = exact(value)
    if is_rational(value):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, sympy.Poly):
        value = value.as_expr()
    if not isinstance(value, sympy.Expr):
        raise TypeError(f"expected a number or a sympy expression, not {brief(value)}")
    return value.xreplace({number: expression(number) for number in value.atoms(sympy.Float)})


def variable(x: Any) -> Any:
    """The variable of a generating function: x unless another is given."""
    return sympy.Symbol("x") if x is None else expression(x)


def sole_variable(function: Any, x: Any) -> Any:
    if x is None and len(function.free_symbols) > 1:
        raise SymdiceError(f"say which symbol of {brief(function)} is the variable")
    if x is not None and not isinstance(x, sympy.Symbol):
        raise TypeError(f"the variable must be a sympy symbol, not {brief(x)}")
    named = (symbol for symbol in function.free_symbols if x is None or symbol.name == x.name)
    return next(named, variable(x))


def monomials(function: Any, x: Any) -> dict[Any, Any] | None:
    """exponent → coefficient, if the function is a sum of powers of x."""
    terms: dict[Any, Any] = {}
    for term in sympy.Add.make_args(sympy.expand(function)):
        coefficient, exponent = term.as_coeff_exponent(x)
        if coefficient.has(x):
            return None
        terms[exact(exponent)] = terms.get(exact(exponent), 0) + coefficient
    return {exponent: exact(c) for exponent, c in terms.items() if c != 0}


def square_root(value: Exact) -> Exact:
    value = expression(value)
    if value.is_Rational and max(value.p, value.q).bit_length() > 2000:
        return sympy.Pow(value, sympy.S.Half, evaluate=False)  # sympy would try to factorise it
    return sympy.sqrt(value)


def entropy(repeats: Mapping[Any, int], base: Any) -> Exact:
    """The entropy of outcomes with these weights, given as weight → how many outcomes have it."""
    total = sum(weight * times for weight, times in repeats.items())
    require("the exact entropy", len(repeats) * (3e-4 + (total.bit_length() / 3e4) ** 2))
    bases = [] if base is None else [expression(base)]
    odds = {expression(total) / weight: times for weight, times in repeats.items()}
    value = sympy.Add(*(sympy.log(each, *bases) * times / each for each, times in odds.items()))
    return fraction(value) if value.is_Rational else value
