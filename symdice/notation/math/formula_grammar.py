"""The grammar of formulas, which builds a tree from plain text whose brackets match.

The first sign of each construct decides it, so nothing is parsed twice. Every parse action takes all three arguments:
pyparsing finds a shorter signature by trial, which threads can spoil.
"""

import re
from collections.abc import Sequence
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple

from symdice.grammars import pp
from symdice.notation.math import words
from symdice.notation.math.source import MOST_LEVELS, TOO_DEEP, Source, ambiguous

# A question about dice is hidden from the grammar by these, the first and then the second to its whole length.
QUESTION, FILLER = "\x01", "\x02"

_LEVELS = {  # the signs that bind less tightly than a product, loosest first
    "mapping": "↦",
    "either": r"or(?![A-Za-z])",
    "both": r"&|and(?![A-Za-z])",
    "relation": r"[<>=!]=|[<>=]",
    "span": r"\.\.",
    "stacked": r"(?:choose|over)(?![A-Za-z])",
    "total": r"[-+]",
}
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_OPERAND = rf"(?=[\w(\[{{\\√∛∑∏∞{QUESTION}]|\.[0-9])(?!(?!mod *\([^()]*,|choose\([^()]*,){words.KEYWORD})"
_HINTS = {  # by the text that cannot be read
    r" *$": "the formula ends too soon",
    r"\.\.?\.": "cannot read an ellipsis; write a sum as sum(k^2, k, 1, n)",
    r",": "a comma stands only between the arguments of a function",
    r"[-+*/^%)\]}=<>]": "a number, a letter or a bracket should stand here",
}
_depth = ContextVar("depth", default=0)


class Node(NamedTuple):
    """`kind` names the construct, `at` is where it starts, and `text` is its name, digits or sign."""

    kind: str
    at: int
    text: str = ""
    parts: Sequence["Node"] = ()


class _Refusal(Exception):
    """Its arguments are a place and a message."""


class _Nesting(pp.Forward):
    """It counts its own depth, since exponents, roots and sums nest without brackets."""

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> tuple[int, object]:
        if _depth.get() > MOST_LEVELS:
            raise _Refusal(at, TOO_DEEP)
        outer = _depth.set(_depth.get() + 1)
        try:
            return super().parseImpl(text, at, do_actions)
        finally:
            _depth.reset(outer)


def _leaf(kind: str, pattern: str) -> pp.ParserElement:
    return pp.Regex(pattern).set_parse_action(lambda text, at, tokens: [Node(kind, at, tokens[0])])


def _led(kind: str, element: pp.ParserElement) -> pp.ParserElement:
    """A construct that is named by its first token."""
    return element.set_parse_action(lambda text, at, t: [Node(kind, t[0].at, t[0].text, list(t)[1:])])


def _joined(kind: str, parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(kind, parts[0].at, "", parts)


def _by_precedence(parts: Sequence[Node], levels: Sequence[str]) -> Node:
    if len(parts) == 1:
        return parts[0]
    joined, start = [], 0
    for place in range(1, len(parts), 2):
        if re.fullmatch(_LEVELS[levels[0]], parts[place].text):
            joined += [_by_precedence(parts[start:place], levels[1:]), parts[place]]
            start = place + 1
    return _joined(levels[0], [*joined, _by_precedence(parts[start:], levels[1:])])


def _index(loop: Node) -> str:
    """The first letter under the sign of a sum or a product, or its middle one in 1 <= k <= n."""
    node = loop.parts[0]
    while node.parts:
        node = node.parts[2 if node.kind == "relation" and len(node.parts) == 5 else 0]
    return node.text


def _side_by_side(parts: list[Node]) -> list[Node]:
    """A sum or product ends before another that counts with the same letter, as in ∏ k / ∏ (k + 1)."""
    *before, last = parts
    if last.kind == "signed":
        inner, *after = _side_by_side([last.parts[0]])
        return [*before, last._replace(parts=[inner]), *after]
    if last.kind != "loop" or last.parts[-1].kind != "product":
        return parts
    *limits, term = last.parts
    for place in range(2, len(term.parts), 2):
        if term.parts[place].kind == "loop" and _index(term.parts[place]) == _index(last):
            ended = last._replace(parts=[*limits, _joined("product", term.parts[: place - 1])])
            return [*before, ended, *term.parts[place - 1 :]]
    return parts


def _letter(text: str, at: int, tokens: pp.ParseResults) -> list[Node]:
    if fault := words.fault(text, at):
        raise _Refusal(at, fault)
    return [Node("letter", at, tokens[0])]


def _postfix(text: str, at: int, tokens: pp.ParseResults) -> list[Node]:
    node, *rest = tokens
    if rest and rest[0].kind == "sign":
        if text[rest[0].at :].startswith("!="):
            raise _Refusal(rest[0].at, ambiguous("…! = …", "… != …"))
        node = Node("factorial", node.at, rest.pop(0).text, [node])
    return [_joined("power", [node, *rest])]


@cache
def _grammar() -> pp.ParserElement:
    def mark(pattern: str) -> pp.ParserElement:
        return pp.Regex(pattern).suppress()

    def chain(levels: list[str]) -> pp.ParserElement:
        element = product + pp.ZeroOrMore(_leaf("sign", "|".join(_LEVELS[level] for level in levels)) - product)
        return element.set_parse_action(lambda text, at, tokens: [_by_precedence(list(tokens), levels)])

    factor: pp.Forward = _Nesting()
    times = _leaf("sign", r"\*|//|/|%|mod(?![A-Za-z])(?! *\([^()]*,)") | _leaf("sign", _OPERAND)
    product = factor + pp.ZeroOrMore(times - factor)
    product.set_parse_action(lambda text, at, tokens: [_joined("product", _side_by_side(list(tokens)))])
    formula = chain(list(_LEVELS))
    opening, end = _leaf("sign", r"[(\[{]"), mark(r"[)\]}]")
    group = _led("group", opening - formula - pp.ZeroOrMore(mark("[,;]") - formula) - end)

    # As in TeX, an argument without braces is one character. Limits and subscripts may be whole numbers.
    character = _leaf("constant", "[π∞]") | _leaf("letter", words.SINGLE)
    argument = group | _leaf("number", "[0-9]") | character
    script = group | _leaf("number", r"[0-9]+(?![0-9A-Za-z])") | _leaf("constant", words.CONSTANT) | character
    lower, upper = mark("_") - script, mark(r"\^(?![\w∞]+[-+*/])") - script
    macro = _leaf("sign", r"\\frac|\\binom|\\sqrt(?= *\[)") - argument - argument | _leaf("sign", r"\\sqrt") - argument

    condition = mark("(?:if|for|when)(?![A-Za-z])|") + (_leaf("constant", "otherwise|else") | formula)
    case = chain(["total"]) - mark(",? *&") - condition - mark(r"[,.]? *;?")
    cases = _leaf("sign", r"cases\(") - pp.OneOrMore(mark(r"(?!\))") + case) - end

    scripts = pp.Opt(_led("base", _leaf("sign", "_") - script)) + pp.Opt(_led("raised", _leaf("sign", r"\^") - script))
    bare = _led("bare", _leaf("sign", _OPERAND) + factor)
    call = _leaf("sign", rf"{_OPERAND}(?:{words.FUNCTION})") + scripts - (group | bare)
    order = mark(r"\^\{(?=\([^()]*\)\})") - group - end  # H_n^{(2)} is not a square
    sequence = _leaf("sign", "H(?=_)") - lower - pp.Opt(order) | _leaf("sign", r"F(?=_)|δ(?=_\{(?![0-9]+\}))") - lower
    atom = (
        _leaf("number", _NUMBER)
        | group
        | _leaf("question", f"{QUESTION}{FILLER}*")
        | _led("cases", cases)
        | _led("call", call)
        | _leaf("constant", words.CONSTANT)
        | _led("sequence", sequence)
        | pp.Regex(f"{_OPERAND}{words.LETTER}").set_parse_action(_letter)
        | _led("macro", macro)
        | _led("loop", _leaf("sign", "[∑∏]") - lower - pp.Opt(upper) - product)
    )
    factorial = _leaf("sign", r"(?<! )!!?| *!!?(?!=)").leave_whitespace()  # after a space, != is a relation
    raised = atom + pp.Opt(factorial) + pp.Opt(mark(r"\^|\*\*") - factor)
    factor <<= _led("signed", _leaf("sign", "[-+~]") - factor) | raised.set_parse_action(_postfix)
    return (formula + mark(r"\.? *$")).streamline()  # which the first parse would do while other threads are reading


def tree(source: Source, text: str) -> Node:
    """`text` is that of the source, with its questions hidden."""
    try:
        root: Node = _grammar().parse_string(text)[0]
    except _Refusal as refusal:
        raise source.error(*refusal.args, too_large=refusal.args[1] == TOO_DEEP) from None
    except pp.ParseBaseException as error:
        hints = (hint for pattern, hint in _HINTS.items() if re.match(pattern, text[error.loc :]))
        raise source.error(error.loc, next(hints, "cannot read this")) from None
    return root
