"""`Roll`: the questions about a multiset of faces, each as a fold. A `Pool` has quicker ways to most of them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from symdice.budget import require, rough
from symdice.die import Die
from symdice.die.algebra import plus, times
from symdice.die.core import as_test, part_of, wrap
from symdice.die.mixtures import mix
from symdice.errors import SymdiceError
from symdice.pools.folding import fold
from symdice.pools.sources import Source, all_faces, multisets
from symdice.series.scalars import brief, whole


def places(positions: Sequence[Any], size: int) -> list[range]:
    """Positions, slices and lists of them, as ranges of places from 0."""
    found = []
    for position in positions:
        if isinstance(position, slice):
            found.append(range(size)[position])
        elif isinstance(position, (range, list, tuple)):
            found += places(position, size)
        elif -size <= (index := whole(position, "a position", None)) < size:
            found.append(range(index % size, index % size + 1))
        else:
            known = f"0 to {size - 1}, or -1 to -{size} from the top" if size else "none"
            raise SymdiceError(f"position {index} is out of range: the positions of {size} dice are {known}")
    return found


def joined(spans: Sequence[range]) -> list[range]:
    """The same places, with neighbours in one range."""
    found: list[range] = []
    for span in sorted((span if span.step > 0 else span[::-1] for span in spans), key=lambda span: span.start):
        if found and found[-1].stop == span.start and found[-1].step == span.step == 1:
            span = range(found.pop().start, span.stop)
        found.append(span)
    return found


def straight_step(state: tuple[int, int, Any], face: Any, present: Any) -> tuple[int, int, Any]:
    """The state is the longest straight so far, the current one, and the face that would continue it."""
    best, run, wanted = state
    if not present:
        return best, 0, None
    run = run + 1 if face == wanted else 1
    return max(best, run), run, face + 1


class Roll:
    """A random multiset of faces."""

    def __add__(self, other: Any) -> "Roll":
        raise TypeError("this is a set of dice, not a number; first ask for .sum(), .highest(k) or .count(test)")

    __radd__ = __sub__ = __rmatmul__ = __lt__ = __le__ = __gt__ = __ge__ = __add__

    def _parts(self) -> list[list[Source]]:
        """The independent pools from which the multiset is made."""
        raise NotImplementedError

    def _count(self, counts: Sequence[int]) -> int:
        """How often a face is in the multiset, given how often it shows in each part."""
        return counts[0]

    def _faces(self, purpose: str = "", *, whole_numbers: bool = False) -> list[Any]:
        table = all_faces([source for part in self._parts() for source in part])
        if whole_numbers and not (table.numeric and table.whole()):
            raise TypeError(f"{purpose} needs faces that are whole numbers")
        return list(table.ordered if purpose else table.listed())

    def fold(self, step: Callable[..., Any], start: Any, *others: "Roll", descending: bool = False) -> Die:
        """The final state after `step(state, face, count)` for every face in ascending order, with count 0 too.

        With other pools, `step` gets one count for each. States that are equal merge, so keep them small.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 3).fold(lambda total, face, count: total + face * count, 0) == 3 @ d(6)
        True
        """
        rolls = [self, *others]
        if not all(isinstance(roll, Roll) for roll in others) or not callable(step):
            raise TypeError("fold takes a function, a starting state and then any other pools")
        parts = [roll._parts() for roll in rolls]
        pools = [part for own in parts for part in own]

        def joined(state: Any, face: Any, *counts: int) -> Any:
            remaining = iter(counts)
            return step(state, face, *(roll._count([next(remaining) for _ in own]) for roll, own in zip(rolls, parts)))

        faces = list(all_faces([source for pool in pools for source in pool]).listed())
        pools = [[source.in_order(faces) for source in pool] for pool in pools]  # matters where faces have no order
        states = fold(pools, faces, step if len(pools) == len(rolls) else joined, start, descending)
        return wrap(mix((part_of(state), weight) for state, weight in states.items()))

    def map(self, function: Callable[[tuple[Any, ...]], Any]) -> Die:
        """A function of the whole roll, given as an ascending tuple. It may return a die.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 3).map(lambda roll: roll[-1] - roll[0]).mean()
        Fraction(35, 12)
        """
        sources = [source for part in self._parts() for source in part]
        size, faces = sum(source.size for source in sources), len(self._faces())
        rolls = min(multisets(faces, size), math.prod(source.hands() for source in sources))
        advice = "fold handles large pools, one face at a time"
        require(
            "going through every sorted roll", rolls * (4e-6 + faces * 1e-6), rolls * (600 + 20 * rough(size)), advice
        )
        return self.fold(lambda roll, face, count: roll + (face,) * count, ()).map(function)

    def sum(self) -> Die:
        """The total.

        >>> from symdice import Pool, d
        >>> Pool([d(4), d(6)]).sum()
        d(4) + d(6)
        """
        return self._ends(None, descending=False)

    def _ends(self, k: int | None, descending: bool) -> Die:
        def step(state: tuple[Any, Any], face: Any, count: int) -> tuple[Any, Any]:
            total, wanted = state
            taken = count if wanted is None else min(count, wanted)
            if taken:
                total = face if k == 1 else plus(total, times(face, taken))
            return total, wanted and wanted - taken

        self._faces("" if k is None else "keeping dice")
        return self.fold(step, (0, k), descending=descending).marginal(0)

    def highest(self, k: Any = 1) -> Die:
        """The sum of the k highest: all of them if there are fewer, and 0 if there are none.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 4).highest(3).mean()
        Fraction(15869, 1296)
        """
        return self._ends(whole(k, "the number to keep"), descending=True)

    def lowest(self, k: Any = 1) -> Die:
        """The sum of the k lowest.

        >>> from symdice import Pool, d
        >>> Pool(d(20), 2).lowest().mean()
        Fraction(287, 40)
        """
        return self._ends(whole(k, "the number to keep"), descending=False)

    def keep(self, *positions: Any) -> Die:
        """The sum at these positions or slices of the ascending roll; negative ones count from the top.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 4).keep(1, 2).pmf(7), Pool(d(6), 4).keep(0, -1).pmf(7)
        (Fraction(35, 216), Fraction(71, 216))
        """
        self._faces("keeping dice")

        def kept(roll: tuple[Any, ...]) -> Any:
            chosen = [roll[place] for span in places(positions, len(roll)) for place in span]
            total = chosen.pop() if chosen else 0
            for face in chosen:
                total = plus(total, face)
            return total

        return self.map(kept)

    def count(self, condition: Any) -> Die:
        """How many pass a test, or show one of some faces.

        >>> from symdice import P, Pool, d
        >>> P(Pool(d(6), 10).count(lambda face: face >= 5) >= 3)
        Fraction(13795, 19683)
        """
        passes = as_test(condition, "count")
        return self.fold(lambda total, face, count: total + count if count and passes(face) else total, 0)

    def largest_set(self) -> Die:
        """The most that show the same face.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 5).largest_set().pmf(5)
        Fraction(1, 1296)
        """
        return self.fold(lambda most, face, count: max(most, count), 0)

    def shape(self) -> Die:
        """The sizes of the matching sets, largest first.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 5).shape().pmf((3, 2))
        Fraction(25, 648)
        """
        return self.fold(
            lambda sizes, face, count: tuple(sorted((*sizes, count), reverse=True)) if count else sizes, ()
        )

    def distinct(self) -> Die:
        """How many different faces show.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 6).distinct().pmf(6)
        Fraction(5, 324)
        """
        return self._by_presence(lambda seen, face, present: (seen[0] + bool(present),), (0,))

    def longest_straight(self) -> Die:
        """The length of the longest run of consecutive values.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 5).longest_straight().pmf(4)
        Fraction(10, 81)
        """
        self._faces("a straight", whole_numbers=True)
        return self._by_presence(straight_step, (0, 0, None))

    def _by_presence(self, step: Callable[[Any, Any, Any], Any], start: tuple[Any, ...]) -> Die:
        """A fold that only asks whether a count is 0. The state's first item is the result: a number of faces."""
        return self.fold(step, start).marginal(0)

    def cancel(self, other: "Roll") -> "Roll":
        """What is left when each die of the other pool removes one of the same face.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 2).cancel(Pool(d(6), 2)).count(range(1, 7)).pmf(0)
        Fraction(11, 216)
        """
        if not isinstance(other, Roll):
            raise TypeError(f"cancel takes another pool, not {brief(other)}")
        return _Survivors(self, other)

    def versus(self, other: "Roll") -> Die:
        """(wins, ties, losses) when both pools are sorted and paired from the highest down, as in Risk.

        >>> from symdice import Pool, d
        >>> Pool(d(6), 3).versus(Pool(d(6), 2)).pmf((2, 0, 0))
        Fraction(1445, 3888)
        """

        def step(state: tuple[int, int, int, int], face: Any, ours: int, theirs: int) -> tuple[int, int, int, int]:
            wins, ties, losses, lead = state  # lead: our dice so far less theirs
            won, lost = min(max(lead, 0), theirs), min(max(-lead, 0), ours)
            return wins + won, ties + min(ours - lost, theirs - won), losses + lost, lead + ours - theirs

        self.cancel(other)._faces("pairing dice")
        return self.fold(step, (0, 0, 0, 0), other, descending=True).map(lambda state: state[:3])


class _Survivors(Roll):
    def __init__(self, own: Roll, other: Roll) -> None:
        self._own, self._other = own, other
        self._split = len(own._parts())

    def _parts(self) -> list[list[Source]]:
        return [*self._own._parts(), *self._other._parts()]

    def _count(self, counts: Sequence[int]) -> int:
        return max(0, self._own._count(counts[: self._split]) - self._other._count(counts[self._split :]))

    def __repr__(self) -> str:
        return f"{self._own!r}.cancel({self._other!r})"
