"""Series multisection: the coefficients of a product of powers, summed by exponent modulo k, as real formulas.

With ω = e^(2πi/k), the sum for remainder r is (1/k) · Σⱼ ω^(−jr) · G(ωʲ). Each factor's value is written as
size·e^(i·angle), and the terms for j and k − j join into one cosine. Where every symbolic power has a rational base,
the cosines are summed too.
"""

import math

import sympy
from sympy import Add, Expr, cos, pi, sin

from symdice.algebra.field import quotient, total
from symdice.budget import require
from symdice.costs import TERM
from symdice.symbolic.coefficients.of_products import RunPower, TermsPower
from symdice.symbolic.coefficients.partial_sums import Powers
from symdice.symbolic.expressions.constants import simplest
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import tidy


def _polar(power: RunPower | TermsPower, turn: Expr) -> tuple[Expr, Expr]:
    """A real size, which may be negative, and an angle for the factor's value at e^(i·turn), over its value at 1."""
    if isinstance(power, RunPower):
        half = turn * power.step / 2
        if sin(half) == 0:
            return sympy.S.One, sympy.S.Zero
        return expression(simplest(sin(power.size * half) / sin(half) / power.size)), half * (power.size - 1)
    angle = turn * max(power.terms) / 2
    chances = {e: expression(quotient(w, total(power.terms.values()))) for e, w in power.terms.items()}
    size, aside = (
        expression(simplest(tidy(Add(*(c * part(turn * e - angle) for e, c in chances.items())))))
        for part in (cos, sin)
    )
    if size == 0 or aside == 0:
        return size + aside, angle + (pi / 2 if aside != 0 else 0)
    length = expression(simplest(sympy.sqrt(size**2 + aside**2)))
    return length, angle + sympy.Piecewise((0, sympy.Eq(length, 0)), (sympy.atan2(aside, size), True))


def remainder_chances(powers: Powers, modulus: int) -> list[Expr]:
    """For each r, the chance of an outcome that leaves remainder r."""
    lattice, factors = powers.lattice, powers.factors
    require("these formulas for remainders", modulus**2 * (1 + len(factors)) * 25 * TERM)
    low = lattice.assumed(lattice.offset)
    counts = low.free_symbols.union(*(power.times.free_symbols for power in factors))
    waves = []
    for j in range(modulus // 2 + 1):
        turn = 2 * pi * j / modulus
        polar = [(*_polar(power, turn * lattice.step), power.times) for power in factors]
        angle = sympy.expand(turn * low + Add(*(angle * times for _, angle, times in polar)))
        size = sympy.Mul(*(size**times for size, _, times in polar))
        for symbol in counts:  # an integer number of half turns for each count is a sign
            halves = angle.coeff(symbol) / pi
            if halves.is_Rational:
                nearest = math.floor(halves + sympy.S.Half)
                angle, size = sympy.expand(angle - nearest * pi * symbol), size * (-1) ** (nearest % 2 * symbol)
        waves.append((sympy.powsimp(size) * (1 if 2 * j % modulus == 0 else 2), angle, turn))
    remainders = []
    for r in range(modulus):
        grouped: dict[Expr, Expr] = {}
        for size, angle, turn in waves:
            constant, varying = (size * cos(angle - turn * r)).as_independent(*counts, as_Add=False)
            grouped[varying] = grouped.get(varying, 0) + constant
        remainders.append(Add(*(expression(simplest(c)) * varying / modulus for varying, c in grouped.items())))
    if any(chance.has(sympy.atan2) for chance in remainders):
        remainders[-1] = 1 - Add(
            *remainders[:-1]
        )  # so that the field sees their sum, and cancels it where one of them is 0
    return list(map(lattice.letters.restored, remainders))
