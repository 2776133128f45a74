"""Dice in a formula: where they stand, and their mean, variance or chance.

The dice notation reads them, and knows no more of formulas than a small letter in brackets. So each part of the text
that has no dice is read as a formula and written again in such letters, and the answer gets the user's letters back.
"""

import re
from collections.abc import Callable, Iterator

import sympy
from sympy import Expr

from symdice.errors import SymdiceError, TooLarge
from symdice.notation.dice.reader import read
from symdice.notation.math.formula_grammar import FILLER, QUESTION
from symdice.notation.math.source import Source, closing
from symdice.symbolic.expressions.assumptions import is_integer_valued
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.substitute import evaluate

_HEAD = re.compile(r"(?:(?<![A-Za-z])(?i:mean|var|variance|pr|prob|p)|[EP])(?= *[(\[{])")
_DICE = re.compile(
    r"(?<![A-Za-z_])[dD](?:[0-9%\[{]|[fF](?![a-z]))|[0-9] *[dD] +[0-9]|[0-9][wW][0-9]"
    r"|(?:(?<![A-Za-z_])d|(?<=[0-9)])D)\((?![^()]*\bd\b(?![(%\[{]))"  # d(d + 1) is a product
)
_SIGNS = [  # loosest first
    r",|\band\b",
    r"[<>!=]=|[<>=]",
    r"(?:^|(?<=[\w)\]}!%])(?<![0-9]e)) *[-+]",
    r"(?<!\*)\*(?!\*)|//|/|(?<![dD])%|\bmod\b",
    r"\^|\*\*",
]
_TIGHT = ("/", "//", "%", "mod", "^", "**")
_NOTATION = re.compile(r"[-+*/%^()0-9. ]*(?:(?i:adv|dis)[a-z]*|\[[A-Za-z][A-Za-z ]+\]|#.*)? *| *\[\[[^A-Za-z]*")
_DROPPED = re.compile(r" *[0-9]* *[lhLH] *")
_MODIFIER = re.compile(r"[a-z!]$")
_INTEGERS, _REALS = "nmskjirl", "tabcuvyzgo"


def _questions(text: str) -> Iterator[tuple[int, int]]:
    """Where each outermost mean(…), P(…) or the like starts and ends. P(n, k) and p(1 - p) are among them."""
    end = 0
    while head := _HEAD.search(text, end):
        end = closing(text, head.end()) + 1
        yield head.start(), end


def _hidden(text: str, spans: Iterator[tuple[int, int]]) -> str:
    """The text at the same length, with each span replaced by the characters that stand for a question."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = (QUESTION + FILLER * (end - start))[: end - start]
    return "".join(letters)


def has_dice(text: str) -> bool:
    """Whether there are dice about which nothing is asked."""
    return bool(_DICE.search(_hidden(text, _questions(text))))


def without_questions(text: str) -> str:
    """The text with its questions about dice hidden. P(…) and p(…) are questions only if they hold dice."""

    def asked(text: str, offset: int) -> Iterator[tuple[int, int]]:
        for start, end in _questions(text):
            if not re.match("[pP][^A-Za-z]", text[start:end]) or has_dice(text[start + 1 : end]):
                yield offset + start, offset + end
            else:
                yield from asked(text[start + 1 : end], offset + start + 1)

    return _hidden(text, asked(text, 0))


def _insides(text: str) -> Iterator[tuple[int, int]]:
    """Where the inside of each outermost bracket starts and ends."""
    end = 0
    while opening := re.compile(r"[(\[{]").search(text, end):
        end = closing(text, opening.start())
        yield opening.end(), end


class DiceText:
    """The text of some dice. `formula` reads a part that has none; a tight part stands beside / or ^."""

    def __init__(self, source: Source, dialect: str | None, formula: Callable[[Source, bool], Expr]) -> None:
        self.source, self.dialect, self.formula = source, dialect, formula
        self.proxies: dict[Expr, str] = {}

    def answer(self, question: str) -> Expr:
        """The answer, in the user's letters, to the question "mean", "var" or "chance" about the dice."""
        if not has_dice(self.source.text):
            raise SymdiceError(f"a {question.replace('var', 'variance')} is asked of dice, such as 2d6 or (n)d(m)")
        text = self._written(self.source).strip()
        try:
            reading = read(text, self.dialect)
            if question == "chance" and not reading.event:
                raise SymdiceError(
                    "this is a roll; ask for its mean(…) or var(…), or compare it (a letter d is multiplied with *)"
                )
            value = expression(reading.chance() if question == "chance" else getattr(reading.die, question)())
        except SymdiceError as error:
            kind = TooLarge if isinstance(error, TooLarge) else SymdiceError
            names = {f"({letter})": f"({part})" for part, letter in self.proxies.items() if part.is_Symbol}
            raise kind(re.sub(r"\([a-z]\)", lambda letter: names.get(letter[0], letter[0]), str(error))) from None
        typed = {sympy.Symbol(letter): part for part, letter in self.proxies.items()}
        if strays := value.free_symbols - set(typed):
            raise SymdiceError(f"beside these dice, put the letter {min(map(str, strays))} in round brackets")
        value = value.xreplace({letter: part for letter, part in typed.items() if letter != part})
        return value if value.free_symbols else expression(evaluate(value, {}))

    def _written(self, part: Source, *, tight: bool = False) -> str:
        """The part in dice notation, with proxies in the pieces that have no dice."""
        text = part.text
        if _NOTATION.fullmatch(text):
            return text
        if not has_dice(text):  # the spaces around it say whether a comparison tests the total
            return " " * text.startswith(" ") + self._arithmetic(self.formula(part, tight)) + " " * text.endswith(" ")
        outermost = _hidden(text, _insides(text))
        for pattern in _SIGNS:
            if signs := list(re.finditer(pattern, outermost)):
                return self._between(part, signs)
        pieces, done = [], 0
        for start, end in _insides(text):
            if text[start - 1] == "(" or has_dice(text[start:end]):  # the others hold faces and labels
                inside = self._written(part.part(start, end))
                is_bracketed = text[start - 1] == inside[:1] == "(" and closing(inside, 0) == len(inside) - 1
                pieces += [text[done:start], inside[1:-1] if is_bracketed and not has_dice(inside) else inside]
                done = end
        return "".join(pieces) + text[done:]

    def _between(self, row: Source, signs: list[re.Match[str]]) -> str:
        """The row in dice notation, written piece by piece between these signs."""
        tight = any(sign[0] in _TIGHT for sign in signs)
        left = row.part(0, signs[0].start())
        text = self._written(left, tight=tight)
        for sign, end in zip(signs, [*(sign.start() for sign in signs[1:]), len(row.text)]):
            right = row.part(sign.end(), end)
            dropped = sign[0].strip() == "-" and _DROPPED.fullmatch(right.text) and has_dice(left.text)
            written = right.text if dropped else self._written(right, tight=tight)
            is_modifier = sign[0][0] in "<>=" and _MODIFIER.search(left.text)
            if is_modifier and written != right.text and has_dice(re.split("[-+*/]", left.text)[-1]):
                raise row.error(sign.start(), "a modifier takes a number; to test the total, put a space before this")
            text += sign[0].replace("mod", "%") + written
            left = right
        return text

    def _arithmetic(self, value: Expr) -> str:
        """The expression in dice notation, with a proxy for each part that is no sum, product or integer power."""
        if value.is_Rational:
            return f"({value})"
        if value.is_Add or value.is_Mul or (value.is_Pow and value.exp.is_Integer):
            sign = "+" if value.is_Add else "*" if value.is_Mul else "^"
            return f"({sign.join(map(self._arithmetic, value.args))})"
        # A lone letter for the number of dice is taken to be at least 1, which floor(n/2) is not.
        return f"({self._proxy(value)})" if value.is_Symbol else f"(({self._proxy(value + 1)})-1)"

    def _proxy(self, value: Expr) -> str:
        """The small letter that stands for the value: its own if that is free, and otherwise an unused one.

        A letter whose name makes it an integer stands only for an integer.
        """
        if value not in self.proxies:
            typed = set(re.findall(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])", self.source.text))
            name = value.name if value.is_Symbol else ""
            own = (
                [name.lower()] if re.fullmatch("[a-ce-vx-zA-CF-OR-VX-Z]", name) and name.swapcase() not in typed else []
            )
            others = [
                letter
                for letter in _INTEGERS * is_integer_valued(value) + _REALS
                if not {letter, letter.upper()} & typed
            ]
            if not (free := [letter for letter in own + others if letter not in self.proxies.values()]):
                raise SymdiceError("these dice have too many letters")
            self.proxies[value] = free[0]
        return self.proxies[value]
