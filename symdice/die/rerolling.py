"""Rolling again: explosions and rerolls.

An explosion is a geometric number of rolls known to explode, and then one known not to.
"""

from collections.abc import Callable
from typing import Any

from symdice.budget import require, rough
from symdice.die.algebra import add, affine, repeat
from symdice.die.law import Law, quotient
from symdice.die.mixtures import mix, repeat_randomly
from symdice.die.table import Table, add_all, certain, table_of
from symdice.die.unbounded import failures
from symdice.die.uniform import Uniform, uniform
from symdice.errors import SymdiceError
from symdice.series.scalars import exact, is_sympy

Test = Callable[[Any], Any]


def split(table: Table, test: Test | None) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """The weights that pass the test, by default the highest face, and the others."""
    passes = {x: bool(test(x)) for x in table.weights} if test else {table.bounds()[1]: True}
    return tuple({x: w for x, w in table.weights.items() if passes.get(x, False) == side} for side in (True, False))  # type: ignore[return-value]


def _scored(weights: dict[Any, Any], score: Test | None) -> Law:
    return mix((score(face), weight) for face, weight in weights.items()) if score else table_of(weights)


def explode(law: Law, on: Test | None, times: int | None, score: Test | None, penalty: int) -> Law:
    """`penalty` is taken off every roll but the first."""
    if isinstance(law, Uniform) and not (on or score) and times is None and law.faces != 1:
        repeats = failures(exact(quotient(1, law.faces)))
        return add(affine(repeats, law.faces - penalty), uniform(law.faces - 1))
    table = law.table()
    again, last = split(table, on)
    whole = _scored(table.weights, score)
    if not again:
        return whole
    step = add(_scored(again, score), certain(-penalty)) if penalty else _scored(again, score)
    weight, rest = add_all(again.values()), add_all(last.values())
    if times is None:
        if not last:
            raise SymdiceError("every face explodes, so the rolling would never end; give times=")
        if not step.numeric:
            raise SymdiceError("an explosion without end needs outcomes that are numbers; give score= or times=")
        return add(repeat_randomly(failures(exact(quotient(weight, table.total))), step), _scored(last, score))
    bits = rough(times) * (1e5 if table.symbolic else table.total.bit_length())
    require("this many explosions", rough(times) * len(table.weights) * (3e-6 + bits * 3e-8))
    all_explode = add(repeat(times, step), whole)
    if not (last and times):
        return all_explode
    stops = {k: weight**k * rest * table.total ** (times - 1 - k) for k in range(times)}
    stopped = add(repeat_randomly(table_of(stops), step), _scored(last, score))
    result = mix([(stopped, table.total**times - weight**times), (all_explode, weight**times)])
    return result.table() if result.finite else result


def reroll(law: Law, test: Test | None, times: int | None) -> Law:
    table = law.table()
    again, kept = split(table, test)
    if times is None:
        if not kept:
            raise SymdiceError("every face is rerolled, so the rolling would never end; give times=")
        return table_of(kept)
    # A face is reached after 0 … `times` rerolls; one that would be rerolled, only after the last.
    weight, total = add_all(again.values()), table.total
    require(
        "this many rerolls",
        rough(times) ** 2 * (1e-4 if is_sympy(total - weight) else 1e-9) + rough(times) ** 3 * 1e-13,
    )
    reached = add_all(weight**k * total ** (times - k) for k in range(times + 1))
    return table_of({face: w * (weight**times if face in again else reached) for face, w in table.weights.items()})
