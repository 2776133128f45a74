"""The regularised upper incomplete gamma function Q(a, x) = Γ(a, x)/Γ(a), which is Arb's, and its inverse in x.

log Q is concave in log x. So Newton's method descends to a solution of Q(a, x) = e⁻ᵗ without overshooting from any
point above it, such as Laurent and Massart's a + √(2at) + t.
"""

from fractions import Fraction

from flint import acb, arb, fmpq

from symdice.algebra import balls
from symdice.budget import require
from symdice.costs import BIT, CALL, capped


def _ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def _seconds(shape: Fraction, bits: int) -> float:
    """Return the cost of one value. Where the shape is too great for a series, Arb integrates."""
    return 100 * CALL + capped(bits) ** 2 * BIT * (5 + (2000 + 3 * capped(bits)) * (shape > 80 * bits))


def upper_gamma(shape: Fraction, x: Fraction, bits: int) -> balls.Ball:
    """Return Q(shape, x) with this many significant bits, for x ≥ 0."""
    working = bits + 16 + int(x + shape).bit_length()  # e⁻ˣ loses the bits of x
    while True:
        require("this tail", _seconds(shape, working), working)
        with balls.precision(working):
            value = _ball(x).gamma_upper(_ball(shape), regularized=1)
            if value.is_finite() and value.rel_accuracy_bits() >= bits:
                return acb(value)
        working += working // 2


def inverse_upper_gamma(shape: Fraction, chance: Fraction, bits: int) -> balls.Ball:
    """Return the x with Q(shape, x) = chance, to this many significant bits, for 0 < chance < 1."""
    nines = int(1 / (1 - chance)).bit_length()  # these leading bits of Q say nothing of x
    working = bits + nines + 16
    require("this critical value", (15 + nines) * _seconds(shape, working), working)
    with balls.precision(working + 2 * int(shape + chance.denominator.bit_length()).bit_length()):
        a, depth = _ball(shape), -_ball(chance).log()
        x, step = (a + (2 * a * depth).sqrt() + depth).mid(), arb(1)
        while abs(step) > arb(2) ** -bits:
            tail = upper_gamma(shape, balls.middle(acb(x)), working).real
            slope = (a * x.log() - x - a.lgamma()).exp() / tail  # of −log Q against log x
            step = ((tail.log() + depth) / slope).mid()
            x = (x * step.exp()).mid()
        return acb(x)
