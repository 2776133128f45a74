"""Exact linear systems.

`settle` solves x = c + E·x for a sparse E, seen as a graph. It goes through the strongly connected components in order,
so an acyclic part needs no matrix. Within a component it eliminates one node after another, the least connected first,
which works for any kind of weight; with rationals, what stays densely connected goes to FLINT as one integer matrix.
"""

import heapq
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from symdice.budget import Meter, require, rough
from symdice.series.scalars import Rational, fraction

Edges = Sequence[dict[int, Any]]

_CHEAP_FILL = 4  # eliminating a node with no more pairs of neighbours than this always pays
_MOST_DENSE = 700


def to_flint(value: Any) -> Any:
    return fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else value


def quick_ratio(top: int, bottom: int) -> Any:
    """A rational several times quicker than a Fraction. `scalars.fraction` turns it into an answer."""
    return fmpq(top, bottom)


def solve(rows: Sequence[Sequence[Rational]], right: Sequence[Rational]) -> list[Fraction]:
    """x with rows · x = right, for a square matrix that is not singular."""
    size = len(rows)
    matrix = fmpq_mat(size, size, [to_flint(entry) for row in rows for entry in row])
    return [fraction(entry) for entry in matrix.solve(fmpq_mat(size, 1, list(map(to_flint, right)))).entries()]


def components(successors: Sequence[Collection[int]]) -> Iterator[list[int]]:
    """The strongly connected components, each after all that it leads to (Tarjan's algorithm, without recursion)."""
    done = len(successors) + 1
    low = [0] * len(successors)  # 0 until seen
    waiting: list[int] = []
    for root in range(len(successors)):
        if low[root]:
            continue
        low[root] = 1
        waiting.append(root)
        path = [(root, 1, iter(successors[root]))]
        while path:
            node, rank, rest = path[-1]
            for child in rest:
                if not low[child]:
                    waiting.append(child)
                    low[child] = len(waiting)
                    path.append((child, len(waiting), iter(successors[child])))
                    break
                if low[child] < low[node]:
                    low[node] = low[child]
            else:
                path.pop()
                if low[node] < rank:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                component = waiting[rank - 1 :]
                del waiting[rank - 1 :]
                for member in component:
                    low[member] = done
                yield component


def transposed(edges: Edges) -> list[dict[int, Any]]:
    columns: list[dict[int, Any]] = [{} for _ in edges]
    for i, row in enumerate(edges):
        for j, weight in row.items():
            columns[j][i] = weight
    return columns


def settle(
    edges: Edges, constants: Sequence[Any], repeat: Callable[[Any], Any] | None = None, meter: Meter | None = None
) -> list[Any]:
    """x with x[i] = constants[i] + Σ edges[i][j]·x[j]. `repeat` gives 1/(1 − w), for weights that are not rationals."""
    values: list[Any] = [None] * len(edges)
    meter = meter or Meter("solving this system exactly")
    for count, component in enumerate(components(edges)):
        inner: dict[int, dict[int, Any]] = {}
        known: dict[int, Any] = {}
        for i in component:
            total, inner[i] = constants[i], {}
            for j, weight in edges[i].items():
                if values[j] is None:
                    inner[i][j] = weight
                else:
                    total = total + weight * values[j]
            known[i] = total
        if not inner[i]:
            values[i] = total
        else:
            for i, value in _settle_component(inner, known, repeat, meter).items():
                values[i] = value
        if count % 256 == 255:
            bits = _height(values[i])
            meter.charge(256 * (len(edges[i]) + 1) * _operation_seconds(bits), count * bits / 8)
    return values


def _height(value: Any) -> int:
    return int(value.height_bits()) if isinstance(value, fmpq) else 0


def _operation_seconds(bits: float) -> float:
    return 1e-6 + bits * (4e-9 if bits < 1e4 else 2e-8)


def _settle_component(
    rows: dict[int, dict[int, Any]], known: dict[int, Any], repeat: Callable[[Any], Any] | None, meter: Meter
) -> dict[int, Any]:
    sources: dict[int, set[int]] = {i: set() for i in rows}
    for i, row in rows.items():
        for j in row.keys() - {i}:
            sources[j].add(i)

    def fill(i: int) -> int:
        return len(sources[i]) * (len(rows[i]) - (i in rows[i]))

    queue, eliminated = sorted((fill(i), i) for i in rows), []
    while queue:
        cost, i = heapq.heappop(queue)
        if i not in rows or cost != fill(i):
            continue
        if repeat is None and cost > _CHEAP_FILL and len(rows) <= max(_MOST_DENSE, cost * 3):
            break
        row = rows.pop(i)
        if i in row:
            loop = row.pop(i)
            factor = repeat(loop) if repeat else 1 / (1 - loop)
            row, known[i] = {j: weight * factor for j, weight in row.items()}, known[i] * factor
        meter.charge((cost + 3) * (3e-4 if repeat else _operation_seconds(_height(next(iter(row.values()), 0)))))
        for j in row:
            sources[j].discard(i)
        for source in sources[i]:
            theirs = rows[source]
            through = theirs.pop(i)
            known[source] = known[source] + through * known[i]
            for j, weight in row.items():
                theirs[j] = theirs[j] + through * weight if j in theirs else through * weight
                if j != source:
                    sources[j].add(source)
        for neighbour in {*sources[i], *row}:
            heapq.heappush(queue, (fill(neighbour), neighbour))
        eliminated.append((i, row))
    values = _settle_dense(rows, known, meter) if rows else {}
    for i, row in reversed(eliminated):
        values[i] = sum((weight * values[j] for j, weight in row.items()), known[i])
    return values


def _settle_dense(rows: dict[int, dict[int, Any]], known: dict[int, Any], meter: Meter) -> dict[int, Any]:
    size, places = len(rows), {i: place for place, i in enumerate(rows)}
    bits = max(_height(weight) for row in rows.values() for weight in row.values()) + 2
    meter.charge(rough(size) ** 3 * bits * 5e-10, size**2 * (bits + 200))
    matrix: Any = fmpz_mat(size, size)
    right = []
    for i, row in rows.items():
        scale = math.lcm(*(int(weight.denominator) for weight in row.values()))
        matrix[places[i], places[i]] = scale
        for j, weight in row.items():
            matrix[places[i], places[j]] -= (weight * scale).numerator
        right.append(known[i] * scale)
    column, denominator = fmpq_mat(size, 1, right).numer_denom()
    return dict(zip(rows, (matrix.solve(column) / denominator).entries()))


def _matrix(edges: Edges, nodes: Sequence[int]) -> Any:
    places = {i: place for place, i in enumerate(nodes)}
    matrix = fmpq_mat(len(nodes), len(nodes))
    for i in nodes:
        for j in edges[i].keys() & places.keys():
            matrix[places[i], places[j]] = edges[i][j]
    return matrix


def path_denominator(edges: Edges, starts: Collection[int]) -> tuple[list[Any], int]:
    """A denominator for Σ xᵏ·Eᵏ from these nodes, and a bound on the length of each numerator.

    A component contributes det(1 − x·E); along a path these multiply, and across paths their lcm is enough.
    """
    bottoms: dict[int, tuple[Any, int]] = {}
    meter = Meter("this generating function", "Means and variances do without it")

    def joined(nodes: Collection[int]) -> tuple[Any, int]:
        bottom = fmpq_poly([1])
        for other in {id(bottoms[j][0]): bottoms[j][0] for j in nodes}.values():
            bottom = other if bottom.is_one() else bottom * (other // bottom.gcd(other))
        return bottom, max((bottoms[j][1] for j in nodes), default=0)

    for component in components(edges):
        bottom, depth = joined({j for i in component for j in edges[i]}.difference(component))
        if len(component) > 1 or component[0] in edges[component[0]]:
            meter.charge(
                rough(len(component)) ** 4 * 2e-10 + bottom.degree() ** 2 * 1e-7, rough(len(component)) ** 2 * 50
            )
            bottom = bottom * fmpq_poly(_matrix(edges, component).charpoly().coeffs()[::-1])
        bottoms.update(dict.fromkeys(component, (bottom, depth + len(component))))
    bottom, depth = joined(starts)
    return bottom.coeffs(), bottom.degree() + depth


def advanced(edges: Edges, vector: dict[int, Any], steps: int) -> dict[int, Any]:
    """vector · E^steps, by squaring."""
    matrix, denominator = _matrix(edges, range(len(edges))).numer_denom()
    bits = rough(steps) * math.log2(int(denominator))
    require("this many steps", len(edges) ** 2 * (len(edges) * 1e-9 + 3e-8) * (bits + 64), len(edges) ** 2 * bits)
    power, scale = matrix**steps, denominator**steps
    totals = (sum(weight * power[i, j] for i, weight in vector.items()) for j in range(len(edges)))
    return {j: total / scale for j, total in enumerate(totals) if total}
