"""Several questions about one roll, joined by any Python.

Each run of the function gets new `Roll` objects, which stand for its ascending tuples. Whatever a tuple can do, a roll
does alike or refuses, also where the function keeps it from one run to the next. Where the function could
tell the two apart unnoticed, its rolls are real tuples, which are listed at once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NoReturn, TypeVar, cast, overload

from symdice.algebra.field import Weight, quotient
from symdice.arguments import brief, flag, integer_argument
from symdice.budget import check_deadline
from symdice.engine import (
    OPERATORS,
    Law,
    NotAnOutcome,
    WeightTable,
    call,
    mapped,
    outcomes,
    reach,
    refuse,
    weight_table_of,
)
from symdice.errors import SymdiceError, TooLarge
from symdice.pools import rules
from symdice.pools.evaluator import Rule
from symdice.pools.multisets import Multiset
from symdice.pools.positions import Positions, positions_of, spans_of
from symdice.pools.replay import Replay
from symdice.pools.selections import Selection
from symdice.pools.views import View
from symdice.typing import Face, FaceTest, Outcome

MakeRoll = Callable[[Selection, list["Roll"]], "Roll"]
T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., object])


@Sequence.register  # so that a sequence pattern in `match` asks for its length
class _Uncalled(partial[object]):
    """A bound method of a roll. It may be called or passed on, and any use of it as a value is an error."""

    __slots__ = ()

    def _refuse(self, *_: object) -> NoReturn:
        name = self.func.__name__
        refuse(TypeError(f"the brackets are missing: write .{name}(), not .{name}"))

    def __getattr__(self, name: str) -> NoReturn:
        if not name.startswith("_") and (hasattr(Roll, name) or hasattr(int, name)):  # as in roll.best.sum()
            self._refuse()
        raise AttributeError(name)


for _name in (*OPERATORS, "__len__", "__iter__", "__contains__", "__getitem__"):
    setattr(_Uncalled, _name, _Uncalled._refuse)


class _Method(property):
    """A method that is bound as an `_Uncalled`. Both are built-in types at heart, so binding runs no Python."""

    fget: "partial[_Uncalled]"


def _method(function: Function) -> Function:
    """Declare a method of `Roll`, so that to use it without calling it is an error."""
    return cast(Function, _Method(partial(_Uncalled, function), doc=function.__doc__ or ""))


class _ShowingFunctions(type):
    """On the class itself each `_Method` is its plain function, which `help` and `inspect` can read."""

    def __getattribute__(cls, name: str) -> object:
        member = super().__getattribute__(name)
        return member.fget.args[0] if type(member) is _Method else member


def _refuse_kept() -> NoReturn:
    refuse(TypeError(f"a roll lasts for one call of the function; keep or {Roll._advice}"))


class _Expired:
    """The dice of a roll whose run has ended."""

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        _refuse_kept()


_EXPIRED = cast(Selection, _Expired())


@Sequence.register
class Roll(NotAnOutcome, metaclass=_ShowingFunctions):
    """One roll of a pool. It answers every question of a `Pool` with a plain value.

    In all else it is like the ascending tuple of its dice.

    >>> from symdice import P, Pool, d
    >>> P(Pool(d(6), 3).ask(lambda roll: roll.highest() == 6 and 1 not in roll))
    Fraction(61, 216)
    """

    _advice = "return what it answers, such as .sum(), .highest(k) or tuple(roll)"
    _tuple: tuple[Face, ...] | None = None  # once known it outlasts the run, so that a roll may be a key
    __class__ = tuple  # type: ignore[assignment]  # for isinstance

    def __init__(self, dice: Selection, run: list["Roll"]) -> None:
        self._dice, self._run = dice, run
        run.append(self)

    def _with(self, dice: Selection) -> "Roll":
        """A roll of other dice, which lasts for the same run."""
        return Roll(dice, self._run)

    def _listed(self) -> tuple[Face, ...]:
        """The ascending tuple of its dice. To ask for it makes one run for each different roll."""
        if self._tuple is None:
            self._tuple = self._dice.listed()
        return self._tuple

    def _dice_of(self, other: object, name: str) -> Selection:
        """The dice of the argument of the method called `name`, which must be another roll of this `ask`."""
        if not isinstance(other, Roll) or other._dice.replay is not self._dice.replay:
            raise TypeError(f"{name} takes another roll of the same question: pass its pool to ask, after the function")
        return other._dice

    def __repr__(self) -> str:
        return repr(self._listed())

    def __hash__(self) -> int:
        return hash(self._listed())

    def __reduce__(self) -> tuple[object, ...]:
        return tuple, (self._listed(),)

    def __copy__(self, memo: object = None) -> "Roll":
        return self

    __deepcopy__ = __copy__

    def __eq__(self, other: object) -> bool:
        if type(other) is Roll and other._run is self._run and None in (self._tuple, other._tuple):
            return len(self) == len(other) and not self._dice.combined("cancel", other._dice).size()
        return NotImplemented if other is None else _comparable(other) == self._listed()

    def __lt__(self, other: "Roll | tuple[Face, ...]") -> bool:
        return self._listed() < _comparable(other)

    def __le__(self, other: "Roll | tuple[Face, ...]") -> bool:
        return self._listed() <= _comparable(other)

    def __gt__(self, other: "Roll | tuple[Face, ...]") -> bool:
        return self._listed() > _comparable(other)

    def __ge__(self, other: "Roll | tuple[Face, ...]") -> bool:
        return self._listed() >= _comparable(other)

    def __iter__(self) -> Iterator[Face]:
        if self._dice is _EXPIRED:  # a roll that was returned would pass for a tuple, and become an outcome
            _refuse_kept()
        return iter(self._listed())

    def __len__(self) -> int:
        return self._dice.size() if self._tuple is None else len(self._tuple)

    def __contains__(self, face: object) -> bool:
        return bool(self._dice.ask(face if type(face) is int else self._dice.passing([face])))

    @overload
    def __getitem__(self, position: slice) -> tuple[Face, ...]: ...
    @overload
    def __getitem__(self, position: int) -> Face: ...
    def __getitem__(self, position: int | slice) -> Face:
        if isinstance(position, slice) or self._tuple is not None or not self._dice.has_numbers:
            return self._listed()[position]
        position = range(self._dice.size())[position]
        return self._dice.between(position, position + 1).ask(rules.SUM)

    @overload
    def __add__(self, other: "Roll") -> "Roll": ...
    @overload
    def __add__(self, other: tuple[Face, ...]) -> tuple[Face, ...]: ...
    def __add__(self, other: "Roll | tuple[Face, ...]") -> "Roll | tuple[Face, ...]":
        """Two rolls join, as pools do."""
        if isinstance(other, tuple) and not isinstance(other, Roll):
            return (*self, *other)
        return self._with(self._dice.combined("+", self._dice_of(other, "+")))

    def __radd__(self, other: tuple[Face, ...]) -> tuple[Face, ...]:
        return other + self._listed()

    def __mul__(self, times: int) -> tuple[Face, ...]:
        return self._listed() * times

    __rmul__ = __mul__

    @_method
    def index(self, face: Outcome, *ends: int) -> int:
        """The first position at which a face shows, as for a tuple."""
        return self._listed().index(face, *ends)

    @_method
    def common(self, other: "Roll") -> "Roll":
        """The roll of the dice that can each be paired with one of the same face in the other roll."""
        return self._with(self._dice.combined("common", self._dice_of(other, "common")))

    @_method
    def cancel(self, other: "Roll") -> "Roll":
        """The roll that is left when each die of the other roll removes one of the same face."""
        return self._with(self._dice.combined("cancel", self._dice_of(other, "cancel")))

    @_method
    def each(self, function: Callable[[Face], Outcome]) -> "Roll":
        """The roll with every face replaced, such as a card by its suit."""
        if not callable(function):
            raise TypeError(f"each takes a function of the face, not {brief(function)}")
        return self._with(self._dice.each(function))

    @_method
    def best(self, k: int = 1) -> "Roll":
        """The roll of the k highest dice."""
        return self._with(self._dice.best(k))

    @_method
    def worst(self, k: int = 1) -> "Roll":
        """The roll of the k lowest dice."""
        return self._with(self._dice.between(0, integer_argument(k, "the number to keep")))

    @_method
    def size(self) -> int:
        """How many dice there are."""
        return self._dice.size()

    @_method
    def count(self, condition: FaceTest) -> int:
        """How many dice pass a test, or show one of some faces."""
        if type(condition) is int:
            return int(self._dice.ask(condition))
        are_numbers = type(condition) is list and outcomes.INTEGER_TYPES.issuperset(map(type, condition))
        key = tuple(cast("list[int]", condition)) if are_numbers else self._dice.passing(condition)
        return int(self._dice.ask(key))

    @_method
    def sum(self) -> Face:
        """The total of the dice."""
        return self._dice.ask(rules.SUM)

    @_method
    def highest(self, k: int = 1) -> Face:
        """The sum of the k highest dice: of all if there are fewer, and 0 if there are none."""
        return self._dice.best(k).ask(rules.SUM)

    @_method
    def lowest(self, k: int = 1) -> Face:
        """The sum of the k lowest dice."""
        return self._dice.between(0, integer_argument(k, "the number to keep")).ask(rules.SUM)

    @_method
    def drop(self, lowest: int = 0, highest: int = 0) -> Face:
        """The sum without this many of the lowest dice and of the highest."""
        return self._dice.between(
            integer_argument(lowest, "lowest"), self._dice.size() - integer_argument(highest, "highest")
        ).ask(rules.SUM)

    @_method
    def keep(self, *positions: Positions) -> Face:
        """The sum at these positions or slices of the ascending roll; negative ones count from the top."""
        spans = spans_of(positions_of(positions), self._dice.size())
        return self._dice.keep(spans).ask(rules.SUM) if spans else 0

    @_method
    def largest_set(self) -> int:
        """The most dice that show the same face."""
        return int(self._dice.ask(rules.LARGEST_SET))

    @_method
    def shape(self) -> tuple[int, ...]:
        """The sizes of the matching sets, largest first."""
        return tuple(self._dice.ask(rules.SHAPE))

    @_method
    def distinct(self) -> int:
        """How many different faces show."""
        return int(self._dice.ask(rules.DISTINCT))

    @_method
    def longest_straight(self) -> int:
        """The length of the longest run of consecutive values."""
        return int(self._dice.ask(rules.STRAIGHT))

    @_method
    def versus(self, other: "Roll") -> tuple[int, int, int]:
        """(wins, ties, losses) when both rolls are paired from the highest die down, as in Risk."""
        return tuple(self._dice.versus(self._dice_of(other, "versus")))

    @_method
    def map(self, function: Callable[[tuple[Face, ...]], T]) -> T:
        """A function of the ascending tuple of the dice."""
        return function(self._listed())

    @_method
    def fold(self, step: Callable[[Face, Face, int], Outcome], start: Outcome, *, descending: bool = False) -> Face:
        """The final state after `step(state, face, count)` for every face that the dice have, with count 0 too."""
        counts, faces = self._dice.counts(), self._dice.faces
        return Rule(start, step).apply(faces[::-1] if flag(descending, "descending") else faces, counts)

    if not TYPE_CHECKING:  # an editor should not offer these

        @property
        def reroll(self):
            raise SymdiceError("a roll is already made; call .reroll or .explode on the pool, before ask")

        explode = reroll


class _ListedRoll(Roll, tuple[Face, ...]):  # type: ignore[misc]
    """A roll that C code, such as that of `%` and `json`, also takes for a tuple."""

    def __new__(cls, faces: Iterable[Face] = ()) -> tuple[Face, ...]:  # type: ignore[misc]
        """So `type(roll)(faces)` is a plain tuple."""
        return tuple(faces)

    def _with(self, dice: Selection) -> Roll:
        return _listed_roll(dice, self._run)


_ListedRoll.__name__ = "tuple"


def _listed_roll(dice: Selection, run: list[Roll]) -> Roll:
    """A `_ListedRoll` of these dice, which joins the rolls of the run."""
    roll = tuple.__new__(_ListedRoll, faces := dice.listed())
    Roll.__init__(roll, dice, run)
    roll._tuple = faces
    return roll


def _prepared(function: Callable[..., object]) -> tuple[Callable[..., object], MakeRoll, str]:
    """The function to run, and the maker of the quickest kind of roll that it cannot tell from a tuple.

    The third result names what in the function's code makes every roll be listed. It is empty if nothing does.
    """
    code = reach(function)
    cause = " and ".join(["a `try` or a `with`"] * code.catches + ["`type`"] * code.names_type)
    if code.names_type and "tuple" in code.loads("GLOBAL"):  # `type(roll) is tuple` holds for no subclass
        if methods := sorted(name for name in code.loads("ATTR") - {"index"} if type(vars(Roll).get(name)) is _Method):
            raise TypeError(
                f"in ask, a roll that has .{methods[0]}() is not of the very type tuple; "
                "write isinstance(roll, tuple) in place of type(roll), or use map"
            )
        return lambda *rolls: function(*map(tuple, rolls)), Roll, cause
    return function, _listed_roll if cause else Roll, cause


def _comparable(other: object) -> tuple[Face, ...]:
    """The tuple that stands for the other side of a comparison with a roll."""
    if not isinstance(other, (Roll, tuple)):
        refuse(
            TypeError(
                f"a roll compares with another or with an ascending tuple, not {brief(other)}; "
                "for a number, first ask it for .sum() or .highest()"
            )
        )
    return other._listed() if isinstance(other, Roll) else other


def _runs(
    function: Callable[..., object], make_roll: MakeRoll, replay: Replay, sources: Sequence[Selection]
) -> tuple[list[object], list[Weight], list[Weight]]:
    """Run the function until no run waits. Each run has a result, a weight, and a total that its weight is part of."""
    results: list[object] = []
    weights: list[Weight] = []
    totals: list[Weight] = []
    waiting = replay.waiting
    while waiting:
        replay.known, replay.weight, replay.total = waiting.pop()
        run: list[Roll] = []
        for dice in sources:
            make_roll(dice, run)
        results.append(function(*run))
        weights.append(replay.weight)
        totals.append(replay.total)
        for roll in run:
            roll._dice = _EXPIRED
        run.clear()
        if not len(results) & 63:  # every so often, since the function may be slow
            check_deadline()
    return results, weights, totals


def asked(function: Callable[..., object], multisets: Sequence[Multiset]) -> Law:
    """The law of a user's function of one `Roll` for each pool or hand of these independent multisets."""
    if not callable(function):
        raise TypeError(f"ask takes a function of the roll, not {brief(function)}")
    for multiset in multisets:
        if not multiset.is_unbounded:
            multiset.max_size()  # which refuses a symbolic number of dice
    replay = Replay(multisets)
    sizes = cast("list[tuple[int, int]]", [size for multiset in multisets for size in multiset.each_size()])
    sources = [
        Selection(replay, View(source, most), most if least == most else None)
        for source, (least, most) in enumerate(sizes)
    ]
    function, make_roll, cause = _prepared(function)
    try:
        results, weights, totals = call(_runs, function, make_roll, replay, sources)
        replay.meter.charge(0)  # the function may have caught a refusal
    except TooLarge as refusal:
        if not cause:
            raise
        raise TooLarge(
            f"the function, or a helper of it, has {cause}, which makes ask list every roll. Take that out, and only "
            f"the answers that it asks for are listed. As it is, {refusal}"
        ) from None
    if totals.count(totals[0]) < len(totals):
        return mapped(weight_table_of(dict(enumerate(map(quotient, weights, totals))), 1), results)
    by_run: dict[Outcome, Weight] = dict(enumerate(weights))
    return mapped(
        WeightTable(by_run) if set(map(type, weights)) == {int} else weight_table_of(by_run, totals[0]), results
    )
