"""The grammar of all dialects at once. It only builds a tree; what a spelling means is decided afterwards.

A sign that is attached to a term, as in 3d6>4 or d6x2, is parsed as a modifier. It may turn out to be an operator, so
an expression stays a flat row of operands and signs.
"""

import re
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from symdice.notation.text import NotationText
from symdice.parsing import Node, action, construct, leaf, pp

_FUNCTIONS = "floor|ceil|round|abs|min|max"
_NAMES = (
    r"!!p|!!|!p|!|xo|x(?!\s*[(.]|\s*[0-9]+\.)|even|odd|(?:rr|ro|ra|e|k|p|d)[hl]|rr|ro|ra|r|e|k|p|cs|cf|df|sf|f"
    r"|min|max|mi|ma|ms|mt|m|d(?!\s*[({%]|\s*\[[^\[])"
)
_SORTS = r"s(?:a|d(?![hl0-9]))?"  # which take no number, so a comparison after one is a count
_RELATION = r"[<>]=?|==?"
_KEYWORDS = rf"{_NAMES}|{_SORTS}|{_FUNCTIONS}|[a-z]|d[fc]"


class Modifier(NamedTuple):
    """A modifier as it was typed, such as kh3 or cs>=5. A comparison that is attached to a term has no name."""

    at: int
    name: str
    relation: str = ""
    value: int | Node | None = None
    is_spaced: bool = False


class Tree(NamedTuple):
    root: Node
    remark: Node | None

    def operands(self) -> list[Node]:
        """The operands from left to right. The parts of each are its signs, its term and its modifiers."""
        return sorted((node for node in self.root.walk() if node.kind == "operand"), key=lambda node: node.at)

    def modifiers(self) -> list[Modifier]:
        return [modifier for operand in self.operands() for modifier in operand.parts[2:]]


def _is_balanced(text: str) -> bool:
    return sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))


def _closed(opening: str, inside: pp.ParserElement, closing: str) -> pp.ParserElement:
    return pp.Suppress(opening) - inside - pp.Suppress(closing)


def _modifiers(inline: pp.ParserElement, brackets: pp.ParserElement) -> pp.ParserElement:
    """The grammar of the modifiers after a term. The arguments are those of [[…]] and (…), which may be values."""

    def integer(pattern: str) -> pp.ParserElement:
        return action(pp.Regex(pattern + r"[0-9]{1,100}(?![0-9.])"), lambda at, tokens: int(tokens[0]))

    def build(text: str, at: int, tokens: Any) -> list[Modifier]:
        at, (name, *test) = len(text) - len(text[at:].lstrip(" ")), tokens
        relation, value = (test[0].replace("==", "="), test[1]) if test else ("", None)
        return [Modifier(at, name, relation, value, text[at - 1] == " ")]

    nothing = action(pp.Empty(), lambda at, tokens: "")
    attached = pp.Regex(rf"(?<! )(?:{_RELATION})")
    more_dice = pp.Regex(r"[dw](?![hl]|f[<>=0-9])")
    relation = pp.Regex(rf"(?:(?<=c[sf] )|(?<![ hl]))(?:{_RELATION})")
    test = relation + (integer("-?") | inline | brackets) | nothing + (integer("") | inline)
    differs = r"(?<= )!=|!=(?!-?[0-9]+(?![0-9.]|[dw](?![hl]))|\[\[)"  # which can be no explosion
    named = pp.Regex(rf"(?!{differs})(?:{_NAMES})") + pp.Opt(test) | pp.Regex(_SORTS)
    unnamed = nothing + attached + pp.Regex(r"(?<! )").suppress() + (integer("-?") | inline) + ~more_dice
    successes = nothing + pp.Regex(rf"(?:{_RELATION})(?= *-?[0-9]+ *f(?![a-z]))") + integer("-?")  # failures follow
    dropped = pp.Regex(r"-\s*(?P<count>[0-9]{1,100})?\s*(?P<end>[lh])(?![a-z])(?(count)|([0-9]{0,100}))", as_match=True)
    in_print = action(dropped, lambda at, t: Modifier(at, "-" + t[0]["end"], "", int(t[0]["count"] or t[0][3] or 1)))
    return pp.ZeroOrMore((named | unnamed | successes).set_parse_action(build) | in_print)


def _anydice(expression: pp.ParserElement, number: pp.ParserElement) -> pp.ParserElement:
    """The grammar of square brackets: AnyDice's explode, highest, lowest and middle, and a roll used as a die."""
    opening, closing, of = map(pp.Suppress, ("[", "]", "of"))
    pair = opening + pp.one_of("highest lowest") + of - expression - pp.Suppress("and") - expression - closing
    return (
        construct("explode", opening + pp.Suppress("explode") - expression - closing)
        | construct("either", pair)
        | construct("best", opening + pp.one_of("highest lowest middle") + number + of - expression - closing)
        | construct("die", _closed("[", expression, "]"))
    )


@cache
def _grammar() -> pp.ParserElement:
    expression = pp.Forward()
    comma = leaf("sign", ",")
    several = pp.Opt(expression + pp.ZeroOrMore(pp.Suppress(",") + expression) + pp.Opt(comma))
    digits = r"[0-9]{1,100}(?:\.[0-9]{0,100}(?!\.))?(?![0-9])|\.[0-9]{1,100}"
    number, integer = (
        action(pp.Regex(pattern), lambda at, t: Node("number", at, (Fraction(t[0]),)))
        for pattern in (digits, r"[0-9]{1,100}(?![0-9.])")
    )
    run = pp.Regex(rf"(?P<low>-?(?:{digits}))(?:\s*\.\.\s*(?P<high>-?[0-9]{{1,100}}))?", as_match=True)
    faces = action(run.set_name("a face"), lambda at, t: (Fraction(t[0]["low"]), Fraction(t[0]["high"] or t[0]["low"])))
    inline = construct("inline", _closed("[[", expression, "]]"))
    brackets = construct("brackets", _closed("(", several, ")"))
    square, modifiers = inline | _anydice(expression, number), _modifiers(inline, brackets)
    sides = (
        integer
        | construct("named", pp.Regex(r"%|f(?:\.[12])?|c(?![sf])(?:c[01])?"))
        | construct("listed", _closed("{", pp.DelimitedList(faces, allow_trailing_delim=True), "}"))
        | brackets
        | square
    ).set_name("the number of faces")
    die = pp.Regex(r"[dw](?![abeg-z])").set_name("d").suppress() - sides
    one = action(pp.Empty(), lambda at, tokens: Node("number", at, (Fraction(1),)))
    atom = (
        action((number | square | brackets) + pp.Opt(die), lambda at, t: Node("dice", at, tuple(t)) if t[1:] else t[0])
        | construct("call", pp.Regex(rf"(?:{_FUNCTIONS})(?=\s*\()") + _closed("(", several, ")"))
        | construct("braces", _closed("{", several, "}"))
        | construct("dice", one + die)
        | construct("letter", pp.Regex(r"[a-ce-vx-z](?![a-z])"))
    ).set_name("dice, a number or a bracket")
    operand = construct("operand", construct("signs", pp.ZeroOrMore(pp.Regex("[-+]"))) + atom + modifiers)
    operator = leaf("sign", r"\*\*|//|[<>!=]=|[-+*/%^<>=]|x(?![a-z])")
    expression <<= construct("row", operand + pp.ZeroOrMore(operator - operand))
    return expression.streamline()  # which the first parse would do in place, while other threads are reading


def _hint(text: str, at: int) -> str:
    """Advice for a text that the grammar could not read from the index `at` on."""
    rest = text[at:].strip()
    if re.match(r" */[a-z]", text):
        return "of the chat commands only those that roll, such as /roll, are read; give the roll alone"
    if not text.strip():
        return "write dice such as 3d6, 2d6+3 or 4d6kh3"
    if re.match(r"\s*[a-z]d[a-z0-9]", text[max(0, at - 1) :]) or re.search(r"(?<![a-z])d[abeg-z](?![a-z])", text):
        return "put a letter for dice or faces in brackets, as in (n)d(m)"
    if rest[:1] in tuple(")]}") or not _is_balanced(text):
        return "the brackets do not match"
    if rest[:1].isdigit() or rest[:1] in tuple("(,"):
        return "join the parts of one roll with + or *, as in 2d6 + 1d8, and put # before a remark"
    return "dice are written like 2d6+3, and their modifiers like kh3, dl1, !, ro1 or cs>=5"


def _remark(clean: str) -> int:
    """Where the first word after the roll starts, or else the end."""
    for word in re.finditer(r"(?<=[^-+*/(\[{,<>= ]) +([^\W\d]+(?:'[a-z]+)?)(?=[ .,:;?]|!(?: |$)|-[a-z]{2}|$)", clean):
        is_prose = not re.fullmatch(_KEYWORDS, word[1]) or re.match("[ai] [a-z]{3}", clean[word.start(1) :])
        if is_prose and _is_balanced(clean[: word.start()]):
            return word.start(1)
    return len(clean)


def tree(text: NotationText, end: int | None = None) -> Tree:
    """The syntax tree of a roll, and the words after it. `end` is where those start, if that is known."""
    end = _remark(text.clean) if end is None else end
    clean = text.clean[:end]
    try:
        [root] = _grammar().parse_string(clean, parse_all=True)
    except pp.ParseBaseException as error:
        found = "the text ends too soon" if not clean[error.loc :].strip() else f"cannot read character {error.loc + 1}"
        raise text.error(error.loc, f"{found}; {_hint(clean, error.loc)}") from None
    remark = Node("remark", end, text=text.clean[end:]) if text.clean[end:] else None
    return Tree(root, remark)
