"""Values in floating point, with a bound on their error.

Let T take one best move. If T·U ≤ U then no plan that ends does better than U, and if T·L ≥ L with room to spare then
the greedy plan ends and does at least as well as L. Value iteration with a small bonus ε for every move finds such a
U once it changes by less than ε/2, and with a small fine such an L. The true values lie between.
"""

from collections.abc import Callable
from itertools import chain, count
from typing import Any

import numpy

from symdice.budget import Meter
from symdice.errors import SymdiceError
from symdice.play.model import Model

_ROUNDING = 2.0**-50  # for each term of a sum, relative to the largest value


def solve(model: Model, tolerance: float, watch: Callable[[Any], Any]) -> tuple[list[float], dict[int, int], float]:
    """Each state's value, the place of an option that is within the bound of the best, and the bound."""
    for stage in model.stages():
        if model.options[stage[0]]:
            model.way_out(stage)
    values = numpy.zeros(len(model.states))
    values[list(model.payoffs)] = list(map(float, model.payoffs.values()))
    playing = [i for i, options in enumerate(model.options) if options]
    options = list(chain.from_iterable(model.options))
    if not options:
        return values.tolist(), {}, float(abs(values).max() * _ROUNDING)
    _, reached, weights, totals, exact_gains = zip(*options)
    targets = numpy.fromiter(chain.from_iterable(reached), int)
    chances = numpy.array([weight / total for row, total in zip(weights, totals) for weight in row])
    gains = numpy.array(list(map(float, exact_gains)))
    lengths, counts = list(map(len, reached)), [len(model.options[i]) for i in playing]
    first_target, first_option = (numpy.cumsum([0, *sizes[:-1]]) for sizes in (lengths, counts))
    signs = numpy.array([1.0 if model.maximizes[i] else -1.0 for i in playing])
    option_signs, states = numpy.repeat(signs, counts), numpy.array(playing)
    meter = Meter("solving this game to this tolerance", "It never settles if a player can go on for ever at no cost")
    sweeps = iter(watch(count()))

    def worths(values: Any) -> Any:
        return (numpy.add.reduceat(values[targets] * chances, first_target) + gains) * option_signs

    def settled(values: Any, bonus: float) -> Any:
        values = values.copy()
        while next(sweeps) >= 0:
            meter.charge(1e-4 + len(targets) * 1e-8)
            following = numpy.maximum.reduceat(worths(values), first_option) * signs + bonus
            if abs(bonus) < 4 * (max(lengths) + 2) * _ROUNDING * abs(values).max():
                raise SymdiceError(f"floats cannot guarantee a tolerance of {tolerance:g} for this game; ask for less")
            if abs(following - values[states]).max() < abs(bonus) / 2:
                break
            values[states] = following
        return values

    bonus = tolerance / 8
    while True:
        upper = settled(values, bonus)
        lower = settled(upper, -bonus)
        values, bound = (upper + lower) / 2, float((upper - lower).max() / 2 + abs(upper).max() * _ROUNDING)
        if bound <= tolerance:
            break
        bonus *= tolerance / bound / 2
    # Each player is greedy for the bound that is the worse for that player.
    safe = numpy.where(option_signs > 0, worths(lower), worths(upper)).tolist()
    spans = (safe[start : start + size] for start, size in zip(first_option.tolist(), counts))
    return values.tolist(), {i: span.index(max(span)) for i, span in zip(playing, spans)}, bound
