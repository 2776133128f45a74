"""A sum of hypergeometric terms f(k) that grow or fall at least geometrically, so that one end holds its weight.

From that end inwards the sum is f(k)·y(k), where y(k) = 1 + y(k ± 1)·f(k ± 1)/f(k). This has one solution in powers
of 1/k.
"""

import math
from contextlib import suppress

import sympy
from sympy import Expr

from symdice.algebra import elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ONE, ZERO, Scalar, total
from symdice.symbolic.asymptotics import laplace
from symdice.symbolic.asymptotics.gamma_terms import require_defined, single_term
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.harmonic_sums import Limits
from symdice.symbolic.asymptotics.truncated_series import Expansion
from symdice.symbolic.expressions.elementary import free_symbols
from symdice.symbolic.expressions.from_sympy import element, generator_of
from symdice.symbolic.summation.hypergeometric_term import Unsummed, hypergeometric_terms
from symdice.symbolic.summation.known_series import as_expression, gammas_at_zero, infinite_sum

_MOST_SHIFT = 100


def _inwards(path: Path, term: Expr, k: sympy.Symbol, end: Expr, step: Scalar, side: int) -> Expansion:
    """f(end) + f(end + side) + …, where `step` is the quotient of the second by the first."""
    count, meter = path.arithmetic.size + 1, path.meter
    numerator, denominator = (by_powers(part, generator_of(k))[::-1] for part in elements.sides(step))
    inverse = laplace.reciprocal(laplace.padded(denominator, count), meter)
    scaled = [ZERO] * (len(denominator) - len(numerator)) + [c / denominator[0] for c in numerator]
    steps = laplace.multiplied(inverse, scaled, meter)
    y: list[Scalar] = []
    shifted: list[Scalar] = []  # y(k + side)
    for j in range(count):
        earlier = total(y[i] * math.comb(j - 1, i - 1) * (-side) ** (j - i) for i in range(1, j))
        known = int(j == 0) + steps[0] * earlier + total(steps[j - i] * shifted[i] for i in range(j))
        y.append(known / (1 - steps[0]))
        shifted.append(earlier + y[j])
    return path.expand(term.subs(k, end)) * (path.expand(end) ** -1).in_series(y)


def _whole_sum(summand: Expr, k: sympy.Symbol, low: Expr) -> Expr:
    """The sum from `low` to infinity of a single term, in closed form if it is a known series."""
    terms = hypergeometric_terms(summand, k)
    with suppress(Unsummed):
        if terms and low.is_Integer and abs(low) < _MOST_SHIFT:
            term = terms[0].shifted(int(low))
            found = infinite_sum(term.times(gammas_at_zero(term)))
            nonzero = {factor for factor, _ in elements.factors(term.base * (1 - term.limit_of_ratio()))[1]}
            if all(divisor in nonzero or not free_symbols(divisor) for divisor in found.divisors):
                return as_expression([found])
    return sympy.Sum(summand, (k, low, sympy.oo))


def of_sum(path: Path, term: Expr, limits: Limits) -> Expansion | None:
    """The expansion of a sum in which only the limits grow; None if no end of it holds the weight."""
    k, low, high = limits
    factor, term = term.as_independent(k, as_Add=False)
    if term.has(path.t) or low.is_infinite:
        return None
    _, summand = single_term(path, term, k)
    moving = [end for end in (low, high) if end.has(path.t)]
    if any(gamma.slope < 0 for gamma in summand.gammas) or not moving or (high not in moving and high is not sympy.oo):
        return None
    if any(path.sign(end) < 0 or path.expand(end).growth() <= 0 for end in moving):
        return None
    require_defined(path, summand, low, high)
    step = summand.ratio()
    numerator, denominator = (by_powers(part, generator_of(k)) for part in elements.sides(step))
    path.constants.require_nonzero(numerator[-1] * denominator[-1])
    growth = len(numerator) - len(denominator) or path.constants.sign((numerator[-1] / denominator[-1]) ** 2 - 1)
    if growth == 0 or (growth > 0 and high is sympy.oo):
        return None
    if growth > 0:  # what a fixed lower end adds is below the error
        back = ONE / elements.replaced(step, {generator_of(k): element(k) - 1}.get)
        parts = [_inwards(path, term, k, high, back, -1)]
        parts += [_inwards(path, term, k, low - 1, back, -1) * -1] if low in moving else []
    else:
        parts = [_inwards(path, term, k, low, step, 1) if low in moving else path.expand(_whole_sum(term, k, low))]
        parts += [_inwards(path, term, k, high + 1, step, 1) * -1] if high in moving else []
    return path.expand(factor) * path.arithmetic.total(parts)
