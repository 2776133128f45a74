"""The terms of an expansion as a short sympy formula.

Terms whose scales differ only by integer powers of n and its logarithms form a group. A group with an exponential or
irrational factor is written as its first term times 1 + …
"""

import math
from collections.abc import Sequence

import sympy
from sympy import Add, Expr, Mul, Symbol

from symdice.algebra import elements
from symdice.algebra.field import ONE, Element, Scalar, total
from symdice.symbolic.asymptotics.leading_constants import Constants
from symdice.symbolic.asymptotics.truncated_series import LINEAR, LOGARITHMS, Expansion, Level, Scale, ScaledTerm, times
from symdice.symbolic.expressions.elementary import expression, free_symbols


def _square_root(square: Scalar) -> Expr:
    """The positive square root of a constant. √(a + b·√d) is written as a sum of two roots if a² − b²·d is a square."""
    content = elements.content(square, lambda generator: bool(generator.minimal))
    inner = expression(square / content)
    if (outer := expression(content)).could_extract_minus_sign():
        inner, outer = -inner, -outer
    a, rest = inner.as_coeff_Add()
    if (rest**2).is_Rational and a > 0 and (gap := sympy.sqrt(a * a - rest**2)).is_Rational:
        parts = sympy.sqrt(outer * (a + gap) / 2), sympy.sqrt(outer * (a - gap) / 2)
        return parts[0] - parts[1] if rest.could_extract_minus_sign() else parts[0] + parts[1]
    common, inner = inner.as_content_primitive()
    return sympy.sqrt(outer * common) * sympy.sqrt(inner)


def _nested_roots(value: Scalar) -> list[Expr]:
    """The generators of the value that are powers of sums, such as √(1 + √5)."""
    names: list[Expr] = [generator.name for generator in elements.generators(value)]
    return [name for name in names if name.is_Pow and name.base.is_Add]


def _constant(value: Scalar, constants: Constants) -> Expr:
    """A coefficient as a formula: under one root if it has nested ones, and with its common factors set in front."""
    if free_symbols(value):
        return expression(value)
    side = constants.known_sign(value) if _nested_roots(value) else None
    if side and not _nested_roots(square := constants.normal(value * value)):
        return side * _square_root(square)
    content = elements.content(value, lambda generator: bool(generator.minimal))
    rational = next(elements.monomials(content))[1]
    return expression(content / rational) * expression(value / content * rational)


def _factor(level: Level, exponent: Scalar, n: Symbol, constants: Constants) -> Expr:
    """The formula for exp(exponent·level): a power of n or of a logarithm, nᶜⁿ, cⁿ, or else an exponential."""
    bases = n, sympy.log(n), sympy.log(sympy.log(n))
    if level in LOGARITHMS:
        return bases[LOGARITHMS.index(level)] ** expression(exponent)
    size = Mul(*(base ** expression(power) for base, power in zip(bases, level)))
    if level[1:] == (1, 0):
        return n ** (expression(exponent) * size / sympy.log(n))
    groups = elements.grouped(exponent, constants.is_logarithm).items() if level == LINEAR else []
    rate = total(c * elements.of_powers(powers) for powers, c in groups if powers)
    root, base = 1, _constant(constants.normal(constants.exp(rate)), constants)
    if not (base.is_Add and all((term**2).is_Rational for term in base.args)):
        root = math.lcm(*(int(c.q) for _, c in elements.monomials(rate)))
        base = _constant(constants.normal(constants.exp(rate * root)), constants)
    return sympy.Pow(base, n / root, evaluate=not base.is_Mul) * sympy.exp(expression(exponent - rate) * size)


def written_scale(scale: Scale, n: Symbol, constants: Constants) -> Expr:
    return Mul(*(_factor(level, exponent, n, constants) for level, exponent in scale))


def _is_plain(scale: Scale) -> bool:
    """Whether the scale is a product of integer powers of n and its logarithms."""
    return all(level in LOGARITHMS and not isinstance(e, Element) and e.q == 1 for level, e in scale)


def _is_in_symbols(value: Scalar) -> bool:
    """Whether the value is a rational function of symbols alone."""
    return all(isinstance(generator.name, Symbol) for generator in elements.generators(value))


def _group(terms: Sequence[ScaledTerm], n: Symbol, constants: Constants) -> Expr:
    """The formula for one group of terms. The first coefficient is set in front only if it is never 0."""
    scale, lead = terms[0]
    signs = {wave: ONE for wave in constants.waves(lead) if wave.minimal}
    is_product = len(elements.grouped(lead, signs.__contains__)) == 1
    may_divide = is_product and constants.known_sign(elements.replaced(lead, signs.get))
    ratios = [constants.normal(c / lead) if may_divide else c for _, c in terms]
    is_multiple = may_divide and not _is_in_symbols(lead) and all(map(_is_in_symbols, ratios))
    if _is_plain(scale) and not is_multiple:
        return Add(*(_constant(c, constants) * written_scale(own, n, constants) for own, c in terms))
    parts = (
        expression(c) * written_scale(times(term.scale, scale, -1), n, constants) for term, c in zip(terms, ratios)
    )
    return Mul(_constant(lead if may_divide else ONE, constants), written_scale(scale, n, constants), Add(*parts))


def _with_signs(term: Expr) -> Expr:
    """The term with sign(b)ⁿ·|b|ⁿ written as bⁿ."""
    powers = dict(factor.as_base_exp() for factor in Mul.make_args(term))
    for sign in [base for base in powers if isinstance(base, sympy.sign)]:
        for size in [x for x in powers if isinstance(x, sympy.Abs) and x.args[0] in (sign.args[0], -sign.args[0])]:
            if powers[size] == powers[sign]:
                return term / (size ** powers[size] * sign ** powers[sign]) * sign.args[0] ** powers[sign]
    return term


def written_rest(expansion: Expansion, kept: Sequence[ScaledTerm], n: Symbol) -> Expr | None:
    """The scale of what an expansion has beyond the terms that are kept, or None if it has no more."""
    last = expansion.terms.index(kept[-1]) if kept else len(expansion.terms)
    scale = next((term.scale for term in expansion.terms[last + 1 :]), expansion.error)
    return None if scale is None else written_scale(scale, n, expansion.constants)


def written(terms: Sequence[ScaledTerm], n: Symbol, constants: Constants) -> Expr:
    """The sum of these terms, which descend, as a formula in n."""
    groups: list[list[ScaledTerm]] = []
    for term in terms:
        group = next((group for group in groups if _is_plain(times(term.scale, group[0].scale, -1))), None)
        if group is None:
            groups.append(group := [])
        group.append(term)
    return Add(*(_with_signs(_group(group, n, constants)) for group in groups))
