"""Fast paths to matching sets among equal dice, and in a deck whose ranks are equally frequent."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from symdice.algebra.polynomials.egf import cut_exponential_power, product_coefficient
from symdice.algebra.scalars import stirling
from symdice.budget import require
from symdice.costs import BIT, CALL, FFT_BIT, STEP, capped, schoolbook
from symdice.engine import WeightTable
from symdice.pools.urns import EqualDice, Urn


def largest_set(urns: Sequence[Urn]) -> WeightTable | None:
    """The distribution of the largest set among equal dice; None for other urns.

    No face shows more than k times with weight n!·[zⁿ] ∏ Eₖ(wz), where Eₖ is the exponential series cut after zᵏ.
    """
    if len(urns) != 1 or not isinstance(dice := urns[0], EqualDice):
        return None
    n, classes = dice.size, Counter(dice.weights.values())
    _require_largest_set(dice, len(classes))
    weights, before = {}, 0
    for k in range(-(-n // len(dice.weights)), n + 1):
        if 2 * k > n + 1:  # only one face can show so often
            weights[k] = math.comb(n, k) * sum(m * w**k * (dice.total - w) ** (n - k) for w, m in classes.items())
            continue
        words = [(w, cut_exponential_power(k, m, n + 1)) for w, m in classes.items()]
        up_to = product_coefficient([row if w == 1 else [c * w**j for j, c in enumerate(row)] for w, row in words], n)
        weights[k], before = up_to - before, up_to
    return WeightTable({k: weight for k, weight in weights.items() if weight}, ascending_numbers=True)


def _require_largest_set(dice: EqualDice, classes: int) -> None:
    n = capped(dice.size)
    steps = n**2 * math.log(n + 2) * classes + capped(n**2) * n * max(classes - 2, 0)
    require("this largest set", steps * (STEP + dice.bits * 3 * BIT * (1 + n / 500)), n * dice.bits)


def distinct_of_fair(urns: Sequence[Urn]) -> WeightTable | None:
    """The distribution of the number of different faces among equal fair dice; None for other urns.

    j of m faces show in m!/(m − j)! · S(n, j) rolls, where S is the Stirling number of the second kind.
    """
    if len(urns) != 1 or not isinstance(dice := urns[0], EqualDice) or not dice.is_fair:
        return None
    n, m = dice.size, len(dice.weights)
    require(
        "this number of different faces", capped(min(n, m)) ** 2 * (STEP + dice.bits * FFT_BIT), min(n, m) * dice.bits
    )
    scale = (dice.total // m) ** n
    return WeightTable(
        {j: math.perm(m, j) * stirling(n, j) * scale for j in range(1, min(n, m) + 1)}, ascending_numbers=True
    )


def _partitions(total: int, largest: int, parts: int) -> Iterator[tuple[int, ...]]:
    """The partitions of a total into at most so many parts, none above `largest`, each in descending order."""
    if total == 0:
        yield ()
    for first in range(min(total, largest), 0, -1):
        if first * parts < total:
            break
        if first == 1:
            yield (1,) * total
        else:
            yield from ((first, *rest) for rest in _partitions(total - first, first, parts - 1))


def shapes_of_fair(urns: Sequence[Urn]) -> WeightTable | None:
    """The distribution of the sizes of the sets, for one urn whose faces weigh alike; otherwise None.

    A partition's weight is the ways to give its parts faces, times the ways to roll or deal one such choice.
    """
    if len(urns) != 1 or not (urn := urns[0]).is_fair:
        return None
    n, m, copies = urn.size, len(urn.weights), next(iter(urn.weights.values()))
    rolled = isinstance(urn, EqualDice)
    largest = n if rolled else min(n, copies)
    _require_shapes(urn, min(m, largest))
    orders = math.factorial(n) * copies**n if rolled else 0

    def ways(shape: tuple[int, ...]) -> int:
        choices = math.perm(m, len(shape)) // math.prod(map(math.factorial, Counter(shape).values()))
        if rolled:
            return choices * orders // math.prod(map(math.factorial, shape))
        return choices * math.prod(math.comb(copies, size) for size in shape)

    return WeightTable({shape: ways(shape) for shape in _partitions(n, largest, m)})


def _require_shapes(urn: Urn, side: int) -> None:
    """Refuse too many shapes, where the number or the size of their parts is at most k = `side`.

    Their number is estimated by Hardy and Ramanujan's formula, or as C(n + k(k + 1)/4 − 1, k − 1)/k!.
    """
    n = capped(urn.size)
    count = math.exp(min(2.565 * n**0.5, 330)) / (7 * min(n, 16_000))
    if side < 100:
        upper = urn.size + side * (side + 1) // 4 - 1
        count = min(count, capped(math.comb(upper, side - 1) // math.factorial(side)) + 10 * side)
    factorials = 3 * schoolbook(n * math.log2(n)) if isinstance(urn, EqualDice) else 0
    each = 7 * CALL + min(n, len(urn.weights)) * STEP + urn.bits * 6 * FFT_BIT + factorials
    seconds = count * capped(each)
    require("this list of shapes", seconds, count * (300 + urn.bits / 7), "Try largest_set")
