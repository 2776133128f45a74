"""The coupon collector. By inclusion–exclusion, the wait for all is a signed mixture of waits for any one of a subset.

Subsets of equal weight merge, so a fair die of m faces has m terms.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import add
from random import Random
from typing import Any

from symdice.budget import Meter, require, rough
from symdice.die import Die
from symdice.die.core import as_test, cut_down, wrap
from symdice.die.law import Law, Relation, cumulants_from_moments, moments_from_cumulants, quotient
from symdice.die.table import Table, add_all, certain
from symdice.die.unbounded import Function, Resolved, failures, geometric_cumulants
from symdice.die.uniform import Uniform, last_position
from symdice.errors import SymdiceError
from symdice.series.rational import Quotient
from symdice.series.scalars import Exact, brief, exact, power, ratio


def _wait(chance: Exact, order: int) -> list[Exact]:
    """The cumulants of the wait for something of this chance."""
    cumulants = failures(exact(1 - chance)).cumulants(order)
    return [cumulant + int(k == 0) for k, cumulant in enumerate(cumulants)]


class Collection(Resolved):
    def __init__(self, table: Table, wanted: list[Any]) -> None:
        self.source, self.wanted, self.symbolic = table, wanted, table.symbolic
        self.classes = Counter(table.weights[outcome] for outcome in wanted)
        self._signed: dict[Any, int] = {}

    @property
    def signed(self) -> dict[Any, int]:
        """The weight of a subset → minus the sum of (−1)^size over the nonempty subsets of that weight."""
        if not self._signed:
            terms, meter = {0: -1}, Meter("collecting these outcomes")
            for weight, count in self.classes.items():
                meter.charge(
                    len(terms) * count * (1e-3 if self.symbolic else 2e-5 + count * 1e-8), len(terms) * count * 200
                )
                before, terms = terms, {}
                for j in range(count + 1):
                    choices = (-1) ** j * math.comb(count, j)
                    for amount, c in before.items():
                        terms[amount + j * weight] = terms.get(amount + j * weight, 0) + c * choices
            self._signed = {amount: c for amount, c in terms.items() if amount != 0 and c}
        return self._signed

    def describe(self) -> str:
        return f"<Die: the rolls to collect {len(self.wanted)} outcomes>"

    def rebuilt(self, put: Callable[[Any], Any]) -> Law:
        return collect(wrap(put(self.source)), self.wanted)._law

    def bounds(self) -> tuple[Any, Any]:
        return len(self.wanted), math.inf

    def whole(self) -> bool:
        return True

    def cumulants(self, order: int) -> list[Exact]:
        total = self.source.total
        if len(self.classes) == 1:  # a sum of waits, for any of j missing outcomes
            [(weight, count)] = self.classes.items()
            require("these moments", rough(count) ** 2 * order * 2e-9 + count * 3e-5)
            waits = [_wait(quotient(j * weight, total), order) for j in range(1, count + 1)]
            return [add_all(column) for column in zip(*waits)]
        rows = [
            [c * m for m in moments_from_cumulants(_wait(quotient(w, total), order))] for w, c in self.signed.items()
        ]
        return cumulants_from_moments([add_all(column) for column in zip(*rows)])

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        k, total = last_position(relation, x), self.source.total
        if k is None or k < len(self.wanted):
            return 0, 1
        require("this probability", len(self.signed) * (1e-6 + rough(k) * math.log2(total) * 4e-9))
        if relation == "==":
            return ratio(sum(c * w * power(total - w, k - 1) for w, c in self.signed.items()), power(total, k)), 1
        return 1 - ratio(sum(c * power(total - w, k) for w, c in self.signed.items()), power(total, k)), 1

    def lattice_of_outcomes(self) -> tuple[Any, Any]:
        return 0, 1

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        from sympy import Piecewise

        from symdice.symbolic import expression

        require("this formula", len(self.signed) * 1e-3)
        k, terms = (
            x - int(relation == "<"),
            [(c, expression(quotient(w, self.source.total))) for w, c in self.signed.items()],
        )
        if relation == "==":
            chance = add_all(c * p * (1 - p) ** (k - 1) for c, p in terms if p != 1)
        else:
            chance = 1 - add_all(c * (1 - p) ** k for c, p in terms if p != 1)
        return Piecewise((0, expression(k) < len(self.wanted)), (chance, True))

    def _function(self) -> Function:
        total = self.source.total
        require("this generating function", rough(len(self.signed)) ** 3 * 1e-7)
        waits = (Quotient.of_lists(1, [c * w], [total, w - total]) for w, c in self.signed.items())
        return Function(0, 1, reduce(add, waits))

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        if counts or not self.symbolic:
            return super().generating_function(x, counts=counts, closed=closed)
        return add_all(c * w * x / (self.source.total * (1 - x) + w * x) for w, c in self.signed.items())

    def roll(self, rng: Random) -> Any:
        missing, rolls = set(self.wanted), 0
        while missing:
            missing.discard(self.source.roll(rng))
            rolls += 1
        return rolls

    def roll_seconds(self, count: float = 1) -> float:
        return rough(count) * rough(self.source.total // min(self.classes)) * math.log(len(self.wanted) + 2) * 1e-6


class FairCollection(Resolved):
    """All m faces, for a symbol m. The cumulants of the m waits add up to harmonic numbers."""

    symbolic = True

    def __init__(self, die: Uniform) -> None:
        self.die = die

    def describe(self) -> str:
        return f"collect({self.die.describe()})"

    def rebuilt(self, put: Callable[[Any], Any]) -> Law:
        return collect(wrap(put(self.die)))._law

    def bounds(self) -> tuple[Any, Any]:
        return self.die.faces, math.inf

    def cumulants(self, order: int) -> list[Exact]:
        from sympy import harmonic

        m = self.die.faces

        def odds_to_the(j: int) -> Exact:  # Σ (m/i − 1)ʲ over i = 1 … m
            return add_all(
                math.comb(j, e) * (-1) ** (j - e) * (m**e * harmonic(m, e) if e else m) for e in range(j + 1)
            )

        rows = enumerate(geometric_cumulants(order))
        return [add_all(c * odds_to_the(j) for j, c in enumerate(row, 1)) + (m if k == 0 else 0) for k, row in rows]

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        raise SymdiceError(f"only the moments of {self.describe()} have a closed form; put in a number with .subs")


def collect(die: Die, outcomes: Iterable[Any] | Callable[[Any], Any] | None = None) -> Die:
    """The number of rolls until every outcome has shown, or every one of those chosen.

    >>> from symdice import d
    >>> collect(d(6)).mean(), collect(d(6)).median(), collect(2 @ d(6), [2, 12]).mean()
    (Fraction(147, 10), 13, Fraction(54, 1))
    """
    if not isinstance(die, Die):
        raise TypeError(f"expected a die, not {brief(die)}")
    if isinstance(die._law, Uniform) and die._law.symbolic and outcomes is None:
        return wrap(FairCollection(die._law))
    if outcomes is None or callable(outcomes):
        table = die._law.table()
        wanted = list(filter(as_test(outcomes, "collect"), table.weights) if outcomes else table.weights)
    else:
        wanted = list(map(exact, outcomes))
        if isinstance(outcomes, Mapping) or len(set(wanted)) < len(wanted):
            raise SymdiceError("collect waits for each outcome once; for one several times use wait(die, face, times=)")
        table = (die if die._law.finite else cut_down(die, wanted))._law.table()
    for outcome in wanted:
        if outcome not in table.weights:
            raise SymdiceError(f"{die!r} cannot show {brief(outcome)}, so the wait would never end")
    return wrap(Collection(table, wanted) if wanted and len(table.weights) > 1 else certain(len(wanted)))
