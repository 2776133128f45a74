"""Every path of a function from one state to the next, found by running it again with other rolls.

The script lists the rolls of the current path. A run takes its rolls from there, and a roll past the end adds its first
outcome. After each run the last roll that has outcomes left moves on, as in an odometer.
"""

import builtins
from collections.abc import Hashable, Iterable, Mapping, Sequence
from operator import index as as_index
from typing import Any, NamedTuple, NoReturn

from symdice.algebra.field import Weight
from symdice.algebra.scalars import is_sympy
from symdice.arguments import brief
from symdice.boundary import scalar
from symdice.budget import check_deadline
from symdice.die import Die
from symdice.engine import law_of, refuse, symbolic_count, unconditional
from symdice.errors import SymdiceError
from symdice.pools import Pool
from symdice.programs.linear import Linear, Turn, Unlisted, refuse_use, usable
from symdice.programs.snapshots import Snapshots

LONGEST_PATH = 400  # rolls between two states


class Interruption(BaseException):
    """It ends a run early. The function may catch it, so the reason is kept in `Replay.interruption`."""


class Choice(NamedTuple):
    """A fork that chance does not settle: a "decision", the "entry" to a loop of symbolic length, or its "turn"."""

    kind: str
    options: Sequence[Any]
    site: int | None = None  # if the options themselves may stand in the script, and not their indices


class Answers(NamedTuple):
    """The die of the answers to some questions about a pool, or of the one answer, which may be unbounded."""

    die: Die
    is_alone: bool

    def roll(self) -> Any:
        return (self.die.roll(),) if self.is_alone else self.die.roll()


class _Outcomes(NamedTuple):
    values: Sequence[Any]
    weights: Sequence[Weight]
    total: Weight


class Step(NamedTuple):
    """One roll in the script, with the weight and the total of the path up to it."""

    value: Any
    site: int | None
    position: int
    outcomes: _Outcomes
    weight: Weight
    total: Weight


_START = Step(None, None, 0, _Outcomes([None], [1], 1), 1, 1)
_REJECTED, _NEW_STOP, _NOT_LINEAR = "rejected", "new stop", "not linear"


class Replay:
    """The rolls of the current path. A resumable function calls it `RUN`, and finds here all that it needs."""

    iter, next, locals, NameError = builtins.iter, builtins.next, builtins.locals, builtins.NameError
    set = builtins.set
    check_deadline = staticmethod(check_deadline)

    class Ended:
        """What an iterator gives after its last item."""

    def __init__(self, snapshots: Snapshots, stops: list[bool]) -> None:
        self.snapshots, self.stops = snapshots, stops
        self.script, self.position = [_START], 1  # the first step is no roll
        self.statement = 0
        self.interruption: Choice | str | None = None
        self.has_unlisted = self.has_observed = self.names_type = False
        self._known: dict[Hashable, Any] = {}  # the outcomes at each site, and the parts of each unbounded die
        self.turn: Turn | None = None

    # What dice, piles and the public functions call

    def roll(self, source: Any) -> Any:
        """Return one outcome of a die, a pool or a deal."""
        return (self._repeated() or self._rolled(source, None, None))[0]

    def pick(self, weights: Sequence[Weight]) -> int:
        """Return an index, each with a chance in proportion to its weight."""
        if self.position < len(self.script):
            return self._take(None, None).value  # type: ignore[no-any-return]
        indices = [index for index, weight in enumerate(weights) if weight]
        return self._take(_Outcomes(indices, [weights[i] for i in indices], sum(weights)), None).value  # type: ignore[no-any-return]

    def decide(self, options: Iterable[Any]) -> Any:
        return self.decided(None, 0, options)[0]

    def reject(self) -> NoReturn:
        self.interrupt(_REJECTED)

    def give_up_counters(self) -> NoReturn:
        self.interrupt(_NOT_LINEAR)

    def interrupt(self, reason: Choice | str) -> NoReturn:
        self.interruption = self.interruption or reason
        raise Interruption

    # What the rewritten function calls

    def recalled(self, key: tuple[Any, ...]) -> Sequence[Any] | None:
        """Return the outcome as a first item, if the die need not be made. `key` is the site and its variables."""
        script, position = self.script, self.position
        if position < len(script):
            if script[position].site != key[0]:
                return None
            self.position += 1
            return script[position]
        known = self._known.get(self.snapshots.constant_key(key))
        return known and self._take(known, key[0])

    def rolled(self, key: tuple[Any, ...], position: int, source: Any) -> Sequence[Any]:
        """Return the roll at a site, as a first item. `position` is that of the script before the source was made."""
        if not isinstance(source, (Die, Pool, Answers)):
            return [source.roll()]
        if step := self._repeated():
            return step
        constant = self.snapshots.constant_key(key) if position == self.position else None
        return self._rolled(source, constant, key[0])

    def decided(self, key: tuple[Any, ...] | None, position: int, options: Any) -> Sequence[Any]:
        if isinstance(options, (str, Die)) or not isinstance(options, Iterable):
            raise TypeError(f"decide takes a list of options, not {brief(options)}")
        if not (options := tuple(options)):
            raise SymdiceError("decide needs at least one option")
        if self.has_unlisted:
            refuse(
                SymdiceError("a decision cannot depend on the roll of an unbounded die; cut it with .clip(high=...)")
            )
        is_constant = key and position == self.position and self.snapshots.constant_key((*key, options))
        return [options[self._chosen(Choice("decision", options, key[0] if key and is_constant else None))]]

    def ends(self, *ends: Any) -> tuple[Any, Any]:
        """Return the first value and the end of a `range`. A symbolic one has a `Turn` for both."""
        first, end = (0, *ends)[-2:]
        if type(first) is type(end) is int:
            return first, end
        if not any(is_sympy(each) and each.free_symbols for each in ends):
            return as_index(first), as_index(end)
        length = symbolic_count(end - first, "the length of a loop", 0)
        self.turn = Turn(length) if self.turn is None else self.turn
        if self.turn.length != length:
            refuse(SymdiceError("only one loop may have a symbolic length"))
        self._chosen(Choice("entry", [None]))
        return self.turn, self.turn

    def is_last_turn(self) -> bool:
        return bool(self._chosen(Choice("turn", [False, True])))

    def plain(self, value: Any) -> Any:
        for part in value if type(value) in (tuple, list, set, frozenset) else [value]:
            if is_sympy(part) and part.free_symbols:
                refuse(
                    SymdiceError(
                        f"a test cannot tell what {brief(part)} is; a symbol may be a weight, or the length of a loop"
                    )
                )
        return value

    # Unbounded rolls

    def side_of(self, roll: Unlisted, threshold: Any) -> int:
        """Choose whether a roll is below, at or above a number, as −1, 0 or 1, and narrow its die to match."""
        if (key := ("side", law_of(roll.die), threshold)) not in self._known:
            self._known[key] = _split(roll.die, threshold)
        side = self._narrow(roll, *self._known[key]) - 1
        if not side:
            roll.value = threshold
        return side

    def settle(self, roll: Unlisted) -> None:
        """Choose the value of a roll whose die has become finite."""
        table = law_of(roll.die).weight_table()
        values = list(table.weights)
        roll.value = values[self._narrow(roll, list(table.weights.values()), [Die([value]) for value in values])]

    def _narrow(self, roll: Unlisted, weights: Sequence[Weight], parts: Sequence[Die]) -> int:
        """Choose one part of a roll's die. If it was compared with other rolls, Bayes's rule changes the weights."""
        if roll.comparison and self.position == len(self.script):
            constant, rolls, sign = roll.comparison
            rest = sum((other.die * multiple for other, multiple in rolls.items() if other is not roll), constant)
            weights = [w and w * _sides(part * rolls[roll] + rest, 0)[sign + 1] for w, part in zip(weights, parts)]
        roll.die = parts[index := self.pick(weights)]
        return index

    def sign_of_sum(self, constant: Any, rolls: Mapping[Unlisted, Any]) -> int:
        """Choose the sign of a sum of several rolls, each of which may stand in only one such sum."""
        negated = {roll: -multiple for roll, multiple in rolls.items()}
        for earlier_constant, earlier, sign in filter(None, (roll.comparison for roll in rolls)):
            if (earlier_constant, earlier) not in ((constant, rolls), (-constant, negated)):
                refuse_use()
            return sign if earlier == rolls else -sign
        difference = sum((usable(roll).die * multiple for roll, multiple in rolls.items()), constant)
        sign = self.pick(() if self.position < len(self.script) else _sides(difference, 0)) - 1
        for roll in rolls:
            roll.comparison = constant, rolls, sign
        return sign

    # The script

    def _repeated(self) -> Step | None:
        """Return the next step if the script has it, and its outcome can be used without listing the source again."""
        script, position = self.script, self.position
        if position < len(script) and script[position].site == -1:
            self.position += 1
            return script[position]
        return None

    def _rolled(self, source: Any, key: Hashable, site: int | None) -> Sequence[Any]:
        try:
            die = source.die if isinstance(source, Answers) else source if isinstance(source, Die) else _listed(source)
            law = law_of(die)
            table = law.weight_table() if law.has_table or not law.numeric else None
        except SymdiceError as error:
            refuse(error)
        is_alone = isinstance(source, Answers) and source.is_alone
        if table is None or table.symbolic_outcomes:
            if not law.numeric:
                refuse(SymdiceError(f"the faces of {law.describe()} have symbols, which no test can tell apart"))
            if self.names_type:
                refuse(SymdiceError("type(...) cannot stand beside an unbounded roll; write isinstance, or clip it"))
            self.pick([1])
            self.has_unlisted = True
            value = Linear(0, {Unlisted(die, self): 1})
            return [(value,) if is_alone else value]
        values = [(value,) for value in table.weights] if is_alone else list(table.weights)
        weights = list(table.weights.values())
        if not law.numeric and self.snapshots.constant_key(tuple(values)) is None:
            return [values[self.pick(weights)]]  # each run has objects of its own
        outcomes = _Outcomes(values, weights, table.total)
        if key:
            self._known[key] = outcomes
        return self._take(outcomes, site if key else -1)

    def _take(self, outcomes: Any, site: int | None) -> Step:
        """Return the next step of the script, which is the first of these outcomes if the script has ended."""
        if self.position == len(self.script):
            self._extend()
            last = self.script[-1]
            weight, total = last.weight * outcomes.weights[0], last.total * outcomes.total
            self.script.append(Step(outcomes.values[0], site, 0, outcomes, weight, total))
        self.position += 1
        return self.script[self.position - 1]

    def _chosen(self, choice: Choice) -> int:
        if self.position == len(self.script):
            self._extend()
            self.interrupt(choice)
        return self._take(None, None).position

    def _extend(self) -> None:
        """Raise unless the path may go on in this statement, which from now on is a stop."""
        if self.interruption:
            raise Interruption
        if not self.stops[self.statement]:
            self.stops[self.statement] = True
            self.interrupt(_NEW_STOP)
        if self.position > LONGEST_PATH:
            self.interrupt("too long")

    def follow(self, choice: Choice, index: int) -> None:
        """Add one option of a choice to the script, as a step that is certain and that the odometer never moves."""
        self.script.append(Step(choice.options[index], choice.site, index, _START.outcomes, 1, 1))

    def advance(self, fixed: int) -> bool:
        """Move the script on to the next path that keeps its first `fixed` steps, and return whether there is one."""
        script = self.script
        while len(script) > fixed:
            _, site, position, outcomes, _, total = script.pop()
            if (position := position + 1) < len(outcomes[0]):
                weight = script[-1][4] * outcomes[1][position]
                script.append(_step(Step, (outcomes[0][position], site, position, outcomes, weight, total)))
                return True
        return False

    def fraction_done(self, fixed: int) -> float:
        """Estimate how many of the paths lie before the current one, as a fraction of all."""
        done = 1.0
        for step in reversed(self.script[fixed:]):
            done = (step.position + done) / len(step.outcomes.values)
        return done


_step = tuple.__new__  # which takes a third of the time of `Step(...)`


def _sides(die: Die, threshold: Any) -> list[Weight]:
    """The chances of a roll below, at and above a number."""
    at, above = (scalar(unconditional(x) if is_sympy(x) else x) for x in (die.pmf(threshold), die.sf(threshold)))
    return [1 - at - above, at, above]


def _split(die: Die, threshold: Any) -> tuple[list[Weight], list[Die]]:
    """The chances of a roll below, at and above a number, and the die given each that is possible."""
    chances, lattice = _sides(die, threshold), law_of(die).lattice()
    step = lattice.unit if lattice and lattice.index("==", threshold) is not None else 0
    below = die.given(high=threshold - step) if chances[0] else die
    return chances, [below, Die([threshold]), die.given(low=threshold + step) if chances[2] else die]


def _listed(source: Any) -> Die:
    """The die of the ascending rolls of a pool, or of the hands of a deal."""
    return source.map(lambda roll: roll) if isinstance(source, Pool) else source.map(lambda *hands: hands)
