"""An answer of a chain carries the conditions of the rows that it needs, whatever was asked before."""

import pickle

import pytest
import sympy

from symdice import Chain, Deck, Die, SymdiceError, limits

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


def after_a_deal(following):
    """The same next states, which exist only if the deck has three cards."""
    return Deck({1: a, 0: b}).deal(3).count(1).map(lambda _: following)


def test_a_die_made_from_a_long_duration_keeps_the_conditions_of_far_rows():
    def step(state):
        return None if state == 4000 else after_a_deal(4000) if state == 3999 else state + 1

    longer = Chain(0, step).duration() + 1
    for mean in (longer.mean(), longer.mean()):
        assert mean.subs({a: 2, b: 1}) == 4001
        assert mean.subs({a: 1, b: 1}) is sympy.nan


def test_digits_of_an_ending_are_refused_once_they_need_a_row_with_conditions():
    def step(state):
        if isinstance(state, str):
            return None
        following = Die(["odd" if state % 2 else "even", state + 1])
        return after_a_deal(following) if state == 150 else following

    with limits(seconds=0.5):
        ending = Chain(0, step).final()
    for _ in range(2):
        with pytest.raises(SymdiceError, match="digits= needs numbers"):
            ending.pmf("even", digits=50)
        assert str(ending.pmf("even", digits=3)) == "0.667"
