"""Signs of weights and shortened conditions, against their values on a grid."""

import itertools

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Dummy, Rational, Symbol, sqrt
from sympy.abc import a, b, k, n, p, q, x

from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.regions.piecewise import shortened
from symdice.symbolic.regions.weight_signs import is_never_negative, zeros_of

FACTORS = st.lists(st.integers(-2, 3), min_size=6, max_size=6).map(
    lambda c: sum(c * term for c, term in zip(c, (1, p, a, p**2, a * p, a**2)))
)
SIDES = st.builds(lambda c, d, e: c * k + d * n + e * x, *[st.integers(-2, 2)] * 3)
COMPARISONS = st.builds(sympy.Rel, SIDES, st.integers(-1, 2), st.sampled_from(["<", "<=", "==", "!=", ">"]))


@settings(max_examples=25)
@given(FACTORS, st.sampled_from([1, 1 - p, (a - p) ** 2, 1 / (1 + a), 2 * p - 1]))
def test_a_weight_that_is_never_negative_is_negative_at_no_point(factor, other):
    if is_never_negative(element(weight := sympy.S(factor * other))):
        for values in itertools.product((0, Rational(1, 7), Rational(2, 3), 1), (0, Rational(1, 3), 1, 9)):
            assert weight.subs(zip((p, a), values)) >= 0


@pytest.mark.parametrize(
    "weight", [1 - p * q, 1 - 3 * p + 3 * p**2, p**3 + q**3, a / (a + b), 1 - p**300, 2 - sqrt(2) * p], ids=str
)
def test_weights_that_are_never_negative(weight):
    assert is_never_negative(element(weight))
    assert not is_never_negative(element(-weight))


def test_symbols_with_one_name_stay_apart():
    assert not is_never_negative(element(2 * Dummy("p") - Dummy("p")))
    assert not is_never_negative(element(2 * a + Symbol("a", negative=True)))


def test_only_a_chance_is_kept_from_the_roots_beyond_1():
    assert list(zeros_of([element(p**2 - 2), element(a**2 + 1)])) == []
    assert list(zeros_of([element(a**2 - 2)])) == list(zeros_of([element(2 * p**2 - 1)])) == [None]


@settings(max_examples=15)
@given(COMPARISONS, COMPARISONS, COMPARISONS)
def test_a_shortened_condition_holds_at_the_same_points(first, second, third):
    for condition in (first & second & third, (first | second) & third):
        shorter = shortened(condition)
        for values in itertools.product((-1, 0, 2), (0, 1), (Rational(-1, 2), 1)):
            point = dict(zip((k, n, x), map(sympy.S, values)))
            assert shorter.xreplace(point) == condition.xreplace(point)


def test_a_linear_inequality_that_the_others_imply_is_left_out():
    assert shortened((a + b >= 3) & (a >= 2) & (b >= 1)) == (a >= 2) & (b >= 1)
    assert shortened((k > 0) & (k < 1)) is sympy.false
    assert shortened((x > 0) & (x < 1)) == (x > 0) & (x < 1)
