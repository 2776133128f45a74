"""Exact linear systems."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from symdice.series.scalars import Rational, fraction


def to_flint(value: Rational) -> Any:
    return value if isinstance(value, int) else fmpq(value.numerator, value.denominator)


def solve(rows: Sequence[Sequence[Rational]], right: Sequence[Rational]) -> list[Fraction]:
    """x with rows · x = right, for a square matrix that is not singular."""
    size = len(rows)
    matrix = fmpq_mat(size, size, [to_flint(entry) for row in rows for entry in row])
    return [fraction(entry) for entry in matrix.solve(fmpq_mat(size, 1, list(map(to_flint, right)))).entries()]
