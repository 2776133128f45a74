"""Running an expansion: longer until enough terms are left, and for each remainder of n where that matters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import sympy
from sympy import Expr, Symbol

from symdice.arguments import brief
from symdice.budget import Meter
from symdice.errors import SymdiceError
from symdice.symbolic.asymptotics.expand_formula import Expander
from symdice.symbolic.asymptotics.leading_constants import Constants, NoExpansion, Periodic
from symdice.symbolic.asymptotics.truncated_series import SeriesArithmetic, TooShort
from symdice.symbolic.regions.domains import Domain

T = TypeVar("T")

_PARITIES = {"even": (2, 0), "odd": (2, 1)}
_MOST_CLASSES = 400
_MOST_CANCELLED = 12  # terms


class ResidueClass(NamedTuple, Generic[T]):
    """What was found for the n with this residue."""

    modulus: int
    residue: int
    found: T


def growing(n: object, formulas: Sequence[Expr]) -> tuple[Symbol, list[Expr]]:
    """The symbol that grows and the formulas, in which symbols that share a name have been made one."""
    if not isinstance(n, Symbol):
        raise TypeError(f"the variable that grows must be a sympy symbol, not {brief(n)}")
    symbols = sorted({symbol for formula in formulas for symbol in formula.free_symbols}, key=sympy.srepr)
    named = {symbol.name: symbol for symbol in symbols} | ({n.name: n} if n in symbols else {})
    twins = {symbol: named[symbol.name] for symbol in symbols if symbol != named[symbol.name]}
    return named.get(n.name, n), [formula.xreplace(twins) for formula in formulas]


class Growth:
    """A limit in which n tends to infinity within a domain, while the other symbols stay fixed.

    `conditions` are those that mention n, and `fixed` is the domain of the other symbols.
    """

    def __init__(self, n: Symbol, domain: Domain) -> None:
        self.n, self.domain, self.span = n, domain, domain.spans[n.name]
        if self.span.high or self.span.listed is not None or self.span.fact in ("prime", "composite"):
            raise SymdiceError(f"{n} must be free to grow through the integers or the reals, unlike {self.span}")
        own = [c for c in domain.implied if n.name in {symbol.name for symbol in c.free_symbols}]
        self.conditions = [c.xreplace({x: n for x in c.free_symbols if x.name == n.name}) for c in own]
        others = {name: span for name, span in domain.spans.items() if name != n.name}
        self.fixed = Domain(others, tuple(c for c in domain.conditions if c not in own))
        self.constants = Constants(self.fixed.with_spans(replace(span, listed=None) for span in others.values()))
        self.meter = Meter("this expansion", "Ask for fewer terms")

    def classes(self, ask: Callable[[Expander, bool], T], size: int) -> list[ResidueClass[T]]:
        """What `ask` returns on each residue class of n that the conditions leave, with series of at least `size`
        terms.

        `ask` takes an expander for the class, and whether its series are the longest that will be tried. It raises
        `TooShort` for longer series, and `Periodic` for finer classes.
        """
        try:
            found = list(self._split(ask, size, *_PARITIES.get(self.span.fact, (1, 0))))
        except TooShort:
            raise NoExpansion(
                f"a part is too uncertain: its first {_MOST_CANCELLED} terms cancel, or a floor hides them"
            ) from None
        except ZeroDivisionError:
            raise SymdiceError(f"the formula has no value at some large {self.n}: it divides by 0") from None
        if not found:
            raise SymdiceError(f"the conditions leave no large value for {self.n}")
        return found

    def _split(
        self, ask: Callable[[Expander, bool], T], size: int, modulus: int, residue: int
    ) -> Iterator[ResidueClass[T]]:
        try:
            for more in (0, 2, 6, _MOST_CANCELLED):
                arithmetic = SeriesArithmetic(self.constants, size + more, self.meter)
                expander = Expander(arithmetic, self.n, self.span.integer, modulus, residue)
                try:
                    if all(expander.holds(expander.in_t(condition)) for condition in self.conditions):
                        yield ResidueClass(modulus, residue, ask(expander, more == _MOST_CANCELLED))
                    return
                except TooShort:
                    if more == _MOST_CANCELLED:
                        raise
        except NoExpansion as error:
            if modulus == 1:
                raise
            raise NoExpansion(f"for {self.n} ≡ {residue} (mod {modulus}), {error}", error.doubt) from None
        except Periodic as found:
            finer = modulus * found.period
            if finer > _MOST_CLASSES:
                raise NoExpansion(f"it depends on {self.n} modulo {finer}; put {finer}*{self.n} + r for it") from None
            for j in range(found.period):
                yield from self._split(ask, size, finer, residue + j * modulus)
