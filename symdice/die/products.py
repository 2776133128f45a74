"""A product of independent rolls, or a power of one, that has no table.

Its moments need none: the k-th moment of X·Y is that of X times that of Y, and that of Xⁿ is the (n·k)-th of X.
"""

import math
from collections.abc import Callable
from functools import cached_property, reduce
from random import Random
from typing import Any

from symdice.budget import rough
from symdice.die.algebra import combine, multiply, power, times, to_power
from symdice.die.law import Law, cumulants_from_moments, moments_from_cumulants, raised, require_moment
from symdice.die.mixtures import nested_depth
from symdice.die.table import Table, certain
from symdice.errors import SymdiceError
from symdice.series.scalars import Exact, is_rational, plain


class Monomial(Law):
    def __init__(self, factors: list[tuple[Law, int]]) -> None:
        self.factors = factors
        self.finite = all(law.finite for law, _ in factors)
        self.symbolic = any(law.symbolic for law, _ in factors)
        self.depth = nested_depth(law for law, _ in factors)

    @cached_property
    def _table(self) -> Table:
        powers = (law.table() if n == 1 else combine(law, certain(n), to_power, "**") for law, n in self.factors)
        return reduce(lambda left, right: combine(left, right, times, "*"), powers)

    def table(self) -> Table:
        if not self.finite:
            raise SymdiceError(
                "a product or power of unbounded dice has only moments and samples; "
                "for anything else cut its factors first, with .clip(high=...) or .explode(times=...)"
            )
        return self._table

    def describe(self) -> str:
        text = " * ".join(f"({law.describe()})" + f" ** {n}" * (n > 1) for law, n in self.factors)
        return text if len(text) < 200 else "<Die: a product of rolls>"

    def recipe(self) -> Any:
        return "*", tuple((law.recipe(), n) for law, n in self.factors)

    def rebuilt(self, put: Callable[[Any], Any]) -> Law:
        return reduce(multiply, (put(law) if n == 1 else power(put(law), certain(n)) for law, n in self.factors))

    def cumulants(self, order: int) -> list[Exact]:
        rows = []
        for law, n in self.factors:
            require_moment(law, n * order)
            rows.append(moments_from_cumulants(law.cumulants(n * order))[::n])
        return cumulants_from_moments([math.prod(column) for column in zip(*rows)])

    def bounds(self) -> tuple[Any, Any]:
        ends = [(law.bounds(), n) for law, n in self.factors]
        if not all(is_rational(low) and low >= 0 and high != 0 for (low, high), _ in ends):
            return super().bounds()
        highest = math.prod(raised(high, n) for (_, high), n in ends) if self.finite else math.inf
        return plain(math.prod(raised(low, n) for (low, _), n in ends)), plain(highest)

    def whole(self) -> bool:
        return all(law.whole() for law, _ in self.factors) or super().whole()

    def roll(self, rng: Random) -> Any:
        return plain(math.prod(raised(law.roll(rng), n) for law, n in self.factors))

    def roll_seconds(self, count: float = 1) -> float:
        return rough(count) * sum(law.roll_seconds() for law, _ in self.factors)
