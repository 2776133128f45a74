"""The named commands. Each defines its arguments, and imports its subject only when it runs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

import symdice

EXAMPLES = """examples:
  symdice 3d6                 the table of three six-sided dice
  symdice "8d6 >= 30"         one exact probability
  symdice ways 3 6 8          the ways for 3 dice with 6 faces to total 8
"""


def _ways(parser: ArgumentParser) -> None:
    for name in ("dice", "faces", "total"):
        parser.add_argument(name, type=int)
    parser.add_argument("--mod", type=int, help="give the remainder modulo this number")

    def run(options: Namespace) -> None:
        print(symdice.ways(options.dice, options.faces, options.total, options.mod))

    parser.set_defaults(run=run)


COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "ways": ("count the rolls with a given total", _ways),
}
