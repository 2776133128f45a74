"""The values that each variable of a claim ranges over, smallest first."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy

from symdice.budget import require
from symdice.errors import SymdiceError
from symdice.series.scalars import brief, exact, is_rational, plain
from symdice.symbolic.expressions import expression

Case = dict[str, Any]

_ALONG_AN_AXIS = 100
_IN_THE_GRID = 400
_DISCRETE = (sympy.factorial, sympy.harmonic, sympy.fibonacci, sympy.gamma)
_FACTS = ("positive", "nonnegative", "negative", "nonpositive", "nonzero", "even", "odd", "prime", "composite")


class Domain(NamedTuple):
    """`symbol` carries the assumptions; integers may also start at `least`."""

    symbol: Any
    least: int | None = None

    def admits(self, value: Any) -> bool:
        number = expression(value)
        if (self.symbol.is_integer and not number.is_integer) or (self.least is not None and number < self.least):
            return False
        return all(
            getattr(self.symbol, f"is_{fact}") in (None, getattr(number, f"is_{fact}")) for fact in (*_FACTS, "integer")
        )

    def samples(self, count: int) -> list[Any]:
        if self.least is not None:
            candidates: Iterator[Any] = itertools.count(self.least)
        elif self.symbol.is_integer:
            candidates = (sign * k for k in itertools.count() for sign in ((1, -1) if k else (1,)))
        else:  # by height, those between 0 and 1 first, since a real symbol is usually a chance
            fractions = (Fraction(a, b) for b in itertools.count(2) for a in range(1, b))
            spread = (
                x
                for q in fractions
                for x in (q, plain(1 / q), -q, q.denominator - 1, q.denominator - 2, 1 - q.denominator)
            )
            candidates = iter(dict.fromkeys(itertools.islice(spread, 30 * count)))
        return list(itertools.islice(filter(self.admits, itertools.islice(candidates, 30 * count)), count))

    def __str__(self) -> str:
        name = self.symbol.name
        if self.least is not None:
            return f"every integer {name} ≥ {self.least}"
        facts = [fact for fact in _FACTS if getattr(self.symbol, f"is_{fact}")][:1]
        return " ".join(["every", *facts, *["integer"] * bool(self.symbol.is_integer), name])


def _roles(formulas: Iterable[Any]) -> tuple[set[str], set[str]]:
    """The names that stand where only a count makes sense, and those that stand where only an integer does."""
    counts: set[Any] = set()
    integers: set[Any] = set()
    divisors: set[Any] = set()
    for node in itertools.chain.from_iterable(map(sympy.preorder_traversal, formulas)):
        if node.is_Pow:
            (divisors if node.exp.could_extract_minus_sign() else set()).update(
                node.base.atoms(sympy.Symbol) & {node.base}
            )
            exponents = node.exp.free_symbols
            (counts if len(exponents) == 1 else integers).update(exponents)
        elif isinstance(node, (sympy.binomial, *_DISCRETE)):
            integers |= node.free_symbols
            if node.args[0].is_Symbol or not isinstance(node, sympy.binomial):
                counts |= node.args[0].free_symbols
        elif isinstance(node, sympy.Sum):
            for _, low, high in node.limits:
                integers |= low.free_symbols | high.free_symbols
                counts |= {high} & high.free_symbols
        elif isinstance(node, sympy.Piecewise):
            integers |= set().union(*(condition.free_symbols for _, condition in node.args))
    return {s.name for s in counts | (divisors & integers)}, {s.name for s in integers}


def unify(
    formulas: Sequence[Any], names: Iterable[str], ranges: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Domain]]:
    """The formulas with one symbol for each name, and its domain. A name used only by functions is a count."""
    symbols = set().union(*(formula.free_symbols for formula in formulas))
    counts, integers = _roles(formulas)
    domains = {}
    for name in sorted({*names, *(symbol.name for symbol in symbols)}):
        declared = [symbol.assumptions0 for symbol in symbols if symbol.name == name]
        facts = {fact: truth for assumptions in declared for fact, truth in assumptions.items()}
        if any(facts[fact] != truth for assumptions in declared for fact, truth in assumptions.items()):
            raise SymdiceError(f"the two symbols named {name} have assumptions that contradict each other")
        given, plain_symbol = ranges.get(name), len(facts) <= 1
        if isinstance(given, range) and given and facts.get("integer") is not False:
            facts["integer"] = True
        elif plain_symbol and (name in counts or not declared):
            facts.update(integer=True, positive=True)
        elif plain_symbol and name in integers:
            facts["integer"] = True
        symbol = sympy.Symbol(name, **facts)
        least = None if not symbol.is_integer else 1 if symbol.is_positive else 0 if symbol.is_nonnegative else None
        if isinstance(given, range) and given and symbol.is_integer:
            least = min(given[0], given[-1]) if least is None else max(least, min(given[0], given[-1]))
        domains[name] = Domain(symbol, least)
    chosen = {symbol: domains[symbol.name].symbol for symbol in symbols}
    return [formula.xreplace(chosen) for formula in formulas], domains


def _listed(name: str, given: Any, case: Case) -> list[Any]:
    if callable(given):
        given = given(**{key: case[key] for key in given.__code__.co_varnames[: given.__code__.co_argcount]})
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = [given]
    values = list(map(exact, itertools.islice(given, 10**6 + 1)))
    if len(values) > 10**6:
        raise SymdiceError(f"the range of {name} has over a million values; leave it out to ask for a proof")
    if not all(is_rational(value) or isinstance(value, sympy.Expr) for value in values):
        return values
    try:
        return sorted(values)
    except TypeError:
        raise TypeError(f"the range of {name} must hold numbers, unlike {brief(given)}") from None


def nested_sums(formula: Any) -> int:
    return max(map(nested_sums, formula.args), default=0) + (
        len(formula.limits) if isinstance(formula, sympy.Sum) else 0
    )


def cases(domains: Mapping[str, Domain], ranges: Mapping[str, Any], depth: int) -> list[Case]:
    """Every combination of the given ranges with a grid, and a longer line along each axis, of the other variables.

    The lines are shorter for sums nested `depth` deep, whose cost grows with that power.
    """
    length = max(4, int(_ALONG_AN_AXIS ** (2 / (max(depth, 1) + 1))))
    free = [name for name in domains if name not in ranges]
    side = min(length, int(_IN_THE_GRID ** (1 / len(free)))) if free else 0
    samples = [domains[name].samples(length) for name in free]
    ranks = set(itertools.product(*(range(min(side, len(values))) for values in samples)))
    for axis, values in enumerate(samples if len(free) > 1 else []):
        ranks |= {tuple(rank if i == axis else 2 for i in range(len(free))) for rank in range(len(values))}
    ranked = [(list(rank), {name: values[r] for name, values, r in zip(free, samples, rank)}) for rank in ranks]
    for name in sorted(ranges, key=lambda name: callable(ranges[name])):
        fixed = None if callable(ranges[name]) else _listed(name, ranges[name], {})
        require("these cases", len(ranked) * len(fixed or [0]) * 3e-5)
        ranked = [
            ([*rank, place], {**case, name: value})
            for rank, case in ranked
            for place, value in enumerate(_listed(name, ranges[name], case) if fixed is None else fixed)
        ]
    ranked.sort(key=lambda item: (sum(item[0]), item[0]))
    return [dict(sorted(case.items())) for _, case in ranked]
