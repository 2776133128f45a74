"""Dice, chains and grammars can be shared among threads."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from symdice import Chain, Die, d, wait
from tests.helpers import run


def at_once(function, arguments):
    """The results of one thread for each argument, all started together."""
    barrier = threading.Barrier(len(arguments))

    def call(argument):
        barrier.wait()
        return function(argument)

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(call, arguments))


def slow_ruin(pause):
    def step(stake):
        time.sleep(pause)
        return None if stake in (0, 8) else stake + Die({1: 2, -1: 1})

    return Chain(3, step)


CHAIN_QUESTIONS = {
    "final": lambda chain: chain.final().probabilities(),
    "duration": lambda chain: chain.duration().mean(),
    "after": lambda chain: chain.after(6).probabilities(),
    "stationary": lambda chain: chain.stationary().probabilities(),
}


@pytest.mark.parametrize("names", [["final"] * 2, ["duration"] * 3, ["after"] * 2, list(CHAIN_QUESTIONS)], ids=str)
def test_threads_share_a_chain(names):
    chain = slow_ruin(0.002)
    expected = [CHAIN_QUESTIONS[name](slow_ruin(0)) for name in names]
    assert at_once(lambda name: CHAIN_QUESTIONS[name](chain), names) == expected
    assert chain.final().pmf(8) == Fraction(224, 255)


def test_threads_share_an_unbounded_die():
    shared, totals = wait(d(6), [1, 1]) + d(6).explode(), range(50, 450, 50)
    alone = wait(d(6), [1, 1]) + d(6).explode()
    assert at_once(shared.cdf, totals) == [alone.cdf(total) for total in totals]


FIRST_PARSE = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from symdice import parse
{before}
sys.setswitchinterval(1e-6)
barrier = threading.Barrier(8)
def mean(text):
    barrier.wait()
    return parse(text).mean()
with ThreadPoolExecutor(8) as threads:
    print(*set(threads.map(mean, [{text!r}] * 8)), parse({text!r}).mean())
"""


@pytest.mark.parametrize(("text", "mean"), [("3d6+2", "25/2"), ("4d6kh3", "15869/1296"), ("(d6!+1)*2", "52/5")])
@pytest.mark.parametrize("before", ["", "parse('1')"], ids=["of all", "of dice"])
def test_threads_make_the_first_parse(before, text, mean):
    assert run(FIRST_PARSE.format(before=before, text=text)) == f"{mean} {mean}"
