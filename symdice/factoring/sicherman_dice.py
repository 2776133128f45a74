"""Sicherman dice, and all other fair dice that can be relabelled to have a given total.

A die's polynomial has one term xᵏ for each face with the label k. The polynomials of the dice multiply to that of their
total, the *target*. So each is a constant, times a power of x, times a divisor of the target's polynomial. Its
coefficients count faces, so none is negative and they add up to the number of faces, which fixes the constant (Gallian
and Rusin, "Cyclotomic polynomials and nonstandard dice", 1979).

The sets of divisors come from `nonnegative_factorizations`, or from `mixed_radix` if the target is uniform. This module
chooses the powers of x, and makes the dice. To multiply a die's polynomial by x *raises* each of its labels by 1.
"""

import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import SupportsInt, cast

from symdice import display
from symdice.algebra.polynomials.irreducible_factors import irreducibles
from symdice.algebra.polynomials.product import Pairs, Product, one_minus
from symdice.algebra.rational.power_series import PowerSeries
from symdice.arguments import integer_argument
from symdice.budget import require, require_entries
from symdice.costs import CALL, ENTRY_BYTES, capped, multiplication
from symdice.die import Die, d
from symdice.engine import FiniteLaw, WeightTable, die_of
from symdice.errors import TooLarge
from symdice.factoring.factors import face_counts, polynomial_of
from symdice.factoring.mixed_radix import RunIntoAtoms, RunIntoSizes, is_run
from symdice.factoring.nonnegative_factorizations import IntoAtoms, IntoSizes, Repeats, Splits
from symdice.factoring.tree_size import SearchMeter

# The shares of the limit on time after which a search is refused if it has no prospect of ending.
_PATIENCE_FOR_ALL, _PATIENCE_FOR_NEXT = 1 / 120, 1 / 15


def shifts(total: int, rooms: Sequence[int], kinds: Sequence[object]) -> Iterator[tuple[int, ...]]:
    """Yield the tuples that add up to `total`, with entry i from 0 to rooms[i]. Each entry raises one die's labels.

    Two dice with equal entries in `kinds` are interchangeable, and must have equal entries in `rooms`. Their entries
    in a tuple ascend, so that no set of dice comes twice.
    """
    if len(rooms) == 1 or total == 0:
        if 0 <= total <= rooms[0]:
            yield total, *[0] * (len(rooms) - 1)
        return
    for_its_kind = total - sum(room for room, kind in zip(rooms, kinds) if kind != kinds[-1])
    least = max(0, -(-for_its_kind // kinds.count(kinds[-1])))
    for last in range(least, min(total, rooms[-1]) + 1):
        earlier = [min(room, last) if kind == kinds[-1] else room for room, kind in zip(rooms[:-1], kinds)]
        yield from ((*before, last) for before in shifts(total - last, earlier, kinds[:-1]))


def _shift_count(total: int, repeats: Repeats) -> int:
    """Count the tuples that `shifts` yields if no entry has an upper bound. `repeats` counts the dice of each kind.

    The entries for n interchangeable dice are a partition into at most n parts, with the generating function
    1/((1 − x)·…·(1 − xⁿ)). The count is the coefficient of x^total in the product of these over the kinds.
    """
    if total <= 0 or max(repeats) == 1:
        return math.comb(total + len(repeats) - 1, total) if total >= 0 else 0
    series = PowerSeries.of_factors([], [one_minus(k).pairs for n in repeats for k in range(1, n + 1)])
    return int(cast(SupportsInt, series[total]))


def _shift_count_seconds(total: int, repeats: Repeats) -> float:
    """Estimate the seconds that `_shift_count` takes: a few products of polynomials for each bit of `total`."""
    if total <= 0 or max(repeats) == 1:
        return CALL
    length, halvings = min(total, sum(n * (n + 1) // 2 for n in repeats)), total.bit_length()
    return halvings * (30 * CALL + 2 * multiplication(capped(length * sum(repeats) * halvings)))


def in_given_order(counts: Sequence[int], dice: Sequence[Die]) -> tuple[Die, ...]:
    """Put dice that come by ascending number of faces in the order of the numbers of faces in `counts`."""
    positions = sorted(range(len(counts)), key=counts.__getitem__)
    return tuple(die for _, die in sorted(zip(positions, dice), key=lambda pair: pair[0]))


class Factorizations(Iterator[tuple[Die, ...]]):
    """The sets of dice with a given total: an iterator that can also `count()` them."""

    def __init__(self, target: Die, faces: Iterable[int] | None, lowest: int | None) -> None:
        self._low, self._step, product = polynomial_of(target)
        self._product = Product(product.powers.items())
        self._counts = None if faces is None else face_counts(faces)
        self._sizes = sorted(self._counts or [])
        self._bounded = faces is not None or lowest is not None
        self._lowest = int(faces is not None) if lowest is None else integer_argument(lowest, "lowest", None)
        self._meter = SearchMeter("this search", _PATIENCE_FOR_NEXT)
        self._splits = self._splitter(self._meter)
        self._sets = self._listed()
        self._refusal: TooLarge | None = None
        self._length: int | None = None

    def _spare(self, dice: int) -> int:
        """Return the target's least outcome, minus the least total of so many dice that each start at `_lowest`.

        `_lowest` is the least label allowed, and the dice must be raised by this difference between them. For the
        target 2d6 + 3 and two dice with labels from 1, it is 5 − 2 = 3. If it is negative, there are no such dice.
        """
        return self._low - self._lowest * dice

    def _splitter(self, meter: SearchMeter) -> Splits | None:
        """Choose the method that finds the sets of divisors. Return None where there is plainly no set."""
        product, sizes = self._product, self._sizes
        if not sizes:
            return RunIntoAtoms(product.degree + 1) if is_run(product) else IntoAtoms(irreducibles(product), meter)
        require("this many dice", len(sizes) ** 2 * CALL / 10)
        rolls = math.prod(sizes)
        if self._spare(len(sizes)) < 0 or product.bits > rolls.bit_length() + 1 or rolls % product.total():
            return None
        if is_run(product):
            return RunIntoSizes(product.degree + 1, sizes)
        return IntoSizes(irreducibles(product), sizes, meter)

    def _shifts(self, parts: list[Pairs]) -> Iterable[tuple[int, ...]]:
        """Give each way to raise the dice of these divisors so that their total starts where the target does.

        If no numbers of faces were given, only the first die is raised.
        """
        spare = self._spare(len(parts))
        if not self._sizes:
            return [] if self._bounded and spare < 0 else [(spare, *[0] * (len(parts) - 1))]
        require("this many dice", bool(spare) * len(parts) ** 3 * 2 * CALL)
        return shifts(spare, [spare] * len(parts), list(zip(self._sizes, parts)))

    def _listed(self) -> Iterator[tuple[Die, ...]]:
        """Yield the sets of dice: each set of divisors, with each way to raise its labels."""
        for parts in self._splits.listed() if self._splits else ():
            self._meter.charge((10 * len(parts) + sum(map(len, parts)) / 10) * CALL)
            values = [sum(map(operator.itemgetter(1), pairs)) for pairs in parts]
            if not self._sizes:
                parts.sort(key=lambda pairs: (sum(c for _, c in pairs), _order(dict(pairs))))
            for raised in self._shifts(parts):
                dice = []
                for size, value, pairs, shift in zip(self._sizes or values, values, parts, raised):
                    scale, first = size // value, self._lowest + shift
                    dice.append((size, {first + self._step * k: c * scale for k, c in pairs}))
                if self._sizes:
                    dice.sort(key=lambda die: (die[0], _order(die[1])))
                made = [die_of(FiniteLaw(WeightTable(weights, ascending_numbers=True))) for _, weights in dice]
                yield in_given_order(self._counts or values, made)

    def __next__(self) -> tuple[Die, ...]:
        if self._refusal:  # a search that was cut short must not pass for a finished one
            raise self._refusal
        self._meter.restart("the search for another set", _PATIENCE_FOR_NEXT)
        try:
            return next(self._sets)
        except TooLarge as refusal:
            self._refusal = refusal
            raise

    def count(self) -> int:
        """How many sets there are in all, also those already taken. It takes none.

        >>> factorizations(d(30**4) - 1, faces=(30, 30, 30, 30), lowest=0).count()
        6891361
        """
        return self._count(self._splitter(SearchMeter("this count", _PATIENCE_FOR_ALL)))

    def _count(self, splits: Splits | None) -> int:
        """Count the sets of dice: for each set of divisors in `splits`, the ways to raise its labels.

        That number depends only on how often each divisor repeats in the set, so the sets are tallied by that.
        """
        if splits is None:
            return 0
        if not self._sizes:
            tally = splits.tally(repeats=False)
            return sum(n for parts, n in tally.items() if not self._bounded or self._spare(len(parts)) >= 0)
        spare = self._spare(len(self._sizes))
        tally = splits.tally(repeats=spare > 0)
        require("this count", sum(_shift_count_seconds(spare, repeats) for repeats in tally))
        return sum(n * _shift_count(spare, repeats) for repeats, n in tally.items())

    def __length_hint__(self) -> int:
        """Count the sets, and refuse if a list of them would be too long. `list` calls this first.

        The count shares its search for divisors with the iterator, so the listing does not search again.
        """
        if self._length is None:
            self._meter.restart("this list", _PATIENCE_FOR_ALL)
            self._length = self._count(self._splits)
        sizes = [capped(min(size, self._product.degree + 1)) for size in self._sizes]
        sizes = sizes or [3] * math.ceil(self._product.bits / 2)  # a guess at dice that split no further
        dice, labels = capped(self._length) * max(len(sizes), 1), capped(self._length) * sum(sizes)
        advice = "`factorizations` can count the sets, or yield them one by one"
        require("this list", (labels / 2 + 30 * dice) * CALL, labels * 50 + dice * 4 * ENTRY_BYTES, advice)
        return self._length


def factorizations(target: Die, faces: Iterable[int] | None = None, lowest: int | None = None) -> Factorizations:
    """Every set of fair dice whose total is `target`: with these numbers of faces, or else that split no further.

    Each unordered set comes once, as soon as it is found, and `.count()` tells how many there are. With `faces`, the
    labels are whole numbers from `lowest` up, by default from 1. Without, every die but the first starts at `lowest`,
    by default at 0.

    >>> sorted([die.faces() for die in pair] for pair in factorizations(2 @ d(6), faces=(4, 9)))
    [[(1, 2, 2, 3), (1, 3, 3, 5, 5, 5, 7, 7, 9)], [(1, 2, 4, 5), (1, 2, 3, 3, 4, 5, 5, 6, 7)], [(1, 4, 4, 7), (1, 2, 2, 3, 3, 3, 4, 4, 5)]]
    >>> [[die.faces() for die in dice] for dice in factorizations(d(6))]
    [[(1, 2), (0, 2, 4)], [(1, 4), (0, 1, 2)]]
    """  # noqa: E501
    return Factorizations(target, faces, lowest)


def _order(weights: Mapping[int, int]) -> list[int]:
    """Return a key that sorts dice as their lists of faces would: each label, followed by minus its count."""
    return list(chain.from_iterable(zip(weights, map(operator.neg, weights.values()))))


def sicherman(faces: int, dice: int = 2, *, progress: bool = False) -> list[tuple[Die, ...]]:
    """Every set of dice with positive labels whose total is that of the standard set, which is among them. Sorted.

    >>> [[die.faces() for die in pair] for pair in sicherman(6)]
    [[(1, 2, 2, 3, 3, 4), (1, 3, 4, 5, 6, 8)], [(1, 2, 3, 4, 5, 6), (1, 2, 3, 4, 5, 6)]]
    """
    faces, dice = integer_argument(faces, "the number of faces", 1), integer_argument(dice, "the number of dice", 1)
    require_entries("this many dice", dice)
    sets = factorizations(dice @ d(faces), [faces] * dice)
    found = display.progress(sets, "sets", operator.length_hint(sets), shown=progress)
    return sorted(found, key=lambda solution: [_order(cast(dict[int, int], die.counts())) for die in solution])
