"""The choice between exact arithmetic and balls, where neither can state its cost beforehand."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from symdice.algebra.balls import Imprecise
from symdice.budget import current_limits, limits
from symdice.errors import SymdiceError

T = TypeVar("T")

_ALLOWANCES = (0.005, 0.2, 5.0, math.inf)  # seconds for the exact method; balls get more, since they grow slowly


def exactly_or_in_balls(exactly: Callable[[], T], in_balls: Callable[[], T]) -> T:
    """Return the answer on which both methods agree, from whichever first finishes within growing limits.

    A method may be too costly or may not apply. If neither answers, the error is that of `exactly`.
    """
    limit = current_limits().seconds
    with suppress(Imprecise):  # at a tie, or a chance that may be 0, only the exact method can decide
        for seconds in _ALLOWANCES:
            for method, allowed in ((exactly, seconds), (in_balls, 20 * seconds)):
                with limits(seconds=min(allowed, limit)), suppress(SymdiceError):
                    return method()
            if seconds >= limit:
                break
    return exactly()
