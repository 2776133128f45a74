"""The number of ways to roll a total: the coefficient of x^total in (x + … + x^faces)^dice."""

from symdice import symbolic
from symdice.algebra.coefficients.exact_coefficient import coefficient_method
from symdice.algebra.coefficients.modular import modular_methods
from symdice.algebra.polynomials.product import Product, Run
from symdice.algebra.scalars import Formula, Integer, exact, integer, is_sympy
from symdice.arguments import integer_argument, rational
from symdice.budget import Method, cheapest
from symdice.errors import SymdiceError
from symdice.laws.existence import carrying
from symdice.laws.sums import number_of_dice
from symdice.laws.uniform import uniform
from symdice.typing import Count, Numeric


@carrying
def ways(
    dice: Count, faces: Count, total: Numeric, mod: int | None = None, *, piecewise: bool = False
) -> int | Formula:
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
        count, (_, [run]) = number_of_dice(dice), uniform(faces).factors()
        powers = symbolic.Powers.of(count, 1, [(run, count)])
        return powers.chance("==", symbolic.expression(total), piecewise=piecewise, counts=True)
    n, m = integer_argument(dice, "the number of dice"), integer_argument(faces, "the number of faces", 1)
    modulus = None if mod is None else integer_argument(mod, "mod", 1)
    s = rational(total, "the total")
    k = int(min(s - n, n * m - s))  # the counts are symmetric
    if k < 0 or s.denominator != 1:
        return 0
    method = coefficient_method(Product([(Run(m), n)]), k)
    if modulus is None:
        advice = "mod= gives its remainder, and (dice @ d(faces)).pmf(total, digits=...) the probability"
        return integer(method.execute("this count", advice))
    methods: list[Method[Integer]] = [
        method.then(lambda count: count % modulus),
        *(modular_methods(m, n, k, modulus) if k else []),
    ]
    return integer(cheapest(methods).execute("this remainder"))
