"""A file as rows of cells, each a whole number or a label. Nothing here knows what the cells mean."""

import csv
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from symdice.errors import SymdiceError

Value: TypeAlias = int | str

_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’ _])(?:\d{2,3}\1){0,30}\d{3}")
_PLAIN = re.compile(r"[-+]?\d{1,100}([.,]\d{0,100})?(e[-+]?\d{1,2})?", re.IGNORECASE)


class Cell(NamedTuple):
    line: int
    text: str
    value: Value

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, int)

    def error(self, complaint: str) -> SymdiceError:
        return SymdiceError(f"line {self.line}: {repr(self.text[:40]) if self.text else 'an empty cell'} {complaint}")


Row: TypeAlias = list[Cell]


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=10).best()
    if match is None or "\0" in str(match):
        raise SymdiceError("the file is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV")
    return str(match)


def _cell(line: int, text: str) -> Cell:
    text = " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())
    bare = text.strip("'\"[]")
    if _GROUPED.fullmatch(bare):
        return Cell(line, text, int(re.sub(r"\D", "", bare)))
    if _PLAIN.fullmatch(bare) and (number := Decimal(bare.replace(",", "."))) == int(number):
        return Cell(line, text, int(number))
    return Cell(line, text, text)


def _delimiter(lines: list[str]) -> str:
    """The mark that most lines with numbers use outside quotes; commas last, since they also group digits."""
    bare = [re.sub(r'"[^"]*"', "0", line).strip(" ") for line in lines if line.strip()]
    bare = [line for line in bare if re.search(r"\d", line)] or bare
    for mark in "\t;|,":
        using = sum(mark in line and not (mark == "," and _groups_digits(line)) for line in bare)
        if 2 * using >= len(bare):
            return mark
    return " "


def _groups_digits(line: str) -> bool:
    """Whether spaces part the cells, and commas only thousands, as in "1 16,632"."""
    return " " in line and all("," not in word or _GROUPED.fullmatch(word) for word in line.split(" "))


def _split(number: int, line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = re.sub(r"\t|[:=,;](?= |$)|(?<=\w)[:=](?=\d+$)", " ", line).strip(" ")
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise SymdiceError(f"line {number}: {error}") from None


def rows_of(text: str) -> list[Row]:
    """The rows that hold something, without comments and without empty cells at their ends."""
    text = re.sub("[\ufeff\u200b\x1a]", "", text)
    lines = ["" if re.match(r"\s*(# +\w|```)", line) else line for line in text.splitlines()]
    delimiter = _delimiter(lines)
    rows = []
    for number, line in enumerate(lines, 1):
        row = [_cell(number, part) for part in _split(number, line, delimiter)]
        while row and not row[-1].text:
            row.pop()
        if row:
            rows.append(row)
    dotted = [cell for row in rows for cell in row if cell.is_number and re.fullmatch(r"[1-9]\d*\.\d{3}", cell.text)]
    if dotted and all(cell.text.endswith(".000") for cell in dotted):
        raise dotted[0].error(f"could be {dotted[0].text[:-4]} or {dotted[0].value}; write it without the point")
    margin = min((next(k for k, cell in enumerate(row) if cell.text) for row in rows), default=0)
    return [row[margin:] for row in rows]
