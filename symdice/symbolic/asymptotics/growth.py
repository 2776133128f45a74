"""The way in which the variable grows: through the reals, or through the integers with one remainder."""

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
    """n = modulus·t + residue. Formulas are read in t, and their expansions are in n."""

    def __init__(
        self, arithmetic: SeriesArithmetic, n: Symbol, whole: bool, modulus: int = 1, residue: int = 0
    ) -> None:
        self.arithmetic, self.constants, self.meter = arithmetic, arithmetic.constants, arithmetic.meter
        self.n, self.whole, self.modulus, self.residue = n, whole, modulus, residue
        self.t = n if modulus == 1 else sympy.Dummy("n")
        self.steps = (arithmetic.constant(1, scale_of(LINEAR)) - residue) * element(sympy.Rational(1, modulus))

    @abstractmethod
    def expand(self, node: Expr) -> Expansion:
        """A formula in t."""

    def in_t(self, node: Expr) -> Expr:
        if self.t is self.n:
            return node
        # t has no assumptions, so nothing need be hidden from sympy.
        return node.xreplace({self.n: self.modulus * self.t + self.residue}).replace(Opaque, lambda x: x)

    def in_n(self, node: Expr) -> Expr:
        return node if self.t is self.n else node.xreplace({self.t: (self.n - self.residue) / self.modulus})

    def refusal(self, node: Expr, reason: str) -> NoExpansion:
        return NoExpansion(f"{brief(self.in_n(node))} {reason}")

    def sign(self, node: Expr) -> int:
        return self.expand(node).sign()

    def linear(self, node: Expr) -> tuple[Scalar, Scalar] | None:
        """The slope in t and the constant, if it is linear."""
        value, t = self.constants.read(sympy.expand(node)), generator_of(self.t)
        is_hidden = any(g != t and g.name.has(self.t) for g in elements.generators(value))  # type: ignore[attr-defined]
        if is_hidden or t in elements.generators(elements.sides(value)[1]) or len(row := by_powers(value, t)) > 2:
            return None
        return row[1] if row[1:] else ZERO, row[0]

    def _is_whole(self, generator: Generator) -> bool:
        name: Expr = generator.name
        if name == self.t:
            return self.whole
        span = self.constants.domain.spans.get(name.name) if name.is_Symbol else None
        return bool(span and span.integer)

    def modulo_one(self, node: Expr) -> Expr | None:
        """The constant from which a polynomial differs by a whole number; None if the node is not such a one."""
        value, t = element(self.without_floors(node)), generator_of(self.t)
        bottom, rest, period = elements.sides(value)[1], ZERO, 1
        if isinstance(bottom, Element):
            return None
        for powers, c in elements.monomials(value):
            is_whole = all(self._is_whole(g) for g, _ in powers)
            if is_whole and t in dict(powers):
                period = math.lcm(period, int(c.q))
            elif is_whole:
                rest += (c - c.floor()) * elements.of_powers(powers)
            else:
                rest += c * elements.of_powers(powers)
        if expression(rest).has(self.t):
            return None
        if period > 1:
            raise Periodic(period)
        return expression(rest)

    def is_whole(self, node: Expr) -> bool:
        return isinstance(node, (sympy.floor, sympy.ceiling)) or self.modulo_one(node) == 0

    def without_floor(self, node: Expr) -> Expr:
        """A floor, ceiling or remainder of a polynomial as a polynomial."""
        side = -1 if isinstance(node, sympy.ceiling) else 1
        argument = self.without_floors(node.args[0] / node.args[1] if isinstance(node, sympy.Mod) else node.args[0])
        if (rest := self.modulo_one(side * argument)) is None:
            return node
        whole = argument - side * (rest - sympy.floor(rest))
        return sympy.expand(node.args[1] * (argument - whole) if isinstance(node, sympy.Mod) else whole)

    def floors(self, node: Expr) -> dict[Expr, Expr]:
        """Those in t, but not in the index of a sum, and what each comes to."""
        found = node.atoms(sympy.floor, sympy.ceiling, sympy.Mod)
        indices = {index for loop in node.atoms(sympy.Sum, sympy.Product) for index in loop.variables}
        return {x: self.without_floor(x) for x in sympy.ordered(found) if x.has(self.t) and not x.has(*indices)}

    def without_floors(self, node: Expr) -> Expr:
        return node.xreplace(self.floors(node))
