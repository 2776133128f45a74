"""`Chain`: a Markov chain on any hashable states, explored from its start."""

import enum
from collections.abc import Callable
from functools import cached_property
from typing import Any

from symdice.budget import Meter, rough
from symdice.chains.graph import Field, Numbering, chance_of, plain_number
from symdice.chains.totals import ONE_STEP, Duration, Total
from symdice.die import Die
from symdice.die.core import law_of, wrap
from symdice.die.law import Law
from symdice.die.table import table_of
from symdice.errors import SymdiceError
from symdice.series.linear import advanced, components, settle, transposed
from symdice.series.scalars import Exact, brief, exact, whole


class _Marker(enum.Enum):
    NEVER = "the chain goes on for ever"
    ANY = "any ending"

    def __repr__(self) -> str:
        return self.name


NEVER = _Marker.NEVER
_SQUARED_STATES = 40  # at most this many, and a far step is a matrix power


class Chain:
    """`step(state)` returns a die of next states, or None at an ending. The start is a state or a die of states.

    >>> ruin = Chain(1, lambda stake: None if stake in (0, 3) else stake + Die([-1, 1]))
    >>> ruin.final().pmf(3), ruin.duration().mean(), ruin.duration(ending=3).mean()
    (Fraction(1, 3), Fraction(2, 1), Fraction(8, 3))
    """

    def __init__(self, start: Any, step: Callable[[Any], Any]) -> None:
        if not callable(step):
            raise TypeError(f"step must be a function from a state to a die of states, not {brief(step)}")
        self._step = step
        self._numbering = Numbering(
            "a chain with this many states", "Check that they are finite, and merge those that behave alike"
        )
        self._states = self._numbering.states
        self._symbolic = False
        self._rows: list[dict[int, Any]] = []
        self._start = self._row(start)

    def __repr__(self) -> str:
        return f"<Chain from {brief(self._states[0])}{', ...' * (len(self._start) > 1)}>"

    def _row(self, following: Any) -> dict[int, Any]:
        table = law_of(following).table()
        self._symbolic |= table.symbolic
        total = table.total
        return {j: chance_of(w, total) for j, w in zip(self._numbering.number(table.weights), table.weights.values())}

    def _explore(self, last: float) -> list[dict[int, Any]]:
        """The rows of the states up to this number."""
        while len(self._rows) < len(self._states) and len(self._rows) <= last:
            following = self._step(self._states[len(self._rows)])
            self._rows.append({} if following is None else self._row(following))
        return self._rows

    @cached_property
    def _system(self) -> tuple[Field, dict[int, Any], list[dict[int, Any]]]:
        start, *edges = (dict(row) for row in [self._start, *self._explore(float("inf"))])
        return Field([start, *edges], self._symbolic), start, edges

    @cached_property
    def _closed(self) -> list[tuple[list[int], Any]]:
        """The sets of states that are never left, endings among them, each with the chance of arriving there."""
        field, start, edges = self._system
        closed = [
            c for c in components(edges) if (not edges[c[0]] or set(c).issuperset(j for i in c for j in edges[i]))
        ]
        if len(closed) == 1:
            return [(closed[0], field.one)]
        inside = {i for component in closed for i in component}
        into = transposed([{} if i in inside else row for i, row in enumerate(edges)])
        visits = settle(into, [start.get(i, field.zero) for i in range(len(edges))], field.repeat)
        return [(component, sum((visits[i] for i in component), field.zero)) for component in closed]

    def never_ends(self) -> Exact:
        """The chance of going on for ever.

        >>> from symdice import d
        >>> Chain(0, lambda state: d(2) if state == 0 else None if state == 1 else 2).never_ends()
        Fraction(1, 2)
        """
        field, _, edges = self._system
        return field.answer(sum((chance for states, chance in self._closed if edges[states[0]]), field.zero))

    def final(self) -> Die:
        """The die of the ending. If the chain may go on for ever, that is the outcome `NEVER`.

        >>> from symdice import d
        >>> Chain(0, lambda total: None if total >= 2 else total + d(2)).final()
        Die({2: 3, 3: 1})
        """
        field, _, edges = self._system
        chances = {self._states[i]: field.answer(chance) for [i, *_], chance in self._closed if not edges[i]}
        return wrap(table_of({**chances, NEVER: never} if (never := self.never_ends()) != 0 else chances))

    def stationary(self) -> Die:
        """The share of time spent in each state in the long run.

        >>> Chain("sun", lambda sky: Die({"sun": 3, "rain": 1}) if sky == "sun" else Die(["sun", "rain"])).stationary()
        Die({'sun': 2, 'rain': 1})
        """
        field, _, edges = self._system
        shares = {}
        for states, chance in self._closed:
            # The visits to each state between two visits to the first.
            places = {i: place for place, i in enumerate(states)}
            into = transposed([{places[j]: p for j, p in edges[i].items() if j != states[0]} for i in states])
            visits = settle(into, [field.one if i == states[0] else field.zero for i in states], field.repeat)
            scale = chance / sum(visits)
            shares.update({self._states[i]: field.answer(count * scale) for i, count in zip(states, visits)})
        return wrap(table_of(shares))

    def after(self, steps: int) -> Die:
        """The die of the state after this many steps; an ending stays put. The states need not be finite in number.

        >>> Chain(0, lambda place: place + Die([-1, 1])).after(2)
        Die({-2: 1, 0: 2, 2: 1})
        """
        steps, meter = whole(steps, "the number of steps"), Meter("this many steps")
        chances, before = dict(self._start), None
        for done in range(steps):
            rows = self._explore(max(chances))
            if chances == before:
                break
            if len(rows) == len(self._states) <= _SQUARED_STATES < (steps - done) / 5 and not self._symbolic:
                chances = advanced([row or {i: 1} for i, row in enumerate(rows)], chances, steps - done)
                break
            work = sum(len(rows[i]) + 1 for i in chances) * (1e-3 if self._symbolic else 1e-6 + done * 1e-8)
            Meter(meter.what).charge(meter.seconds + work * rough(steps - done) * all(rows[i] for i in chances))
            meter.charge(work)
            before, chances = chances, {}
            for i, chance in before.items():
                for j, p in (rows[i] or {i: 1}).items():
                    term = (plain_number(chance) * plain_number(p)) if self._symbolic else chance * p
                    chances[j] = chances.get(j, 0) + (term.expand() if hasattr(term, "expand") else term)
        return wrap(table_of({self._states[i]: plain_number(chance) for i, chance in chances.items()}))

    def duration(self, ending: Any = _Marker.ANY) -> Die:
        """The die of the number of steps; given the ending, if one is named or a test of endings is.

        >>> from symdice import d
        >>> Chain(0, lambda total: None if total >= 2 else total + d(2)).duration().pmf(1)
        Fraction(1, 2)
        """
        return wrap(self._total(Duration, lambda state, following: ONE_STEP, ending))

    def total(self, reward: Callable[[Any, Any], Any], ending: Any = _Marker.ANY) -> Die:
        """The die of the sum of `reward(state, next_state)`, a number or a die, over all steps.

        >>> from symdice import d
        >>> until_six = Chain(0, lambda face: None if face == 6 else d(6))
        >>> until_six.total(lambda face, next_face: face).mean()
        Fraction(15, 1)
        """
        laws: dict[Any, Law] = {}

        def law(state: Any, following: Any) -> Law:
            found = law_of(reward(state, following))
            if not found.numeric:
                raise TypeError(f"a reward must be a number or a die of numbers, unlike {found.describe()}")
            return laws.setdefault(found.recipe(), found)

        return wrap(self._total(Total, law, ending))

    def _total(self, kind: type[Total], reward: Callable[[Any, Any], Law], ending: Any) -> Law:
        rows, states = self._explore(float("inf")), self._states
        wanted = ending if callable(ending) else lambda state: ending is _Marker.ANY or state == exact(ending)
        leading = set()
        for component in components(rows):
            if any(j in leading for i in component for j in rows[i]) or (
                not rows[component[0]] and wanted(states[component[0]])
            ):
                leading.update(component)
        if ending is _Marker.ANY and len(leading) < len(rows):
            raise SymdiceError(
                f"the chain never ends with chance {self.never_ends()}; give ending= to ask about the rest"
            )
        if not leading:
            raise SymdiceError(f"the chain cannot reach the ending {brief(ending)}")
        places = {i: place for place, i in enumerate(sorted(leading))}
        start, *edges = (
            {places[j]: plain_number(p) for j, p in row.items() if j in places}
            for row in [self._start, *(rows[i] for i in places)]
        )
        rewards = [{places[j]: reward(states[i], states[j]) for j in rows[i] if j in places} for i in places]
        return kind(
            start, edges, rewards, self._symbolic or any(law.symbolic for row in rewards for law in row.values())
        )
