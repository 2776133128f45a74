"""`verify` reads text as the command does."""

import functools
from fractions import Fraction

import pytest
from sympy import Symbol
from sympy.abc import n

from symdice import SymdiceError, audit, d, verify
from symdice.cli import main

CLAIMS = [
    (["n + 1", "1 + n"], [], "proved"),
    (["ab", "ba"], [], "proved"),
    (["n + 1", "n"], [], "refuted"),
    (["C(5,2)", "10"], [], "proved"),
    (["10*10/3", "33"], [], "refuted"),
    (["1/3", "0.33"], [], "checked"),
    (["1/3", "33%"], [], "checked"),
    (["16.7% = P(2d6 = 7)"], [], "checked"),
    (["7n/2", "mean((n)d6)"], [], "proved"),
    (["2^n > n²"], ["n >= 5"], "proved"),
    (["2^n > n²"], ["n=2.."], "refuted"),
    (["n - n", "0"], ["n=0..3"], "proved"),
    (["0 < n <= n^2"], [], "proved"),
    (["0 < n < n^2"], [], "refuted"),
    (["(6-abs(s-7))/36", "2d6 = s"], ["s=2..20"], "refuted"),
]


@pytest.mark.parametrize(("sides", "where", "status"), CLAIMS)
def test_python_and_the_command_agree(sides, where, status, capsys):
    verdict = verify(*sides, where=where)
    assert verdict.status == status
    assert main(["verify", *sides, *where]) == (status == "refuted")
    assert any(line.partition(": ")[2] in verdict.reason for line in capsys.readouterr().out.splitlines())


def test_text_stands_beside_anything_else():
    positive = Symbol("n", integer=True, positive=True)
    assert verify("7n/2", (positive @ d(6)).mean()).status == "proved"
    assert verify(["n + 1", "2n"], [1 + n, "n + n"]).status == "proved"
    assert verify({1: "1/2", 2: "1 - 1/2"}, d(2)).status == "proved"
    assert verify("n^2", lambda n: n * n, n="0..5").domain == "n from 0 to 5"
    assert verify(Fraction(100, 3), "33").status == "checked"
    assert verify("n + 1", "n", asymptotic="n").status == "proved"
    assert verify("mean(d6r1)", 4, dialect="roll20").status == "proved"
    assert audit([("sum", "n + 1", "1 + n")]).summary() == "1 proved, 0 checked, 0 refuted"


@pytest.mark.parametrize(
    ("sides", "options", "cause"),
    [
        (["sinx", "sin x"], {}, "sinx"),
        (["1/2n", "n/2"], {}, "more than one way"),
        *[(["n < 5"], {"n": values}, "more than one way") for values in ("-5-100", "0.5-10", "1-3,7")],
        (["2^n > n^2"], {"n": "5-100"}, r"n=5\.\.100"),
        ([["n"], "n"], {}, "single value"),
        ([functools.reduce(lambda inner, _: [inner], range(5000), 1), 1], {}, "nested too deeply"),
        (["n + 1"], {}, "stands alone"),
        (["n", "n"], {"where": "n + 1"}, "neither a range"),
        (["n", "n"], {"where": "n=1..3", "n": range(3)}, "two ranges"),
        (["n", "n"], {"where": "k > 1"}, "k"),
    ],
)
def test_text_that_cannot_be_read_is_refused(sides, options, cause):
    with pytest.raises((SymdiceError, TypeError), match=cause):
        verify(*sides, **options)
