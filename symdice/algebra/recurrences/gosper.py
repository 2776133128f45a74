"""Gosper's algorithm, as a reduction of polynomials modulo the image of an operator; and its differential twin.

Let H(k + 1)/H(k) = a(k)/b(k + 1) be in Gosper's form, and p a polynomial. Then p·H has a hypergeometric antidifference
exactly if Gosper's equation

    a(k)·y(k + 1) − b(k)·y(k) = p(k)

has a polynomial solution y, and the antidifference is b·y·H (Gosper, 1978). The left side is a linear operator on y.

The image of the power j has its highest term at j + d, for a fixed d, with a coefficient that is linear in j. So the
images clear every high term of a polynomial, but for at most one exceptional j, whose coefficient is 0. The equation is
solvable just if what remains of p is a multiple of what remains of that exceptional image (Chen, Huang, Kauers and Li,
2015; for the differential case, Bostan, Chen, Chyzak, Li and Xin, 2013). In the differential case j may be negative,
and the lowest terms are cleared in the same way.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from symdice.algebra.polynomials.integer_polynomials import IntegerPolynomial, IntegerRing, Laurent
from symdice.costs import CALL, ENTRY_BYTES, capped


class Reduction(NamedTuple):
    """The result of reducing p: scale·p = remainder + operator(y), where y is `preimage()`.

    Each step is (j, c, factor): all so far was multiplied by the factor, and c times the image of power j was
    subtracted.
    """

    remainder: Laurent
    scale: IntegerPolynomial
    steps: list[tuple[int, IntegerPolynomial, IntegerPolynomial]]

    def preimage(self, ring: IntegerRing) -> Laurent:
        """Return y, which is put together only when a certificate needs it."""
        result, later_scales = {}, ring.one
        for power, c, factor in reversed(self.steps):
            ring.charge(2, c, later_scales)
            result[power], later_scales = c * later_scales, later_scales * factor
        return result


class ReducingOperator(ABC):
    """A linear operator on polynomials in one variable, whose coefficients lie in a ring of parameters."""

    def __init__(self, ring: IntegerRing) -> None:
        self.ring = ring

    @abstractmethod
    def image(self, power: int) -> Laurent:
        """Return what the operator makes of this power of the variable."""

    @abstractmethod
    def pivots(self, lowest: int, highest: int) -> Iterator[tuple[int, int]]:
        """Yield pairs (exponent, j) in order, for a polynomial with these extreme exponents.

        The image of power j clears the term with that exponent, and brings back none that was cleared before.
        """

    @abstractmethod
    def exceptions(self) -> list[int]:
        """Return the powers whose images lack the term that they should clear."""

    def reduce(self, polynomial: Laurent) -> Reduction:
        """Subtract images from a polynomial until no pivot's term is left, but for those of the exceptions.

        Nothing is divided: the polynomial is scaled instead. remainder/scale depends linearly on the polynomial.
        """
        ring, scale, steps = self.ring, self.ring.one, []
        lowest, highest = min(polynomial, default=0), max(polynomial, default=0)
        span = capped(max(highest, 0) - min(lowest, 0))
        ring.meter.charge(span * CALL, span * ENTRY_BYTES)
        waiting = dict(polynomial)  # terms are scaled only once an image reaches them
        remainder: Laurent = {}
        for exponent, power in self.pivots(lowest, highest):
            if exponent not in waiting and not remainder.get(exponent):
                continue
            image = self.image(power)
            if exponent not in image:
                continue
            remainder |= ring.scaled({i: waiting.pop(i) for i in waiting.keys() & image.keys()}, scale)
            c, factor = ring.cancelled(remainder.pop(exponent), image[exponent])
            remainder, scale = ring.scaled(remainder, factor), scale * factor
            for i, value in ring.scaled(image, c).items():
                if i != exponent:
                    remainder[i] = remainder.get(i, ring.zero) - value
            steps.append((power, c, factor))
        remainder |= ring.scaled(waiting, scale)
        return Reduction({i: value for i, value in remainder.items() if value}, scale, steps)


def _integer_root(slope: IntegerPolynomial, constant: IntegerPolynomial) -> list[int]:
    """Return the integer j with j·slope + constant = 0 in a list, which is empty if there is none."""
    if not slope:
        return []
    root = -int(constant.leading_coefficient() // slope.leading_coefficient())
    return [] if slope * root + constant else [root]


class GosperOperator(ReducingOperator):
    """The operator y ↦ a(k)·y(k + 1) − b(k)·y(k), on polynomials.

    It raises degrees by `rise`: the greater degree of a and b, or 1 less where their leading terms cancel.
    """

    def __init__(self, ring: IntegerRing, a: Laurent, b: Laurent) -> None:
        super().__init__(ring)
        self.a, self.b, degree = a, b, max([*a, *b])
        self.leads_cancel = a.get(degree) == b.get(degree)
        self.rise = degree - self.leads_cancel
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
        if not self.leads_cancel:
            return []
        return [j for j in _integer_root(self.a[self.rise + 1], self.image(0).get(self.rise, self.ring.zero)) if j >= 0]


class DifferentialOperator(ReducingOperator):
    """The operator y ↦ a·x·y′ + b·y, on polynomials in x and 1/x. The terms of a remainder lie around x⁰."""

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
        above = [j for j in _integer_root(*self.terms[self.high]) if j >= self.middle]
        return above + [j for j in _integer_root(*self.terms[self.low]) if j < self.middle]
