"""Tilings and colourings of a strip.

A strip is filled one cell at a time, column by column. The state is its ragged front, so the transfer matrix follows
from the pieces or the colours and the width.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TypeAlias, overload

from symdice.arguments import brief, collection, flag, integer_argument, plain_name
from symdice.budget import require
from symdice.costs import CALL, capped
from symdice.counting.families import Family, Ways, is_size
from symdice.counting.grids import Cell, Cells, read_cells, read_picture
from symdice.counting.rounds import Walks
from symdice.errors import SymdiceError
from symdice.typing import Count

Pieces: TypeAlias = Iterable[str | Cells]  # one name or picture, or several pieces
_Front: TypeAlias = tuple[int, ...]

_PIECES = {
    "monomino": "#",
    "domino": "##",
    "i-tromino": "###",
    "l-tromino": "##/#.",
    "i-tetromino": "####",
    "o-tetromino": "##/##",
    "t-tetromino": "###/.#.",
    "l-tetromino": "###/#..",
    "s-tetromino": ".##/##.",
}


def _strip(width: Count, length: Count | None) -> tuple[int, Count | None, bool]:
    """Return the narrow side of a strip, its other side, and whether the two were swapped."""
    swap = is_size(length) and (
        not is_size(width) or integer_argument(length, "the length") < integer_argument(width, "the width")
    )
    narrow = integer_argument(length if swap else width, "the width")
    require("a strip this wide", capped(narrow) ** 2 * 10 * CALL)
    return narrow, width if swap else length, swap


def _shapes(piece: object) -> list[list[Cell]]:
    """The cells of a piece, or of each that goes by its name."""
    if not isinstance(piece, str):
        return [read_cells(piece, "a piece", None)]
    name = plain_name(piece).replace(" ", "-")
    named = [picture for known, picture in _PIECES.items() if name in (known, known.partition("-")[2], f"{known}es")]
    if not named and not set(piece) <= set("#.xX01/ \r\n"):
        raise SymdiceError(f"no piece is named {brief(piece)}; draw it, as in '##/#.', or use {', '.join(_PIECES)}")
    return [read_picture(picture)[2] for picture in named or [piece]]


def _transposed(cells: Iterable[Cell]) -> list[Cell]:
    return [(c, r) for r, c in cells]


def _turned(cells: Sequence[Cell]) -> Iterator[list[Cell]]:
    """Every rotation and reflection."""
    for down, right in itertools.product((1, -1), repeat=2):
        mirrored = [(down * r, right * c) for r, c in cells]
        yield from (mirrored, _transposed(mirrored))


def _anchored(cells: Sequence[Cell]) -> frozenset[Cell]:
    """Move a shape so that its first cell, column by column, is at (0, 0)."""
    if not cells:
        raise SymdiceError("a piece needs at least one cell")
    left, top = min(_transposed(cells))
    return frozenset((r - top, c - left) for r, c in cells)


def _masks(shapes: Iterable[frozenset[Cell]], row: int, rows: int) -> list[int]:
    """The shapes that fit when anchored in this row. Bit i stands for the cell i steps on."""
    fitting = (shape for shape in shapes if all(0 <= row + r < rows for r, _ in shape))
    return [sum(1 << c * rows + r for r, c in shape) for shape in fitting]


def _cover(masks: Sequence[int], front: int) -> dict[int, int]:
    """The fronts once the next cell is covered."""
    return {front >> 1: 1} if front & 1 else {(front | mask) >> 1: 1 for mask in masks if not front & mask}


@overload
def tilings(width: int, length: None = None, pieces: Pieces = "domino", *, turn: bool = True) -> Family: ...
@overload
def tilings(
    width: Count, length: Count, pieces: Pieces = "domino", *, turn: bool = True, mod: int | None = None
) -> Ways: ...
def tilings(
    width: Count, length: Count | None = None, pieces: Pieces = "domino", *, turn: bool = True, mod: int | None = None
) -> Ways | Family:
    """The ways to cover a strip of `width` rows. Pieces may be rotated and reflected, unless `turn` is false.

    A piece is a name ("domino", "L-tromino", "tromino" for both), a picture ("##/#.") or a list of (row, column).

    >>> tilings(2, 3, pieces=["domino", "L-tromino"]), tilings(8, 8)
    (5, 12988816)
    """
    rows, columns, swapped = _strip(width, length)
    listed = [pieces] if isinstance(pieces, str) else collection(pieces, "pieces must be a name or a list of pieces")
    shapes = [_transposed(shape) if swapped else shape for piece in listed for shape in _shapes(piece)]
    if flag(turn, "turn"):
        shapes = [turned for shape in shapes for turned in _turned(shape)]
    anchored = set(map(_anchored, shapes))
    longest = max((c for shape in anchored for _, c in shape), default=0)
    require("pieces this long", capped(longest) * rows * 1000 * CALL)
    stages = [partial(_cover, _masks(anchored, row, rows)) for row in range(rows)]
    return Walks({0: 1}, stages, end=0).count(columns, mod)


class _Painter:
    """The ways to colour the next cell in one row. Each column meets the same fronts, so they are remembered.

    Only which cells of a front are alike matters, so colours are numbered as they appear; 0 is a cell not yet there.
    """

    def __init__(self, row: int, colors: int) -> None:
        self.row, self.colors = row, colors
        self.known: dict[_Front, dict[_Front, int]] = {}

    def __call__(self, front: _Front) -> dict[_Front, int]:
        if (following := self.known.get(front)) is not None:
            return following
        row, used, following = self.row, max(front), {}
        for color in range(1, min(used + 1, self.colors) + 1):
            if color != front[row] and (row == 0 or color != front[row - 1]):
                names = {0: 0}
                renamed = tuple(names.setdefault(c, len(names)) for c in (*front[:row], color, *front[row + 1 :]))
                following[renamed] = following.get(renamed, 0) + (1 if color <= used else self.colors - used)
        return self.known.setdefault(front, following)


@overload
def colorings(rows: int, columns: None = None, colors: int = 3) -> Family: ...
@overload
def colorings(rows: Count, columns: Count, colors: int = 3, mod: int | None = None) -> Ways: ...
def colorings(rows: Count, columns: Count | None = None, colors: int = 3, mod: int | None = None) -> Ways | Family:
    """The ways to colour a grid so that cells which share an edge differ.

    >>> colorings(3, 1, colors=3), colorings(5000, 3, colors=3, mod=10**9 + 7)
    (12, 30228214)
    """
    height, length, _ = _strip(rows, columns)
    colors = integer_argument(colors, "the number of colors")
    return Walks({(0,) * height: 1}, [_Painter(row, colors) for row in range(height)]).count(length, mod)
