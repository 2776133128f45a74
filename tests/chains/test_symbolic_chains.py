"""Chains and waits in symbols, each against the same question in numbers."""

from fractions import Fraction
from itertools import product

import pytest
import sympy
from sympy import Rational, S
from sympy.abc import a, b, m, n, p, r

from symdice import Chain, Die, SymdiceError, TooLarge, collect, d, wait
from tests.helpers import assert_at, at, coin

q = 1 - p
TRIAL = Die({1: p, 0: q})
THIRD = Rational(1, 3)


@pytest.mark.parametrize(
    ("reward", "support"), [(5, (5, sympy.oo)), (-2, (-sympy.oo, -2)), (Die([3, 4]), (3, sympy.oo))]
)
def test_the_support_of_a_total_with_symbolic_weights(reward, support):
    total = Chain(0, lambda done: None if done else coin()).total(lambda state, following: reward)
    assert_at(total.support(), {}, support)


@pytest.mark.parametrize(
    ("build", "value"),
    [
        (lambda m: wait(d(m), [7]), 6),
        (lambda m: wait(d(m), [1, 3]), 2),
        (lambda m: wait(d(m), [0]), 6),
    ],
    ids=["above", "in a pattern", "below"],
)
def test_no_wait_for_a_face_that_the_die_turns_out_to_lack(build, value):
    with pytest.raises(SymdiceError):
        build(m).subs(m=value).mean()


@pytest.mark.parametrize("overlap", [True, False])
def test_a_run_is_the_pattern_written_out(overlap):
    assert wait(d(3), [1, {1, 2}], 2, run=2, overlap=overlap) == wait(d(3), [1, {1, 2}] * 2, 2, overlap=overlap)


@pytest.mark.parametrize(
    ("die", "wanted", "times"),
    [(d(3), [1, 2, 3], 2), (d(4), [1, 3], 3), (Die({1: 1, 2: 2, 3: 3}), [1, 2, 3], 2), (d(3), [2], 4), (d(1), [1], 3)],
)
def test_collecting_several_times_is_the_chain_of_counts(die, wanted, times):
    def step(missing):
        def after(face):
            return tuple(max(left - (face == own), 0) for own, left in zip(wanted, missing))

        return die.map(after) if any(missing) else None

    ours, chain = collect(die, wanted, times=times), Chain((times,) * len(wanted), step).duration()
    assert ours == chain
    assert ours.support() == chain.support()
    assert [ours.cumulant(order) for order in (1, 2, 3)] == [chain.cumulant(order) for order in (1, 2, 3)]
    assert [(ours.pmf(t), ours.cdf(t)) for t in range(12)] == [(chain.pmf(t), chain.cdf(t)) for t in range(12)]
    rolls = ours.sample(400, seed=1)
    assert (Fraction(sum(rolls), 400) - ours.mean()) ** 2 <= 16 * ours.var() / 400


@pytest.mark.parametrize("question", [lambda: wait(d(6), 6, run=10**9), lambda: collect(d(1000), times=1000).mean()])
def test_too_much_work_is_refused(question):
    with pytest.raises(TooLarge):
        question()


def test_no_wait_is_for_0_times():
    for mistake in (lambda: wait(TRIAL, 1, times=0), lambda: (wait(TRIAL, 1, times=r) + 1).subs(r, 0)):
        with pytest.raises(SymdiceError, match="at least 1"):
            mistake()
    assert wait(TRIAL, 1, times=r).subs(r, 2) == wait(TRIAL, 1, times=2)


def urns(balls):
    return Chain(0, lambda i: Die({i + 1: balls - i, i - 1: i}))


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
