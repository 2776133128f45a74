"""A sympy expression as an element of a field of weights.

Sums, products and integer powers are carried out. What is left over becomes a generator: a symbol, a root, or any other
expression as it stands. A number to a symbolic power is split by its primes, so that 2ⁿ·3ⁿ/6ⁿ cancels, and so is the
logarithm of a number.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache

import sympy
from sympy import Expr

from symdice.algebra.field import Generator, Scalar, field_with, product, quotient, total
from symdice.arguments import brief
from symdice.errors import SymdiceError, TooLarge
from symdice.symbolic.expressions.elementary import expression

_MOST_GENERATORS = 200  # with more, the expression is one generator as a whole


@lru_cache(maxsize=1024)
def _generator(name: Expr) -> Generator:
    """The generator for an expression, with its minimal polynomial if it is i, a `CRootOf` or a root of an integer."""
    minimal: tuple[int, ...] = ()
    if isinstance(name, sympy.CRootOf):
        minimal = tuple(map(int, name.poly.all_coeffs()[::-1]))
    elif name is sympy.I:
        minimal = 1, 0, 1
    elif name.is_Pow and name.base.is_Integer and name.exp.is_Rational and name.exp.p == 1 and name.exp.q < 1000:
        minimal = -int(name.base), *[0] * (name.exp.q - 1), 1
    key = f"0 {name} {sympy.srepr(name)}" if name.is_Symbol else f"1 {sympy.srepr(name)}"
    return Generator(key, name, bool(name.free_symbols), minimal)


def _powers(node: Expr) -> Iterator[tuple[Expr, int]]:
    """Pairs (base, integer) whose powers multiply to a node that is no sum, product or integer power."""
    if not node.is_Pow:
        yield node, 1
    elif node.base.is_Rational and node.base != 0 and node.exp.free_symbols:
        constant, varying = sympy.expand_mul(node.exp).as_coeff_Add()
        for factor in sympy.Mul.make_args(node.base**constant):
            yield from _powers(factor) if factor.is_Pow else [(factor, 1)]
        for prime, times in sympy.factorrat(node.base, limit=1000).items():
            for coefficient, term in (term.as_coeff_Mul(rational=True) for term in sympy.Add.make_args(varying)):
                yield sympy.Pow(prime, term / coefficient.q, evaluate=False), int(times * coefficient.p)
    else:
        coefficient, term = node.exp.as_coeff_Mul(rational=True)
        yield sympy.Pow(node.base, term / coefficient.q, evaluate=False), int(coefficient.p)


def _by_primes(logarithm: Expr) -> Expr:
    primes = sympy.factorrat(logarithm.args[0], limit=1000)
    return sympy.Add(*(times * sympy.log(prime) for prime, times in primes.items()))


def _generators(node: Expr, found: dict[Expr, list[tuple[Expr, int]]], seen: set[Expr]) -> None:
    """Add to `found` each leaf of the node's arithmetic, with its `_powers`. `seen` holds the nodes already visited."""
    if node.is_Rational or node in seen:
        return
    seen.add(node)
    if node.is_Add or node.is_Mul or isinstance(node, sympy.UnevaluatedExpr) or (node.is_Pow and node.exp.is_Integer):
        for argument in node.args:
            _generators(argument, found, seen)
    elif node.is_infinite or node is sympy.nan:
        raise SymdiceError(f"{node} is not a finite number")
    else:
        found[node] = list(_powers(node))


def element(value: object) -> Scalar:
    """A number or an expression as a weight."""
    root = expression(value)
    root = root.xreplace({node: _by_primes(node) for node in root.atoms(sympy.log) if node.args[0].is_Rational})
    leaves: dict[Expr, list[tuple[Expr, int]]] = {}
    _generators(root, leaves, set())
    if len(leaves) > _MOST_GENERATORS:
        leaves = {root: [(root, 1)]}
    names = {name for powers in leaves.values() for name, _ in powers if not name.is_Rational}
    field = field_with(frozenset(map(_generator, names)))
    variables = {generator.name: field.variable(index) for index, generator in enumerate(field.generators, 1)}

    @cache
    def read(node: Expr) -> Scalar:
        if node.is_Rational:
            return quotient(int(node.p), int(node.q))
        if node in leaves:
            return product((read(name) if name.is_Rational else variables[name]) ** n for name, n in leaves[node])
        if node.is_Pow:
            return read(node.base) ** int(node.exp)
        return (total if node.is_Add else product)(map(read, node.args))

    try:
        return read(root)
    except ZeroDivisionError:
        raise SymdiceError(f"{brief(root)} divides by zero") from None


def generator_of(symbol: sympy.Symbol) -> Generator:
    return _generator(symbol)


def tidy(value: object) -> Expr:
    """The expression cancelled and written short, unless that is too much work."""
    with suppress(TooLarge):
        return expression(element(value))
    return expression(value)


def vanishes(value: object) -> bool:
    """Whether the expression is 0 as a rational function of its symbols and of whatever else it contains."""
    with suppress(SymdiceError):  # what is too large, infinite or undefined is not known to vanish
        return not element(value)
    return False


def logarithmic_slope(function: object, x: sympy.Symbol) -> Scalar:
    """The logarithmic derivative f′/f, found a factor at a time, so that no power is multiplied out."""
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(expression(function)))
    return total(element(exponent * base.diff(x)) / element(base) for base, exponent in powers)
