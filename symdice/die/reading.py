"""From a generating function to its law."""

from functools import reduce
from typing import Any

import sympy

from symdice.die.algebra import add, repeat
from symdice.die.law import Law
from symdice.die.mixtures import mix, repeat_randomly
from symdice.die.table import certain
from symdice.die.unbounded import failures
from symdice.errors import SymdiceError
from symdice.series.scalars import brief, exact, is_rational
from symdice.symbolic.expressions import expression, monomials, sole_variable


def _polynomial(function: Any, x: Any) -> Law | None:
    """The law of a sum of powers of x with positive coefficients; None for anything else."""
    terms = monomials(function, x)
    if not terms or not all(is_rational(e) and not expression(c).is_negative for e, c in terms.items()):
        return None
    return mix(terms.items())


def _rational(function: Any, x: Any) -> Law | None:
    """A quotient by powers of 1 − R(x), each a geometric number of steps R, so that no coefficient is negative."""
    top, bottom = sympy.fraction(sympy.together(function))
    laws = [_polynomial(top, x) or _polynomial(-top, x)]
    for base, n in (factor.as_base_exp() for factor in sympy.Mul.make_args(bottom) if factor.has(x)):
        terms = monomials(base, x) or {}
        main = max(terms, key=lambda e: abs(terms[e]), default=0) if all(map(is_rational, terms.values())) else 0
        steps = {e - main: exact(-expression(c) / terms.get(main, 1)) for e, c in terms.items() if e != main}
        if main not in terms or not n.is_Integer or any(expression(c).is_negative for c in steps.values()):
            return None
        repeats = repeat_randomly(failures(exact(sum(steps.values()))), mix(steps.items())) if steps else certain(0)
        laws.append(repeat(int(n), add(repeats, certain(-main))))
    return reduce(add, filter(None, laws)) if laws[0] else None


def _may_count(n: Any) -> bool:
    return bool(
        n > 0 if n.is_Integer else n.free_symbols and n.is_integer is not False and not n.could_extract_minus_sign()
    )


def _added_up(laws: list[tuple[Law | None, Any]]) -> Law | None:
    """So many rolls of each law; None if one is missing."""
    return reduce(add, (repeat(n, law) for law, n in laws if law)) if all(law for law, _ in laws) else None


def law_from_function(function: Any, x: Any) -> Law:
    function = expression(function)
    x = sole_variable(function, x)
    if any(f.is_Pow and not f.has(x) for f in sympy.Mul.make_args(function)):
        function = function.as_independent(x, as_Add=False)[1]  # such as 6**-n, which only normalises
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(function)]
    powers = [(base, exact(n)) if _may_count(n) and not n.has(x) else (base**n, 1) for base, n in factors]
    if law := _added_up([(_polynomial(base, x), n) for base, n in powers]):
        return law
    grouped: dict[Any, Any] = {}  # a closed form has a base above the line and one below, to the same power
    for base, n in factors:
        sign = -1 if n.could_extract_minus_sign() else 1
        grouped[sign * n] = grouped.get(sign * n, 1) * base**sign
    laws = [(_polynomial(sympy.cancel(base), x) if _may_count(n) else None, exact(n)) for n, base in grouped.items()]
    if law := _added_up(laws):
        return law
    if law := _polynomial(sympy.cancel(function), x):
        return law
    if law := _rational(function, x):
        return law
    raise SymdiceError(
        f"{brief(function)} is not a sum of powers of {x} with positive coefficients, "
        "nor one such sum over 1 minus another"
    )
