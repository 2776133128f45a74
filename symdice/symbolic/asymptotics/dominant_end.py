"""A sum of hypergeometric terms f(k) that grow or fall at least geometrically, so that one end holds its weight.

From that end inwards the sum is f(k)·y(k), where y(k) = 1 + y(k ± 1)·f(k ± 1)/f(k). This has one solution in powers
of 1/k.
"""

import math

import sympy
from sympy import Expr

from symdice.algebra import elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ONE, ZERO, Scalar, product, total
from symdice.symbolic.asymptotics import laplace
from symdice.symbolic.asymptotics.gamma_terms import Summand
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.harmonic_sums import Limits
from symdice.symbolic.asymptotics.truncated_series import Expansion
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element, generator_of


def _step(summand: Summand) -> Scalar:
    """f(k + 1)/f(k)"""
    k = element(summand.k)
    rising = (product(g.b * k + g.c + j for j in range(g.b)) ** g.power for g in summand.gammas)
    later = elements.replaced(summand.polynomial, {generator_of(summand.k): k + 1}.get)
    return summand.ratio * product(rising) * later / summand.polynomial


def _inwards(path: Path, term: Expr, k: sympy.Symbol, end: Expr, step: Scalar, side: int) -> Expansion:
    """f(end) + f(end + side) + …, where `step` is the quotient of the second by the first."""
    count, meter = path.arithmetic.size + 1, path.meter
    top, bottom = (by_powers(part, generator_of(k))[::-1] for part in elements.sides(step))
    inverse = laplace.reciprocal(laplace.padded(bottom, count), meter)
    steps = laplace.multiplied(inverse, [*[ZERO] * (len(bottom) - len(top)), *(c / bottom[0] for c in top)], meter)
    y: list[Scalar] = []
    shifted: list[Scalar] = []  # y(k + side)
    for j in range(count):
        earlier = total(y[i] * math.comb(j - 1, i - 1) * (-side) ** (j - i) for i in range(1, j))
        known = int(j == 0) + steps[0] * earlier + total(steps[j - i] * shifted[i] for i in range(j))
        y.append(known / (1 - steps[0]))
        shifted.append(earlier + y[j])
    return path.expand(term.subs(k, end)) * (path.expand(end) ** -1).in_series(y)


def _whole_sum(path: Path, term: Expr, limits: Limits, step: Scalar) -> Expr:
    """To infinity, which is closed where it is a part of the exponential series or of the binomial series."""
    k, low, _ = limits
    for first in range(int(low) + 1) if low.is_Integer and 0 <= low < 100 else ():
        top = step * (element(k) + 1 - first)
        if expression(elements.sides(top)[1]).has(k) or len(row := by_powers(top, generator_of(k))) > 2:
            continue
        # With j = k − first, the ratio z/(j + 1) gives eᶻ, and z·(j + a)/(j + 1) gives (1 − z)⁻ᵃ.
        z = expression(row[-1])
        series = (1 - z) ** -expression(row[0] / row[1] + first) if row[1:] else sympy.exp(z)
        if (opening := term.subs(k, first)) != 0 and not opening.has(sympy.zoo, sympy.nan):
            return opening * series - sympy.Add(*(term.subs(k, j) for j in range(first, low)))
    return sympy.Sum(term, (k, low, sympy.oo))


def of_sum(path: Path, term: Expr, limits: Limits) -> Expansion | None:
    k, low, high = limits
    factor, term = term.as_independent(k, as_Add=False)
    if term.has(path.t) or low.is_infinite:
        return None
    summand = Summand(path, term, k)
    moving = [end for end in (low, high) if end.has(path.t)]
    if any(g.b < 0 for g in summand.gammas) or any(path.sign(x) < 0 or path.expand(x).growth() <= 0 for x in moving):
        return None
    if not moving or (high not in moving and high is not sympy.oo):
        return None
    summand.require_defined(low, high)
    step = _step(summand)
    top, bottom = (by_powers(part, generator_of(k)) for part in elements.sides(step))
    path.constants.require_nonzero(top[-1] * bottom[-1])
    growth = len(top) - len(bottom) or path.constants.sign((top[-1] / bottom[-1]) ** 2 - 1)
    if growth == 0 or (growth > 0 and high is sympy.oo):
        return None
    if growth > 0:  # what a fixed lower end adds is below the error
        back = ONE / elements.replaced(step, {generator_of(k): element(k) - 1}.get)
        parts = [_inwards(path, term, k, high, back, -1)]
        parts += [_inwards(path, term, k, low - 1, back, -1) * -1] if low in moving else []
    else:
        whole = None if low in moving else path.expand(_whole_sum(path, term, limits, step))
        parts = [whole or _inwards(path, term, k, low, step, 1)]
        parts += [_inwards(path, term, k, high + 1, step, 1) * -1] if high in moving else []
    return path.expand(factor) * path.arithmetic.total(parts)
