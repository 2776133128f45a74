"""Values for the symbols that stay fixed, at which to try a limit that cannot be settled for all of them at once."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import sympy
from sympy import Expr, Symbol

from symdice.algebra import elements
from symdice.algebra.elements import by_powers
from symdice.algebra.scalars import Rational, exact
from symdice.errors import SymdiceError
from symdice.symbolic.expressions.constants import floor_of
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element
from symdice.symbolic.regions.domains import Case, Domain, Span
from symdice.verification.compare import satisfies
from symdice.verification.sample_points import Sampler

_TRIED: tuple[Rational, ...] = (2, 3, Fraction(1, 3), Fraction(1, 2), Fraction(3, 4), 1, 6, -1, 0, Fraction(-5, 2), 20)
_MOST_OF_A_KIND = 40
_MOST_ARGUMENT, _MOST_EXPONENT = 1000, 10**5  # the latter is for a power of n alone
_TAME = (sympy.log, sympy.Abs, sympy.sign, sympy.floor, sympy.ceiling, sympy.Mod, sympy.Min, sympy.Max, sympy.Piecewise)


def _choices(span: Span) -> Iterator[Rational | Expr]:
    if span.listed is not None:
        yield from span.values({})
        return
    ends = [end.value for end in (span.low, span.high) if end]
    middle = [Fraction(sum(ends), 2)] if len(ends) == 2 else []
    nearby = [end + step for end in ends for step in (0, 1, -1, 2, -2)]
    yield from filter(span.admits, dict.fromkeys([*_TRIED, *middle, *nearby]))


def ordinary(domain: Domain) -> Iterator[Case]:
    """Cases of the domain with every listed value and a few for each other symbol, the least special first."""
    spans = list(domain.spans.values())
    if any(callable(span.listed) for span in spans):
        raise SymdiceError("with asymptotic=, a range cannot be a function; give a condition with where=")
    choices = [list(_choices(span)) for span in spans]
    ranks = itertools.islice(itertools.product(*(range(len(values)) for values in choices)), 10**4)
    for indices in sorted(ranks, key=sum):
        case = {span.name: values[i] for span, values, i in zip(spans, choices, indices)}
        if all(satisfies(condition, case) for condition in domain.conditions):
            yield case


def _roots(formula: Expr, base: Case, name: str) -> Iterator[Rational | Expr]:
    """The zeros and poles of a formula in the named symbol, and the integers beside them.

    The other symbols are as in `base`, and only factors of degree 1 or 2 are solved.
    """
    others = {x: expression(base[x.name]) for x in formula.free_symbols if x.name != name}
    with suppress(SymdiceError, ZeroDivisionError):
        for factor, _ in elements.factors(element(formula.subs(others)))[1]:
            symbol, *more = elements.generators(factor)
            if more or not isinstance(symbol.name, Symbol) or len(by_powers(factor, symbol)) > 3:
                continue
            for root in sympy.Poly(expression(factor), symbol.name).real_roots():
                yield from (exact(root), floor_of(root) + 1, -floor_of(-root) - 1)


def _is_within_reach(sides: Sequence[Expr], n: Symbol, case: Case) -> bool:
    """Whether the values leave exponents, limits of sums and arguments of factorials small; sympy works these out."""
    for node in (node for side in sides for node in sympy.postorder_traversal(side)):
        if isinstance(node, (sympy.Sum, sympy.Product)):
            arguments = [end for _, *ends in node.limits for end in ends]
        elif node.is_Pow:
            arguments = [node.exp]
        else:
            arguments = list(node.args) if node.is_Function and not isinstance(node, _TAME) else []
        most = _MOST_EXPONENT if node.is_Pow and node.base == n else _MOST_ARGUMENT
        for argument in arguments:
            if values := {x: expression(case[x.name]) for x in argument.free_symbols if x.name in case}:
                without_logs = argument.xreplace({x: sympy.Dummy() for x in argument.atoms(sympy.log)})
                numbers = without_logs.subs(values).atoms(sympy.Rational) - argument.atoms(sympy.Rational)
                if any(max(abs(number.p), number.q) > most for number in numbers):
                    return False
    return True


def _at_roots(formulas: Sequence[Expr], base: Case) -> Iterator[Case]:
    for formula, name in itertools.product(formulas, base):
        if (names := {x.name for x in formula.free_symbols}) <= set(base) and name in names:
            yield from ({**base, name: root} for root in _roots(formula, base, name))


def suspects(domain: Domain, sides: Sequence[Expr], n: Symbol, doubts: Sequence[Expr]) -> Iterator[Case]:
    """Cases in which a limit may fail.

    First come the zeros of the `doubts` and of the sums in the sides, then small values, values near the constants of
    the sides, and far ones.
    """
    sampler, seen = Sampler(domain), list[Case]()
    sampler.nontrivial = list(itertools.islice(ordinary(domain), 1))
    if not sampler.nontrivial:
        sampler.nontrivial = [case for each in sampler.scattered(100) for case in sampler.completed(each)][:1]
    parts = sorted({part for side in sides for part in side.atoms(sympy.Add)}, key=sympy.default_sort_key)
    kinds = (
        (case for base in sampler.nontrivial for case in _at_roots([*doubts, *parts], base)),
        itertools.chain.from_iterable(itertools.islice(sampler.smallest(), 6)),
        sampler.probes(sides),
        sampler.distant(),
    )
    for kind in kinds:
        partials = itertools.islice(kind, 50 * _MOST_OF_A_KIND)
        found = (case for partial in partials for case in sampler.completed(partial))
        fresh = (case for case in found if case not in seen and _is_within_reach(sides, n, case))
        for case in itertools.islice(fresh, _MOST_OF_A_KIND):
            seen.append(case)
            yield case
