"""The number of ways to roll a total: the coefficient of x^total in (x + … + x^faces)^dice."""

from typing import Any

from symdice.budget import cheapest
from symdice.die.algebra import number_of_dice, repeat
from symdice.die.uniform import Uniform, uniform
from symdice.errors import SymdiceError
from symdice.series.coefficient import coefficient_plan
from symdice.series.modular import modular_plans
from symdice.series.product import Product, Run
from symdice.series.scalars import Exact, exact, integer, is_sympy, rational, whole


def ways(dice: Any, faces: Any, total: Any, mod: int | None = None, *, piecewise: bool = False) -> Exact:
    """How many ordered rolls of `dice` dice with faces 1 … `faces` add up to `total`, modulo `mod` if given.

    With symbols it is the inclusion–exclusion sum or, with `piecewise`, one polynomial for each die.

    >>> ways(3, 6, 8)
    21
    >>> ways(30, 30, 500, mod=10**9 + 7)
    222616187
    """
    if any(is_sympy(exact(argument)) for argument in (dice, faces, total)):
        if mod is not None:
            raise SymdiceError("mod= needs numbers for the dice, the faces and the total")
        return _formula(number_of_dice(dice), uniform(faces), exact(total), piecewise)
    n, m = whole(dice, "the number of dice"), whole(faces, "the number of faces", 1)
    modulus = None if mod is None else whole(mod, "mod", 1)
    s = rational(total, "the total")
    k = int(min(s - n, n * m - s))  # the counts are symmetric
    if k < 0 or s.denominator != 1:
        return 0
    plan = coefficient_plan(Product([(Run(m), n)]), k)
    if modulus is None:
        advice = "mod= gives its remainder, and (dice @ d(faces)).pmf(total, digits=...) the probability"
        return integer(plan.execute("this count", advice))
    plans = [plan.then(lambda count: count % modulus), *(modular_plans(m, n, k, modulus) if k else [])]
    return integer(cheapest(plans).execute("this remainder"))


def _formula(dice: Any, die: Uniform, total: Any, piecewise: bool) -> Exact:
    from symdice.die.formulas import sum_formula

    return sum_formula(repeat(dice, die), "==", total, piecewise=piecewise, counts=True)
