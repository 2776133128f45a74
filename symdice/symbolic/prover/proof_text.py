"""A proof in words and formulas, in steps that a reader can follow with a pencil."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import sympy
from sympy import Basic, Expr, Function, Symbol
from sympy.printing.printer import Printer

from symdice import display
from symdice.algebra import elements
from symdice.algebra.field import Scalar
from symdice.symbolic.expressions.printing import spelt
from symdice.symbolic.prover import constant_terms
from symdice.symbolic.prover.normal_form import Factorial, NormalForm, SumAtom
from symdice.symbolic.prover.proof_tree import (
    Antidifference,
    ByCases,
    Certificate,
    Coefficient,
    Derivative,
    Difference,
    ExtractionStep,
    Induction,
    KeepsSign,
    KnownSeries,
    Pivot,
    ProofStep,
    ProvedCase,
    Rewrite,
    Sides,
    Vacuous,
)
from symdice.symbolic.regions import coefficient_field
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Variable
from symdice.symbolic.regions.polyhedra import Bound
from symdice.typesetting import displayed

Part: TypeAlias = str | Basic

_LONGEST = 150  # terms of a polynomial that is printed
_CT = Function("CT")
_SIGNS = {"==": "0", "!=": "not 0", "<": "negative", "<=": "at most 0", ">": "positive", ">=": "at least 0"}


class Line(NamedTuple):
    """A sentence, with the formula that is displayed after it."""

    depth: int
    parts: Sequence[Part]
    shown: Basic | None = None


class _InOrder(Expr):  # type: ignore[misc]
    """A sum that prints its terms as they are given."""

    is_commutative = True

    def _sympystr(self, printer: Printer) -> str:
        return " + ".join(map(printer.doprint, self.args)).replace("+ -", "- ").replace("-  ", "- ")

    _latex = _sympystr


def _equation(left: Expr, right: Expr) -> Basic:
    return sympy.Eq(left, right, evaluate=False)


def _compact(value: Scalar) -> Expr:
    """A coefficient as a product of powers, with one exponent for each base. A very long one is only described."""
    if elements.size(value) > _LONGEST:
        return Symbol(f"(a formula of {elements.size(value)} terms)")
    if not value:
        return sympy.S.Zero
    number, parts = coefficient_field.bases(value)
    exponents: dict[Scalar, IndexPolynomial] = {}
    for part, n in parts:
        base, exponent = coefficient_field.as_power(part) or (part, ())
        exponents[base] = exponents.get(base, IndexPolynomial({})) + IndexPolynomial({exponent: n})
    factors = (coefficient_field.written(base) ** exponent.expression for base, exponent in exponents.items())
    factors_kept = [factor for factor in (coefficient_field.written(number), *factors) if factor != 1]
    return sympy.Mul(
        *factors_kept, evaluate=not any(factor.is_Add for factor in factors_kept[1:]) or len(factors_kept) > 2
    )


def _written(terms: NormalForm) -> Expr:
    def term(atoms: frozenset[tuple[object, int]], c: Scalar) -> Expr:
        others = NormalForm([(atoms - constant_terms.MARKER, c / c)]).written()  # type: ignore[list-item]
        return _CT(_compact(c) * others) if atoms >= constant_terms.MARKER else _compact(c) * others

    return sympy.Add(*(term(atoms, c) for atoms, c in terms))


def _inequality(bound: Bound) -> Basic:
    """A bound as an inequality in which no term is negative."""
    left = IndexPolynomial({monomial: c for monomial, c in bound.form.terms.items() if c > 0})
    sides = left.expression, (left - bound.form).expression
    return sympy.Rel(*sides, ">=" if bound.closed else ">", evaluate=False).canonical


def _conditions(case: ProvedCase) -> list[Part]:
    """The conditions of a case, joined by "and". Two opposite bounds are written as one equation."""
    found = [_equation(variable.symbol, form.expression) for variable, form in case.replaced.items()]
    for bound in case.bounds:
        if Bound(-bound.form) not in case.bounds:
            found.append(_inequality(bound))
        elif str(bound.form) > str(-bound.form):
            found.append(_equation(*_inequality(bound).args))
    return [part for condition in found for part in (" and ", condition)][1:] or ["all other values"]


class _StepWriter:
    """A writer of the lines for a tree of steps. If it `derives`, the steps only find a recurrence."""

    def __init__(self, goal: str, derives: bool) -> None:
        self.goal, self.derives, self.named = goal, derives, 0

    def lines(self, step: ProofStep, depth: int) -> Iterator[Line]:
        if isinstance(step, Sides):
            yield from (line for lemma in step.lemmas for line in _lemma(lemma, depth))
            if (step.lemmas or (step.left and step.right)) and not isinstance(step.proof, (Induction, KeepsSign)):
                yield Line(depth, ["The left side is"], _written(step.left))
                yield Line(depth, ["The right side is"], _written(step.right))
            yield from self.lines(step.proof, depth)
        elif isinstance(step, ByCases):
            for case in (case for case in step.parts if not isinstance(case.proof, Vacuous)):
                yield from self._case(case, depth)
        elif isinstance(step, ExtractionStep):
            yield from (_rewrite(rewrite, depth) for rewrite in step.rewrites)
            yield from self.lines(step.proof, depth)
        elif isinstance(step, Induction):
            yield from self._induction(step, depth)
        elif isinstance(step, KeepsSign):
            yield Line(depth, ["The signs of its factors give the right sign to"], _written(step.terms))
        else:
            yield Line(depth, ["Nothing is claimed there." if isinstance(step, Vacuous) else "The terms cancel."])

    def _case(self, case: ProvedCase, depth: int) -> Iterator[Line]:
        """The lines for one case, under its conditions. A case of a single sentence takes a single line."""
        if isinstance(case.proof, ByCases) and all(inner.replaced for inner in case.proof.parts):
            for inner in case.proof.parts:  # which say what the bounds of an edge come to
                replaced = {variable: form.substituted(inner.replaced) for variable, form in case.replaced.items()}
                bounds = [Bound(form.substituted(inner.replaced), closed) for form, closed in case.bounds]
                kept = [bound for bound in dict.fromkeys([*bounds, *inner.bounds]) if bound.form.variables]
                yield from self._case(ProvedCase(replaced | inner.replaced, kept, inner.proof), depth)
            return
        first, *others = list(self.lines(case.proof, depth + 1)) or [Line(depth, ["Nothing is claimed there."])]
        if not others and first.shown is None:
            said = str(first.parts[0])
            yield Line(depth, ["For ", *_conditions(case), f", {said[0].lower()}{said[1:]}", *first.parts[1:]])
        else:
            yield from [Line(depth, ["For ", *_conditions(case), ":"]), first, *others]

    def _induction(self, step: Induction, depth: int) -> Iterator[Line]:
        self.named += 1
        name = Function(f"D{self.named}" if self.named > 1 else "D")
        lead = (
            "Write"
            if self.derives or self.goal != "0"
            else "With its denominators cleared, the difference to be shown 0 is"
        )
        yield Line(depth, [lead], _equation(_at(name, step.variable, 0), _written(step.terms)))
        if step.certificate:
            yield from _certificate(step, step.certificate, depth)
        yield Line(
            depth,
            ["Therefore" if step.certificate else "Then"],
            _equation(_combination(name, step), _written(step.result)),
        )
        if step.result:
            yield Line(
                depth, ["The right side has a recurrence of its own:" if self.derives else self._about_the_step()]
            )
            yield from self.lines(step.step, depth + 1)
        if self.derives:
            return
        follows = (
            ["By induction on ", step.variable.symbol, ", the claim follows"]
            if step.variable
            else ["The claim follows"]
        )
        rest = " from these cases, which have too few before them or make the last coefficient 0:"
        yield Line(
            depth,
            [
                *follows,
                (rest if step.variable else " wherever that factor is not 0. Elsewhere:") if step.starts else ".",
            ],
        )
        for case in step.starts:
            yield from self._case(case, depth + 1)

    def _about_the_step(self) -> str:
        return "The right side is 0:" if self.goal == "0" else "The right side is 0 or has the sign that is claimed:"


def _reason(source: Expr, series: NormalForm) -> str:
    """The words that say why the sum `source` is this series."""
    if isinstance(source, sympy.RootSum):
        return "By the geometric series of each root,"
    if not constant_terms.is_in(series):
        return "By the binomial theorem,"
    if len(source.function.atoms(sympy.Sum)) > 1 or any(
        x.base.has(sympy.Sum) for x in source.function.atoms(sympy.Pow)
    ):
        return "A convolution is a coefficient of the product of the series:"
    return "One binomial is a coefficient, and the sum leaves out only zeros. So by the binomial theorem,"


def _lemma(lemma: object, depth: int) -> Iterator[Line]:
    if isinstance(lemma, Coefficient):
        there = lemma.source.xreplace({x: form.expression for x, form in lemma.values})
        yield Line(depth, [_reason(lemma.source, lemma.series)], _equation(there, _written(lemma.series)))
    elif isinstance(lemma, Pivot):
        yield Line(depth, ["In the next sum, write"], _equation(lemma.binomial, _CT(lemma.series)))
    elif isinstance(lemma, Antidifference):
        g, k = Function("G"), lemma.variable.symbol
        said = ["The term of the next sum is ", _InOrder(g(k + 1), -g(k)), ", and G tends to ", _written(lemma.limit)]
        yield Line(depth, [*said, ", where"], _equation(g(k), _written(lemma.g)))
    elif isinstance(lemma, KnownSeries):
        series = sympy.Sum(_written(lemma.term), (lemma.variable.symbol, lemma.low.expression, sympy.oo))
        yield Line(depth, [f"By {lemma.theorem},"], _equation(series, _written(lemma.value)))


def _singular_variables(terms: NormalForm) -> Iterator[Variable]:
    """The variables in the factorials and the divisors of the terms."""
    for atoms, c in terms:
        yield from coefficient_field.variables_in(elements.sides(c)[1])
        for atom, _ in atoms:
            yield from _singular_variables(atom.body) if isinstance(atom, SumAtom) else ()
            yield from atom.variables if isinstance(atom, Factorial) else ()


def _generic_variables(proof: ProofStep) -> list[Variable]:
    """The real variables for some of whose values a step of the proof may fail."""
    found = set[Variable]()
    for step in proof.walk():
        if isinstance(step, Sides):
            found.update(_singular_variables(step.left), _singular_variables(step.right))
        elif isinstance(step, Induction):
            found.update(coefficient_field.variables_in(step.coefficients[-1]))
            if isinstance(step.certificate, Difference):
                found.update(_singular_variables(step.certificate.summation.body * step.certificate.ratio))
    return sorted(variable for variable in found if not variable.is_integer and variable != constant_terms.VARIABLE)


def _by_continuity(variables: Sequence[Variable]) -> Iterator[Line]:
    """The closing argument, which extends an equation to the exceptional values of these real variables."""
    if variables:
        names = [part for variable in variables for part in (", ", variable.symbol)][1:]
        yield Line(
            0,
            [
                "These steps leave out the values of ",
                *names,
                " at which a factorial has a pole, or a divisor or a last coefficient is 0. For given integers, each"
                " such value is a limit of others, and both sides are continuous where they are defined. So the claim"
                " holds there too.",
            ],
        )


def _rewrite(rewrite: Rewrite, depth: int) -> Line:
    x, equation = constant_terms.VARIABLE.symbol, _equation(_CT(_compact(rewrite.function)), _written(rewrite.value))
    if rewrite.residue is None:
        said = "Reading off the coefficient," if rewrite.value else "This series has no such term:"
        return Line(depth, [said], equation)
    if not rewrite.residue:
        return Line(depth, ["A polynomial keeps its constant term when ", 1 / x, " is put for ", x, ":"], equation)
    return Line(
        depth, ["Put ", 1 / x, " for ", x, ". The constant term changes by the residues at the other poles:"], equation
    )


def _at(name: Function, variable: Variable | None, steps: int, *others: Symbol) -> Expr:
    """The function `name` at the variable plus `steps`, and at its other arguments. With no argument it is a symbol."""
    arguments = [*([variable.symbol + steps] if variable else []), *others]
    return name(*arguments) if arguments else Symbol(name.name)


def _combination(name: Function, step: Induction, *others: Symbol) -> Expr:
    """The left side of the step's recurrence, applied to the function `name`, with the highest shift first."""
    terms = (_compact(c) * _at(name, step.variable, i, *others) for i, c in enumerate(step.coefficients) if c)
    return _InOrder(*list(terms)[::-1])


def _certificate(step: Induction, certificate: Certificate, depth: int) -> Iterator[Line]:
    """The lines that state a certificate, and the identity by which a reader can check it."""
    f, g, n = Function("F"), Function("G"), step.variable
    if isinstance(certificate, Derivative):
        x, [(atoms, c)] = constant_terms.VARIABLE.symbol, certificate.function
        ratio = _compact(certificate.numerator) / _compact(certificate.denominator)
        yield Line(
            depth,
            ["Take the function"],
            _equation(_at(f, n, 0, x), _written(NormalForm([(atoms - constant_terms.MARKER, c)]))),
        )
        yield Line(depth, ["and the certificate"], _equation(_at(g, n, 0, x), ratio * _at(f, n, 0, x)))
        derivative = x * sympy.Derivative(_at(g, n, 0, x), x)
        yield Line(
            depth,
            ["Dividing by F shows this, whose right side has no constant term:"],
            _equation(_combination(f, step, x), derivative),
        )
        return
    k = certificate.summation.index.symbol
    yield Line(depth, ["Take the term of its sum,"], _equation(_at(f, n, 0, k), _written(certificate.summation.body)))
    yield Line(
        depth, ["and the certificate"], _equation(_at(g, n, 0, k), _compact(certificate.ratio) * _at(f, n, 0, k))
    )
    check, right = "Dividing by F shows that", [_at(g, n, 0, k + 1), -_at(g, n, 0, k)]
    if certificate.rest:
        check, right = "Expanding both sides shows that", [*right, _written(certificate.rest)]
    yield Line(depth, [check], _equation(_combination(f, step, k), _InOrder(*right)))
    first, last = certificate.first.expression, certificate.last.expression
    said = ["G has no pole for ", k, " from ", first, " to ", last, ". Sum this for ", k, " from ", first, " to "]
    yield Line(depth, [*said, last - 1, ", and add the other terms of each sum one by one."])


@dataclass(frozen=True, repr=False)
class Proof:
    """An argument that has been checked. It prints as text, and has `latex()` and its `certificates`."""

    step: ProofStep
    claim: Expr
    truth: Expr | None  # None for a derivation of the claim's recurrence
    relation: str
    domain: str
    extracted: Mapping[Expr, tuple[object, Mapping[Expr, IndexPolynomial]]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    lemmas: tuple["Proof", ...] = ()  # which are printed first

    def with_note(self, sentence: str) -> "Proof":
        return replace(self, notes=(*self.notes, sentence))

    @property
    def certificates(self) -> list[Expr]:
        """The rational functions G/F, in full."""
        found = (step.certificate for step in self.step.walk() if isinstance(step, Induction) and step.certificate)
        pairs = (
            (each.numerator, each.denominator) if isinstance(each, Derivative) else elements.sides(each.ratio)
            for each in found
        )
        return [
            self._renamed(coefficient_field.written(numerator) / coefficient_field.written(denominator))
            for numerator, denominator in pairs
        ]

    def _series(self) -> Iterator[Line]:
        """The sums that a recurrence read as coefficients. A proof has its own in each of its cases."""
        if self.extracted:
            yield Line(0, ["CT is the constant term of a series in ", constant_terms.VARIABLE.symbol, "."])
        for source, (series, values) in self.extracted.items() if self.truth is None else ():
            assert isinstance(series, NormalForm)
            yield from _lemma(Coefficient(source, series, tuple(values.items())), 0)

    def _lines(self) -> list[Line]:
        if self.truth is None:
            opening = Line(0, [f"A recurrence, for {self.domain}, of"], self.claim)
        else:
            claim = sympy.Rel(self.claim, self.truth, self.relation, evaluate=False)
            opening = Line(0, [f"Claim, for {self.domain}:" if self.domain else "Claim:"], claim)
        steps = _StepWriter(_SIGNS[self.relation], self.truth is None).lines(self.step, 0)
        earlier = (line for lemma in self.lemmas for line in lemma._lines())
        closing = _by_continuity(
            _generic_variables(self.step) if self.truth is not None and self.relation == "==" else []
        )
        return [*earlier, opening, *self._series(), *steps, *closing, *(Line(0, [note]) for note in self.notes)]

    def _renamed(self, formula: Basic) -> Basic:
        """The formula with ordinary names for the indices and for the variable of the series."""
        taken = {x.name for side in (self.claim, self.truth) if side is not None for x in side.free_symbols}
        variable = next(name for name in ("x", "z", "t", "w", "x_0") if name not in taken)
        taken |= {x.name for x in formula.atoms(Symbol)}
        names = [name for name in (*"kjilh", *(f"k_{number}" for number in range(30))) if name not in taken]
        marked = sorted(
            (x for x in formula.atoms(Symbol) if "#" in x.name), key=lambda x: (x not in formula.free_symbols, x.name)
        )
        indices = [x for x in marked if x != constant_terms.VARIABLE.symbol]
        return formula.xreplace(
            {constant_terms.VARIABLE.symbol: Symbol(variable), **dict(zip(indices, map(Symbol, names)))}
        )

    def _plain(self, part: Part) -> str:
        if isinstance(part, str):
            return part
        if not part.is_Relational:
            return str(self._renamed(part))
        return f" {part.rel_op.replace('==', '=')} ".join(map(str, self._renamed(sympy.Tuple(*part.args))))

    def _typeset(self, formula: Basic) -> str:
        if not formula.is_Relational:
            return spelt(self._renamed(formula), latex=True)
        sides = self._renamed(sympy.Tuple(*formula.args))
        return spelt(formula.func(*sides, evaluate=False), latex=True)

    def __repr__(self) -> str:
        lines = []
        for depth, parts, shown in self._lines():
            lines.append("  " * depth + "".join(map(self._plain, parts)))
            lines += [] if shown is None else ["  " * (depth + 2) + self._plain(shown)]
        return "\n".join(lines)

    def latex(self) -> str:
        """Paragraphs with displayed formulas, which need amsmath."""
        paragraphs = []
        for depth, parts, shown in self._lines():
            words = (
                display.escape_latex(part) if isinstance(part, str) else f"${self._typeset(part)}$" for part in parts
            )
            indent = rf"\noindent\hspace*{{{depth}em}}" if depth else r"\noindent "
            paragraphs.append(indent + "".join(words) + ("" if shown is None else displayed(self._typeset(shown))))
        return "\n\n".join(paragraphs)

    def _repr_latex_(self) -> str:
        return self.latex()

    def _repr_markdown_(self) -> str:
        items = []
        for depth, parts, shown in self._lines():
            words = (
                display.escape_markdown(part) if isinstance(part, str) else f"${self._typeset(part)}$" for part in parts
            )
            items.append(
                "  " * depth + "- " + "".join(words) + ("" if shown is None else f" $${self._typeset(shown)}$$")
            )
        return "\n".join(items)
