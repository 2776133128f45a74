"""A bound, read off its shape, on the recurrence that an expression in an integer n satisfies.

Σ pᵢ(n)·bᵢⁿ with nonzero bases bᵢ satisfies a recurrence of order Σ (deg pᵢ + 1), so if it vanishes at that many
consecutive integers it vanishes at all. A spectrum maps each base that could occur to the greatest degree that it could
have; sums, products and finite sums of such expressions are again such. Cases, absolute values and binomials are such
between breakpoints, which are collected on the way. A bound that is too large costs time, never soundness.
"""

import math
from fractions import Fraction
from typing import Any, TypeAlias

import sympy

from symdice.symbolic.evaluation import last_nonzero

Base: TypeAlias = tuple[Any, Fraction]  # size · e^(2πi·turn)
Spectrum: TypeAlias = dict[Base, int]

MOST_ORDER = 1500
_ONE: Base = (sympy.S.One, Fraction(0))
_CONSTANT: Spectrum = {_ONE: 0}


class Unknown(Exception):
    """The expression is not of a shape that this argument covers."""


def order(spectrum: Spectrum) -> int:
    return sum(degree + 1 for degree in spectrum.values())


def _union(*spectra: Spectrum) -> Spectrum:
    result: Spectrum = {}
    for spectrum in spectra:
        for base, degree in spectrum.items():
            result[base] = max(degree, result.get(base, 0))
    if order(result) > MOST_ORDER:
        raise Unknown
    return result


def _product(a: Spectrum, b: Spectrum) -> Spectrum:
    if len(a) * len(b) > 20 * MOST_ORDER:
        raise Unknown
    return _union(*({(x * y, (s + t) % 1): i + j} for (x, s), i in a.items() for (y, t), j in b.items()))


def _power(spectrum: Spectrum, exponent: Any) -> Spectrum:
    if exponent > MOST_ORDER:
        raise Unknown
    result = _CONSTANT
    for _ in range(exponent):
        result = _product(result, spectrum)
    return result


def _periodic(period: int) -> Spectrum:
    if period > MOST_ORDER:
        raise Unknown
    return {(sympy.S.One, Fraction(j, period)): 0 for j in range(period)}


class Shape:
    """Reads spectra in the variable n, and gathers in `breaks` the integers next to which the shape may change."""

    def __init__(self, n: Any) -> None:
        self.n = n
        self.breaks: set[int] = set()

    def _polynomial(self, node: Any) -> Any:
        if node.free_symbols - {self.n} or not node.is_polynomial(self.n):
            raise Unknown
        polynomial = sympy.Poly(node, self.n)
        if not all(c.is_Rational for c in polynomial.all_coeffs()):
            raise Unknown
        return polynomial

    def _slope(self, node: Any) -> Any:
        slope = sympy.expand(node).diff(self.n) if node.is_polynomial(self.n) else self.n
        if slope.has(self.n):
            raise Unknown
        return slope

    def _sign_changes(self, node: Any) -> None:
        """Add breaks so that the sign of the expression is constant between them."""
        for choice in node.atoms(sympy.Min, sympy.Max, sympy.Abs):
            self.spectrum(choice)
            for option in (choice.args[0], -choice.args[0]) if isinstance(choice, sympy.Abs) else choice.args:
                self._sign_changes(node.xreplace({choice: option}))
            return
        steps = node.atoms(sympy.floor, sympy.ceiling)
        if len(steps) == 1:
            # With one rounded line as its only dependence on n, it is a polynomial in that line's value.
            [step], value = steps, sympy.Dummy(integer=True)
            inner = Shape(value)
            inner._sign_changes(node.xreplace({step: value}))
            self._slope(step.args[0])
            for level in {b + shift for b in inner.breaks for shift in (-1, 0, 1)}:
                self._sign_changes(step.args[0] - level)
            return
        polynomial = self._polynomial(node)
        if polynomial.degree() == 1:
            root = -polynomial.nth(0) / polynomial.nth(1)
            self.breaks |= {math.floor(root), math.ceil(root)}
        elif polynomial.degree() > 1:
            for (low, high), _ in polynomial.intervals(eps=sympy.S.Half):
                self.breaks |= set(range(math.floor(low), math.ceil(high) + 1))

    def _period(self, node: Any) -> int:
        """The period of Mod(line, number), or of a rounded line less that line."""
        slope = self._slope(node.args[0] / (node.args[1] if isinstance(node, sympy.Mod) else 1))
        if not slope.is_Rational or (isinstance(node, sympy.Mod) and not node.args[1].is_Rational):
            raise Unknown
        return int(slope.q)

    def _condition(self, condition: Any) -> Spectrum:
        """The spectrum of a condition's indicator."""
        period = 1
        for relation in condition.atoms(sympy.core.relational.Relational):
            difference = relation.lhs - relation.rhs
            remainders = difference.atoms(sympy.Mod)
            if difference.xreplace({r: sympy.Dummy() for r in remainders}).has(self.n):
                self._sign_changes(difference)
            else:
                period = math.lcm(period, *map(self._period, remainders))
        if condition.xreplace({r: sympy.Dummy() for r in condition.atoms(sympy.core.relational.Relational)}).has(
            self.n
        ):
            raise Unknown
        return _periodic(period)

    def spectrum(self, node: Any) -> Spectrum:
        if self.n not in node.free_symbols:
            return _CONSTANT
        if node == self.n:
            return {_ONE: 1}
        if node.is_Add:
            return _union(*map(self.spectrum, node.args))
        if node.is_Mul:
            result = _CONSTANT
            for factor in node.args:
                result = _product(result, self.spectrum(factor))
            return result
        if node.is_Pow:
            return self._of_power(*node.args)
        if isinstance(node, sympy.Piecewise):
            result = _union(*(self.spectrum(value) for value, _ in node.args))
            for _, condition in node.args:
                result = _product(result, self._condition(condition))
            return result
        if isinstance(node, (sympy.Abs, sympy.sign, sympy.Heaviside)):
            self._sign_changes(node.args[0])
            return _union(_CONSTANT, self.spectrum(node.args[0]))
        if isinstance(node, (sympy.Min, sympy.Max, sympy.KroneckerDelta)):
            for place, first in enumerate(node.args):
                for second in node.args[:place]:
                    self._sign_changes(first - second)
            return _union(_CONSTANT, *map(self.spectrum, node.args))
        if isinstance(node, (sympy.floor, sympy.ceiling, sympy.Mod)):
            return _union(_periodic(self._period(node)), {_ONE: 1})
        if isinstance(node, (sympy.cos, sympy.sin)):
            slope = self._slope(node.args[0])
            if (turn := slope / 2 / sympy.pi).is_Rational:
                return {(sympy.S.One, Fraction(int(sign * turn.p), int(turn.q)) % 1): 0 for sign in (1, -1)}
            return {(sympy.exp(sign * sympy.I * slope), Fraction(0)): 0 for sign in (1, -1)}
        if isinstance(node, (sympy.fibonacci, sympy.lucas)) and len(node.args) == 1:
            return _union(*(self._of_power((1 + sign * sympy.sqrt(5)) / 2, node.args[0]) for sign in (1, -1)))
        if isinstance(node, sympy.binomial):
            return self._of_binomial(*node.args)
        if isinstance(node, sympy.Sum):
            return self._of_sum(node)
        if isinstance(node, sympy.RootSum) and not node.poly.has(self.n):
            names = (
                sympy.Symbol(f"root {i} of {node.poly.all_coeffs()}", nonzero=True) for i in range(node.poly.degree())
            )
            return _union(*(self.spectrum(node.fun(root)) for root in names))
        raise Unknown

    def _of_power(self, base: Any, exponent: Any) -> Spectrum:
        if exponent.is_Integer and exponent > 0:
            return _power(self.spectrum(base), exponent)
        if base.has(self.n):
            raise Unknown
        if base.is_zero:
            self._sign_changes(exponent)
        period = math.lcm(*map(self._period, exponent.atoms(sympy.floor, sympy.ceiling)))
        slope = self._slope(exponent.replace(sympy.floor, sympy.Id).replace(sympy.ceiling, sympy.Id))
        for step in exponent.atoms(sympy.floor, sympy.ceiling):
            rounded = sympy.Dummy()
            if not exponent.xreplace({step: rounded}).diff(rounded).is_Rational:
                raise Unknown
        if base.is_zero:
            return _CONSTANT
        if base.is_negative and slope.is_Integer:
            return _product({((-base) ** slope, Fraction(int(slope) % 2, 2)): 0}, _periodic(period))
        return _product({(base**slope, Fraction(0)): 0}, _periodic(period))

    def _of_binomial(self, top: Any, bottom: Any) -> Spectrum:
        if bottom.is_Integer:
            return _power(self.spectrum(top), max(bottom, 0))
        if not (top.is_integer and bottom.is_integer):
            raise Unknown
        difference = sympy.expand(top - bottom)
        if not (difference.is_Integer or (top.is_Integer and 0 <= top <= MOST_ORDER)):
            raise Unknown
        for edge in (top, bottom, difference):
            self._sign_changes(edge)
        if top.is_Integer:  # zero but for bottom in 0 … top
            for level in range(top + 1):
                self._sign_changes(bottom - level)
            return _CONSTANT
        return _union(_CONSTANT, _power(self.spectrum(top), max(difference, 0)))

    def _of_sum(self, node: Any) -> Spectrum:
        *inner, (index, low, high) = node.limits
        term = sympy.Sum(node.function, *inner) if inner else node.function
        last = last_nonzero(node.function, index, {})
        if last is not None and last <= MOST_ORDER:  # between breaks, a fixed selection of the terms 0 … last
            for limit in (low, high):
                for level in range(-1, last + 2):
                    self._sign_changes(limit - level)
            return _union(_CONSTANT, *(self.spectrum(term.subs(index, k)) for k in range(last + 1)))
        if not (low.has(self.n) or high.has(self.n)):
            if not (low.is_Integer and high.is_Integer and 0 <= high - low <= MOST_ORDER):
                raise Unknown
            return _union(*(self.spectrum(term.subs(index, k)) for k in range(low, high + 1)))
        # Σ p(k)·bᵏ up to a line in n is q(n)·b^line and a constant, where q's degree is at most one more than p's.
        within = Shape(index)
        bases, outer = within.spectrum(term), self.spectrum(term)
        if within.breaks or any(size.has(self.n) for size, _ in bases) or any(size.has(index) for size, _ in outer):
            raise Unknown
        ends = dict(_CONSTANT)
        for limit in (low, high):
            if not (slope := self._slope(limit)).is_Integer or not limit.is_integer:
                raise Unknown
            ends = _union(ends, *({(x**slope, t * int(slope) % 1): degree + 1} for (x, t), degree in bases.items()))
        return _product(outer, ends)
