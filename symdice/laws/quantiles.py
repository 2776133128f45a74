"""The quantiles of a law that is spread over very many outcomes.

Bisection takes a far chance for each bit of the answer. But the logarithm of the tail is smooth, and for a long wait
nearly straight, so the secant method lands on the answer in a few steps. It only aims: the usual test still decides.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from symdice.algebra import balls
from symdice.algebra.scalars import Rational
from symdice.budget import backstop, current_limits, limits, require
from symdice.errors import SymdiceError, TooLarge
from symdice.laws.bisection import first_true

Tail = Callable[[int, int], "int | balls.Ball"]  # the chance beyond a place, to so many bits

WIDE = 2**24  # places
_SECANTS = 12
_USUAL_STEPS = 30  # far chances, at rising precisions, for the secants and the search after them


@backstop()
def far_quantile(reaches: Callable[[int], bool], tail: Tail, q: Rational, mean: int, spread: int) -> int:
    """The first place that passes the test. The steps of the search share the limit on time."""
    whole, guess, steps = current_limits().seconds, mean, 2 * spread.bit_length()
    with suppress(SymdiceError, balls.Imprecise), limits(seconds=whole / _USUAL_STEPS):
        if (aim := _by_secants(tail, q, mean, spread)) is not None:
            guess, steps = aim, _USUAL_STEPS
    try:
        with limits(seconds=whole / steps):
            return first_true(reaches, guess)
    except TooLarge:
        require("this quantile", math.nextafter(whole, math.inf), so_far=True)
        raise


def _by_secants(tail: Tail, q: Rational, mean: int, spread: int) -> int | None:
    """None if they do not settle. A step that leaves the range is halved."""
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
        if now is None:
            k = (k + last) // 2
            continue
        last, before, k = k, now, k - round(now * (k - last) / (now - before))
        if abs(k - last) <= 1:
            return k
    return None
