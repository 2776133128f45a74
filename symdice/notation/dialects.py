"""What each tool makes of a row of modifiers, as a list of plain steps.

Roll20 includes the bound in > and <, and works in stages: rolling, keeping, counting. rpg-dice-roller has a fixed order
of its own. Foundry and Avrae go left to right. Without a dialect, every tool that knows the spellings is asked.
"""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from symdice.notation.grammar import Node

DIALECTS = ("roll20", "foundry", "avrae")
OTHER = "rpg-dice-roller"

_KEEPS = ["kh", "kl", "k", "dl", "dh", "d"]
_KNOWN = {
    "roll20": {*_KEEPS, "", "!", "!!", "!p", "!!p", "r", "ro", "f", "cs", "cf"},
    OTHER: {*_KEEPS, "", "!", "!!", "!p", "!!p", "r", "ro", "f", "cs", "cf", "min", "max"},
    "foundry": {*_KEEPS, "x", "xo", "r", "rr", "cs", "cf", "df", "min", "max"},
    "avrae": {"kh", "kl", "k", "p", "ph", "pl", "e", "ra", "rr", "ro", "mi", "ma"},
}
_ACTIONS = {
    **dict.fromkeys(["!", "x", "e"], "explode"),
    **dict.fromkeys(["", "cs", "cf"], "count"),
    **dict.fromkeys(["f", "df"], "subtract"),
    **{"!!": "compound", "!p": "penetrate", "!!p": "compound and penetrate", "xo": "explode once", "ra": "add one"},
    **{
        "r": "reroll",
        "rr": "reroll",
        "ro": "reroll once",
        "min": "raise",
        "mi": "raise",
        "max": "lower",
        "ma": "lower",
    },
    **{"kh": "keep highest", "k": "keep highest", "kl": "keep lowest", "p": "drop faces"},
    **{"dl": "drop lowest", "d": "drop lowest", "pl": "drop lowest", "dh": "drop highest", "ph": "drop highest"},
}
EXPLOSIONS = ("explode", "explode once", "penetrate", "compound", "compound and penetrate")
REROLLS = ("reroll", "reroll once")
POSITIONS = ("keep highest", "keep lowest", "drop lowest", "drop highest")
ENDS = ("keep ends", "drop ends")  # Avrae joins kl and kh, or pl and ph, into one choice
_STAGES = {
    "roll20": [("raise", "lower"), REROLLS, EXPLOSIONS, POSITIONS],
    OTHER: [("raise", "lower"), EXPLOSIONS, REROLLS, POSITIONS],
}
_SPELLINGS = {
    **{action: name for name, action in reversed(_ACTIONS.items())},
    **{"count": "cs", "reroll": "rr", "subtract": "df", "keep faces": "k"},
}
_RELATIONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_IN_WORDS = {"=": "{}", "<": "less than {}", "<=": "{} or less", ">": "more than {}", ">=": "{} or more"}
_WORDS = {
    "explode": "each adding a die on {}",
    "explode once": "each adding a die on {}, which does not explode",
    "penetrate": "each adding a die, which counts 1 less, on {}",
    "compound": "each rolling again and adding on {}",
    "compound and penetrate": "each rolling again and adding 1 less on {}",
    "add one": "adding one die if any shows {}",
    "reroll": "rerolling {} for ever",
    "reroll once": "rerolling {} once",
    "raise": "each raised to at least {}",
    "lower": "each lowered to at most {}",
    "keep faces": "keeping those that show {}",
    "drop faces": "dropping those that show {}",
    "count": "counting those that show {}",
    "subtract": "less one for each that shows {}",
}


class Step(NamedTuple):
    """`tests` are (relation, value) pairs, of which a face must pass one; without any, the action's usual face."""

    action: str
    tests: tuple[tuple[str, Any], ...]
    lasting: bool = False  # it also holds for the dice that explosions add later

    @property
    def number(self) -> int:
        return int(self.tests[0][1]) if self.tests else 1

    def passes(self, face: Any) -> bool:
        return any(_RELATIONS[relation](face, value) for relation, value in self.tests)

    @property
    def words(self) -> str:
        if self.action in POSITIONS:
            verb, end = self.action.replace("keep", "keeping").replace("drop", "dropping").split()
            return f"{verb} the {end}" + f" {self.number}" * (self.number != 1)
        if self.action in ENDS:
            verb = "keeping" if self.action == "keep ends" else "dropping"
            return (
                f"{verb} the lowest {self.tests[0][1]} and the highest {self.tests[1][1]}, which may be the same dice"
            )
        usual = "the lowest face" if self.action in (*REROLLS, "subtract") else "the highest face"
        return (
            _WORDS[self.action].format(" or ".join(_IN_WORDS[r].format(value) for r, value in self.tests) or usual)
            + " (added dice too)" * self.lasting
        )

    def inclusive(self) -> "Step":
        """The same for whole faces, with >= and <= in place of > and <."""
        shifts = {">": 1, "<": -1}
        return self._replace(tests=tuple((r + "=", v + shifts[r]) if r in shifts else (r, v) for r, v in self.tests))

    @property
    def spelling(self) -> str | None:
        """One that every tool reads alike, for whole faces, if there is one."""
        if len(self.tests) > 1:
            return None
        tests = (f"{relation.removeprefix('=')}{value}" for relation, value in self.inclusive().tests)
        return _SPELLINGS[self.action] + "".join(tests)


def steps(modifiers: Sequence[Node], tool: str | None, chosen: bool) -> list[Step]:
    """As this tool reads them. Unless it was `chosen` as the dialect, k3 keeps the best and cs counts."""
    found: list[Step] = []
    for name, relation, value in (modifier.parts for modifier in modifiers):
        action = _ACTIONS[name]
        if tool == "roll20" and chosen and name in ("cs", "cf"):
            continue  # it only highlights
        if name == "k" and (relation or (tool == "avrae" and chosen)):
            action = "keep faces"
        elif name == "r" and tool == "foundry":
            action = "reroll once"
        if tool == "roll20" and relation in ("<", ">"):
            relation += "="
        step = Step(action, () if value is None else ((relation or "=", value),))
        if name == "cf" and value is None:
            step = Step(action, (("=", 1),))
        before = found[-1] if found else Step("", ())
        if (
            tool != "foundry"
            and before.action == action
            and before.tests
            and step.tests
            and action not in (*POSITIONS, "raise", "lower")
        ):
            found[-1] = Step(action, before.tests + step.tests)
        elif (
            tool == "avrae"
            and before.action != action
            and {before.action, action} in map(set, (POSITIONS[:2], POSITIONS[2:]))
        ):
            ends = sorted([before, step], key=lambda each: "highest" in each.action)
            found[-1] = Step(f"{action.split()[0]} ends", tuple(("=", each.number) for each in ends))
        else:
            found.append(step)
    if stages := _STAGES.get(tool or ""):
        found.sort(
            key=lambda step: next((rank for rank, stage in enumerate(stages) if step.action in stage), len(stages))
        )
    if tool == "roll20" and any(step.action in EXPLOSIONS for step in found):
        return [step._replace(lasting=step.action in REROLLS) for step in found]
    return found


def readings(modifiers: Sequence[Node], dialect: str | None) -> dict[tuple[Step, ...], list[str]]:
    """Each distinct reading, with the tools that have it."""
    names = {modifier.parts[0] for modifier in modifiers}
    tools = [dialect] if dialect else [tool for tool, known in _KNOWN.items() if names <= known]
    if not tools:  # spellings of several tools, mixed: their order is as written, but bounds and r stay in doubt
        doubtful = any(
            m.parts[0] == "r" or (m.parts[0] in _KNOWN["roll20"] and m.parts[1] in ("<", ">")) for m in modifiers
        )
        if not doubtful:
            return {tuple(steps(modifiers, None, False)): []}
        tools = ["roll20", "foundry"]
    found: dict[tuple[Step, ...], list[str]] = {}
    for tool in tools:
        found.setdefault(tuple(steps(modifiers, tool, bool(dialect))), []).append(tool)
    return found
