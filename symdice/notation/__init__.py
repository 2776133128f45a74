"""Dice text in, dice out. The text is parsed, never evaluated as Python, and what the tools read differently is never
guessed."""

from typing import Any

from symdice.die import Die
from symdice.notation.expressions import Reading
from symdice.notation.reader import Reader

__all__ = ["Reading", "parse", "parse_formula", "read"]


def read(text: str, dialect: str | None = None) -> Reading:
    """The die that the text describes, with what was understood in words.

    >>> read("4d6 - L").words
    '4 six-sided dice, dropping the lowest'
    """
    return Reader(text, dialect, formula=False).read()


def parse(text: str, dialect: str | None = None) -> Die:
    """The die that dice notation describes. `dialect` ("roll20", "foundry" or "avrae") settles what is ambiguous.

    >>> from symdice import P
    >>> parse("4d6kh3").mean()
    Fraction(15869, 1296)
    >>> P(parse("10d6>4", dialect="roll20") >= 5)
    Fraction(319, 512)
    """
    return read(text, dialect).die


def parse_formula(text: str, dialect: str | None = None) -> Any:
    """A number or a sympy expression. It may ask mean(…), var(…) or P(…) of dice; a comparison stands for its chance.

    >>> parse_formula("7n/2 - mean((n)d6)"), parse_formula("2d6 = 7")
    (0, Fraction(1, 6))
    """
    return Reader(text, dialect, formula=True).formula()
