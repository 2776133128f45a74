"""`symdice EXPR [EXPR …]`: what was read, its mean and deviation, and its table; or the chance of an event."""

import math
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import symdice
from symdice import display
from symdice.algebra.scalars import fraction, is_rational
from symdice.arguments import integer_argument
from symdice.cli.options import add_dialect, integer
from symdice.errors import SymdiceError

if TYPE_CHECKING:
    from symdice.notation import Reading

SUMMARY = "the table of a roll, or the chance of an event (the word `roll` may be left out)"
_SIDE_BY_SIDE = 6


def define(parser: ArgumentParser) -> None:
    parser.add_argument("expressions", metavar="EXPR", nargs="+", help='dice notation, such as 4d6kh3 or "8d6 >= 30"')
    add_dialect(parser)
    add_formats(parser)
    parser.set_defaults(run=_run)


def add_formats(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="every row, and every digit of each fraction")
    parser.add_argument(
        "--digits", type=integer, metavar="N", help="decimals with N correct digits, even for huge sums"
    )
    parser.add_argument("--columns", metavar="A,B", help="some of ways, probability, percent, at-least, at-most, bar")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="JSON, with exact values as strings")
    formats.add_argument("--csv", action="store_true", help="CSV, for a spreadsheet")
    formats.add_argument("--latex", action="store_true", help="a LaTeX table")
    parser.add_argument("--plot", metavar="FILE", help="also save a picture, such as dice.png or dice.svg")
    parser.add_argument("--kind", choices=("exactly", "at-least", "at-most"), default="exactly", help="what to plot")
    parser.add_argument("--title", help="the picture's title")


def _deviation(variance: int | Fraction, digits: int) -> str:
    """The square root of the variance as a decimal. It uses integers, since sympy is slow to load."""
    scale = 10 ** (digits + 5 + max(0, variance.denominator.bit_length() - variance.numerator.bit_length()) // 6)
    root = Fraction(math.isqrt(variance.numerator * scale**2 // variance.denominator), scale)
    return display.decimal(root if root * root == variance else root + Fraction(1, 2 * scale), digits)


def _number(value: Any, options: Namespace) -> str:
    if not is_rational(value):
        return str(value)
    exact = str(value) if options.all else display.number(value, 60)
    decimal = display.decimal(value, options.digits or 6)
    if exact.startswith("≈"):
        return f"≈ {decimal}"
    return exact if value.denominator == 1 else f"{exact} {'=' if Fraction(decimal) == value else '≈'} {decimal}"


def _summary(reading: "Reading", options: Namespace) -> str:
    if reading.event:
        chance = reading.chance(options.digits)
        return _number(chance, options) + ("" if hasattr(chance, "free_symbols") else f" ({display.percent(chance)})")
    line = f"mean {_number(reading.die.mean(), options)}"
    try:
        variance = reading.die.var()
    except SymdiceError:  # some kept dice have only their mean
        return line
    return line + (
        f", deviation {_deviation(variance, options.digits or 6)}"
        if is_rational(variance)
        else f", variance {variance}"
    )


def _record(text: str, reading: "Reading", options: Namespace) -> dict[str, Any]:
    """The record of one roll for --json. Its values are exact strings, or decimals with --digits."""

    def written(value: Any) -> str | None:
        rounded = options.digits and is_rational(value)
        return None if value is None else display.decimal(value, options.digits) if rounded else str(value)

    record: dict[str, Any] = {"expression": text, "read_as": reading.words or None}
    if reading.event:
        return record | {"probability": written(reading.chance(options.digits))}
    record["mean"] = written(reading.die.mean())
    try:
        record["variance"] = written(reading.die.var())
    except SymdiceError:
        record["variance"] = None
    if not reading.symbolic:
        table = reading.die.rows()
        rows = [
            {
                "outcome": str(fraction(row.outcome)),
                "ways": row.ways and str(row.ways),
                "probability": written(row.chance),
                "at_least": written(row.at_least),
            }
            for row in table.rows
        ]
        record |= {"rows": rows, "below_first_row": written(table.below), "beyond_last_row": written(table.beyond)}
    return record


def _csv(rolls: Sequence[tuple[str, "Reading | None"]], options: Namespace) -> str:
    """Chances are decimals, since a spreadsheet takes 1/6 for a date; the numerator and denominator keep them exact."""

    def cells(chance: Any) -> list[Any]:
        return [chance.numerator, chance.denominator, display.decimal(chance, options.digits or 15)]

    lines: list[list[Any]] = []
    for text, reading in rolls:
        if reading is None:
            lines.append([text, "no outcomes", "", "", "", ""])
            continue
        if reading.symbolic:
            raise SymdiceError("a spreadsheet needs numbers in place of letters")
        table = reading.die.rows()
        first, last = table.rows[0].outcome, table.rows[-1].outcome
        lines += [[text, f"below {first}", *cells(table.below), ""]] * bool(table.below)
        for row in table.rows:
            outcome = row.outcome if isinstance(row.outcome, int) else display.decimal(row.outcome, 15)
            lines.append([text, outcome, *cells(row.chance), display.decimal(row.at_least or 0, options.digits or 15)])
        lines += [[text, f"above {last}", *cells(table.beyond), ""]] * bool(table.beyond)
    return display.spreadsheet(["expression", "outcome", "numerator", "denominator", "probability", "at least"], lines)


def _run(options: Namespace) -> None:
    from symdice.notation import read

    texts = [text.strip() for text in options.expressions]
    show(lambda: [(text, read(text, options.dialect)) for text in texts], options)


def show(find: Callable[[], Sequence[tuple[str, "Reading | None"]]], options: Namespace) -> None:
    """Print the named rolls that `find` works out, in the format of the options. None is a die without outcomes."""
    if options.digits is not None and integer_argument(options.digits, "--digits", 1) > display.MOST_DIGITS:
        raise SymdiceError(f"--digits may be at most {display.MOST_DIGITS:,}")
    if options.columns and (options.json or options.csv):
        raise SymdiceError("--json and --csv have fixed columns; leave out --columns")
    with display.waiting():
        rolls = find()
        if options.plot:
            dice = {text: reading.die for text, reading in rolls if reading}
            symdice.plot(dice, kind=options.kind, title=options.title, file=options.plot)
        output = _output(rolls, options)
    print(output.rstrip("\n"))


def _output(rolls: Sequence[tuple[str, "Reading | None"]], options: Namespace) -> str:
    if options.json:
        import json

        records = [_record(text, r, options) if r else {"expression": text, "rows": []} for text, r in rolls]
        return json.dumps(records, indent=2)
    if options.csv:
        return _csv(rolls, options)
    lines = [
        f"{text}: {r.words}\n  {_summary(r, options)}"
        if r and r.words
        else f"{text}: {_summary(r, options) if r else 'no outcomes'}"
        for text, r in rolls
    ]
    style: display.Style = "latex" if options.latex else "text"
    if options.latex:
        lines = [f"% {part}" for line in lines for part in line.splitlines()]
    tabled = [(text, r.die) for text, r in rolls if r and not r.symbolic and (options.latex or not r.event)]
    columns = options.columns and options.columns.split(",")
    try:
        for first in range(0, len(tabled), _SIDE_BY_SIDE):
            dice = dict(tabled[first : first + _SIDE_BY_SIDE])
            lines += ["", symdice.table(dice, style=style, columns=columns, full=options.all, digits=options.digits)]
    except SymdiceError:
        print("\n".join(lines), flush=True)  # the moments stand without the table
        raise
    if not (options.all or options.latex) and any(re.search(r"(?<![0-9] )≈|\n\(", line) for line in lines):
        lines.append("(--all shows every row and every digit)")
    return "\n".join(lines)
