"""Formulas about a symbolic number of trials, right also where there are none and where a chance is 0 or 1."""

from collections.abc import Callable

import sympy
from sympy import Expr, Symbol, binomial

from symdice.algebra.scalars import Number, stirling
from symdice.symbolic.expressions.assumptions import Assumptions
from symdice.symbolic.expressions.elementary import expression, free_symbols, index_beside
from symdice.symbolic.expressions.substitute import FiniteSum

_UNROLLED = 12  # a sum with this few terms is written out


def pieces(*cases: tuple[Number, object]) -> Expr:
    """The first value whose condition holds. The cases of a last value follow the others."""
    *first, (last, when) = cases
    inner = last.args if isinstance(last, sympy.Piecewise) and when is True else [(last, when)]
    return sympy.Piecewise(*first, *inner)


def from_on(least: Number, k: Expr, value: Expr) -> Expr:
    """The value from k = `least` on, and 0 before."""
    return sympy.Piecewise((0, k < least), (value, True))


def reaches(count: Number, least: int) -> Expr:
    """1 if the count is at least so many, and otherwise 0."""
    letters = Assumptions([count])
    n = letters.assumed(expression(count))
    return letters.restored(sympy.Piecewise((0, n < least), (1, True)))


def counted_power(base: Number, count: Number) -> Expr:
    """base^count, with 0⁰ = 1."""
    return 1 - reaches(count, 1) if base == 0 else expression(base) ** expression(count)


def fewer_successes(j: int, trials: Number, chance: Number) -> Expr:
    """The chance of fewer than j successes."""
    letters, p = Assumptions([trials]), expression(chance)
    n = letters.assumed(expression(trials))
    terms = []
    for i in range(j):
        failures = n - i if p.is_number and p != 1 else sympy.Max(n - i, 0)
        terms.append(sympy.expand_func(binomial(n, i)) * p**i * (1 - p) ** failures)
    return letters.restored(sympy.Add(*terms))


def successes_from(least: Number, trials: Number, chance: Number) -> Expr:
    """The chance of at least so many successes, which is a number from 0 to that of the trials."""
    n, p, j = expression(trials), expression(chance), index_beside(least, trials, chance)
    return FiniteSum(binomial(n, j) * p**j * (1 - p) ** (n - j), (j, expression(least), n))


def outlasting(least: Number, waits: Number, q: Number) -> Expr:
    """The mean number of steps for which at least so many waits go on, by inclusion and exclusion."""
    r, n, q, k = expression(least), expression(waits), expression(q), index_beside(least, waits, q)
    if r == n and reaches(n, 1) == 1:
        return 1 / (1 - q**n)
    if (n - r).is_Integer and not r.is_Integer:  # there may be too few waits, and no term is to divide by 0
        r = sympy.Max(r, 1)
    return FiniteSum((-1) ** (k - r) * binomial(k - 1, r - 1) * binomial(n, k) / (1 - q**k), (k, r, n))


def place_from_below(position: Number, size: Number) -> Expr:
    """A position that counts from the top if it is negative. Its letters are at least 1, unless declared otherwise."""
    letters = Assumptions(free_symbols(position))
    place = letters.assumed(expression(position))
    return letters.restored(sympy.Piecewise((place, place >= 0), (place + expression(size), True)))


def sum_over(term: Callable[[Expr], Expr], k: Symbol, first: int, last: Expr) -> Expr:
    if last.is_Integer and last - first < _UNROLLED:
        return sympy.Add(*(term(sympy.Integer(value)) for value in range(first, last + 1)))
    return FiniteSum(term(k), (k, first, last))


def summed(term: Expr, k: Symbol, last: Number) -> Expr:
    """Σ term over k = 1 … last, by Bernoulli's polynomials if the term is a polynomial."""
    if not term.is_polynomial(k):
        return FiniteSum(term, (k, 1, last))
    coefficients = sympy.Poly(term, k).terms()
    return sympy.Add(
        *(c * (sympy.bernoulli(e + 1, last + 1) - sympy.bernoulli(e + 1, 1)) / (e + 1) for (e,), c in coefficients)
    )


def _groupings(groups: Expr, more: int) -> Expr:
    """Stirling's S(groups + more, groups), which is a polynomial of degree 2·more."""
    x, points = sympy.Dummy(), [(j, stirling(j + more, j)) for j in range(2 * more + 1)]
    return sympy.factor(sympy.interpolate(points, x)).xreplace({x: groups}) if more >= 0 else sympy.S.Zero


def occupancy(dice: Number, faces: Number, j: Number) -> Expr:
    """The chance that exactly j ≥ 0 of the faces show."""
    m, shown = expression(faces), expression(j)
    k = index_beside(dice, m, shown)
    repeats = expression(dice) - shown
    if shown.free_symbols and repeats.is_Integer and repeats < _UNROLLED // 2:
        return binomial(m, shown) * sympy.factorial(shown) * _groupings(shown, int(repeats)) / m ** expression(dice)
    onto = sum_over(lambda i: (-1) ** i * binomial(shown, i) * counted_power((shown - i) / m, dice), k, 0, shown)
    return sympy.expand_func(binomial(m, shown)) * onto
