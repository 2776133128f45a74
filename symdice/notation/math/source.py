"""A formula's text as it is rewritten and cut up, and errors that point at what was typed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symdice.errors import SymdiceError, TooLarge

MOST_CHARACTERS = 100_000
MOST_LEVELS = 20
TOO_DEEP = f"a formula may be nested {MOST_LEVELS} deep"


class FormulaError(SymdiceError):
    """An error that already points at its place."""


class FormulaTooLarge(FormulaError, TooLarge):
    """The same, for a formula beyond the limits."""


@dataclass(frozen=True)
class Source:
    """`origins` has the place in `typed` of each character of `text`, and of its end."""

    typed: str
    text: str
    origins: Sequence[int]

    def part(self, start: int, end: int) -> "Source":
        return Source(self.typed, self.text[start:end], self.origins[start : end + 1])

    def rewritten(self, pattern: str, replace: Callable[[re.Match[str]], str]) -> "Source":
        pieces: list[str] = []
        origins: list[int] = []
        done = 0
        for match in re.finditer(pattern, self.text):
            new = replace(match)
            pieces += [self.text[done : match.start()], new]
            origins += [*self.origins[done : match.start()], *[self.origins[match.start()]] * len(new)]
            done = match.end()
        return Source(self.typed, "".join(pieces) + self.text[done:], [*origins, *self.origins[done:]])

    def error(self, at: int, message: str, *, too_large: bool = False) -> FormulaError:
        place = self.origins[min(at, len(self.text))]
        start = max(0, place - 50)
        excerpt = "".join(c if c.isprintable() else " " for c in self.typed[start : place + 25])
        first, *advice = message.split("\n")
        lines = [first, f"  {excerpt}", f"  {' ' * (place - start)}^", *advice]
        return (FormulaTooLarge if too_large else FormulaError)("\n".join(lines))


def ambiguous(*spellings: object) -> str:
    return "this can be read in more than one way\n  write " + "\n  or    ".join(map(str, spellings))


def closing(text: str, opening: int) -> int:
    """The place of the partner of a bracket, in a text whose brackets match."""
    depth = 0
    for bracket in re.compile(r"[(\[{}\])]").finditer(text, opening):
        depth += 1 if bracket[0] in "([{" else -1
        if not depth:
            return bracket.start()
    return len(text)
