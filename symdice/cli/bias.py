"""`symdice bias`: test a file of throws or counts against a die."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from fractions import Fraction
from pathlib import Path

import symdice
from symdice import display
from symdice.budget import require
from symdice.cli.options import integer
from symdice.errors import SymdiceError


def _level(text: str) -> Fraction:
    try:
        return Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise ArgumentTypeError(f"{text!r} is not a level such as 0.01 or 1%") from None


def define(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="throws or counts, as a list, CSV, JSON or .xlsx; - for stdin")
    parser.add_argument(
        "--die", help="a number of faces, or dice such as 2d6 (default: the fair die the file suggests)"
    )
    kinds = parser.add_mutually_exclusive_group()
    for kind, meaning in (("throws", "is one throw"), ("counts", "says how often a face came up")):
        kinds.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind, help=f"each number {meaning}")
    parser.add_argument("--column", help="the heading or the number of the column with the throws or the counts")
    parser.add_argument("--sheet", help="the sheet of a workbook that has several")
    parser.add_argument("--match", metavar="PATTERN", help=r'a regular expression for the throws, such as "got (\d+)"')
    parser.add_argument("--level", type=_level, default="0.05", help="the level of significance (default 0.05)")
    methods = ["auto", "exact", "asymptotic"]
    parser.add_argument("--method", choices=methods, default="auto", help="for the p-value (auto: exact if few throws)")
    parser.set_defaults(run=_run)


def _content(name: str) -> bytes:
    try:
        if name == "-":
            return sys.stdin.buffer.read()
        require("this file", 0, Path(name).stat().st_size)
        return Path(name).read_bytes()
    except OSError as error:
        raise SymdiceError(f"cannot read {name}: {error.strerror}") from None


def _run(options: Namespace) -> None:
    from symdice import bias

    die = options.die
    if die is not None:
        die = integer(die) if die.isascii() and die.isdigit() else symdice.parse(die)
    content = _content(options.file)
    records = bias.read_each(
        content, die, options.kind, column=options.column, sheet=options.sheet, match=options.match
    )
    print("; ".join(next(iter(records.values())).notes), file=sys.stderr)
    reports, verdicts = [], []
    for name, record in records.items():
        result = bias.chi_square(record.counts, record.die, level=options.level, method=options.method)
        tested = "Tested" if len(records) == 1 else f"Tested {name!r}"
        against = options.die if isinstance(die, symdice.Die) else _described(record.die)
        reports.append(f"{tested} against {against}.\n\n{result}")
        summary = result.summary()
        verdicts.append((name, result.throws, summary["chi-square"], summary["p-value"], summary["verdict"]))
    if len(records) > 1:
        caution = "each die is tested at this level, so among many fair dice some will seem biased"
        headers = ["die", "throws", "chi-square", "p-value", "verdict"]
        reports.append(display.table(headers, verdicts, align="lrr", notes=[caution]))
    print(*reports, sep="\n\n")


def _described(die: "symdice.Die") -> str:
    weights = die.counts()
    if len(set(weights.values())) == 1:
        return f"a fair die with {len(weights)} faces"
    return "the sum of fair dice that the file names"
