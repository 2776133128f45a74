"""AnyDice's language, from text to a tree. An expression is read as a flat row, and then grouped by precedence."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from symdice.errors import SymdiceError, TooLarge
from symdice.grammars import pp

_LEVELS = ["& |", "= != < <= > >=", "+ -", "* /", "^", "@", "d"]  # loosest first; all group from the left
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_LONGEST, _DEEPEST, _LONGEST_ROW = 1_000_000, 200, 2000
_TEXT_OR_COMMENT = r'"[^"]*"|\\[^\\]*\\|[^\S\n]|\ufeff'


class Node(NamedTuple):
    """`kind` names the construct, and `at` is where it stands in the text."""

    kind: str
    at: int
    parts: Sequence[Any]


def place(text: str, at: int) -> str:
    return f"line {pp.lineno(at, text)}, column {pp.col(at, text)}"


def _then(element: pp.ParserElement, build: Callable[[int, Any], object]) -> pp.ParserElement:
    """The action takes all three arguments. pyparsing finds a shorter signature by trial, which threads can spoil."""
    return element.set_parse_action(lambda text, at, tokens: [build(at, tokens)])


def _node(kind: str, element: pp.ParserElement) -> pp.ParserElement:
    return _then(element, lambda at, tokens: Node(kind, at, list(tokens)))


def _word(word: str) -> pp.ParserElement:
    return pp.Regex(word + "(?![a-z])").set_name(repr(word)).suppress()


def _simple(at: int, tokens: Any) -> Node:
    return Node("number", at, [int(tokens[0])]) if tokens[0].isdigit() else Node("variable", at, [tokens[0]])


def _grouped(at: int, row: Any) -> Node:
    if len(row) > 2 * _LONGEST_ROW:
        raise TooLarge(f"an expression may have {_LONGEST_ROW} operators; use a loop")
    operands, signs = [row[0]], list[Node]()

    def reduce_to(level: int) -> None:
        while signs and _PRECEDENCE[signs[-1].parts[0]] >= level:
            sign, right = signs.pop(), operands.pop()
            operands[-1] = Node("binary", sign.at, [sign.parts[0], operands[-1], right])

    for following in range(1, len(row), 2):
        reduce_to(_PRECEDENCE[row[following].parts[0]])
        signs.append(row[following])
        operands.append(row[following + 1])
    reduce_to(0)
    return operands[0]  # type: ignore[no-any-return]


@cache
def _expression() -> pp.ParserElement:
    expression, operand, skip = pp.Forward(), pp.Forward(), pp.Suppress
    element = _node(
        "element",
        expression
        + pp.Opt(pp.Regex(r"\.\s*\.").suppress() - expression, default=None)
        + pp.Opt(skip(":") - expression, default=None),
    )
    operand <<= (
        _then(pp.Regex("[0-9]{1,4000}(?![0-9])|[A-Z_]+"), _simple)
        | _node("prefix", pp.Regex("[-+#]|!(?!=)|d(?![a-z])") - operand)
        | _node("sequence", skip("{") - pp.Opt(pp.DelimitedList(element, allow_trailing_delim=True)) - skip("}"))
        | _node("call", skip("[") - pp.ZeroOrMore(pp.Regex("(?!d(?![a-z]))[a-z]+") | expression) - skip("]"))
        | skip("(") - expression - skip(")")
    ).set_name("a number, a variable, a die or a bracket")
    sign = _node("sign", pp.Regex("[<>!]=|[-+*/^@=<>&|]|d(?![a-z])"))
    expression <<= _then(operand + pp.ZeroOrMore(sign - operand), _grouped)
    return expression.set_name("an expression").parse_with_tabs().streamline()


def _statements(own: Callable[[pp.ParserElement], pp.ParserElement]) -> pp.ParserElement:
    """A block: the statements that may stand anywhere, as `own` joins them with those of its place."""
    expression, block, variable = _expression(), pp.Forward(), pp.Regex("[A-Z_]+").set_name("a variable in capitals")
    braced = pp.Suppress("{") - block - pp.Suppress("}")
    branch = _word("if") - expression - braced
    block <<= own(
        _node("assign", variable + pp.Suppress(":") - expression)
        | _node("if", branch + pp.ZeroOrMore(_word("else") + branch) + pp.Opt(_word("else") - braced))
        | _node("loop", _word("loop") - variable - _word("over") - expression - braced)
    )
    return block


@cache
def _program() -> pp.ParserElement:
    expression, text = _expression(), _then(pp.Regex('"[^"]*"').set_name("a quoted text"), lambda at, t: t[0][1:-1])
    result = _node("result", _word("result") - pp.Suppress(":") - expression)
    body = _statements(lambda common: _node("block", pp.ZeroOrMore(common) + pp.Opt(result)))
    kind = pp.Opt(pp.Suppress(":") - pp.Regex("[nsd?]").set_name("the type n, s or d"), default="?")
    name = pp.ZeroOrMore(pp.Regex("[a-z]+") | _node("parameter", pp.Regex("[A-Z_]+") + kind))
    outermost = (
        _node("output", _word("output") - expression - pp.Opt(_word("named") - text, default=None))
        | _node("function", _word("function") - pp.Suppress(":") - name - pp.Suppress("{") - body - pp.Suppress("}"))
        | _node("set", _word("set") - text - _word("to") - (text | expression))
    )
    return _statements(lambda common: _node("block", pp.ZeroOrMore(outermost | common))).parse_with_tabs().streamline()


def _complaint(clean: str, error: pp.ParseBaseException) -> str:
    found = re.compile(r"\s*([a-z]+|\S|$)").match(clean, error.loc)[1]  # type: ignore[index]
    hints = {
        "result": "result: stands only in a function, and last in its block",
        "output": "output stands only outside functions, and after a complete statement",
        "set": "set stands only outside functions",
        "function": "a function cannot be defined inside another",
        "\\": "this comment has no closing \\",
        "%": "there is no remainder operator; write A - A / B * B",
        ".": "numbers are whole",
    }
    slips = {
        r"[A-Z_]+\s*=": "a variable gets its value with a colon, as in X: 3",
        r"[A-Z_]+[0-9]": "a variable has no digits, and the d of dice is small",
        r"(?!result|function)[a-zA-Z]+\s*:": "a variable is in capitals",
        r"/[/*]|/ |#": "a comment stands between backslashes",
    }
    slip = next((said for pattern, said in slips.items() if re.match(pattern, clean[error.loc :].lstrip())), None)
    wanted = error.msg.removeprefix("Expected ").replace("end of text", "a statement, such as output 3d6")
    return (
        f"expected {wanted}, "
        + (f"not {found!r}" if found else "but the text ends")
        + f"; {hints.get(found, slip)}" * bool(hints.get(found, slip))
    )


def tree(text: str, *, is_program: bool) -> Node:
    if len(text) > _LONGEST:
        raise TooLarge(f"a program may have {_LONGEST:,} characters")
    clean = re.sub(_TEXT_OR_COMMENT, lambda m: m[0] if m[0][0] == '"' else re.sub(".", " ", m[0]), text)
    brackets = re.findall(r"[][(){}]", re.sub('"[^"]*"', "", clean))
    depth = max(accumulate(1 if bracket in "[({" else -1 for bracket in brackets), default=0)
    if depth > _DEEPEST or re.search(rf"(?:[-+#!d]\s*){{{_DEEPEST}}}", clean):
        raise TooLarge(f"brackets and signs may be nested {_DEEPEST} deep")
    try:
        return (_program() if is_program else _expression()).parse_string(clean, parse_all=True)[0]  # type: ignore[no-any-return]
    except pp.ParseBaseException as error:
        raise SymdiceError(f"{place(text, error.loc)}: {_complaint(clean, error)}") from None
