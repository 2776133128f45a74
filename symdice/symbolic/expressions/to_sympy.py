"""An element of the field as a short sympy expression.

A quotient of polynomials in symbols is factorised, and each factor is written in whichever is shortest: powers of p,
powers of 1 − p, or products of both. With other generators, such as 2ⁿ, it is a sum over their products.
"""

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul

from symdice.algebra.field import Element, Multivariate, Scalar, product, quotient
from symdice.algebra.scalars import Integer
from symdice.budget import require
from symdice.costs import TERM, capped, schoolbook
from symdice.symbolic.expressions.assumptions import means_chance, means_integer

_MOST_FACTORED_DEGREE = 100
_MOST_FACTORED_TERMS = 500
_MOST_REWRITING = 4_000_000  # terms, times the steps that touch them


class _Sum(NamedTuple):
    """coefficient · polynomial, in which variable 0 stands for 1 less the variables at `indices`."""

    coefficient: Scalar
    polynomial: Multivariate
    indices: tuple[int, ...]

    @property
    def length(self) -> float:
        return sum(1 + c.height_bits() / 16 for c in self.polynomial.coeffs())


def _length(powers: Sequence[tuple[_Sum, int]]) -> float:
    return sum(part.length for part, _ in powers)


def _rational(value: Scalar | Integer) -> Expr:
    assert not isinstance(value, Element)
    return sympy.Rational(int(value.numerator), int(value.denominator))


class _ElementWriter:
    def __init__(self, value: Element) -> None:
        self.ring = value.field.ring
        used, generators = value.used(), enumerate(value.field.generators, 1)
        self.names: list[Expr] = [sympy.S.One, *(g.name if index in used else sympy.S.One for index, g in generators)]
        self.chances = [name.is_Symbol and means_chance(name) for name in self.names]
        self.has_symbols = any(name.free_symbols for name in self.names)

    def _as_sum(self, polynomial: Multivariate, indices: tuple[int, ...] = ()) -> _Sum:
        """The polynomial made primitive, and positive where chances are small and other symbols large."""
        content = quotient(0, 1)
        for c in polynomial.coeffs():
            content = c.gcd(content)  # type: ignore[arg-type]
        _, leading = max(
            polynomial.terms(), key=lambda term: [-e if s else e for e, s in zip(term[0], self.chances)][1:]
        )
        content = content if leading > 0 else -content
        return _Sum(content, polynomial / content, indices)  # type: ignore[operator]

    def _shortest_sum(self, polynomial: Multivariate) -> _Sum:
        """The shortest sum for a polynomial: as it is, in powers of 1 − p, or in products of p and 1 − p."""
        as_given = self._as_sum(polynomial)
        used = tuple(index for index, degree in enumerate(polynomial.degrees()) if degree > 0)
        indices = tuple(index for index in used if self.chances[index]) or used[: len(used) == 1]
        if len(polynomial) < 4 or not indices or not _may_be_chance(self.names[indices[0]]):
            return as_given
        degree = int(max(sum(exponents[index] for index in indices) for exponents in polynomial.monoms()))
        if degree ** (len(indices) + 1) > _MOST_REWRITING:
            return as_given
        forms = [self._in_products(polynomial, indices, degree + more) for more in (0, 1)]
        if len(indices) == 1:
            [index], variables = indices, list(self.ring.gens())
            at_one = polynomial.subs({index: 1})
            forms.insert(0, polynomial.compose(*variables[:index], 1 - variables[0], *variables[index + 1 :]))
            forms.append(self._in_products(polynomial - at_one, indices, degree) + at_one)
        rewritten = min((self._as_sum(form, indices) for form in forms), key=lambda part: part.length)
        return rewritten if rewritten.length + 1 < as_given.length else as_given

    def _in_products(self, polynomial: Multivariate, indices: tuple[int, ...], degree: int) -> Multivariate:
        """Σ c·pᵏ as Σ c·pᵏ·(p + q)^(degree − k), with variable 0 for q; likewise for several chances."""
        by_degree: list[dict[tuple[int, ...], Scalar]] = [{} for _ in range(degree + 1)]
        for exponents, c in polynomial.terms():
            by_degree[sum(exponents[index] for index in indices)][exponents] = c
        one, homogeneous = sum(map(self.ring.gen, indices), self.ring.gen(0)), self.ring.constant(0)
        for terms in by_degree:
            homogeneous = homogeneous * one + self.ring.from_dict(terms)  # type: ignore[arg-type]
        return homogeneous

    def _factors(self, polynomial: Multivariate) -> tuple[Scalar, list[tuple[_Sum, int]]]:
        """A constant and powers of sums that multiply to the polynomial, factorised unless a sum is much shorter."""
        monomial = polynomial.term_content()
        powers = [(self._as_sum(self.ring.gen(i)), int(n)) for i, n in enumerate(monomial.degrees()) if n]
        rest = polynomial / monomial
        if rest.is_constant():
            return rest.leading_coefficient(), powers
        small = rest.total_degree() <= _MOST_FACTORED_DEGREE and len(rest) <= _MOST_FACTORED_TERMS
        coefficient, parts = rest.factor() if small else rest.factor_squarefree()
        sums = [(self._shortest_sum(part), int(n)) for part, n in parts]
        options = [(coefficient * product(part.coefficient**n for part, n in sums), powers + sums)]
        if _length(sums) > 5:  # a product is preferred unless a sum is much shorter
            for kept, unfactored in [(powers, rest)] * (len(sums) > 1) + [([], polynomial)] * bool(powers):
                part = self._shortest_sum(unfactored)
                options += [(part.coefficient, [*kept, (part, 1)])] * (part.length + 3 < _length(sums))
        return min(options, key=lambda option: _length(option[1]))

    def _written(self, part: _Sum) -> Expr:
        require("writing out this formula", len(part.polynomial) * TERM)
        names = [1 - Add(*(self.names[index] for index in part.indices)), *self.names[1:]]
        return Add(
            *(
                Mul(_rational(c), *(name ** int(e) for name, e in zip(names, exponents) if e))
                for exponents, c in part.polynomial.terms()
            )
        )

    def in_symbols(self, numerator: Multivariate, denominator: Multivariate) -> Expr:
        """A quotient of two polynomials in symbols, cancelled and factorised."""
        common = numerator.gcd(denominator)
        (above, numerator_factors), (below, denominator_factors) = (
            self._factors(numerator / common),
            self._factors(denominator / common),
        )
        coefficient = _rational(above / below)
        factors = [(self._written(part), n) for part, n in numerator_factors] + [
            (self._written(part), -n) for part, n in denominator_factors
        ]
        mixed = [i for i, (base, n) in enumerate(factors) if n % 2 and _may_be_negated(base)]
        if coefficient < 0 and mixed:  # a·(1 − a) reads better than −a·(a − 1)
            index = max(mixed, key=lambda i: (bool(factors[i][0].as_coeff_Add()[0] < 0), factors[i][0].count_ops()))
            coefficient, factors[index] = -coefficient, (-factors[index][0], factors[index][1])
        return Mul(coefficient, *(base**n for base, n in factors))

    def _groups(self, polynomial: Multivariate) -> dict[tuple[int, ...], Multivariate]:
        """A map from the exponents of the generators that are no symbols to the polynomial in symbols beside them."""
        symbolic = [name.is_Symbol or (self.has_symbols and name.is_number) for name in self.names]
        groups: dict[tuple[int, ...], Multivariate] = {}
        for exponents, c in polynomial.terms():
            others = tuple(0 if is_symbolic else int(e) for e, is_symbolic in zip(exponents, symbolic))
            term = self.ring.from_dict({tuple(e - other for e, other in zip(exponents, others)): c})
            groups[others] = groups[others] + term if others in groups else term
        require("writing out this formula", len(groups) * 5 * TERM)
        return groups

    def _product(self, exponents: Sequence[int]) -> Expr:
        """The product of the generators to these exponents, with like powers of numbers joined, as in (5/6)ⁿ."""
        bases: dict[Expr, Expr] = {}
        factors = []
        for name, e in zip(self.names, exponents):
            if e and name.is_Pow and name.base.is_Rational and name.free_symbols and (name.base > 0 or e == 1):
                bits = capped(abs(int(e))) * max(abs(name.base.p), name.base.q).bit_length()
                require("the base of this power", schoolbook(bits), bits / 8)
                bases[name.exp] = bases.get(name.exp, sympy.S.One) * name.base**e
            elif e:
                factors.append(name**e)
        return Mul(*factors, *(base**exponent for exponent, base in bases.items()))

    def quotient(self, numerator: Multivariate, denominator: Multivariate) -> Expr:
        """A quotient of two polynomials in any generators, as a sum over the products of those that are no symbols."""
        below = self._groups(denominator)
        if len(below) > 1:
            one = self.ring.constant(1)
            return self.quotient(numerator, one) / self.quotient(denominator, one)
        [(lower, symbolic)] = below.items()
        return Add(
            *(
                self._product([e - f for e, f in zip(exponents, lower)]) * self.in_symbols(polynomial, symbolic)
                for exponents, polynomial in self._groups(numerator).items()
            )
        )


def _may_be_chance(name: Expr) -> bool:
    return bool(name.is_Symbol) and not means_integer(name)


def _may_be_negated(value: Expr) -> bool:
    """Whether the value reads as well negated: it has terms of both signs, and is not the chance 1 − p."""
    if (1 - value).is_Symbol and means_chance(1 - value):
        return False
    return len({term.as_coeff_Mul()[0] < 0 for term in Add.make_args(value)}) > 1


def written(value: Scalar | Integer) -> Expr:
    if not isinstance(value, Element):
        return _rational(value)
    writer = _ElementWriter(value)
    if all(writer.names[index].is_Symbol for index in value.used()):
        return writer.in_symbols(value.numerator, value.denominator)
    return writer.quotient(value.numerator, value.denominator)
