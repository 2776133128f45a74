"""The tail of an infinite sum, whose other letters have values.

Its term is taken apart into hypergeometric ones. A part that is not, such as H(k) or a floor, gives way to a
hypergeometric bound on its size.
"""

import itertools
import math
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import NoReturn, cast

import sympy
from sympy import Expr, Symbol

from symdice.algebra import balls
from symdice.algebra.balls import Exact, Value
from symdice.algebra.tail_bounds import INDEX, ONE, Diverges, Poly, Tail, TooEarly, merged
from symdice.arguments import brief
from symdice.budget import Meter
from symdice.costs import CALL
from symdice.errors import SymdiceError
from symdice.symbolic.expressions.function_table import factorial_argument, gamma_factors

_MOST_PARTS = 500
_MOST_DEGREE = 300


class Unevaluable(SymdiceError):
    """A value that may exist, but for which there is no method that is sure to be right."""

    seconds = 0.0  # the estimate of a long attempt that came to nothing


def _product_of(polynomials: Iterable[Poly]) -> Poly:
    return reduce(operator.mul, polynomials, ONE)


class Tails:
    """`at` gives the value of an expression where the index is `start`."""

    def __init__(self, index: Symbol, start: int, at: Callable[[Expr], Value], meter: Meter) -> None:
        self.index, self.start, self.at, self.meter = index, start, at, meter

    def total(self, term: Expr) -> Value:
        result: Value = 0
        diverging = []
        for tail in self._of(term):
            self.meter.charge((20 if tail.numerator == tail.denominator else 200) * CALL)
            try:
                result = tail.total() + result
            except Diverges as divergence:
                diverging.append((tail, divergence))
        if len(diverging) > 1 or any(tail.loose for tail, _ in diverging):
            self._refuse(term)
        if diverging:
            raise diverging[0][1]
        return result

    def _refuse(self, node: Expr) -> NoReturn:
        raise Unevaluable(f"there is no sure bound on {brief(node)} in an infinite sum; give a finite one")

    def _rational(self, node: Expr) -> tuple[Poly, Poly] | None:
        """The numerator and denominator, if it is a rational function of the index over ℚ."""
        if not node.has_free(self.index):
            return (ONE * cast(Exact, value), ONE) if balls.is_exact(value := self.at(node)) else None
        if node.is_Symbol:
            return INDEX, ONE
        if isinstance(node, sympy.binomial):
            return self._binomial(*map(self._polynomial, node.args))
        if node.is_Pow:
            n = None if node.exp.has_free(self.index) else self.at(node.exp)
            if not isinstance(n, int) or abs(n) > _MOST_DEGREE or (base := self._rational(node.base)) is None:
                return None
            return (base[0] ** n, base[1] ** n) if n >= 0 else (base[1] ** -n, base[0] ** -n)
        if not (node.is_Add or node.is_Mul) or None in (parts := list(map(self._rational, node.args))):
            return None
        top, bottom = ONE * node.is_Mul, ONE
        for above, below in cast("list[tuple[Poly, Poly]]", parts):
            top, bottom = top * above if node.is_Mul else top * below + above * bottom, bottom * below
        return top, bottom

    def _binomial(self, top: Poly | None, bottom: Poly | None) -> tuple[Poly, Poly] | None:
        if top is None or bottom is None:
            return None
        for chosen in [bottom, top - bottom] if min(bottom(self.start), bottom[1]) >= 0 else [bottom]:
            if chosen.degree() < 1 and chosen[0].q == 1 and 0 <= (k := int(chosen[0])) < _MOST_DEGREE:
                return _product_of(top - j for j in range(k)), ONE * math.factorial(k)
        return None

    def _polynomial(self, node: Expr) -> Poly | None:
        sides = self._rational(node)
        return sides[0] / sides[1][0] if sides and sides[1].degree() == 0 else None

    def _line(self, node: Expr, *, whole: bool = False) -> Poly:
        line = self._polynomial(node)
        if line is None or line.degree() > 1 or (whole and (line[1].q != 1 or abs(line[1]) > _MOST_DEGREE)):
            self._refuse(node)
        return line

    def _of(self, node: Expr) -> list[Tail]:
        if not node.has_free(self.index):
            return [Tail(self.start, self.at(node))]
        if (sides := self._rational(node)) is not None:
            return [Tail(self.start, 1, weight=sides[1]).reciprocal()._replace(weight=sides[0])]
        if node.is_Add:
            return merged([tail for part in node.args for tail in self._of(part)])
        if node.is_Mul:
            return reduce(self._product, map(self._of, node.args))
        if node.is_Pow or isinstance(node, sympy.exp):
            return self._power(node, *node.as_base_exp()) if not node.is_Pow else self._power(node, *node.args)
        if (gammas := gamma_factors(node)) is not None:
            return [self._gammas(node, gammas)]
        if isinstance(node, (sympy.fibonacci, sympy.lucas)) and len(node.args) == 1:
            root, line = balls.function("sqrt", 5), self._line(node.args[0], whole=True)
            scales: tuple[Value, ...] = (root / 5, -root / 5) if isinstance(node, sympy.fibonacci) else (1, 1)
            return [
                Tail(self.start, scale * balls.power(base, self.at(node.args[0])), balls.power(base, int(line[1])))
                for scale, base in zip(scales, ((1 + root) / 2, (1 - root) / 2))
            ]
        return self._bounds(node)

    def _product(self, left: list[Tail], right: list[Tail]) -> list[Tail]:
        self.meter.charge(len(left) * len(right) * 40 * CALL)
        if len(left) * len(right) > _MOST_PARTS:
            raise Unevaluable("the term of this infinite sum has too many parts")
        return merged([a.times(b) for a, b in itertools.product(left, right)])

    def _power(self, node: Expr, base: Expr, exponent: Expr) -> list[Tail]:
        if not base.has_free(self.index):
            return [Tail(self.start, self.at(node), balls.power(self.at(base), balls.simple(self._line(exponent)[1])))]
        if exponent.has_free(self.index):
            self._refuse(node)
        if not isinstance(n := self.at(exponent), int):
            return [self._growing(node, self._line(base), n)]
        if n < 0 and (argument := factorial_argument(base)) is not None:  # which is 0 at a pole of the factorial
            return [self._gammas(node, [(argument + 1, -1)] * -n)]
        tails = self._of(base)
        if abs(n) > _MOST_DEGREE or (n < 0 and (len(tails) != 1 or tails[0].loose)):
            self._refuse(node)
        return reduce(self._product, [tails if n > 0 else [tails[0].reciprocal()]] * abs(n), [Tail(self.start, 1)])

    def _gammas(self, node: Expr, gammas: list[tuple[Expr, int]]) -> Tail:
        """The tail of a node that is ∏ Γ(argument)^±1 over these pairs."""
        tail = Tail(self.start, self.at(node))
        for argument, power in (pair for pair in gammas if pair[0].has_free(self.index)):
            line = self._line(argument, whole=True) - 1
            if (slope := int(line[1])) * line(self.start) < abs(slope):  # it has yet to pass the poles
                raise TooEarly
            steps = _product_of(line + j for j in range(min(slope, 0) + 1, max(slope, 0) + 1))
            tail = tail.with_ratio(*((steps, ONE) if slope * power > 0 else (ONE, steps)))
        return tail

    def _growing(self, node: Expr, line: Poly, power: Value) -> Tail:
        """A bound on something that grows by at most (1 + 1/u)^power a step, where u = line/slope."""
        if line[1] <= 0:
            self._refuse(node)
        u, above = line / line[1], cast(Exact, balls.quotient(balls.floor(power * 1000) + 1, 1000))
        if u(self.start) - 1 <= max(above, -above):
            raise TooEarly
        ratio = (u, u - above) if above > 0 else (u + 1, u + 1 - above)  # 1/(u + 1) ≤ log(1 + 1/u) ≤ 1/u
        return Tail(self.start, self.at(node), loose=True).with_ratio(*ratio)

    def _bounds(self, node: Expr) -> list[Tail]:
        unit = [Tail(self.start, 1, loose=True)]
        if isinstance(node, (sympy.harmonic, sympy.log)) and len(node.args) == 1:
            line = self._line(node.args[0])
            if line(self.start) < 3:
                raise TooEarly
            return [self._growing(node, line, balls.reciprocal(self.at(node)))]  # both rise by at most log(1 + 1/u)
        if isinstance(node, sympy.KroneckerDelta):
            return unit
        if isinstance(node, (sympy.sin, sympy.cos)) and self._is_real(node.args[0]):
            return unit
        if isinstance(node, (sympy.floor, sympy.ceiling)) and self._is_real(node.args[0]):
            return self._of(node.args[0]) + unit
        if not isinstance(node, (sympy.Piecewise, sympy.Mod, sympy.Abs, sympy.Min, sympy.Max)):
            self._refuse(node)
        parts = [piece.expr for piece in node.args] if isinstance(node, sympy.Piecewise) else node.args
        parts = parts[1:] if isinstance(node, sympy.Mod) else parts
        return [tail._replace(loose=True) for part in parts for tail in self._of(part)]

    def _is_real(self, node: Expr) -> bool:
        return self._rational(node) is not None or self._rational(node / sympy.pi) is not None
