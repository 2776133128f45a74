"""Random claims that a careless prover would accept: squares, rules that hold only for some signs, and conditions."""

import itertools
from fractions import Fraction

import mpmath
import sympy
from sympy import (
    Abs,
    Max,
    Min,
    Piecewise,
    Product,
    Rational,
    Sum,
    acos,
    cos,
    exp,
    floor,
    gamma,
    log,
    pi,
    sign,
    sin,
    sqrt,
)
from sympy.abc import k, n, x

from tests.corpus import naive
from tests.corpus.claims import Statement

ORDERS = ["<", "<=", ">", ">=", "!=", "=="]
SLOPPY = [  # each gives two sides that are equal for some values, or for all
    lambda a, b: (sqrt(a**2), a),
    lambda a, b: (sqrt(a * b), sqrt(a) * sqrt(b)),
    lambda a, b: ((a**2) ** Rational(3, 2), a**3),
    lambda a, b: ((a**2) ** x, a**x * Abs(a) ** x),
    lambda a, b: (log(a**2), 2 * log(Abs(a))),
    lambda a, b: (log(a * b), log(a) + log(b)),
    lambda a, b: (Abs(a**2), a**2),
    lambda a, b: (Abs(a * b), Abs(a) * b),
    lambda a, b: (Max(a**2, 0), 0 * a),
    lambda a, b: (Max(a**2, 0), a**2),
    lambda a, b: (Min(a, b) + Max(a, b), a + b),
    lambda a, b: (sign(a**2 + 1), a**0),
    lambda a, b: (sign(a) * a, Abs(a)),
    lambda a, b: (gamma(a + 1), a * gamma(a)),
    lambda a, b: (a / gamma(a + 1), 1 / gamma(a)),
    lambda a, b: (gamma(a + 2) / gamma(a), a * (a + 1)),
    lambda a, b: (sin(a) ** 2 + cos(a) ** 2, a**0),
    lambda a, b: (sin(a + b), sin(a) * cos(b) + cos(a) * sin(b)),
    lambda a, b: (cos(2 * a), 2 * sin(a) ** 2 - 1),
    lambda a, b: (acos(cos(a)), a),
    lambda a, b: (floor(a + b), floor(a) + floor(b)),
    lambda a, b: (Piecewise((a, b > 0)), Piecewise((a, b >= 0), (b, True))),
    lambda a, b: (Piecewise((a, b > 0), (b, True)), a),
]
FUNCTIONS = [sin, cos, log, sqrt, gamma, acos, exp, Abs, floor, lambda a: 1 / gamma(a), lambda a: 1 / a, lambda a: a**2]
REALS = ["-1500", "-4", "-3/2", "-1", "-1/2", "0", "1/3", "1", "2", "5/2", "7", "45", "1500"]
WHOLES = [1, 2, 3, 4, 5, 6, 7, 9, 21, 40]


def line(rng, letters=(x, n)):
    slope = rng.choice([1, 1, 1, -1, -1, 2, Rational(1, 2), Rational(1, 30)])
    return slope * rng.choice(letters) + rng.choice([0, 0, 0, 1, -1, -3, 5, 20, Rational(1, 2)])


def loop(rng):
    """A sum or a product, whose limits run backwards for some n."""
    low, high = rng.choice([(1, n), (n, 5), (3, n), (n, 2 * n - 4), (0, 4 - n), (n, n + 1)])
    term = rng.choice(
        [k, k - 2, x**k, sin(k) ** 2, 1 / gamma(k), log(k), Piecewise((k, k < 6)), acos(k) ** 2, (-1) ** k]
    )
    return rng.choice([Sum, Sum, Product])(term, (k, low, high))


def formula(rng, depth):
    if not depth:
        return rng.choice([line(rng)] * 6 + [loop(rng), pi * line(rng), rng.choice([-1, -2, 2, x]) ** n])
    a = formula(rng, depth - 1)
    if rng.random() < 0.6:
        return rng.choice(FUNCTIONS)(a)
    b = formula(rng, rng.randrange(depth))
    return rng.choice([a + b, a - b, a * b, a * b, a / b])


def signed(rng):
    """A formula whose sign seems plain."""
    a, b = (formula(rng, rng.choice([0, 1, 1, 2])) for _ in "ab")
    if rng.random() < 0.5:
        a = rng.choice([sin, cos, acos, log, gamma])(line(rng))
    return rng.choice(
        [a, a, a**2, a**2, -(a**2), a**2 + b**2, a**2 + 1, a**2 * line(rng), a**-2, exp(a), sqrt(a), 2**a]
    )


def relation(rng):
    return sympy.Rel(signed(rng), 0, rng.choice([">", ">=", *ORDERS]), evaluate=False)


def _statement(rng):
    where = tuple(relation(rng) for _ in range(rng.choice([0, 0, 1, 1, 2])))
    where += rng.choice([(), (), (x > 0,), (n >= 4,), (x > 0, x < 1)])
    if rng.random() < 0.5:
        left, right = rng.choice(SLOPPY)(*(formula(rng, rng.choice([0, 0, 1])) for _ in "ab"))
        return Statement(sympy.S(left), "==", sympy.S(right), where)
    claim = relation(rng)
    return Statement(claim.lhs, claim.rel_op, claim.rhs, where)


def statement(rng):
    """A claim in x and n, each of whose conditions has a letter of the claim."""
    while True:
        try:
            found = _statement(rng)
        except (ValueError, TypeError):  # sympy refuses to order what is plainly not real
            continue
        letters = found.left.free_symbols | found.right.free_symbols
        parts = sympy.Tuple(found.left, found.right, *found.where)
        is_known = {type(x).__name__ for x in parts.atoms(sympy.Function)} <= {"Piecewise", *naive.FUNCTIONS}
        if letters and is_known and all(letters & condition.free_symbols for condition in found.where):
            return found


def identity(rng):
    """Two sides that are equal under a condition, of convergence or of their own."""
    z = line(rng, [x]) / rng.choice([30, 50])
    return rng.choice([(Sum(z**k, (k, 0, sympy.oo)), 1 / (1 - z)), (Piecewise((z, n > z)) * n, z * n)])


def outcomes(statement, conditions=()):
    """Points at which all conditions hold and both sides have values, each with whether the claim surely fails."""
    names = [letter.name for letter in statement.letters]
    for values in itertools.product(*(WHOLES if name == "n" else REALS for name in names)):
        point = dict(zip(names, map(Fraction, values)))
        try:
            with mpmath.workdps(60):
                if not all(naive.value(condition, point) for condition in (*statement.where, *conditions)):
                    continue
                for side in (statement.left, statement.right):
                    naive.value(side, point)
            yield point, all(naive.holds(statement, point, digits) is False for digits in (30, 200))
        except (naive.Undefined, TypeError, OverflowError):  # a TypeError is from ordering complex numbers
            continue
