"""A finite distribution written out: each outcome with a positive whole weight."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from operator import mul
from random import Random
from typing import Any

from symdice.budget import require, rough
from symdice.die.law import Lattice, Law, Relation, cumulants_from_moments, quotient, raised
from symdice.series.expansion import ENTRY_BYTES, ENTRY_SECONDS
from symdice.series.product import factor_of
from symdice.series.scalars import Exact, Rational, brief, common_step, exact, is_rational, is_sympy, ratio

_SHOWN = 12  # outcomes in a repr
_ROLLED_SINGLY = 300  # for each outcome; more dice than this are shared out among the outcomes instead


def require_entries(what: str, entries: float, advice: str = "", bits: float = 0) -> None:
    """Refuse a table of this many outcomes, with weights this long, if it is beyond the limits."""
    entries = rough(entries)
    require(what, entries * (ENTRY_SECONDS * 3 + bits * 1e-10), entries * (ENTRY_BYTES + bits / 7.5), advice)


def _coarse(x: Rational) -> tuple[int, Rational]:
    """A sort key that spares nearly all comparisons of Fractions, which are slow."""
    return (x.numerator << 64) // x.denominator, x


class Table(Law):
    def __init__(self, weights: dict[Any, Any], *, ascending_numbers: bool = False) -> None:
        self.weights = weights
        if ascending_numbers:
            self.__dict__.update(numeric=True, ordered=weights)

    @cached_property
    def total(self) -> Any:
        return sum(self.weights.values())

    @cached_property
    def numeric(self) -> bool:  # type: ignore[override]
        return all(map(is_rational, self.weights))

    @cached_property
    def ordered(self) -> dict[Any, Any]:
        """The weights by ascending outcome; a `TypeError` if the outcomes have no order."""
        try:
            outcomes = sorted(
                self.weights, key=_coarse if {Fraction} <= set(map(type, self.weights)) <= {int, Fraction} else None
            )
            if (self.numeric and not self.symbolic) or all(a < b for a, b in zip(outcomes, outcomes[1:])):  # noqa: RUF007
                return {outcome: self.weights[outcome] for outcome in outcomes}
        except TypeError:
            pass
        raise TypeError(f"this needs outcomes that can be put in order, unlike those of {self.describe()}")

    def listed(self) -> dict[Any, Any]:
        """The weights, ascending where the outcomes have an order and otherwise as they came."""
        with suppress(TypeError):
            return self.ordered
        return self.weights

    @cached_property
    def _running(self) -> tuple[list[Any], list[Any]]:
        weights = self.listed()
        return list(weights), [0, *accumulate(weights.values())]

    def counts(self) -> dict[Any, Any]:
        return self.listed().copy()

    def table(self) -> "Table":
        return self

    def describe(self) -> str:
        shown = self.listed() if self.numeric else self.weights
        entries = [f"{brief(outcome, 20)}: {brief(w, 20)}" for (outcome, w), _ in zip(shown.items(), range(_SHOWN))]
        if len(shown) > _SHOWN:
            return f"<Die of {len(shown)} outcomes: {{{', '.join(entries[:3])}, ...}}>"
        return f"Die({{{', '.join(entries)}}})"

    def recipe(self) -> Any:
        return frozenset(self.weights.items())

    def need_numbers(self, purpose: str) -> None:
        if not self.numeric:
            raise TypeError(f"{purpose} needs outcomes that are numbers, unlike those of {self.describe()}; use .map")

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        if relation == "==":
            return self.weights.get(x, 0), self.total
        _ = self.ordered
        outcomes, running = self._running
        try:
            return running[(bisect_right if relation == "<=" else bisect_left)(outcomes, x)], running[-1]
        except TypeError:
            raise TypeError(f"{brief(x)} cannot be compared with the outcomes of {self.describe()}") from None

    def cumulants(self, order: int) -> list[Exact]:
        self.need_numbers("a mean or a moment")
        scale = math.lcm(*(outcome.denominator for outcome in self.weights))
        values = [int(outcome * scale) for outcome in self.weights]
        terms, moments = list(self.weights.values()), [ratio(1, 1)]
        for k in range(1, order + 1):
            terms = list(map(mul, terms, values))
            moments.append(ratio(sum(terms), self.total * scale**k))
        return cumulants_from_moments(moments)

    def bounds(self) -> tuple[Any, Any]:
        return next(iter(self.ordered)), next(reversed(self.ordered))

    def quantile(self, q: Rational) -> Any:
        _ = self.ordered
        outcomes, running = self._running
        return outcomes[bisect_left(running, -(-q.numerator * self.total // q.denominator), 1) - 1]

    def modes(self) -> tuple[Any, ...]:
        most = max(self.weights.values())
        return tuple(outcome for outcome, weight in self.listed().items() if weight == most)

    @cached_property
    def _lattice(self) -> Lattice:
        low = next(iter(self.ordered))
        step = common_step([outcome - low for outcome in self.weights]) or 1
        return low, step, factor_of([((outcome - low) // step, weight) for outcome, weight in self.ordered.items()])

    def lattice(self) -> Lattice:
        return self._lattice

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        self.need_numbers("a generating function")
        weights = self.counts() if counts else {outcome: quotient(w, self.total) for outcome, w in self.weights.items()}
        return add_all(w * raised(x, outcome + 0) for outcome, w in weights.items())

    def roll(self, rng: Random) -> Any:
        outcomes, running = self._running
        return outcomes[bisect_right(running, rng.randrange(running[-1])) - 1]

    def roll_total(self, count: int, rng: Random) -> Any:
        if count <= _ROLLED_SINGLY * len(self.weights):
            return super().roll_total(count, rng)
        total, remaining = 0, self.total
        for outcome, weight in self.ordered.items():
            showing = _successes(count, weight, remaining, rng)
            total, count, remaining = total + outcome * showing, count - showing, remaining - weight
        return total

    def roll_seconds(self, count: float = 1) -> float:
        return min(rough(count) * 1e-6, len(self.weights) * (_ROLLED_SINGLY * 1e-6 + rough(count) * 5e-10))


def _successes(trials: int, weight: int, total: int, rng: Random) -> int:
    """An exact binomial draw: each trial compares its random bits with those of weight/total until they differ."""
    won = 0
    while trials and 0 < weight < total:
        zeros = sum(rng.getrandbits(min(2**24, trials - done)).bit_count() for done in range(0, trials, 2**24))
        bit, weight = divmod(2 * weight, total)
        won, trials = (won + zeros, trials - zeros) if bit else (won, zeros)
    return won + trials if weight else won


def add_all(terms: Iterable[Exact]) -> Exact:
    """A sum that is not quadratic when the terms are sympy expressions."""
    terms = list(terms)
    if all(map(is_rational, terms)):
        return sum(terms)
    from sympy import Add

    return Add(*terms)


def scaled(weights: dict[Any, Any]) -> Table:
    """Rational weights over their least common denominator."""
    scale = math.lcm(*(weight.denominator for weight in weights.values()))
    return Table({outcome: w.numerator * (scale // w.denominator) for outcome, w in weights.items()})


def table_of(weights: dict[Any, Any]) -> Table:
    """A table from positive weights of any kind."""
    weight_types = set(map(type, weights.values()))
    if any(hasattr(kind, "free_symbols") for kind in weight_types.union(map(type, weights))):
        from symdice.die.symbolic_laws import symbolic_table

        return symbolic_table(weights)
    return Table(weights) if weight_types == {int} else scaled(weights)


def certain(outcome: Any) -> Table:
    return table_of({outcome: 1}) if is_sympy(outcome) else Table({outcome: 1})


def event(weight: Any, total: Any) -> Table:
    """The die of False and True."""
    if is_sympy(weight) or is_sympy(total):
        from symdice.die.symbolic_laws import SymbolicTable

        weight, total = exact(quotient(weight, total)), 1
        if is_sympy(weight):
            return SymbolicTable({False: 1 - weight, True: weight})
    if isinstance(weight, Fraction) or isinstance(total, Fraction):
        weight, total = quotient(weight, total).as_integer_ratio()
    weights = {False: int(total - weight), True: int(weight)}
    return Table({outcome: w for outcome, w in weights.items() if w}, ascending_numbers=True)
