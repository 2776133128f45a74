"""The `symdice` command. It reads arguments and prints; the mathematics is all in the layers below."""

import argparse
import os
import sys
from collections.abc import Sequence

from symdice.budget import limits
from symdice.cli import commands, rolls
from symdice.cli.arguments import add_limits
from symdice.errors import SymdiceError


def _parser(arguments: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="symdice",
        usage="symdice EXPR [EXPR ...] [options]\n       symdice COMMAND ...",
        description="Exact answers about dice.",
        epilog=commands.EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    subparsers = parser.add_subparsers(title="commands", metavar="", prog="symdice", required=True)
    for name, (summary, define) in {"roll": (rolls.SUMMARY, rolls.define), **commands.COMMANDS}.items():
        command = subparsers.add_parser(name, help=summary, description=summary)
        if name == arguments[0]:
            define(command)
            add_limits(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status.

    >>> main(["ways", "3", "6", "8"])
    21
    0
    """
    arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if arguments[0] not in {"roll", "-h", "--help", *commands.COMMANDS}:
        arguments.insert(0, "roll")
    options = _parser(arguments).parse_args(arguments)
    try:
        with limits(seconds=vars(options).get("max_seconds"), gigabytes=vars(options).get("max_gigabytes")):
            status: int = options.run(options) or 0
        sys.stdout.flush()
    except (SymdiceError, TypeError) as error:
        print(f"symdice: {_for_the_shell(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python reports it again on leaving
        return 0
    return status


def _for_the_shell(message: str) -> str:
    for name in ("seconds", "gigabytes"):
        message = message.replace(f"`with symdice.limits({name}=...):`", f"--max-{name}")
    return message.replace("mod=", "--mod").replace("digits=", "--digits ").replace("dialect=", "--dialect ")
