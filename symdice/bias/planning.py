"""How many throws an experiment on one face needs.

In n throws the frequency of a face with chance p has the standard deviation √(p(1 − p)/n). It strays more than z of
those with chance about 2Φ(−z) by the normal approximation, and at most 1/z² by Chebyshev's inequality.
"""

import math
from fractions import Fraction
from typing import Literal, TypeAlias

from symdice.algebra.scalars import integer
from symdice.arguments import brief, one_of, proportion
from symdice.bias.chi_square_distribution import critical_value
from symdice.bias.precision import context_for, digits_before_point, to_real
from symdice.errors import SymdiceError
from symdice.typing import Numeric

Estimate: TypeAlias = Literal["normal", "chebyshev"]


def _is_normal(method: Estimate) -> bool:
    return one_of(method, "method", "normal", "chebyshev") == "normal"


def _normal_throws(*margins: tuple[Fraction, Fraction]) -> int:
    """⌈(Σ z·√scale)²⌉ for pairs of a two-sided risk, which fixes z, and a scale."""
    digits = 20 + max(digits_before_point(scale) for _, scale in margins)
    mp = context_for(digits)
    root = sum(mp.sqrt(to_real(scale, mp) * critical_value(risk, 1, digits)) for risk, scale in margins if risk < 1)
    return integer(mp.ceil(root**2))


def throws_needed(
    error: Numeric,
    chance: Numeric = Fraction(1, 6),
    *,
    confidence: Numeric = Fraction(19, 20),
    method: Estimate = "normal",
) -> int:
    """The fewest throws for the frequency of a face to lie within `error` of its chance, with this confidence.

    The normal figure is an approximation, and Chebyshev's a guarantee. For an unknown chance, 1/2 is the worst case.

    >>> throws_needed(0.01), throws_needed(0.01, method="chebyshev")
    (5336, 27778)
    """
    p, risk = proportion(chance, "chance"), 1 - proportion(confidence, "confidence")
    scale = p * (1 - p) / proportion(error, "error") ** 2
    return _normal_throws((risk, scale)) if _is_normal(method) else integer(math.ceil(scale / risk))


def throws_to_detect(
    actual: Numeric,
    claimed: Numeric = Fraction(1, 6),
    *,
    level: Numeric = Fraction(1, 20),
    power: Numeric = Fraction(4, 5),
    method: Estimate = "normal",
) -> int:
    """The throws for a two-sided test at this level to expose, with chance `power`, a face's `actual` chance.

    The face is chosen before throwing. The gap between the two chances must hold the margins of both.

    >>> throws_to_detect(0.2), throws_to_detect(0.2, method="chebyshev")
    (1025, 5904)
    """
    true, said = proportion(actual, "actual"), proportion(claimed, "claimed")
    alarm, miss = proportion(level, "level"), 1 - proportion(power, "power")
    if true == said:
        raise SymdiceError("the actual chance is the claimed one: there is no bias to detect")
    if 2 * miss > 1:
        raise SymdiceError(f"power must be at least 1/2, not {brief(power)}")
    if_honest, if_biased = (p * (1 - p) / (true - said) ** 2 for p in (said, true))
    if _is_normal(method):
        return _normal_throws((alarm, if_honest), (2 * miss, if_biased))  # a miss lies on one side only
    return _squared_sum_of_roots(if_honest / alarm, if_biased / miss)


def _squared_sum_of_roots(a: Fraction, b: Fraction) -> int:
    """⌈(√a + √b)²⌉, exactly."""
    n = math.ceil(a + b) + math.isqrt(math.floor(4 * a * b)) - 1  # just under it
    while n < a + b or (n - a - b) ** 2 < 4 * a * b:
        n += 1
    return integer(n)
