"""A ball that holds one coefficient of G = ∏ Fⁿ, or a tail of them, for rational F that are generating functions.

The trapezoid rule for Cauchy's integral, with M nodes on the circle |x| = eᵘ through the saddle point, is exact but for
the coefficients a multiple of M away. Chernoff's bound from two neighbouring circles covers those. Arcs on which |G| is
negligible are found by bisection, and bounded as a whole. A tail is the same integral with 1/(1 − x), on a circle
inside or outside that pole. Every choice of circle and nodes bears only on how narrow the ball is.
"""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

from flint import acb, acb_poly, arb, fmpq

from symdice.algebra import balls
from symdice.algebra.rational.poles import in_balls, roots_of
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.budget import Meter
from symdice.costs import CALL, multiplication

Side: TypeAlias = Literal[-1, 0, 1]  # the terms up to k; term k; the terms beyond k

_FARTHEST = 2.0**40  # stands for the logarithm of a pole at infinity


class _Factor:
    """F without its shift, as the series that converges on the unit circle."""

    def __init__(self, function: RationalFunction) -> None:
        self.sides = in_balls(function.numerator), in_balls(function.denominator)
        self.numerator, self.denominator = (acb_poly(list(map(acb, side.coeffs()))) for side in self.sides)
        # It converges as far as the nearest positive pole on each side (Pringsheim).
        poles = [z.real.log() for z, _ in roots_of(function.denominator) if z.imag.is_zero() and z.real > 0]
        if any(pole.contains(0) for pole in poles):
            raise balls.Imprecise(acb(poles[0]))
        self.low = max((pole.upper() for pole in poles if pole < 0), default=arb(-_FARTHEST))
        self.high = min((pole.lower() for pole in poles if pole > 0), default=arb(_FARTHEST))

    def __call__(self, x: acb) -> acb:
        return self.numerator(x) / self.denominator(x)

    def tilted(self, u: arb) -> tuple[arb, arb, arb]:
        """log F(eᵘ) and its two derivatives, which are the mean and the variance of the tilted distribution."""
        r, found = u.exp(), []
        for side in self.sides:
            value, slope = side(r), side.derivative()
            mean = r * slope(r) / value
            found.append((abs(value).log(), mean, r * r * slope.derivative()(r) / value + mean - mean * mean))
        (a, b, c), (d, e, f) = found
        return a - d, b - e, c - f


class Contour:
    """Made and used at one precision."""

    def __init__(self, powers: Sequence[tuple[RationalFunction, int]]) -> None:
        self.powers = [(_Factor(function), n) for function, n in powers]
        self.shift = sum(function.shift * n for function, n in powers)
        self.low, self.high = max(f.low for f, _ in self.powers), min(f.high for f, _ in self.powers)
        length = sum(f.numerator.length() + f.denominator.length() + 60 for f, _ in self.powers)
        self.node_seconds = length * (CALL / 4 + multiplication(balls.current_bits()))

    def _tilted(self, u: arb) -> list[arb]:
        rows = ([n * value for value in factor.tilted(u)] for factor, n in self.powers)
        return [sum(column, arb(0)) for column in zip(*rows)]

    def _saddle(self, k: int) -> arb:
        """Newton's method inside a bracket."""
        low, high, u = self.low, self.high, arb(0)
        for _ in range(balls.current_bits()):
            _, mean, variance = self._tilted(u)
            if not (mean - k) ** 2 > variance / 16 + fmpq(1, 16):
                break
            low, high = (u, high) if mean < k else (low, u)
            reach = 1 + abs(u)
            step = (u + ((k - mean) / variance).min(reach).max(-reach)).mid()
            u = step if low < step < high else ((low + high) / 2).mid()
        return u

    def enclosure(self, k: int, side: Side, accuracy: float) -> arb:
        """With an error of about e^(−accuracy) of Chernoff's bound."""
        k -= self.shift
        u = self._saddle(k)
        height, _, variance = self._tilted(u)
        if side:
            unit = (1 / self._tilted(arb(0))[2].sqrt()).min(arb(1))
            if side * u < -3 * unit:  # this tail is most of the whole
                return 1 - self.enclosure(k + self.shift, -side, accuracy)
            room = abs(self.high if side > 0 else self.low) / 2
            if side * u < (away := (unit * max(2, math.sqrt(accuracy) / 2)).min(room).min(arb(2)).mid()):
                best, u = height - u * k, side * away  # nearer to the pole at 1, there would be too many nodes
                height, _, variance = self._tilted(u)
                accuracy += max(float((height - u * k - best).mid()), 0)
        ends = arb(0) if side > 0 else self.low, arb(0) if side < 0 else self.high
        beside = [self._beside(u, end, k, height, variance, accuracy) for end in ends]
        needed = max(((rise + accuracy) / step).upper() for rise, step in beside)
        if not needed.is_finite():
            raise balls.Imprecise(acb(u))
        nodes = max(int(balls.middle(acb(needed))), 0) + 2 | 1
        aliased = sum((rise.exp() / (step * nodes).expm1() for rise, step in beside), arb(0))
        return (self._trapezoid(u, k, side, nodes, accuracy) + arb(0, aliased.abs_upper())) * (height - u * k).exp()

    def _beside(self, u: arb, end: arb, k: int, height: arb, variance: arb, accuracy: float) -> tuple[arb, arb]:
        """For a circle towards `end`: by how much the logarithm of Chernoff's bound is greater, and its distance."""
        direction = 1 if end > u else -1
        widest = (2 * accuracy / variance).sqrt().min(abs(end - u) * fmpq(15, 16)).min(arb(accuracy)).mid()
        steps = (widest / 2**halvings for halvings in range(4))
        options = [(self._tilted(u + direction * h)[0] - height - direction * h * k, h) for h in steps]
        return min(options, key=lambda option: ((option[0] + accuracy) / option[1]).mid())

    def _trapezoid(self, u: arb, k: int, side: Side, nodes: int, accuracy: float) -> arb:
        """The mean over the nodes, in units of Chernoff's bound. Conjugate nodes give conjugate values."""
        r, meter, total = u.exp(), Meter("these digits"), arb(0)
        parts = [(factor, n, factor(acb(r)).real, factor.tilted(u)[2]) for factor, n in self.powers]
        negligible = arb(-accuracy).exp() * nodes / 100
        known: dict[int, list[acb]] = {}

        def values(node: int) -> list[acb]:
            if node not in known:
                x = r * _turn(arb(fmpq(node, nodes)))
                known[node] = [factor(x) / top for factor, _, top, _ in parts]
            return known[node]

        def greatest(low: int, high: int) -> arb:
            """Of the integrand on an arc. The second derivative of |φ|² is at most twice the variance."""
            first, last = arb(fmpq(low, nodes)), arb(fmpq(high, nodes))
            arc = r * _turn(first.union(last))
            bound = 1 / abs(1 - r * _turn(first)) if side else arb(1)  # the arc's start is nearest to the pole
            for (factor, n, top, variance), a, b in zip(parts, values(low), values(high)):
                size = (abs(a).max(abs(b)) ** 2 + variance * (arb.pi() * (last - first)) ** 2).sqrt().upper()
                direct = abs(factor(arc) / top).upper()
                bound *= min(arb(1), *(each for each in (size, direct, arb(1)) if each.is_finite())) ** n
            return bound

        arcs = [(0, nodes // 2)]
        while arcs:
            low, high = arcs.pop()
            meter.charge(3 * self.node_seconds)
            if high - low < 4:
                for node in range(low, high + 1):
                    value = _turn(arb(fmpq(-node * k % nodes, nodes)))
                    value = math.prod((each ** part[1] for each, part in zip(values(node), parts)), start=value)
                    if side:
                        value /= side * (r * _turn(arb(fmpq(node, nodes))) - 1)
                    total += value.real * (2 if node else 1)
            elif (most := greatest(low, high) * 2 * (high - low + 1)) < negligible:
                total += arb(0, most.upper())
            else:
                middle = (low + high) // 2
                arcs += [(middle + 1, high), (low, middle)]
        return total / nodes


def _turn(share: arb) -> acb:
    sine, cosine = (2 * share).sin_cos_pi()
    return acb(cosine, sine)
