"""Calling a function. A die given for a number or a sequence expands: the body runs for each total or sorted roll, and
the results are mixed. Where the body only asks a few things of a large roll, it runs for each set of answers instead.

Calls may nest deeper than Python's stack. A call depends only on its arguments, the variables that it reads and its
depth, so when the stack is full a deep call is postponed: the stack unwinds, that call runs on the short stack, and its
callers run again and find its result.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple, TypeAlias, TypeVar

from symdice.anydice.library import LIBRARY, SHORT_WAYS, Settings
from symdice.anydice.scopes import Scope
from symdice.anydice.value_types import EMPTY, Asked, Dice, Value, as_dice, mixed, weights_of
from symdice.budget import check_deadline, current_limits, require
from symdice.costs import STEP, capped, schoolbook
from symdice.engine import law_of
from symdice.errors import SymdiceError, TooLarge
from symdice.pools import Pool

T = TypeVar("T")
Variables: TypeAlias = list[Any]  # by slot; None where there is no value yet
Code: TypeAlias = Callable[[Variables], Any]  # an expression's value, or a statement's result if it ends the function

DEEPEST = 5000
_MOST_REMEMBERED = 500_000
_FULL_STACK = 400  # frames of Python's, of which it allows 1,000
_MOST_RUNS = 10
_MOST_PASSINGS = 10  # of a roll that is only asked about, since a call with one cannot be postponed
_BETWEEN_CHECKS = 10_000  # steps; a check reads the clock, which takes as long as several turns of a small loop
_BATCH = 160  # turns of a loop between checks
_LONG_SEQUENCE, SHORT_BATCH = 200_000, 32  # any turn may go through such a sequence, so the checks are closer
_MANY_ROLLS = 300
_CALL_STEPS, DICE_STEPS = 20, 500


class Function(NamedTuple):
    """A function of the program. `types` has one of n, s, d and ? for each parameter.

    `size` is the steps of one run of its body, apart from loops and calls, and `frames` is the stack that it takes.
    """

    types: str
    names: Sequence[str]
    body: Code
    size: int
    scope: Scope
    frames: int


class _Plan(NamedTuple):
    """A function among the present definitions. `bindings` pairs each parameter's slot with its argument's index."""

    function: Function
    bindings: Sequence[tuple[int, int]]
    free: Sequence[int]
    questions: Mapping[int, int]  # for each argument that is only asked about, in how many ways


# A call's key among the results, its depth, its function, its arguments and its caller's variables.
_Call: TypeAlias = tuple[Hashable, int, _Plan, tuple[Value, ...], Variables]
_Result: TypeAlias = tuple[Value, int]  # with the depth that it took, and one more for any call to the library


class _Postponed(BaseException):
    """The stack is full, and `call` is to run before its callers. It is no error, so no handler of errors takes it."""

    def __init__(self, call: _Call, *, is_outermost: bool = False) -> None:
        self.call, self.is_outermost = call, is_outermost


class Machine:
    """The state of a running program: its settings, its functions, its remembered results and the steps so far."""

    def __init__(self) -> None:
        self.settings, self.slots = Settings(), dict[str, int]()
        self.truncated, self.failed_at = False, -1
        self.steps, self._allowed = 0, current_limits().seconds / STEP
        self._next_check = 0.0
        self.longest = 0
        self._functions: dict[str, Function] = {}
        self._plans: dict[str, _Plan] = {}
        self._results: dict[Hashable, Any] = {}
        self._postponed: dict[Hashable, _Result] = {}  # results that callers wait for, by key and depth
        self._depth = self._deepest = self._frames = 0

    def slot(self, variable: str) -> int:
        return self.slots.setdefault(variable, len(self.slots))

    def blame(self, at: int) -> None:
        """Note that the construct at this index failed. The innermost one is the one that the message names."""
        if self.failed_at < 0:
            self.failed_at = at

    def located(self, at: int, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, with its errors blamed on the construct at this index. Loops and calls save this frame."""

        def located(*arguments: object) -> Any:
            try:
                return function(*arguments)
            except SymdiceError:
                self.blame(at)
                raise

        return located

    def charge(self, steps: int) -> None:
        """Count these steps, and now and then check them and the deadline against the limits.

        Any step may go through the longest sequence that there has been, so a long one makes the checks closer.
        """
        self.steps += steps
        if self.steps > self._next_check:
            self._next_check = min(self.steps + _BETWEEN_CHECKS / (1 + self.longest // 1000), self._allowed)
            require("this program", capped(self.steps) * STEP, so_far=True)

    def watched(self, items: Sequence[T], steps: int = 0) -> Iterable[T]:
        """The items of a loop, each charged so many steps. The deadline is checked as they go by."""
        if len(items) <= SHORT_BATCH:
            self.steps += len(items) * steps
            return items

        def batches() -> Iterator[Sequence[T]]:
            end = 0
            while end < len(items):
                start, end = end, end + (_BATCH if self.longest < _LONG_SEQUENCE else SHORT_BATCH)
                self.charge(len(batch := items[start:end]) * steps)
                check_deadline()
                yield batch

        return itertools.chain.from_iterable(batches())

    def paced(self, items: Iterable[T], count: int) -> Iterator[T]:
        """The items of a loop, which is refused early if at its pace it would take ten times the limit.

        The pace is that of the later half of the items so far, since the first ones pay for what is remembered.
        """
        start = self.steps
        for done, item in enumerate(items):
            if done.bit_count() == 1:
                if done > 1 and (spent := self.steps - start) > self._allowed / 100:
                    require("this program", 2 * spent / done * capped(count) * STEP / 10, so_far=True)
                start = self.steps
            yield item

    def forget(self) -> None:
        self._plans.clear()
        self._postponed.clear()
        self._results.clear()

    def define(self, name: str, function: Function) -> None:
        self._functions[name] = function
        self.forget()

    def _remember(self, key: Hashable, result: object) -> None:
        if len(self._results) > _MOST_REMEMBERED:
            self._results.clear()
        self._results[key] = result

    def remembered(self, operation: Callable[..., Value], *operands: Hashable) -> Value:
        """The value of an operation on dice, which is slow enough to be worth looking up."""
        if (found := self._results.get(key := (operation, operands))) is None:
            self.charge(DICE_STEPS)
            self._remember(key, found := operation(*operands))
        return found

    def _plan(self, name: str) -> _Plan:
        """Find which of its callers' variables a function may read, and which arguments it only asks about."""
        scopes = {name: function.scope for name, function in self._functions.items()}
        free, size = {name: set(scope.free) for name, scope in scopes.items()}, -1
        while size != (size := sum(map(len, free.values()))):
            for caller, scope in scopes.items():
                free[caller].update(*(free.get(callee, set()) - known for callee, known in scope.calls))

        def questions_about(name: str, index: int, callers: frozenset[str]) -> float:
            """In how many ways an argument is asked about, here and by the functions that it is passed to."""
            if (function := self._functions.get(name)) is None or name in callers or function.types[index] not in "s?":
                return math.inf
            if len(callers) > _MOST_PASSINGS:
                return math.inf
            scope, variable = function.scope, function.names[index]
            if not scope.only_asks_about(variable) or any(variable in free.get(each, ()) for each, _ in scope.calls):
                return math.inf
            further = (questions_about(*to, callers | {name}) for to in scope.passed[variable])
            return len(scope.questions[variable]) + sum(further)

        function = self._functions[name]
        keeps_state = not free[name].isdisjoint(function.scope.assigned)  # from one case of an expansion to the next
        first = {variable: function.names.index(variable) for variable in function.names}
        may_ask = not keeps_state and self._functions.keys().isdisjoint(["count _ in _", "_ contains _"])
        counts = {index: questions_about(name, index, frozenset()) for index in first.values() if may_ask}
        questions = {
            index: int(count) for index, count in counts.items() if count < math.inf and function.types[index] == "s"
        }
        bindings = [(self.slots[variable], index) for variable, index in first.items()]
        plan = self._plans[name] = _Plan(function, bindings, [self.slots[v] for v in free[name]], questions)
        return plan

    def caller(self, name: str, operands: Sequence[Code], at: int) -> Code:
        """The code of a call of the function `name`, which stands at the index `at` of the text."""
        functions, settings = self._functions, self.settings

        def any_call(variables: Variables) -> Any:
            if self._depth >= settings.function_depth:
                self.truncated = True
                return EMPTY
            arguments = tuple([operand(variables) for operand in operands])
            try:
                return self._call(name, arguments, variables) if name in functions else self._built_in(name, arguments)
            except SymdiceError:
                self.blame(at)
                raise

        if name not in SHORT_WAYS:
            return any_call
        (left, right), (left_type, right_type, function) = operands, SHORT_WAYS[name]
        built_in = self.located(at, self._built_in)

        def short_call(variables: Variables) -> Any:
            if name in functions or self._depth >= settings.function_depth:
                return any_call(variables)
            a, b = left(variables), right(variables)
            return function(a, b) if type(a) is left_type and type(b) is right_type else built_in(name, (a, b))

        return short_call

    def _call(self, name: str, arguments: tuple[Value, ...], variables: Variables) -> Value:
        """The result of a call of the program's own function, from memory if one is known that holds at this depth."""
        depth, limit = self._depth, self.settings.function_depth
        if depth > DEEPEST:
            raise TooLarge(f"calls may be nested {DEEPEST} deep")
        plan = self._plans.get(name) or self._plan(name)
        is_asked = Asked in map(type, arguments)  # so its result is good for one roll only, and is not kept
        key = None if is_asked else (name, arguments, *[variables[slot] for slot in plan.free])
        found = self._results.get(key)
        if found is None or depth + found[1] > limit:
            # What was cut off holds only at the same depth.
            found = self._results.get(here := (key, depth)) or self._postponed.get(here)
        if found is None:
            call, frames = (key, depth, plan, arguments, variables), self._frames
            if key and frames > _FULL_STACK:
                raise _Postponed(call)
            try:
                found = self._result(call)
            except _Postponed as postponed:
                if frames and postponed.is_outermost:
                    raise
                if frames > _FULL_STACK // 3:
                    if key and frames > _FULL_STACK * 2 // 3:  # an earlier call leaves less to be run again
                        postponed.call = call
                    raise
                waiting = [call, postponed.call]
            if found is None:
                found = self._in_turn(waiting)
        if depth + found[1] > self._deepest:
            self._deepest = depth + found[1]
        return found[0]

    def _result(self, call: _Call) -> _Result:
        """Run a call one level deeper, on a copy of its caller's variables, and remember its result."""
        key, depth, plan, arguments, variables = call
        before = self._deepest, self._depth, self._frames
        self._deepest, self._depth = depth + 2, depth + 1
        self._frames += plan.function.frames
        try:
            found = self._run(plan, arguments, variables[:]), self._deepest - depth
            if key:
                self._remember(key if self._deepest <= self.settings.function_depth else (key, depth), found)
            return found
        finally:
            self._deepest, self._depth, self._frames = before

    def _in_turn(self, waiting: list[_Call]) -> _Result:
        """The result of the first call. Each waits for the next, so the last runs first.

        A call that must run again and again has a loop of deep calls in it. It is postponed to the bottom of the stack,
        where those calls have room to take their own turns.
        """
        runs = Counter[int]()  # by the index among the waiting
        while waiting:
            runs[len(waiting)] += 1
            if runs[len(waiting)] > _MOST_RUNS and self._frames and waiting[-1][0]:
                raise _Postponed(waiting[-1], is_outermost=True)
            try:
                found = self._result(waiting[-1])
            except _Postponed as postponed:
                if self._frames and postponed.is_outermost:
                    raise
                waiting.append(postponed.call)
            else:
                del runs[len(waiting)]
                if (done := waiting.pop())[0]:
                    self._postponed[done[:2]] = found
        return found

    def _built_in(self, name: str, arguments: Sequence[Any]) -> Value:
        if name not in LIBRARY:
            raise SymdiceError(_unknown(name, [*self._functions, *LIBRARY]))
        kinds = list(map(type, arguments))
        if Dice in kinds:
            plain = (each.numbers() if type(each) is Asked else each for each in arguments)
            return self.remembered(self._apply, name, *plain)
        types, function = LIBRARY[name]
        return function(self.settings, *arguments) if types == "?" else self._apply(name, *arguments)

    def _apply(self, name: str, *given: Any) -> Value:
        types, function = LIBRARY[name]
        arguments, expanding = _coerced(types, given)
        if not expanding:
            return function(self.settings, *arguments)  # type: ignore[no-any-return]
        return self._expanded(lambda: function(self.settings, *arguments), DICE_STEPS, types, arguments, expanding)

    def _run(self, plan: _Plan, given: Sequence[Value], variables: Variables) -> Value:
        """Run a function's body once, or for each case of the dice that expand, and give the mixture."""
        (types, _, body, size, _, _), bindings = plan.function, plan.bindings
        arguments, expanding = _coerced(types, given)

        def case() -> Value:
            for slot, index in bindings:
                variables[slot] = arguments[index]
            return EMPTY if (result := body(variables)) is None else result

        if not expanding:
            self.charge(size + _CALL_STEPS)
            result = case()
            was_summed = type(result) is tuple and any(k == "n" and type(x) is tuple for k, x in zip(types, given))
            return as_dice(result) if was_summed else result
        if any(_is_worth_asking(arguments[index], plan.questions.get(index)) for index in expanding):
            return self._asked(case, plan, arguments, expanding)
        return self._expanded(case, size, types, arguments, expanding)

    def _cases(self, kind: str, dice: Dice) -> Mapping[Any, int]:
        """The weight of each total or sorted roll of the dice, for a parameter of type n or s, in AnyDice's order."""
        if dice is EMPTY:
            return {}
        if kind == "n":
            return weights_of(dice.total)
        return dice.falling_rolls if self.settings.highest_first and dice.count > 1 else dice.rising_rolls

    def _expanded(
        self, case: Callable[[], Value], size: int, types: str, arguments: list[Any], expanding: Sequence[int]
    ) -> Dice:
        """The mixture of `case()` over all values of the `expanding` arguments, of which the first varies fastest.

        Each value is written into `arguments`, where `case` reads it. One case costs `size` steps.
        """
        fastest, *others = (list(self._cases(types[index], arguments[index]).items()) for index in expanding)
        bits = sum(sum(weight for _, weight in cases).bit_length() for cases in (fastest, *others))
        self.charge((count := math.prod(map(len, others))) * len(fastest) * (size + int(5 * schoolbook(bits) / STEP)))
        results: dict[Value, int] = {}
        first, later = expanding[0], expanding[:0:-1]
        for combination in self.paced(itertools.product(*others[::-1]), count):
            outer = 1
            for index, (arguments[index], weight) in zip(later, combination):  # noqa: B007
                outer *= weight
            for arguments[first], weight in self.watched(fastest):
                result = case()
                results[result] = results.get(result, 0) + weight * outer
        self.charge(DICE_STEPS)
        return mixed(results)

    def _asked(self, case: Callable[[], Value], plan: _Plan, arguments: list[Any], expanding: Sequence[int]) -> Dice:
        """The mixture that `_expanded` would give, with one run for each set of answers about the rolls."""
        if any(arguments[index] is EMPTY for index in expanding):
            return EMPTY
        types, highest_first = plan.function.types, self.settings.highest_first

        def of_rolls(*rolls: Any) -> Value:
            self.charge(plan.function.size + 10 * _CALL_STEPS)
            for index, roll in zip(expanding, rolls):
                asked = Asked(roll, highest_first)
                arguments[index] = (
                    roll.sum() if types[index] == "n" else asked if index in plan.questions else asked.numbers()
                )
            return sum(result) if type(result := case()) is tuple else result

        first, *others = (Pool(arguments[p].total, 1) if types[p] == "n" else arguments[p].pool for p in expanding)
        return mixed(law_of(first.ask(of_rolls, *others)).weight_table().weights)  # type: ignore[arg-type]


def _unknown(name: str, known: Sequence[str]) -> str:
    message = f"there is no function [{name}]"
    for other in known:
        if other.replace("_", "").split() == name.replace("_", "").split() and other.count("_") > name.count("_"):
            return f"{message}, but there is [{other}]; X d6 and X -1 are each one argument, unlike X (d6) and X (-1)"
    close = get_close_matches(name, known, 1)
    return message + (f"; the nearest is [{close[0]}]" if close else "; define it before its use")


def _is_worth_asking(dice: Dice, questions: int | None) -> bool:
    """Whether the pool has so many sorted rolls that it is quicker to branch on this many questions."""
    if questions is None or dice is EMPTY:
        return False
    faces = len(weights_of(dice.die))
    return questions < min(dice.count, faces) and math.comb(dice.count + faces - 1, min(faces - 1, 20)) > _MANY_ROLLS


def _coerced(types: str, given: Sequence[Any]) -> tuple[list[Any], list[int]]:
    """The arguments as the parameters' types, and the indices of those that expand."""
    arguments, expanding = list(given), []
    for index, kind in enumerate(types):
        if kind == "d":
            arguments[index] = as_dice(given[index])
        elif kind != "?":
            if (found := type(given[index])) is Dice:
                expanding.append(index)
            elif found is tuple and kind == "n":
                arguments[index] = sum(given[index])
            elif found is int and kind == "s":
                arguments[index] = (given[index],)
    return arguments, expanding
