"""The one way in and the one way out for weights.

Inside, a weight is a FLINT number or an element of a field. The user sees `int`, `Fraction` and sympy.
"""

from symdice import symbolic
from symdice.algebra.field import Element, Scalar, Weight, is_weight, quotient, to_flint
from symdice.algebra.scalars import Answer, Number, fraction, is_rational, plain, ratio
from symdice.errors import NoClosedForm


def scalar(value: Number | Weight) -> Scalar:
    """A user's number or formula as an element of a field."""
    return to_flint(value) if is_rational(value) or is_weight(value) else symbolic.element(value)


def answer(value: Weight, *, in_symbols: bool = False) -> Answer:
    """A Fraction if the value is rational, unless the question was `in_symbols`; otherwise sympy."""
    if not isinstance(value, Element):
        return symbolic.expression(value) if in_symbols else fraction(value)
    if in_symbols or symbolic.free_symbols(value):
        return symbolic.expression(value)
    formula = symbolic.presentable(value)
    if not value.field.hides_zeros:
        return formula
    number = symbolic.simplest(formula)  # irrational weights may well have a rational mean
    return fraction(number) if is_rational(number) else formula


def chance(weight: Weight, total: Weight, *, in_symbols: bool = False) -> Answer:
    """weight/total as an answer."""
    if type(weight) is int and type(total) is int and not in_symbols:
        return ratio(weight, total)
    return answer(weight if total == 1 else quotient(weight, total), in_symbols=in_symbols)


def number(value: Weight) -> Number:
    """A weight as an int, a Fraction or sympy."""
    return plain(answer(value))


def sign(value: Weight) -> int:
    """−1, 0 or 1, for a weight without symbols."""
    if not isinstance(value, Element):
        return (value > 0) - (value < 0)
    if symbolic.free_symbols(value) or (found := symbolic.sign(value)) is None:
        raise NoClosedForm("an answer that depends on which chance is greater")
    return found
