"""The coefficients of terms: fractions of polynomials in letters, in constants, and in powers such as 2ⁿ and (1 − p)ⁿ.

A power is split by the irreducible factors of its base and by the monomials of its exponent, so that equal powers are
the same generator. Its base must not be 0. A base with a real letter in it is taken not to be: for given integers both
sides of a claim are continuous in that letter, so what holds beside a point holds at it.
"""

from functools import lru_cache
from typing import NamedTuple

import sympy
from sympy import Expr

from symdice.algebra import elements
from symdice.algebra.field import ONE, Element, Generator, Scalar, product, to_flint, total
from symdice.algebra.scalars import exact, fraction
from symdice.budget import require
from symdice.costs import CALL, capped
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.expressions.substitute import evaluate
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Monomial, Unprovable, Values, Variable

_STEEP = 100  # as the slope of an exponent


class Power(NamedTuple):
    base: Scalar
    exponent: Monomial


@lru_cache(maxsize=4096)
def of_form(form: IndexPolynomial) -> Scalar:
    return total(product([to_flint(c), *map(_of_letter, monomial)]) for monomial, c in form.terms.items())


@lru_cache(maxsize=1024)
def _of_letter(letter: Variable) -> Scalar:
    return element(letter.symbol)


def generator_of(letter: Variable) -> Generator:
    return elements.generators(_of_letter(letter))[0]


def letter_of(generator: Generator) -> Variable | None:
    return Variable.of(generator.name) if isinstance(generator.name, sympy.Symbol) else None


def as_form(value: Scalar) -> IndexPolynomial | None:
    """The value, if it is a polynomial in letters."""
    letters = {generator: letter_of(generator) for generator in elements.generators(value)}
    if None in letters.values() or elements.sides(value)[1] != 1:
        return None
    return IndexPolynomial(
        {
            tuple(sorted(letters[g] for g, n in powers for _ in range(n))): fraction(c)  # type: ignore[misc]
            for powers, c in elements.monomials(value)
        }
    )


@lru_cache(maxsize=4096)
def letters_within(generator: Generator) -> frozenset[Variable]:
    if isinstance(power := generator.name, Power):
        return letters_in(power.base).union(power.exponent)
    return frozenset(map(Variable.of, expression(generator.name).free_symbols))


def letters_in(value: Scalar) -> frozenset[Variable]:
    return frozenset().union(*map(letters_within, elements.generators(value)))


def is_power_in(letter: Variable) -> elements.Test:
    return lambda generator: isinstance(generator.name, Power) and letter in letters_within(generator)


def bases(value: Scalar) -> tuple[Scalar, list[tuple[Scalar, int]]]:
    """A rational, and irreducible polynomials that are positive where integers are large and real letters small."""
    number, parts = elements.factors(value)
    found = []
    for part, n in parts:
        *_, (_, lowest) = elements.monomials(part)
        turns = lowest < 0 and not all(letter.whole for letter in letters_in(part) or [Variable("", False)])
        found.append((-part if turns else part, n))
        number = -number if turns and n % 2 else number
    return number, found


def _bases(value: Scalar) -> list[tuple[Scalar, int]]:
    """With the rational as primes and −1."""
    number, found = bases(value)
    primes = sympy.factorrat(expression(number), limit=1000)
    return [*found, *((ONE * int(prime), int(n)) for prime, n in primes.items())]


@lru_cache(maxsize=4096)
def _power(base: Scalar, exponent: Monomial) -> Scalar:
    described = [([(g.key, n) for g, n in powers], c) for powers, c in elements.monomials(base)]
    minimal = (-1, 0, 1) if base == -1 else ()
    return elements.variable(Generator(f"2 {described} {exponent}", Power(base, exponent), True, minimal))


def raised(base: Scalar, exponent: IndexPolynomial) -> Scalar:
    """A base that is not 0, to a whole exponent."""
    if not base:
        if exponent.letters:
            raise Unprovable
        return base ** int(exponent.constant)
    result = _whole_power(base, int(exponent.constant))
    for part, times in _bases(base) if exponent.letters else ():
        for monomial, c in exponent.varying.terms.items():
            inner = as_power(part) or Power(part, ())
            if abs(times * int(c)) > _STEEP:  # a step in the exponent multiplies by this power, which may be too large
                _whole_power(inner.base, abs(times * int(c)))
            result *= _whole_power(_power(inner.base, tuple(sorted(inner.exponent + monomial))), times * int(c))
    return result


def as_power(value: Scalar) -> Power | None:
    powers = (g.name for g in elements.generators(value) if value == elements.variable(g))
    return next((power for power in powers if isinstance(power, Power)), None)


def _whole_power(base: Scalar, n: int) -> Scalar:
    if not isinstance(base, Element):
        require("this power", capped(abs(n)) * (base.height_bits() - 1) * CALL / 10)
    return base**n


def substituted(value: Scalar, values: Values) -> Scalar:
    def new(generator: Generator) -> Scalar | None:
        if letters_within(generator).isdisjoint(values):
            return None
        if letter := letter_of(generator):
            return of_form(values[letter])
        if isinstance(power := generator.name, Power):
            return raised(substituted(power.base, values), IndexPolynomial({power.exponent: 1}).substituted(values))
        return element(with_values(expression(generator.name), values))

    return elements.replaced(value, new)


def with_values(node: Expr, values: Values) -> Expr:
    return expression(evaluate(node, {letter.symbol: exact(form.expression) for letter, form in values.items()}))


def written(value: Scalar) -> Expr:
    def new(generator: Generator) -> Scalar | None:
        if not isinstance(power := generator.name, Power):
            return None
        node = sympy.Pow(written(power.base), IndexPolynomial({power.exponent: 1}).expression, evaluate=False)
        return elements.variable(generator._replace(name=node, key=f"1 {node}"))

    return expression(elements.replaced(value, new))
