"""Pools.

Each row is a whole distribution.
"""

import icepool

from benchmarks.harness import Case
from symdice import Deck, Pool, d

RANKS = dict.fromkeys(range(13), 4)


def fresh(faces):
    return icepool.Die(range(1, faces + 1))


def odd_sets(total, face, count):
    return total + face * (count % 2)


class OddSets(icepool.MultisetEvaluator):
    def next_state(self, state, order, face, count):
        return odd_sets(state or 0, face, count)


def beside(work, ours, theirs, goal):
    return Case(work, lambda: ours().counts(), "icepool", theirs, goal, dict)


CASES = [
    beside("100d20 keep highest 50", lambda: Pool(d(20), 100).highest(50), lambda: fresh(20).highest(100, 50), 100),
    beside("100d20 keep lowest 50", lambda: Pool(d(20), 100).lowest(50), lambda: fresh(20).lowest(100, 50), 100),
    beside("50d100 keep 10", lambda: Pool(d(100), 50).highest(10), lambda: fresh(100).highest(50, 10), 50),
    beside(
        "largest set of 100d20", lambda: Pool(d(20), 100).largest_set(), lambda: fresh(20).pool(100).largest_count(), 50
    ),
    beside(
        "5 each of d6, d8, d12, d20, keep 8",
        lambda: Pool([d(6), d(8), d(12), d(20)], 5).highest(8),
        lambda: icepool.Pool({fresh(m): 5 for m in (6, 8, 12, 20)}).highest(8).sum(),
        3,
    ),
    beside("middle 10 of 30d20", lambda: Pool(d(20), 30).drop(10, 10), lambda: fresh(20).middle(30, 10), 3),
    beside(
        "longest straight of 30d20",
        lambda: Pool(d(20), 30).longest_straight(),
        lambda: fresh(20).pool(30).largest_straight(),
        3,
    ),
    beside(
        "a user's fold, 25d12",
        lambda: Pool(d(12), 25).fold(odd_sets, 0),
        lambda: OddSets().evaluate(fresh(12).pool(25)),
        3,
    ),
    beside("poker hands", lambda: Deck(RANKS).deal(5).shape(), lambda: icepool.Deck(RANKS).deal(5).all_counts(), 3),
    beside("4d6 keep 3", lambda: Pool(d(6), 4).highest(3), lambda: fresh(6).highest(4, 3), 2),
    Case("1000d6 keep 500", lambda: len(Pool(d(6), 1000).highest(500).counts()), goal=1),
    Case("300th smallest of 1000d100", lambda: Pool(d(100), 1000).keep(299).mean(), goal=1),
]
