"""The ready-made questions about a pool, each as a rule for the evaluator."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from symdice.algebra.scalars import common_step, is_rational, plain
from symdice.arguments import integer_argument
from symdice.engine import Law, Test, finite_law, outcomes
from symdice.errors import SymdiceError
from symdice.pools.automata import Automaton
from symdice.pools.evaluator import Rule, Settled, digit_width, digits_of, evaluate

Operand = outcomes.Operand
Position = int | slice

_GAPPY = 30  # a span this many times the number of faces is too sparse to pack


def positions_of(given: Sequence[object]) -> list[Position]:
    """Positions, slices and lists of them, in one list."""
    found: list[Position] = []
    for position in given:
        if isinstance(position, (range, list, tuple)):
            found += positions_of(position)
        elif isinstance(position, slice):
            ends = (
                None if end is None else integer_argument(end, "a position", None)
                for end in (position.start, position.stop, position.step)
            )
            found.append(slice(*ends))
        else:
            found.append(integer_argument(position, "a position", None))
    return found


def places(positions: Sequence[Position], size: int) -> list[range]:
    """The positions as ascending ranges of places from 0, with neighbours in one range."""
    spans = []
    for position in positions:
        if isinstance(position, int) and not -size <= position < size:
            known = f"0 to {size - 1}, or -1 to -{size} from the top" if size else "none"
            raise SymdiceError(f"position {position} is out of range: the positions of {size} dice are {known}")
        span = range(size)[position] if isinstance(position, slice) else range(position % size, position % size + 1)
        spans.append(span if span.step > 0 else span[::-1])
    found: list[range] = []
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        joins = found and found[-1].stop == span.start and found[-1].step == span.step == 1
        found.append(range(found.pop().start, span.stop) if joins else span)
    return found


def multiples(spans: Sequence[range], size: int) -> list[int]:
    """How often each place is counted."""
    return [sum(place in span for span in spans) for place in range(size)]


def weighted_sum(automaton: Automaton, times: Sequence[int], *, exactly: bool) -> Law:
    """Σ times[i] · (the face that is read i-th). There are `exactly` as many dice as `times`, or at most."""
    if not any(times):
        return finite_law({0: automaton.total()})
    counted = list(accumulate(times, initial=0))
    # Past this many dice every further one counts alike, so they need not be told apart.
    steady = max((place + 1 for place, count in enumerate(times) if count != times[-1]), default=0)

    @cache
    def placing(placed: int, count: int) -> tuple[Operand, int]:
        """The next state, and how often the face is counted."""
        following = placed + count if placed + count < steady else steady if times[-1] else Settled(steady)
        return following, counted[min(placed + count, len(times))] - counted[placed]

    faces = automaton.faces
    if counted[-1] > 1 and all(map(is_rational, faces)) and automaton.reading.rational:
        origin: Operand = faces[0] if exactly else 0
        unit = common_step([face - origin for face in faces]) * (1 if faces[-1] >= origin else -1) or 1
        levels = {face: int((face - origin) // unit) for face in faces}
        if min(levels.values()) >= 0 and max(levels.values()) <= _GAPPY * len(faces):
            most = counted[-1] * max(levels.values())

            def scoring(placed: int, face: Operand, count: int) -> tuple[Operand, int]:
                following, gained = placing(placed, count)
                return following, levels[face] * gained

            rule = Rule(0, scoring, most)
            totals = digits_of(sum(evaluate(automaton, rule).values()), digit_width(automaton))
            return finite_law(
                {plain(origin * counted[-1] + unit * points): weight for points, weight in totals.items()}
            )

    def carrying(state: tuple[int, Operand], face: Operand, count: int) -> Operand:
        placed, total = state
        following, gained = placing(placed, count)
        if gained and type(face) is type(total) is int:
            total += face * gained
        elif gained:
            term = face if gained == 1 else outcomes.times(face, gained)
            total = term if total is None else outcomes.plus(total, term)
        return Settled((steady, total)) if isinstance(following, Settled) else (following, total)

    finals = evaluate(automaton, Rule((0, None), carrying))
    zero = (
        outcomes.times(faces[0], 0) if faces and isinstance(faces[0], tuple) and not outcomes.has_text(faces[0]) else 0
    )
    return finite_law(outcomes.merged([zero if total is None else total for _, total in finals], finals.values()))


def counting(passes: Test) -> Rule:
    return Rule(0, lambda total, face, count: total + count if count and passes(face) else total)


LARGEST_SET = Rule(0, lambda most, face, count: max(most, count))
SHAPE = Rule((), lambda sizes, face, count: tuple(sorted((*sizes, count), reverse=True)) if count else sizes)

# These ask only whether a count is 0, and the first item of their state is the answer.
DISTINCT = Rule((0,), lambda seen, face, present: (seen[0] + bool(present),))


def _straight_step(state: tuple[int, int, Operand], face: int, present: int) -> tuple[int, int, Operand]:
    """The state is the longest straight so far, the current one, and the face that would continue it."""
    best, run, wanted = state
    if not present:
        return best, 0, None
    run = run + 1 if face == wanted else 1
    return max(best, run), run, face + 1


STRAIGHT = Rule((0, 0, None), _straight_step)


def _pairing_step(state: tuple[int, int, int, int], face: Operand, ours: int, theirs: int) -> tuple[int, int, int, int]:
    wins, ties, losses, lead = state  # lead: our dice so far less theirs
    won, lost = min(max(lead, 0), theirs), min(max(-lead, 0), ours)
    return wins + won, ties + min(ours - lost, theirs - won), losses + lost, lead + ours - theirs


PAIRING = Rule((0, 0, 0, 0), _pairing_step)
