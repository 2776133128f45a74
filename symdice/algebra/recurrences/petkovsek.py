"""Petkovšek's algorithm: the hypergeometric solutions of a recurrence with polynomial coefficients.

The ratio of such a solution is z·A(n)/B(n)·C(n + 1)/C(n), where A divides the first coefficient and B the last one,
shifted, and C is a polynomial (Petkovšek, "Hypergeometric solutions of linear recurrences with polynomial
coefficients", 1992). The factors of one shift class are tried together, since it only matters how many more of them A
has than B (van Hoeij, 1999).
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from symdice.algebra.field import ONE, Scalar, field_of, product, total
from symdice.algebra.linear.nullspace import nullspace
from symdice.algebra.polynomials.shift_classes import shift_classes
from symdice.algebra.recurrences.ore import N, ShiftOperator, at, in_index, integer_roots, of_coefficients
from symdice.algebra.recurrences.precursive import Holonomic
from symdice.budget import Meter
from symdice.costs import CALL, TERM, capped


class HypergeometricSolution(NamedTuple):
    """The term rational(n)·baseⁿ·T(n), where T(n + 1)/T(n) = ∏ above/∏ below, over monic irreducible polynomials."""

    base: Scalar
    above: list[Scalar]
    below: list[Scalar]
    rational: Scalar = ONE

    def ratio(self) -> Scalar:
        """Return the ratio of consecutive values of baseⁿ·T(n)."""
        return self.base * product(self.above) / product(self.below)


def factors(value: Scalar) -> list[Scalar]:
    """Return the monic irreducible factors of a polynomial in N, each as often as it occurs."""
    return [factor.value for factor, times in in_index(value).factor()[1] for _ in range(times)]


def _degree(value: Scalar) -> int:
    return in_index(value).degree()


def by_shift_class(above: list[Scalar], below: list[Scalar]) -> list[tuple[Scalar, list[int], list[int]]]:
    """Group the monic factors of a numerator and a denominator by their shift classes.

    Each class is given as (u, ups, downs): u(n + h) is in `above` for each h of `ups`, and in `below` for each h of
    `downs`. Both lists ascend.
    """
    field, signed = field_of(above + below), [*((f, 1) for f in above), *((f, -1) for f in below)]
    found = []
    for members in shift_classes(signed, lambda pair: field.sides(pair[0])[0], 0):
        least, (factor, _) = members[0]
        ups, downs = ([h - least for h, (_, sign) in members if sign == side] for side in (1, -1))
        found.append((factor, ups, downs))
    return found


def _choices(factor: Scalar, ups: list[int], downs: list[int]) -> Iterator[tuple[list[Scalar], list[Scalar]]]:
    """Yield the factors that A and B take from one shift class, for each surplus of A over B.

    Of all choices with that surplus, it is the one that leaves the most to the polynomial C.
    """
    downs = downs[::-1]
    for surplus in range(-len(downs), len(ups) + 1):
        i, j = max(surplus, 0), max(-surplus, 0)
        while i < len(ups) and j < len(downs) and ups[i] < downs[j]:
            i, j = i + 1, j + 1
        yield [at(factor, N + h) for h in ups[:i]], [at(factor, N + h) for h in downs[:j]]


def _growths(operator: ShiftOperator) -> list[tuple[int, Scalar]]:
    """Return each (e, z) for which a solution's ratio may be like z·nᵉ, with its multiplicity.

    The integers e are slopes of the Newton polygon at infinity, and the z are the roots in the field of its edges.
    """
    leads = [(i, _degree(c), in_index(c).leading_coefficient()) for i, c in enumerate(operator.coefficients) if c]
    found: list[tuple[int, Scalar]] = []
    for slope in range(-operator.degree, operator.degree + 1):
        height = max(degree + slope * i for i, degree, _ in leads)
        edge = total(lead * N**i for i, degree, lead in leads if degree + slope * i == height)
        found += [(slope, N - factor) for factor in factors(edge) if _degree(factor) == 1 and factor != N]
    return found


def polynomial_solutions(operator: ShiftOperator, meter: Meter) -> list[Scalar]:
    """Return a basis of the solutions. In differences, the operator shows their degrees (Abramov, 1989)."""
    coefficients = list(enumerate(operator.coefficients))
    differences = [in_index(total(math.comb(i, j) * c for i, c in coefficients)) for j, _ in coefficients]
    rise = max(p.degree() - j for j, p in enumerate(differences) if p)
    indicial = total(p[rise + j] * product(N - i for i in range(j)) for j, p in enumerate(differences))
    if (degree := max(integer_roots(indicial), default=-1)) < 0:
        return []
    meter.charge(capped(degree) ** 2 * len(coefficients) * 3 * CALL, capped(degree) ** 3)
    images = [in_index(total(c * (N + i) ** power for i, c in coefficients)) for power in range(degree + 1)]
    columns = [[image[k] for k in range(max(degree + rise, 0) + 1)] for image in images]
    return [of_coefficients(weights) for weights in nullspace(columns, meter)]


def hypergeometric_solutions(operator: ShiftOperator, meter: Meter) -> Iterator[HypergeometricSolution]:
    """Yield terms that span the hypergeometric solutions over the field. The first coefficient must not be 0."""
    order, growths = operator.order, list(dict.fromkeys(_growths(operator)))
    first, last = operator.coefficients[0], at(operator.coefficients[-1], N + 1 - order)
    if order == 1:
        yield HypergeometricSolution(growths[0][1], factors(first), factors(last))
        return
    choices = [list(_choices(*each)) for each in by_shift_class(factors(first), factors(last))]
    meter.charge(capped(math.prod(map(len, choices))) * 50 * CALL)
    for choice in itertools.product(*choices):
        above, below = [f for ups, _ in choice for f in ups], [f for _, downs in choice for f in downs]
        slope = sum(map(_degree, above)) - sum(map(_degree, below))
        for base in (base for growth, base in growths if growth == slope):
            meter.charge(order * TERM)
            numerators, denominators = (
                [at(side, N + i) for i in range(order)] for side in (product(above), product(below))
            )
            twisted = [
                c * base**i * product(numerators[:i] + denominators[i:]) for i, c in enumerate(operator.coefficients)
            ]
            yield from (
                HypergeometricSolution(base, above, below, p)
                for p in polynomial_solutions(ShiftOperator(twisted), meter)
            )


def as_hypergeometric(sequence: Holonomic, anchor: int, meter: Meter) -> list[HypergeometricSolution] | None:
    """Return hypergeometric terms that add up to the sequence from the anchor on, or None if there are none.

    In each, baseⁿ·T(n) is scaled to 1 at the anchor, which must lie an order beyond `regular`. Were the sequence such a
    sum, then every solution of its least operator would be, so there is no search unless all of them grow like one.
    """
    operator, order = sequence.operator, sequence.operator.order
    if not order:
        return []
    if not operator.coefficients[0] or len(_growths(operator)) < order:
        return None
    terms: list[HypergeometricSolution] = []
    columns: list[list[Scalar]] = []
    wanted = sequence.terms(anchor, order)
    for term in hypergeometric_solutions(operator, meter):
        values = [product(at(term.ratio(), anchor + j) for j in range(i)) for i in range(order)]
        terms.append(term)
        columns.append([value * at(term.rational, anchor + i) for i, value in enumerate(values)])
        for weights in nullspace([*columns, wanted], meter):
            if len(weights) > len(terms):
                return [t._replace(rational=-w * t.rational) for t, w in zip(terms, weights) if w]
    return None
