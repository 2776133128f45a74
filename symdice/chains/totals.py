"""The total of a reward along a chain, given how the chain ends; its duration is a reward of 1 for each step.

With Mₖ(i) the mean of totalᵏ from state i, counted only on the wanted endings, Mₖ(i) = Σⱼ p(i, j) · Σₗ C(k, l) ·
E[rewardˡ] · Mₖ₋ₗ(j): one linear system for each moment. The generating function is the same system with x^reward.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from random import Random
from typing import Any

from symdice.budget import Meter, rough
from symdice.chains.graph import Field
from symdice.die.law import Law, Relation, cumulants_from_moments, moments_from_cumulants
from symdice.die.table import Table, table_of
from symdice.die.unbounded import Function, Resolved, aligned, common_unit, function_of
from symdice.die.uniform import last_position
from symdice.series.linear import components, path_denominator, quick_ratio, settle, to_flint
from symdice.series.rational import Quotient
from symdice.series.scalars import Exact, fraction

Rewards = list[dict[int, Law]]
_FEW_STATES = 300  # with more, the chance of a short duration is quicker without the generating function
ONE_STEP = Table({1: 1})


class Total(Resolved):
    """Every state leads to a wanted ending, and those have no edges. Chances are Fractions or sympy expressions."""

    def __init__(
        self, start: dict[int, Exact], edges: list[dict[int, Exact]], rewards: Rewards, symbolic: bool
    ) -> None:
        self.start, self.edges, self.rewards, self.symbolic = start, edges, rewards, symbolic
        self.finite = all(law.finite for row in rewards for law in row.values())
        for component in map(set, components(edges)):
            looping = (rewards[i][j] for i in component for j in edges[i].keys() & component)
            self.finite = self.finite and all(law.bounds() == (0, 0) for law in looping)
        self._moments: list[Exact] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.start, self.edges, self.rewards, self.symbolic)

    def describe(self) -> str:
        return f"<Die: a total over a chain of {len(self.edges)} states>"

    def rebuilt(self, put: Callable[[Any], Any]) -> Law:
        from symdice.chains.chain import Chain
        from symdice.die.core import Die, wrap

        def step(i: Any) -> Any:  # what the chances lack leads to an ending that is not wanted
            chances = {
                j: put(chance)
                for j, chance in (self.start if i == "start" else self.edges[i] if i != "lost" else {}).items()
            }
            return Die({**chances, "lost": put(1 - sum(chances.values()))}) if chances else None

        def reward(i: Any, j: Any) -> Any:
            return 0 if i == "start" or j == "lost" else wrap(put(self.rewards[i][j]))

        return Chain("start", step).total(reward, ending=lambda i: i != "lost")._law

    def _solved(self, columns: list[list[dict[int, Exact]]], recur: Callable[..., list[Any]]) -> list[Exact]:
        """The values from the start of the systems that `recur` solves, over the chance of a wanted ending."""
        start, edges = dict(self.start), [dict(row) for row in self.edges]
        rows = [start, *edges, *(row for column in columns for row in column)]
        field = Field(rows, self.symbolic)
        if not self.symbolic:
            for row in rows:
                row.update({j: to_flint(value) for j, value in row.items()})
        ends = [field.zero if row else field.one for row in edges]
        solutions = [settle(edges, ends, field.repeat)]
        solutions += recur(field, edges, ends, solutions[0])
        whole, *values = (sum(chance * solution[i] for i, chance in start.items()) for solution in solutions)
        return [field.answer(value / whole) for value in values]

    def _each_reward(self, value: Callable[[Law], Any]) -> list[dict[int, Any]]:
        values = {law: value(law) for law in {law for row in self.rewards for law in row.values()}}
        return [{j: values[law] for j, law in row.items()} for row in self.rewards]

    def cumulants(self, order: int) -> list[Exact]:
        if len(self._moments) < order:
            table = self._each_reward(lambda law: moments_from_cumulants(law.cumulants(order)))
            powers = [[{j: moments[k] for j, moments in row.items()} for row in table] for k in range(1, order + 1)]

            def recur(field: Field, edges: list[dict[int, Any]], ends: list[Any], reaching: list[Any]) -> list[Any]:
                found = [reaching]
                for k in range(1, order + 1):
                    constants = [
                        sum(
                            (
                                p
                                * sum(math.comb(k, e) * powers[e - 1][i][j] * found[k - e][j] for e in range(1, k + 1))
                                for j, p in row.items()
                            ),
                            field.zero,
                        )
                        for i, row in enumerate(edges)
                    ]
                    found.append(settle(edges, constants, field.repeat))
                return found[1:]

            self._moments = self._solved(powers, recur)
        return cumulants_from_moments([1, *self._moments[:order]])

    def _function(self) -> Function:
        functions = self._each_reward(function_of)
        unit = common_unit({id(f): f for row in functions for f in row.values()}.values(), 0)
        edges = [{j: aligned(functions[i][j], 0, unit) * p for j, p in row.items()} for i, row in enumerate(self.edges)]
        values = settle(edges, [Quotient.of_lists(0, [int(not row)]) for row in edges], Quotient.repeated)
        total: Quotient = sum(values[i] * chance for i, chance in self.start.items())  # type: ignore[assignment]
        return Function(0, unit, total * (1 / total.moments(0)[0]))

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        if counts or not self.symbolic:
            return super().generating_function(x, counts=counts, closed=closed)
        marks = self._each_reward(lambda law: law.generating_function(x, counts=False, closed=True))

        def recur(field: Field, edges: list[dict[int, Any]], ends: list[Any], reaching: list[Any]) -> list[Any]:
            return [
                settle(
                    [{j: p * marks[i][j] for j, p in row.items()} for i, row in enumerate(edges)], ends, field.repeat
                )
            ]

        return self._solved([marks], recur)[0]

    def table(self) -> Table:
        if not (self.symbolic and self.finite):
            return super().table()
        from sympy import Dummy

        from symdice.symbolic.expressions import monomials

        x = Dummy("x", positive=True)
        return table_of(monomials(self.generating_function(x, counts=False, closed=True), x) or {})

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        return self.table().count(relation, x) if self.symbolic else super().count(relation, x)

    def whole(self) -> bool:
        return all(law.whole() for row in self.rewards for law in row.values()) or super().whole()

    def bounds(self) -> tuple[Any, Any]:
        if not self.symbolic:
            return super().bounds()
        if self.finite:
            return self.table().bounds()
        rising = all(law.bounds()[0] >= 0 for row in self.rewards for law in row.values())
        return 0 if rising else -math.inf, math.inf

    def roll(self, rng: Random) -> Any:
        if any(row and sum(row.values()) != 1 for row in [self.start, *self.edges]):
            return super().roll(rng)
        state, total = self._choosers[-1].roll(rng), 0
        while self.edges[state]:
            following = self._choosers[state].roll(rng)
            state, total = following, total + self.rewards[state][following].roll(rng)
        return total

    @cached_property
    def _choosers(self) -> list[Table]:
        return [table_of(row or {0: 1}) for row in [*self.edges, self.start]]


class Duration(Total):
    """Every reward is 1: taking steps gives the first terms, and a characteristic polynomial the denominator."""

    def describe(self) -> str:
        return f"<Die: the duration of a chain of {len(self.edges)} states>"

    @cached_property
    def _quick(self) -> list[dict[int, Any]]:
        return [{j: to_flint(chance) for j, chance in row.items()} for row in self.edges]

    def _endings(self) -> Iterator[Any]:
        """The chance of a wanted ending after 0, 1, 2, … steps."""
        scale = math.lcm(*{chance.denominator for row in [self.start, *self.edges] for chance in row.values()})
        start, *edges = ({j: int(p * scale) for j, p in row.items()} for row in [self.start, *self.edges])
        meter, total = Meter("following this chain", "Means and variances do without it"), scale
        while True:
            yield quick_ratio(sum(w for i, w in start.items() if not edges[i]), total)
            following: dict[int, int] = {}
            meter.charge(sum(len(edges[i]) for i in start) * (1e-7 + total.bit_length() * 6e-11))
            for i, weight in start.items():
                for j, w in edges[i].items():
                    following[j] = following.get(j, 0) + weight * w
            start, total = following, total * scale

    @cached_property
    def _reaching(self) -> Any:
        if all(sum(row.values()) == 1 for row in [self.start, *self.edges] if row):
            return 1
        values = settle(self._quick, [quick_ratio(int(not row), 1) for row in self.edges])
        return sum(values[i] * to_flint(chance) for i, chance in self.start.items())

    def _first_terms(self, length: int) -> list[Any]:
        return [chance / self._reaching for _, chance in zip(range(length), self._endings())]

    def _function(self) -> Function:
        bottom, length = path_denominator(self._quick, self.start)
        return Function(0, 1, Quotient.continuing(self._first_terms(length), bottom))

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        last = last_position(relation, x)
        if (
            self.symbolic
            or "function" in self.__dict__
            or len(self.edges) < _FEW_STATES
            or last is None
            or last > len(self.edges)
        ):
            return super().count(relation, x)
        terms = self._first_terms(last + 1)
        return fraction(sum(terms[-1:] if relation == "==" else terms)), 1

    def bounds(self) -> tuple[Any, Any]:
        if self.finite:
            return super().bounds()
        steps, reached = 0, set(self.start)
        while all(self.edges[i] for i in reached):
            steps, reached = steps + 1, {j for i in reached for j in self.edges[i]}
        return steps, math.inf

    def roll_seconds(self, count: float = 1) -> float:
        return rough(count) * (len(self.edges) + rough(self._centre)) * 2e-6
