"""The factor of a rational polynomial whose roots lie outside the unit circle, over one real number field.

For a set S of roots let θ(S) be a sum of their powers. Over all sets of one size, R(t) = ∏ (t − θ(S)) has whole
coefficients, and so has Σ c(S)·R(t)/(t − θ(S)) for each coefficient c(S) of the factor with those roots. Balls give
them exactly, and c is the second over R′ at θ (Rouillier, "Solving zero-dimensional systems through the rational
univariate representation", 1999).
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from flint import acb, acb_poly, fmpq_poly, fmpz_poly

from symdice.algebra import balls
from symdice.algebra.polynomials.univariate import Polynomial, polynomial
from symdice.budget import require
from symdice.costs import CALL, capped

_MOST_SETS = 70  # among more, a number of low degree is too rare to look for


class SpectralPart(NamedTuple):
    """A monic factor. Its coefficients are polynomials in the real root of `minimal` that has this `rank`."""

    is_outer: bool
    minimal: list[int]
    rank: int
    coefficients: list[Polynomial]


def _whole(approximate: acb_poly) -> fmpz_poly:
    coefficients = [c.real.unique_fmpz() for c in approximate.coeffs()]
    if None in coefficients:
        raise balls.Imprecise(max(approximate.coeffs(), key=lambda c: c.rad()))
    return fmpz_poly(coefficients)  # type: ignore[arg-type]


def _part(
    whole: fmpz_poly, roots: Sequence[acb], chosen: tuple[int, ...], is_outer: bool, most: int
) -> SpectralPart | None:
    lead = whole.leading_coefficient()
    sets = list(itertools.combinations([root * lead for root in roots], len(chosen)))  # of algebraic integers
    own = list(itertools.combinations(range(len(roots)), len(chosen))).index(chosen)
    for weight in itertools.count():
        values = [sum((y + weight * y * y + weight**2 * y**3 for y in each), acb(0)) for each in sets]
        product = acb_poly.from_roots(values)
        norm = _whole(product)
        factors = [(factor, times) for factor, times in norm.factor()[1] if acb_poly(factor)(values[own]).contains(0)]
        if len(factors) != 1:
            raise balls.Imprecise(values[own])
        [(minimal, times)] = factors
        if times == 1:
            break
    if minimal.degree() > most:
        return None
    places = [root.real for root in balls.real_roots(list(map(int, minimal.coeffs())))]
    ranks = [rank for rank, root in enumerate(places) if root.overlaps(values[own].real)]
    if len(ranks) != 1:
        raise balls.Imprecise(values[own])
    pairs = [(acb_poly.from_roots(each), product // acb_poly([-value, 1])) for each, value in zip(sets, values)]
    inverse = (fmpq_poly(norm.derivative()) % fmpq_poly(minimal)).xgcd(fmpq_poly(minimal))[1]
    coefficients = []
    for j in range(len(chosen) + 1):
        top = fmpq_poly(_whole(sum((others * factor[j] for factor, others in pairs), acb_poly([]))))
        coefficients.append(polynomial((top * inverse % fmpq_poly(minimal) / lead ** (len(chosen) - j)).coeffs()))
    return SpectralPart(is_outer, list(map(int, minimal.coeffs())), ranks[0], coefficients)


def smaller_part(irreducible: Sequence[int], most: int, advice: str) -> SpectralPart | bool | None:
    """That with the outer roots or with the inner; if all are alike, whether they are outer.

    None if it needs a number whose degree is above `most`.
    """
    whole = fmpz_poly(list(irreducible))
    require("the roots of this equation", capped(whole.degree()) ** 3 * CALL / 10, advice=advice)

    def attempt() -> SpectralPart | bool | None:
        roots = balls.roots(irreducible)
        is_outer = [balls.sign(balls.size(root) - 1) > 0 for root in roots]
        side = is_outer.count(True) <= is_outer.count(False)
        if not (chosen := tuple(place for place, found in enumerate(is_outer) if found == side)):
            return not side
        if math.comb(len(roots), len(chosen)) > _MOST_SETS:
            return None
        return _part(whole, roots, chosen, side, most)

    return balls.refined(attempt, tie_bits=math.inf)
