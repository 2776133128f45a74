"""The text as typed, a cleaned copy of the same length, and errors that point into it."""

import re

from symdice.errors import SymdiceError, TooLarge
from symdice.series.scalars import brief

MOST_CHARACTERS = 10_000
MOST_BRACKETS = 20

# A comparison that tests the total is rewritten with these, so that the grammar need not look at spaces.
OF_THE_TOTAL = str.maketrans("<>=!", "＜＞＝！")
BACK = str.maketrans("＜＞＝！", "<>=!")

_SIGNS = str.maketrans("−–—×·÷（）", "---**/()")
_IGNORED = re.compile(
    r"^\s*(?:/(?:gm)?r(?:oll)?|!r(?:oll)?)(?![a-ce-v])|#.*$"
    r"|(?<![\[dw])\[(?!\[|\s*(?:(?:highest|lowest)\s+(?:[0-9]+\s+)?of|explode)\b)[^\[\]]*\]",
    re.DOTALL,
)
_SET_OFF = re.compile(r"(?<=\s)(?:[<>!=]=|[<>=])|(?<=[0-9])!=(?=\s)")


class Text:
    def __init__(self, typed: str) -> None:
        if not isinstance(typed, str):
            raise TypeError(f"dice notation is a string, such as '3d6', not {brief(typed)}")
        if len(typed) > MOST_CHARACTERS:
            raise TooLarge(f"dice notation may be {MOST_CHARACTERS:,} characters long, and this has {len(typed):,}")
        self.typed = typed.replace("≥", ">=").replace("≤", "<=").replace("≠", " != ").translate(BACK)
        clean = "".join(
            " " if c.isspace() or c in "\ufeff\u200b" else c.lower() if c.isascii() else c for c in self.typed
        )
        clean = _IGNORED.sub(lambda match: " " * len(match[0]), clean.translate(_SIGNS))
        self.clean = _SET_OFF.sub(lambda match: match[0].translate(OF_THE_TOTAL), clean)
        depth = 0
        for bracket in re.finditer(r"[(\[{}\])]", self.clean):
            depth += 1 if bracket[0] in "([{" else -1
            if depth > MOST_BRACKETS:
                raise TooLarge(self.pointing(bracket.start(), f"brackets may be nested {MOST_BRACKETS} deep"))

    def with_sign(self, at: int, sign: str) -> str:
        """The cleaned text with some characters replaced."""
        return self.clean[:at] + sign + self.clean[at + len(sign) :]

    def pointing(self, at: int, message: str) -> str:
        start = max(0, at - 50)
        excerpt = "".join(c if c.isprintable() else " " for c in self.typed[start : at + 25])
        return f"{message}\n  {excerpt}\n  {' ' * (at - start)}^"

    def error(self, at: int, message: str) -> SymdiceError:
        return NotationError(self.pointing(at, message))

    def ambiguous(self, at: int, meanings: list[tuple[str, str]]) -> SymdiceError:
        """Each meaning is its words and how to ask for it."""
        options = "".join(f"\n  - for {words}, write {spelling}" for words, spelling in meanings)
        return NotationError(self.pointing(at, "this can be read in more than one way") + options)


class NotationError(SymdiceError):
    """An error that already points at its place."""
