"""What a cell says, and what a column is by its heading and its entries."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from itertools import islice
from typing import Literal

from symdice.errors import SymdiceError

Kind = Literal["throws", "counts"]

USUAL_SIZES = (2, 3, 4, 6, 8, 10, 12, 20, 24, 30, 100)
DIE_TYPE = re.compile(r"\b(\d*)d(\d+|f\b|%)([-+!kr]\S*)?")
MISSING = re.compile(r"\s*(#?n/a|na|nan|null|-?inf(inity)?|\?+|#\w+(/0)?[!?]|=\?\w+)\s*", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’ _])(?:\d{2,3}\1){0,30}\d{3}")
_PLAIN = re.compile(r"[-+]?\d{1,100}([.,]\d{0,100})?(e[-+]?\d{1,2})?")
_NEVER_A_FACE = re.compile(r"\d[-/.]\w+[-/.]\d|\d:\d\d|[^\W\d]{3}.* \d{4}\b|^(roll|throw|toss|trial|round) #?\d+$")
# Dates, types of die, shares, tally marks and numbered labels are no words of a sentence.
ASIDE = re.compile(rf"(?=.{{0,24}}$).*({_NEVER_A_FACE.pattern}|%|\|).*|{DIE_TYPE.pattern}|(die|face) \d+")
_SHARE = re.compile(r"\d ?%|^ *\d*[.,]\d+ *$")
_TALLY = re.compile(r"[|/Il卌 ]+")
_ROLES = {
    "count": r"counts?( of .+)?|freq(uency|uencies)?|times( \w+)?|observed( \w+)?|tally|occurrences|qty|quantity"
    r"|(number|no|of)( of)? \w+s",
    "face": r"faces?|side|pips|spots|row labels",
    "throw": r"(rolls?|throws?|toss(es)?|flips?|results?|outcomes?|values?|scores?|rolled) ?\d*|(die|dice|\d*d) ?\d+",
    "die": r"die|dice|(die |dice )?(type|colou?r)|(die|dice) (id|name|no|number|size)|sides|brand|set",
    "trial": r"trials?|index|id|no|nr|row( ?(names?|number))?|unnamed 0|(trial|roll|throw) (no|nr|number|id)",
    "total": r"(grand )?totals?( \w+)?|sum|summe|gesamt|all",
    "other": r"date( ?time)?|time(stamp)?|day|month|year|session|round|turn|game|name|player|roller|user|character"
    r"|notes?|comments?|remarks?|mod(ifier)?|bonus|expected( \w+)?",
    "share": r"per ?cent(age)?s?|pct|shares?|prob(ability)?|prop(ortions?)?|fraction|rel(ative)? freq(uency)?"
    r"|sum of (roll|throw|result|value|face)",
}


def folded(text: str) -> str:
    """One spelling for all that differ only in case, spacing or the form of a character."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("−", "-").replace("–", "-").split())


def number(text: str) -> int | None:
    if _GROUPED.fullmatch(bare := folded(text).strip("'\"# ").rstrip(":)")):
        return int(re.sub(r"\D", "", bare))
    whole = _PLAIN.fullmatch(bare) and (value := Decimal(bare.replace(",", "."))) == int(value)
    return int(value) if whole else None


def role(heading: str) -> str:
    """What a heading announces, if it is one of the usual words."""
    if re.search(r"(?<![dD\d])%", heading):
        return "share"
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*?[)\]]", "", folded(heading[:100]))))
    name = re.sub(r"^(die|dice|face|roll) (?=face|value|roll|count|result)", "", words)
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), "")


def is_numbering(cells: Sequence[str], in_order: bool = False) -> bool:
    """Whether the cells number the rows: they count up by one or, if many, hardly repeat and are dense or sorted."""
    numbers = [value for value in map(number, cells) if value is not None]
    if len(numbers) < 3 or 2 * len(numbers) <= len(cells) or 10 * len(set(numbers)) < 9 * len(numbers):
        return False
    dense, rising = max(numbers) - min(numbers) < len(numbers), sorted(numbers) == numbers
    return dense and rising if in_order or len(numbers) <= 8 else dense or sorted(numbers) in (numbers, numbers[::-1])


class Column:
    """A column of a table. Its first entries show what it is, by majority, so that one slip changes nothing."""

    def __init__(self, position: int, heading: str, cells: Sequence[str], lines: Sequence[int], total: str = ""):
        self.position, self.cells, self.lines, self.total = position, cells, lines, total
        self.heading = heading.strip().removesuffix(":")
        self.sample = list(islice(filter(str.strip, cells), 1000))
        self.end = next((row for row in reversed(range(len(cells))) if cells[row].strip()), -1)  # of the last entry
        self.numeric = bool(self.sample) and not self.mostly(lambda text: number(text) is None)
        self.distinct = len(set(map(folded, self.sample))) == len(self.sample)
        # A short run of numbers may be thrown by chance, so it must stand first.
        self.numbering = (position == 1 or len(self.sample) > 8) and is_numbering(self.sample)
        by_entries = self._role_by_entries() if self.sample and not self.numeric else ""
        self.role = by_entries or role(heading) or ("" if self.sample else "other")

    def _role_by_entries(self) -> str:
        if self.mostly(lambda text: DIE_TYPE.fullmatch(folded(text))):
            return "type"
        if self.mostly(lambda text: _SHARE.search(text[:100])) or all(map(_TALLY.fullmatch, self.sample)):
            return "share"
        return "other" if self.mostly(lambda text: _NEVER_A_FACE.search(folded(text[:100]))) else ""

    def __str__(self) -> str:
        return f"column {self.position}" + f" ({self.heading[:30]!r})" * bool(self.heading)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(count for text, count in Counter(self.sample).items() if test(text)) > len(self.sample)

    def fits(self, faces: Collection[object]) -> bool:
        return self.mostly(lambda text: number(text) in faces)

    def ends_in_sum(self) -> bool:
        return sum(number(text) or 0 for text in self.cells[:-1]) == number(self.cells[-1])

    def above_total(self, row: int) -> "Column":
        return Column(self.position, self.heading, self.cells[:row], self.lines, "".join(self.cells[row:]).strip())

    def error(self, text: str, complaint: str, after: int = 0) -> SymdiceError:
        shown = repr(text.strip()[:40]) if text.strip() else "an empty cell"
        return SymdiceError(f"line {self.lines[self.cells.index(text, after)]}: {shown} {complaint}")


def having(columns: list[Column], *roles: str) -> list[Column]:
    return [column for column in columns if column.role in roles]
