"""Sums and products over linear factors, as harmonic numbers and factorials.

A rational term is split into partial fractions. Each is a power of k + h, whose sum is a difference of two harmonic
numbers, and so has the series of Euler and Maclaurin.
"""

import math

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ZERO, Scalar, total
from symdice.costs import TERM, capped
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.laplace import value_at
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.asymptotics.stirling_series import bernoulli
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element, generator_of, tidy

Limits = tuple[Symbol, Expr, Expr]


def rational_in(term: Expr, k: Symbol) -> Scalar | None:
    """The term as a weight, if it is a rational function of k."""
    value = element(term)
    names: list[Expr] = [g.name for g in elements.generators(value)]
    return None if any(name != k and name.has(k) for name in names) else value


def linear_factors(value: Scalar, k: Symbol) -> list[tuple[Scalar, int]] | None:
    """Each h and e of the factors (k + h)ᵉ, if there are no others with k."""
    rows = [(by_powers(part, generator_of(k)), times) for part, times in elements.factors(value)[1]]
    return None if any(row[2:] for row, _ in rows) else [(row[0] / row[1], times) for row, times in rows if row[1:]]


def _positive_run(path: Path, shift: Scalar, limits: Limits) -> tuple[int, Expr, Expr]:
    """The sign of k + shift, and its least and greatest size."""
    k, low, high = limits
    h = expression(shift)
    if path.sign(low + h) > 0:
        return 1, low + h, high + h
    if high is not sympy.oo and path.sign(high + h) < 0:
        return -1, -high - h, -low - h
    raise path.refusal(k + h, f"does not keep its sign for {k} in this range")


def _harmonic(x: Expr, order: Expr) -> Expr:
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


def _of_rational(path: Path, value: Scalar, limits: Limits) -> Expr | None:
    k, low, high = limits
    index, parts = generator_of(k), []
    top, bottom = (len(by_powers(side, index)) for side in elements.sides(value))
    if high is sympy.oo and top > bottom - 2:
        raise NoExpansion("it diverges")
    if (poles := linear_factors(elements.sides(value)[1], k)) is None:
        return None
    for shift, order in poles:
        for power in range(order, 0, -1):
            path.meter.charge(10 * TERM)
            fraction = (element(k) + shift) ** -power
            c = elements.replaced(value / fraction, {index: -shift}.get)
            value -= c * fraction
            side, harmonics = _of_power(path, shift, sympy.Integer(-power), limits)
            parts.append(expression(c) * side**power * harmonics)
    if not value:
        return sympy.Add(*parts)
    row = by_powers(value, index)
    path.meter.charge(len(row) ** 2 * TERM)
    summed = [ZERO] + [
        total(c * math.comb(j + 1, i) * bernoulli(j + 1 - i) / (j + 1) for j, c in enumerate(row) if c and j + 1 >= i)
        for i in range(1, len(row) + 1)
    ]
    return sympy.Add(*parts, expression(value_at(summed, element(high + 1)) - value_at(summed, element(low))))


def _of_geometric(path: Path, term: Expr, limits: Limits) -> Expr | None:
    """Σ P(k)·zᵏ from a on is zᵃ·Σ ΔʲP(a)·zʲ/(1 − z)ʲ⁺¹."""
    k, low, high = limits
    factors = [(factor, *factor.as_base_exp()) for factor in sympy.Mul.make_args(term)]
    powers = [(x, base ** e.diff(k)) for x, base, e in factors if e.has(k) and not (base.has(k) or e.diff(k).has(k))]
    geometric, z = sympy.Mul(*(x for x, _ in powers)), sympy.Mul(*(ratio for _, ratio in powers))
    value = rational_in(sympy.Mul(*(x for x, _, _ in factors if x not in dict(powers))), k)
    if not powers or value is None or expression(elements.sides(value)[1]).has(k):
        return None
    if not path.expand(1 - z).terms:
        return None
    path.expand(1 - z).leading()
    if high is sympy.oo and path.sign(1 - z**2) <= 0:
        raise NoExpansion("it diverges")
    parts: list[Expr] = []
    while value:
        path.meter.charge(elements.size(value) * 10 * TERM)
        parts.append(expression(value) * z ** len(parts) / (1 - z) ** (len(parts) + 1))
        value = elements.replaced(value, {generator_of(k): element(k) + 1}.get) - value
    tail = geometric * sympy.Add(*parts)
    return tail.subs(k, low) - (0 if high is sympy.oo else tail.subs(k, high + 1))


def _by_parts(path: Path, term: Expr, limits: Limits) -> Expr | None:
    """A polynomial times harmonic numbers u, as [F·u] − Σ F·∇u, where ∇F(k + 1) is the polynomial (Abel)."""
    k, low, high = limits
    harmonics = sorted((x for x in term.atoms(sympy.harmonic) if x.has(k)), key=sympy.default_sort_key)
    polynomial, u = term.as_independent(*harmonics, as_Add=False)
    if high is sympy.oo or not polynomial.is_polynomial(k):
        return None
    stand_ins = {x: sympy.Dummy() for x in harmonics}
    if (bare := u.xreplace(stand_ins)).has(k) or not bare.is_polynomial(*stand_ins.values()):
        return None
    if all(x.args[0].diff(k).is_Integer and x.args[0].diff(k) < 0 for x in harmonics):
        return _by_parts(path, term.subs(k, low + high - k), limits)
    earlier = {}
    for x in harmonics:
        top, order = (*x.args, sympy.S.One)[:2]
        if not (slope := top.diff(k)).is_Integer or slope <= 0 or not order.is_Integer:
            return None
        if path.sign(top.subs(k, low)) < 0:
            return None
        path.meter.charge(capped(int(slope)) * 10 * TERM)
        earlier[x] = x - sympy.Add(*((top - j) ** -order for j in range(slope)))
    top = harmonics[0].args[0]
    root = -top.subs(k, 0) / top.diff(k)  # where F is made 0, to cancel the pole of ∇u
    whole = _of_rational(path, element(polynomial), (k, root, k - 1))
    assert whole is not None
    difference = sympy.Poly((u - u.xreplace(earlier)).xreplace(stand_ins), *stand_ins.values())
    parts = [whole.subs(k, high + 1) * u.subs(k, high), -(whole * u).subs(k, low)]
    for powers, c in difference.terms():
        lower = sympy.Mul(tidy(-whole * c), *(x**e for x, e in zip(harmonics, powers)))
        parts.append(of_sum(path, lower, (k, low + 1, high)))
    return None if None in parts else sympy.Add(*parts)


def of_sum(path: Path, term: Expr, limits: Limits) -> Expr | None:
    """The sum in harmonic numbers, powers and logarithms of factorials, if it is of this kind."""
    k = limits[0]
    factor, term = term.as_independent(k, as_Add=False)
    if (value := rational_in(term, k)) is not None:
        found = _of_rational(path, value, limits)
    elif term.is_Add:
        parts = [of_sum(path, part, limits) for part in term.args]
        found = None if None in parts else sympy.Add(*parts)
    elif any(x.has(k) for x in term.atoms(sympy.harmonic)):
        found = _by_parts(path, term, limits)
    elif isinstance(term, sympy.log) and (found := of_product(path, term.args[0], limits, positive=True)) is not None:
        found = sympy.log(found)
    elif term.is_Pow and not term.exp.has(k, path.t) and (base := rational_in(term.base, k)) is not None:
        slope = elements.derivative(base, generator_of(k))
        if expression(slope).has(k):
            return None
        if limits[2] is sympy.oo and path.sign(term.exp + 1) >= 0:
            raise NoExpansion("it diverges")
        side, harmonics = _of_power(path, base / slope - element(k), term.exp, limits)
        found = expression(side * slope) ** term.exp * harmonics
    else:
        found = _of_geometric(path, term, limits)
    return None if found is None else factor * found


def of_product(path: Path, term: Expr, limits: Limits, *, positive: bool = False) -> Expr | None:
    """The product in factorials, if its term has linear factors and, if that is asked for, is positive."""
    k, low, high = limits
    if high is sympy.oo or (value := rational_in(term, k)) is None or (factors := linear_factors(value, k)) is None:
        return None
    parts = []
    for shift, times in factors:
        side, least, greatest = _positive_run(path, shift, limits)
        value /= (side * (element(k) + shift)) ** times
        parts.append((sympy.gamma(greatest + 1) / sympy.gamma(least)) ** times)
    if positive and path.sign(expression(value)) <= 0:
        return None
    return sympy.Mul(expression(value) ** (high - low + 1), *parts)
