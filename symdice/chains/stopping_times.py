"""The time at which a process ends, known by the chance that it has ended after each number of steps."""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence

from symdice.algebra.field import ZERO, Scalar, bits_of, total
from symdice.algebra.lattice import INTEGERS, Lattice, Relation
from symdice.algebra.scalars import Rational
from symdice.boundary import scalar
from symdice.budget import Meter, backstop, require_entries
from symdice.costs import CALL, addition
from symdice.engine import (
    Change,
    Conditions,
    GeneratingFunction,
    Law,
    UnreducedProbability,
    WeightTable,
    demand,
    gathered,
    moments,
    once,
    outcomes,
    part_of_table,
)
from symdice.errors import SymdiceError

Operand = outcomes.Operand


class StoppingTime(Law):
    finite = False

    @abstractmethod
    def reached(self, steps: int) -> Scalar:
        """The chance of at most this many steps, which is not negative."""

    def exactly(self, steps: int) -> Scalar:
        return self.reached(steps) - (self.reached(steps - 1) if steps else ZERO)

    def lattice(self) -> Lattice:
        return INTEGERS

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        last = INTEGERS.index(relation, x)
        if last is None or last < 0:
            return UnreducedProbability(0, 1)
        return UnreducedProbability(self.exactly(last) if relation == "==" else self.reached(last), 1)

    @backstop()
    def window(self, low: Operand, high: Operand) -> WeightTable:
        if self.finite:
            high = min(self.bounds()[1], math.inf if high is None else high)
        if high is None:
            raise SymdiceError("this die has no last outcome; say where to stop, as in probabilities(high=30)")
        steps = range(max(math.ceil(low or 0), 0), math.floor(high) + 1)
        require_entries("these chances", 20 * (steps.stop - steps.start))
        return part_of_table({t: chance for t in steps if (chance := self.exactly(t))}, 1)

    def quantile(self, q: Rational) -> Operand:
        return self.search_quantile(q, 1)  # the mean may be infinite

    def _reaches(self, x: Rational, q: Rational) -> bool:
        return self._reaches_exactly(x, q)


def from_binomial_moments(binomial: Sequence[Scalar]) -> list[Scalar]:
    """The cumulants of T, given an event, from the means of C(T, j) on that event for j = 0, 1, …"""

    def onto(n: int, j: int) -> int:
        return sum((-1) ** (j - i) * math.comb(j, i) * int(i**n) for i in range(j + 1))

    raw = [total(onto(n, j) * binomial[j] for j in range(n + 1)) / binomial[0] for n in range(len(binomial))]
    return moments.cumulants_from_moments(raw)


class Unexplored(StoppingTime):
    """The duration of a chain that may have endlessly many states. Only `whole`, which explores them, knows it all."""

    def __init__(
        self, start: WeightTable, row: Callable[[Operand], WeightTable | None], whole: Callable[[], Law]
    ) -> None:
        self.start, self.row, self.whole = start, row, whole

    def details(self) -> Hashable:
        return self.whole

    def rebuilt(self, change: Change) -> Law:
        return change.law(self.whole())

    def describe(self) -> str:
        return "<Die: the duration of a chain with very many states>"

    @once
    def _step(self, steps: int) -> tuple[tuple[dict[Operand, Scalar], float], Conditions]:
        return gathered(self._followed, steps)

    def _going(self, steps: int) -> tuple[dict[Operand, Scalar], float]:
        going, conditions = self._step(steps)
        demand(conditions)
        return going

    def _followed(self, steps: int) -> tuple[dict[Operand, Scalar], float]:
        """The chances of the states that are no endings, and the seconds spent."""
        meter = Meter("following this chain", "A running total is quicker as a Walk")
        if not steps:
            chances = {state: scalar(weight) / self.start.total for state, weight in self.start.weights.items()}
        else:
            chances, (before, meter.seconds) = {}, self._going(steps - 1)
            for state, chance in before.items():
                row = self.row(state)
                assert row
                meter.charge(len(row.weights) * (5 * CALL + 20 * addition(bits_of(chance))), steps * len(chances) * 300)
                for reached, weight in row.weights.items():
                    chances[reached] = chances.get(reached, ZERO) + chance * weight / row.total
        meter.charge(len(chances) * 50 * CALL)
        return {state: chance for state, chance in chances.items() if self.row(state)}, meter.seconds

    @backstop()
    def reached(self, steps: int) -> Scalar:
        for earlier in range(steps):  # in turn, so that there is no deep recursion
            if not self._going(earlier)[0]:
                return ZERO + 1
        return 1 - total(self._going(steps)[0].values())

    def weight_table(self) -> WeightTable:
        return self.whole().weight_table()

    def function(self) -> GeneratingFunction:
        return self.whole().function()

    @backstop()
    def cumulants(self, order: int) -> list[Scalar]:
        return self.whole().cumulants(order)

    def bounds(self) -> tuple[Operand, Operand]:
        return self.whole().bounds()
