"""Relations Σ cᵢ(n)·uᵢ(n) = 0 with polynomial coefficients, from values of the sequences uᵢ.

The coefficients of the cᵢ are the unknowns of a linear system, and each equation beyond their number is evidence.
One prime shows whether there is a solution; more of them and rational reconstruction give it; and it is checked
exactly (Kauers, "Guessing Handbook", 2009). With the shifts of one sequence for the uᵢ, it is a recurrence.
"""

import math
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple, cast

from flint import fmpq, nmod, nmod_mat, nmod_poly

from symdice.algebra.field import ZERO, Element, Scalar, Weight, total
from symdice.algebra.linear.nullspace import matrix_nullspace, nullspace
from symdice.algebra.machine_word import primes
from symdice.algebra.recurrences.ore import ShiftOperator, at, cleared, of_coefficients
from symdice.budget import Meter
from symdice.costs import BIT, CALL, STEP, capped

_SURPLUS = 4  # equations beyond the unknowns that enter a system; the others only check its solution
_FIRST_TRY, _EVERY_ORDER, _MOST_TERMS = 30, 270, 1500  # terms that enter a system
_LOW_DEGREE = 9  # up to here one matrix is quicker than a basis of interpolants
_LOW_ORDER = 12  # the highest that is sought in larger systems


class Relation(NamedTuple):
    """The polynomials cᵢ of a relation. `spare` counts the equations that it satisfies and was not made to fit."""

    coefficients: list[Scalar]
    spare: int


def residue(value: Weight, prime: int) -> int:
    """Return a value modulo the prime, at an arbitrary point for its generators.

    A denominator that vanishes there, which is a rare accident, raises `ZeroDivisionError`.
    """
    if isinstance(value, Element):
        point = [zlib.crc32(generator.key.encode()) for generator in value.field.generators]
        value = cast(fmpq, value.at([0, *point]))
    if not (denominator := int(value.denominator % prime)):
        raise ZeroDivisionError
    return int(value.numerator % prime) * pow(denominator, -1, prime) % prime


def modular_relation(rows: Sequence[Sequence[int]], first: int, unknowns: int, prime: int, meter: Meter) -> list[int]:
    """Return the first dependency among u₀, u₁, …, n·u₀, n·u₁, …, modulo a prime, for rows from n = first on.

    Its last weight is 1. It is empty if the first `unknowns` of those sequences are independent.
    """
    if rows and unknowns > _LOW_DEGREE * len(rows[0]):
        return _by_interpolant_basis(rows, first, unknowns, prime, meter)
    size = capped(len(rows) * unknowns)
    meter.charge(size * (2 * STEP + unknowns * 10 * BIT) + 20 * CALL, size * 80)
    entries: list[nmod] = []
    for n, row in enumerate(rows, first):
        line, factor = [nmod(value, prime) for value in row], nmod(n, prime)
        block = line[:]
        while len(line) < unknowns:
            line += (block := [value * factor for value in block])
        entries += line[:unknowns]
    return list(map(int, next(matrix_nullspace(nmod_mat(len(rows), unknowns, entries, prime)), [])))


def _by_interpolant_basis(
    rows: Sequence[Sequence[int]], first: int, unknowns: int, prime: int, meter: Meter
) -> list[int]:
    """Return `modular_relation` in quadratic time, taking one row after another (Beckermann and Labahn, 1997).

    The basis spans the relations that hold on the rows so far. At the next row, the least that fails mends the others,
    and is itself multiplied by a linear factor that vanishes there. Each relation is a pair of polynomials: one has its
    weights for coefficients, and the other its errors on the rows to come, so that a derivative multiplies them by n.
    """
    width = len(rows[0])
    meter.charge(capped(len(rows)) * width * (3 * CALL + unknowns * STEP / 10), unknowns * width * 80)
    basis = [(nmod_poly([0] * i + [1], prime), nmod_poly(list(column), prime)) for i, column in enumerate(zip(*rows))]
    for n in range(first, first + len(rows)):
        if failing := [i for i, (_, errors) in enumerate(basis) if errors[0]]:
            weights, errors = basis[failing[0]]
            for i in failing[1:]:
                factor = basis[i][1][0] / errors[0]
                basis[i] = basis[i][0] - weights * factor, basis[i][1] - errors * factor
            basis[failing[0]] = weights.left_shift(width) - weights * n, errors.derivative().left_shift(1)
        basis = sorted(((w, e.right_shift(1)) for w, e in basis if len(w) <= unknowns), key=lambda pair: len(pair[0]))
    return [int(c) for c in basis[0][0].coeffs()] if basis else []


def _reconstructed(residues: Sequence[int], modulus: int) -> list[int] | None:
    """Return short integers in proportion to the residues, if there seem to be any (Wang, 1981)."""
    bound, scale = math.isqrt(modulus >> 20), 1
    for value in residues:
        a, b, s, t = modulus, value * scale % modulus, 0, 1
        while b > bound:
            a, b, s, t = b, a % b, t, s - a // b * t
        if (scale := scale * abs(t)) > bound:
            return None
    return [(value * scale + modulus // 2) % modulus - modulus // 2 for value in residues]


def _weights(rows: Sequence[Sequence[Scalar]], first: int, unknowns: int, meter: Meter) -> Sequence[Weight]:
    """Return the dependency of `modular_relation` over the field of the values, found from the first rows only."""
    known: list[int] = []
    modulus, width = 1, len(rows[0])
    for prime in primes():
        rows = rows[: unknowns * 2 + _SURPLUS if not all(chain(*rows)) else unknowns + _SURPLUS]
        try:
            residues = {id(value): value for value in chain(*rows)}  # the rows of a recurrence share their terms
            reduced = {key: residue(value, prime) for key, value in residues.items()}
        except ZeroDivisionError:
            meter.charge(len(rows) * 10 * CALL)
            continue
        found = modular_relation([[reduced[id(v)] for v in row] for row in rows], first, unknowns, prime, meter)
        if not found:
            return []
        if len(found) < len(known):  # the prime divides a minor
            continue
        if any(isinstance(value, Element) for value in chain(*rows)):
            lines = list(enumerate(rows, first))
            columns = [[row[j % width] * n ** (j // width) for n, row in lines] for j in range(len(found))]
            return next(nullspace(columns, meter), [])
        if len(found) > len(known):
            known, modulus = [0] * len(found), 1
        inverse = pow(modulus, -1, prime)
        known, modulus = [a + (b - a) * inverse % prime * modulus for a, b in zip(known, found)], modulus * prime
        meter.charge(modulus.bit_length() * CALL)
        if weights := _reconstructed(known, modulus):
            return weights
    raise AssertionError


def relation(rows: Sequence[Sequence[Scalar]], first: int, spare: int, meter: Meter, most: int) -> Relation | None:
    """Return the relation of least degree that holds on all the rows u₀(n), u₁(n), …, from n = first on.

    It has at most `most` unknowns, and leaves at least `spare` equations over. The result is None if there is none.
    """
    if (unknowns := min(most, len(rows) - spare + 1)) < 2:
        return None
    if not (weights := _weights(rows, first, unknowns, meter)):
        return None
    width = len(rows[0])
    coefficients = cleared([of_coefficients(weights[i::width]) for i in range(width)])
    meter.charge(len(rows) * width * 20 * CALL)
    telling, operator = 0, ShiftOperator(coefficients)
    for n, row in enumerate(rows, first):
        parts = [c * value for c, value in zip(operator.values(n), row)]
        if total(parts):
            return None
        telling += any(parts)  # 0 + 0 = 0 is no evidence
    fitted = len([j for j in range(len(weights)) if coefficients[j % width]]) - 1
    return Relation(coefficients, telling - fitted) if telling - fitted >= spare else None


def quotient(terms: Sequence[Scalar], first: int, spare: int, meter: Meter) -> Relation | None:
    """Return the numerator and denominator of a rational function with these values from n = first on, or None."""
    rows = [[ZERO - 1, term] for term in terms]
    for most in _sizes(len(terms)):
        if found := relation(rows, first, spare, meter, most):
            return found if all(at(found.coefficients[1], n) for n in range(first, first + len(terms))) else None
    return None


def _sizes(length: int) -> Iterator[int]:
    """Yield growing numbers of terms to try, so that an easy answer is quick however many terms there are."""
    size, length = _FIRST_TRY, min(length, _MOST_TERMS)
    while size < length:
        if size in (_FIRST_TRY, _EVERY_ORDER) or 3 * size < length:
            yield size
        size *= 3
    yield length


def recurrence_of_order(
    terms: Sequence[Scalar], first: int, order: int, spare: int, meter: Meter, most: int
) -> Relation | None:
    """Return a recurrence of at most this order, whose first coefficient is not 0, as `relation` finds it."""
    rows = [terms[i : i + order + 1] for i in range(len(terms) - order)]
    if not (found := relation(rows, first, spare, meter, most)):
        return None
    used = [i for i, c in enumerate(found.coefficients) if c]
    operator = ShiftOperator(found.coefficients[used[0] : used[-1] + 1]).shifted(-used[0])
    unseen = range(len(rows) + used[0], len(terms) - operator.order)  # a lower order reaches further
    if any(operator.applied(first + i, terms[i:]) for i in unseen):
        return None
    return Relation(operator.coefficients, found.spare)


def shapes(length: int, spare: int) -> list[tuple[int, int]]:
    """Return the greatest pairs (order, degree) of the recurrences that are sought in so many terms."""
    length = min(length, _MOST_TERMS)
    orders = range(1, length if length <= _EVERY_ORDER else _LOW_ORDER + 1)
    highest = {(length - order - spare + 1) // (order + 1) - 1: order for order in orders}
    return [(order, degree) for degree, order in highest.items() if degree >= 0]


def recurrence(terms: Sequence[Scalar], first: int, spare: int, meter: Meter) -> Relation | None:
    """Return a recurrence for the terms from index `first` on that leaves `spare` equations over, or None."""
    for length in _sizes(len(terms)):
        for order, _ in shapes(length, spare):
            if found := recurrence_of_order(terms, first, order, spare, meter, length - order - spare + 1):
                return found
    return None


def may_have_constant_recurrence(terms: Sequence[Scalar], spare: int, meter: Meter) -> bool:
    """Test modulo a prime, since the exact search is slow in long numbers where it fails."""
    prime = next(p for p in primes() if all(isinstance(term, Element) or term.q % p for term in terms))
    residues = [residue(term, prime) for term in terms]
    for length in _sizes(len(terms)):
        width = (length - spare) // 2 + 1
        rows = [residues[i : i + width] for i in range(length - width + 1)]
        if width > 0 and modular_relation(rows, 0, width, prime, meter):
            return True
    return False
