"""Recurrences of sums.

Ours is `recurrence`, with its certificate and edge terms checked and its order lowered. Maxima's is `Zeilberger` alone,
by its own clock. Both recurrences must hold of the sum's exact values. These rows need `maxima` and `maxima-share`.
"""

import shutil
import subprocess
from fractions import Fraction

import sympy
from sympy import Sum, binomial
from sympy.abc import k, n

from benchmarks.harness import Case, Timed
from symdice import recurrence, ways

AT = 30
recurrence(Sum(binomial(n, k), (k, 0, n)), n)  # loads the modules before the clock starts


def maxima(term):
    text = str(term).replace("**", "^")
    script = (
        "display2d:false$ linel:100000$ load(zeilberger)$ MAX_ORD:6$ t0:elapsed_real_time()$ "
        f"z:Zeilberger({text},k,n)$ t1:elapsed_real_time()$ print(found,t1-t0,subst({AT},n,z[1][2]))$"
    )
    output = subprocess.run(["maxima", "--very-quiet", "--batch-string", script], capture_output=True, text=True).stdout
    _, seconds, weights = next(line for line in output.splitlines() if line.startswith("found")).split(None, 2)
    return Timed(max(float(seconds), 0.001), list(map(Fraction, weights.strip(" []").split(","))))


def case(work, formula, goal, peer="Maxima"):
    def holds(found):
        if not isinstance(found, list):
            later = [Fraction(str(c.subs(n, AT + len(found.coefficients)))) for c in map(sympy.S, found.coefficients)]
            found = [*later[::-1], -1]
        values = (Fraction(str(formula.subs(n, AT + i).doit())) for i in range(len(found)))
        assert any(found) and sum(weight * value for weight, value in zip(found, values)) == 0, work
        return True

    return Case(
        work, lambda: recurrence(formula, n), peer, (lambda: maxima(formula.function)) if peer else None, goal, holds
    )


def over_k(term, last=n):
    return Sum(term, (k, 0, last))


BESIDE_MAXIMA = [
    case("Σ C(n,k)⁸", over_k(binomial(n, k) ** 8), 100),
    case("the middle total of 2n d6", ways(2 * n, 6, 7 * n), 100),
    case("Σ C(n,k)⁷", over_k(binomial(n, k) ** 7), 50),
    case("Σ C(n,k)⁶", over_k(binomial(n, k) ** 6), 3),
    case("the middle total of 2n d5", ways(2 * n, 5, 6 * n), 3),
    case("Σ C(n,k)⁵", over_k(binomial(n, k) ** 5), 3),
    case("Apéry's numbers", over_k(binomial(n, k) ** 2 * binomial(n + k, k) ** 2), 3),
    case("Σ C(n,k)³", over_k(binomial(n, k) ** 3), 3),
    case("Dixon's sum", over_k((-1) ** k * binomial(2 * n, k) ** 3, 2 * n), 3),
]
if not shutil.which("maxima"):
    print("Maxima is not installed, so its rows are left out.")
CASES = [
    *BESIDE_MAXIMA * bool(shutil.which("maxima")),
    case("the middle total of 2n d20", ways(2 * n, 20, 21 * n), 5, ""),
]
