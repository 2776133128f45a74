"""What stands behind a `Die`: a law is one way to hold a distribution.

Every question has a default answer by way of the explicit table; a law overrides those that it can answer without one.
Cumulants are the common currency for moments, because they add when dice add.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from random import Random
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias

from symdice.budget import require, rough
from symdice.errors import SymdiceError
from symdice.series.product import Factor
from symdice.series.scalars import Exact, Rational, fraction, is_rational, is_sympy, plain, ratio

if TYPE_CHECKING:
    from symdice.die.table import Table

Relation: TypeAlias = Literal["==", "<=", "<"]
Lattice: TypeAlias = tuple[Rational, Rational, list[Factor]]  # x^low · ∏ factor(x^step)


class Law(ABC):
    numeric = True  # the outcomes are numbers
    finite = True  # there are finitely many outcomes
    symbolic = False  # some part is a sympy expression
    depth = 0  # how many laws are nested in this one

    @abstractmethod
    def table(self) -> "Table":
        """Every outcome with its weight."""

    @abstractmethod
    def describe(self) -> str:
        """A short Python expression for the die."""

    def refuse_table(self) -> NoReturn:
        raise SymdiceError(
            f"this needs every outcome, and {self.describe()} has no last one. It has pmf, cdf, sf, ppf, moments, sums "
            "and comparisons; for anything else cut it explicitly, with .clip(high=...) or .explode(times=...)"
        )

    def window(self, low: Any, high: Any) -> dict[Any, Exact]:
        """The chances of the outcomes between two ends, of which either may be None."""
        table = self.table()
        weights = table.listed() if low is None and high is None else table.ordered
        bits = 1e5 if table.symbolic else table.total.bit_length()
        chosen = [x for x in weights if (low is None or low <= x) and (high is None or x <= high)]
        require("these probabilities", len(chosen) * (1e-6 + bits * 3e-8), len(chosen) * bits / 3.5)
        return {outcome: quotient(weights[outcome], table.total) for outcome in chosen}

    def recipe(self) -> Any:
        """A hashable account of how the law was built: equal recipes are equal distributions."""
        return self

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        """The weight of the outcomes in this relation to x, and the total weight."""
        return self.table().count(relation, x)

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        """The chance of this relation to x, as a sympy expression."""
        from symdice.die.formulas import table_formula

        return table_formula(self.table(), relation, x)

    def rebuilt(self, put: Callable[[Any], Any]) -> "Law":
        """The same construction, with `put` applied to each expression and law that went into it."""
        return self

    def digits(self, relation: Relation | Literal[">"], x: Any, digits: int) -> Any:
        from symdice.series.saddle import quotient_digits

        weight, total = self.count("<=" if relation == ">" else relation, x)
        weight = total - weight if relation == ">" else weight
        return quotient_digits(weight.numerator, weight.denominator * total, digits)

    def cumulants(self, order: int) -> list[Exact]:
        """The first `order` cumulants: the mean, the variance, …"""
        return self.table().cumulants(order)

    def bounds(self) -> tuple[Any, Any]:
        return self.table().bounds()

    def whole(self) -> bool:
        """Whether every outcome is an integer."""
        return all(outcome.denominator == 1 for outcome in self.table().weights)

    def quantile(self, q: Rational) -> Any:
        return self.table().quantile(q)

    def modes(self) -> tuple[Any, ...]:
        return self.table().modes()

    def lattice(self) -> Lattice:
        return self.table().lattice()

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        return self.table().generating_function(x, counts=counts, closed=closed)

    def roll(self, rng: Random) -> Any:
        return self.table().roll(rng)

    def roll_total(self, count: int, rng: Random) -> Any:
        return sum(self.roll(rng) for _ in range(count))

    def roll_seconds(self, count: float = 1) -> float:
        """The estimated time of `roll_total`."""
        return rough(count) * 1e-6


def require_moment(law: Law, order: int) -> None:
    symbolic_seconds = 1.7 ** min(order, 500) * 1e-4 if law.symbolic else 0
    require("a moment of this order", rough(order) ** 2 * 1e-5 * (1 + rough(order) / 200) + symbolic_seconds)


def moments_from_cumulants(cumulants: Sequence[Exact]) -> list[Exact]:
    """The raw moments of orders 0, 1, 2, …"""
    moments: list[Exact] = [1]
    for n in range(len(cumulants)):
        moments.append(sum(math.comb(n, j) * cumulants[j] * moments[n - j] for j in range(n + 1)))
    return moments


def cumulants_from_moments(moments: Sequence[Exact]) -> list[Exact]:
    """The inverse of `moments_from_cumulants`."""
    cumulants: list[Exact] = []
    for n in range(len(moments) - 1):
        cumulants.append(moments[n + 1] - sum(math.comb(n, j) * cumulants[j] * moments[n - j] for j in range(n)))
    return cumulants


def raised(x: Exact, exponent: Exact) -> Exact:
    """x to a power, never as a float."""
    if is_rational(x) and isinstance(exponent, int):
        bits = rough(abs(exponent)) * math.log2(max(abs(x.numerator), x.denominator))
        require("this power", (bits / 3e6) ** 2, bits)
        return plain(Fraction(x) ** exponent)
    from symdice.symbolic import expression

    return expression(x) ** expression(exponent)


def quotient(weight: Any, total: Any) -> Exact:
    """A weight over a total, as an answer."""
    if is_sympy(weight) or is_sympy(total):
        from symdice.symbolic import expression, tidy

        return tidy(expression(weight) / expression(total))
    if total == 1:
        return weight if type(weight) is Fraction and weight.denominator.bit_length() < 10_000 else fraction(weight)
    if isinstance(weight, Fraction) or isinstance(total, Fraction):
        return ratio(weight.numerator * total.denominator, weight.denominator * total.numerator)
    return ratio(weight, total)
