"""Calling a user's function, which must give one result for each argument.

Two things would break that silently. A `StopIteration` ends the `map` or `zip` that it passes through, so outcomes
vanish. A sample makes the result random, though it looks exact. Both are errors here.
"""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from symdice.errors import SymdiceError

T = TypeVar("T")

_inside = ContextVar("inside a user's function", default=False)


def call(function: Callable[..., T], *arguments: object) -> T:
    """The result of a user's function, or of a whole loop of calls to one.

    Such a loop is a `for` or a comprehension, since `map`, `filter` and `starmap` would swallow the `StopIteration`.
    """
    token = _inside.set(True)
    try:
        return function(*arguments)
    except (StopIteration, RuntimeError) as error:  # a generator turns the first into the second
        if not isinstance(error, StopIteration) and not isinstance(error.__cause__, StopIteration):
            raise
        raise SymdiceError(
            "the function raised StopIteration, as next(...) does when nothing is left; "
            "give it a default, as in next(..., 0)"
        ) from error
    finally:
        _inside.reset(token)


def guarded(function: Callable[..., T]) -> Callable[..., T]:
    """The function, with each call to it going through `call`. It can be pickled if the function can."""
    return partial(call, function)


def results_of(function: Callable[..., T], arguments: Iterable[object]) -> list[T]:
    """The function's result for each argument, at no cost for each call."""
    return call(lambda: [function(argument) for argument in arguments])


def require_no_function() -> None:
    """Refuse to take a sample inside a user's function."""
    if _inside.get():
        raise SymdiceError(
            "a sample inside this function would make an exact answer random. Return the die itself, as in "
            "lambda roll: roll + d(6), or decide on its roll with die.map(lambda other: ...)"
        )
