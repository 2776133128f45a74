"""The closed form of a sequence with a constant-coefficient recurrence."""

import math
from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Add, Piecewise

from symdice.series.scalars import Exact, Rational
from symdice.series.sequences import Mode, extended, modes, shortest_recurrence
from symdice.symbolic.expressions import expression, tidy

_MOST_STRANDS = 100


def _mode(mode: Mode, k: Any) -> Any:
    t = sympy.Dummy("t")
    polynomial = sympy.Poly(mode.polynomial[::-1], t)

    def amplitude(root: Any) -> Any:
        rows = enumerate(mode.amplitudes)
        return Add(
            *(k**j * sympy.expand(Add(*(expression(c) * root**i for i, c in enumerate(row)))) for j, row in rows)
        )

    if polynomial.degree() > 2:
        return sympy.RootSum(polynomial, sympy.Lambda(t, amplitude(t) * t**k)) if amplitude(t) != 0 else 0
    roots = [sympy.expand(root) for root in sympy.roots(polynomial)]
    if roots[0].is_real:
        return Add(*((tidy(amplitude(root)) if root.is_Rational else amplitude(root)) * root**k for root in roots))
    root = max(roots, key=sympy.im)
    if not (angle := sympy.arg(root) / sympy.pi).is_Rational:
        return Add(*(amplitude(root) * root**k for root in roots))
    whole = sympy.expand(amplitude(root))
    imaginary = whole.coeff(sympy.I)
    real = sympy.expand(whole - sympy.I * imaginary)
    return 2 * abs(root) ** k * (real * sympy.cos(angle * sympy.pi * k) - imaginary * sympy.sin(angle * sympy.pi * k))


def closed_form(terms: Sequence[Rational], recurrence: Sequence[Rational], k: Any) -> Exact:
    """a(k) for k ≥ 0, given at least as many first terms as the recurrence is long; it holds for all later terms."""
    recurrence = list(recurrence)
    while recurrence and not recurrence[-1]:
        recurrence.pop()
    order = len(recurrence)
    first = len(terms) - order
    while first and terms[first + order - 1] == sum(
        c * terms[first + order - 1 - j] for j, c in enumerate(recurrence, 1)
    ):
        first -= 1
    stride = math.gcd(*(j for j, c in enumerate(recurrence, 1) if c))
    if 2 < stride <= _MOST_STRANDS:  # strands that do not mix have simpler roots
        longer = extended(terms, recurrence, len(terms) + 2 * order + 2 * stride)
        strands: dict[Any, list[int]] = {}
        for r in range(stride):
            strand = closed_form(longer[r::stride], recurrence[stride - 1 :: stride], sympy.floor(k / stride))
            strands.setdefault(strand, []).append(r)
        shift, variable = k.as_coeff_Add() if k.as_coeff_Add()[0].is_Integer else (0, k)
        *rarer, (usual, _) = sorted(strands.items(), key=lambda item: len(item[1]))
        pieces = [
            (strand, sympy.Or(*(sympy.Eq(sympy.Mod(variable, stride), (r - shift) % stride) for r in rs)))
            for strand, rs in rarer
        ]
        return Piecewise(*pieces, (usual, True))
    place = sympy.Dummy("k", integer=True)
    general = Add(*(_mode(mode, place) for mode in modes(recurrence, terms[first : first + order], first)))
    exceptions = [(expression(term), sympy.Eq(k, j)) for j, term in enumerate(terms[:first]) if term]
    zeros = [(0, k < first)] if len(exceptions) < first else []
    return Piecewise(*exceptions, *zeros, (general.xreplace({place: k}), True))


def fitted(terms: Sequence[Rational], k: Any) -> Exact:
    """The closed form of the shortest recurrence, from enough terms to fix it."""
    return closed_form(terms, shortest_recurrence(terms), k)
