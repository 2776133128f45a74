"""`Die`: an immutable distribution, and the ways to make one from others. Each appearance of a die is a fresh roll."""

import enum
import itertools
import math
import numbers
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

from symdice.die import algebra, comparison
from symdice.die.law import Law, Relation, quotient
from symdice.die.mixtures import checked_weights, merged, mix, repeat_randomly
from symdice.die.table import Table, certain, event, require_entries, table_of
from symdice.die.uniform import Uniform, uniform
from symdice.die.views import Views
from symdice.errors import SymdiceError
from symdice.series.scalars import Exact, brief, exact, is_rational, is_sympy, whole

_PLAIN = frozenset({int, bool, str, tuple, frozenset, type(None)})
_LISTED_RANGE = 1000  # a longer range stays a shifted fair die


def wrap(law: Law) -> "Die":
    die = object.__new__(Die)
    die._law = law
    return die


def part_of(value: Any) -> Any:
    """A die's law, or a plain outcome made exact."""
    return value._law if isinstance(value, Die) else exact(value)


def law_of(value: Any) -> Law:
    """A die's law; a plain value means that value for certain."""
    if isinstance(value, Die):
        return value._law
    try:
        return certain(exact(value))
    except TypeError:
        raise TypeError(f"expected a die or an outcome, not {brief(value)}") from None


def _face(value: Any) -> Any:
    """Floats inside a vector are read like any others."""
    if type(value) is tuple and float in map(type, value):
        return tuple(map(exact, value))
    return part_of(value)


def _law_from(outcomes: Any) -> Law:
    if isinstance(outcomes, Die):
        return outcomes._law
    if isinstance(outcomes, range) and outcomes[_LISTED_RANGE:]:
        faces = (outcomes[-1] - outcomes[0]) // outcomes.step + 1
        return algebra.affine(Uniform(faces), outcomes.step, outcomes[0] - outcomes.step)
    if hasattr(outcomes, "items"):
        parts = checked_weights((_face(outcome), weight) for outcome, weight in outcomes.items())
    elif isinstance(outcomes, Iterable) and not isinstance(outcomes, (str, bytes)):
        parts = [(_face(outcome), 1) for outcome in outcomes]
    else:
        raise TypeError(
            f"Die takes a list of faces or a dict of weights, not {brief(outcomes)}; "
            'a fair die is d(6), and text is read by parse("3d6")'
        )
    if not parts:
        raise SymdiceError("a die needs at least one outcome")
    return mix(parts)


def _operator(operation: Callable[[Law, Law], Law], *, reflected: bool = False) -> Callable[["Die", Any], "Die"]:
    def method(self: "Die", other: Any) -> "Die":
        return wrap(operation(law_of(other), self._law) if reflected else operation(self._law, law_of(other)))

    return method


def _subtract(left: Law, right: Law) -> Law:
    return algebra.add(left, algebra.negate(right))


class Die(Views):
    """A die from its faces, or from a mapping of outcomes to weights. A face that is a die is rolled in its turn.

    >>> Die([1, 2, 2, 3, 3, 4]) + Die([1, 3, 4, 5, 6, 8]) == 2 @ d(6)
    True
    >>> Die({"hit": 0.3, "miss": 0.7}).pmf("hit")
    Fraction(3, 10)
    """

    __slots__ = ()
    __array_ufunc__ = None  # numpy then leaves `int64(3) @ die` to us

    def __init__(self, outcomes: "Iterable[Any] | Mapping[Any, Any] | Die") -> None:
        self._law = _law_from(outcomes)

    @staticmethod
    def from_gf(function: Any, x: Any = None) -> "Die":
        """The die with this generating function of counts or probabilities. Powers stay unexpanded.

        >>> from sympy.abc import x
        >>> Die.from_gf((x + x**2) ** 2, x) == 2 @ d(2)
        True
        """
        from symdice.die.reading import law_from_function

        return wrap(law_from_function(function, x))

    def subs(self, *arguments: Any, **values: Any) -> "Die":
        """The die with values for its symbols: `subs(n, 3)`, `subs({n: 3})` or `subs(n=3)`.

        >>> from sympy.abc import m, n
        >>> (n @ d(m)).subs({n: 3, m: 6})
        3 @ d(6)
        """
        from symdice.die.substitution import substituted, substitution

        given = dict([arguments]) if len(arguments) == 2 else dict(*arguments)
        return wrap(substituted(self._law, substitution({**given, **values})))

    def __repr__(self) -> str:
        return self._law.describe()

    def __reduce__(self) -> tuple[Any, ...]:
        return wrap, (self._law,)

    def __hash__(self) -> int:
        return comparison.fingerprint(self._law)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Die):
            return comparison.same_distribution(self._law, other._law)
        if isinstance(other, (numbers.Number, str, tuple, enum.Enum)) or is_sympy(other):
            shown = brief(other)
            raise TypeError(f"== and != compare whole dice; for the event, write x.eq({shown}) or x.ne({shown})")
        return NotImplemented

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a die is neither true nor false. Write P(event) for its chance, x.between(4, 8) for 3 < x < 9, "
            "x.map(lambda roll: ...) to decide on the roll, and joint(x, y).map(max) for max(x, y)"
        )

    def __and__(self, other: Any) -> NoReturn:
        raise TypeError(
            "& and | would roll each side afresh. For one roll write x.between(4, 8) or "
            "x.map(lambda roll: roll < 3 or roll > 9); for separate rolls, joint(a, b).map(all) or .map(any)"
        )

    __rand__ = __or__ = __ror__ = __and__

    __add__, __radd__ = _operator(algebra.add), _operator(algebra.add, reflected=True)
    __sub__, __rsub__ = _operator(_subtract), _operator(_subtract, reflected=True)
    __mul__, __rmul__ = _operator(algebra.multiply), _operator(algebra.multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(algebra.divide), _operator(algebra.divide, reflected=True)
    __floordiv__, __rfloordiv__ = _operator(algebra.floor_divide), _operator(algebra.floor_divide, reflected=True)
    __mod__, __rmod__ = _operator(algebra.remainder), _operator(algebra.remainder, reflected=True)
    __pow__, __rpow__ = _operator(algebra.power), _operator(algebra.power, reflected=True)

    def __neg__(self) -> "Die":
        return wrap(algebra.negate(self._law))

    def __pos__(self) -> "Die":
        return self

    def __abs__(self) -> "Die":
        low, high = self.support() if self._law.numeric and not self._law.symbolic else (-1, 1)
        if low < 0 < high and not self._law.finite:
            from symdice.die.unbounded import absolute

            return wrap(absolute(self._law))
        return self if low >= 0 else -self if high <= 0 else self.map(abs)

    def __invert__(self) -> "Die":
        """The opposite event."""
        weight, total = _event_weight(self)
        return wrap(event(total - weight, total))

    def __rmatmul__(self, count: Any) -> "Die":
        if type(count) is not int or count < 0:
            count = algebra.number_of_dice(count)
        return wrap(algebra.repeat(count, self._law))

    def __matmul__(self, other: "Die") -> "Die":
        if not isinstance(other, Die):
            raise TypeError(f"the die goes after @, and the number of rolls before it: {brief(other)} @ x")
        return wrap(repeat_randomly(self._law, other._law))

    def _weigh(self, relation: Relation, other: Any) -> tuple[Any, Any]:
        if isinstance(other, float) and math.isinf(other):
            return int(other > 0 and relation != "=="), 1
        return comparison.compare(self._law, relation, law_of(other))

    def __lt__(self, other: Any) -> "Die":
        return wrap(event(*self._weigh("<", other)))

    def __le__(self, other: Any) -> "Die":
        return wrap(event(*self._weigh("<=", other)))

    def __gt__(self, other: Any) -> "Die":
        return ~self.__le__(other)

    def __ge__(self, other: Any) -> "Die":
        return ~self.__lt__(other)

    def eq(self, other: Any) -> "Die":
        """The event that the roll equals a value, or another die's roll.

        >>> P((2 @ d(6)).eq(7))
        Fraction(1, 6)
        """
        return wrap(event(*self._weigh("==", other)))

    def ne(self, other: Any) -> "Die":
        """The event that the roll differs.

        >>> P(d(6).ne(d(6)))
        Fraction(5, 6)
        """
        return ~self.eq(other)

    def between(self, low: Any, high: Any) -> "Die":
        """The event that one roll is from `low` to `high`, both included.

        >>> P((2 @ d(6)).between(4, 8))
        Fraction(23, 36)
        """
        if isinstance(low, Die) or isinstance(high, Die):
            return joint(low, self, high).starmap(lambda first, roll, last: first <= roll <= last)
        (up_to, total), (below, other_total) = self._weigh("<=", high), self._weigh("<", low)
        if total != other_total:
            up_to, below, total = up_to * other_total, below * total, total * other_total
        if not is_sympy(up_to - below):
            return wrap(event(max(up_to - below, 0), total))
        from sympy import Piecewise

        from symdice.symbolic import expression

        ordered = math.inf in (-low, high) or expression(low) <= expression(high)
        return wrap(event(Piecewise((up_to - below, ordered), (0, True)), total))

    def map(self, function: "Callable[[Any], Any] | Mapping[Any, Any]") -> "Die":
        """Replace each outcome by a value or a die. A mapping leaves the outcomes that it lacks as they are.

        >>> d(20).map(lambda roll: d(8) + 4 if roll >= 11 else 0).mean()
        Fraction(17, 4)
        >>> d(3).map({1: 2})
        Die({2: 2, 3: 1})
        """
        table = self._law.table()
        if not callable(function):
            if not isinstance(function, Mapping):
                raise TypeError(f"map takes a function or a dict, not {brief(function)}")
            return self.map(lambda outcome: function.get(outcome, outcome))
        results, weights = list(map(function, table.weights)), table.weights.values()
        if not table.symbolic and _PLAIN.issuperset(map(type, results)):  # the step of most chains and games
            return wrap(Table(merged(results, weights)))
        return wrap(mix(zip(map(part_of, results), weights)))

    def starmap(self, function: Callable[..., Any]) -> "Die":
        """`map` for a die of tuples, with each component as an argument.

        >>> joint(d(6), d(6)).starmap(lambda first, second: first == second).mean()
        Fraction(1, 6)
        """
        return self.map(lambda outcome: function(*outcome))

    def marginal(self, index: int) -> "Die":
        """One component of a die of tuples. Tuples add by component, so a face can carry several symbols.

        >>> (3 @ Die([(1, 0), (0, 1), (1, 1)])).marginal(0).mean()
        Fraction(2, 1)
        """
        try:
            return self.map(operator.itemgetter(whole(index, "the index", None)))
        except IndexError:
            raise SymdiceError(f"some outcomes of {self!r} have no component {index}") from None

    def given(self, condition: Callable[[Any], Any] | Iterable[Any]) -> "Die":
        """The die, knowing that its outcome passes a test or is among some values.

        >>> d(6).given(lambda roll: roll % 2 == 0)
        Die({2: 1, 4: 1, 6: 1})
        """
        if self._law.finite or callable(condition) or not isinstance(condition, Iterable):
            passes = as_test(condition, "given")
            weights = {outcome: weight for outcome, weight in self._law.table().weights.items() if passes(outcome)}
        else:
            require_entries(
                "this condition", operator.length_hint(condition), bits=operator.length_hint(condition) * 50
            )
            weights = {exact(outcome): chance for outcome in condition if (chance := self.pmf(outcome)) != 0}
        if not weights:
            raise SymdiceError(f"the condition is impossible: no outcome of {self!r} meets it")
        return wrap(mix(weights.items()))

    def explode(
        self,
        on: Any = None,
        times: int | None = None,
        *,
        score: Callable[[Any], Any] | None = None,
        penetrate: bool = False,
    ) -> "Die":
        """On these faces (by default the highest) roll again and add: without limit, or at most `times` times.

        `score` gives what each face adds, such as 1 for a success. With `penetrate`, every further roll adds 1 less.

        >>> d(6).explode().mean(), d(6).explode().sf(8)
        (Fraction(21, 5), Fraction(1, 9))
        >>> d(10).explode(score=lambda face: face >= 8).mean()
        Fraction(1, 3)
        """
        from symdice.die.rerolling import explode

        test, times = None if on is None else as_test(on, "explode"), None if times is None else whole(times, "times")
        return wrap(explode(self._law, test, times, score and (lambda face: part_of(score(face))), int(penetrate)))

    def reroll(self, on: Any, times: int | None = None) -> "Die":
        """Roll again on these faces: until another shows, or at most `times` times.

        >>> d(6).reroll([1], times=1).mean(), d(6).reroll(1).mean()
        (Fraction(47, 12), Fraction(4, 1))
        """
        from symdice.die.rerolling import reroll
        from symdice.die.unbounded import without

        times = None if times is None else whole(times, "times")
        if self._law.finite or callable(on) or isinstance(on, Die):
            return wrap(reroll(self._law, as_test(on, "reroll"), times))
        faces = listed_outcomes(on)
        return cut_down(self, faces).reroll(faces, times).map({None: wrap(without(self._law, faces))})

    def clip(self, low: Any = None, high: Any = None) -> "Die":
        """Raise outcomes below `low` to it, and lower those above `high`.

        >>> (d(4) - 2).clip(low=0)
        Die({0: 2, 1: 1, 2: 1})
        """
        low, high = (
            None if end in (None, beyond) else exact(end) for end, beyond in ((low, -math.inf), (high, math.inf))
        )
        with_symbols = any(getattr(end, "free_symbols", None) for end in (low, high))
        if with_symbols or (self._law.symbolic and self._law.finite and any(map(is_sympy, self._law.table().weights))):
            from sympy import Max, Min, oo

            return self.map(lambda x: Min(Max(x + 0, -oo if low is None else low), oo if high is None else high))
        if low is not None and high is not None and low > high:
            raise SymdiceError(f"low must not exceed high, but {brief(low)} > {brief(high)}")
        if not self._law.symbolic:
            first, last = self.support()
            if (low is None or low <= first) and (high is None or last <= high):
                return self
        if not self._law.finite:
            from symdice.die.unbounded import clipped

            return wrap(clipped(self._law, low, high))
        return self.map(lambda x: low if low is not None and x < low else high if high is not None and x > high else x)


def as_test(condition: Any, name: str) -> Callable[[Any], Any]:
    """A test of outcomes, from a function, a collection of outcomes or a single one."""
    if isinstance(condition, Die):
        raise TypeError(f"{name} tests the roll itself, and an event is another roll: write {name}(lambda roll: ...)")
    if callable(condition) and not is_sympy(condition):
        test: Callable[[Any], Any] = condition
        return test
    values = condition if isinstance(condition, range) else listed_outcomes(condition)

    def is_among(outcome: Any) -> bool:
        if type(outcome) is int or not getattr(outcome, "free_symbols", None):
            return outcome in values
        if isinstance(values, range) or (outcome not in values and any(map(is_rational, values))):
            raise SymdiceError(f"{name} cannot tell which number {outcome} is; put in numbers first, with .subs")
        return outcome in values

    return is_among


def listed_outcomes(outcomes: Any) -> frozenset[Any]:
    """A collection of outcomes or a single one, as a set."""
    if isinstance(outcomes, str) or not isinstance(outcomes, Iterable):
        outcomes = [outcomes]
    require_entries("this list of outcomes", operator.length_hint(outcomes))
    return frozenset(map(exact, outcomes))


def cut_down(die: Die, outcomes: Iterable[Any]) -> Die:
    """A die without a table as a finite one: these outcomes, and None for all others."""
    chances = {outcome: die.pmf(outcome) for outcome in outcomes}
    return Die({**chances, None: 1 - sum(chances.values())})


def d(faces: Any) -> Die:
    """The fair die with faces 1 … `faces`.

    >>> 2 @ d(6) + 3
    2 @ d(6) + 3
    """
    if isinstance(faces, (list, tuple, dict, set, range)):
        raise TypeError(f"d takes a number of faces; for a die with these faces write Die({brief(faces)})")
    return wrap(uniform(faces))


def _event_weight(die: Any) -> tuple[Any, Any]:
    if not isinstance(die, Die):
        raise TypeError(
            f"P takes an event such as x >= 7 or x.eq(7), not {brief(die)}; x == y compares two whole distributions"
        )
    law = die._law
    if not law.numeric or not {0, 1}.issuperset(law.bounds()) or not law.whole():
        raise TypeError(f"{die!r} is not an event, whose outcomes are False and True: write P(x >= 7) or x.pmf(7)")
    return law.count("==", 1)


def P(event: Die) -> Exact:
    """The chance of an event, which is any die of False and True.

    >>> P(9 @ d(4) > 6 @ d(6))
    Fraction(48679795, 84934656)
    """
    return quotient(*_event_weight(event))


def joint(*dice: Any) -> Die:
    """The die of tuples, one component for each of these independent dice.

    >>> joint(d(6), d(6)).map(max).mean()
    Fraction(161, 36)
    """
    tables = [law_of(die).table().weights for die in dice]
    require_entries("this joint die", math.prod(map(len, tables)), "A Pool answers questions about many dice")
    weights = map(math.prod, itertools.product(*(table.values() for table in tables)))
    return wrap(table_of(dict(zip(itertools.product(*tables), weights))))
