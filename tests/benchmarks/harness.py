"""A case times symdice and a peer on the same work, compares their answers, and reports the ratio."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Case(NamedTuple):
    """Both functions build their dice afresh on every call, so that no cache is warm.

    `goal` is a speed ratio or, without a peer, seconds. `same` turns both answers into comparable values, untimed.
    """

    work: str
    ours: Callable
    peer: str = ""
    theirs: Callable | None = None
    goal: float | None = None
    same: Callable = lambda answer: answer


def _resident():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _time(function, same, pipe):
    before, best, spent, runs = _resident(), float("inf"), 0, 0
    while spent < 0.5 or (runs < 3 and spent < 3):
        answer = None
        start = time.perf_counter()
        answer = function()
        seconds = time.perf_counter() - start
        best, spent, runs = min(best, seconds), spent + seconds, runs + 1
    pipe.send((best, _resident() - before, same(answer)))


def measure(function, same):
    """The best time, the growth of peak memory and the answer, from a process of its own."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_time, args=(function, same, sender))
    process.start()
    sender.close()
    result = receiver.recv()
    process.join()
    return result


def _duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def row(case):
    seconds, memory, answer = measure(case.ours, case.same)
    megabytes = f"{memory / 1e6:.0f}"
    if case.theirs is None:
        met = case.goal and ("met" if seconds <= case.goal else "missed")
        return case.work, "", _duration(seconds), "", "", case.goal and f"{case.goal:g} s", met, megabytes
    other_seconds, other_memory, other_answer = measure(case.theirs, case.same)
    if answer != other_answer:
        raise AssertionError(f"{case.work}: symdice and {case.peer} disagree")
    ratio = other_seconds / seconds
    shown = f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.2g}×"
    goal, met = (
        (f"{case.goal:.2g}×" if case.goal < 1 else f"{case.goal:g}×", "met" if ratio >= case.goal else "missed")
        if case.goal
        else ("", "")
    )
    megabytes += f" / {other_memory / 1e6:.0f}"
    return case.work, case.peer, _duration(seconds), _duration(other_seconds), shown, goal, met, megabytes


def clear_caches(package):
    """A function that empties the caches which a package keeps in its functions and its ready-made objects."""
    modules = [module for name, module in sys.modules.items() if name.split(".")[0] == package]
    owners = [*modules, *(value for module in modules for value in vars(module).values())]
    members = [getattr(m, "__func__", m) for owner in owners for m in getattr(owner, "__dict__", {}).values()]
    clearers = {id(m): m.cache_clear for m in members if hasattr(m, "cache_clear") and not isinstance(m, type)}
    clearers |= {id(owner): owner._cache.clear for owner in owners if isinstance(getattr(owner, "_cache", None), dict)}

    def forget():
        for clear in clearers.values():
            clear()

    return forget
