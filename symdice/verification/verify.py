"""`verify`: look for a counterexample, then for a proof, and then further for a counterexample, proof or no proof."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Basic, Expr

from symdice.algebra.scalars import exact, is_number
from symdice.arguments import brief
from symdice.budget import backstop, current_limits, limits
from symdice.costs import CALL
from symdice.die import Die
from symdice.errors import NoClosedForm, SymdiceError, TooLarge
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.infinite_tails import Unevaluable
from symdice.symbolic.prover import prove
from symdice.symbolic.regions.domains import Case, Domain, End, Span, domain_of
from symdice.verification.asymptotic_equivalence import equivalence
from symdice.verification.compare import Judgement, Quantity, judge, satisfies, value_at
from symdice.verification.counterexamples import Failure, Trial
from symdice.verification.definedness import restricted, where_defined
from symdice.verification.guards import contradicted
from symdice.verification.remarks import remark
from symdice.verification.sequence_claims import Sequence, with_sequences
from symdice.verification.sides import (
    ALONE,
    Claim,
    PythonSide,
    is_function,
    leaves,
    require_known,
    symbols_of,
    with_values,
)
from symdice.verification.verdicts import Verdict, argument, counted, place, shown

_STATUSES = ("proved", "checked", "refuted")
_FAILING = {"!=": "=", "<": "≥", "<=": ">", ">": "≤", ">=": "<"}
_SIGNS = {"!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_FEWEST_TELLING = 5  # cases, for a remark that the claim holds on a part of its domain
_REMARKS_SHARE = 1 / 120  # of the limit on seconds, for the cases of all remarks
_ITEMS = 20  # so many formulas of a list may each have the whole limit on seconds, and more must share it
_PYTHON_SLOWNESS = 10  # a function may take this much longer than a formula


class _Inquiry:
    """One claim whose sides are not lists or dicts, though its functions may return those."""

    def __init__(self, claim: Claim, domain: Domain, ranged: Iterable[str]) -> None:
        self.claim = claim
        self.functions = [
            PythonSide(side, list(ranged)) if callable(side) and is_function(side) else None for side in claim[:2]
        ]
        self.quantities = claim.quantities()
        self.formulas: list[Basic] = [x for side in claim[:2] for x in leaves(side) if isinstance(x, Basic)]
        self.domain = where_defined(self.formulas, domain)
        self.scope = self.domain  # what the verdict speaks of, which a proof may narrow
        self._inner: dict[str, Verdict] = {}
        self._seconds = current_limits().seconds
        self._for_remarks = self._seconds * _REMARKS_SHARE  # what is left

    def _at(self, case: Case) -> Claim:
        """With its functions called."""
        claim, truth = (
            side if function is None else function(case) for side, function in zip(self.claim[:2], self.functions)
        )
        typed = self.claim.typed and not any(self.functions)
        return Claim.of(claim, truth)._replace(relation=self.claim.relation, typed=typed)

    def test(self, case: Case) -> Judgement:
        if self.quantities:
            return judge(*self.quantities, self.claim.relation, case)
        spent = -sum(function.seconds for function in self.functions if function)
        try:
            with limits(seconds=self._seconds / (30 if self.domain.free else 1)):
                found = self._judged(self._at(case), case)
        except (TooLarge, Unevaluable):
            raise
        except (ArithmeticError, ValueError, TypeError) as error:
            if isinstance(error, ZeroDivisionError) or self._may_be_refused(case, error):
                found = Judgement("undefined")
            elif isinstance(error, SymdiceError) and case:
                raise SymdiceError(f"at {place(case)}: {error}") from None
            else:
                raise
        spent += sum(function.seconds for function in self.functions if function)
        return found._replace(seconds=(found.seconds + 200 * CALL + spent) / _PYTHON_SLOWNESS)

    def _may_be_refused(self, case: Case, error: Exception) -> bool:
        """A function may well refuse values that nobody asked for."""
        values = [case[span.name] for span in self.domain.free]
        return bool(values) and not (isinstance(error, TypeError) and all(isinstance(x, int) for x in values))

    def _judged(self, claim: Claim, case: Case) -> Judgement:
        names = {symbol.name for side in claim[:2] for symbol in symbols_of(side)}
        if names <= set(case) and (quantities := claim.quantities()):
            return judge(*quantities, claim.relation, case)
        claim = claim._replace(claim=with_values(claim.claim, case), truth=with_values(claim.truth, case))
        if names <= set(case) and claim.items() is None:
            return Judgement("holds" if _are_equal(*claim[:2]) else "fails", is_lively=True)
        with limits(seconds=self._seconds):
            verdict = self._inner[repr(case)] = _verdict(claim, None, {})
        return Judgement(
            "holds" if verdict else "fails",
            is_lively=True,
            seconds=bool(names - set(case)) * 0.1,
            how="" if verdict.status == "proved" else "sampled",
        )

    def verdict(self) -> Verdict:
        if not self.domain.spans:
            return self._without_letters()
        trial = Trial(self.test, self.domain, opaque=any(self.functions))
        found = self._settled(trial, patient=not any(self.functions))
        if isinstance(found, Failure):
            return self._refutation(trial.smallest(found))
        if trial.passed and (
            found or len(trial.passed) * 10 >= len(trial.skipped["undefined"]) or not any(self.functions)
        ):
            return found or self._made("checked", self._checked(trial))
        if trial.trouble and not trial.skipped["undefined"]:
            raise trial.trouble
        if trial.skipped["unknown"] and not trial.skipped["undefined"]:
            raise Unevaluable(f"the sides are too close to tell apart at {place(trial.skipped['unknown'][0])}")
        if any(self.functions) and self.domain.free:
            name = self.domain.free[0].name
            raise SymdiceError(f"nearly every value tried is refused; give a range, such as {name}=range(2, 9)")
        raise SymdiceError(f"no case was found at which both sides are defined, among {self.domain}")

    def _made(self, status: str, reason: str, domain: Domain | None = None) -> Verdict:
        return Verdict(status, reason, *self.claim[:2], domain=str(domain or self.domain))  # type: ignore[arg-type]

    def _settled(self, trial: Trial, *, patient: bool = False) -> Failure | Verdict | None:
        if failure := trial.first(self.formulas, patient=patient):
            return failure
        domain = trial.domain
        if self._are_equal_dice() and trial.passed:
            return self._made("proved", f"for {domain}, the two dice have one generating function", domain)
        is_provable = all(side.digits == math.inf for side in self.quantities or ())
        if not (self.quantities and is_provable) or any(callable(span.listed) for span in domain.spans.values()):
            return trial.further([], self.formulas)
        claim, truth = (restricted(side.formula, domain).formula for side in self.quantities)
        found = prove.attempt(claim, truth, self.claim.relation, domain, backwards=bool(trial.skipped["undefined"]))
        if found.empty and (misplaced := next((case for case, _ in trial.passed if found.calls_empty(case)), None)):
            contradicted(f"it takes the claim to say nothing at {place(misplaced)}")
            found = prove.Attempt(None, domain, [])
        provisos = found.domain.conditions[len(domain.conditions) :] if found.converges else ()
        if found.is_complete and trial.passed:
            failure = trial.after_proof(self.formulas)
        else:
            failure = trial.further(found.suspects, self.formulas) or trial.on_edges(provisos)
        if failure and found.proof and all(satisfies(proviso, failure.case) for proviso in provisos):
            contradicted(f"the claim fails at {place(failure.case)}")
        if failure or found.proof is None or not trial.passed:
            return failure
        if _leaves_out(provisos, trial):
            return self._made("checked", f"{self._checked(trial)}. It is proved for {found.domain}", domain)
        self.scope = found.domain
        converges = " so that the series converges" * found.converges
        reason = f"for {found.domain}{converges}{trial.gaps()}, {argument(found.proof, claim, truth, trial.run())}"
        return replace(self._made("proved", reason, found.domain), proof=found.proof)

    def _are_equal_dice(self) -> bool:
        try:
            return all(isinstance(side, Die) for side in self.claim[:2]) and self.claim.claim == self.claim.truth
        except (NoClosedForm, TooLarge):
            return False

    def _checked(self, trial: Trial) -> str:
        word = "equal" if self.claim.relation == "==" else "true"
        digits = f" to {trial.digits} digits or more" if trial.digits < math.inf else ""
        ways = {found.how for _, found in trial.passed}
        notes = [", to the printed digits"] * bool(ways & {"rounded", "cut"}) + [
            ", some only by a check of their own"
        ] * ("sampled" in ways)
        return f"{word}{digits} in {trial.coverage()}{trial.gaps()}{''.join(notes)}"

    def _difference(self, case: Case) -> Verdict:
        """The verdict at a case that fails."""
        if repr(case) in self._inner:
            return self._inner[repr(case)]
        there = self._at(case)
        if quantities := self.quantities or there.quantities():
            claim, truth = (value_at(side, case) for side in quantities)
        else:
            claim, truth = (with_values(side, case) for side in there[:2])
        if there.relation != "==":
            reason = f"the sides are {shown(claim)} {_FAILING[there.relation]} {shown(truth)}"
        elif truth is True and claim is False:
            reason = "the claim is false"
        else:
            reason = f"the claim is {shown(claim)}, but the truth is {shown(truth)}"
        if isinstance(claim, Die) and isinstance(truth, Die):
            reason += _unequal_chance(claim, truth)
        if quantities and there.relation == "==" and _look_alike(claim, truth):
            difference = quantities[0].formula - quantities[1].formula
            reason += f"; they differ by {shown(value_at(Quantity(difference, difference), case))}"
        return Verdict("refuted", reason, claim, truth)

    def _holds(self, domain: Domain, change: Callable[[Expr], Expr] | None = None) -> str | None:
        """How far the claim holds on another domain, or with its formulas changed."""
        sides = [change(side) if change and isinstance(side, Expr) else side for side in self.claim[:2]]
        if symbols_of(sides) - symbols_of(self.claim[:2]):  # sympy lifts a Piecewise out of an inner sum, index and all
            return None
        if self._for_remarks <= 0:
            return None
        inquiry = _Inquiry(self.claim._replace(claim=sides[0], truth=sides[1]), domain, ())
        inquiry.functions, trial = self.functions, Trial(inquiry.test, domain, opaque=any(self.functions))
        try:
            with limits(seconds=self._seconds / 4):
                found = inquiry._settled(trial)
        except SymdiceError:
            return None
        finally:
            self._for_remarks -= trial.seconds
        telling = trial.passed if any(is_number(side) and side == 0 for side in sides) else trial.sampler.lively
        if isinstance(found, Failure) or len(telling) < _FEWEST_TELLING:
            return None
        if found and found.status == "proved":
            return f"is proved for {found.domain}"
        return f"holds in all {len(trial.passed)} cases tried of {domain}"

    def _refutation(self, failure: Failure) -> Verdict:
        case, inner = failure.case, self._difference(failure.case)
        reason = f"at {place(case)} {inner.reason}"
        if self.domain.free:
            reason += f"; the domain is {self.domain}"
        doubtful = [span for span in self.domain.free if not span.whole and not span.high]
        if any(not Span(span.name, True, End(1)).admits(case[span.name]) for span in doubtful):
            counts = {span.name: Span(span.name, True, End(1)) for span in doubtful}
            guessed = [span.name for span in doubtful if span.guessed]
            if guessed and self._holds(self.domain.with_spans(counts[name] for name in guessed)):
                name = next((name for name in guessed if not counts[name].admits(case[name])), guessed[0])
                raise SymdiceError(
                    f"the claim holds at the positive integers, but not at {place(case)}. Say what {name} is: "
                    f"{name}=Range(1, oo) for those integers, or {name}=Interval(-oo, oo) for all real numbers"
                )
        if repr(case) not in self._inner:
            reason += remark(failure, self.domain, self.formulas, self._holds)
        where = case | (inner.counterexample or {})
        return Verdict("refuted", reason, inner.claim, inner.truth, where, str(self.domain))

    def _between_constants(self) -> Verdict:
        """A proof that shows its sides, since sympy may have made them constants before `verify` saw them."""
        claim, truth = map(shown, self.claim[:2])
        if self.claim.relation != "==":
            return self._made(
                "proved", f"the sides were compared exactly: {claim} {_SIGNS[self.claim.relation]} {truth}"
            )
        sides = f"both are {claim}" if claim == truth else f"they are {claim} and {truth}"
        return self._made("proved", f"the two are exactly equal: {sides}")

    def _without_letters(self) -> Verdict:
        if any(self.functions):
            return _verdict(self._at({}), None, {})
        found = self.test({})
        if found.result == "fails":
            return self._difference({})
        if found.result == "undefined":
            raise SymdiceError(
                "a side of the claim has no value: it divides by 0, or has a sum that diverges or runs backwards"
            )
        if self.claim.claim is sympy.true:
            return self._made("checked", "sympy found it true as it was written, and verify did not see its sides")
        if self.quantities is None:
            return self._between_constants()
        claim, truth = self.quantities
        if found.how:
            printed, other = (claim, truth) if claim.printed else (truth, claim)
            return self._made(
                "checked", f"{str(printed.given).strip()} is {shown(other.given)} {found.how} to the printed digits"
            )
        if min(claim.digits, truth.digits) < math.inf and found.digits < math.inf:
            return self._made("checked", f"the two agree to {found.digits} digits, which is as far as they are known")
        if found.result == "holds" and found.digits == math.inf:
            return self._between_constants()
        if proof := prove.attempt(claim.formula, truth.formula, self.claim.relation, self.domain).proof:
            return replace(self._between_constants(), proof=proof)
        if found.result == "unknown":
            raise Unevaluable("the sides are too close to tell apart, and it is not known whether they are equal")
        return self._made("checked", f"they agree to {found.digits} digits")


def _leaves_out(provisos: Iterable[Basic], trial: Trial) -> bool:
    """Whether a condition for convergence fails at a case that was asked for, and not known to diverge.

    A letter about which nothing was said is taken to range over the interval of convergence.
    """
    spans = trial.domain.spans.values()
    asked = {span.name for span in spans if span.low or span.high or span.listed}
    asked |= {x.name for condition in trial.domain.conditions for x in condition.free_symbols}
    cases = [*(case for case, _ in trial.passed), *trial.skipped["unknown"]]
    real = {span.name for span in spans if not span.whole}
    binding = (proviso for proviso in provisos if asked & real & {x.name for x in proviso.free_symbols})
    return not all(satisfies(proviso, case) for proviso in binding for case in cases)


def _look_alike(*values: object) -> bool:
    decimals = (shown(value).rpartition("≈")[2].strip() for value in values)
    return len({text.rstrip("0").rstrip(".") if "." in text else text for text in decimals}) == 1


def _unequal_chance(claim: Die, truth: Die) -> str:
    with suppress(SymdiceError, TypeError), limits(seconds=1):
        for outcome in {**claim.probabilities(), **truth.probabilities()}:
            if (ours := claim.pmf(outcome)) != (theirs := truth.pmf(outcome)):
                return f"; the chance of {outcome!r} is {shown(ours)} against {shown(theirs)}"
    return ""


def _are_equal(claim: object, truth: object) -> bool:
    if isinstance(claim, Die) != isinstance(truth, Die):
        raise TypeError("only one side is a die: ask it for a number, such as .mean() or P(event)")
    for side, other in ((claim, truth), (truth, claim)):
        if side is not None and is_number(exact(other)):
            require_known(side)
        if isinstance(side, (list, Mapping)) and is_number(exact(other)):
            raise TypeError(f"{brief(side)} cannot be compared with the single value {brief(other)}")
        if isinstance(side, str) and isinstance(other, (list, tuple, Mapping, Basic)):
            raise TypeError(f"the text {side!r} cannot be compared with {brief(other)}; give both in the same form")
    return bool(claim == truth)


def _single_items(items: list[tuple[str, Claim]]) -> Iterator[tuple[str, Claim]]:
    """The claims that nested lists and dicts come down to."""
    for label, item in items:
        if (inner := item.items()) is None:
            yield label, item
        else:
            yield from ((f"{label}, {within}", part) for within, part in _single_items(inner))


def _by_items(claim: Claim, items: list[tuple[str, Claim]], domain: Domain, ranged: Iterable[str]) -> Verdict:
    """Each item is judged wherever it has a value. The whole is proved where all of them are."""
    verdicts, common = [], domain
    singles = list(_single_items(items))
    seconds = current_limits().seconds / max(1, sum(bool(symbols_of(item[:2])) for _, item in singles) / _ITEMS)
    for label, item in singles:
        own = domain if any(map(is_function, leaves(item[:2]))) or symbols_of(item[:2]) else Domain({})
        with limits(seconds=seconds):
            inquiry = _Inquiry(item, own, ranged)
            verdicts.append((label, inquiry.verdict()))
        common = common.meeting(inquiry.scope)
        if not verdicts[-1][1]:
            break
    label, worst = max(verdicts, key=lambda pair: _STATUSES.index(pair[1].status), default=("", None))
    if worst is None or worst.status == "proved":
        scope = f"for {common}, " if domain.spans else ""
        if any(span.is_empty for span in common.spans.values()):
            scope, common = f"for {domain}, wherever an item has a value, ", domain
        return Verdict("proved", f"{scope}the two are equal, item by item", *claim[:2], domain=str(common))
    lead = f"all {len(verdicts)} items hold; " * (worst.status == "checked" and len(verdicts) > 1)
    return replace(worst, reason=f"{lead}{label}, {worst.reason}", claim=claim.claim, truth=claim.truth)


def _domain(claim: Claim, where: object, ranges: Mapping[str, object]) -> Domain:
    sides = list(leaves(claim[:2]))
    names = {
        name for side in sides if callable(side) and is_function(side) for name in PythonSide(side, ranges).parameters
    }
    formulas = [side for side in sides if isinstance(side, sympy.Basic)]
    return domain_of(formulas, symbols_of(sides), names, where, ranges)


def _verdict(claim: Claim, where: object, ranges: Mapping[str, object]) -> Verdict:
    domain = _domain(claim, where, ranges)
    if (items := claim.items()) is not None:
        return _by_items(claim, items, domain, ranges)
    return _Inquiry(claim, domain, ranges).verdict()


def _on_sequences(claim: Claim, sequences: list[Sequence], where: object, ranges: Mapping[str, object]) -> Verdict:
    """The verdict on a claim with conjectures or recurrences in it."""
    latest_first = sorted(sequences, key=lambda sequence: -sequence.first)
    ranges = {**{each.name: sympy.Range(each.first, sympy.oo) for each in latest_first}, **ranges}
    stated = claim._replace(claim=with_sequences(claim.claim), truth=with_sequences(claim.truth))
    has_formulas = all(sequence.formula is not None for sequence in sequences)
    with limits(seconds=current_limits().seconds * (1 if has_formulas else 1 / _PYTHON_SLOWNESS)):
        verdict = _verdict(stated, where, ranges)
    if verdict.status == "refuted":
        return verdict
    verdict = replace(verdict, claim=claim.claim, truth=claim.truth)
    for side, other in (claim[:2], claim[1::-1]) if verdict.status == "checked" else ():
        sequence, formula = Sequence.of(side), getattr(Sequence.of(other), "formula", other)
        is_exact = is_number(formula) and not expression(formula).has(sympy.Float)
        if sequence and is_exact and (proof := sequence.induction(expression(formula), _domain(stated, where, ranges))):
            reason = (
                f"for {verdict.domain}, by the recurrence and {counted(sequence.start - sequence.first, 'first term')}"
            )
            return replace(verdict, status="proved", reason=reason, proof=proof)
    return verdict


@backstop()
def verify(
    claim: object, truth: object = ALONE, /, *, where: object = None, asymptotic: object = None, **ranges: object
) -> Verdict:
    """The verdict on a claim whose text has been read. `symdice.verify` documents the arguments."""
    given = Claim.of(claim, truth)
    sequences = list(filter(None, map(Sequence.of, leaves(given[:2]))))
    for side in leaves(given[:2]):
        if Sequence.of(side) is None:
            require_known(side)
    if asymptotic is not None:
        first, second = (getattr(Sequence.of(side), "formula", side) for side in given[:2])
        return equivalence(given._replace(claim=first, truth=second), asymptotic, where, ranges)
    return _on_sequences(given, sequences, where, ranges) if sequences else _verdict(given, where, ranges)
