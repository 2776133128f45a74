"""Generated expansions, limits and recurrences, with the spot checks off, against values in ball arithmetic."""

import random
from fractions import Fraction

import pytest
import sympy
from hypothesis import settings
from sympy import (
    Eq,
    Max,
    Min,
    Mod,
    Rational,
    Sum,
    binomial,
    cos,
    exp,
    factorial,
    floor,
    gamma,
    harmonic,
    log,
    pi,
    sin,
    sqrt,
)
from sympy.abc import k, m, n, x

from symdice import SymdiceError, limits, recurrence, verify
from symdice.algebra import balls
from symdice.symbolic.expressions import evaluate
from symdice.verification import spot_checks
from symdice.verification.asymptotics import asymptotic

HALF = Rational(1, 2)
RANGES = [  # conditions on x, and values that meet them
    ([], [0, 1, -1, 2, Fraction(1, 2), Fraction(-3, 2)]),
    ([x >= 0, x <= 1], [0, 1, Fraction(1, 2)]),
    ([x > 0, x < 1], [Fraction(1, 3), Fraction(1, 2), Fraction(3, 4)]),
    ([x > 0], [1, 2, Fraction(1, 2)]),
    ([x >= 1], [1, 2, Fraction(5, 2)]),
    ([x < 0], [-1, -2, Fraction(-1, 2)]),
]
CONSTANTS = [1, 2, -3, HALF, x, x - 1, x**2 + 1, m, m - 1, sin(pi * x), log(x**2), exp(x), sqrt(x**2), 1 / gamma(x)]
CONSTANTS += [binomial(x, 2), binomial(m, 2), 1 / factorial(1 - m), sin(1) ** 2 + cos(1) ** 2 - 1, (-1) ** m + 1, x**m]
GROWING = [
    n,
    1 / n,
    n + x,
    sqrt(n),
    sqrt(n + m),
    log(n),
    log(n + x),
    n**x,
    n**m,
    2**n,
    HALF**n,
    x**n,
    (1 - x) ** n,
    m**n,
]
GROWING += [
    (-1) ** n,
    Mod(n, 2),
    floor(n / 2),
    cos(pi * n / 2),
    sin(x / n),
    cos(1 / n),
    sin(n),
    harmonic(n),
    (1 + x / n) ** n,
]
GROWING += [binomial(x, n), binomial(n, m), binomial(m, n), binomial(n + x, n), binomial(2 * n, n + m) / 4**n]
GROWING += [
    gamma(n + x) / gamma(n),
    sympy.rf(x, n) / factorial(n),
    sympy.ff(m, n),
    Max(x * n, 1),
    Min(n, m),
    abs(x * n - 1),
]
GROWING += [
    Sum(x**k, (k, 0, n)),
    Sum(k**m, (k, 1, n)),
    Sum(1 / (k + x), (k, 1, n)),
    Sum(binomial(k + m, k) / 2**k, (k, 0, n)),
]
GROWING += [
    sympy.Product(1 + x / k, (k, 1, n)),
    Sum(binomial(x, k) / 3**k, (k, 0, n)),
    Sum(x**k / factorial(k), (k, m, n)),
]

HOLONOMIC = [n, n - 7, 1 / (n + 1), 2**n, (-1) ** n, x**n, m, x, factorial(n), 1 / factorial(n - 2), binomial(n, m)]
HOLONOMIC += [
    binomial(x, n),
    binomial(9, n),
    binomial(2 * n, n),
    harmonic(n),
    sympy.fibonacci(n),
    Max(n, 12),
    Min(n, m),
]
HOLONOMIC += [
    abs(n - 20),
    floor(n / 2),
    Mod(n, 3),
    sympy.Piecewise((1, Eq(n, 15)), (2, True)),
    gamma(n + HALF),
    1 / gamma(9 - n),
]
HOLONOMIC += [sin(n) ** 2, cos(pi * n / 2), Max(sin(n) ** 2, 0), log(n + 1), sqrt(n), sqrt((n - 9) ** 2), sqrt(2) ** n]
TERMS = [
    1,
    k,
    k - 3,
    2**k,
    (-1) ** k,
    x**k,
    binomial(n, k),
    binomial(n + k, k),
    binomial(m, k),
    binomial(k, 2),
    1 / (k + 1),
]
TERMS += [1 / factorial(k), binomial(n - k, k), binomial(2 * k, n)]
LIMITS = [
    (0, n),
    (1, n - 1),
    (4, n),
    (n, 9),
    (n, 2 * n),
    (0, floor(n / 2)),
    (0, 12 - n),
    (m, n),
    (0, m),
    (2 * n, n + 5),
]


def expanded_formula(rng):
    def term():
        return rng.choice(CONSTANTS) * sympy.Mul(*rng.sample(GROWING, rng.choice([1, 1, 2])))

    total = term() + rng.choice([0, 1, 1 / n, term()])
    return rng.choice([total, total, total, total * term(), 1 / total, total**2, sqrt(total), log(total)])


def recurrent_formula(rng):
    def term():
        loop = Sum(sympy.Mul(*rng.sample(TERMS, rng.choice([1, 2]))), (k, *rng.choice(LIMITS)))
        return rng.choice([loop, rng.choice(HOLONOMIC)]) * rng.choice([1, 1, rng.choice(HOLONOMIC)])

    return term() + rng.choice([0, 0, term()])


def value(formula, size, case):
    """None where there is none, or none that is sure."""
    values = {"n": size, **case}
    point = evaluate.Point({symbol: evaluate.of_rational(values[symbol.name]) for symbol in formula.free_symbols})
    try:
        return evaluate.compiled(formula)(point)
    except (ArithmeticError, SymdiceError):
        return None


def gap(claim, truth, size, case):
    """|claim − truth|/(|claim| + |truth|), or None."""
    with balls.precision(3000):
        sides = [value(side, size, case) for side in (claim, truth)]
        if any(side is None for side in sides):
            return None
        a, b = (side + balls.at_most(0) for side in sides)
        if balls.may_be_zero(a - b):
            return 0
        return float(((a - b) / (balls.size(a) + balls.size(b))).abs_lower())


def nears_one(claim, truth, case):
    """Whether the ratio looks as if it tends to 1, at each remainder of 4; None without values."""
    for residue in range(4):
        near, far = (gap(claim, truth, size + residue, case) for size in (100, 1200))
        if near is None or far is None:
            return None
        if far > 0.01 and far > 0.97 * near:
            distant = gap(claim, truth, 10**100 + residue, case)  # a logarithm takes this long
            if distant is None or distant > far / 5:
                return False
    return True


def cases(formula, xs):
    return [{"x": a, "m": b} for a in (xs if formula.has(x) else [1]) for b in ((0, 1, 2) if formula.has(m) else [1])]


def check_expansion(rng):
    formula, (conditions, xs) = expanded_formula(rng), rng.choice(RANGES)
    where = conditions * formula.has(x) + [m >= 0] * formula.has(m)
    try:
        found = asymptotic(formula, n, rng.choice([1, 1, 2]), where=where)
    except SymdiceError:
        return False
    for case in cases(formula, xs):
        assert nears_one(found, formula, case) is not False, (formula, where, found, case)
    return True


def check_limit(rng):
    truth, (conditions, xs) = expanded_formula(rng), rng.choice(RANGES)
    claim = rng.choice(
        [truth + rng.choice([1, 1 / n, x, rng.choice(GROWING)]), truth.subs(n, n + 2), sympy.Add.make_args(truth)[-1]]
    )
    both = sympy.Tuple(claim, truth)
    where = conditions * both.has(x) + [m >= 0] * both.has(m)
    try:
        verdict = verify(claim, truth, asymptotic=n, where=where)
    except SymdiceError:
        return False
    if verdict.status == "proved":
        for case in cases(both, xs):
            assert nears_one(claim, truth, case) is not False, (claim, truth, where, case)
    elif verdict.status == "refuted":
        case = {name: a for name, a in (verdict.counterexample or {}).items() if name != "n"}
        if all(isinstance(a, int | Fraction) and abs(a) < 10 for a in case.values()):
            gaps = [gap(claim, truth, 1200 + residue, case) for residue in range(4)]
            assert None in gaps or max(gaps) > 1e-4, (claim, truth, where, verdict)
    return True


def check_recurrence(rng):
    formula = recurrent_formula(rng)
    try:
        found = recurrence(formula, n)
        closed, places = found.formula, range(found.first, found.start + 4)
    except SymdiceError:
        return False
    relation = sum((c * formula.subs(n, n - i) for i, c in enumerate(found.coefficients, 1)), sympy.S.Zero)
    for case in cases(formula, [0, 1, -1, Fraction(2, 3)]):
        for size in [*range(found.start, found.start + 8), 15, 16, 21, 45]:
            assert size < found.start or not gap(relation, formula, size, case), (formula, size, case)
        for size in [*places, 45] if closed is not None else ():
            assert not gap(closed, formula, size, case), (formula, closed, size, case)
    return True


@pytest.mark.parametrize("check", [check_expansion, check_limit, check_recurrence])
def test_what_is_given_agrees_with_values(monkeypatch, check):
    for name in ("_check_expansion", "check_recurrence", "check_closed_form"):
        monkeypatch.setattr(spot_checks, name, lambda *_: None)
    is_deep = not settings.default.derandomize
    seeds = range(1001, 1101) if is_deep else range(2, 7)
    with limits(seconds=10):
        answered = [check(random.Random(seed)) for seed in seeds]
    assert sum(answered) >= len(answered) / 6
