"""Recurrences.

FLINT's truncated power holds every coefficient up to the one asked for. For 10⁵ loaded d6 those take over 10 GB, so it
is the peer at 5000 dice, and the recurrence taken one coefficient at a time is the peer at 10⁵.
"""

from collections import deque

from flint import fmpz, fmpz_poly
from sympy.abc import n

from benchmarks.harness import Case
from symdice import Die, guess, recurrence, ways
from symdice.algebra.polynomials.miller import stream
from symdice.algebra.polynomials.product import Product, SparseTerms

PRIME = 10**9 + 7
LOADED = [3, 1, 4, 1, 5, 9]
MIDDLES = [ways(2 * k, 10, 11 * k) for k in range(1, 201)]


def count(dice, total):
    return (dice @ Die(dict(enumerate(LOADED)))).eq(total).counts()[True]


def streamed(dice, total):
    product = Product([(SparseTerms(enumerate(LOADED)), dice)])
    return int(deque(stream(product, total + 1, fmpz), maxlen=1)[0])


CASES = [
    Case("guess the middle of 2n d10 from 200 terms", lambda: len(guess(MIDDLES, n, start=1).recurrence), goal=0.3),
    Case(
        "one count, 5000 loaded d6",
        lambda: count(5000, 12_000),
        "FLINT pow_trunc",
        lambda: int(fmpz_poly(LOADED).pow_trunc(5000, 12_001)[12_000]),
        5,
    ),
    Case(
        "one count, 10⁵ loaded d6",
        lambda: count(10**5, 240_000),
        "one coefficient at a time",
        lambda: streamed(10**5, 240_000),
        5,
    ),
    Case(
        "the middle of 10⁶ d3 modulo a prime, by its recurrence",
        lambda: recurrence(ways(n, 3, 2 * n), n).term(10**6, mod=PRIME),
        "ways(…, mod)",
        lambda: ways(10**6, 3, 2 * 10**6, PRIME),
    ),
]
