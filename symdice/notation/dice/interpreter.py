"""From a program to its die."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from symdice import symbolic
from symdice.algebra.scalars import is_sympy
from symdice.budget import check_deadline, require, require_entries
from symdice.costs import CALL
from symdice.die import Die, P, d, joint
from symdice.engine import law_of, outcomes
from symdice.errors import SymdiceError, TooLarge
from symdice.notation.dice import modifiers, operators
from symdice.notation.dice.operators import SIGNS, constant
from symdice.notation.dice.per_die import event, is_single
from symdice.notation.dice.programs import (
    MARKS,
    Arithmetic,
    Brackets,
    Call,
    Comparison,
    Dice,
    Group,
    Letter,
    Listed,
    Negated,
    Number,
    Pooled,
    Program,
    Range,
    Sided,
    Step,
    Test,
)
from symdice.notation.text import NotationError, NotationText

Operand = outcomes.Operand

_CASE_ENTRIES = 20  # a die that is built for one case of a roll costs at least so many entries of a table


class Roller:
    """The interpreter. It remembers each program's die, since the tools' programs share most of their parts."""

    def __init__(self, text: NotationText) -> None:
        self.text = text
        self._dice: dict[Program, Die] = {}

    @contextmanager
    def blaming(self, at: int) -> Iterator[None]:
        """Give bad input inside the block a caret at this index, unless it has one already."""
        try:
            yield
        except (NotationError, TooLarge):
            raise
        except (SymdiceError, TypeError) as error:
            raise self.text.error(at, str(error)) from None

    def die(self, program: Program) -> Die:
        if (die := self._dice.get(program)) is None:
            check_deadline()
            with self.blaming(program.at):
                die = self._dice[program] = self._rolled(program)
        return die

    def _rolled(self, program: Program) -> Die:
        match program:
            case Number(_, value):
                return Die([value])
            case Letter(_, name):
                from sympy import Symbol

                return Die([Symbol(name)])
            case Brackets(_, inner):
                return self.die(inner)
            case Negated(_, inner):
                return -self.die(inner)
            case Arithmetic():
                return self._arithmetic(program)
            case Comparison(_, left, sign, right):
                return SIGNS[sign](self.die(left), self.die(right))
            case Range():
                return self._range(program)
            case Call(_, name, arguments):
                return operators.call(name, list(map(self.die, arguments)))
            case Listed(_, runs):
                return _listed(runs)
            case Dice():
                return self._with_steps(program.steps, lambda steps: self._many(program, steps))
            case Group(_, members, steps):
                lots = [(self.die(member), 1) for member in members]
                base = lots[0][0] if lots else Die([0])
                return self._with_steps(steps, lambda steps: modifiers.modified(lots, steps, base))
            case Pooled():
                return self._pooled(program)
        raise AssertionError(program)

    def _arithmetic(self, program: Arithmetic) -> Die:
        result, operands = self.die(program.first), [self.die(link.operand) for link in program.links]
        multiplies = [link.sign == "*" and _is_plain_roll(die) for link, die in zip(program.links, operands)]
        remaining = sum(multiplies)
        for link, operand, is_factor in zip(program.links, operands, multiplies):
            if is_factor and remaining > 3 and _is_plain_roll(result):
                # The table only grows, so the remaining steps cost at least as much as this one.
                require("this product", len(result.counts()) * remaining * len(operand.counts()) * 2 * CALL)
            remaining -= is_factor
            check_deadline()
            with self.blaming(link.at):
                result = SIGNS[link.sign](result, operand)
        return result

    def _range(self, program: Range) -> Die:
        low, inner, high = map(self.die, (program.low, program.inner.operand, program.high.operand))
        chance: Operand = P(SIGNS[program.high.sign](inner, high))
        chance -= P(~SIGNS[program.inner.sign](low, inner))
        if is_sympy(constant(high) - constant(low)):  # the range may be empty
            chance = symbolic.extreme([chance, 0], greatest=True)
        elif constant(low) > constant(high) or (not is_sympy(chance) and chance < 0):
            chance = 0
        return Die({False: 1 - chance, True: chance})

    def _with_steps(self, steps: Sequence[Step], roll: Callable[[Sequence[Step]], Die]) -> Die:
        """The die of `roll(steps)` with plain numbers in the steps. One that is a roll is made once, and mixed over."""
        values = (value for step in steps for value in (step.times, *(test.value for test in step.tests)))
        if not (rolls := [self.die(value) for value in values if isinstance(value, Program)]):
            return roll(steps)
        if any(law_of(die).symbolic for die in rolls):
            raise SymdiceError("a modifier takes a number; to test the total, put a space before the sign")

        def given(results: Sequence[Operand]) -> Die:
            left = iter(results)

            def known(value: Operand) -> Operand:
                return next(left) if isinstance(value, Program) else value

            return roll(
                [
                    step._replace(times=known(step.times), tests=tuple(Test(r, known(v)) for r, v in step.tests))
                    for step in steps
                ]
            )

        require_entries("these rolls in modifiers", len(joint(*rolls).counts()) * _CASE_ENTRIES)
        return joint(*rolls).map(given)

    def _with_die(self, dice: Dice, roll: Callable[[Die], Die]) -> Die:
        """The die of `roll(die)` for the term's single die. A random number of faces is rolled once for all."""
        if not isinstance(dice.die, Sided):
            return roll(self.die(dice.die))
        if (faces := self.constant(dice.die.faces)) is not None:
            return roll(d(faces))
        require_entries("this random number of faces", len(self.die(dice.die.faces).counts()) * _CASE_ENTRIES)
        return self.die(dice.die.faces).map(lambda faces: roll(d(faces)))

    def _many(self, dice: Dice, steps: Sequence[Step]) -> Die:
        count = self.die(dice.count)
        if constant(count) == 0 and isinstance(dice.die, Sided) and self.constant(dice.die.faces) == 0:
            return count  # 0d0 makes a number into a roll, for a group

        def rolled(die: Die) -> Die:
            if (fixed := constant(count)) is not None:
                return modifiers.modified([(die, fixed)], steps, die)
            if all(map(is_single, steps)):
                return count @ modifiers.modified([(die, 1)], steps, die)
            require_entries("this random number of dice", len(count.counts()) * _CASE_ENTRIES)
            return count.map(lambda n: modifiers.modified([(die, n)], steps, die))

        return self._with_die(dice, rolled)

    def _pooled(self, program: Pooled) -> Die:
        def rolled(steps: Sequence[Step], left: Sequence[Dice], known: list[modifiers.RolledTerm]) -> Die:
            if not left:
                return modifiers.pooled(known, steps)
            dice, *rest = left

            def given(own: Sequence[Step], die: Die) -> Die:
                return self.die(dice.count).map(
                    lambda n: rolled(steps, rest, [*known, modifiers.RolledTerm(die, n, own)])
                )

            return self._with_steps(dice.steps, lambda own: self._with_die(dice, lambda die: given(own, die)))

        if len(program.members) > 50:
            raise TooLarge("a group of one member may have 50 kinds of dice")
        return self._with_steps(program.steps, lambda steps: rolled(steps, program.members, []))

    # What a translation must know to tell a modifier from an operator.

    def constant(self, program: Program) -> Operand:
        return constant(self.die(program))

    def is_integer_valued(self, program: Program) -> bool:
        return isinstance(program, (Comparison, Range)) or law_of(self.die(program)).is_integer_valued

    def passes_none(self, dice: Program, step: Step) -> bool:
        """Whether it is known that no face of the term's die passes the step's test."""
        assert isinstance(dice, Dice)
        plain = self.die(Dice(dice.at, Number(dice.at, Fraction(1)), dice.die))
        if law_of(plain).symbolic or step.is_ranked:
            return False
        return P(self._with_steps([step], lambda steps: event(plain, steps[0]))) == 0

    def is_idle(self, dice: Program, face: int | Program) -> bool:
        """Whether an explosion on this face could never happen."""
        return self.passes_none(dice, Step("explode", (Test("=", face),)))

    def counts_nothing(self, program: Program) -> bool:
        """Whether every die passes its last count, or none does, whatever is rolled."""
        if isinstance(program, Dice) and self.constant(program.count) is not None:
            earlier = (step for step in program.steps[:-1] if step.action in MARKS or not is_single(step))
            if not any(earlier):  # one die tells, also where their number is a letter
                program = Dice(program.at, Number(program.at, Fraction(1)), program.die, program.steps)
        die = self.die(program)
        return not law_of(die).symbolic and len(set(die.support())) == 1

    def is_foregone(self, comparison: Comparison) -> bool:
        """Whether the least and greatest differences of its sides show that the comparison is constant."""
        lead = self.die(comparison.left) - self.die(comparison.right)
        if law_of(lead).symbolic:
            return False
        least, most = lead.support()
        signs = {(end > 0) - (end < 0) for end in (least, most)} | ({0} if least <= 0 <= most else set())
        return len({P(SIGNS[comparison.sign](Die([sign]), Die([0]))) for sign in signs}) == 1


def _is_plain_roll(die: Die) -> bool:
    return law_of(die).finite and not law_of(die).symbolic and constant(die) is None


def _listed(runs: Sequence[tuple[Fraction, Fraction]]) -> Die:
    if len(runs) == 1 and runs[0][0] != runs[0][1]:
        return Die(range(int(runs[0][0]), int(runs[0][1]) + 1))
    require_entries("these faces", sum(high - low + 1 for low, high in runs))
    return Die(low + k for low, high in runs for k in range(int(high - low) + 1))
