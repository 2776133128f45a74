"""Conditions, means of formulas, digits at any size, reading generating functions, and vectors."""

import itertools
import math
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st
from sympy.abc import k, m, n, p, q, x, z

from symdice import Die, Pool, SymdiceError, TooLarge, collect, counting, d, limits, wait
from symdice.algebra import balls
from symdice.algebra.coefficients import enclosures
from symdice.algebra.polynomials.univariate import polynomial
from symdice.algebra.rational import poles
from symdice.algebra.rational.power_series import PowerSeries
from symdice.engine import law_of

HALF = Fraction(1, 2)


def coin(chance):
    return Die({1: chance, 0: 1 - chance})


UNBOUNDED = [
    wait(d(3), 1),
    wait(d(2), [1, 1]),
    wait(d(2), [1, 2]),
    d(2).explode(),
    d(3).explode() / 2 - 3,
    5 - d(4).explode(),
    d(2).explode() - d(3).explode(),
    collect(d(3)),
    Die([2 * wait(d(2), 1), 2 * wait(d(3), [1]) + 1]),
]
unbounded = st.sampled_from(UNBOUNDED)
ends = st.none() | st.integers(-12, 24).map(lambda i: Fraction(i, 2))


@given(
    unbounded | st.sampled_from([d(9), 2 @ d(4) - 5]),
    ends,
    ends,
    st.sampled_from([None, 2, 3, 7, HALF * 3]),
    st.integers(-3, 3),
)
def test_given_keeps_the_chosen_outcomes_in_proportion(die, low, high, mod, remainder):
    chances = die.probabilities(-250, 250)
    kept = {
        t: c
        for t, c in chances.items()
        if (low is None or low <= t) and (high is None or t <= high) and (not mod or (t - remainder) % mod == 0)
    }
    options = {"low": -math.inf if low is None else low, "high": high, "mod": mod, "remainder": mod and remainder}
    if not kept:
        with pytest.raises(SymdiceError, match="impossible"):
            die.given(**options)
        return
    found = die.given(**options).probabilities(-250, 250)
    assert found.keys() == kept.keys() and len({found[t] / kept[t] for t in kept}) == 1
    assert 0 <= 1 - sum(found.values()) < 1e-15


def test_given():
    six = wait(d(6), 6)
    assert six.given(mod=2, remainder=0).mean() == Fraction(72, 11) and six.given(low=5000) == six + 4999
    assert six.given(lambda t: t != 2, high=3) == six.given([1, 3])
    assert d(10**12).given(low=5, mod=10, remainder=3).support() == (13, 10**12 - 7)
    assert d(m).given(low=2, mod=3, remainder=1).subs(m=11) == Die([4, 7, 10])
    odd = pickle.loads(pickle.dumps(wait(coin(p), [1, 1]).given(low=4, mod=2, remainder=1)))
    plain = wait(d(2), [1, 1]).given(low=4, mod=2, remainder=1)
    assert odd.subs(p=HALF) == plain and odd.mean().subs(p, HALF) == plain.mean()
    for options in ({}, {"mod": 2}, {"low": "a"}, {"mod": 0, "remainder": 0}, {"low": k, "high": k - 1}):
        with pytest.raises((TypeError, SymdiceError)):
            six.given(**options)


FORMULAS = [
    k**3 - k,
    k * sympy.Rational(9, 10) ** k + sympy.Rational(21, 20) ** k,
    1 / (k + 4) ** 2 + k**2 / (3 * k + 20),
    1 / (4 * k + 1),
    sympy.Rational(9, 10) ** k / (k + 4),
    abs(k - 3) + sympy.Min(k**2, 30),
]


@pytest.mark.parametrize(("place", "formula"), list(itertools.product(range(len(UNBOUNDED)), FORMULAS))[::5], ids=str)
def test_expect_is_the_sum_over_the_outcomes(place, formula):
    die, function = UNBOUNDED[place], sympy.lambdify(k, formula, "math")
    if formula.has(1 / (k + 4) ** 2, 1 / (k + 4)) and die.pmf(-4):
        with pytest.raises(SymdiceError, match="no value at -4"):
            die.expect(formula, k)
        return
    found = die.expect(formula, k)
    expected = sum(function(float(t)) * float(c) for t, c in die.probabilities(-300, 300).items())
    assert not found.has(sympy.Sum) and complex(found.n(20)) == pytest.approx(expected, rel=1e-10)


def test_expect_where_it_diverges_or_nearly():
    head = wait(d(2), 1)
    means = [head.expect(f, k) for f in (2**k, 2**k / k, 2**k - 3**k, 2**k / k**2, 2**k / (k * k + k), 1 / 2**k)]
    assert means == [sympy.oo, sympy.oo, -sympy.oo, sympy.pi**2 / 6, 1, sympy.Rational(1, 3)]
    assert wait(d(6), 6).expect(1 / k, k) == sympy.log(6) / 5
    assert d(2).explode().expect((-2) ** k, k) == -sympy.oo  # every outcome is odd
    many = 300 @ d(3).explode()
    assert (n @ d(3).explode()).expect(2**k, k) == many.expect(2**k, k) == sympy.oo
    for base in (HALF, Fraction(11, 10)):
        assert many.expect(base**k, k) == d(3).explode().expect(base**k, k) ** 300
    with pytest.raises(SymdiceError, match="no mean"):
        head.expect((-2) ** k, k)
    assert head.expect(1 / sympy.factorial(k), k).n() == pytest.approx(math.exp(0.5) - 1)
    with pytest.raises(SymdiceError, match="formula"):
        head.expect(abs)


@pytest.mark.parametrize(
    "build",
    [
        lambda p, q: wait(coin(p), 1) + wait(coin(q), 1),
        lambda p, q: Die({wait(coin(q), 1): p, 1: 1 - p}),
        lambda p, q: wait(coin(p), [1, 1]),
    ],
)
@pytest.mark.parametrize("formula", [2**k, k * z**k, 1 / k], ids=str)
def test_expect_commutes_with_substitution(build, formula):
    general = build(p, q).expect(formula, k)
    for a, b, c in [
        (HALF, HALF, 2),
        (1, HALF, 3),
        (Fraction(9, 10), 1, -HALF),
        (0, HALF, 3),
        (Fraction(9, 10), HALF, 1),
    ]:
        try:
            expected = build(a, b).expect(formula.subs(z, c), k)
        except SymdiceError:
            continue
        if not general.has(sympy.Sum):
            found = general.subs({p: a, q: b, z: c})
            assert found == expected or abs((found - expected).n(30)) < 1e-25


@pytest.mark.parametrize("formula", [k * 2**k, (k**2 + 1) / (k + 1), 1 / (k**2 + 1), z**k], ids=str)
def test_expect_of_finite_dice(formula):
    for general, values in ((d(m), {m: 5}), (n @ d(3), {n: 2}), (101 @ d(3), {})):
        expected = sum(formula.subs({k: t, z: 3}) * c for t, c in general.subs(values).probabilities().items())
        assert general.expect(formula, k).subs({**values, z: 3}).doit() == expected
    assert d(4).expect(lambda roll: Fraction(1, roll)) == Fraction(25, 48)


def holds(ball, exact, bits):
    with balls.precision(4 * bits):
        value = balls.quotient(exact.numerator, exact.denominator)
        return balls.may_be_zero(ball - value) and abs(balls.middle(ball) - exact) <= exact / 2 ** (bits - 1)


@given(unbounded, st.sampled_from([1, 2, 30]), st.integers(-150, 400), st.sampled_from([-1, 0, 1]))
def test_both_kinds_of_ball_hold_the_exact_chance(die, count, place, side):
    function = law_of(die).function().function
    power = function**count
    below = power.up_to(place)
    exact = balls.middle(power.coefficient(place) if not side else below if side < 0 else 1 - below)
    if 0 < exact < 1:
        assert holds(enclosures.by_halving(power, place, side, 60), exact, 60)
        if count > 2:
            assert holds(enclosures.by_contour([(function, count)], place, side, 60), exact, 60)


@given(unbounded, st.sampled_from([1, 60]), st.integers(-100, 600), st.sampled_from(["==", "<=", ">"]))
def test_the_ball_of_a_law(die, count, total, how):
    die = count @ die + d(3) * 2
    exact = {"==": die.pmf, "<=": die.cdf, ">": die.sf}[how](total)
    try:
        assert holds(law_of(die).enclosure("==" if how == "==" else "<=", total, 50, opposite=how == ">"), exact, 50)
    except balls.Imprecise:
        assert exact == 0


@given(st.sampled_from([d(2), d(40), 2 @ d(4)]), st.integers(40, 400), st.sampled_from(["==", "<=", ">"]))
def test_the_ball_of_a_collection(source, rolls, how):
    die = collect(source)
    exact = {"==": die.pmf, "<=": die.cdf, ">": die.sf}[how](rolls)
    assert holds(law_of(die).enclosure("==" if how == "==" else "<=", rolls, 50, opposite=how == ">"), exact, 50)


def test_digits_and_quantiles_at_any_size():
    assert str(collect(d(1000)).sf(10**12, digits=10)) == "9.600828093e-434511772"  # 1000 · 0.999^(10^12)
    with pytest.raises(TooLarge):
        (10**10 @ d(6).explode()).pgf()
    six, far = wait(d(6), 6), 10**15
    logarithm = sympy.log(sympy.Rational(5, 6))
    assert abs(sympy.Float(six.sf(far, digits=30), 40) / sympy.exp((far * logarithm).n(70)) - 1) < 1e-29
    rare = wait(coin(Fraction(1, 10**12)), 1)
    assert rare.median() == sympy.ceiling((sympy.log(2) / -sympy.log(1 - sympy.Rational(1, 10**12))).n(40))
    many, total = 10**6, 6 * 10**6 + 321
    logs = math.lgamma(total) - math.lgamma(many) - math.lgamma(total - many + 1)
    expected = math.exp(logs - many * math.log(6) + (total - many) * math.log(5 / 6))
    assert float((many @ six).pmf(total, digits=15)) == pytest.approx(expected, rel=1e-6)
    heads = many @ wait(d(2), 1)  # at most 2n − 1 tosses for n heads has a chance of exactly 1/2
    assert heads.ppf(HALF + Fraction(1, 10**30)) == 2 * many and heads.ppf(HALF - Fraction(1, 10**30)) == 2 * many - 1
    with pytest.raises(TooLarge):
        (10**12 @ wait(d(2), 1)).median()
    assert (300 @ wait(d(2), 1)).median() == 599 and wait(d(2), 1).ppf(1 - HALF**5000) == 5000
    slower = UNBOUNDED[-1] // 1  # its even outcomes are far less likely than its odd ones
    assert sympy.Float(slower.pmf(2 * far, digits=20), 30) / sympy.Float(2, 30) ** (-far - 1) == pytest.approx(1)
    assert d(6).explode().pmf(6 * far, digits=5) == 0
    assert float(Die([-1, 0, 1]).explode(on=[-1, 1]).pmf(0, digits=20)) == pytest.approx(5**-0.5)
    with limits(seconds=0.001), pytest.raises(TooLarge):
        heads.cdf(2 * many, digits=5000)


LETTERED = [
    n @ d(m),
    d(m).explode(),
    d(m) @ d(2),
    n @ wait(coin(p), [1, 0, 1]),
    wait(coin(p), [1, 1]).given(low=4),
    Die({n @ d(2): p, -d(m): 1 - p}),
    d(m).reroll(1, times=1),
]


@pytest.mark.parametrize("closed", [False, True])
def test_from_gf_reads_what_pgf_writes(closed):
    values = {n: 2, m: 3, p: Fraction(2, 5)}
    for die in [*UNBOUNDED, collect(d(12)), Pool(d(3).explode(), 3).highest(2), Die([-1, 0, 1]).explode(on=[-1, 1])]:
        assert Die.from_gf(die.pgf(x, closed=closed)) == die
    for die in LETTERED:
        assert pickle.loads(pickle.dumps(Die.from_gf(die.pgf(x, closed=closed), x))).subs(values) == die.subs(values)
    large = 10**4 @ wait(d(2), [1, 2, 1]) + 500 @ d(7)
    assert Die.from_gf(large.pgf(x, closed=closed)).cumulant(3) == large.cumulant(3)


@given(st.lists(st.integers(-2, 6), min_size=1, max_size=4), st.lists(st.integers(-3, 2), min_size=1, max_size=4))
@example([3, 1], [0, -1])
@example([1, 0, 1], [-2, 1])
def test_a_proof_of_no_negative_term_agrees_with_the_first_terms(top, bottom):
    series = PowerSeries(polynomial(top), polynomial([1, *bottom])).reduced()
    assert poles.is_nonnegative(series) == all(c >= 0 for c in series.first(400))


def test_from_gf_finds_a_late_negative_term():
    slow, fast = 1 / (1 - x * sympy.Rational(51, 100)), 1 / (1 - x / 2)
    swinging = 1 / (1 - x * sympy.Rational(3, 5) + x**2 / 4)  # as large as `fast`, at an irrational angle
    assert Die.from_gf(sympy.cancel(slow - fast)).pmf(0) == 0
    for function in (
        1000 * fast - slow,
        1000 / (1 - x / 3) + fast.subs(x, -x),
        slow + 20 * swinging * x**30 + 9**9 * x,
    ):
        with pytest.raises(SymdiceError, match="negative"):
            Die.from_gf(sympy.cancel(function))
    with pytest.raises(SymdiceError, match="negative"):
        Die.from_gf((1 - p * x) / (2 - x), x).subs(p=Fraction(3, 4))


def test_vectors():
    die = Die({(1, 0, 2): 2, (0, 1, 5): 1, (3, 1, -1): 4})
    chances = (3 @ die).probabilities()
    means = tuple(sum(v[i] * c for v, c in chances.items()) for i in range(3))
    assert (3 @ die).mean() == means and Die({(1, z): p, (0, 0): 1 - p}).mean() == (p, p * z)
    for i, j in itertools.product(range(3), repeat=2):
        expected = sum(v[i] * v[j] * c for v, c in chances.items()) - means[i] * means[j]
        assert (3 * 10**9 @ die).cov(i, j) == expected * 10**9 and (n @ die).cov(i, j).subs(n, 3) == expected
    with pytest.raises(SymdiceError, match="component 3"):
        die.cov(0, 3)
    with pytest.raises(TypeError, match="tuples"):
        d(6).cov(0, 1)


@given(
    st.integers(0, 14),
    st.none() | st.integers(0, 5),
    st.none() | st.integers(0, 9),
    st.none() | st.lists(st.integers(1, 6), max_size=7),
)
def test_partitions_into_different_parts(total, parts, largest, sizes):
    pieces = [size for size in (range(1, total + 1) if sizes is None else sizes) if largest is None or size <= largest]
    chosen = (c for r in range(8) if parts in (None, r) for c in itertools.combinations(pieces, r))
    expected = sum(sum(c) == total for c in chosen)
    assert counting.partitions(total, parts, sizes, largest, distinct=True) == expected
    assert counting.partitions(total, parts, sizes, largest, mod=2, distinct=True) == expected % 2
    if (parts, largest, sizes) != (None, None, None):
        assert counting.partitions(None, parts, sizes, largest, distinct=True)(total) == expected
