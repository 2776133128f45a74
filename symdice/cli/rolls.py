"""`symdice EXPR`: the table of a roll, or the chance of an event."""

from argparse import ArgumentParser, Namespace

from symdice import P, display
from symdice.series.scalars import integer, ratio

SUMMARY = "the table of a roll, or the chance of an event (the word `roll` may be left out)"


def define(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPR")
    parser.set_defaults(run=_run)


def _run(options: Namespace) -> None:
    from symdice.notation import parse

    die = parse(options.expression)
    if set("<=>") & set(options.expression):
        print(f"{P(die)} = {display.decimal(P(die), 10)}")
        return
    counts = die.counts()
    rows, total = [], sum(counts.values())
    remaining = total
    for outcome, count in counts.items():
        percents = (display.decimal(ratio(100 * weight, total), 4) + "%" for weight in (count, remaining))
        rows.append((outcome, integer(count), ratio(count, total), *percents))
        remaining -= count
    print(display.table(["outcome", "ways", "probability", "percent", "at least"], rows, align="rrrrr"))
