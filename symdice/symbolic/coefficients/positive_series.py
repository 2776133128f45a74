"""A formula as a rational function whose series converges on the unit circle, and has no negative coefficient."""

import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import reduce
from operator import add, mul

from sympy import Expr, Pow, Rational, Symbol

from symdice.algebra.field import field_of
from symdice.algebra.polynomials.univariate import UNIT, Polynomial, polynomial, together
from symdice.algebra.rational import poles
from symdice.algebra.rational.power_series import PowerSeries
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.arguments import brief
from symdice.errors import SymdiceError, TooLarge
from symdice.symbolic.expressions.assumptions import trial_values
from symdice.symbolic.expressions.constants import sign
from symdice.symbolic.expressions.elementary import expression, free_symbols
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.expressions.substitute import Substitution

_SEARCHED = 1000  # terms, for a negative one to name


class Unreadable(Exception):
    """The formula lacks the shape that was tried."""


def values_to_try(symbols: Collection[Symbol]) -> Iterator[dict[object, object]]:
    """Trial values for the symbols of a weight, which are positive unless they are declared otherwise."""
    for values in trial_values(symbols):
        if all(getattr(values[symbol], "is_positive", False) or symbol.is_nonpositive for symbol in symbols):
            yield values


def rational_function(node: Expr, x: Symbol, root: int) -> RationalFunction:
    """The node as a rational function of the `root`-th root of x; `Unreadable` if it is none.

    All its poles are put in `up`, whatever their size.
    """
    if not node.has(x):
        return RationalFunction(0, polynomial([element(node)]))
    base, n = node.as_base_exp()
    if base == x:
        return RationalFunction(int(n * root), UNIT)
    if node.is_Add or node.is_Mul:
        return reduce(add if node.is_Add else mul, (rational_function(part, x, root) for part in node.args))
    if not (node.is_Pow and n.is_Integer and (inner := rational_function(base, x, root))):
        raise Unreadable
    return (inner if n > 0 else RationalFunction(-inner.shift, inner.up, inner.numerator)) ** abs(int(n))


def proved(function: RationalFunction) -> RationalFunction:
    """The function with its poles sorted by the unit circle; `Unreadable` unless no coefficient is negative.

    Symbols are given trial values, and `subs` proves it again for the real ones.
    """
    factors = [(factor / factor[0]) ** n for factor, n in function.up.factor()[1]]
    symbols = free_symbols(tuple(c for p in (function.numerator, function.up) for c in p.coeffs()))
    for values in values_to_try(symbols) if symbols else [{}]:
        with suppress(Unreadable):
            tried = [_at(p, values) for p in (function.numerator, *factors)]
            kinds = [_kind_of_poles(factor) for factor in tried[1:]]
            if _is_nonnegative(_sorted(function.shift, tried, kinds)):
                return _sorted(function.shift, [function.numerator, *factors], kinds)
    raise Unreadable


def fault_of(function: Expr, x: Symbol) -> str:
    """Why a function could not be read, as the rest of a sentence about it."""
    symbols = function.free_symbols - {x}
    values = next(values_to_try(symbols), {}) if symbols else {}
    at = f" at {', '.join(f'{symbol} = {value}' for symbol, value in values.items())}" if values else ""
    with suppress(SymdiceError):
        tried = expression(Substitution(values).number(function))
        exponents = [power.exp for power in tried.atoms(Pow) if power.base == x]
        root = math.lcm(*(exponent.q for exponent in exponents if exponent.is_Rational))
        try:
            if not all(exponent.is_Rational for exponent in exponents):
                raise Unreadable
            rational = rational_function(tried, x, root)
        except Unreadable:
            return (
                f"is not a rational function of {x}. It may well generate a distribution, but symdice reads only "
                "sums of powers and rational functions; cut its series off to make a die"
            )
        if not rational:
            return f"is 0{at}, and a die needs a positive weight"
        denominator, is_numeric = rational.up, rational.field.rational
        if not denominator(1) or (is_numeric and denominator.degree() and poles.roots_inside(denominator) != 0):
            return f"has a pole where |{x}| ≤ 1{at}, so its power series does not converge at {x} = 1"
        searched = _SEARCHED if is_numeric else _SEARCHED // 50
        length = rational.numerator.length() + (searched if denominator.degree() else 0)
        for k, c in enumerate(PowerSeries(rational.numerator, denominator).first(length), rational.shift):
            if sign(c) == -1:
                return f"has the negative coefficient {brief(expression(c))} of {x ** Rational(k, root)}{at}"
    return "could not be proved to converge at 1 and to have no negative coefficient"


def _at(p: Polynomial, values: dict[object, object]) -> Polynomial:
    """The polynomial at the trial values; `Unreadable` unless it is over ℚ and keeps its first and last terms."""
    try:
        found = polynomial(map(Substitution(values).weight, p.coeffs()))
    except TooLarge:
        raise
    except SymdiceError:
        raise Unreadable from None
    if not field_of([found]).rational or found.degree() < p.degree() or not found[0]:
        raise Unreadable
    return found


def _kind_of_poles(factor: Polynomial) -> int:
    """0 if the roots of the factor lie outside the unit circle, 1 if inside, and 2 if on both sides."""
    if (inside := poles.roots_inside(factor)) is None:
        raise Unreadable
    return 0 if not inside else 1 if inside == factor.degree() else 2


def _sorted(shift: int, polynomials: list[Polynomial], kinds: list[int]) -> RationalFunction:
    """The first polynomial over the others, each put in `up`, `down` or `both` by its kind."""
    numerator, one, *factors = together([polynomials[0], UNIT, *polynomials[1:]])
    denominators = (math.prod((f for f, at in zip(factors, kinds) if at == kind), start=one) for kind in range(3))
    return RationalFunction(shift, numerator, *denominators)


def _is_nonnegative(function: RationalFunction) -> bool:
    """True only if the function, divided by its total, is sure to have no negative coefficient."""
    function *= 1 / function.total()
    if function.both.is_one():
        return all(poles.is_nonnegative(half.reduced()) for half in function.halves if half.numerator)
    # The terms are irrational, but xᵉ·(1 − R) with steps R that go both ways is a geometric series all the same.
    numerator, denominator = (
        [sign(c / function.denominator(1)) for c in p.coeffs()] for p in (function.numerator, function.denominator)
    )
    return denominator.count(1) == 1 and -1 not in numerator
