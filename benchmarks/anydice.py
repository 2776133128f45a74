"""AnyDice programs.

The programs are in tests/anydice/styles.py. Both sides parse the text and list every output. dyceum rounds its weights
to 256 bits, as it does by default, so the chances are compared to 12 places.
"""

import statistics
import warnings
from fractions import Fraction
from functools import partial

import dyceum.anydice

from benchmarks.harness import Case
from symdice import anydice
from tests.anydice.styles import PROGRAMS

warnings.simplefilter("ignore")
anydice.run("output 1@2d6")  # both have built their parsers before the clock starts
dyceum.anydice.run("output 1@2d6")


SCALE = 10**12 + 39  # a prime, so that no decimal chance lies at a tie


def ours(text):
    return [die.counts() for _, die in anydice.run(text)]


def theirs(text):
    return [dict(die.items()) for _, die in dyceum.anydice.run(text)]


def rounded(outputs):
    totals = [sum(counts.values()) for counts in outputs]
    chances = (
        {x: round(Fraction(w, total) * SCALE) for x, w in counts.items()} for counts, total in zip(outputs, totals)
    )
    return [{x: chance for x, chance in each.items() if chance} for each in chances]


def SUMMARY(timings):
    ratio = statistics.median(theirs / ours for ours, theirs in timings)
    return [("median of the programs", "", "", "", f"{ratio:.0f}×", "", "", "")]


QUICK_IN_DYCEUM = {
    "attack against armour",
    "ten again",
    "ability scores",
    "roll and keep",
    "building a die",
}  # under 0.1 s
CASES = [
    *(
        Case(name, partial(ours, text), "dyceum", partial(theirs, text), 1 if name in QUICK_IN_DYCEUM else 10, rounded)
        for name, text in PROGRAMS.items()
    ),
    Case("300@(1000d100)", partial(ours, "output 300@(1000d100)"), goal=1),
]
