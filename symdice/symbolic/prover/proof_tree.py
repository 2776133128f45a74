"""A proof, as a tree of the rules that were applied."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from sympy import Expr

from symdice.algebra.field import Scalar
from symdice.symbolic.prover.index_polynomials import Form, Letter
from symdice.symbolic.prover.normal_form import Summation, Terms
from symdice.symbolic.prover.polyhedra import Bound


class Step:
    def children(self) -> Iterator["Step"]:
        yield from ()

    def walk(self) -> Iterator["Step"]:
        yield self
        for child in self.children():
            yield from child.walk()


class Vacuous(Step):
    """A side is undefined, or a condition fails."""


class Cancels(Step):
    pass


class Pivot(NamedTuple):
    """A binomial of the next `Coefficient` is the constant term of this series."""

    binomial: Expr
    series: Expr


class Coefficient(NamedTuple):
    """A sum of the claim, with these values for its letters, is a coefficient of a series."""

    source: Expr
    series: Terms
    values: tuple[tuple[Expr, Form], ...]


class Antidifference(NamedTuple):
    """The term of the next `Series` is g(letter + 1) − g(letter)."""

    g: Terms
    letter: Letter
    limit: Terms


class Series(NamedTuple):
    """The sum of the term from `low` on, and the theorem that gives it."""

    theorem: str
    term: Terms
    letter: Letter
    low: Form
    value: Terms


@dataclass(frozen=True)
class Sides(Step):
    """What the two sides are on a cell, and why. The proof is about their difference."""

    left: Terms
    right: Terms
    proof: Step
    lemmas: tuple[object, ...] = ()

    def children(self) -> Iterator[Step]:
        yield self.proof


@dataclass(frozen=True)
class KeepsSign(Step):
    terms: Terms


@dataclass(frozen=True)
class Case(Step):
    """A part of a cell: the letters that are replaced on it, and its further bounds."""

    replaced: dict[Letter, Form]
    bounds: list[Bound]
    proof: Step

    def children(self) -> Iterator[Step]:
        yield self.proof


@dataclass(frozen=True)
class Cases(Step):
    parts: list[Case]

    def children(self) -> Iterator[Step]:
        yield from self.parts


class Rewrite(NamedTuple):
    """The constant term of a function. With a residue, it is by putting 1/x for x."""

    function: Scalar
    value: Terms
    residue: Scalar | None = None


@dataclass(frozen=True)
class Extraction(Step):
    rewrites: list[Rewrite]
    proof: Step

    def children(self) -> Iterator[Step]:
        yield self.proof


class Difference(NamedTuple):
    """The recurrence makes the term F of a sum G(k + 1) − G(k) + rest. G = ratio·F is defined from first to last."""

    summation: Summation
    ratio: Scalar
    first: Form
    last: Form
    rest: Terms


class Derivative(NamedTuple):
    """The recurrence makes x·(f·top/bottom)′ of the function f."""

    function: Terms
    top: Scalar
    bottom: Scalar


Certificate: TypeAlias = Difference | Derivative


@dataclass(frozen=True)
class Induction(Step):
    """`step` is about `result`, which is Σ coefficients[i]·terms(letter + i). It does not reach the `starts`.

    With only one coefficient there is no letter.
    """

    letter: Letter | None
    terms: Terms
    coefficients: list[Scalar]
    certificate: Certificate | None
    result: Terms
    step: Step
    starts: list[Case]

    def children(self) -> Iterator[Step]:
        yield self.step
        yield from self.starts
