"""The refusal of a formula that is nested more deeply than sympy, which works by recursion, can follow."""

from collections.abc import Iterator
from contextlib import contextmanager

from symdice.errors import SymdiceError


@contextmanager
def shallow() -> Iterator[None]:
    """Raise `SymdiceError` where the interpreter's limit on recursion is met. It also serves as a decorator."""
    try:
        yield
    except RecursionError:
        raise SymdiceError("the formula is nested too deeply; multiply it out first, as with sympy.expand") from None
