"""At any size, a call answers or raises `SymdiceError`. It neither crashes nor runs far past the limit.

The quick profile tries a few sizes and leaves room for a slow machine. The deep one allows about twice the limit.
"""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from symdice import Chain, TooLarge, best_play, bias, budget, counting, d, limits
from tests import manual
from tests.sizes.calls import FUNCTIONS, METHODS, WITHOUT_SIZE, asked

DEEP = settings().max_examples > settings.get_profile("quick").max_examples
LADDER = ["14", "60", "300", "3000", "20000", "10**6", "10**9", "10**20", "10**400"]
QUESTIONS = [[call] for call in FUNCTIONS] + [calls for kind in METHODS for calls in asked(kind)]

in_a_child_process = pytest.mark.skipif(sys.platform != "linux", reason="forks, and limits the memory of a process")


def outcomes(cases, seconds, patience):
    """For each call and size, "answered", "refused" or what went wrong."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.sizes.running"],
        input=json.dumps({"cases": cases, "seconds": seconds, "patience": patience}),
        capture_output=True,
        text=True,
        check=True,
        cwd=Path(__file__).parents[1],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    return {(call, size): outcome for call, size, outcome, _ in map(json.loads, done.stdout.splitlines())}


def faults(found):
    return {case: outcome for case, outcome in found.items() if outcome not in ("answered", "refused")}


def test_every_public_name_is_called_at_a_size_or_has_none():
    objects = [each for each, _ in METHODS.values()]
    called, missing = set(re.findall(r"(\w+)\(", " ".join([*FUNCTIONS, *objects]))) | set(METHODS), set()
    for title, module in manual.modules():
        for name, value in manual.members(module) if title != "symdice.oracle" else ():  # which is slow on purpose
            missing |= {name} - called
            own = re.findall(r"\.(\w+)", " ".join(calls[0] for calls in asked(name))) if name in METHODS else []
            has_methods = inspect.isclass(value) and name != "Roll"  # a roll puts its questions to a Pool
            for method, _ in manual.methods(value) if has_methods else ():
                if method not in own and not any(f".{method}(" in call for call in FUNCTIONS if name == "Die"):
                    missing.add(f"{name}.{method}")
    assert missing == set(WITHOUT_SIZE)


@in_a_child_process
def test_every_call_answers_or_is_refused():
    if DEEP:
        cases = [(call, size) for calls in QUESTIONS for call in calls for size in LADDER]
    else:
        cases = [(call, "10**400") for calls in QUESTIONS for call in calls]
        cases += [(calls[place % len(calls)], "20000") for place, calls in enumerate(QUESTIONS)]
    found = outcomes(cases, 1, 3) if DEEP else outcomes(cases, 0.01, 10)
    assert faults(found) == {}
    assert {"answered", "refused"} == set(found.values())


@pytest.mark.skipif(not DEEP, reason="checks the list of calls, and not the package")
@in_a_child_process
def test_every_question_has_an_answer_at_a_small_size():
    found = outcomes([(call, size) for calls in QUESTIONS for call in calls for size in "35"], 60, 120)
    answered = {call for (call, _), outcome in found.items() if outcome == "answered"}
    assert [calls[0] for calls in QUESTIONS if answered.isdisjoint(calls)] == []


@pytest.fixture
def clock(monkeypatch):
    """A clock that only the test moves."""
    clock = SimpleNamespace(reading=0)
    monkeypatch.setattr(budget, "_clock", lambda: clock.reading)
    monkeypatch.setattr(budget, "_wall_clock", lambda: clock.reading)
    return clock


@pytest.mark.parametrize(
    "ask",
    [
        lambda step: Chain(0, step).final(),
        lambda step: Chain(0, step).after(100),
        lambda step: Chain(0, step).stationary(),
        lambda step: best_play(0, lambda total: {} if (following := step(total)) is None else {"go": following}),
    ],
)
def test_the_time_of_a_users_function_counts_towards_the_limit(clock, ask):
    def step(total):
        clock.reading += 1
        return None if total >= 100 else total + d(2)

    with limits(seconds=10), pytest.raises(TooLarge, match="past the limit of 10 seconds"):
        ask(step)
    assert clock.reading <= 20


@pytest.mark.parametrize(
    ("ask", "what"),
    [
        (lambda: d(3000).rows(3000), "these rows"),
        (lambda: bias.chi_square([7] * 3000), "a test of this many faces"),
        (lambda: counting.partitions(largest=20).gf(), "this generating function"),
    ],
)
def test_a_long_answer_is_refused_before_it_is_written_out(clock, ask, what):
    with limits(seconds=0.01), pytest.raises(TooLarge, match=f"^{what} needs"):
        ask()


def test_each_call_has_a_deadline_of_its_own(clock):
    with limits(seconds=10):
        for _ in range(5):
            with budget.backstop():
                clock.reading += 10
                budget.require("a step", 1)
        with budget.backstop():
            clock.reading += 10
            with budget.backstop(), pytest.raises(TooLarge):
                clock.reading += 10
                budget.require("a step", 1)
