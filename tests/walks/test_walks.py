"""Walks against stepping by hand, against chains, and with values put into their formulas."""

import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Rational, binomial, sqrt
from sympy.abc import N, k, m, n, p, r, x

from symdice import NEVER, Chain, Die, SymdiceError, TooLarge, Walk, d, limits, verify
from symdice.algebra import balls
from symdice.engine import law_of
from symdice.symbolic.expressions.constants import is_zero
from symdice.symbolic.expressions.substitute import evaluate
from symdice.symbolic.regions.piecewise import pruned

COIN, STEP = Die({0: 1 - p, 1: p}), Die({1: p, -1: 1 - p})
FAIR = Die([-1, 1])
STEPS = st.dictionaries(st.integers(-2, 3), st.integers(1, 3), min_size=1, max_size=4)


def by_hand(chances, start, low, high, steps):
    """The chance of ending at each step and place, and of first standing at each place."""
    going, ended = {start: 1}, Counter()
    for step in range(steps + 1):
        following = Counter()
        for place, chance in going.items():
            if (low is not None and place <= low) or (high is not None and place >= high):
                ended[step, place] += chance
            else:
                following.update({place + face: chance * share for face, share in chances.items()})
        going = following
    return ended, sum(going.values())


def at(formula, **values):
    formula = sympy.S(formula)
    return evaluate(formula, {letter: values[letter.name] for letter in formula.free_symbols})


def same(a, b):
    return a == b or is_zero(sympy.S(a) - sympy.S(b))


@given(STEPS, st.integers(-3, 3), st.none() | st.integers(-4, -1), st.none() | st.integers(1, 6))
def test_early_chances(weights, start, low, high):
    step = Die(weights)
    walk = Walk(step, start, low=low, high=high)
    ended, _ = by_hand(step.probabilities(), start, low, high, 9)
    if not ended and not ((low is not None and min(weights) < 0) or (high is not None and max(weights) > 0)):
        assert walk.never_ends() == 1 and walk.final() == Die([NEVER])
        return
    chances = [sum(chance for (t, _), chance in ended.items() if t == steps) for steps in range(10)]
    assert [walk.duration().pmf(t) for t in range(10)] == chances and walk.duration().cdf(9) == sum(chances)


@settings(max_examples=max(15, settings().max_examples // 10))
@given(STEPS, st.integers(1, 4), st.sampled_from([1, -1]))
def test_one_wall_is_the_limit_of_two(weights, distance, side):
    step = Die(weights)
    assume(max(weights) > 0 and abs(step.mean()) > step.var() / 7)  # so that the far wall does not matter
    one = Walk(side * step, **{"high" if side > 0 else "low": side * distance})
    two, endings = Walk(step, low=-130, high=distance), range(distance, distance + 3)
    assert math.isclose(1 - one.never_ends(), two.final().sf(0), abs_tol=1e-9)
    assert math.isclose(one.final().pmf(side * distance), two.final().pmf(distance), abs_tol=1e-9)
    ours, theirs = one.duration([side * place for place in endings]), two.duration(endings)
    assert math.isclose(ours.mean(), theirs.mean(), rel_tol=1e-7)
    assert math.isclose(ours.var(), theirs.var(), rel_tol=1e-6, abs_tol=1e-9)
    assert (one.duration().mean() == math.inf) == (step.mean() < 0)
    assert math.isclose(one.hits(-side), two.hits(-1), abs_tol=1e-9)


def hit_bounds(step, start, low, high, target, far=70):
    """Bounds from a chain that gives up far away. Against the drift, fewer than `astray` of the walks come back."""

    def moved(place):
        is_over = (low is not None and place <= low) or (high is not None and place >= high)
        return None if is_over or place == target or abs(place) >= far else place + step

    ends = Chain(start, moved).final().probabilities()
    returning = sum(chance for place, chance in ends.items() if abs(place) >= far and place * step.mean() <= 0)
    astray = Fraction(1, 10**4)
    return ends.get(target, 0), ends.get(target, 0) + returning + astray


@settings(max_examples=max(50, settings().max_examples // 4))
@given(
    STEPS, st.none() | st.integers(-4, -1), st.none() | st.integers(1, 5), st.integers(-5, 6), st.sampled_from([1, -1])
)
def test_hits_with_any_walls_and_drift(weights, low, high, target, side):
    step = side * Die(weights)
    assume(abs(step.mean()) > step.var() / 10)
    least, most = hit_bounds(step, 0, low, high, target)
    assert least - 1e-12 <= float(Walk(step, low=low, high=high).hits(target)) <= most


@pytest.mark.parametrize("step", [Die({1: 1, -1: 2}), Die([-2, -2, 1, 2]), d(4) - 2, Die([-2, 0, 3, 3])], ids=repr)
def test_hits_of_a_drifting_walk(step):
    for low, high, target in itertools.product((None, -3), (None, 4), (-4, -1, 2)):
        least, most = hit_bounds(step, 0, low, high, target)
        assert least - 1e-12 <= float(Walk(step, low=low, high=high).hits(target)) <= most < least + 0.001
    for low, side in itertools.product((None, -3), (1, -1)):
        limit = Walk(side * step, **{"low" if side > 0 else "high": low and side * low}).hits(side * math.inf)
        assert math.isclose(limit, hit_bounds(step, 0, low, None, 110, 180)[0], abs_tol=1e-4)


@pytest.mark.parametrize("step", [d(2).explode() - 4, d(2).explode() - 2], ids=["falling", "rising"])
def test_hits_with_an_exploding_step_and_one_wall(step):
    for target in (-2, 3, 8):
        near = Walk(step.clip(high=90), low=-80, high=6).hits(target)
        assert math.isclose(Walk(step, high=6).hits(target), near, abs_tol=1e-5)


def test_hits_in_the_books():
    falling = Die({1: 1, -1: 2})
    assert (Walk(falling).hits(3), Walk(falling, high=5).hits(2)) == (Fraction(1, 8), Fraction(1, 4))
    assert Walk(-falling, 3, low=0).hits(1) == Fraction(1, 4) and Walk(falling).hits(math.inf) == 0
    assert same(Walk(Die([-1, 2])).hits(-1), (sqrt(5) - 1) / 2) and same(Walk(d(4) - 2).hits(-3), (sqrt(2) - 1) ** 3)
    assert Walk(STEP).hits(3) == sympy.Piecewise((p**3 / (1 - p) ** 3, p < Rational(1, 2)), (1, True))
    assert Walk(d(m)).hits(sympy.oo) == 2 / (m + 1) and Walk(d(3) - d(3)).hits(5) == Walk(FAIR).hits(math.inf) == 1


@pytest.mark.parametrize("step", [FAIR, STEP], ids=repr)
@pytest.mark.parametrize("walls", [{}, {"low": 0}, {"high": 4}, {"low": 0, "high": 4}], ids=repr)
def test_substitution_commutes_with_hits(step, walls):
    formula = Walk(step, k, **walls).hits(n)
    for chance, start, target in itertools.product((Fraction(1, 3), 1), (0, 2, 4), (-1, 0, 1, 2, 4, 5)):
        assert at(formula, p=chance, k=start, n=target) == Walk(step.subs(p=chance), start, **walls).hits(target)


@pytest.mark.parametrize("step", [STEP, 3 @ COIN - 1, 2 @ COIN - 1], ids=["coin", "three", "two"])
def test_a_lone_letter_is_any_integer(step):
    questions = [
        lambda walk: walk.never_ends(),
        lambda walk: walk.final().pmf(0),
        lambda walk: walk.duration().mean(),
        lambda walk: walk.duration().var(),
        lambda walk: walk.duration().pmf(0),
        lambda walk: walk.duration().cdf(2),
    ]
    for ask in questions:
        formula = ask(Walk(step, k, low=0))
        for chance, start in itertools.product((0, Fraction(1, 3), Fraction(1, 2), Fraction(3, 4)), (-1, 0, 2)):
            assert same(at(formula, p=chance, k=start), ask(Walk(step.subs(p=chance), start, low=0)))
    assert Walk(step, 1, low=0).never_ends().subs(p, 1) == 1
    given_ruin = Walk(step, k, low=0).duration(ending=0)
    for chance, order in itertools.product((Fraction(1, 4), Fraction(1, 2), Fraction(3, 4)), (1, 2, 3)):
        known = Walk(step.subs(p=chance), 2, low=0).duration(ending=0)
        assert same(at(given_ruin.cumulant(order), p=chance, k=2), known.cumulant(order))


def holds_the_chances(time, steps):
    """Whether the balls, which answer where fractions are too long, agree with the fractions."""
    asked = [("==", False, time.pmf), ("<=", False, time.cdf), ("<=", True, time.sf)]
    found = ((law_of(time).enclosure(how, steps, 40, opposite=above), exact(steps)) for how, above, exact in asked)
    return all(math.isclose(balls.middle(ball), chance, rel_tol=1e-11) for ball, chance in found)


@pytest.mark.parametrize("step", [FAIR, Die({1: 2, 0: 1, -1: 3}), Die({2: 3, -2: 2})], ids=repr)
def test_single_steps_at_any_size(step):
    ended, _ = by_hand(step.probabilities(), 0, None, 4, 70)
    assert Walk(step, high=4).duration().cdf(70) == sum(ended.values())
    one, two = Walk(step, high=4), Walk(step, 6, low=0, high=84)
    for time in (one.duration(), one.duration(4), two.duration(), two.duration(0), two.duration(84)):
        assert holds_the_chances(time, 100)
    exact = Chain(6, lambda place: place + step if 0 < place < 84 else None).duration()
    assert two.duration().median() == exact.median() and law_of(two.duration()).bounds() == law_of(exact).bounds()


def test_far_quantiles_and_digits():
    first = Walk(FAIR, high=1).duration()
    assert first.ppf(0.99) == 6365 and Fraction(math.comb(6364, 3182), 2**6364) > Fraction(1, 100) >= first.sf(6365)
    assert math.isclose(first.sf(10**6, digits=10), (1 - 1 / 4e6) / math.sqrt(math.pi * 5e5), rel_tol=1e-9)
    assert Walk(FAIR, high=100).duration().median() == 21982
    assert Walk(FAIR, 500, low=0, high=1000).duration().median() == 189374
    assert holds_the_chances(Walk(d(6).explode(), high=90).duration(), 20)
    climb = Walk(d(6), high=90).duration()
    long = Walk(d(2), high=3 * 10**7).duration()  # near its mean the chance is that of a normal die
    assert math.isclose(long.pmf(2 * 10**7, digits=6), 3 / math.sqrt(4e7 * math.pi), rel_tol=1e-3)
    assert long.pmf(10**8, digits=6) == long.sf(10**8, digits=6) == 0 and holds_the_chances(climb, 30)
    assert math.isclose(climb.sf(30, digits=12), climb.sf(30), rel_tol=1e-11)


@pytest.mark.parametrize("step", [STEP, Die([-1, 0, 1]), Die([-1, 2])], ids=repr)
@pytest.mark.parametrize("ending", [(), (0,)])
def test_the_pgf_between_walls_at_a_number(step, ending):
    time = Walk(step, k, low=0, high=N).duration(*ending)
    known = Walk(step.subs(p=Fraction(1, 2)), 2, low=0, high=5).duration(*ending)
    assert time.pgf(1) == 1
    for point in (-1, 0, Fraction(1, 3)):
        formula = time.pgf(point if point == -1 else x)
        assert same(at(formula, p=Fraction(1, 2), k=2, N=5, x=point), known.pgf(point))


@pytest.mark.parametrize("step", [STEP, Die({2: p, -1: 1 - p})], ids=repr)
def test_walls_anywhere_at_the_extreme_chances(step):
    for start, low, high in [(k, 1, N), (k - 1, 0, N), (0, -k, N), (k, N - 7, 6)]:
        formula = Walk(step, start, low=low, high=high).final().mean()
        first, *walls = (at(place, k=3, N=5) for place in (start, low, high))
        for chance in (0, Fraction(1, 4), 1):
            known = Walk(step.subs(p=chance), first, low=walls[0], high=walls[1]).final().mean()
            assert same(at(formula, p=chance, k=3, N=5), known)


def test_formulas_are_short_and_have_only_possible_cases():
    ruin, uneven = Walk(STEP, k, low=0, high=N), Walk(Die({2: p, -1: 1 - p}), k, low=0, high=N).final().pmf(0)
    assert len(str(uneven)) < 600 and len(str(ruin.duration().pgf(x))) < 450
    assert not {index.name for each in uneven.atoms(sympy.Sum) for index in each.variables} & {"k", "N"}
    assert not Walk(COIN + 1).hits(n).has(sympy.Eq) and ruin.final().pmf(N).args[0] == (1, sympy.Eq(N, k))
    assert len(str(Walk(FAIR, k, low=0).hits(N))) < 110 and len(str(Walk(d(6) - 3).hits(2))) < 110


ATOMS = st.builds(
    lambda a, b, c, relation: sympy.Rel(a, b + c, relation),
    st.sampled_from([k, x]),
    st.sampled_from([N, 0, k]),
    st.integers(-1, 1),
    st.sampled_from(["<", "<=", "==", ">"]),
)
CONDITIONS = st.recursive(ATOMS, lambda c: st.builds(sympy.And, c, c) | st.builds(sympy.Or, c, c), max_leaves=3)


@settings(max_examples=25)
@given(st.lists(CONDITIONS, min_size=1, max_size=3))
def test_pruning_keeps_every_value(conditions):
    formula = sympy.Piecewise(*enumerate(conditions), (9, True))
    shorter = pruned(formula)
    for values in itertools.product(map(sympy.S, (-1, 0, 2)), map(sympy.S, (0, 1)), (sympy.S.Half, sympy.S.One)):
        point = dict(zip((k, N, x), values))
        assert shorter.xreplace(point) == formula.xreplace(point)


def test_the_matrix_of_a_walk():
    walk, chain = Walk(STEP, 1, low=0, high=3), Chain(1, lambda stake: None if stake in (0, 3) else stake + STEP)
    assert walk.states() == chain.states() and walk.matrix() == chain.matrix()


@given(st.dictionaries(st.integers(0, 5), st.integers(1, 3), min_size=2), st.integers(1, 12), st.integers(-1, 16))
def test_a_climb_is_its_chain(weights, high, target):
    step, walk = Die(weights), Walk(Die(weights), high=high)
    chain = Chain(0, lambda total: None if total >= high else total + step)
    assert walk.final() == chain.final() and walk.duration() == chain.duration()
    for question in ("mean", "var", "median", "support"):
        assert getattr(walk.duration(), question)() == getattr(chain.duration(), question)()
    stopping = Chain(0, lambda total: None if total >= high or total == target else total + step)
    assert walk.hits(target) == stopping.final().pmf(target) == Walk(-step, low=-high).hits(-target)


@pytest.mark.parametrize(("shift", "low"), [(0, None), (-1, None), (-2, -4), (-3, -3)])
def test_an_exploding_step(shift, low):
    step = d(3).explode() + shift
    walk, cut = Walk(step, low=low, high=8), Walk(step.clip(high=40), low=low, high=8)
    assert walk.duration().var() == cut.duration().var() and walk.duration().pmf(3) == cut.duration().pmf(3)
    assert walk.final().probabilities(-9, 20) == cut.final().probabilities(-9, 20)
    assert walk.final().mean() == step.mean() * walk.duration().mean() and walk.hits(5) == cut.hits(5)


@pytest.mark.parametrize("step", [d(2).explode() - 2, 4 - d(2).explode(), 2 - d(2).explode()])
def test_one_wall_and_a_step_without_bound(step):
    walk, cut = Walk(step, high=3), Walk(step.clip(-60, 60), low=-150, high=3)
    assert walk.duration().cdf(6) == Walk(step.clip(-60, 60), high=3).duration().cdf(6)
    assert math.isclose(walk.never_ends(), cut.final().cdf(0), abs_tol=1e-6)
    assert step.mean() < 0 or math.isclose(walk.duration().mean(), cut.duration().mean(), rel_tol=1e-6)


def test_far_chances_by_both_methods():
    time = Walk(Die({1: 3, 0: 1, -2: 1}), high=4).duration()
    assert time.pmf(90) == time.cdf(90) - time.cdf(89)
    assert Walk(Die([-1, 1]), high=1).duration().pmf(2001) == Fraction(math.comb(2001, 1000), 2001 * 2**2001)


QUESTIONS = {
    "top": lambda walk, high: walk.final().pmf(high),
    "ruin": lambda walk, high: walk.final().cdf(0),
    "mean place": lambda walk, high: walk.final().mean(),
    "mean time": lambda walk, high: walk.duration().mean(),
    "variance": lambda walk, high: walk.duration().var(),
    "pgf": lambda walk, high: walk.duration().pgf(x).subs(x, Fraction(1, 2)),
}
LETTERED = [
    STEP,
    Die({1: p / 2, 0: Fraction(1, 2), -1: (1 - p) / 2}),
    Die([-1, 2]),
    Die([-2, 1, 1]),
    Die([-2, 2, 2]),
    COIN + 1,
]


@pytest.mark.parametrize(
    ("step", "name"),
    [
        *(
            (step, name)
            for step in LETTERED
            for name in QUESTIONS
            if name not in ("variance", "pgf") or step in LETTERED[:2]
        ),
        (Die({2: p, -1: 1 - p}), "ruin"),
        (d(3) - d(3), "mean time"),
        (d(5) - 2, "top"),
    ],
    ids=repr,
)
def test_substitution_commutes_between_walls(step, name):
    walk = Walk(step, k, low=0, high=N)
    formula = QUESTIONS[name](walk, N)
    for chance in (0, Fraction(1, 3), Fraction(1, 2), 1) if sympy.S(step.mean()).free_symbols else (0,):
        for start, high in [(0, 3), (1, 2), (2, 5), (3, 3), (6, 4)]:
            known = Walk(step.subs(p=chance), start, low=0, high=high)
            assert same(at(formula, p=chance, k=start, N=high), QUESTIONS[name](known, high))
            assert walk.final().subs(p=chance, k=start, N=high) == known.final()


ONE_WALL = {
    "never": lambda walk, t: walk.never_ends(),
    "mean": lambda walk, t: walk.duration().mean(),
    "variance": lambda walk, t: walk.duration().var(),
    "early": lambda walk, t: walk.duration().cdf(4),
    "pmf": lambda walk, t: walk.duration().pmf(t),
    "cdf": lambda walk, t: walk.duration().cdf(t),
    "final": lambda walk, t: walk.final().pmf(4),
    "hits": lambda walk, t: walk.hits(t),
}


@pytest.mark.parametrize("name", ONE_WALL)
@pytest.mark.parametrize("step", [STEP, COIN + 1, d(3), Die([-1, 1, 1]), Die([0, 2])], ids=repr)
def test_substitution_commutes_with_one_wall(step, name):
    formula = ONE_WALL[name](Walk(step, k, high=N), n)
    for chance in (Fraction(1, 4), Fraction(1, 2), Fraction(2, 3), 1) if sympy.S(step.mean()).free_symbols else (0,):
        for start, high, steps in [(0, 3, 3), (1, 4, 5), (2, 3, 0), (4, 4, 0), (4, 2, 4), (1, 5, 1), (0, 1, -1)]:
            known = ONE_WALL[name](Walk(step.subs(p=chance), start, high=high), steps)
            assert same(at(formula, p=chance, k=start, N=high, n=steps), known), (chance, start, high, steps)


def test_the_books_answers():
    q, ruin = 1 - p, Walk(STEP, start=k, low=0, high=N)
    assert verify((1 - (q / p) ** k) / (1 - (q / p) ** N), ruin.final().pmf(N), where=k <= N).status == "proved"
    assert verify(k * (N - k), Walk(Die([-1, 1]), k, low=0, high=N).duration().mean(), where=k <= N).status == "proved"
    assert verify((N**2 - k**2) / 3, Walk(Die([-1, 1]), k, low=0, high=N).duration(N).mean(), where=k < N)
    assert verify((1 - sqrt(1 - 4 * p * q * x**2)) / (2 * q * x), Walk(STEP, high=1).duration().pgf(x), where=x**2 < 1)
    assert verify(binomial(k - 1, r - 1) * p**r * q ** (k - r), Walk(COIN, high=r).duration().pmf(k)).status == "proved"
    assert Walk(Die({0: 1, 1: 1, 2: 2}) - 1, 1, low=0).never_ends() == Fraction(1, 2)
    assert Walk(d(4) - 2, 1, low=0).never_ends() == 2 - sqrt(2) and Walk(d(6)).hits(math.inf) == Fraction(2, 7)
    assert isinstance(Walk(d(6) - 3, 3, low=0).never_ends().atoms(sympy.CRootOf).pop(), sympy.CRootOf)


def test_an_infinite_mean_is_no_number_to_compute_with():
    time = Walk(Die([-1, 1]), high=1).duration()
    assert (time.mean(), time.var(), time.median(), time.moment(0)) == (sympy.oo, sympy.oo, 1, 1)
    assert Walk(Die([-1, -1, 1]), high=1).duration().ppf(0.75) == math.inf
    with pytest.raises(SymdiceError, match="infinitely long"):
        (-time).mean()


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: Walk(6), "must be a die"),
        (lambda: Walk(d(6) / 2), "integers"),
        (lambda: Walk(d(6), low=3, high=3), "less than"),
        (lambda: Walk(d(6), 0.5), "start"),
        (lambda: Walk(d(6)).duration(), "never ends"),
        (lambda: Walk(2 * d(6)).hits(math.inf), "no limit"),
        (lambda: Walk(STEP, k, low=0, high=N).duration().pmf(3), "no closed form"),
        (lambda: Walk(Die({2: p, -1: 1 - p}), high=3).never_ends(), "no closed form"),
        (lambda: Walk(d(6) - d(6), k, low=0, high=N).duration().mean(), "so long a step"),
        (lambda: Walk(d(8) - 2, k, low=0, high=N).duration().var(), "so long a step"),
        (lambda: Walk(d(6).explode() - 5, 10, low=0).duration().mean(), "degree above"),
        (lambda: Walk(d(6).explode() - 4, 10, low=0).never_ends(), "degree above"),
        (lambda: Walk(d(6).explode() - 2).hits(5), "by any amount"),
        (lambda: Walk(FAIR, 1, low=0).matrix(), "endlessly many"),
        (lambda: Walk(FAIR, 1, low=0).total(max), "endlessly many"),
        (lambda: Walk(STEP, 1, low=0).duration().median(), "1: p.*1, low=0"),
        (lambda: Walk(d(6), high=10**12).duration().mean(), "limit"),
    ],
)
def test_refusals(ask, cause):
    with pytest.raises((SymdiceError, TypeError), match=cause):
        ask()


def test_walks_and_their_dice_pickle_and_compose():
    walk = Walk(d(6), high=20)
    for die in (walk.duration(), walk.final(), Walk(STEP, k, low=0, high=N).duration()):
        assert pickle.loads(pickle.dumps(die)).mean() == die.mean()
    assert pickle.loads(pickle.dumps(walk)).hits(9) == walk.hits(9)
    assert (2 @ walk.duration()).mean() == 2 * walk.duration().mean() and 4 <= walk.duration().sample(seed=1) <= 20
    assert Walk(d(6)).after(n) == n @ d(6) and walk.after(2) == 2 @ d(6)


def test_a_chain_without_end_of_states_answers_its_first_steps():
    time = Chain(0, lambda place: None if place == 1 else place + Die([-1, 1])).duration()
    assert (time.pmf(9), time.median(), time.probabilities(high=3)) == (Fraction(7, 256), 1, {1: 0.5, 3: 0.125})
    with pytest.raises(TooLarge, match="Walk"), limits(seconds=1):
        time.mean()
    long = Chain(0, lambda place: None if place == 5000 else place + 1).duration()
    assert long.pmf(5000) == 1 and long.mean() == 5000


def test_a_chain_after_any_number_of_steps():
    rows = {"rain": Die({"rain": 2, "fair": 1, "snow": 1}), "fair": Die(["rain", "snow"])}
    weather = Chain("rain", {**rows, "snow": Die({"rain": 1, "fair": 1, "snow": 2})}.get)
    book = Rational(2, 5) + Rational(1, 4) ** n / 2 + Rational(-1, 4) ** n / 10
    assert verify(book, weather.after(n).pmf("rain"), where=n >= 0).status == "proved"
    assert sympy.Matrix(weather.matrix()) ** 3 == sympy.Matrix(
        [[Chain(a, weather._step).after(3).pmf(b) for b in weather.states()] for a in weather.states()]
    )
    ruin = Chain(1, lambda stake: None if stake in (0, 3) else stake + STEP)
    for steps, chance in [(0, 1), (1, 0), (4, Fraction(1, 2)), (5, Fraction(1, 3)), (3, 1)]:
        known = ruin.after(steps).subs(p=chance)
        assert ruin.after(n).subs(n=steps, p=chance) == known
        assert all(same(at(ruin.after(n).pmf(stake), n=steps, p=chance), known.pmf(stake)) for stake in range(4))


def test_steps_in_any_order():
    def chain():
        return Chain(0, lambda place: None if place >= 9 else place + Die([-1, 0, 2]))

    shared = chain()
    assert all(shared.after(steps).counts() == chain().after(steps).counts() for steps in (3, 4, 9, 2, 2, 0, 12))
    assert shared.after(d(3)) == Die([shared.after(steps) for steps in (1, 2, 3)])


def test_a_far_place_among_algebraic_numbers():
    walk = Walk(d(6) - 3)
    assert float(walk.hits(3000)) == pytest.approx(float(walk.hits(math.inf)), rel=1e-14)
    assert round(float(walk.hits(3000)), 4) == 0.7715
    falls = [float(1 - Walk(Die([-2, 1, 3]), low=-depth).never_ends()) for depth in (100, 101, 400)]
    assert falls[2] == pytest.approx(falls[0] * (falls[1] / falls[0]) ** 300, rel=1e-9, abs=0)
    assert float(Walk(Die([-2, 1, 3]), low=-(10**4)).never_ends()) == 1


def test_a_wall_beyond_a_machine_word():
    time = Walk(Die([-2, 1, 3]), low=-(10**30)).duration()
    assert time.cdf(50) == 0
    with pytest.raises(TooLarge):
        time.cdf(10**30)


def test_the_probes_of_a_far_quantile_share_the_limit():
    with limits(seconds=0.05), pytest.raises(TooLarge):
        Walk(Die([-1, 1]), high=1).duration().ppf(1 - Fraction(1, 10**30))


@pytest.mark.parametrize("low", [None, 0])
def test_a_walk_that_never_moves_hits_only_its_symbolic_start(low):
    start = sympy.Symbol("n")
    chance = Walk(Die([0]), start, low=low).hits(2)
    assert [chance.subs(start, value) for value in (1, 2, 3)] == [0, 1, 0]
