"""Dice whose weights are algebraic or transcendental numbers."""

import pytest
import sympy

from symdice import Die, TooLarge, collect


@pytest.mark.parametrize(("weight", "dice", "total"), [(sympy.sqrt(2), 200, 117), (sympy.GoldenRatio, 300, 114)])
def test_the_float_of_an_irrational_chance_is_right(weight, dice, total):
    chance = (dice @ Die({0: 1, 1: weight})).pmf(total)
    near = sympy.binomial(dice, total) * weight.evalf(30) ** total / (1 + weight.evalf(30)) ** dice
    assert (float(chance), float(1 - 100 * chance)) == pytest.approx((float(near), float(1 - 100 * near)), rel=1e-12)


def test_irrational_chances_of_any_length_add_up_to_one():
    assert sympy.expand(sum((120 @ Die({0: 1, 1: sympy.sqrt(2)})).probabilities().values())) == 1


def test_transcendental_weights():
    benford = Die({digit: sympy.log(1 + sympy.Rational(1, digit), 10) for digit in range(1, 10)})
    near = Die({digit: round(float(chance) * 10**15) for digit, chance in benford.probabilities().items()})
    assert float((10 @ benford).cdf(30, digits=10)) == pytest.approx(float((10 @ near).cdf(30)), rel=1e-10)
    assert (500 @ Die({0: 1 - 1 / sympy.pi, 1: 1 / sympy.pi})).median() == 159
    with pytest.raises(TooLarge):
        collect(benford).mean()
