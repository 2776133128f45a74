"""The `symdice` command. It reads arguments and prints; the mathematics is all in the layers below."""

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Sequence

from symdice import __version__
from symdice.budget import limits
from symdice.cli import commands, rolls
from symdice.cli.options import add_limits
from symdice.errors import SymdiceError


def _options(arguments: list[str]) -> argparse.Namespace:
    """Parse the arguments, of which the first names the command. Only that command's options are defined."""
    parser = argparse.ArgumentParser(
        prog="symdice",
        usage="symdice EXPR [EXPR ...] [options]\n       symdice COMMAND ...",
        description="Exact answers about dice.",
        epilog=commands.EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"symdice {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="", prog="symdice", required=True)
    for name, (summary, define) in {"roll": (rolls.SUMMARY, rolls.define), **commands.COMMANDS}.items():
        command = subparsers.add_parser(name, help=summary, description=summary)
        if name == arguments[0]:
            define(command)
            add_limits(command)
            if name != "count":  # which has commands of its own
                return command.parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status.

    >>> main(["ways", "3", "6", "8"])
    21
    0
    """
    arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    if arguments[0] not in {"roll", "-h", "--help", "--version", *commands.COMMANDS}:
        arguments.insert(0, "roll")
    # Dice and formulas may begin with a minus sign, which argparse would take for an option.
    arguments = [f" {word}" if re.match(r"-(?!h$|-|[0-9]+$)\S", word) else word for word in arguments]
    if sys.stdout is None:
        print("symdice: standard output is closed", file=sys.stderr)
        return 2
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows redirects in a code page that lacks bars and Φ
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = _options(arguments)
        with limits(seconds=vars(options).get("max_seconds"), gigabytes=vars(options).get("max_gigabytes")):
            status: int = options.run(options) or 0
        sys.stdout.flush()
    except (SymdiceError, TypeError) as error:
        print(f"symdice: {_for_the_shell(str(error))}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        return 0
    except OSError as error:
        print(f"symdice: {error}", file=sys.stderr)
        return 2
    except Exception as error:  # Python would end with 1, which means that a claim is refuted
        print(f"symdice: internal error: {type(error).__name__}: {error}", file=sys.stderr)
        return 2
    return status


def _for_the_shell(message: str) -> str:
    """The message with the command's options in place of the library's keywords."""
    for name in ("seconds", "gigabytes"):
        message = message.replace(f"`with symdice.limits({name}=...):`", f"--max-{name}")
    message = message.replace("pmf, cdf or sf with digits=", "--digits N")
    return message.replace("mod=", "--mod").replace("digits=", "--digits ").replace("dialect=", "--dialect ")


def run() -> None:
    """The installed command. Ctrl-C ends it at once, which Python's own handler cannot do inside a call to FLINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stderr = sys.stderr or io.StringIO()  # if it is closed, print would send messages to standard output
    status = main()
    if sys.stdout:
        try:
            sys.stdout.flush()
        except OSError:  # main has dealt with it, and Python would report it again on leaving
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
