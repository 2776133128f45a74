"""Nested sums of binomials as one coefficient (Egorychev, "Integral representation and the computation of
combinatorial sums", 1984).

One binomial is a coefficient: C(A, B) is that of xᴮ in (1 + x)ᴬ, and C(r + B, B) that of xᴮ in (1 − x)^−(r + 1). Each
other one goes with an index, whose sum is then the binomial theorem. That needs the sum to leave out no term that
counts, which is shown from the inequalities.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol, cast

import sympy
from sympy import Basic, Expr

from symdice.algebra import elements
from symdice.algebra.field import ONE, Scalar, total
from symdice.symbolic.prover import constant_terms, finite_sums
from symdice.symbolic.prover.constant_terms import MARKER, Factored, X
from symdice.symbolic.prover.normal_form import NormalForm, added, multiplied
from symdice.symbolic.prover.proof_tree import Pivot
from symdice.symbolic.regions import coefficient_field, factor_signs
from symdice.symbolic.regions.case_splits import Cell, Split, serial
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Unprovable, Variable
from symdice.symbolic.regions.polyhedra import Bound
from symdice.symbolic.summation.hypergeometric_term import at
from symdice.symbolic.summation.newton_series import binomial_factor


class FormulaReader(Protocol):
    """A reader of formulas."""

    cell: Cell

    def with_letters(self, letters: dict[sympy.Symbol, Variable]) -> "FormulaReader": ...
    def read(self, node: Expr) -> NormalForm: ...
    def whole(self, node: Expr) -> IndexPolynomial: ...
    def limits(self, index: Variable, limit: Expr, side: int) -> Iterator[Bound]: ...


class _Binomial(NamedTuple):
    top: IndexPolynomial
    bottom: IndexPolynomial


class _Choice(NamedTuple):
    """The coefficients C(times, j) of (1 + z)^times; or if it `rises`, C(times + j − 1, j) of (1 − z)^−times."""

    letter: Variable
    times: IndexPolynomial
    rises: bool


class _Pivot(NamedTuple):
    """It is the coefficient of x^place in base^exponent, wherever `needs` is not negative."""

    base: Scalar
    exponent: IndexPolynomial
    place: IndexPolynomial
    needs: IndexPolynomial


def _flattened(term: Expr, limits: Sequence[Basic]) -> tuple[list[Expr], list[Basic]]:
    """The factors, and the limits from the outermost in."""
    factors, found = list(sympy.Mul.make_args(term)), list(limits[::-1])
    while len(inner := [factor for factor in factors if isinstance(factor, sympy.Sum)]) == 1:
        factors.remove(inner[0])
        if any(part.has(*inner[0].variables) for part in (*factors, *found)):
            raise Unprovable
        factors, found = [*factors, *sympy.Mul.make_args(inner[0].function)], [*found, *inner[0].limits[::-1]]
    return [each for factor in factors for each in _repeated(factor)], found


def _choice(binomials: list[_Binomial], index: Variable, inner: Sequence[Variable]) -> _Choice:
    """It takes its binomial from the list."""
    j = index.form
    for top, bottom in binomials:
        if not top.letters.isdisjoint(inner) or j not in (bottom, top - bottom):
            continue
        rises = index in top.letters
        if index not in (times := top - j + 1 if rises else top).letters:
            binomials.remove(_Binomial(top, bottom))
            return _Choice(index, times, rises)
    raise Unprovable


def _pivots(binomial: _Binomial, indices: Sequence[Variable]) -> Iterator[_Pivot]:
    (top, bottom), always = binomial, IndexPolynomial({})
    if (top - bottom).letters.isdisjoint(indices):
        yield _Pivot(1 - X, bottom - top - 1, bottom, always)
    yield _Pivot(1 + X, top, bottom, always)
    if bottom.letters.isdisjoint(indices):
        yield _Pivot(1 - X, -bottom - 1, top - bottom, top)


def _cuts(choices: Sequence[_Choice], stated: Sequence[Bound], cell: Cell) -> Iterator[_Pivot]:
    """With no binomial to spare: a limit L ≥ 0 that cuts the sum short is the coefficient of xᴸ in 1/(1 − x)."""
    always = IndexPolynomial({})
    with suppress(Unprovable):
        _require_full(nothing := _Pivot(1 - X, always, always, always), choices, stated, cell)
        if choices[1:] or any(map(serial, cell.letters)):  # alone, the binomial theorem had better be proved
            yield nothing
        return
    for form, _ in reversed(stated):
        if not form.has_real_letter:
            yield _Pivot(1 - X, always - 1, form * form.denominator, always)


def _require_full(pivot: _Pivot, choices: Sequence[_Choice], stated: Sequence[Bound], cell: Cell) -> None:
    """That the terms which are summed and those of the binomial theorems differ only by zeros."""
    box = cell
    for index, times, rises in choices:
        if not box.holds(times - rises) or (rises and not cell.within(*stated).region.implies(Bound(index.form))):
            raise Unprovable
        box = box.within(Bound(index.form), *([] if rises else [Bound(times - index.form)]))
    if pivot.needs.terms and not (
        cell.holds(-pivot.exponent - 1) and box.within(*stated).region.implies(Bound(pivot.needs))
    ):
        raise Unprovable
    for bound in stated:
        outside = box.within(bound.opposite, Bound(pivot.place)).region
        is_past = pivot.base == 1 + X and all(
            map(outside.implies, map(Bound, (pivot.exponent, pivot.place - pivot.exponent - 1)))
        )
        if not (outside.is_empty or is_past):
            raise Unprovable


def _by_binomial_theorem(body: NormalForm, choice: _Choice, cell: Cell) -> Iterator[NormalForm]:
    """For a polynomial w, Σ C(N, j)·w(j)·zʲ = Σ Δⁱw(0)·C(N, i)·zⁱ·(1 + z)^(N − i)."""
    start = {choice.letter: IndexPolynomial({})}
    for piece in body.pieces(choice.letter):
        if (found := finite_sums.as_geometric(piece, choice.letter, cell)) is None:
            raise Unprovable
        geometric, (k, w, z, _) = found
        if choice.rises and not cell.holds(constant_terms.order(Factored.of(z), cell), False):
            raise Unprovable
        n, z = (-choice.times, -z) if choice.rises else (choice.times, z)
        if factor_signs.is_zero(1 + z, cell):
            raise Unprovable
        weight = at(binomial_factor(w, k, -coefficient_field.of_form(n), -z), k, 0)
        yield geometric.substituted(start, cell) * (weight * coefficient_field.raised(1 + z, n))


def extracted(term: Expr, limits: Sequence[Basic], reader: FormulaReader) -> NormalForm:
    factors, loops = _flattened(term, limits)
    symbols, cell = [loop[0] for loop in loops], reader.cell
    chosen = [factor for factor in factors if isinstance(factor, sympy.binomial) and factor.has(*symbols)]
    if len(chosen) - len(loops) not in (0, 1) or len(set(symbols)) < len(loops):
        raise Unprovable
    if any(end.has(*symbols[place:]) for place, loop in enumerate(loops) for end in loop[1:]):
        raise Unprovable
    indices = [cell.work.index() for _ in loops]
    inner = reader.with_letters(dict(zip(symbols, indices)))
    try:
        binomials = [_Binomial(*map(inner.whole, factor.args)) for factor in chosen]
        rest = inner.read(sympy.Mul(*(factor for factor in factors if factor not in chosen), evaluate=False))
        ends = ((index, end, side) for index, loop in zip(indices, loops) for end, side in zip(loop[1:], (1, -1)))
        stated = [bound for end in ends for bound in inner.limits(*end)]
        if len(binomials) == len(indices):
            return _around(None, binomials, rest, indices, stated, cell)[0]
        for place in reversed(range(len(binomials))):
            with suppress(Unprovable):
                others = binomials[:place] + binomials[place + 1 :]
                series, pivot = _around(binomials[place], others, rest, indices, stated, cell)
                cell.work.lemmas.append(_noted(binomials[place], pivot, dict(zip(indices, symbols))))
                return series
    except Split as split:
        if split.letters.isdisjoint(indices):
            raise
    except ZeroDivisionError:
        pass
    raise Unprovable


def _noted(binomial: _Binomial, pivot: _Pivot, symbols: dict[Variable, sympy.Symbol]) -> Pivot:
    """With the indices named as in the claim."""
    names = {index.symbol: symbol for index, symbol in symbols.items()}
    top, bottom, exponent, place = (form.expression.xreplace(names) for form in (*binomial, *pivot[1:3]))
    series = coefficient_field.written(pivot.base) ** exponent * constant_terms.LETTER.symbol**-place
    return Pivot(sympy.binomial(top, bottom, evaluate=False), series)


def _around(
    binomial: _Binomial | None,
    others: list[_Binomial],
    rest: NormalForm,
    indices: list[Variable],
    stated: list[Bound],
    cell: Cell,
) -> tuple[NormalForm, _Pivot]:
    choices = [_choice(others, index, indices[place + 1 :]) for place, index in enumerate(indices)]
    for pivot in _pivots(binomial, indices) if binomial else _cuts(choices, stated, cell):
        with suppress(Unprovable):
            _require_full(pivot, choices, stated, cell)
            body = rest * (
                coefficient_field.raised(pivot.base, pivot.exponent) * coefficient_field.raised(X, -pivot.place)
            )
            for choice in reversed(choices):
                body = added(_by_binomial_theorem(body, choice, cell))
            return body * NormalForm([(MARKER, ONE)]) if pivot.exponent.terms or binomial else body, pivot
    raise Unprovable


def convolved(term: Expr, limits: Basic, reader: FormulaReader) -> NormalForm:
    """The sum of products of two coefficients whose places add up to a constant is one of the product of the series."""
    factors = [each for factor in sympy.Mul.make_args(term) for each in _repeated(factor)]
    if sum(factor.has(sympy.Sum, sympy.RootSum) for factor in factors) != 2:
        raise Unprovable
    cell, k = reader.cell, reader.cell.work.index()
    inner = reader.with_letters({limits[0]: k})
    try:
        parts = list(map(inner.read, factors))
        constants = multiplied((part for part in parts if not constant_terms.is_in(part)), cell)
        stated = [*inner.limits(k, limits[1], 1), *inner.limits(k, limits[2], -1)]
    except Split as split:
        raise (Unprovable if k in split.letters else split) from None
    functions = [dict(part).get(MARKER) for part in parts if constant_terms.is_in(part) and len(part) == 1]
    if len(functions) != 2 or None in functions or k in constants.letters:
        raise Unprovable
    f, g = cast("list[Scalar]", functions)
    if finite_sums.ratio(NormalForm.of(f), k, cell) == finite_sums.ratio(NormalForm.of(g), k, cell):
        g = constant_terms.reflected(g, cell)
    if {finite_sums.ratio(NormalForm.of(each), k, cell) for each in (f, g)} != {X, 1 / X}:
        raise Unprovable
    counting = cell.within(*(Bound(-constant_terms.order(Factored.of(each), cell)) for each in (f, g)))
    if not all(map(counting.region.implies, stated)):
        raise Unprovable
    return constants * NormalForm([(MARKER, f * g)])


def _repeated(factor: Expr) -> list[Expr]:
    return [factor.base] * 2 if factor.is_Pow and factor.exp == 2 else [factor]


def root_sum(node: Expr, reader: FormulaReader) -> NormalForm:
    """Over the roots ρ of a polynomial, Σ ρᵉ is the coefficient of xᵉ in Σ 1/(1 − ρx)."""
    coefficients = [reader.read(c).scalar() for c in node.poly.all_coeffs()]
    if factor_signs.is_zero(coefficients[0], reader.cell):
        raise Unprovable
    reverse = total(c * X**k for k, c in enumerate(coefficients))
    series = len(coefficients) - 1 - constant_terms.theta(reverse) / reverse
    term = reader.with_letters({node.fun.variables[0]: constant_terms.LETTER}).read(node.fun.expr).scalar()
    top, bottom = elements.sides(term)
    [(below, scale), *others] = constant_terms.monomials(bottom)
    exponents = [(exponent - below, c / scale) for exponent, c in constant_terms.monomials(top)]
    if others or not all(reader.cell.holds(exponent) for exponent, _ in exponents):
        raise Unprovable
    return NormalForm(
        [(MARKER, series * total(c * coefficient_field.raised(X, -exponent) for exponent, c in exponents))]
    )
