"""The dice that are left after `cancel` are a pool like any other."""

import itertools
from collections import Counter

import pytest

from symdice import (
    Die,
    Pool,
    d,
)


@pytest.mark.parametrize(
    ("question", "places"),
    [
        (lambda left: left.drop(lowest=1), slice(1, None)),
        (lambda left: left.drop(highest=1), slice(-1)),
        (lambda left: left.drop(lowest=1, highest=1), slice(1, -1)),
        (lambda left: left.keep(slice(2)), slice(2)),
    ],
    ids=["lowest", "highest", "both", "keep"],
)
def test_survivors_of_cancel_can_be_dropped(question, places):
    rolls = itertools.product(range(1, 7), repeat=5)
    totals = Counter(sum(sorted((Counter(roll[:3]) - Counter(roll[3:])).elements())[places]) for roll in rolls)
    assert question(Pool(d(6), 3).cancel(Pool(d(6), 2))) == Die(totals)
