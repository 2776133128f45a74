"""The coupon collector. By inclusion–exclusion, the wait for all is a signed mixture of waits for any one of a subset.

Subsets of equal weight merge, so a fair die of m faces has m terms (Flajolet, Gardy and Thimonier, 1992).
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial, reduce
from operator import add
from random import Random
from typing import cast

from symdice import symbolic
from symdice.algebra import balls
from symdice.algebra.field import ONE, ZERO, Scalar, Weight, bits_of, field_of, quotient, total
from symdice.algebra.lattice import INTEGERS, Lattice, Relation
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.algebra.scalars import Formula, Number, Outcome, Rational, exact, is_sympy
from symdice.arguments import brief, integer_argument
from symdice.boundary import number, scalar
from symdice.budget import Meter, require, require_entries
from symdice.chains.double_dixie_cup import Tail
from symdice.costs import BIT, CALL, FFT_BIT, STEP, TERM, capped, multiplication
from symdice.die import Die
from symdice.engine import (
    Among,
    Change,
    GeneratingFunction,
    Law,
    Rolling,
    Uniform,
    UnreducedProbability,
    WeightTable,
    as_test,
    carrying,
    certain,
    die_of,
    faces_of,
    geometric,
    law_of,
    moments,
    named_chances,
    once,
    outcomes,
)
from symdice.errors import NoClosedForm, SymdiceError


def _wait(chance: Scalar, order: int) -> list[Scalar]:
    """The cumulants of the wait for something of this chance."""
    return [cumulant + int(k == 0) for k, cumulant in enumerate(geometric(1 - chance).cumulants(order))]


class Collection(Law):
    """The rolls of `source` until all the wanted outcomes have shown, whose weights are these out of `whole`."""

    finite = False
    times = 1  # that each must show

    def __init__(
        self, source: Law, wanted: Sequence[Outcome], weights: Iterable[Weight], integer_argument: Weight
    ) -> None:
        self.wanted, self.classes, self.whole = wanted, Counter(weights), integer_argument
        self.parts, self.symbolic = (source,), source.symbolic

    def details(self) -> Hashable:
        return tuple(self.wanted), self.times

    def rebuilt(self, change: Change) -> Law:
        wanted = list(dict.fromkeys(map(change.outcome, self.wanted)))
        return _collection(change.law(self.parts[0]), wanted, self.times)

    def describe(self) -> str:
        return f"<Die: the rolls to collect {len(self.wanted)} outcomes>"

    @once
    def _signed(self) -> dict[Weight, int]:
        """The weight of a subset → minus the sum of (−1)^size over the nonempty subsets of that weight."""
        terms: dict[Weight, int] = {0: -1}
        meter = Meter("collecting these outcomes")
        for weight, count in self.classes.items():
            each = 5 * TERM if self.symbolic else (20 + count / 100) * CALL
            meter.charge(len(terms) * count * each, len(terms) * count * 200)
            before, terms = terms, {}
            for j in range(count + 1):
                choices = (-1) ** j * math.comb(count, j)
                for amount, c in before.items():
                    terms[amount + j * weight] = terms.get(amount + j * weight, 0) + c * choices
        return {amount: c for amount, c in terms.items() if amount and c}

    def bounds(self) -> tuple[outcomes.Bound, outcomes.Bound]:
        return len(self.wanted) * self.times, math.inf

    def lattice(self) -> Lattice:
        return INTEGERS

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        if len(self.classes) > 1:
            letters = max(len(field_of(self.classes).generators) - 1, 0)  # each subset is a factor of the denominator
            require("these moments", capped(math.comb(len(self._signed()) * order + letters, letters)) * TERM)
            return moments.mixed_cumulants(
                (c, _wait(quotient(w, self.whole), order)) for w, c in self._signed().items()
            )
        [(weight, count)] = self.classes.items()  # a sum of waits, for any of j missing outcomes
        require("these moments", capped(count) ** 2 * order * 10 * BIT + count * 30 * CALL)
        return list(map(total, zip(*(_wait(quotient(j * weight, self.whole), order) for j in range(1, count + 1)))))

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        k, integer_argument = INTEGERS.index(relation, x), ONE * self.whole
        if k is None or k < len(self.wanted):
            return UnreducedProbability(0, 1)
        bits = capped(k) * bits_of(self.whole)
        require("this probability", len(self._signed()) * (CALL + bits * 2.5 * FFT_BIT), bits)
        if relation == "==":
            return UnreducedProbability(
                total(c * w * (integer_argument - w) ** (k - 1) for w, c in self._signed().items()), integer_argument**k
            )
        return UnreducedProbability(
            total(c * (integer_argument - w) ** k for w, c in self._signed().items()), integer_argument**k
        ).opposite

    def enclosure(self, relation: Relation, x: Rational, bits: int, *, opposite: bool) -> int | balls.Ball:
        k = INTEGERS.index(relation, x)
        if self.times > 1 or k is None or k < len(self.wanted):
            return super().enclosure(relation, x, bits, opposite=opposite)

        def in_balls() -> balls.Ball:
            require("these digits", len(self._signed()) * k.bit_length() * 30 * multiplication(balls.current_bits()))
            chances = ((c, balls.at_most(0) + cast(int, quotient(w, self.whole))) for w, c in self._signed().items())
            tail = sum(c * (w * (1 - w) ** (k - 1) if relation == "==" else (1 - w) ** k) for c, w in chances)
            found = tail if opposite or relation == "==" else 1 - tail
            if balls.accuracy(found) + balls.magnitude(found) < bits:
                raise balls.Imprecise(found)
            return cast(balls.Ball, found)

        return balls.refined(in_balls, bits + 64 + k.bit_length(), math.inf)

    def _tail_stays_below(self, outcome: Rational, most: Scalar) -> bool:
        return len(self.wanted) < 5 and super()._tail_stays_below(outcome, most)

    def formula(self, relation: Relation, x: Number, piecewise: bool) -> Formula:
        require("this formula", len(self._signed()) * 5 * TERM)
        chances = [(c, symbolic.expression(quotient(w, self.whole))) for w, c in self._signed().items()]
        terms = [(c, p) for c, p in chances if p != 1 or len(self.wanted) == 1]

        def at(k: Formula, cumulative: bool) -> Formula:
            if cumulative:
                chance = 1 - symbolic.added_up(c * (1 - p) ** k for c, p in terms)
            else:
                chance = symbolic.added_up(c * p * (1 - p) ** (k - 1) for c, p in terms)
            return symbolic.from_on(len(self.wanted), k, chance)

        return symbolic.SymbolicLattice(0, 1).chance(relation, x, at)

    @once
    def function(self) -> GeneratingFunction:
        require("this generating function", capped(len(self._signed())) ** 3 * STEP)
        waits = (RationalFunction.of_lists(1, [c * w], [self.whole, w - self.whole]) for w, c in self._signed().items())
        return GeneratingFunction(INTEGERS, reduce(add, waits))

    def rolling(self, count: int, rng: Random) -> Rolling:
        rolls = 0
        for _ in range(count):
            missing = dict.fromkeys(self.wanted, self.times)
            while missing:
                if (left := missing.pop(face := (yield self.parts[0], 1), 0)) > 1:
                    missing[face] = left - 1
                rolls += 1
        return rolls

    def roll_seconds(self, count: float) -> float:
        rolls = capped(max(number(quotient(self.whole, weight)) for weight in self.classes)) * math.log(
            len(self.wanted) + 2
        )
        return capped(count * self.times) * rolls * self.parts[0].roll_seconds(1)


class RepeatedCollection(Collection):
    """The same until each has shown several times."""

    def __init__(
        self, source: Law, wanted: Sequence[Outcome], weights: Iterable[Weight], integer_argument: Weight, times: int
    ) -> None:
        super().__init__(source, wanted, weights, integer_argument)
        self.times, self.least = times, len(wanted) * times

    def describe(self) -> str:
        return f"<Die: the rolls to collect {len(self.wanted)} outcomes {self.times} times>"

    @once
    def _tail(self) -> Tail:
        return Tail({quotient(weight, self.whole): count for weight, count in self.classes.items()}, self.times)

    @once
    def _ended(self, k: int) -> Scalar:
        return 1 - self._tail().at(k) if k >= self.least else ZERO

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        return self._tail().cumulants(order)

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        if (k := INTEGERS.index(relation, x)) is None:
            return UnreducedProbability(0, 1)
        return UnreducedProbability(self._ended(k) - (self._ended(k - 1) if relation == "==" else 0), 1)

    def formula(self, relation: Relation, x: Number, piecewise: bool) -> Formula:
        def at(k: Formula, cumulative: bool) -> Formula:
            tail = self._tail().formula(k, drop=not cumulative)
            return symbolic.from_on(self.least, k, 1 - tail if cumulative else tail)

        return symbolic.SymbolicLattice(0, 1).chance(relation, x, at)

    @once
    def function(self) -> GeneratingFunction:
        return GeneratingFunction(INTEGERS, self._tail().function())


class FairCollection(Law):
    """All m faces, for a symbol m. The cumulants of the m waits add up to harmonic numbers."""

    finite = False

    def __init__(self, die: Uniform) -> None:
        self.die = die
        self._stands_on([die])

    def details(self) -> Hashable:
        return ()

    def rebuilt(self, change: Change) -> Law:
        return _collection(change.law(self.die), None, 1)

    def describe(self) -> str:
        return f"collect({self.die.describe()})"

    def function(self) -> GeneratingFunction:
        self.refuse("this question")

    def formula(self, relation: Relation, x: Number, piecewise: bool) -> Formula:
        lattice = symbolic.SymbolicLattice(0, 1, [self.die.faces])
        return lattice.chance(relation, x, partial(symbolic.all_faces, self.die.faces))

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        return UnreducedProbability(scalar(self.formula(relation, x, False)), 1)

    def pgf(self, x: Number, closed: bool) -> Number:
        return symbolic.all_faces_function(self.die.faces, x)

    def bounds(self) -> tuple[outcomes.Bound, outcomes.Bound]:
        return self.die.faces, math.inf

    def lattice(self) -> Lattice:
        return INTEGERS

    def cumulants(self, order: int) -> list[Scalar]:
        m = scalar(self.die.faces)
        sums = [m, *(m**e * scalar(symbolic.harmonic(self.die.faces, e)) for e in range(1, order + 1))]  # Σ (m/i)ᵉ

        def odds_to_the(j: int) -> Scalar:  # Σ (m/i − 1)ʲ over i = 1 … m
            return total(math.comb(j, e) * (-1) ** (j - e) * sums[e] for e in range(j + 1))

        rows = enumerate(moments.geometric_rows(order))
        return [total(c * odds_to_the(j) for j, c in enumerate(row, 1)) + (m if k == 0 else 0) for k, row in rows]


def _collection(law: Law, wanted: Sequence[Outcome] | None, times: int) -> Law:
    if wanted is None and type(law) is Uniform and law.has_symbolic_size:
        if times > 1:
            raise NoClosedForm(
                f"the wait for each face of {law.describe()} to show {times} times", "put in a number of faces"
            )
        return FairCollection(law)
    chances = None if wanted is None else named_chances(law, Among(wanted, "collect"))
    weight_table = law.weight_table() if chances is None else WeightTable(chances)
    weight_table.require_distinct("the wait for each outcome")
    wanted, integer_argument = (
        list(weight_table.weights) if wanted is None else wanted,
        weight_table.total if chances is None else 1,
    )
    for outcome in wanted:
        if not any(
            map(Among([outcome], "collect"), weight_table.weights)
            if law.symbolic
            else [outcome in weight_table.weights]
        ):
            raise SymdiceError(f"{law.describe()} cannot show {brief(outcome)}, so the wait would never end")
    if not wanted or weight_table.weights[wanted[0]] == integer_argument:
        return certain(len(wanted) * times)
    weights = (weight_table.weights[outcome] for outcome in wanted)
    return (
        Collection(law, wanted, weights, integer_argument)
        if times == 1
        else RepeatedCollection(law, wanted, weights, integer_argument, times)
    )


@carrying
def collect(die: Die, outcomes: object = None, *, times: object = 1) -> Die:
    """The number of rolls until every outcome has shown `times` times, or every one of those chosen.

    >>> from symdice import d
    >>> collect(d(6)).mean(), collect(d(6)).median(), collect(2 @ d(6), [2, 12]).mean()
    (Fraction(147, 10), 13, Fraction(54, 1))
    >>> collect(d(6), times=2).mean()
    Fraction(390968681, 16200000)
    """
    if not isinstance(die, Die):
        raise TypeError(f"expected a die, not {brief(die)}")
    if is_sympy(exact(times)):
        raise NoClosedForm("collecting a symbolic number of times", "put in a number, or use wait for a single face")
    law, copies = law_of(die), integer_argument(times, "times", 1)
    if outcomes is None:
        return die_of(_collection(law, None, copies))
    repeated = isinstance(outcomes, list) and len(set(outcomes)) < len(outcomes)
    if repeated or isinstance(outcomes, Mapping):
        raise SymdiceError(
            "name each outcome once; for all several times give times=, and for one use wait(die, face, times=)"
        )
    test = as_test(outcomes, "collect", faces_of(law))
    if isinstance(test, Among):
        require_entries("this list of outcomes", test.size)
        return die_of(_collection(law, list(test.outcomes), copies))
    return die_of(_collection(law, list(filter(test, law.weight_table().weights)), copies))
