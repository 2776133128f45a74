"""Texts that other tools divide into other parts, so that no table of modifiers can state the difference.

The sign of one is a part that would have no effect: words after a lone `!`, a number in a remark, a word that falls
apart into modifiers, or a number that no die can show. Without a dialect it is refused, with a spelling for each
reading.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from symdice.notation.dice.dialects import DICE_ROLLER, FOUNDRY, ROLL20
from symdice.notation.dice.programs import REROLLS, Dice, Number, Sided, Step
from symdice.notation.dice.roll_grammar import Modifier, Tree
from symdice.notation.dice.unparse import Speller
from symdice.notation.text import NotationText
from symdice.parsing import Node

_LETTERS = re.compile("[a-z]+")
_NAMES = [{*tool.table, "k"} for tool in (ROLL20, FOUNDRY, DICE_ROLLER)]  # of the tools whose modifiers may be bare
_BOUNDS = {"raise": "max", "at least": "max", "lower": "min", "at most": "min"}  # the function that does it to a total


def _replaced(text: NotationText, start: int, end: int, new: str = "") -> str:
    """The advice to write the text with `new` in place of the characters from `start` to `end`."""
    return f"write {(text.typed[:start] + new + text.typed[end:]).strip()}"


def _letters(modifiers: Sequence[Modifier], text: NotationText) -> list[tuple[re.Match[str], list[Modifier]]]:
    """Each run of letters, with the modifiers that it was read as."""
    runs: list[tuple[re.Match[str], list[Modifier]]] = []
    for modifier in modifiers:
        if runs and modifier.at < runs[-1][0].end():
            runs[-1][1].append(modifier)
        elif letters := _LETTERS.match(text.clean, modifier.at):
            runs.append((letters, [modifier]))
    return runs


def first_word(parsed: Tree, text: NotationText) -> re.Match[str] | None:
    """The first run of letters that was read as modifiers which no one tool has together, as in 1d6red."""
    for operand in parsed.operands():
        for letters, modifiers in _letters(operand.parts[2:], text):
            is_word = len(modifiers) > (1 if modifiers[-1].value is None else 2)
            if is_word and not any({each.name for each in modifiers} <= names for names in _NAMES):
                return letters
    return None


def refuse_words(parsed: Tree, text: NotationText) -> None:
    if not (word := first_word(parsed, text)):
        return
    if re.match("[0-9<>=]", text.clean[word.end() :]):
        raise text.error(
            word.start(), "cannot read this word; write rules as modifiers, like kh3, dl1, !, ro1 or cs>=5"
        )
    names = [each.name for each in parsed.modifiers() if word.start() <= each.at < word.end()]
    readings = [
        ("a label", _replaced(text, *word.span(), f"[{word[0]}]")),
        (f"the modifiers {', '.join(names)}", "write each with its number, as in 4d6ro1kh3"),
    ]
    raise text.ambiguity(word.start(), readings)


def _refuse_middle(operand: Node, text: NotationText) -> None:
    """Refuse km, which keeps the middle dice in Dice Maiden. In Roll20 the m only marks matches."""
    for keep, mark in pairwise(operand.parts[2:]):
        if (keep.name, keep.value, mark.name) == ("k", None, "m"):
            start, count = operand.parts[1].at, 1 if mark.value is None else mark.value
            end = re.compile("m *[0-9]*").match(text.clean, mark.at).end()  # type: ignore[union-attr]
            middle = f"[middle {count if isinstance(count, int) else 1} of {text.typed[start : keep.at].strip()}]"
            readings = [
                ("keeping the middle", _replaced(text, start, end, middle)),
                ("keeping the highest", _replaced(text, keep.at, end, "kh1")),
            ]
            raise text.ambiguity(keep.at, readings)


def _refuse_lone_mark(parsed: Tree, text: NotationText) -> None:
    """Refuse words after a spaced !, which starts a remark in Dice Maiden."""
    if parsed.remark and (mark := re.search(r" +! *$", text.clean[: parsed.remark.at])):
        readings = [("a remark", _replaced(text, *mark.span(), " # "))]
        if any(each.parts[1].kind == "dice" and each.parts[2:] for each in parsed.operands()[-1:]):
            readings.append(("an explosion", _replaced(text, *mark.span(), "! # ")))
            raise text.ambiguity(text.clean.index("!", mark.start()), readings)
        raise text.error(mark.start() + 1, f"a remark starts with #; {readings[0][1]}")


def _refuse_target(text: NotationText) -> None:
    """Refuse a number after #, which is a target in some tools."""
    if not (target := text.doubtful_remark):
        return
    sign, number, start, end = target["sign"], target["number"], target.start(), len(text.typed)
    roll = text.typed[:start].rstrip()
    readings = [("a remark", _replaced(text, start, end))]
    if sign in ("+", "-"):
        readings.append(("a number to add" if sign == "+" else "a number to subtract", f"write {roll}{sign}{number}"))
    else:
        if re.search("[dw][0-9]+$", roll.lower()):
            readings.append(("a target for each die", f"write {roll}cs{sign or '>='}{number}"))
        readings.append(("a target for the total", f"write {roll} {sign or '>='} {number}"))
    raise text.ambiguity(start, readings)


def require_one_reading(parsed: Tree, text: NotationText) -> None:
    _refuse_target(text)
    _refuse_lone_mark(parsed, text)
    for operand in parsed.operands():
        _refuse_middle(operand, text)
    refuse_words(parsed, text)


def require_numbers_of_faces(dice: Dice, steps: Sequence[Step], text: NotationText) -> None:
    """Refuse a bound or a reroll whose number the total can reach but no die can, as in 3d6max15."""
    match dice:
        case Dice(_, Number(_, count), Sided(_, Number(_, faces))):
            plain = Speller(None)(dice)
        case _:
            return
    for step in steps:
        if step.action in ("compound", "compound and penetrate"):
            return
        for number in (test.value for test in step.tests if not step.is_ranked):
            if isinstance(number, int) and faces < number <= count * faces:
                cause = f"this modifier takes each die, and none can show {number}; for the total, write"
                if step.action in _BOUNDS:
                    raise text.error(dice.at, f"{cause} {_BOUNDS[step.action]}({plain},{number})")
                if step.action in REROLLS:
                    raise text.error(dice.at, f"{cause} the roll as a die, as in d[2d6]ro7")
        if step.action in _BOUNDS:
            return  # the faces are others from here on
