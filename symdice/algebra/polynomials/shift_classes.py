"""Shift classes: the polynomials u(k + h), for one u and all integers h (Abramov, 1971).

Let m be the leading monomial of ∂u/∂k, and c its coefficient. A shift by h adds h·c to u's own coefficient of m. So
exactly one member of a class has that coefficient over c in [0, 1), and it stands for the class.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from symdice.algebra.field import Multivariate

T = TypeVar("T")


def shifted(polynomial: Multivariate, index: int, by: int) -> Multivariate:
    """Return the polynomial with `by` added to the variable at this index of its ring."""
    arguments = list(polynomial.context().gens())
    arguments[index] += by
    return polynomial.compose(*arguments)


def shift_classes(
    items: Iterable[T], polynomial_of: Callable[[T], Multivariate], index: int
) -> list[list[tuple[int, T]]]:
    """Group the items whose polynomials are shifts of each other in the variable k at this index, which all must have.

    Each class lists pairs (h, item) by ascending h. For one u per class, the item's polynomial is u(k + h).
    """
    classes: dict[str, list[tuple[int, T]]] = {}
    for item in items:
        slope = (polynomial := polynomial_of(item)).derivative(index)
        offset = int((polynomial[slope.monomial(0)] / slope.leading_coefficient()).floor())
        classes.setdefault(str(shifted(polynomial, index, -offset)), []).append((offset, item))
    return [sorted(members, key=lambda member: member[0]) for members in classes.values()]
