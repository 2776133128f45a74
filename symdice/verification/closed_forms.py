"""The closed form of a P-recursive sequence: a sum of products of powers, factorials and rational functions.

Petkovšek's algorithm gives the ratio of each term. A ratio with the factor n + a gives the rising factorial of a. The
rising factorials of 1/q, 2/q, …, 1 multiply to (q·n)!/q^(q·n), by Gauss's multiplication formula.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symdice.algebra import balls
from symdice.algebra.balls import Imprecise
from symdice.algebra.field import ONE, Element, Scalar, bits_of, product, total
from symdice.algebra.rational.cfinite import CFinite
from symdice.algebra.recurrences.ore import N, ShiftOperator, at, in_index, integer_roots
from symdice.algebra.recurrences.petkovsek import HypergeometricSolution, as_hypergeometric, by_shift_class
from symdice.algebra.recurrences.precursive import Holonomic, no_remainder, reduced
from symdice.algebra.scalars import fraction
from symdice.algebra.tail_bounds import Diverges
from symdice.boundary import scalar
from symdice.budget import Meter, check_deadline, require
from symdice.costs import TERM, capped, entries
from symdice.errors import SymdiceError
from symdice.symbolic.coefficients.binet import closed_form
from symdice.symbolic.expressions import evaluate as numeric
from symdice.symbolic.expressions.elementary import expression, index_beside
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.expressions.infinite_tails import Unevaluable
from symdice.symbolic.expressions.substitute import evaluate

_MOST_CONSTANT_ORDER = 12
_HARMONIC_IN_A_SECOND = 30_000
_DEEPEST_POWER = 200  # of a denominator, which is tried as a divisor of a numerator that is too long to find


def _rational_at(formula: Expr, n: Symbol, k: int) -> Scalar | None:
    """The value of a formula in n alone, if rational arithmetic gives it."""
    if formula.free_symbols <= {n}:
        with suppress(Imprecise, Diverges, Unevaluable), balls.precision(64):
            if balls.is_exact(value := numeric.compiled(formula)(numeric.Point({n: k}))):
                return scalar(balls.middle(value))
    return None


def value_at(formula: Expr, n: Symbol, k: int) -> Scalar | None:
    """The exact value of a formula at n = k, or None if it is undefined there."""
    check_deadline()
    try:
        if (rational := _rational_at(formula, n, k)) is not None:
            return rational
        if formula.has(sympy.harmonic):  # sympy adds up its fractions one at a time
            require("this harmonic number", (capped(abs(k)) / _HARMONIC_IN_A_SECOND) ** 2)
        value = evaluate(formula, {n: k})
    except ZeroDivisionError:
        return None
    if value in (sympy.oo, -sympy.oo):
        return None
    if isinstance(value, Expr):  # C(m, 2) is a polynomial
        binomials = (node for node in value.atoms(sympy.binomial) if node.args[1].is_Integer)
        value = value.xreplace({node: sympy.ff(*node.args) / sympy.factorial(node.args[1]) for node in binomials})
    return scalar(value)


def as_formula(value: Scalar, n: Expr) -> Expr:
    """A rational function of a recurrence's index, as a formula with the expression n for that index."""
    return expression(at(value, element(n)))


def _shift_classes(term: HypergeometricSolution, anchor: int) -> Iterator[tuple[Scalar, list[int], list[int]]]:
    """The shift classes of the factors of a term's ratio: a factor f, and the h for which f(n + h) is above and below.

    The f is the one whose product is to be written. Factors that vanish beyond the anchor are kept in classes apart.
    """
    for is_late in (False, True):
        above, below = (
            [f for f in side if any(root >= anchor for root in integer_roots(f)) == is_late]
            for side in (term.above, term.below)
        )
        for factor, ups, downs in by_shift_class(above, below):
            shift = ups[0] if len(ups) > len(downs) else downs[-1]
            if not is_late and not isinstance(constant := factor - N, Element):
                shift = 1 - math.ceil(fraction(constant))
            yield at(factor, N + shift), [h - shift for h in ups], [h - shift for h in downs]


def _telescoped(factor: Scalar, shift: int) -> Scalar:
    """The rational function R with R(n + 1)/R(n) = factor(n + shift)/factor(n)."""
    return product(at(factor, N + j) for j in range(shift)) / product(at(factor, N + j) for j in range(shift, 0))


def _factorials(rising: Counter[Fraction]) -> Counter[int]:
    """The exponent of (q·n)!/q^(q·n), for each q, in a product of rising factorials.

    `rising` maps each a to the exponent of its rising factorial. What the result accounts for is taken out of it.
    """
    found: Counter[int] = Counter()
    for q in range(min(max((a.denominator for a in rising), default=0), 100), 0, -1):
        exponents = [rising[Fraction(j, q)] for j in range(1, q + 1) if math.gcd(j, q) == 1]
        if min(exponents) > 0 or max(exponents) < 0:
            found[q] = min(exponents, key=abs)
            rising.subtract({Fraction(j, q): found[q] for j in range(1, q + 1)})
    return found


def _products(exponents: dict[Scalar, int], n: Symbol) -> tuple[Scalar, Expr]:
    """∏ f(0)ᵉ·f(1)ᵉ·…·f(n − 1)ᵉ over the factors f and their exponents e, as baseⁿ times a formula."""
    constants = {f: f - N for f in exponents}
    usual = {f: fraction(a) for f, a in constants.items() if not isinstance(a, Element) and 0 < a <= 1}
    rising = Counter({a: exponents[f] for f, a in usual.items()})
    factorials = _factorials(rising)
    base = product((ONE * q) ** (-q * e) for q, e in factorials.items())
    parts = [sympy.rf(expression(a), n) ** e for a, e in rising.items()]
    if factorials[2] * factorials[1] < 0 and abs(factorials[1]) >= 2 * abs(factorials[2]):
        parts.append(sympy.binomial(2 * n, n) ** factorials[2])
        factorials[1] += 2 * factorials.pop(2)
    for factor, e in exponents.items():
        if factor in usual:
            continue
        if in_index(factor).degree() > 1:
            k = index_beside(n, as_formula(factor, n))
            parts.append(sympy.Product(as_formula(factor, k), (k, 0, n - 1)) ** e)
            continue
        a = expression(constants[factor])
        is_falling = (a.as_coeff_Add()[1] if a.free_symbols else a).could_extract_minus_sign()
        base *= (-ONE) ** (e * is_falling)
        parts.append((sympy.binomial(-a, n) if is_falling else sympy.binomial(a + n - 1, n)) ** e)
        factorials[1] += e
    return base, sympy.Mul(*parts, *(sympy.factorial(q * n) ** e for q, e in factorials.items()))


def _split(term: HypergeometricSolution, anchor: int, meter: Meter) -> tuple[Scalar, dict[Scalar, int]]:
    """A rational function R and exponents e for which the term is R(n)·baseⁿ·∏ (f(0)⋯f(n − 1))ᵉ, over factors f.

    The product of the term's ratios is taken to be 1 at the anchor.
    """
    rational, exponents = ONE, {}
    for factor, ups, downs in _shift_classes(term, anchor):
        if len(ups) == len(downs):  # a rational function, however far its roots are from 0
            factor, ups, downs = at(factor, N + ups[0]), [h - ups[0] for h in ups], [h - ups[0] for h in downs]
        surplus = len(ups) - len(downs)
        meter.charge(capped(sum(map(abs, ups + downs)) + anchor * bool(surplus)) ** 2 * TERM / 100)
        rational *= product(_telescoped(factor, h) for h in ups) / product(_telescoped(factor, h) for h in downs)
        if surplus:
            exponents[factor] = surplus
    meter.charge(*entries(1, capped(anchor) * bits_of(term.base)))
    scale = at(rational, anchor) * term.base**anchor
    scale *= product(at(factor, k) ** e for factor, e in exponents.items() for k in range(anchor))
    return term.rational * rational / scale, exponents


def _written(term: HypergeometricSolution, anchor: int, n: Symbol, meter: Meter) -> Expr:
    """A hypergeometric term as a formula in n, which holds from the anchor on."""
    rational, exponents = _split(term, anchor, meter)
    base, formula = _products(exponents, n)
    power, amplitude = expression(base * term.base) ** n, as_formula(rational, n)
    return (
        power * amplitude if power.free_symbols <= {n} else sympy.powsimp(power * amplitude, combine="exp")
    ) * formula


def _with_constant_coefficients(sequence: Holonomic, meter: Meter) -> Holonomic | None:
    """The sequence with a recurrence of modest order whose coefficients are constant, or None if none is found."""
    operator = sequence.operator
    if not operator.degree:
        return sequence
    if not operator.over_integers or operator.degree > _MOST_CONSTANT_ORDER or operator.order > _MOST_CONSTANT_ORDER:
        return None
    fitted = CFinite.berlekamp_massey(sequence.terms(sequence.regular, 2 * _MOST_CONSTANT_ORDER + 2))
    if len(fitted.coefficients) > _MOST_CONSTANT_ORDER:
        return None
    return sequence.obeying(ShiftOperator([*(-c for c in reversed(fitted.coefficients)), ONE]), meter)


class PowerSum(NamedTuple):
    """The sequence Σ rational(n)·baseⁿ, from `start` on."""

    parts: list[tuple[Scalar, Scalar]]
    start: int

    def term(self, k: int) -> Scalar:
        if bits := sum(bits_of(base) for _, base in self.parts if base not in (1, -1)):
            require("this exact term", *entries(1, capped(k) * bits), "mod= gives its remainder")
        return total(at(rational, k) * base ** (k % 2 if base in (1, -1) else k) for rational, base in self.parts)

    def terms(self, low: int, count: int) -> list[Scalar]:
        last = self.term(low + count - 1)
        seconds, size = entries(count, bits_of(last))
        require("this many terms", seconds + capped(count) * len(self.parts) * TERM, size)
        return [*map(self.term, range(low, low + count - 1)), last]

    def remainder(self, k: int, modulus: int) -> int:
        """Term k modulo a number. Denominators may cancel in the sum, so the powers are taken modulo those too."""
        values = [(at(rational, k), base) for rational, base in self.parts]
        parts = [
            (fraction(a), fraction(b)) for a, b in values if not isinstance(a, Element) and not isinstance(b, Element)
        ]
        if len(parts) < len(values):
            raise SymdiceError("mod= needs terms that are rational numbers")
        scale, below = (math.lcm(*(x.denominator for x in column)) for column in zip(*parts))

        def numerator(modulo: int) -> int:
            """The term times scale·belowᵏ, which is an integer, modulo this number."""
            return sum(int(value * scale) * pow(int(base * below), k, modulo) for value, base in parts) % modulo

        if (shared := math.gcd(below, modulus)) == 1:
            return reduced(ONE * numerator(modulus * scale) / scale, modulus) * pow(below, -k, modulus) % modulus
        if numerator(shared ** min(k, _DEEPEST_POWER)):
            raise no_remainder(modulus)
        return reduced(self.term(k), modulus)


def shortcut(sequence: Holonomic) -> PowerSum | Holonomic | None:
    """The sequence in a form whose far terms take only a few powers, or None if its closed form has factorials."""
    meter, anchor = Meter("this closed form"), _anchor(sequence)
    if not sequence.operator.degree:
        return None
    if (terms := as_hypergeometric(sequence, anchor, meter)) is None:
        return _with_constant_coefficients(sequence, meter)
    parts = [(*_split(term, anchor, meter), term.base) for term in terms]
    if not parts or any(exponents for _, exponents, _ in parts):
        return None
    return PowerSum([(rational, base) for rational, _, base in parts], anchor)


def _anchor(sequence: Holonomic) -> int:
    """An index from which on the recurrence has no singular point, and so a closed form needs no exception."""
    return max(sequence.regular + sequence.operator.order, 0)


def of_recurrence(recurrence: CFinite, k: Expr) -> Expr:
    """The closed form of term k of a sequence whose recurrence has constant coefficients."""
    formula = closed_form(recurrence, k)
    if formula.has(sympy.Piecewise, sympy.RootSum):
        return formula
    return sympy.Add(*map(sympy.expand_power_exp, sympy.Add.make_args(formula)))


def formula_of(sequence: Holonomic, n: Symbol, first: int, term: Callable[[int], Scalar | None]) -> Expr | None:
    """A closed form for every n ≥ first, or None if there is none. `term` gives the early values, which may differ."""
    meter, anchor = Meter("this closed form"), _anchor(sequence)
    if sequence.operator.degree and (terms := as_hypergeometric(sequence, anchor, meter)) is not None:
        general = sympy.Add(*(_written(each, anchor, n, meter) for each in terms))
    elif (other := _with_constant_coefficients(sequence, meter)) and (recurrence := other.constant()):
        anchor, general = other.start, of_recurrence(recurrence, n - other.start)
    else:
        return None
    meter.charge(capped(max(anchor - first, 0)) * 10 * TERM)
    split = max(first, min(sequence.start, anchor))
    run = sequence.terms(split, anchor - split) if split < anchor else []
    early = enumerate([*map(term, range(first, split)), *run], first)
    exceptions = [(k, value) for k, value in early if value is not None and value_at(general, n, k) != value]
    pieces = [(expression(value), sympy.Eq(n, k, evaluate=False)) for k, value in exceptions]
    return sympy.Piecewise(*pieces, (general, True))
