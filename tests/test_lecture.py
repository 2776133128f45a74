"""Short formulas for waits, chains and conditions, each against the same question in numbers; and what errors say."""

import pickle
import re
from fractions import Fraction
from itertools import product

import pytest
from sympy import Abs, Max, Min, Rational, S, Sum, exp, factorial
from sympy.abc import a, b, k, m, n, p, r, x

from symdice import Chain, Die, Pool, SymdiceError, TooLarge, collect, d, limits, wait

q = 1 - p
TRIAL = Die({1: p, 0: q})
FIRST = wait(TRIAL, 1)
THIRD = Rational(1, 3)


def at(formula, values):
    return S(formula).subs(values).doit()


def urns(balls):
    return Chain(0, lambda i: Die({i + 1: balls - i, i - 1: i}))


@pytest.mark.parametrize("formula", [Min(k, n), 1 / factorial(k)])
@pytest.mark.parametrize(("die", "only"), [(FIRST, 1), (wait(TRIAL, 1, times=2), 2), (FIRST - 1, 0)])
def test_an_endless_sum_is_right_where_success_is_certain(die, only, formula):
    assert at(die.expect(formula, k), {p: 1, n: 3}) == formula.subs({k: only, n: 3})


def test_an_endless_sum_is_right_where_a_base_of_the_formula_is_0():
    mean = (wait(d(2), 1) - 1).expect(x**k / factorial(k), k)
    assert at(mean, {x: 0}) == S.Half
    assert abs(at(mean, {x: 2}).n() - exp(1).n() / 2) < 1e-12


def test_no_wait_is_for_0_times():
    for mistake in (lambda: wait(TRIAL, 1, times=0), lambda: (wait(TRIAL, 1, times=r) + 1).subs(r, 0)):
        with pytest.raises(SymdiceError, match="at least 1"):
            mistake()
    assert wait(TRIAL, 1, times=r).subs(r, 2) == wait(TRIAL, 1, times=2)


def test_a_chain_after_n_steps_has_the_books_mean():
    assert urns(100).after(n).mean() == 50 - 50 * Rational(49, 50) ** n
    assert urns(10).after(n).mean() == 5 - 5 * Rational(4, 5) ** n
    with pytest.raises(TooLarge, match="every state"):
        urns(100).after(n).probabilities()
    with pytest.raises(SymdiceError, match="endless"):
        Chain(0, lambda i: i + Die([-1, 1])).after(n)


@pytest.mark.parametrize("chain", [urns(5), Chain(d(2), lambda i: None if i > 3 else i + d(3) - 1)])
def test_each_question_after_n_steps(chain):
    for ask in (Die.mean, Die.var, lambda die: die.pmf(2), lambda die: die.cdf(2.5), lambda die: die.sf(3)):
        formula = ask(chain.after(n))
        assert [at(formula, {n: t}) for t in range(6)] == [ask(chain.after(t)) for t in range(6)]


def test_two_states_in_letters_also_where_the_roots_meet():
    chain = Chain(0, lambda i: Die({0: 1 - a, 1: a}) if i == 0 else Die({0: b, 1: 1 - b}))
    formula = chain.after(n).pmf(0)
    assert len(str(formula)) < 100
    for t, u, v in product(range(4), (0, THIRD, 1), (0, S.Half, 1)):
        assert at(formula, {n: t, a: u, b: v}) == chain.after(t).subs({a: u, b: v}).pmf(0)


@pytest.mark.parametrize("chance", [Fraction(1, 2), Fraction(1, 1000), Fraction(999, 1000)])
def test_a_far_quantile_is_the_first_to_reach_its_chance(chance):
    die = wait(d(2), 1, run=40)
    found = die.ppf(chance)
    before, there = (Fraction(str(die.cdf(t, digits=40))) for t in (found - 1, found))
    assert before < chance <= there


def test_the_steps_of_a_far_quantile_share_the_limit():
    with limits(seconds=0.05), pytest.raises(TooLarge, match="quantile"):
        wait(d(2), 1, run=100).median()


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


def test_the_collectors_function_is_read_back():
    read = Die.from_gf(collect(d(m)).pgf(x), x)
    assert read == collect(d(m))
    assert read != collect(d(m)) + 1
    assert at(read.var(), {m: 5}) == collect(d(5)).var()


def test_birthdays_in_pairs_and_triples():
    assert at(Pool(d(365), n).largest_set().pmf(1), {n: 23}) == Pool(d(365), 23).distinct().pmf(23)
    formulas = [Pool(d(m), n).largest_set().pmf(size) for size in range(5)]
    for faces, dice in product((1, 2, 5), (1, 3, 6)):
        own = Pool(d(faces), dice).largest_set()
        assert [at(formula, {m: faces, n: dice}) for formula in formulas] == list(map(own.pmf, range(5)))
        assert at(Pool(d(m), dice).largest_set().mean(), {m: faces}) == own.mean()


@pytest.mark.parametrize(
    ("die", "text"),
    [
        (wait(d(6), 6), "wait(d(6), 6)"),
        (wait(d(2), 1, times=2, run=3), "wait(d(2), 1, times=2, run=3)"),
        (3 @ d(6).explode() - 2, "3 @ d(6).explode() - 2"),
        (d(6).explode(on=[5, 6]), "<Die: d(6), exploding on [5, 6]>"),
    ],
)
def test_an_error_names_the_die_as_it_was_written(die, text):
    with pytest.raises(SymdiceError, match=re.escape(text)):
        pickle.loads(pickle.dumps(die)).counts()


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (exp(x - 1), "not a rational function"),
        (1 - 3 * x**2 + 5 * x**3, "negative coefficient -3 of x**2"),
        (1 / (1 + x / 2), "negative coefficient -1/2 of x"),
        (1 / (1 - 2 * x), "does not converge"),
        (1 / (1 - x), "does not converge"),
    ],
)
def test_from_gf_says_what_is_wrong(function, words):
    with pytest.raises(SymdiceError, match=re.escape(words)):
        Die.from_gf(function, x)


def test_cov_of_two_dice_says_what_works():
    with pytest.raises(TypeError, match="components"):
        d(6).cov(d(6))
