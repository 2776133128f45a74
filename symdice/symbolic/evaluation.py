"""Values put into an expression, with its finite sums carried out.

sympy's own `subs(...).doit()` looks for a closed form of every long sum first, and is a hundred times slower.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy

from symdice.budget import require, rough
from symdice.series.scalars import Exact, exact, is_rational, plain
from symdice.series.sequences import power_sums
from symdice.symbolic.expressions import expression

_DIRECT: dict[Any, Any] = {
    sympy.floor: math.floor,
    sympy.ceiling: math.ceil,
    sympy.Abs: abs,
    sympy.Min: min,
    sympy.Max: max,
}
_GROWING = (sympy.factorial, sympy.gamma, sympy.harmonic, sympy.fibonacci, sympy.binomial, sympy.ff, sympy.rf)


def evaluate(node: Any, values: Mapping[Any, Any]) -> Exact:
    """An int or a Fraction if possible, otherwise a sympy expression; `ZeroDivisionError` where it is undefined."""
    if node.is_Symbol:
        return values.get(node, node)
    if node.is_Rational:
        return int(node.p) if node.q == 1 else Fraction(int(node.p), int(node.q))
    if not node.args or isinstance(node, sympy.CRootOf):
        return node
    if isinstance(node, sympy.Sum):
        return _sum(node.function, list(node.limits), values)
    if isinstance(node, sympy.Piecewise):
        return _choose(node, values)
    if isinstance(node, sympy.RootSum):
        return _over_roots(node, values)
    if not (
        node.is_Add or node.is_Mul or node.is_Pow or node.is_Function or node.is_Relational or node.func in _DIRECT
    ):
        return _checked(node.subs({symbol: expression(value) for symbol, value in values.items()}).doit())
    arguments = [evaluate(argument, values) for argument in node.args]
    if all(map(is_rational, arguments)) and (result := _rational(node, arguments)) is not None:
        return plain(result)
    return _checked(node.func(*(expression(a) if is_rational(a) else a for a in arguments)))


def _checked(value: Any) -> Exact:
    if value.has(sympy.nan, sympy.zoo):
        raise ZeroDivisionError
    return exact(value) if value.is_Rational else value


def _rational(node: Any, arguments: list[Any]) -> Any:
    if node.is_Add:
        return sum(arguments)
    if node.is_Mul:
        return math.prod(arguments)
    if node.is_Pow:
        base, exponent = arguments
        bits = rough(abs(exponent)) * math.log2(max(abs(base.numerator), base.denominator))
        require("this power", (bits / 1e6) ** 2, bits)
        return Fraction(base) ** exponent if isinstance(exponent, int) else None
    if node.func in _DIRECT:
        return _DIRECT[node.func](*arguments)
    if isinstance(node, _GROWING):
        require(f"this {node.func}", (rough(min(map(abs, arguments))) / 1e5) ** 2)
    if isinstance(node, sympy.binomial) and all(isinstance(a, int) and a >= 0 for a in arguments):
        return math.comb(*arguments)
    return None


def _sum(term: Any, limits: list[Any], values: Mapping[Any, Any]) -> Exact:
    if not limits:
        return evaluate(term, values)
    *inner, (index, low, high) = limits
    low, high = evaluate(low, values), evaluate(high, values)
    if is_rational(low) and is_rational(high):
        low, high = math.ceil(low), math.floor(high)
    else:
        free = {symbol: value for symbol, value in values.items() if symbol != index}
        parts = expression(_sum(term, inner, free)), (index, expression(low), expression(high))
        if not sympy.Tuple(*parts[1]).has(sympy.oo, -sympy.oo):
            return FiniteSum(*parts)
        endless = sympy.Sum(*parts)
        return endless if endless.free_symbols else _checked(endless.doit())
    sign, indices = (1, range(low, high + 1)) if low <= high else (-1, range(high + 1, low))  # sympy's convention
    if (last := last_nonzero(term, index, values)) is not None:
        indices = range(max(indices.start, 0), min(indices.stop, last + 1))
    require("this sum", rough(indices.stop - indices.start) * 5e-5)
    terms = [_sum(term, inner, {**values, index: k}) for k in indices]
    return sign * (plain(sum(terms)) if all(map(is_rational, terms)) else _checked(sympy.Add(*map(expression, terms))))


def last_nonzero(term: Any, index: Any, values: Mapping[Any, Any]) -> int | None:
    """c, if the term has a factor C(c, index) and so vanishes outside 0 … c."""
    for factor in sympy.Mul.make_args(term):
        if isinstance(factor, sympy.binomial) and factor.args[1] == index:
            top = evaluate(factor.args[0], {symbol: v for symbol, v in values.items() if symbol != index})
            if isinstance(top, int) and top >= 0:
                return top
    return None


def _choose(node: Any, values: Mapping[Any, Any]) -> Exact:
    undecided: list[tuple[Any, Any]] = []
    for value, condition in node.args:
        holds = condition.xreplace({symbol: expression(v) for symbol, v in values.items()})
        if holds is sympy.true and not undecided:
            return evaluate(value, values)
        if holds is not sympy.false:
            undecided.append((expression(evaluate(value, values)), holds))
    return _checked(sympy.Piecewise(*undecided) if undecided else sympy.nan)


def _over_roots(node: Any, values: Mapping[Any, Any]) -> Exact:
    [root] = node.fun.variables
    body = expression(evaluate(node.fun.expr, values))
    if body.free_symbols - {root} or not body.is_polynomial(root):
        return sympy.RootSum(node.poly, sympy.Lambda(root, body), auto=False)
    coefficients = sympy.Poly(body, root).all_coeffs()[::-1]
    sums = power_sums([exact(c) for c in node.poly.all_coeffs()[::-1]], len(coefficients))
    return plain(sum(exact(c) * total for c, total in zip(coefficients, sums)))


class FiniteSum(sympy.Sum):  # type: ignore[misc]
    """A sum known to have no closed form: `doit` adds it up once its limits are numbers, and otherwise leaves it."""

    def doit(self, **hints: Any) -> Any:
        return expression(evaluate(self, {})) if self.limits[-1][2].is_Rational else self

    def _eval_evalf(self, precision: int) -> Any:
        total = self.doit()
        return None if total.free_symbols or isinstance(total, FiniteSum) else total._evalf(precision)

    def _eval_simplify(self, **options: Any) -> Any:
        return self.doit()
