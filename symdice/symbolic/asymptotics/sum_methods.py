"""A sum or a product, by the first method that applies to it."""

from collections.abc import Callable
from contextlib import suppress

import sympy
from sympy import Expr

from symdice.arguments import brief
from symdice.costs import TERM, capped
from symdice.errors import SymdiceError
from symdice.symbolic.asymptotics import dominant_end, harmonic_sums, laplace_sums, large_powers
from symdice.symbolic.asymptotics.as_coefficient import as_coefficient
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.asymptotics.truncated_series import Expansion, TooShort
from symdice.symbolic.expressions.from_sympy import tidy
from symdice.symbolic.summation.hypergeometric_term import Unsummed


def _is_simple(path: Path, node: Expr) -> bool:
    """Whether the sum or product has one index, whose limits are integers and in the end in order."""
    [(_, low, high), *others] = node.limits
    finite = [end for end in (low, high) if not end.is_infinite]
    if others or low is sympy.oo or high is -sympy.oo or not all(map(path.is_integer, finite)):
        return False
    count = high - low + 1
    # A floor is taken as low as it can be, which needs no remainder.
    lowest = count.xreplace({x: x.args[0] - 1 for x in sympy.Add.make_args(count) if isinstance(x, sympy.floor)})
    with suppress(NoExpansion):
        return len(finite) < 2 or path.sign(lowest + 1) > 0
    return False


def _require_forwards(path: Path, node: Expr) -> None:
    """Refuse a sum that runs backwards in the end over terms whose sum is not 0. It has no value."""
    *inner, (k, low, high) = node.limits
    if low.is_infinite or high.is_infinite:
        return
    with suppress(NoExpansion, TooShort, ZeroDivisionError):
        if path.sign(high - low + 1) >= 0:
            return
        between = sympy.Sum(node.function, *inner, (k, high + 1, low - 1))
        if _is_simple(path, between) and path.expand(between).trimmed().terms:
            raise SymdiceError(f"{brief(path.in_n(node))} is undefined for large {path.n}, where it runs backwards")


def _methods(path: Path, node: Expr) -> list[Callable[[], Expansion | None]]:
    """The methods to try, in order. One that does not apply returns None or raises `Unsummed`."""
    term, limits = node.function, tuple(node.limits[0])

    def closed() -> Expansion | None:
        rule = harmonic_sums.of_sum if isinstance(node, sympy.Sum) else harmonic_sums.of_product
        return None if limits[1].is_infinite else path.expand(rule(path, term, limits))

    def saddle() -> Expansion | None:
        found = as_coefficient(node, path.t)
        return large_powers.coefficient(path, *found) if found else None

    def from_zero() -> Expansion | None:
        """An upper tail, as the difference of two lower ones."""
        k, low, high = limits
        is_defined = all(
            x.is_polynomial(k) or isinstance(x, sympy.binomial) or not x.as_base_exp()[0].has(k)
            for x in sympy.Mul.make_args(term)
        )
        if low.is_infinite or not low.has(path.t) or not is_defined or path.sign(low) <= 0:
            return None
        return path.expand(sympy.Sum(term, (k, 0, high)) - sympy.Sum(term, (k, 0, low - 1)))

    if isinstance(node, sympy.Product):
        return [closed] * _is_simple(path, node)
    if not _is_simple(path, node):
        _require_forwards(path, node)
        return [saddle]
    return [
        closed,
        saddle,
        lambda: dominant_end.of_sum(path, term, limits),
        lambda: laplace_sums.of_sum(path, term, limits),
        from_zero,
    ]


def of_loop(path: Path, node: Expr) -> Expansion:
    """The expansion of a `Sum` or a `Product`; `NoExpansion`, with the first method's reason, if it has none."""
    *inner, (k, low, high) = node.limits
    if not (low.is_infinite or high.is_infinite) and (count := tidy(high - low + 1)).is_Integer and count >= 0:
        path.meter.charge(capped(int(count)) * 10 * TERM)
        term = node.func(node.function, *inner) if inner else node.function
        combine = sympy.Add if isinstance(node, sympy.Sum) else sympy.Mul
        return path.expand(combine(*(term.subs(k, low + j) for j in range(count))))
    within = sympy.Tuple(node.function, *inner)
    floors = {x: value for x, value in path.floors(within).items() if not x.has(*node.variables)}
    if (plain := node.xreplace(floors)) != node:
        return path.expand(plain)
    reasons = []
    for method in _methods(path, node):
        try:
            if (found := method()) is not None:
                return found
        except Unsummed:
            continue
        except NoExpansion as error:
            reasons.append(str(error))
    if isinstance(node, sympy.Product):
        reasons.append("it is no finite product of linear factors")
    reasons.append("it is no coefficient of a power, and no sum of powers or of hypergeometric terms")
    raise path.refusal(node, f"has no expansion here: {reasons[0]}")
