"""Exponential generating functions, held as the integers j!·[zʲ]."""

import math
from collections.abc import Sequence
from operator import mul


def cut_exponential_power(most: int, power: int, length: int) -> list[int]:
    """(1 + z + … + z^most/most!)^power: the words in `power` letters that use none more than `most` times.

    The cut series E has E′ = E − z^most/most!, so each power's coefficients follow from those of the power below, and
    each step down needs `most` + 1 terms fewer.
    """
    depth = min(power, (length - 1) // (most + 1))
    choose = [math.comb(j, most) for j in range(most, length)]
    lower: list[int] = []
    for level in range(depth, -1, -1):
        alphabet, words, count = power - level, [1], 1
        for _ in range(min(most, length - 1 - level * (most + 1))):
            words.append(count := count * alphabet)
        for spoilt in map(mul, choose, lower or [0] * (length - level * (most + 1) - len(words))):
            words.append(count := (count - spoilt) * alphabet)
        lower = words
    return lower


def product_coefficient(factors: Sequence[Sequence[int]], n: int) -> int:
    """Term n of a product of exponential generating functions."""
    *others, last = factors
    if not others:
        return last[n]
    product = others[0]
    for factor in others[1:]:
        product = [product_coefficient([product, factor], j) for j in range(n + 1)]
    return sum(math.comb(n, j) * product[j] * last[n - j] for j in range(n + 1))
