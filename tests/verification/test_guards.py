"""Exact values are held against every proof. Here the prover is made to lie."""

import pytest
from sympy import KroneckerDelta, Max, Piecewise, Rational, floor, log
from sympy.abc import m, n, x

from symdice import verify
from symdice.symbolic.prover import proof_rules
from symdice.symbolic.prover.proof_tree import Cancels
from symdice.symbolic.prover.translate import Translator
from symdice.verification.guards import Contradiction, contradicted


@pytest.fixture
def credulous(monkeypatch):
    monkeypatch.setattr(proof_rules, "RULES", (lambda claim: Cancels(),))


@pytest.mark.parametrize(
    "zero",
    [KroneckerDelta(n, 5000), KroneckerDelta(n, 4999) * m, KroneckerDelta(2 * x, 777), floor(log(n) / 15)],
    ids=str,
)
def test_a_counterexample_wins_over_a_proof(zero, credulous):
    with pytest.warns(Contradiction, match="the claim fails at"):
        assert verify(zero, 0).status == "refuted"


@pytest.mark.parametrize(
    ("zero", "where"),
    [
        (Max(0, x - 10**6), None),
        (Max(0, -x - 10**6), None),
        (floor(x / 10**6), x >= 0),
        (Piecewise((1, x < Rational(1, 10**6)), (0, True)), x > 0),
        (x, x**2 > 10**12),
    ],
    ids=str,
)
def test_points_beyond_each_constant_are_tried_before_any_proof(zero, where, credulous):
    assert verify(zero, 0, where=where).status == "refuted"


def test_a_case_that_holds_a_sampled_point_is_not_empty(monkeypatch):
    monkeypatch.setattr(Translator, "holds", lambda reader, condition: reader.form(floor(n / 3)).variables == set())
    with pytest.warns(Contradiction, match="say nothing at"):
        assert verify(n + m >= 2, where=n > m).status == "checked"


def test_a_contradiction_fails_any_other_test():
    with pytest.raises(Contradiction):
        contradicted("a test says so")
