"""`asymptotic`: the first terms of a formula for large n."""

import itertools
import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

import sympy
from sympy import Expr, Symbol

from symdice.algebra.scalars import exact
from symdice.arguments import brief
from symdice.budget import backstop, require
from symdice.costs import TERM, capped
from symdice.errors import SymdiceError
from symdice.symbolic.asymptotics.expand_formula import Expander
from symdice.symbolic.asymptotics.leading_constants import NoExpansion
from symdice.symbolic.asymptotics.residue_classes import Growth, ResidueClass, growing
from symdice.symbolic.asymptotics.to_formula import written, written_rest, written_scale
from symdice.symbolic.asymptotics.truncated_series import ScaledTerm, TooShort
from symdice.symbolic.expressions import constants
from symdice.symbolic.expressions.elementary import expression, is_rational_function
from symdice.symbolic.expressions.from_sympy import tidy
from symdice.symbolic.prover import prove
from symdice.symbolic.regions.infer_domain import domain_of
from symdice.typing import Expression, Numeric
from symdice.verification.by_closed_form import or_in_closed_form
from symdice.verification.nesting import shallow
from symdice.verification.spot_checks import Estimate, check_expansions
from symdice.verification.verdicts import counted

_FEW_PIECES = 12  # sympy compares each piece with all before it


@backstop()
@shallow()
def asymptotic(
    formula: Numeric,
    n: Expression | None = None,
    terms: int = 1,
    *,
    where: Expression | Collection[Expression] | bool | None = None,
) -> Expr:
    """The first `terms` non-zero terms of a formula for large n, with exact constants; fewer if there are no more.

    Other symbols stay fixed, and mean what they do in `verify`; `where` holds conditions on them. An answer that
    depends on the remainder of n is a `Piecewise`.

    >>> from sympy import EulerGamma, Rational, log
    >>> from sympy.abc import m, n
    >>> from symdice import collect, d
    >>> asymptotic((2 * n @ d(6)).pmf(7 * n), n, terms=2)
    sqrt(105)*(1 - 111/(1400*n))/(35*sqrt(pi)*sqrt(n))
    >>> asymptotic(collect(d(m)).mean(), m, terms=4) == m * log(m) + EulerGamma * m + Rational(1, 2) - 1 / (12 * m)
    True
    """
    given = expression(formula)
    if isinstance(terms, bool) or not isinstance(terms := exact(terms), int):  # type: ignore[assignment]
        raise TypeError(f"terms must be a whole number, not {brief(terms)}")
    if terms < 1:
        raise SymdiceError(f"terms must be at least 1, not {terms}")
    require("this expansion", capped(terms) ** 2 * TERM, advice="Ask for fewer terms")
    if n is None and len({symbol.name for symbol in given.free_symbols}) != 1:
        raise SymdiceError(f"say which letter of {brief(given)} grows, as in asymptotic(formula, n)")
    index, [read] = growing(min(given.free_symbols, key=sympy.srepr) if n is None else n, [given])
    growth = Growth(index, domain_of([given], {index, *given.free_symbols}, (), where, {}))
    read = tidy(read) if is_rational_function(read) else read

    def first_terms(read: Expr, expander: Expander, is_last: bool) -> Estimate:
        found = expander.expand(expander.in_t(read)).trimmed()
        kept = list(itertools.islice((term for term in found.terms if _is_there(expander, term)), terms))
        result, rest = written(kept, index, growth.constants), written_rest(found, kept, index)
        if len(kept) == terms and rest is not None:
            _require_leading(expander, expander.in_t(read))
        if len(kept) == terms or found.error is None:
            return Estimate(given, result, rest, expander.modulus, expander.residue)
        if _is_exact(read, result, growth, expander, with_sums=is_last):
            return Estimate(given, result, None, expander.modulus, expander.residue)
        if not is_last:
            raise TooShort
        error = written_scale(found.error, index, growth.constants)
        advice = f"; ask for terms={len(kept)}" if kept else ""
        # Printing a formula with roots of a polynomial makes sympy isolate them all.
        shown = counted(len(kept), "known term") if result.has(sympy.CRootOf) else brief(result)
        raise NoExpansion(f"it is {shown} + O({error}), and no further term is known{advice}")

    classes = or_in_closed_form(lambda forms: growth.classes(partial(first_terms, *forms), terms), [read], growth)
    check_expansions((each.found for each in classes), growth)
    return _joined([ResidueClass(modulus, residue, found.terms) for modulus, residue, found in classes], index)


def _require_leading(expander: Expander, formula: Expr) -> None:
    """Refuse a formula whose leading constant may be 0 somewhere in the domain, unless the formula is 0 there too."""
    found = expander.expand(formula).trimmed()
    if not found.terms or (found.error is None and len(found.terms) == 1):
        return
    lead, known = found.terms[0].coefficient, expander.constants
    has_gaps = known.has_gaps(lead, expander.n, expander.residue, expander.modulus)
    if not (doubts := known.doubts(lead)) and not has_gaps:
        return
    if isinstance(formula, sympy.Sum) and not found.terms[0].scale and known.has_positive_terms(formula):
        return  # the constant is the limit of a sum that grows
    if formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer and formula.exp > 0):
        for factor in formula.args:
            _require_leading(expander, factor)
    elif not isinstance(formula, (sympy.binomial, sympy.ff, sympy.rf)) or formula.args[0].has(expander.t):
        # C(x, n) and its kin are 0 in the end exactly where their constant is.
        if has_gaps:
            known.steady(lead)
        for doubt in doubts:
            if not _is_zero_with(expander, formula, doubt):
                raise known.may_be_zero(doubt)


def _is_zero_with(expander: Expander, formula: Expr, factor: Expr) -> bool:
    """Whether the formula is 0 in the end wherever this factor is, which must be linear in one of its symbols."""
    for symbol in sympy.ordered(factor.free_symbols):
        if (slope := factor.diff(symbol)).is_Rational and slope != 0:
            with suppress(SymdiceError, ZeroDivisionError, TooShort):
                return expander.expand(formula.subs(symbol, symbol - factor / slope)).trimmed().bound is None
    return False


def _is_there(expander: Expander, term: ScaledTerm) -> bool:
    """Whether a coefficient is not 0, which waves and roots can hide."""
    if len(expander.constants.waves(term.coefficient)) > 0:
        values = (
            expression(term.coefficient).xreplace({expander.n: expander.residue + j * expander.modulus})
            for j in range(6)
        )
        if all(value == 0 or (value.is_number and constants.is_zero(value) is not False) for value in values):
            expander.constants.steady(term.coefficient)
    return not expander.constants.vanishes(term.coefficient)


def _is_exact(formula: Expr, terms: Expr, growth: Growth, expander: Expander, *, with_sums: bool) -> bool:
    """Whether the formula is proved equal to its terms in the expander's residue class.

    A proof about sums costs more than an expansion, so it is tried only `with_sums`.
    """
    if formula.has(sympy.Sum) and not with_sums:
        return False
    domain = growth.domain
    if expander.modulus > 1:
        domain = domain.narrowed(sympy.Eq(sympy.Mod(Symbol(expander.n.name), expander.modulus), expander.residue))
    return prove.attempt(formula, terms, "==", domain).is_complete


def _joined(classes: Sequence[ResidueClass[Expr]], n: Symbol) -> Expr:
    """The formulas of the residue classes as one, by the least modulus that tells them apart."""
    common = math.lcm(*(each.modulus for each in classes))
    require("this formula", capped(common) * TERM)
    values = {r: found for modulus, residue, found in classes for r in range(residue, common, modulus)}
    for modulus in sympy.divisors(common):
        reduced = {r % modulus: found for r, found in values.items()}
        if all(reduced[r % modulus] == found for r, found in values.items()):
            break
    pieces: dict[Expr, list[int]] = {}
    for r in sorted(reduced):
        pieces.setdefault(reduced[r], []).append(r)
    *rarer, (usual, _) = sorted(pieces.items(), key=lambda piece: (piece[0] == 0, len(piece[1])))
    conditions = (sympy.Or(*(sympy.Eq(sympy.Mod(n, modulus), r) for r in residues)) for _, residues in rarer)
    return sympy.Piecewise(
        *zip((value for value, _ in rarer), conditions), (usual, True), evaluate=not rarer[_FEW_PIECES:]
    )
