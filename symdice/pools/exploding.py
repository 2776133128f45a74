"""Explosions that add dice to the pool.

Each of n dice ends in one die that did not explode, so the pool is n such dice and a negative binomial number of
extras. For the k best or worst only the k most extreme extras matter, and going through the faces from that end, each
face's count is again negative binomial. With a limit, or a penalty, the pool is a mixture of such pools.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, NoReturn

from symdice.budget import require, rough
from symdice.die import Die, joint
from symdice.die.algebra import repeat
from symdice.die.core import as_test, wrap
from symdice.die.law import Law
from symdice.die.mixtures import mix
from symdice.die.rerolling import Test, split
from symdice.die.table import Table
from symdice.die.unbounded import failures
from symdice.errors import SymdiceError
from symdice.pools.pool import Pool
from symdice.pools.rolls import Roll
from symdice.pools.sources import multisets
from symdice.series.scalars import whole


class Extras(NamedTuple):
    """The dice that explode while `chains` dice are rolled until they stop, which has weight `stop` each time."""

    weights: dict[Any, int]
    stop: int
    chains: int

    def total(self, score: Test) -> Die:
        going = sum(self.weights.values())
        return wrap(repeat(self.chains, failures(Fraction(going, going + self.stop)))) @ Die(self.weights).map(score)

    def extreme(self, k: int, top: bool) -> Die:
        """The die of tuples of the k highest or lowest."""
        require(
            "keeping among exploding dice",
            multisets(len(self.weights) + 1, k) * (3e-4 * (1 + rough(k) / 30) + (rough(self.chains) / 3e4) ** 2),
        )
        found: dict[tuple[Any, ...], Any] = {(): Fraction(1)}
        seen = self.stop
        for face in sorted(self.weights, reverse=top):
            seen += self.weights[face]
            chance, before, found = Fraction(self.weights[face], seen), found, {}
            for faces, weight in before.items():
                stops, rest = self.chains + len(faces), weight
                for count in range(k - len(faces)):
                    share = weight * math.comb(stops + count - 1, count) * chance**count * (1 - chance) ** stops
                    found[faces + (face,) * count], rest = share, rest - share
                found[faces + (face,) * (k - len(faces))] = rest
        return Die(found)


class Case(NamedTuple):
    weight: Any
    pool: Pool
    extras: list[Extras]


def _pool(*groups: tuple[dict[Any, int], int]) -> Pool:
    return Pool()._fill([(Table(weights), count) for weights, count in groups if count], [])


def _cases(
    table: Table, n: int, on: Test | None, most: int | None, once: bool, penetrate: bool, added: Table
) -> list[Case]:
    again, last = split(table, on)
    going, stop = sum(again.values()), sum(last.values())
    p = Fraction(going, table.total)
    if not going:
        return [Case(1, _pool((last, n)), [])]
    added_again, added_last = split(added, on)
    if not added_last and most is None and not once:
        raise SymdiceError("every face explodes, so the rolling would never end; give most=")

    def exactly(exploding: int, rolled: int) -> Fraction:
        return math.comb(rolled, exploding) * p**exploding * (1 - p) ** (rolled - exploding)

    if most is None and not (once or penetrate) and added.weights == table.weights:
        return [Case(1, _pool((last, n)), [Extras(again, stop, n)])]
    require("these explosions", rough(n + (most or 0)) ** 2 * 1e-4)
    if most is not None:
        ended = [Case(exactly(e, n + e - 1) * (1 - p), _pool((last, n), (again, e)), []) for e in range(most + 1)]
        rolled = n + most
        return ended + [
            Case(exactly(e, rolled), _pool((last, rolled - e), (again, e)), []) for e in range(most + 1, rolled + 1)
        ]
    later, again_later, last_later = (
        {x - 1 if penetrate else x: w for x, w in side.items()} for side in (added.weights, added_again, added_last)
    )
    return [
        Case(
            exactly(e, n),
            _pool((last, n - e), (again, e), (later if once else last_later, e)),
            [Extras(again_later, sum(added_last.values()), e)] if e and added_again and not once else [],
        )
        for e in range(n + 1)
    ]


def exploded(
    groups: list[tuple[Law, int]], on: Any, most: int | None, once: bool, penetrate: bool, added: Law | None
) -> "Exploding":
    if most is not None and (once or penetrate or added or len(groups) > 1):
        raise SymdiceError("most= works for equal dice, without once=, penetrate= or added=")
    test = None if on is None else as_test(on, "explode")
    cases = [Case(1, Pool(), [])]
    for law, count in groups:
        more = [
            case
            for case in _cases(law.table(), count, test, most, once, penetrate, (added or law).table())
            if case.weight
        ]
        require("these explosions", len(cases) * len(more) * 1e-3)
        cases = [Case(a.weight * b.weight, a.pool + b.pool, a.extras + b.extras) for a in cases for b in more]
    return Exploding(cases)


class Exploding(Roll):
    """A pool with the dice that its explosions add."""

    def __init__(self, cases: list[Case]) -> None:
        self._cases = cases

    def __repr__(self) -> str:
        return "<Pool that explodes>"

    def _mixed(self, question: Callable[[Case], Die]) -> Die:
        return wrap(mix((question(case)._law, case.weight) for case in self._cases))

    def _parts(self) -> NoReturn:
        raise SymdiceError(
            "a pool that explodes without limit answers sum, count, highest, lowest and drop(lowest=); "
            "explode(most=...) cuts it off, which opens all questions but cancel and versus"
        )

    def _finite(self, name: str, *arguments: Any, **options: Any) -> Die:
        if any(case.extras for case in self._cases):
            self._parts()
        return self._mixed(lambda case: getattr(case.pool, name)(*arguments, **options))

    def fold(self, step: Callable[..., Any], start: Any, *others: Roll, descending: bool = False) -> Die:
        return self._finite("fold", step, start, *others, descending=descending)

    def map(self, function: Callable[[tuple[Any, ...]], Any]) -> Die:
        return self._finite("map", function)

    def keep(self, *positions: Any) -> Die:
        return self._finite("keep", *positions)

    def longest_straight(self) -> Die:
        return self._finite("longest_straight")

    def sum(self, score: Test = lambda face: face) -> Die:
        """The total, of the faces or of a score for each."""
        return self._mixed(
            lambda case: sum((extras.total(score) for extras in case.extras), case.pool.each(score).sum())
        )

    def count(self, condition: Any) -> Die:
        passes = as_test(condition, "count")
        return self.sum(lambda face: int(bool(passes(face))))

    def _with_extremes(self, k: int, top: bool, ask: Callable[[Pool], Die]) -> Die:
        def question(case: Case) -> Die:
            def completed(extras: tuple[tuple[Any, ...], ...]) -> Die:
                return ask(
                    reduce(Pool.__add__, (_pool(({face: 1}, 1)) for faces in extras for face in faces), case.pool)
                )

            return joint(*(extras.extreme(k, top) for extras in case.extras)).map(completed)

        return self._mixed(question)

    def _ends(self, k: int | None, descending: bool) -> Die:
        return self._with_extremes(
            whole(k, "k"), descending, lambda pool: pool.highest(k) if descending else pool.lowest(k)
        )

    def extremes(self, k: int, top: bool) -> Die:
        """The die of the tuples of the k highest faces, or the k lowest."""

        def step(hand: tuple[Any, ...], face: Any, count: int) -> tuple[Any, ...]:
            return hand + (face,) * min(count, k - len(hand))

        return self._with_extremes(k, top, lambda pool: pool.fold(step, (), descending=top))

    def drop(self, lowest: int = 0, highest: int = 0) -> Die:
        """The sum without this many of the lowest and of the highest."""

        def question(case: Case) -> Die:
            if case.extras and (
                highest
                or lowest > case.pool._size
                or min(min(e.weights) for e in case.extras) < case.pool._faces("drop")[-1]
            ):
                self._parts()
            return sum((extras.total(lambda face: face) for extras in case.extras), case.pool.drop(lowest, highest))

        return self._mixed(question)
