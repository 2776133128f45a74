"""The generating function of the walks in a graph with whole weights: u·(I − x·A)⁻¹·v.

Its denominator is det(I − x·A), and as many terms as there are nodes fix the numerator. Nodes with the same weight of
edges into each class count the same walks, so the graph is first shrunk to such classes, which removes its symmetries.
"""

from collections.abc import Sequence
from typing import Any

from flint import fmpq_poly, fmpz, fmpz_mat, fmpz_mod_poly_ctx

from symdice.budget import Meter, require, rough
from symdice.series.power_series import Series
from symdice.series.product import Pairs
from symdice.series.scalars import multiplication_seconds

_LUMPED_FROM = 80  # nodes


def _lumped(edges: Sequence[dict[int, int]], ends: Sequence[int]) -> tuple[list[int], list[dict[int, int]]]:
    """Each node's class, and each class's edges."""
    classes, count, meter = list(ends), 0, Meter("this transfer matrix")
    while True:
        meter.charge(sum(map(len, edges)) * 3e-7)
        numbers: dict[Any, int] = {}
        rows: list[dict[int, int]] = []
        refined = []
        for own, row in zip(classes, edges):
            merged: dict[int, int] = {}
            for j, weight in row.items():
                merged[classes[j]] = merged.get(classes[j], 0) + weight
            refined.append(numbers.setdefault((own, frozenset(merged.items())), len(numbers)))
            if refined[-1] == len(rows):
                rows.append(merged)
        if len(numbers) == count:
            return classes, rows
        classes, count = refined, len(numbers)


def walk_series(edges: Sequence[dict[int, int]], starts: dict[int, int], ends: Sequence[int]) -> Series:
    classes, rows = _lumped(edges, ends) if len(edges) >= _LUMPED_FROM else (list(range(len(edges))), list(edges))
    size = len(rows)
    bits = max((sum(row.values()) for row in rows), default=0).bit_length() + 1
    require("this transfer matrix", rough(size) ** 4 * bits * 2e-11, rough(size) ** 2 * 100)
    matrix = fmpz_mat(size, size, [row.get(j, 0) for row in rows for j in range(size)])
    left, right, terms = fmpz_mat(1, size), fmpz_mat(size, 1), []
    for node, number in enumerate(classes):
        left[0, number] += starts.get(node, 0)
        right[number, 0] = ends[node]
    for _ in range(size):
        terms.append((left * right)[0, 0])
        right = matrix * right
    bottom = fmpq_poly(matrix.charpoly().coeffs()[::-1])
    return Series(fmpq_poly(terms).mul_low(bottom, size), bottom)


def power_coefficient(pairs: Pairs, n: int, k: int, modulus: int) -> int:
    """[xᵏ] of a polynomial's n-th power, modulo a number."""
    bits = rough(k + 1) * (modulus.bit_length() + 40)
    require("this remainder", multiplication_seconds(bits * 2) * 2 * n.bit_length(), bits * 4)
    coefficients = dict(pairs)
    base = fmpz_mod_poly_ctx(modulus)([coefficients.get(e, 0) for e in range(min(k, pairs[-1][0]) + 1)])
    result = base**0
    for bit in f"{n:b}":
        result = result.mul_low(result, k + 1)
        result = result.mul_low(base, k + 1) if bit == "1" else result
    return int(result[k])


def partition_number(n: int) -> Any:
    require("this number of partitions", rough(n) ** 0.5 * 3e-6, rough(n) ** 0.5 * 50)
    return fmpz(n).partitions_p()
