"""A chain followed one step at a time."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction

from symdice.oracle.totals import PlainDie, T, check


def run_chain(start: T, step: Callable[[T], PlainDie[T] | None], steps: int) -> dict[T, Fraction]:
    """The chance of each state after this many steps. A state whose `step` is None stays put.

    >>> run_chain(0, lambda total: None if total else [0, 1], 2)
    {0: Fraction(1, 4), 1: Fraction(3, 4)}
    """
    chances = {start: Fraction(1)}
    for _ in range(steps):
        check(len(chances) * steps * 30)
        following: dict[T, Fraction] = {}
        for state, chance in chances.items():
            weights = Counter(step(state) or [state])
            for reached, weight in weights.items():
                following[reached] = following.get(reached, 0) + chance * weight / weights.total()
        chances = following
    return chances
