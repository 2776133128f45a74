"""Whole tables: every coefficient of a product of powers, or of one polynomial put into another.

There are three ways, and the estimated costs choose: the recurrence in Python's own integers, which spares the
conversion from FLINT; FLINT's dense product; and its sparse product, for polynomials that are mostly gaps.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, compress, count
from typing import Any, TypeAlias, TypeVar

from symdice.budget import Plan, cheapest, rough
from symdice.series.product import Pairs, Product, Run, dense, pairs_of, sparse
from symdice.series.recurrence import run_power, stream, stream_cost

T = TypeVar("T")
Expansion: TypeAlias = tuple[Sequence[int], Sequence[int]]  # ascending exponents and their nonzero coefficients

ENTRY_BYTES = 200  # an outcome, its weight and their place in a dict, apart from the weight's digits
ENTRY_SECONDS = 3e-7
_CONVERSION_SECONDS_PER_BIT = 2.4e-10
_FFT_SECONDS_PER_BIT = 1.6e-9


def balanced(items: Sequence[T], join: Callable[[T, T], T]) -> T:
    """Join neighbours until one is left, so that large operands meet large ones."""
    while len(items) > 1:
        items = [*map(join, items[::2], items[1::2]), *items[len(items) & ~1 :]]
    return items[0]


def dense_plan(product: Product, length: int | None = None) -> Plan[Any]:
    """The product as a FLINT polynomial, whole or cut to `length` terms."""

    def run() -> Any:
        factors = [dense([(0, product.constant())])] if product.constants or not product.powers else []
        for factor, n in product.powers.items():
            if length is None:
                factors.append(dense(factor.pairs) ** n)
            else:
                kept = (
                    Run(min(factor.size, length // factor.step + 1), factor.step) if isinstance(factor, Run) else factor
                )
                factors.append(_cut_power(dense([pair for pair in kept.pairs if pair[0] < length]), n, length))
        return balanced(factors, lambda a, b: a * b if length is None else a.mul_low(b, length))

    terms = rough(product.degree + 1 if length is None else length)
    size = terms * ((product.bits if length is None else product.bits_up_to(length)) + 64)
    if len(product.powers) == 1 and length is None:
        [factor] = product.powers
        if factor.degree < 30:  # FLINT then runs Miller's recurrence, in place
            return Plan(2e-6 + size * factor.degree * 3e-11, size / 7, run)
    return Plan(5e-6 + size * _FFT_SECONDS_PER_BIT * math.log2(len(product.powers) + 2), size * 1.2, run)


def _cut_power(base: Any, n: int, length: int) -> Any:
    if n < 2**62:  # FLINT takes the exponent as a machine word
        return base.pow_trunc(n, length)
    high = _cut_power(base.pow_trunc(2**61, length), n >> 61, length)
    return high.mul_low(base.pow_trunc(n % 2**61, length), length)


def sparse_plan(product: Product) -> Plan[list[tuple[int, Any]]]:
    """The nonzero terms, at a cost that does not depend on the gaps between them."""

    def run() -> list[tuple[int, Any]]:
        result = sparse([(0, product.constant())])
        for factor, n in product.powers.items():
            result *= sparse(factor.pairs) ** n
        return pairs_of(result)

    work, so_far, terms = 0.0, 1.0, product.term_count()
    for factor, n in product.powers.items():
        own = Product([(factor, n)]).term_count()
        work += own * (so_far + rough(factor.size) * min(n - 1, 3))
        so_far = min(so_far * own, terms)
    seconds = 2e-5 + work * (3e-8 + product.bits * 1e-10) + terms * 2e-6
    return Plan(seconds, terms * (product.bits / 3 + 2 * ENTRY_BYTES), run)


def expansion_plans(product: Product) -> list[Plan[Expansion]]:
    """The ways to expand a product whose step is 1."""
    length = product.degree + 1
    computed = (length + 1) // 2 if product.is_palindrome() else length
    held = rough(computed) * product.bits / 7.5 + rough(length) * ENTRY_BYTES
    listing = rough(length) * ENTRY_SECONDS

    def whole(start: list[int]) -> Expansion:
        coefficients = start + start[: length - computed][::-1]
        if all(start):
            return range(length), coefficients
        return list(compress(range(length), coefficients)), list(filter(None, coefficients))

    if len(product.powers) == 1 and not product.constants:
        [(factor, n)] = product.powers.items()
        if isinstance(factor, Run):
            seconds = listing + rough(computed) * product.bits * 2.5e-10
            return [Plan(seconds, held, lambda: whole(run_power(factor.size, n, computed)))]

    seconds, memory = stream_cost(product, computed, 2e-11)
    by_flint = dense_plan(product)
    conversion = rough(computed) * (product.bits * _CONVERSION_SECONDS_PER_BIT + 3e-7)
    plans = [
        Plan(seconds + listing, memory + held, lambda: whole(list(stream(product, computed, int)))),
        Plan(
            by_flint.seconds + conversion + listing,
            by_flint.memory + held,
            lambda: whole(list(map(int, map(by_flint.run().__getitem__, range(computed))))),
        ),
    ]
    if product.term_count() * 4 < length:
        plans.append(sparse_plan(product).then(_as_expansion))
    return plans


def _as_expansion(pairs: Pairs) -> Expansion:
    return [exponent for exponent, _ in pairs], [int(c) for _, c in pairs]


def expansion_plan(product: Product) -> Plan[Expansion]:
    plans = expansion_plans(product)
    return plans[0] if len(plans) == 1 else cheapest(plans)


def homogeneous(weights: Sequence[tuple[int, Any]], top: Any, bottom: Any) -> Any:
    """Σ w · top^(n − first) · bottom^(last − n) over the ascending pairs (n, w), by halves."""
    powers: dict[tuple[bool, int], Any] = {}

    def raised(is_top: bool, n: int) -> Any:
        if (is_top, n) not in powers:
            powers[is_top, n] = (top if is_top else bottom) ** n
        return powers[is_top, n]

    def join(a: tuple[int, int, Any], b: tuple[int, int, Any]) -> tuple[int, int, Any]:
        return a[0], b[1], a[2] * raised(False, b[1] - a[1]) + b[2] * raised(True, b[0] - a[0])

    return balanced([(n, n, weight) for n, weight in weights], join)[2]


def composition_plan(weights: Pairs, top: Pairs, bottom: tuple[int, int]) -> Plan[Expansion]:
    """Σ w · topⁿ · bottom^(last − n) over the pairs (n, w); `bottom` is one term whose coefficient is top(1)."""
    first, last = weights[0][0], weights[-1][0]
    length = rough(last * max(top[-1][0], bottom[0]) + 1)
    size = length * (rough(last) * math.log2(bottom[1]) + sum(w for _, w in weights).bit_length() + 64)

    def run() -> Expansion:
        base = dense(top)
        return _as_expansion(pairs_of(homogeneous(weights, base, dense([bottom])) * base**first))

    return Plan(size * 4 * _FFT_SECONDS_PER_BIT + length * 1e-6, size * 1.3 + length * ENTRY_BYTES, run)


def shifted_compositions(rows: Sequence[tuple[int, Sequence[int], Pairs]], gappy: bool) -> Expansion:
    """Σ x^shift · outer(inner(x)) over the rows (shift, the coefficients of outer, the terms of inner)."""
    total = sparse([]) if gappy else dense([(0, 0)])
    for shift, outer, inner in rows:
        if gappy:
            total += homogeneous(list(enumerate(outer)), sparse(inner), sparse([(0, 1)])) * sparse([(shift, 1)])
        else:
            total += dense(list(enumerate(outer)))(dense([(0, 0), *inner])).left_shift(shift)
    return _as_expansion(pairs_of(total))


def run_compositions(rows: Sequence[tuple[int, Sequence[int], int]]) -> Expansion:
    """The same where each inner polynomial is x + … + xʳ, given by r.

    Its a-th power is xᵃ·(1 − xʳ)ᵃ/(1 − x)ᵃ. The numerators are sparse, and all rows share the running sums that divide.
    """
    order = len(rows[0][1])
    length = max(shift + (order - 1) * r for shift, _, r in rows) + 1
    series = [0] * (length + order)
    for a in range(order - 1, -1, -1):
        signed = [(-1) ** j * math.comb(a, j) for j in range(a + 1)]
        for shift, outer, r in rows:
            if r or not a:
                c = outer[a]
                for place, b in zip(count(shift + a, r), signed):
                    series[place] += b * c
        if a:
            series = list(accumulate(series))
    return list(compress(range(length), series)), list(filter(None, series[:length]))


class Accumulator:
    """Sums of polynomials times monomials, dense or sparse, for a dynamic programme over exponents."""

    def __init__(self, gappy: bool) -> None:
        self.one = sparse([(0, 1)]) if gappy else dense([(0, 1)])
        self.zero = self.one * 0
        self.gappy = gappy

    def times(self, polynomial: Any, weight: int, exponent: int) -> Any:
        return polynomial * sparse([(exponent, weight)]) if self.gappy else (polynomial * weight).left_shift(exponent)

    def expansion(self, polynomial: Any) -> Expansion:
        return _as_expansion(pairs_of(polynomial))
