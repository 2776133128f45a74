"""A formula holds at the edges: at a zero weight, a total between outcomes, or two faces that coincide."""

from fractions import Fraction

import pytest
import sympy
from sympy.abc import k, m, n, p, x

from symdice import Chain, Die, P, Pool, SymdiceError, TooLarge, collect, d, race, wait
from tests.helpers import assert_at, coin, unless_refused

HALF = Fraction(1, 2)
positive = sympy.Symbol("n", integer=True, positive=True)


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


def test_formulas_in_chances_and_their_complement_are_short():
    assert len(str((100 @ Die({1: p, 2: sympy.Symbol("q"), 3: 1 - p - sympy.Symbol("q")})).pmf(200))) < 4000
    ruin = Chain(5, lambda fortune: fortune + Die({1: p, -1: 1 - p}) if 0 < fortune < 10 else None)
    assert ruin.final().pmf(10) == p**5 / (p**5 + (1 - p) ** 5)


def test_a_formula_with_a_vast_number_in_it_is_refused():
    with pytest.raises(TooLarge, match="symbol"):
        (10**9 @ d(6)).pmf(k)
