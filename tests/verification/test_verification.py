import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st
from sympy import Abs, Max, Piecewise, Rational, Sum, binomial, floor, sqrt

from symdice import Die, P, SymdiceError, audit, d, guess, verification, verify, wait, ways
from symdice.symbolic.expressions.constants import simplest
from symdice.symbolic.expressions.substitute import evaluate

n, m = sympy.symbols("n m", integer=True, positive=True)
s, k = sympy.symbols("s k", integer=True)
p, x = sympy.Symbol("p", positive=True), sympy.Symbol("x", real=True)
coin = Die({0: 1 - p, 1: p})
SIXTY = sympy.prod(n - j for j in range(1, 61))


def textbook(n, m, last):
    return Sum((-1) ** k * binomial(n, k) * last, (k, 0, floor((s - n) / m))) / m**n


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("244/495", Fraction(488, 990)),
        (sqrt(105) / 6, d(6).std()),
        (2 @ d(2), Die([2, 3, 3, 4])),
        (n * (m + 1) / 2, (n @ d(m)).mean()),
        (sympy.Symbol("n") * (m**2 - 1) / 12, (n @ d(m)).var()),
        (d(6).gf(x), d(6).gf(x, closed=True)),
        (1 - (1 - p) ** n, P(n @ coin >= 1)),
        (binomial(n, k) * p**k * (1 - p) ** (n - k), (n @ coin).pmf(k)),
        (textbook(n, m, binomial(s - m * k - 1, n - 1)), (n @ d(m)).pmf(s)),
        (textbook(n, m, binomial(s - m * k, n)), (n @ d(m)).cdf(s)),
        (ways(5, 6, s), ways(5, 6, s, piecewise=True)),
        (ways(4, 6, s), ways(4, 6, 28 - s)),
        (Max(6 - Abs(s - 7), 0) / 36, (2 @ d(6)).pmf(s)),
        ((3 @ d(4)).cdf(s) - (3 @ d(4)).cdf(s - 1), (3 @ d(4)).pmf(s)),
        ((Die([1, 2, 2, 3, 3, 4]) + Die([1, 3, 4, 5, 6, 8])).pmf(s), (2 @ d(6)).pmf(s)),
        (Sum(k * 2**k, (k, 1, n)), (n - 1) * 2 ** (n + 1) + 2),
        (Sum((1 - p) ** (k - 1) * p, (k, 1, n)), 1 - (1 - p) ** n),
        (Sum(n - k, (k, 1, n)), binomial(n, 2)),
        (sympy.fibonacci(n) ** 2 + sympy.fibonacci(n + 1) ** 2, sympy.fibonacci(2 * n + 1)),
        (floor(n / 2) + floor((n + 1) / 2), n),
        (Rational(1, 5) + Piecewise((4, sympy.Eq(n % 5, 0)), (-1, True)) / (5 * 6**n), (n @ d(6) % 5).pmf(0)),
    ],
)
def test_proved(claim, truth):
    assert verify(claim, truth).status == "proved"


@pytest.mark.parametrize(
    ("claim", "truth", "counterexample"),
    [
        (7 * n / 2 + SIXTY, (n @ d(6)).mean(), {"n": 61}),
        (2**n + binomial(n - 1, 60), 2**n, {"n": 61}),
        (Sum(binomial(n, k), (k, 0, 60)), 2**n, {"n": 61}),
        (n + binomial(n, 300), n, {"n": 300}),
        (n + floor(n / 500), n, {"n": 500}),
        (n + floor(n / 10**6), n, {"n": 10**6}),
        (Piecewise((n, n <= 10**12), (0, True)), n, {"n": 10**12 + 1}),
        (n + sympy.KroneckerDelta(n**2, 10**6), n, {"n": 1000}),
        (Abs(s + 5000), s + 5000, {"s": -5001}),
        (sympy.Min(n, 777) * m, n * m, {"m": 1, "n": 778}),
        (n * m + SIXTY, n * m, {"m": 3, "n": 61}),
        (Abs(x), x, {"x": Fraction(-1, 2)}),
        (sympy.Min(abs(x), 1000), abs(x), None),
        (lambda n: n + (n > 60), n, {"n": 61}),
        (Sum((-1) ** k * binomial(3, k) * binomial(s - 6 * k - 1, 2), (k, 0, 3)), ways(3, 6, s), None),
    ],
)
def test_false_claims_that_hold_at_first(claim, truth, counterexample):
    verdict = verify(claim, truth)
    assert verdict.status == "refuted" and not verdict and verdict.claim != verdict.truth
    if counterexample and len(counterexample) == 1:
        assert verdict.counterexample == counterexample
    elif counterexample:
        assert verdict.counterexample["n"] == counterexample["n"]


atoms = st.sampled_from(
    [n, 2**n, (-1) ** n, Abs(n - 130), floor(n / 3), binomial(n, 3), Max(n, 150), binomial(140, n), n % 4, sympy.S(3)]
)


@given(st.lists(st.tuples(atoms, atoms), min_size=1, max_size=2), st.integers(101, 400), atoms)
@example([(n, n)], 386, n % 4)
def test_a_late_difference_is_never_proved(products, start, factor):
    formula = sum(a * b for a, b in products)
    changed = formula + Max(n - start, 0) * factor
    differs = next((j for j in range(1, 420) if evaluate(changed - formula, {n: j}) != 0), None)
    verdict = verify(changed, formula)
    assert verdict.status == ("refuted" if differs else "proved")
    assert verdict.counterexample == (differs and {"n": differs})


def test_assumptions_and_ranges():
    assert verify(Abs(s), s).status == "refuted"
    assert verify(Abs(s), s, s=range(0, 9)).status == "proved"
    assert verify(sympy.cos(2 * sympy.pi * x), 1).status == "refuted"
    assert verify((6 - Abs(s - 7)) / 36, (2 @ d(6)).pmf(s), s=range(2, 13)).status == "checked"
    assert verify(n + SIXTY, n, n=range(1, 61)).status == "checked"
    verdict = verify(ways(n, m, s), lambda n, m, s: ways(n, m, s), n=range(1, 4), m=[2, 6], s=lambda n, m: range(n * m))
    assert verdict.status == "checked" and "48 cases" in verdict.reason
    assert verify(lambda s: (6 - abs(s - 7)) / 36, lambda s: (2 @ d(6)).pmf(s), s=range(2, 13)).status == "checked"
    assert "undefined at m = 1" in verify((m**2 - 1) / (m - 1), m + 1).reason
    assert verify(Sum(binomial(n, k), (k, 0, n)), 2**n).status == "proved"


@pytest.mark.parametrize(
    ("printed", "truth", "word"),
    [
        ("0.4929", Fraction(244, 495), "rounded"),
        (" 49.29 % ", Fraction(244, 495), "rounded"),
        ("0,4929", Fraction(244, 495), "rounded"),
        (0.4929, Fraction(244, 495), "rounded"),
        ("1.62e-4", Fraction(16243, 10**8), "rounded"),
        ("1.62 × 10⁻⁴", Fraction(16243, 10**8), "rounded"),
        ("16,667", Fraction(50000, 3), "rounded"),
        ("−.0141", Fraction(-7, 495), "rounded"),
        ("117.8", 250 * sqrt(2) / 3, "cut"),
        ("3.14159", math.pi, "rounded"),
        ("0.4930", Fraction(244, 495), "refuted"),
        ("0.492900", Fraction(244, 495), "refuted"),
        ("0.0141", Fraction(-7, 495), "refuted"),
        ("1/2", Fraction(244, 495), "refuted"),
        ("0", Fraction(1, 6), "refuted"),
        ("0.166+", Fraction(1, 6), "cut"),
        ("1 in 36", Fraction(1, 36), "proved"),
    ],
)
def test_printed_numbers(printed, truth, word):
    assert word in repr(verify(printed, truth))


@pytest.mark.parametrize("text", ["", "7*n/2", "__import__('os')", "1/0", "3 100/200", "1.2.3"])
def test_unreadable_text(text):
    with pytest.raises(SymdiceError, match="cannot read"):
        verification.verify(text, 1)


def test_audit():
    report = audit({"<b>|mean": (7 * n / 2, (n @ d(6)).mean()), "wrong": (n, n**2, {"n": range(5)})})
    assert not report and report["wrong"].counterexample == {"n": 2}
    assert "&lt;b&gt;" in report._repr_html_() and r"\<b\>\|mean" in report.markdown()


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=4), st.data())
def test_guess_continues_a_recurrence(recurrence, data):
    terms = [data.draw(st.integers(-5, 5)) for _ in range(len(recurrence) + 1)]
    while len(terms) < 20:
        terms.append(sum(c * terms[-j] for j, c in enumerate(recurrence, 1)))
    formula = guess(terms[:14], n).formula
    assert [simplest(evaluate(formula, {n: j})) for j in (1, 2, 3, 15, 20)] == [terms[j - 1] for j in (1, 2, 3, 15, 20)]


def test_guess_demands_evidence():
    assert guess({j: j**3 for j in range(2, 9)}, n).formula == n**3
    assert verify(guess([1, 1, 2, 3, 5, 8, 13], n).formula, sympy.fibonacci(n)).status == "proved"
    for terms in ([1, 2, 4], [2, 3, 5, 7, 11, 13, 17, 19, 23, 29], []):
        with pytest.raises(SymdiceError, match="to spare"):
            guess(terms, n)


def test_functions_that_return_formulas():
    def run(**case):
        return wait(coin, [1] * case["r"]).mean()

    assert verify(lambda r: sum(p**-i for i in range(1, r + 1)), run, r=range(1, 4)).status == "checked"
    assert verify(lambda r: r / p, run, r=range(1, 4)).counterexample == {"r": 2, "p": Fraction(1, 2)}


def test_the_negative_binomial_law():
    third = wait(coin, 1, times=3)
    assert verify(binomial(n - 1, 2) * p**3 * (1 - p) ** (n - 3), third.pmf(n)).status == "proved"
    assert verify(P(n @ coin >= 3), third.cdf(n), n=range(1, 9), p=[Fraction(1, 3)])


def test_claims_that_are_not_single_numbers():
    assert verify(n @ d(6), lambda n: n @ d(6), n=range(1, 4)).status == "checked"
    assert verify(sympy.Eq(Sum(k, (k, 1, n)), n * (n + 1) / 2), True).status == "proved"
    assert verify([10, 11], (3 @ d(6)).modes()).status == "proved"
    assert [verify([printed] * 2, [Fraction(1, 6)] * 2).status for printed in ("0.167", "0.168")] == [
        "checked",
        "refuted",
    ]
    assert verify(Sum(k * Rational(5, 6) ** (k - 1) / 6, (k, 1, sympy.oo)), 6).status == "proved"
    assert verify(Sum(binomial(n, 2 * k), (k, 0, n / 2)), 2 ** (n - 1)).status == "proved"
    assert verify(1, P(d(6) <= 6 * p)).status == "refuted"


def test_digits_are_held_to_their_precision():
    assert not verify("0.00000738697563572999999", (10**9 @ d(6)).pmf(3_500_000_000, digits=30))
    assert verify(Fraction(1, 6), d(6).pmf(1, digits=1)).status == "checked"
    with pytest.raises(SymdiceError, match="give a range"):
        verify(lambda t: t**3, lambda t: (2 @ Die({0: 1 - t, 1: t})).pmf(2) + 0 * (t == 1))


@pytest.mark.parametrize(("text", "value"), [("3 1/2", 3.5), ("10½", 10.5), ("-2 3/4", -2.75), ("¾", 0.75)])
def test_mixed_numbers(text, value):
    assert verify(text, Fraction(value)).status == "proved" and not verify(text, Fraction(value) + 1)


def test_nested_sums_and_undefined_functions():
    assert verify(Sum(ways(n, 6, s), (s, n, 6 * n)), 6**n).status == "proved"
    with pytest.raises(SymdiceError, match="no definition"):
        verify(sympy.Function("f")(n), n)
