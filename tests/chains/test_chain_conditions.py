"""An answer of a chain carries the conditions of the rows that it needs, whatever was asked before."""

import pickle

import pytest
import sympy

from symdice import Chain, Deck

a, b = sympy.symbols("a b")


def drawing():
    """The first step draws one card, and after a hit the second draws three."""

    def step(state):
        if state not in ("start", "hit"):
            return None
        hits = Deck({1: a, 0: b}).deal(1 if state == "start" else 3).count(1)
        return hits.map(lambda n: "miss" if not n else "hit" if state == "start" else "won")

    return Chain("start", step)


QUESTIONS = [
    lambda chain: chain.after(1).pmf("hit"),
    lambda chain: chain.after(2).pmf("won"),
    lambda chain: chain.after(3).pmf("won"),
    lambda chain: chain.final().pmf("won"),
    lambda chain: chain.duration().mean(),
]


@pytest.mark.parametrize("question", QUESTIONS)
def test_earlier_calls_change_no_formula(question):
    used = drawing()
    for earlier in reversed(QUESTIONS):
        earlier(used)
    assert question(used) == question(used) == question(drawing()) == question(pickle.loads(pickle.dumps(used)))


def test_only_the_rows_that_are_read_must_exist():
    chain = drawing()
    assert chain.final().pmf("won").subs({a: 1, b: 1}) is sympy.nan
    assert chain.after(1).pmf("hit").subs({a: 1, b: 1}) == sympy.Rational(1, 2)
