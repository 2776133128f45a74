"""The factor of a rational polynomial whose roots lie outside the unit circle, over one real number field.

For a set S of roots let θ(S) be a sum of their powers. Over all sets of one size, R(t) = ∏ (t − θ(S)) has integer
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


def _rounded(approximate: acb_poly) -> fmpz_poly:
    """Return the polynomial over ℤ that the balls hold, or raise `Imprecise` if they are too wide to tell."""
    coefficients = [c.real.unique_fmpz() for c in approximate.coeffs()]
    if None in coefficients:
        raise balls.Imprecise(max(approximate.coeffs(), key=lambda c: c.rad()))
    return fmpz_poly(coefficients)  # type: ignore[arg-type]


def _part(
    integral: fmpz_poly, roots: Sequence[acb], chosen: tuple[int, ...], is_outer: bool, most: int
) -> SpectralPart | None:
    """Return the monic factor of `integral` with the chosen roots, or None if its field has a degree above `most`.

    The weight in θ is raised until θ of the chosen set is a simple root of R.
    """
    lead = integral.leading_coefficient()
    sets = list(itertools.combinations([root * lead for root in roots], len(chosen)))  # of algebraic integers
    own = list(itertools.combinations(range(len(roots)), len(chosen))).index(chosen)
    for weight in itertools.count():
        values = [sum((y + weight * y * y + weight**2 * y**3 for y in each), acb(0)) for each in sets]
        product = acb_poly.from_roots(values)
        norm = _rounded(product)
        factors = [(factor, times) for factor, times in norm.factor()[1] if acb_poly(factor)(values[own]).contains(0)]
        if len(factors) != 1:
            raise balls.Imprecise(values[own])
        [(minimal, times)] = factors
        if times == 1:
            break
    if minimal.degree() > most:
        return None
    real_roots = [root.real for root in balls.real_roots(list(map(int, minimal.coeffs())))]
    ranks = [rank for rank, root in enumerate(real_roots) if root.overlaps(values[own].real)]
    if len(ranks) != 1:
        raise balls.Imprecise(values[own])
    pairs = [(acb_poly.from_roots(each), product // acb_poly([-value, 1])) for each, value in zip(sets, values)]
    inverse = (fmpq_poly(norm.derivative()) % fmpq_poly(minimal)).xgcd(fmpq_poly(minimal))[1]
    coefficients = []
    for j in range(len(chosen) + 1):
        numerator = fmpq_poly(_rounded(sum((others * factor[j] for factor, others in pairs), acb_poly([]))))
        coefficients.append(polynomial((numerator * inverse % fmpq_poly(minimal) / lead ** (len(chosen) - j)).coeffs()))
    return SpectralPart(is_outer, list(map(int, minimal.coeffs())), ranks[0], coefficients)


def smaller_part(irreducible: Sequence[int], most: int, advice: str) -> SpectralPart | bool | None:
    """Return the factor with the roots outside the unit circle, or that with those inside, whichever are fewer.

    If all the roots are on one side, the result says whether that is outside. It is None if the factor needs a number
    whose degree is above `most`, or if there are too many sets of roots to look for it.
    """
    integral = fmpz_poly(list(irreducible))
    require("the roots of this equation", capped(integral.degree()) ** 3 * CALL / 10, advice=advice)

    def attempt() -> SpectralPart | bool | None:
        roots = balls.roots(irreducible)
        is_outer = [balls.sign(balls.size(root) - 1) > 0 for root in roots]
        side = is_outer.count(True) <= is_outer.count(False)
        if not (chosen := tuple(index for index, found in enumerate(is_outer) if found == side)):
            return not side
        if math.comb(len(roots), len(chosen)) > _MOST_SETS:
            return None
        return _part(integral, roots, chosen, side, most)

    return balls.refined(attempt, tie_bits=math.inf)
