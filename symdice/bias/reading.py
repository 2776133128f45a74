"""A record of throws or of counts, as people type it or save it from a spreadsheet.

The header says which of the two it is. Without one, a reading stands only if the other is implausible: six small
numbers may be six throws or the counts of six faces.
"""

import re
from collections import Counter
from typing import Any, Literal, NamedTuple

from symdice.bias.cells import Cell, Row, Value, decode, rows_of
from symdice.bias.layout import Sheet, is_numbering, sheet_of
from symdice.bias.sample import weights_of
from symdice.die import Die
from symdice.errors import SymdiceError
from symdice.series.scalars import brief

_USUAL_SIZES = (2, 3, 4, 6, 8, 10, 12, 20, 24, 30, 100)
_NAME_THE_DIE = "name the die (--die, or die= in Python)"


class Record(NamedTuple):
    """The counts, the die to test them against, and notes on how the text was read."""

    counts: dict[Value, int]
    die: Die
    notes: list[str]


def read(content: str | bytes, die: Any = None, kind: Literal["throws", "counts"] | None = None) -> Record:
    """Read the content of a file. Without a die, it is the fair one that the faces suggest.

    >>> read("Face;Count\\nheads;1.052\\ntails;948\\nTotal;2.000").counts
    {'heads': 1052, 'tails': 948}
    >>> read("6 1 6 6 2", die=6).counts
    {6: 3, 1: 1, 2: 1}
    """
    if not isinstance(content, (str, bytes)):
        raise TypeError(f"content must be text or bytes, such as path.read_bytes(), not {brief(content)}")
    if kind not in (None, "throws", "counts"):
        raise SymdiceError(f'kind must be "throws" or "counts", not {brief(kind)}')
    weights = None if die is None else weights_of(die)
    sheet = sheet_of(rows_of(decode(content) if isinstance(content, bytes) else content))
    _check_columns(sheet, kind)
    kind = kind or _announced(sheet) or _evident(sheet, weights)
    entries, columns = _counts(sheet, weights) if kind == "counts" else _throws(sheet)
    _check_faces(entries, weights)
    spellings: dict[str, Value] = {}
    counts: Counter[Value] = Counter()
    for cell, count in entries:
        counts[cell.value if weights else spellings.setdefault(str(cell.value).casefold(), cell.value)] += count
    notes = [f"read as {kind}", *(f"line {row[0].line} is a title" for row in sheet.titles)]
    if sheet.header:
        notes.append(f"the header is {', '.join(repr(cell.text[:20]) for cell in sheet.header)}")
    if sheet.totals:
        notes.append(f"line {sheet.totals[-1].line} has the total")
    notes += [f"column {index + 1} is not used" for index in sheet.used_columns if index not in columns]
    return Record(dict(counts), Die(weights or _suggested(entries, counts, kind)), notes)


def _check_columns(sheet: Sheet, kind: str | None) -> None:
    """A table with its results missing must not pass for a list of them."""
    used = sheet.used_columns
    if not used:
        raise SymdiceError("the file holds no throws and no counts")
    for index in sheet.named("count") if len(used) > 1 else sheet.named("count", "face", "throw"):
        if index not in used and (len(sheet.body) > 1 or index in sheet.named("count")):
            raise sheet.header[index].error("heads an empty column")
    if len(used) == 1 and sheet.named("trial") == used:
        raise sheet.header[used[0]].error("heads the only column; there are no throws beside it")
    if len(used) == 1 and not kind and not sheet.named("count") and is_numbering(sheet.column(used[0])):
        raise SymdiceError(
            "the only column is a run of numbers; if they are throws or counts, say --throws or --counts"
        )


def _announced(sheet: Sheet) -> Literal["throws", "counts"] | None:
    if sheet.named("count"):
        return "counts"
    if sheet.named("trial"):
        return "throws"
    faces = sheet.named("face")
    if faces and len(sheet.used_columns) > 1 and _distinct(sheet.column(faces[0])):
        return "counts"
    # A plural, such as "rolls", may head counts as well.
    throws = [index for index in sheet.named("throw") if not sheet.header[index].text.lower().endswith("s")]
    return "throws" if faces or sheet.used_columns[-1] in throws else None


def _distinct(cells: Row) -> bool:
    return len({cell.value for cell in cells}) == len(cells)


def _filled(sheet: Sheet) -> Row:
    return [cell for row in sheet.body for cell in row if cell.text]


def _is_list(sheet: Sheet) -> bool:
    return len(sheet.used_columns) == 1 or (len(sheet.body) == 1 and not sheet.named("face"))


def _evident(sheet: Sheet, weights: dict[Any, int] | None) -> Literal["throws", "counts"]:
    sizes = (len(weights),) if weights else _USUAL_SIZES
    if _is_list(sheet):
        numbers, highest = _filled(sheet), 100
        may_be_counts = len(numbers) in sizes or (len(numbers) - 1 in sizes and _ends_in_sum(numbers))
    elif len(sheet.used_columns) == 2:
        faces, numbers = map(sheet.column, sheet.used_columns)
        highest = 20 if len(faces) < 20 else 100
        may_be_counts = _distinct(faces) and (len(faces) <= (len(weights) if weights else 20) or len(faces) in sizes)
        if not any(cell.is_number for cell in faces) and all(cell.is_number for cell in numbers) and _distinct(faces):
            return "counts"
    else:
        return "throws"
    values = [cell.value for cell in numbers if isinstance(cell.value, int)]
    if 2 * len(values) <= len(numbers):
        return "throws"
    # By majority, so that one slip of the finger does not turn throws into counts.
    if 2 * sum(value in weights if weights else value <= highest for value in values) <= len(values):
        return "counts"
    if may_be_counts:
        raise SymdiceError(
            "these numbers could be throws or counts; say which with --throws or --counts (kind= in Python)"
        )
    return "throws"


def _ends_in_sum(cells: Row) -> bool:
    return sum(cell.value for cell in cells[:-1] if isinstance(cell.value, int)) == cells[-1].value


def _count(cell: Cell) -> int:
    if not isinstance(cell.value, int) or cell.value < 0:
        raise cell.error("is not a count, which is a whole number from 0 up")
    return cell.value


def _counts(sheet: Sheet, weights: dict[Any, int] | None) -> tuple[list[tuple[Cell, int]], list[int]]:
    """Each face with its count, and the columns they came from."""
    columns, total = sheet.used_columns, [cell for cell in sheet.totals if cell.is_number][:1]
    if _is_list(sheet):
        cells = _filled(sheet)
        if len(cells) == 1:
            raise cells[0].error("is the only entry; put a space or a comma between throws or counts")
        sizes = (len(weights),) if weights else _USUAL_SIZES
        if not total and len(cells) not in sizes and len(cells) - 1 in sizes and _ends_in_sum(cells):
            total = [cells.pop()]
        counts = list(map(_count, cells))
        if weights and len(weights) != len(cells):
            raise SymdiceError(f"there are {len(cells)} counts for {len(weights)} faces; give each count its face")
        faces = [Cell(cell.line, str(face), face) for cell, face in zip(cells, weights or range(1, len(cells) + 1))]
    else:
        columns = _face_and_count(sheet)
        faces, cells = map(sheet.column, columns)
        total = sheet.totals[columns[1] : columns[1] + 1] or total
        if not total and not faces[-1].text and _ends_in_sum(cells):
            faces, total = faces[:-1], [cells.pop()]
        counts, seen = list(map(_count, cells)), set()
        for face in faces:
            if face.value in seen:
                raise face.error("is counted twice; if these are throws, say so with --throws")
            seen.add(face.value)
    if total and total[0].is_number and total[0].value != sum(counts):
        raise total[0].error(f"is given as the total, but the counts add up to {sum(counts)}")
    return list(zip(faces, counts)), columns


def _face_and_count(sheet: Sheet) -> list[int]:
    used, counts = sheet.used_columns, sheet.named("count")
    for row in sheet.body:
        if len(used) > 2 and len(row) > max(len(sheet.header), used[1] + 1):
            raise row[-1].error("is one cell too many for a face and its count; head those columns face and count")
    if len(counts) > 1 or (len(used) > 2 and not counts) or len(used) < 2:
        raise SymdiceError("it is not clear which column holds the counts; head exactly one of them count")
    faces = [index for index in [*sheet.named("face"), *sheet.named("throw"), *used] if index not in counts]
    return [faces[0], next(index for index in [*counts, *used] if index != faces[0])]


def _throws(sheet: Sheet) -> tuple[list[tuple[Cell, int]], list[int]]:
    """Each throw with the count 1, and the columns they came from."""
    columns = sheet.used_columns
    if len(columns) > 1:
        if is_numbering(sheet.column(columns[0])):
            columns = columns[1:]
        columns = [index for index in columns if index not in sheet.named("trial", "total")]
        named = sheet.named("face", "throw")
        # Cells beyond the header stay, so that none is lost unseen.
        if set(named) & set(columns):
            columns = [index for index in columns if index in named or index >= len(sheet.header)]
    cells: Row = []
    for row in sheet.body:
        throws = [row[index] for index in columns if index < len(row) and row[index].text]
        if not throws:
            raise next((cell for cell in row if cell.text), row[0]).error("has no throw beside it")
        cells += throws
    return [(cell, 1) for cell in cells], columns


def _check_faces(entries: list[tuple[Cell, int]], weights: dict[Any, int] | None) -> None:
    numbered = 2 * sum(cell.is_number for cell, _ in entries) >= len(entries)
    for cell, count in entries:
        if weights is not None:
            if cell.value not in weights and (count or not cell.is_number):
                raise cell.error("is not a face of the die")
        elif cell.is_number != numbered or not (numbered or re.search(r"[^\d\s.,;:]", cell.text)):
            raise cell.error("is not a face like the others")


def _suggested(entries: list[tuple[Cell, int]], counts: Counter[Value], kind: str) -> list[Value]:
    """The faces of the fair die that was evidently thrown."""
    numbers = [face for face in counts if isinstance(face, int)]
    if not numbers:
        for cell, _ in entries:
            if kind == "throws" and counts[cell.value] == 1:
                raise cell.error("appears only once, so may be no face; remove it, or give each face with its count")
        return list(counts)
    low, high = min(1, *numbers), max(numbers)
    size = high - low + 1
    usual = size in _USUAL_SIZES if low == 1 else (low, high) in ((0, 1), (0, 9), (0, 99))
    if usual or (kind == "counts" and len(numbers) == size):
        if min(numbers) == 2 and size == 12:
            raise SymdiceError(f"the faces run from 2 to 12, as on 2d6 or a d12; {_NAME_THE_DIE}")
        return list(range(low, high + 1))
    extreme, name = (high, "highest") if low == 1 else (low, "lowest")
    cell = next(cell for cell, _ in entries if cell.value == extreme)
    raise cell.error(f"is the {name} face, which fits no usual die; correct it or {_NAME_THE_DIE}")
