"""The values that the letters of a claim may take: ranges such as s=2..12, and conditions such as k <= m."""

import re
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Symbol

from symdice.algebra.scalars import Number, exact
from symdice.arguments import brief
from symdice.errors import SymdiceError
from symdice.notation.math import read_formula
from symdice.notation.math.source import ambiguous
from symdice.symbolic.expressions.assumptions import means_integer

_RANGE = re.compile(r"\s*(?P<letter>(?![0-9])\\?[\w{}]+)\s*=(?!=)(?P<values>[^=<>]*)")
_DASHED = re.compile(r"\s*([-−]?[0-9]+(?:\.[0-9]+)?)\s*[-–—−]\s*([0-9]+(?:\.[0-9]+)?|[a-z])\s*")
_BRACKETED = re.compile(r"[(\[{].*[)\]}]")


class Restriction(NamedTuple):
    """What a piece of text says of its `letters`: the values of one of them, conditions, or both."""

    letters: set[Symbol]
    values: dict[str, range | list[Number] | sympy.Set]
    conditions: list[Basic]


def read_restriction(text: str, dialect: str | None = None) -> Restriction:
    """A range, some values or a condition.

    >>> read_restriction("k=0..n")[1:]
    ({'k': Range(0, oo, 1)}, [k <= n])
    """
    match = _RANGE.fullmatch(text)
    if match and isinstance(letter := read_formula(match["letter"]).value, Symbol):
        values = match["values"]
        for dashed in filter(None, map(_DASHED.fullmatch, values.split(","))):
            first, last = dashed.groups()
            if not last.isalpha() or means_integer(letter):
                raise SymdiceError(ambiguous(f"{letter}={first}..{last}", f"{letter}=({first}-{last})"))
        ends = re.split(r"\.{2,3}", values)
        if len(ends) == 2:
            return _between(letter, ends[0].strip(), ends[1].strip(), dialect)
        listed = [_amount(each, dialect) for each in ([values] if _BRACKETED.search(values) else values.split(","))]
        if not any(value.free_symbols for value in listed):
            is_integer = len(listed) == 1 and listed[0].is_Integer
            given = range(listed[0], listed[0] + 1) if is_integer else list(map(exact, listed))
            return Restriction({letter}, {letter.name: given}, [])
    condition, letters = read_formula(text, dialect)
    if isinstance(condition, Expr) or not condition.free_symbols:
        raise SymdiceError(f"{brief(text.strip())} is neither a range such as s=2..12 nor a condition such as k<=m")
    return Restriction(letters, {}, [condition])


def _amount(text: str, dialect: str | None) -> Expr:
    if not isinstance(value := read_formula(text, dialect).value, Expr):
        raise SymdiceError(f"the values of a letter are numbers, and {brief(text)} is a condition")
    return value


def _between(letter: Symbol, first: str, last: str, dialect: str | None) -> Restriction:
    """The restriction letter=first..last. An empty end is infinite, and one with letters becomes a condition.

    It has the integers between integer ends, and all the reals if an end is a fraction or has a decimal point.
    """
    low, high = _amount(first or "-oo", dialect), _amount(last or "oo", dialect)
    lettered = [
        sympy.Le(a, b, evaluate=False) for a, b, end in ((low, letter, low), (letter, high, high)) if end.free_symbols
    ]
    letters = {letter, *low.free_symbols, *high.free_symbols}
    low, high = -sympy.oo if low.free_symbols else low, sympy.oo if high.free_symbols else high
    if not (low.is_extended_real and high.is_extended_real and low <= high and low < sympy.oo and high > -sympy.oo):
        raise SymdiceError(f"{letter} has no values from {brief(first)} to {brief(last)}")
    values: range | sympy.Set
    if "." in first + last or not all(end.is_Integer or end.is_infinite for end in (low, high)):
        values = sympy.Interval(low, high)
    elif (first, last) == ("0", "1") and not means_integer(letter):
        raise SymdiceError(ambiguous(f"{letter}=0.0..1.0 for every value between", f"{letter}=0,1 for the two ends"))
    else:
        values = range(low, high + 1) if low.is_Integer and high.is_Integer else sympy.Range(low, high + 1)
    return Restriction(letters, {letter.name: values}, lettered)
