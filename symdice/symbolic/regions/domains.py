"""What each letter of a claim ranges over: by a range or a condition, then its assumptions, its place and its name."""

import inspect
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from symdice.algebra.scalars import Outcome, Rational, exact, is_number, is_rational, is_sympy, plain
from symdice.arguments import brief
from symdice.errors import SymdiceError
from symdice.symbolic.expressions.assumptions import is_plain, means_chance, means_integer
from symdice.symbolic.expressions.constants import floor_of
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.regions.case_splits import Cell, Work
from symdice.symbolic.regions.index_polynomials import Variable
from symdice.symbolic.regions.polyhedra import Bound, Region

Case: TypeAlias = dict[str, Outcome]

# The signs of a − b for which a relation holds between a and b.
ORDERS = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
MOST_LISTED = 10**6
_OF_WHOLES = (
    sympy.factorial,
    sympy.factorial2,
    sympy.subfactorial,
    sympy.harmonic,
    sympy.fibonacci,
    sympy.lucas,
    sympy.catalan,
    sympy.bell,
    sympy.bernoulli,
    sympy.totient,
)
_FACTS: dict[str, Callable[[Symbol], Basic | None]] = {
    "prime": lambda x: None,
    "composite": lambda x: None,
    "even": lambda x: sympy.Eq(sympy.Mod(x, 2), 0),
    "odd": lambda x: sympy.Eq(sympy.Mod(x, 2), 1),
    "nonzero": lambda x: sympy.Ne(x, 0),
}
_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}


class End(NamedTuple):
    value: Rational
    closed: bool = True


@dataclass(frozen=True)
class Span:
    """One letter. `listed` holds its values, or gives them from other letters. `guessed` is real for want of a sign."""

    name: str
    whole: bool
    low: End | None = None
    high: End | None = None
    fact: str = ""
    listed: tuple[Outcome, ...] | Callable[..., object] | None = None
    guessed: bool = False

    def admits(self, value: Outcome) -> bool:
        if not is_number(value) or (self.whole and not isinstance(value, int)):
            return False
        inside = (
            end is None or (value - end.value) * side > 0 or (end.closed and value == end.value)
            for end, side in ((self.low, 1), (self.high, -1))
        )
        return all(inside) and (not self.fact or bool(getattr(expression(value), f"is_{self.fact}")))

    @property
    def is_empty(self) -> bool:
        low, high = self.low, self.high
        return bool(low and high and (high.value - low.value, low.closed and high.closed) < (0, True))

    def bounded(self, end: End, side: int, *, first: bool = True) -> "Span":
        """With a lower end for `side` 1, or an upper one. The `first` replaces a default, and later ones narrow."""
        if self.whole:
            end = End(side * (math.ceil(side * end.value) if end.closed else math.floor(side * end.value) + 1))
        own = self.low if side > 0 else self.high
        if own and not first and (side * own.value, not own.closed) > (side * end.value, not end.closed):
            return self
        return replace(self, low=end) if side > 0 else replace(self, high=end)

    @property
    def variable(self) -> Variable:
        """The symbol as a cell knows it. Its name lacks the marks that cells give to variables of their own."""
        return Variable(self.name.replace("#", "♯").replace("′", "'"), self.whole)

    def values(self, case: Case) -> list[Outcome]:
        if not callable(self.listed):
            return list(self.listed or ())
        return list(_listed(self.name, self.listed(**{name: case[name] for name in parameters(self.listed, ())})))

    def __str__(self) -> str:
        name, low, high = self.name, self.low, self.high
        if callable(self.listed):
            return f"{name} as given"
        if self.listed is not None:
            return f"{name} {described(self.listed)}"
        every = " ".join(filter(None, ["every", self.fact, "integer" if self.whole else "real", name]))
        if low and high and low.value == high.value:
            return f"{name} = {low.value}"
        if low and high:
            between = f"with {low.value} {'<≤'[low.closed]} {name} {'<≤'[high.closed]} {high.value}"
            return f"{every} from {low.value} to {high.value}" if self.whole else f"{every} {between}"
        if low:
            return f"{every} {'>≥'[low.closed]} {low.value}"
        return f"{every} {'<≤'[high.closed]} {high.value}" if high else every


def described(values: Collection[Outcome]) -> str:
    wholes = {value for value in values if isinstance(value, int)}
    if len(wholes) == len(values) > 3 and max(wholes) - min(wholes) < len(wholes):
        return f"from {min(wholes)} to {max(wholes)}"
    shown = [str(value) if is_rational(value) else brief(value) for value in values]
    return "= " + ", ".join(shown if len(shown) < 7 else [*shown[:3], "…", f"{shown[-1]} ({len(shown)} values)"])


def written(condition: Basic) -> str:
    if isinstance(condition, (sympy.And, sympy.Or)):
        return f"({(' and ' if isinstance(condition, sympy.And) else ' or ').join(map(written, condition.args))})"
    if not condition.is_Relational:
        return str(condition)
    return f"{condition.lhs} {_SIGNS.get(condition.rel_op, condition.rel_op)} {condition.rhs}"


@dataclass(frozen=True)
class Domain:
    spans: Mapping[str, Span]
    conditions: tuple[Basic, ...] = ()

    @property
    def free(self) -> list[Span]:
        return [span for span in self.spans.values() if span.listed is None]

    @property
    def implied(self) -> list[Basic]:
        """The conditions, with those that the assumptions amount to."""
        facts = (_FACTS[span.fact](Symbol(span.name)) for span in self.spans.values() if span.fact)
        return [*self.conditions, *(fact for fact in facts if fact is not None)]

    def variables(self, formulas: Iterable[Basic]) -> dict[Symbol, Variable]:
        """The variable that stands for each free symbol of the formulas in `cell`."""
        return {x: self.spans[x.name].variable for formula in formulas for x in formula.free_symbols}

    def cell(self, work: Work) -> Cell:
        """The box between the ends of the spans. It contains the domain, since it ignores lists and conditions."""
        bounds = [
            Bound((span.variable.form - end.value) * side, end.closed)
            for span in self.spans.values()
            for end, side in ((span.low, 1), (span.high, -1))
            if end
        ]
        return Cell(Region(bounds, work.meter), {}, work).naming(*(span.variable for span in self.spans.values()))

    def with_spans(self, spans: Iterable[Span]) -> "Domain":
        return replace(self, spans={**self.spans, **{span.name: span for span in spans}})

    def narrowed(self, condition: Basic) -> "Domain":
        if (bound := _as_bound(condition)) and self.spans[bound[0]].listed is None:
            name, end, side = bound
            return self.with_spans([self.spans[name].bounded(end, side, first=False)])
        return replace(self, conditions=(*self.conditions, condition))

    def meeting(self, other: "Domain") -> "Domain":
        """The part of this domain that is also in another, which has the same letters or fewer."""
        spans = dict(self.spans)
        for name, theirs in other.spans.items():
            for end, side in ((theirs.low, 1), (theirs.high, -1)):
                spans[name] = spans[name].bounded(end, side, first=False) if end else spans[name]
        conditions = {written(condition): condition for condition in (*self.conditions, *other.conditions)}
        return Domain(spans, tuple(conditions.values()))

    def __str__(self) -> str:
        parts = list(map(str, self.spans.values())) or [""]
        for place, span in reversed(list(enumerate(self.spans.values()))):
            kind = parts[place].partition(f" {span.name} ")[0]
            if place and kind in ("every integer", "every real") and parts[place - 1].startswith(kind):
                parts[place] = parts[place].removeprefix(f"{kind} ")
        *others, last = parts
        letters = f"{', '.join(others)} and {last}" if others else last
        return f"{letters}, where {' and '.join(map(written, self.conditions))}" if self.conditions else letters


def parameters(function: Callable[..., object], ranged: Collection[str]) -> dict[str, inspect.Parameter]:
    """Those that need a value, and those that have a range."""
    declared = inspect.signature(function).parameters
    catching = [parameter for parameter in declared.values() if parameter.kind is parameter.VAR_KEYWORD]
    return {name: parameter for name in ranged for parameter in catching} | {
        name: parameter
        for name, parameter in declared.items()
        if name in ranged or (parameter.default is parameter.empty and "VAR" not in parameter.kind.name)
    }


def _listed(name: str, given: object) -> tuple[Outcome, ...]:
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found: list[Outcome] = list(map(exact, itertools.islice(values, MOST_LISTED + 1)))
    if len(found) > MOST_LISTED:
        raise SymdiceError(f"the range of {name} has over a million values; give a range(...) or an Interval")
    if any(getattr(value, "free_symbols", None) for value in found):
        raise TypeError(f"the range of {name} must hold numbers, unlike {brief(given)}; a condition goes in where=")
    return tuple(sorted(set(found)) if all(map(is_number, found)) else found)  # type: ignore[type-var]


def _whole_places(node: Basic) -> Iterator[Expr]:
    """The expressions that stand where only a whole number can."""
    if isinstance(node, _OF_WHOLES):
        yield node.args[0]
    elif isinstance(node, (sympy.binomial, sympy.ff, sympy.rf)) or (node.is_Pow and node.base.is_negative):
        yield node.args[1]
    elif isinstance(node, (sympy.Sum, sympy.Product)):
        yield from (limit for _, *limits in node.limits for limit in limits)


def _standing_whole(formulas: Iterable[Basic]) -> set[str]:
    nodes = (node for formula in formulas for node in sympy.preorder_traversal(formula))
    places = (term for node in nodes for place in _whole_places(node) for term in sympy.Add.make_args(place))
    return {symbol.name for term in places if term.is_polynomial() for symbol in term.free_symbols}


def _default(name: str, symbols: Collection[Symbol], stands_whole: bool) -> Span:
    facts = {fact: holds for symbol in symbols for fact, holds in symbol.assumptions0.items()}
    if any(facts[fact] != holds for symbol in symbols for fact, holds in symbol.assumptions0.items()):
        raise SymdiceError(f"the two symbols named {name} have assumptions that contradict each other")
    if facts.get("real") is False:
        raise SymdiceError(f"a letter must stand for a real number, unlike {name}")
    symbol, is_real = Symbol(name, **facts), name[0] in "xyz" and not name[1:].lstrip("_").isalpha()
    is_chance = means_chance(symbol) and (is_plain(symbol) or bool(symbol.is_nonnegative))
    whole = means_integer(symbol) or (stands_whole and not (is_real or is_chance) and symbol.is_integer is None)
    span = Span(
        name, whole, guessed=not (whole or is_real or is_chance or (symbol.is_real and not symbol.is_nonnegative))
    )
    if symbol.is_nonnegative or is_chance or (whole and is_plain(symbol)):
        span = span.bounded(End(0, bool(symbol.is_nonnegative and not symbol.is_positive)), 1)
    if symbol.is_nonpositive:
        span = span.bounded(End(0, not symbol.is_negative), -1)
    if is_chance and not whole and span.low:
        span = span.bounded(End(1, span.low.closed), -1)
    facts.update({"nonzero": False} if span.low or span.high else {})
    return replace(span, fact=next((fact for fact in _FACTS if facts.get(fact)), ""))


def _as_bound(condition: Basic) -> tuple[str, End, int] | None:
    """The letter, the end and its side, if the condition is a rational bound on one letter."""
    if not condition.is_Relational or condition.rel_op in ("==", "!=") or len(condition.free_symbols) != 1:
        return None
    [letter], difference = condition.free_symbols, condition.gts - condition.lts
    constant, term = difference.as_coeff_Add()
    slope, rest = term.as_coeff_Mul()
    if rest != letter or not (constant.is_Rational and slope.is_Rational):
        return None
    return letter.name, End(plain(Fraction(exact(-constant / slope))), "=" in condition.rel_op), 1 if slope > 0 else -1


def _conditions(where: object) -> Iterator[Basic]:
    if isinstance(where, (list, tuple, set, frozenset, sympy.And)):
        for part in getattr(where, "args", where):
            yield from _conditions(part)
    elif where is False or where is sympy.false:
        raise SymdiceError("where= is False: write sympy.Eq(a, b) or sympy.Ne(a, b), and mind the assumptions")
    elif isinstance(where, sympy.Contains):
        yield from _conditions(where.args[1].as_relational(where.args[0]))
    elif isinstance(where, sympy.core.relational.Relational | BooleanFunction):
        yield where.xreplace({number: expression(number) for number in where.atoms(sympy.Float)})
    elif where is not None and where is not True and not isinstance(where, BooleanAtom):
        raise TypeError(f"where= takes a sympy condition such as k <= n, or a list of them, not {brief(where)}")


def _ranged(span: Span, given: object, is_declared: bool) -> tuple[Span, list[Basic]]:
    """The span for a range, and the conditions that the range amounts to."""
    letter, open_span = Symbol(span.name), Span(span.name, span.whole, fact=span.fact)
    if isinstance(given, sympy.Interval):
        ends = [expression(end) for end in (given.start, given.end)]
        is_wide = all(end.is_Integer or not end.is_Number or end.is_infinite for end in ends) and ends[1] - ends[0] != 1
        sides = zip(ends, (">" if given.left_open else ">=", "<" if given.right_open else "<="))
        conditions = [sympy.Rel(letter, end, order, evaluate=False) for end, order in sides if not end.is_infinite]
        return replace(
            open_span, whole=span.whole and (is_declared or (is_wide and given is not sympy.S.Reals))
        ), conditions
    if isinstance(given, range) and given[MOST_LISTED:]:
        given = sympy.Range(given.start, given.stop, given.step)
    if given in (sympy.S.Naturals, sympy.S.Naturals0, sympy.S.Integers) if isinstance(given, Basic) else False:
        given = sympy.Range(given.inf, sympy.oo)  # type: ignore[attr-defined]
    if isinstance(given, sympy.Range) and (given.free_symbols or given.size > MOST_LISTED):
        ends = [given.inf, given.sup] if not given.free_symbols else [given.start, given.stop - 1]
        conditions = [sympy.Rel(letter, e, o, evaluate=False) for e, o in zip(ends, (">=", "<=")) if not e.is_infinite]
        first = next((end for end in ends if not end.is_infinite), 0)
        conditions += [sympy.Eq(sympy.Mod(letter - first, abs(given.step)), 0)] if abs(given.step) != 1 else []
        return replace(open_span, whole=True), conditions
    if isinstance(given, sympy.Set) and not isinstance(given, (sympy.FiniteSet, sympy.Range)):
        return replace(open_span, whole=span.whole and is_declared), [given.as_relational(letter)]
    if callable(given) and not is_sympy(given):
        return replace(span, listed=given, guessed=False), []
    values = _listed(span.name, given)
    if not values:
        raise SymdiceError(f"the range of {span.name} is empty")
    if all(isinstance(value, int) for value in values) and (span.whole or isinstance(given, (range, sympy.Range))):
        return Span(span.name, True, End(values[0]), listed=values), []  # type: ignore[arg-type]
    return replace(span if all(map(span.admits, values)) else Span(span.name, False), listed=values, guessed=False), []


def _with_bounds(spans: dict[str, Span], conditions: list[Basic]) -> Domain:
    """A bound on one letter replaces that letter's default on its side, and on the other if they leave nothing."""
    given: set[tuple[str, int]] = set()
    others = []
    for condition in conditions:
        for symbol in condition.free_symbols:
            spans[symbol.name] = replace(spans[symbol.name], guessed=False)
        if (bound := _as_bound(condition)) is None or spans[bound[0]].listed is not None:
            others.append(condition)
            if (bound := _rough_bound(condition)) is None or spans[bound[0]].listed is not None:
                continue
        name, end, side = bound
        span = spans[name].bounded(end, side, first=(name, side) not in given)
        if span.is_empty and (name, -side) not in given:
            span = replace(span, high=None) if side > 0 else replace(span, low=None)
        if span.is_empty:
            raise SymdiceError(f"the conditions leave no value for {name}")
        spans[name] = span
        given.add((name, side))
    return Domain(spans, tuple(others))


def _rough_bound(condition: Basic) -> tuple[str, End, int] | None:
    """A whole end just outside an irrational one."""
    if condition.is_Relational and condition.rel_op not in ("==", "!="):
        for letter, end, side in ((condition.gts, condition.lts, 1), (condition.lts, condition.gts, -1)):
            if letter.is_Symbol and end.is_number and end.is_finite:
                return letter.name, End(side * floor_of(side * end)), side
    return None


def domain_of(
    formulas: Collection[Basic],
    symbols: Collection[Symbol],
    names: Collection[str],
    where: object,
    ranges: Mapping[str, object],
) -> Domain:
    """`symbols` are the claim's. `names` are the parameters of its functions, which stand as whole numbers do."""
    conditions, known = list(_conditions(where)), {*names, *(symbol.name for symbol in symbols)}
    if unknown := sorted(set(ranges) - known):
        letters = f"its letters are {', '.join(sorted(known))}" if known else "it has no letters"
        raise SymdiceError(f"the claim has no variable named {unknown[0]}; {letters}")
    for condition in conditions:
        if known.isdisjoint(symbol.name for symbol in condition.free_symbols):
            raise SymdiceError(f"the condition {written(condition)} has no letter of the claim")
    sets = [given for given in ranges.values() if isinstance(given, sympy.Set)]
    symbols = {*symbols, *(symbol for part in (*conditions, *sets) for symbol in part.free_symbols)}
    standing, spans = _standing_whole(formulas) | set(names), {}
    for name in sorted({*names, *(symbol.name for symbol in symbols)}):
        own = [symbol for symbol in symbols if symbol.name == name]
        spans[name] = _default(name, own, name in standing)
        if name in ranges:
            is_declared = any(symbol.is_integer for symbol in own) or name in standing - set(names)
            spans[name], more = _ranged(spans[name], ranges[name], is_declared)
            conditions += more
    for span in spans.values():
        if callable(span.listed) and (missing := set(parameters(span.listed, ())) - set(spans)):
            raise SymdiceError(f"the range of {span.name} depends on {min(missing)}, which is no letter of the claim")
    return _with_bounds(spans, conditions)
