"""Expansions against values at large n: what is left after t terms must be about term t + 1."""

import itertools
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import (
    E,
    Eq,
    Mod,
    Product,
    Rational,
    Sum,
    binomial,
    exp,
    factorial,
    fibonacci,
    floor,
    harmonic,
    log,
    oo,
    pi,
    sqrt,
)
from sympy.abc import a, k, m, n, p, q, s, x

from symdice import Die, P, Pool, SymdiceError, TooLarge, collect, d, limits, verify, wait, ways
from symdice.algebra import balls
from symdice.cli import main
from symdice.symbolic.asymptotics import stirling_series
from symdice.symbolic.expressions import evaluate
from symdice.verification import asymptotics
from symdice.verification.asymptotics import asymptotic
from symdice.verification.guards import Contradiction
from tests.laws.test_substitution import DEEP

HALF = Rational(1, 2)
COIN = Die({0: 1 - p, 1: p})


def value(formula, size, **letters):
    """By ball arithmetic, which shares nothing with the expansions."""
    values = {"n": size, "m": size, **letters}
    point = {symbol: evaluate.of_rational(values[symbol.name]) for symbol in formula.free_symbols}
    with balls.precision(3600):
        return balls.middle(evaluate.compiled(formula)(evaluate.Point(point)))


def check(formula, size, terms=3, truth=None, where=None, tolerance=0.1, **letters):
    variable = n if formula.has(n) and "n" not in letters else m
    truth = value(formula, size, **letters) if truth is None else truth
    sums = [0, *(value(asymptotic(formula, variable, t, where=where), size, **letters) for t in range(1, terms + 1))]
    for shorter, longer in itertools.pairwise(sums):
        if longer == shorter:
            assert abs(truth - longer) <= abs(truth) / 10**1000
        else:
            assert abs((truth - shorter) / (longer - shorter) - 1) < tolerance


def test_the_lecturers_expansions():
    middle = sqrt(3 / (35 * pi)) / sqrt(n) * (1 - 111 / (1400 * n) - 12037 / (5488000 * n**2))
    assert asymptotic((2 * n @ d(6)).pmf(7 * n), n, terms=3) == middle
    assert asymptotic(collect(d(m)).mean(), terms=4) == m * log(m) + sympy.EulerGamma * m + HALF - 1 / (12 * m)


@pytest.mark.parametrize(
    "formula",
    [
        factorial(n),
        sympy.catalan(n),
        binomial(3 * n + 1, n - 2),
        binomial(n**2, n),
        binomial(HALF, n),
        binomial(-n, n),
        binomial(n, floor(n / 3)),
        sympy.factorial2(n),
        sympy.subfactorial(n) / factorial(n),
        sympy.rf(Rational(1, 3), n) / factorial(n),
        (1 - 1 / n) ** n,
        (1 + 1 / sqrt(n)) ** n,
        sqrt(n**2 + n) - n,
        n * sympy.sin(1 / n) - sympy.cos(1 / n),
        harmonic(2 * n) - harmonic(n) - log(2),
        exp(harmonic(n)),
        fibonacci(n + 1) / fibonacci(n),
        collect(d(6)).cdf(n),
        wait(d(2), [1, 1]).pmf(n),
        d(6).explode().pmf(n),
        P((n @ d(6) % 4).eq(0)),
        (1 + 2 * sympy.I) ** n + (1 - 2 * sympy.I) ** n + 3**n,
        (n + 1) ** 5 / (n**2 + 1) - sympy.Max(n**3, 10**2 * n),
        Sum(sqrt(k), (k, 1, n)),
        Sum(k ** Rational(-1, 3), (k, n, 2 * n)),
        Sum(m / (m - k), (k, 0, m - 1)),
        Sum(k**2 * 3**k, (k, 2, n)),
        Sum(binomial(2 * k, k), (k, 0, n)),
        Sum(1 / factorial(k), (k, 2, n)),
        Sum((-2) ** k / k, (k, n, 2 * n)),
        Product(1 - 1 / (4 * k**2), (k, 1, n)),
        Product(1 - k / (2 * n), (k, 0, n)),
        Sum(binomial(n, k) ** 3, (k, 0, n)),
        Sum(binomial(n, k) ** 2 * binomial(n + k, k) ** 2, (k, 0, n)),
        Sum((k**2 + n) * 2**k * binomial(n, k) ** 3 / (k + 1), (k, 0, n)),
    ],
    ids=str,
)
def test_each_term_is_what_the_others_leave(formula):
    check(formula, 401, tolerance=0.2)


def test_logarithmic_scales_at_a_far_value():
    for formula in (1 / harmonic(n), log(harmonic(n)), sympy.gamma(n + HALF) ** (1 / n), n ** (1 / n)):
        check(formula, 10**40)


def test_terms_beyond_a_logarithm():
    for formula in (collect(d(n)).var(), Sum(k**3 / (2 * k - 1) ** 2, (k, 1, n)), Sum(1 / (3 * k + 1), (k, 0, n))):
        shorter, longer = (value(asymptotic(formula, n, terms), 1000) for terms in (4, 5))
        assert abs((value(formula, 1000) - shorter) / (longer - shorter) - 1) < 0.05


def test_infinite_tails():
    check(Sum(1 / (k * (k + 2)), (k, n, oo)), 1000, truth=Fraction(1, 2000) + Fraction(1, 2002))
    check(Sum(1 / factorial(k), (k, n, oo)), 200, truth=value(E - Sum(1 / factorial(k), (k, 0, n - 1)), 200))


def test_roots_without_radicals():
    check(wait(d(2), [1, 1, 1]).sf(n), 100, terms=2)
    check(wait(d(2), [1] * 10).sf(n), 100, terms=1)


@pytest.mark.parametrize(
    ("die", "question", "total"),
    [
        (d(6), "pmf", 7 * n / 2 + 3),
        (d(6), "cdf", floor(7 * n / 2)),
        (d(6), "sf", 4 * n),
        (d(6), "cdf", 2 * n - 1),
        (Die({1: 1, 2: 2, 4: 3}), "sf", 3 * n + 1),
        (Die([1, 4, 7]), "pmf", 3 * n),
        (Die([0, 2, 6]), "cdf", n),
        (d(6).eq(6), "sf", floor(n / 6)),
    ],
    ids=str,
)
def test_totals_against_digits(die, question, total):
    size = 6000
    digits = getattr(size @ die, question)(int(total.subs(n, size)), digits=40)
    check(getattr(n @ die, question)(total), size, truth=Fraction(str(digits)), tolerance=0.1)


@settings(max_examples=6 if DEEP else 3, deadline=None, derandomize=True)
@given(
    st.dictionaries(st.integers(-2, 3), st.integers(1, 3), min_size=2, max_size=2)
    | st.integers(2, 4).map(lambda m: d(m).counts()),
    st.sampled_from([0, 1, 2]),
    st.sampled_from([Die([0]), d(3), Die([0, 2])]),
    st.sampled_from(["pmf", "cdf", "sf"]),
    st.integers(-5, 7),
    st.integers(-3, 3),
    st.integers(0, 5),
)
def test_any_total_of_any_dice(weights, more, other, question, slope, offset, residue):
    def chance(count):
        return getattr((2 * count + more) @ Die(weights) + other, question)(slope * count + offset)

    size = 600 + residue
    assume(2 * min(weights) <= slope <= 2 * max(weights))
    check(chance(n), size, terms=2, truth=chance(size), tolerance=0.25)


def test_mixed_dice():
    check(P(n @ d(2) > n @ d(3)), 200, terms=2, truth=P(200 @ d(2) > 200 @ d(3)))
    for dice in (lambda n: 2 * n @ d(4) + n @ Die({0: 1, 1: 2}), lambda n: 6 * n @ Die({2: 1, -1: 1}) + d(3)):
        check(dice(n).cdf(5 * n), 900, terms=2, truth=dice(900).cdf(4500))


def test_letters_stay_fixed():
    third = Fraction(1, 3)
    check(binomial(n, k), 1000, k=5)
    check((1 + x / n) ** n, 1000, x=-3)
    check((1 + (1 - 2 * p) ** (n + 1)) / 2, 20, p=Fraction(3, 4))
    check((2 * n @ d(6)).pmf(7 * n + s), 300, s=2)
    check((2 * n @ COIN).cdf(n), 400, where=p < HALF, p=third)
    check((3 * n @ COIN).pmf(n + 1), 400, p=third)
    check((2 * n @ d(m)).cdf(n * (m + 1) + 1), 200, where=m > 1, m=4)
    check(Pool(d(m), n).highest().mean(), 1000, where=n > 2, n=5)
    assert asymptotic((1 + (1 - 2 * p) ** n) / 2, n, 2) == HALF + (1 - 2 * p) ** n / 2


def test_an_expansion_that_ends_is_given_whole():
    assert asymptotic(1 - Rational(5, 6) ** n, n, 5) == 1 - Rational(5, 6) ** n
    assert asymptotic((n**2 - 1) / (n - 1), n, 5) == n + 1
    assert asymptotic(fibonacci(n + 1) * fibonacci(n - 1) - fibonacci(n) ** 2, n, 2) == (-1) ** n
    assert asymptotic(sympy.catalan(n) * (n + 1) / binomial(2 * n, n), n, 2) == 1
    assert asymptotic(ways(3, 6, n), n) == 0
    assert asymptotic(Fraction(1, 2), n) == HALF


def test_a_period_shows_only_where_it_matters():
    assert asymptotic(binomial(n, floor(n / 2))) == sqrt(2 / pi) * 2**n / sqrt(n)
    assert asymptotic((n @ Die([-1, 1])).pmf(0)) == sympy.Piecewise(
        (sqrt(2 / pi) / sqrt(n), Eq(Mod(n, 2), 0)), (0, True)
    )
    even = sympy.Symbol("n", even=True, positive=True)
    assert asymptotic((even @ Die([-1, 1])).pmf(0)) == sqrt(2 / pi) / sqrt(even)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (sympy.totient(n), "is not made of"),
        (1 / (2 + sympy.sin(n)), "oscillates"),
        (1 / (1 + (-1) ** n), "divides by 0"),
        (1 / (a * n + 1), "sign of a"),
        ((2 * n @ COIN).cdf(n), "sign of 2.p - 1"),
        (2**2**n, "exponent"),
        (log(1 - n), "not positive"),
        (sqrt(1 - n), "negative"),
        (factorial(5 - n), "tends to"),
        (Sum(1 / k, (k, n, oo)), "diverges"),
        (Sum(binomial(n, k) ** 3 / (k - 3), (k, 0, n)), "denominator is 0"),
        (Sum((-1) ** k * binomial(2 * n, k) ** 4, (k, 0, 2 * n)), "alternate"),
        (Sum(binomial(3 * n, k) ** 3, (k, 0, n)), "peak"),
        (Sum(binomial(n, k) / factorial(k), (k, 0, n)), "fixed share"),
        (floor(sqrt(n)) - sqrt(n), "no further term"),
    ],
    ids=str,
)
def test_refusals_give_the_reason(formula, reason):
    with pytest.raises(SymdiceError, match=reason):
        asymptotic(formula, n)


def test_huge_numbers_are_answered_or_refused():
    assert asymptotic((n + 1) ** 10**400, n) == n**10**400
    for formula in (binomial(n, 10**8), harmonic(n, 10**6), log(n * (exp(10**5) + pi + 1))):
        with pytest.raises(TooLarge):
            asymptotic(formula, n, 2)


def test_bad_arguments():
    for arguments in [("n!", n), (n, "n"), (n, n, 1.5), (n, n, True), (d(6), n)]:
        with pytest.raises(TypeError):
            asymptotic(*arguments)
    for arguments in [(n, n, 0), (n + m,), (3,)]:
        with pytest.raises(SymdiceError):
            asymptotic(*arguments)
    for formula in (factorial(n), (2 * n @ d(6)).pmf(7 * n), 1 / (n + 1)):
        with pytest.raises(TooLarge):
            asymptotic(formula, n, 10**6)
    with pytest.raises(TooLarge), limits(seconds=0.01):
        asymptotic(factorial(n), n, 30)


EQUIVALENT = [
    (sqrt(3 / (35 * pi * n)), (2 * n @ d(6)).pmf(7 * n), {}),
    (sqrt(3 / ((m**2 - 1) * pi * n)), (2 * n @ d(m)).pmf((m + 1) * n), {"where": m > 1}),
    (sqrt(6 / (35 * pi * n)), (n @ d(6)).pmf(7 * n / 2), {"where": Eq(Mod(n, 2), 0)}),
    (sqrt(2 * pi * n) * (n / E) ** n, factorial(n), {}),
    (n * log(n), collect(d(n)).mean(), {}),
    (sympy.GoldenRatio**n / sqrt(5), fibonacci(n), {}),
    (HALF, P(6 * n @ d(6).eq(6) >= n), {}),
    (HALF, (2 * n @ COIN).cdf(n), {"p": [HALF]}),
    (HALF, (1 + (1 - 2 * p) ** n) / 2, {}),
    ((4 * p * q) ** n / sqrt(pi * n), (2 * n @ COIN).pmf(n), {"where": Eq(p + q, 1)}),
    (exp(-x) * x**k / factorial(k), binomial(n, k) * (x / n) ** k * (1 - x / n) ** (n - k), {"where": x > 0}),
    (n, n + 10**30 * sqrt(n), {}),
]


@pytest.mark.parametrize(("claim", "truth", "domain"), EQUIVALENT, ids=str)
def test_equivalents_are_proved_and_their_mutants_refuted(claim, truth, domain):
    assert verify(claim, truth, asymptotic=n, **domain).status == "proved"
    for factor in (1 + Rational(1, 10**40), log(log(n)), (1 - Rational(1, 10**9)) ** n):
        assert verify(claim * factor, truth, asymptotic=n, **domain).status == "refuted"


def test_a_refutation_says_what_the_ratio_does():
    verdict = verify(1 / sqrt(12 * pi * n), (2 * n @ d(6)).pmf(7 * n), asymptotic=n)
    assert "tends to sqrt(35)/6, not 1" in verdict.reason
    size = verdict.counterexample["n"]
    assert mpmath.nstr(mpmath.mpf(float((2 * size @ d(6)).pmf(7 * size))), 6) in verdict.reason
    assert "n ≡ 1 (mod 2)" in verify(sqrt(2 / (pi * n)), (n @ Die([-1, 1])).pmf(0), asymptotic=n).reason
    assert verify(n**a, n**a + n, asymptotic=n).counterexample["a"] <= 1


def test_a_claim_is_not_proved_where_a_letter_may_break_it():
    assert verify(n * x + 1, n * x + 1 + 1 / n, asymptotic=n).status == "checked"
    assert verify(1, 1 + x**n, asymptotic=n, x=sympy.Interval(0, 1)).status == "refuted"
    assert verify(1, 1 + x**n, asymptotic=n, x=sympy.Interval.open(-1, 1)).status == "proved"


@pytest.mark.parametrize(
    ("claim", "truth", "letters"),
    [
        (n * x + 1, n * x + 2, {"x": 0}),
        (n * (3 * x - 700) + 1, n * (3 * x - 700) + 2, {"x": Fraction(700, 3)}),
        (n * (x**2 - 2) + 1, n * (x**2 - 2) + 2, {"x": -sqrt(2)}),
        (n * (x**2 + a**2) + 1, n * (x**2 + a**2) + 2, {"x": 0, "a": 0}),
        (n, (x - 77) * n / (x - 77 + 1 / n), {"x": 77}),
        (n**2 + n ** (k / 200), n**2, {"k": 400}),
        (n**2 + n ** (log(k) / 10), n**2, {"k": 10**9}),
    ],
    ids=str,
)
def test_a_claim_is_refuted_at_special_and_far_values(claim, truth, letters):
    assert verify(claim, truth, asymptotic=n).counterexample == {**letters, "n": 1000}


def test_far_values_do_not_enter_factorials():
    assert verify(binomial(n, k) * x + 1, n**k / factorial(k) * x + 1, asymptotic=n).status == "checked"


def test_a_proof_gives_the_leading_terms():
    assert str(verify(n**3 / 6 + 1, binomial(n, 3), asymptotic=n).proof).count("\n    n**3/6\n") == 2
    assert r"\[ 7 n \]" in verify(n * x + 1, n * x, x=[0.5, 7], asymptotic=n).proof.latex()


@pytest.mark.parametrize(
    ("term", "low", "high"),
    [
        (harmonic(k), 1, n),
        (harmonic(k) ** 2, 3, n),
        (k * harmonic(2 * k + 1), 0, n),
        (harmonic(k, 2), n, 2 * n),
        (k * harmonic(n - k), 0, n),
        (binomial(2 * k, k) / 4**k, 0, n),
        ((-1) ** k * binomial(2 * n, k) ** 3 / (k + 1), 0, 2 * n),
    ],
    ids=str,
)
def test_sums_with_closed_forms(term, low, high):
    formula = Sum(term, (k, low, high))
    expansion, truth = asymptotic(formula, n, 12 if term.has(harmonic) else 4), value(formula, 200)
    assert abs(value(expansion, 200) / truth - 1) < 1e-9


def test_closed_forms_settle_what_cancels():
    assert asymptotic(Sum(binomial(n, k), (k, 0, n)) - 2**n + 1, n, 2) == 1
    assert asymptotic(Sum(binomial(n, k) * x**k, (k, 0, n)) - (1 + x) ** n + n, n) == n
    assert verify(Sum(binomial(n, k) ** 2, (k, 0, n)) - binomial(2 * n, n) + 2, 1, asymptotic=n).status == "refuted"


def test_totals_beyond_the_ends():
    dice = n @ Die({1: 1, 2: 2, 3: 5})
    chances = [dice.cdf(n / 2), dice.cdf(n // 3), dice.sf(3 * n), dice.pmf(4 * n), dice.cdf(4 * n)]
    assert [asymptotic(chance, n) for chance in chances] == [0, 0, 0, 0, 1]


def test_values_must_bear_a_proof_out(monkeypatch):
    right = stirling_series.log_factorial
    monkeypatch.setattr(stirling_series, "log_factorial", lambda x: right(x) + 1)
    with pytest.warns(Contradiction), pytest.raises(SymdiceError, match="strays"):
        verify(E * sqrt(2 * pi * n) * (n / E) ** n * (1 + 1 / (6 * n)) ** -1, factorial(n), asymptotic=n)
    with pytest.warns(Contradiction), pytest.raises(SymdiceError, match="strays"):
        verify(sqrt(2 * pi * n) * (n / E) ** n, factorial(n), asymptotic=n)


@pytest.mark.parametrize(
    ("formula", "terms", "fault"),
    [
        (factorial(n), 1, lambda found: found * Rational(101, 100)),
        (harmonic(n), 3, lambda found: found + 1 / (9 * n)),
        (binomial(n, k), 1, lambda found: found * k),
        (Sum(binomial(n, k) ** 3, (k, 0, n)), 1, lambda found: found * 2),
        ((2 * n @ d(6)).pmf(7 * n), 2, lambda found: found * (1 + 1 / (20 * n))),
        ((n @ Die([-1, 1])).pmf(0), 1, lambda found: found + 2**-n),
        (sympy.Max(n, 50), 1, lambda found: found + 1),
    ],
)
def test_a_corrupted_expansion_is_not_given(monkeypatch, formula, terms, fault):
    right = asymptotics.written
    monkeypatch.setattr(asymptotics, "written", lambda *arguments: fault(right(*arguments)))
    with pytest.warns(Contradiction), pytest.raises(SymdiceError, match="strays"):
        asymptotic(formula, n, terms)


@pytest.mark.parametrize(
    "slow",
    [1 + n**50 * Rational(49, 50) ** n, 1 + log(n) ** 20 / n**2, sympy.Max(log(n), 30), 1 + 10**30 / (n + 10**20)],
    ids=str,
)
def test_an_expansion_that_sets_in_late_is_given(slow):
    total = Sum(binomial(n, k) ** 2, (k, 0, n))
    assert asymptotic(total * slow, n) == asymptotic(total, n) * asymptotic(slow, n)


def test_a_leading_constant_may_not_vanish_in_the_domain():
    sides, unit = (binomial(x, n) * n**10 + 1, binomial(x, n) * n**10 + 2), [x >= 0, x <= 1]
    assert verify(*sides, asymptotic=n, where=unit).counterexample["x"] in (0, 1)
    assert verify(*sides, asymptotic=n, where=[x > 0, x < 1]).status == "proved"
    assert "the truth is 0" in verify(binomial(x, n) + 2**-n, binomial(x, n), asymptotic=n, x=[2]).reason
    for formula in (
        binomial(x, n) + 2**-n,
        n * x + 1,
        n * sympy.sin(x) + 1,
        n / factorial(5 - a) + 1,
        (n * x + 1) ** 2 * 2**n,
    ):
        with pytest.raises(SymdiceError, match="may be 0"):
            asymptotic(formula, n)
    assert asymptotic(n * x + 1, n, where=sympy.Ne(x, 0)) == n * x
    assert asymptotic(n * x + 1, n, 2) == n * x + 1


def test_a_series_of_positive_terms_is_not_zero():
    assert asymptotic(Sum(k**-s, (k, 1, n)) + 2**-n, n, where=s > 1) == sympy.zeta(s)
    assert asymptotic(Sum(k**-s, (k, 2, n)), n, where=s > 1) == sympy.zeta(s) - 1
    term = x**k / factorial(k) ** 2
    assert asymptotic(Sum(term, (k, 0, n)) + 1 / n, n, where=x > 0) == Sum(term, (k, 0, oo))
    with pytest.raises(SymdiceError, match="may be 0"):
        asymptotic(Sum(term, (k, 0, n)) + 1 / n, n, where=x < 0)


def test_a_leading_wave_may_not_vanish():
    assert asymptotic((1 + (-1) ** n) * n + 3, n).subs(n, 9) == 3
    assert asymptotic(n * sympy.cos(pi * n / 2) + 3, n).subs(n, 9) == 3
    assert asymptotic((2 + (-1) ** n) * n + 3, n) == (2 + (-1) ** n) * n


def test_a_leading_constant_may_vanish_with_the_formula():
    assert asymptotic(x * harmonic(n), n) == x * log(n)
    assert asymptotic((1 + x / n) ** n - 1 - x + x * n, n) == x * n
    check(binomial(x, n), 1000, x=Fraction(1, 3))


def test_a_constant_that_is_zero_is_no_term():
    r = sympy.Symbol("r", integer=True, positive=True)
    check(wait(d(6), 6, times=r).sf(n), 2000, r=3)
    assert verify(wait(d(2), 1, times=r).sf(n) + 1 / n, 1 / n, asymptotic=n).status == "proved"
    assert verify(n * (x - 2) + 1, 1, asymptotic=n, where=[x >= 2, x <= 2]).status == "proved"


def test_each_remainder_has_its_own_end():
    half = Sum(binomial(n, k), (k, 0, floor(n / 2)))
    found = asymptotic(half, n, terms=2)
    assert found.subs(n, 101) == 2**100
    assert 0 < value(found, 100) / value(half, 100) - 1 < 1e-3
    with pytest.raises(SymdiceError, match=r"for n ≡ 1 \(mod 2\), it is"):
        asymptotic(sympy.Piecewise((n + 1, Eq(Mod(n, 2), 0)), (floor(sqrt(n)), True)), n, terms=2)


def test_a_formula_without_values_has_no_expansion():
    for formula in (Sum(k, (k, n, 10)), Sum(k, (k, 2 * n, n)) + n, Sum(k, (k, n, 5000))):
        with pytest.raises(SymdiceError, match="backwards"):
            asymptotic(formula, n)
    with pytest.raises(SymdiceError, match="none of its conditions"):
        asymptotic(sympy.Piecewise((n, n < 9)), n)


def test_what_has_no_limit_to_settle_is_refused():
    for sides, options in [((n > 1,), {}), ((m, m), {}), ((n, n), {"n": range(9)}), ((0, ways(3, 6, n)), {})]:
        with pytest.raises(SymdiceError):
            verify(*sides, asymptotic=n, **options)
    with pytest.raises(TypeError):
        verify(lambda n: n, n, asymptotic=n)


def test_the_command(capsys):
    assert main(["verify", "sqrt(3/(35 pi n))", "(2n)d6 = 7n", "--asymptotic", "n"]) == 0
    assert main(["verify", "4^n", "C(2n, n)", "--asymptotic", "n"]) == 1
    assert main(["verify", "4^n", "C(2n, n)", "--asymptotic", "m"]) == 2
    assert capsys.readouterr().out.startswith("proved")
