"""Stirling's series for log x!, and the Euler–Maclaurin series for Σ k⁻ˢ, at an argument that tends to +∞.

The error of each is of the order of the first term left out (de Bruijn, Asymptotic Methods in Analysis, chapter 3).
"""

import itertools
import math
from collections.abc import Iterator

import sympy
from sympy import Expr

from symdice.algebra.field import Scalar, product, quotient
from symdice.symbolic.asymptotics.truncated_series import Expansion
from symdice.symbolic.expressions.from_sympy import element


def bernoulli(k: int) -> Scalar:
    """The Bernoulli number Bₖ, with B₁ = −1/2."""
    return quotient(-1, 2) if k == 1 else element(sympy.bernoulli(k))


def log_factorial(x: Expansion) -> Expansion:
    """log x! = (x + 1/2)·log x − x + log(2π)/2 + Σ Bₖ/(k·(k − 1)·x^(k − 1)), over the even k ≥ 2."""
    inverse, constant = x**-1, x.constants.log(2 * element(sympy.pi)) / 2
    series = (bernoulli(k) / (k * (k - 1)) for k in itertools.count(2, 2))
    return (x + quotient(1, 2)) * x.log() - x + constant + (inverse**2).in_series(series) * inverse


def harmonic(x: Expansion, order: Expr) -> Expansion:
    """The expansion of Σ k⁻ˢ for k from 1 to x, where s = `order` does not depend on n."""
    s, inverse = x.constants.read(order), x**-1

    def series() -> Iterator[Scalar]:
        for k in itertools.count(2, 2):
            yield -bernoulli(k) / math.factorial(k) * product(s + j for j in range(k - 1))

    def ends(count: int | None = None) -> Expansion:
        return ((inverse**2).in_series(series(), count) * inverse + quotient(1, 2)) * x**-s

    if order.free_symbols and x.constants.proves(order, "<="):
        # Where the constant stands among the powers depends on the symbols, so the series stops above it.
        counts = itertools.takewhile(lambda j: x.constants.proves(order + 2 * j + 1, "<="), range(x.arithmetic.size))
        count = max(counts, default=None)
        return x ** (1 - s) * (1 / (1 - s)) + ((x**-s).as_error() if count is None else ends(count))
    if s == 1:
        return x.log() + element(sympy.EulerGamma) + ends()
    x.constants.require_nonzero(1 - s)
    return x ** (1 - s) * (1 / (1 - s)) + x.constants.read(sympy.zeta(order)) + ends()
