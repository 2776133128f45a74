"""Plain rows and numbers as text, Markdown, HTML and LaTeX. Every cell is escaped for the format asked for."""

import re
from collections.abc import Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any, Literal, TypeAlias, TypeVar

T = TypeVar("T")
Style: TypeAlias = Literal["text", "markdown", "html", "latex"]

_FORMATS = {"text": "simple", "markdown": "pipe", "html": "html", "latex": "latex"}


def decimal(value: int | Fraction, digits: int = 6) -> str:
    """A rational of any size, correctly rounded to this many significant digits.

    >>> decimal(Fraction(7, 72)), decimal(Fraction(1, 6**400), 3), decimal(Fraction(21, 2))
    ('0.0972222', '5.49e-312', '10.5')
    """
    top, bottom = abs(value.numerator), value.denominator
    if not top:
        return "0"
    shift = digits + 3 - int((top.bit_length() - bottom.bit_length()) * 0.30102999566398)
    quotient, rest = divmod(top * 10**shift, bottom) if shift >= 0 else divmod(top, bottom * 10**-shift)
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    number = context.scaleb(Decimal(10 * quotient + bool(rest)), -shift - 1)  # the last digit breaks false ties
    if not rest and Fraction(number) == abs(value):
        number = context.normalize(number)
    return "-" * (value < 0) + format(number, "f" if -6 <= number.adjusted() < digits else "e")


def number(value: Any, width: int = 24) -> str:
    """A rational exactly if that fits the width, and otherwise as a decimal after ≈."""
    if isinstance(value, (int, Fraction)) and (value.numerator * value.denominator).bit_length() > width * 3.3:
        return f"≈{decimal(value, 10)}"
    return str(value)


def progress(items: Iterable[T], unit: str, total: int | None = None) -> Iterable[T]:
    """The items, with a bar on the terminal once they have taken a second."""
    from tqdm import tqdm

    return tqdm(items, unit=f" {unit}", total=total, delay=1, leave=False, disable=None)


def escape_latex(text: str) -> str:
    special = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"}
    return re.sub(r"[\\^~&%$#_{}]", lambda match: special.get(match[0], "\\" + match[0]), text)


def table(headers: Sequence[str], rows: Iterable[Sequence[Any]], style: Style = "text", align: str = "") -> str:
    """Rows under their headers; `align` has an l or an r for each column, and defaults to the left.

    >>> print(table(["face", "ways"], [("<1>", 2)], "markdown", "lr"))
    | face   |   ways |
    |:-------|-------:|
    | \\<1\\>  |      2 |
    """
    from tabulate import tabulate

    def cell(value: Any) -> str:
        text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text) if style == "markdown" else text

    cells = [list(map(cell, row)) for row in rows]
    sides = [{"l": "left", "r": "right"}[side] for side in align.ljust(len(headers), "l")] if cells else None
    return str(tabulate(cells, list(map(cell, headers)), _FORMATS[style], disable_numparse=True, colalign=sides))


class Report:
    """Something that reads as text in a terminal and as a table in a notebook."""

    def table(self, style: Style = "text") -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        return self.table("html")
