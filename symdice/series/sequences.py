"""Sequences with a constant-coefficient recurrence a(k) = c₁·a(k−1) + … + c_d·a(k−d).

Such a sequence is Σ p(k)·ρᵏ over the roots ρ of t^d − c₁·t^(d−1) − … − c_d. Summed over the roots of one irreducible
factor, kʲ·ρ^(k+i) is rational, so the polynomials p follow from one rational linear system and no root is computed.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from symdice.budget import require
from symdice.series.linear import solve, to_flint
from symdice.series.scalars import Rational, fraction, plain


def shortest_recurrence(terms: Sequence[Rational]) -> list[Rational]:
    """c₁ … c_d for the least d that fits all the terms (Berlekamp–Massey). Trailing zeros stand for exceptions."""
    require("this search for a recurrence", len(terms) ** 2 * 1e-6)
    values = [fmpq(to_flint(term)) for term in terms]
    current, previous, order, scale = fmpq_poly([1]), fmpq_poly([0, 1]), 0, fmpq(1)
    for k in range(len(values)):
        miss = sum((c * values[k - j] for j, c in enumerate(current.coeffs())), fmpq(0))
        if miss:
            corrected = current - previous * (miss / scale)
            if 2 * order <= k:
                previous, order, scale = current, k + 1 - order, miss
            current = corrected
            require("this search for a recurrence", len(terms) * order * current.numer().height_bits() ** 1.5 * 1e-10)
        previous = previous.left_shift(1)
    return [plain(fraction(-current[j])) for j in range(1, order + 1)]


def extended(terms: Sequence[Any], recurrence: Sequence[Any], length: int) -> list[Any]:
    """The terms, continued by the recurrence to this length."""
    result = list(terms)
    while len(result) < length:
        result.append(sum(c * result[-j] for j, c in enumerate(recurrence, 1) if c))
    return result


def power_sums(polynomial: Sequence[Rational], length: int) -> list[Rational]:
    """Σ ρᵏ over the roots of a polynomial (constant term first), for k below `length`, by Newton's identities."""
    recurrence = [plain(Fraction(-c) / polynomial[-1]) for c in polynomial[-2::-1]]
    sums: list[Rational] = [len(recurrence)]
    for k in range(1, len(recurrence)):
        sums.append(k * recurrence[k - 1] + sum(recurrence[j - 1] * sums[k - j] for j in range(1, k)))
    return extended(sums, recurrence, length)


class Mode(NamedTuple):
    """Σ amplitudes[j][i] · kʲ · ρ^(k+i), over the roots ρ of an irreducible polynomial."""

    polynomial: list[int]
    amplitudes: list[list[Fraction]]


def modes(recurrence: Sequence[Rational], terms: Sequence[Rational], first: int) -> list[Mode]:
    """The sequence as a sum of modes, from as many terms as the recurrence is long, the first at k = `first` ≥ 0."""
    order = len(recurrence)
    require("this closed form", order**3 * 2e-7 + order * first * 1e-5)
    characteristic = fmpq_poly([*(-to_flint(c) for c in reversed(recurrence)), 1]).numer()
    factors = [([int(c) for c in factor.coeffs()], times) for factor, times in characteristic.factor()[1]]
    columns: list[list[Rational]] = []
    for factor, times in factors:
        sums = power_sums(factor, first + order + len(factor))
        columns += [
            [k**j * sums[k + i] for k in range(first, first + order)]
            for j in range(times)
            for i in range(len(factor) - 1)
        ]
    unknowns = iter(solve(list(zip(*columns)), terms) if order else [])
    return [Mode(factor, [[next(unknowns) for _ in factor[1:]] for _ in range(times)]) for factor, times in factors]
