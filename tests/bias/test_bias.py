import itertools
import math
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symdice import Die, bias, d
from symdice.bias.pearson import _cantelli
from symdice.bias.sample import sample_of
from symdice.errors import SymdiceError, TooLarge

WOLF = dict(enumerate([16632, 17700, 15183, 14393, 17707, 18385], 1))
samples = st.lists(st.tuples(st.integers(0, 2), st.integers(1, 5)), min_size=2, max_size=4).filter(
    lambda pairs: 0 < sum(count for count, _ in pairs) <= 5
)


def pearson(counts, weights):
    expected = [Fraction(sum(counts) * weight, sum(weights)) for weight in weights]
    return sum((count - due) ** 2 / due for count, due in zip(counts, expected))


@given(samples)
def test_exact_test_agrees_with_listing_every_roll(pairs):
    counts, weights = zip(*pairs)
    die, faces, observed = Die(dict(enumerate(weights))), range(len(pairs)), pearson(counts, weights)
    ways = Counter()
    for roll in itertools.product(faces, repeat=sum(counts)):
        ways[tuple(map(roll.count, faces))] += math.prod(weights[face] for face in roll)
    tail = Fraction(sum(n for other, n in ways.items() if pearson(other, weights) >= observed), ways.total())
    result = bias.chi_square(counts, die)
    assert (result.statistic, result.p_value, result.method) == (observed, tail, "exact")
    assert bias.exact_test(counts, die) == tail <= _cantelli(sample_of(counts, die))


def test_two_faces_give_the_binomial_test():
    assert bias.exact_test([230, 170]) == 2 * (400 @ Die([0, 1])).cdf(170)


def test_wolf_and_weldon():
    wolf = bias.chi_square(WOLF, level=0.01)
    assert (wolf.statistic, wolf.throws, wolf.method) == (Fraction(9356077, 12500), 100_000, "asymptotic")
    assert str(wolf.critical_value).startswith("15.08627246")
    assert bias.chi_square({True: 106602, False: 209070}, d(6) >= 5).statistic == Fraction(1424163, 52612)


def test_small_samples_get_no_approximation_unless_asked():
    assert bias.chi_square({1: 2, 6: 1}).observed == {1: 2, 2: 0, 3: 0, 4: 0, 5: 0, 6: 1}
    assert "caution" in str(bias.chi_square({6: 3}, method="asymptotic"))
    result = bias.chi_square({1: 10**7, 2: 10**7, 3: 90}, Die({1: 10**8, 2: 10**8, 3: 1}))
    assert result.method == "bound" and result.rejected and "at most" in str(result)


def test_labels_are_escaped_in_a_notebook():
    assert "<b>" not in bias.chi_square({"<b>": 30, "x": 20})._repr_html_()


@given(st.integers(1, 30) | st.integers(1, 3000), st.fractions(0, 6, max_denominator=50) | st.integers(0, 10**6))
def test_tail_agrees_with_the_finite_sum_for_even_freedom(half, ratio):
    x = half * Fraction(ratio)
    terms = mpmath.MPContext()
    terms.dps = 60
    mean = terms.mpf(x.numerator) / x.denominator
    truth = terms.exp(-mean) * sum(itertools.accumulate(range(1, half), lambda t, k: t * mean / k, initial=1))
    assert abs(terms.mpf(bias.chi_square_tail(2 * x, 2 * half, 30)) / truth - 1) < 1e-31


def test_a_far_critical_value_with_many_degrees_of_freedom():
    value = bias.critical_value(Fraction(1, 10**1600), 19_999, digits=20)
    assert abs(bias.chi_square_tail(Fraction(str(value)), 19_999) * 10**1600 - 1) < 1e-12


@pytest.mark.parametrize("freedom", [1, 2, 5, 99, 10_000])
@pytest.mark.parametrize("level", [1e-200, 0.05, 0.999999])
def test_critical_values_agree_with_scipy(freedom, level):
    from scipy.special import chdtri

    assert float(bias.critical_value(level, freedom)) == pytest.approx(chdtri(freedom, level), rel=1e-8)
    assert mpmath.mp.dps == 15


def test_throws_needed():
    assert bias.throws_needed(0.01, 0.5) == 9604
    assert bias.throws_needed(0.01, 0.5, method="chebyshev") == 50_000
    assert bias.throws_to_detect(0.51, 0.5, power=0.5) == 9604


@given(st.integers(1, 99).filter(lambda percent: percent != 50))
def test_chebyshev_detection_is_the_least_that_holds_both_margins(percent):
    p = percent / 100
    margins = (math.sqrt(0.25 / 0.05) + math.sqrt(p * (1 - p) / 0.2)) ** 2 / (p - 0.5) ** 2
    assert -1e-6 < bias.throws_to_detect(p, 0.5, method="chebyshev") - margins < 1


@settings(max_examples=12)
@given(st.sets(st.integers(-2, 3), min_size=2), st.fractions(0, 1, max_denominator=7))
def test_max_entropy_exactly_and_in_decimals(faces, share):
    mean = min(faces) + share * (max(faces) - min(faces))
    die = bias.max_entropy(faces, mean)
    assert die.mean() == mean
    for face, chance in bias.max_entropy(faces, mean, digits=20).items():
        assert abs(die.pmf(face, digits=25) - chance) <= chance * 1e-19


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: bias.chi_square({7: 1, 1: 2}, 6), SymdiceError, "face 7"),
        (lambda: bias.chi_square([1, 2], 6), SymdiceError, "2 counts for 6 faces"),
        (lambda: bias.chi_square([50, 30, 20], [5, 3, 2]), SymdiceError, "add up to 100; write Die"),
        (lambda: bias.chi_square([50, 30, 20], [0.5, 0.5]), SymdiceError, "3 counts for 2"),
        (lambda: bias.chi_square({1: 6, 2: 4}, [0.6, 0.4]), SymdiceError, "faces or what is expected"),
        (lambda: bias.chi_square([0, 0]), SymdiceError, "no throws"),
        (lambda: bias.chi_square([]), SymdiceError, "no throws"),
        (lambda: bias.chi_square([1, -2]), SymdiceError, "at least 0"),
        (lambda: bias.chi_square("12"), TypeError, "list of counts"),
        (lambda: bias.chi_square([1, 2], level=5), SymdiceError, "level"),
        (lambda: bias.chi_square({10**12: 1}), TooLarge, "needs"),
        (lambda: bias.exact_test(WOLF), TooLarge, "exact test"),
        (lambda: bias.critical_value(0.05, 5, digits=10**9), TooLarge, "needs"),
        (lambda: bias.max_entropy(6, 7), SymdiceError, "from 1 to 6"),
        (lambda: bias.max_entropy(1000, 7), TooLarge, "digits="),
        (lambda: bias.throws_to_detect(Fraction(1, 6)), SymdiceError, "no bias"),
    ],
)
def test_refusals(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize("expected", [[0.5, 0.3, 0.2], (45, 27, 18), [Fraction(1, 3)] * 3, [20.25, 40.5, 29.25]])
def test_chances_and_expected_counts_are_taken_as_in_scipy(expected):
    import numpy
    from scipy.stats import chisquare

    truth = chisquare([40, 35, 15], numpy.array(expected, float) * 90 / float(sum(expected)))
    for given_as in (expected, numpy.array(expected, float)):
        result = bias.chi_square([40, 35, 15], given_as)
        assert (float(result.statistic), float(result.p_value)) == pytest.approx((truth.statistic, truth.pvalue))


def test_faces_are_still_faces_where_they_can_be_nothing_else():
    assert bias.chi_square([50, 30, 20], [0.5, 0.3, 0.2]).statistic == 0
    for faces in (range(3), Die([0, 1, 2]), ["a", "b", "c"]):
        assert bias.chi_square([50, 30, 20], faces).statistic == 14
    assert bias.chi_square({1: 50, 2: 30, 3: 20}, [1, 2, 3]).statistic == 14


def test_rare_faces_are_merged_and_said_to_be():
    from scipy.stats import chisquare

    counts, die = [185, 1150, 3260, 5480, 6110, 5190, 3070, 1330, 400, 105, 18], 12 @ Die([0, 0, 1])
    result = bias.chi_square(dict(enumerate(counts)), die)
    truth = chisquare(counts, [float(sum(counts) * chance) for chance in [*map(die.pmf, range(10)), die.sf(9)]])
    assert (result.merged, result.freedom, result.method) == (((10, 11, 12),), 10, "asymptotic")
    assert (float(result.statistic), float(result.p_value)) == pytest.approx((truth.statistic, truth.pvalue))
    assert "10 to 12" in str(result) and "merged" in str(result) and "undecided" not in str(result)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 50)), min_size=2, max_size=12))
def test_merging_keeps_every_face_and_leaves_no_rare_run(pairs):
    counts, weights = zip(*pairs)
    runs = sample_of(counts, dict(enumerate(weights))).merged(5)
    assert [face for run in runs.faces for face in run] == list(range(len(pairs))) and sum(runs.counts) == sum(counts)
    assert len(runs.faces) == 1 or min(runs.weights) * sum(counts) >= 5 * sum(runs.weights)


def test_numeric_work_loads_no_heavy_library():
    code = (
        "import sys; from symdice import bias; str(bias.chi_square(bias.read(b'900 800').counts));"
        "bias.throws_needed(0.1); bias.max_entropy(6, 4, digits=9);"
        "assert not {'sympy', 'numpy', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
