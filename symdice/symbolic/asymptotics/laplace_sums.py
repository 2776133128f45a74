"""A sum of positive hypergeometric terms that has one peak inside its range, such as Σ C(n, k)³.

The term is a polynomial times zᵏ·∏ Γ(aN + bk + c)ᵉ. At k = N·(α + u), Stirling's series makes it
exp(N·f(u))·Σ gⱼ(u)/Nʲ, and the sum differs from the integral by less than any power of 1/N. That integral is Laplace's,
about the root α of z·∏ (a + bα)^(be) = 1 (de Bruijn, Asymptotic Methods in Analysis, chapters 3 and 4).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ONE, Scalar, product, quotient
from symdice.symbolic.asymptotics import laplace
from symdice.symbolic.asymptotics.gamma_terms import require_defined, single_term
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.harmonic_sums import Limits
from symdice.symbolic.asymptotics.laplace import Series
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.asymptotics.stirling_series import bernoulli
from symdice.symbolic.asymptotics.truncated_series import Expansion
from symdice.symbolic.expressions.elementary import expression, free_symbols
from symdice.symbolic.expressions.from_sympy import element, generator_of
from symdice.symbolic.summation.hypergeometric_term import Gamma, Unsummed


class _GrowingGamma(NamedTuple):
    """Γ(a·t + b·k + c)^power"""

    a: Scalar
    b: int
    c: Scalar
    power: int


def _growing(path: Path, gamma: Gamma) -> _GrowingGamma:
    if (line := path.linear(expression(gamma.offset))) is None:
        raise Unsummed
    return _GrowingGamma(line[0], gamma.slope, line[1], gamma.power)


def _interval(path: Path, gammas: Sequence[_GrowingGamma], low: Expr, high: Expr) -> tuple[Scalar, Scalar | None]:
    """The range of k/t in which the terms are not 0. None stands for ∞."""
    ends: dict[int, list[Scalar]] = {1: [], -1: []}
    for side, end in ((1, low), (-1, high)):
        if not end.is_infinite:
            ends[side].append(_slope(path, end))
    for gamma in (gamma for gamma in gammas if gamma.power < 0):
        side, edge = (1 if gamma.b > 0 else -1), -gamma.a / gamma.b
        if not any(path.constants.sign(end - edge) * side >= 0 for end in ends[side]):
            if not path.is_integer(expression(gamma.a) * path.t + expression(gamma.c)):
                raise NoExpansion("its terms change their sign")
            ends[side] = [edge]
    if not ends[1]:
        raise NoExpansion("its terms go on for ever below")
    return ends[1][0], next(iter(ends[-1]), None)


def _slope(path: Path, end: Expr) -> Scalar:
    line = path.linear(end.args[0] if isinstance(end, (sympy.floor, sympy.ceiling)) else end)
    if line is None:
        raise NoExpansion("its limits are not linear")
    return line[0]


def _peak(
    path: Path, k: Symbol, z: Scalar, gammas: Sequence[_GrowingGamma], low: Scalar, high: Scalar | None
) -> Scalar:
    """The one value of k/t at which neighbouring terms are equal in the limit."""
    known, index = path.constants, generator_of(k)
    if known.sign(z) <= 0:
        raise NoExpansion("its terms alternate")
    if sum(gamma.b * gamma.power for gamma in gammas):
        raise NoExpansion(
            f"its terms need a peak at a fixed share of the range, as at {k} = {path.n}/2, but their "
            f"factorials in {k} do not balance, which pushes the peak towards an end"
        )
    step = z * product((g.a + g.b * element(k)) ** (g.b * g.power) for g in gammas)
    equation = elements.sides(step - 1)[0]
    degrees = [len(by_powers(part, index)) - 1 for part, _ in elements.factors(equation)[1] if free_symbols(part)]
    if max(degrees, default=0) > 1 and free_symbols(equation) != {k}:
        raise NoExpansion("the place of its peak has no formula in the other letters; put in numbers for them")
    roots = laplace.real_roots(equation, index, known) if equation else []
    inside = [x for x in roots if known.sign(x - low) > 0 and (high is None or known.sign(high - x) > 0)]
    if len(inside) != 1:
        raise NoExpansion("its terms do not have one peak inside the range")
    return inside[0]


def _bernoulli_polynomial(degree: int, x: Scalar) -> Scalar:
    return laplace.value_at([math.comb(degree, j) * bernoulli(degree - j) for j in range(degree + 1)], x)


def _stirling(path: Path, gammas: Sequence[_GrowingGamma], peak: Scalar, count: int) -> tuple[Series, list[Series]]:
    """The series f and g₀, g₁, … of the module's formula, for the term divided by its leading part at the peak."""
    length, meter = 2 * count + 2, path.meter
    phases: list[tuple[Scalar, Series]] = []
    orders: list[list[tuple[Scalar, Series]]] = [[] for _ in range(count)]
    for a, b, c, power in gammas:
        size = a + b * peak
        logs = laplace.logarithm(laplace.padded([size, ONE * b], length), meter)
        phases.append((ONE * power, laplace.multiplied(logs, [size, ONE * b], meter)))
        orders[0].append((power * (c - quotient(1, 2)), logs))
        for j in range(1, count):
            weight = -power * _bernoulli_polynomial(j + 1, c) / (j * (j + 1) * (-size) ** j)
            orders[j].append((weight, laplace.exponential([-j * x for x in logs], meter)))
    logarithms = [laplace.combined(order, length) for order in orders]
    amplitudes = [laplace.exponential(logarithms[0], meter)]
    for j in range(1, count):
        parts = [(quotient(i, j), laplace.multiplied(logarithms[i], amplitudes[j - i], meter)) for i in range(1, j + 1)]
        amplitudes.append(laplace.combined(parts, length))
    return laplace.combined(phases, length), amplitudes


def _height(path: Path, gammas: Sequence[_GrowingGamma], peak: Scalar) -> Expansion:
    """The product of the leading parts of the gamma functions at the peak."""
    known, steps, logs = path.constants, path.steps, []
    for a, b, c, power in gammas:
        # The parts b·k·log(a + bα) add up to −k·log z, by the equation of the peak.
        log_size = known.log(a + b * peak)
        logs.append((steps * a + c - quotient(1, 2)) * (steps.log() + log_size) * power)
        logs.append((steps * -a + known.log(2 * element(sympy.pi)) / 2) * power)
    return path.arithmetic.total(logs).exp()


def of_sum(path: Path, term: Expr, limits: Limits) -> Expansion:
    """The expansion of the sum by Laplace's method; `NoExpansion` unless its terms have one peak inside its range."""
    k, low, high = limits
    (factor, summand), count, known = single_term(path, term, k), path.arithmetic.size, path.constants
    gammas = [_growing(path, gamma) for gamma in summand.gammas if gamma.slope]
    require_defined(path, summand, low, high)
    peak = _peak(path, k, summand.base, gammas, *_interval(path, gammas, low, high))
    f, amplitudes = _stirling(path, gammas, peak, count)
    if known.sign(f[2]) >= 0:
        raise NoExpansion("its terms are greatest at an end of the range")
    inverse, integrals, power = path.steps**-1, [], laplace.padded([ONE], len(f))
    for degree, c in enumerate(by_powers(summand.rational, summand.k)):
        if c:
            parts = [
                laplace.corrections(f, laplace.multiplied(g, power, path.meter), path.steps, count - j) * inverse**j
                for j, g in enumerate(amplitudes)
            ]
            integrals.append(path.arithmetic.total(parts) * path.expand(expression(c) * path.t**degree))
        power = laplace.multiplied(power, [peak, ONE], path.meter)
    outer = sympy.Mul(factor, *(sympy.gamma(expression(g.offset)) ** g.power for g in summand.gammas if not g.slope))
    width = (path.steps * (-element(sympy.pi) / f[2])) ** quotient(1, 2)
    return path.expand(outer) * _height(path, gammas, peak) * width * path.arithmetic.total(integrals)
