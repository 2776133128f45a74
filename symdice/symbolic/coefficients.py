"""Formulas for a coefficient of a product of powers whose sizes, weights or position are symbols.

A run's power is (1 − xᵐ)ⁿ/(1 − x)ⁿ and any other factor's is a chain of binomial theorems, so the coefficient is a
nested sum with one index for each choice, and the binomial series of 1/(1 − x)ᴺ innermost. Each index stops where its
share of the exponent would pass the target. That keeps every binomial's upper argument from going negative, where sympy
would not give 0, and makes the formula right for every integer.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sympy
from sympy import Add, Piecewise, binomial, floor

from symdice.budget import require, rough
from symdice.errors import SymdiceError
from symdice.series.multivariate import multiply_powers
from symdice.series.scalars import Exact, exact
from symdice.symbolic.evaluation import FiniteSum
from symdice.symbolic.expressions import Index, expression, tidy

_UNROLLED = 12  # a sum with this few terms is written out


class RunPower(NamedTuple):
    """(1 + x^step + … + x^(step·(size − 1)))^count"""

    size: Any
    step: int
    count: Any


class TermsPower(NamedTuple):
    """(Σ weight · x^exponent)^count, the first exponent being 0."""

    pairs: Sequence[tuple[int, Any]]
    count: Any


def expand_powers(powers: Sequence[TermsPower], wanted: range | None = None) -> dict[int, Any]:
    """exponent → weight for a product with numbers as its counts; with `wanted`, only their sum, under the key 0."""
    weights = [expression(weight) for power in powers for _, weight in power.pairs]
    opaque = {node: sympy.Dummy() for weight in weights for node in weight.atoms(sympy.Sum, sympy.Piecewise)}
    ring, polynomials = sympy.sring([weight.xreplace(opaque) for weight in weights], domain=sympy.QQ)
    remaining = iter(polynomials)
    factors = [
        (
            {(e, *m): exact(ring.domain.to_sympy(c)) for e, _ in power.pairs for m, c in next(remaining).items()},
            int(power.count),
        )
        for power in powers
    ]
    grouped: dict[int, dict[tuple[int, ...], Any]] = {}
    for (exponent, *monomial), c in multiply_powers(factors, ring.ngens + 1).items():
        if wanted is None or exponent in wanted:
            terms = grouped.setdefault(exponent if wanted is None else 0, {})
            terms[tuple(monomial)] = terms.get(tuple(monomial), 0) + c
    require("these symbolic weights", sum(map(len, grouped.values())) * 2e-4)
    restored = {dummy: node for node, dummy in opaque.items()}
    return {
        exponent: ring.from_dict({m: ring.domain(int(c.p), int(c.q)) for m, c in terms.items()})
        .as_expr()
        .xreplace(restored)
        for exponent, terms in sorted(grouped.items())
    }


class _Choice(NamedTuple):
    """An index j that takes j·exponent from the target, and contributes `term`."""

    symbol: Any
    exponent: Any
    term: Any


def _indices(taken: set[str]) -> Iterator[Any]:
    names = itertools.chain("kjilh", (f"k{number}" for number in itertools.count(1)))
    return (Index(name, integer=True) for name in names if name not in taken)


def coefficient(runs: Sequence[RunPower], others: Sequence[TermsPower], k: Any, cumulative: bool) -> Exact:
    """The coefficient of xᵏ, or the sum of those up to it."""
    parts = [k, *itertools.chain(*runs), *(p.count for p in others), *(w for p in others for _, w in p.pairs)]
    indices = _indices({symbol.name for part in parts for symbol in expression(part).free_symbols})
    choices, order = [], sympy.S(int(cumulative))
    for size, step, count in runs:
        j = next(indices)
        choices.append(_Choice(j, size * step, (-1) ** j * binomial(count, j)))
        if step == 1:
            order += count
        else:
            j = next(indices)
            choices.append(_Choice(j, step, binomial(count + j - 1, j)))
    fixed = [power for power in others if expression(power.count).is_Integer]
    for pairs, left in (power for power in others if power not in fixed):
        for place in range(len(pairs) - 1, 0, -1):
            j = next(indices)
            term = binomial(left, j) * pairs[place][1] ** j
            left -= j
            choices.append(_Choice(j, pairs[place][0], term * (pairs[0][1] ** left if place == 1 else 1)))
    if len(choices) > 30:
        raise SymdiceError(f"the formula would be {len(choices)} nested sums; put in a number of dice with .subs")
    shifts = expand_powers(fixed) if fixed else {0: 1}
    require("this formula", len(shifts) * 3e-3)
    return Add(*(weight * _nested(choices, k - shift, order, sympy.S.One) for shift, weight in shifts.items()))


def _nested(choices: Sequence[_Choice], left: Any, order: Any, term: Any) -> Any:
    if not choices:
        if order == 0:
            return term * sympy.KroneckerDelta(left, 0)
        # The second form is also right where the order, a number of dice, may be 0.
        short = order.is_positive and not (left.is_Integer and not order.is_Integer)
        return term * _polynomial(binomial(left + order - 1, order - 1 if short else left), left.is_Integer)
    (j, exponent, factor), *rest = choices

    def fixing(value: Any) -> Any:
        later = [choice._replace(term=choice.term.subs(j, value)) for choice in rest]
        return _nested(later, left - exponent * value, order, term * _polynomial(factor.subs(j, value), True))

    if not rest and order == 0 and exponent == 1:
        return fixing(left)
    last = floor(left / exponent)
    if last.is_Integer and last < _UNROLLED:
        return Add(*map(fixing, range(int(last) + 1)))
    inner = _nested(rest, left - exponent * j, order, term * factor)
    return FiniteSum(inner, (j, 0, last)) if inner != 0 else inner


def _polynomial(term: Any, wanted: bool) -> Any:
    """Binomials with a small number below, written as polynomials."""
    small = [b for b in term.atoms(binomial) if wanted and b.args[1].is_Integer and b.args[1] < _UNROLLED]
    return term.xreplace({b: sympy.expand_func(b) for b in small})


def piecewise(runs: Sequence[RunPower], others: Sequence[TermsPower], k: Any, cumulative: bool, finish: Any) -> Exact:
    """`finish` of the same, as explicit polynomials in k. Each term xᵉ of the numerator starts a new piece at k = e."""
    if not all(expression(power.count).is_Integer for power in [*runs, *others]):
        raise SymdiceError("there is one polynomial piece for each die, so the number of dice must be a number")
    listed = [
        TermsPower([(e * r.step, 1) for e in range(r.size)], r.count) for r in runs if r.step != 1 and r.size.is_Integer
    ]
    if len(listed) < sum(run.step != 1 for run in runs):
        raise SymdiceError("a multiple of a die with symbolic faces has no polynomial pieces; leave out piecewise=")
    runs, others = [run for run in runs if run.step == 1], [*others, *listed]
    numerator = {sympy.S(e): weight for e, weight in (expand_powers(others) if others else {0: 1}).items()}
    order = int(sum(run.count for run in runs)) + cumulative
    for size, _, count in runs:
        require("these polynomial pieces", len(numerator) * rough(count + 1) * (3e-3 + rough(order) ** 2 * 1e-4))
        grown: dict[Any, Any] = {}
        for (shift, weight), j in itertools.product(numerator.items(), range(count + 1)):
            grown[shift + j * size] = grown.get(shift + j * size, 0) + (-1) ** j * math.comb(count, j) * weight
        numerator = {shift: weight for shift, weight in grown.items() if weight != 0}
    if order == 0:
        return Piecewise(*((finish(w), sympy.Eq(k, shift)) for shift, w in numerator.items()), (finish(0), True))
    terms = {
        shift: weight * sympy.Mul(*(k - shift + i for i in range(1, order))) / math.factorial(order - 1)
        for shift, weight in numerator.items()
    }
    shifts = sorted(terms, key=lambda shift: shift.xreplace(dict.fromkeys(shift.free_symbols, 10**6)))
    if not all((b - a).is_nonnegative for a, b in itertools.pairwise(shifts)):
        return finish(Add(*(Piecewise((0, _before(k, shift)), (term, True)) for shift, term in terms.items())))
    degree = sum((run.size - 1) * run.count for run in runs) + sum(p.pairs[-1][0] * p.count for p in others)
    pieces, running = [], sympy.S.Zero
    for shift in shifts:
        end = degree + int(not cumulative) if shift is shifts[-1] else shift
        pieces.append((tidy(finish(running)), _before(k, end)))
        running = sympy.expand(running + terms[shift])
    return Piecewise(*pieces, (tidy(finish(running)), True))


def _before(k: Any, end: Any) -> Any:
    """k < end for integers, with the user's total alone on the left."""
    total = max(Add.make_args(k), key=lambda term: (term.is_Symbol and not end.has(term), term.is_Symbol))
    return sympy.Le(total, sympy.expand(end - 1 - k + total)) if total.is_Symbol else sympy.Lt(k, end)
