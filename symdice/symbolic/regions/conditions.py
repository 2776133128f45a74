"""Conditions on symbols, and formulas that have no value where one fails: `Piecewise((formula, condition))`.

What the meaning of the symbols implies is left out. A symbol in a count is an integer of at least 1, unless it is
declared otherwise. A symbol in a weight is not negative, and a chance is at most 1.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import sympy
from sympy import Add, And, Basic, Expr, Mul, Or, Piecewise, Symbol

from symdice.algebra import elements
from symdice.algebra.field import Scalar, Weight, total
from symdice.algebra.scalars import Number, Outcome
from symdice.budget import require
from symdice.costs import TERM
from symdice.errors import SymdiceError
from symdice.symbolic.expressions.assumptions import Assumptions, is_integer_valued, means_chance, means_integer
from symdice.symbolic.expressions.elementary import expression, free_symbols, is_rational_function
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.expressions.substitute import Substitution, decided
from symdice.symbolic.regions.piecewise import shortened
from symdice.symbolic.regions.weight_signs import is_never_negative, zeros_of

Conditions = frozenset[Basic]

_MOST_CASES = 200  # of a chance whose zeros are worked out


def _each(*conditions: Basic) -> Conditions:
    """The conjuncts of some conditions, without those that are true."""
    return frozenset(part for condition in conditions for part in And.make_args(sympy.S(condition))) - {sympy.true}


def _not_negative(value: Expr) -> Basic:
    """The condition value ≥ 0, with a plain number alone on the right, as in a + b ≥ 3 or m ≤ 3."""
    value = sympy.expand_mul(value).as_content_primitive()[1]
    if not (rest := value.as_coeff_Add()[1]).is_Add and rest != 0:
        value /= abs(rest.as_coeff_Mul()[0])
    constant, rest = value.as_coeff_Add()
    terms = Add.make_args(rest)
    below = -Add(*(term for term in terms if term.could_extract_minus_sign()))
    return sympy.Ge(rest, -constant) if below == 0 else sympy.Le(below, value + below)


def enough(count: Number, least: int) -> Conditions:
    """The condition that a count is at least `least`."""
    return _at_least_zero(expression(count) - least, free_symbols(count))


def _at_least_zero(value: Expr, counts: Iterable[Number]) -> Conditions:
    """The condition value ≥ 0, unless the meaning that these counts give to its symbols implies it."""
    assumptions = Assumptions(counts)
    least = {x: assumptions.least(x) for x in value.free_symbols}
    spare = value.xreplace({x: n + sympy.Dummy(nonnegative=True) for x, n in least.items() if n is not None})
    return frozenset() if sympy.expand_mul(spare).is_nonnegative else _each(_not_negative(value))


def enough_cards(cards: Number, dealt: Number) -> Conditions:
    """The condition that a deck can deal so many. Any number of copies may be 0."""
    spare = expression(cards) - expression(dealt)
    copies = {x: sympy.Dummy(nonnegative=True) for x in spare.free_symbols if not x.is_nonnegative}
    return frozenset() if spare.xreplace(copies).is_nonnegative else _each(_not_negative(spare))


def in_pool(position: Number, size: Number) -> Conditions:
    """The condition that so many dice have this position, which counts from the top if it is negative."""
    index, count = expression(position), expression(size)
    counts = [count, *index.free_symbols]
    return _at_least_zero(count - index - 1, counts) | _at_least_zero(count + index, counts)


def in_order(low: object, high: object, counts: Iterable[Number] = ()) -> Conditions:
    """The condition low ≤ high, which holds if either is None or infinite."""
    if low is None or high is None or low == -math.inf or high == math.inf:
        return frozenset()
    return _at_least_zero(expression(high) - expression(low), counts)


def some_integer(low: Number | None, high: Number | None, counts: Iterable[Number]) -> Conditions:
    """The condition that there is an integer from `low` to `high`."""
    if low is None or high is None:
        return frozenset()
    ends = expression(low), expression(high)
    return in_order(
        ends[0] if any(is_integer_valued(end, counts) for end in ends) else sympy.ceiling(ends[0]), high, counts
    )


def possible(chance: Weight) -> Conditions:
    """The condition that a chance, or the total of some weights, is not 0."""
    return _each(shortened(_is_not_zero(expression(chance)))) if free_symbols(chance) else frozenset()


def some_outcome(weights: Mapping[Outcome, Weight], low: object = None, high: object = None) -> Conditions:
    """The condition that one of these outcomes has a weight, and lies between the ends that are given."""
    require("the condition of this die", len(weights) * 25 * TERM)
    options = (And(*possible(w), *in_order(low, x), *in_order(x, high)) for x, w in weights.items())
    return _each(shortened(Or(*options)))


def unless_impossible(conditions: Conditions, chance: Weight) -> Conditions:
    """The conditions, each with the other option that the chance is 0."""
    never = sympy.to_nnf(~And(*possible(chance)), simplify=False)
    return _each(*(shortened(condition | never) for condition in conditions))


def _outer_cases(value: Expr) -> Iterator[Expr]:
    """Each `Piecewise` that stands in no other, and in no sum."""
    if value.is_Piecewise:
        yield value
    elif not isinstance(value, (sympy.Sum, sympy.Product)):
        for part in value.args:
            yield from _outer_cases(part)


def _is_not_zero(chance: Expr) -> Basic:
    """The condition that a chance has a value and is not 0.

    It goes case by case, since sympy takes very long over a condition that has a `Piecewise` in it.
    """
    if chance.has(sympy.nan, sympy.zoo):
        return sympy.false
    outer = list(dict.fromkeys(_outer_cases(chance)))
    if math.prod(len(part.args) for part in outer) > _MOST_CASES:
        return sympy.Ne(chance, 0)
    if outer:
        options, is_reached = [], sympy.true
        for piece, condition in outer[0].args:
            options.append(And(is_reached, condition, _is_not_zero(chance.xreplace({outer[0]: piece}))))
            is_reached &= sympy.to_nnf(~condition, simplify=False)
        return Or(*options)
    numerator, _ = elements.sides(element(chance))
    if not free_symbols(numerator):
        return sympy.S(bool(numerator))
    return And(*(_factor_is_not_zero(factor) for factor, _ in elements.factors(numerator)[1]))


def _factor_is_not_zero(factor: Scalar) -> Basic:
    """The condition that an irreducible factor of a chance is not 0."""
    value = expression(factor)
    if value.is_Pow and not value.exp.is_number:
        return Or(_is_not_zero(value.base), sympy.Eq(value.exp, 0))
    weights = {x: sympy.Dummy(nonnegative=True) for x in value.free_symbols if not x.is_negative}
    if not free_symbols(factor) or value.xreplace(weights).is_zero is False or not list(zeros_of([factor])):
        return sympy.true
    constant, rest = value.as_coeff_Add()
    return sympy.Ne(-rest, constant) if rest.could_extract_minus_sign() else sympy.Ne(rest, -constant)


def weighable(weights: Collection[Weight]) -> Conditions:
    """The conditions that no weight of a die is negative.

    Symbols that are weights by themselves, beside 1 less their sum, are chances by where they stand. A symbol that only
    shifts weights, as in ½ + e and ½ − e, may be negative.
    """
    formulas = [_with_powers_as_symbols(weight) for weight in weights if free_symbols(weight)]
    doubtful = [weight for weight in formulas if not is_never_negative(weight)]
    if not doubtful:
        return frozenset()
    factors = [(expression(factor), n) for weight in formulas for factor, n in elements.factors(weight)[1]]
    alone = {x for x, _ in factors if x.is_Symbol}
    counts = {x for x, n in factors if x.is_Symbol and n < 0 and means_integer(x)}

    def is_implied(factor: Scalar) -> bool:
        others = Add.make_args(expression(1 - factor))
        is_rest = all(x.is_Symbol and (x in alone - counts or means_chance(x)) for x in others)
        return is_rest or expression(factor + 1) in counts or is_never_negative(factor)

    if all(_sign_of(weight, is_implied) == 1 for weight in doubtful):
        return frozenset()

    def is_sure(factor: Scalar) -> bool:
        value = expression(factor)
        known = all(x in alone or means_chance(x) for x in value.free_symbols)
        return bool(value.is_Pow and value.base.is_positive) or (known and is_never_negative(factor))

    return _each(*(_weight_is_not_negative(weight, is_sure) for weight in weights if free_symbols(weight)))


def _weight_is_not_negative(weight: Weight, is_not_negative: Callable[[Scalar], bool]) -> Basic:
    """The condition that the weight has the right sign, or that a factor which does not bear on its sign is 0."""
    sign = _sign_of(weight, is_not_negative)
    if sign == 1:
        return sympy.true
    _, factors = elements.factors(total([weight]))
    others = [f for f, n in factors if n > 0 and (n % 2 == 0 or is_not_negative(f) or is_not_negative(-f))]
    parts = [factor for factor in Mul.make_args(sign) if not factor.is_number]
    return Or(sign >= 0 if len(parts) > 1 else _not_negative(sign), *(~_factor_is_not_zero(f) for f in others))


def _with_powers_as_symbols(weight: Weight) -> Scalar:
    """The weight, with a new chance in place of each power of a chance to a count, such as pⁿ or (5/6)ⁿ."""
    if is_rational_function(value := expression(weight)):
        return total([weight])
    powers = [
        x for x in value.atoms(sympy.Pow) if x.exp.free_symbols and Assumptions([x.exp]).assumed(x.exp).is_positive
    ]
    chances = [x for x in powers if all(is_never_negative(element(side)) for side in (x.base, 1 - x.base))]
    return element(value.xreplace({power: sympy.Dummy("p") for power in chances}))


def _sign_of(weight: Weight, is_not_negative: Callable[[Scalar], bool]) -> Expr:
    """A formula with the sign of the weight wherever that is not 0, without the factors whose sign is known."""
    number, factors = elements.factors(total([weight]))
    sign = sympy.sign(expression(number))
    for factor in (factor for factor, exponent in factors if exponent % 2):
        sign *= next((side for side in (1, -1) if is_not_negative(side * factor)), expression(factor))
    return sign


def split_conditions(formula: Expr) -> tuple[Expr, Conditions]:
    """A formula that is built from `restricted` ones by arithmetic, as the bare formula and all their conditions."""
    if formula.is_Piecewise and len(formula.args) == 1:
        bare, conditions = split_conditions(formula.args[0].expr)
        return bare, conditions | _each(formula.args[0].cond)
    if not (formula.is_Add or formula.is_Mul or formula.is_Pow) or not formula.has(Piecewise):
        return formula, frozenset()
    parts, conditions = zip(*map(split_conditions, formula.args))
    return (formula.func(*parts), frozenset().union(*conditions)) if any(conditions) else (formula, frozenset())


def restricted(value: object, conditions: Conditions) -> Expr:
    """The value where the conditions hold, and none elsewhere.

    In a formula of one symbol, a condition that only keeps a divisor from 0 is left out. With more symbols it is
    needed, since `subs` puts them in one by one, and so makes 0 of a/(a + b) at a = b = 0.
    """
    formula, own = split_conditions(expression(value))
    divisors = set(_divisors(formula)) if len(formula.free_symbols) == 1 else set()
    needed = (c for c in conditions | own if not (isinstance(c, sympy.Ne) and c.lhs - c.rhs in divisors))
    return Piecewise((formula, shortened(And(*needed))))


def _divisors(formula: Expr) -> Iterator[Expr]:
    """The factors of a formula's denominator, each with both signs."""
    for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(formula)):
        if exponent.is_negative:
            yield from (base, -base)


def _decided(condition: Basic, values: Mapping[Symbol, Number]) -> Basic:
    """The condition at some values. A comparison of something undefined is false, so the other options decide."""
    if isinstance(condition, (And, Or)):
        return condition.func(*(_decided(part, values) for part in condition.args))
    try:
        return decided(condition, values)
    except ZeroDivisionError:
        return sympy.false


def conditions_at(conditions: Conditions, values: Mapping[Symbol | str, object]) -> Conditions:
    """What is left of the conditions once some symbols have values. It raises if one of them fails."""
    by_name, left = Substitution(values).values, []
    for condition in sorted(conditions, key=str):
        chosen = {x: by_name[x.name] for x in condition.free_symbols if x.name in by_name}
        left.append(_decided(condition, chosen))
        if left[-1] == sympy.false:
            raise SymdiceError(f"there is no such die at {chosen}: it exists only where {condition}")
    return _each(*left)
