"""The coefficients of a product of powers, summed by exponent modulo k, as real formulas in the counts.

With ω = e^(2πi/k), the sum for remainder r is (1/k) · Σⱼ ω^(−jr) · G(ωʲ). Each factor's value is written as
size·e^(i·angle), and the terms for j and k − j join into one cosine. Where every symbolic power has a rational base,
the cosines are summed too.
"""

import math
from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Add, cos, pi, sin

from symdice.budget import require
from symdice.symbolic.coefficients import RunPower, TermsPower
from symdice.symbolic.constants import simplest
from symdice.symbolic.expressions import expression


def _polar(power: RunPower | TermsPower, turn: Any) -> tuple[Any, Any]:
    """A real size, which may be negative, and an angle for the factor's value at e^(i·turn), over its value at 1."""
    if isinstance(power, RunPower):
        half = turn * power.step / 2
        if sin(half) == 0:
            return sympy.S.One, sympy.S.Zero
        size, angle = sin(power.size * half) / sin(half) / power.size, half * (power.size - 1)
    else:
        total, degree = sum(weight for _, weight in power.pairs), power.pairs[-1][0]
        angle = turn * degree / 2
        size, aside = (
            expression(simplest(Add(*(w * part(turn * e - angle) for e, w in power.pairs)) / total))
            for part in (cos, sin)
        )
        if size == 0:
            size, angle = aside, angle + pi / 2
        elif aside != 0:
            size, angle = sympy.sqrt(size**2 + aside**2), angle + sympy.atan2(aside, size)
    return expression(simplest(size)), angle


def remainders(powers: Sequence[RunPower | TermsPower], low: Any, step: int, modulus: int) -> list[Any]:
    """For each r, the share of x^low · G(x^step) whose exponent leaves remainder r."""
    require("these formulas for remainders", modulus**2 * (1 + len(powers)) * 5e-3)
    counts = set().union(*(expression(part).free_symbols for part in (low, *(power.count for power in powers))))
    waves = []
    for j in range(modulus // 2 + 1):
        turn = 2 * pi * j / modulus
        polar = [(*_polar(power, turn * step), power.count) for power in powers]
        angle = sympy.expand(turn * low + Add(*(angle * count for _, angle, count in polar)))
        size = sympy.Mul(*(size**count for size, _, count in polar))
        for symbol in counts:  # a whole number of half turns for each count is a sign
            halves = angle.coeff(symbol) / pi
            if halves.is_Rational:
                whole = math.floor(halves + sympy.S.Half)
                angle, size = sympy.expand(angle - whole * pi * symbol), size * (-1) ** (whole % 2 * symbol)
        waves.append((sympy.powsimp(size) * (1 if 2 * j % modulus == 0 else 2), angle, turn))
    shares = []
    for r in range(modulus):
        grouped: dict[Any, Any] = {}
        for size, angle, turn in waves:
            constant, varying = (size * cos(angle - turn * r)).as_independent(*counts, as_Add=False)
            grouped[varying] = grouped.get(varying, 0) + constant
        shares.append(Add(*(expression(simplest(c)) * varying / modulus for varying, c in grouped.items())))
    return shares
