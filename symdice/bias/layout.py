"""The parts of a sheet: titles, a header, the body in columns, and a row of totals."""

import re
from typing import NamedTuple

from symdice.bias.cells import Cell, Row
from symdice.errors import SymdiceError

_ROLES = {
    "count": r"counts?|freq(uency|uencies)?|times( \w+)?|observed|tally|occurrences|(number|no|of)( of)? \w+s",
    "face": r"faces?|sides?|pips|spots",
    "throw": r"(rolls?|throws?|toss(es)?|flips?|results?|outcomes?|values?|scores?|rolled|die|dice|d)( ?\d+)?",
    "trial": r"trials?|index|id|no|nr|(trial|roll|throw) (no|nr|number|id)",
    "total": r"(grand )?totals?( \w+)?|sum|summe|gesamt|all",
}


def role(cell: Cell) -> str:
    """What a heading announces, if it is one of the usual words."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"\(.*?\)", "", cell.text.lower())))
    name = re.sub(r"^(die|dice|face) (?=face|value|roll|count|result)", "", words)
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), "")


class Sheet(NamedTuple):
    titles: list[Row]
    header: Row
    body: list[Row]
    totals: Row

    def column(self, index: int) -> Row:
        return [_at(row, index) for row in self.body]

    @property
    def used_columns(self) -> list[int]:
        return sorted({index for row in self.body for index, cell in enumerate(row) if cell.text})

    def named(self, *roles: str) -> list[int]:
        return [index for index, cell in enumerate(self.header) if role(cell) in roles]


def _at(row: Row, index: int) -> Cell:
    return row[index] if index < len(row) else Cell(row[0].line, "", "")


def _numbers(row: Row) -> int:
    return sum(cell.is_number for cell in row)


def _is_title(row: Row, below: Row) -> bool:
    """Words with at most one number among them, and not of the shape of the row below."""
    if not any(re.search(r"[^\W\d]", cell.text) for cell in row):
        return False
    if not _numbers(row):
        return True
    words = sum(bool(cell.text) for cell in row) - _numbers(row)
    shaped = len(row) == len(below) and _numbers(below)
    return not shaped and (words > _numbers(row) or (_numbers(row) == 1 and not row[0].is_number))


def is_numbering(cells: Row) -> bool:
    """Whether the cells number the trials: a run of whole numbers in any order, or a long rising list."""
    numbers = [cell.value for cell in cells if isinstance(cell.value, int)]
    if len(numbers) < 3 or len(set(numbers)) < len(cells):
        return False
    return max(numbers) - min(numbers) < len(numbers) or (len(numbers) > 8 and numbers == sorted(numbers))


def _lies_across(above: Row, body: list[Row]) -> bool:
    """Whether a series runs along each row: faces or trials over their numbers, or one named row."""
    if len(body) == 1:
        labelled = len(above) == len(body[0]) > 1 and sum(role(cell) in ("", "total") for cell in above) > 1
        return labelled or role(body[0][0]) in ("count", "throw")
    if role(body[0][0]) in ("face", "trial") or (role(body[0][0]) == "throw" and role(body[1][0]) == "count"):
        return True
    top = [cell for cell in body[0] if cell.is_number]
    rising = [cell.value for cell in top] == sorted(cell.value for cell in top)
    return len(body) == 2 and len(body[0]) == len(body[1]) and is_numbering(top) and rising


def _cut_at_thousands(body: list[Row]) -> bool:
    pairs = all(len(row) == 2 and re.fullmatch(r"\d{3}", row[1].text) for row in body)
    return pairs and not is_numbering([row[0] for row in body])


def _start_of_body(rows: list[Row]) -> int:
    if not any(map(_numbers, rows)):
        return next((k + 1 for k, row in enumerate(rows[:10]) if all(map(role, row))), 0)
    start = next((k for k, row in enumerate(rows[:-1]) if not _is_title(row, rows[k + 1])), len(rows) - 1)
    # Words below an unmistakable header are an unreadable row, not one more title.
    headers = [k for k, row in enumerate(rows[:start]) if any(map(role, row))]
    if headers and all(map(role, rows[headers[-1]])) and len(rows[headers[-1]]) == len(rows[start]):
        return headers[-1] + 1
    return start


def sheet_of(rows: list[Row]) -> Sheet:
    start = _start_of_body(rows)
    titles, body = rows[:start], rows[start:]
    if not body:
        raise SymdiceError("the file holds no throws and no counts")
    above = titles[-1] if titles else []
    header: Row = []
    if _lies_across(above, body):
        if len(body) == 1 and len(above) == len(body[0]):
            body.insert(0, titles.pop())
        body = [[_at(row, index) for row in body] for index in range(max(map(len, body)))]
        if any(map(role, body[0])) or not _numbers(body[0]):
            header = body.pop(0)
    elif len(above) >= max(map(len, body)) or (
        len(above) > 1 and (len(above) == len(body[0]) or all(map(role, above)))
    ):
        header = [] if _numbers(above) else titles.pop()
    elif [*map(role, above)] == ["count"] and _cut_at_thousands(body):
        raise body[0][1].error("may be a count or the end of one; remove thousands separators, or head both columns")
    body = [row for row in body if [cell.text for cell in row] != [cell.text for cell in header]]
    totals = body.pop() if len(body) > 1 and "total" in map(role, body[-1][:2]) else []
    if not body:
        raise SymdiceError("the file holds no throws and no counts")
    return Sheet(titles, header, body, totals)
