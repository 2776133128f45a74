"""The cost of a closed form follows the density of the recurrence, and not only its order."""

import pytest

from symdice import TooLarge, limits
from symdice.algebra.field import ONE, ZERO
from symdice.algebra.rational.cfinite import CFinite, root_power_sums


def test_a_sparse_recurrence_of_high_order_is_cheap():
    recurrence = CFinite([ONE * j for j in range(200)], [ZERO] * 199 + [ONE / 200])
    with limits(seconds=1):
        [mode] = recurrence.modes(0)
    sums = root_power_sums(mode.polynomial).first(450)
    assert sum(c * sums[250 + i] for i, c in enumerate(mode.amplitudes[0])) == ONE / 4


def test_a_dense_recurrence_of_high_order_is_refused():
    with pytest.raises(TooLarge), limits(seconds=1):
        CFinite([ONE] * 350, [ONE * (j % 5 + 1) / 6 for j in range(350)]).modes(0)
