"""The exact chance that Pearson's statistic is at least the one observed.

With L the least common multiple of the weights, the statistic rises with the integer Σ c²·L/w, the score. Faces
take their throws one after another, and a state is the throws left and the score so far. Faces of weight R in all add
at least m²·L/R for m throws, so only a window of counts around the expected one can keep the score below the observed.
Those rolls alone are counted; the answer is the rest.
"""

import math
from collections import defaultdict
from fractions import Fraction
from typing import TypeAlias

from symdice.algebra.scalars import ratio
from symdice.bias.sample import Claimed, Observed, Sample, sample_of
from symdice.budget import Meter
from symdice.costs import STEP, capped

_States: TypeAlias = dict[int, dict[int, int]]  # throws left → score → weighted ways

_ADVICE = "The default method of chi_square approximates, and merges rare faces"


def exact_test(observed: Observed, die: Claimed | None = None) -> Fraction:
    """The chance that as many throws of the die fit it no better, by Pearson's statistic. Arguments as in `chi_square`.

    >>> exact_test([0, 0, 0, 0, 0, 3])      # three of a kind
    Fraction(1, 36)
    """
    return exact_tail(sample_of(observed, die))


def exact_tail(sample: Sample) -> Fraction:
    throws, total, common = sum(sample.counts), sum(sample.weights), math.lcm(*sample.weights)
    limit, bits = sample.score(), capped(throws) * math.log2(total)
    meter = Meter("the exact test", _ADVICE)
    meter.charge(200 * _step_seconds(bits), bits)

    def window(left: int, score: int, weight: int, rest: int) -> range:
        """The counts c of this face for which score + c²·L/weight + (left − c)²·L/rest is below the limit."""
        both = weight + rest
        slack = ((limit - score) * both - common * left**2) * rest
        if slack <= 0:
            return range(0)
        reach = math.isqrt((slack - 1) // (common // weight))
        return range(max(0, -((reach - left * weight) // both)), min(left, (left * weight + reach) // both) + 1)

    states: _States = {throws: {0: 1}}
    rest = total
    for weight in sorted(sample.weights)[:-1]:  # rare faces have the narrowest windows
        rest -= weight
        windows = {left: [window(left, score, weight, rest) for score in row] for left, row in states.items()}
        _charge_face(meter, windows, throws * limit, bits)
        states = _after_face(states, windows, weight, common // weight)
    closer = sum(sum(row.values()) * rest**left for left, row in states.items())
    rolls = total**throws
    return ratio(rolls - closer, rolls)


def _after_face(states: _States, windows: dict[int, list[range]], weight: int, points: int) -> _States:
    """The states once a face has taken each count c in its window, which scores c²·points."""
    after: _States = defaultdict(lambda: defaultdict(int))
    for left, row in states.items():
        choices = _choices(left, weight, max(windows[left], key=len))
        for (score, ways), counts in zip(row.items(), windows[left]):
            for count in counts:
                after[left - count][score + count * count * points] += ways * choices[count]
    return after


def _choices(left: int, weight: int, counts: range) -> dict[int, int]:
    """C(left, c)·weightᶜ for each count c."""
    choices = {}
    ways = math.comb(left, counts.start) * weight**counts.start
    for count in counts:
        choices[count] = ways
        ways = ways * (left - count) * weight // (count + 1)
    return choices


def _step_seconds(bits: float) -> float:
    """One product of long integers, added into a dict."""
    return STEP * (4 + math.pow(bits / 30, 1.6) / 100)


def _charge_face(meter: Meter, windows: dict[int, list[range]], most_states: int, bits: float) -> None:
    steps = sum(3 + len(counts) for row in windows.values() for counts in row)
    meter.charge(steps * _step_seconds(bits), min(steps, most_states) * (100 + bits / 8))
