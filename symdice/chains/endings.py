"""The ending of a chain whose states are too many to list, to any number of digits.

The chain is run on whole numbers, with 2ᵇ for certainty, and every product is rounded down. So the mass that arrives at
an ending is at most its chance, and falls short of it by at most the mass that arrives nowhere. Faint states round to
nothing and are never explored.
"""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from symdice.algebra.lattice import Relation
from symdice.budget import Meter, backstop
from symdice.costs import CALL, ENTRY_BYTES, addition
from symdice.engine import Change, Law, WeightTable, once, outcomes, weight_table_of
from symdice.errors import SymdiceError, TooLarge

Operand = outcomes.Operand

_FIRST_BITS = 40
_SPARE_BITS = 30  # for what the roundings lose
_FAINTEST_BITS = 300  # an ending that gets no mass at this precision is not looked for any further
_DIGITS = "For correct digits of the chance of an ending, ask the die of .final() for pmf(ending, digits=10), cdf or sf"


class _Arrivals(NamedTuple):
    """The mass at each ending, and the mass that is at none."""

    masses: Mapping[Operand, int]
    missing: int


class Ending(Law):
    """It has single chances with `digits`, and refuses what is exact. `row` gives a state's next states, or None."""

    encloses_any_outcome = True

    def __init__(self, start: WeightTable, row: Callable[[Operand], WeightTable | None], refusal: TooLarge) -> None:
        """Raise `TooLarge` unless the chain is soon seen to end nearly always."""
        self.start, self.row, self.refusal = start, row, str(refusal)
        masses, missing = self._arrivals(_FIRST_BITS)
        if missing >> _FIRST_BITS - 10:
            raise refusal
        self.numeric = weight_table_of(dict.fromkeys(masses, 1)).numeric

    def details(self) -> Hashable:
        return self.row

    def rebuilt(self, change: Change) -> Law:
        return self

    def describe(self) -> str:
        return "<Die: the ending of a chain with very many states; pmf, cdf and sf take digits=>"

    def weight_table(self) -> WeightTable:
        raise TooLarge(f"{_DIGITS}. No exact answer is in reach: {self.refusal}")

    @once
    def _arrivals(self, bits: int) -> _Arrivals:
        meter = Meter("following this chain to its endings", "Ask for fewer digits")
        masses: dict[Operand, int] = {}
        going, arrived, links = _spread(1 << bits, self.start, {}), 0, 0
        while (moving := sum(going.values())) > (1 << bits) - arrived - moving:  # until the roundings lose as much
            following: dict[Operand, int] = {}
            for state, mass in going.items():
                if (row := self.row(state)) is None:
                    masses[state], arrived = masses.get(state, 0) + mass, arrived + mass
                    continue
                links += len(row.weights)
                meter.charge(
                    5 * CALL + len(row.weights) * 8 * addition(bits), len(going) * bits + links * ENTRY_BYTES / 10
                )
                _spread(mass, row, following)
            going = following
        return _Arrivals(masses, (1 << bits) - arrived)

    @backstop()
    def digits(self, relation: Relation, x: Operand, digits: int, *, opposite: bool) -> object:
        from symdice.algebra.decimals import GUARD_DIGITS, binary_digits, require_digits

        require_digits(digits)
        wanted = math.ceil((digits + GUARD_DIGITS) * math.log2(10))
        bits = wanted + _SPARE_BITS
        while True:
            masses, missing = self._arrivals(bits)
            passing = (mass for end, mass in masses.items() if _is_related(end, relation, x) != opposite)
            if (found := sum(passing)) >= missing << wanted:
                return binary_digits(found, -bits, digits)
            if not found and bits >= _FAINTEST_BITS:
                raise SymdiceError(
                    f"this chance is below 1e-{int((bits - missing.bit_length()) * math.log10(2))}, and without a "
                    "list of all the chain's states it cannot be told from 0"
                )
            bits += wanted + missing.bit_length() - found.bit_length() + 4 if found else bits


def _is_related(ending: Operand, relation: Relation, x: Operand) -> bool:
    return bool(ending == x if relation == "==" else weight_table_of({ending: 1}).weigh(relation, x).weight)


def _spread(mass: int, row: WeightTable, masses: dict[Operand, int]) -> dict[Operand, int]:
    """Add to `masses` each state's share of the mass, rounded down, and return them."""
    if row.symbolic:
        raise SymdiceError("the endings of a chain with so many states need rational weights")
    counts = row.counts("a chain")
    whole = sum(counts.values())
    for state, count in counts.items():
        if part := mass * count // whole:
            masses[state] = masses.get(state, 0) + part
    return masses
