import math
import operator
import pickle
import subprocess
import sys
import tracemalloc
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symdice import Die, P, SymdiceError, TooLarge, d, joint, limits, oracle, ways
from symdice.display import decimal
from symdice.laws.sums import Sum
from tests.strategies import any_die, chances, fair, mean, natural, small

terms = st.lists(st.tuples(any_die, st.integers(0, 4), st.sampled_from([1, 1, -1, 2, Fraction(1, 2)])), max_size=3)


def lazy(weights):
    return d(len(weights)) if weights == dict.fromkeys(range(1, len(weights) + 1), 1) else Die(weights)


def both(parts):
    die = sum((scale * (n @ lazy(weights)) for weights, n, scale in parts), d(2))
    plain = [{face * scale: w for face, w in weights.items()} for weights, n, scale in parts for _ in range(n)]
    return die, oracle.sum_counts([[1, 2], *plain])


@pytest.mark.parametrize(
    ("faces", "dice", "total", "count"),
    [(4, 2, 1, 0), (2, 2, 3, 2), (6, 3, 8, 21), (4, 2, 5, 4), (4, 3, 5, 6), (6, 0, 0, 1), (6, 0, 1, 0), (1, 9, 9, 1)],
)
def test_known_counts(faces, dice, total, count):
    assert ways(dice, faces, total) == oracle.ways(dice, faces, total) == count


@given(st.integers(0, 30), st.integers(1, 12), st.integers(-3, 200), st.none() | st.integers(1, 10**20))
def test_ways(dice, faces, total, mod):
    assert ways(dice, faces, total, mod) == oracle.ways(dice, faces, total, mod)


@given(st.integers(0, 4), st.integers(1, 6))
def test_the_oracles_agree(dice, faces):
    listed = oracle.enumerate_rolls([range(1, faces + 1)] * dice)
    assert oracle.table(dice, faces) == oracle.window_table(dice, faces)
    assert {s: c for s, c in enumerate(oracle.table(dice, faces)) if c} == listed
    assert oracle.sum_counts([range(1, faces + 1)] * dice) == listed


def test_extreme_totals():
    n = 10**12
    assert [ways(n, 6, s) for s in (n - 1, n, n + 1, 6 * n - 2, 6 * n + 1)] == [0, 1, n, n * (n + 1) // 2, 0]
    assert ways(3, n, n) == math.comb(n - 1, 2)
    assert ((n @ d(6)).pmf(5), (n @ d(6)).cdf(6 * n), P(n @ d(6) >= n)) == (0, 1, 1)


@pytest.mark.parametrize("mod", [2, 720, 10**9 + 7, 10**30])
def test_large_remainders(mod):
    assert ways(30_000, 6, 100_001, mod) == ways(30_000, 6, 100_001) % mod


def test_astronomical_remainder():
    assert ways(7**20, 6, 7**20 * 3, mod=7) == 1  # f(x)^p = f(x^p) modulo p


@given(terms)
def test_tables_and_statistics(parts):
    die, counts = both(parts)
    assert die.support() == (min(counts), max(counts))
    assert [die.moment(k) for k in range(5)] == [mean(counts, k) for k in range(5)]
    assert die.modes() == tuple(x for x, c in counts.items() if c == max(counts.values()))
    assert die == Die(counts) and hash(die) == hash(Die(counts))
    assert pickle.loads(pickle.dumps(die)).counts() == counts
    assert list(die.counts().items()) == list(counts.items())
    assert eval(repr(die)) == die


@given(terms, st.data())
def test_single_questions(parts, data):
    counts = both(parts)[1]
    x = data.draw(st.sampled_from(list(counts))) + data.draw(st.sampled_from([0, 0, 1, Fraction(1, 3)]))
    probabilities = chances(counts)
    at_most = sum(p for y, p in probabilities.items() if y <= x)
    for tabulated in (False, True):
        die = both(parts)[0]
        if isinstance(die._law, Sum):
            die._law.unexpanded()._prefers_listing = lambda single, answer=tabulated: answer
        assert (die.pmf(x), die.cdf(x), die.sf(x)) == (probabilities.get(x, 0), at_most, 1 - at_most)
        assert P(die < x) == at_most - probabilities.get(x, 0)
        assert die.ppf(at_most) == max(y for y in counts if y <= x)


@pytest.mark.parametrize("die", [3001 @ d(6), 3000 @ Die([0, 1, 1, 4]), 2 @ d(10**5)])
def test_quantiles_without_the_table(die):
    levels = [Fraction(1, 2), Fraction(1, 10**30), Fraction(99, 100), die.cdf(die.mean() - 40)]
    with limits(gigabytes=0.001):
        found = [(die + 0).ppf(q) for q in levels]
    assert found == [Die(die.counts()).ppf(q) for q in levels]


@given(st.lists(fair, min_size=2, max_size=4))
def test_modes_of_fair_dice(dice):
    assert sum(map(lazy, dice)).modes() == Die(oracle.sum_counts(dice)).modes()


OPERATIONS = [operator.add, operator.sub, operator.mul, operator.lt, operator.le, operator.gt, operator.ge]


@given(any_die, any_die, st.sampled_from(OPERATIONS))
def test_operators(a, b, operation):
    assert operation(lazy(a), lazy(b)).counts() == oracle.enumerate_rolls([a, b], lambda roll: operation(*roll))
    assert operation(3, lazy(b)).counts() == oracle.enumerate_rolls([b], lambda roll: operation(3, *roll))


@given(small, fair, st.sampled_from([operator.truediv, operator.floordiv, operator.mod]))
def test_division(a, b, operation):
    expected = oracle.enumerate_rolls([a, b], lambda roll: operation(Fraction(roll[0]), roll[1]))
    assert operation(lazy(a), lazy(b)).counts() == expected


@given(small, st.integers(1, 40), st.integers(1, 7))
def test_remainder_of_a_sum(a, n, modulus):
    expected = oracle.enumerate_rolls([oracle.sum_counts([a] * n)], lambda roll: (3 * roll[0] + 1) % modulus)
    assert ((3 * (n @ lazy(a)) + 1) % modulus).counts() == expected


@given(natural, any_die)
def test_a_random_number_of_dice(number, face):
    expected = Counter()
    for n, p in chances(number).items():
        expected.update({x: p * q for x, q in chances(oracle.sum_counts([face] * n)).items()})
    for die in (lazy(number) @ lazy(face), lazy(number).map(lambda n: n @ lazy(face))):
        assert [die.moment(k) for k in range(4)] == [mean(expected, k) for k in range(4)]
        assert die.support() == (min(expected), max(expected))
        assert die.probabilities() == expected
    assert (lazy(number) @ lazy(face)).counts() == die.counts()


def test_counts():
    assert (Die([1, 1, 2, 2]) + d(2)).counts() == {2: 2, 3: 4, 4: 2}
    assert Die({1: Fraction(2, 3), 2: Fraction(4, 3)}).counts() == {1: 2, 2: 4}
    assert Die([d(2), 5]).counts() == {1: 1, 2: 1, 5: 2}
    assert (2 @ d(6) >= 7).counts() == {False: 15, True: 21}
    assert (0 * d(6)).counts() == {0: 6}


def test_outcomes_of_any_kind():
    mixed = Die([1, "a", None, (1, 2), "a"])
    assert (mixed.pmf("a"), P(mixed.eq(None)), mixed.modes()) == (Fraction(2, 5), Fraction(1, 5), ("a",))
    assert mixed == Die({None: 2, "a": 4, (1, 2): 2, 1: 2}) != d(6)
    assert (2 @ Die(["H", "T"])).faces() == ("HH", "HT", "TH", "TT")
    assert d(6).pmf("a") == 0
    for question in (mixed.mean, mixed.median, lambda: mixed.cdf(1), lambda: mixed + 1, lambda: d(6) > "a"):
        with pytest.raises(TypeError):
            question()


def test_numbers_of_any_kind():
    three = numpy.int64(3)
    assert three @ d(three) + three == sympy.Integer(3) @ d(sympy.Integer(3)) + 3 == 3 @ d(3) + 3
    assert (three - d(3), sympy.Integer(3) * d(3)) == (3 - d(3), 3 * d(3))
    assert P(three > d(6)) == P(sympy.Integer(3) > d(6)) == Fraction(1, 3)
    assert Die([0.1, 1 - 0.7, numpy.float32(0.1), Decimal("2.0")]).counts() == {
        Fraction(1, 10): 2,
        Fraction(3, 10): 1,
        2: 1,
    }
    assert d(6).map(lambda roll: roll / 2) == d(6) / 2
    assert (d(6).cdf(math.inf), d(6).sf(-math.inf), P(d(6) < math.inf)) == (1, 1, 1)
    assert {type(x) for pair in (50 @ Die([1, 2, 2])).counts().items() for x in pair} == {int}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: d(6) == 7, r"\.eq\(7\)"),
        (lambda: d(6) != 7, r"\.ne\(7\)"),
        (lambda: P(True), "event"),
        (lambda: P(d(6)), "not an event"),
        (lambda: 3 < d(6) < 9, "between"),
        (lambda: (d(6) > 2) & (d(6) < 5), "afresh"),
        (lambda: d(6).given(d(6) > 2), "lambda"),
        (lambda: d(6) @ 3, "before"),
        (lambda: Die(6), r"d\(6\)"),
        (lambda: Die("3d6"), "parse"),
        (lambda: Die([[1]]), "hashable"),
        (lambda: ways("3", 6, 8), "number of dice"),
    ],
)
def test_wrong_spellings(mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: d(0), "at least 1"),
        (lambda: d(2.5), "whole"),
        (lambda: Die([]), "at least one outcome"),
        (lambda: Die({1: -1, 2: 3}), "negative"),
        (lambda: Die({1: 0}), "positive"),
        (lambda: Die({1: 1 / 3}), r"Fraction\(1, 3\)"),
        (lambda: Die([math.nan]), "finite"),
        (lambda: d(6).given(lambda roll: roll > 6), "impossible"),
        (lambda: d(6) / (d(2) - 1), "zero"),
        (lambda: -2 @ d(6), "negative"),
        (lambda: (d(6) - 2) @ d(6), "at least 0"),
        (lambda: d(6).ppf(2), "between"),
        (lambda: d(6).clip(4, 2), "exceed"),
        (lambda: ways(3, 6, 8, mod=0), "mod"),
    ],
)
def test_bad_input(mistake, message):
    with pytest.raises(SymdiceError, match=message):
        mistake()


@pytest.mark.parametrize(
    ("work", "advice"),
    [
        (lambda: ways(10**9, 6, 3 * 10**9), "mod="),
        (lambda: (10**9 @ d(6)).pmf(3 * 10**9), "digits="),
        (lambda: (10**400 @ d(6)).counts(), "limits"),
        (lambda: (10**5 @ Die([1, 2, 2])).map(abs) + (10**6 @ Die([1, 2, 2])).map(abs), "limits"),
        (lambda: d(10**12).counts(), "limits"),
        (lambda: (d(10**4) @ d(100)).counts(), "limits"),
        (lambda: joint(*[d(6)] * 30), "Pool"),
        (lambda: (d(10**5) * d(10**5)).counts(), "limits"),
        (lambda: (30 @ d(6)).faces(), "counts"),
    ],
)
def test_refusals(work, advice):
    with limits(gigabytes=0.5), pytest.raises(TooLarge, match=advice):
        work()


def test_huge_dice_stay_unexpanded():
    n = 10**9
    assert ((n @ d(6)).mean(), (n @ d(6)).var(), (n @ d(6)).modes()) == (
        n * 7 // 2,
        Fraction(35 * n, 12),
        (n * 7 // 2,),
    )
    sicherman = Die([1, 2, 2, 3, 3, 4]) + Die([1, 3, 4, 5, 6, 8])
    assert len({n @ sicherman, 2 * n @ d(6), n @ d(6) + n @ (7 - d(6))}) == 1
    assert n @ Die([0, 4, 5]) != n @ Die([1, 2, 6])  # the same mean and variance
    assert d(n) @ d(n) == d(n) @ d(n)
    assert d(10**12) == Die(range(1, 10**12 + 1)) == 10**6 * (d(10**6) - 1) + d(10**6)
    assert len(repr(10**5000 @ d(6))) < 80 and len(repr((300 @ d(6)).map(abs))) < 200


def test_one_probability_stores_no_table():
    tracemalloc.start()
    chance = (2000 @ d(6) + 1000 @ d(8)).cdf(11_400)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6
    assert chance == Die((2000 @ d(6) + 1000 @ d(8)).counts()).cdf(11_400)


def test_long_answers_print():
    count, chance = ways(6000, 6, 21_000), (6000 @ d(6)).pmf(21_000)
    assert int(Decimal(f"{count}")) == count and len(f"{count:,}") > 6000
    assert f"{chance}" == str(chance) == repr(chance)[9:-1].replace(", ", "/")
    assert pickle.loads(pickle.dumps(chance)) == chance
    assert type(ways(3, 6, 8)) is int and type(d(6).pmf(1)) is Fraction


@pytest.mark.parametrize(
    "die",
    [
        4000 @ d(6),
        3000 @ Die([0, 1, 100]),
        4000 @ Die([2, 8, 8, 17]),
        3000 @ Die([0, 10]) + d(2),
        900 @ d(20) - 2000 @ d(3),
    ],
)
def test_digits(die):
    (low, high), middle = die.support(), int(die.mean())
    for x in (low - 1, low, low + 1, low + 6, (low + middle) // 2, middle, middle + 3, middle + 500, high - 1, high):
        for question in ("pmf", "cdf", "sf"):
            value = getattr(die + 0, question)(x, digits=20)
            assert Decimal(str(value)) == Decimal(decimal(getattr(die + 0, question)(x), 20))


def test_digits_beyond_exact_sizes():
    n = 10**12
    assert str((10**4 @ Die([0, 1, 100])).pmf(336667, digits=4)) == "8.187e-5"
    assert (n @ Die([0, 2, 3])).pmf(1, digits=5) == (n @ Die([0, 10]) + d(2)).pmf(5 * n + 5, digits=5) == 0
    with mpmath.workdps(60):
        coin = mpmath.binomial(n, n // 2 + 10**7) / mpmath.mpf(2) ** n
        assert str((n @ d(2)).pmf(3 * n // 2 + 10**7, digits=30)) == mpmath.nstr(coin, 30)
    assert str(((n + 1) @ d(6)).cdf(7 * n // 2 + 3, digits=30)) == "0.5"


def test_digits_of_very_uneven_dice():
    n, heavy = 10**12, 10**200
    with mpmath.workdps(260):
        ones = mpmath.mpf(heavy) / (heavy + 1)
        expected = mpmath.binomial(n, 3) * ones ** (n - 3) / mpmath.mpf(heavy + 1) ** 3
        assert str((n @ Die({0: 1, 1: heavy})).pmf(n - 3, digits=15)) == mpmath.nstr(expected, 15)
        expected = mpmath.binomial(n, 50) / mpmath.mpf(3) ** n
        assert str((n @ Die([0, 1, n])).pmf(50, digits=15)) == mpmath.nstr(expected, 15)
        expected = mpmath.binomial(10**7, 10**6) / mpmath.mpf(10**9) ** 10**6
        assert str((10**6 @ d(10**9)).cdf(10**7, digits=20)) == mpmath.nstr(expected, 20)


def test_digits_keep_their_own_precision():
    third = d(3).pmf(1, digits=40)
    assert isinstance(third, mpmath.mpf) and mpmath.mp.dps == 15
    assert str(2 * third) == "0." + "6" * 39 + "7"
    assert str(pickle.loads(pickle.dumps(third))) == "0." + "3" * 40


def test_generating_functions():
    x = sympy.Symbol("x")
    die = 2 @ Die({-1: 1, Fraction(1, 2): 3}) + d(3)
    assert Die.from_gf(die.gf(x), x).counts() == die.counts()
    assert Die.from_gf(die.pgf(x)) == die
    assert Die.from_gf(d(6).gf(x, closed=True)) == d(6)
    assert Die.from_gf((x + x**2) ** 10**9).mean() == Fraction(3 * 10**9, 2)
    assert (d(2) @ d(2)).pgf(2) == 6
    with pytest.raises(SymdiceError, match="negative coefficient"):
        Die.from_gf(1 - x)
    with pytest.raises(TypeError):
        Die.from_gf("x + 1")


def test_entropy():
    assert Die([1, 1, 2, 3]).entropy(2) == Fraction(3, 2)
    assert float((2 @ d(6)).entropy()) == pytest.approx(
        -sum(p * math.log(p) for p in (2 @ d(6)).probabilities().values())
    )


@pytest.mark.parametrize("die", [Die({0: 1, 1: 10, 5: 3}), d(3) @ d(3), Die([2 @ d(2), 0]), 2 @ d(3) - d(2)])
def test_samples_follow_the_weights(die):
    seen = Counter(die.sample(5000, seed=1))
    assert set(seen) == set(die.counts())
    assert all(abs(seen[x] - 5000 * p) < 4 * math.sqrt(5000 * p) for x, p in die.probabilities().items())


def test_samples_of_many_dice():
    die = 10**4 @ Die({0: 1, 1: 4, 7: 2})
    scores = [(x - die.mean()) / math.sqrt(die.var()) for x in die.sample(2000, seed=2)]
    assert abs(numpy.mean(scores)) < 0.09 and abs(numpy.var(scores) - 1) < 0.13


def test_numeric_work_loads_no_sympy():
    code = (
        "import sys, symdice as s; (3 @ s.d(6)).counts(); s.P(s.parse('8d6 >= 30')); s.d(7).std(); s.d(6).pgf(2);"
        "print({'sympy', 'numpy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_digits_format_and_mix_with_fractions():
    sixth, half = d(6).pmf(1, digits=20), Fraction(1, 2)
    assert f"{sixth:.3e} {sixth:.1%} {sixth}" == "1.667e-1 16.7% 0.16666666666666666667"
    assert -half < Fraction(0) < sixth < half and str(half - sixth)[:12] == "0.3333333333"
