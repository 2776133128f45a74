"""`symdice bias`: test a file of throws or counts against a die."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from fractions import Fraction
from pathlib import Path

import symdice
from symdice.cli.arguments import integer
from symdice.errors import SymdiceError


def _level(text: str) -> Fraction:
    try:
        return Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise ArgumentTypeError(f"{text!r} is not a level such as 0.01 or 1%") from None


def define(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="throws or counts, as text or CSV; - for standard input")
    parser.add_argument(
        "--die", help="a number of faces, or dice such as 2d6 (default: the fair die the file suggests)"
    )
    kinds = parser.add_mutually_exclusive_group()
    for kind, meaning in (("throws", "is one throw"), ("counts", "says how often a face came up")):
        kinds.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind, help=f"each number {meaning}")
    parser.add_argument("--level", type=_level, default="0.05", help="the level of significance (default 0.05)")
    methods = ["auto", "exact", "asymptotic"]
    parser.add_argument("--method", choices=methods, default="auto", help="for the p-value (auto: exact if few throws)")
    parser.set_defaults(run=_run)


def _content(name: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise SymdiceError(f"cannot read {name}: {error.strerror}") from None


def _run(options: Namespace) -> None:
    from symdice import bias

    die = options.die
    if die is not None:
        die = integer(die) if die.isascii() and die.isdigit() else symdice.parse(die)
    record = bias.read(_content(options.file), die, options.kind)
    print("; ".join(record.notes), file=sys.stderr)
    result = bias.chi_square(record.counts, record.die, level=options.level, method=options.method)
    name = options.die if isinstance(die, symdice.Die) else f"a fair die with {len(result.observed)} faces"
    print(f"Tested against {name}.\n\n{result}")
