"""The coefficients of a product of powers, one after another, from its logarithmic derivative.

For G = ∏ fⁿ we have x·G′ = G · Σ n·x·f′/f, a rational multiple of G, so k·g(k) is a short combination of earlier
coefficients. A run is a quotient of two binomials 1 − xᵗ, and G / (1 − xᵗ) is a running sum with stride t: each run
costs two additions a coefficient however long it is. (J. C. P. Miller's recurrence: Knuth, TAOCP 2, §4.7.)
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import TypeVar

from flint import fmpz

from symdice.algebra.polynomials.product import Product, Run, SparseTerms, log_derivative, pairs_of
from symdice.algebra.scalars import Integer, power
from symdice.costs import CALL, STEP, capped

N = TypeVar("N", int, fmpz)


def run_power(m: int, n: int, length: int) -> list[int]:
    """The first coefficients of (1 + x + … + x^(m−1))ⁿ: `stream` for a single run, without its inner loops."""
    coefficients = [1]
    strided = [0] * m + [1]  # m · (g(k−m) + g(k−2m) + …) stands at place k, over m
    running = 1
    for k in range(1, length):
        earlier = strided[k]
        coefficient = (running - m * earlier) * n // k
        coefficients.append(coefficient)
        running += coefficient
        strided.append(earlier + coefficient)
        strided[k] = 0
    return coefficients


def _strides(product: Product) -> dict[int, int]:
    """t → c such that the runs contribute Σ c · (g(k−t) + g(k−2t) + …) to k·g(k)."""
    strides: Counter[int] = Counter()
    for factor, n in product.powers.items():
        if isinstance(factor, Run):
            strides[factor.step] += n * factor.step
            strides[factor.step * factor.size] -= n * factor.step * factor.size
    return {stride: c for stride, c in strides.items() if c}


def stream(product: Product, length: int, number: Callable[[Integer], N]) -> Iterator[N]:
    """The first coefficients, as `int` or `fmpz`, holding only as many as the factors' degrees add up to."""
    others = [(factor, n) for factor, n in product.powers.items() if isinstance(factor, SparseTerms)]
    top, bottom = (dict(pairs_of(polynomial)) for polynomial in log_derivative(others))
    lead = int(bottom[0])
    shifts = [(t, int(top.get(t, 0)), int(bottom.get(t, 0))) for t in top.keys() | bottom.keys() if 0 < t < length]
    window = max((t for t, _, _ in shifts), default=0) + 1
    coefficient = number(product.constant())
    for factor, n in others:
        coefficient *= number(power(factor.pairs[0][1], n))
    zero = number(0)
    sums = [(t, c, [zero] * t) for t, c in _strides(product).items() if t < length]
    recent, remainders = [zero] * window, [zero] * window  # g(k), and k·g(k) less the part owed to the runs
    for k in count(1):
        yield coefficient
        if k == length:
            return
        from_runs = zero
        for t, c, strided in sums:
            strided[(k - 1) % t] += coefficient
            from_runs += c * strided[k % t]
        recent[(k - 1) % window] = coefficient
        scaled = zero
        if sums:
            for t, b, a in shifts:
                scaled += b * recent[(k - t) % window] - a * remainders[(k - t) % window]
            if shifts:
                scaled = remainders[k % window] = scaled // lead
            coefficient = (scaled + from_runs) // k
        else:
            for t, b, a in shifts:
                scaled += (b - a * (k - t)) * recent[(k - t) % window]
            coefficient = scaled // (lead * k)


def stream_cost(product: Product, length: int, seconds_per_bit: float) -> tuple[float, float]:
    """Estimated seconds, and bytes held meanwhile."""
    runs = [factor for factor in product.powers if isinstance(factor, Run)]
    others = Product((factor, 1) for factor in product.powers if isinstance(factor, SparseTerms))
    shifts = others.term_count() - 1
    operations = 8 + 4 * len(runs) + shifts * (4 if runs else 2) * (1 + others.bits / 60)
    bits = product.bits_up_to(length)
    held = min(2 * others.degree + sum(run.step * (run.size + 1) for run in runs), length * (len(runs) + 2))
    seconds = (30 + 3 * shifts) * CALL + capped(length) * operations * (STEP / 2 + bits * seconds_per_bit)
    return seconds, capped(held + 8) * (bits / 8 + 50)
