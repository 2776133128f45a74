"""The steps from a die's polynomial to the inclusion–exclusion sum, worked for the values given."""

from dataclasses import dataclass
from typing import NamedTuple

import sympy
from sympy import Add, Mul, Pow, Sum, binomial

from symdice import display
from symdice.algebra.scalars import Number
from symdice.arguments import brief
from symdice.die import d, ways
from symdice.errors import SymdiceError
from symdice.symbolic.expressions.elementary import expression
from symdice.typing import Count, Numeric

_WRITTEN_OUT = 12  # terms


class DerivationStep(NamedTuple):
    words: str
    sides: tuple[Numeric, ...]  # equal expressions


@dataclass(frozen=True, repr=False)
class Derivation:
    """`steps` lead to `result`, the number of ways."""

    steps: list[DerivationStep]
    result: Number

    def __repr__(self) -> str:
        lines = (" = ".join(sympy.sstr(side, order="none") for side in step.sides) for step in self.steps)
        return "\n".join(f"{k}. {step.words}\n   {line}" for k, (step, line) in enumerate(zip(self.steps, lines), 1))

    def latex(self) -> str:
        """The steps as one `aligned` environment, for math mode."""
        rows = [
            rf"&\text{{{k}. {display.escape_latex(step.words)}}} \\"
            + "\n&\\qquad "
            + " = ".join(sympy.latex(side, order="none") for side in step.sides)
            for k, step in enumerate(self.steps, 1)
        ]
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def derive(dice: Count, faces: Count, total: Numeric) -> Derivation:
    """The derivation of `ways(dice, faces, total)`, for numbers or symbols. It prints as text, and has `.latex()`.

    >>> derive(3, 6, 10)
    1. One die is a polynomial, ...
    6. ...
       binomial(3, 0)*binomial(9, 2) - binomial(3, 1)*binomial(3, 2) = 36 - 9 = 27
    """
    result = ways(dice, faces, total)
    n, m, s = map(expression, (dice, faces, total))
    if n == 0 or s.is_integer is False:
        raise SymdiceError(
            f"a derivation needs at least one die and a whole total, not {brief(dice)} and {brief(total)}"
        )
    taken = {symbol.name for symbol in n.free_symbols | m.free_symbols | s.free_symbols}
    x, k, j = (sympy.Symbol(name + "_0" * (name in taken)) for name in "xkj")
    one = (
        Add(*(x**face for face in range(1, m + 1)), evaluate=False)
        if m.is_Integer and m <= _WRITTEN_OUT
        else Sum(x**k, (k, 1, m))
    )
    numerator, reciprocal, rest = Pow(1 - x**m, n, evaluate=False), Pow(1 - x, -n, evaluate=False), s - n
    first = Sum((-1) ** k * binomial(n, k) * x ** (m * k), (k, 0, n))
    written = (
        [Add(*(first.function.subs(k, i) for i in range(n + 1)), evaluate=False)]
        if n.is_Integer and n < _WRITTEN_OUT
        else []
    )
    last = sympy.floor(rest / m)
    general = Sum((-1) ** k * binomial(n, k) * binomial(s - m * k - 1, n - 1), (k, 0, last))
    steps = [
        DerivationStep("One die is a polynomial, and a geometric series.", (one, d(faces).gf(x, closed=True))),
        DerivationStep(
            f"Adding dice multiplies polynomials. The ways are the coefficient of {x} to the power {s}.",
            (Pow(one, n, evaluate=False), Mul(x**n, numerator, reciprocal, evaluate=False)),
        ),
        DerivationStep("The binomial theorem expands the numerator.", (numerator, first, *written)),
        DerivationStep(
            "The binomial series expands the denominator.",
            (reciprocal, Sum(binomial(j + n - 1, n - 1) * x**j, (j, 0, sympy.oo))),
        ),
        DerivationStep(
            f"Term {k} of the first meets the one term {j} of the second that makes up the total.", (j, rest - m * k)
        ),
    ]
    sides = [general]
    if last.is_Integer and n.is_Integer and 0 <= min(last, n) < _WRITTEN_OUT:
        pairs = [
            (binomial(n, i, evaluate=False), binomial(s - m * i - 1, n - 1, evaluate=False))
            for i in range(min(last, n) + 1)
        ]
        signed = [Mul(*[-1] * (i % 2), *pair, evaluate=False) for i, pair in enumerate(pairs)]
        sides = [
            Add(*signed, evaluate=False),
            *[Add(*(term.doit() for term in signed), evaluate=False)] * (len(pairs) > 1),
        ]
    if not expression(result).has(Sum):
        sides.append(sympy.Symbol(str(result)) if isinstance(result, int) else result)  # it may be too long for sympy
    return Derivation(
        [*steps, DerivationStep(f"Add the products for every {k} that leaves {j} at least 0.", tuple(sides))], result
    )
