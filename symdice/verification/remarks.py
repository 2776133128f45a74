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
    """The formula, with each node of a kind made 0 where the condition `applies` to its arguments."""

    def guarded(node: Expr) -> Expr:
        return sympy.Piecewise((0, applies(*node.args)), (node, True), evaluate=False)

    return formula.replace(lambda node: node.func is kind and not (node.is_Pow and node.exp.is_number), guarded)


def _upper_indices(node: Basic) -> Iterator[Expr]:
    """The upper indices of the binomials in a formula. One within a sum is given at each finite limit."""
    if isinstance(node, sympy.Sum):
        uppers = list(_upper_indices(node.function))
        for index, *ends in node.limits:
            uppers = [upper.xreplace({index: end}) for upper in uppers for end in ends if not end.is_infinite]
        yield from uppers
        return
    if isinstance(node, sympy.binomial):
        yield node.args[0]
    for part in node.args:
        yield from _upper_indices(part)


def _conditions(failure: Failure, domain: Domain, formulas: Iterable[Basic]) -> Iterator[Basic]:
    """Conditions that might leave out the failure and little else."""
    if evaluate.NEGATIVE_TOP in failure.judgement.conventions:
        uppers = dict.fromkeys(upper for formula in formulas for upper in _upper_indices(formula))
        yield from (
            sympy.Ge(upper, 0, evaluate=False)
            for upper in uppers
            if {x.name for x in upper.free_symbols} <= {*domain.spans}
        )
    for span in domain.spans.values():
        symbol, value = Symbol(span.name), failure.case[span.name]
        if not is_rational(value) or callable(span.listed):
            continue
        if span.listed is not None:
            yield from [symbol > value] * (value in span.listed[:2]) + [symbol < value] * (value == span.listed[-1])
        elif span.integer:
            yield from (symbol > value + more for more in range(3) if span.low and value + more < span.low.value + 4)
            yield from [symbol >= 0, symbol > 0] * (span.low is None) + [symbol < value]
        else:
            yield from [sympy.Ne(symbol, value)] * (value in (0, 1)) + [symbol >= 0, symbol > 0]
    integers = [Symbol(span.name) for span in domain.spans.values() if span.integer]
    for a, b in itertools.permutations(integers, 2):
        yield from (a <= b, a < b)


def remark(
    failure: Failure,
    domain: Domain,
    formulas: Iterable[Basic],
    holds: Callable[[Domain, Callable[[Expr], Expr] | None], str | None],
) -> str:
    """Sentences to end a refutation with, on where or by which convention the claim does hold, or "" if none is found.

    `holds` takes a domain and a change to the formulas or None. It returns a phrase for how far the claim then holds,
    or None if it fails.
    """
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
