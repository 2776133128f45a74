"""What a notebook typesets is the formula: sympy's own LaTeX of each kind of answer reads back, and compiles."""

import shutil
import subprocess
from fractions import Fraction
from functools import cache

import pytest
import sympy
from sympy.abc import a, b, k, m, n, p, r, s, x

from symdice import Chain, Deck, Die, P, Pool, Walk, asymptotic, collect, d, guess, recurrence, wait, ways
from symdice.notation import parse_formula
from symdice.symbolic.expressions.constants import is_zero
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.printing import spelt
from symdice.symbolic.expressions.substitute import evaluate

COIN = Die({0: 1 - p, 1: p})
STEP = Die({-1: 1 - p, 1: p})
POINT = {a: 3, b: 4, k: 2, m: 4, n: 3, r: 2, s: 8, p: Fraction(1, 3), x: Fraction(2, 5)}
ANSWERS = {
    "ways": lambda: ways(n, m, s),
    "polynomial pieces": lambda: ways(3, 6, s, piecewise=True),
    "a tail": lambda: (n @ d(m)).sf(s),
    "a loaded sum": lambda: (n @ Die([1, 2, 4, 4])).pmf(s),
    "a binomial chance": lambda: (n @ COIN).pmf(k),
    "a generating function": lambda: (n @ d(m)).gf(x),
    "a closed one": lambda: (n @ d(m)).pgf(x, closed=True),
    "a deviation": lambda: (n @ d(m)).std(),
    "an entropy": lambda: COIN.entropy(),
    "a remainder": lambda: P((n @ d(6) % 7).eq(0)),
    "a remainder of faces": lambda: (d(m) % 3).mean(),
    "a comparison": lambda: P(d(m) > d(n)),
    "a clipped die": lambda: d(m).clip(high=k).mean(),
    "a condition": lambda: d(6).given(low=n).mean(),
    "the highest die": lambda: Pool(d(m), n).highest().var(),
    "the mean of kept dice": lambda: Pool(d(6), n).highest(2).mean(),
    "a place": lambda: Pool(d(6), 3).keep(r - 1).mean(),
    "birthdays": lambda: Pool(d(m), n).largest_set().pmf(1),
    "a hand": lambda: Deck({"red": a, "black": b}).deal(n).count("red").pmf(k),
    "an explosion": lambda: d(m).explode().mean(),
    "its chances": lambda: d(6).explode().pmf(s),
    "a wait": lambda: wait(COIN, 1, times=r).pmf(s),
    "surds": lambda: wait(d(2), [1, 1]).pmf(n),
    "a sum over roots": lambda: wait(d(2), [1, 1, 1]).pmf(s),
    "a pattern": lambda: wait(COIN, [1, 0, 1]).var(),
    "a collector": lambda: collect(d(m)).var(),
    "an expectation": lambda: wait(d(2), 1).expect(1 / k, k),
    "ruin": lambda: Walk(STEP, start=k, low=0, high=m).duration().mean(),
    "one wall": lambda: Walk(STEP, start=k, low=0).never_ends(),
    "a chain": lambda: Chain(0, lambda state: COIN.map(lambda head: (state + head) % 2)).after(n).pmf(0),
    "an expansion": lambda: asymptotic(sympy.binomial(2 * n, n), n, terms=2),
    "a solved recurrence": lambda: recurrence(sympy.Sum(sympy.binomial(n, k) ** 2, (k, 0, n)), n).formula,
    "a guess": lambda: guess([1, 1, 2, 5, 14, 42, 132, 429], n).formula,
}
SETTINGS = [lambda f: f, lambda f: f**2, lambda f: 1 - 2 * f / (x + 1), lambda f: (n + 1) * f * x**n]


@cache
def formulas(name):
    answer = expression(ANSWERS[name]())
    return [setting(answer) for setting in SETTINGS]


@pytest.mark.parametrize("write", [sympy.latex, lambda value: spelt(value, latex=True)], ids=["notebook", "ours"])
@pytest.mark.parametrize("name", ANSWERS)
def test_latex_reads_back(name, write):
    for formula in formulas(name):
        read = expression(parse_formula(write(formula)))
        values = [
            expression(evaluate(side, {letter: POINT[sympy.Symbol(letter.name)] for letter in side.free_symbols}))
            for side in (read, formula)
        ]
        assert is_zero(values[0] - values[1]), write(formula)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_latex_compiles(tmp_path):
    body = "\n\n".join(formula._repr_latex_() for name in ANSWERS for formula in formulas(name))
    page = rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "page.tex").write_text(page, encoding="utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "page.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-2000:]
