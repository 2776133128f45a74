"""Rows, notebooks and other libraries."""

from decimal import Context, Decimal

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symdice import Die, SymdiceError, Tournament, best_play, d, display, factor, verify
from tests.strategies import any_die

HOSTILE = "<script>$x_1$ & \\100%"


@given(st.fractions().filter(bool), st.integers(1, 12))
def test_decimals_are_correctly_rounded(value, digits):
    shown = display.decimal(value, digits)
    assert Decimal(shown) == Context(prec=digits).divide(value.numerator, value.denominator)
    if "." in shown:  # verify takes a whole number as exact
        assert verify(shown, value).status == "proved" or "rounded" in verify(shown, value).reason


@given(any_die, st.integers(1, 9), st.sampled_from([None, 5, 50]))
def test_rows_say_what_they_leave_out(weights, count, most):
    die = count @ Die(weights)
    table = die.rows(most)
    assert all(
        (row.chance, row.at_least) == (die.pmf(row.outcome), die.pmf(row.outcome) + die.sf(row.outcome))
        for row in table.rows
    )
    assert (table.below + sum(row.chance for row in table.rows) + table.beyond == 1) != table.skipping


def test_labels_are_escaped():
    die = Die([HOSTILE, "plain"])
    plan = best_play(HOSTILE, lambda state: {HOSTILE: 0, "other": 1} if state == HOSTILE else {})
    for thing in (die, plan, Tournament({HOSTILE: d(4), "b": d(6)}), verify(lambda: HOSTILE, lambda: "other")):
        assert "<script>" not in thing._repr_html_() and "&lt;script&gt;" in thing._repr_html_()
        assert r"\$x\_1\$ \& \textbackslash{}100\%" in thing.table("latex")
    assert display.spreadsheet(["=1+1"], [["@x"], [-3]]) == "'=1+1\n'@x\n-3\n"


@pytest.mark.parametrize(
    "thing", [d(6).explode(), 10**9 @ d(6), Die({1: sympy.Symbol("p"), 2: 1}), factor(d(6)), d(6) > 3]
)
def test_notebooks(thing):
    assert '<table class="tex2jax_ignore mathjax_ignore">' in thing._repr_html_()


def test_a_die_without_a_table_shows_its_repr():
    assert (sympy.Symbol("n") @ d(6))._repr_html_() is None


def test_other_libraries():
    die = 2 @ Die([1, 1, 2.5])
    assert die.to_pandas().to_dict() == {2: 4 / 9, 3.5: 4 / 9, 5: 1 / 9}
    assert die.to_scipy().var() == pytest.approx(float(die.var()))
    assert d(2).explode().to_numpy(high=3)[1].tolist() == [0.5, 0.25]
    assert Die([(1, 2), (3, 4)]).to_numpy()[0].shape == (2,)
    with pytest.raises(SymdiceError, match="clip"):
        d(2).explode().to_scipy()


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
