"""Waiting for faces in a row. The state of the chain is which beginnings of each pattern the last rolls match."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import length_hint
from typing import Any

from symdice.budget import require
from symdice.chains.chain import Chain
from symdice.die import Die
from symdice.die.core import as_test, cut_down
from symdice.die.uniform import Uniform
from symdice.errors import SymdiceError
from symdice.series.scalars import brief, exact, is_sympy, whole


def _tests(die: Die, pattern: Any) -> list[Any]:
    """A list is a sequence; an item is an outcome, a set or range of outcomes, or a test."""
    outcomes = die._law.table().weights
    is_sequence = isinstance(pattern, Iterable) and not isinstance(pattern, (set, frozenset))
    if isinstance(pattern, (str, tuple)) and pattern in outcomes:
        is_sequence = False
    tests = []
    for item in pattern if is_sequence else [pattern]:
        tests.append(as_test([item] if isinstance(item, tuple) else item, "a pattern"))
        if not any(map(tests[-1], outcomes)):
            raise SymdiceError(f"the die cannot show {brief(item)}, so the wait would never end")
    if not tests:
        raise SymdiceError("a pattern needs at least one face")
    require("a pattern of this length", len(tests) ** 2 * 1e-6)
    return tests


def _faces_named(pattern: Any, die: Die) -> set[Any]:
    if callable(pattern):
        die._law.refuse_table()
    if isinstance(pattern, Iterable) and not isinstance(pattern, str):
        require("a pattern of this length", length_hint(pattern) ** 2 * 1e-6)
        return set().union(*(_faces_named(item, die) for item in pattern))
    return {exact(pattern)}


class _Matcher:
    """Each place of each pattern is a bit, set while the last rolls match the pattern up to there."""

    def __init__(self, die: Die, patterns: Iterable[Any]) -> None:
        if not isinstance(die, Die):
            raise TypeError(f"expected a die, not {brief(die)}")
        if not die._law.finite:
            die = cut_down(die, _faces_named(patterns, die))
        tests: list[Any] = []
        self.firsts, self.lasts = 0, []
        for pattern in patterns:
            self.firsts |= 1 << len(tests)
            tests += _tests(die, pattern)
            self.lasts.append(1 << len(tests) - 1)
        self.fits = die.map(lambda face: sum(bool(test(face)) << place for place, test in enumerate(tests)))

    def step(self, matched: int) -> Die:
        return self.fits.map(lambda fit: (matched << 1 | self.firsts) & fit)


def wait(die: Die, pattern: Any, times: int = 1, *, overlap: bool = True) -> Die:
    """The number of rolls until the pattern has shown `times` times. Occurrences may share rolls unless told not to.

    A pattern is a list of faces; in place of a face there may be a set of faces or a test.

    >>> from symdice import d
    >>> wait(d(6), [1, 1]).mean(), wait(d(6), [1, 2]).mean(), wait(d(6), 6, times=3).mean()
    (Fraction(42, 1), Fraction(36, 1), Fraction(18, 1))
    """
    later: Any = (times if is_sympy(exact(times)) else whole(times, "times", 1)) - 1
    if isinstance(die, Die) and die._law.symbolic and isinstance(die._law, Uniform):
        die = _with_named_faces(die._law.faces, pattern)
    matcher = _Matcher(die, [pattern])
    [last] = matcher.lasts

    def until_a_match(start: Any) -> Chain:
        return Chain(start, lambda matched: None if matched & last else matcher.step(matched))

    first = until_a_match(0)
    if later == 0 or not overlap:
        return first.duration() if later == 0 else (later + 1) @ first.duration()
    endings = first.final()._law.table().weights
    if len(endings) == 1:
        again = until_a_match(matcher.step(next(iter(endings)) ^ last)).duration() + 1
        return first.duration() + again.__rmatmul__(later)

    if is_sympy(later):
        raise SymdiceError("overlapping occurrences of this pattern have no formula in times; put in a number")

    def counting(state: tuple[int, int]) -> Die | None:
        matched, seen = state
        return None if seen > later else matcher.step(matched).map(lambda new: (new & ~last, seen + bool(new & last)))

    return Chain((0, 0), counting).duration()


def _with_named_faces(count: Any, pattern: Any) -> Die:
    """A die with `count` faces, cut down to those in the pattern, which it is taken to have, and one for the rest."""
    faces = set(pattern) if isinstance(pattern, Iterable) else {pattern}
    if any(callable(face) or isinstance(face, Iterable) for face in faces):
        raise SymdiceError("with a symbolic number of faces, a pattern must list single faces")
    return Die({**dict.fromkeys(faces, 1 / count), None: 1 - len(faces) / count})


def race(die: Die, patterns: Mapping[Any, Any] | Iterable[Any]) -> Chain:
    """The chain that rolls until one of the patterns shows. It ends in that pattern's name, or its index in a list.

    Patterns completed by the same roll end it in the tuple of their names.

    >>> from symdice import d
    >>> contest = race(2 @ d(6), {"twelve": [12], "sevens": [7, 7]})
    >>> contest.final().pmf("twelve"), contest.duration().mean()
    (Fraction(7, 13), Fraction(252, 13))
    """
    named = dict(patterns if isinstance(patterns, Mapping) else enumerate(patterns))
    if not named:
        raise SymdiceError("a race needs at least one pattern")
    matcher = _Matcher(die, named.values())

    def state(matched: int) -> Any:
        winners = tuple(name for name, last in zip(named, matcher.lasts) if matched & last)
        return _Racing(matched) if not winners else winners if len(winners) > 1 else winners[0]

    return Chain(_Racing(0), lambda now: matcher.step(now.matched).map(state) if isinstance(now, _Racing) else None)


@dataclass(frozen=True)
class _Racing:
    matched: int
