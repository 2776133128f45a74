"""States are numbered in the order in which they are met, within the limits."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symdice import TooLarge, limits
from symdice.algebra.state_space import Numbering, StateSpace


@given(st.lists(st.integers(0, 9)))
def test_a_state_is_numbered_by_its_first_appearance(states):
    distinct, numbering = list(dict.fromkeys(states)), Numbering()
    assert [numbering[state] for state in states] == list(map(distinct.index, states))
    copy = pickle.loads(pickle.dumps(numbering))
    assert "new" not in copy and copy["new"] == len(distinct) and copy.states == [*distinct, "new"]


def test_infinitely_many_states_are_refused():
    space = StateSpace("counting up")
    space.numbers([0])
    with limits(seconds=0.1), pytest.raises(TooLarge, match="counting up"):
        for state in space.states:
            space.numbers([state + 1])
