"""Exact values by backward induction and, where states recur, by policy iteration.

Iteration starts from a plan that is sure to end, and changes a move only for a strictly better one, so it ends too.
With two players, the second improves only once the first has a best reply (Hoffman and Karp, "On
nonterminating stochastic games", 1966).
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import mul

from symdice.algebra.field import ZERO, Scalar, bits_of, quotient, to_flint
from symdice.algebra.linear.graphs import components
from symdice.algebra.linear.systems import solve_sparse
from symdice.arguments import brief
from symdice.boundary import answer
from symdice.budget import Meter
from symdice.costs import CALL, FFT_BIT
from symdice.errors import SymdiceError
from symdice.play.model import TARGETS, GameGraph, GameRules, Option

_STAGES_CHARGED_AT_ONCE = 256
_FRACTION_BIT = 6 * FFT_BIT  # each bit of a sum of fractions, with its gcd


class ExactSolution:
    """The `Solution` in fractions, found one stage at a time from the endings back."""

    error_bound: float = 0

    def __init__(self, rules: GameRules, progress: bool) -> None:
        advice = "Check that they are finite; tolerance= allows more, in floating point"
        self.model = model = GameGraph(rules, advice, 150 * CALL, progress)
        self.choices: dict[int, int] = {}
        self._values = [ZERO] * len(model.states)
        meter = Meter("solving this game exactly", "tolerance= solves it in floating point, with a bound on the error")
        for done, stage in enumerate(model.stages(), 1):
            i = stage[0]
            if not model.options[i]:
                self._values[i] = to_flint(model.payoffs[i])
            elif len(stage) == 1 and not any(i in option[TARGETS] for option in model.options[i]):
                self.choices[i], self._values[i] = self._best(i)
            else:
                self._policy_iteration(stage, meter)
            if done % _STAGES_CHARGED_AT_ONCE == 0:
                _charge_stages(meter, self._links([i]), bits_of(self._values[i]), done)

    def value(self, state: int) -> Fraction:
        return answer(self._values[state])

    def worth(self, option: Option) -> Fraction:
        return answer(self._worth(option))

    def _worth(self, option: Option) -> Scalar:
        _, targets, weights, total, gain = option
        if len(targets) == 1:
            mean = self._values[targets[0]]
        else:
            mean = sum(map(mul, map(self._values.__getitem__, targets), weights), ZERO) / total
        return mean + (gain if type(gain) is int else to_flint(gain)) if gain else mean

    def _best(self, i: int) -> tuple[int, Scalar]:
        """Return the index of a state's first best option, and its worth."""
        worths = [self._worth(option) for option in self.model.options[i]]
        best = (max if self.model.maximizes[i] else min)(worths)  # type: ignore[type-var]  # all are rational
        return worths.index(best), best

    def _links(self, states: Sequence[int]) -> int:
        return sum(len(option[TARGETS]) for i in states for option in self.model.options[i])

    def _policy_iteration(self, stage: list[int], meter: Meter) -> None:
        """Set the best choices and the values of a stage whose states can recur. Later stages must be solved."""
        self.choices |= self.model.proper_policy(stage)
        players = [[i for i in stage if self.model.maximizes[i] == side] for side in (True, False)]
        links = self._links(stage)
        while True:
            self._evaluate(stage, meter)
            _charge_improvement(meter, links, max(bits_of(self._values[i]) for i in stage), len(self._values))
            if not any(map(self._improve, players)):
                return

    def _evaluate(self, stage: list[int], meter: Meter) -> None:
        """Set the values of a stage to those of its present choices."""
        indices = {i: index for index, i in enumerate(stage)}
        edges, constants = [], []
        for i in stage:
            _, targets, weights, total, gain = self.model.options[i][self.choices[i]]
            edges.append({indices[j]: quotient(w, total) for j, w in zip(targets, weights) if j in indices})
            outside = (self._values[j] * w for j, w in zip(targets, weights) if j not in indices)
            constants.append(sum(outside, ZERO) / total + to_flint(gain))
        for component in map(set, components(edges)):
            if all(component.issuperset(edges[k]) and sum(edges[k].values()) == 1 for k in component):
                state = brief(self.model.states[stage[min(component)]])
                raise SymdiceError(
                    f"from the state {state} a player gains by going on for ever, so there is no best plan"
                )
        for i, value in zip(stage, solve_sparse(edges, constants, meter=meter)):
            self._values[i] = value

    def _improve(self, states: list[int]) -> bool:
        """Whether any of these states had a strictly better option, which it now takes."""
        changed = False
        for i in states:
            index, best = self._best(i)
            if best != self._values[i]:
                self.choices[i], changed = index, True
        return changed


def _charge_stages(meter: Meter, links: int, bits: float, done: int) -> None:
    """Charge for a batch of stages, as if each cost as much as the last."""
    meter.charge(_STAGES_CHARGED_AT_ONCE * links * bits * _FRACTION_BIT, done * bits / 4)


def _charge_improvement(meter: Meter, links: int, bits: float, states: int) -> None:
    meter.charge(links * (CALL + bits * _FRACTION_BIT * math.sqrt(1 + bits / 30_000)), states * bits / 40)
