"""Strings and walks: decodings, walks in a graph, and playlists."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import pairwise
from typing import Protocol, TypeAlias, cast, overload

from symdice.algebra.polynomials.expand import balanced
from symdice.algebra.scalars import Integer, Outcome, quick_integer
from symdice.arguments import brief, integer_argument
from symdice.budget import require
from symdice.costs import CALL, STEP, capped
from symdice.counting.families import Family, Ways, asked, family_of, is_size, modulus_of, reduced
from symdice.counting.rounds import Walks
from symdice.errors import SymdiceError
from symdice.typing import Count, Face


class NetworkxGraph(Protocol):
    @property
    def adj(self) -> object: ...


Graph: TypeAlias = Mapping[Face, Iterable[Outcome]] | NetworkxGraph
_Matrix: TypeAlias = list[Integer]  # two by two, row by row

_DIGITS = {**{digit: digit for digit in "0123456789"}, "*": "123456789"}
_ALONE = {sign: sum(digit != "0" for digit in digits) for sign, digits in _DIGITS.items()}
_AS_A_PAIR = {
    (a, b): sum(10 <= int(x + y) <= 26 for x in _DIGITS[a] for y in _DIGITS[b]) for a in _DIGITS for b in _DIGITS
}
_STRETCH = 400  # signs multiplied out one by one
_KEYPAD = dict(zip("1234567890", [*(divmod(index, 3) for index in range(9)), (3, 1)]))


def decodings(digits: str, mod: int | None = None) -> int:
    """The ways to read digits as numbers from 1 to 26, where `*` is any digit from 1 to 9. Spaces are ignored.

    >>> decodings("226"), decodings("06"), decodings("1*")
    (3, 0, 18)
    """
    if not isinstance(digits, str):
        raise TypeError(f"the digits must be a string, which keeps leading zeros, not {brief(digits)}")
    if stray := re.search(r"[^0-9*\s]", digits):
        raise SymdiceError(f"character {stray.start() + 1} is {stray[0]!r}, which is neither a digit nor *")
    text, modulus = "".join(digits.split()), modulus_of(mod)
    require("these decodings", len(text) * CALL)
    padded = "0" + text
    matrices = [_stretch(padded[start : start + _STRETCH + 1]) for start in range(0, len(padded), _STRETCH)]
    return reduced(balanced(matrices, partial(_one_after_another, modulus))[0], mod)


def _stretch(signs: str) -> _Matrix:
    """The linear map that the signs after the first make of (ways, ways before the last sign)."""
    a, b, c, d = 1, 0, 0, 1
    for pair in pairwise(signs):
        one, two = _ALONE[pair[1]], _AS_A_PAIR[pair]
        a, b, c, d = one * a + two * c, one * b + two * d, a, b
    return list(map(quick_integer, (a, b, c, d)))


def _one_after_another(modulus: int | None, first: _Matrix, then: _Matrix) -> _Matrix:
    product = [then[row] * first[column] + then[row + 1] * first[column + 2] for row in (0, 2) for column in (0, 1)]
    return product if modulus is None else [entry % modulus for entry in product]


def _successors(graph: object) -> dict[Outcome, Mapping[Outcome, int]]:
    """The number of edges from each node to each other."""
    if hasattr(graph, "adj") and hasattr(graph, "number_of_edges"):
        return {node: {other: graph.number_of_edges(node, other) for other in graph.adj[node]} for node in graph.adj}
    if not isinstance(graph, Mapping) or not all(isinstance(others, Iterable) for others in graph.values()):
        raise TypeError(f"a graph maps each node to a list of its successors, unlike {brief(graph)}")
    edges: dict[Outcome, Mapping[Outcome, int]] = {
        node: {other: integer_argument(n, "a number of edges") for other, n in Counter[Outcome](others).items()}
        for node, others in graph.items()
    }
    return {node: {} for others in edges.values() for node in others} | edges


@overload
def walks(graph: Graph, steps: None = None, start: Outcome = None, end: Outcome = None) -> Family: ...
@overload
def walks(graph: Graph, steps: Count, start: Outcome = None, end: Outcome = None, mod: int | None = None) -> Ways: ...
def walks(
    graph: Graph, steps: Count | None = None, start: Outcome = None, end: Outcome = None, mod: int | None = None
) -> Ways | Family:
    """The walks of this many steps, from `start` and to `end` or from and to anywhere.

    The graph maps each node to its successors (or to a dict of numbers of edges), or is a networkx graph.

    >>> walks({0: [1], 1: [0, 1]}, 10, start=0)
    89
    """
    edges = _successors(graph)
    for node in (start, end):
        if node is not None and node not in edges:
            raise SymdiceError(f"the graph has no node {brief(node)}")
    starts = dict.fromkeys(edges if start is None else [start], 1)
    return Walks(starts, [edges.__getitem__], end).count(steps, mod)


@overload
def knight_dialer(length: None = None) -> Family: ...
@overload
def knight_dialer(length: Count, mod: int | None = None) -> Ways: ...
def knight_dialer(length: Count | None = None, mod: int | None = None) -> Ways | Family:
    """The numbers of this many digits that a chess knight can dial on a telephone keypad.

    >>> knight_dialer(3131, mod=10**9 + 7)
    136006598
    """
    jumps = {a: [b for b, q in _KEYPAD.items() if abs((p[0] - q[0]) * (p[1] - q[1])) == 2] for a, p in _KEYPAD.items()}
    return walks({"start": list(_KEYPAD), **jumps}, cast(Count, length), start="start", mod=mod)


@overload
def playlists(songs: int, length: None = None, gap: int = 0) -> Family: ...
@overload
def playlists(songs: int, length: Count, gap: int = 0, mod: int | None = None) -> Ways: ...
def playlists(songs: int, length: Count | None = None, gap: int = 0, mod: int | None = None) -> Ways | Family:
    """The playlists that have every song, where a song returns only after at least `gap` others.

    While j songs have been played there are j − gap to repeat, which gives songs!·x^songs / ∏ (1 − (j − gap)·x).

    >>> playlists(2, 3, gap=0), playlists(2, 3, gap=1)
    (6, 2)
    """
    songs, gap = integer_argument(songs, "the number of songs"), integer_argument(gap, "the gap")
    played = integer_argument(length, "the length") if is_size(length) else None
    if played is not None and played < songs:
        return reduced(0, mod)
    require("this many songs", capped(songs) ** 2 * STEP / 1000 + capped(songs) * 10 * CALL)
    orders, repeats = math.factorial(songs), [[(0, 1), (1, -choices)] for choices in range(1, songs - gap + 1)]
    if played is not None:  # without the leading power of x, the denominator can be cut shorter
        return family_of([[(0, orders)]], repeats)(played - songs, mod)
    return asked(family_of([[(songs, orders)]], repeats), length, mod)
