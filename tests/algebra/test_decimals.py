"""What `digits=` returns stays as useful through arithmetic."""

import pickle
from fractions import Fraction

import pytest

from symdice import d

STEPS = [
    "v",
    "1 - v",
    "v * 1",
    "2 * v",
    "v / 3",
    "3 / v",
    "v + v",
    "v**2",
    "-v",
    "abs(v)",
    "Fraction(1, 3) - v",
    "v % 1",
]


@pytest.mark.parametrize("step", STEPS)
def test_a_result_prints_compares_and_pickles(step):
    die = 100 @ d(6)
    value, truth = (eval(step, {"v": v, "Fraction": Fraction}) for v in (die.pmf(350, digits=30), die.pmf(350)))
    margin = abs(truth) / 10**28
    assert truth - margin < value < truth + margin
    assert f"{value:.2f}" == f"{float(truth):.2f}"
    copy = pickle.loads(pickle.dumps(value))
    assert copy == value and str(copy) == str(value)


def test_a_long_sum_keeps_its_digits():
    assert str(sum(d(5000).pmf(k, digits=3) for k in range(1, 5001))) == "1.0"


def test_a_result_has_the_digits_of_its_least_accurate_operand():
    fine, rough = d(6).pmf(1, digits=30), d(7).pmf(1, digits=3)
    assert str(fine + rough) == str(rough + fine) == "0.31"
