"""One coefficient of a product of powers, or the sum of the first ones, without storing the others.

Summing the first coefficients is dividing by 1 − x, so each method does both. The estimated costs choose among
inclusion–exclusion, the recurrence term by term or by binary splitting, a cut or sparse product, and the binomial
theorem across a wide gap.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import pairwise

from flint import fmpq, fmpz, fmpz_poly

from symdice.algebra.coefficients.inclusion_exclusion import binomial, binomial_head_method, inclusion_exclusion_method
from symdice.algebra.polynomials.expand import dense_method, sparse_method
from symdice.algebra.polynomials.miller import stream, stream_cost
from symdice.algebra.polynomials.product import Product, Run, SparseTerms, log_derivative, one_minus, pairs_of
from symdice.algebra.scalars import Integer, power
from symdice.budget import Method, cheapest
from symdice.costs import BIT, CALL, capped, multiplication

_GOOD_ENOUGH_SECONDS = 100 * CALL  # looking for a better method would take longer
_MOST_SPLITS = 12
_LEAP_FROM_SECONDS = 1000 * CALL  # a shorter stream is never beaten by binary splitting


def coefficient_method(product: Product, k: int, cumulative: bool = False, splits: int = 0) -> Method[Integer]:
    """The coefficient of xᵏ, or with `cumulative` the sum of those up to it. No coefficient may be negative."""
    if k < 0 or (not cumulative and (k > product.degree or k % (product.step or 1))):
        return Method(0, 0, lambda: 0)
    totalling = Method(multiplication(product.bits) * 3, product.bits, product.total)
    if not product.powers or (cumulative and k >= product.degree):
        return totalling
    k, product = k // product.step, product.deflated()
    if 2 * k > product.degree:
        mirrored = coefficient_method(product.mirrored(), product.degree - k - cumulative, cumulative, splits)
        if not cumulative:
            return mirrored
        seconds, memory = mirrored.seconds + totalling.seconds, mirrored.memory + totalling.memory
        return Method(seconds, memory, lambda: product.total() - mirrored.run())
    found = []
    for method in methods(product, k, cumulative, splits):
        found.append(method)
        if method.seconds < _GOOD_ENOUGH_SECONDS:
            break
    return cheapest(found)


def methods(product: Product, k: int, cumulative: bool, splits: int = 0) -> Iterator[Method[Integer]]:
    """Every method that applies to a product with step 1 and 0 ≤ k ≤ its degree."""
    if any(isinstance(factor, Run) and factor.step == 1 for factor in product.powers):
        yield _by_inclusion_exclusion(product, k, cumulative)
    yield dense_method(product, k + 1).then(lambda polynomial: polynomial(1) if cumulative else polynomial[k])
    yield (streamed := Method(*stream_cost(product, k + 1, BIT / 5), lambda: _by_recurrence(product, k, cumulative)))
    if streamed.seconds > _LEAP_FROM_SECONDS and sum(factor.degree for factor in product.powers) ** 3 < k:
        yield leap_method(product, k, cumulative)
    yield sparse_method(product).then(lambda pairs: sum(c for e, c in pairs if e == k or (cumulative and e < k)))
    if splits < _MOST_SPLITS:
        yield from _across_gap(product, k, cumulative, splits + 1)


def _by_recurrence(product: Product, k: int, cumulative: bool) -> Integer:
    coefficients = stream(product, k + 1, fmpz)
    return sum(coefficients) if cumulative else deque(coefficients, maxlen=1)[0]


def leap_method(product: Product, k: int, cumulative: bool) -> Method[Integer]:
    """Binary splitting of Σ (Aₜ·(k − t) − Bₜ)·g(k − t) = 0, where x·G′/G = B/A."""
    from symdice.algebra.recurrences.binary_splitting import leap, leap_cost  # small sums never load it

    order = sum(factor.degree for factor in product.powers) + cumulative

    def run() -> Integer:
        powers = [(SparseTerms(factor.pairs), n) for factor, n in product.powers.items()]
        numerator, denominator = (
            dict(pairs_of(side)) for side in log_derivative(powers + [(one_minus(1), -1)] * cumulative)
        )
        coefficients = [fmpz_poly([-t, 1]) * denominator.get(t, 0) - numerator.get(t, 0) for t in range(order, -1, -1)]
        first = product.constant() * math.prod(power(factor.pairs[0][1], n) for factor, n in powers)
        return leap(coefficients, 1, [*[fmpq(0)] * (order - 1), fmpq(first)], k)[-1].p

    weight_bits = sum(math.log2(factor.norm) for factor in product.powers)
    step_bits = math.log2(k + product.degree + 1) + weight_bits
    return Method(*leap_cost(order, 1, k, step_bits, product.bits_up_to(k)), run)


def _by_inclusion_exclusion(product: Product, k: int, cumulative: bool) -> Method[Integer]:
    """The product is R(x) · (1 − xᵐ)ⁿ / (1 − x)ᴺ, for its most frequent run: one sum for each term of R."""
    runs = {factor: n for factor, n in product.powers.items() if isinstance(factor, Run) and factor.step == 1}
    main = max(runs, key=runs.__getitem__)
    order = sum(runs.values()) + cumulative
    one = inclusion_exclusion_method(main.size, runs[main], order, k)
    if len(product.powers) == 1 and not product.constants:
        return one
    rest = Product(
        (one_minus(factor.size) if factor in runs else factor, n)
        for factor, n in product.items()
        if factor != main and not (factor in runs and factor.size > k)
    )
    terms = sparse_method(rest)

    def run() -> Integer:
        return sum(c * inclusion_exclusion_method(main.size, runs[main], order, k - e).run() for e, c in terms.run())

    return Method(terms.seconds + rest.term_count() * (one.seconds + 5 * CALL), terms.memory + one.memory, run)


def _across_gap(product: Product, k: int, cumulative: bool, splits: int) -> Iterator[Method[Integer]]:
    """With one factor A + xᵍ·B, the product is Σ C(n, j) · xᵍʲ · Aⁿ⁻ʲ · Bʲ · rest, and few of these straddle k."""
    general = [factor for factor in product.powers if isinstance(factor, SparseTerms) or factor.size == 2]
    if not general:
        return
    factor = max(general, key=lambda f: f.degree * product.powers[f])
    n, pairs = product.powers[factor], factor.pairs
    gap = max(pairwise(exponent for exponent, _ in pairs), key=lambda ends: ends[1] - ends[0])[1]
    low = SparseTerms(pair for pair in pairs if pair[0] < gap)
    high = SparseTerms((exponent - gap, c) for exponent, c in pairs if exponent >= gap)
    rest = Product(item for item in product.items() if item[0] != factor)
    # Summand j reaches from gap·j to gap·j + rest.degree + (n − j)·low.degree + j·high.degree.
    first = max(0, -((rest.degree + n * low.degree - k) // (factor.degree - low.degree)))
    last = min(n, k // gap)

    def summand(j: int) -> Method[Integer]:
        inner = Product([*rest.items(), (low, n - j), (high, j)])
        return coefficient_method(inner, k - gap * j, cumulative, splits).then(lambda c: c and c * binomial(n, j))

    head = binomial_head_method(low.norm, high.norm, n, first - 1 if cumulative else -1)
    typical = summand((first + last) // 2) if first <= last else Method(0, 0, lambda: 0)
    each = 2 * typical.seconds + 100 * CALL + multiplication(product.bits_up_to(k)) * 5

    def run() -> Integer:
        below = head.run()
        return (below and below * rest.total()) + sum(summand(j).execute("this count") for j in range(first, last + 1))

    memory = head.memory + typical.memory + product.bits_up_to(k)
    yield Method(head.seconds + capped(max(last - first + 1, 0)) * each, memory, run)
