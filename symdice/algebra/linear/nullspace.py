"""The first linear dependency among vectors of polynomials.

The vectors are first taken at one point, modulo a prime. What is independent there is independent, and that is the
usual case. Otherwise the point shows which coordinates determine the dependency. Those are eliminated without
fractions, each equation being divided by its content, and the result is checked on all the others.
"""

import math
import random
from collections.abc import Sequence

from flint import nmod_mat

from symdice.algebra.field import Scalar, field_of
from symdice.algebra.machine_word import primes
from symdice.algebra.polynomials.integer_polynomials import IntegerPolynomial, IntegerRing
from symdice.budget import Meter
from symdice.costs import CALL


def first_dependency(vectors: Sequence[Sequence[Scalar]], meter: Meter) -> list[Scalar] | None:
    """Coprime polynomials c₀, …, cₘ with Σ cᵢ·vᵢ = 0 and the least m, or None if the vectors are independent.

    The entries are polynomials, and every generator counts as a free parameter.

    >>> from symdice.algebra.field import ONE
    >>> first_dependency([[ONE, 2 * ONE], [ONE / 2, ONE], [ONE, ONE]], Meter("this"))
    [-1, 2]
    """
    field = field_of(entry for vector in vectors for entry in vector)
    ring = IntegerRing(field, range(1, len(field.generators) + 1), meter)
    tops = [[field.sides(entry)[0] for entry in vector] for vector in vectors]
    scale = math.lcm(*(int(c.q) for vector in tops for top in vector for c in top.coeffs()))
    found = dependency([[ring.whole(top * scale) for top in vector] for vector in tops], ring)
    return None if found is None else [field.fraction(ring.joined({0: c}, 0), field.one) for c in found]


def dependency(vectors: Sequence[Sequence[IntegerPolynomial]], ring: IntegerRing) -> list[IntegerPolynomial] | None:
    """As `first_dependency`. The last polynomial has a positive leading coefficient."""
    equations = sorted(zip(*vectors), key=lambda equation: sum(map(len, equation)))
    if not equations:
        return [ring.one] if vectors else None
    points = random.Random(0)
    for prime in primes():  # a second turn is needed only if a minor vanishes at the point
        point = [points.getrandbits(30) for _ in range(max(len(ring.places), 1))]
        ring.meter.charge(CALL * sum(2 + len(entry) / 4 for equation in equations for entry in equation))
        images = [[entry(*point) % prime for entry in equation] for equation in equations]
        independent = _pivots(nmod_mat(images, prime))
        count = next(i for i in range(len(vectors) + 1) if i not in independent)
        if count == len(vectors):
            return None
        chosen = _pivots(nmod_mat([image[:count] for image in images], prime).transpose()) if count else []
        found = _solution([equations[i][: count + 1] for i in chosen], ring)
        if not any(_dot(equation, found, ring) for i, equation in enumerate(equations) if i not in chosen):
            return found
    raise AssertionError


def _pivots(matrix: nmod_mat) -> list[int]:
    """The columns that are independent of those before them."""
    echelon, rank = matrix.rref()
    return [next(j for j in range(i, matrix.ncols()) if echelon[i, j]) for i in range(rank)]


def _dot(left: Sequence[IntegerPolynomial], right: Sequence[IntegerPolynomial], ring: IntegerRing) -> IntegerPolynomial:
    result = ring.zero
    for a, b in zip(left, right):
        ring.charge(1, a, b)
        result += a * b
    return result


def _solution(equations: Sequence[Sequence[IntegerPolynomial]], ring: IntegerRing) -> list[IntegerPolynomial]:
    """Of m independent equations in m + 1 unknowns. The shortest pivots go first, which can be twenty times faster."""
    rows, pivots = [ring.primitive(equation) for equation in equations], []
    while rows:
        _, place, unknown = min((len(c), i, j) for i, row in enumerate(rows) for j, c in enumerate(row) if c)
        pivot = rows.pop(place)
        pivots.append((pivot.pop(unknown), pivot, unknown))
        rows = [_eliminated(row, *pivots[-1], ring) for row in rows]
    found = [ring.one]
    for lead, rest, unknown in reversed(pivots):
        top, bottom = ring.cancelled(-_dot(rest, found, ring), lead)
        ring.charge(len(found), bottom, max(found, key=len))
        found = [c * bottom for c in found]
        found.insert(unknown, top)
    return [-c for c in found] if found[-1].leading_coefficient() < 0 else found


def _eliminated(
    row: list[IntegerPolynomial],
    lead: IntegerPolynomial,
    rest: list[IntegerPolynomial],
    unknown: int,
    ring: IntegerRing,
) -> list[IntegerPolynomial]:
    """The row without an unknown, given that lead·unknown + rest·others = 0."""
    others = row[:unknown] + row[unknown + 1 :]
    if not row[unknown]:
        return others
    top, bottom = ring.cancelled(row[unknown], lead)
    for a, b in zip(others, rest):
        ring.charge(1, a, bottom)
        ring.charge(1, b, top)
    return ring.primitive([a * bottom - b * top for a, b in zip(others, rest)])
