"""Sums and products with a closed form, and sums that can be added term by term.

For a polynomial w, the sum of w(k)·zᵏ from k on is zᵏ·Σ Δⁱw(k)·zⁱ/(1 − z)^(i + 1), where it converges. A finite sum is
the difference of two such, whatever z is; for z = 1 it is Σ Δⁱw(low)·C(length, i + 1).
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial

import sympy

from symdice.algebra import elements
from symdice.algebra.field import Scalar, total
from symdice.symbolic.prover.normal_form import NormalForm, SumAtom, Summation, added, factorial, falling, multiplied
from symdice.symbolic.regions import coefficient_field, factor_signs
from symdice.symbolic.regions.case_splits import Cell, serial
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Unprovable, Variable
from symdice.symbolic.regions.polyhedra import Bound


def ratio(piece: NormalForm, letter: Variable, cell: Cell) -> Scalar:
    """That of a hypergeometric term to itself a step earlier."""
    found = (piece.substituted({letter: letter.form + 1}, cell) * piece.power(-1, cell)).normal(cell).scalar()
    if any(
        letter in coefficient_field.letters_within(g) and not coefficient_field.letter_of(g)
        for g in elements.generators(found)
    ):
        raise Unprovable
    return found


def as_geometric(piece: NormalForm, index: Variable, cell: Cell) -> tuple[NormalForm, Scalar, list[Scalar]] | None:
    """For a polynomial w times a geometric term: that term, its ratio, and the differences of w."""
    [(atoms, c)] = piece
    top, bottom = elements.sides(c)
    [rising], [falling] = (
        list(elements.grouped(side, coefficient_field.is_power_in(index)))[:1] for side in (top, bottom)
    )
    geometric = NormalForm([(atoms, elements.of_powers(rising) / elements.of_powers(falling))])
    weight = c / dict(geometric)[atoms]
    is_polynomial = index not in coefficient_field.letters_in(elements.sides(weight)[1]) and all(
        coefficient_field.letter_of(g) or index not in coefficient_field.letters_within(g)
        for g in elements.generators(weight)
    )
    bases = (g.name.base for g, _ in rising + falling if isinstance(g.name, coefficient_field.Power))
    if (
        not is_polynomial
        or any(index in atom.letters for atom, _ in atoms)
        or any(index in coefficient_field.letters_in(b) for b in bases)
    ):
        return None
    differences = []
    while weight:
        cell.charge(100 + 10 * elements.size(weight))
        differences.append(weight)
        weight = coefficient_field.substituted(weight, {index: index.form + 1}) - weight
    return geometric, ratio(NormalForm.of(dict(geometric)[atoms]), index, cell), differences


def require_convergence(z: Scalar, cell: Cell, ends: int = 0) -> bool:
    """Show that |z| < 1 or, if that is up to a real letter, take it for granted. The result is whether z may be ±1.

    A series that is known to converge at one of its `ends` may have z = −1, and at two also z = 1.
    """
    letters, written = coefficient_field.letters_in(z), coefficient_field.written(z)
    is_real = factor_signs.is_real(written, cell)
    ends *= is_real
    side = -1 if written.could_extract_minus_sign() else 1
    inside = sympy.Rel(sympy.Abs(side * written, evaluate=False), 1, "<=" if ends else "<", evaluate=False)
    needs = [([(1 + z, True), (1 - z, True)] if ends else [(1 - z * z, False)], inside)]
    if ends == 1:
        needs = [
            ([(1 + z, True)], sympy.Rel(side * written, -side, ">=" if side > 0 else "<=", evaluate=False)),
            ([(1 - z, False)], sympy.Rel(side * written, side, "<" if side > 0 else ">", evaluate=False)),
        ]
    for values, proviso in needs:
        if all(letter.whole for letter in letters):
            if not (is_real and _are_positive(values, cell)):
                raise Unprovable
        elif not (is_real and cell.is_sure(partial(_are_positive, values, cell))):
            # A proviso is stated in the claim's letters, so it cannot speak of the index of an outer sum.
            if any(serial(letter) or cell.values.get(letter) != letter.form for letter in letters):
                raise Unprovable
            cell.work.provisos.append(proviso)
    return bool(ends) and not cell.is_sure(partial(_are_positive, [(1 - z * z, False)], cell))


def _are_positive(values: list[tuple[Scalar, bool]], cell: Cell) -> bool:
    """Each comes with whether it may also be 0."""

    def is_positive(value: Scalar, closed: bool) -> bool:
        if (form := coefficient_field.as_form(value)) is not None and cell.region.implies(Bound(form, closed)):
            return True
        return bool(value) and factor_signs.signs(value, cell) <= (
            factor_signs.NOT_NEGATIVE if closed else factor_signs.POSITIVE
        )

    return all(is_positive(*pair) for pair in values)


def summed(
    body: NormalForm, index: Variable, low: IndexPolynomial, high: IndexPolynomial | None, cell: Cell
) -> NormalForm:
    """The sum from low to high, which has at least one term; without `high`, for ever."""
    closed, rest = [], []
    for piece in body.pieces(index):
        if (found := as_geometric(piece, index, cell)) is None:
            rest.append(piece)
            continue
        geometric, z, differences = found
        if high is None:
            require_convergence(z, cell)
        if high is not None and factor_signs.is_zero(1 - z, cell):
            length = coefficient_field.of_form(high - low + 1)
            counts = (falling(length, i) / math.factorial(i) for i in range(1, len(differences) + 1))
            at_low = (coefficient_field.substituted(difference, {index: low}) for difference in differences)
            closed.append(geometric.substituted({index: low}, cell) * total(a * b for a, b in zip(counts, at_low)))
            continue
        tail = geometric * total(w * z**i / (1 - z) ** (i + 1) for i, w in enumerate(differences))
        closed.append(tail.substituted({index: low}, cell))
        closed += [] if high is None else [tail.substituted({index: high + 1}, cell) * -1]
    if high is None:
        if rest:
            raise Unprovable
        return added(closed)
    return added([*closed, *(Summation(piece, index, low, high).closed(cell) for piece in rest)])


def product_over(
    body: NormalForm, index: Variable, low: IndexPolynomial, high: IndexPolynomial, cell: Cell
) -> NormalForm:
    """That of a rational function whose factors are linear in the index, and each of one sign."""
    number, parts = elements.factors(body.scalar())
    results = []
    for part, n in [(number, 1), *parts]:
        if index in coefficient_field.letters_in(part):
            if (form := coefficient_field.as_form(part)) is None:
                raise Unprovable
            slope = form.slope(index).number()
            start = form / slope - index.form  # the factor is slope·(index + start)
            side = 1
            if not form.has_real_letter and cell.floor(start) == start and not cell.holds(start + low, False):
                if cell.holds(start + high):  # which has the factor 0
                    return NormalForm().power(n, cell)
                side = -1
            least, most = (start + low, start + high) if side > 0 else (-start - high, -start - low)
            results.append((factorial(most) * factorial(least - 1).power(-1, cell)).power(n, cell))
            part = coefficient_field.of_form(IndexPolynomial.of(side * slope))
        if factor_signs.is_zero(part, cell):
            return NormalForm().power(n, cell)
        results.append(NormalForm.of(coefficient_field.raised(part, (high - low + 1) * n)))
    return multiplied(results, cell)


def _kind(body: NormalForm, index: Variable) -> object:
    """The same for terms whose ratio is a rational function, or which differ by a few terms of their sums."""
    [(atoms, c)], exponents = body, Counter[object]()
    for atom, n in atoms:
        exponents[(atom.family() or [atom])[0]] += n
    keys = (frozenset(elements.grouped(side, coefficient_field.is_power_in(index))) for side in elements.sides(c))
    return frozenset(pair for pair in exponents.items() if pair[1]), *keys


def _alignments(moved: Summation, fixed: Summation, cell: Cell) -> Iterator[Summation]:
    """The first sum, over the index of the second and nearly its range."""
    k, low, high = fixed.index, moved.low, moved.high
    for offset in dict.fromkeys([(low - fixed.low).varying, low - fixed.low, high - fixed.high]):
        yield Summation(moved.at(k.form + offset, cell), k, low - offset, high - offset)
    for middle in dict.fromkeys([high + fixed.low, low + fixed.high]):
        yield Summation(moved.at(middle - k.form, cell), k, middle - high, middle - low)


def merged(sums: list[Summation], cell: Cell) -> NormalForm | None:
    """Sums over one index, whose limits differ by numbers; None if they have no term in common."""
    low, high = cell.greatest([each.low for each in sums]), cell.least([each.high for each in sums])
    if not cell.holds(high - low):
        return None
    body = added(each.body for each in sums).normal(cell)
    return added([summed(body, sums[0].index, low, high, cell), *(each.beyond(low, high, cell) for each in sums)])


def opened(term: NormalForm, cell: Cell) -> Summation | None:
    """One term as its deepest sum, with the other factors inside."""
    [(atoms, c)] = term
    totals = [(atom, n) for atom, n in atoms if isinstance(atom, SumAtom) and atom.depth == term.depth]
    if len(totals) != 1 or totals[0][1] != 1:
        return None
    found = totals[0][0].opened(cell, {})
    return Summation(found.body * NormalForm([(atoms - {totals[0]}, c)]), found.index, found.low, found.high)


def gathered(terms: NormalForm, cell: Cell) -> NormalForm:
    """The normal form, with sums of like terms over nearly one range added up."""
    terms = terms.normal(cell)
    if sum(isinstance(atom, SumAtom) for atom in terms.atoms) < 2:
        return terms
    groups: list[tuple[NormalForm, list[Summation]]] = []
    others = []
    for term in (NormalForm([pair]) for pair in terms):
        if (ours := opened(term, cell)) is None:
            others.append(term)
            continue
        for _, group in groups:
            first = group[0]
            if not (ours.high - ours.low - first.high + first.low).letters:
                kind = _kind(first.body, first.index)
                if like := next((a for a in _alignments(ours, first, cell) if _kind(a.body, a.index) == kind), None):
                    group.append(like)
                    break
        else:
            groups.append((term, [ours]))
    if all(len(group) == 1 for _, group in groups):
        return terms
    results = [merged(group, cell) if group[1:] else term for term, group in groups]
    found = [result for result in results if result is not None]
    return gathered(added([*others, *found]), cell) if len(found) == len(results) else terms
