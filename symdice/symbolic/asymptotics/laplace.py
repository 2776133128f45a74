"""Laplace's method: ∫ g(t)·exp(n·f(t)) dt about a point where f′ = 0, and the roots at which that happens.

With f(t) = f(0) + f″·t²/2·u(t), the term in n⁻ʲ is (2j − 1)!!·(−f″)⁻ʲ·[t²ʲ] g·u^(−j − 1/2) times the Gaussian integral.
This is Perron's formula (Wong, Asymptotic Approximations of Integrals, chapter II). Where g has a pole it gives
Hadamard's finite part. A power series is the list of its first coefficients, over any field.
"""

import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import sympy

from symdice.algebra import balls, elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ONE, ZERO, Element, Generator, Scalar, Weight, bits_of, quotient, total
from symdice.budget import Meter, require
from symdice.costs import CALL, capped
from symdice.symbolic.asymptotics.leading_constants import Constants
from symdice.symbolic.asymptotics.truncated_series import Expansion
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element

Series: TypeAlias = Sequence[Scalar]


def _convolved(a: Series, b: Series, k: int, meter: Meter) -> Scalar:
    """The k-th coefficient of the product of two series."""
    result = total(a[j] * b[k - j] for j in range(max(k - len(b) + 1, 0), min(k + 1, len(a))))
    degree = max((len(g.minimal) for g in elements.generators(result)), default=0)
    meter.charge((k + 1) * (2 + (bits_of(result) / 50) * (1 + degree / 4)) * CALL)
    return result


def multiplied(a: Series, b: Series, meter: Meter) -> Series:
    """The product of two series, to the length of the first."""
    return [_convolved(a, b, k, meter) for k in range(len(a))]


def logarithm(a: Series, meter: Meter) -> Series:
    """The series log(a/a(0))."""
    inverse, slopes = 1 / a[0], [ZERO]
    for k in range(1, len(a)):
        slopes.append((k * a[k] - _convolved(slopes, a, k, meter)) * inverse)
    return [c / max(k, 1) for k, c in enumerate(slopes)]


def exponential(a: Series, meter: Meter) -> Series:
    """The series exp(a − a(0))."""
    slopes, result = [k * c for k, c in enumerate(a)], [ONE]
    for k in range(1, len(a)):
        result.append(_convolved(result, slopes, k, meter) / k)
    return result


def reciprocal(a: Series, meter: Meter) -> Series:
    """The series a(0)/a."""
    return exponential([-c for c in logarithm(a, meter)], meter)


def combined(parts: Sequence[tuple[Weight, Series]], length: int) -> Series:
    """The linear combination Σ c·series over these pairs, to this length."""
    return [total(c * series[k] for c, series in parts) for k in range(length)]


def padded(a: Series, length: int) -> Series:
    return [*a[:length], *[ZERO] * (length - len(a))]


def value_at(polynomial: Series, x: Scalar) -> Scalar:
    result = ZERO
    for c in reversed(polynomial):
        result = result * x + c
    return result


def corrections(f: Series, g: Series, n: Expansion, count: int, pole: int = 0) -> Expansion:
    """The integral of g(t)·exp(n·f(t))/t^pole, divided by the Gaussian integral, to `count` terms.

    The series f and g must have 2·count + 2 coefficients.
    """
    meter, first = n.arithmetic.meter, -(pole // 2)
    shape, spread = logarithm(f[2:], meter), -1 / (2 * f[2])

    def term(j: int) -> Scalar:
        power = exponential([c * quotient(-2 * j - 1, 2) for c in shape[: 2 * j + pole + 1]], meter)
        moment = quotient(math.prod(range(1, 2 * j, 2)), math.prod(range(-1, 2 * j, -2)))
        return moment * spread**j * _convolved(g, power, 2 * j + pole, meter)

    return (n**-1).in_series(map(term, range(first, first + count)), count) * n**-first


def real_roots(polynomial: Scalar, x: Generator, constants: Constants) -> Iterator[Scalar]:
    """The real roots of a polynomial in x, the simplest first.

    If it has other symbols, only the roots of its linear and quadratic factors are given.
    """
    require("the roots of this polynomial", (capped(elements.degree(polynomial)) / 100) ** 4)
    factors = [by_powers(part, x) for part, times in elements.factors(polynomial)[1] if times > 0]
    for factor in sorted(factors, key=len):
        if len(factor) == 2:
            yield -factor[0] / factor[1]
        elif len(factor) == 3:
            c, b, a = factor
            if constants.known_sign(discriminant := b * b - 4 * a * c) == 1:
                # One generator for the entire root keeps the arithmetic in a field of degree 2.
                read = constants.read if isinstance(discriminant, Element) else element
                root = read(sympy.sqrt(expression(discriminant)))
                yield from (constants.normal((side * root - b) / (2 * a)) for side in (1, -1))
        elif len(factor) > 3 and not any(isinstance(c, Element) for c in factor):
            equation = sympy.Poly([expression(c) for c in reversed(factor)], sympy.Symbol("x"))
            with balls.precision(64):
                count = len(balls.real_roots(factor))  # type: ignore[arg-type]
            yield from (constants.read(sympy.CRootOf(equation, index)) for index in reversed(range(count)))
