"""Hitting probabilities: the chance that a walk ever stands exactly on a target.

A walk that only climbs is a renewal process. One that moves by single steps cannot pass the target without standing on
it, so the target may as well be a barrier. Any other is watched only as it crosses the target, which makes a finite
chain. The limit for far targets comes from the renewal theorem (Feller, volume 2, chapter XI).
"""

import math
from functools import partial
from typing import TYPE_CHECKING

from symdice.algebra.field import ONE, ZERO, Scalar
from symdice.algebra.lattice import Lattice
from symdice.algebra.scalars import Answer, exact, is_sympy
from symdice.boundary import answer, number, scalar, sign
from symdice.chains.chain import NEVER, Chain
from symdice.die import Die
from symdice.engine import die_of, law_of
from symdice.errors import NoClosedForm, SymdiceError
from symdice.lazy import on_first_use
from symdice.typing import Face
from symdice.walks.barriers import Position, WalkSpec, checked_position, checked_spec
from symdice.walks.kinds import Absorbed, OneBarrier, WalkKind, classified
from symdice.walks.wiener_hopf import Ladder, coefficient, series_quotient

if TYPE_CHECKING:
    from symdice.walks import formulas
else:
    formulas = on_first_use("symdice.walks.formulas")

_GONE = "gone"  # the state of a walk that will not cross the target again; a chain keeps NEVER for itself


def hitting_chance(walk: WalkKind, total: object) -> Answer:
    """Return the chance that the walk ever stands on this total, or for ±∞ the limit of that chance."""
    step, start, low, high = spec = walk.spec
    least, most = step.bounds()
    if not isinstance(total, Die) and total in (math.inf, -math.inf):
        return _renewal_limit(walk if total == math.inf else classified(spec.mirrored()))
    if is_sympy(least) or is_sympy(most):
        raise NoClosedForm(f"the chance that {spec} hits a total")
    target = checked_position(total, "the total")
    if least < 0 and most <= 0:
        return hitting_chance(classified(spec.mirrored()), -target)
    if isinstance(walk, Absorbed) or least == most == 0:
        return walk.answer(scalar(Die([start]).pmf(target)))
    if target in (low, high):
        chance = walk.final().pmf(target)
    elif least >= 0 and not is_sympy(low):
        chance = answer(_by_renewals(walk, target))
    elif spec.has_symbolic_positions or is_sympy(target):
        chance = _symbolic_by_single_steps(spec, target)
    elif target != start and (most if target > start else -least) == 1:
        chance = answer(ZERO) if spec.absorbs(target) else _as_barrier(spec, target, upwards=target > start)
    else:
        chance = answer(_by_crossings(spec, target))
    return _presented(spec, chance, target)


def _presented(spec: WalkSpec, chance: Answer, target: Position) -> Answer:
    """Return the chance in its shortest form: a number as one root, and a formula without impossible cases."""
    if not (is_sympy(target) or spec.has_symbolic_positions or spec.step.symbols()):
        return answer(formulas.as_one_root(scalar(chance))) if is_sympy(chance) else chance
    chances = die_of(spec.step).probabilities().values() if spec.step.finite else ()
    return formulas.presented(chance, (target, *spec[1:]), map(scalar, chances))


def _renewal_limit(walk: WalkKind) -> Answer:
    """Return the limit of the chance to hit a total, as the total goes to +∞.

    A walk that escapes upwards makes 1/drift visits to each far total on average, and exactly one of them is the last.
    So the limit is the chance never to return, over the drift.
    """
    step, start, low, high = spec = walk.spec
    (least, most), [drift] = step.bounds(), step.cumulants(1)
    if isinstance(walk, Absorbed) or high is not None or (not is_sympy(most) and most <= 0):
        return walk.answer(ZERO)
    if is_sympy(least) or (step.has_symbolic_size and (least < 0 or die_of(step).pmf(least + 1) == 0)):
        raise NoClosedForm(f"the chance that {spec} hits a far total")
    if not step.symbols() and (sign(drift) < 0 or (not drift and low is not None)):
        return walk.answer(ZERO)
    if not step.has_symbolic_size and (unit := Ladder(step).unit) != 1:
        raise SymdiceError(f"every step is a multiple of {unit}, so the chance has no limit")
    if not drift:
        return walk.answer(ONE * int(low is None))
    if least >= 0:
        limit = (1 - step.probability("==", 0).chance) / drift
        if low is not None and is_sympy(gap := exact(start - low)):
            return formulas.if_positive(gap, limit, 0)
        return walk.answer(limit)
    limit = _chance_of_no_return(spec) / drift * scalar(walk.never_ends())
    if not step.symbols():
        return _presented(spec, answer(limit), 0)
    without_rise = formulas.if_positive(-number(drift), 0, int(low is None))
    return _presented(spec, formulas.if_positive(number(drift), limit, without_rise), 0)


def _chance_of_no_return(spec: WalkSpec) -> Scalar:
    """Return the chance that the walk, without its barriers and drifting up, never comes back to where it is."""
    step = spec.step
    if step.bounds()[1] == 1:  # it hits every higher total, so the renewal limit is 1
        return step.cumulants(1)[0]
    if not step.finite:
        raise NoClosedForm("the chance that this walk hits a far total", "cut its step with .clip")
    firsts = die_of(step).probabilities().items()
    return 1 - sum((scalar(chance) * _by_crossings(checked_spec(step, face), 0) for face, chance in firsts), ZERO)


def _by_renewals(walk: WalkKind, target: Position) -> Scalar:
    """Return the hitting chance of a walk that never falls: its mean visits there, over the mean length of one stay.

    For a step with the generating function G, that is a coefficient of (1 − G(0))/(1 − G).
    """
    step, start, _, high = walk.spec
    function = step.function().on(Lattice(0, 1))
    numerator, denominator = function.numerator.left_shift(function.shift), function.up
    hits = series_quotient(denominator * (1 - numerator[0]), denominator - numerator)
    gap = exact(target - start)
    chance = hits[gap] if isinstance(gap, int) else scalar(formulas.if_positive(gap + 1, coefficient(hits, gap), 0))
    if high is None or (isinstance(room := exact(high - target), int) and room > 0):
        return chance
    as_ending = scalar(walk.final().pmf(target))
    return as_ending if isinstance(room, int) else scalar(formulas.if_positive(room, chance, as_ending))


def _as_barrier(spec: WalkSpec, target: Position, *, upwards: bool) -> Answer:
    """Return the hitting chance of a target above the start, or below it, which the walk nears by single steps."""
    low, high = (spec.low, target) if upwards else (target, spec.high)
    walk = classified(checked_spec(spec.step, spec.start, low, high))
    return answer(walk.passage.chance_to_end()) if isinstance(walk, OneBarrier) else walk.final().pmf(target)


def _symbolic_by_single_steps(spec: WalkSpec, target: Position) -> Answer:
    """Return the hitting chance of a simple walk, with a case for each order of its start, target and barriers."""
    if spec.step.bounds() != (-1, 1):
        raise NoClosedForm(f"the chance that {spec} hits a total")
    at_start = Die([spec.start]).pmf(target)
    if any(isinstance(gap, int) and gap < 0 for gap in spec.gaps(target)):
        return at_start
    above, below = (_as_barrier(spec, target, upwards=upwards) for upwards in (True, False))
    chance = formulas.if_positive(target - spec.start, above, below)
    for gap in spec.gaps(target):
        chance = formulas.if_positive(gap + 1, chance, 0)
    for gap in spec.gaps(spec.start):
        chance = formulas.if_positive(gap, chance, at_start)
    return chance


def _by_crossings(spec: WalkSpec, target: int) -> Scalar:
    """Return the hitting chance of any walk whose positions are numbers, from the chain of its crossings."""
    crossings = Chain(spec.start, partial(_next_crossing, spec, target))
    return law_of(crossings.final()).probability("==", target).chance


def _next_crossing(spec: WalkSpec, target: int, position: Face) -> Die | None:
    """Return the die of where the walk next stands on or across the target, or ends. At an ending it is None."""
    step, _, low, high = spec
    if position is _GONE or position == target or spec.absorbs(position):
        return None
    least, most = step.bounds()
    if position < target:
        side, barrier, leap = 1, high, most
        high = target if high is None else min(target, high)
    else:
        side, barrier, leap = -1, low, -least
        low = target if low is None else max(target, low)
    landing = classified(checked_spec(step, position, low, high)).final()
    if law_of(landing).finite:
        return landing.map(lambda landed: _GONE if landed is NEVER else landed)
    room = min(leap, math.inf if barrier is None else side * (barrier - target))
    if room == math.inf:
        raise SymdiceError(
            f"this walk can leap past {target} by any amount, and come back; cut its step with .clip, or give it "
            "a wall on that side"
        )
    chances: dict[Face, Answer] = {y: landing.pmf(y) for y in range(target, target + side * max(int(room), 1), side)}
    return Die({**chances, _GONE: 1 - sum(chances.values())})
