"""A far coefficient or tail of a product of powers of generating functions, to a given relative accuracy.

A short product of rational functions is multiplied out, and its index halved in balls. A long one is Cauchy's integral.
So is a product of polynomials, unless the exact answer is quicker.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from operator import mul
from typing import TypeAlias, cast

from flint import acb, arb, fmpq

from symdice.algebra import balls
from symdice.algebra.balls import Ball, Imprecise
from symdice.algebra.coefficients.cauchy_integral import Contour, Powers, Side
from symdice.algebra.decimals import Real, binary_digits, bits_for, ratio_digits, require_digits
from symdice.algebra.field import Scalar
from symdice.algebra.polynomials.product import Product, Run
from symdice.algebra.polynomials.univariate import terms_of
from symdice.algebra.rational.poles import own_multisection
from symdice.algebra.rational.power_series import PowerSeries
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.algebra.scalars import Integer
from symdice.budget import Method, current_limits, limits
from symdice.costs import CALL, FFT_BIT
from symdice.errors import TooLarge

RationalPowers: TypeAlias = Sequence[tuple[RationalFunction, int]]

_MULTIPLIED_OUT = 150  # the degree
_FEW_ROLLS = 8
_BITS_PER_ROLL = 5  # n rolls make the integrand fall only as an n-th power, so more bits need very many nodes
_ATTEMPTS = 5
_MOST_DIGITS = 10_000  # that the integral is tried for, where there is an exact method
_MOST_LISTED = 30_000  # exponents or remainders, in a proof that a coefficient is 0


def enclosure(powers: RationalPowers, k: int, side: Side, bits: int) -> int | Ball:
    """Return term k, or the sum up to it or beyond it, with so many significant bits.

    Where these cannot be had, as for a term that is 0, `Imprecise` is raised.
    """
    if (plain := _from_support(powers, k, side)) is not None:
        return plain
    rolls = sum(n for _, n in powers)
    degree = sum(n * max(f.numerator.degree(), f.denominator.degree()) for f, n in powers)
    is_long = (degree > _MULTIPLIED_OUT and rolls > bits / _BITS_PER_ROLL) or degree > _MULTIPLIED_OUT * bits
    if (is_long and rolls > _FEW_ROLLS) or not all(f.both.is_one() for f, _ in powers):
        return by_contour(powers, k, side, bits)
    return by_halving(reduce(mul, (f**n for f, n in powers)), k, side, bits)


def _from_support(powers: RationalPowers, k: int, side: Side) -> int | None:
    """Return 0 or 1 where the exponents that occur decide the answer, or else None."""
    lows, highs = zip(*([None if end is None else end * n for end in f.bounds()] for f, n in powers))
    if None not in lows and k < sum(lows):
        return int(side > 0)
    if None not in highs and k >= sum(highs) + (not side):
        return int(side < 0)
    stride = math.gcd(*(e for f, _ in powers for p in (f.numerator, f.denominator) for e in terms_of(p))) or 1
    return 0 if not side and (k - sum(f.shift * n for f, n in powers)) % stride else None


def _narrowed(compute: Callable[[int], arb], bits: int, spare: int, attempts: range = range(_ATTEMPTS)) -> Ball:
    """Return a ball with `bits` right, or raise `Imprecise`. Attempt i has `compute` aim at 2ⁱ times as many."""
    for attempt in attempts:
        aim = (bits + 12) << attempt
        with balls.precision(aim + (spare << attempt)):
            value = compute(aim)
            if value.is_zero() or (value.is_finite() and value.rel_accuracy_bits() >= bits):
                return acb(value)
    raise Imprecise(acb(value))


def by_contour(powers: Powers, k: int, side: Side, bits: int, attempts: range = range(3)) -> Ball:
    """Return term k or a tail by Cauchy's integral, or raise `Imprecise`."""
    degrees = (1 if isinstance(factor, RationalFunction) else factor.degree for factor, _ in powers)
    length = (abs(k) + sum(n * degree for (_, n), degree in zip(powers, degrees))).bit_length()

    def compute(aim: int) -> arb:
        return Contour(powers).enclosure(k, side, (aim + (0 if side else length)) * math.log(2))

    return _narrowed(compute, bits, 4 * length + bits // 2 + 60, attempts)


def by_halving(function: RationalFunction, k: int, side: Side, bits: int) -> Ball:
    """Return term k or a tail of one function, by Bostan and Mori's halving in balls. Its `both` must be 1."""
    (rising, falling), k = function.halves, k - function.shift
    if k < 0:  # the falling half, read outwards
        rising, falling, k, side = falling, rising, -1 - k - abs(side), -side
    if k < 0:
        return _narrowed(lambda _: arb(cast(fmpq, (rising if side > 0 else falling).total())), bits, 0)
    if not side:
        return _far(rising, k, 0, bits)
    return _far(rising.tails(), k, 0, bits) if side > 0 else _far(rising.sums, k, falling.total(), bits)


def _far(series: PowerSeries, k: int, constant: Scalar | int, bits: int) -> Ball:
    """Return coefficient k plus a constant. If the balls stay wide, poles that cancel in that term are removed."""

    def attempt(series: PowerSeries, k: int, attempts: int) -> Ball:
        spare = (k.bit_length() + 1) * (2 + series.denominator.degree().bit_length())
        return _narrowed(lambda _: series.enclosure(k) + cast(fmpq, constant), bits, spare, range(attempts))

    try:
        return attempt(series, k, 3)
    except Imprecise:
        return attempt(*own_multisection(series.reduced(), k), 2 * _ATTEMPTS)


def probability_digits(product: Product, k: int, cumulative: bool, digits: int, exact: Method[Integer]) -> Real:
    """Return the coefficient of xᵏ, or the sum of those up to it, over G(1), for a polynomial G whose step is 1.

    `exact` gives the numerator. It is used where it is quicker than the integral, or where the integral fails.
    """
    require_digits(digits)
    if k < 0 or k > product.degree - cumulative:
        return ratio_digits(int(cumulative and k >= 0), 1, digits)
    exact_fits = Method(exact.seconds, exact.memory + product.bits, exact.run).fits
    exact_seconds = exact.seconds + product.bits * 6 * FFT_BIT
    terms = sum(2 if isinstance(factor, Run) else factor.size for factor in product.powers)
    least_seconds = (3 + terms) * 240 * CALL * (1 + (digits / 60) ** 2)  # of the integral
    if product.degree < 1e100 and digits <= _MOST_DIGITS and not (exact_fits and exact_seconds < least_seconds):
        allowed = min(current_limits().seconds / 2, exact_seconds + 10 * least_seconds if exact_fits else math.inf)
        with suppress(Imprecise, TooLarge), limits(seconds=allowed):
            ball = polynomial_by_contour(product, k, cumulative, bits_for(digits))
            return binary_digits(*balls.binary(ball), digits)
    if not exact_fits:
        raise TooLarge(
            "these digits cannot be guaranteed within the limits: the exact answer is too long, and the outcomes "
            "are too unevenly spaced, or the digits too many, for the integral. "
            "To raise the limit: `with symdice.limits(seconds=...):`"
        )
    return ratio_digits(exact.run(), product.total(), digits)


def polynomial_by_contour(product: Product, k: int, cumulative: bool, bits: int) -> Ball:
    """Return `by_contour` for a polynomial. No ball shows a coefficient to be 0, so its exponents are looked at too."""
    if not cumulative and 2 * k > product.degree:
        product, k = product.mirrored(), product.degree - k
    powers, side = list(product.powers.items()), cast(Side, -cumulative)
    try:
        return by_contour(powers, k, side, bits, range(1))
    except Imprecise:
        return acb(0) if not cumulative and _is_absent(product, k) else by_contour(powers, k, side, bits, range(1, 4))


def _is_absent(product: Product, k: int) -> bool:
    """Return True if it is proved that xᵏ does not occur: by listing the low exponents, or else their remainders."""
    if k < _MOST_LISTED and not _exponent_mask(product, k + 1, wrap=False) >> k:
        return True
    by_count = sorted(product.powers, key=product.powers.__getitem__, reverse=True)
    steps = {math.gcd(*(factor.step for factor in by_count[:end])) for end in range(1, len(by_count))}
    moduli = (step for step in steps if 1 < step < _MOST_LISTED)
    return any(not _exponent_mask(product, modulus, wrap=True) >> k % modulus & 1 for modulus in moduli)


def _exponent_mask(product: Product, size: int, *, wrap: bool) -> int:
    """Return the exponents below `size` that occur, as the bits of a number; with `wrap`, all of them modulo `size`."""
    found = 1
    for factor, n in product.powers.items():
        pairs = Run(min(factor.size, size), factor.step).pairs if isinstance(factor, Run) else factor.pairs
        moves = {exponent % size for exponent, _ in pairs if wrap or exponent < size}
        for _ in range(min(n, size)):
            before, wide = found, 0
            for move in moves:
                wide |= found << move
            found = (wide | (wide >> size if wrap else 0)) & ((1 << size) - 1)
            if found == before:
                break
    return found
