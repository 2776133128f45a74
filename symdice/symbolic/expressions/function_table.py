"""The table of sympy's functions, with a row for each."""

from collections.abc import Callable

import sympy
from sympy import Expr

_GAMMAS: dict[type, Callable[..., list[tuple[Expr, int]]]] = {
    sympy.factorial: lambda n: [(n + 1, 1)],
    sympy.gamma: lambda x: [(x, 1)],
    sympy.binomial: lambda n, k: [(n + 1, 1), (k + 1, -1), (n - k + 1, -1)],
    sympy.ff: lambda x, k: [(x + 1, 1), (x - k + 1, -1)],
    sympy.rf: lambda x, k: [(x + k, 1), (x, -1)],
    sympy.catalan: lambda n: [(2 * n + 1, 1), (n + 1, -1), (n + 2, -1)],
    sympy.beta: lambda x, y: [(x, 1), (y, 1), (x + y, -1)],
}


def gamma_factors(node: Expr) -> list[tuple[Expr, int]] | None:
    """The pairs (a, ±1) for which the node is ∏ Γ(a)^±1, or None if its function is no such quotient.

    The two are equal wherever no Γ of the numerator is at a pole, with 1/Γ = 0 at a pole. At other points the node
    may still have a value, as C(−1, 2) has.
    """
    return _GAMMAS[node.func](*node.args) if node.func in _GAMMAS else None


def factorial_argument(node: Expr) -> Expr | None:
    """The x for which the node is x! or Γ(x + 1), or None if it is neither."""
    factors = gamma_factors(node)
    return factors[0][0] - 1 if factors and len(factors) == 1 else None
