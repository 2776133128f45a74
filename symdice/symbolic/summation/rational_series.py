"""Σ cₖ·R(k)·zᵏ over k ≥ 0, where the chances cₖ have a rational generating function F.

For a polynomial R it is made of derivatives of F at z. Otherwise cₖ is a sum of polynomials times powers ρᵏ, and
partial fractions of R leave Lerch's sums Σ wᵏ/(k + a)ˢ, which are logarithms for s = 1. No chance is negative, so the
sum converges as far as the least positive pole of F (Pringsheim's theorem).
"""

import math
from collections.abc import Iterable, Sequence

import sympy
from sympy import Add, Dummy, Expr, Poly

from symdice.algebra.field import Scalar, field_of
from symdice.algebra.polynomials.univariate import Polynomial, of_terms, polynomial, terms_of, together
from symdice.algebra.rational.cfinite import Mode
from symdice.algebra.rational.power_series import PowerSeries
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.budget import require
from symdice.costs import CALL, TERM, capped
from symdice.symbolic.coefficients.partial_sums import holds
from symdice.symbolic.expressions.constants import sign
from symdice.symbolic.expressions.elementary import expression, free_symbols
from symdice.symbolic.expressions.from_sympy import element, tidy
from symdice.symbolic.regions.weight_signs import is_never_negative
from symdice.symbolic.summation.summands import Summand

_MOST_SCHUR_DEGREE = 4


class Unsummed(Exception):
    """No closed form is found, which says nothing of whether there is one."""


def least_pole(bottom: Polynomial) -> tuple[Expr, int]:
    """The least positive root of a denominator without letters, and its multiplicity."""
    if not field_of([bottom]).rational:
        raise Unsummed
    found: tuple[Expr, int] = sympy.oo, 0
    for factor, times in bottom.factor()[1]:
        require("the poles of this generating function", capped(factor.degree()) ** 3 * TERM / 50)
        equation = Poly([expression(c) for c in reversed(factor.coeffs())], sympy.Symbol("t"))
        root = next((root for root in equation.real_roots() if sign(root) == 1), None)
        if root is not None and (not found[1] or sign(root - found[0]) == -1):
            found = root, times
    return found


def size_of(base: Expr) -> Expr:
    """The absolute value, where the letters are real."""
    real = {letter: Dummy(real=True) for letter in base.free_symbols}
    return abs(base.xreplace(real)).xreplace({dummy: letter for letter, dummy in real.items()})


def converges(series: PowerSeries, term: Summand) -> sympy.Basic:
    """The condition for the sum to converge absolutely."""
    size = size_of(term.base)
    if series.denominator.degree() < 1 or (not size.free_symbols and sign(size - 1) in (-1, 0)):
        return sympy.true
    is_numeric = field_of([series.denominator]).rational
    if is_numeric and not size.free_symbols:
        pole, times = least_pole(series.denominator)
        if (side := sign(size - pole)) is None:
            raise Unsummed
        return sympy.S(side < 0 or (side == 0 and term.degree + times < 0))
    if term.degree < -1:  # it may converge at the pole too
        raise Unsummed
    if is_numeric:
        return sympy.Lt(size, least_pole(series.denominator)[0], evaluate=False)
    return sympy.And(*(_has_no_root_within(factor / factor[0], size) for factor, _ in series.denominator.factor()[1]))


def _has_no_root_within(factor: Polynomial, size: Expr) -> sympy.Basic:
    """1 − R(x) falls steadily if R has no negative term. Any other takes the test of Schur and Cohn."""
    scaled = _at_multiple(factor, element(size))
    if all(is_never_negative(-c) for c in factor.coeffs()[1:]):
        return _is_positive(scaled(1))
    if factor.degree() > _MOST_SCHUR_DEGREE:
        raise Unsummed
    coefficients, conditions = scaled.coeffs(), []
    while len(coefficients) > 1:
        first, last = coefficients[0], coefficients[-1]
        coefficients = [first * a - last * b for a, b in zip(coefficients[:-1], reversed(coefficients))]
        conditions.append(_is_positive(coefficients[0]))
    return sympy.And(*conditions)


def _is_positive(value: Scalar) -> sympy.Basic:
    formula = expression(value)
    if len(formula.free_symbols) == 1 and (line := formula.as_poly(*formula.free_symbols)) and line.degree() == 1:
        slope, constant = line.all_coeffs()
        if slope.is_Rational:
            return (sympy.Gt if slope > 0 else sympy.Lt)(line.gen, -constant / slope)
    if formula.is_Add and (constant := formula.as_coeff_Add()[0]) > 0:
        return sympy.Lt(tidy(1 - formula / constant), 1)
    return sympy.Gt(formula, 0) if formula.free_symbols else holds(sympy.S.Zero, "<", formula)


def _at_multiple(p: Polynomial, z: Scalar) -> Polynomial:
    return of_terms({e: c * z**e for e, c in terms_of(p).items()})


def summed(series: PowerSeries, term: Summand) -> Expr:
    """The sum where it converges. For a fraction R, no pole may be at 0, 1, 2, … and no first term an exception."""
    whole, rest = sympy.div(term.numerator.to_field(), term.denominator.to_field())
    if rest.is_zero:
        return expression(_with_polynomial(series, whole, element(term.base)))
    degree = capped(series.denominator.degree())
    require("this closed form", degree * (degree * 4 * CALL + term.denominator.degree() * 5 * TERM))
    fractions = _partial_fractions(rest, term.denominator)
    modes = series.recurrence().modes(0)
    if term.degree < 0:
        return Add(*(_of_mode(mode, fractions, term.base) for mode in modes))
    return summed(series, Summand(whole, term.denominator.one, term.base)) + summed(
        series, term._replace(numerator=rest)
    )


def _with_polynomial(series: PowerSeries, weight: Poly, z: Scalar) -> Scalar:
    tilted = RationalFunction(0, *together([_at_multiple(series.numerator, z), _at_multiple(series.denominator, z)]))
    moments = tilted.moments(weight.degree())
    return sum((element(c) * moment for c, moment in zip(reversed(weight.all_coeffs()), moments)), element(0))


def of_fair_die(faces: Expr, term: Summand) -> Expr:
    """Σ R(k) for k from 1 to `faces`, in harmonic numbers, where R is a proper fraction with its poles at 0, −1, …"""
    fractions = _partial_fractions(term.numerator, term.denominator)
    if term.base != 1 or not all(a.is_Integer and a >= 0 for _, a, _ in fractions):
        raise Unsummed
    return Add(*(expression(c) * (sympy.harmonic(faces + a, s) - sympy.harmonic(a, s)) for c, a, s in fractions))


def of_trials(trials: Expr, chance: Expr, term: Summand) -> Expr:
    """The mean over the number of successes, for a proper fraction R with simple poles at −1, −2, …

    That of zᵏ/(k + a) is the integral of xᵃ⁻¹·(q + pzx)ⁿ from 0 to 1, which is one of powers of u = q + pzx.
    """
    fractions = _partial_fractions(term.numerator, term.denominator)
    if not all(a.is_Integer and a > 0 and s == 1 for _, a, s in fractions):
        raise Unsummed
    require("this closed form", sum(capped(int(a)) ** 2 for _, a, _ in fractions) * 20 * TERM)
    q, w, at_top, at_bottom = tidy(1 - chance), chance * term.base, Dummy(), Dummy()
    integrals = (
        expression(c)
        * math.comb(a - 1, i)
        * (-q) ** (a - 1 - i)
        * (at_top * (q + w) ** i - at_bottom * q**i)
        / (trials + i + 1)
        / w**a
        for c, a, _ in fractions
        for i in range(a)
    )
    return tidy(Add(*integrals)).xreplace({at_top: tidy(q + w) ** (trials + 1), at_bottom: q ** (trials + 1)})


def _partial_fractions(top: Poly, bottom: Poly) -> list[tuple[Scalar, Expr, int]]:
    """Each term c/(k + a)ˢ as c, a and s."""
    above, below = together([polynomial(map(element, reversed(p.all_coeffs()))) for p in (top, bottom)])
    found = []
    for factor, order in below.factor()[1]:
        if factor.degree() > 1 or not (a := expression(factor[0] / factor[1])).is_Rational:
            raise Unsummed
        near_top, near_bottom = _around(above, -element(a)), _around(below, -element(a)).right_shift(order)
        near = PowerSeries(near_top / near_bottom[0], near_bottom / near_bottom[0]).first(order)
        found += [(near[j], a, order - j) for j in range(order)]
    return found


def _around(p: Polynomial, centre: Scalar) -> Polynomial:
    """p(centre + x)"""
    terms = {}
    for j in range(p.length()):
        terms[j], p = p(centre) / math.factorial(j), p.derivative()
    return of_terms(terms)


def _of_mode(mode: Mode, fractions: Sequence[tuple[Scalar, Expr, int]], z: Expr) -> Expr:
    degree = mode.polynomial.degree()
    if degree > 1 and free_symbols(tuple(mode.polynomial.coeffs())):
        raise Unsummed
    equation = Poly([expression(c) for c in reversed(mode.polynomial.coeffs())], Dummy("t"))
    if degree > 1 and not z.free_symbols and (z == 0 or sign(equation.as_expr(1 / abs(z))) == 0):
        raise Unsummed

    def of_roots(roots: Iterable[Expr]) -> Expr:
        names, total = dict[Expr, Expr](), element(0)
        for root in roots:
            rows = (Add(*(expression(c) * root**i for i, c in enumerate(row))) for row in mode.amplitudes)
            amplitude = polynomial(map(element, rows))
            for c, a, order in fractions:
                for j, b in terms_of(_around(amplitude, -element(a))).items():
                    total += c * b * element(_lerch(tidy(root * z), order - j, a, names))
        return expression(total).xreplace({name: function for function, name in names.items()})

    if degree == 1:
        return of_roots([expression(-mode.polynomial[0] / mode.polynomial[1])])
    if degree == 2 and equation.discriminant().is_positive:
        return of_roots(sympy.roots(equation))
    return sympy.RootSum(equation, sympy.Lambda(equation.gen, of_roots([equation.gen])), auto=False)


def _lerch(w: Expr, s: int, a: Expr, names: dict[Expr, Expr]) -> Expr:
    """Σ wᵏ/(k + a)ˢ over k ≥ 0, for a > 0. Each function that is not rational gets a name, and stands under it."""
    if s <= 0:
        t = Dummy()
        value = 1 / (1 - t)
        for _ in range(-s):
            value = sympy.cancel(a * value + t * value.diff(t))
        return value.xreplace({t: w})
    steps = math.ceil(a) - 1
    require("this closed form", capped(steps) * 5 * TERM)
    least = a - steps
    if w == 1:  # the sums with s = 1 diverge, but only alike, and their multiples add up to 0
        first = sympy.zeta(s, least) if s > 1 else -sympy.digamma(least) - sympy.EulerGamma
    elif least == 1:
        logarithm = sympy.log(1 / (1 - w)) if w.is_Rational else -sympy.log(tidy(1 - w))
        first = sympy.polylog(s, w, evaluate=w.is_Rational) if s > 1 else logarithm
    else:
        first = (
            2 * sympy.atanh(sympy.sqrt(w)) / sympy.sqrt(w) if (2 * least, s) == (1, 1) else sympy.lerchphi(w, s, least)
        )
    named = names.setdefault(first, Dummy()) / (w if least == 1 else 1)
    return (named - Add(*(w**j / (j + least) ** s for j in range(steps)))) / w**steps
