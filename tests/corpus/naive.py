"""A slow and obvious evaluator of sympy expressions. It shares no code with symdice and never lets sympy compute.

Values are Fractions, or mpmath numbers once something is irrational. The conventions are those of docs/formulas.md.
"""

import itertools
import math
import operator
import random
from fractions import Fraction

import mpmath
import sympy

RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
WHOLE = "ijklmnrs"
CHANCES = "pq"
GUARD_DIGITS = 30


class Undefined(Exception):
    """There is no value here, or none that this evaluator can vouch for."""


def real(a):
    return mpmath.mpf(a.numerator) / a.denominator if isinstance(a, Fraction) else a


def alike(values):
    values = list(values)
    return values if all(isinstance(a, Fraction) for a in values) else [real(a) for a in values]


def whole(a):
    if not isinstance(a, Fraction) or a.denominator != 1:
        raise Undefined(f"{a} is not an integer")
    return a.numerator


def natural(a):
    if whole(a) < 0:
        raise Undefined(f"{a} is negative")
    return whole(a)


def tolerance():
    return mpmath.mpf(10) ** (GUARD_DIGITS - mpmath.mp.dps)


def on_the_line(a):
    """A complex number whose imaginary part is 0 as a real one. Any other cannot be put in order."""
    return a.real if isinstance(a, mpmath.mpc) and not a.imag else a


def analytic(function, *rational_values):
    """One of mpmath's functions, which is exact at the given pairs of an argument and its value."""
    exact = {Fraction(a): Fraction(b) for a, b in rational_values}

    def at(a):
        if abs(a) > 10**15:
            raise Undefined("too large to work out")
        if isinstance(a, Fraction) and a in exact:
            return exact[a]
        if abs(found := function(real(a))) < tolerance() * abs(real(a)) and function is not mpmath.exp:
            raise Undefined("too near 0 to tell")
        return found

    return at


def gamma(a):
    if abs(a) > 10**4:
        raise Undefined("too large to work out")
    if isinstance(a, Fraction) and a.denominator == 1:
        return Fraction(math.factorial(natural(a - 1)))
    return mpmath.gamma(real(a))


def power(base, exponent):
    if abs(exponent) > 10**5:
        raise Undefined("too large to work out")
    if base == 0 and exponent < 0:
        raise Undefined("division by 0")
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return base**exponent.numerator
    if base < 0:
        raise Undefined("root of a negative number")
    if exponent == Fraction(1, 2) and isinstance(base, Fraction):
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        if root**2 == base:
            return root
    return real(base) ** real(exponent)


def binomial(top, bottom):
    count = whole(bottom)
    if count < 0:
        return Fraction(0)
    if top >= 0 and top.denominator == 1:
        return Fraction(math.comb(top.numerator, count))
    return math.prod((top - i for i in range(count)), start=Fraction(1)) / math.factorial(count)


def fibonacci(index, a=0, b=1):
    for _ in range(abs(whole(index))):
        a, b = (b, a + b) if index > 0 else (b - a, a)
    return Fraction(a)


def floor(a):
    if isinstance(a, Fraction):
        return Fraction(math.floor(a))
    if abs(a) > 1 / tolerance() or abs(a - mpmath.nint(a)) <= tolerance() * abs(a):
        raise Undefined("too near an integer to tell")
    return Fraction(int(mpmath.floor(a)))


def log(a):
    if a <= 0:
        raise Undefined("logarithm of a number that is not positive")
    return Fraction(0) if a == 1 else mpmath.log(real(a))


def mod(a, b):
    return a - b * floor(a * power(b, Fraction(-1)))


FUNCTIONS = {
    "Add": lambda *terms: sum(alike(terms)),
    "Mul": lambda *factors: math.prod(alike(factors)),
    "Pow": power,
    "Abs": abs,
    "Max": lambda *values: max(alike(values)),
    "Min": lambda *values: min(alike(values)),
    "Mod": mod,
    "floor": floor,
    "ceiling": lambda a: -floor(-a),
    "binomial": binomial,
    "factorial": lambda a: Fraction(math.factorial(natural(a))),
    "catalan": lambda a: Fraction(math.comb(2 * natural(a), natural(a)), natural(a) + 1),
    "fibonacci": fibonacci,
    "lucas": lambda a: fibonacci(a, 2, 1),
    "harmonic": lambda a, order=1: sum((Fraction(i) ** -order for i in range(1, natural(a) + 1)), Fraction(0)),
    "KroneckerDelta": lambda a, b: Fraction(a == b),
    "exp": analytic(mpmath.exp, (0, 1)),
    "log": log,
    "sin": analytic(mpmath.sin, (0, 0)),
    "cos": analytic(mpmath.cos, (0, 1)),
    "acos": analytic(mpmath.acos, (1, 0)),
    "gamma": gamma,
    "sign": lambda a: Fraction((a > 0) - (a < 0)),
    "Exp1": lambda: +mpmath.e,
    "Pi": lambda: +mpmath.pi,
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Not": operator.not_,
    "BooleanTrue": lambda: True,
    "BooleanFalse": lambda: False,
}


def series(term, low):
    """The terms are added until they have long been negligible; one that fades like a power is extrapolated."""
    total, quiet, terms = mpmath.mpf(0), 0, []
    for index in range(low, low + 40 * mpmath.mp.dps):
        terms.append(real(term(index)))
        total += terms[-1]
        quiet = quiet + 1 if abs(terms[-1]) <= mpmath.eps * abs(total) else 0
        # A mutant may hide a term at 200.
        if quiet >= 10 and index > 210:
            if 1000 * mpmath.eps * max(map(abs, terms)) > tolerance() * max(1, abs(total)):
                raise Undefined("the terms cancel beyond the working precision")
            return total
    middle, last = terms[len(terms) // 2], terms[-1]
    shrinkage = 0.75 if last * terms[-2] < 0 else 0.3
    if abs(last) >= shrinkage * abs(middle) or mpmath.mp.dps > 100:
        raise Undefined("the series diverges, or is too slow")
    try:
        return mpmath.nsum(lambda index: real(term(int(index))), [low, mpmath.inf], strict=True)
    except mpmath.mp.NoConvergence:
        raise Undefined("the series is too slow") from None


def repeated(is_sum, body, limits, point):
    if not limits:
        return value(body, point)
    *inner, (index, low, high) = limits

    def term(at):
        return repeated(is_sum, body, inner, {**point, index.name: Fraction(at)})

    low = whole(value(low, point))
    if high is sympy.oo and is_sum:
        return series(term, low)
    high = whole(value(high, point))
    neutral = Fraction(0 if is_sum else 1)
    # Books make a backward sum empty, and sympy negates the terms in between: it is defined where they agree.
    if any(term(at) != neutral for at in range(high + 1, low)):
        raise Undefined("the limits run backwards")
    terms = alike([neutral, *map(term, range(low, high + 1))])
    return sum(terms) if is_sum else math.prod(terms)


def value(expression, point):
    """`point` maps names to Fractions."""
    if expression.is_Symbol:
        return point[expression.name]
    if expression.is_Rational:
        return Fraction(expression.p, expression.q)
    if expression in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        raise Undefined(str(expression))
    if isinstance(expression, sympy.Sum | sympy.Product):
        return repeated(isinstance(expression, sympy.Sum), expression.function, expression.limits, point)
    if isinstance(expression, sympy.Piecewise):
        for piece, condition in expression.args:
            if value(condition, point):
                return value(piece, point)
        raise Undefined("no piece applies")
    if expression.is_Pow and isinstance(expression.base, sympy.factorial | sympy.gamma):
        number = value(expression.base.args[0], point) - isinstance(expression.base, sympy.gamma)
        if number < 0 and number == int(number) and value(expression.exp, point) < 0:
            return Fraction(0)
    arguments = [value(argument, point) for argument in expression.args]
    if expression.is_Relational:
        left, right = alike(arguments)
        if is_tie(left, right):
            raise Undefined("too near to tell")
        return RELATIONS[expression.rel_op](left, right)
    return on_the_line(FUNCTIONS[type(expression).__name__](*arguments))


def is_tie(left, right):
    """Whether two inexact numbers agree as far as they are known."""
    return not isinstance(left, Fraction) and abs(left - right) <= tolerance() * max(1, abs(left), abs(right))


def holds(statement, point, digits=30):
    """True or False; None if a side is undefined, or the sides are inexact and agree to so many digits."""
    with mpmath.workdps(digits + GUARD_DIGITS):
        try:
            left, right = alike(value(side, point) for side in (statement.left, statement.right))
        except Undefined:
            return None
        if is_tie(left, right):
            return None
        return RELATIONS[statement.relation](left, right)


def in_domain(statement, point):
    for letter in statement.letters:
        at = point[letter.name]
        bounds = [c.rel_op for c in statement.where if c.lhs == letter and c.rhs.is_number]
        has_floor = ">" in bounds or ">=" in bounds
        if letter.name in WHOLE and (at.denominator != 1 or (at < 1 and not has_floor)):
            return False
        if letter.name in CHANCES and not 0 < at < 1:
            return False
    return all(value(condition, point) for condition in statement.where)


def points(statement, count):
    """About `count` small points of the domain, and then a few with a letter at 200."""
    names = [letter.name for letter in statement.letters]

    def choices(name):
        if name in WHOLE:
            return range(14 if len(names) < 3 else 8)
        return ["1/2", "1/3", "2/3"] if name in CHANCES else ["-4", "-1", "-1/2", "0", "1/3", "1", "5/2"]

    grid = [dict(zip(names, map(Fraction, values))) for values in itertools.product(*map(choices, names))]
    small = [point for point in grid if in_domain(statement, point)]
    random.Random(0).shuffle(small)
    yield from small[:count]
    integers = [name for name in names if name in WHOLE]
    for name, near in itertools.product(integers, small[: count // 50]):
        # A letter moves alone if the domain lets it.
        groups = (group for size in range(1, len(integers) + 1) for group in itertools.combinations(integers, size))
        moved = ({**near, **dict.fromkeys(group, Fraction(200))} for group in groups if name in group)
        yield from itertools.islice((point for point in moved if in_domain(statement, point)), 1)


def counterexample(statement, count=150):
    # 70 digits show the 200th term of a series that halves.
    return next((point for point in points(statement, count) if holds(statement, point, 70) is False), None)


def confirms(statement, witness):
    """Whether a verdict's counterexample lies in the domain, and the statement fails there."""
    point = {name: Fraction(str(at)) for name, at in (witness or {}).items()}
    return in_domain(statement, point) and any(holds(statement, point, digits) is False for digits in (30, 600))
