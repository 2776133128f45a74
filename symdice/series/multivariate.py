"""Polynomials in several variables, as dicts from tuples of exponents to rationals."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from flint import fmpq_mpoly_ctx

from symdice.budget import require, rough
from symdice.series.linear import to_flint
from symdice.series.scalars import Rational

Monomials: TypeAlias = dict[tuple[int, ...], Any]


def multiply_powers(powers: Sequence[tuple[dict[tuple[int, ...], Rational], int]], variables: int) -> Monomials:
    """The expanded product; its coefficients are rationals with a `numerator` and a `denominator`."""
    by_degree = math.prod(rough(1 + sum(n * max(m[v] for m in f) for f, n in powers)) for v in range(variables))
    by_choice = math.prod(rough(math.comb(n + len(f) - 1, n)) if min(n, len(f)) < 200 else 1e150 for f, n in powers)
    terms = min(by_degree, by_choice)
    bits = sum(rough(n) * math.log2(2 + sum(abs(c.numerator) + c.denominator for c in f.values())) for f, n in powers)
    require("this product with symbolic weights", terms * (5e-6 + bits * 3e-9), terms * (300 + bits / 3))
    ring = fmpq_mpoly_ctx.get(("v", variables), "lex")
    result = ring.constant(1)
    for factor, n in powers:
        result *= ring.from_dict({monomial: to_flint(c) for monomial, c in factor.items()}) ** n
    return {tuple(map(int, monomial)): c for monomial, c in result.terms()}
