"""What a function's body does with its variables.

Scope is dynamic, but assignments vanish when a call returns. So a call's result depends only on its arguments, the
depth that is left, and the variables that it or its callees may read before assigning them.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from symdice.parsing import Node

_ASKED_BY_LIBRARY = {"count _ in _": 1, "_ contains _": 0}  # the argument that may be a whole roll


def name_of(parts: Sequence[object]) -> str:
    """A function's words, with _ for each parameter or argument."""
    return " ".join(part if isinstance(part, str) else "_" for part in parts)


def _written(part: object) -> Hashable:
    """The tree without its indices, so that equal expressions compare equal."""
    return (part.kind, *map(_written, part.parts)) if isinstance(part, Node) else part


class Scope:
    """The variables that a function's body reads, assigns and passes on.

    It may read those in `free` before it assigns them. `questions` are the ways in which each variable is only asked
    about, as in 1@S or S > 4, outside loops.
    """

    def __init__(self, body: Node, parameters: Sequence[str]) -> None:
        self.free: set[str] = set()
        self.assigned: set[str] = set()
        self.calls: set[tuple[str, frozenset[str]]] = set()  # with the variables that surely have values by then
        self.questions: dict[str, set[Hashable]] = defaultdict(set)
        self.passed: dict[str, set[tuple[str, int]]] = defaultdict(set)  # to a function, as which argument
        self._other_uses: Counter[str] = Counter()
        self._loops = 0
        self._statement(body, frozenset(parameters))

    def only_asks_about(self, variable: str) -> bool:
        return not self._other_uses[variable] and variable not in self.assigned

    def _statement(self, node: Node, known: frozenset[str]) -> frozenset[str]:
        """Record a statement. `known` and the result are the variables that surely have values before and after it."""
        match node.kind, node.parts:
            case "block", statements:
                for statement in statements:
                    known = self._statement(statement, known)
            case "assign", [variable, value]:
                self._expression(value, known)
                self.assigned.add(variable)
                known |= {variable}
            case "loop", [variable, over, body]:
                self._expression(over, known)
                self.assigned.add(variable)
                self._loops += 1
                self._statement(body, known | {variable})
                self._loops -= 1
            case "if", parts:
                for condition in parts[: len(parts) - len(parts) % 2 : 2]:
                    self._expression(condition, known)
                after = [self._statement(part, known) for part in parts if part.kind == "block"]
                known = frozenset.intersection(*after) if len(parts) % 2 else known
            case "result", [value]:
                self._expression(value, known)
        return known

    def _expression(self, node: Node, known: frozenset[str], question: Node | None = None) -> None:
        """Record an expression. `question` is the operator or call around it, if that only asks about it."""
        if node.kind == "variable":
            [variable] = node.parts
            self.free |= {variable} - known
            if question and not self._loops:
                self.questions[variable].add(_written(question))
            elif not (question and question.kind == "prefix"):
                self._other_uses[variable] += 1
            return
        operands = [part for part in node.parts if isinstance(part, Node)]
        asked: Sequence[int | None] = ()
        if node.kind == "call":
            self.calls.add((name := name_of(node.parts), known))
            asked = [_ASKED_BY_LIBRARY.get(name)]
            for index, operand in enumerate(operands):
                if operand.kind == "variable" and index not in asked and not self._loops:
                    self.passed[operand.parts[0]].add((name, index))
                    self._other_uses[operand.parts[0]] -= 1  # which the callee's own uses stand for
        elif node.kind in ("binary", "prefix"):
            asked = {"@": [1], "#": [0], "d": []}.get(node.parts[0], [0, 1] if node.kind == "binary" else [])
        for index, operand in enumerate(operands):
            self._expression(operand, known, node if index in asked else None)
