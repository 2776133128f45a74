"""Values put in for the symbols of a law, which is then built again from its parts."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy

from symdice.die import algebra
from symdice.die.law import Law
from symdice.die.mixtures import Compound, Mixture, checked_weights, mix, repeat_randomly
from symdice.die.sums import Sum
from symdice.die.symbolic_laws import Remainder
from symdice.die.table import Table, certain
from symdice.die.uniform import Uniform, uniform
from symdice.errors import SymdiceError
from symdice.series.scalars import brief, is_sympy
from symdice.symbolic.constants import simplest
from symdice.symbolic.evaluation import evaluate
from symdice.symbolic.expressions import expression


def substitution(values: dict[Any, Any]) -> Callable[[Any], Any]:
    """A function that puts the values in, for the symbols of those names."""
    for key in values:
        if not isinstance(key, (str, sympy.Symbol)):
            raise TypeError(f"subs replaces a symbol or its name, not {brief(key)}")
    named = {str(key): expression(value) for key, value in values.items()}

    def put(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(put, value))
        if not is_sympy(value):
            return value
        chosen = {symbol: simplest(named[symbol.name]) for symbol in value.free_symbols if symbol.name in named}
        try:
            return simplest(evaluate(value, chosen))
        except ZeroDivisionError:
            raise SymdiceError(f"{brief(value)} is undefined at {chosen}") from None

    return put


def substituted(law: Law, put: Callable[[Any], Any]) -> Law:
    if not law.symbolic:
        return law
    if isinstance(law, Remainder):
        return algebra.remainder(substituted(law.source, put), certain(law.modulus))
    if isinstance(law, Table):
        return mix(checked_weights((put(outcome), put(weight)) for outcome, weight in law.weights.items()))
    if isinstance(law, Uniform):
        return uniform(put(law.faces))
    if isinstance(law, Sum):
        terms = (
            algebra.affine(algebra.repeat(algebra.number_of_dice(put(count)), substituted(part, put)), put(scale))
            for (part, scale), count in law.terms.items()
        )
        return reduce(algebra.add, [certain(put(law.offset)), *terms])
    if isinstance(law, Mixture):
        return mix(checked_weights((substituted(part, put), put(weight)) for part, weight in law.parts))
    if isinstance(law, Compound):
        return repeat_randomly(substituted(law.number, put), substituted(law.law, put))
    return law.rebuilt(lambda value: substituted(value, put) if isinstance(value, Law) else put(value))
