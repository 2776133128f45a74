"""What a symbol means: its assumptions, then where it stands, then its name.

A formula is worked out in proxies that carry those facts, so the user's symbols never get assumptions that the user
did not make. Anything that is not linear has a proxy as a whole, because sympy 1.14 takes an even number over 6,
such as 2ⁿ/6, for an integer.
"""

import re
from collections.abc import Collection, Iterable, Iterator

import sympy
from sympy import Add, Dummy, Expr, Symbol
from sympy.printing.printer import Printer

_SIGNS = ("positive", "nonnegative", "negative", "nonpositive")
_KEEP_INTEGERS = (Add, sympy.Mul, sympy.binomial, sympy.factorial, sympy.Min, sympy.Max, sympy.Abs, sympy.Mod)


def _is_named(symbol: Symbol, symbols: str) -> bool:
    return re.fullmatch(rf"[{symbols}](_?\d+)?", symbol.name) is not None


def is_plain(symbol: Symbol) -> bool:
    """Whether the symbol was declared with no assumption."""
    return len(symbol.assumptions0) <= 1


def means_integer(symbol: Symbol) -> bool:
    """Whether the symbol is declared an integer, or is plain and named i to n, r or s, as in k, N or n_1."""
    return bool(symbol.is_integer) or (is_plain(symbol) and _is_named(symbol, "i-nrsI-NRS"))


def means_chance(symbol: Symbol) -> bool:
    """Whether the symbol is named p or q, as in p or q2, and is not declared anything that a chance cannot be."""
    return _is_named(symbol, "pq") and not symbol.is_integer and not symbol.is_nonpositive


class Opaque(sympy.Function):  # type: ignore[misc]
    """A wrapper that equals its argument, and about which sympy deduces nothing until that is a number."""

    is_real = is_transparent = True

    @classmethod
    def eval(cls, argument: Expr) -> Expr | None:
        return argument if argument.is_number else None

    def _sympystr(self, printer: Printer) -> str:
        return str(printer.parenthesize(self.args[0], sympy.printing.precedence.PRECEDENCE["Mul"]))

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        text = str(printer.parenthesize(self.args[0], sympy.printing.precedence.PRECEDENCE["Mul"]))
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"


class Assumptions:
    """The symbols of a question. A symbol in a count is a non-negative integer, and at least 1 if it stands alone.

    Any other is an integer if it is declared one or, with `by_name`, named like one.
    """

    def __init__(self, counts: Iterable[object] = (), *, by_name: bool = True) -> None:
        self._by_name = by_name
        self._counts: dict[Symbol, bool] = {}  # whether it stands alone
        for count in counts:
            for symbol in getattr(count, "free_symbols", ()):
                alone = symbol in (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(count))
                self._counts[symbol] = alone or self._counts.get(symbol, False)
        self._proxies: dict[Expr, Dummy] = {}

    def _signs(self, symbol: Symbol) -> dict[str, bool]:
        """The sympy assumptions on the sign of a symbol: those declared, or else those of a count."""
        declared = {sign: True for sign in _SIGNS if getattr(symbol, f"is_{sign}")}
        if declared or symbol not in self._counts:
            return {"real": True, **declared}
        return {"positive" if self._counts[symbol] else "nonnegative": True}

    def least(self, symbol: Symbol) -> int | None:
        """The greater of 1 and 0 that the symbol is sure to reach, or None if it may be negative."""
        signs = self._signs(symbol)
        if "positive" in signs:
            return int(self.is_integer(symbol))
        return 0 if "nonnegative" in signs else None

    def _signed(self, value: Expr) -> Expr:
        return value.xreplace({symbol: Symbol(symbol.name, **self._signs(symbol)) for symbol in value.free_symbols})

    def is_integer(self, value: Expr) -> bool:
        """Whether the value is sure to be an integer."""
        if value.is_Symbol:
            counted = value in self._counts and value.is_integer is not False
            return counted or (means_integer(value) if self._by_name else bool(value.is_integer))
        if value.is_Pow and not self._signed(value.exp).is_nonnegative:
            return False
        if isinstance(value, sympy.Piecewise):
            return all(self.is_integer(piece) for piece, _ in value.args)
        if value.is_Pow or isinstance(value, (*_KEEP_INTEGERS, Opaque)):
            return all(map(self.is_integer, value.args))
        return bool(value.is_Integer) or isinstance(value, (sympy.floor, sympy.ceiling))

    def assumed(self, value: Expr) -> Expr:
        """The value as a linear combination of proxies, which carry what is known of the terms that they stand for."""
        terms = []
        for coefficient, term in (term.as_coeff_Mul(rational=True) for term in Add.make_args(value)):
            if term.free_symbols and term not in self._proxies:
                signed = self._signed(term)
                facts = {sign: True for sign in _SIGNS if getattr(signed, f"is_{sign}")}
                facts["integer" if self.is_integer(term) else "real"] = True
                self._proxies[term] = Dummy(term.name if term.is_Symbol else "z", **facts)
            terms.append(coefficient * self._proxies.get(term, term))
        return Add(*terms)

    def restored(self, value: Expr) -> Expr:
        """The value with the user's own terms in place of the proxies of `assumed`."""
        return sympy.S(value).xreplace(
            {proxy: Opaque(term) if (term / 6).is_integer else term for term, proxy in self._proxies.items()}
        )


def is_integer_valued(value: Expr, counts: Iterable[object] = ()) -> bool:
    return Assumptions(counts).is_integer(value)


def trial_values(symbols: Collection[Symbol]) -> Iterator[dict[object, object]]:
    """Some values for the symbols, all different and of the kind that their names and assumptions ask for."""
    integers, chances = (2, 3, 5, 4, 7, 1, 6, 9, 0, -2), [sympy.Rational(1, k) for k in (3, 5, 7, 4, 11, 13)]
    for attempt in range(12):
        values = {}
        for index, symbol in enumerate(sorted(symbols, key=str)):
            small = means_chance(symbol) or (attempt % 2 and not means_integer(symbol))
            options = [x for x in map(sympy.S, (*chances, *integers) if small else integers) if _fits(x, symbol)]
            options = options[: len(chances)] if small else options
            values[symbol] = options[(index + attempt) % len(options)] if options else symbol
        yield dict(values)


def _fits(value: Expr, symbol: Symbol) -> bool:
    """Whether a number meets all the assumptions of a symbol."""
    return all(getattr(value, f"is_{fact}") == holds for fact, holds in symbol.assumptions0.items())
