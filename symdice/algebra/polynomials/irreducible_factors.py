"""The irreducible factors of a product of powers, over the integers.

A run needs no factoring: (1 − x^(sm))/(1 − xˢ) is the product of the cyclotomic Φₙ with n dividing sm but not s.
"""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpz, fmpz_poly

from symdice.algebra.polynomials.product import Product, Run, dense
from symdice.budget import require
from symdice.costs import CALL, STEP, capped


class Irreducible(NamedTuple):
    """Φₙ for `cyclotomic` = n, or else the polynomial with the coefficients `listed`, the constant first."""

    cyclotomic: int = 0
    listed: tuple[int, ...] = ()

    @property
    def degree(self) -> int:
        return int(fmpz(self.cyclotomic).euler_phi()) if self.cyclotomic else len(self.listed) - 1

    @property
    def at_one(self) -> int:
        if not self.cyclotomic:
            return sum(self.listed)
        primes = fmpz(self.cyclotomic).factor()
        return int(primes[0][0]) if len(primes) == 1 else 1

    def polynomial(self) -> fmpz_poly:
        require("this cyclotomic polynomial", capped(self.degree) * CALL, capped(self.degree) * 100)
        return fmpz_poly.cyclotomic(self.cyclotomic) if self.cyclotomic else fmpz_poly(list(self.listed))

    def coefficients(self) -> list[int]:
        return list(map(int, self.polynomial().coeffs()))


def prime_powers(n: int) -> list[tuple[int, int]]:
    """Each prime of n with its exponent. Only what trial division leaves is costly."""
    found: Counter[int] = Counter()
    for part, times in fmpz(n).factor_smooth(15, 0):
        if part.bit_length() > 1000 or not part.is_probable_prime():
            require("finding this number's primes", 2 ** min(part.bit_length() / 8, 500) * STEP)
        found.update({int(p): int(e * times) for p, e in part.factor()})
    return sorted(found.items())


def divisors(n: int) -> list[int]:
    primes = prime_powers(n)
    require("listing this number's divisors", capped(math.prod(e + 1 for _, e in primes)) * 30 * CALL)
    found = [1]
    for p, e in primes:
        found = [divisor * p**k for divisor in found for k in range(e + 1)]
    return sorted(found)


def moebius(n: int) -> int:
    return int(fmpz(n).moebius_mu())


def irreducibles(product: Product) -> dict[Irreducible, int]:
    """Each factor with its multiplicity, cyclotomic ones first. The constant factor is left out."""
    found: Counter[Irreducible] = Counter()
    for factor, n in product.powers.items():
        if isinstance(factor, Run):
            found.update({Irreducible(k): n for k in divisors(factor.size * factor.step) if factor.step % k})
            continue
        size = capped(factor.degree)
        require("factoring this polynomial", size**2 * 2 * CALL * (1 + size / 1500 + factor.norm.bit_length() / 3000))
        for part, times in dense(factor.pairs).factor()[1]:
            index = int(part.is_cyclotomic())
            found[Irreducible(index, () if index else tuple(map(int, part.coeffs())))] += n * times
    return dict(sorted(found.items(), key=lambda item: (not item[0].cyclotomic, len(item[0].listed), item[0])))


def multiplied(powers: Iterable[tuple[fmpz_poly, int]]) -> list[int]:
    """The coefficients of a product of powers of `Irreducible.polynomial()`s."""
    result = fmpz_poly([1])
    for polynomial, n in powers:
        if n:
            result *= polynomial if n == 1 else polynomial**n
    return list(map(int, result.coeffs()))
