"""Polynomials modulo the image of Gosper's operator, or of its differential twin.

The image of the power j has its highest term at j + d, for a fixed d, with a coefficient that is linear in j. So the
images clear every high term of a polynomial, but for at most one exceptional j, whose coefficient is 0 (Chen, Huang,
Kauers and Li, 2015; for the differential case, Bostan, Chen, Chyzak, Li and Xin, 2013). In the differential case j may
be negative, and the lowest terms are cleared in the same way.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from symdice.algebra.polynomials.integer_polynomials import IntegerPolynomial, IntegerRing, Laurent
from symdice.costs import CALL, ENTRY_BYTES, capped


class Reduced(NamedTuple):
    """scale·polynomial = rest + the image of `preimage()`."""

    rest: Laurent
    scale: IntegerPolynomial
    steps: list[
        tuple[int, IntegerPolynomial, IntegerPolynomial]
    ]  # a power, its coefficient, and the factor by which all before were scaled

    def preimage(self, ring: IntegerRing) -> Laurent:
        result, later = {}, ring.one
        for power, c, factor in reversed(self.steps):
            ring.charge(2, c, later)
            result[power], later = c * later, later * factor
        return result


class ReducingOperator(ABC):
    def __init__(self, ring: IntegerRing) -> None:
        self.ring = ring

    @abstractmethod
    def image(self, power: int) -> Laurent: ...

    @abstractmethod
    def pivots(self, lowest: int, highest: int) -> Iterator[tuple[int, int]]:
        """The terms to clear from a polynomial with these extreme exponents, in order, each with the power to use."""

    @abstractmethod
    def exceptions(self) -> list[int]:
        """The powers whose images lack the term that they should clear."""

    def reduced(self, polynomial: Laurent) -> Reduced:
        ring, scale, steps = self.ring, self.ring.one, []
        lowest, highest = min(polynomial, default=0), max(polynomial, default=0)
        span = capped(max(highest, 0) - min(lowest, 0))
        ring.meter.charge(span * CALL, span * ENTRY_BYTES)
        waiting = dict(polynomial)  # terms are scaled only once an image reaches them
        rest: Laurent = {}
        for exponent, power in self.pivots(lowest, highest):
            if exponent not in waiting and not rest.get(exponent):
                continue
            image = self.image(power)
            if exponent not in image:
                continue
            rest |= ring.scaled({i: waiting.pop(i) for i in waiting.keys() & image.keys()}, scale)
            c, factor = ring.cancelled(rest.pop(exponent), image[exponent])
            rest, scale = ring.scaled(rest, factor), scale * factor
            for i, value in ring.scaled(image, c).items():
                if i != exponent:
                    rest[i] = rest.get(i, ring.zero) - value
            steps.append((power, c, factor))
        rest |= ring.scaled(waiting, scale)
        return Reduced({i: value for i, value in rest.items() if value}, scale, steps)


def _root(slope: IntegerPolynomial, constant: IntegerPolynomial) -> list[int]:
    """The integer j with j·slope + constant = 0, if there is one."""
    if not slope:
        return []
    root = -int(constant.leading_coefficient() // slope.leading_coefficient())
    return [] if slope * root + constant else [root]


class GosperOperator(ReducingOperator):
    """y ↦ a(k)·y(k + 1) − b(k)·y(k), on polynomials."""

    def __init__(self, ring: IntegerRing, a: Laurent, b: Laurent) -> None:
        super().__init__(ring)
        self.a, self.b, degree = a, b, max([*a, *b])
        self.balanced = a.get(degree) == b.get(degree)
        self.rise = degree - self.balanced
        ring.meter.charge(capped(degree) * CALL, capped(degree) * ENTRY_BYTES)
        self._shifted = [a.get(i, ring.zero) for i in range(degree + 1)]  # a·(k + 1)ʲ for the next j
        self._images: list[Laurent] = []

    def image(self, power: int) -> Laurent:
        ring, zero = self.ring, self.ring.zero
        if power >= len(self._images):
            terms = capped(power + 1 - len(self._images)) * capped(power + len(self.a))
            ring.meter.charge(terms * CALL, terms * (ENTRY_BYTES + capped(power) / 16))
        for j in range(len(self._images), power + 1):
            row = dict(enumerate(self._shifted))
            for i, value in self.b.items():
                row[i + j] -= value
            self._images.append({i: value for i, value in row.items() if value})
            self._shifted = [x + y for x, y in zip([*self._shifted, zero], [zero, *self._shifted])]
        return self._images[power]

    def pivots(self, lowest: int, highest: int) -> Iterator[tuple[int, int]]:
        return ((power + self.rise, power) for power in range(highest - self.rise, -1, -1))

    def exceptions(self) -> list[int]:
        if not self.balanced:
            return []
        return [j for j in _root(self.a[self.rise + 1], self.image(0).get(self.rise, self.ring.zero)) if j >= 0]


class DifferentialOperator(ReducingOperator):
    """y ↦ a·x·y′ + b·y, on polynomials in x and 1/x. What remains lies around x⁰."""

    def __init__(self, ring: IntegerRing, a: Laurent, b: Laurent) -> None:
        super().__init__(ring)
        self.terms = {i: (a.get(i, ring.zero), b.get(i, ring.zero)) for i in a.keys() | b.keys()}
        self.low, self.high = min(self.terms), max(self.terms)
        self.middle = -((self.low + self.high - 1) // 2)  # from this power up, an image clears its highest term
        self._images: dict[int, Laurent] = {}

    def image(self, power: int) -> Laurent:
        if power not in self._images:
            self._images[power] = {i + power: c for i, (a, b) in self.terms.items() if (c := a * power + b)}
        return self._images[power]

    def pivots(self, lowest: int, highest: int) -> Iterator[tuple[int, int]]:
        yield from ((power + self.high, power) for power in range(highest - self.high, self.middle - 1, -1))
        yield from ((power + self.low, power) for power in range(lowest - self.low, self.middle))

    def exceptions(self) -> list[int]:
        above = [j for j in _root(*self.terms[self.high]) if j >= self.middle]
        return above + [j for j in _root(*self.terms[self.low]) if j < self.middle]
