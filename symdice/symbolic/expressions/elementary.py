"""Numbers and weights as sympy expressions, and the small formulas that laws need."""

import math
from collections.abc import Iterable, Mapping

import sympy
from sympy import Expr, Symbol

from symdice.algebra.field import Element, Weight, bits_of, is_weight, quotient, total
from symdice.algebra.polynomials.univariate import Polynomial
from symdice.algebra.scalars import Number, exact, is_rational
from symdice.arguments import brief
from symdice.budget import check_deadline, require
from symdice.costs import TERM
from symdice.errors import SymdiceError
from symdice.symbolic.expressions.assumptions import Assumptions
from symdice.symbolic.expressions.to_sympy import written

_MOST_INSPECTED = 20  # terms


def expression(value: object) -> Expr:
    """A number, a weight or a sympy expression as an exact sympy expression."""
    if is_weight(value):
        return written(value)
    if isinstance(value, float) and math.isinf(value):
        return sympy.oo if value > 0 else -sympy.oo
    value = exact(value)
    if is_rational(value):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, sympy.Poly):
        value = value.as_expr()
    if not isinstance(value, Expr) or value.is_Matrix:
        raise TypeError(f"expected a number or a sympy expression, not {brief(value)}")
    return value.xreplace({number: expression(number) for number in value.atoms(sympy.Float)})


def free_symbols(value: object) -> frozenset[Symbol]:
    """The free symbols of a weight, a number or an outcome."""
    if isinstance(value, Element):
        return free_symbols(tuple(value.field.generators[index - 1].name for index in value.used()))
    if isinstance(value, (tuple, frozenset)):
        return frozenset().union(*map(free_symbols, value))
    return frozenset(getattr(value, "free_symbols", ()))


def variable(x: object) -> Expr:
    """The variable of a generating function: x unless another is given."""
    return Symbol("x") if x is None else expression(x)


def sole_variable(function: Expr, x: object) -> Symbol:
    """The symbol of the function that is named like `x`. If `x` is None, the function may have only one symbol."""
    if x is None and len(function.free_symbols) > 1:
        raise SymdiceError(f"say which symbol of {brief(function)} is the variable")
    if x is not None and not isinstance(x, Symbol):
        raise TypeError(f"the variable must be a sympy symbol, not {brief(x)}")
    named = (symbol for symbol in function.free_symbols if x is None or symbol.name == str(x))
    return next(named, variable(x))


def square_root(value: Number) -> Expr:
    number = expression(value)
    if number.is_Rational and max(number.p, number.q).bit_length() > 2000:
        return sympy.Pow(number, sympy.S.Half, evaluate=False)  # sympy would try to factorise it
    return sympy.sqrt(number)


def entropy(repeats: Mapping[Weight, Weight], base: object) -> Expr:
    """The entropy of outcomes with these weights, given as weight → how many outcomes have it."""
    mass = total(weight * times for weight, times in repeats.items())
    require("the exact entropy", len(repeats) * (2 * TERM + (bits_of(mass) / 3e4) ** 2))
    bases = [] if base is None else [expression(base)]
    terms = []
    for weight, times in repeats.items():
        check_deadline()
        chance = expression(quotient(weight, mass))
        term = sympy.log(1 / chance, *bases) * expression(quotient(weight * times, mass))
        terms.append(sympy.Piecewise((0, sympy.Eq(chance, 0)), (term, True)) if free_symbols(weight) else term)
    return sympy.Add(*terms)


def count_symbol(value: object, name: str, least: int) -> Expr:
    """The value as a symbolic count of at least `least`. It is refused, under `name`, if it cannot be one."""
    count = expression(value)
    if not count.free_symbols or count.is_integer is False or (count - least).is_negative:
        raise SymdiceError(f"{name} must be a whole number of at least {least}, which {brief(count)} is not")
    return count


def extreme(values: Iterable[object], *, greatest: bool) -> Expr:
    return (sympy.Max if greatest else sympy.Min)(*map(expression, values))


def unless_zero(count: object, value: object, otherwise: object = 0) -> Expr:
    """A formula that is `value`, but `otherwise` where a symbolic count is 0."""
    assumptions = Assumptions([count])
    is_zero = assumptions.restored(sympy.Eq(assumptions.assumed(expression(count)), 0))
    return sympy.Piecewise((expression(otherwise), is_zero), (expression(value), True))


class Index(Symbol):  # type: ignore[misc]
    """The index of a sum. It prints under its name, but is never the user's symbol of that name."""


def index_beside(*formulas: object) -> Symbol:
    """An index whose name is not among the symbols of the formulas."""
    taken = {symbol.name for symbol in free_symbols(formulas)}
    names = (*"kjilh", *(f"k{number}" for number in range(1, len(taken) + 2)))
    return Index(next(name for name in names if name not in taken), integer=True)


def unnamed() -> Symbol:
    return sympy.Dummy("x", positive=True)


def added_up(terms: Iterable[Number]) -> Expr:
    return sympy.Add(*terms)


def expanded(value: Number) -> Expr:
    return sympy.expand(expression(value))


def geometric_sum(x: Expr, last: Number) -> Expr:
    """The sum x + x² + … + x^last, unevaluated."""
    k = index_beside(x, last)
    return sympy.Sum(x**k, (k, 1, last))


def safe_floor(value: Number) -> Expr:
    """The floor of a formula, which only declared assumptions simplify, and without sympy's fault with 2ⁿ/6."""
    assumptions = Assumptions(by_name=False)
    return assumptions.restored(sympy.floor(assumptions.assumed(expression(value))))


def common_factor(scales: Iterable[Number], counts: Iterable[Number]) -> Expr | None:
    """The positive expression of which all the scales are rational multiples, if there is one."""
    factor, *others = {expression(scale).as_coeff_Mul(rational=True)[1] for scale in scales}
    return factor if not others and Assumptions(counts).assumed(factor).is_positive else None


def cannot_weigh(weight: Element) -> bool:
    """Whether the weight is sure to be negative or not real."""
    if len(weight.numerator) + len(weight.denominator) > _MOST_INSPECTED and free_symbols(weight):
        return False
    value = expression(weight)
    return bool(value.is_negative or value.is_real is False)


def has_root(polynomial: Polynomial, a: Number, b: Number) -> bool:
    """Whether a polynomial without symbols has a root from a to b."""
    x = sympy.Dummy()
    equation = sympy.Poly([expression(c) for c in reversed(polynomial.coeffs())], x, extension=True)
    low, high = sorted(map(expression, (a, b)))
    return any(low <= root <= high for root in equation.real_roots())


def indicator(condition: sympy.Basic) -> Expr:
    return sympy.Piecewise((1, condition), (0, True))


def if_ordered(low: Number, high: Number, value: Weight) -> Expr:
    """A formula that is `value` where low ≤ high, and otherwise 0."""
    return sympy.Piecewise((expression(value), expression(low) <= expression(high)), (0, True))


def is_undefined(value: Expr) -> bool:
    return bool(value.has(sympy.nan, sympy.zoo))


def is_rational_function(value: Expr) -> bool:
    """Whether a formula is made from symbols and rationals by the four operations."""
    nodes = sympy.preorder_traversal(value)
    return all(x.is_Symbol or x.is_Rational or x.is_Add or x.is_Mul or (x.is_Pow and x.exp.is_Integer) for x in nodes)


def flat(value: Expr, condition: sympy.Basic) -> list[tuple[Expr, sympy.Basic]]:
    """The pieces of a value, each with its own condition joined to this one."""
    return [(piece, own & condition) for piece, own in value.args] if value.is_Piecewise else [(value, condition)]


def is_positive_count(value: Number) -> bool:
    """Whether a count is sure to be positive. A symbol that stands alone as a number of dice is at least 1."""
    return bool(Assumptions([value]).assumed(expression(value)).is_positive)
