"""Searches: where a test that is false and then true turns, and which of two methods is the cheaper."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from symdice.algebra.balls import Imprecise
from symdice.budget import backstop, current_limits, limits
from symdice.errors import SymdiceError

T = TypeVar("T")

_ALLOWANCES = (0.005, 0.2, 5.0, math.inf)  # seconds for the exact method; balls get more, since they grow slowly


def exactly_or_in_balls(exactly: Callable[[], T], in_balls: Callable[[], T]) -> T:
    """The same answer by either method. Their costs show only as they go, so each is tried within growing limits."""
    whole = current_limits().seconds
    with suppress(Imprecise):  # at a tie, or a chance that may be 0, only the exact method can decide
        for seconds in _ALLOWANCES:
            for method, allowed in ((exactly, seconds), (in_balls, 20 * seconds)):
                with limits(seconds=min(allowed, whole)), suppress(SymdiceError):
                    return method()
            if seconds >= whole:
                break
    return exactly()


@backstop()
def first_true(holds: Callable[[int], bool], guess: int) -> int:
    """By doubling steps from a guess, and then bisection."""
    low, high, stride = guess - 1, guess, 1
    while not holds(high):
        low, high, stride = high, high + stride, stride * 2
    while low == guess - stride and holds(low):
        low, high, stride = guess - 2 * stride, low, stride * 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
