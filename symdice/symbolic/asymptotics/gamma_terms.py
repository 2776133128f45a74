"""The hypergeometric term of a sum whose limits or parameters grow, for the methods that expand such a sum."""

from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.summation.hypergeometric_term import Gamma, HypergeometricTerm, Unsummed, hypergeometric_terms


def single_term(path: Path, summand: Expr, k: Symbol) -> tuple[Expr, HypergeometricTerm]:
    """A factor that is free of k and one term, whose product is the summand; `Unsummed` if there are none.

    The term's base is a constant, and its rational function is a polynomial: each divisor x is written Γ(x + 1)/Γ(x).
    """
    factor, summand = summand.as_independent(k, as_Add=False)
    terms = hypergeometric_terms(summand, k)
    if terms is None or len(terms) != 1 or (base := expression(terms[0].base)).has(path.t):
        raise Unsummed
    [term], gammas = terms, list(terms[0].gammas)
    constant = elements.content(term.rational, term.k.__eq__)
    polynomial, denominator = elements.sides(term.rational / constant)
    number, divisors = elements.factors(denominator)
    for divisor, order in divisors:
        offset, slope, *higher = elements.by_powers(divisor, term.k)
        if higher or not (b := expression(slope)).is_Integer:
            raise Unsummed
        gammas += [Gamma(int(b), offset, order), Gamma(int(b), offset + 1, -order)]
    term = HypergeometricTerm(term.k, polynomial / number, path.constants.read(base), tuple(gammas))
    return factor * expression(constant), term


def require_defined(path: Path, term: HypergeometricTerm, low: Expr, high: Expr) -> None:
    """Raise `NoExpansion` unless each Γ of the numerator has a positive argument from low to high, in the end."""
    for slope, offset, _ in (gamma for gamma in term.gammas if gamma.power > 0 and gamma.slope):
        end = low if slope > 0 else high
        if end.is_infinite or path.sign(slope * end + expression(offset)) <= 0:
            raise NoExpansion("a factorial in its terms has a negative argument, or a denominator is 0")
