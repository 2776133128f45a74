"""The rolls until each of some outcomes has shown t times (Newman and Shepp, "The double dixie cup problem", 1960).

In exponential generating functions, an outcome of chance p has shown that often in e^(pz) − S(pz), where S is the first
t terms of the series. The product of those is a sum of polynomials times exponentials, one for each chance w of a
subset, and a term zᵃ·e^((1 − w)z) stands for the sequence k(k − 1)…(k − a + 1)·(1 − w)ᵏ⁻ᵃ.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from operator import mul

from symdice import symbolic
from symdice.algebra.field import ONE, ZERO, Scalar, bits_of, field_of, total
from symdice.algebra.polynomials.univariate import polynomial, together
from symdice.algebra.rational.rational_functions import RationalFunction
from symdice.algebra.scalars import Formula
from symdice.boundary import scalar
from symdice.budget import Meter, require
from symdice.chains.stopping_times import from_binomial_moments
from symdice.costs import BIT, CALL, FFT_BIT, STEP, TERM, capped


def _horner(coefficients: Iterable[Scalar], x: Scalar) -> Scalar:
    """Return the value at x of the polynomial with these coefficients, which go from the highest power down."""
    return reduce(lambda value, c: value * x + c, coefficients, ZERO)


class CollectorTail:
    """The chance that some outcome is still short after k rolls, as Σ c·C(k, a)·(1 − w)ᵏ⁻ᵃ over `terms[w][a] = c`."""

    def __init__(self, chances: Mapping[Scalar, int], times: int) -> None:
        """`chances` says how many of the outcomes have each chance."""
        self.each = 30 * CALL if field_of(chances).rational else 5 * TERM
        degree = capped(times) * sum(chances.values())
        self.bits = degree * (math.log2(degree) + max(map(bits_of, chances)))
        row = degree * (self.each + self.bits * 100 * BIT)
        meter = Meter("collecting these outcomes")
        meter.charge(row * sum(chances.values()), degree * self.bits / 8)
        shorts = (polynomial([-(p**a) / math.factorial(a) for a in range(times)]) for p in chances)
        start, *factors = together([polynomial([-1]), *shorts])
        products = {ZERO: start}
        for (p, count), short in zip(chances.items(), factors):
            meter.charge(len(products) * count * row, len(products) * count * degree * (self.bits / 8 + 50))
            before, products = products, {}
            for w, product in before.items():
                for j in range(count + 1):
                    term, key = product * math.comb(count, j), w + j * p
                    products[key] = products[key] + term if key in products else term
                    product = product * short
        factorials = list(accumulate(range(1, int(degree)), mul, initial=1))
        self.terms = {
            w: list(map(mul, product.coeffs(), factorials)) for w, product in products.items() if w and product
        }
        self.size = sum(map(len, self.terms.values()))

    def at(self, k: int) -> Scalar:
        """Return the chance that some outcome is still short after k rolls. k must be above every a in `terms`."""
        bits = capped(k) * max(map(bits_of, self.terms))
        require("this probability", self.size * self.each + len(self.terms) * bits * 100 * FFT_BIT, bits)
        rows = ((1 - w, [c * math.comb(k, a) for a, c in enumerate(row)]) for w, row in self.terms.items())
        return total(rest ** (k + 1 - len(row)) * _horner(row, rest) for rest, row in rows)

    def formula(self, k: Formula, *, drop: bool) -> Formula:
        """Return `at(k)` for a symbolic k, or with `drop` the chance `at(k − 1) − at(k)` of exactly k rolls."""
        require("this formula", self.size * 50 * TERM)
        symbol, terms = symbolic.unnamed(), []
        for w, row in self.terms.items():
            last, choices = len(row) - 1, [ONE]
            for a in range(last):
                choices.append(choices[-1] * (scalar(symbol) - a) / (a + 1))
            now = symbolic.expression(_horner(list(map(mul, row, choices)), 1 - w))
            rest = symbolic.expression(1 - w)
            factor = symbolic.tidy(now.xreplace({symbol: symbol - 1}) - rest * now) if drop else now
            terms.append(factor.xreplace({symbol: k}) * rest ** (k - last - int(drop)) if rest != 0 else 0)
        return symbolic.added_up(terms)

    def cumulants(self, order: int) -> list[Scalar]:
        """Return the cumulants of the number T of rolls, from its binomial moments.

        The mean of C(T, j + 1) is Σ C(k, j)·P(T > k), the coefficient of yʲ in the series of the tail at 1 + y.
        """
        require("these moments", self.size * order**2 * (self.each + self.bits * 100 * BIT))

        def weighed(w: Scalar, row: Sequence[Scalar], j: int, i: int) -> Scalar:
            terms = [c * (math.comb(a, j - i) * math.comb(a + i, i)) for a, c in enumerate(row)]
            return _horner(terms, w) * (1 - w) ** i / w ** (len(row) + i)

        sums = (
            total(weighed(w, row, j, i) for w, row in self.terms.items() for i in range(j + 1)) for j in range(order)
        )
        return from_binomial_moments([ONE, *sums])

    def function(self) -> RationalFunction:
        """Return the generating function of the number of rolls, which is 1 + (x − 1) times the series of the tail."""
        require("this generating function", capped(self.size) ** 3 * STEP)
        tails = RationalFunction.of_lists(0, [0])
        for w, row in self.terms.items():
            geometric = RationalFunction.of_lists(0, [1], [1, w - 1])
            for a, c in enumerate(row):
                tails += (geometric ** (a + 1) * c).shifted(a)
        return tails.shifted(1) - tails + 1
