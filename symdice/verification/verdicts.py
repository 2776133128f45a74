"""The results of `verify` and `audit`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from symdice import display
from symdice.series.scalars import exact, is_rational, is_sympy


def shown(value: Any) -> str:
    """A value with its decimal beside it, or in its place if it is long."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) or hasattr(value, "_mpf_"):
        return f"{float(value):.10g}"
    number = exact(value)
    if is_rational(number) and not isinstance(number, bool):
        if max(abs(number.numerator), number.denominator) > 10**24:
            return f"≈ {display.decimal(number, 10)}"
        return str(number) if number.denominator == 1 else f"{number} ≈ {display.decimal(number, 8)}"
    text = str(value)
    if is_sympy(value) and value.is_number and value.is_finite:
        return f"{text if len(text) < 40 else ''} ≈ {value.evalf(8, chop=True)}".strip()
    return text if len(text) <= 120 else f"{text[:100]} …"


def place(case: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in case.items())


@dataclass(frozen=True, repr=False)
class Verdict(display.Report):
    """`reason` names the proof or the cases. For a refuted formula, `claim` and `truth` are their values there."""

    status: Literal["proved", "checked", "refuted"]
    reason: str
    claim: Any
    truth: Any
    counterexample: dict[str, Any] | None = None

    def __bool__(self) -> bool:
        return self.status != "refuted"

    def __repr__(self) -> str:
        return f"{self.status}: {self.reason}"

    def table(self, style: display.Style = "text") -> str:
        return display.table(["verdict", "why"], [(self.status, self.reason)], style)


@dataclass(frozen=True, repr=False)
class Audit(display.Report):
    """Labelled verdicts; true unless one is refuted."""

    verdicts: list[tuple[str, Verdict]]

    def __bool__(self) -> bool:
        return all(verdict for _, verdict in self.verdicts)

    def __getitem__(self, label: str) -> Verdict:
        return dict(self.verdicts)[label]

    def summary(self) -> str:
        statuses = Counter(verdict.status for _, verdict in self.verdicts)
        return f"{statuses['proved']} proved, {statuses['checked']} checked, {statuses['refuted']} refuted"

    def __repr__(self) -> str:
        return f"{self.table()}\n\n{self.summary()}"

    def table(self, style: display.Style = "text") -> str:
        """The table as "text", "markdown", "html" or "latex"."""
        rows = [
            (
                label,
                shown(v.claim),
                shown(v.truth),
                v.status + (f" at {place(v.counterexample)}" if v.counterexample else ""),
            )
            for label, v in self.verdicts
        ]
        return display.table(["question", "claimed", "right", "verdict"], rows, style)

    def markdown(self) -> str:
        return self.table("markdown")
