"""Two pools sorted and paired from the highest down.

Going down the faces, only the pool with fewer dice placed can lose pairs: its next dice meet higher ones. So it places
first and scores, and the other follows. Wins and losses are the exponents of a polynomial, and the rest are ties.
"""

from collections.abc import Sequence
from typing import Any

from symdice.budget import Meter, rough
from symdice.die.table import Table
from symdice.pools.folding import Walk
from symdice.pools.sources import Source
from symdice.series.expansion import Accumulator

States = dict[tuple[tuple[int, int], ...], Any]  # for each pool, what is left and how many are placed → polynomial


def paired(pools: Sequence[Sequence[Source]], faces: Sequence[Any]) -> Table:
    """(wins, ties, losses) of the first pool."""
    walks, meter, ring = [Walk([pool], True) for pool in pools], Meter("pairing these dice"), Accumulator(False)
    pairs = min(sum(source.size for source in pool) for pool in pools)
    size = rough(pairs + 1) ** 2 * (sum(source.bits for pool in pools for source in pool) + 64)

    def place(states: States, side: int, moves: Any, exponent: int, following: States) -> States:
        work = sum(len(moves(state[side][0])) for state in states)
        meter.charge(work * (1.5e-6 + size * 2e-11), len(states) * size / 2)
        for state, polynomial in states.items():
            (left, placed), other = state[side], state[1 - side]
            for (count,), rest, weight in moves(left):
                key = (other, (rest, placed + count)) if side else ((rest, placed + count), other)
                term = ring.times(polynomial, weight, exponent * min(other[1] - placed, count))
                following[key] = following[key] + term if key in following else term
        return following

    states: States = {tuple((walk.start, 0) for walk in walks): ring.one}
    for face in reversed(faces):
        moves = [walk.moves(face, meter) for walk in walks]
        before, states = states, {}
        for side, exponent in ((0, pairs + 1), (1, 1)):
            behind = {state: p for state, p in before.items() if (state[1][1] <= state[0][1]) == side}
            place(place(behind, side, moves[side], exponent, {}), 1 - side, moves[1 - side], 0, states)
    [polynomial] = states.values()
    results = ((divmod(exponent, pairs + 1), weight) for exponent, weight in zip(*ring.expansion(polynomial)))
    return Table({(wins, pairs - wins - losses, losses): weight for (losses, wins), weight in results if weight})
