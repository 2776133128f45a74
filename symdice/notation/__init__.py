"""Dice text in, dice out. The text is parsed, never evaluated."""

import operator
from functools import cache
from typing import Any

import pyparsing as pp

from symdice.die import Die, d
from symdice.errors import SymdiceError

_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": Die.eq,
}


def _fold(tokens: Any) -> Any:
    value = tokens[0]
    for sign, operand in zip(tokens[1::2], tokens[2::2]):
        value = _OPERATIONS[sign](value, operand)
    return value


@cache
def _grammar() -> pp.ParserElement:
    number = pp.Regex(r"[0-9]{1,100}").set_name("a number").set_parse_action(lambda tokens: int(tokens[0]))
    dice = pp.Opt(number, 1) + pp.CaselessLiteral("d").suppress() - number
    term = dice.set_parse_action(lambda t: t[0] @ d(t[1])) | number.copy().add_parse_action(lambda t: Die([t[0]]))
    product = (term + pp.ZeroOrMore("*" - term)).set_parse_action(_fold)
    total = (product + pp.ZeroOrMore(pp.one_of("+ -") - product)).set_parse_action(_fold)
    return (total + pp.Opt(pp.one_of(">= <= > < =") - total)).set_parse_action(_fold)


def parse(text: str) -> Die:
    """The die that dice notation describes.

    >>> parse("2d6 + 1d8 + 3").mean()
    Fraction(29, 2)
    """
    try:
        die: Die = _grammar().parse_string(text, parse_all=True)[0]
    except pp.ParseBaseException as error:
        raise SymdiceError(f"cannot read {text!r} at character {error.loc + 1}; write dice like 2d6+3") from None
    return die
