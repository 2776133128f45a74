"""A sum of independent rolls, offset + Σ scale · (count rolls of a law), kept as its terms.

Its generating function is x^low · G(x^step) for a `Product` G, which is expanded only when the whole table is wanted,
or once single questions have cost more than the table would.
"""

import math
from fractions import Fraction
from random import Random
from typing import Any, Literal, TypeAlias

from symdice.budget import Plan, require, rough
from symdice.die.law import Law, Relation, raised
from symdice.die.table import Table
from symdice.die.uniform import last_position
from symdice.series.coefficient import coefficient_plan
from symdice.series.expansion import Expansion, expansion_plan
from symdice.series.product import Factor, Product, Run
from symdice.series.scalars import Exact, Rational, brief, common_step, plain

Summands: TypeAlias = dict[tuple[Law, Any], Any]  # (law, scale) → count

_SINGLE_QUESTIONS = "pmf, cdf, sf, ppf and the moments of a sum need no table"
_DIGITS = "For correct digits in place of the fraction, use pmf, cdf or sf with digits="
_SLOWER_TABLE = 3  # the table is made once single questions have cost this many times as much
_FREE_SECONDS = 3e-4


class Sum(Law):
    _table: Table | None = None
    _product: tuple[Rational, Rational, Product] | None = None
    _table_plan: Plan[Expansion] | None = None
    _spent = 0.0

    def __init__(self, terms: Summands, offset: Any, depth: int) -> None:
        self.terms = terms
        self.offset = offset
        self.depth = depth

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.terms, self.offset, self.depth)

    def product(self) -> tuple[Rational, Rational, Product]:
        """low, step and G, with G's own step 1."""
        if self._product is None:
            low = self.offset
            parts: list[tuple[Factor, Rational, int]] = []
            for (law, scale), count in self.terms.items():
                first, step, factors = law.lattice()
                low += count * scale * first
                for factor in factors:
                    if scale < 0:
                        low += count * scale * step * factor.degree
                    parts.append((factor if scale > 0 else factor.mirrored(), abs(scale) * step, count))
            steps = {step for factor, step, _ in parts if factor.size > 1}
            if len(steps) == 1:
                unit, powers = steps.pop(), [(factor, count) for factor, _, count in parts]
            else:
                unit = common_step(steps) or 1
                powers = [(factor.rescaled(int(step // unit)), count) for factor, step, count in parts]
            self._product = plain(low), plain(unit), Product(powers)
        return self._product

    def _expansion(self) -> Plan[Expansion]:
        if self._table_plan is None:
            self._table_plan = expansion_plan(self.product()[2])
        return self._table_plan

    def table(self) -> Table:
        if self._table is None:
            low, step, product = self.product()
            exponents, weights = expansion_plan(product).execute("the table of this sum", _SINGLE_QUESTIONS)
            if type(low) is int and type(step) is int and isinstance(exponents, range):
                outcomes: Any = range(low, low + step * len(weights), step)
            else:
                outcomes = [plain(low + step * exponent) for exponent in exponents]
            self._table = Table(dict(zip(outcomes, weights)), ascending_numbers=True)
        return self._table

    def quick_to_tabulate(self, seconds: float) -> bool:
        return self._table is not None or (self._expansion().fits and self._expansion().seconds < seconds)

    def _tabulated(self, seconds: float = 0) -> bool:
        """Whether to read an answer off the table rather than spend `seconds` on it."""
        if self._table is not None:
            return True
        plan = self._expansion()
        worthwhile = plan.fits and plan.seconds * _SLOWER_TABLE <= self._spent + _FREE_SECONDS
        self._spent += seconds
        return worthwhile

    def describe(self) -> str:
        text = ""
        for ((law, scale), count), _ in zip(self.terms.items(), range(6)):
            term = law.describe() if count == 1 else f"{_operand(count)} @ {bracketed(law)}"
            size = scale
            if isinstance(scale, (int, Fraction)) and scale < 0:
                size, text = -scale, text + " - "
            else:
                text += " + "
            if size != 1 or text == " - ":
                term = term if count == 1 and law.depth == 0 else f"({term})"
            text += term if size == 1 else f"{_operand(size)} * {term}"
        if len(self.terms) > 6:
            text += f" + <{len(self.terms) - 6} more>"
        if self.offset != 0:
            text += f" + {brief(self.offset)}".replace("+ -", "- ")
        return text[3:] if text[1] == "+" else f"-{text[3:]}"

    def recipe(self) -> Any:
        counts: dict[Any, Any] = {}
        for (law, scale), count in self.terms.items():
            key = law.recipe(), scale
            counts[key] = counts.get(key, 0) + count
        return "+", self.offset, frozenset(counts.items())

    def _position(self, relation: Relation, x: Any) -> int:
        low, step, _ = self.product()
        last = last_position(relation, x - low if step == 1 else Fraction(x - low, step))
        return -1 if last is None else last

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        if self._table is not None:
            return self._table.count(relation, x)
        product, k, cumulative = self.product()[2], self._position(relation, x), relation != "=="
        if (k < 0 or k > product.degree - cumulative) and product.bits > 1e7:
            return int(cumulative and k >= 0), 1
        plan = coefficient_plan(product, k, cumulative)
        if self._tabulated(plan.seconds + 3e-5):
            return self.table().count(relation, x)
        whole = Plan(plan.seconds + product.bits * 1.5e-7, plan.memory + product.bits, plan.run)
        return whole.execute("this exact probability", _DIGITS), product.total()

    def digits(self, relation: Relation | Literal[">"], x: Any, digits: int) -> Any:
        from symdice.series.saddle import probability_digits

        if self._table is not None:
            return super().digits(relation, x, digits)
        product, k = Product(self.product()[2].powers.items()), self._position("<=" if relation == ">" else relation, x)
        if relation == ">":
            product, k = product.mirrored(), product.degree - k - 1
        cumulative = relation != "=="
        return probability_digits(product, k, cumulative, digits, coefficient_plan(product, k, cumulative))

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        from symdice.die.formulas import sum_formula

        return sum_formula(self, relation, x, piecewise=piecewise)

    def cumulants(self, order: int) -> list[Exact]:
        totals = [self.offset, *[0] * order][:order]
        for (law, scale), count in self.terms.items():
            for k, cumulant in enumerate(law.cumulants(order)):
                totals[k] += count * scale ** (k + 1) * cumulant
        return totals

    def bounds(self) -> tuple[Any, Any]:
        low = high = self.offset
        for (law, scale), count in self.terms.items():
            first, last = [scale * (end + 0) for end in law.bounds()][:: 1 if scale > 0 else -1]
            low, high = low + count * first, high + count * last
        return plain(low), plain(high)

    def whole(self) -> bool:
        if self.offset.denominator == 1 and all(scale.denominator == 1 and law.whole() for law, scale in self.terms):
            return True
        return all(number.denominator == 1 for number in self.product()[:2])

    def quantile(self, q: Rational) -> Any:
        low, step, product = self.product()
        if q in (0, 1):
            return self.bounds()[int(q)]
        if self._tabulated() or self.quick_to_tabulate(0.2):
            return self.table().quantile(q)
        middle = product.degree // 2 if 2 * q == 1 and product.is_palindrome() and product.degree % 2 else None

        def reaches(k: int) -> bool:
            if k == middle:
                return True
            # The nearer tail is the one whose digits decide.
            x, target = low + step * k, Fraction(min(q, 1 - q))
            digits = 15 + len(str(product.degree))
            excess = self.digits("<=" if target == q else ">", x, digits) * target.denominator / target.numerator - 1
            if abs(excess) * 10 ** (digits - 3) > 1:
                return bool((excess > 0) == (target == q))
            weight, total = self.count("<=", x)
            return bool(weight * q.denominator >= total * q.numerator)

        mean, variance = self.cumulants(2)
        guess = (mean - low + Fraction(_normal_quantile(q)) * Fraction(math.sqrt(rough(variance)))) // step
        return plain(low + step * first_true(reaches, min(max(guess, 0), product.degree)))

    def modes(self) -> tuple[Any, ...]:
        low, step, product = self.product()
        runs = [factor for factor in product.powers if isinstance(factor, Run) and factor.step == 1]
        if not runs or len(runs) < len(product.powers):
            return super().modes()
        # Fair dice rise to a plateau in the middle, wider than two only where one die outreaches all the others.
        longest = max(run.degree for run in runs)
        width = max(2 * longest - product.degree, product.degree % 2)
        first = (product.degree - width) // 2
        require("this list of modes", rough(width) * 1e-6, rough(width) * 50)
        return tuple(plain(low + step * k) for k in range(first, first + width + 1))

    def generating_function(self, x: Exact, *, counts: bool, closed: bool) -> Exact:
        result = raised(x, self.offset)
        for (law, scale), count in self.terms.items():
            result *= raised(law.generating_function(raised(x, scale), counts=counts, closed=closed), count)
        return result

    def roll(self, rng: Random) -> Any:
        return self.roll_total(1, rng)

    def roll_total(self, count: int, rng: Random) -> Any:
        rolled = sum(scale * law.roll_total(count * each, rng) for (law, scale), each in self.terms.items())
        return plain(count * self.offset + rolled)

    def roll_seconds(self, count: float = 1) -> float:
        return sum(law.roll_seconds(count * rough(each)) for (law, _), each in self.terms.items())


def _operand(value: Any) -> str:
    return f"({brief(value)})" if getattr(value, "is_Add", False) else brief(value)


def bracketed(law: Law) -> str:
    return f"({law.describe()})" if law.depth else law.describe()


def _normal_quantile(q: Rational) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(min(max(float(q), 1e-300), 1 - 1e-16))


def first_true(holds: Any, guess: int) -> int:
    """Where a test that is false and then true turns, by doubling steps from a guess and then bisection."""
    low, high, stride = guess - 1, guess, 1
    while not holds(high):
        low, high, stride = high, high + stride, stride * 2
    while low == guess - stride and holds(low):
        low, high, stride = guess - 2 * stride, low, stride * 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
