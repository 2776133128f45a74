"""Several things by name, and their means or chances as a parameter varies: what `table` and `plot` are given."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from operator import length_hint
from typing import NamedTuple, TypeAlias, cast

from symdice import symbolic
from symdice.algebra.scalars import exact, is_number, is_rational, is_sympy
from symdice.arguments import brief
from symdice.budget import backstop, check_deadline, require_entries
from symdice.die.rows import Tabular
from symdice.errors import SymdiceError
from symdice.laws.explicit import FiniteLaw
from symdice.typing import DieLike, Face, Numeric

_Subject: TypeAlias = Tabular | Numeric | Callable[[Face], DieLike]  # formulas and functions need a parameter
Subjects: TypeAlias = _Subject | Iterable[_Subject] | Mapping[Face, _Subject]
Parameter: TypeAlias = Iterable[Face] | Mapping[Face, Iterable[Face]]  # its values, or its name with them

_LONGEST_NAME = 22
_DIGITS = 20  # of an irrational number


def _own_name(thing: object, place: int) -> str:
    name = getattr(thing, "__name__", None) or repr(thing)
    if len(name) <= _LONGEST_NAME and "<" not in name:
        return name
    return f"{'die' if isinstance(thing, Tabular) else 'curve'} {place}"


def by_name(arguments: Iterable[object]) -> dict[str, object]:
    """Things, lists of them and dicts of them, each under a short name of its own.

    >>> from symdice import d
    >>> list(by_name([d(6), [d(6), d(20).map(str)], {"axe": d(12)}]))
    ['d(6)', 'd(6) (2)', 'die 3', 'axe']
    """
    pairs: list[tuple[str | None, object]] = []
    for item in arguments:
        if isinstance(item, Mapping):
            pairs += [(str(name), thing) for name, thing in item.items()]
        elif isinstance(item, Iterable) and not isinstance(item, str):
            pairs += [(None, thing) for thing in item]
        else:
            pairs.append((None, item))
    named: dict[str, object] = {}
    uses: Counter[str] = Counter()
    for place, (given, thing) in enumerate(pairs, 1):
        name = stem = _own_name(thing, place) if given is None else given
        while name in named:
            uses[stem] += 1
            name = f"{stem} ({uses[stem] + 1})"
        named[name] = thing
    return named


def dice_by_name(arguments: Iterable[object], purpose: str) -> dict[str, Tabular]:
    named = by_name(arguments)
    dice = {name: die for name, die in named.items() if isinstance(die, Tabular)}
    if dice and len(dice) == len(named):
        return dice
    problem = f"{purpose} takes dice, or a list or a dict of them"
    for thing in named.values():
        if not isinstance(thing, Tabular):
            advice = "functions and formulas need over=" if callable(thing) or is_sympy(thing) else "options go by name"
            raise TypeError(f"{problem}, not {brief(thing)}; {getattr(thing, '_advice', advice)}")
    raise TypeError(f"{problem}, and got none")


def is_event(die: object) -> bool:
    law = die._law if isinstance(die, Tabular) else None
    return isinstance(law, FiniteLaw) and all(isinstance(outcome, bool) for outcome in law.weight_table().weights)


class Sweep(NamedTuple):
    """Each curve has a height for each of the parameter's values, and a measure: "mean", "chance" or "value"."""

    parameter: str
    values: list[Face]
    curves: dict[str, list[Fraction]]
    measures: dict[str, str]


def _symbols(thing: object) -> set[Face]:
    return set(thing._symbols() if isinstance(thing, Tabular) else getattr(thing, "free_symbols", ()))


def _at(thing: Face, parameter: str, value: Face) -> object:
    """A function, a formula or a die at one value of the parameter."""
    if callable(thing) and not is_sympy(thing):
        check_deadline()
        return thing(value)
    symbols = _symbols(thing)
    if others := sorted(symbol.name for symbol in symbols if symbol.name != parameter):
        raise SymdiceError(f"only {parameter} varies, so {others[0]} needs a value; put it in with .subs")
    if not symbols:
        return thing
    if not is_number(exact(value)):
        raise TypeError(f"the values of {parameter} must be numbers, unlike {brief(value)}")
    if not isinstance(thing, Tabular):
        return symbolic.Substitution({parameter: value}).number(thing)
    return cast(Face, thing).subs({parameter: value})


def _height(result: object, place: str) -> Fraction:
    """A die's mean, or a number, as a Fraction. `place` names it in an error."""
    if isinstance(result, Tabular):
        result._require_numbers("a mean")
        result = result.mean()
    if hasattr(result, "_mpf_") and not is_sympy(result):  # as from digits=
        result = Fraction(str(result))
    if is_rational(number := exact(result)):
        return Fraction(number)
    if not (is_number(number) and is_sympy(number)):
        raise TypeError(f"{place} is {brief(result)}; it must be a die, an event or a number")
    if number.free_symbols or number.is_infinite:
        raise SymdiceError(f"{place} is {brief(number)}, which is not a finite number")
    return symbolic.significant(number, _DIGITS)


def _measures(results: Mapping[str, list[object]], curves: Mapping[str, list[Fraction]]) -> dict[str, str]:
    """What each curve measures. Plain numbers are means beside means, or else chances if they can be."""
    dice = {name: [result for result in row if isinstance(result, Tabular)] for name, row in results.items()}
    known = {name: "chance" if all(map(is_event, row)) else "mean" for name, row in dice.items() if row}

    def of_numbers(heights: list[Fraction]) -> str:
        if "mean" in known.values():
            return "mean"
        return "chance" if known and all(0 <= height <= 1 for height in heights) else "value"

    return {name: known.get(name) or of_numbers(heights) for name, heights in curves.items()}


@backstop()
def sweep(arguments: Iterable[object], over: object) -> Sweep:
    """`over` is the values of the parameter, or a dict from its name to them.

    >>> from symdice import d
    >>> found = sweep([lambda target: d(4) >= target], {"target": [2, 4]})
    >>> found.curves, found.measures
    ({'curve 1': [Fraction(3, 4), Fraction(1, 4)]}, {'curve 1': 'chance'})
    """
    things = by_name(arguments)
    symbols = sorted(symbol.name for thing in things.values() for symbol in _symbols(thing))
    parameter, given = symbols[0] if symbols else "parameter", over
    if isinstance(over, Mapping) and len(over) == 1:
        [(name, given)] = over.items()
        parameter = str(name)
    if isinstance(given, (str, Mapping)) or not isinstance(given, Iterable):
        raise TypeError(f'over takes values, or one name with them, as in {{"armour": range(20)}}; not {brief(over)}')
    # A range may be too long for `len`.
    count = max((given.stop - given.start) // given.step, 0) if isinstance(given, range) else length_hint(given)
    require_entries("this many values", 100 * count)
    if not (values := list(given)) or not things:
        raise SymdiceError("over needs at least one value, and a function, a formula or a die that depends on it")
    symbol = symbols[0] if len(set(symbols)) == 1 else parameter  # with one letter, the name is only a caption
    results = {name: [_at(thing, symbol, value) for value in values] for name, thing in things.items()}
    curves = {
        name: [_height(result, f"{name} at {brief(value)}") for value, result in zip(values, row)]
        for name, row in results.items()
    }
    return Sweep(parameter, values, curves, _measures(results, curves))
