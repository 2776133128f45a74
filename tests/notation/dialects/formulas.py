"""The arithmetic that Roll20 and Foundry share, worked out while the text is read."""

import math
import re
from fractions import Fraction
from typing import ClassVar

from .rolls import Rejected


def round_half_up(x):
    return math.floor(x + Fraction(1, 2))


class Formula:
    """A subclass gives `dice(count)`, called after the `d`, and `group()`, called after the `{`."""

    FUNCTIONS: ClassVar = {"floor": math.floor, "ceil": math.ceil, "round": round_half_up, "abs": abs}

    def __init__(self, text, throw):
        self.rest = text
        self.throw = throw

    def take(self, pattern):
        match = re.match(pattern, self.rest)
        if match:
            self.rest = self.rest[match.end() :]
        return match

    def need(self, pattern):
        match = self.take(pattern)
        assert match, f"the twin expected {pattern!r} at {self.rest!r}"
        return match

    def whole(self):
        value = self.sum()
        self.need(r"\s*$")
        return value

    def sum(self):
        value = self.product()
        while sign := self.take(r"\s*([-+])"):
            value += self.product() * (1 if sign[1] == "+" else -1)
        return value

    def product(self):
        value = self.power()
        while sign := self.take(r"\s*([*/%])"):
            other = self.power()
            if sign[1] == "*":
                value *= other
            elif other == 0:
                raise Rejected("division by zero")
            elif sign[1] == "/":
                value = Fraction(value) / other
            else:
                # As in JavaScript, the remainder has the sign of the dividend.
                value -= other * math.trunc(Fraction(value) / other)
        return value

    def power(self):
        value = self.term()
        return value ** self.term() if self.take(r"\s*\*\*") else value

    def term(self):
        if self.take(r"\s*-"):
            return -self.term()
        if call := self.take(rf"\s*({'|'.join(self.FUNCTIONS)})\("):
            return self.FUNCTIONS[call[1]](*self.members(r"\)"))
        if self.take(r"\s*\{"):
            return self.group()
        if self.take(r"\s*d"):
            return self.dice(1)
        value = self.number()
        return self.dice(value) if self.take("[dD]") else value

    def number(self):
        if self.take(r"\s*\("):
            (value,) = self.members(r"\)")
            return value
        digits = self.need(r"\s*(\d+(\.\d+)?)")
        return Fraction(digits[1]) if digits[2] else int(digits[1])

    def members(self, closing):
        values = [self.sum()]
        while self.take(r"\s*,"):
            values.append(self.sum())
        self.need(r"\s*" + closing)
        return values
