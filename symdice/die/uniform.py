"""The fair die with faces 1 … m, for m of any size.

Its cumulants after the mean are Bₖ·(mᵏ − 1)/k, with Bₖ the Bernoulli numbers.
"""

import math
from fractions import Fraction
from random import Random
from typing import Any

from symdice.budget import rough
from symdice.die.law import Lattice, Law, Relation, raised
from symdice.die.table import Table, require_entries
from symdice.series.product import Run
from symdice.series.scalars import Exact, Rational, bernoulli, brief, exact, is_sympy, whole

_WRITTEN_OUT = 1000  # faces; beyond, the generating function is always the closed form


def last_position(relation: Relation, position: Rational) -> int | None:
    """The greatest whole number in this relation to `position`, if there is one."""
    if relation == "==":
        return int(position) if position.denominator == 1 else None
    return math.floor(position) if relation == "<=" else math.ceil(position) - 1


class Uniform(Law):
    _table: Table | None = None

    def __init__(self, faces: Any) -> None:
        self.faces = faces

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Uniform) and self.faces == other.faces

    def __hash__(self) -> int:
        return hash(self.faces)

    def table(self) -> Table:
        if self._table is None:
            if self.faces > _WRITTEN_OUT:
                require_entries("the table of this die", self.faces)
            self._table = Table(dict.fromkeys(range(1, self.faces + 1), 1), ascending_numbers=True)
        return self._table

    def describe(self) -> str:
        return f"d({brief(self.faces)})"

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        last = last_position(relation, x)
        if relation == "==":
            return int(last is not None and 1 <= last <= self.faces), self.faces
        return min(max(last or 0, 0), self.faces), self.faces

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        from symdice.die.formulas import sum_formula

        return sum_formula(self, relation, x, piecewise=piecewise)

    def cumulants(self, order: int) -> list[Exact]:
        later = (bernoulli(k) / k * (self.faces**k - 1) for k in range(2, order + 1))
        return [(self.faces + 1) * Fraction(1, 2), *later][:order]

    def bounds(self) -> tuple[Any, Any]:
        return 1, self.faces

    def whole(self) -> bool:
        return True

    def quantile(self, q: Rational) -> Any:
        return max(1, math.ceil(q * self.faces))

    def lattice(self) -> Lattice:
        return 1, 1, [Run(self.faces)]

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        if x == 1:
            total = self.faces
        elif closed or self.faces > _WRITTEN_OUT:
            total = x * (1 - raised(x, self.faces)) * raised(1 - x, -1)
        else:
            total = self.table().generating_function(x, counts=True, closed=False)
        return total if counts else total * raised(self.faces, -1)

    def roll(self, rng: Random) -> Any:
        return rng.randrange(self.faces) + 1

    def roll_total(self, count: int, rng: Random) -> Any:
        return self.table().roll_total(count, rng) if self.faces <= _WRITTEN_OUT else super().roll_total(count, rng)

    def roll_seconds(self, count: float = 1) -> float:
        return self.table().roll_seconds(count) if self.faces <= _WRITTEN_OUT else rough(count) * 1e-6


def uniform(faces: Any) -> Uniform:
    if type(faces) is int and faces >= 1:
        return Uniform(faces)
    if is_sympy(exact(faces)):
        from symdice.die.symbolic_laws import SymbolicUniform
        from symdice.symbolic import count_symbol

        return SymbolicUniform(count_symbol(faces, "the number of faces", 1))
    return Uniform(whole(faces, "the number of faces", 1))
