"""A hypergeometric term of a sum, taken apart into gamma functions of linear arguments."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.field import ONE, Scalar
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.harmonic_sums import rational_in
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.expressions.elementary import expression


class NotHypergeometric(Exception):
    """A term of another form."""


class Gamma(NamedTuple):
    """Γ(a·t + b·k + c)^power"""

    a: Scalar
    b: int
    c: Scalar
    power: int

    def at(self, t: Expr, k: Expr) -> Expr:
        return expression(self.a) * t + self.b * k + expression(self.c)


def _arguments(node: Expr) -> Iterator[tuple[Expr, int]]:
    """Those of the gamma functions of which it is made, with their powers."""
    if isinstance(node, sympy.binomial):
        top, bottom = node.args
        yield from ((top + 1, 1), (bottom + 1, -1), (top - bottom + 1, -1))
    elif isinstance(node, sympy.catalan):
        yield from ((2 * node.args[0] + 1, 1), (node.args[0] + 1, -1), (node.args[0] + 2, -1))
    elif isinstance(node, (sympy.factorial, sympy.gamma)):
        yield node.args[0] + int(isinstance(node, sympy.factorial)), 1
    else:
        raise NotHypergeometric


class Summand:
    """outer·polynomial·ratioᵏ·∏ gammas"""

    def __init__(self, path: Path, term: Expr, k: Symbol) -> None:
        self.path, self.k = path, k
        self.gammas: list[Gamma] = []
        self.outer, self.ratio, rational = sympy.S.One, ONE, ONE
        for factor in sympy.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if not factor.has(k):
                self.outer *= factor
            elif (value := rational_in(factor, k)) is not None:
                rational *= value
            elif exponent.is_Integer:
                self.gammas += [self._gamma(x, power * int(exponent)) for x, power in _arguments(base)]
            elif not base.has(k, path.t) and not (slope := exponent.diff(k)).has(k, path.t):
                self.outer *= base ** exponent.subs(k, 0)
                self.ratio *= path.constants.read(base**slope)
            else:
                raise NotHypergeometric
        self.polynomial, bottom = elements.sides(rational)
        for part, times in elements.factors(bottom)[1]:
            if (x := expression(part)).has(k):
                self.gammas += [self._gamma(x, times), self._gamma(x + 1, -times)]
                bottom /= part**times
        self.outer /= expression(bottom)

    def _gamma(self, argument: Expr, power: int) -> Gamma:
        slope = argument.diff(self.k)
        if not slope.is_Integer or (line := self.path.linear(argument - slope * self.k)) is None:
            raise NotHypergeometric
        return Gamma(line[0], int(slope), line[1], power)

    def require_defined(self, low: Expr, high: Expr) -> None:
        for gamma in (gamma for gamma in self.gammas if gamma.power > 0 and gamma.b):
            end = low if gamma.b > 0 else high
            if end.is_infinite or self.path.sign(gamma.at(self.path.t, end)) <= 0:
                raise NoExpansion("a factorial in its terms has a negative argument, or a denominator is 0")
