"""The machine word, which bounds a modulus of FLINT's `nmod` and an exponent. It has 32 bits under Pyodide."""

import sys
from collections.abc import Iterator
from functools import cache

from flint import fmpz

BITS = sys.maxsize.bit_length() + 1


@cache
def _prime_below(bound: int) -> int:
    return next(p for p in range(bound - 1, 1, -1) if fmpz(p).is_probable_prime())


def primes() -> Iterator[int]:
    """The primes that fit a word with two bits to spare, from the greatest down.

    >>> next(primes()) in (2**62 - 57, 2**30 - 35)
    True
    """
    prime = 1 << (BITS - 2)
    while True:
        yield (prime := _prime_below(prime))
