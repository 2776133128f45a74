"""Dice labelled 1 … m, loaded, with a given total.

Each die's polynomial is a power of x times a share of the target's real factors, of degree at most m in all, and with
no negative coefficient.
"""

import cmath
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from symdice.budget import require
from symdice.die import Die
from symdice.factoring.factors import face_counts, polynomial_of
from symdice.factoring.labels import in_given_order, shifts
from symdice.series.factors import Irreducible, irreducibles, multiplied
from symdice.series.product import Product
from symdice.series.real import RealFactor, in_roots_of_unity, real_factors, real_shares, share_count

Part = tuple[tuple[int, ...], list[bool]]  # how many of each real factor, and which weights are 0


class Loadings(list[tuple[Die, ...]]):
    """The sets of loaded dice; `reason` says why there are no more."""

    reason = ""


def _algebraic(factor: RealFactor, x: Any) -> Any:
    import sympy

    polynomial = sympy.Poly(factor.source.coefficients()[::-1], x)

    def nearest(z: complex) -> Any:
        return min(polynomial.all_roots(), key=lambda root: abs(complex(root.evalf(20)) - z))

    return sympy.Mul(*(x - nearest(z) for z in {factor.root, factor.root.conjugate()}))


def _weights(factors: Sequence[RealFactor], part: Part) -> list[Any]:
    share, zeros = part
    whole: dict[Irreducible, int] = {}  # factors that the die holds with all their roots are rational
    for factor, n in zip(factors, share):
        whole[factor.source] = min(n, whole.get(factor.source, n))
    rational = multiplied((source.polynomial(), n) for source, n in whole.items())
    loose = [factor for factor, n in zip(factors, share) for _ in range(n - whole[factor.source])]
    if not loose:
        return rational
    import sympy

    x = sympy.Dummy()
    product = sympy.Add(*(c * x**k for k, c in enumerate(rational)))
    order = math.lcm(*(factor.source.cyclotomic or 1 for factor in loose))
    turns = [round(cmath.phase(f.root) / math.tau * order) for f in loose if f.source.cyclotomic]
    product *= sympy.Add(
        *(
            c * sympy.cos(2 * sympy.pi * j / order) * x**k
            for k, row in enumerate(in_roots_of_unity(turns, order))
            for j, c in enumerate(row)
        )
    )
    product = sympy.expand(product * sympy.Mul(*(_algebraic(f, x) for f in loose if not f.source.cyclotomic)))
    return [0 if zero else product.coeff(x, k) for k, zero in enumerate(zeros)]


class _Search:
    def __init__(self, factors: Sequence[RealFactor]) -> None:
        self.factors = factors
        self.degrees_fit = False

    def parts(self, available: tuple[int, ...], rooms: Sequence[int]) -> Iterator[list[Part]]:
        degree = sum(factor.degree * n for factor, n in zip(self.factors, available))
        shares = real_shares(self.factors, available, range(degree - sum(rooms[1:]), rooms[0] + 1))
        self.degrees_fit |= bool(shares)
        known = dict(shares)
        for share, zeros in shares:
            if zeros is None:
                continue
            rest = tuple(a - b for a, b in zip(available, share))
            if len(rooms) == 1:
                yield [(share, zeros)]
            elif len(rooms) > 2 or known.get(rest, True):
                later = self.parts(rest, rooms[1:])
                yield from ([(share, zeros), *tail] for tail in later if rooms[0] != rooms[1] or share <= tail[0][0])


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
    found = Loadings()
    if spare < 0 or spare + degree > sum(rooms):
        found.reason = f"these dice total {len(counts)} to {sum(counts)}, but the target {low} to {low + degree}"
        return found
    require("this search", 2 ** min(degree / 8, 500) * 1e-5 * (len(rooms) > 1) + len(rooms) ** 3 * 1e-5)
    factors = real_factors(irreducibles(Product((f.rescaled(step), n) for f, n in product.powers.items())))
    odd, real = sum(room % 2 for room in rooms), sum(f.multiplicity for f in factors if f.degree == 1)
    if degree == sum(rooms) and real < odd:
        roots = f"only {real} real root{'s' * (real > 1)}" if real else "no real root"
        found.reason = (
            f"the target's polynomial has {roots}, but {odd} of the dice need a polynomial of odd degree, which has one"
        )
        return found
    require("this search", share_count(factors, len(rooms)) * 1.5e-5)
    search = _Search(factors)
    for parts in search.parts(tuple(factor.multiplicity for factor in factors), rooms):
        weights = [_weights(factors, part) for part in parts]
        free = [room - len(zeros) + 1 for room, (_, zeros) in zip(rooms, parts)]
        for raised in shifts(spare, free, [(room, share) for room, (share, _) in zip(rooms, parts)]):
            found.append(
                in_given_order(counts, [Die(dict(enumerate(w, 1 + shift))) for w, shift in zip(weights, raised)])
            )
    found.reason = (
        "every other sharing of the real factors of the target's polynomial gives a negative weight or too many faces"
        if search.degrees_fit
        else "the real factors of the target's polynomial cannot be shared out within these numbers of faces"
    ).replace("other ", "other " * bool(found))
    return found
