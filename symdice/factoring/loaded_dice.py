"""Dice labelled 1 … m, loaded, with a given total.

Each die's polynomial is a power of x times a real divisor of the target's polynomial, of degree at most m in all, and
with no negative coefficient.
"""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from symdice.algebra.polynomials.irreducible_factors import Irreducible, multiplied
from symdice.algebra.scalars import Formula, Number
from symdice.budget import require
from symdice.costs import CALL
from symdice.die import Die
from symdice.factoring.factors import face_counts, irreducibles_at_power, polynomial_of
from symdice.factoring.real_factors import RealFactor, divisor_count, in_roots_of_unity, real_divisors, real_factors
from symdice.factoring.sicherman_dice import in_given_order, shifts

Part: TypeAlias = tuple[tuple[int, ...], list[bool]]  # how many of each real factor, and which weights are 0


class Loadings(list[tuple[Die, ...]]):
    """The sets of loaded dice; `reason` says why there are no more."""

    reason = ""


def _algebraic(factor: RealFactor, x: Formula) -> Formula:
    """Return the factor in x, with its roots as sympy's `CRootOf` or as radicals."""
    import sympy

    polynomial = sympy.Poly(factor.source.coefficients()[::-1], x)

    def nearest(z: complex) -> Formula:
        return min(polynomial.all_roots(), key=lambda root: abs(complex(root.evalf(20)) - z))

    return sympy.Mul(*(x - nearest(z) for z in {factor.root, factor.root.conjugate()}))


def _cyclotomic(factors: Sequence[RealFactor], x: Formula) -> Formula:
    """Return the product of factors whose roots are roots of unity, in cosines."""
    import sympy

    order = math.lcm(*(factor.source.cyclotomic for factor in factors))
    rows = in_roots_of_unity([round(cmath.phase(factor.root) / math.tau * order) for factor in factors], order)
    terms = (c * sympy.cos(2 * sympy.pi * j / order) * x**k for k, row in enumerate(rows) for j, c in enumerate(row))
    return sympy.Add(*terms)


def _weights(factors: Sequence[RealFactor], part: Part) -> Sequence[Number]:
    """Return the exact coefficients of one die's divisor, the constant first."""
    vector, zeros = part
    complete: dict[Irreducible, int] = {}  # factors that the die holds with all their roots are rational
    for factor, n in zip(factors, vector):
        complete[factor.source] = min(n, complete.get(factor.source, n))
    rational = multiplied((source.polynomial(), n) for source, n in complete.items())
    loose = [factor for factor, n in zip(factors, vector) for _ in range(n - complete[factor.source])]
    if not loose:
        return rational
    import sympy

    x = sympy.Dummy()
    product = sympy.Add(*(c * x**k for k, c in enumerate(rational)))
    product *= _cyclotomic([factor for factor in loose if factor.source.cyclotomic], x)
    product *= sympy.Mul(*(_algebraic(factor, x) for factor in loose if not factor.source.cyclotomic))
    product = sympy.expand(product)
    return [0 if zero else product.coeff(x, k) for k, zero in enumerate(zeros)]


class _Search:
    """The search for sets of divisors. `degrees_fit` records whether any had a fitting degree, whatever its signs."""

    def __init__(self, factors: Sequence[RealFactor]) -> None:
        self.factors = factors
        self.degrees_fit = False

    def parts(self, available: tuple[int, ...], rooms: Sequence[int]) -> Iterator[list[Part]]:
        """Yield each unordered way to deal the available factors to parts of degrees up to `rooms`, which ascend."""
        degree = sum(factor.degree * n for factor, n in zip(self.factors, available))
        divisors = real_divisors(self.factors, available, range(degree - sum(rooms[1:]), rooms[0] + 1))
        self.degrees_fit |= bool(divisors)
        known = dict(divisors)
        for vector, zeros in divisors:
            if zeros is None:
                continue
            rest = tuple(a - b for a, b in zip(available, vector))
            if len(rooms) == 1:
                yield [(vector, zeros)]
            elif len(rooms) > 2 or known.get(rest, True):
                later = self.parts(rest, rooms[1:])
                yield from ([(vector, zeros), *tail] for tail in later if rooms[0] != rooms[1] or vector <= tail[0][0])

    def why_no_more(self, some_found: bool) -> str:
        if not self.degrees_fit:
            return "the real factors of the target's polynomial cannot be shared out within these numbers of faces"
        sharings = "every other sharing" if some_found else "every sharing"
        return f"{sharings} of the real factors of the target's polynomial gives a negative weight or too many faces"


def _without_solutions(reason: str) -> Loadings:
    none = Loadings()
    none.reason = reason
    return none


def _lack_of_real_roots(factors: Sequence[RealFactor], degrees: Sequence[int]) -> str | None:
    """Explain why there are no dice of exactly these degrees, if too few real roots are the reason."""
    odd, real = sum(degree % 2 for degree in degrees), sum(f.multiplicity for f in factors if f.degree == 1)
    if real >= odd:
        return None
    roots = f"only {real} real root{'s' * (real > 1)}" if real else "no real root"
    return f"the target's polynomial has {roots}, but {odd} of the dice need a polynomial of odd degree, which has one"


def _require_search(degree: int, dice: int) -> None:
    """Refuse a hopeless search by a first guess, before the roots are found."""
    divisors = 2 ** (min(degree, 4000) / 8) if dice > 1 else 0
    require("this search", (divisors + dice**3) * 10 * CALL)


def loadings(target: Die, faces: Iterable[int]) -> Loadings:
    """Every set of dice labelled 1 … m, with any real weights from 0 up, whose total is `target`. Weights are exact.

    >>> from symdice import d
    >>> none = loadings(d(11) + 1, faces=(6, 6))
    >>> none, none.reason
    ([], "the target's polynomial has no real root, but 2 of the dice need a polynomial of odd degree, which has one")
    >>> len(loadings(2 @ d(10), faces=(10, 10)))
    2
    """
    low, step, product = polynomial_of(target)
    counts = face_counts(faces)
    rooms, spare, degree = sorted(count - 1 for count in counts), low - len(counts), product.degree * step
    if spare < 0 or spare + degree > sum(rooms):
        reach = f"these dice total {len(counts)} to {sum(counts)}"
        return _without_solutions(f"{reach}, but the target {low} to {low + degree}")
    _require_search(degree, len(rooms))
    factors = real_factors(irreducibles_at_power(step, product))
    if degree == sum(rooms) and (reason := _lack_of_real_roots(factors, rooms)):
        return _without_solutions(reason)
    require("this search", divisor_count(factors, len(rooms)) * 15 * CALL)
    search, found = _Search(factors), Loadings()
    for parts in search.parts(tuple(factor.multiplicity for factor in factors), rooms):
        weights = [_weights(factors, part) for part in parts]
        free = [room - len(zeros) + 1 for room, (_, zeros) in zip(rooms, parts)]
        for raised in shifts(spare, free, [(room, vector) for room, (vector, _) in zip(rooms, parts)]):
            dice = [Die(dict(enumerate(row, 1 + shift))) for row, shift in zip(weights, raised)]
            found.append(in_given_order(counts, dice))
    found.reason = search.why_no_more(bool(found))
    return found
