"""A claim joins a computation to its line of recorded.tsv, which has the printed value, the right one and their kind.

A recorded value is a fraction, which is exact; a decimal, which is held to its digits; words; or a table of those,
written "key: value; key: value". A dash stands for no value.
"""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from symdice import audit, verify

with (Path(__file__).parent / "recorded.tsv").open(encoding="utf-8") as lines:
    RECORDED = {row["id"]: row for row in csv.DictReader(lines, delimiter="\t")}


def listed(values):
    return ", ".join(map(str, values)) or "none"


def common(values):
    """The value that all of these share."""
    [value] = set(values)
    return value


def entries(text):
    """A recorded value as a table; a single value has the key ""."""
    return dict(entry.split(": ") for entry in text.split("; ")) if ": " in text else {"": text}


def keyed(value):
    return {str(key): entry for key, entry in value.items()} if isinstance(value, dict) else {"": value}


def sides(text, value):
    """`verify` reads text as a formula, so words go in as the results of functions."""
    return (lambda: text, lambda: value) if isinstance(value, str) else (text, value)


def is_exact(text):
    return re.fullmatch(r"-?\d+(/\d+)?", text) is not None


@dataclass
class Claim:
    """`says` puts the value into words, where the book has words. `note` explains a verdict, or why there is none."""

    id: str
    question: str
    compute: Callable[[], Any] | None
    note: str = ""
    says: Callable[[Any], str] | None = None
    slow: bool = False

    def __post_init__(self):
        self.kind, self.printed, self.right = (RECORDED[self.id][column] for column in ("kind", "printed", "right"))

    @cached_property
    def value(self):
        return self.compute()

    def recorded_value(self):
        """The right value as numbers, to stand in for a slow computation."""
        table = {
            key: Fraction(text) if is_exact(text) else float(text) if re.fullmatch(r"[-\d.e]+", text) else text
            for key, text in entries(self.right).items()
        }
        return table.get("", table)

    def against_print(self, value):
        """The audit of what is printed: one verdict, or one for each entry of a table."""
        values = keyed(self.says(value) if self.says else value)
        return audit([(key, *sides(printed, values[key])) for key, printed in entries(self.printed).items()])

    def check(self):
        """Raise unless the computation gives the right value, and the print fares as its kind says."""
        values, rights = keyed(self.value), entries(self.right)
        if values.keys() != rights.keys():
            raise AssertionError(f"{self.id}: computed {self.value}, recorded {self.right}")
        for key, right in rights.items():
            verdict = verify(*sides(right, values[key]))
            if not verdict or (is_exact(right) and verdict.status != "proved"):
                raise AssertionError(f"{self.id} {key}: computed {values[key]}, recorded {right}")
        if self.kind != "not-printed" and bool(self.against_print(self.value)) != (self.kind == "agrees"):
            raise AssertionError(f"{self.id}: recorded as {self.kind}, but\n{self.against_print(self.value)}")


@dataclass
class Section:
    """Claims about one game, whose rules are stated once."""

    title: str
    rules: str = ""
    claims: list[Claim] = field(default_factory=list)

    def ask(self, id, question, compute, *arguments, **options):
        self.claims.append(Claim(id, question, partial(compute, *arguments), **options))

    def leave(self, id, question, reason):
        self.claims.append(Claim(id, question, None, reason))


class Subject(list):
    """The sections of one module."""

    def section(self, title, rules=""):
        self.append(Section(title, rules))
        return self[-1]
