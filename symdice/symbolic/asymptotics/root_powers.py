"""Powers of complex numbers, and their sums over the roots of a polynomial, as in the terms of a rational series.

A power zⁿ is |z|ⁿ times a wave, which is a factor of size 1 that the expansion carries as a constant.
"""

import itertools
import math
from fractions import Fraction

import sympy
from sympy import Expr

from symdice.algebra import balls
from symdice.algebra.field import Element, quotient
from symdice.costs import TERM, capped
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.truncated_series import Expansion
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element, tidy

_MOST_COMPLEX_DEGREE = 8  # beyond it, sympy takes seconds to tell complex roots apart


def complex_power(path: Path, base: Expr, exponent: Expr) -> Expansion:
    """The expansion of a complex number to an integer exponent that is linear in t."""
    line = path.linear(exponent)
    if line is None or not path.is_integer(exponent) or any(isinstance(c, Element) for c in line):
        raise path.refusal(base**exponent, "has a complex base, and needs a whole linear exponent")
    square = element(base) * element(sympy.conjugate(base))
    if isinstance(square, Element):
        square = path.constants.opaque(expression(square))
    turn, steps = base / sympy.sqrt(expression(square)), expression(line[0]) * path.t
    angle = sympy.arg(base) / (2 * sympy.pi) if not base.has(sympy.CRootOf) else None
    start = element(base) ** int(expression(line[1]))
    period = int((angle * expression(line[0])).q) if angle is not None and angle.is_Rational else None
    wave = quotient(1, 1) if period == 1 else path.constants.wave(turn ** path.in_n(steps), period)
    return (path.expand(steps) * (path.constants.log(square) / 2)).exp() * (start * wave)


def unsigned_power(path: Path, base: Expr, exponent: Expr) -> Expansion | None:
    """The expansion |b|ⁿ·sign(b)ⁿ of a power whose base b, such as 1 − 2p, has a sign that depends on its symbols.

    It is None for any other base, and unless the exponent is an integer that rises linearly.
    """
    known, line = path.constants, path.linear(exponent)
    if not base.free_symbols or known.known_sign(known.read(base)) is not None or line is None:
        return None
    slope, offset = map(expression, line)
    if not (path.over_integers and slope.is_Integer and slope > 0 and offset.is_Integer):
        return None
    wave = known.wave(sympy.Pow(sympy.sign(base, evaluate=False), path.in_n(exponent - offset), evaluate=False), None)
    return (path.expand(exponent - offset) * known.log_of_size(base)).exp() * (wave * known.read(base) ** int(offset))


def over_roots(path: Path, node: Expr) -> Expansion:
    """The expansion of a `RootSum` of a polynomial times zⁿ. The largest roots give terms, and the others an error."""
    equation, [z], body = node.poly, node.fun.variables, node.fun.expr
    varying = [power for power in body.atoms(sympy.Pow) if power.exp.has(path.t)]
    line = path.linear(varying[0].exp) if len(varying) == 1 and varying[0].base == z else None
    amplitude = tidy(body.xreplace({varying[0]: 1})) if line else body
    is_plain = line and not equation.free_symbols_in_domain and amplitude.is_polynomial(path.t, z)
    if not (is_plain and line and path.constants.sign(line[0]) > 0 and tidy(body - amplitude * varying[0]) == 0):
        raise path.refusal(node, "is no sum of polynomials times powers of the roots")
    path.meter.charge(capped(equation.degree()) ** 3 * TERM / 200)
    with balls.precision(128):
        roots = balls.roots([element(c) for c in reversed(equation.all_coeffs())])  # type: ignore[misc]
        sizes = [balls.middle(balls.size(root)) for root in roots]
    order = sorted(range(len(roots)), key=sizes.__getitem__, reverse=True)
    least = sizes[order[min(path.arithmetic.size, len(order)) - 1]] * (1 - Fraction(1, 2**30))
    chosen = [i for i in order if sizes[i] >= least]
    if any(not roots[i].imag.is_zero() for i in chosen) and len(roots) <= _MOST_COMPLEX_DEGREE:
        chosen = order  # sympy numbers the complex ones in its own way
    else:
        chosen = list(itertools.takewhile(lambda i: roots[i].imag.is_zero(), chosen))
    parts = [path.expand(body.xreplace({z: sympy.CRootOf(equation, i)})) for i in chosen]
    for i in order[len(chosen) :][:1]:
        bound = sympy.Rational(math.ceil(sizes[i] * 2**40) + 1, 2**40) ** varying[0].exp
        parts.append(path.expand(bound * path.t ** sympy.degree(amplitude, path.t)).as_error())
    return path.arithmetic.total(parts)
