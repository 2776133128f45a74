"""The graph of a function: its states, its choices and its results, with the chances from each to the next."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from types import FunctionType
from typing import Any, NamedTuple, NoReturn, TypeAlias

from symdice.algebra.field import Weight, quotient
from symdice.algebra.state_space import Numbering
from symdice.arguments import brief
from symdice.budget import require
from symdice.costs import CALL
from symdice.die import Die
from symdice.engine import law_of, running
from symdice.errors import SymdiceError, TooLarge
from symdice.programs.linear import Linear, Turn
from symdice.programs.lowering import HIDDEN
from symdice.programs.replay import Choice, Interruption, Replay
from symdice.programs.resumable import Resumable
from symdice.programs.sites import answered
from symdice.programs.snapshots import PLAIN, CannotCopy, Snapshots
from symdice.programs.surroundings import Surroundings

# For each counter after an edge: its name, a constant, and multiples of the counters before it and of unbounded rolls.
Update: TypeAlias = tuple[tuple[str, Any, tuple[tuple[Hashable, Any], ...]], ...]
Edge: TypeAlias = int | tuple[int, Update]  # the node that it leads to, with an update if there are counters
RESULT = ""  # the counter that holds a linear result

_COUNTER = "\0 counter"  # in a state, in place of the value of a counter
_STATE_SECONDS, _PATH_SECONDS = 100 * CALL, 8 * CALL  # with their share of the solving
_BATCH = 2048  # paths between two charges
_RUN_TWICE = 20  # states whose first path is run again, to see that it gives the same


class Row(NamedTuple):
    """The weight of each edge out of a node, and their total."""

    weights: Mapping[Edge, Weight]
    total: Weight


class Fork(NamedTuple):
    """A node at which chance has no say. A decision knows its line, and the `variables` that it depends on."""

    kind: str
    options: tuple[Any, ...]
    line: int
    variables: dict[str, Any]


class Graph(NamedTuple):
    """Node 0 is the start. A state has one row, a fork one for each option, and an ending none.

    An ending is in `results`; or it is `summed`, whose result is the counter `RESULT`; or it is `rejected`.
    """

    rows: list[list[Row]]
    results: dict[int, Any]
    forks: dict[int, Fork]
    summed: int | None
    rejected: int | None
    length: Any  # of the loop, if that is a symbol


class NotLinear(Exception):
    """The counters cannot be kept out of the states after all."""


class _Restart(Exception):
    """A new stop was found, so the paths of the current state must be followed again."""


class Explorer(Replay):
    """It explores a function breadth first. Without a `program` there are no stops, and the start is the only state."""

    answered = staticmethod(answered)

    def __init__(
        self,
        function: Callable[["Explorer"], Any],
        program: Resumable | None,
        arguments: Mapping[str, object],
        surroundings: Surroundings,
        counters: frozenset[str],
    ) -> None:
        super().__init__(
            Snapshots({**surroundings.objects, id(self): self}), [True, *(program.stops[1:] if program else ())]
        )
        self.function, self.program, self.arguments, self.surroundings = function, program, arguments, surroundings
        self.variables = program.variables if program else [()]
        self._counters = [[i for i, name in enumerate(names, 1) if name in counters] for names in self.variables]
        self._outer_cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        self._nodes = Numbering[Any]([(0,)])
        self._rows: dict[int, list[Row]] = {}
        self._results: dict[int, Any] = {}
        self._forks: dict[int, Fork] = {}
        self._paths = 0
        self._state: tuple[Any, ...] = (0,)
        self._update: Update = ()
        self._uncopied = ""  # the last variable that kept a run from stopping
        self.values: list[Any] | tuple[Any, ...] = ()
        self.has_unbound = self._is_stale = False
        [self._unbound] = self.snapshots.key((self,))
        self.names_type = surroundings.names_type

    # What the resumable function calls

    def resume(self, sharing: FunctionType | None) -> int:
        """Set the values of the current state, and return its statement. `sharing` has the cells of this run."""
        if sharing:
            self.snapshots.cells = self._outer_cells | dict(
                zip(sharing.__code__.co_freevars, sharing.__closure__ or ())
            )
        if self._is_stale:
            self._restore()
        return self._state[0]  # type: ignore[no-any-return]

    def _restore(self) -> None:
        statement, *keys = self._state
        self.values, self._is_stale = self.snapshots.values(keys)
        self.has_unbound = self._unbound in keys
        for index in self._counters[statement]:
            if self._state[index] == _COUNTER:
                self.values[index - 1] = Linear(0, {self.variables[statement][index - 1]: 1})

    def bound(self, statement: int, variables: Mapping[str, object]) -> tuple[Any, ...]:
        """Return the values at a stop where some variable has none. The explorer itself stands for that."""
        return statement, *(variables.get(name, self) for name in self.variables[statement])

    def stop(self, values: tuple[Any, ...]) -> tuple[Any, ...] | None:
        """Return the state for a statement's number and its variables, or None if the run must go on."""
        if self._counters[values[0]]:
            values = self._without_counters(values)
        if PLAIN.issuperset(map(type, values)):
            return values
        try:
            return self.snapshots.key(values)
        except CannotCopy:
            self._update = ()
            self._uncopied = next(
                (name for name, value in zip(self.variables[values[0]], values[1:]) if not self._can_copy(value)), ""
            )
            return None

    def _can_copy(self, value: object) -> bool:
        try:
            return bool(self.snapshots.key((value,)))
        except CannotCopy:
            return False

    def _without_counters(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        names, kept, update = self.variables[values[0]], list(values), []
        for index in self._counters[values[0]]:
            kind = type(value := kept[index])
            if kind is Linear or kind is int or kind is Fraction:
                update.append((names[index - 1], *(value.parts() if kind is Linear else (value, ()))))
                kept[index] = _COUNTER
        self._update = tuple(update)
        return tuple(kept)

    # The search

    def graph(self) -> Graph:
        self.snapshots.cells = self._outer_cells
        token = running.set(self)
        try:
            for number, state in enumerate(self._nodes.states):  # which grow on the way
                while type(state) is tuple and number not in self._rows:
                    self._state, self._is_stale = state, True
                    del self.script[1:]
                    try:
                        self._rows[number] = [self._row(number < _RUN_TWICE)]
                    except _Restart:
                        continue
            self.surroundings.check()
        finally:
            running.reset(token)
        rows = [self._rows.get(number, []) for number in range(len(self._nodes))]
        summed, rejected = self._nodes.get("summed"), self._nodes.get("rejected")
        if self.has_observed and any(fork.kind == "decision" for fork in self._forks.values()):
            raise SymdiceError("observe and decide cannot be used together: the best play could shape what is seen")
        return Graph(
            rows, self._results, self._forks, summed, rejected, None if self.turn is None else self.turn.length
        )

    def _row(self, is_run_twice: bool = False) -> Row:
        """Follow every path that goes on from the script, and return the edges that they make."""
        script, fixed, first = self.script, len(self.script), self._paths
        by_total: dict[Weight, dict[Edge, Weight]] = {}
        while True:
            edge = self._edge()
            if is_run_twice and not self.interruption and self._edge() != edge:
                self._refuse_inconstant()
            is_run_twice, (_, _, _, _, weight, total) = False, script[-1]
            weights = by_total.get(total) or by_total.setdefault(total, {})
            weights[edge] = weights.get(edge, 0) + weight
            self._paths += 1
            if self.surroundings.size < 200 or self._paths < 100 or not self._paths % (self.surroundings.size // 100):
                self.surroundings.check()
            if not self._paths % _BATCH:
                self._charge(self._paths - first, fixed)
            if not self.advance(fixed):
                break
        if len(by_total) == 1:
            return Row(weights, total)
        chances: dict[Edge, Weight] = defaultdict(int)
        for total, weights in by_total.items():
            for edge, weight in weights.items():
                chances[edge] += quotient(weight, total)
        return Row(dict(chances), 1)

    def _edge(self) -> Edge:
        """Run the function once along the script, and return where it leads."""
        self.position, self.statement, self.interruption, self._update = 1, 0, None, ()
        self.has_unlisted = False
        try:
            outcome = self.function(self)
            target = None if self.interruption else self._nodes[outcome] if outcome[0] else self._ending(outcome[1])
        except Interruption:
            target = None
        except RecursionError:
            if self.position == 1:
                raise
            self._refuse_paths("may go on for ever")
        except Exception:
            if not self.interruption:  # or else it comes of a handler that caught the interruption
                raise
            target = None
        if target is None:
            return self._interrupted()
        if self.position < len(self.script):
            self._refuse_inconstant()
        return (target, self._update) if self._update else target

    def _ending(self, result: Any) -> int:
        self._update = ()
        if type(result) is Linear:
            constant, terms = result.parts()
            if terms:
                self._update = ((RESULT, constant, terms),)
                return self._nodes["summed"]
            result = constant
        try:
            # Its key is no tuple, since those are the states.
            number = self._nodes[frozenset([(type(result), law_of(result) if isinstance(result, Die) else result)])]
        except TypeError:
            raise TypeError(
                f"the result must be an outcome, such as a number or a tuple, not {brief(result)}"
            ) from None
        if number not in self._results:
            self._results[number] = _settled(result)
        return number

    def _interrupted(self) -> Edge:
        reason = self.interruption
        if reason == "rejected":
            return self._nodes["rejected"]
        if reason == "too long":
            self._refuse_paths("may go on for ever")
        if not isinstance(reason, Choice):
            raise NotLinear if reason == "not linear" else _Restart
        fork = Fork(reason.kind, tuple(reason.options), self._line(), self._shown())
        rows, length = [], len(self.script)
        for index in range(len(reason.options)):
            self.follow(reason, index)
            rows.append(self._row())
            del self.script[length:]
        number = self._nodes[object()]
        self._rows[number], self._forks[number], self.interruption = rows, fork, reason
        # The options run again from the state, so the counters reach the fork as they were there.
        kept = [name for name, key in zip(self.variables[self._state[0]], self._state[1:]) if key == _COUNTER]
        return (number, tuple((name, 0, ((name, 1),)) for name in kept)) if kept else number

    # Messages

    def _line(self) -> int:
        return self.program.lines[self.statement] if self.program else 0

    def _label(self, name: str) -> str:
        return self.program.labels.get(name, name) if self.program else name

    def _shown(self) -> dict[str, Any]:
        """The variables of the current state, and the rolls and decisions since."""
        statement, *keys = self._state
        values = zip(self.variables[statement], keys, self.snapshots.values(keys)[0])
        shown = {
            name: value
            for name, key, value in values
            if key != _COUNTER
            and value is not self
            and not name.startswith(HIDDEN)
            and not isinstance(value, (FunctionType, Turn))
        }
        return shown | ({"since": tuple(step.value for step in self.script[1:])} if self.script[1:] else {})

    def _charge(self, paths: int, fixed: int) -> None:
        """Raise `TooLarge` if the states so far, or the paths that the current one promises, are beyond the limits."""
        try:
            if paths > 10 * _BATCH:
                require("", paths / max(self.fraction_done(fixed), 1e-100) * _PATH_SECONDS / 4)
        except TooLarge:
            self._refuse_paths("has too many paths")
        try:
            seconds = len(self._nodes) * _STATE_SECONDS + self._paths * _PATH_SECONDS
            memory = len(self._nodes) * 1500 + self._paths * 100
            require(f"exploring {self.surroundings.name}", seconds, memory, so_far=True)
        except TooLarge as error:
            raise TooLarge(f"{self._most_varied()}{error}") from None

    def _most_varied(self) -> str:
        values: dict[str, set[Hashable]] = defaultdict(set)
        for state in self._nodes.states:
            for name, key in zip(self.variables[state[0]], state[1:]) if type(state) is tuple else ():
                values[name].add(key)
        if not values:
            return ""
        name = max(values, key=lambda name: len(values[name]))
        return (
            f"there are too many states, and {self._label(name)} has the most values: {len(values[name]):,} so far. "
            "Bound it, as with min(…), or keep less in it. A number may grow without bound only if it is never "
            "tested, and goes into the result by sums. So "
        )

    def _refuse_paths(self, finding: str) -> NoReturn:
        if not self.program:
            raise TooLarge(
                f"{self.surroundings.name} {finding}, and no states can merge, since its source cannot be read. Put it "
                "in a file or a notebook cell, as a def with no other decorator beneath @exact, and no eval"
            ) from None
        cause = (
            f"No states can merge there, since the value of {self._label(self._uncopied)} cannot be copied; a "
            "generator, an iterator over a dict or a set, and an unbounded roll are such values"
            if self._uncopied
            else "States merge only between the statements of an @exact function, and not inside a helper, a "
            "comprehension, a `with` or a `finally`. Write the loop in the function itself; or make the helper @exact, "
            "and .roll() its result; or roll a Pool"
        )
        raise TooLarge(f"line {self._line()} of {self.surroundings.name} {finding}. {cause}") from None

    def _refuse_inconstant(self) -> NoReturn:
        self.surroundings.check()
        raise SymdiceError(
            f"{self.surroundings.name} gives two results on the same rolls. It must take each chance from a die, and "
            "remember nothing from one run to the next, as a cached helper would"
        )


def _settled(result: Any) -> Any:
    """The result with a plain number for each unbounded roll inside it."""
    if type(result) is Linear:
        return result._plain()
    if isinstance(result, (tuple, frozenset)):
        return getattr(result, "_make", type(result))(map(_settled, result))
    return result
