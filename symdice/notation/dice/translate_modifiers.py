"""From a row of modifiers to steps, by one tool's table."""

from collections.abc import Callable, Sequence
from typing import cast

from symdice.errors import SymdiceError
from symdice.notation.dice.dialects import BORROWED, USUAL, Tool
from symdice.notation.dice.programs import AMOUNTS, COUNTS, ENDS, EXPLOSIONS, REROLLS, Action, Program, Step, Test
from symdice.notation.dice.roll_grammar import Modifier
from symdice.parsing import Node

_CAPPED = ("x", "xo", "r", "rr")
_REACHES = {"e": ">=", "r": "<="}
_IN_PRINT = {"-l": "drop lowest", "-h": "drop highest"}


class Lookup:
    """A tool's table, with a record of the spellings that it lacked."""

    def __init__(self, tool: Tool, is_named: bool) -> None:
        self.tool, self.is_named = tool, is_named
        self.own = {**tool.table, **(tool.rare if is_named else {})}
        self.borrowed: set[str] = set()
        self.counts_twice: int | None = None  # the index at which one count replaces another
        self.was_asked = False  # about anything on which tools differ

    def peek(self, key: str) -> str:
        self.was_asked |= key not in USUAL
        return self.own.get(key) or USUAL.get(key) or self.tool.lacking.get(key) or BORROWED[key]

    def __call__(self, key: str) -> str:
        if key not in self.own and key not in USUAL:
            self.borrowed.add(key)
        return self.peek(key)


def key_of(modifier: Modifier) -> str:
    """The key of a modifier's spelling in the tables of `dialects`."""
    if modifier.name == "k" and not modifier.relation:
        return "k3"
    if modifier.name in ("cs", "cf") and "=" not in modifier.relation:
        return f"{modifier.name}>"
    return modifier.name or ">"


def takes_a_test(modifier: Modifier, following: Modifier, meaning: Lookup) -> bool:
    """Whether the modifier's number says how often or how many, and the following comparison is its test."""
    if following.name or modifier.relation or modifier.value is None:
        return False
    return modifier.name in ("m", "mt") or (modifier.name in _CAPPED and "x1=6" in meaning.own)


def _step(modifier: Modifier, times: int | Program | None, meaning: Lookup, value: int | Program | None) -> Step | None:
    """The step that a modifier means to the tool, or None if it only changes how the roll is shown."""
    name, relation, key = modifier.name, modifier.relation, key_of(modifier)
    action = _IN_PRINT.get(name) or (meaning(key) if name else "count")
    if action in ("highlight", "display"):
        return None
    if relation in ("<", ">") and meaning.tool.includes_bounds and (meaning.is_named or key in meaning.own):
        relation += "="
    if meaning.tool.reaches and not relation:
        relation = _REACHES.get(name, "")
    verb, _, end = action.rpartition(" ")
    if end in ENDS:
        if relation:
            raise SymdiceError(f"say how many dice, as in {name}3")
        sparing = verb == "drop" and meaning("drop all") == "none"
        count = 1 if value is None or (value == 0 and meaning("k0") == "one") else value
        return Step(cast(Action, verb), (Test(end, count),), sparing=sparing)
    if name in ("even", "odd"):
        if value is not None:
            raise SymdiceError(f"{name} takes no number")
        return Step("count", (Test("parity", int(name == "odd")),))
    if action == "match" and not relation:
        return Step("match", (), 2 if value is None else value)
    if action in AMOUNTS and value is None and meaning("bare min") == "nothing":
        return None
    if action in AMOUNTS and (relation not in ("", "=") or value is None):
        raise SymdiceError(f"this modifier needs a number, as in {name}2")
    if value is None and action in ("keep", "drop"):
        raise SymdiceError("say which dice, as in kh3 or pl1")
    tests = () if value is None else (Test(relation or "=", value),)
    return Step(cast(Action, action), tests, 2 if action == "match" and times is None else times)


def _joined(steps: Sequence[Step], tool: Tool) -> list[Step]:
    """The steps, with neighbours of one action made into one step where the tool does that."""
    found: list[Step] = []
    for step in steps:
        if found and found[-1].action == step.action in tool.joins and found[-1].tests and step.tests:
            found[-1] = step._replace(tests=found[-1].tests + step.tests)
        else:
            found.append(step)
    return found


def _in_stages(steps: Sequence[Step], tool: Tool) -> tuple[Step, ...]:
    """The steps in the order in which the tool takes them."""

    def stage(step: Step) -> int:
        return next((rank for rank, actions in enumerate(tool.stages) if step.action in actions), len(tool.stages))

    lasts = tool.rerolls_last and any(step.action in EXPLOSIONS for step in steps)
    return tuple(step._replace(lasting=lasts and step.action in REROLLS) for step in sorted(steps, key=stage))


def steps_of(modifiers: Sequence[Modifier], meaning: Lookup, program: Callable[[Node], Program]) -> tuple[Step, ...]:
    """The steps that the modifiers mean to a tool. `program` translates a value that is itself a roll."""

    def value_of(modifier: Modifier) -> int | Program | None:
        return program(modifier.value) if isinstance(modifier.value, Node) else modifier.value

    steps, left, meaning.was_asked = [], list(modifiers), True
    while left:
        modifier, times = left.pop(0), None
        if left and takes_a_test(modifier, left[0], meaning):
            modifier, times = left.pop(0)._replace(name=modifier.name), value_of(modifier)
        if step := _step(modifier, times, meaning, value_of(modifier)):
            steps.append(step)
    actions = [step.action for step in steps]
    if "subtract" in actions and "count" not in actions:
        raise SymdiceError("f takes failures from successes, so these must be counted too, as in 5d10>=8f1")
    steps = _joined(steps, meaning.tool)
    if sum(step.action in COUNTS for step in steps) > 1:
        meaning.counts_twice = modifiers[0].at
    return _in_stages(steps, meaning.tool)
