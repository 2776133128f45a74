"""Counting."""

import random

from flint import fmpz, nmod_mat

from benchmarks.harness import Case
from symdice import counting, oracle

PRIME = 10**9 + 7
rng = random.Random(1)
DIGITS = "".join(rng.choices("1122*36", k=10**6))
GRID = [[int(rng.random() < 0.1 and 5 < r + c < 1990) for c in range(1000)] for r in range(1000)]
GRAPH = {node: rng.sample(range(60), 6) for node in range(60)}


def matrix_power(graph, steps):
    return nmod_mat([[int(j in graph[i]) for j in graph] for i in graph], PRIME) ** steps


def stairs(order):
    sizes = [*range(1, order, 3), order]
    graph = {0: [size - 1 for size in sizes], **{k: [k - 1] for k in range(1, order)}}
    return Case(
        f"stairs of order {order} at 10¹⁸, modulo a prime",
        lambda: counting.compositions(10**18, sizes=sizes, mod=PRIME),
        "FLINT matrix power",
        lambda: int(matrix_power(graph, 10**18)[0, 0]),
        2,
    )


CASES = [
    stairs(50),
    stairs(200),
    Case(
        "walks on 60 nodes at 10¹⁸, modulo a prime",
        lambda: counting.walks(GRAPH, 10**18, 0, 0, PRIME),
        "FLINT matrix power",
        lambda: int(matrix_power(GRAPH, 10**18)[0, 0]),
        2,
    ),
    Case(
        "stairs at 10⁵, exact",
        lambda: counting.compositions(10**5, sizes=[1, 2, 3]),
        "the oracle",
        lambda: oracle.compositions(10**5, sizes=[1, 2, 3]),
        20,
    ),
    Case(
        "partitions of 10⁶", lambda: counting.partitions(10**6), "FLINT", lambda: int(fmpz(10**6).partitions_p()), 0.95
    ),
    Case("decodings of 10⁶ digits, modulo a prime", lambda: counting.decodings(DIGITS, PRIME), goal=1),
    Case("1000 by 1000 grid with obstacles", lambda: counting.grid_paths(GRID), goal=1),
]
