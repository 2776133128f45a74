"""Fast paths to the sum of the dice at chosen positions in the sorted roll.

One position is an order statistic, a tail of the number of dice that are low enough (David and Nagaraja, "Order
Statistics", §2.1). For the best k of equal dice, split on the value v of the k-th best: if a dice are above it, they
contribute the a-th power of the part of the die above v.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

from symdice.algebra.polynomials.expand import run_compositions, shifted_compositions
from symdice.algebra.scalars import common_step, is_rational, plain, power
from symdice.budget import require
from symdice.costs import BIT, CALL, STEP, capped, multiplication
from symdice.engine import WeightTable
from symdice.pools.automata import Faces
from symdice.pools.positions import Spans
from symdice.pools.rules import SPARSE
from symdice.pools.urns import EqualDice, Urn, multisets


def order_statistic(urns: Sequence[Urn], faces: Faces, spans: Spans) -> WeightTable | None:
    """The distribution of the die at one position, given the ascending faces; None for more positions."""
    if len(spans) > 1 or spans[0][1:]:
        return None
    size, position = sum(urn.size for urn in urns), spans[0][0]
    if 2 * position >= size:
        faces, position = faces[::-1], size - 1 - position
    _require_order_statistic(urns, len(faces), position)
    amounts, weights = [0] * len(urns), {}
    later = math.prod(urn.within(urn.total) for urn in urns)
    for face in faces:
        amounts = [amount + urn.weights.get(face, 0) for amount, urn in zip(amounts, urns)]
        beyond = _at_most(urns, amounts, position)
        if later != beyond:
            weights[face] = later - beyond
        later = beyond
    return WeightTable(weights)


def _at_most(urns: Sequence[Urn], amounts: Sequence[int], most: int) -> int:
    """The weight of the rolls in which at `most` so many dice show faces that weigh these amounts in each urn."""
    if len(urns) == 1:
        return urns[0].at_most(amounts[0], most)
    ways = [1]
    for urn, amount in zip(urns, amounts):
        tally = urn.tally(amount, most)
        ways = [
            sum(w * tally[k - j] for j, w in enumerate(ways[: k + 1]) if k - j < len(tally)) for k in range(most + 1)
        ]
    return sum(ways)


def _require_order_statistic(urns: Sequence[Urn], faces: int, position: int) -> None:
    bits, count = sum(urn.bits for urn in urns), capped(position + 1)
    terms = capped(count * len(urns) + count**2 * (len(urns) - 1) / 4)
    each = terms * (CALL + bits * 10 * BIT) + multiplication(bits) * (8 if len(urns) == 1 else terms)
    require("this order statistic", faces * each, faces * (bits / 7 + 200))


def best_of_equal(urns: Sequence[Urn], ascending: Faces, spans: Spans) -> WeightTable | None:
    """The distribution of the sum of the k highest or lowest of equal dice with rational faces; else None."""
    [dice, *others], [span, *more] = urns, spans
    if others or more or not isinstance(dice, EqualDice) or not all(map(is_rational, ascending)):
        return None
    if span.step != 1 or (span.start == 0) == (span.stop == dice.size):
        return None
    k, faces = span.stop - span.start, list(dice.weights)[:: -1 if span.start == 0 else 1]
    step = (common_step([face - faces[0] for face in faces]) or 1) * (-1 if span.start == 0 else 1)
    levels, weights = [int((face - faces[0]) // step) for face in faces], [dice.weights[face] for face in faces]
    by_runs = _is_quicker_by_runs(dice, levels, k)
    outers = _outers(weights, dice.size, k)
    if by_runs:
        scaled = ([c * weights[0] ** a for a, c in enumerate(outer)] if weights[0] > 1 else outer for outer in outers)
        expansion = run_compositions([(v * k, outer, len(faces) - 1 - v) for v, outer in enumerate(scaled)])
    else:
        above = (
            [(level - low, w) for level, w in zip(levels[v + 1 :], weights[v + 1 :])] for v, low in enumerate(levels)
        )
        rows = [(low * k, outer, inner) for low, outer, inner in zip(levels, outers, above)]
        expansion = shifted_compositions(rows, levels[-1] > SPARSE * len(faces))
    pairs = [(plain(faces[0] * k + step * exponent), weight) for exponent, weight in zip(*expansion)]
    return WeightTable(dict(pairs if step > 0 else reversed(pairs)), ascending_numbers=True)


def _outers(weights: Sequence[int], n: int, k: int) -> list[list[int]]:
    """For each face v as the k-th best of n dice, and a = 0 … k − 1, the weight of the rolls with a dice above v.

    That weight counts the choice of those a dice, but not their faces. `weights` are those of the faces, worst first.
    """
    dropped, choose, outers = n - k, [math.comb(n, a) for a in range(k)], []
    for weight, lower in zip(weights, accumulate(weights, initial=0)):
        # Of N dice at v or below, at most `dropped` are below: this weight follows N up from `dropped`.
        confined, excess, outer = int(power(lower + weight, dropped)), int(power(lower, dropped + 1)), []
        for count in range(dropped, n):
            confined = confined * (lower + weight) - excess
            excess = excess * (weight * (count + 1)) // (count + 1 - dropped)
            outer.append(confined * choose[n - count - 1])
        outers.append(outer[::-1])
    return outers


def _is_quicker_by_runs(dice: EqualDice, levels: Sequence[int], k: int) -> bool:
    """Whether `run_compositions` beats FLINT for the best k. It raises `TooLarge` if neither fits."""
    m, is_sparse = len(levels), levels[-1] > SPARSE * len(levels)
    size = min(capped(k * levels[-1] + 1), multisets(m, k)) * (dice.bits + 64)
    by_flint = m * (size * 10 * BIT * math.log2(k + 1) * (capped(k) if is_sparse else 1) + 10 * CALL + m * 2 * STEP)
    by_runs = m * capped(k) ** 2 * 1.2 * (STEP + dice.bits * (1 + capped(k) / 60) * BIT)
    by_runs = by_runs if levels[-1] == m - 1 and dice.is_fair else math.inf
    outers = m * capped(k)
    require(
        "keeping these dice",
        min(by_flint, by_runs) + outers * multiplication(dice.bits) * 3,
        size / 3 + outers * dice.bits / 7,
    )
    return by_runs <= by_flint
