"""A proof, as a tree of the rules that were applied."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from sympy import Expr

from symdice.algebra.field import Scalar
from symdice.symbolic.prover.normal_form import NormalForm, Summation
from symdice.symbolic.regions.index_polynomials import IndexPolynomial, Variable
from symdice.symbolic.regions.polyhedra import Bound


class ProofStep:
    def children(self) -> Iterator["ProofStep"]:
        yield from ()

    def walk(self) -> Iterator["ProofStep"]:
        yield self
        for child in self.children():
            yield from child.walk()


class Vacuous(ProofStep):
    """A side is undefined, or a condition fails."""


class Cancels(ProofStep):
    pass


class Pivot(NamedTuple):
    """A binomial of the next `Coefficient` is the constant term of this series."""

    binomial: Expr
    series: Expr


class Coefficient(NamedTuple):
    """A sum of the claim, with these values for its letters, is a coefficient of a series."""

    source: Expr
    series: NormalForm
    values: tuple[tuple[Expr, IndexPolynomial], ...]


class Antidifference(NamedTuple):
    """The term of the next `KnownSeries` is g(letter + 1) − g(letter)."""

    g: NormalForm
    letter: Variable
    limit: NormalForm


class KnownSeries(NamedTuple):
    """The sum of the term from `low` on, and the theorem that gives it."""

    theorem: str
    term: NormalForm
    letter: Variable
    low: IndexPolynomial
    value: NormalForm


@dataclass(frozen=True)
class Sides(ProofStep):
    """What the two sides are on a cell, and why. The proof is about their difference."""

    left: NormalForm
    right: NormalForm
    proof: ProofStep
    lemmas: tuple[object, ...] = ()

    def children(self) -> Iterator[ProofStep]:
        yield self.proof


@dataclass(frozen=True)
class KeepsSign(ProofStep):
    terms: NormalForm


@dataclass(frozen=True)
class ProvedCase(ProofStep):
    """A part of a cell: the letters that are replaced on it, and its further bounds."""

    replaced: dict[Variable, IndexPolynomial]
    bounds: list[Bound]
    proof: ProofStep

    def children(self) -> Iterator[ProofStep]:
        yield self.proof


@dataclass(frozen=True)
class ByCases(ProofStep):
    parts: list[ProvedCase]

    def children(self) -> Iterator[ProofStep]:
        yield from self.parts


class Rewrite(NamedTuple):
    """The constant term of a function. With a residue, it is by putting 1/x for x."""

    function: Scalar
    value: NormalForm
    residue: Scalar | None = None


@dataclass(frozen=True)
class ExtractionStep(ProofStep):
    rewrites: list[Rewrite]
    proof: ProofStep

    def children(self) -> Iterator[ProofStep]:
        yield self.proof


class Difference(NamedTuple):
    """The recurrence makes the term F of a sum G(k + 1) − G(k) + rest. G = ratio·F is defined from first to last."""

    summation: Summation
    ratio: Scalar
    first: IndexPolynomial
    last: IndexPolynomial
    rest: NormalForm


class Derivative(NamedTuple):
    """The recurrence makes x·(f·top/bottom)′ of the function f."""

    function: NormalForm
    numerator: Scalar
    denominator: Scalar


Certificate: TypeAlias = Difference | Derivative


@dataclass(frozen=True)
class Induction(ProofStep):
    """`step` is about `result`, which is Σ coefficients[i]·terms(letter + i). It does not reach the `starts`.

    With only one coefficient there is no letter.
    """

    letter: Variable | None
    terms: NormalForm
    coefficients: list[Scalar]
    certificate: Certificate | None
    result: NormalForm
    step: ProofStep
    starts: list[ProvedCase]

    def children(self) -> Iterator[ProofStep]:
        yield self.step
        yield from self.starts
