"""A formula's text as it is rewritten and cut up, and errors that point at what was typed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symdice.notation.text import NotationError, NotationTooLarge
from symdice.parsing import brackets, pointing

MOST_CHARACTERS = 100_000
MOST_LEVELS = 20
TOO_DEEP = f"a formula may be nested {MOST_LEVELS} deep"


@dataclass(frozen=True)
class Source:
    """A rewritten part of a text. `origins` has the index in `typed` of each character of `text`, and of its end."""

    typed: str
    text: str
    origins: Sequence[int]

    def part(self, start: int, end: int) -> "Source":
        return Source(self.typed, self.text[start:end], self.origins[start : end + 1])

    def rewritten(self, pattern: str, replace: Callable[[re.Match[str]], str]) -> "Source":
        """The source with each match replaced. The new characters all point at the start of their match."""
        pieces: list[str] = []
        origins: list[int] = []
        done = 0
        for match in re.finditer(pattern, self.text):
            new = replace(match)
            pieces += [self.text[done : match.start()], new]
            origins += [*self.origins[done : match.start()], *[self.origins[match.start()]] * len(new)]
            done = match.end()
        return Source(self.typed, "".join(pieces) + self.text[done:], [*origins, *self.origins[done:]])

    def error(self, at: int, message: str, *, too_large: bool = False) -> NotationError:
        """An error that points at what was typed for the index `at`. Later lines of the message follow the caret."""
        first, *advice = message.split("\n")
        lines = [pointing(self.typed, self.origins[min(at, len(self.text))], first), *advice]
        return (NotationTooLarge if too_large else NotationError)("\n".join(lines))


def ambiguous(*spellings: object) -> str:
    """The message for a text that has several readings, with a spelling for each."""
    return "this can be read in more than one way\n  write " + "\n  or    ".join(map(str, spellings))


def closing(text: str, opening: int) -> int:
    """The index of the partner of a bracket, in a text whose brackets match."""
    return next((at for at, depth in brackets(text, opening) if not depth), len(text))
