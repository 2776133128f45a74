"""What the grammars of dice, formulas and AnyDice share: syntax trees, operator precedence, nesting and error carets.

Each grammar reads an expression as a flat row of operands and signs, and `by_precedence` groups the row afterwards, so
the depth of the parser's stack does not grow with the number of levels of precedence.

pyparsing keeps its settings in its classes: the whitespace, the class of a literal, memoisation and the diagnostics.
Some are read as a grammar is built and others as it runs, and each parse empties a cache that all grammars share. So
`pp` is pyparsing loaded under a second name. It has classes of its own, no other program's settings reach it, and it
changes none of theirs.
"""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from itertools import pairwise
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from symdice.errors import TooLarge

__all__ = ["Node", "action", "brackets", "by_precedence", "construct", "leaf", "pointing", "pp", "stack_guard"]

_BRACKET, _SPACES = re.compile(r"[][(){}]"), re.compile(" *")


def _private_copy(package: str) -> ModuleType:
    installed = find_spec(package)
    spec = installed and spec_from_file_location(f"_symdice_{package}", installed.origin)
    if not (spec and spec.loader):
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    import pyparsing as pp
else:
    pp = _private_copy("pyparsing")


class Node(NamedTuple):
    """A node of a syntax tree. `kind` names the construct, `at` is its index in the text, and `text` its name or sign.

    Each of the `parts` is a node, a plain value, or a tuple that may hold nodes.
    """

    kind: str
    at: int
    parts: Sequence[Any] = ()
    text: str = ""

    def levels(self) -> list[list["Node"]]:
        """The nodes of the tree by their depth, with this one first. A deep tree needs no deep stack."""
        levels = [[self]]
        while inner := [child for node in levels[-1] for child in _nodes_among(node.parts)]:
            levels.append(inner)
        return levels

    def walk(self) -> list["Node"]:
        """All the nodes of the tree, breadth first."""
        return [node for level in self.levels() for node in level]


def _nodes_among(parts: Sequence[object]) -> Iterator[Node]:
    for part in parts:
        if isinstance(part, Node):
            yield part
        elif isinstance(part, tuple):
            yield from _nodes_among(part)


def action(element: pp.ParserElement, build: Callable[[int, Any], object]) -> pp.ParserElement:
    """Make the element give the one token `build(at, tokens)`, where `at` is its first character after any spaces.

    Every parse action must take all three arguments: pyparsing finds a shorter signature by trial, which threads spoil.
    """

    def act(text: str, at: int, tokens: pp.ParseResults) -> list[object]:
        return [build(_SPACES.match(text, at).end(), tokens)]  # type: ignore[union-attr]

    return element.set_parse_action(act)


def construct(kind: str, element: pp.ParserElement) -> pp.ParserElement:
    """Make the element give a node whose parts are its tokens."""
    return action(element, lambda at, tokens: Node(kind, at, tuple(tokens)))


def leaf(kind: str, pattern: str) -> pp.ParserElement:
    """An element that matches a regular expression, and gives a node with that text."""
    return pp.Regex(pattern).set_parse_action(lambda text, at, tokens: [Node(kind, at, text=tokens[0])])


def by_precedence(
    row: Sequence[Any], levels: Mapping[str, Sequence[str]], join: Callable[[str, list[Any]], Any]
) -> Any:
    """Group a row that has operands at its even indices, and the nodes of signs between them.

    `levels` gives the signs of each named level of precedence, the loosest first. `join(level, row)` makes one operand
    of a row whose signs are all of that level, and so decides whether they associate to the left or to the right.

    >>> row = [1, Node("sign", 1, text="+"), 2, Node("sign", 3, text="*"), 3]
    >>> by_precedence(row, {"sum": ["+"], "product": ["*"]}, lambda level, row: (level, *row[::2]))
    ('sum', 1, ('product', 2, 3))
    """
    if len(row) == 1:
        return row[0]
    present = {sign.text for sign in row[1::2]}
    loosest = next(level for level, signs in levels.items() if not present.isdisjoint(signs))
    cuts = [index for index in range(1, len(row), 2) if row[index].text in levels[loosest]]
    grouped = []
    for start, end in pairwise([-1, *cuts, len(row)]):
        grouped += [by_precedence(row[start + 1 : end], levels, join), *row[end : end + 1]]
    return join(loosest, grouped)


def brackets(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """The index of each bracket of any shape from `start` on, with the depth of nesting just after it.

    >>> list(brackets("(a[b])"))
    [(0, 1), (2, 2), (4, 1), (5, 0)]
    """
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] in "([{" else -1
        yield bracket.start(), depth


@contextmanager
def stack_guard(message: str) -> Iterator[None]:
    """Raise `TooLarge` with this message if the block fills Python's stack."""
    try:
        yield
    except RecursionError:
        raise TooLarge(message) from None


def pointing(text: str, at: int, message: str) -> str:
    """The message, and under it an excerpt of the text with a caret at the index `at`.

    >>> print(pointing("3d6 ? 2", 4, "cannot read this"))
    cannot read this
      3d6 ? 2
          ^
    """
    start = max(0, at - 50)
    excerpt = "".join(character if character.isprintable() else " " for character in text[start : at + 25])
    return f"{message}\n  {excerpt}\n  {' ' * (at - start)}^"
