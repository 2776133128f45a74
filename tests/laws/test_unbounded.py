"""Dice without a last outcome, against chains followed step by step and against cuts too deep to matter."""

import math
import pickle
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symdice import Die, Pool, SymdiceError, TooLarge, d, oracle, verify, wait
from symdice.symbolic.expressions.constants import simplest
from symdice.symbolic.expressions.substitute import evaluate
from tests.strategies import chances, weighted

k, m, p, x = sympy.symbols("k m p x")
TINY = Fraction(1, 10**9)


@st.composite
def explosions(draw, most=4):
    """Weights on positive faces, and those that explode, which are at most a third of the weight."""
    weights = draw(weighted(st.integers(1, 6), most).filter(lambda w: len(w) > 1))
    on = draw(st.sets(st.sampled_from(sorted(weights)), min_size=1, max_size=min(2, len(weights) - 1)))
    return {face: w if face in on else 16 + w for face, w in weights.items()}, on


def followed(weights, on, depth, penalty=0):
    """The chances of the totals that are complete after this many rolls."""

    def step(state):
        total, rolling = state
        return rolling and {(total + face - penalty * (total > 0), face in on): w for face, w in weights.items()}

    return {
        total: chance for (total, rolling), chance in oracle.run_chain((0, True), step, depth).items() if not rolling
    }


@given(explosions())
def test_an_exploding_die(case):
    die, expected = Die(case[0]).explode(case[1]), followed(*case, 25)
    exact = {total: chance for total, chance in sorted(expected.items()) if total <= 25}
    assert die.probabilities(high=25) == exact
    assert [die.cdf(t) for t in range(-1, 26)] == [sum(c for s, c in exact.items() if s <= t) for t in range(-1, 26)]
    assert die.modes() == Die(expected).modes() and die.ppf(0.99) == Die(expected).ppf(0.99)
    assert die.support() == (min(expected), math.inf)
    for order in (1, 2, 3):
        assert abs(die.moment(order) / sum(c * t**order for t, c in expected.items()) - 1) < TINY * 10**3
        assert die.moment(order) == die.clip(low=0.5).moment(order) == (die // 1).moment(order)
    assert die.clip(high=9).probabilities() == {**{t: c for t, c in exact.items() if t < 9}, 9: die.sf(8)}
    assert Die.from_gf(die.pgf(x), x) == pickle.loads(pickle.dumps(die)) == die
    assert hash(die) == hash(die // 1)


@given(explosions(), st.integers(0, 3))
def test_a_set_number_of_times(case, times):
    weights, on = case

    def total(roll):
        return sum(roll[: next((i for i, face in enumerate(roll) if face not in on), times) + 1])

    def rerolled(roll):
        return next((face for face in roll if face not in on), roll[-1])

    assert Die(weights).explode(on, times).probabilities() == chances(
        oracle.enumerate_rolls([weights] * (times + 1), total)
    )
    assert Die(weights).reroll(on, times).counts() == oracle.enumerate_rolls([weights] * (times + 1), rerolled)


def test_penetrating():
    expected = followed(dict.fromkeys(range(1, 7), 1), {6}, 9, penalty=1)
    for on in (None, 6):
        assert d(6).explode(on, penetrate=True).probabilities(high=40) == {t: c for t, c in expected.items() if t <= 40}


BUILDS = [
    lambda a, b: 3 @ a + b,
    lambda a, b: a - b,
    lambda a, b: 2 * a - b / 2 + d(3),
    lambda a, b: abs(a - b),
    lambda a, b: (a - b).clip(low=-3),
    lambda a, b: (a - 2 @ b).clip(-4, 2.5),
    lambda a, b: (a - b) // 3,
    lambda a, b: a // -2,
    lambda a, b: (a - b) % 4,
    lambda a, b: d(2) @ (a - b),
    lambda a, b: a @ d(2),
    lambda a, b: -a * Die([0, 1, 3]),
    lambda a, b: d(3).map({1: a, 2: -b}),
    lambda a, b: a > b,
    lambda a, b: a.eq(b + 1),
    lambda a, b: Pool([a, b]).highest(),
    lambda a, b: Pool([-a, -b, d(2)]).lowest(),
    lambda a, b: Pool([a, b, d(4)]).lowest(),
]


@pytest.mark.parametrize("build", BUILDS)
@settings(max_examples=8)
@given(explosions(3), explosions(3))
def test_unbounded_dice_are_ordinary_dice(build, first, second):
    die = build(*(Die(weights).explode(on) for weights, on in (first, second)))
    cut = build(*(Die(followed(*case, 22)) for case in (first, second)))
    assert abs(die.mean() - cut.mean()) < TINY * 100 and abs(die.var() - cut.var()) < TINY * 10**4
    for t in range(-12, 20, 3):
        assert abs(die.pmf(t) - cut.pmf(t)) < TINY and abs(die.cdf(t) - cut.cdf(t)) < TINY


def test_far_terms_agree_with_the_recurrence():
    assert d(6).explode().sf(6 * 10**4) == Fraction(1, 6**10**4)
    die = 2 @ d(4).explode([3, 4]) - d(3).explode()
    far = die.pmf(900), die.cdf(-700)
    assert far == (die.probabilities(0, 900)[900], 1 - sum(die.probabilities(-699, 0).values()) - die.sf(0))
    assert str(d(6).explode().sf(6000, digits=5)) == "7.0591e-779"


@pytest.mark.parametrize(
    "die",
    [d(6).explode(), d(4).explode([3, 4]) / 2, wait(d(6), [1, 1]), d(3).explode() - d(4).explode(), 2 @ d(4).explode()],
)
def test_the_closed_form_of_the_kth_probability(die):
    formulas = die.pmf(k), die.cdf(k)
    for t in range(-7, 15):
        assert tuple(simplest(evaluate(formula, {k: t})) for formula in formulas) == (die.pmf(t), die.cdf(t))


@settings(max_examples=20)
@given(st.lists(st.integers(2, 4), min_size=2, max_size=3), st.data())
def test_the_best_of_exploding_dice(faces, data):
    positions = data.draw(st.lists(st.integers(0, len(faces) - 1), min_size=1, max_size=3))
    die = Pool([d(f).explode() for f in faces]).keep(*positions)
    cut = Pool([d(f).explode(times=60) for f in faces]).keep(*positions)
    mean, early = die.mean(), [die.cdf(t) for t in range(40)]
    assert early == [cut.cdf(t) for t in range(40)] and die.median() == cut.median()
    assert abs(die.var() - cut.var()) < TINY
    assert die.moment(2) - die.var() == mean**2 == (die // 1).mean() ** 2
    assert [(die + 1).cdf(t + 1) for t in range(0, 120, 7)] == [cut.cdf(t) for t in range(0, 120, 7)]


def test_kept_dice_without_a_function():
    die = Pool(d(6).explode([5, 6]), 3).highest(2)
    cut = Pool(d(6).explode([5, 6], times=40), 3).highest(2)
    assert die.pmf(30) == cut.pmf(30) and abs(die.mean() - cut.mean()) < TINY
    with pytest.raises(SymdiceError, match="clip"):
        die.var()


def growing(weights, on, dice, depth, penalty=0, again=True):
    """Sorted pools, rolling one die at a time; those unfinished after `depth` dice are left out."""

    def step(state):
        pool, first, added = state
        if first:
            return {(tuple(sorted((*pool, f))), first - 1, added + (f in on)): w for f, w in weights.items()}
        return added and {
            (tuple(sorted((*pool, f - penalty))), 0, added - (f not in on or not again)): w for f, w in weights.items()
        }

    return oracle.run_chain(((), dice, 0), step, depth)


@settings(max_examples=25)
@given(explosions(3), st.integers(1, 2), st.sampled_from([{}, {"once": True}, {"penetrate": True}]), st.integers(0, 3))
def test_explosions_that_add_dice(case, dice, options, keep):
    states = growing(*case, dice, 26, options.get("penetrate", 0), not options.get("once"))
    rolls = Die({pool: chance for (pool, _, added), chance in states.items() if not added})
    pool = Pool(Die(case[0]), dice).explode(case[1], **options)
    for die, rule in [
        (pool.highest(keep), lambda roll: sum(roll[::-1][:keep])),
        (pool.lowest(keep), lambda roll: sum(roll[:keep])),
        (pool.sum(), sum),
        (pool.count([2, 5]), lambda roll: roll.count(2) + roll.count(5)),
    ]:
        assert all(abs(die.cdf(t) - rolls.map(rule).cdf(t)) < TINY for t in range(0, 20, 2))


@given(explosions(3), st.integers(1, 2), st.integers(0, 3))
def test_a_limit_on_added_dice(case, dice, most):
    expected = Counter()
    for (pool, _, _), chance in growing(*case, dice, dice + most).items():
        expected[pool] += chance
    assume(expected)
    assert Pool(Die(case[0]), dice).explode(case[1], most=most).map(tuple).probabilities() == expected


def test_dropping_from_a_pool_that_explodes():
    assert Pool(d(6), 4).explode().drop(lowest=1).mean() == 4 * Fraction(21, 5) - Pool(d(5), 4).lowest().mean()


def test_steps_that_go_both_ways():
    die = Die([-1, 0, 1]).explode(on=[-1, 1])
    assert (die.mean(), die.var(), die.support()) == (0, 2, (-math.inf, math.inf))
    assert sympy.cancel(die.pgf(x) - 1 / (3 - x - 1 / x)) == 0
    assert (die % 2).pmf(0) == Fraction(3, 5)
    assert (die.ppf(0.2), die.median(), die.ppf(0.95)) == (-1, 0, 2)
    for question in (lambda: die.pmf(0), lambda: die > 0, lambda: die.clip(0, 1)):
        with pytest.raises(SymdiceError, match="irrational"):
            question()


@pytest.mark.parametrize(
    "die", [d(2).explode(), d(3).explode([2, 3]).clip(low=3), wait(d(2), [1, 1]), Pool(d(2).explode(), 2).highest()]
)
def test_samples(die):
    seen = Counter(die.sample(3000, seed=3))
    assert all(abs(seen[t] - 3000 * die.pmf(t)) <= 4 * math.sqrt(3000 * die.pmf(t)) for t in range(8))


def test_symbols():
    assert verify(d(m).explode().var(), lambda m: d(m).explode([m]).var(), m=range(2, 8))
    loaded = Die({1: 1 - p, 2: p}).explode()
    assert sympy.expand(loaded.pmf(5) - p**2 * (1 - p)) == 0
    assert loaded.subs(p, 0.5) == d(2).explode() == d(m).explode().subs(m, 2)
    assert (k @ d(6).explode()).mean() == 21 * k / 5


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: d(1).explode(), "never end"),
        (lambda: d(6).reroll(range(1, 7)), "never end"),
        (lambda: d(6).explode().counts(), "clip"),
        (lambda: d(6).explode().gf(), "clip"),
        (lambda: d(6).explode().map(abs), "clip"),
        (lambda: d(6).explode().probabilities(), "high="),
        (lambda: (d(6).explode() ** 2).median(), "clip"),
        (lambda: Pool(d(6).explode(), 3).shape(), "clip"),
        (lambda: Pool(d(6), 3).explode().shape(), "most="),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(SymdiceError, match=message):
        mistake()


@pytest.mark.parametrize(
    "work",
    [
        lambda: d(6).explode().sf(10**12),
        lambda: (10**9 @ d(6).explode()).pmf(4 * 10**9),
        lambda: d(6).explode(times=10**9),
    ],
)
def test_refusals(work):
    with pytest.raises(TooLarge):
        work()


def test_products_and_rerolls():
    e = d(6).explode()
    assert ((e * e).mean(), (e**2).mean(), (e * e).support()) == (e.mean() ** 2, e.moment(2), (1, math.inf))
    with pytest.raises(SymdiceError, match="cut its factors"):
        (e * e).pmf(4)
    for times in (None, 0, 2):
        assert e.reroll([1, 6, 8], times).clip(high=20) == e.clip(high=20).reroll([1, 6, 8], times)


@pytest.mark.parametrize(
    "die",
    [
        wait(d(4), [1, 1, 1]),
        wait(d(3), [1, 2], times=4),
        wait(d(50), 1) * 2 + d(3),
        Die([wait(d(40), 1), 300 + wait(d(9), 1)]),
        wait(d(30), 1) - d(4).explode(),
    ],
)
def test_modes_of_long_tails(die):
    chances = die.probabilities(-40, 900)
    most = max(chances.values())
    assert die.modes() == tuple(outcome for outcome, chance in chances.items() if chance == most)
