"""A literal roller for Roll20, written from its Dice Reference (wiki.roll20.net/Dice_Reference)."""

import re
from dataclasses import dataclass, field

from .formulas import Formula, round_half_up
from .rolls import Rejected

DIALECT = "roll20"
POINT = r"([<>=]?)(\d+)"


def roller(text):
    text = re.sub(r"^/(roll|r|gmroll) |&\{tracker\}", "", text)
    text = re.sub(r"\[[A-Za-z ]+\]", "", text)
    # A comparison after `dice+n` is short for the group of one member.
    text = re.sub(r"^(\d*d\d+[-+]\d+)(?=[<>=])", r"{\1}", text)

    def roll(throw):
        formula = text
        while inline := re.search(r"\[\[([^][]*)\]\]", formula):
            value = Roll(inline[1], throw).whole()
            written = str(value) if value >= 0 and value == int(value) else f"({value})"
            formula = formula[: inline.start()] + written + formula[inline.end() :]
        return Roll(formula, throw).whole()

    return roll


def meets(value, *points):
    """Whether any compare point holds. Both `<` and `>` include the bound."""
    return any({"<": value <= n, ">": value >= n, "=": value == n}[sign] for sign, n in points)


@dataclass
class Modifiers:
    style: str = ""
    explode: list = field(default_factory=list)
    reroll: list = field(default_factory=list)
    reroll_once: list = field(default_factory=list)
    selections: list = field(default_factory=list)
    success: list = field(default_factory=list)
    failure: list = field(default_factory=list)

    def kept(self, values):
        for word, n in self.selections:
            values = sorted(values, reverse=word in ("k", "kh", "dh"))
            values = values[:n] if word[0] == "k" else values[n:]
        return values

    def total(self, values):
        values = self.kept(values)
        if self.success:
            return sum(meets(value, *self.success) - meets(value, *self.failure) for value in values)
        return sum(values)


class Roll(Formula):
    def point(self, default=None):
        match = self.take(POINT) if default is not None else self.need(POINT)
        return (match[1] or "=", int(match[2])) if match else ("=", default)

    def modifiers(self, faces=(None,)):
        found = Modifiers()
        while word := self.take(r"!!|!p|!|ro|r|[kd][hl]?|c[sf]|s[ad]?|f|(?=[<>=])"):
            match word[0]:
                case "!" | "!!" | "!p":
                    found.style = word[0]
                    found.explode.append(self.point(faces[-1]))
                case "r":
                    found.reroll.append(self.point(faces[0]))
                case "ro":
                    found.reroll_once.append(self.point(faces[0]))
                case "k" | "kh" | "kl" | "d" | "dh" | "dl":
                    found.selections.append((word[0], int(self.need(r"\d+")[0])))
                case "":
                    found.success.append(self.point())
                case "f":
                    found.failure.append(self.point())
                case "cs" | "cf":
                    self.point()  # These only colour the result, as sorting only arranges it.
        if found.failure and not found.success:
            raise Rejected("failures need a success check")
        return found

    def settle(self, count):
        """The dice on the table once they have stopped rolling, and the modifiers."""
        faces = (-1, 0, 1) if self.take("F") else range(1, round_half_up(self.number()) + 1)
        if not faces or count < 0:
            raise Rejected("no such dice")
        rules = self.modifiers(faces)
        if any(meets(face, *rules.explode) and meets(face, *rules.reroll, *rules.reroll_once) for face in faces):
            raise Rejected("the reference does not say whether a face explodes before it is rerolled")
        table = []
        for _ in range(round_half_up(count)):
            chain = [self.one_die(faces, rules)]
            while meets(chain[-1], *rules.explode):
                chain.append(self.one_die(faces, rules))
            if rules.style == "!!":
                chain = [sum(chain)]
            elif rules.style == "!p":
                chain[1:] = [face - 1 for face in chain[1:]]
            table += chain
        return table, rules

    def one_die(self, faces, rules):
        face = self.throw(faces)
        if meets(face, *rules.reroll_once):
            face = self.throw(faces)
        while meets(face, *rules.reroll):
            face = self.throw(faces)
        return face

    def dice(self, count):
        table, rules = self.settle(count)
        return rules.total(table)

    def group(self):
        if not self.take(r"(?=[^{},]*\}[kd<>=])"):
            totals = self.members(r"\}")
            return self.modifiers().total(totals)
        # With one member, the group's modifiers see single dice.
        values = []
        while count := self.take(r"\s*\+?\s*(\d*)d"):
            table, rules = self.settle(int(count[1] or 1))
            values += rules.kept(table)
        arithmetic = self.need(r"([^}]*)\}")[1]
        rules = self.modifiers()
        if arithmetic.strip() and rules.selections:
            raise Rejected("the reference does not say how a number is kept among dice")
        return rules.total([Roll(f"({value}){arithmetic}", None).whole() for value in values])
