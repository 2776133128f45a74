"""Brackets matched before parsing. Those that stand for a function, as in |x| and ⌊x⌋, become a call of it."""

import re

from symdice.notation.math.source import MOST_LEVELS, TOO_DEEP, Source, ambiguous
from symdice.notation.math.words import KNOWN

_PARTNERS = {"(": ")", "[": "]", "{": "}", "⦃": "⦄", "⌊": "⌋", "⌈": "⌉", "⟦": "⟧", "|": "|"}
_CALLS = {"⌊": " floor(", "⌈": " ceil(", "⟦": " abs(", "|": " abs("}
_BRACES = {"⦃": "{", "⦄": "}"}
_QUOTIENT_OF_A_LETTER = re.compile(
    r"(?:[0-9]*[A-Za-z]|\([^()]*[A-Za-z][^()]*\)) */ *[0-9]+"  # n/2, (n + 1)/2
    r"|\\frac *\{[^{}]*[A-Za-z][^{}]*\} *\{?[0-9]+\}?"
)
_OR = re.compile(r"(?<=\) )\| (?=[(~]|Eq\(|Ne\()")  # as sympy prints it
_OPERAND = re.compile(r" *[\w(\[{⦃⌊⌈√\\]")


def _other_reading(text: str, opening: int, closing: int) -> str | None:
    """The other meaning that the brackets at these indices may have, or None if they only group.

    Books also write {x} for the fractional part and [n/2] for the floor. Braces that hold a factor's terms group.
    """
    before, inside, after = text[:opening].rstrip(), text[opening + 1 : closing], text[closing + 1 :].lstrip()
    if re.search(rf"(?:{KNOWN}|[EP]|\\sqrt)$", before[-20:]):
        return None
    if text[opening] == "[":
        return "floor(…)" if _QUOTIENT_OF_A_LETTER.fullmatch(inside.strip()) else None
    has_terms = re.search(r"[\w)] *[-+]", inside) and re.search(r"[(\[]", inside)
    is_a_factor = re.match(r"[\w)\]}⦄*]", before[-1:]) or re.match(r"[\w(\[⦃\\*/^]", after)
    is_faces = re.search("[dD]$", before)
    return "(… - floor(…))" if text[opening] == "⦃" and not (is_faces or (has_terms and is_a_factor)) else None


def matched(source: Source) -> Source:
    """The source with bars, floors and ceilings as calls. Brackets that do not match, or nest too deep, raise."""
    text = source.text
    opened: list[int] = []
    closers: list[int] = []

    def follows_operand(at: int) -> bool:
        last = len(text[:at].rstrip()) - 1
        return last >= 0 and (text[last].isalnum() or text[last] == "!" or closers[-1:] == [last])

    def may_nest(at: int) -> bool:
        """In |a|b|c| the middle bars may close and open, or open and close."""
        last = text.rfind("|", 0, at)
        between = text[last + 1 : at]
        is_level = sum(map(between.count, "([{⦃")) == sum(map(between.count, ")]}⦄"))
        return last in closers and is_level and bool(_OPERAND.match(between)) and follows_operand(at)

    def bracket(match: re.Match[str]) -> str:
        sign, at = match[0], match.start()
        inner = text[opened[-1]] if opened else ""
        if sign == "|" and inner != "|" and _OR.match(text, at):
            return " or "
        if sign in _PARTNERS and not (sign == inner == "|" and follows_operand(at)):
            if sign == "|" and may_nest(at):
                raise source.error(at, "these bars can be paired in more than one way; write abs(…)")
            opened.append(at)
            if len(opened) > MOST_LEVELS:
                raise source.error(at, TOO_DEEP, too_large=True)
            return (_CALLS | _BRACES).get(sign, sign)
        if inner == "|" and sign != "|":
            raise source.error(opened[-1], "this bar is never closed; a condition on a roll is .given(…) in Python")
        if _PARTNERS.get(inner) != sign:
            raise source.error(at, "this does not close the last open bracket" if inner else "this bracket is not open")
        if inner in "[⦃" and (other := _other_reading(text, opened[-1], at)):
            raise source.error(opened[-1], ambiguous(other, "(…)"))
        opened.pop()
        closers.append(at)
        return ")" if inner in _CALLS else _BRACES.get(sign, sign)

    result = source.rewritten(r"[(\[{⦃⌊⌈⟦|⟧⌉⌋⦄}\])]", bracket)
    if opened:
        raise source.error(opened[-1], "this bracket is never closed")
    return result
