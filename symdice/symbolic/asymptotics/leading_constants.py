"""The constants of an expansion: weights, with their logarithms, exponentials and signs.

A logarithm is split by the factors of its argument and an exponential by the terms of its own, so equal constants are
mostly equal as weights. A coefficient may also hold a wave, such as (−1)ⁿ, which is bounded but has no limit.
"""

import math
from collections.abc import Callable

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.elements import Powers, generators, variable
from symdice.algebra.field import ONE, Element, Generator, Scalar, bits_of, product, quotient, total
from symdice.arguments import brief
from symdice.budget import require
from symdice.costs import capped, multiplication
from symdice.errors import SymdiceError
from symdice.symbolic.expressions import constants
from symdice.symbolic.expressions.elementary import expression, free_symbols
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.expressions.substitute import evaluate
from symdice.symbolic.prover import prove
from symdice.symbolic.regions.domains import Domain, End, Span

_MOST_RADICAL_DEGREE = 24  # up to this, the field itself knows that the power of a prime's root is the prime
_DEGREE_IN_A_SECOND = 500
_LONGEST_PERIOD = 400
_ORDERS = {1: ">", -1: "<", 0: "=="}


class NoExpansion(SymdiceError):
    """A formula beyond these methods. `doubt` is the constant whose sign would have settled it, if there is one."""

    def __init__(self, message: str, doubt: Expr | None = None) -> None:
        super().__init__(message)
        self.doubt = doubt


class Periodic(Exception):
    """The answer depends on the variable modulo a period."""

    def __init__(self, period: int) -> None:
        super().__init__()
        self.period = period


def _generator(name: Expr, minimal: tuple[int, ...] = ()) -> Generator:
    return Generator(f"2 {sympy.srepr(name, order='none')}", name, bool(name.free_symbols), minimal)


def _factors(value: Scalar) -> tuple[Scalar, list[tuple[Scalar, int]]]:
    """`elements.factors` within the limits. A constant such as e¹⁰⁰⁰⁰ + 1 is a polynomial of high degree."""
    for side in elements.sides(value):
        terms = [dict(powers) for powers, _ in elements.monomials(side)]
        degrees = ([term.get(generator, 0) for term in terms] for generator in generators(side))
        spread = max((max(each) - min(each) for each in degrees), default=0)
        require("factoring this constant", (min(spread, 10**9) / _DEGREE_IN_A_SECOND) ** 3)
    return elements.factors(value)


def whole_power(base: Scalar, exponent: int) -> Scalar:
    """A constant to an integer power, within the limits."""
    if not isinstance(base, Element):
        bits = (bits_of(base) - 1) * capped(abs(exponent))
        require("this constant", 10 * multiplication(bits), bits)
    return base**exponent


class Constants:
    """The arithmetic of constants whose symbols stay fixed, anywhere in a domain.

    It makes a generator for each logarithm, exponential and wave, and remembers what each stands for. The signs of
    those are decided here, and the sign of what is left is put to the prover.
    """

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._arguments: dict[Generator, Scalar] = {}  # of the logarithms
        self._logarithms: dict[Generator, Scalar] = {}  # of the exponentials and roots
        self._periods: dict[Generator, int | None] = {}  # of the waves
        self._signs: dict[Scalar, int | None] = {}

    def read(self, node: Expr) -> Scalar:
        """A constant formula as a weight, with its powers, exponentials and logarithms split into generators."""
        if node.is_Add or node.is_Mul:
            return (total if node.is_Add else product)(map(self.read, node.args))
        if node.is_Pow and node.exp.is_Integer:
            return whole_power(self.read(node.base), int(node.exp))
        if node.is_Pow and self.known_sign(base := self.read(node.base)) == 1:
            return self.exp(self.read(node.exp) * self.log(base))
        if node is sympy.E or isinstance(node, sympy.exp):
            return self.exp(self.read(node.as_base_exp()[1]))
        if isinstance(node, sympy.log) and self.known_sign(argument := self.read(node.args[0])) == 1:
            return self.log(argument)
        if node is sympy.GoldenRatio:
            return self.read((1 + sympy.sqrt(5)) / 2)
        if isinstance(node, sympy.factorial) and node.is_number:
            return self.read(sympy.gamma(node.args[0] + 1))
        if isinstance(node, sympy.Sum) and not node.free_symbols and not node.has(sympy.oo, -sympy.oo):
            return element(evaluate(node, {}))
        return self.read(node.args[0]) if getattr(node, "is_transparent", False) else element(node)

    def opaque(self, name: Expr) -> Scalar:
        """A generator for a formula about which nothing is known."""
        return variable(_generator(name))

    def wave(self, name: Expr, period: int | None, *, alternates: bool = False) -> Scalar:
        """A generator for a bounded formula in n.

        `period` is None if it has none, and its square is 1 if it `alternates`.
        """
        generator = _generator(name, (-1, 0, 1) if alternates else ())
        self._periods[generator] = period
        return variable(generator)

    def waves(self, value: Scalar) -> list[Generator]:
        return [generator for generator in generators(value) if generator in self._periods]

    def steady(self, value: Scalar) -> Scalar:
        """The value itself if it has no wave. A periodic wave raises `Periodic`, and any other `NoExpansion`."""
        if not (waves := self.waves(value)):
            return value
        if periods := [period for wave in waves if (period := self._periods[wave])]:
            raise Periodic(math.lcm(*periods))
        raise NoExpansion(f"{brief(waves[0].name)} oscillates for ever, and here it leads")

    def has_gaps(self, value: Scalar, n: Symbol, residue: int, modulus: int) -> bool:
        """Whether periodic waves in a value may make it 0 at some n with this residue."""
        for part, _ in _factors(value)[1] if self.waves(value) else ():
            periods = [self._periods[wave] or 0 for wave in self.waves(part)]
            for j in range(min(math.lcm(*periods), _LONGEST_PERIOD) if periods else 0):
                at_j = expression(part).xreplace({n: sympy.Integer(residue + j * modulus)})
                if at_j.free_symbols or constants.is_zero(at_j) is not False:
                    return True
        return False

    def log(self, value: Scalar) -> Scalar:
        """The logarithm of the absolute value of a real constant that is not 0, as a sum over its factors."""
        rational, parts = _factors(value := self.normal(self.steady(value)))
        primes = sympy.factorrat(abs(expression(rational)), limit=1000)
        if any(self.known_sign(part) is None for part, _ in parts):
            return self._log_of_atom(value * self.sign(value))
        atoms = [(quotient(int(prime), 1), int(n)) for prime, n in primes.items()]
        return total(n * self._log_of_atom(atom * self.sign(atom)) for atom, n in atoms + parts)

    def log_of_size(self, value: Expr) -> Scalar:
        """The logarithm of |value| as one generator.

        It may be −∞, so a wave that vanishes with the value must stay beside its exponential.
        """
        return self._log_of_atom(self.opaque(sympy.Abs(value, evaluate=False)))

    def _log_of_atom(self, atom: Scalar) -> Scalar:
        if (lone := _lone(atom)) in self._logarithms:
            return self._logarithms[lone]
        generator = _generator(sympy.log(expression(atom), evaluate=False))
        self._arguments[generator] = atom
        return variable(generator)

    def exp(self, value: Scalar) -> Scalar:
        """The exponential of a constant, as a product over its terms, in which exp(log a) is a."""
        denominator, result = elements.sides(self.steady(value))[1], ONE
        for powers, c in elements.monomials(value):
            unit, numerator, degree = elements.of_powers(powers) / denominator, int(c.p), int(c.q)
            if (lone := _lone(unit)) in self._arguments:
                times, numerator = divmod(numerator, degree)
                result *= whole_power(self._arguments[lone], times)
            if numerator:
                result *= self._exponential(unit, degree, powers) ** numerator
        return result

    def _exponential(self, unit: Scalar, degree: int, powers: Powers) -> Scalar:
        """The generator that stands for exp(unit/degree). `powers` are those of the numerator of the unit."""
        base, exponent = sympy.E, unit / degree
        for generator in [g for g, n in powers if n == 1 and g in self._arguments][:1]:
            base, exponent = expression(self._arguments[generator]), exponent / variable(generator)
        name = sympy.Pow(base, expression(exponent), evaluate=base is sympy.E)
        is_radical = base.is_Integer and _lone(unit) and degree <= _MOST_RADICAL_DEGREE
        generator = (_lone(element(name)) if is_radical else None) or _generator(name)
        self._logarithms[generator] = unit / degree
        return variable(generator)

    def is_logarithm(self, generator: Generator) -> bool:
        return generator in self._arguments

    def normal(self, value: Scalar) -> Scalar:
        """The value with the exponentials and roots of each term joined, and with few roots in its denominator."""
        value = _rationalised(value)
        if not any(g in self._logarithms and not g.minimal for g in generators(value)):
            return value
        numerator, denominator = (
            [
                (total(n * self._logarithms[g] for g, n in powers), rest)
                for powers, rest in elements.grouped(side, self._logarithms.__contains__).items()
            ]
            for side in elements.sides(value)
        )
        shift = denominator[0][0]
        above, below = (total(self.exp(log - shift) * rest for log, rest in side) for side in (numerator, denominator))
        return _rationalised(above / below)

    def vanishes(self, value: Scalar) -> bool:
        """True only if the value is sure to be 0."""
        if not (value := self.normal(value)):
            return True
        used = generators(value)
        return len(used) > 1 and elements.size(value) > 2 and not free_symbols(value) and bool(constants.is_zero(value))

    def sign(self, value: Scalar) -> int:
        """The sign that the value has all over the domain. It raises `NoExpansion` if that is not known."""
        if (found := self.known_sign(self.steady(value))) is not None:
            return found
        shown = brief(self._culprit(self.normal(value)))
        if not free_symbols(value):
            raise NoExpansion(f"the expansion depends on the sign of {shown}, which is not known")
        raise NoExpansion(
            f"the expansion depends on the sign of {shown}, which is not known for {self.domain}; "
            "give a condition with where=, or put in numbers",
            expression(self.normal(value)),
        )

    def _culprit(self, value: Scalar) -> Expr:
        """The first factor of the value whose sign is not known."""
        parts = (part for part, _ in _factors(value)[1] if self.known_sign(part) is None)
        return expression(next(parts, value))

    def known_sign(self, value: Scalar) -> int | None:
        """The sign that the value has all over the domain, or None if that is not known."""
        if not isinstance(value, Element):
            return (value > 0) - (value < 0)
        if value not in self._signs:
            self._signs[value] = None if self.waves(value) else self._sign(self.normal(value))
        return self._signs[value]

    def _with_pole(self, value: Scalar) -> Expr | None:
        """A factorial in the value that may be infinite somewhere in the domain, so that its reciprocal is 0."""
        for generator in generators(value):
            name: Expr = generator.name
            for node in sympy.ordered(name.atoms(sympy.gamma, sympy.factorial)) if name.free_symbols else ():
                is_fixed = node.free_symbols and node.free_symbols <= name.free_symbols
                if is_fixed and not self._is_regular(node.args[0] + int(isinstance(node, sympy.factorial))):
                    return node
        return None

    def _is_regular(self, argument: Expr) -> bool:
        """Whether the gamma function is finite at this argument, all over the domain."""
        if self.known_sign(value := self.read(argument)) == 1:
            return True
        offset, rest = sympy.expand(argument).as_coeff_Add()
        is_integer = all(self.domain.spans[x.name].integer for x in rest.free_symbols) and rest.is_polynomial()
        if is_integer and not offset.is_Integer and all(c.is_Integer for c in rest.as_poly().coeffs()):
            return True
        if len(rest.free_symbols) != 1:
            return False
        # Otherwise it must stay between two neighbouring poles, which its value at an end of the range shows.
        [symbol] = rest.free_symbols
        span = self.domain.spans[symbol.name]
        ends = [argument.subs(symbol, expression(end.value)) for end in (span.low, span.high) if end]
        if len(ends) < 2 or not all(end.is_Rational for end in ends):
            return False
        below = int(sympy.floor(min(ends)))
        return self.known_sign(value - below) == 1 and self.known_sign(value - below - 1) == -1

    def _sign(self, value: Scalar) -> int | None:
        if self._with_pole(value) is not None:
            return None
        ways: list[Callable[[Scalar], int | None]] = [self._by_factors, self._by_exponential, self._by_proof]
        if not free_symbols(value):
            ways = [constants.sign, self._by_exponential]
        return next((found for way in ways if (found := way(value)) is not None), None)

    def _by_factors(self, value: Scalar) -> int | None:
        """The sign of a generator by its kind, of a product by its factors, and of a sum if all its terms share one."""
        if lone := _lone(value):
            name: Expr = lone.name
            if isinstance(name, (sympy.factorial, sympy.gamma)):
                shift = int(isinstance(name, sympy.factorial))
                return 1 if self.known_sign(self.read(name.args[0]) + shift) == 1 else None
            if isinstance(name, (sympy.zeta, sympy.harmonic)) and len(name.args) == 1:
                shift = int(isinstance(name, sympy.zeta))
                return 1 if self.known_sign(self.read(name.args[0]) - shift) == 1 else None
            if isinstance(name, sympy.Sum) and name.limits[0][2] is sympy.oo:
                return 1 if self.has_positive_terms(name) else None
            return 1 if lone in self._logarithms and not name.has(sympy.I) else None
        rational, parts = _factors(value)
        if len(parts) == 1 and parts[0][0] == value:
            numerator = [c * elements.of_powers(powers) for powers, c in elements.monomials(value)]
            signs = set(map(self.known_sign, numerator))
            return signs.pop() if len(signs) == 1 else None
        result = self.sign(rational)
        for part, n in parts:
            if not (found := self.known_sign(part)):
                return None
            result *= found ** abs(n)
        return result

    def has_positive_terms(self, series: Expr) -> bool:
        """Whether a sum starts at a number and has terms in the fixed symbols that are positive from there on."""
        [(index, low, _), *others] = series.limits
        names = {symbol.name for symbol in series.function.free_symbols - {index}}
        if others or not low.is_Integer or index.name in self.domain.spans or not names <= set(self.domain.spans):
            return False
        within = Constants(self.domain.with_spans([Span(index.name, True, End(int(low)))]))
        return within.known_sign(within.read(series.function)) == 1

    def _by_exponential(self, value: Scalar) -> int | None:
        """The sign of a sum Σ c·log a, which is that of ∏ aᶜ − 1. It is None for any other value."""
        terms = list(elements.monomials(value))
        if elements.sides(value)[1] != 1 or any(_lone(elements.of_powers(p)) not in self._arguments for p, _ in terms):
            return None
        return self.known_sign(self.exp(value * math.lcm(*(int(c.q) for _, c in terms))) - 1)

    def _by_proof(self, value: Scalar) -> int | None:
        formula = expression(value)
        return next((side for side, order in _ORDERS.items() if self.proves(formula, order)), None)

    def proves(self, formula: Expr, relation: str) -> bool:
        """Whether the prover shows that the formula stands in this relation to 0 all over the domain."""
        if not {symbol.name for symbol in formula.free_symbols} <= set(self.domain.spans):
            return False
        return prove.attempt(formula, sympy.S.Zero, relation, self.domain).is_complete

    def doubts(self, value: Scalar) -> list[Expr]:
        """The factors of a coefficient that may make it 0 somewhere in the domain. Those with waves are left out."""
        if self.known_sign(value):
            return []
        if not free_symbols(value):
            return [] if self.waves(value) or constants.is_zero(value) is False else [expression(value)]
        parts = [(part, n) for part, n in _factors(self.normal(value))[1] if not self.waves(part)]
        return [expression(part) ** (1 if n > 0 else -1) for part, n in parts if self._may_vanish(part, n)]

    def _may_vanish(self, part: Scalar, power: int) -> bool:
        """Whether an irreducible factor to this power may be 0 somewhere in the domain."""
        has_pole = self._with_pole(part) is not None
        lone = _lone(part)
        if lone and isinstance(lone.name, (sympy.gamma, sympy.factorial)):
            return power < 0 and has_pole
        if has_pole or power < 0:
            return has_pole
        return not (self.known_sign(part) or self.proves(expression(part), "!="))

    def require_nonzero(self, value: Scalar) -> None:
        """Raise `NoExpansion` if the value may be 0 somewhere in the domain, or `ZeroDivisionError` if it always is."""
        if doubts := self.doubts(self.steady(value)):
            raise ZeroDivisionError if self.known_sign(value) == 0 else self.may_be_zero(doubts[0])

    def may_be_zero(self, doubt: Expr) -> NoExpansion:
        """The refusal for a constant that must not be 0."""
        if not doubt.free_symbols:
            return NoExpansion(f"the expansion depends on whether {brief(doubt)} is 0, which is not known")
        return NoExpansion(
            f"the expansion depends on the sign of {brief(doubt)}, which may be 0 for {self.domain}; "
            "give a condition with where=, or put in numbers",
            doubt,
        )


def _lone(value: Scalar) -> Generator | None:
    """The generator that the value is, if it is one."""
    used = generators(value)
    return used[0] if len(used) == 1 and value == variable(used[0]) else None


def _rationalised(value: Scalar) -> Scalar:
    """The value with each factor of its denominator cleared of square roots, or of one root of any degree."""
    numerator, denominator = elements.sides(value)
    if not any(generator.minimal for generator in generators(denominator)):
        return value
    rational, parts = _factors(denominator)
    above, below = numerator / rational, ONE
    for part, times in parts:
        for root in generators(part) if not free_symbols(part) else ():
            if (
                root.minimal[1:] == (0, 1)
                and (conjugate := elements.replaced(part, {root: -variable(root)}.get)) * part
            ):
                above, part = above * conjugate**times, part * conjugate
        inverse_top, inverse_bottom = elements.sides(part**-times)
        above, below = above * inverse_top, below * inverse_bottom
    return above / below
