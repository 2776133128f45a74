"""What a verdict covers and what its proof says: the ends of a series, the edges of a domain, and each printed step."""

from fractions import Fraction

import pytest
import sympy
from sympy import Sum, catalan, exp, factorial, harmonic, log, oo, sqrt
from sympy import binomial as C
from sympy.abc import a, k, m, n, s, x

from symdice import TooLarge, limits, verify, ways
from symdice.cli import main
from symdice.symbolic.prover.proof_tree import Difference, Induction
from symdice.verification.compare import satisfies
from tests.corpus.claims import Statement
from tests.verification.test_corpus import proof_alone

HALF, QUARTER = Fraction(1, 2), Fraction(1, 4)


def series(term, low=0):
    return Sum(term, (k, low, oo))


@pytest.mark.parametrize(
    ("left", "right", "end", "covered"),
    [
        (series(x**k), 1 / (1 - x), 1, []),
        (series(x**k / k, 1), -log(1 - x), 1, [-1]),
        (series((-x) ** k / k, 1), -log(1 + x), 1, [1]),
        (series((k + 1) * x**k / k, 1), x / (1 - x) - log(1 - x), 1, []),
        (series(C(2 * k, k) * x**k), 1 / sqrt(1 - 4 * x), QUARTER, [-1]),
        (series(k * C(2 * k, k) * x**k), 2 * x / sqrt(1 - 4 * x) ** 3, QUARTER, []),
        (series(catalan(k) * x**k), (1 - sqrt(1 - 4 * x)) / (2 * x), QUARTER, [-1, 1]),
    ],
)
def test_a_proof_covers_just_the_ends_at_which_the_series_converges(left, right, end, covered):
    found = proof_alone(Statement(left, "==", right))
    assert found.proof
    inside = [side for side in (-1, 1) if all(satisfies(c, {"x": side * end}) for c in found.domain.conditions)]
    assert inside == covered


def test_a_point_that_was_asked_for_is_not_left_out():
    verdict = verify(series(x**k / k, 1), -log(1 - x), where=[x >= -1, x < 1])
    assert (verdict.status, verdict.domain) == ("proved", "every real x with -1 ≤ x < 1")
    verdict = verify(series(C(a, k) * x**k), (1 + x) ** a, x=[1], a=[HALF])
    assert verdict.status == "checked" and "It is proved for" in verdict.reason
    assert verify(series((x - 50) * x**k), (x - 50) / (1 - x), x=[HALF, 50]).status == "checked"
    assert verify(series(x**k), 1 / (1 - x), x=[HALF, 2]).status == "proved"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (series(1 / C(k + n + 1, k)), (n + 1) / n),
        (series(1 / C(k + n, k)), n / (n - 1)),
        (series((-1) ** (k + 1) / k, 1), log(2)),
        (series(catalan(k) / 4**k), sympy.S(2)),
        (series(k / factorial(k + 1)), sympy.S.One),
        (series(x**k / factorial(k + 1)), (exp(x) - 1) / x),
        (Sum((-1) ** s * ways(n, 2 * m, s), (s, n, 2 * n * m)), sympy.S.Zero),
        (Sum((-1) ** s * ways(n, 2 * m + 1, s), (s, n, n * (2 * m + 1))), (-1) ** n),
    ],
)
def test_it_is_proved_and_not_with_one_more(left, right):
    assert proof_alone(Statement(left, "==", right)).is_complete
    assert not proof_alone(Statement(left, "==", right + 1)).proof


def test_a_large_constant_is_no_hindrance():
    assert verify(Sum(C(n, k) * C(300 - n, k), (k, 0, n)), C(300, n)).status == "proved"


def test_a_telescoping_sum_needs_its_limit():
    assert not proof_alone(Statement(series(k * factorial(k)), "==", sympy.S(-1))).proof
    assert not proof_alone(Statement(series(C(k + n, k) / (k + 1)), "==", -1 / n)).proof
    jumps = series((x - 1234) / ((1 + k * (x - 1234)) * (1 + (k + 1) * (x - 1234))))
    verdict = verify(jumps, 1)
    assert (verdict.counterexample, verdict.claim) == ({"x": 1234}, 0)


def test_a_proof_for_generic_values_says_so():
    sides = Sum((-1) ** k * C(n, k) / (x + k), (k, 0, n)), 1 / (x * C(x + n, n))
    assert "continuous" in str(verify(*sides).proof)
    assert verify(*sides, where=x < -n).status == "proved"
    assert "continuous" not in str(verify(Sum(C(n, k), (k, 0, n)), 2**n).proof)


@pytest.mark.parametrize("least", [20, 100, 1000])
def test_the_boundary_of_a_condition_is_tried(least):
    verdict = verify(ways(n, m, s), C(s - 1, n - 1), where=[s <= n + m, m >= least])
    assert verdict.counterexample == {"m": least, "n": 1, "s": least + 1}
    assert "holds in all" not in verdict.reason


@pytest.mark.parametrize(
    ("left", "right", "case"),
    [
        (Sum(ways(n, m, s), (s, n, n + 1000)), m**n, {"m": 1002, "n": 1}),
        (Sum(ways(n, 6, s), (s, n, n + 200)), 6**n, {"n": 41}),
        (Sum(C(n, k), (k, 0, 500)), 2**n, {"n": 501}),
    ],
)
def test_a_sum_that_is_cut_at_a_large_constant(left, right, case):
    assert verify(left, right).counterexample == case


def test_a_costly_first_case_has_the_whole_limit():
    verdict = verify(Sum(C(n, k) * C(k, 10**6), (k, 0, n)), 0, where=n >= 10**6)
    assert (verdict.counterexample, verdict.claim) == ({"n": 10**6}, 1)
    with limits(seconds=7), pytest.raises(TooLarge, match=r"the limit is 7\)"):
        verify(Sum(C(n, k) * sqrt(k), (k, 0, n)), 0, where=n >= 10**9)


def test_the_equation_of_a_certificate_is_true_as_printed():
    proof = verify(Sum(C(n, k) ** 2 * harmonic(k), (k, 0, n)), C(2 * n, n) * (2 * harmonic(n) - harmonic(2 * n))).proof
    step = next(step for step in proof.step.walk() if isinstance(step, Induction))
    assert isinstance(step.certificate, Difference) and step.certificate.rest
    f, g, equation = [line.shown for line in proof._lines() if line.shown is not None][2:5]
    expanded = equation.lhs.func, equation.rhs.func
    difference = (equation.lhs - equation.rhs).replace(lambda e: isinstance(e, expanded), lambda e: sympy.Add(*e.args))
    for definition in (g, f):
        difference = difference.replace(definition.lhs.func, sympy.Lambda(definition.lhs.args, definition.rhs))
    assert difference.subs(dict(zip(f.lhs.args, (7, 3)))) == 0
    assert "Sum this for k from 1 to n - 1," in str(proof)


def test_a_proof_names_its_series():
    assert "By the binomial series" in str(verify(series(C(2 * k, k) * x**k), 1 / sqrt(1 - 4 * x), x=[0]).proof)
    proof = verify((s - n) * ways(n, m, s), Sum((k * (n + 1) - s + n) * ways(n, m, s - k), (k, 1, m - 1))).proof
    assert "binomial(-k + s - 1, n - 1) = CT(x**(1 - n)*(x + 1)**(-k + s - 1))" in str(proof)


def test_wording():
    assert "for m = 2 and every" in verify(Sum((-1) ** s * ways(n, m, s), (s, n, n * m)), 0, where=m >= 2).reason
    reason = verify(C(500, n) * sympy.sin(2 * sqrt(n)), C(500, n) * 2 * sympy.sin(sqrt(n)) * sympy.cos(sqrt(n))).reason
    assert "as far as n = 500 (with 0 = 0, as far as" in reason


def test_the_command_prints_the_proof(capsys):
    assert main(["verify", "sum(C(n,k), k=0..n)", "2^n", "--proof"]) == 0
    assert "By induction on n" in capsys.readouterr().out
