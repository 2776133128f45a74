"""Small polynomials over ℚ in a cell's variables: the limits of sums, exponents, and the arguments of factorials."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import sympy
from sympy import Expr, Symbol

from symdice.algebra.scalars import Rational, plain
from symdice.caching import cached


class Unprovable(Exception):
    """No rule applies. That says nothing about the claim."""


class SymbolOfInteger(Symbol):  # type: ignore[misc]
    """A symbol that stands for an integer. sympy is not told so, and so deduces nothing from it.

    sympy prints terms in the order of their class names, so this one must sort after `Symbol`.
    """


class Variable(NamedTuple):
    """A variable of a cell, an integer or a real. A name with # in it is the prover's own, such as an index."""

    name: str
    is_integer: bool

    @staticmethod
    def of(symbol: Symbol) -> "Variable":
        return Variable(symbol.name, isinstance(symbol, SymbolOfInteger))

    @property
    def symbol(self) -> Symbol:
        return (SymbolOfInteger if self.is_integer else Symbol)(self.name)

    @property
    def form(self) -> "IndexPolynomial":
        return IndexPolynomial({(self,): 1})


Monomial: TypeAlias = tuple[Variable, ...]  # sorted
Values: TypeAlias = Mapping[Variable, "IndexPolynomial"]


class IndexPolynomial:
    """A polynomial with rational coefficients. `terms` maps each monomial, a sorted tuple of variables, to its own."""

    def __init__(self, terms: Mapping[Monomial, Rational]) -> None:
        self.terms = {monomial: plain(c) for monomial, c in terms.items() if c}

    @staticmethod
    def of(value: "IndexPolynomial | Rational") -> "IndexPolynomial":
        return value if isinstance(value, IndexPolynomial) else IndexPolynomial({(): value})

    @cached
    def _key(self) -> frozenset[tuple[Monomial, Rational]]:
        return frozenset(self.terms.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IndexPolynomial) and self.terms == other.terms

    def __repr__(self) -> str:
        return str(self.expression)

    def __add__(self, other: "IndexPolynomial | Rational") -> "IndexPolynomial":
        terms = dict(self.terms)
        for monomial, c in IndexPolynomial.of(other).terms.items():
            terms[monomial] = terms.get(monomial, 0) + c
        return IndexPolynomial(terms)

    def __mul__(self, other: "IndexPolynomial | Rational") -> "IndexPolynomial":
        terms: dict[Monomial, Rational] = {}
        for theirs, b in IndexPolynomial.of(other).terms.items():
            for ours, a in self.terms.items():
                monomial = tuple(sorted(ours + theirs)) if theirs else ours
                terms[monomial] = terms.get(monomial, 0) + a * b
        return IndexPolynomial(terms)

    def __neg__(self) -> "IndexPolynomial":
        return self * -1

    def __sub__(self, other: "IndexPolynomial | Rational") -> "IndexPolynomial":
        return self + -other

    def __truediv__(self, other: Rational) -> "IndexPolynomial":
        return self * Fraction(1, other)

    @property
    def constant(self) -> Rational:
        return self.terms.get((), 0)

    @cached
    def varying(self) -> "IndexPolynomial":
        """The polynomial without its constant term."""
        return self - self.constant

    @cached
    def variables(self) -> frozenset[Variable]:
        return frozenset(variable for monomial in self.terms for variable in monomial)

    @property
    def denominator(self) -> int:
        return math.lcm(*(c.denominator for c in self.terms.values()))

    @property
    def has_real_variable(self) -> bool:
        return not all(variable.is_integer for variable in self.variables)

    @property
    def is_integer(self) -> bool:
        """Whether its coefficients and variables are all integers. So n·(n + 1)/2 does not count."""
        return self.denominator == 1 and not self.has_real_variable

    @property
    def is_linear(self) -> bool:
        return all(len(monomial) < 2 for monomial in self.terms)

    def slope(self, variable: Variable) -> "IndexPolynomial":
        """The polynomial by which the variable is multiplied; `Unprovable` if the variable is squared."""
        if any(monomial.count(variable) > 1 for monomial in self.terms):
            raise Unprovable
        return IndexPolynomial(
            {tuple(x for x in m if x != variable): c for m, c in self.terms.items() if variable in m}
        )

    def number(self) -> Rational:
        """The value of a constant polynomial; `Unprovable` for any other."""
        if self.variables:
            raise Unprovable
        return self.constant

    def at(self, point: Mapping[Variable, Rational]) -> Rational:
        return sum(c * math.prod(point[variable] for variable in monomial) for monomial, c in self.terms.items())

    def substituted(self, values: Values) -> "IndexPolynomial":
        if self.variables.isdisjoint(values):
            return self
        return added(
            multiplied([IndexPolynomial.of(c), *(values.get(variable) or variable.form for variable in monomial)])
            for monomial, c in self.terms.items()
        )

    @cached
    def expression(self) -> Expr:
        return sympy.Add(*(sympy.Mul(sympy.Rational(c), *(x.symbol for x in m)) for m, c in self.terms.items()))


def added(forms: Iterable[IndexPolynomial]) -> IndexPolynomial:
    return sum(forms, IndexPolynomial({}))


def multiplied(forms: Iterable[IndexPolynomial]) -> IndexPolynomial:
    result = IndexPolynomial.of(1)
    for form in forms:
        result *= form
    return result
