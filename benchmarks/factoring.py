"""Factoring.

The usual recipe is sympy's `factor_list`, then every way to share out the factors, each multiplied out as a `Poly`.
"""

import itertools
import math

import sympy

from benchmarks.harness import Case
from symdice import d, factorizations, sicherman


def usual_recipe(faces):
    x = sympy.Symbol("x")
    factors = [sympy.Poly(f, x) for f, _ in sympy.factor_list(sum(x**k for k in range(faces)))[1]]
    pairs = set()
    for share in itertools.product(range(3), repeat=len(factors)):
        pair = [math.prod(f**n for f, n in zip(factors, side)).all_coeffs() for side in (share, [2 - n for n in share])]
        if all(sum(die) == faces and min(die) >= 0 for die in pair):
            pairs.add(tuple(sorted(tuple(k for k, c in enumerate(die[::-1], 1) for _ in range(c)) for die in pair)))
    return sorted(pairs)


def faces_of(pairs):
    return [tuple(die if isinstance(die, tuple) else die.faces() for die in pair) for pair in pairs]


CASES = [
    Case(
        "Sicherman pairs, 36 faces", lambda: sicherman(36), "the usual recipe", lambda: usual_recipe(36), 100, faces_of
    ),
    Case(
        "Sicherman pairs, 60 faces", lambda: sicherman(60), "the usual recipe", lambda: usual_recipe(60), 100, faces_of
    ),
    Case("Sicherman pairs, 120 faces", lambda: len(sicherman(120)), goal=2),
    Case("three d12 for 0 to 1727", lambda: sum(1 for _ in factorizations(d(1728) - 1, (12, 12, 12), 0)), goal=5),
    Case(
        "count of three d12 for 0 to 1727",
        lambda: factorizations(d(1728) - 1, (12, 12, 12), 0).count(),
        "listing them",
        lambda: len(list(factorizations(d(1728) - 1, (12, 12, 12), 0))),
        100,
    ),
    Case("count of four d30 for 0 to 30⁴ − 1", lambda: factorizations(d(30**4) - 1, (30,) * 4, 0).count(), goal=5),
    Case("count of five d720 for a d(360³)", lambda: factorizations(d(360**3) + 99, (720,) * 5).count(), goal=5),
    Case("count of Sicherman sets of four d24", lambda: factorizations(4 @ d(24), (24,) * 4).count(), goal=5),
    Case("the finest splits of 2d60", lambda: len(list(factorizations(2 @ d(60)))), goal=5),
]
