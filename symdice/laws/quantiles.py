"""The search for a quantile: the first index at which a chance that only grows reaches q.

The search gallops from a guess and then bisects, which takes a far chance for each bit of the answer. But the logarithm
of the tail is smooth, and for a long wait nearly straight, so for a very wide law the secant method lands on the answer
in a few steps. It only aims: the usual test still decides.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from symdice.algebra import balls
from symdice.algebra.scalars import Rational
from symdice.budget import backstop, current_limits, limits, require
from symdice.errors import SymdiceError, TooLarge

Tail = Callable[[int, int], "int | balls.Ball"]  # the chance beyond an index, to so many bits

WIDE = 2**24  # outcomes
_SECANTS = 12
_USUAL_STEPS = 30  # far chances, at rising precisions, for the secants and the search after them


@backstop()
def first_true(holds: Callable[[int], bool], guess: int) -> int:
    """Return the least integer that passes a test which is false below some point and true from there on."""
    low, high, stride = guess - 1, guess, 1
    while not holds(high):
        low, high, stride = high, high + stride, stride * 2
    while low == guess - stride and holds(low):
        low, high, stride = guess - 2 * stride, low, stride * 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


@backstop()
def far_quantile(reaches: Callable[[int], bool], tail: Tail, q: Rational, mean: int, spread: int) -> int:
    """Return the first index that `reaches` q, for a law of this mean and standard deviation, both counted in indices.

    The steps of the search share the limit on time.
    """
    limit, guess, steps = current_limits().seconds, mean, 2 * spread.bit_length()
    # A failure here loses only the aim. If it matters, the search meets it again.
    with suppress(SymdiceError, balls.Imprecise), limits(seconds=limit / _USUAL_STEPS):
        if (aim := _by_secants(tail, q, mean, spread)) is not None:
            guess, steps = aim, _USUAL_STEPS
    try:
        with limits(seconds=limit / steps):
            return first_true(reaches, guess)
    except TooLarge:
        require("this quantile", math.nextafter(limit, math.inf), so_far=True)
        raise


def _by_secants(tail: Tail, q: Rational, mean: int, spread: int) -> int | None:
    """Return an index near the root of log(tail/(1 − q)), or None if the secants do not settle on one."""
    bits = spread.bit_length() + math.ceil(1 / Fraction(q)).bit_length() + 8

    def excess(k: int) -> Fraction | None:
        if isinstance(chance := tail(k, bits), int):
            return None
        with balls.precision(2 * bits):
            return Fraction(balls.middle((chance / balls.quotient(*(1 - q).as_integer_ratio())).log()))

    last, before, k = mean, excess(mean), mean + spread
    for _ in range(_SECANTS):
        if before is None or (now := excess(k)) == before:
            break
        if now is None:  # the step has left the range of the outcomes
            k = (k + last) // 2
            continue
        last, before, k = k, now, k - round(now * (k - last) / (now - before))
        if abs(k - last) <= 1:
            return k
    return None
