"""From the tree to a program, as one tool reads it.

An attached sign, as in 3d6>=10 or 3d6x10, is a modifier to some tools and an operator to others. Nobody means the one
whose result is constant, so a tool that has not been named gets the other.
"""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from symdice.errors import TooLarge
from symdice.notation.dice.dialects import Tool
from symdice.notation.dice.interpreter import Roller
from symdice.notation.dice.programs import (
    COUNTS,
    Arithmetic,
    Brackets,
    Call,
    Comparison,
    Dice,
    Group,
    Link,
    Negated,
    Number,
    Pooled,
    Program,
    Range,
)
from symdice.notation.dice.roll_grammar import Modifier, Tree
from symdice.notation.dice.translate_modifiers import Lookup, takes_a_test
from symdice.notation.dice.translate_terms import TermTranslator
from symdice.parsing import Node, by_precedence

_LEVELS = {  # the loosest first
    "comparison": ["<", "<=", ">", ">=", "=", "!="],
    "sum": ["+", "-"],
    "product": ["*", "/", "//", "%"],
    "power": ["^"],
}
_LONGEST_NEST = 20
_SAME_SIGNS = {"==": "=", "x": "*", "**": "^"}
_RULE_WORDS = (
    r"[0-9]|\b(?:drop|keep|explod|re-?roll|(?:dis)?adv|twice|thrice|times|plus|minus|(?:low|high)e[rs]|best|worst|doubl"
    r"|hal[fv]|each|success|min\b|max|aces|again|rote|ones|hits|squar|cub|less|more|over|under|above|below|least|most|beat|exact|round(?:ed|ing)?\b|without|ignor|count"
    r"|middle|median|unique|(?:ie|ir|km|uo)\b)"
)

_Row: TypeAlias = Sequence[Any]  # programs at the even indices, and the nodes of signs between them


class Translation(TermTranslator):
    """One tool's reading of a tree. After `run`, `result` is the program, and `meaning.borrowed` what it lacked."""

    def __init__(self, tool: Tool, is_named: bool, roller: Roller) -> None:
        super().__init__(Lookup(tool, is_named), roller)
        self._counting: set[int] = set()  # attached comparisons whose test of the total proved constant

    def run(self, tree: Tree) -> None:
        """Translate the tree, and again whenever an attached comparison proves constant as a test of the total."""
        while True:
            self._open: set[int] = set()  # those that may still turn out so
            self.restart()
            known, program = len(self._counting), self.program(tree.root)
            if len(self._counting) == known:
                break
        self.finish()
        self._check_remarks(tree.remark)
        truncates = self.meaning("total") == "truncated" and not self.roller.is_integer_valued(program)
        self.result: Program = Call(0, "trunc", (program,)) if truncates else program

    def _check_remarks(self, remark: Node | None) -> None:
        self.remark = remark.text.strip() if remark else ""
        if self.meaning("remark") == "any":
            return
        if self.text.doubtful_labels and not self.meaning.is_named:
            raise self.text.error(self.text.doubtful_labels[0], "square brackets hold a label; to add, write 2d6+3")
        if remark:
            is_announced = self.text.is_command or re.match(r"(?:for|to)\b", remark.text)
            if not is_announced or re.search(_RULE_WORDS, remark.text):
                raise self.text.error(
                    remark.at,
                    "cannot read these words; put # before a remark, and write rules as modifiers, "
                    "like kh3, dl1, !, ro1 or cs>=5",
                )

    def _row(self, node: Node, *parts: Node) -> Program:
        row: list[Node | Program] = []  # each operand after its sign, of which the first is empty
        written = self._with_drops(zip([Node("sign", node.at), *parts[1::2]], parts[::2]))
        for sign, operand in written:
            signs, atom, *modifiers = operand.parts
            is_negated, term = signs.parts.count("-") % 2 == 1, self.program(atom)
            row += [sign._replace(text=_SAME_SIGNS.get(sign.text, sign.text)), _signed(term, is_negated)]
            if counted := self._each_die(row[1:], modifiers):
                row[1:] = [counted]
                continue
            if operand is written[-1][1] and atom.kind == "number" and [each.name for each in modifiers] == ["ms"]:
                return self.margin(Brackets(node.at, self._grouped(row[1:])), modifiers[0])  # of the whole sum
            cut = self._first_operator(atom, term, modifiers)
            term = self.modified(atom, term, modifiers[:cut])
            is_plain = is_negated or not signs.parts  # with a plus it is one value, of which no die can be kept
            row[-1] = _signed(term, is_negated) if is_plain else Arithmetic(term.at, term, ())
            for modifier in modifiers[cut:]:
                row += self._detached(modifier)
        return self._grouped(row[1:])

    def _with_drops(self, row: Iterable[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
        """The pairs of a sign and an operand, with 4d6>3d1 made a bound and a drop if the tool reads it so."""
        found: list[tuple[Node, Node]] = []
        for sign, operand in row:
            _, atom, *modifiers = operand.parts
            is_attached = (
                found and re.match(r"\S[<>=]=?[0-9\[]", self.text.clean[sign.at - 1 :]) and atom.kind == "dice"
            )
            numbers = [_bound(part) for part in atom.parts] if is_attached else [None]
            if None not in numbers and found[-1][1].parts[1].kind in ("dice", "braces"):
                before, sides = found[-1][1], atom.parts[1]
                bound = Modifier(sign.at, "", sign.text.replace("==", "="), numbers[0])
                is_capped = before.parts[2:] and takes_a_test(before.parts[-1], bound, self.meaning)
                if self.meaning(">3d1") == "drop" or (is_capped and self.meaning.is_named):
                    drop = Modifier(sides.at - 1, "d", "", numbers[1], is_spaced=True)
                    found[-1] = found[-1][0], Node("operand", before.at, (*before.parts, bound, drop, *modifiers))
                    continue
            found.append((sign, operand))
        return found

    def _each_die(self, row: _Row, modifiers: Sequence[Modifier]) -> Program | None:
        """The count in 3d6+1>4, for a tool that adds the numbers to each die. It is None for any other row or tool."""
        dice, *numbers = row[::2]
        if not (numbers and modifiers and modifiers[0].name == "" and self.meaning("+n>") == "each"):
            return None
        if not isinstance(dice, Dice) or any(isinstance(number, Negated) for number in numbers):
            return None
        if not all(sign.text in ("+", "-") and self.is_number(number) for sign, number in zip(row[1::2], numbers)):
            return None
        return self.pooled(self._grouped(row), modifiers)

    def _detached(self, modifier: Modifier) -> tuple[Node, Program]:
        """The sign and the right operand of an operator that was parsed as a modifier."""
        sign = Node("sign", modifier.at, text="*" if modifier.name == "x" else modifier.name + modifier.relation)
        if isinstance(modifier.value, Node):
            return sign, self.program(modifier.value)
        number = Fraction(modifier.value or 0)
        return sign, _signed(Number(modifier.at, abs(number)), number < 0)

    def _first_operator(self, atom: Node, term: Program, modifiers: Sequence[Modifier]) -> int:
        """The index at which the modifiers end, and signs such as > and x begin to be operators."""
        keys = list(map(_as_operator, modifiers))
        for index, modifier in enumerate(modifiers):
            if not all(keys[index:]) or (index and takes_a_test(modifiers[index - 1], modifier, self.meaning)):
                continue
            rolls = atom.kind == "dice" or (keys[index] == ">" and atom.kind == "braces")
            if not rolls or self._is_operator(keys[index], atom, term, modifiers[: index + 1]):
                return index
        return len(modifiers)

    def _is_operator(self, key: str, atom: Node, term: Program, modifiers: Sequence[Modifier]) -> bool:
        """Whether the last of these modifiers, whose spelling has this key, is an operator to the tool."""
        *earlier, last = modifiers
        is_bound = self.meaning.is_named and key in self.meaning.own
        if key != ">":
            if self.meaning.peek(key) == "operator" or last.is_spaced:
                self.meaning(key)
                return True
            if not is_bound and self.roller.is_idle(term, self.value_of(last)):
                return True
            self.meaning(key)
            return False
        prefers_total = self.meaning(key) == "total"
        if is_bound:
            return prefers_total
        before = self.modified(atom, term, earlier, trial=True)
        if not isinstance(before, (Dice, Group, Pooled, Brackets)) or (
            not isinstance(before, Brackets) and any(step.action in (*COUNTS, "match") for step in before.steps)
        ):
            return True
        if self.roller.counts_nothing(self.modified(atom, term, modifiers, trial=True)):
            return True
        if prefers_total and last.at not in self._counting:
            self._open.add(last.at)
            return True
        return False

    def _grouped(self, row: _Row) -> Program:
        program: Program = by_precedence(row, _LEVELS, self._joined)
        return program

    def _joined(self, level: str, row: _Row) -> Program:
        if level == "power":
            return _power(row)
        first, links = row[0], tuple(map(self._link, row[1::2], row[2::2]))
        return self._comparisons(first, links) if level == "comparison" else Arithmetic(first.at, first, links)

    def _link(self, sign: Node, program: Program) -> Link:
        is_truncated = sign.text == "%" and self.meaning("%") == "truncated"
        self.note(sign.at, is_truncated)
        return Link(sign.at, "rem" if is_truncated else sign.text, program)

    def _comparisons(self, first: Program, links: Sequence[Link]) -> Program:
        """A row of comparisons: a range such as 4 <= 2d6 <= 8, or else each of the result of the one before."""
        if links[1:] and self.meaning("a<b<c") == "range":
            ends = (first, links[-1].operand)
            if links[2:] or not {link.sign for link in links} <= {"<", "<="} or None in map(self.roller.constant, ends):
                raise self.text.error(links[1].at, "two comparisons in a row must be a range, as in 4 <= 2d6 <= 8")
            return Range(first.at, first, *links)
        _require_short(links)
        result = first
        for link in links:
            left = result if result is first else Brackets(first.at, result)
            result = Comparison(first.at, left, link.sign, link.operand)
            self.note(link.at, link.sign)
            if link.at in self._open and self.roller.is_foregone(result):
                self._counting.add(link.at)
        return result


def _signed(program: Program, is_negated: bool) -> Program:
    return Negated(program.at, program) if is_negated else program


def _power(row: _Row) -> Program:
    """A row of powers, grouped from the right. A minus applies to the whole power after it, so -2^2 is -(2^2)."""
    _require_short(row[::2])
    result: Program = row[-1]
    for operand, sign in zip(row[-3::-2], row[-2::-2]):
        base = operand.inner if isinstance(operand, Negated) else operand
        result = _signed(Arithmetic(base.at, base, (Link(sign.at, "^", result),)), base is not operand)
    return result


def _require_short(row: Sequence[object]) -> None:
    """Refuse a long row of powers or comparisons. Each holds the others, so it takes room on the stack."""
    if len(row) > _LONGEST_NEST:
        raise TooLarge(f"a row of powers or of comparisons may be {_LONGEST_NEST} long")


def _bound(node: Node) -> int | Node | None:
    """The node as the number of a modifier, or None if it cannot be one."""
    is_integer = node.kind == "number" and node.parts[0].denominator == 1
    return int(node.parts[0]) if is_integer else node if node.kind == "inline" else None


def _as_operator(modifier: Modifier) -> str:
    """The key of the modifier's spelling if it could be an operator, and otherwise the empty string."""
    if modifier.value is None:
        return ""
    return ">" if not modifier.name else {("!", "="): "!=2", ("x", ""): "x2"}.get(modifier[1:3], "")
