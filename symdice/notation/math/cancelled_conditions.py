"""Where a formula has a value as it was typed. sympy turns x/x into 1 and (√x)² into x, which have more values."""

from collections.abc import Iterable, Iterator

import sympy
from sympy import Basic, Expr

_NEVER_ZERO = (sympy.factorial, sympy.gamma, sympy.exp)


def conditions_of(parts: Iterable[Basic]) -> Iterator[Basic]:
    """What the divisors, roots and logarithms among these parts ask of their letters."""
    for part in parts:
        if isinstance(part, sympy.log) and part.free_symbols:
            yield sympy.Gt(part.args[0], 0, evaluate=False)
        elif part.is_Pow and part.exp.is_Rational and part.base.free_symbols:
            if part.exp < 0 and not isinstance(part.base, _NEVER_ZERO):
                yield sympy.Ne(part.base, 0, evaluate=False)
            if not part.exp.is_Integer and not isinstance(part.base, sympy.Abs):
                yield sympy.Ge(part.base, 0, evaluate=False)


def confined(value: Basic, needed: set[Basic]) -> Basic:
    """The formula or relation, with no value where a `needed` condition fails that its own form does not show."""
    lost = needed.difference(conditions_of(value.atoms(sympy.Pow, sympy.log))) if needed else needed
    if not lost:
        return value
    if isinstance(value, sympy.And):
        return sympy.And(*(confined(link, lost) for link in value.args), evaluate=False)
    if value.is_Relational:
        return value.func(confined(value.lhs, lost), value.rhs, evaluate=False)
    if not isinstance(value, Expr):
        return value
    return sympy.Piecewise((value, sympy.And(*sympy.ordered(lost), evaluate=False)), evaluate=False)
