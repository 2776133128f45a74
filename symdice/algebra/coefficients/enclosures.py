"""A far coefficient or tail of a product of powers of generating functions, to a given relative accuracy.

A short product is multiplied out, and its index halved in balls. A long one is an integral through the saddle point.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from operator import mul
from typing import cast

from flint import acb, arb, fmpq

from symdice.algebra import balls
from symdice.algebra.balls import Ball, Imprecise
from symdice.algebra.coefficients.cauchy_integral import Contour, Side
from symdice.algebra.field import Scalar
from symdice.algebra.polynomials.univariate import terms_of
from symdice.algebra.rational.poles import far_term, own_strand
from symdice.algebra.rational.power_series import PowerSeries
from symdice.algebra.rational.rational_functions import RationalFunction

Powers = Sequence[tuple[RationalFunction, int]]

_MULTIPLIED_OUT = 150  # the degree
_FEW_ROLLS = 8
_BITS_PER_ROLL = 5  # n rolls make the integrand fall only as an n-th power, so more bits need very many nodes
_ATTEMPTS = 5


def enclosure(powers: Powers, k: int, side: Side, bits: int) -> int | Ball:
    """Term k, or the sum up to it or beyond it. `Imprecise` if so many bits of it cannot be had, as where it is 0."""
    if (plain := _from_support(powers, k, side)) is not None:
        return plain
    rolls = sum(n for _, n in powers)
    degree = sum(n * max(f.numerator.degree(), f.denominator.degree()) for f, n in powers)
    is_long = (degree > _MULTIPLIED_OUT and rolls > bits / _BITS_PER_ROLL) or degree > _MULTIPLIED_OUT * bits
    if (is_long and rolls > _FEW_ROLLS) or not all(f.both.is_one() for f, _ in powers):
        return by_contour(powers, k, side, bits)
    return by_halving(reduce(mul, (f**n for f, n in powers)), k, side, bits)


def _from_support(powers: Powers, k: int, side: Side) -> int | None:
    """0 or 1, where the exponents that occur decide."""
    lows, highs = zip(*([None if end is None else end * n for end in f.bounds()] for f, n in powers))
    if None not in lows and k < sum(lows):
        return int(side > 0)
    if None not in highs and k >= sum(highs) + (not side):
        return int(side < 0)
    stride = math.gcd(*(e for f, _ in powers for p in (f.numerator, f.denominator) for e in terms_of(p))) or 1
    return 0 if not side and (k - sum(f.shift * n for f, n in powers)) % stride else None


def _narrowed(compute: Callable[[int], arb], bits: int, spare: int, attempts: int = _ATTEMPTS) -> Ball:
    """`compute` aims at so many bits, which double until enough are right."""
    for attempt in range(attempts):
        aim = (bits + 12) << attempt
        with balls.precision(aim + (spare << attempt)):
            value = compute(aim)
            if value.is_zero() or (value.is_finite() and value.rel_accuracy_bits() >= bits):
                return acb(value)
    raise Imprecise(acb(value))


def by_contour(powers: Powers, k: int, side: Side, bits: int) -> Ball:
    length = (abs(k) + sum(n for _, n in powers)).bit_length()

    def compute(aim: int) -> arb:
        return Contour(powers).enclosure(k, side, (aim + (0 if side else length)) * math.log(2))

    return _narrowed(compute, bits, 4 * length + bits // 2 + 60, 3)


def by_halving(function: RationalFunction, k: int, side: Side, bits: int) -> Ball:
    (rising, falling), k = function.halves, k - function.shift
    if k < 0:  # the falling half, read outwards
        rising, falling, k, side = falling, rising, -1 - k - abs(side), -side
    if k < 0:
        return _narrowed(lambda _: arb(cast(fmpq, (rising if side > 0 else falling).total())), bits, 0)
    if not side:
        return _far(rising, k, 0, bits)
    return _far(rising.tails(), k, 0, bits) if side > 0 else _far(rising.sums, k, falling.total(), bits)


def _far(series: PowerSeries, k: int, constant: Scalar | int, bits: int) -> Ball:
    def attempt(series: PowerSeries, k: int, attempts: int) -> Ball:
        spare = (k.bit_length() + 1) * (2 + series.denominator.degree().bit_length())
        return _narrowed(lambda _: far_term(series, k) + cast(fmpq, constant), bits, spare, attempts)

    try:
        return attempt(series, k, 3)
    except Imprecise:
        return attempt(*own_strand(series.reduced(), k), 2 * _ATTEMPTS)
