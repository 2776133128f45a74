"""The chi-square tail, far out and with many degrees of freedom."""

import pytest
import sympy

from symdice import TooLarge, bias
from tests.helpers import unless_refused


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [
        (42000, 19999, "2.2487395079990234e-1558"),
        (42000, 20001, "4.72301829312295545e-1558"),
        (63000, 29999, "5.50497110680790594e-2336"),
    ],
)
def test_a_far_chi_square_tail_with_many_degrees_of_freedom(statistic, freedom, tail):
    for found in unless_refused(lambda: bias.chi_square_tail(statistic, freedom), TooLarge):
        assert abs(sympy.Float(str(found), 20) / sympy.Float(tail, 20) - 1) < 1e-12
