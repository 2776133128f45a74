"""Arithmetic of independent laws.

Adding and scaling numbers only records a term of a `Sum`. Any other operation goes through every pair of outcomes.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from typing import Any

from symdice.budget import require, rough
from symdice.die.law import Law, raised
from symdice.die.sums import Sum, Summands
from symdice.die.table import Table, certain, require_entries, table_of
from symdice.die.uniform import Uniform
from symdice.errors import SymdiceError
from symdice.series.product import residues
from symdice.series.scalars import brief, exact, is_rational, is_sympy, plain, whole

_SHIFTED_AT_ONCE = 64  # outcomes; a table this small is cheaper to rewrite than to wrap


def _summands(law: Law) -> tuple[Summands, Any, int]:
    if isinstance(law, Sum):
        return law.terms, law.offset, law.depth
    if isinstance(law, Table) and len(law.weights) == 1 and law.total == 1:
        return {}, next(iter(law.weights)) + 0, 0
    return {(law, 1): 1}, 0, law.depth + 1


def as_sum(law: Law) -> Sum:
    return law if isinstance(law, Sum) else Sum(*_summands(law))


def _sum(terms: Summands, offset: Any, depth: int) -> Law:
    if not terms:
        return certain(exact(offset))
    if any(
        law.symbolic or type(count) is not int or is_sympy(scale) for (law, scale), count in terms.items()
    ) or is_sympy(offset):
        from symdice.die.symbolic_laws import SymbolicSum

        return SymbolicSum(terms, exact(offset), depth)
    if not all(law.finite for law, _ in terms):
        from symdice.die.unbounded import UnboundedSum

        return UnboundedSum(terms, plain(offset), depth)
    return Sum(terms, plain(offset), depth)


def number_of_dice(count: Any) -> Any:
    number = exact(count)
    if is_sympy(number):
        from symdice.symbolic import count_symbol

        return count_symbol(number, "the number of dice", 0)
    if is_rational(number) and number < 0:
        raise SymdiceError(f"the number of dice cannot be negative: write -({brief(-number)} @ x) to subtract them")
    return whole(count, "the number of dice")


def plus(a: Any, b: Any) -> Any:
    """Tuples are vectors: they add by component."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        if len(a) != len(b):
            raise SymdiceError(f"tuples add by component, so {brief(a)} and {brief(b)} must be equally long")
        return tuple(plus(exact(x), exact(y)) for x, y in zip(a, b))
    if isinstance(a, tuple) or isinstance(b, tuple):  # so that the built-in sum, which starts from 0, works
        return a if b == 0 else b if a == 0 else a + b
    return plain(a + b)


def times(a: Any, b: Any) -> Any:
    if isinstance(b, tuple):
        a, b = b, a
    if isinstance(a, tuple) and is_rational(b):
        return tuple(times(exact(x), b) for x in a)
    if not (is_rational(a) and is_rational(b)) and (isinstance(a, str) or isinstance(b, str)):
        raise TypeError
    return plain(a * b)


def divided(a: Any, b: Any) -> Any:
    if type(a) is type(b) is int:
        return plain(Fraction(a, b))
    return times(a, 1 / Fraction(b) if is_rational(b) else 1 / b)


def to_power(a: Any, b: Any) -> Any:
    if not (is_rational(a) or is_sympy(a)) or not (is_rational(b) or is_sympy(b)):
        raise TypeError
    return raised(a, b)


def _unbool(outcome: Any) -> Any:
    """sympy does no arithmetic with False and True."""
    return int(outcome) if isinstance(outcome, bool) else outcome


def combine(left: Law, right: Law, operation: Callable[[Any, Any], Any], sign: str) -> Table:
    """The operation on every pair of outcomes."""
    a, b = left.table(), right.table()
    pairs = len(a.weights) * len(b.weights)
    symbolic = a.symbolic or b.symbolic
    bits = 1e5 if symbolic else a.total.bit_length() + b.total.bit_length()
    require(f"{sign} on every pair of outcomes", pairs * (6e-7 + (bits / 3e5) ** 2 / 100))
    if operation not in (operator.mod, operator.floordiv) and not (operation is plus and pairs < 3e7):
        require_entries(f"{sign} on every pair of outcomes", pairs / 2, bits=bits)
    weights: dict[Any, Any] = {}
    try:
        for x, u in a.weights.items():
            for y, v in b.weights.items():
                outcome = exact(operation(_unbool(x), _unbool(y)) if symbolic else operation(x, y))
                weights[outcome] = weights.get(outcome, 0) + u * v
            if len(weights) > 100_000:
                require_entries(f"{sign} on every pair of outcomes", len(weights), bits=bits)
    except ZeroDivisionError:
        raise SymdiceError(f"{brief(x)} {sign} {brief(y)} can happen, and divides by zero") from None
    except TypeError:
        raise TypeError(f"{brief(x)} {sign} {brief(y)} can happen, and has no exact value") from None
    return table_of(weights)


def add(left: Law, right: Law) -> Law:
    if not (left.numeric and right.numeric):
        return combine(left, right, plus, "+")
    (terms, offset, depth), (more, further, deeper) = _summands(left), _summands(right)
    if not more:
        return affine(left, 1, further)
    if not terms:
        return affine(right, 1, offset)
    terms = dict(terms)
    for key, count in more.items():
        terms[key] = terms.get(key, 0) + count
    build = _sum if left.symbolic or right.symbolic or not (left.finite and right.finite) else Sum
    return build(terms, plain(offset + further), max(depth, deeper))


def affine(law: Law, scale: Any, shift: Any = 0) -> Law:
    """scale · outcome + shift, for a numeric law."""
    if scale == 0:
        return certain(shift) if law.symbolic or not law.finite else table_of({shift: int(law.count("==", 0)[1])})
    if type(law) is Table and len(law.weights) <= _SHIFTED_AT_ONCE and is_rational(scale) and is_rational(shift):
        return Table({plain(outcome * scale + shift): weight for outcome, weight in law.weights.items()})
    terms, offset, depth = _summands(law)
    if scale != 1:
        terms = {(part, exact(each * scale)): count for (part, each), count in terms.items()}
    return _sum(terms, offset * scale + shift, depth)


def constant_of(law: Law) -> Any:
    """The number that a law stands for, if it is just a number; otherwise None."""
    if isinstance(law, Table) and len(law.weights) == 1 and law.total == 1 and law.numeric:
        return next(iter(law.weights))
    return None


def multiply(left: Law, right: Law) -> Law:
    for law, other in ((left, right), (right, left)):
        if law.numeric and (scale := constant_of(other)) is not None:
            return affine(law, scale)
        if not law.finite and other.finite and other.numeric:
            from symdice.die.mixtures import mix

            return mix((affine(law, scale + 0), weight) for scale, weight in other.table().weights.items())
    return _table_or_monomial(lambda: combine(left, right, times, "*"), [(left, 1), (right, 1)])


def power(left: Law, right: Law) -> Law:
    return _table_or_monomial(lambda: combine(left, right, to_power, "**"), [(left, constant_of(right))])


def _table_or_monomial(table: Callable[[], Table], factors: list[tuple[Law, Any]]) -> Law:
    try:
        return table()
    except SymdiceError:
        if not all(law.numeric and type(n) is int and n > 0 and constant_of(law) is None for law, n in factors):
            raise
    from symdice.die.products import Monomial

    return Monomial(factors)


def negate(law: Law) -> Law:
    return multiply(law, certain(-1))


def divide(left: Law, right: Law) -> Law:
    if divisor := constant_of(right):
        return multiply(left, certain(divided(1, divisor)))
    return combine(left, right, divided, "/")


def floor_divide(left: Law, right: Law) -> Law:
    if not left.finite and (divisor := constant_of(right)) and is_rational(divisor):
        from symdice.die.unbounded import floor_quotient

        return floor_quotient(left, divisor)
    return combine(left, right, operator.floordiv, "//")


def remainder(left: Law, right: Law) -> Law:
    modulus = constant_of(right)
    if not left.finite and modulus and is_rational(modulus):
        from symdice.die.unbounded import remainders

        return remainders(left, modulus)
    if left.symbolic and not isinstance(left, Table) and isinstance(modulus, int) and modulus > 0:
        from symdice.die.symbolic_laws import Remainder

        try:
            left = left.table()
        except SymdiceError:
            return Remainder(left, modulus)
    if type(left) in (Sum, Uniform) and isinstance(modulus, int):
        low, step, product = as_sum(left).product()
        if 0 < modulus * 8 < product.term_count() and isinstance(low, int) and isinstance(step, int):
            weights: dict[int, int] = {}
            for k, weight in enumerate(residues(product, modulus)):
                if weight:
                    outcome = (low + step * k) % modulus
                    weights[outcome] = weights.get(outcome, 0) + weight
            return Table(weights)
    if not (left.numeric and right.numeric):
        raise TypeError("% needs outcomes that are numbers")
    return combine(left, right, operator.mod, "%")


def repeat(count: Any, law: Law) -> Law:
    """`count` rolls added up."""
    if law.numeric:
        terms, offset, depth = _summands(law)
        return _sum({key: each * count for key, each in terms.items()} if count != 0 else {}, offset * count, depth)
    if is_sympy(count):
        raise SymdiceError("a symbolic number of dice needs outcomes that are numbers")
    table = law.table()
    if count == 0:
        sample = next(iter(table.weights))
        return certain(times(sample, 0) if isinstance(sample, tuple) else "" if isinstance(sample, str) else 0)
    if not table.symbolic and all(type(x) is tuple and x and set(map(type, x)) <= {int, bool} for x in table.weights):
        return _repeat_vectors(count, table)
    require("this many rolls of a die whose outcomes are not numbers", rough(count) ** 2 * 3e-7)
    total = table
    for done in range(1, count):
        if done == 3 and len(total.weights) == len(table.weights) ** 3:  # such as strings, whose sums never merge
            require_entries("this many rolls", len(table.weights) ** min(count, 1000))
        total = combine(total, table, plus, "+")
    return total


def _repeat_vectors(count: int, table: Table) -> Table:
    """Vectors of integers are the digits of one integer, in bases so large that no sum carries."""
    reduce(plus, table.weights)  # raises unless they are equally long
    lows = [min(column) for column in zip(*table.weights)]
    bases = [count * (max(column) - low) + 1 for column, low in zip(zip(*table.weights), lows)]
    units = [1, *accumulate(bases[:-1], operator.mul)]
    packed = {sum((x - low) * unit for x, low, unit in zip(face, lows, units)): w for face, w in table.weights.items()}
    digits = list(zip(units, bases, (count * low for low in lows)))
    totals = repeat(count, Table(packed)).table().weights
    return Table({tuple([total // unit % base + low for unit, base, low in digits]): w for total, w in totals.items()})
