"""From a generating function to its law."""

from functools import reduce
from typing import Any

import sympy

from symdice.die.algebra import add, repeat
from symdice.die.law import Law
from symdice.die.mixtures import mix
from symdice.errors import SymdiceError
from symdice.series.scalars import brief, exact, is_rational
from symdice.symbolic import expression, monomials, sole_variable


def _polynomial(function: Any, x: Any) -> Law | None:
    """The law of a sum of powers of x with positive coefficients; None for anything else."""
    terms = monomials(function, x)
    if not terms or not all(is_rational(exponent) and is_rational(c) and c > 0 for exponent, c in terms.items()):
        return None
    return mix(terms.items())


def law_from_function(function: Any, x: Any) -> Law:
    function = expression(function)
    x = sole_variable(function, x)
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(function)]
    powers = [(base, exact(n)) if n.is_Integer and n > 0 else (base**n, 1) for base, n in powers]
    laws = [(_polynomial(base, x), n) for base, n in powers]
    if all(law for law, _ in laws):
        return reduce(add, (repeat(n, law) for law, n in laws if law))
    if law := _polynomial(sympy.cancel(function), x):
        return law
    raise SymdiceError(f"{brief(function)} is not a sum of powers of {x} with positive coefficients")
