"""The text as typed, a copy of the same length without labels and remarks, and errors that point into it."""

import re
from collections.abc import Iterable

from symdice.arguments import brief
from symdice.errors import SymdiceError, TooLarge
from symdice.parsing import brackets, pointing

MOST_CHARACTERS = 10_000
MOST_BRACKETS = 20

_SIGNS = str.maketrans("−–—×·÷（）＜＞＝！", "---**/()<>=!")
_DICE = r"(?<![a-z])[dw]\s*(?:[0-9%({\[]|[fc](?![a-z]))"
_COMMAND = r"^\s*(?:/(?:gm|blind|self|public|[bsp])?r(?:oll)?|/gr|!r(?:oll)?|roll)(?![a-ce-v])"
_SILENT = rf"{_COMMAND}|(?<=\[\[){_COMMAND[1:]}|&\{{(?:tracker(?::[-+])?|noerror)\}}"
_FUNCTION = r"\s*(?:(?:highest|lowest|middle)\s+(?:[0-9]+\s+)?of|explode)\b"
_LABEL = rf"(?<!\[)(?<!^[dw])(?<![^a-z][dw])\[(?!\[|{_FUNCTION})([^\[\]]*)\]"
_ADVANTAGE = r"(?<![a-z])(?:with )?(?:(?P<best>adv(?:antage)?)|dis(?:ad(?:v(?:antage)?)?)?|dadv)(?![a-z])"
_TARGET = r"(?:(?<! )#|#(?=\S+ *$)|# *(?=[-+<>=][^a-z]*$))(?P<sign>[-+]|[<>]?=?) *(?P<number>[0-9]+)(?!\w)"
_UNKNOWN = {
    r"@\{|@[a-z]": "a character's attribute",
    r"\?\{": "a question to the player",
    r"%\{|(?:^|(?<=[-+*/(]))\s*#[a-z]": "a macro",
    r"(?<![a-z])[0-9]*t\[": "a rollable table",
}


class NotationError(SymdiceError):
    """An error in dice notation or in a formula, whose message has a caret under the fault."""


class NotationTooLarge(NotationError, TooLarge):
    """A `NotationError` for a text that is beyond the limits."""


def require_text(typed: object, subject: str, example: str, longest: int) -> None:
    """Raise unless `typed` is a string of at most `longest` characters. The messages call it `subject`."""
    if not isinstance(typed, str):
        raise TypeError(f"{subject} is a string, such as {example!r}, not {brief(typed)}")
    if len(typed) > longest:
        raise TooLarge(f"{subject} may be {longest:,} characters long, and this has {len(typed):,}")


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


class NotationText:
    """Dice notation as it was `typed`, and a `clean` copy for the grammar.

    The copy is in small letters, with spaces for commands, labels and remarks, so an index means the same in both.
    """

    def __init__(self, typed: str) -> None:
        require_text(typed, "dice notation", "3d6", MOST_CHARACTERS)
        self.typed = typed.replace("≥", ">=").replace("≤", "<=").replace("≠", " != ")
        clean = "".join(
            " " if c.isspace() or c in "\ufeff\u200b" else c.lower() if c.isascii() else c for c in self.typed
        ).translate(_SIGNS)
        self.is_command = bool(re.match(_COMMAND, clean))
        clean = re.sub(_SILENT, _blank, clean)
        self._refuse_unknowns(re.sub(r"(?<=[^-+*/( ])\s*#.*", _blank, re.sub(rf"(?<![0-9]t){_LABEL}", _blank, clean)))
        self.doubtful_labels: list[int] = []  # those that hold no word, such as [+3]
        self.doubtful_remark: re.Match[str] | None = None  # one that starts with a number, as in 3d6#5
        self.clean = re.sub(r"(#|\\).*", self._remark, re.sub(_LABEL, self._label, clean))
        self.advantage = re.search(_ADVANTAGE, self.clean)
        self.clean = re.sub(_ADVANTAGE, _blank, self.clean, count=1)
        for at, depth in brackets(self.clean):
            if depth > MOST_BRACKETS:
                raise TooLarge(pointing(self.typed, at, f"brackets may be nested {MOST_BRACKETS} deep"))

    def _refuse_unknowns(self, clean: str) -> None:
        for pattern, what in _UNKNOWN.items():
            if found := re.search(pattern, clean):
                raise self.error(found.start(), f"this is {what}, which only the game knows; put in its value")

    def _label(self, label: re.Match[str]) -> str:
        """Spaces in place of a label in square brackets. Dice in one are refused where an operand should stand."""
        before = label.string[: label.start()].rstrip()
        if not re.search(r"#|\\", re.sub(r"\[[^\[\]]*\]", "", before)):
            if re.search(_DICE, label[1]) and (not before or before[-1] in "+-*/(,{[<>="):
                raise self.error(
                    label.start(),
                    "dice are grouped in round brackets; square ones hold a label, or one of AnyDice's functions "
                    "highest, lowest, middle and explode",
                )
            if label[1].strip() and not re.search(r"[^\W\d]", re.sub(_DICE, "", label[1])):
                self.doubtful_labels.append(label.start())
        return _blank(label)

    def _remark(self, remark: re.Match[str]) -> str:
        """Spaces in place of a remark after # or a spaced backslash. A # that may repeat a roll is refused."""
        before, after = remark.string[: remark.start()], remark[0][1:]
        is_repeat = re.match(rf"[0-9(]*{_DICE}", after) or (re.search(_DICE, after) and not re.search(_DICE, before))
        if remark[1] == "#" and is_repeat:
            raise self.error(
                remark.start(),
                "in some tools # repeats a roll, and in others it starts a remark; for one of the rolls, "
                "leave out the # and what stands before it",
            )
        if remark[1] == "\\" and not (before.endswith(" ") and after.startswith(" ")):
            return remark[0]
        if remark[1] == "#":
            self.doubtful_remark = re.compile(_TARGET).match(remark.string, remark.start())
        return _blank(remark)

    def ambiguity(self, at: int, readings: Iterable[tuple[str, str]]) -> NotationError:
        """The error for a text that has several readings, each given as its meaning and the way to ask for it."""
        lines = (f"\n  - for {meaning}, {way}" for meaning, way in readings)
        return NotationError(pointing(self.typed, at, "this can be read in more than one way") + "".join(lines))

    def error(self, at: int, message: str) -> NotationError:
        return NotationError(pointing(self.typed, at, message))
