"""Sums and products over linear factors, as harmonic numbers and factorials.

A rational term is split into partial fractions. Each is a power of k + h, whose sum is a difference of two harmonic
numbers, and so has the series of Euler and Maclaurin.
"""

import sympy
from sympy import Expr, Symbol

from symdice.algebra.field import Scalar
from symdice.costs import TERM, capped
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element, generator_of, tidy
from symdice.symbolic.summation.hypergeometric_term import (
    HypergeometricTerm,
    Unsummed,
    at,
    hypergeometric_terms,
    linear_factors,
)
from symdice.symbolic.summation.newton_series import geometric_factor, polynomial_sum

Limits = tuple[Symbol, Expr, Expr]


def _positive_run(path: Path, shift: Scalar, limits: Limits) -> tuple[int, Expr, Expr]:
    """The sign of k + shift over the range, and its least and greatest size; `NoExpansion` if the sign changes."""
    k, low, high = limits
    h = expression(shift)
    if path.sign(low + h) > 0:
        return 1, low + h, high + h
    if high is not sympy.oo and path.sign(high + h) < 0:
        return -1, -high - h, -low - h
    raise path.refusal(k + h, f"does not keep its sign for {k} in this range")


def _harmonic(x: Expr, order: Expr) -> Expr:
    """The harmonic number H(x, order), in familiar constants where it has them."""
    if x is sympy.oo:
        return sympy.S.Zero if order == 1 else sympy.zeta(order)  # in a sum that converges, those of order 1 cancel
    if x.is_Rational and 1 < x.q <= 4 and order == 1:
        return sympy.expand_func(sympy.harmonic(x + 1)) - 1 / (x + 1)
    if x.is_Rational and x.q == 2 and abs(x) < 100:  # the odd terms of the series for ζ
        return (2 - 2**order) * sympy.zeta(order) + sympy.Add(*((x - j) ** -order for j in range(x + sympy.S.Half)))
    return sympy.harmonic(x, order)


def _of_power(path: Path, shift: Scalar, exponent: Expr, limits: Limits) -> tuple[int, Expr]:
    """The sign of k + shift, and the sum of the powers of its size."""
    side, least, greatest = _positive_run(path, shift, limits)
    return side, _harmonic(greatest, -exponent) - _harmonic(least - 1, -exponent)


def _of_rational(path: Path, term: HypergeometricTerm, limits: Limits) -> Expr:
    """The sum of a rational function, in harmonic numbers."""
    _, low, high = limits
    if high is sympy.oo and term.degree > -2:
        raise NoExpansion("it diverges")
    polynomial, fractions = term.partial_fractions()
    parts = []
    if polynomial:
        parts.append(expression(polynomial_sum(polynomial, term.k, element(low), element(high - low + 1))))
    for c, shift, order in fractions:
        path.meter.charge(10 * TERM)
        side, harmonics = _of_power(path, shift, sympy.Integer(-order), limits)
        parts.append(expression(c) * side**order * harmonics)
    return sympy.Add(*parts)


def _of_term(path: Path, term: HypergeometricTerm, limits: Limits) -> Expr:
    """The sum of a rational function, or of a polynomial times a power."""
    (_, low, high), z = limits, expression(term.base)
    if z == 1 and not term.gammas:
        return _of_rational(path, term, limits)
    if not term.is_quasipolynomial or not path.expand(1 - z).terms:
        raise Unsummed
    path.expand(1 - z).leading()  # which raises unless 1 − z is sure not to be 0
    if high is sympy.oo and path.sign(1 - z**2) <= 0:
        raise NoExpansion("it diverges")
    factor = geometric_factor(term.rational, term.k, term.base)

    def tail(start: Expr) -> Expr:
        return 0 if start is sympy.oo else expression(at(factor, term.k, element(start))) * z**start

    return tail(low) - tail(high + 1)


def _by_parts(path: Path, term: Expr, limits: Limits) -> Expr:
    """The sum of a polynomial times harmonic numbers u, as [F·u] − Σ F·∇u, where ΔF is the polynomial (Abel)."""
    k, low, high = limits
    harmonics = sorted((x for x in term.atoms(sympy.harmonic) if x.has(k)), key=sympy.default_sort_key)
    polynomial, u = term.as_independent(*harmonics, as_Add=False)
    proxies = {x: sympy.Dummy() for x in harmonics}
    bare = u.xreplace(proxies)
    if high is sympy.oo or not polynomial.is_polynomial(k) or bare.has(k) or not bare.is_polynomial(*proxies.values()):
        raise Unsummed
    if all(x.args[0].diff(k).is_Integer and x.args[0].diff(k) < 0 for x in harmonics):
        return _by_parts(path, term.subs(k, low + high - k), limits)
    earlier = {}
    for x in harmonics:
        last, order = (*x.args, sympy.S.One)[:2]
        slope = last.diff(k)
        if not slope.is_Integer or slope <= 0 or not order.is_Integer or path.sign(last.subs(k, low)) < 0:
            raise Unsummed
        path.meter.charge(capped(int(slope)) * 10 * TERM)
        earlier[x] = x - sympy.Add(*((last - j) ** -order for j in range(slope)))
    last = harmonics[0].args[0]
    root = element(-last.subs(k, 0) / last.diff(k))  # where F is made 0, to cancel the pole of ∇u
    antidifference = expression(polynomial_sum(element(polynomial), generator_of(k), root, element(k) - root))
    difference = sympy.Poly((u - u.xreplace(earlier)).xreplace(proxies), *proxies.values())
    parts = [antidifference.subs(k, high + 1) * u.subs(k, high), -(antidifference * u).subs(k, low)]
    for powers, c in difference.terms():
        lower = sympy.Mul(tidy(-antidifference * c), *(x**e for x, e in zip(harmonics, powers)))
        parts.append(of_sum(path, lower, (k, low + 1, high)))
    return sympy.Add(*parts)


def _of_real_power(path: Path, base: Expr, exponent: Expr, limits: Limits) -> Expr:
    """The sum of a constant power of a linear function."""
    k, _, high = limits
    if exponent.has(k, path.t) or not base.is_polynomial(k) or (slope := base.diff(k)).has(k):
        raise Unsummed
    if high is sympy.oo and path.sign(exponent + 1) >= 0:
        raise NoExpansion("it diverges")
    side, harmonics = _of_power(path, element(base / slope - k), exponent, limits)
    return (side * slope) ** exponent * harmonics


def of_sum(path: Path, summand: Expr, limits: Limits) -> Expr:
    """The sum in harmonic numbers, powers and logarithms of factorials; `Unsummed` if it is not of this kind."""
    k = limits[0]
    factor, summand = summand.as_independent(k, as_Add=False)
    if (terms := hypergeometric_terms(summand, k)) is not None:
        return factor * sympy.Add(*(_of_term(path, term, limits) for term in terms))
    if summand.is_Add:
        return factor * sympy.Add(*(of_sum(path, part, limits) for part in summand.args))
    if any(x.has(k) for x in summand.atoms(sympy.harmonic)):
        return factor * _by_parts(path, summand, limits)
    if isinstance(summand, sympy.log):
        return factor * sympy.log(of_product(path, summand.args[0], limits, positive=True))
    if summand.is_Pow:
        return factor * _of_real_power(path, summand.base, summand.exp, limits)
    raise Unsummed


def of_product(path: Path, factor: Expr, limits: Limits, *, positive: bool = False) -> Expr:
    """The product of a rational function, in factorials; `Unsummed` unless its factors are linear.

    With `positive`, the function must also be positive.
    """
    k, low, high = limits
    terms = hypergeometric_terms(factor, k) or []
    if high is sympy.oo or len(terms) != 1 or terms[0].gammas or terms[0].base != 1:
        raise Unsummed
    value, parts = terms[0].rational, []
    for shift, times in linear_factors(value, terms[0].k):
        side, least, greatest = _positive_run(path, shift, limits)
        value /= (side * (element(k) + shift)) ** times
        parts.append((sympy.gamma(greatest + 1) / sympy.gamma(least)) ** times)
    if positive and path.sign(expression(value)) <= 0:
        raise Unsummed
    return sympy.Mul(expression(value) ** (high - low + 1), *parts)
