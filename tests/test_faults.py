"""Inputs on which a die can easily hang, abort or be silently wrong, each with others of its kind."""

import itertools
import math
import pickle
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache

import numpy
import pytest
import sympy
from sympy.abc import N, k, m, n, p, x

from symdice import (
    Chain,
    Deck,
    Die,
    P,
    Pool,
    SymdiceError,
    TooLarge,
    bias,
    collect,
    counting,
    d,
    joint,
    limits,
    parse,
    race,
    wait,
)
from tests.laws.test_substitution import agree, put_in

REFUSAL = (SymdiceError, TypeError)
HALF = Fraction(1, 2)
positive = sympy.Symbol("n", integer=True, positive=True)


def coin(chance=p):
    return Die({0: 1 - chance, 1: chance})


def assert_at(formula, values, expected):
    assert agree(put_in(formula, values), put_in(expected, {})), formula


def unless_refused(question, refusal=REFUSAL):
    """The answer in a list, or an empty list."""
    try:
        return [question()]
    except refusal:
        return []


def run(program):
    """The output of a program in a process of its own."""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def at_once(function, arguments):
    """The results of one thread for each argument, all started together."""
    barrier = threading.Barrier(len(arguments))

    def call(argument):
        barrier.wait()
        return function(argument)

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(call, arguments))


# Cost grows with the number of distinct parts.


def attack():
    return d(20).map(lambda roll: 2 @ d(8) + 3 if roll == 20 else d(8) + 3 if roll >= 10 else 0)


def fight(hit_points, blow):
    return Chain(hit_points, lambda health: health - blow if health > 0 else None)


def test_the_median_of_a_long_fight():
    assert fight(100, attack()).duration().median() == 23


@pytest.mark.parametrize(
    ("hit_points", "blow"), [(300, attack), (120, lambda: d(6) - 1), (80, lambda: d(3) * coin(HALF))]
)
def test_a_long_fight_is_over_when_the_blows_add_up(hit_points, blow):
    rounds = fight(hit_points, blow()).duration()
    median = rounds.median()
    before, by_then = (P(count @ blow() >= hit_points) for count in (median - 1, median))
    assert before < HALF <= by_then
    assert (rounds.cdf(median), rounds.pmf(median)) == (by_then, by_then - before)


def one_round(total):
    return d(20).map(lambda roll: total + d(8) if roll >= 11 else total)


def looped(step, rounds):
    total = Die([0])
    for _ in range(rounds):
        total = step(total)
    return total


def test_a_short_loop_of_map():
    total = looped(one_round, 7)
    assert total.mean() == Fraction(63, 4)
    assert total == 7 @ one_round(0)


@pytest.mark.parametrize(
    ("step", "mean"),
    [
        (lambda total: Die([total, total + 1]), 50),
        (lambda total: Die([total + 1, 0]), 1 - HALF**100),
        (lambda total: d(2) @ total + 1, 2 * (Fraction(3, 2) ** 100 - 1)),
        (lambda total: d(3).map(lambda roll: total + roll * d(2).explode()), 600),
    ],
    ids=["mixture", "reset", "random count", "unbounded"],
)
def test_other_loops_nest_deeply(step, mean):
    assert looped(step, 100).mean() == mean


def test_a_loop_with_a_symbolic_weight():
    total = looped(lambda total: Die({total + d(8): p, total: 1 - p}), 100)
    assert sympy.cancel(total.mean() - 450 * p) == 0
    assert total.subs(p, HALF).mean() == 225


@cache
def long_loop():
    return looped(one_round, 1000)


def test_a_long_loop_has_moments_and_support():
    assert (long_loop().mean(), long_loop().var()) == (2250, Fraction(15375, 2))
    assert long_loop().support() == (0, 8000)


def test_a_long_loop_has_a_short_repr():
    assert 0 < len(repr(long_loop())) < 10_000


def test_a_long_loop_hashes_like_an_equal_die():
    assert hash(long_loop()) == hash(1000 @ one_round(0))


def test_a_long_loop_can_be_pickled():
    copy = pickle.loads(pickle.dumps(long_loop()))
    assert (copy.mean(), copy.var(), hash(copy)) == (2250, Fraction(15375, 2), hash(long_loop()))


def test_a_long_loop_can_be_sampled():
    rolls = long_loop().sample(5, seed=1)
    assert rolls == long_loop().sample(5, seed=1)
    assert len(set(rolls)) > 1
    assert all(abs(roll - 2250) < 600 for roll in rolls)  # about seven standard deviations


def test_a_component_of_a_million_vector_dice_needs_no_table():
    boost = Die([(0, 0), (0, 0), (1, 0), (1, 1), (0, 2), (0, 1)])
    roll = 10**6 @ boost
    assert roll.marginal(0).mean() == Fraction(10**6, 3)
    assert roll.marginal(1).var() == Fraction(5 * 10**6, 9)
    assert (roll + Die([(1, 0), (2, 0)])).marginal(0).mean() == Fraction(10**6, 3) + Fraction(3, 2)


@pytest.mark.parametrize(("start", "goal"), [(k, N), (k, 10), (1, N)])
def test_ruin_with_symbolic_walls_points_to_walk(start, goal):
    with pytest.raises(REFUSAL, match="Walk"), limits(seconds=2):
        Chain(start, lambda stake: None if stake in (0, goal) else stake + Die([-1, 1])).final()


BRANCHING = """
import resource
from symdice import Chain, Die, TooLarge, limits
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
try:
    with limits({limits}):
        Chain(1, lambda alive: None if alive == 0 else alive @ Die({children})).{question}
except TooLarge:
    print("too large")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="limits the memory of a process")
@pytest.mark.parametrize(
    ("children", "question", "allowed"),
    [
        ({0: 1, 1: 1, 2: 2}, "final()", ""),
        ({0: 1, 3: 1}, "duration().mean()", "seconds=2"),
        ({0: 2, 1: 1, 2: 1}, "after(60).mean()", "seconds=2"),
    ],
)
def test_a_branching_chain_is_too_large(children, question, allowed):
    assert run(BRANCHING.format(children=children, question=question, limits=allowed)) == "too large"


# Threads.


def slow_ruin(pause):
    def step(stake):
        time.sleep(pause)
        return None if stake in (0, 8) else stake + Die({1: 2, -1: 1})

    return Chain(3, step)


CHAIN_QUESTIONS = {
    "final": lambda chain: chain.final().probabilities(),
    "duration": lambda chain: chain.duration().mean(),
    "after": lambda chain: chain.after(6).probabilities(),
    "stationary": lambda chain: chain.stationary().probabilities(),
}


@pytest.mark.parametrize("names", [["final"] * 2, ["duration"] * 3, ["after"] * 2, list(CHAIN_QUESTIONS)], ids=str)
def test_threads_share_a_chain(names):
    chain = slow_ruin(0.002)
    expected = [CHAIN_QUESTIONS[name](slow_ruin(0)) for name in names]
    assert at_once(lambda name: CHAIN_QUESTIONS[name](chain), names) == expected
    assert chain.final().pmf(8) == Fraction(224, 255)


def test_threads_share_an_unbounded_die():
    shared, totals = wait(d(6), [1, 1]) + d(6).explode(), range(50, 450, 50)
    alone = wait(d(6), [1, 1]) + d(6).explode()
    assert at_once(shared.cdf, totals) == [alone.cdf(total) for total in totals]


FIRST_PARSE = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from symdice import parse
{before}
sys.setswitchinterval(1e-6)
barrier = threading.Barrier(8)
def mean(text):
    barrier.wait()
    return parse(text).mean()
with ThreadPoolExecutor(8) as threads:
    print(*set(threads.map(mean, [{text!r}] * 8)), parse({text!r}).mean())
"""


@pytest.mark.parametrize(("text", "mean"), [("3d6+2", "25/2"), ("4d6kh3", "15869/1296"), ("(d6!+1)*2", "52/5")])
@pytest.mark.parametrize("before", ["", "parse('1')"], ids=["of all", "of dice"])
def test_threads_make_the_first_parse(before, text, mean):
    assert run(FIRST_PARSE.format(before=before, text=text)) == f"{mean} {mean}"


# Symbols.


@pytest.mark.parametrize(
    "function", [sympy.exp(x - 1), 2 ** (x - 1), x * sympy.exp(x - 1), sympy.cosh(x), x + sympy.log(1 + x)], ids=str
)
def test_from_gf_refuses_a_function_that_it_cannot_read(function):
    with pytest.raises(REFUSAL):
        Die.from_gf(function, x)


@pytest.mark.parametrize(
    ("reward", "support"), [(5, (5, sympy.oo)), (-2, (-sympy.oo, -2)), (Die([3, 4]), (3, sympy.oo))]
)
def test_the_support_of_a_total_with_symbolic_weights(reward, support):
    total = Chain(0, lambda done: None if done else coin()).total(lambda state, following: reward)
    assert_at(total.support(), {}, support)


@pytest.mark.parametrize("total", [x, sympy.Symbol("s")], ids=str)
@pytest.mark.parametrize(
    ("question", "value", "chance"),
    [
        (lambda total: P(3 @ d(6) / 3 >= total), Fraction(7, 2), HALF),
        (lambda total: (3 @ d(6) + HALF).pmf(total), Fraction(21, 2), Fraction(1, 8)),
        (lambda total: (d(6) / 2).cdf(total), Fraction(3, 2), HALF),
        (lambda total: (d(2).explode() / 2).sf(total), Fraction(3, 2), Fraction(1, 4)),
    ],
    ids=["average", "shifted", "halved", "unbounded"],
)
def test_a_total_is_real_where_the_outcomes_are_not_whole(total, question, value, chance):
    assert_at(question(total), {total: value}, chance)


@pytest.mark.parametrize(
    ("question", "value", "chance"),
    [
        (lambda n: (6 * d(6)).cdf(2**n), 4, Fraction(1, 3)),
        (lambda n: (6 * d(6)).pmf(2**n), 4, 0),
        (lambda n: (6 * d(6)).sf(3**n), 3, Fraction(1, 3)),
        (lambda n: d(6).explode().cdf(2**n), 3, Fraction(8, 9)),
    ],
    ids=["cdf", "pmf", "sf", "unbounded"],
)
def test_a_power_as_a_total_is_not_taken_for_a_multiple(question, value, chance):
    assert_at(question(positive), {positive: value}, chance)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (lambda pool: P(pool.lowest() >= 6), 0),
        (lambda pool: pool.lowest().mean(), 0),
        (lambda pool: pool.highest().pmf(0), 1),
        (lambda pool: pool.distinct().pmf(0), 1),
    ],
    ids=["lowest", "mean of the lowest", "highest", "distinct"],
)
def test_a_symbolic_pool_may_be_empty(question, answer):
    assert_at(question(Pool(d(6), positive - 1)), {positive: 1}, answer)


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


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: Die([1, 2, m]).reroll([m]), Die([2])),
        (lambda: Die([1, 2, m]).given([m, 2]), Die([1, 1, 2])),
        (lambda: Die([1, 2, m]).map({m: 5}), Die([5, 2, 5])),
        (lambda: Pool(Die([1, m]), 2).distinct(), Die([1])),
    ],
    ids=["reroll", "given", "map", "distinct"],
)
def test_a_symbolic_face_may_turn_out_to_be_another(build, expected):
    assert unless_refused(lambda: build().subs(m=1)) in ([], [expected])


@pytest.mark.parametrize(
    ("question", "values", "chance"),
    [
        (lambda: (n @ Die({1: 1 - p, 0: p / 2, -1: p / 2})).pmf(1), {n: 1, p: 0}, 1),
        (lambda: (n @ coin()).pmf(3), {n: 2, p: 1}, 0),
        (lambda: (n @ coin()).pmf(k), {n: 2, k: -1, p: 0}, 0),
        (lambda: wait(coin(), [1]).pmf(k), {k: 0, p: 1}, 0),
    ],
    ids=["three faces", "above the range", "below the range", "wait"],
)
def test_a_formula_is_defined_where_a_weight_is_zero(question, values, chance):
    assert_at(question(), values, chance)


@pytest.mark.parametrize(
    "build", [lambda: d(3) * n, lambda: d(3) + n, lambda: Die([1, m]), coin], ids=["scale", "offset", "face", "weight"]
)
def test_clip_refuses_crossed_bounds(build):
    die = build()
    with pytest.raises(SymdiceError):
        die.clip(5, 2)


@pytest.mark.parametrize("question", ["support", "probabilities", "modes", "median"])
@pytest.mark.parametrize("build", [lambda m: Die([1, 2, m]), lambda m: Die([m, 2 * m, 3])], ids=["one", "two"])
def test_symbolic_faces_are_ordered_rightly_or_refused(build, question):
    for formula in unless_refused(getattr(build(m), question)):
        for value in (1, 2, 3, 5):
            assert_at(formula, {m: value}, getattr(build(value), question)())


@pytest.mark.parametrize(
    "question",
    [
        lambda die: die.clip(high=4).probabilities(),
        lambda die: (die % 2).probabilities(),
        lambda die: die.probabilities(high=4),
        lambda die: P(die > die),
        lambda die: Pool(die, 2).highest().cdf(4),
        lambda die: Pool(die, 2).highest().mean(),
    ],
    ids=["clip", "remainder", "window", "contest", "highest", "mean of the highest"],
)
@pytest.mark.parametrize(
    "build",
    [
        lambda die: wait(die, [1, 1]),
        lambda die: die.explode([1]),
        collect,
        lambda die: race(die, [[1, 1], [0, 0]]).duration(),
    ],
    ids=["wait", "explode", "collect", "race"],
)
def test_an_unbounded_die_with_a_symbolic_weight_answers_as_with_numbers(build, question):
    formula = question(build(coin()))
    for chance in (HALF, Fraction(2, 7)):
        assert_at(formula, {p: chance}, question(build(coin(chance))))


@pytest.mark.parametrize(
    "pair",
    [
        lambda: (Pool(d(6), n).highest(), 7 - Pool(d(6), n).lowest()),
        lambda: (Pool(d(4), n).lowest() + 1, Pool(d(4) + 1, n).lowest()),
        lambda: (Pool(d(2), n).highest() - 1, n @ Die([0, 1]) >= 1),
    ],
    ids=["mirrored", "shifted", "any success"],
)
def test_equal_symbolic_dice_are_equal(pair):
    first, second = pair()
    assert (first == second) is True
    assert hash(first) == hash(second)


def test_different_symbolic_dice_differ():
    assert Pool(d(6), n).highest() != Pool(d(6), n).lowest()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (lambda: Pool(d(6), n).highest().pmf(3), (3**n - 2**n) / 6**n),
        (lambda: Pool(d(6), n).lowest().pmf(3), (4**n - 3**n) / 6**n),
        (lambda: Pool(d(6), n).highest().cdf(4), 4**n / 6**n),
        (lambda: Pool(d(20), n).highest().sf(19), 1 - 19**n / 20**n),
    ],
    ids=["highest", "lowest", "cdf", "sf"],
)
def test_the_formula_for_one_kept_die_is_short(question, expected):
    formula = question()
    assert all(formula.subs(n, count) == expected.subs(n, count) for count in range(1, 8))
    assert sympy.count_ops(formula) <= sympy.count_ops(expected) + 4


# A value is understood or refused.


def cards():
    return Deck((rank, suit) for rank in range(13) for suit in "CDHS")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (lambda: joint(d(6), d(6)).reroll((1, 1)).pmf((1, 1)), 0),
        (lambda: cards().deal(5).count((12, "S")).mean(), Fraction(5, 52)),
        (lambda: joint(d(6), d(6)).given((1, 2)).pmf((1, 2)), 1),
        (lambda: joint(d(2), d(2)).explode((2, 2), times=1).pmf((4, 4)), Fraction(1, 16)),
        (lambda: Pool(joint(d(2), d(2)), 4).count((1, 2)).mean(), 1),
        (lambda: d(6).reroll((1, 2)).mean(), Fraction(9, 2)),
    ],
    ids=["reroll", "count of cards", "given", "explode", "count of dice", "faces of a die of numbers"],
)
def test_a_tuple_is_one_outcome_of_a_die_of_tuples(question, answer):
    assert question() == answer


@pytest.mark.parametrize(
    ("build", "outcome", "chance"),
    [
        (lambda: d(20).map(lambda roll: ("hit", d(8)) if roll > 10 else ("miss", 0)), ("hit", 8), Fraction(1, 16)),
        (lambda: Die([(d(2), d(3))]), (2, 3), Fraction(1, 6)),
        (lambda: Die({("a", (1, d(4))): 1, "b": 1}), ("a", (1, 4)), Fraction(1, 8)),
        (lambda: Chain((0, 0), lambda state: None if state[0] else (1, d(6))).final(), (1, 6), Fraction(1, 6)),
        (lambda: Pool(d(2), 2).map(lambda roll: (sum(roll), d(2))), (3, 1), Fraction(1, 4)),
    ],
    ids=["map", "face", "nested", "chain", "pool"],
)
def test_a_die_inside_a_tuple_is_rolled(build, outcome, chance):
    assert build().pmf(outcome) == chance


@pytest.mark.parametrize(
    "question",
    [
        lambda: P(Die([(2, -3)]) >= (1, 1)),
        lambda: Die([(0, 5), (2, 2)]).cdf((1, 1)),
        lambda: P(Die([(2, -3)]) > Die([(1, 1), (0, 0)])),
    ],
    ids=["at least", "cdf", "two dice"],
)
def test_vectors_are_not_compared_in_dictionary_order(question):
    with pytest.raises(REFUSAL):
        question()


def test_vectors_are_clipped_by_component():
    die = Die([(2, -3), (0, 5)])
    assert (die.clip(low=(1, 1)), die.clip(high=1)) == (Die([(2, 1), (1, 5)]), Die([(1, -3), (0, 1)]))


def test_vectors_are_compared_where_both_orders_agree():
    assert P(Die([(2, 3), (0, 0)]) >= (1, 1)) == HALF


@pytest.mark.parametrize(
    "question",
    [
        lambda die: die.sf("partial"),
        lambda die: die.cdf("partial"),
        lambda die: P(die >= "partial"),
        lambda die: P(die.between("partial", "success")),
        lambda die: P(die > die),
    ],
    ids=["sf", "cdf", "at least", "between", "two dice"],
)
def test_text_is_not_compared_alphabetically(question):
    with pytest.raises(REFUSAL):
        question(Die(["bad", "critical", "partial", "success"]))


@pytest.mark.parametrize(
    "question",
    [
        lambda: Die([0.1, 0.3]).map({0.3: 9}).pmf(9),
        lambda: Die([(0.1, 1), (0.3, 2)]).pmf((0.3, 2)),
        lambda: P(Die([(0.1, 1), (0.3, 2)]).eq((0.3, 2))),
        lambda: d(2).map(lambda roll: ("a", (roll / 10,))).pmf(("a", (Fraction(1, 10),))),
        lambda: Die([(0.1, 1), (0.3, 2), (0.7, 3)]).reroll([(0.3, 2)]).pmf((Fraction(1, 10), 1)),
    ],
    ids=["key", "tuple", "event", "nested result", "list of faces"],
)
def test_a_float_is_the_decimal_that_was_meant(question):
    assert question() == HALF


@pytest.mark.parametrize("totals", [[1, 2], numpy.array([1, 2]), range(1, 3)], ids=["list", "array", "range"])
@pytest.mark.parametrize(("question", "sixths"), [("pmf", [1, 1]), ("cdf", [1, 2]), ("sf", [5, 4])], ids=str)
def test_several_totals_give_their_chances_or_are_refused(totals, question, sixths):
    for chances in unless_refused(lambda: getattr(d(6), question)(totals)):
        assert list(chances) == [Fraction(count, 6) for count in sixths]


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: Deck([d(2), 3]).deal(2).sum(), d(2) + 3),
        (lambda: Deck({d(2): 1, 3: 2}).deal(3).sum(), d(2) + 6),
        (lambda: Deck([d(2), d(3)]).deal(2).sum(), d(2) + d(3)),
    ],
    ids=["list", "copies", "only dice"],
)
def test_a_die_as_a_card_is_rolled_or_refused(build, expected):
    assert unless_refused(build) in ([], [expected])


@pytest.mark.parametrize(
    "build",
    [
        lambda: d(2).map(lambda count: Pool(d(6), count)),
        lambda: Die([Pool(d(6), 2), 1]),
        lambda: Pool(d(2), 2).map(lambda roll: Pool(d(6), roll[0])),
        lambda: d(2).map(lambda count: Deck([1, 2, 3]).deal(count)),
    ],
    ids=["map", "face", "pool map", "hand"],
)
def test_a_pool_is_never_an_outcome(build):
    for die in unless_refused(build):
        assert not any(isinstance(outcome, Pool) for outcome in die.probabilities())


@pytest.mark.parametrize(
    "question",
    [
        lambda: d(6).explode().pgf(2),
        lambda: d(6).explode().pgf(-2),
        lambda: wait(d(2), 1).pgf(3),
        lambda: (-d(6).explode()).pgf(HALF),
        lambda: collect(d(3)).pgf(2),
    ],
    ids=["explode", "negative", "wait", "downwards", "collect"],
)
def test_a_pgf_is_refused_where_it_diverges(question):
    with pytest.raises(SymdiceError):
        question()


def test_a_pgf_is_given_above_one_where_it_converges():
    assert wait(d(2), 1).pgf(Fraction(3, 2)) == 3


@pytest.mark.parametrize(
    ("scale", "question", "expected"),
    [
        (10**9, lambda variable: variable.var(), 35 / 12 * 1e18),
        (10**9, lambda variable: variable.std(), (35 / 12) ** 0.5 * 1e9),
        (10**6, lambda variable: variable.moment(4), 2275 / 6 * 1e24),
        (-(10**12), lambda variable: variable.var(), 35 / 12 * 1e24),
    ],
    ids=["var", "std", "moment", "negative"],
)
def test_scipy_moments_of_large_outcomes(scale, question, expected):
    pytest.importorskip("scipy")
    assert question((d(6) * scale).to_scipy()) == pytest.approx(expected)


# What the manual promises.


@pytest.mark.parametrize(
    ("question", "places"),
    [
        (lambda left: left.drop(lowest=1), slice(1, None)),
        (lambda left: left.drop(highest=1), slice(-1)),
        (lambda left: left.drop(lowest=1, highest=1), slice(1, -1)),
        (lambda left: left.keep(slice(2)), slice(2)),
    ],
    ids=["lowest", "highest", "both", "keep"],
)
def test_survivors_of_cancel_can_be_dropped(question, places):
    rolls = itertools.product(range(1, 7), repeat=5)
    totals = Counter(sum(sorted((Counter(roll[:3]) - Counter(roll[3:])).elements())[places]) for roll in rolls)
    assert question(Pool(d(6), 3).cancel(Pool(d(6), 2))) == Die(totals)


@pytest.mark.parametrize(
    ("cells", "paths"), [({"obstacles": [[1, 1]]}, 2), ({"through": [[1, 1]]}, 4), ({"obstacles": [[0, 1], [1, 1]]}, 1)]
)
def test_grid_paths_takes_arrays_of_cells(cells, paths):
    assert counting.grid_paths(3, 3, **{name: numpy.array(value) for name, value in cells.items()}) == paths


@pytest.mark.parametrize(
    "build",
    [
        lambda: counting.compositions(sizes=[1, 2]),
        lambda: counting.partitions(sizes=[1, 2, 5]),
        lambda: counting.tilings(3),
        lambda: counting.knight_dialer(),
    ],
    ids=["compositions", "partitions", "tilings", "knight"],
)
def test_a_family_can_be_pickled(build):
    family = build()
    unused = pickle.loads(pickle.dumps(family))
    answers = family.terms(9), family.recurrence()
    for copy in (unused, pickle.loads(pickle.dumps(family))):
        assert (copy.terms(9), copy.recurrence()) == answers


# Large work is answered or raises TooLarge.


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (lambda: parse("d6!*10^20+d6").pmf(7), 0),
        (lambda: (d(6).explode() * 10**20 + d(6)).cdf(10**20 + 3), Fraction(1, 12)),
        (lambda: (wait(d(2), 1) * 10**30 + d(2).explode()).pmf(10**30 + 1), Fraction(1, 4)),
    ],
    ids=["pmf", "cdf", "two unbounded"],
)
def test_widely_spaced_unbounded_dice(question, answer):
    assert unless_refused(question, TooLarge) in ([], [answer])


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


@pytest.mark.parametrize(
    ("build", "end", "first"),
    [
        (lambda: d(6).explode(), 20000, Fraction(1, 6) / (1 - Fraction(5, 6**3334))),
        (lambda: d(20).explode(), 20001, Fraction(1, 20) / (1 - Fraction(1, 20**1000))),
        (lambda: wait(d(2), 1), 20000, HALF / (1 - HALF**19999)),
    ],
    ids=["d6", "d20", "wait"],
)
def test_a_long_condition_fits_the_default_limits(build, end, first):
    assert build().given(range(1, end)).pmf(1) == first


def test_a_long_condition_still_obeys_the_limits():
    with pytest.raises(TooLarge), limits(gigabytes=0.001):
        d(6).explode().given(range(1, 20000)).counts()


@pytest.mark.parametrize(("weight", "dice", "total"), [(sympy.sqrt(2), 200, 117), (sympy.GoldenRatio, 300, 114)])
def test_the_float_of_an_irrational_chance_is_right(weight, dice, total):
    chance = (dice @ Die({0: 1, 1: weight})).pmf(total)
    near = sympy.binomial(dice, total) * weight.evalf(30) ** total / (1 + weight.evalf(30)) ** dice
    assert (float(chance), float(1 - 100 * chance)) == pytest.approx((float(near), float(1 - 100 * near)), rel=1e-12)


def test_irrational_chances_of_any_length_add_up_to_one():
    assert sympy.expand(sum((120 @ Die({0: 1, 1: sympy.sqrt(2)})).probabilities().values())) == 1


@pytest.mark.parametrize("function", [1 / (1 - 2 * x), x / (1 - 5 * x), 1 / (1 - x), 1 / (1 - x - x**2)])
def test_a_series_that_diverges_is_no_die(function):
    with pytest.raises(SymdiceError, match="does not converge"):
        Die.from_gf(function, x)


def test_the_slowest_of_several_fights():
    attack = d(20).map(lambda roll: 2 @ d(8) + 3 if roll == 20 else d(8) + 3 if roll >= 10 else 0)
    rounds = Chain(100, lambda left: left - attack if left > 0 else None).duration()
    assert float(Pool(rounds, 4).highest().mean()) == pytest.approx(sum(1 - rounds.cdf(t) ** 4.0 for t in range(200)))


def test_transcendental_weights():
    benford = Die({digit: sympy.log(1 + sympy.Rational(1, digit), 10) for digit in range(1, 10)})
    near = Die({digit: round(float(chance) * 10**15) for digit, chance in benford.probabilities().items()})
    assert float((10 @ benford).cdf(30, digits=10)) == pytest.approx(float((10 @ near).cdf(30)), rel=1e-10)
    assert (500 @ Die({0: 1 - 1 / sympy.pi, 1: 1 / sympy.pi})).median() == 159
    with pytest.raises(TooLarge):
        collect(benford).mean()


def test_formulas_in_chances_and_their_complement_are_short():
    assert len(str((100 @ Die({1: p, 2: sympy.Symbol("q"), 3: 1 - p - sympy.Symbol("q")})).pmf(200))) < 4000
    ruin = Chain(5, lambda fortune: fortune + Die({1: p, -1: 1 - p}) if 0 < fortune < 10 else None)
    assert ruin.final().pmf(10) == p**5 / (p**5 + (1 - p) ** 5)


def test_a_die_is_rounded_as_its_outcomes_are():
    third = d(7) / 3 - 1
    assert (math.floor(third), math.ceil(third), round(third)) == tuple(map(third.map, (math.floor, math.ceil, round)))


def test_a_marker_of_icepool_is_no_outcome():
    reroll = type("RerollType", (), {"__module__": "icepool.typing"})()
    with pytest.raises(TypeError, match="icepool's"):
        d(6).map(lambda roll: roll if roll > 3 else reroll)
