"""A literal roller for Foundry, written from its articles on dice and the behaviour of Die, DiceTerm and PoolTerm.

Where the two differ it follows the client, but for one slip: there `r` and `xo` can run on into the new dice if the
last old die was dropped. Here once is once.
"""

import operator
import re
from dataclasses import dataclass
from typing import ClassVar

from .formulas import Formula
from .rolls import Rejected

DIALECT = "foundry"
SIGNS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SELECTIONS = {"k", "kh", "kl", "d", "dh", "dl"}
ON_POOLS = SELECTIONS | {"cs", "cf"}
ON_FATE_DICE = SELECTIONS | {"r", "rr"}
ON_DICE = ON_POOLS | {"r", "rr", "x", "xo", "min", "max", "even", "odd", "df", "sf", "ms"}


def roller(text):
    text = re.sub(r"^/(roll|r) |\[[^]]*\]|#.*", "", text)
    return lambda throw: Roll(text, throw).whole()


@dataclass
class Result:
    """Every modifier tests `face`; some change `worth`, which is what is added up."""

    face: int
    worth: int
    active: bool = True
    success: bool | None = None
    failure: bool = False


class Term:
    def __init__(self, values, throw=None, faces=None):
        self.results = [Result(value, value) for value in values]
        self.throw = throw
        self.faces = faces
        self.margin = lambda total: total

    def total(self):
        return self.margin(sum(result.worth for result in self.results if result.active))

    def apply(self, word, first, sign, second):
        cap, number = (first, second) if sign else (None, first)
        if number is None and word in ("r", "rr", "x", "xo"):
            number = 1 if word[0] == "r" else len(self.faces)
        if number is None and word in ("cs", "cf", "ms", "c"):
            raise Rejected("the article, the client and its comments give three meanings")

        def test(face):
            return SIGNS[sign or "="](face, number)

        match word:
            case "r" | "rr" | "x" | "xo":
                self.roll_more(test, cap, replace=word[0] == "r", again=word in ("rr", "x"))
            case "cs" | "c":
                self.count_successes(test)
            case "even" | "odd":
                self.count_successes(lambda face: face % 2 == (word == "odd"), clear=False)
            case "cf":
                self.count_failures(test)
            case "df" | "sf":
                self.deduct(None if number is None else test, by_face=word == "sf")
            case "min" | "max":
                for result in self.results:
                    if number is not None and (result.face < number if word == "min" else result.face > number):
                        result.worth = number
            case "ms":
                self.margin = lambda total: number - total if sign in ("<", "<=") else total - number
            case _:
                self.select(word, number or 1)

    def roll_more(self, test, cap, replace, again):
        # New dice go to the end of the list, where a loop over the list itself meets them.
        for result in self.results if again else list(self.results):
            if result.active and test(result.face) and cap != 0:
                result.active = not replace
                face = self.throw(self.faces)
                self.results.append(Result(face, face))
                cap = cap and cap - 1

    def select(self, word, n):
        active = [result for result in self.results if result.active]
        losses = max(len(active) - n, 0) if word[0] == "k" else n
        if losses >= len(active):
            return  # Asked to drop every die, Foundry drops none.
        lose_highest = word in ("kl", "dh")
        for result in sorted(active, key=lambda result: -result.face if lose_highest else result.face)[:losses]:
            result.active = False

    def count_successes(self, test, clear=True):
        for result in self.results:
            result.success = test(result.face)
            result.worth = int(result.success)
            if result.success and clear:
                result.failure = False

    def count_failures(self, test):
        for result in self.results:
            result.failure = test(result.face)
            result.worth = int(result.failure)
            if result.failure:
                result.success = None

    def deduct(self, test, by_face):
        for result in self.results:
            if test(result.face) if test else result.success is False:
                result.failure, result.success = True, None
            if result.failure:
                result.worth = -result.face if by_face else -1


class Roll(Formula):
    FUNCTIONS: ClassVar = Formula.FUNCTIONS | {"min": min, "max": max}

    def whole(self):
        """The documents give a number no modifiers. A margin after one is taken of the whole sum."""
        total = self.modified(Term([self.sum()]), {"ms"})
        self.need(r"\s*$")
        return total

    def dice(self, count):
        if self.take("[fF]"):
            faces, known = (-1, 0, 1), ON_FATE_DICE
        elif self.take("c"):
            faces, known = (0, 1), {"c"}
        else:
            faces, known = range(1, int(self.number()) + 1), ON_DICE
        return self.modified(Term([self.throw(faces) for _ in range(int(count))], self.throw, faces), known)

    def group(self):
        return self.modified(Term(self.members(r"\}")), ON_POOLS)

    def modified(self, term, known):
        while match := self.take(r"([a-z]+)(\d+)?([<>=]+)?"):
            word, first, sign = match.groups()
            if word not in known:
                raise Rejected("the client splits letters that touch, and loses the numbers after them")
            term.apply(word, first and int(first), sign, self.number() if sign else None)
        return term.total()
