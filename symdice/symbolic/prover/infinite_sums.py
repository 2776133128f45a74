"""Infinite sums of hypergeometric terms that are a polynomial times the terms of a known series.

Those are the exponential series, the binomial series and the logarithm's. Where one of the last two converges at an end
of its interval, its sum is continuous there (Abel's theorem). A term that telescopes is summed by Gosper's algorithm.
"""

import math
from collections.abc import Callable
from contextlib import suppress

import sympy
from sympy import Expr

from symdice.algebra import elements
from symdice.algebra.field import ONE, Scalar, total
from symdice.algebra.recurrences import zeilberger
from symdice.symbolic.prover import constant_terms, finite_sums
from symdice.symbolic.prover.normal_form import Factorial, NormalForm, added, falling
from symdice.symbolic.prover.proof_tree import Antidifference, KnownSeries
from symdice.symbolic.regions import coefficient_field, factor_signs
from symdice.symbolic.regions.case_splits import Cell
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Unprovable, Variable
from symdice.symbolic.regions.polyhedra import Bound

Read = Callable[[Expr], NormalForm]  # for a formula in the letters of the cell

Summed = tuple[str, NormalForm]  # the theorem, and the value

_MOST_SKIPPED = 50
_AT_AN_END = ", with Abel's theorem at an end of its interval"


def _coefficients(value: Scalar, k: Variable) -> dict[int, Scalar]:
    """Those of a polynomial in k."""
    if k in coefficient_field.letters_in(elements.sides(value)[1]):
        raise Unprovable
    groups = elements.grouped(value, lambda generator: k in coefficient_field.letters_within(generator))
    if any(not coefficient_field.letter_of(generator) for key in groups for generator, _ in key):
        raise Unprovable
    return {sum(n for _, n in key): c for key, c in groups.items()}


def _split(piece: NormalForm, k: Variable) -> tuple[NormalForm, Scalar]:
    """Its factorials and powers, and the rational function in front of them."""
    [(atoms, c)] = piece
    above, below = (next(iter(elements.grouped(side, coefficient_field.is_power_in(k)))) for side in elements.sides(c))
    geometric = elements.of_powers(above) / elements.of_powers(below)
    return NormalForm([(atoms, geometric)]), c / geometric


def _ends(growth: Scalar, cell: Cell) -> int:
    """At how many of z = −1 and z = 1 a series is sure to converge, if its terms are like zᵏ·k^(growth − 1)."""
    return sum(cell.is_sure(lambda: factor_signs.signs(growth - most, cell) == {-1}) for most in (0, 1))  # noqa: B023


def _by_geometric(piece: NormalForm, k: Variable, low: IndexPolynomial, read: Read, cell: Cell) -> Summed:
    return "the geometric series and its derivatives", finite_sums.summed(piece, k, low, None, cell)


def _by_series(piece: NormalForm, k: Variable, low: IndexPolynomial, read: Read, cell: Cell) -> Summed:
    """With t(j + 1)/t(j) = z·(j + a)/(j + 1), Σ C(j, i)·t(j) = t(0)·C(−a, i)·(−z)ⁱ·(1 − z)^(−a − i)."""
    kernel, weight = _split(piece.substituted({k: k.form + low}, cell), k)
    weight, divisor = elements.sides(weight)
    kernel *= 1 / divisor
    top, bottom = (_coefficients(side, k) for side in elements.sides(finite_sums.ratio(kernel, k, cell)))
    if max(top) == 0 == max(bottom) or max(top) > 1 or max(bottom) != 1:
        raise Unprovable
    z, start = top[max(top)] / bottom[1], coefficient_field.as_form(bottom.get(0, ONE * 0) / bottom[1] - 1)
    if start is None or not isinstance(skipped := start.number(), int) or not 0 <= skipped <= _MOST_SKIPPED:
        raise Unprovable
    a = top.get(0, ONE * 0) / top[1] - skipped if 1 in top else None
    heads = [z**j / math.factorial(j) * (ONE if a is None else falling(a + j - 1, j)) for j in range(skipped + 1)]
    if factor_signs.is_zero(heads[-1], cell):
        raise Unprovable
    w, theorem = coefficient_field.substituted(weight, {k: k.form - skipped}), "the exponential series"
    if a is not None:
        ends = _ends(a + max(_coefficients(w, k)), cell)
        theorem = "the binomial series" + _AT_AN_END * finite_sums.require_convergence(z, cell, ends)
    values = [
        coefficient_field.substituted(w, {k: IndexPolynomial.of(j)})
        for j in range(max(max(_coefficients(w, k)), skipped) + 1)
    ]
    head, factor, row = total(t * value for t, value in zip(heads[:-1], values)), ONE * 0, values
    for i in range(0 if a is not None and z == 1 else len(values)):  # at 1, every power of 1 − z is positive
        factor += row[0] / math.factorial(i) * (z**i if a is None else falling(-a, i) * (z / (z - 1)) ** i)
        row = [later - earlier for earlier, later in zip(row, row[1:])]  # noqa: RUF007
    whole = (
        sympy.exp(coefficient_field.written(z))
        if a is None
        else coefficient_field.written(1 - z) ** coefficient_field.written(-a)
    )
    return theorem, kernel.substituted({k: IndexPolynomial({})}, cell) * (read(whole) * factor - head) * (1 / heads[-1])


def _by_logarithm(piece: NormalForm, k: Variable, low: IndexPolynomial, read: Read, cell: Cell) -> Summed:
    """For zᵏ·w(k)/(k + b), with a polynomial w."""
    kernel, weight = _split(piece.substituted({k: k.form + low}, cell), k)
    z, (top, bottom) = finite_sums.ratio(kernel, k, cell), elements.sides(weight)
    below = _coefficients(bottom, k)
    if (
        k in coefficient_field.letters_in(z)
        or max(below) != 1
        or (start := coefficient_field.as_form(below.get(0, ONE * 0) / below[1])) is None
    ):
        raise Unprovable
    if not isinstance(b := start.number(), int) or not 0 < b <= _MOST_SKIPPED:
        raise Unprovable
    ends = int(max(_coefficients(top, k)) == 0)
    theorem = "the series of the logarithm" + _AT_AN_END * finite_sums.require_convergence(z, cell, ends)
    residue = coefficient_field.substituted(top, {k: IndexPolynomial.of(-b)}) / below[1]
    tail = read(-sympy.log(coefficient_field.written(1 - z))) - total(z**j / j for j in range(1, b))
    rest = kernel * (weight - residue / coefficient_field.of_form(k.form + b))
    value = kernel.substituted({k: IndexPolynomial({})}, cell) * tail * (residue / z**b)
    return theorem, value + finite_sums.summed(rest, k, IndexPolynomial({}), None, cell)


def _limit(g: NormalForm, k: Variable, cell: Cell) -> NormalForm:
    """That of a hypergeometric term. If its ratio is 1 + c/k + …, it grows like kᶜ (Gauss)."""
    [(atoms, c)] = g
    is_rational = not any(k in atom.letters for atom in g.atoms) and not any(
        map(coefficient_field.is_power_in(k), elements.generators(c))
    )
    top, bottom = (
        _coefficients(side, k) for side in elements.sides(c if is_rational else finite_sums.ratio(g, k, cell))
    )
    degree, zero = max(bottom), ONE * 0
    if max(top) > degree or 0 in factor_signs.signs(bottom[degree], cell):  # where that is 0, the limit may jump
        raise Unprovable
    lead = top.get(degree, zero) / bottom[degree]
    if is_rational:
        return NormalForm([(atoms, lead)])
    growth = (top.get(degree - 1, zero) * lead - bottom.get(degree - 1, zero)) / bottom[degree]
    decline = 1 - lead * lead or -growth
    if not all(map(coefficient_field.letter_of, elements.generators(lead) + elements.generators(decline))):
        raise Unprovable
    if not decline or factor_signs.signs(decline, cell) != factor_signs.POSITIVE:
        raise Unprovable
    return NormalForm()


def _by_telescoping(piece: NormalForm, k: Variable, low: IndexPolynomial, read: Read, cell: Cell) -> Summed:
    """For a term that is G(k + 1) − G(k), where G tends to a limit."""
    found = zeilberger.zeilberger(
        finite_sums.ratio(piece, k, cell), coefficient_field.generator_of(k), None, None, cell.work.meter
    )
    if found is None:
        raise Unprovable
    g, beyond = piece * (found.numerator / found.denominator / found.coefficients[0]), cell.within(Bound(k.form - low))
    [(_, c)] = g
    if factor_signs.is_zero(
        elements.content(elements.sides(c)[1], lambda x: k in coefficient_field.letters_within(x)), cell
    ):
        raise Unprovable
    if (g.substituted({k: k.form + 1}, cell) - g - piece).normal(cell) or not cell.is_sure(
        lambda: not factor_signs.is_zero(elements.sides(c)[1], beyond)
    ):
        raise Unprovable
    limit = _limit(g, k, cell)
    cell.work.lemmas.append(Antidifference(g, k, limit))
    return "telescoping", limit - g.substituted({k: low}, cell)


def summed(body: NormalForm, k: Variable, low: IndexPolynomial, read: Read, cell: Cell) -> NormalForm:
    """The sum from `low` on."""

    def of_piece(piece: NormalForm) -> NormalForm:
        is_geometric = finite_sums.as_geometric(piece, k, cell)
        for method in [_by_geometric] if is_geometric else [_by_series, _by_logarithm, _by_telescoping]:
            with suppress(Unprovable):
                theorem, value = method(piece, k, low, read, cell)
                cell.work.lemmas.append(KnownSeries(theorem, piece, k, low, value))
                return value
        raise Unprovable

    if constant_terms.is_in(body) or any(k in atom.letters and not isinstance(atom, Factorial) for atom in body.atoms):
        raise Unprovable
    return added(map(of_piece, body.pieces(k)))
