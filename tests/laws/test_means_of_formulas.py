"""`expect` of a formula, and dice that are cut at a symbolic end, each against numbers."""

from itertools import product

import pytest
from sympy import Abs, Max, Min, Rational, S, Sum, bernoulli, exp, factorial
from sympy.abc import k, n, p, x

from symdice import Die, SymdiceError, d, limits, wait
from tests.helpers import at

q = 1 - p
TRIAL = Die({1: p, 0: q})
FIRST = wait(TRIAL, 1)
THIRD = Rational(1, 3)


def test_quick_formulas_are_within_the_limits():
    with limits(seconds=5):
        assert d(100).explode().expect(1 / k, k).free_symbols == set()
        assert (3 @ d(2)).cumulant(1100) == 3 * bernoulli(1100) / 1100 * (2**1100 - 1)


@pytest.mark.parametrize("formula", [Min(k, n), 1 / factorial(k)])
@pytest.mark.parametrize(("die", "only"), [(FIRST, 1), (wait(TRIAL, 1, times=2), 2), (FIRST - 1, 0)])
def test_an_endless_sum_is_right_where_success_is_certain(die, only, formula):
    assert at(die.expect(formula, k), {p: 1, n: 3}) == formula.subs({k: only, n: 3})


def test_an_endless_sum_is_right_where_a_base_of_the_formula_is_0():
    mean = (wait(d(2), 1) - 1).expect(x**k / factorial(k), k)
    assert at(mean, {x: 0}) == S.Half
    assert abs(at(mean, {x: 2}).n() - exp(1).n() / 2) < 1e-12


def test_the_books_means():
    assert (at(FIRST.clip(high=n).mean().args[-1].expr, {}) - (1 - q**n) / p).expand() == 0
    assert wait(d(2), 1).expect(Min(2**k, 1024), k) == 11
    assert ((n @ TRIAL).expect(1 / (k + 1), k).args[-1].expr * p * (n + 1) + q ** (n + 1)).expand() == 1
    assert FIRST.given(low=n + 1).pmf(k).args[0].expr.args[-1].expr == p * q ** (k - n - 1)
    assert wait(d(6), 6).given(low=n).mean().args[-1].expr == n + 5


@pytest.mark.parametrize(
    "formula", [Min(2**k, k**4), Max(1 / k, Rational(1, 7)), Abs(k**3 / 2**k - 1), Min(3**k - 2**k, 99)]
)
def test_a_choice_between_powers_is_made_in_the_end(formula):
    mean = wait(d(2), 1).expect(formula, k)
    assert not mean.has(Sum)
    assert abs((mean - sum(formula.subs(k, t) / 2**t for t in range(1, 120))).n(30)) < 1e-20


@pytest.mark.parametrize("formula", [1 / (k + 1), k**2 / (k + 3), 2**k / ((k + 1) * (k + 2))])
def test_a_fraction_of_the_successes(formula):
    mean = (n @ TRIAL + 1).expect(formula, k)
    assert not mean.has(Sum)
    for t, chance in product(range(1, 4), (0, THIRD, 1)):
        assert at(mean, {n: t, p: chance}) == (t @ TRIAL + 1).subs(p, chance).expect(formula, k)


CUTS = {
    "clip above": lambda die, end: die.clip(high=end),
    "clip below": lambda die, end: die.clip(low=end),
    "from": lambda die, end: die.given(low=end + 1),
    "up to": lambda die, end: die.given(high=end),
    "between": lambda die, end: die.given(low=end, high=end + 2),
    "even": lambda die, end: die.given(low=end, mod=2, remainder=0),
}


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("die", [FIRST, wait(TRIAL, 1, times=2) - 1, 2 * wait(d(3), 1), d(4)], ids=repr)
def test_a_symbolic_end_is_every_end(die, cut):
    general, compared = CUTS[cut](die, n), 0
    formulas = [general.mean(), general.var(), general.pmf(k), general.cdf(k)]
    for end, chance in product((-1, 1, 2, 3), (THIRD, 1) if die.mean() != S(die.mean()).subs(p, 1) else (1,)):
        try:
            own = CUTS[cut](die.subs(p, chance), end)
        except SymdiceError:
            continue
        for total in (0, 2, 4):
            found = [at(formula, {n: end, p: chance, k: total}) for formula in formulas]
            assert found == [own.mean(), own.var(), own.pmf(total), own.cdf(total)]
        compared += general.subs({n: end, p: chance}) == own
    assert compared > 1
