"""Every way to write a polynomial as a product of parts with no negative coefficient: to list them, or count them.

Parts are peeled off one at a time, interchangeable ones in ascending order, so that each set is met once. What can
follow depends only on what is left and on the last part, so a count merges all the beginnings that agree on those.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from symdice.algebra.polynomials.irreducible_factors import Irreducible
from symdice.algebra.polynomials.product import Pairs
from symdice.budget import current_limits, require
from symdice.costs import CALL, ENTRY_BYTES
from symdice.factoring.nonnegative_divisors import ExponentVector, Shares, minus
from symdice.factoring.tree_size import SearchMeter, depth_first

Repeats: TypeAlias = tuple[int, ...]  # how often each different part occurs in a set


class Splits(Protocol):
    """The unordered sets of parts whose product is some polynomial."""

    def listed(self) -> Iterator[list[Pairs]]:
        """Each set, by ascending size."""

    def tally(self, *, repeats: bool) -> Counter[Repeats]:
        """How many sets have each pattern of equal parts. Without `repeats`, equal parts may pass for different."""


class Part(NamedTuple):
    """Parts of the same size are interchangeable."""

    size: int
    key: tuple[int, ...]
    share: ExponentVector


class Stage(NamedTuple):
    """What is left once some parts are taken. With nothing left, not even the constant 1, a set is complete."""

    taken: int
    last: Part
    rest: ExponentVector | None


class Peeling(ABC):
    """The sets of parts, for any rule about which part can come next."""

    least_parts = 1

    def __init__(self, factors: Mapping[Irreducible, int], meter: SearchMeter) -> None:
        self.shares, self.meter = Shares(factors, meter), meter
        self.start = Stage(0, Part(0, (), ()), self.shares.whole)

    @abstractmethod
    def _peeled(self, taken: int, last: Part, rest: ExponentVector) -> Iterable[tuple[Part, ExponentVector | None]]:
        """Each part that can come next, with what it leaves."""

    def _following(self, stage: Stage) -> Iterator[Stage]:
        taken, last, rest = stage
        for part, left in () if rest is None else self._peeled(taken, last, rest):
            self.meter.charge(2 * CALL)
            if part >= last:
                yield Stage(taken + 1, part, left)

    def listed(self) -> Iterator[list[Pairs]]:
        path: list[Part] = []
        barren: set[Stage] = set()
        found = 0

        def following(stage: Stage) -> Iterator[Stage]:
            before = found
            yield from (later for later in self._following(stage) if later not in barren)
            if found == before and stage.rest is not None:
                barren.add(stage)

        for taken, last, rest in depth_first(following(self.start), following):
            path[taken - 1 :] = [last]
            if rest is None:
                found += 1
                yield [[(k, c) for k, c in enumerate(self.shares.coefficients(part.share)) if c] for part in path]

    def tally(self, *, repeats: bool) -> Counter[Repeats]:
        complete: Counter[Repeats] = Counter()
        layer: dict[Stage, dict[Repeats, int]] = {self.start: {(): 1}}
        while layer:
            later: dict[Stage, dict[Repeats, int]] = {}
            before = self.meter.seconds
            for done, (stage, patterns) in enumerate(layer.items(), 1):
                for after in self._following(stage):
                    self.meter.charge(3 * len(patterns) * CALL, len(later) * len(patterns) * 4 * ENTRY_BYTES)
                    counts = complete if after.rest is None else later.setdefault(after, {})
                    for runs, count in patterns.items():
                        again = repeats and after.last == stage.last
                        longer = (*runs[:-1], runs[-1] + 1) if again else (*sorted(runs), 1)
                        counts[longer] = counts.get(longer, 0) + count
                if (spent := self.meter.seconds - before) > self.meter.patience * current_limits().seconds / 4:
                    # Early stages leave the most, and later ones reuse their searches, hence the discount.
                    ahead = len(layer) / done * max(self.least_parts - stage.taken - 1, 1) / 4
                    require(self.meter.what, spent * ahead)
            layer = later
        return complete


class IntoSizes(Peeling):
    """Parts whose values at 1 divide the given sizes, which ascend."""

    def __init__(self, factors: Mapping[Irreducible, int], sizes: Sequence[int], meter: SearchMeter) -> None:
        super().__init__(factors, meter)
        self.sizes, self.least_parts = sizes, len(sizes)
        self._searched: dict[tuple[int, ExponentVector], list[tuple[Part, ExponentVector | None]]] = {}

    def _peeled(self, taken: int, last: Part, rest: ExponentVector) -> Iterable[tuple[Part, ExponentVector | None]]:
        known = self._searched.get((taken, rest))
        return self._search(taken, rest) if known is None else known

    def _search(self, taken: int, rest: ExponentVector) -> Iterator[tuple[Part, ExponentVector | None]]:
        shares, (size, *later) = self.shares, self.sizes[taken:]
        if not later:
            if size % shares.value(rest) == 0:
                yield Part(size, shares.key(rest), rest), None
            return
        found: list[tuple[Part, ExponentVector | None]] = []
        for share in shares.cuts(rest, size, math.prod(later), len(later) + 1 if later[-1] == size else 0):
            found.append((Part(size, shares.key(share), share), minus(rest, share)))
            yield found[-1]
        self._searched[taken, rest] = found


class IntoAtoms(Peeling):
    """Parts that split no further. The size of each is its value at 1.

    Whatever splits has an atom whose value is at most the root of its own, so only such atoms are searched for.
    """

    def __init__(self, factors: Mapping[Irreducible, int], meter: SearchMeter) -> None:
        super().__init__(factors, meter)
        self.total, values = self.shares.value(self.shares.whole), {1}
        for value, n in zip(self.shares.values, self.shares.whole):
            if n and value > 1:
                require("this search", len(values) * (n + 1) * 20 * CALL, len(values) * (n + 1) * self.shares.width)
                values = {before * value**k for before in values for k in range(n + 1)}
        self.values = sorted(values)[1:]
        self._atoms: dict[int, list[Part]] = {}

    def tally(self, *, repeats: bool) -> Counter[Repeats]:
        """This needs the atoms of every value up to the root, and the greater values cost more."""
        needed = sum(value * value <= self.total for value in self.values)
        self.meter.forecasts.append(lambda: self.meter.seconds * needed / (len(self._atoms) + 1))
        return super().tally(repeats=repeats)

    def _atoms_of_value(self, value: int) -> Iterator[Part]:
        if value in self._atoms:
            yield from self._atoms[value]
            return
        found = []
        for share in self.shares.cuts(self.shares.whole, value, self.total // value):
            if next(self._least_atoms(share), None) is None:
                found.append(Part(value, self.shares.key(share), share))
                yield found[-1]
        self._atoms[value] = found

    def _least_atoms(self, whole: ExponentVector) -> Iterator[tuple[Part, ExponentVector]]:
        """The atoms that can be the least of several in `whole`, with what each leaves."""
        total = self.shares.value(whole)
        for value in self.values:
            self.meter.charge(CALL / 2)
            if value * value > total:
                return
            for atom in () if total % value else self._atoms_of_value(value):
                self.meter.charge(3 * CALL)
                if min(rest := minus(whole, atom.share)) >= 0 and self.shares.nonnegative(rest):
                    yield atom, rest

    def _peeled(self, taken: int, last: Part, rest: ExponentVector) -> Iterator[tuple[Part, ExponentVector | None]]:
        splits = False
        for peeled in self._least_atoms(rest):
            splits = True
            yield peeled
        if not splits:
            yield Part(self.shares.value(rest), self.shares.key(rest), rest), None
