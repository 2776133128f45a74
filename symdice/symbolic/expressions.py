"""Between Python's numbers and sympy's expressions."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy

from symdice.budget import require, rough
from symdice.errors import SymdiceError
from symdice.series.scalars import Exact, brief, exact, fraction, is_rational

_MOST_TERMS = 3000  # of an expansion
_MOST_FACTORED_DEGREE = 120


def expression(value: Any) -> Any:
    """A number or a sympy expression as an exact sympy expression."""
    value = exact(value)
    if is_rational(value):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, sympy.Poly):
        value = value.as_expr()
    if not isinstance(value, sympy.Expr) or value.is_Matrix:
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
    require("the exact entropy", len(repeats) * (3e-4 + (total.bit_length() / 3e4 if is_rational(total) else 0) ** 2))
    bases = [] if base is None else [expression(base)]
    odds = {expression(total) / weight: times for weight, times in repeats.items()}
    value = sympy.Add(*(sympy.log(each, *bases) * times / each for each, times in odds.items()))
    return fraction(value) if value.is_Rational else value


def count_symbol(value: Any, name: str, least: int) -> Any:
    """An expression that may stand for a whole number of at least `least`."""
    value = expression(value)
    if not value.free_symbols or value.is_integer is False or (value - least).is_negative:
        raise SymdiceError(f"{name} must be a whole number of at least {least}, which {brief(value)} is not")
    return value


class Index(sympy.Symbol):  # type: ignore[misc]
    """The index of a sum. It prints under its name, but is never the user's symbol of that name."""


def index_beside(*formulas: Any) -> Any:
    """The index k, or a dummy if the formulas have a symbol of that name."""
    taken = {symbol.name for formula in formulas for symbol in expression(formula).free_symbols}
    return sympy.Dummy("k", integer=True) if "k" in taken else Index("k", integer=True)


def plain_totals(value: Any) -> list[Any]:
    """The symbols without assumptions that are added as they are, as s is in s + 1. These stand for integers."""
    terms = (-term if term.could_extract_minus_sign() else term for term in sympy.Add.make_args(value))
    return [term for term in terms if term.is_Symbol and len(term.assumptions0) <= 1]


def assuming(counts: Iterable[Any], integers: Iterable[Any] = ()) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]:
    """Two substitutions, there and back, under which counts are positive integers, and plain totals integers."""
    stand_ins: dict[Any, Any] = {}
    totals = [symbol for value in integers for symbol in plain_totals(expression(value))]
    for values, facts in ((counts, {"positive": True}), (totals, {})):
        for symbol in set().union(*(expression(value).free_symbols for value in values)) - set(stand_ins):
            if symbol.is_integer is not False:
                known = symbol.assumptions0 if symbol.is_nonnegative is not None else {**facts, **symbol.assumptions0}
                stand_ins[symbol] = sympy.Dummy(symbol.name, **{**known, "integer": True})
    originals = {stand_in: symbol for symbol, stand_in in stand_ins.items()}
    return lambda value: expression(value).xreplace(stand_ins), lambda value: sympy.S(value).xreplace(originals)


def expansion_size(value: Any) -> tuple[float, float]:
    """Bounds on the degree and the number of terms once the expression is multiplied out over one denominator."""
    generators = set()

    def size(node: Any) -> tuple[float, float, float]:  # degree, terms above the line, terms below
        if node.is_Rational:
            return 0, 1, 1
        if node.is_Add or node.is_Mul:
            degrees, tops, bottoms = zip(*map(size, node.args))
            bottom = rough(math.prod(bottoms))
            if node.is_Mul:
                return sum(degrees), rough(math.prod(tops)), bottom
            return max(degrees) if bottom == 1 else sum(degrees), rough(sum(tops) * bottom), bottom
        if node.is_Pow:
            whole = int(node.exp.as_coeff_Add()[0])  # sympy splits a**(n + 3) into a**n * a**3
            degree, *sides = size(node.base)
            if not node.exp.is_Integer:
                generators.add((node.base, node.exp.as_coeff_Add()[1].as_coeff_Mul()[1]))
            k = min(abs(whole), 10**6)
            top, bottom = (rough(math.comb(k + int(t) - 1, k)) if min(k, t) < 300 else 1e150 for t in sides)
            extra = 0 if node.exp.is_Integer else abs(node.exp.as_coeff_Add()[1].as_coeff_Mul()[0].p)
            return (degree * rough(abs(whole)) + rough(extra), *((top, bottom) if whole > 0 else (bottom, top)))
        generators.add(node)
        return 1, 1, 1

    degree, top, bottom = size(value)
    dense = math.comb(int(degree) + len(generators), len(generators)) if len(generators) < 20 else math.inf
    return degree, min(max(top, bottom), rough(dense))


def tidy(value: Exact) -> Exact:
    """The expression factorised, where that is quick and no longer than what was given or its expansion."""
    value = expression(value)
    if value.is_Atom or value.has(sympy.Sum, sympy.Piecewise, sympy.RootSum, sympy.CRootOf, sympy.cos, sympy.sin):
        return value
    degree, terms = expansion_size(value)
    if terms > _MOST_TERMS / 10 or degree > _MOST_FACTORED_DEGREE:
        return value
    if any(power.exp.free_symbols for power in value.atoms(sympy.Pow)):
        return value
    coefficient, factors = sympy.factor(value).as_coeff_mul()
    factors = list(factors)
    for place, factor in enumerate(factors):  # p·(1 − p) reads better than −p·(p − 1)
        base, exponent = factor.as_base_exp()
        if coefficient < 0 and base.is_Add and exponent.is_odd and base.as_coeff_Add()[0] < 0:
            coefficient, factors[place] = -coefficient, (-base) ** exponent
    return sympy.Mul(coefficient, *factors)


def vanishes(value: Any) -> bool:
    """Whether the expression is 0 as a rational function of its symbols and of whatever else it contains."""
    value = expression(value)
    if value == 0:
        return True
    opaque = {node: sympy.Dummy() for node in value.atoms(sympy.Sum, sympy.Piecewise, sympy.RootSum)}
    value = value.xreplace(opaque)
    if expansion_size(value)[1] > _MOST_TERMS * 10:
        return False
    top = sympy.together(value).as_numer_denom()[0]
    return bool(sympy.expand(top) == 0) if not top.is_polynomial() or top.is_number else bool(sympy.poly(top).is_zero)


def complement(chance: Any) -> Any:
    """1 − chance, piece by piece."""
    if isinstance(chance, sympy.Piecewise):
        return sympy.Piecewise(*((complement(value), condition) for value, condition in chance.args))
    return tidy(1 - chance)
