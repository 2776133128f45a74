"""Σ cₖ·t(k) over k ≥ 0, for a hypergeometric term t and coefficients cₖ ≥ 0 with a rational generating function F.

If t is a polynomial times zᵏ, the sum is made of derivatives of F at z. Otherwise cₖ is written as a sum of polynomials
times powers ρᵏ, each of which makes a known series with t. No coefficient is negative, so the sum converges as far as
the least positive pole of F (Pringsheim's theorem).
"""

import itertools

import sympy
from sympy import Add, Dummy, Expr, Poly

from symdice.algebra import elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ZERO, Scalar, field_of, total
from symdice.algebra.polynomials.univariate import Polynomial, of_terms, resultant, terms_of, together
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
from symdice.symbolic.summation.hypergeometric_term import HypergeometricTerm, Unsummed
from symdice.symbolic.summation.known_series import ClosedForm, as_expression, gammas_at_zero, infinite_sum

_MOST_SCHUR_DEGREE = 4
_ROOT = Dummy("t")


def least_pole(denominator: Polynomial) -> tuple[Expr, int]:
    """The least positive root of a denominator without symbols, and its multiplicity."""
    if not field_of([denominator]).rational:
        raise Unsummed
    found: tuple[Expr, int] = sympy.oo, 0
    for factor, times in denominator.factor()[1]:
        require("the poles of this generating function", capped(factor.degree()) ** 3 * TERM / 50)
        equation = Poly([expression(c) for c in reversed(factor.coeffs())], sympy.Symbol("t"))
        root = next((root for root in equation.real_roots() if sign(root) == 1), None)
        if root is not None and (not found[1] or sign(root - found[0]) == -1):
            found = root, times
    return found


def size_of(base: Expr) -> Expr:
    """The absolute value, where the symbols are real."""
    real = {symbol: Dummy(real=True) for symbol in base.free_symbols}
    return abs(base.xreplace(real)).xreplace({dummy: symbol for symbol, dummy in real.items()})


def converges(series: PowerSeries, term: HypergeometricTerm) -> sympy.Basic:
    """The condition under which the sum converges absolutely, and outside which it does not.

    A term with gammas may end in zeros, so for it the answer is true or else `Unsummed` is raised.
    """
    size = size_of(expression(term.limit_of_ratio()))
    if series.denominator.degree() < 1 or (not size.free_symbols and sign(size - 1) in (-1, 0)):
        return sympy.true
    is_numeric = field_of([series.denominator]).rational
    if is_numeric and not size.free_symbols:
        pole, times = least_pole(series.denominator)
        if (side := sign(size - pole)) is None or (term.gammas and side >= 0):
            raise Unsummed
        return sympy.S(side < 0 or (side == 0 and term.degree + times < 0))
    if term.gammas or term.degree < -1:  # it may converge at the pole too
        raise Unsummed
    if is_numeric:
        return sympy.Lt(size, least_pole(series.denominator)[0], evaluate=False)
    return sympy.And(*(_has_no_root_within(factor / factor[0], size) for factor, _ in series.denominator.factor()[1]))


def _has_no_root_within(factor: Polynomial, size: Expr) -> sympy.Basic:
    """The condition that a polynomial with constant term 1 has no root x with |x| ≤ size.

    If it is 1 − R(x) and R has no negative term, it falls steadily. Any other takes the test of Schur and Cohn.
    """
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
    """The condition value > 0, solved for its symbol if it is linear."""
    formula = expression(value)
    if len(formula.free_symbols) == 1 and (line := formula.as_poly(*formula.free_symbols)) and line.degree() == 1:
        slope, constant = line.all_coeffs()
        if slope.is_Rational:
            return (sympy.Gt if slope > 0 else sympy.Lt)(line.gen, -constant / slope)
    if formula.is_Add and (constant := formula.as_coeff_Add()[0]) > 0:
        return sympy.Lt(tidy(1 - formula / constant), 1)
    return sympy.Gt(formula, 0) if formula.free_symbols else holds(sympy.S.Zero, "<", formula)


def _at_multiple(p: Polynomial, z: Scalar) -> Polynomial:
    """p(z·x)"""
    return of_terms({e: c * z**e for e, c in terms_of(p).items()})


def summed(series: PowerSeries, term: HypergeometricTerm) -> tuple[Expr, list[Scalar]]:
    """The sum where it converges, and polynomials at whose zeros that formula may fail.

    Unless the term is a polynomial times a power, it must have no pole at k ≥ 0, and the coefficients must obey their
    recurrence from the first on.
    """
    if term.is_quasipolynomial:
        return _by_derivatives(series, term), []
    degree = capped(series.denominator.degree())
    require("this closed form", degree * (degree * 4 * CALL + len(term.denominator) * 5 * TERM))
    if term.gammas:
        polynomial, term = ZERO, term.times(gammas_at_zero(term))
    else:
        polynomial, _ = term.partial_fractions()
    values, divisors = [_by_derivatives(series, term._replace(rational=polynomial))], []
    for mode in series.recurrence().modes(0) if term.rational else ():
        value, sums = _of_mode(mode, term._replace(rational=term.rational - polynomial))
        values.append(value)
        divisors += [divisor for each in sums for divisor in each.divisors]
    # The roots of the recurrence may vanish or meet, and its modes divide by them and by their differences.
    factors = [factor / factor[0] for factor, _ in series.denominator.factor()[1]]
    suspects = [factor.leading_coefficient() for factor in factors]
    suspects += [resultant(*pair) for pair in itertools.combinations(factors, 2)]
    own = [divisor for divisor in divisors if _ROOT not in free_symbols(divisor)] if term.gammas else [term.base]
    return Add(*values), [*own, *suspects]


def _by_derivatives(series: PowerSeries, term: HypergeometricTerm) -> Expr:
    """The sum for a polynomial times zᵏ, from the moments of the coefficients of F(z·x)."""
    if not term.rational:
        return sympy.S.Zero
    sides = [_at_multiple(side, term.base) for side in (series.numerator, series.denominator)]
    moments = RationalFunction(0, *together(sides)).moments(term.degree)
    return expression(total(c * moment for c, moment in zip(by_powers(term.rational, term.k), moments)))


def _of_mode(mode: Mode, term: HypergeometricTerm) -> tuple[Expr, list[ClosedForm]]:
    """The sum of the term times one mode of the coefficients, and the known series of which it is made."""
    degree, z = mode.polynomial.degree(), expression(term.base)
    if degree > 1 and free_symbols(tuple(mode.polynomial.coeffs())):
        raise Unsummed
    equation = Poly([expression(c) for c in reversed(mode.polynomial.coeffs())], _ROOT)
    if degree > 1 and not (z.free_symbols or term.gammas) and (z == 0 or sign(equation.as_expr(1 / abs(z))) == 0):
        raise Unsummed

    def of_root(root: Scalar) -> ClosedForm:
        k, rows = elements.variable(term.k), enumerate(mode.amplitudes)
        amplitude = total(c * root**i * k**j for j, row in rows for i, c in enumerate(row))
        return infinite_sum(term.times(amplitude, root))

    if degree == 1:
        roots = [-mode.polynomial[0] / mode.polynomial[1]]
    elif degree == 2 and equation.discriminant().is_positive:
        roots = [element(root) for root in sympy.roots(equation)]
    else:
        sums = [of_root(element(_ROOT))]
        return sympy.RootSum(equation, sympy.Lambda(_ROOT, as_expression(sums)), auto=False), sums
    sums = [of_root(root) for root in roots]
    return as_expression(sums), sums
