"""Calling a user's function, which must give what it would on plain values, one result for each argument.

Three things would break that silently. A `StopIteration` ends the `map` or `zip` that it passes through, so outcomes
vanish. A sample makes the result random, though it looks exact. And the function's own `try` may catch an error that
only a proxy for its argument raises. Each is an error here.
"""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, NoReturn, Protocol, TypeVar

from symdice.budget import check_deadline
from symdice.errors import SymdiceError

T = TypeVar("T")


class Roller(Protocol):
    """The running `exact` function, which gives each roll one of its outcomes."""

    def roll(self, source: object) -> Any: ...
    def pick(self, weights: list[int]) -> int: ...


running: ContextVar[Any] = ContextVar("running", default=None)  # a Roller, or None outside any `exact` function
_refusals: ContextVar[list[Exception] | None] = ContextVar("refusals", default=None)  # None outside any function
_BATCH = 256  # calls between two looks at the deadline

_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
_OTHER = "eq ne lt le gt ge bool hash repr str format neg pos abs invert int float complex index round floor ceil trunc"
# The special methods of a number. A proxy defines them all, so that it learns of every use.
OPERATORS = [
    *(f"__{side}{name}__" for name in _BINARY.split() for side in ("", "r")),
    *(f"__{name}__" for name in _OTHER.split()),
]


def call(function: Callable[..., T], *arguments: object) -> T:
    """The result of a user's function, or of a whole loop of calls to one. Anything that was refused inside is raised.

    Such a loop is a `for` or a comprehension, since `map`, `filter` and `starmap` would swallow the `StopIteration`.
    """
    token = None
    if (refusals := _refusals.get()) is None:
        token = _refusals.set(refusals := [])
    suspended = running.get() and running.set(None)  # a die's own function is not part of the game that makes the die
    try:
        result = function(*arguments)
    except Exception as error:
        if refusals and error is not refusals[0]:  # the function caught that, and went where plain values do not lead
            raise refusals[0] from None
        if not isinstance(error, StopIteration) and not isinstance(error.__cause__, StopIteration):  # in a generator
            raise
        raise SymdiceError(
            "the function raised StopIteration, as next(...) does when nothing is left; "
            "give it a default, as in next(..., 0)"
        ) from error
    finally:
        if token:
            _refusals.reset(token)
        if suspended:
            running.reset(suspended)
    if refusals:
        raise refusals[0]
    return result


def guarded(function: Callable[..., T]) -> Callable[..., T]:
    """The function, with each call to it going through `call`. It can be pickled if the function can."""
    return partial(call, function)


def results_of(function: Callable[..., T], arguments: Iterable[object]) -> list[T]:
    """A user's function at each argument. The calls are guarded in batches, which costs each nearly nothing."""
    results: list[T] = []
    remaining = iter(arguments)
    while True:
        results += (batch := call(lambda: [function(argument) for argument in islice(remaining, _BATCH)]))
        if len(batch) < _BATCH:
            return results
        check_deadline()


def refuse(error: Exception) -> NoReturn:
    """Raise an error that plain values would not cause. If the user's function catches it, `call` raises it again."""
    if (refusals := _refusals.get()) is not None:
        refusals.append(error)
    raise error


def require_no_function() -> None:
    """Refuse to take a sample inside a user's function."""
    if _refusals.get() is not None:
        refuse(
            SymdiceError(
                "a sample inside this function would make an exact answer random. Return the die itself, as in "
                "lambda roll: roll + d(6), or decide on its roll with die.map(lambda other: ...). In an @exact "
                "function, write .roll()"
            )
        )


def roller(name: str) -> Roller:
    """The running `exact` function. `name` is the call that needs one."""
    if (found := running.get()) is None:
        raise SymdiceError(
            f"{name} works only inside an @exact function and its helpers, and not in a function that is given to a "
            "die or a pool. For a random roll, write .sample()"
        )
    return found  # type: ignore[no-any-return]
