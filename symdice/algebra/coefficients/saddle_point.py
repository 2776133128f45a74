"""Correct digits of a coefficient of G(x)/G(1), for a product of powers too large to treat exactly.

Cauchy's integral runs over the circle |x| = r through the saddle point, where the *tilted* distribution
g(j)·rʲ/G(r) has its mean at k. The trapezoid rule with M nodes is exact but for the coefficients a multiple of M
away, and Bernstein's inequality bounds those. Only a few dozen nodes matter around each peak of |G|; the whole circle
is searched by bisection with a bound on |G| over each arc, so that no peak is missed. A sum of coefficients is the
same integral with 1/(1 − x), on a circle just inside that pole. The result is accepted only when the bound on
its error is small beside it. (Flajolet and Sedgewick, "Analytic Combinatorics", chapter VIII.)
"""

import math

import mpmath

from symdice.algebra.decimals import GUARD_DIGITS, Real, ratio_digits, require_digits, with_digits
from symdice.algebra.polynomials.product import Factor, Product, Run
from symdice.algebra.scalars import Integer
from symdice.budget import Method, current_limits
from symdice.costs import CALL, FFT_BIT
from symdice.errors import TooLarge

_ATTEMPTS = 4
_MOST_DIGITS = 10_000  # of the integral


class _TiltedRun:
    """A run with its j-th term weighted by e^(uj), as a probability distribution."""

    def __init__(self, run: Run, u: Real, mp: mpmath.MPContext) -> None:
        self.run, self.mp = run, mp
        m, z = run.size, u * run.step
        self.one, self.all = mp.expm1(z), mp.expm1(m * z)
        self.value = self.all / self.one
        self.mean = run.step * (m / self.all - 1 / self.one + m - 1)
        near, far = (self.one + 1) / self.one**2, (self.all + 1) / self.all**2  # 1 / (4 sinh²(z/2)), and with mz
        self.variance = run.step**2 * (near - m * m * far)
        self.bounds = float(4 * near), float(4 * far), float(4 * self.variance / (run.step * m) ** 2)

    def at(self, node: int, nodes: int) -> Real:
        first = _turn(node * self.run.step, nodes, self.mp) * (self.one + 1)
        last = _turn(node * self.run.step * self.run.size, nodes, self.mp) * (self.all + 1)
        return (last - 1) / (first - 1) / self.value

    def deficit(self, low: int, high: int, nodes: int) -> float:
        """A lower bound on 1 − |φ|² over an arc, from its distance to the nearest peak."""
        start, width = low * self.run.step % nodes, (high - low) * self.run.step
        distance = min(start, nodes - start - width)
        if distance <= 0:
            return 0
        near, far, spread = self.bounds
        half_angle, m = math.pi * (distance / nodes), self.run.size
        wave = near * math.sin(max(half_angle, math.pi / 2 / m)) ** 2
        outer = (wave - far) / (1 + wave)
        return outer if half_angle * m >= math.pi / 2 else min(outer, spread * math.sin(m * half_angle) ** 2)


class _TiltedTerms:
    """Any polynomial with its j-th term weighted by e^(uj), as a probability distribution."""

    def __init__(self, factor: Factor, u: Real, mp: mpmath.MPContext) -> None:
        self.mp = mp
        r = mp.exp(u)
        weights = [(exponent, c * r**exponent) for exponent, c in factor.pairs]
        self.value = mp.fsum(weight for _, weight in weights)
        self.chances = [(exponent, weight / self.value) for exponent, weight in weights]
        self.mean = mp.fdot(self.chances)
        self.variance = mp.fsum(q * (exponent - self.mean) ** 2 for exponent, q in self.chances)
        # Measured from the heaviest term, the deficit suffers no cancellation in floats.
        centre = max(self.chances, key=lambda pair: pair[1])[0]
        self.centred = [(exponent - centre, float(q)) for exponent, q in self.chances]
        self.curvature = float(self.variance) * math.pi**2
        self.known: dict[int, float] = {}

    def at(self, node: int, nodes: int) -> Real:
        return self.mp.fdot((q, _turn(node * exponent, nodes, self.mp)) for exponent, q in self.chances)

    def _deficit_at(self, node: int, nodes: int) -> float:
        if node not in self.known:
            a = b = 0.0
            for exponent, q in self.centred:
                half_angle = math.pi * (((exponent * node + nodes // 2) % nodes - nodes // 2) / nodes)
                a += 2 * q * math.sin(half_angle) ** 2
                b += q * math.sin(2 * half_angle)
            self.known[node] = 2 * a - a * a - b * b
        return self.known[node]

    def deficit(self, low: int, high: int, nodes: int) -> float:
        """A lower bound on 1 − |φ|² over an arc: the second derivative of |φ|² is at most twice the variance."""
        ends = min(self._deficit_at(low, nodes), self._deficit_at(high, nodes))
        return max(0, ends * (1 - 1e-6) - self.curvature * ((high - low) / nodes) ** 2)


def _turn(node: int, nodes: int, mp: mpmath.MPContext) -> Real:
    return mp.expjpi(mp.mpf(2 * (node % nodes)) / nodes)


class _Circle:
    """The product on the circle of radius eᵘ."""

    def __init__(self, product: Product, u: Real, mp: mpmath.MPContext) -> None:
        self.u = u
        self.parts = [
            (_TiltedRun(factor, u, mp) if isinstance(factor, Run) else _TiltedTerms(factor, u, mp), n)
            for factor, n in product.powers.items()
        ]
        self.mean = mp.fsum(part.mean * n for part, n in self.parts)
        self.variance = mp.fsum(part.variance * n for part, n in self.parts)

    def peaks(self, nodes: int, negligible: float, most_arcs: float) -> list[int] | None:
        """The nodes of the upper half where |G| may exceed e^(−negligible) of its height; None if too many."""
        found, arcs = [], [(0, nodes // 2)]
        while arcs:
            if (most_arcs := most_arcs - 1) < 0:
                return None
            low, high = arcs.pop()
            fall = sum(-n * math.log1p(-min(part.deficit(low, high, nodes), 1 - 1e-9)) for part, n in self.parts)
            if fall / 2 > negligible + 1:
                continue
            if low == high:
                found.append(low)
            else:
                middle = (low + high) // 2
                arcs += [(middle + 1, high), (low, middle)]
        return found


def _saddle(product: Product, k: int, mp: mpmath.MPContext) -> _Circle:
    """Newton's method inside a bracket. Its accuracy bears on the work needed, not on the result."""
    low, high = -mp.inf, mp.inf
    circle = _Circle(product, mp.mpf(-1) / 1024 / product.degree, mp)  # a run's formulas are singular at u = 0
    for _ in range(200):
        if (circle.mean - k) ** 2 <= circle.variance / 16:
            break
        low, high = (circle.u, high) if circle.mean < k else (low, circle.u)
        odds = mp.log(k * (product.degree - circle.mean) / ((product.degree - k) * circle.mean))
        u = circle.u + odds * circle.mean * (1 - circle.mean / product.degree) / circle.variance
        reach = 1 + abs(circle.u)
        u = max(min(u, circle.u + reach), circle.u - reach)
        circle = _Circle(product, u if low < u < high else (low + high) / 2, mp)
    return circle


def _integral(
    product: Product, k: int, cumulative: bool, accuracy: float, seconds: float, mp: mpmath.MPContext
) -> tuple[Real, Real]:
    """The probability of k, or of at most k, and a bound on its error, of the order of e^(−accuracy) of G(r)/rᵏ."""
    if k == 0:
        firsts = ((1 if isinstance(f, Run) else f.pairs[0][1], f.norm, n) for f, n in product.powers.items())
        value = mp.fprod((mp.mpf(first) / norm) ** n for first, norm, n in firsts)
        return value, value * mp.exp(-accuracy)
    circle = _saddle(product, k, mp)
    negligible = accuracy
    if cumulative:
        inside = -min(3 / mp.sqrt(circle.variance), mp.one)
        circle = circle if circle.u < inside else _Circle(product, inside, mp)
        negligible -= float(mp.log(-mp.expm1(circle.u)))
    skew = mp.mpf(max(factor.degree for factor in product.powers)) * accuracy / 3
    reach = abs(circle.mean - k) + skew + mp.sqrt(skew**2 + 2 * accuracy * circle.variance)
    nodes = int(reach + (accuracy / -circle.u if cumulative else 0)) + 2 | 1
    peaks = circle.peaks(nodes, negligible, seconds / _arc_seconds(product))
    if peaks is None or len(peaks) * _node_seconds(product, mp.prec) > 10 * seconds:
        return mp.zero, mp.nan
    r, total = mp.exp(circle.u), mp.zero
    for node in peaks:
        value = mp.fprod(part.at(node, nodes) ** n for part, n in circle.parts) * _turn(-node * k, nodes, mp)
        if cumulative:
            value /= 1 - r * _turn(node, nodes, mp)
        total += value.real * (2 if node else 1)
    logs = (n * mp.log(part.value / factor.norm) for (part, n), factor in zip(circle.parts, product.powers))
    scale = mp.exp(mp.fsum(logs) - k * circle.u)
    return scale * total / nodes, scale * 8 * mp.exp(-accuracy)


def _arc_seconds(product: Product) -> float:
    return (3 + sum(2 if isinstance(factor, Run) else factor.size for factor in product.powers)) * CALL


def _node_seconds(product: Product, bits: float) -> float:
    return _arc_seconds(product) * 40 * (1 + (bits / 600) ** 2)


def _unreachable(product: Product, k: int) -> bool:
    """A proof that the coefficient is 0: near an end by listing the exponents, elsewhere by their remainders."""

    def reached(product: Product, size: int, wrap: bool) -> int:
        found = 1
        for factor, n in product.powers.items():
            pairs = Run(min(factor.size, size), factor.step).pairs if isinstance(factor, Run) else factor.pairs
            moves = {exponent % size for exponent, _ in pairs if wrap or exponent < size}
            for _ in range(min(n, size)):
                before, wide = found, 0
                for move in moves:
                    wide |= found << move
                found = (wide | (wide >> size if wrap else 0)) & ((1 << size) - 1)
                if found == before:
                    break
        return found

    most = 30_000
    by_count = sorted(product.powers, key=product.powers.__getitem__, reverse=True)
    steps = {math.gcd(*(factor.step for factor in by_count[:end])) for end in range(1, len(by_count))}
    return (k < most and not reached(product, k + 1, False) >> k) or any(
        not reached(product, step, True) >> k % step & 1 for step in steps if 1 < step < most
    )


def _approximate(product: Product, k: int, cumulative: bool, digits: int, seconds: float) -> Real:
    """None where the integral cannot be bounded in about `seconds`."""
    mp = mpmath.MPContext()
    wanted = (digits + GUARD_DIGITS) * math.log(10)
    spare = 5 * product.degree.bit_length() + 60
    mp.prec = int(wanted * 1.45) + spare
    if not cumulative and 2 * k > product.degree:
        product, k = product.mirrored(), product.degree - k
    upper = cumulative and k > _Circle(product, mp.mpf(-1) / 1024 / product.degree**2, mp).mean
    for attempt in range(_ATTEMPTS):
        accuracy = (wanted + 10 + (0 if cumulative else math.log(product.degree) / 2)) * 2**attempt
        mp.prec = int(accuracy * 1.45) + spare
        if upper:
            value, error = _integral(product.mirrored(), product.degree - k - 1, True, accuracy, seconds, mp)
            value = 1 - value
        else:
            value, error = _integral(product, k, cumulative, accuracy, seconds, mp)
        if error < value * mp.exp(-wanted):
            return value
        if not cumulative and _unreachable(product, k):
            return mp.zero
        if mp.isnan(error):
            break
    return None


def probability_digits(product: Product, k: int, cumulative: bool, digits: int, exact: Method[Integer]) -> Real:
    """The coefficient of xᵏ (or the sum up to it) over G(1), for step 1; by `exact` where that is quicker or needed."""
    require_digits(digits)
    if k < 0 or k > product.degree - cumulative:
        return ratio_digits(int(cumulative and k >= 0), 1, digits)
    exact_fits = Method(exact.seconds, exact.memory + product.bits, exact.run).fits
    exact_seconds = exact.seconds + product.bits * 6 * FFT_BIT
    exact_is_quicker = exact_fits and exact_seconds < 6 * _node_seconds(product, 10 * digits)
    if product.degree < 1e100 and digits <= _MOST_DIGITS and not exact_is_quicker:
        seconds = min(current_limits().seconds / 20, exact_seconds / 5 + 2000 * CALL)
        value = _approximate(product, k, cumulative, digits, seconds)
        if value is not None:
            return with_digits(value, digits)
    if not exact_fits:
        raise TooLarge(
            "these digits cannot be guaranteed within the limits: the exact answer is too long, and the outcomes "
            "are too unevenly spaced, or the digits too many, for the integral. "
            "To raise the limit: `with symdice.limits(seconds=...):`"
        )
    return ratio_digits(exact.run(), product.total(), digits)
