"""Deciding whether a constant is zero.

Digits can show that it is not. For an expression in rationals, roots and cosines of rational angles they can also show
that it is: write it as U/L with algebraic integers whose conjugates are at most u and l. If it lies in a field of
degree D and is not zero, the norm of U is at least 1, so its size is at least 1/(u^(D−1)·l).
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import sympy
from sympy import Expr

from symdice.algebra import balls
from symdice.algebra.balls import TIE_BITS, Imprecise, Value, refined
from symdice.algebra.field import Element
from symdice.algebra.scalars import Number, exact, plain
from symdice.arguments import brief
from symdice.costs import capped
from symdice.symbolic.expressions.elementary import expression, free_symbols
from symdice.symbolic.expressions.evaluate import Point, compiled
from symdice.symbolic.expressions.from_sympy import vanishes
from symdice.symbolic.expressions.infinite_tails import Unevaluable

_MOST_DIGITS = 200_000
_BITS_PER_DIGIT = 3.33
_EVALF_BITS = 250  # sympy gives up at 333


def _heights(node: Expr, degrees: dict[object, int]) -> tuple[float, float]:
    """The base-10 logarithms of u and l, as the module defines them.

    `degrees` collects the degree of each irrational part. It raises `LookupError` if the number is not made of
    rationals, roots and cosines.
    """
    if node.is_Rational:
        return math.log10(max(abs(node.p), 1)), math.log10(node.q)
    if getattr(node, "is_transparent", False):
        return _heights(node.args[0], degrees)
    if node.is_Add or node.is_Mul:
        logs_u, logs_l = zip(*(_heights(argument, degrees) for argument in node.args))
        if node.is_Mul:
            return sum(logs_u), sum(logs_l)
        return max(u - b for u, b in zip(logs_u, logs_l)) + sum(logs_l) + math.log10(len(logs_u)), sum(logs_l)
    if node.is_Pow and node.exp.is_Rational:
        log_u, log_l = _heights(node.base, degrees)
        p, q = int(node.exp.p), int(node.exp.q)
        if q > 1:
            degrees[node.base, q] = q
            log_u = (log_u + (q - 1) * log_l) / q
        return (log_u * p, log_l * p) if p > 0 else (log_l * -p, log_u * -p)
    if isinstance(node, (sympy.cos, sympy.sin)) and (turn := node.args[0] / sympy.pi).is_Rational:
        degrees["unity"] = math.lcm(degrees.get("unity", 4), 2 * int(turn.q))
        return math.log10(2), math.log10(2)
    if node is sympy.I:
        degrees[node] = 2
        return 0, 0
    if isinstance(node, sympy.CRootOf):
        coefficients = [abs(int(c)) for c in node.poly.all_coeffs()]
        degrees[node] = len(coefficients) - 1
        return math.log10(coefficients[0] + max(coefficients)), math.log10(coefficients[0])
    raise LookupError


def enclosure(number: object) -> Value:
    """A constant, which may be a weight, exactly or as a ball at the current precision."""
    if not isinstance(number, Element):
        return compiled(expression(number))(Point())
    used, generators = number.used(), number.field.generators
    return balls.of_element(number, [enclosure(g.name) if i in used else 0 for i, g in enumerate(generators, 1)])


def _narrowed(number: object, bits: Callable[[Value], float], tie_bits: float = math.inf) -> Value:
    """A ball around the constant, in which `bits(ball)` bits after the point are known.

    `Unevaluable` if none is found.
    """

    def compute() -> Value:
        if balls.accuracy(value := enclosure(number)) < bits(value):
            raise Imprecise(value)
        return value

    try:
        return refined(compute, tie_bits=tie_bits)
    except Imprecise:
        raise Unevaluable(f"the digits of {brief(expression(number))} cannot be found with certainty") from None


def significant(number: object, digits: int) -> Fraction:
    """A real constant to this many significant digits, and a few more."""
    return significant_parts(number, digits)[0]


def significant_parts(number: object, digits: int) -> tuple[Fraction, Fraction]:
    """The real and the imaginary part, to this many digits of the larger. A part that may be 0 is given as 0."""
    if is_zero(number) is not False:
        return Fraction(0), Fraction(0)
    value = _narrowed(number, lambda value: (digits + 10) * _BITS_PER_DIGIT - balls.magnitude(value))
    if not isinstance(value, balls.Ball):
        return balls.middle(value), Fraction(0)
    real, imaginary = (Fraction(0) if x.contains(0) else balls.middle(balls.Ball(x)) for x in (value.real, value.imag))
    return real, imaginary


def _separation(value: Expr) -> float | None:
    """A number of bits after the point within which an algebraic number differs from 0, unless it is 0.

    It is None if the number is not algebraic in form, or the bits are too many to compute.
    """
    degrees: dict[object, int] = {}
    try:
        log_u, log_l = _heights(value, degrees)
    except LookupError:
        return None
    degree = math.prod(int(sympy.totient(d)) if key == "unity" else d for key, d in degrees.items())
    digits = log_u * capped(degree - 1) + log_l + 5
    return digits * _BITS_PER_DIGIT if digits <= _MOST_DIGITS else None


def _is_apart(number: object, bits: float) -> bool | None:
    """True if digits show that a constant is not 0, False if it is 0 to this many bits, and None without digits."""

    def accurate() -> bool:
        if not balls.may_be_zero(value := enclosure(number)) or balls.accuracy(value) >= bits:
            return not balls.may_be_zero(value)
        raise Imprecise(value)

    try:
        return refined(accurate, tie_bits=max(bits, TIE_BITS))
    except (Imprecise, Unevaluable):
        return None


def is_zero(number: object) -> bool | None:
    """Whether a constant is 0. Both answers are certain, and None means that it cannot be told."""
    if not isinstance(number, Element) and ((value := expression(number)).is_Rational or value.is_infinite):
        return bool(value == 0)
    if _is_apart(number, 100):
        return False
    if vanishes(value := expression(number)):
        return True
    if (needed := _separation(value)) is not None:
        return {True: False, False: True, None: None}[_is_apart(value, needed)]
    return False if _is_apart(value, TIE_BITS) else None


def simplest(number: object) -> Number:
    """A constant as an int or a Fraction if it can be shown to be one; anything else as it is."""
    value = expression(number)
    if value.free_symbols or value.is_Rational:
        return exact(value)
    try:
        size = int(_heights(value, {})[1]) + 1
    except LookupError:
        return value
    if size < _MOST_DIGITS / 4:
        near = balls.middle(_narrowed(value, lambda _: (2 * size + 10) * _BITS_PER_DIGIT))
        guess = near.limit_denominator(10**size)
        if is_zero(value - expression(guess)):
            return plain(guess)
    return value


def sign(number: object) -> int | None:
    """The sign of a real constant, or None if it is not known. With symbols, only their declared assumptions decide."""
    if free_symbols(number):
        value = expression(number)
        return 0 if vanishes(value) else 1 if value.is_positive else -1 if value.is_negative else None
    if not isinstance(number, Element) and ((value := expression(number)).is_Rational or value.is_infinite):
        return int(sympy.sign(value))
    if (zero := is_zero(number)) is not False:
        return 0 if zero else None
    try:
        return refined(lambda: balls.sign(enclosure(number)), tie_bits=math.inf)
    except (ZeroDivisionError, Imprecise):
        return None


def floor_of(value: Expr) -> int:
    """The floor of a real constant of any size."""
    near = round(balls.middle(_narrowed(value, lambda _: 8, TIE_BITS)))
    if (side := sign(value - near)) is None:
        raise Unevaluable(f"it is not known whether {brief(value)} is exactly {brief(near)}")
    return near - (side == -1)


class Delicate(sympy.UnevaluatedExpr):  # type: ignore[misc]
    """A real constant whose terms cancel further than sympy's `evalf` looks, and which finds its digits itself."""

    is_transparent = is_real = True

    def _eval_evalf(self, precision: int) -> Expr:
        return sympy.Float(expression(significant(self.args[0], precision // 3)), precision=precision)

    def _eval_expand_basic(self, **hints: object) -> Expr:
        return self.args[0]

    def _eval_simplify(self, **options: object) -> Expr:
        return self.args[0]


def presentable(number: Element) -> Expr:
    """A constant weight as an expression of which `float` is right."""
    with balls.precision(_EVALF_BITS), suppress(Imprecise):
        if balls.accuracy(value := enclosure(number)) + balls.magnitude(value) > 64:
            return expression(number)
    return Delicate(expression(number))
