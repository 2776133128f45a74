"""From a generating function to its law."""

from functools import reduce
from typing import Any

import sympy

from symdice.die.algebra import add, repeat
from symdice.die.law import Law
from symdice.die.mixtures import mix
from symdice.errors import SymdiceError
from symdice.series.scalars import brief, exact, is_rational
from symdice.symbolic.expressions import expression, monomials, sole_variable


def _polynomial(function: Any, x: Any) -> Law | None:
    """The law of a sum of powers of x with positive coefficients; None for anything else."""
    terms = monomials(function, x)
    if not terms or not all(is_rational(e) and not expression(c).is_negative for e, c in terms.items()):
        return None
    return mix(terms.items())


def _may_count(n: Any) -> bool:
    return bool(
        n > 0 if n.is_Integer else n.free_symbols and n.is_integer is not False and not n.could_extract_minus_sign()
    )


def law_from_function(function: Any, x: Any) -> Law:
    function = expression(function)
    x = sole_variable(function, x)
    if any(f.is_Pow and not f.has(x) for f in sympy.Mul.make_args(function)):
        function = function.as_independent(x, as_Add=False)[1]  # such as 6**-n, which only normalises
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(function)]
    powers = [(base, exact(n)) if _may_count(n) and not n.has(x) else (base**n, 1) for base, n in powers]
    laws = [(_polynomial(base, x), n) for base, n in powers]
    if all(law for law, _ in laws):
        return reduce(add, (repeat(n, law) for law, n in laws if law))
    if law := _polynomial(sympy.cancel(function), x):
        return law
    raise SymdiceError(f"{brief(function)} is not a sum of powers of {x} with positive coefficients")
