"""Formulas as books print them and as people paste them, read into sympy. The text is never evaluated.

`equation_labels`, `latex_and_unicode` and `brackets` make the text plain, `formula_grammar` parses it, and `build`
makes the expression.
"""

from typing import NamedTuple

from sympy import Basic, Symbol

from symdice.notation.math.brackets import matched
from symdice.notation.math.build import Builder
from symdice.notation.math.cancelled_conditions import confined
from symdice.notation.math.equation_labels import refuse_condition, without_labels
from symdice.notation.math.latex_and_unicode import plain
from symdice.notation.math.source import MOST_CHARACTERS, TOO_DEEP, Source
from symdice.notation.text import NotationError, require_text
from symdice.parsing import stack_guard


class Formula(NamedTuple):
    """An expression or a condition. Its `letters` are those that were typed, also any that cancel, as in n - n."""

    value: Basic
    letters: set[Symbol]


def read_formula(text: str, dialect: str | None = None, *, keeps_domain: bool = False) -> Formula:
    """The formula that the text spells. If it `keeps_domain`, x/x has no value at 0, though it is 1 elsewhere.

    >>> read_formula("n - n + 1")
    Formula(value=1, letters={n})
    """
    require_text(text, "a formula", "7n/2", MOST_CHARACTERS)
    letters: set[Symbol] = set()
    with stack_guard(TOO_DEEP):
        source = without_labels(Source(text, text, range(len(text) + 1)))
        try:
            builder = Builder(matched(plain(source)), dialect, letters)
            value = builder.formula()
        except NotationError:
            refuse_condition(source)
            raise
    return Formula(confined(value, builder.needed) if keeps_domain else value, letters)
