"""The state of a finite chain after a symbolic number of steps.

The mean of any function of the state obeys a recurrence of no greater order than the number of states. So each question
is first answered for the early steps, in numbers, and only that one sequence is written as a formula.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence

from symdice import symbolic
from symdice.algebra.field import ONE, Scalar, Weight, bits_of, total
from symdice.algebra.lattice import Lattice, Relation
from symdice.algebra.rational.cfinite import CFinite
from symdice.algebra.scalars import Number, Outcome
from symdice.arguments import brief
from symdice.boundary import scalar
from symdice.budget import Meter, require
from symdice.chains.stepping import stepped
from symdice.chains.transitions import TransitionGraph
from symdice.costs import CALL, TERM, addition, capped
from symdice.engine import Change, Law, UnreducedProbability, WeightTable, moments, once, outcomes, weight_table_of


class SymbolicSteps(Law):
    """The state after a symbolic number of `steps`. `again` finds it anew once the symbols have values."""

    symbolic = True

    def __init__(
        self, states: Sequence[Outcome], graph: TransitionGraph, steps: Number, again: Callable[[Change], Law]
    ) -> None:
        self.states, self.graph, self.steps, self.again = states, graph, steps, again
        self._support = support = weight_table_of(dict.fromkeys(states, 1))
        self.numeric, self.zero, self.symbolic_outcomes = support.numeric, support.zero, support.symbolic_outcomes

    def details(self) -> Hashable:
        return tuple(self.states), self.graph, self.graph.chances, self.steps

    def rebuilt(self, change: Change) -> Law:
        return self.again(change)

    def describe(self) -> str:
        return f"<Die: one of {len(self.states)} states, after {brief(self.steps)} steps>"

    def bounds(self) -> tuple[outcomes.Operand, outcomes.Operand]:
        return self._support.bounds()

    def lattice(self) -> Lattice | None:
        return self._support.lattice

    @once
    def _early(self) -> list[Mapping[int, Weight]]:
        """Return the chances of the states after 0, 1, …, 2n steps, which fix any recurrence of order at most n."""
        meter, edges = Meter("a formula for any number of steps"), self.graph.edges
        vectors: list[Mapping[int, Weight]] = [self.graph.start]
        for left in range(2 * len(edges), 0, -1):
            rows, bits = [edges[i] or {i: ONE} for i in vectors[-1]], max(map(bits_of, vectors[-1].values()))
            seconds = sum(map(len, rows)) * (CALL + addition(bits) * (1000 if self.graph.chances else 30))
            require(meter.what, meter.seconds + seconds * left, len(vectors) * len(rows) * (100 + bits / 4))
            meter.charge(seconds)
            vectors.append(stepped(vectors[-1].values(), rows))
        return vectors

    def _mean(self, values: Mapping[int, Weight]) -> Scalar:
        """Return the formula for the mean of a function of the state, given by index in `values`, and 0 elsewhere."""
        terms = [total(value * vector[i] for i, value in values.items() if i in vector) for vector in self._early()]
        recurrence = CFinite.berlekamp_massey(terms)
        require_formula(len(recurrence.coefficients))
        return scalar(symbolic.closed_form(recurrence, self.steps))

    @once
    def weight_table(self) -> WeightTable:
        require_formula(len(self.states), len(self.states))
        return weight_table_of({state: self._mean({i: 1}) for i, state in enumerate(self.states)}, 1)

    def weigh(self, relation: Relation, x: outcomes.Operand) -> UnreducedProbability:
        if self.symbolic_outcomes or not (self.numeric or relation == "=="):
            return super().weigh(relation, x)
        passing = (i for i, state in enumerate(self.states) if weight_table_of({state: 1}).weigh(relation, x).weight)
        return UnreducedProbability(self._mean(dict.fromkeys(passing, 1)), 1)

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        if self.symbolic_outcomes or not self.numeric:
            return super().cumulants(order)
        values = [scalar(outcomes.as_number(state)) for state in self.states]
        means = (self._mean({i: value**k for i, value in enumerate(values)}) for k in range(1, order + 1))
        return moments.cumulants_from_moments([ONE, *means])


def require_formula(order: int, count: int = 1) -> None:
    """Raise `TooLarge` unless the closed forms of `count` recurrences of this order fit the limits."""
    seconds = count * capped(order) ** 2 * (1 + (capped(order) / 60) ** 2) * TERM / 4
    if count > 1:
        require("a formula for every state", seconds, advice="Single chances and moments need less")
    require("a formula for any number of steps", seconds)
