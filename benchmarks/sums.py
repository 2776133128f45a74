"""Sums.

The two rows on start-up time a whole new interpreter.
"""

import subprocess
import sys

import dyce
import icepool
from flint import fmpz, fmpz_poly, nmod_poly

from benchmarks.harness import Case
from symdice import Die, d, ways
from symdice.algebra.coefficients import enclosures  # noqa: F401 - loaded before the clock starts

PRIME = 10**9 + 7
LOADED = [3, 1, 4, 1, 5, 9]


def flint_table(*powers):
    product = fmpz_poly(powers[0][0]) ** powers[0][1]
    for weights, n in powers[1:]:
        product *= fmpz_poly(weights) ** n
    return [int(c) for c in product.coeffs()]


def digest(table):
    return hash(tuple(table.values() if isinstance(table, dict) else table))


def inclusion_exclusion(n, m, s, tail=0):
    choose = fmpz.bin_uiui
    return int(
        sum((-1) ** j * choose(n, j) * choose(s - m * j - 1 + tail, n - 1 + tail) for j in range((s - n) // m + 1))
    )


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def whole(work, die, powers, goal):
    return Case(f"table of {work}", lambda: die().counts(), "FLINT power", lambda: flint_table(*powers), goal, digest)


def small(n, goal):
    def ours():
        return (n @ d(6)).counts()

    return [
        Case(f"table of {n}d6", ours, "icepool", lambda: n @ icepool.Die(range(1, 7)), goal, dict),
        Case(f"table of {n}d6", ours, "dyce", lambda: n @ dyce.H(6), goal, dict),
    ]


CASES = [
    whole("1000d6", lambda: 1000 @ d(6), [([1] * 6, 1000)], 2),
    whole("10000d6", lambda: 10000 @ d(6), [([1] * 6, 10000)], 3),
    whole("1000d100", lambda: 1000 @ d(100), [([1] * 100, 1000)], 10),
    whole("2000 loaded d6", lambda: 2000 @ Die(dict(enumerate(LOADED))), [(LOADED, 2000)], 1 / 1.2),
    whole("300 loaded d60", lambda: 300 @ Die(dict(enumerate(LOADED * 10))), [(LOADED * 10, 300)], 1 / 1.2),
    whole("2000d6 + 1000d8", lambda: 2000 @ d(6) + 1000 @ d(8), [([1] * 6, 2000), ([1] * 8, 1000)], 1 / 1.2),
    whole(
        "100d4 + 100d12 + 100d20",
        lambda: sum(100 @ d(m) for m in (4, 12, 20)),
        [([1] * m, 100) for m in (4, 12, 20)],
        1 / 1.2,
    ),
    *small(100, 200),
    *small(3, 2),
    Case(
        "one count, 10⁴ d6",
        lambda: ways(10**4, 6, 35000),
        "inclusion–exclusion, FLINT",
        lambda: inclusion_exclusion(10**4, 6, 35000),
        10,
    ),
    Case(
        "one tail, 10⁴ d6",
        lambda: (10**4 @ d(6) <= 34900).counts()[True],
        "inclusion–exclusion, FLINT",
        lambda: inclusion_exclusion(10**4, 6, 34900, tail=1),
        10,
    ),
    Case("one count, 10⁶ d6", lambda: ways(10**6, 6, 3_500_000), goal=5),
    Case(
        "one count modulo a prime, 10⁶ d6",
        lambda: ways(10**6, 6, 3_500_000, PRIME),
        "FLINT pow_trunc",
        lambda: int(nmod_poly([1] * 6, PRIME).pow_trunc(10**6, 2_500_001)[2_500_000]),
        4,
    ),
    Case(
        "30 digits, 10¹² d6",
        lambda: (10**12 @ d(6)).pmf(35 * 10**11, digits=30),
        "itself at 10⁵ d6",
        lambda: (10**5 @ d(6)).pmf(350_000, digits=30),
        1 / 5,
        same=lambda answer: 0 < answer < 1,  # two different questions
    ),
    Case(
        "import symdice",
        lambda: python("-c", "import symdice"),
        "import icepool",
        lambda: python("-c", "import icepool"),
        1 / 2,
    ),
    Case(
        "symdice 3d6",
        lambda: python("-m", "symdice", "3d6"),
        "import icepool",
        lambda: python("-c", "import icepool"),
        1 / 4,
    ),
]
