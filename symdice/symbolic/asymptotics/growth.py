"""The way in which n tends to infinity: through the reals, or through the integers of one residue class."""

import math
from abc import ABC, abstractmethod

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ZERO, Element, Generator, Scalar
from symdice.arguments import brief
from symdice.symbolic.asymptotics.leading_constants import NoExpansion, Periodic
from symdice.symbolic.asymptotics.truncated_series import LINEAR, Expansion, SeriesArithmetic, scale_of
from symdice.symbolic.expressions.assumptions import Opaque
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element, generator_of


class Path(ABC):
    """The values n = modulus·t + residue, for large t. Formulas are read in t, and their expansions are in n."""

    def __init__(
        self, arithmetic: SeriesArithmetic, n: Symbol, over_integers: bool, modulus: int = 1, residue: int = 0
    ) -> None:
        self.arithmetic, self.constants, self.meter = arithmetic, arithmetic.constants, arithmetic.meter
        self.n, self.over_integers, self.modulus, self.residue = n, over_integers, modulus, residue
        self.t = n if modulus == 1 else sympy.Dummy("n")
        self.steps = (arithmetic.constant(1, scale_of(LINEAR)) - residue) * element(sympy.Rational(1, modulus))

    @abstractmethod
    def expand(self, node: Expr) -> Expansion:
        """The expansion, in n, of a formula in t."""

    def in_t(self, node: Expr) -> Expr:
        if self.t is self.n:
            return node
        # t has no assumptions, so nothing need be hidden from sympy.
        return node.xreplace({self.n: self.modulus * self.t + self.residue}).replace(Opaque, lambda x: x)

    def in_n(self, node: Expr) -> Expr:
        return node if self.t is self.n else node.xreplace({self.t: (self.n - self.residue) / self.modulus})

    def refusal(self, node: Expr, reason: str) -> NoExpansion:
        """The error which says that this part of the formula has no expansion, and why."""
        return NoExpansion(f"{brief(self.in_n(node))} {reason}")

    def sign(self, node: Expr) -> int:
        """The sign that a formula in t has for all large t."""
        return self.expand(node).sign()

    def linear(self, node: Expr) -> tuple[Scalar, Scalar] | None:
        """The pair (a, b) for which the node is a·t + b, or None if it is not linear in t."""
        value, t = self.constants.read(sympy.expand(node)), generator_of(self.t)
        is_hidden = any(g != t and g.name.has(self.t) for g in elements.generators(value))  # type: ignore[attr-defined]
        if is_hidden or t in elements.generators(elements.sides(value)[1]) or len(row := by_powers(value, t)) > 2:
            return None
        return row[1] if row[1:] else ZERO, row[0]

    def _takes_integers(self, generator: Generator) -> bool:
        """Whether the generator is t or a symbol, and takes only integer values."""
        name: Expr = generator.name
        if name == self.t:
            return self.over_integers
        span = self.constants.domain.spans.get(name.name) if name.is_Symbol else None
        return bool(span and span.integer)

    def modulo_one(self, node: Expr) -> Expr | None:
        """A formula without t from which the node differs by an integer, or None if none is found.

        It raises `Periodic` if there is one on each residue class of t, as for t/2.
        """
        value, t = element(self.without_floors(node)), generator_of(self.t)
        denominator, rest, period = elements.sides(value)[1], ZERO, 1
        if isinstance(denominator, Element):
            return None
        for powers, c in elements.monomials(value):
            is_integer = all(self._takes_integers(g) for g, _ in powers)
            if is_integer and t in dict(powers):
                period = math.lcm(period, int(c.q))
            elif is_integer:
                rest += (c - c.floor()) * elements.of_powers(powers)
            else:
                rest += c * elements.of_powers(powers)
        if expression(rest).has(self.t):
            return None
        if period > 1:
            raise Periodic(period)
        return expression(rest)

    def is_integer(self, node: Expr) -> bool:
        """Whether the node is sure to be an integer all along the path."""
        return isinstance(node, (sympy.floor, sympy.ceiling)) or self.modulo_one(node) == 0

    def without_floor(self, node: Expr) -> Expr:
        """A floor, ceiling or remainder of a polynomial in t as a polynomial; any other is returned as it is."""
        side = -1 if isinstance(node, sympy.ceiling) else 1
        argument = self.without_floors(node.args[0] / node.args[1] if isinstance(node, sympy.Mod) else node.args[0])
        if (rest := self.modulo_one(side * argument)) is None:
            return node
        rounded = argument - side * (rest - sympy.floor(rest))
        return sympy.expand(node.args[1] * (argument - rounded) if isinstance(node, sympy.Mod) else rounded)

    def floors(self, node: Expr) -> dict[Expr, Expr]:
        """A map from each floor, ceiling and remainder that has t, but no index of a sum, to its `without_floor`."""
        found = node.atoms(sympy.floor, sympy.ceiling, sympy.Mod)
        indices = {index for loop in node.atoms(sympy.Sum, sympy.Product) for index in loop.variables}
        return {x: self.without_floor(x) for x in sympy.ordered(found) if x.has(self.t) and not x.has(*indices)}

    def without_floors(self, node: Expr) -> Expr:
        return node.xreplace(self.floors(node))
