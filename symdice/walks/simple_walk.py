"""Far chances of the duration of a simple walk, whose step is one unit up, one down or none.

Between two barriers the transition matrix has sines as eigenvectors, so the chance of each duration is a sum of powers
of its eigenvalues (Feller, volume 1, XIV.5). With one barrier, `first_passage` uses reflection.
"""

from collections.abc import Callable, Hashable
from random import Random
from typing import NamedTuple, cast

from symdice.algebra import balls
from symdice.algebra.field import Scalar, quotient
from symdice.algebra.lattice import INTEGERS, Lattice, Relation
from symdice.algebra.scalars import Rational
from symdice.budget import require
from symdice.costs import CALL, capped, multiplication
from symdice.engine import Change, GeneratingFunction, Law, Rolling, UnreducedProbability, WeightTable, once, outcomes
from symdice.walks.barriers import WalkSpec

Operand = outcomes.Operand

_FEW_POSITIONS = 40  # with no more, the generating function is as quick


class SingleSteps(NamedTuple):
    """The step of a simple walk: its length, and the chances that it goes up and that it goes down."""

    unit: int
    up: Operand
    down: Operand


def single_steps(step: Law) -> SingleSteps | None:
    """Return the step as that of a simple walk, or None unless it is one that goes both ways."""
    if step.has_symbolic_size or not step.finite:
        return None
    weight_table, (least, most) = step.weight_table(), step.bounds()
    if not -least == most > 0 or set(weight_table.weights) - {least, 0, most}:
        return None
    return SingleSteps(
        cast(int, most), *(quotient(weight_table.weights[face], weight_table.total) for face in (most, least))
    )


def narrowed(compute: Callable[[int], Operand], bits: int) -> Operand:
    """Return a ball with so many significant bits, from a computation whose terms may cancel.

    `compute` is given the number of bits to aim at in each term, which grows until its result is narrow enough.
    """

    def attempt() -> Operand:
        found = compute(balls.current_bits() // 2)
        if balls.accuracy(found) + balls.magnitude(found) < bits:
            raise balls.Imprecise(found)
        return found

    return balls.refined(attempt, 2 * bits + 64, 20 * balls.TIE_BITS)


def with_far_chances(exact: Law, spec: WalkSpec, sides: tuple[bool, bool]) -> Law:
    """Return the duration `exact` of a walk between two barriers, with quicker digits if it is a wide simple walk.

    `sides` says whether the duration counts the endings at the low barrier, and those at the high one.
    """
    steps = None if exact.symbolic else single_steps(spec.step)
    if steps is None or spec.high - spec.low <= _FEW_POSITIONS * steps.unit:
        return exact
    below, above = (-(-gap // steps.unit) for gap in (spec.start - spec.low, spec.distance))
    exits = [(below, steps.down, steps.up), (above, steps.up, steps.down)]
    return _SimpleExitTime(exact, below + above, tuple(way for way, is_wanted in zip(exits, sides) if is_wanted))


class _SimpleExitTime(Law):
    """The law `exact`, with an `enclosure` from the eigenvalues of a simple walk between barriers `width` units apart.

    Each of the `exits` that count is a barrier's distance, and the chances of a step towards it and away from it.
    """

    def __init__(self, exact: Law, width: int, exits: tuple[tuple[int, Operand, Operand], ...]) -> None:
        self.exact, self.width, self.exits = exact, width, exits
        self._stands_on([exact])

    def details(self) -> Hashable:
        return ()

    def rebuilt(self, change: Change) -> Law:
        return change.law(self.exact)

    def describe(self) -> str:
        return self.exact.describe()

    def lattice(self) -> Lattice:
        return INTEGERS

    def function(self) -> GeneratingFunction:
        return self.exact.function()

    def weigh(self, relation: Relation, x: Rational) -> UnreducedProbability:
        return self.exact.weigh(relation, x)

    def window(self, low: Operand, high: Operand) -> WeightTable:
        return self.exact.window(low, high)

    @once
    def cumulants(self, order: int) -> list[Scalar]:
        return self.exact.cumulants(order)

    def bounds(self) -> tuple[Operand, Operand]:
        return min(distance for distance, _, _ in self.exits), float("inf")

    def rolling(self, count: int, rng: Random) -> Rolling:
        return self.exact.rolling(count, rng)

    def roll_seconds(self, count: float) -> float:
        return self.exact.roll_seconds(count)

    @once
    def _modes(self, bits: int) -> list[tuple[Operand, Operand]]:
        """Return pairs (amplitude, root) of balls, such that the chance of t + 1 steps is the sum of amplitude·rootᵗ.

        They have the current precision, for which `bits` stands in the cache.
        """
        _, up, down = self.exits[0]
        mean, modes = balls.function("sqrt", up * down), []
        scales = [(far, towards * (towards / mean) ** (far - 1)) for far, towards, _ in self.exits]
        for j in range(1, self.width):
            turn = balls.quotient(j, self.width)
            waves = sum(scale * balls.function("sin_pi", turn * far) for far, scale in scales)
            root = 2 * mean * balls.function("cos_pi", turn) + (1 - up - down)
            modes.append((waves * balls.function("sin_pi", turn), root))
        reaching = sum(amplitude / (1 - root) for amplitude, root in modes)
        return [(amplitude / reaching, root) for amplitude, root in modes]

    def enclosure(self, relation: Relation, x: Rational, bits: int, *, opposite: bool) -> int | balls.Ball:
        """Return a ball for the chance of a far number of steps, as a sum of powers of the eigenvalues."""
        t = INTEGERS.index(relation, x)
        if t is None or t < self.bounds()[0]:
            return int(opposite)
        if relation == "==" and all((t - far) % 2 and up + down == 1 for far, up, down in self.exits):
            return 0

        def compute(aim: int) -> Operand:
            each = 20 * CALL + (t.bit_length() + 20) * 8 * multiplication(2 * aim)
            require("these digits", capped(self.width) * each, capped(self.width) * (400 + aim))
            modes = self._modes(aim)
            if relation == "==":
                return sum(amplitude * root ** (t - 1) for amplitude, root in modes)
            tail = sum(amplitude * root**t / (1 - root) for amplitude, root in modes)
            return tail if opposite else 1 - tail

        return cast(balls.Ball, narrowed(compute, bits))
