"""The sum of the dice at chosen places in the sorted roll.

One place is an order statistic, a tail of the number of dice that are low enough. For the best k of equal dice, split
on the value v of the k-th best: if a dice are above it, they contribute the a-th power of the part of the die above v.
Any other choice walks through the faces with one polynomial for each number of dice left.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from symdice.budget import Meter, require, rough
from symdice.die.table import Table
from symdice.pools.folding import Walk
from symdice.pools.sources import Dice, Source, multisets
from symdice.series.expansion import Accumulator, Expansion, run_compositions, shifted_compositions
from symdice.series.scalars import common_step, multiplication_seconds, plain, power

_GAPPY = 30  # a span this many times the number of faces is held sparsely


def order_statistic(sources: Sequence[Source], faces: Sequence[Any], place: int) -> Table:
    """The die at this place, counting from 0 at the lowest."""
    size, bits = sum(source.size for source in sources), sum(source.bits for source in sources)
    if 2 * place >= size:
        faces, place = faces[::-1], size - 1 - place
    terms = rough(place + 1) ** min(len(sources), 2) * len(sources)
    each = terms * (1e-6 + bits * 3e-10) + multiplication_seconds(bits) * (8 if len(sources) == 1 else terms)
    require("this order statistic", len(faces) * each, len(faces) * (bits / 7 + 200))
    amounts, weights = [0] * len(sources), {}
    later = math.prod(source.within(source.total) for source in sources)
    for face in faces:
        amounts = [amount + source.weights.get(face, 0) for amount, source in zip(amounts, sources)]
        if len(sources) == 1:
            beyond = sources[0].at_most(amounts[0], place)
        else:
            ways = [1]
            for source, amount in zip(sources, amounts):
                tally = source.tally(amount, place)
                ways = [
                    sum(w * tally[k - j] for j, w in enumerate(ways[: k + 1]) if k - j < len(tally))
                    for k in range(place + 1)
                ]
            beyond = sum(ways)
        if later != beyond:
            weights[face] = later - beyond
        later = beyond
    return Table(weights)


def _lattice(faces: Sequence[Any]) -> tuple[Any, list[int], bool]:
    """The signed step and each face's number of steps from the first, and whether they are mostly gaps."""
    step = common_step([face - faces[0] for face in faces]) or 1
    step = step if faces[-1] >= faces[0] else -step
    levels = [int((face - faces[0]) // step) for face in faces]
    return step, levels, levels[-1] > _GAPPY * len(faces)


def _table(expansion: Expansion, first: Any, step: Any) -> Table:
    outcomes = [plain(first + step * exponent) for exponent in expansion[0]]
    pairs = list(zip(outcomes, expansion[1]))
    return Table(dict(pairs if step > 0 else reversed(pairs)), ascending_numbers=True)


def _outcomes(levels: Sequence[int], kept: int) -> float:
    return min(rough(kept * levels[-1] + 1), multisets(len(levels), kept))


def best_of_equal(dice: Dice, k: int, lowest: bool) -> Table:
    """The k highest, or lowest, of equal dice, for 0 < k < their number."""
    faces, weights = (list(each)[:: -1 if lowest else 1] for each in (dice.weights, dice.weights.values()))
    step, levels, gappy = _lattice(faces)
    n, dropped, m = dice.size, dice.size - k, len(faces)
    size = _outcomes(levels, k) * (dice.bits + 64)
    by_flint = m * (size * 3e-10 * math.log2(k + 1) * (k if gappy else 1) + 1e-5 + m * 2e-7)
    by_runs = m * rough(k) ** 2 * (1.2e-7 + dice.bits * (1 + k / 60) * 4e-11)
    fair = levels[-1] == m - 1 and len(set(weights)) == 1
    seconds = min(by_flint, by_runs if fair else math.inf)
    require(
        "keeping these dice",
        seconds + m * rough(k) * multiplication_seconds(dice.bits) * 3,
        size + m * rough(k) * dice.bits / 7,
    )
    choose = [math.comb(n, a) for a in range(k)]
    outers = []
    for weight, lower in zip(weights, [0, *accumulate(weights)]):
        # Of N dice at v or below, at most `dropped` are below: this weight follows N up from `dropped`.
        confined, excess, outer = int(power(lower + weight, dropped)), int(power(lower, dropped + 1)), []
        for count in range(dropped, n):
            confined = confined * (lower + weight) - excess
            excess = excess * (weight * (count + 1)) // (count + 1 - dropped)
            outer.append(confined * choose[n - count - 1])
        outers.append(outer[::-1])
    if fair and by_runs <= by_flint:
        if weights[0] > 1:
            outers = [[c * weights[0] ** a for a, c in enumerate(outer)] for outer in outers]
        expansion = run_compositions([(v * k, outer, m - 1 - v) for v, outer in enumerate(outers)])
    else:
        above = (
            [(level - low, w) for level, w in zip(levels[v + 1 :], weights[v + 1 :])] for v, low in enumerate(levels)
        )
        expansion = shifted_compositions(
            [(low * k, outer, inner) for low, outer, inner in zip(levels, outers, above)], gappy
        )
    return _table(expansion, faces[0] * k, step)


def keep_places(sources: Sequence[Source], faces: Sequence[Any], times: Sequence[int]) -> Table:
    """Σ times[i] · (the die at place i), for any pool."""
    used = [place for place, count in enumerate(times) if count]
    descending = len(times) - used[0] < used[-1] + 1  # start from the end at which the kept dice are over sooner
    if descending:
        faces, times = faces[::-1], times[::-1]
    step, levels, gappy = _lattice(faces)
    kept_among_first = [0, *accumulate(times)]
    kept, size = kept_among_first[-1], _outcomes(levels, kept_among_first[-1]) * (sum(s.bits for s in sources) + 64)
    walk, meter, ring = Walk([sources], descending), Meter("keeping these dice"), Accumulator(gappy)
    meter.charge(len(faces) * 2e-5)
    moves = [walk.moves(face, meter) for face in faces]
    reachable = [{walk.start}]
    for from_left in moves:
        reachable.append({rest for left in reachable[-1] for _, rest, _ in from_left(left)})
    completions = [{0: 1}]  # from the end: the weight of all ways to place what is left
    for from_left, lefts in zip(moves[::-1], reachable[-2::-1]):
        completions.append({left: sum(w * completions[-1][rest] for _, rest, w in from_left(left)) for left in lefts})
    states, total = {(walk.start, 0): ring.one}, ring.zero
    for level, from_left, completion in zip(levels, moves, completions[-2::-1]):
        work = sum(len(from_left(left)) for left, _ in states)
        meter.charge(work * (1e-6 + size * 5e-12), len(states) * size / 3)
        following: dict[tuple[int, int], Any] = {}
        for (left, placed), polynomial in states.items():
            finishing, before = 0, kept_among_first[placed]
            for (count,), rest, weight in from_left(left):
                if (gained := kept_among_first[placed + count]) == kept:
                    finishing += weight * completion[rest]
                else:
                    key, term = (rest, placed + count), ring.times(polynomial, weight, level * (gained - before))
                    following[key] = following[key] + term if key in following else term
            if finishing:
                total += ring.times(polynomial, finishing, level * (kept - before))
        states = following
    return _table(ring.expansion(total), faces[0] * kept, step)
