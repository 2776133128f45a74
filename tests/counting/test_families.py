"""Counts take arrays, and their families can be pickled."""

import pickle

import numpy
import pytest

from symdice import counting


@pytest.mark.parametrize(
    ("cells", "paths"), [({"obstacles": [[1, 1]]}, 2), ({"through": [[1, 1]]}, 4), ({"obstacles": [[0, 1], [1, 1]]}, 1)]
)
def test_grid_paths_takes_arrays_of_cells(cells, paths):
    assert counting.grid_paths(3, 3, **{name: numpy.array(value) for name, value in cells.items()}) == paths


@pytest.mark.parametrize(
    "build",
    [
        lambda: counting.compositions(sizes=[1, 2]),
        lambda: counting.partitions(sizes=[1, 2, 5]),
        lambda: counting.tilings(3),
        lambda: counting.knight_dialer(),
    ],
    ids=["compositions", "partitions", "tilings", "knight"],
)
def test_a_family_can_be_pickled(build):
    family = build()
    unused = pickle.loads(pickle.dumps(family))
    answers = family.terms(9), family.recurrence()
    for copy in (unused, pickle.loads(pickle.dumps(family))):
        assert (copy.terms(9), copy.recurrence()) == answers
