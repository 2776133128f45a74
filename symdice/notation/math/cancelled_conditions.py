"""The domain of a formula as it was typed. sympy turns x/x into 1 and (√x)² into x, which have values at more points.

The conditions of the divisors, roots and logarithms are collected as the formula is built, and those that its final
form does not show are put back. One that must hold at every term of a sum comes back as a sum of zeros, each of which
has a value only where the condition holds.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Symbol

_NEVER_ZERO = (sympy.factorial, sympy.gamma, sympy.exp)


class Requirement(NamedTuple):
    """A condition that must hold wherever `case` does, at all indices within `limits`, which are as in a `Sum`."""

    condition: Basic
    case: Basic = sympy.true
    limits: tuple[sympy.Tuple, ...] = ()

    def in_case(self, case: Basic) -> "Requirement":
        """The requirement of a part that is only evaluated where `case` holds."""
        return self._replace(case=self.case & case)

    def in_sum(self, index: Symbol, first: Expr, last: Expr) -> "Requirement":
        """The requirement at every term of a sum or product. Its index is renamed, so it captures no other letter."""
        fresh = sympy.Dummy(index.name)
        condition, case, *inner = (part.xreplace({index: fresh}) for part in (self.condition, self.case, *self.limits))
        return Requirement(condition, case, (*inner, sympy.Tuple(fresh, first, last)))

    def depends_on(self, letter: Symbol) -> bool:
        return any(part.has(letter) for part in (self.condition, self.case, *self.limits))

    def as_zero(self) -> Expr:
        """A sum that is 0 where the requirement holds, and has no value elsewhere."""
        term = _only_where(0, self.condition)
        if isinstance(self.condition, sympy.Ne):  # the prover cancels this without deciding where the divisor is 0
            divisor = self.condition.lhs
            term = (divisor + 1) / divisor - 1 / divisor - 1
        return sympy.Sum(sympy.Piecewise((term, self.case), (0, True)), *self.limits)


def requirements_of(parts: Iterable[Basic]) -> Iterator[Requirement]:
    """What the divisors, roots and logarithms among these parts ask of their letters."""
    for part in parts:
        if isinstance(part, sympy.log) and part.free_symbols:
            yield Requirement(sympy.Gt(part.args[0], 0, evaluate=False))
        elif part.is_Pow and part.exp.is_Rational and part.base.free_symbols:
            if part.exp < 0 and not isinstance(part.base, _NEVER_ZERO):
                yield Requirement(sympy.Ne(part.base, 0, evaluate=False))
            if not part.exp.is_Integer and not isinstance(part.base, sympy.Abs):
                yield Requirement(sympy.Ge(part.base, 0, evaluate=False))


def cancelled(value: Basic, needed: set[Requirement]) -> set[Requirement]:
    """The `needed` requirements that the value does not show. What stands in one of its cases does not count."""
    parts, walk = [], sympy.preorder_traversal(value)
    for part in walk if needed else ():
        parts.append(part)
        if part.is_Piecewise:
            walk.skip()
    return needed.difference(requirements_of(parts))


def confined(value: Basic, needed: set[Requirement]) -> Basic:
    """The formula or relation, with no value where a `needed` requirement fails."""
    if not (lost := cancelled(value, needed)):
        return value
    if isinstance(value, sympy.And):
        return sympy.And(*(confined(link, lost) for link in value.args), evaluate=False)
    if value.is_Relational:
        return value.func(confined(value.lhs, lost), value.rhs, evaluate=False)
    if not isinstance(value, Expr):
        return value
    value += sum(each.as_zero() for each in lost if each.limits)
    conditions = [~each.case | each.condition for each in lost if not each.limits]
    return _only_where(value, sympy.And(*sympy.ordered(conditions), evaluate=False)) if conditions else value


def _only_where(value: Expr | int, condition: Basic) -> Expr:
    return sympy.Piecewise((value, condition), evaluate=False)
