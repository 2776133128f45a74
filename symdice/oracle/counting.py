"""The usual dynamic programmes and searches for the counts in `symdice.counting`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product

from symdice.oracle.totals import T, check


def compositions(total: int, parts: int | None = None, sizes: Sequence[int] | None = None) -> int:
    """By the last part.

    >>> compositions(10, parts=3), compositions(10, sizes=[1, 2])
    (36, 89)
    """
    sizes = range(1, total + 1) if sizes is None else sizes
    check(total * len(sizes) * (parts or 1), total=total)
    row = [1] + [0] * total
    if parts is None:
        for n in range(1, total + 1):
            row[n] = sum(row[n - size] for size in sizes if size <= n)
    for _ in range(parts or 0):
        row = [sum(row[n - size] for size in sizes if size <= n) for n in range(total + 1)]
    return row[total]


def partitions(total: int, parts: int | None = None, sizes: Sequence[int] | None = None) -> int:
    """One size after another, counting by total and, if asked, by number of parts.

    >>> partitions(5, sizes=[1, 2, 5]), partitions(10, parts=3)
    (4, 8)
    """
    sizes = range(1, total + 1) if sizes is None else sizes
    check(total * len(sizes) * (parts or 1), total=total)
    rows = [[int(count == 0)] + [0] * total for count in range((parts or 0) + 1)]
    for size in sizes:
        for fewer, row in [(rows[0], rows[0])] if parts is None else pairwise(rows):
            for n in range(size, total + 1):
                row[n] += fewer[n - size]
    return rows[-1][total]


def decodings(digits: str) -> int:
    """Trying every digit for each `*`.

    >>> decodings("1*")
    18
    """
    check(9 ** digits.count("*") * len(digits))
    total = 0
    for filled in map("".join, product(*("123456789" if sign == "*" else sign for sign in digits))):
        counts = [1]
        for end in range(1, len(filled) + 1):
            pieces = ((start, filled[start:end]) for start in range(max(0, end - 2), end))
            counts.append(sum(counts[start] for start, piece in pieces if piece[0] != "0" and int(piece) <= 26))
        total += counts[-1]
    return total


def grid_paths(grid: Sequence[Sequence[int]]) -> int:
    """Each free cell is the sum of those above and to its left.

    >>> grid_paths([[0, 0, 0], [0, 1, 0], [0, 0, 0]])
    2
    """
    counts, last = {(0, -1): 1}, 1
    for r, row in enumerate(grid):
        for c, blocked in enumerate(row):
            last = counts[r, c] = 0 if blocked else counts.get((r - 1, c), 0) + counts.get((r, c - 1), 0)
    return last


def walks(graph: Mapping[T, Iterable[T]], steps: int, start: T, end: T | None = None) -> int:
    """One step at a time.

    >>> walks({0: [1], 1: [0, 1]}, 10, 0)
    89
    """
    check(steps * len(graph), steps=steps)
    counts = {start: 1}
    for _ in range(steps):
        following: dict[T, int] = {}
        for node, count in counts.items():
            for other in graph.get(node, ()):
                following[other] = following.get(other, 0) + count
        counts = following
    return sum(counts.values()) if end is None else counts.get(end, 0)


def tilings(rows: int, columns: int, shapes: Sequence[Sequence[tuple[int, int]]]) -> int:
    """Covering the first free cell in every way. The shapes are not turned.

    >>> tilings(2, 3, [[(0, 0), (0, 1)], [(0, 0), (1, 0)]])
    3
    """
    check(1.4 ** min(rows * columns, 1000), rows=rows, columns=columns)

    def cover(free: frozenset[tuple[int, int]]) -> int:
        if not free:
            return 1
        r, c = min(free)
        placed = ({(r + y - min(shape)[0], c + x - min(shape)[1]) for y, x in shape} for shape in shapes)
        return sum(cover(free - cells) for cells in placed if cells <= free)

    return cover(frozenset(product(range(rows), range(columns))))


def colorings(rows: int, columns: int, colors: int) -> int:
    """One column at a time.

    >>> colorings(3, 1, 3)
    12
    """
    check(colors ** min(2 * rows, 1000) * columns, rows=rows, columns=columns, colors=colors)
    proper = [
        cells for cells in product(range(colors), repeat=rows) if all(cells[r] != cells[r - 1] for r in range(1, rows))
    ]
    counts: dict[tuple[int, ...], int] = {(): 1}
    for _ in range(columns):
        counts = {new: sum(n for old, n in counts.items() if all(a != b for a, b in zip(old, new))) for new in proper}
    return sum(counts.values())


def playlists(songs: int, length: int, gap: int = 0) -> int:
    """Going through every list.

    >>> playlists(2, 3)
    6
    """
    check(songs ** min(length, 1000), songs=songs, length=length, gap=gap)
    return sum(
        len(set(played)) == songs and all(song not in played[max(0, i - gap) : i] for i, song in enumerate(played))
        for played in product(range(songs), repeat=length)
    )
