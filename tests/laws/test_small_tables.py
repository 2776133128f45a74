"""Sums, products and quotients of dice, on both sides of the size at which their tables are made at once."""

import itertools
import math
import operator
from collections import Counter
from fractions import Fraction
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symdice import Die, P, d, joint
from symdice.laws import sums
from tests.strategies import face_lists


@pytest.mark.parametrize("most", [0, 12, 3000])
@given(
    st.lists(st.tuples(face_lists, st.integers(1, 2), st.sampled_from([1, -1, 3])), min_size=1, max_size=2), face_lists
)
def test_small_sums(most, terms, shifts):
    def built():
        return sum((scale * (n @ Die(faces)) for faces, n, scale in terms), 2 + d(3)) - shifts[0]

    rolls = [[scale * face for face in faces] for faces, n, scale in terms for _ in range(n)]
    expected = Counter(2 + sum(roll) - shifts[0] for roll in itertools.product([1, 2, 3], *rolls))
    with patch.object(sums, "_SMALL_TABLE", most), patch.object(sums, "_SMALL_FOR_ONE", most):
        assert list(built().counts().items()) == sorted(expected.items())
        assert built().cdf(5) == Fraction(sum(w for x, w in expected.items() if x <= 5), expected.total())


@given(face_lists, face_lists.filter(all))
def test_arithmetic_on_every_pair(left, right):
    pairs = list(itertools.product(left, right))
    assert Die(left) * Die(right) == Die(map(math.prod, pairs)) == joint(Die(left), Die(right)).map(math.prod)
    assert Die(left) // Die(right) == Die(a // b for a, b in pairs)
    assert Die(left) % Die(right) == Die(a % b for a, b in pairs)


@pytest.mark.parametrize("operation", [operator.mul, operator.truediv])
def test_products_and_quotients_of_large_dice(operation):
    left, right = range(-60, 61), [Fraction(k, 2) for k in (*range(-9, 0), *range(1, 120))]
    expected = Die([operation(x, y) for x in left for y in right])
    for x in (0, 1, -7, Fraction(3, 2), Fraction(-5, 7), 10**6):
        for die in (operation(Die(left), Die(right)), operation(Die(left), Die(right)) + 0):
            assert (die.pmf(x), die.cdf(x), P(die < x)) == (expected.pmf(x), expected.cdf(x), P(expected < x))
    die = operation(Die(left), Die(right))
    assert [die.cdf(x) for x in range(120)] == [expected.cdf(x) for x in range(120)]  # later ones use the listing
    assert (die.var(), die.counts()) == (expected.var(), expected.counts())
