"""Where a refuted claim does hold, if it fails only at an end of its range or by a convention."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import sympy
from sympy import Basic, Expr, Symbol

from symdice.algebra.scalars import is_rational
from symdice.symbolic.expressions import evaluate
from symdice.symbolic.regions.domains import Domain
from symdice.verification.compare import satisfies
from symdice.verification.counterexamples import Failure

_OTHERWISE: dict[str, tuple[str, type, Callable[..., Basic]]] = {  # the other convention, and where it gives 0
    evaluate.NEGATIVE_TOP: ("a binomial with a negative top", sympy.binomial, lambda top, _: top < 0),
    evaluate.ZERO_POWER: ("0⁰", sympy.Pow, lambda base, exponent: sympy.Eq(base, 0) & sympy.Eq(exponent, 0)),
}


def _zero_instead(formula: Expr, kind: type, applies: Callable[..., Basic]) -> Expr:
    def guarded(node: Expr) -> Expr:
        return sympy.Piecewise((0, applies(*node.args)), (node, True), evaluate=False)

    return formula.replace(lambda node: node.func is kind and not (node.is_Pow and node.exp.is_number), guarded)


def _tops(node: Basic) -> Iterator[Expr]:
    """Those of the binomials, in a sum at both its limits."""
    if isinstance(node, sympy.Sum):
        tops = list(_tops(node.function))
        for index, *ends in node.limits:
            tops = [top.xreplace({index: end}) for top in tops for end in ends if not end.is_infinite]
        yield from tops
        return
    if isinstance(node, sympy.binomial):
        yield node.args[0]
    for part in node.args:
        yield from _tops(part)


def _conditions(failure: Failure, domain: Domain, formulas: Iterable[Basic]) -> Iterator[Basic]:
    """Those that would leave out the failure and little else."""
    if evaluate.NEGATIVE_TOP in failure.judgement.conventions:
        tops = dict.fromkeys(top for formula in formulas for top in _tops(formula))
        yield from (
            sympy.Ge(top, 0, evaluate=False) for top in tops if {x.name for x in top.free_symbols} <= {*domain.spans}
        )
    for span in domain.spans.values():
        letter, value = Symbol(span.name), failure.case[span.name]
        if not is_rational(value) or callable(span.listed):
            continue
        if span.listed is not None:
            yield from [letter > value] * (value in span.listed[:2]) + [letter < value] * (value == span.listed[-1])
        elif span.whole:
            yield from (letter > value + more for more in range(3) if span.low and value + more < span.low.value + 4)
            yield from [letter >= 0, letter > 0] * (span.low is None) + [letter < value]
        else:
            yield from [sympy.Ne(letter, value)] * (value in (0, 1)) + [letter >= 0, letter > 0]
    wholes = [Symbol(span.name) for span in domain.spans.values() if span.whole]
    for a, b in itertools.permutations(wholes, 2):
        yield from (a <= b, a < b)


def remark(
    failure: Failure,
    domain: Domain,
    formulas: Iterable[Basic],
    holds: Callable[[Domain, Callable[[Expr], Expr] | None], str | None],
) -> str:
    """`holds` says how far the claim holds on a domain, with its formulas changed or as they are."""
    sentences = []
    for convention, (words, kind, applies) in _OTHERWISE.items():
        change = partial(_zero_instead, kind=kind, applies=applies)
        if convention in failure.judgement.conventions and (found := holds(domain, change)):
            sentences.append(f"It fails only by a convention: if {words} is taken to be 0, it {found}")
    for condition in _conditions(failure, domain, formulas):
        narrower = domain.narrowed(condition)
        is_open = not satisfies(condition, failure.case) and not any(span.is_empty for span in narrower.spans.values())
        if is_open and (found := holds(narrower, None)):
            if evaluate.ZERO_POWER in failure.judgement.conventions and not sentences:
                sentences.append("There 0⁰ is taken to be 1")
            sentences.append(f"As it stands, it {found}" if sentences else f"It {found}")
            break
    return "".join(f". {sentence}" for sentence in sentences)
