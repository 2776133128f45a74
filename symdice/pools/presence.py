"""Questions that ask only which faces are present, by inclusion–exclusion.

The exponential generating function of a present face is e^(wz) − 1, so a state is a signed sum of exponentials, and
each of those is the weight of the rolls confined to some faces.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from operator import add
from typing import cast

from symdice.algebra.field import Weight
from symdice.algebra.scalars import Outcome
from symdice.budget import Meter, require
from symdice.costs import BIT, CALL, capped
from symdice.engine import WeightTable
from symdice.pools.automata import Faces, State
from symdice.pools.evaluator import Rule
from symdice.pools.urns import Urn

Signed = dict[tuple[Weight, ...], int]  # the amount of each urn's weight that rolls are confined to → a coefficient


def confined(weights: Sequence[Mapping[Outcome, Weight]], faces: Faces, rule: Rule, most: float) -> dict[int, Signed]:
    """The weight of each answer of a rule that asks only which faces show, as a signed sum.

    There is one mapping of `weights` for each urn. A term (amounts, c) stands for c times the weight of the rolls in
    which every urn keeps to faces that weigh its amount. The rule's answer never falls, so any beyond `most` is
    dropped.
    """
    states: dict[State, Signed] = {rule.start: {(0,) * len(weights): 1}}
    answer = cast("Callable[[State], int]", rule.finish)
    meter = Meter("this question about the faces present")
    for face, feature in zip(faces, rule.features(faces)):
        extra = [urn.get(face, 0) for urn in weights]
        terms = sum(map(len, states.values()))
        meter.charge(terms * 1.5 * CALL, terms * 600)
        following: dict[State, Signed] = {}
        for state, signed in states.items():
            absent = following.setdefault(rule.step(state, feature, 0), {})
            reached = rule.step(state, feature, 1)
            present = following.setdefault(reached, {}) if answer(reached) <= most else {}
            for amounts, c in signed.items():
                more = tuple(map(add, amounts, extra))
                absent[amounts] = absent.get(amounts, 0) + c
                present[amounts] = present.get(amounts, 0) - c
                present[more] = present.get(more, 0) + c
        states = following
    answers: dict[int, Signed] = {}
    for state, signed in states.items():
        totals = answers.setdefault(answer(state), {})
        for amounts, c in signed.items():
            totals[amounts] = totals.get(amounts, 0) + c
    return answers


def _is_cheaper(urns: Sequence[Urn]) -> bool:
    """Whether there are fewer amounts than pairs of counts for the evaluator to go through."""
    amounts = math.prod(capped(min(2 ** len(s.weights), s.total // math.gcd(*s.weights.values()))) for s in urns)
    return amounts * 3 <= capped(sum(urn.size for urn in urns) + 1) ** 2


def by_presence(urns: Sequence[Urn], faces: Faces, rule: Rule) -> WeightTable | None:
    """The distribution of a rule that asks only which faces show; None where the evaluator is quicker."""
    if not _is_cheaper(urns):
        return None
    answers = confined([urn.weights for urn in urns], faces, rule, sum(urn.size for urn in urns))
    bits = sum(urn.bits for urn in urns)
    require("these weights", sum(map(len, answers.values())) * bits * 7 * BIT, len(faces) * bits)
    within = cache(lambda amounts: math.prod(urn.within(amount) for urn, amount in zip(urns, amounts)))
    weights = {answer: sum(c * within(amounts) for amounts, c in signed.items()) for answer, signed in answers.items()}
    return WeightTable({answer: weight for answer, weight in weights.items() if weight})
