"""What each tool makes of each spelling, as tables to be read beside its documentation.

A key is the name of a modifier, or one of these constructs:

| Key | Example | Meanings |
|---|---|---|
| `>` | `3d6>4` | count the dice; test the total |
| `+n>` | `3d6+1>4` | add to each die, and count; test the total |
| `a<b<c` | `1<d4<4` | a range; from the left |
| `x2`, `!=2` | `d6x2` | explode; an operator |
| `k3` | `4d6k3` | keep the highest; keep those that show 3 |
| `cs>` | `d20cs>19`, `d20cs20` | count; a highlight. With `=` in it, the key is `cs` |
| `x1=6` | `6d6x1=6` | a cap on how often; two modifiers |
| `{a}k`, `{a}>`, `(a)k` | `{2d6+d8}k1` | the single dice; the total |
| `>3d1` | `4d6>3d1` | a bound and a drop; other dice |
| `d(d4)` | `2d(1d4)` | a random number of faces; the roll as the die |
| `dfr` | `4dFr` | reroll the plus; the lowest face |
| `k0` | `4d6kh0`, `4d6dl0` | one die; none |
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from symdice.notation.dice.programs import AMOUNTS, CHOICES, EXPLOSIONS, REROLLS

Table = Mapping[str, str]


class Tool(NamedTuple):
    """`rare` has readings that nobody means unless they name the tool, so they have no say in a text without one."""

    name: str
    table: Table
    rare: Table = MappingProxyType({})
    lacking: Table = MappingProxyType({})  # what it is to make of spellings that it lacks, if not as `BORROWED` says
    includes_bounds: bool = False  # >5 in a modifier is 5 or more
    stages: tuple[tuple[str, ...], ...] = ()  # the order of actions, whatever the order written
    joins: tuple[str, ...] = ()  # actions of which neighbours make one step, on the dice that either selects
    rerolls_last: bool = False  # a reroll also holds for the dice that explosions add
    reaches: bool = False  # e9 is on 9 or more, and r2 on 2 or less
    only_objects: bool = False  # it can make a text ambiguous, but takes no other tool's say away


_KEEPS = {
    **dict.fromkeys(["kh", "k3"], "keep highest"),
    "kl": "keep lowest",
    **dict.fromkeys(["dl", "d"], "drop lowest"),
    "dh": "drop highest",
}
_BANGS = {"!": "explode", "!!": "compound", "!p": "penetrate", "!!p": "compound and penetrate"}
_GROUPS = {"{a,b}": "members", "d66": "faces"}
_BY_FACE = (*REROLLS, *EXPLOSIONS, "count", "subtract")

ROLL20 = Tool(
    "roll20",
    {
        **_KEEPS,
        **_BANGS,
        **_GROUPS,
        "!=2": "modifier",
        "r": "reroll",
        "ro": "reroll once",
        ">": "count",
        "f": "subtract",
        "mt": "match",
        **dict.fromkeys(["cs>", "cf>"], "highlight"),
        **dict.fromkeys(["s", "sa", "sd", "m"], "display"),
        **dict.fromkeys(["{a}k", "{a}>"], "dice"),
        "%": "truncated",
        "round": "up",
    },
    rare={"+n>": "each", ">3d1": "drop", "cs": "highlight", "cf": "highlight", "(x)d": "rounded", "remark": "any"},
    includes_bounds=True,
    stages=(("raise", "lower"), REROLLS, EXPLOSIONS, CHOICES),
    joins=_BY_FACE,
    rerolls_last=True,
)
FOUNDRY = Tool(
    "foundry",
    {
        **_KEEPS,
        **_GROUPS,
        "x": "explode",
        "x2": "modifier",
        "xo": "explode once",
        "r": "reroll once",
        "rr": "reroll",
        "x1=6": "cap",
        **dict.fromkeys(["cs", "cs>", "even", "odd"], "count"),
        **dict.fromkeys(["cf", "cf>"], "count failures"),
        "df": "deduct",
        "sf": "negate",
        "ms": "margin",
        "min": "at least",
        "max": "at most",
        **dict.fromkeys(["{a}k", "{a}>"], "total"),
        "d(d4)": "faces",
        "dfr": "plus",
        "%": "truncated",
        "round": "up",
    },
    rare={"drop all": "none", "bare min": "nothing", "k0": "one"},
)
AVRAE = Tool(
    "avrae",
    {
        **{"kh": "keep highest", "kl": "keep lowest", "k": "keep"},
        **{"ph": "drop highest", "pl": "drop lowest", "p": "drop"},
        **{"rr": "reroll", "rrh": "reroll highest", "rrl": "reroll lowest"},
        **{"ro": "reroll once", "roh": "reroll once highest", "rol": "reroll once lowest"},
        **{"e": "explode", "eh": "explode highest", "el": "explode lowest"},
        **{"ra": "add one", "rah": "add one highest", "ral": "add one lowest"},
        "mi": "raise",
        "ma": "lower",
        ">": "total",
        "!=2": "operator",
        "(a)k": "dice",
        "d66": "faces",
        "%": "floored",
    },
    rare={"k3": "keep", "d%": "tens", "a<b<c": "from the left", "total": "truncated", "remark": "any"},
    joins=(*_BY_FACE, *CHOICES, "add one"),
)
DICE_ROLLER = Tool(
    "rpg-dice-roller",
    {
        **_KEEPS,
        **_BANGS,
        **_GROUPS,
        "!=2": "modifier",
        "r": "reroll",
        "ro": "reroll once",
        "min": "raise",
        "max": "lower",
        ">": "count",
        "f": "subtract",
        **dict.fromkeys(["s", "sa", "sd"], "display"),
        "{a}k": "dice",
        "{a}>": "total",
        "%": "floored",
        "round": "outwards",
    },
    stages=(("raise", "lower"), EXPLOSIONS, REROLLS, CHOICES),
    joins=_BY_FACE,
)
# Its article has a count take in the dice that later modifiers add, and its client does not.
FOUNDRY_ARTICLE = FOUNDRY._replace(name="Foundry's article", stages=((*REROLLS, *EXPLOSIONS, *CHOICES, *AMOUNTS),))
ANYDICE = Tool("AnyDice", {">": "total", "!=2": "operator", "d(d4)": "die", "d66": "faces"})
PRINT = Tool("print", {**_KEEPS, "!": "explode", ">": "total", "x2": "operator", "d66": "digits"})
# It sets its modifiers off by spaces, and is asked only about a text that does.
DICE_MAIDEN = Tool(
    "Dice Maiden",
    {**_KEEPS, "e": "explode once", "r": "reroll once", "d66": "faces"},
    stages=(REROLLS, EXPLOSIONS, ("drop",), ("keep",)),
    reaches=True,
    only_objects=True,
)

TOOLS = (ROLL20, FOUNDRY, FOUNDRY_ARTICLE, AVRAE, DICE_ROLLER, ANYDICE, PRINT)
DIALECTS = {tool.name: tool for tool in (ROLL20, FOUNDRY, AVRAE)}

# What a tool makes of a spelling that it lacks. The later tables have the last word.
BORROWED: Table = {
    **ROLL20.table,
    **FOUNDRY.table,
    **AVRAE.table,
    **{"r": "reroll", "min": "raise", "max": "lower", "!=2": "operator", "x2": "operator", "%": "floored"},
}
# Where no table has a say.
USUAL: Table = {
    "+n>": "total",
    "a<b<c": "range",
    "d%": "hundred",
    "(x)d": "exact",
    "total": "exact",
    "remark": "plain",
    "drop all": "all",
    "bare min": "error",
    ">3d1": "dice",
    "dfr": "lowest",
    "k0": "none",
}
