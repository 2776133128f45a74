"""`symdice count`: the functions of `symdice.counting`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

import symdice
from symdice.cli.options import add_limits, add_modulus, integer, integer_or_letter


def _integers(text: str) -> list[int]:
    return [integer(word) for word in re.split(r"[,;\s]+", text.strip("[](), ")) if word]


def _graph(text: str) -> dict[str, list[str]]:
    graph: dict[str, list[str]] = {}
    for edge in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*(->|>|--|-)\s*", r"\1", text))):
        if not (match := re.fullmatch(r"(\w+)(->|>|--|-)(\w+)", edge)):
            raise ArgumentTypeError(f"{edge!r} is not an edge such as a>b (one way) or a-b (both ways)")
        for source, target in {(match[1], match[3])} | (set() if ">" in match[2] else {(match[3], match[1])}):
            graph.setdefault(source, []).append(target)
    return graph


def _cell(text: str) -> tuple[int, ...]:
    if len(cell := tuple(_integers(text))) != 2:
        raise ArgumentTypeError(f"{text!r} is not a cell such as 2,3")
    return cell


def _grid(text: str) -> tuple[int, int] | str:
    size = re.fullmatch(r"\s*([0-9]+)\s*[x×X]\s*([0-9]+)\s*", text)
    return (integer(size[1]), integer(size[2])) if size else text


_PARTS = {"--parts": {"type": integer}, "--sizes": {"type": _integers, "help": "such as 1,2,5"}}
_CELLS = {"type": _cell, "nargs": "+", "default": (), "metavar": "ROW,COLUMN"}
_FAMILIES: dict[str, tuple[str, dict[str, Any]]] = {
    "compositions": ("ordered sums", {"total": {"type": integer_or_letter}, **_PARTS}),
    "partitions": (
        "unordered sums",
        {
            "total": {"type": integer_or_letter},
            **_PARTS,
            "--largest": {"type": integer},
            "--distinct": {"action": "store_true", "help": "no part is used twice"},
        },
    ),
    "decodings": ("readings of digits as 1 to 26", {"digits": {}}),
    "grid-paths": (
        "paths right and down",
        {
            "grid": {"type": _grid, "help": "3x7, or rows such as .../.#./..."},
            "--obstacles": _CELLS,
            "--through": _CELLS,
        },
    ),
    "walks": (
        "walks in a graph",
        {
            "graph": {"type": _graph, "help": "edges such as 'a>b,b-c'"},
            "steps": {"type": integer_or_letter},
            "--start": {},
            "--end": {},
        },
    ),
    "knight-dialer": ("numbers that a knight can dial", {"length": {"type": integer_or_letter}}),
    "tilings": (
        "tilings of a strip",
        {
            "width": {"type": integer_or_letter},
            "length": {"type": integer_or_letter},
            "--pieces": {"nargs": "+", "default": "domino"},
        },
    ),
    "colorings": (
        "proper colourings of a grid",
        {
            "rows": {"type": integer_or_letter},
            "columns": {"type": integer_or_letter},
            "--colors": {"type": integer, "default": 3},
        },
    ),
    "playlists": (
        "playlists with every song",
        {"songs": {"type": integer}, "length": {"type": integer_or_letter}, "--gap": {"type": integer, "default": 0}},
    ),
}


def define(parser: ArgumentParser) -> None:
    parser.epilog = "A letter in place of the size gives the closed form."
    subparsers = parser.add_subparsers(dest="family", metavar="FAMILY", required=True)
    for name, (summary, arguments) in _FAMILIES.items():
        family = subparsers.add_parser(name, help=summary, description=summary)
        add_limits(family)
        for argument, settings in arguments.items():
            family.add_argument(argument, **settings)
        add_modulus(family)
    parser.set_defaults(run=_run)


def _run(options: Namespace) -> None:
    names = [argument.lstrip("-") for argument in _FAMILIES[options.family][1]]
    function = getattr(symdice.counting, options.family.replace("-", "_"))
    print(function(**{name: getattr(options, name) for name in [*names, "mod"]}))
