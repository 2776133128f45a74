"""One die or several as a table, with a choice of columns."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from symdice import display
from symdice.algebra.scalars import exact, is_rational, is_sympy
from symdice.arguments import brief, flag, integer_argument, plain_name
from symdice.budget import backstop
from symdice.caching import cached
from symdice.die.rows import MOST_ROWS, Row, Rows, Tabular, evenly, in_given_order, shown_outcome
from symdice.die.sweeps import Parameter, Subjects, Sweep, dice_by_name, sweep
from symdice.errors import SymdiceError
from symdice.typesetting import Math

COLUMNS = ("ways", "probability", "percent", "at least", "at most", "bar")
_MOST_WAYS = 10**12
_BAR = 24  # characters
_SPREADSHEET_DIGITS = 15


def _bar(chance: Any, greatest: Any) -> Math:
    fraction = float(chance / greatest) if greatest else 0
    eighths = round(fraction * _BAR * 8)
    return Math("█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip(), rf"\rule{{{6 * fraction:.2f}em}}{{1.2ex}}")


def _formula(value: object, text: str, style: display.Style) -> Math | str:
    if style != "latex" or not is_sympy(value):
        return text
    from symdice.symbolic.expressions.printing import spelt

    return Math(text, spelt(value, latex=True))


class _Columns:
    """The cells of one die, for its own outcomes and for those of the dice beside it."""

    def __init__(self, die: Tabular, style: display.Style, full: bool, digits: int | None) -> None:
        self.die, self.style, self.full = die, style, full
        self.is_complete = full or style == "csv"  # which has no place to say what it leaves out
        self.found = die.rows(None if self.is_complete else MOST_ROWS, digits=digits)
        self.known = {row.outcome: row for row in self.found.rows}
        self.has_numbers = not die._law.symbolic
        is_rounded = self.has_numbers and not is_rational(self.found.rows[0].chance)
        self.working_digits = (digits or 6) if is_rounded else None
        self.digits = digits or (_SPREADSHEET_DIGITS if style == "csv" else None)  # it would take 1/6 for a date

    def usual(self) -> list[str]:
        """The columns of the die on its own."""
        first, rows = self.found.rows[0], self.found.rows
        wanted = {
            "ways": first.ways and (self.full or all(row.ways and row.ways < _MOST_WAYS for row in rows)),
            "probability": True,
            "percent": self.has_numbers and self.style != "csv",
            "at least": first.at_least,
            "bar": self.has_numbers and self.style not in ("latex", "csv"),
        }
        return [column for column, is_wanted in wanted.items() if is_wanted]

    def check(self, column: str) -> None:
        if column in ("at least", "at most"):
            self.die._require_numbers(f'the column "{column}"')
        if column in ("percent", "bar") and not self.has_numbers:
            raise SymdiceError(f'the column "{column}" needs rational numbers in place of symbols; use .subs')

    @cached
    def _counts(self) -> Mapping[Any, Any]:
        return self.die.counts()

    @cached
    def _greatest(self) -> Any:
        return max(row.chance for row in self.found.rows)

    def _row(self, outcome: Any) -> Row:
        if outcome not in self.known:
            if self.die._law.numeric and (is_rational(outcome) or is_sympy(outcome)):
                self.known[outcome] = self.die._row(outcome, self.working_digits)
            else:
                chance = Fraction(0) if self.die._law.numeric else self.die.pmf(outcome)
                self.known[outcome] = Row(outcome, None, chance, None)
        return self.known[outcome]

    def _exactly(self, value: Any) -> Math | str:
        if is_rational(value):
            return str(value) if self.is_complete else display.number(value)
        return f"≈{value}" if self.has_numbers else _formula(value, str(value), self.style)

    def _chance(self, value: Any) -> Math | str:
        return display.decimal(value, self.digits) if self.digits and is_rational(value) else self._exactly(value)

    def _tail(self, column: str, row: Row) -> Any:
        if column == "at least":
            return row.chance + self.die.sf(row.outcome) if row.at_least is None else row.at_least
        if is_rational(row.at_least) and is_rational(row.chance):
            return 1 - row.at_least + row.chance
        return self.die.cdf(row.outcome, digits=self.working_digits)  # a difference of decimals would lose digits

    def cell(self, column: str, outcome: Any) -> Math | str:
        row = self._row(outcome)
        match column:
            case "ways":
                return self._exactly(row.ways or self._counts.get(outcome, 0))
            case "probability":
                return self._chance(row.chance)
            case "percent" if self.style == "csv":
                return self._chance(100 * row.chance)
            case "percent":
                return display.percent(row.chance)
            case "bar":
                return _bar(row.chance, self._greatest)
        tail = self._tail(column, row)
        return display.percent(tail) if self.has_numbers and not self.digits else self._chance(tail)

    def left_out(self, outcomes: Sequence[Any]) -> Rows:
        """What a table of these outcomes does not show."""
        rows = list(map(self._row, outcomes))
        if not self.has_numbers:
            return Rows(rows)
        if not self.die._law.numeric:
            return Rows(rows, unlikely=1 - sum(row.chance for row in rows))
        if not all(map(is_rational, outcomes)):
            return self.found._replace(skipping=False)
        below = (-self.die).sf(-outcomes[0], digits=self.working_digits)  # type: ignore[operator]
        return Rows(rows, below, self.die.sf(outcomes[-1], digits=self.working_digits))


def _chosen(columns: object) -> list[str]:
    names = [columns] if isinstance(columns, str) or not isinstance(columns, Iterable) else list(columns)
    chosen = [plain_name(str(name)) for name in names]
    if not chosen or not set(chosen) <= set(COLUMNS):
        raise SymdiceError(f"the columns must be some of {', '.join(COLUMNS)}; not {brief(columns)}")
    return chosen


def _shared_rows(parts: Mapping[str, _Columns], full: bool) -> tuple[list[Any], list[str]]:
    """The outcomes of several dice, and notes on what is left out."""
    every = in_given_order([row.outcome for row in part.found.rows] for part in parts.values())
    is_skipping = any(part.found.skipping for part in parts.values())
    outcomes = every if full or not all(map(is_rational, every)) else evenly(every, MOST_ROWS)
    notes = [f"{name}: {note}" for name, part in parts.items() for note in part.left_out(outcomes).notes()]
    return outcomes, notes + ["not every row is shown"] * (is_skipping or len(outcomes) < len(every))


def _headers(name: str, columns: list[str], style: display.Style) -> list[str]:
    """The name stands over the first column, and in CSV over all, since programs find a column by its heading."""
    first, *others = ("" if column == "bar" else column for column in columns)
    others = [f"{name}: {column}" for column in others] if style == "csv" else others
    return [name if first in ("percent", "probability", "") else f"{name}: {first}", *others]


@backstop()
def _of_dice(
    dice: Mapping[str, Tabular], columns: list[str] | None, full: bool, digits: int | None, style: display.Style
) -> str:
    parts = {name: _Columns(die._under(frozenset()), style, full, digits) for name, die in dice.items()}
    first, *others = parts.values()
    if columns is not None:
        chosen = columns
    elif others:
        in_percent = all(part.has_numbers and not part.digits for part in parts.values())
        are_ordered = all(part.found.rows[0].at_least for part in parts.values())
        chosen = ["percent" if in_percent else "probability", *["at least"] * are_ordered]
    else:
        chosen = first.usual()
    cells = [(part, column) for part in parts.values() for column in chosen]
    for part, column in cells:
        part.check(column)
    if others:
        outcomes, notes = _shared_rows(parts, first.is_complete)
        headers = [header for name in parts for header in _headers(name, chosen, style)]
    else:
        outcomes, notes = in_given_order([first.known]), first.found.notes()
        headers = ["" if column == "bar" else column for column in chosen]

    if conditions := sorted({str(condition) for die in dice.values() for condition in die._conditions}):
        notes = [*notes, f"only where {' and '.join(conditions)}"]

    def label(outcome: Any) -> Math | str:
        if style == "csv" and is_rational(outcome) and outcome.denominator != 1:
            return display.decimal(outcome, _SPREADSHEET_DIGITS)
        return _formula(outcome, shown_outcome(outcome, first.is_complete), style)

    rows = [[label(outcome), *(part.cell(column, outcome) for part, column in cells)] for outcome in outcomes]
    align = "r" + "".join("l" if column == "bar" else "r" for _, column in cells)
    return display.table(["outcome", *headers], rows, style, align, notes)


def _of_sweep(found: Sweep, digits: int | None, style: display.Style) -> str:
    def cell(name: str, height: Any) -> str:
        if digits or style == "csv":
            return display.decimal(height, digits or _SPREADSHEET_DIGITS)
        if found.measures[name] == "chance":
            return display.percent(height)
        return str(round(height)) if 1000 <= abs(height) < 10**12 else display.decimal(height, 4)

    labels = [value if isinstance(value, float) else shown_outcome(exact(value)) for value in found.values]
    rows = zip(labels, *([cell(name, height) for height in heights] for name, heights in found.curves.items()))
    return display.table([found.parameter, *found.curves], rows, style, "r" * (len(found.curves) + 1))


def table(
    *dice: Subjects,
    style: display.Style = "text",
    columns: Iterable[str] | None = None,
    over: Parameter | None = None,
    full: bool = False,
    digits: int | None = None,
) -> str:
    """Dice side by side, from a dict of named ones or a list; or with `over`, their means or chances as in `plot`.

    `columns` are some of "ways", "probability", "percent", "at least", "at most" and "bar". The rest is as on a die.

    >>> from symdice import d
    >>> print(table({"dagger": d(4), "fists": 2 @ d(2)}))
      outcome    dagger    at least    fists    at least
    ---------  --------  ----------  -------  ----------
            1       25%        100%       0%        100%
            2       25%         75%      25%        100%
            3       25%         50%      50%         75%
            4       25%         25%      25%         25%
    """
    digits = None if digits is None else integer_argument(digits, "digits", 1)
    if over is None:
        chosen = None if columns is None else _chosen(columns)
        write = partial(_of_dice, dice_by_name(dice, "table"), chosen, flag(full, "full"), digits)
    elif columns is None:
        write = partial(_of_sweep, sweep(dice, over), digits)
    else:
        raise TypeError("with over=, each die has one column, its mean or its chance; leave out columns=")
    return display.Text(write) if style == "text" else write(style)
