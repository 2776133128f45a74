"""A number as it stands in print, held to its own digits."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple
from unicodedata import normalize

from symdice.arguments import brief
from symdice.errors import SymdiceError

_INTEGER = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"
_FRACTION = re.compile(rf"(?P<numerator>[-+]?{_INTEGER})(?:/|in)(?P<denominator>{_INTEGER})")
_MIXED = re.compile(
    r"\s*(?P<sign>[-+]?)(?:(?P<integer>[0-9]+)\s+)?(?P<numerator>[0-9]+)\s*/\s*(?P<denominator>0*[1-9][0-9]*)\s*"
)
_DECIMAL = re.compile(
    rf"(?P<sign>[-+]?)(?=[.,]?[0-9])(?P<integer>{_INTEGER})?(?:[.,](?P<decimals>[0-9]*))?"
    r"(?:(?:e|[x×*·]10(?:\^|\*\*)?)(?P<exponent>[-+]?[0-9]{1,6}))?(?P<percent>%|percent)?(?P<more>\.\.\.|[-+])?"
)
_PLAIN = str.maketrans("−–⁻⁰¹²³⁴⁵⁶⁷⁸⁹⁄", "---0123456789/") | {ord("…"): "..."}
_PLAIN |= {ord(sign): " " + normalize("NFKC", sign).replace("⁄", "/") for sign in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}


class Printed(NamedTuple):
    value: Fraction
    unit: Fraction  # of the last digit; 0 for a fraction, which is exact
    may_be_cut: bool = False  # it says so, or has enough digits for that to be a fair reading
    is_one_in: bool = False  # the digits are those of its reciprocal


def _integer(digits: str) -> int:
    return int(Decimal(digits.replace(",", "")))  # int() alone stops at 4300 digits


def read_printed(text: str) -> Printed:
    """A decimal, a percentage, a fraction or a mixed number.

    >>> read_printed("49.29 %")
    Printed(value=Fraction(4929, 10000), unit=Fraction(1, 10000), may_be_cut=True, is_one_in=False)
    """
    spaced = text.lower().translate(_PLAIN)
    compact = re.sub(r"\s", "", spaced)
    # Three digits after a space may as well be a group of thousands.
    match = _MIXED.fullmatch(spaced)
    if match and len(match["numerator"]) < 3 and int(match["numerator"]) < _integer(match["denominator"]):
        value = _integer(match["integer"] or "0") + Fraction(int(match["numerator"]), _integer(match["denominator"]))
        return Printed(-value if match["sign"] == "-" else value, Fraction(0))
    if (match := re.fullmatch(r"(?:1|one)in([0-9][0-9.,]*)", compact)) and (odds := read_printed(match[1])).value:
        return odds._replace(value=1 / odds.value, is_one_in=True)
    if (
        (match := _FRACTION.fullmatch(compact))
        and _integer(match["denominator"])
        and not re.search(r"\d\s+\d+\s*/", spaced)
    ):
        return Printed(Fraction(_integer(match["numerator"]), _integer(match["denominator"])), Fraction(0))
    if match := _DECIMAL.fullmatch(compact):
        decimals = match["decimals"] or ""
        unit = Fraction(10) ** (int(match["exponent"] or 0) - len(decimals) - 2 * bool(match["percent"]))
        value = _integer(match["sign"] + (match["integer"] or "0") + decimals) * unit
        may_be_cut = bool(match["more"]) or (bool(decimals) and abs(value) >= 10 * unit)
        is_one_digit = re.fullmatch(r"[-+]?[0-9]", compact) or not (value or decimals)  # too few to be a rounding
        return Printed(value, Fraction(0) if is_one_digit else unit, may_be_cut)
    raise SymdiceError(
        f"cannot read {brief(text)} as a printed number such as 0.4929, 49.29%, 1.62e-4 or 244/495; "
        "give a formula as a sympy expression"
    )
