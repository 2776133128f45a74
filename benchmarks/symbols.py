"""Symbolic weights.

The work is the mean, the variance and the chance of 20 for five d6 that show a six with chance p.
"""

import lea
import sympy
from sympy import stats

from benchmarks.harness import Case
from symdice import Die

p = sympy.Symbol("p", positive=True)
Die({1: p, 2: 1}).mean()  # loads the symbolic modules before the clock starts


def weights():
    return {**dict.fromkeys(range(1, 6), (1 - p) / 5), 6: p}


def ours(dice):
    total = dice @ Die(weights())
    return total.mean(), total.var(), total.pmf(4 * dice)


def with_lea(dice):
    total = lea.pmf(weights(), prob_type="s").times(dice)
    return total.mean(), total.var(), total.p(4 * dice)


def with_stats(dice):
    total = sum(stats.FiniteRV(f"X{k}", weights()) for k in range(dice))
    return stats.E(total), stats.variance(total), stats.P(sympy.Eq(total, 4 * dice))


def expanded(answers):
    return [sympy.expand(answer) for answer in answers]


CASES = [
    Case("5d6 with a weight p", lambda: ours(5), "Lea", lambda: with_lea(5), 10, expanded),
    Case("5d6 with a weight p", lambda: ours(5), "sympy.stats", lambda: with_stats(5), 10, expanded),
]
