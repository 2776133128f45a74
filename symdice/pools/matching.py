"""Matching sets among equal dice, and in a deck whose ranks are equally frequent."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from symdice.budget import require, rough
from symdice.die.table import Table
from symdice.pools.sources import Dice, Source
from symdice.series.exponential import cut_exponential_power, product_coefficient
from symdice.series.scalars import stirling


def largest_set(dice: Dice) -> Table:
    """No face shows more than k times with weight n!·[zⁿ] ∏ Eₖ(wz), Eₖ being the exponential series cut after zᵏ."""
    n, classes = dice.size, Counter(dice.weights.values())
    steps = rough(n) ** 2 * math.log(n + 2) * len(classes) + rough(n) ** 3 * max(len(classes) - 2, 0)
    require("this largest set", steps * (1e-7 + dice.bits * 1e-10 * (1 + n / 500)), rough(n) * dice.bits)
    weights, before = {}, 0
    for k in range(-(-n // len(dice.weights)), n + 1):
        if 2 * k > n + 1:  # only one face can show so often
            weights[k] = math.comb(n, k) * sum(m * w**k * (dice.total - w) ** (n - k) for w, m in classes.items())
            continue
        words = [(w, cut_exponential_power(k, m, n + 1)) for w, m in classes.items()]
        up_to = product_coefficient([row if w == 1 else [c * w**j for j, c in enumerate(row)] for w, row in words], n)
        weights[k], before = up_to - before, up_to
    return Table({k: weight for k, weight in weights.items() if weight}, ascending_numbers=True)


def distinct_of_fair(dice: Dice) -> Table:
    """j different faces show in m!/(m − j)! · S(n, j) rolls, with S the Stirling number of the second kind."""
    n, m = dice.size, len(dice.weights)
    require("this number of different faces", rough(min(n, m)) ** 2 * (1e-7 + dice.bits * 1e-9), min(n, m) * dice.bits)
    scale = (dice.total // m) ** n
    return Table({j: math.perm(m, j) * stirling(n, j) * scale for j in range(1, min(n, m) + 1)}, ascending_numbers=True)


def _partitions(total: int, largest: int, parts: int) -> Iterator[tuple[int, ...]]:
    if total == 0:
        yield ()
    for first in range(min(total, largest), 0, -1):
        if first * parts < total:
            break
        if first == 1:
            yield (1,) * total
        else:
            yield from ((first, *rest) for rest in _partitions(total - first, first, parts - 1))


def shapes_of_fair(source: Source) -> Table:
    """A partition's weight is the ways to give its parts faces, times the ways to roll or deal one such choice."""
    n, m, copies = source.size, len(source.weights), next(iter(source.weights.values()))
    largest = n if isinstance(source, Dice) else min(n, copies)
    side = min(m, largest)
    count = min(
        math.exp(min(2.565 * rough(n) ** 0.5, 600)) / (7 * rough(n)),
        rough(math.comb(n + side, side - 1)) / math.factorial(side) + 10 * side if side < 30 else math.inf,
    )
    require(
        "this list of shapes", count * (1e-5 + source.bits * 1e-8), count * (300 + source.bits / 7), "Try largest_set"
    )
    one_choice: Callable[[tuple[int, ...]], int]
    if isinstance(source, Dice):
        whole = math.factorial(n) * copies**n
        one_choice = lambda shape: whole // math.prod(map(math.factorial, shape))  # noqa: E731
    else:
        one_choice = lambda shape: math.prod(math.comb(copies, size) for size in shape)  # noqa: E731
    return Table(
        {
            shape: math.perm(m, len(shape))
            // math.prod(map(math.factorial, Counter(shape).values()))
            * one_choice(shape)
            for shape in _partitions(n, largest, m)
        }
    )
