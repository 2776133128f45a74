"""A sympy expression as terms, on a cell that settles all its choices.

What no rule covers stays as it is, an opaque factor that can only cancel. A `ZeroDivisionError` says that the
expression is undefined all over the cell.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.field import ONE, Scalar
from symdice.algebra.scalars import exact
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.evaluate import UNWORKED
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.expressions.function_table import (
    GOLDEN_RATIO,
    definition,
    factorial_argument,
    hypergeometric_sum,
    integer_arguments,
)
from symdice.symbolic.expressions.substitute import evaluate
from symdice.symbolic.prover import egorychev, finite_sums, infinite_sums
from symdice.symbolic.prover.normal_form import Factorial, NormalForm, added, factorial, falling, multiplied, opaque
from symdice.symbolic.prover.proof_tree import Coefficient
from symdice.symbolic.regions import coefficient_field, factor_signs
from symdice.symbolic.regions.case_splits import Cell, Split, cases, serial
from symdice.symbolic.regions.domains import ORDERS
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Unprovable, Variable
from symdice.symbolic.regions.index_polynomials import added as forms_added
from symdice.symbolic.regions.index_polynomials import multiplied as forms_multiplied
from symdice.symbolic.regions.polyhedra import Bound

_WRITTEN_OUT = 64  # terms of a sum, and factors of a binomial

# The definition of one of these can hide that it is real, or keep a quotient from cancelling. So only the first pass
# of a proof of equality uses it.
_AT_TIMES_OPAQUE = (sympy.tan, sympy.cot, sympy.sec, sympy.csc, sympy.tanh, sympy.coth, sympy.polygamma)


class Meaningless(Exception):
    """A term of a sum is undefined, or a value is infinite."""


class Stretch(NamedTuple):
    """A term that is smooth from low to high, or for ever. A lone term has no index."""

    body: NormalForm
    letter: Variable | None
    low: IndexPolynomial
    high: IndexPolynomial | None


class Translator:
    """`letters` says which of the cell's letters each symbol stands for."""

    def __init__(self, cell: Cell, letters: Mapping[Symbol, Variable]) -> None:
        self.cell, self.letters = cell, letters
        self._done: dict[Expr, NormalForm] = {}

    def with_letters(self, letters: Mapping[Symbol, Variable]) -> "Translator":
        return Translator(self.cell.naming(*letters.values()), {**self.letters, **letters})

    def _read_own(self, node: Expr) -> NormalForm:
        """A formula in the letters of the region, and not of the claim."""
        return self.with_letters({symbol: Variable.of(symbol) for symbol in node.free_symbols}).read(node)

    def read(self, node: Expr) -> NormalForm:
        if node not in self._done:
            self.cell.charge(10)
            try:
                self._done[node] = self._read(node)
                self.cell.charge(self._done[node].work)
            except Unprovable:
                if node.has(*UNWORKED):
                    raise
                self.cell.charge(300 * sum(1 for _ in sympy.preorder_traversal(node)))
                values = {symbol: exact(self.form(symbol).expression) for symbol in node.free_symbols}
                self._done[node] = opaque(expression(evaluate(node, values)))
        return self._done[node]

    def _read(self, node: Expr) -> NormalForm:
        if (form := self._polynomial(node)) is not None:
            return NormalForm.of(form)
        if node.is_Add:
            return added(map(self.read, node.args))
        if node.is_Mul:
            return self._product(node)
        if getattr(node, "is_transparent", False):
            return self.read(node.args[0])
        if node in (sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
            raise Meaningless
        if node is sympy.GoldenRatio:
            return self.read(GOLDEN_RATIO)
        if isinstance(node, sympy.Sum):
            return self._sum(node.function, node.limits)
        if isinstance(node, sympy.RootSum) and self.cell.work.extracts:
            return self._noted(node, egorychev.root_sum(node, self))
        if isinstance(node, sympy.Product):
            return self._long_product(node)
        if node.func in _PRIMITIVES:
            return _PRIMITIVES[node.func](self, *node.args)
        return self._by_definition(node)

    def _by_definition(self, node: Expr) -> NormalForm:
        """A function that is no primitive, as the table of functions defines it."""
        if (defined := definition(node)) is None:
            raise Unprovable
        if isinstance(node, _AT_TIMES_OPAQUE):
            if not self.cell.work.extracts:
                raise Unprovable
            self.cell.work.unfolded = True
        for argument in integer_arguments(node):
            self.whole(argument)
        return self._read(defined)

    def _polynomial(self, node: Expr) -> IndexPolynomial | None:
        if node.is_Rational:
            return IndexPolynomial.of(exact(node))
        if node.is_Symbol:
            return self.cell.values[self.letters[node]]
        is_power = node.is_Pow and node.exp.is_Integer and 0 < node.exp < 4
        if not (node.is_Add or node.is_Mul or is_power) or len(node.args) > 6:
            return None
        parts = []
        for argument in [node.base] * int(node.exp) if is_power else node.args:
            if (part := self._polynomial(argument)) is None or len(part.terms) > 6:
                return None
            parts.append(part)
        return (forms_added if node.is_Add else forms_multiplied)(parts)

    def scalar(self, node: Expr) -> Scalar:
        return self.read(node).normal(self.cell).scalar()

    def form(self, node: Expr) -> IndexPolynomial:
        if (found := self._polynomial(node) or coefficient_field.as_form(self.scalar(node))) is None:
            raise Unprovable
        return found

    def whole(self, node: Expr) -> IndexPolynomial:
        if (form := self.form(node)).has_real_letter or self.cell.floor(form) != form:
            raise Unprovable
        return form

    def _signs(self, left: Expr, right: Expr, wanted: set[int]) -> bool:
        """Whether the sign of the difference is one of these."""
        ours, theirs = self._polynomial(left), self._polynomial(right)
        if ours is None or theirs is None or not (form := ours - theirs).is_linear:
            difference = (self.read(left) - self.read(right)).normal(self.cell).scalar()
            if (found := coefficient_field.as_form(difference)) is None or not found.is_linear:
                possible = factor_signs.signs(difference, self.cell)
                if possible <= wanted or possible.isdisjoint(wanted):
                    return possible <= wanted
                if found is None:
                    raise Unprovable
            form = found
        if (-1 in wanted) == (1 in wanted):
            return self.cell.sign(form) in wanted
        return self.cell.holds(form if 1 in wanted else -form, 0 in wanted)

    def _is_at_least(self, left: Expr, right: Expr) -> bool:
        return self._signs(left, right, ORDERS[">="])

    def holds(self, condition: Basic) -> bool:
        if condition.is_Relational:
            if any(side in (sympy.oo, -sympy.oo) for side in condition.args):
                return bool(condition.func(*(side if side.is_infinite else 0 for side in condition.args)))
            return self._signs(condition.lhs, condition.rhs, ORDERS[condition.rel_op])
        if isinstance(condition, (sympy.And, sympy.Or)):
            return (all if isinstance(condition, sympy.And) else any)(map(self.holds, condition.args))
        if not isinstance(condition, sympy.logic.boolalg.BooleanFunction | sympy.logic.boolalg.BooleanAtom):
            raise Unprovable
        return bool(condition.func(*map(self.holds, condition.args)))

    def _product(self, node: Expr) -> NormalForm:
        factors = []
        for factor in sorted(node.args, key=lambda x: (not x.has(sympy.binomial, sympy.Piecewise), x.count_ops())):
            if not (found := self.read(factor)):
                for divisor in (x for x in node.args if x.is_Pow and x.base.is_Add and x.exp.is_Integer and x.exp < 0):
                    with suppress(Split):
                        self.read(divisor)  # 0/0 is undefined, and claims nothing
                return found
            factors.append(found)
        return multiplied(factors, self.cell)

    def _of_piecewise(self, *pieces: Basic) -> NormalForm:
        for value, condition in pieces:
            if self.holds(condition):
                return self.read(value)
        raise ZeroDivisionError

    def _of_max(self, *options: Expr) -> NormalForm:
        return self.read(reduce(lambda a, b: a if self._is_at_least(a, b) else b, options))

    def _of_min(self, *options: Expr) -> NormalForm:
        return self.read(reduce(lambda a, b: a if self._is_at_least(b, a) else b, options))

    def _of_floor(self, x: Expr) -> NormalForm:
        return NormalForm.of(self.cell.floor(self.form(x)))

    def _of_pow(self, base: Expr, exponent: Expr) -> NormalForm:
        power = self.form(exponent)
        if not power.letters and power.denominator == 1:
            n = int(power.constant)
            if n < 0 and (argument := factorial_argument(base)) is not None and self._is_pole(self.form(argument)):
                return NormalForm()
            return self.read(base).normal(self.cell).power(n, self.cell)
        whole = IndexPolynomial(
            {monomial: c for monomial, c in power.terms.items() if all(letter.whole for letter in monomial)}
        )
        whole, value = self.cell.floor(whole), self.scalar(base)
        if factor_signs.is_zero(value, self.cell):
            return NormalForm.of(ONE * 0).power(self.cell.sign(power), self.cell)
        result = NormalForm.of(coefficient_field.raised(value, whole))
        for monomial, c in (power - whole).terms.items():
            real = IndexPolynomial({tuple(letter for letter in monomial if not letter.whole): 1}) / c.denominator
            root = opaque(coefficient_field.written(value) ** real.expression)
            times = IndexPolynomial({tuple(letter for letter in monomial if letter.whole): c.numerator})
            result *= (
                coefficient_field.raised(root.scalar(), times) if times.letters else root.power(c.numerator, self.cell)
            )
        return result

    def _of_exp(self, x: Expr) -> NormalForm:
        return self._of_pow(sympy.E, x)

    def _of_cos(self, x: Expr) -> NormalForm:
        angle, arc = sympy.expand(x).as_independent(sympy.pi, as_Add=True)
        if (turns := self.form(sympy.expand(arc / 2 / sympy.pi))).has_real_letter:
            raise Unprovable
        arc = 2 * sympy.pi * (turns - self.cell.floor(turns)).expression
        if angle == 0:
            return opaque(sympy.cos(arc))
        turned = opaque(sympy.cos(arc) + sympy.I * sympy.sin(arc))
        for monomial, c in self.form(angle).terms.items():
            real = IndexPolynomial({tuple(letter for letter in monomial if not letter.whole): 1}) / c.denominator
            times = IndexPolynomial({tuple(letter for letter in monomial if letter.whole): c.numerator})
            turned *= coefficient_field.raised(element(sympy.exp(sympy.I * real.expression)), times)
        return (turned + turned.power(-1, self.cell)) * (ONE / 2)

    def _is_pole(self, argument: IndexPolynomial) -> bool:
        return not argument.has_real_letter and self.cell.floor(argument) == argument and not self.cell.holds(argument)

    def _of_factorial(self, x: Expr) -> NormalForm:
        if self._is_pole(argument := self.form(x)):
            raise ZeroDivisionError
        return factorial(argument)

    def _falling(self, above: Scalar, k: IndexPolynomial) -> NormalForm:
        """For k ≥ 0."""
        if not k.letters and k.constant <= _WRITTEN_OUT:
            return NormalForm.of(falling(above, int(k.constant)))
        if (top := coefficient_field.as_form(above)) is None:
            raise Unprovable
        if self._is_pole(top):
            return self._falling(coefficient_field.of_form(k - top - 1), k) * coefficient_field.raised(-ONE, k)
        return NormalForm() if self._is_pole(top - k) else factorial(top) * factorial(top - k).power(-1, self.cell)

    def _of_binomial(self, above: Expr, below: Expr) -> NormalForm:
        if not self.cell.holds(k := self.whole(below)):
            return NormalForm()
        return self._falling(self.scalar(above), k) * factorial(k).power(-1, self.cell)

    def _of_hyper(self, above: Basic, below: Basic, z: Expr) -> NormalForm:
        """A series that ends, since a parameter above is an integer that is not positive."""
        for parameter in above:
            with suppress(Unprovable):
                if self._is_pole(self.whole(parameter) - 1):
                    return self.read(hypergeometric_sum(above, below, z, -parameter))
        raise Unprovable

    def _of_harmonic(self, last: Expr, order: Expr = sympy.S.One) -> NormalForm:
        n, index = self.whole(last), self.cell.work.index()
        if (side := self.cell.sign(n)) <= 0:
            return NormalForm().power(1 if side == 0 else -1, self.cell)
        return finite_sums.summed(
            NormalForm.of(coefficient_field.raised(coefficient_field.of_form(index.form), -self.whole(order))),
            index,
            IndexPolynomial.of(1),
            n,
            self.cell,
        )

    def limits(self, index: Variable, limit: Expr, side: int) -> Iterator[Bound]:
        """That the index is at least the limit, for `side` 1, or at most."""
        if isinstance(limit, sympy.Max if side > 0 else sympy.Min):
            for option in limit.args:
                yield from self.limits(index, option, side)
        elif limit != -side * sympy.oo:
            parts = sympy.Add.make_args(limit)
            rounded = [part for part in parts if isinstance(part, sympy.ceiling if side > 0 else sympy.floor)]
            if len(rounded) == 1:
                self.whole(others := sympy.Add(*(part for part in parts if part not in rounded)))
                limit = rounded[0].args[0] + others
            top, bottom = map(coefficient_field.as_form, elements.sides(self.scalar(limit)))
            if top is None or bottom is None or not self.cell.holds(bottom, False):
                raise Unprovable
            if top.has_real_letter or bottom.has_real_letter:
                top, bottom = -self.cell.floor(-top / bottom.number() * side) * side, IndexPolynomial.of(1)
            yield Bound((index.form * bottom - top) * side)

    def _stretches(
        self, limits: Basic, read: Callable[["Translator"], NormalForm], idle: NormalForm
    ) -> Iterator[Stretch]:
        """The range of a sum or a product, cut where its term changes form, and without where it is `idle`."""
        symbol, low, high = limits
        outer, index = self.cell, self.cell.work.index()
        letters = {**self.letters, symbol: index}

        def current(cell: Cell) -> Variable:
            return next(letter for letter in cell.letters if serial(letter) == serial(index))

        def smooth(cell: Cell) -> NormalForm | range:
            first, last = cell.region.ends(current(cell).form)
            if first is not None and last is not None and last - first < _WRITTEN_OUT:
                return range(int(first), int(last) + 1)
            return _without_poles(read(Translator(cell, letters)).normal(cell), current(cell), cell)

        whole = outer.within(*self.limits(index, low, 1), *self.limits(index, high, -1)).naming(index)
        try:
            for cell, body in cases(whole, smooth, index):
                k, bounds = current(cell), cell.region.needed(current(cell))
                if not isinstance(body, range):
                    yield from self._between(body, k, bounds) if body != idle else ()
                    continue
                for value in map(IndexPolynomial.of, body):
                    if all(outer.holds(form.substituted({k: value})) for form in bounds):
                        there = outer._replace(values=cell.substituted(k, value).values)
                        yield Stretch(read(Translator(there, letters)), None, value, value)
        except ZeroDivisionError:
            raise Meaningless from None

    def _between(self, body: NormalForm, index: Variable, bounds: list[IndexPolynomial]) -> Iterator[Stretch]:
        lows, highs = list[IndexPolynomial](), list[IndexPolynomial]()
        for form in bounds:
            slope = form.slope(index).number()
            end = self.cell.floor((form - index.form * slope) / (slope if slope > 0 else -slope))
            (lows if slope > 0 else highs).append(-end if slope > 0 else end)
        if not lows:
            if not highs:
                raise Unprovable
            body, lows, highs = body.substituted({index: -index.form}, self.cell), [-end for end in highs], []
        low, high = self.cell.greatest(lows), self.cell.least(highs) if highs else None
        if high is None or self.cell.holds(high - low):
            yield Stretch(body, index, low, high)

    def _sum(self, term: Expr, limits: Sequence[Basic]) -> NormalForm:
        if not limits:
            return self.read(term)
        if self.cell.work.extracts:
            source = sympy.Basic.__new__(sympy.Sum, term, *limits)  # as it stands
            with suppress(Unprovable):
                return self._noted(source, egorychev.extracted(term, limits, self))
            with suppress(Unprovable):
                if len(limits) == 1:
                    return self._noted(source, egorychev.convolved(term, limits[0], self))
        stretches = self._stretches(limits[-1], lambda reader: reader._sum(term, limits[:-1]), NormalForm())
        return added(map(self._summed, stretches))

    def _summed(self, stretch: Stretch) -> NormalForm:
        body, k, low, high = stretch
        if k is None:
            return body
        if high is None:
            return infinite_sums.summed(body, k, low, self._read_own, self.cell)
        return finite_sums.summed(body, k, low, high, self.cell)

    def _noted(self, source: Expr, series: NormalForm) -> NormalForm:
        values = {x: self.form(x) for x in source.free_symbols}
        self.cell.work.extracted.setdefault(source, (series, values))
        self.cell.work.lemmas.append(Coefficient(source, series, tuple(values.items())))
        return series

    def _long_product(self, node: Expr) -> NormalForm:
        if len(node.limits) > 1:
            raise Unprovable
        factors = []
        for body, k, low, high in self._stretches(
            node.limits[0], lambda reader: reader.read(node.function), NormalForm.of(1)
        ):
            if high is None:
                raise Unprovable
            factors.append(body if k is None else finite_sums.product_over(body, k, low, high, self.cell))
        return multiplied(factors, self.cell)


def binomial(above: IndexPolynomial, below: IndexPolynomial, cell: Cell) -> NormalForm:
    return Translator(cell, {})._read_own(sympy.binomial(above.expression, below.expression, evaluate=False))


def _without_poles(body: NormalForm, index: Variable, cell: Cell) -> NormalForm:
    for atoms, c in body:
        if any(n < 0 and index in atom.letters and not isinstance(atom, Factorial) for atom, n in atoms):
            raise Unprovable
        for part, _ in elements.factors(elements.sides(c)[1])[1]:
            if index in coefficient_field.letters_in(part) and factor_signs.is_zero(part, cell):
                raise ZeroDivisionError
    return body


_PRIMITIVES: dict[type, Callable[..., NormalForm]] = {
    sympy.Piecewise: Translator._of_piecewise,
    sympy.Max: Translator._of_max,
    sympy.Min: Translator._of_min,
    sympy.floor: Translator._of_floor,
    sympy.Pow: Translator._of_pow,
    sympy.exp: Translator._of_exp,
    sympy.cos: Translator._of_cos,
    sympy.factorial: Translator._of_factorial,
    sympy.binomial: Translator._of_binomial,
    sympy.harmonic: Translator._of_harmonic,
    sympy.hyper: Translator._of_hyper,
}
