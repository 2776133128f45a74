"""An element of the field as a short sympy expression.

A quotient of polynomials in letters is factorised, and each factor is written in whichever is shortest: powers of p,
powers of 1 − p, or products of both. With other generators, such as 2ⁿ, it is a sum over their products.
"""

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul

from symdice.algebra.field import Element, Multivariate, Scalar, product, quotient
from symdice.algebra.scalars import Integer
from symdice.budget import require
from symdice.costs import TERM
from symdice.symbolic.expressions.assumptions import means_chance, means_integer

_MOST_FACTORED_DEGREE = 100
_MOST_FACTORED_TERMS = 500
_MOST_REWRITING = 4_000_000  # terms, times the steps that touch them


class _Sum(NamedTuple):
    """coefficient · polynomial, in which variable 0 stands for 1 less the variables at `places`."""

    coefficient: Scalar
    polynomial: Multivariate
    places: tuple[int, ...]

    @property
    def length(self) -> float:
        return sum(1 + c.height_bits() / 16 for c in self.polynomial.coeffs())


def _length(powers: Sequence[tuple[_Sum, int]]) -> float:
    return sum(part.length for part, _ in powers)


def _rational(value: Scalar | Integer) -> Expr:
    assert not isinstance(value, Element)
    return sympy.Rational(int(value.numerator), int(value.denominator))


class _Writer:
    def __init__(self, value: Element) -> None:
        self.ring = value.field.ring
        used, generators = value.used(), enumerate(value.field.generators, 1)
        self.names: list[Expr] = [sympy.S.One, *(g.name if place in used else sympy.S.One for place, g in generators)]
        self.chances = [name.is_Symbol and means_chance(name) for name in self.names]
        self.has_symbols = any(name.free_symbols for name in self.names)

    def _as_sum(self, polynomial: Multivariate, places: tuple[int, ...] = ()) -> _Sum:
        """With whole coefficients, and positive where chances are small and other letters large."""
        content = quotient(0, 1)
        for c in polynomial.coeffs():
            content = c.gcd(content)  # type: ignore[arg-type]
        _, leading = max(
            polynomial.terms(), key=lambda term: [-e if s else e for e, s in zip(term[0], self.chances)][1:]
        )
        content = content if leading > 0 else -content
        return _Sum(content, polynomial / content, places)  # type: ignore[operator]

    def _shortest_sum(self, polynomial: Multivariate) -> _Sum:
        as_given = self._as_sum(polynomial)
        used = tuple(place for place, degree in enumerate(polynomial.degrees()) if degree > 0)
        places = tuple(place for place in used if self.chances[place]) or used[: len(used) == 1]
        if len(polynomial) < 4 or not places or not _may_be_chance(self.names[places[0]]):
            return as_given
        degree = int(max(sum(exponents[place] for place in places) for exponents in polynomial.monoms()))
        if degree ** (len(places) + 1) > _MOST_REWRITING:
            return as_given
        forms = [self._in_products(polynomial, places, degree + more) for more in (0, 1)]
        if len(places) == 1:
            [place], variables = places, list(self.ring.gens())
            at_one = polynomial.subs({place: 1})
            forms.insert(0, polynomial.compose(*variables[:place], 1 - variables[0], *variables[place + 1 :]))
            forms.append(self._in_products(polynomial - at_one, places, degree) + at_one)
        rewritten = min((self._as_sum(form, places) for form in forms), key=lambda part: part.length)
        return rewritten if rewritten.length + 1 < as_given.length else as_given

    def _in_products(self, polynomial: Multivariate, places: tuple[int, ...], degree: int) -> Multivariate:
        """Σ c·pᵏ as Σ c·pᵏ·(p + q)^(degree − k), with variable 0 for q; likewise for several chances."""
        by_degree: list[dict[tuple[int, ...], Scalar]] = [{} for _ in range(degree + 1)]
        for exponents, c in polynomial.terms():
            by_degree[sum(exponents[place] for place in places)][exponents] = c
        one, homogeneous = sum(map(self.ring.gen, places), self.ring.gen(0)), self.ring.constant(0)
        for terms in by_degree:
            homogeneous = homogeneous * one + self.ring.from_dict(terms)  # type: ignore[arg-type]
        return homogeneous

    def _factors(self, polynomial: Multivariate) -> tuple[Scalar, list[tuple[_Sum, int]]]:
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
            for kept, whole in [(powers, rest)] * (len(sums) > 1) + [([], polynomial)] * bool(powers):
                part = self._shortest_sum(whole)
                options += [(part.coefficient, [*kept, (part, 1)])] * (part.length + 3 < _length(sums))
        return min(options, key=lambda option: _length(option[1]))

    def _written(self, part: _Sum) -> Expr:
        require("writing out this formula", len(part.polynomial) * TERM)
        names = [1 - Add(*(self.names[place] for place in part.places)), *self.names[1:]]
        return Add(
            *(
                Mul(_rational(c), *(name ** int(e) for name, e in zip(names, exponents) if e))
                for exponents, c in part.polynomial.terms()
            )
        )

    def in_letters(self, top: Multivariate, bottom: Multivariate) -> Expr:
        common = top.gcd(bottom)
        (above, tops), (below, bottoms) = self._factors(top / common), self._factors(bottom / common)
        coefficient = _rational(above / below)
        factors = [(self._written(part), n) for part, n in tops] + [(self._written(part), -n) for part, n in bottoms]
        mixed = [i for i, (base, n) in enumerate(factors) if n % 2 and _may_turn(base)]
        if coefficient < 0 and mixed:  # a·(1 − a) reads better than −a·(a − 1)
            place = max(mixed, key=lambda i: (bool(factors[i][0].as_coeff_Add()[0] < 0), factors[i][0].count_ops()))
            coefficient, factors[place] = -coefficient, (-factors[place][0], factors[place][1])
        return Mul(coefficient, *(base**n for base, n in factors))

    def _groups(self, polynomial: Multivariate) -> dict[tuple[int, ...], Multivariate]:
        """The exponents of the generators that are not letters → the polynomial in letters that goes with them."""
        letters = [name.is_Symbol or (self.has_symbols and name.is_number) for name in self.names]
        groups: dict[tuple[int, ...], Multivariate] = {}
        for exponents, c in polynomial.terms():
            others = tuple(0 if letter else int(e) for e, letter in zip(exponents, letters))
            term = self.ring.from_dict({tuple(e - other for e, other in zip(exponents, others)): c})
            groups[others] = groups[others] + term if others in groups else term
        require("writing out this formula", len(groups) * 5 * TERM)
        return groups

    def _product(self, exponents: Sequence[int]) -> Expr:
        """Powers of numbers that share an exponent are joined, as in (5/6)ⁿ."""
        bases: dict[Expr, Expr] = {}
        factors = []
        for name, e in zip(self.names, exponents):
            if e and name.is_Pow and name.base.is_Rational and name.free_symbols and (name.base > 0 or e == 1):
                bases[name.exp] = bases.get(name.exp, sympy.S.One) * name.base**e
            elif e:
                factors.append(name**e)
        return Mul(*factors, *(base**exponent for exponent, base in bases.items()))

    def quotient(self, top: Multivariate, bottom: Multivariate) -> Expr:
        below = self._groups(bottom)
        if len(below) > 1:
            one = self.ring.constant(1)
            return self.quotient(top, one) / self.quotient(bottom, one)
        [(lower, letters)] = below.items()
        return Add(
            *(
                self._product([e - f for e, f in zip(exponents, lower)]) * self.in_letters(polynomial, letters)
                for exponents, polynomial in self._groups(top).items()
            )
        )


def _may_be_chance(name: Expr) -> bool:
    return bool(name.is_Symbol) and not means_integer(name)


def _may_turn(value: Expr) -> bool:
    """Whether it has terms of both signs, and is not the chance 1 − p."""
    if (1 - value).is_Symbol and means_chance(1 - value):
        return False
    return len({term.as_coeff_Mul()[0] < 0 for term in Add.make_args(value)}) > 1


def written(value: Scalar | Integer) -> Expr:
    if not isinstance(value, Element):
        return _rational(value)
    writer = _Writer(value)
    if all(writer.names[place].is_Symbol for place in value.used()):
        return writer.in_letters(value.numerator, value.denominator)
    return writer.quotient(value.numerator, value.denominator)
