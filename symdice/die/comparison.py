"""Comparing a roll with a value or another roll, and comparing whole distributions."""

import math
from contextlib import suppress
from typing import Any

from symdice.die.algebra import add, affine, as_sum, negate
from symdice.die.law import Law, Relation, quotient
from symdice.die.sums import Sum
from symdice.die.table import Table, add_all
from symdice.errors import SymdiceError
from symdice.series.product import proportional
from symdice.series.scalars import brief, exact, is_rational, is_sympy


def weigh(law: Law, relation: Relation, x: Any) -> tuple[Any, Any]:
    """The weight of the outcomes in this relation to any value x, and the total weight."""
    if law.symbolic and isinstance(law, Sum) and (is_rational(x) or is_sympy(x)):
        from symdice.die.formulas import common_scale

        if (scale := common_scale(law)) != 1:
            return weigh(affine(affine(law, 1, -law.offset), 1 / scale), relation, exact((x - law.offset) / scale))
    if not (law.numeric and is_sympy(x)):
        return _weigh(law, relation, x)
    from symdice.die.formulas import chance_at

    return chance_at(law, relation, x, lambda relation, x: quotient(*_weigh(law, relation, x))), 1


def _weigh(law: Law, relation: Relation, x: Any) -> tuple[Any, Any]:
    if law.symbolic and not law.finite:
        from symdice.die.unbounded_formulas import symbolic_chance

        return symbolic_chance(law, relation, x), 1
    if law.numeric and is_sympy(x):
        return law.formula(relation, x), 1
    if law.numeric and not is_rational(x):
        if relation != "==":
            raise TypeError(f"the outcomes of {law.describe()} are numbers, unlike {brief(x)}")
        return 0, 1
    return law.count(relation, x)


def compare(left: Law, relation: Relation, right: Law) -> tuple[Any, Any]:
    """The weight of the pairs of outcomes in this relation, and the weight of all."""
    if isinstance(right, Table) and len(right.weights) == 1 and right.total == 1:
        return weigh(left, relation, next(iter(right.weights)))
    if left.numeric and right.numeric and not (type(left) is type(right) is Table):
        return weigh(add(left, negate(right)), relation, 0)
    a, b = left.table(), right.table()
    counts = [(weigh(a, relation, outcome), weight) for outcome, weight in b.weights.items()]
    return add_all(
        count * weight * (a.total if total == 1 else 1) for (count, total), weight in counts
    ), a.total * b.total


def same_distribution(left: Law, right: Law) -> bool:
    if left is right:
        return True
    if left.numeric != right.numeric:
        return False
    if left.symbolic or right.symbolic:
        from symdice.die.symbolic_laws import alike

        return alike(left, right)
    if left.numeric and not (isinstance(left, Table) and isinstance(right, Table)):
        if left.finite != right.finite or left.cumulants(1 + left.finite) != right.cumulants(1 + left.finite):
            return False
        if left.recipe() == right.recipe():
            return True
        if not (left.finite and right.finite):
            from symdice.die.unbounded import same_function

            return same_function(left, right)
        (low, step, product), (other_low, other_step, other) = (as_sum(law).product() for law in (left, right))
        return (low, step) == (other_low, other_step) and proportional(product, other)
    return _lowest_terms(left.table()) == _lowest_terms(right.table())


def _lowest_terms(table: Table) -> dict[Any, int]:
    common = math.gcd(*table.weights.values())
    return {outcome: weight // common for outcome, weight in table.weights.items()}


def fingerprint(law: Law) -> int:
    """A hash on which equal distributions agree, however they are held."""
    if not law.numeric:
        return 0 if law.symbolic else hash(frozenset(_lowest_terms(law.table()).items()))
    order = 4 if law.finite else 1
    if not law.symbolic:
        return hash(tuple(law.cumulants(order)))
    from symdice.symbolic import tidy
    from symdice.symbolic.constants import simplest

    with suppress(SymdiceError):  # it may equal a law without symbols
        if is_rational(simplest(tidy(law.cumulants(1)[0]))):
            cumulants = tuple(simplest(tidy(cumulant)) for cumulant in law.cumulants(order))
            return hash(cumulants) if all(map(is_rational, cumulants)) else 0
    return 0
