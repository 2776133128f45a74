"""Markov reward processes: the total of a reward along a chain, given its ending. A duration has rewards of 1.

With Mₖ(i) the mean of totalᵏ from state i, counted only on the wanted endings, Mₖ(i) = Σⱼ p(i, j) · Σₗ C(k, l) ·
E[rewardˡ] · Mₖ₋ₗ(j): one linear system for each moment. The generating function is the same system with x^reward.
"""

import math
from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from operator import add
from random import Random
from typing import TypeAlias, TypeVar, cast

from symdice.algebra.field import ONE, ZERO, Scalar, total
from symdice.algebra.lattice import INTEGERS, Lattice, Relation
from symdice.algebra.linear.graphs import components
from symdice.algebra.linear.systems import SparseSystem, path_denominator, solve_some, solve_sparse
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.algebra.scalars import Number, Rational, is_rational
from symdice.boundary import number, scalar
from symdice.budget import Meter, backstop
from symdice.chains.stepping import Stepper
from symdice.chains.transitions import Row, TransitionGraph
from symdice.costs import CALL, STEP, capped
from symdice.engine import (
    Change,
    GeneratingFunction,
    Law,
    Rolling,
    UnreducedProbability,
    WeightTable,
    certain,
    moments,
    once,
    outcomes,
    weight_table_of,
)
from symdice.errors import SymdiceError

T = TypeVar("T")
Rewards: TypeAlias = Callable[[int, int], Law]
_FEW_STATES = 30  # with more, early chances are quicker without the generating function


class TotalReward(Law):
    """The total of `rewards(i, j)` over the steps from i to j, given that the chain stops at one of `endings`.

    Only the states that lead to such an ending are kept, and `indices` numbers them anew. So a row of `edges` may add
    up to less than 1.
    """

    def __init__(self, graph: TransitionGraph, endings: frozenset[int], rewards: Rewards) -> None:
        self.graph, self.endings = graph, endings
        self.indices = {i: index for index, i in enumerate(graph.leading_to(endings))}
        if not self.indices:
            raise SymdiceError("the chain cannot reach that ending")
        self.start, *self.edges = map(self._kept, [graph.start, *(graph.edges[i] for i in self.indices)])
        self._set_rewards(rewards)
        self.symbolic |= bool(graph.chances)
        self.finite = self._is_finite()

    def _kept(self, row: Row) -> Row:
        """Return the part of a row that leads to kept states, under their new indices."""
        return (
            row
            if len(self.indices) == len(self.graph.edges)
            else {self.indices[j]: p for j, p in row.items() if j in self.indices}
        )

    def _set_rewards(self, rewards: Rewards) -> None:
        """Make the distinct rewards the `parts`, and store the reward of each edge as its index among them."""
        states, laws = list(self.indices), dict[Law, int]()
        self.rewards = [
            {j: laws.setdefault(rewards(i, states[j]), len(laws)) for j in row} for i, row in zip(states, self.edges)
        ]
        self._stands_on(laws)

    def _is_finite(self) -> bool:
        if not all(is_rational(end) or outcomes.is_infinite(end) for law in self.parts for end in law.bounds()):
            return self.finite and all(len(c) == 1 and c[0] not in self.edges[c[0]] for c in components(self.edges))
        return not any(map(outcomes.is_infinite, self.bounds()))

    def details(self) -> Hashable:
        return self.graph, self.endings, self.graph.chances, id(self.rewards)

    def rebuilt(self, change: Change) -> Law:
        def reward(i: int, j: int) -> Law:
            return change.law(self.parts[self.rewards[self.indices[i]][self.indices[j]]])

        return TotalReward(self.graph.changed(change), self.endings, reward)

    def describe(self) -> str:
        return f"<Die: a total over a chain of {len(self.edges)} states>"

    def _on_edges(self, value: Callable[[Law], T]) -> list[dict[int, T]]:
        """Return the value of the reward of each edge, in the shape of `edges`. Equal rewards are asked once."""
        values = list(map(value, self.parts))
        return [{j: values[part] for j, part in row.items()} for row in self.rewards]

    def _from_start(self, values: Sequence[Scalar] | Mapping[int, Scalar]) -> Scalar:
        """Return the mean over the start of values that count only the wanted endings, given such an ending."""
        return total(chance * values[i] for i, chance in self.start.items()) / self._reaching()

    def _ends(self) -> list[Scalar]:
        """Return 1 for each wanted ending, and 0 for every other kept state."""
        return [ZERO if row else ONE for row in self.edges]

    @once
    def _reaching(self) -> Scalar:
        """Return the chance of a wanted ending."""
        return total(chance * self._moments(0)[i] for i, chance in self.start.items())

    @once
    def _is_certain_to_end(self) -> bool:
        return all(states[0] in self.endings for states in self.graph.closed)

    @once
    def _moments(self, k: int) -> list[Scalar]:
        """Return Mₖ for every kept state."""
        if k == 0 and self._is_certain_to_end():
            return [ONE] * len(self.edges)
        return solve_sparse(self.edges, self._gains(k) if k else self._ends())

    def _gains(self, k: int) -> list[Scalar]:
        """Return the terms of Mₖ that come from lower moments, which are the right side of its linear system."""
        earlier = [self._moments(lower) for lower in range(k)]
        powers = self._on_edges(lambda law: moments.moments_from_cumulants(law.cumulants(k)))

        def gained(reward: list[Scalar], j: int) -> Scalar:
            return total(math.comb(k, e) * reward[e] * earlier[k - e][j] for e in range(1, k + 1))

        return [total(p * gained(own[j], j) for j, p in row.items()) for row, own in zip(self.edges, powers)]

    @once
    @backstop()
    def cumulants(self, order: int) -> list[Scalar]:
        lower = [self._from_start(self._moments(k)) for k in range(order)]
        highest = self._from_start(solve_some(self.edges, self._gains(order), self.start)) if order else ONE
        return moments.cumulants_from_moments([*lower, highest])

    @once
    def lattice(self) -> Lattice | None:
        lattices = [law.lattice() for law in self.parts]
        return None if None in lattices else Lattice(0, 0).joined(*cast("list[Lattice]", lattices))

    @once
    def function(self) -> GeneratingFunction:
        lattice = Lattice(0, 0).joined(*(law.function().lattice for law in self.parts))
        marks = self._on_edges(lambda law: law.function().on(lattice))
        edges = [{j: own[j] * p for j, p in row.items()} for row, own in zip(self.edges, marks)]
        ends = [RationalFunction.of_lists(0, [end]) for end in self._ends()]
        values = SparseSystem(edges, RationalFunction.repeated).solve(ends, self.start)
        function = reduce(add, (values[i] * chance for i, chance in self.start.items()))
        return GeneratingFunction(lattice, function * (1 / function.total()))

    def pgf(self, x: Number, closed: bool) -> Number:
        if not (self.has_symbolic_size or self.symbolic_outcomes):
            return super().pgf(x, closed)
        marks = self._on_edges(lambda law: scalar(law.pgf(x, True)))
        edges = [{j: own[j] * p for j, p in row.items()} for row, own in zip(self.edges, marks)]
        return number(self._from_start(solve_some(edges, self._ends(), self.start)))

    @once
    def bounds(self) -> tuple[outcomes.Bound, outcomes.Bound]:
        ends = [law.bounds() for law in self.parts]
        if not all(is_rational(end) or outcomes.is_infinite(end) for pair in ends for end in pair):
            self.refuse("the range")
        lows, highs = [low for low, _ in ends], [-high for _, high in ends]
        return _least_total(self.start, self.rewards, lows), -_least_total(self.start, self.rewards, highs)

    def rolling(self, count: int, rng: Random) -> Rolling:
        if not self._is_certain_to_end():
            return (yield from super().rolling(count, rng))
        result, choosers = 0, self._choosers()
        for _ in range(count):
            state = cast(int, choosers[-1].roll(rng))
            while self.edges[state]:
                following = cast(int, choosers[state].roll(rng))
                result += yield self.parts[self.rewards[state][following]], 1
                state = following
        return result

    @once
    def _choosers(self) -> list[WeightTable]:
        """Return a table from which to roll the next state of each state, and last one for the start."""
        return [weight_table_of(row or {0: 1}) for row in [*self.edges, self.start]]

    @once
    def roll_seconds(self, count: float) -> float:
        [steps] = Duration(self.graph, self.endings).cumulants(1)
        return capped(count) * (100 + 3 * capped(number(steps))) * CALL


def _least_total(start: Row, edges: Sequence[Mapping[int, int]], costs: Sequence[outcomes.Bound]) -> outcomes.Bound:
    """Return the least total of costs[edges[i][j]] on a path to an ending, or −∞, by Bellman and Ford's method."""
    if -math.inf in costs:
        return -math.inf
    for component in map(set, components(edges)) if min(costs, default=0) < 0 else ():
        inside = [costs[part] for i in component for j, part in edges[i].items() if j in component]
        if inside and max(inside) <= 0 and min(inside) < 0:
            return -math.inf
    least, steps = dict.fromkeys(start, cast(outcomes.Bound, 0)), dict.fromkeys(start, 0)
    queue, waiting, meter = deque(start), set(start), Meter("the range of this total")
    while queue:
        waiting.remove(i := queue.popleft())
        meter.charge(len(edges[i]) * 3 * STEP)
        for j, part in edges[i].items():
            if j not in least or least[i] + costs[part] < least[j]:
                least[j], steps[j] = least[i] + costs[part], steps[i] + 1
                if steps[j] >= len(edges):
                    return -math.inf
                if j not in waiting:
                    queue.append(j)
                    waiting.add(j)
    return min(value for i, value in least.items() if not edges[i])


class Duration(TotalReward):
    """The number of steps. Stepping gives its first chances and, over ℚ, a characteristic polynomial the rest."""

    def __init__(self, graph: TransitionGraph, endings: frozenset[int]) -> None:
        step = certain(1)
        super().__init__(graph, endings, lambda i, j: step)

    def _set_rewards(self, rewards: Rewards) -> None:
        self.rewards = [dict.fromkeys(row, 0) for row in self.edges]
        self._stands_on([rewards(0, 0)])

    def _is_finite(self) -> bool:
        return all(
            len(c) == 1 and c[0] not in self.graph.edges[c[0]] for c in self.graph.components if c[0] in self.indices
        )

    def details(self) -> Hashable:
        return self.graph, self.endings, self.graph.chances

    def rebuilt(self, change: Change) -> Law:
        return Duration(self.graph.changed(change), self.endings)

    def describe(self) -> str:
        return f"<Die: the duration of a chain of {len(self.edges)} states>"

    def lattice(self) -> Lattice:
        return INTEGERS

    @once
    def _gains(self, k: int) -> list[Scalar]:
        """The gains need no pass over the edges, since Σⱼ p(i, j)·Mₗ(j) is Mₗ(i) less its own gain."""
        lower = [(self._moments(order), self._gains(order) if order else self._ends()) for order in range(k)]
        return [
            total(math.comb(k, order) * (means[i] - gains[i]) for order, (means, gains) in enumerate(lower))
            for i in range(len(self.edges))
        ]

    @once
    def _stepper(self) -> Stepper:
        return Stepper(self.start, self.edges)

    def _first_terms(self, length: int) -> list[Scalar]:
        return [chance / self._reaching() for chance in self._stepper().endings(length)]

    @once
    def function(self) -> GeneratingFunction:
        if self.finite:
            return GeneratingFunction(
                INTEGERS, RationalFunction.of_lists(0, self._first_terms(int(self.bounds()[1]) + 1))
            )
        if self.symbolic:
            return super().function()
        denominator, length = path_denominator(self.edges, self.start)
        return GeneratingFunction(INTEGERS, RationalFunction.continuing(self._first_terms(length), denominator))

    def _is_early(self, steps: Rational) -> bool:
        """Whether taking so many steps is quicker than finding the generating function."""
        return steps <= 2 * len(self.edges) and len(self.edges) > _FEW_STATES

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        last = INTEGERS.index(relation, x)
        if last is None or last < 0:
            return UnreducedProbability(0, 1)
        if not self._is_early(last):
            return super().weigh(relation, x)
        terms = self._stepper().endings(last + 1)
        return UnreducedProbability(terms[-1] if relation == "==" else total(terms), self._reaching())

    @backstop()
    def quantile(self, q: Rational) -> outcomes.Operand:
        """An early quantile is met while stepping, which needs neither the mean nor the generating function."""
        if 0 < q < 1 and not self.symbolic:
            remaining, steps = scalar(q) * self._reaching(), 0
            while self._is_early(steps):
                if (remaining := remaining - self._stepper().endings(steps + 1)[-1]) <= 0:  # type: ignore[operator]
                    return steps
                steps += 1
        return super().quantile(q)
