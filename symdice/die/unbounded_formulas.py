"""Unbounded laws and symbols: the k-th probability as a formula, and probabilities that have symbols in them."""

from typing import Any

import sympy

from symdice.budget import require, rough
from symdice.die.law import Law, Relation
from symdice.die.unbounded import Function
from symdice.die.uniform import last_position
from symdice.errors import SymdiceError
from symdice.series.power_series import Series
from symdice.series.scalars import Exact, is_rational
from symdice.symbolic.expressions import assuming, expression, tidy
from symdice.symbolic.sequences import closed_form


def closed_form_at(function: Function, relation: Relation, x: Any) -> Exact:
    there, back = assuming([], [x])
    position = (there(x) - expression(function.offset)) / expression(function.unit) - function.quotient.shift
    k = {"==": position, "<=": sympy.floor(position), "<": sympy.ceiling(position) - 1}[relation]
    rising, falling = function.quotient.halves
    if relation == "==":
        above, below = closed_form(*rising.recurrence(), k), closed_form(*falling.recurrence(), -1 - k)
    else:
        lower = expression(falling.remainders()[0])
        above = lower + _partial_sum(rising, k)
        below = sympy.Piecewise((lower, sympy.Eq(k, -1)), (lower - _partial_sum(falling, -2 - k), True)) if lower else 0
    negative = (k < 0).canonical if (k < 0).is_Relational else k < 0
    chance = sympy.Piecewise((below, negative), *(above.args if above.is_Piecewise else [(above, True)]))
    return back(chance if k.is_integer else sympy.Piecewise((chance, sympy.Eq(sympy.Mod(k, 1), 0)), (0, True)))


def _partial_sum(series: Series, k: Any) -> Exact:
    """The sum of the coefficients up to k, as their total less the rest, whose recurrence is that of the series."""
    total, rest = series.remainders()
    return expression(total) - closed_form(*rest.recurrence(), k)


def symbolic_chance(law: Law, relation: Relation, outcome: Any) -> Exact:
    """For a rising law with a `pgf` that is rational in x, by running its recurrence."""
    x = sympy.Dummy("x")
    function = expression(law.generating_function(x, counts=False, closed=True))
    low = law.bounds()[0]
    refusal = SymdiceError(f"this probability of {law.describe()} has no closed form; put in numbers first, with .subs")
    if not (is_rational(low) and function.is_rational_function(x)):
        raise refusal
    if not is_rational(outcome):
        if (formula := _with_one_pole(function / x**low, x, relation, expression(outcome) - low)) is None:
            raise refusal
        return formula
    last = last_position(relation, outcome - low)
    if last is None or last < 0:
        return sympy.S.Zero
    top, bottom = (sympy.Poly(side, x).all_coeffs()[::-1] for side in sympy.cancel(function / x**low).as_numer_denom())
    require("this probability with symbols", rough(last) ** 3 * len(bottom) * 2e-6)
    field, elements = sympy.sfield([*top, *bottom, sympy.Dummy()])
    top, bottom, terms = elements[: len(top)], elements[len(top) : -1], list[Any]()
    for k in range(last + 1):
        earlier = sum((c * term for c, term in zip(bottom[1:], reversed(terms))), field.zero)
        terms.append(((top[k] if k < len(top) else 0) - earlier) / bottom[0])
    return (terms[-1] if relation == "==" else sum(terms, field.zero)).as_expr()


def _with_one_pole(function: Any, x: Any, relation: Relation, k: Any) -> Exact | None:
    """The k-th chance, or the sum up to it, if the denominator is a power of 1 − q·x."""
    if relation != "==":
        tail = _with_one_pole((1 - function) / (1 - x), x, "==", last := k - int(relation == "<"))
        return None if tail is None else sympy.Piecewise((0, last < 0), (1 - tail, True))
    top, bottom = sympy.cancel(function).as_numer_denom()
    opaque = {power: sympy.Dummy() for power in bottom.atoms(sympy.Pow) if power.exp.free_symbols}  # such as 3**n
    factors = sympy.factor_list(bottom.xreplace(opaque))[1]
    poles = [(base.xreplace({v: power for power, v in opaque.items()}), n) for base, n in factors if base.has(x)]
    if len(poles) != 1 or sympy.degree(poles[0][0], x) != 1:
        return None
    [(base, order)] = poles
    q, scale = sympy.cancel(-base.diff(x) / base.subs(x, 0)), bottom.subs(x, 0)
    terms = (
        sympy.Piecewise(
            (0, k < j), (tidy(c / scale) * sympy.binomial(k - j + order - 1, order - 1) * q ** (k - j), True)
        )
        for (j,), c in sympy.Poly(top, x).terms()
    )
    return sympy.Add(*terms)
