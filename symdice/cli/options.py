"""Arguments that several commands take."""

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sympy import Symbol


def integer(text: str) -> int:
    """The integer that is written as 1000000, 1_000_000, 1e6, 10^6 or 10**9+7."""
    match = re.fullmatch(
        r"(-?[0-9][0-9_]{0,4000})(?:(\^|\*\*|e)([0-9]{1,3}))?([-+][0-9]{1,100})?", text.lower().replace(" ", "")
    )
    if not match or (match[2] and len(match[1]) > 100):
        raise ArgumentTypeError(f"{text!r} is not a whole number such as 1000, 1e6 or 10^9+7")
    base, exponent = int(match[1].replace("_", "")), int(match[3] or 1)
    value: int = base * 10**exponent if match[2] == "e" else abs(base) ** exponent * (-1 if base < 0 else 1)
    return value + int(match[4] or 0)


def integer_or_letter(text: str) -> "int | Symbol":
    if not re.fullmatch("[A-Za-z]", text):
        return integer(text)
    from sympy import Symbol

    return Symbol(text)


def add_dialect(parser: ArgumentParser) -> None:
    choices = ("roll20", "foundry", "avrae", "anydice")
    parser.add_argument("--dialect", type=str.lower, choices=choices, help="read ambiguous notation as this tool does")


def add_modulus(parser: ArgumentParser) -> None:
    parser.add_argument("--mod", type=integer, help="give the remainder modulo this number")


def add_limits(parser: ArgumentParser) -> None:
    for name, default in (("seconds", 60), ("gigabytes", 2)):
        text = f"allow work estimated at this many {name} (default {default})"
        parser.add_argument(f"--max-{name}", type=float, default=SUPPRESS, metavar="N", help=text)
