"""AnyDice's built-in functions. Those of a whole roll take dice as they are, and ask their pool."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

from symdice.anydice.value_types import EMPTY, Asked, Dice, Numbers, Value, as_dice, summed
from symdice.die import Die
from symdice.pools import Pool


@dataclass
class Settings:
    highest_first: bool = True
    explode_depth: int = 2
    function_depth: int = 10


def _absolute(_: Settings, value: Value) -> Value:
    if value is EMPTY:
        return EMPTY
    return Dice(abs(total)) if isinstance(total := summed(value), Die) else abs(total)


def _count(_: Settings, wanted: Numbers, roll: Value | Asked) -> Value:
    """[count _ in _]: how many numbers of the roll are wanted. A number that is wanted twice counts twice."""
    if isinstance(roll, Asked):
        return int(
            roll.roll.count(list(wanted)) if len(set(wanted)) == len(wanted) else sum(map(roll.roll.count, wanted))
        )
    if isinstance(roll, Dice):
        return EMPTY if roll is EMPTY else Dice(roll.count @ roll.die.map(Counter(wanted).__getitem__))
    if isinstance(roll, int):
        return wanted.count(roll)
    return sum(map(roll.count if len(wanted) < 20 else Counter(roll).__getitem__, wanted))


def _contains(settings: Settings, roll: Value | Asked, number: int) -> Value:
    if isinstance(found := _count(settings, (number,), roll), Dice):
        return EMPTY if found is EMPTY else Dice(found.total.ne(0).map(int))
    return 1 if found else 0


def _either(plain: Callable[[int, int], int], of_pool: Callable[[Pool], Die]) -> Callable[..., Value]:
    """[highest of _ and _] or [lowest of _ and _], from the way to choose between numbers and between dice."""

    def choose(_: Settings, a: Value, b: Value) -> Value:
        if isinstance(a, Dice) or isinstance(b, Dice):
            return EMPTY if a is EMPTY or b is EMPTY else Dice(of_pool(Pool([as_dice(a).total, as_dice(b).total])))
        return plain(a if isinstance(a, int) else sum(a), b if isinstance(b, int) else sum(b))

    return choose


def _kept(keep: Callable[[Pool, int], Die]) -> Callable[..., Value]:
    """[highest _ of _] or [lowest _ of _], on all the given dice as one pool."""

    def choose(_: Settings, count: int, *dice: Dice) -> Value:
        pools = [each.pool for each in dice if each is not EMPTY]
        return as_dice(0) if count <= 0 else Dice(keep(reduce(add, pools), count)) if pools else EMPTY

    return choose


def _middle(_: Settings, count: int, dice: Dice) -> Value:
    dropped = max(dice.count - max(count, 0), 0)
    return EMPTY if dice is EMPTY else Dice(dice.pool.drop(dropped - dropped // 2, dropped // 2))


def _explode(settings: Settings, dice: Dice) -> Value:
    return EMPTY if dice is EMPTY else Dice(dice.total.explode(times=settings.explode_depth))


def _reordered(order: Callable[[Settings, Numbers], Value]) -> Callable[..., Value]:
    """[sort _] or [reverse _]. A sequence that comes of an expansion is summed, so dice just give their total."""

    def reorder(settings: Settings, roll: Value) -> Value:
        if isinstance(roll, Dice):
            return EMPTY if roll is EMPTY else Dice(roll.total)
        return order(settings, (roll,) if isinstance(roll, int) else roll)

    return reorder


# The name, with _ for each parameter → the types of the parameters, and the function.
LIBRARY: dict[str, tuple[str, Callable[..., Any]]] = {
    "absolute _": ("?", _absolute),
    "_ contains _": ("?n", _contains),
    "count _ in _": ("s?", _count),
    "explode _": ("d", _explode),
    "highest of _ and _": ("??", _either(max, Pool.highest)),
    "lowest of _ and _": ("??", _either(min, Pool.lowest)),
    "middle _ of _": ("nd", _middle),
    "maximum of _": ("d", lambda _, dice: 0 if dice is EMPTY else int(dice.total.support()[1])),
    "reverse _": ("?", _reordered(lambda _, numbers: numbers[::-1] or 0)),
    "sort _": ("?", _reordered(lambda settings, numbers: tuple(sorted(numbers, reverse=settings.highest_first)))),
}
LIBRARY |= {
    f"{end} _ of _" + " and _" * more: ("nd" + "d" * more, _kept(keep))
    for end, keep in (("highest", Pool.highest), ("lowest", Pool.lowest))
    for more in range(3)
}

# Quick forms for the commonest arguments, which loops use millions of times: the two types, and the function.
SHORT_WAYS: dict[str, tuple[type, type, Callable[[Any, Any], int]]] = {
    "_ contains _": (tuple, int, lambda numbers, number: 1 if number in numbers else 0),
    "count _ in _": (int, tuple, lambda number, numbers: numbers.count(number)),
    "highest of _ and _": (int, int, lambda a, b: a if a > b else b),
    "lowest of _ and _": (int, int, lambda a, b: a if a < b else b),
}
