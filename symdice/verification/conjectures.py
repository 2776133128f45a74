"""Guessing: from the first terms of a sequence to a formula or a recurrence that fits them with terms to spare."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

import sympy
from sympy import Expr, Symbol

from symdice import display
from symdice.algebra.field import ONE, ZERO, Element, Scalar, bits_of
from symdice.algebra.rational.cfinite import CFinite
from symdice.algebra.recurrences import guessing
from symdice.algebra.recurrences.ore import N, ShiftOperator, at, integer_roots
from symdice.algebra.recurrences.precursive import Holonomic, OpenTerm, open_indices
from symdice.algebra.scalars import Number, exact, is_number
from symdice.arguments import brief, integer_argument
from symdice.boundary import number, scalar
from symdice.budget import Meter, backstop
from symdice.costs import CALL, ENTRY_BYTES, STEP, addition
from symdice.errors import SymdiceError, TooLarge
from symdice.symbolic.expressions.elementary import free_symbols
from symdice.typesetting import Math
from symdice.verification.closed_forms import as_formula, formula_of, of_recurrence
from symdice.verification.recurrence_text import coefficients_of, equation
from symdice.verification.verdicts import counted

_MOST_SHAPES_SHOWN = 4


@dataclass(frozen=True, repr=False)
class Conjecture(display.Report):
    """a(n) = `formula` for n ≥ `start`, unless that is None for want of a closed form.

    From n = `recurrence_start` on, a(n) = recurrence[0]·a(n−1) + recurrence[1]·a(n−2) + …, and `initial` holds the
    given terms before that.
    """

    formula: Expr | None
    recurrence: list[Number]
    n: Symbol
    start: int
    spare: int
    recurrence_start: int
    initial: list[Number] = field(default_factory=list)

    def _claim(self, *, latex: bool = False) -> tuple[str, int]:
        if self.formula is None:
            return equation(self.recurrence, self.n, latex=latex), self.recurrence_start
        write = sympy.latex if latex else str
        return f"a({write(self.n)}) = {write(self.formula)}", self.start

    def _row(self) -> tuple[str, str]:
        claim, start = self._claim()
        return claim, f"for {self.n} ≥ {start}, borne out by {counted(self.spare, 'spare term')}"

    def __repr__(self) -> str:
        return f"conjecture: {' '.join(self._row())}"

    def table(self, style: display.Style = "text") -> str:
        claim, evidence = self._row()
        cell = Math(claim, self._claim(latex=True)[0]) if style == "latex" else claim
        return display.table(["conjecture", "evidence"], [(cell, evidence)], style)

    def latex(self) -> str:
        """The claim as a displayed equation."""
        claim, start = self._claim(latex=True)
        return rf"\[ {claim} \qquad ({sympy.latex(self.n)} \ge {start}) \]"

    def _repr_latex_(self) -> str:
        return rf"\noindent\textbf{{conjecture}}, borne out by {counted(self.spare, 'spare term')}: {self.latex()}"


@dataclass
class _Guesser:
    """A search among the terms from index `first` on. Each kind of sequence has a method, which may give None."""

    terms: list[Scalar]
    n: Symbol
    first: int
    spare: int
    meter: Meter

    def _with_constants(self, formula: Expr, coefficients: Iterable[Scalar], spare: int) -> Conjecture:
        recurrence = list(map(number, coefficients))
        return Conjecture(formula, recurrence, self.n, self.first, spare, self.first + len(recurrence))

    def polynomial(self) -> Conjecture | None:
        """A polynomial, by Newton's series, if the differences of some order vanish."""
        leading: list[Scalar] = []
        row = self.terms
        while any(row) and len(row) > self.spare:
            self.meter.charge(len(row) * (50 * STEP if isinstance(row[-1], Element) else addition(bits_of(row[-1]))))
            leading.append(row[0])
            row = [b - a for a, b in pairwise(row)]
        if any(row):
            return None
        series, order = ZERO, len(leading)
        for j, c in reversed(list(enumerate(leading))):
            series = c + series * (N - self.first - j) / (j + 1)
        signed = (-ONE * (-1) ** j * math.comb(order, j) for j in range(1, order + 1))
        return self._with_constants(as_formula(series, self.n), signed, len(row))

    def constant_recurrence(self) -> Conjecture | None:
        """A recurrence with constant coefficients, by Berlekamp and Massey's algorithm."""
        if not guessing.may_have_constant_recurrence(self.terms, self.spare, self.meter):
            return None
        fitted = CFinite.berlekamp_massey(self.terms)
        if (spare := len(self.terms) - 2 * len(fitted.coefficients)) < self.spare:
            return None
        return self._with_constants(of_recurrence(fitted, self.n - self.first), fitted.coefficients, spare)

    def rational_function(self) -> Conjecture | None:
        if not (found := guessing.quotient(self.terms, self.first, self.spare, self.meter)):
            return None
        numerator, denominator = found.coefficients
        function = numerator / denominator
        operator = ShiftOperator.primitive([-at(function, N + 1), function])
        start = max([self.first, *(root + 1 for root in integer_roots(numerator * denominator))]) + 1
        recurrence = coefficients_of(operator, self.n)
        return Conjecture(as_formula(function, self.n), recurrence, self.n, self.first, found.spare, start)

    def _term(self, k: int) -> Scalar | None:
        return self.terms[k - self.first] if k - self.first < len(self.terms) else None

    def polynomial_recurrence(self) -> Conjecture | None:
        """A recurrence with polynomial coefficients, of the least order found, with its closed form if it has one."""
        if not (found := guessing.recurrence(self.terms, self.first, self.spare, self.meter)):
            return None
        operator = ShiftOperator.primitive(found.coefficients)
        indices = range(self.first, self.first + len(self.terms) - operator.order)
        exceptions = [k for k in indices if operator.applied(k, self.terms[k - self.first :])]
        start = exceptions[-1] + 1 if exceptions else self.first  # a common factor may have excused them
        if indices.stop - start < self.spare:
            return None
        given = {k: self._term(k) for k in open_indices(operator, start)}
        sequence, formula = Holonomic(operator, start, {k: v for k, v in given.items() if v is not None}), None
        with suppress(TooLarge, OpenTerm):
            sequence = sequence.least(self.meter)
        with suppress(TooLarge, OpenTerm):
            formula = formula_of(sequence, self.n, self.first, lambda k: self._known(sequence, k))
        operator = sequence.operator
        holds_from = max([sequence.start, *(k + 1 for k in operator.singular)]) + operator.order
        return Conjecture(formula, coefficients_of(operator, self.n), self.n, self.first, found.spare, holds_from)

    def _known(self, sequence: Holonomic, k: int) -> Scalar:
        return sequence.term(k) if (term := self._term(k)) is None else term

    def failure(self) -> str:
        """The message which says that nothing fits, and what was tried."""
        length, spare = len(self.terms), self.spare
        fits = f"nothing fits these {counted(length, 'term')} with {spare} to spare"
        if length <= spare:
            return f"{fits}; even a constant needs {spare + 1}"
        tried = [f"polynomials up to degree {length - spare - 1}"]
        if shapes := guessing.shapes(length, spare):
            tried.append(f"recurrences with constant coefficients up to order {(length - spare) // 2}")
        if shapes := [(order, degree) for order, degree in shapes if degree]:
            tried.append(f"rational functions and hypergeometric terms up to degree {shapes[0][1]}")
        if shapes[1:]:
            shown = (
                shapes[1:] if len(shapes) <= _MOST_SHAPES_SHOWN else [*shapes[1 : _MOST_SHAPES_SHOWN - 1], shapes[-1]]
            )
            tried.append(f"recurrences of (order, degree) up to {', '.join(map(str, shown))}")
        needs = f"A recurrence of order r and degree d needs (r + 1)(d + 2) + {spare - 2} terms".replace("+ -", "- ")
        return f"{fits}. Tried: {'; '.join(tried)}. {needs}"


def _term(value: object, n: Symbol) -> Scalar:
    if not is_number(term := exact(value)):
        raise TypeError(f"each term must be a number or a sympy expression, not {brief(value)}")
    if n.name in {symbol.name for symbol in free_symbols(term)}:
        raise SymdiceError(f"the term {brief(term)} has the index {n} in it; for a formula, use `recurrence`")
    return scalar(term)


@backstop()
def guess(
    terms: Iterable[object] | Mapping[int, object], n: Symbol, *, start: int | None = None, spare: int = 3
) -> Conjecture:
    """The formula or recurrence that fits the terms and predicts `spare` more of them.

    It tries polynomials, recurrences with constant coefficients, rational functions, and then recurrences with
    polynomial coefficients. The first term belongs to n = `start`: by default 1 if the symbol is positive, otherwise 0.

    >>> from symdice import P, d
    >>> n = sympy.Symbol("n", integer=True, positive=True)
    >>> guess([P((k @ d(6) % 7).eq(0)) for k in range(1, 9)], n)
    conjecture: a(n) = 6*(-1/6)**n/7 + 1/7 for n ≥ 1, borne out by 4 spare terms
    >>> guess([1, 2, 5, 14, 42, 132, 429, 1430], n).formula
    binomial(2*n, n)/(n + 1)
    """
    if not isinstance(n, Symbol):
        raise TypeError(f"n must be a sympy symbol, not {brief(n)}")
    if not isinstance(terms, Iterable):
        raise TypeError(f"guess takes a list of values, such as [f(k) for k in range(12)], not {brief(terms)}")
    if isinstance(terms, Mapping):
        indices = sorted(integer_argument(k, "each key", None) for k in terms)
        if indices and indices[-1] - indices[0] != len(indices) - 1:
            raise SymdiceError("the terms must belong to consecutive integers")
        if indices and start not in (None, indices[0]):
            raise SymdiceError(f"the terms start at {indices[0]}, and not at {brief(start)}")
        start, terms = min(indices, default=0), [terms[k] for k in indices]
    first = int(bool(n.is_positive)) if start is None else integer_argument(start, "start", None)
    meter = Meter("this search for a formula", "Fewer terms are quicker")
    values: list[Scalar] = []
    for term in terms:
        meter.charge(5 * CALL, len(values) * 4 * ENTRY_BYTES)
        values.append(_term(term, n))
    search = _Guesser(values, n, first, integer_argument(spare, "spare", 1), meter)
    kinds = search.polynomial, search.constant_recurrence, search.rational_function, search.polynomial_recurrence
    for kind in kinds if len(search.terms) > search.spare else ():
        if conjecture := kind():
            return replace(conjecture, initial=list(map(number, search.terms[: conjecture.recurrence_start - first])))
    raise SymdiceError(search.failure())
