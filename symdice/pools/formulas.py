"""Pools with a symbolic number of dice or faces.

The j-th lowest of n dice is above x when fewer than j dice are at most x, a binomial tail. Means add over the kept
dice, and sums of a polynomial over 1 … m are polynomials in m.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy

from symdice.budget import require
from symdice.die.algebra import number_of_dice, repeat
from symdice.die.law import Law, Relation, cumulants_from_moments, quotient
from symdice.die.symbolic_laws import Symbolic, SymbolicTable
from symdice.die.table import Table, add_all, certain
from symdice.die.uniform import Uniform
from symdice.errors import SymdiceError
from symdice.pools.folding import fold_presence
from symdice.pools.rolls import places
from symdice.pools.sources import Cards
from symdice.series.scalars import Exact, is_sympy, whole
from symdice.symbolic.evaluation import FiniteSum
from symdice.symbolic.expressions import assuming, expression, index_beside

Groups = Sequence[tuple[Law, Any]]


def _pool(groups: Groups, put: Callable[[Any], Any]) -> Any:
    from symdice.pools.pool import Pool

    return Pool()._fill([(put(law), number_of_dice(put(count))) for law, count in groups], [])


def _fewer_than(j: int, n: Any, chance: Any) -> Any:
    """The chance of fewer than j successes in n trials."""
    return add_all(sympy.expand_func(sympy.binomial(n, i)) * chance**i * (1 - chance) ** (n - i) for i in range(j))


def _summed(term: Any, k: Any, last: Any) -> Any:
    """Σ term over k = 1 … last."""
    if not term.is_polynomial(k):
        return FiniteSum(term, (k, 1, last))
    coefficients = sympy.Poly(term, k).terms()
    return add_all(
        c * (sympy.bernoulli(e + 1, last + 1) - sympy.bernoulli(e + 1, 1)) / (e + 1) for (e,), c in coefficients
    )


class Kept(Symbolic):
    """`whole_pool` times the total, plus a multiple of some order statistics; a place below 0 counts from the top."""

    depth = 1

    def __init__(
        self, law: Law, n: Any, positions: Sequence[Any], whole_pool: int, picks: list[tuple[int, int]]
    ) -> None:
        self.law, self.n, self.positions, self.whole_pool, self.picks = law, n, positions, whole_pool, picks
        self.single = picks[0][0] if len(picks) == 1 and picks[0][1] == 1 and not whole_pool else None
        if is_sympy(n) and self.single not in (0, -1) and isinstance(positions[0], slice):
            self.single = None  # the slice may be empty

    def describe(self) -> str:
        return f"Pool({self.law.describe()}, {self.n}).keep({', '.join(map(repr, self.positions))})"

    def rebuilt(self, put: Callable[[Any], Any]) -> Law:
        law: Law = _pool([(self.law, self.n)], put).keep(*self.positions)._law
        return law

    def _beyond(self, place: int, at_most: Any, n: Any) -> Any:
        """The chance that the die at this place is above x, given a single die's chance of at most x."""
        return _fewer_than(place + 1, n, at_most) if place >= 0 else 1 - _fewer_than(-place, n, 1 - at_most)

    def _levels(self) -> list[tuple[Any, Any]]:
        """Each face but the highest, with the chance of at most it."""
        table = self.law.table()
        return [(face, expression(quotient(*table.count("<=", face)))) for face in list(table.ordered)[:-1]]

    def table(self) -> Table:
        if self.single is None or (self.law.symbolic and isinstance(self.law, Uniform)):
            self.needs_numbers("anything but the mean" if self.single is None else "the table")
        tails = [1, *(self._beyond(self.single, chance, self.n) for _, chance in self._levels()), 0]
        return SymbolicTable({face: tails[i] - tails[i + 1] for i, face in enumerate(self.law.table().ordered)})

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        if self.single is None or not (self.law.symbolic and isinstance(self.law, Uniform)):
            return super().formula(relation, x)
        m, place = self.law.faces, self.single

        def at_most(y: Any) -> Any:
            return 1 - self._beyond(place, expression(y) / m, self.n)

        x = x if is_sympy(x) else math.floor(x) if relation == "<=" else math.ceil(x) if relation == "<" else x
        if relation == "==":
            inside = sympy.And(expression(x) >= 1, expression(x) <= m, expression(x).is_integer is not False)
            return sympy.Piecewise((at_most(x) - at_most(x - 1), inside), (0, True))
        y = expression(x if relation == "<=" else x - 1)
        return sympy.Piecewise((0, y < 1), (at_most(y), y < m), (1, True))

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        return self.formula(relation, x), 1

    def _moment(self, place: int, order: int) -> Any:
        """Of one order statistic, which counts as 0 where there are too few dice to have it."""
        there, back = assuming([self.n])
        n, rank = there(self.n), place + 1 if place >= 0 else -place
        exists = sympy.Min(n, rank) - sympy.Min(n, rank - 1)
        if isinstance(self.law, Uniform) and self.law.symbolic:
            m, k = self.law.faces, index_beside(self.n, self.law.faces)
            top, tail = m**order, _summed(((k + 1) ** order - k**order) * (1 - self._beyond(place, k / m, n)), k, m - 1)
            bottom = 1
        else:
            self.law.table().need_numbers("a mean")
            faces = [expression(face) ** order for face in self.law.table().ordered]
            steps = zip(faces, faces[1:], self._levels())
            bottom, top, tail = (
                faces[0],
                faces[-1],
                add_all((b - a) * (1 - self._beyond(place, chance, n)) for a, b, (_, chance) in steps),
            )
        # Without the die, every tail above is 1 when counted from the bottom, and 0 from the top.
        return back(top - tail - (top if place >= 0 else bottom) * (1 - exists))

    def cumulants(self, order: int) -> list[Exact]:
        if self.single is not None:
            return cumulants_from_moments([1, *(self._moment(self.single, k) for k in range(1, order + 1))])
        if order > 1:
            self.needs_numbers("anything but the mean")
        total = self.whole_pool * self.n * self.law.cumulants(1)[0]
        return [total + add_all(times * self._moment(place, 1) for place, times in self.picks)][:order]

    def whole(self) -> bool:
        return self.law.whole()


def kept(groups: Groups, hands: Sequence[Cards], positions: Sequence[Any]) -> Law:
    if len(groups) != 1 or hands:
        raise SymdiceError("a formula for kept dice needs equal dice; put in numbers first")
    [(law, n)] = groups
    whole_pool, picks = 0, []
    for position in positions:
        if not is_sympy(n):
            picks += [(place, 1) for span in places([position], n) for place in span]
        elif not isinstance(position, slice):
            picks.append((whole(position, "a position", None), 1))
        else:
            start, stop = position.start or 0, position.stop
            if position.step not in (None, 1) or (stop is not None and (start < 0 <= stop or stop < 0 < start)):
                raise SymdiceError("with a symbolic number of dice, keep or drop from one end at a time")
            if start >= 0 and (stop is None or stop < 0):
                whole_pool += 1
                picks += [(place, -1) for place in [*range(start), *range(stop or 0, 0)]]
            else:
                picks += [(place, 1) for place in range(start, stop or 0)]
    require("this formula", sum(abs(place) + 1 for place, _ in picks) * (0.02 + (0 if is_sympy(n) else n * n * 1e-5)))
    if not picks and whole_pool < 2:
        return repeat(n, law) if whole_pool else certain(0)
    return Kept(law, n, positions, whole_pool, picks)


class Distinct(Symbolic):
    """j of m faces show among n dice with chance C(m, j) · Σ (−1)ᵏ C(j, k) ((j − k)/m)ⁿ."""

    def __init__(self, law: Uniform, n: Any) -> None:
        self.law, self.n = law, n

    def describe(self) -> str:
        return f"Pool({self.law.describe()}, {self.n}).distinct()"

    def rebuilt(self, put: Callable[[Any], Any]) -> Law:
        law: Law = _pool([(self.law, self.n)], put).distinct()._law
        return law

    def _chance(self, j: Any) -> Any:
        m, k = self.law.faces, index_beside(self.n, self.law.faces, j)
        terms = FiniteSum((-1) ** k * sympy.binomial(j, k) * ((j - k) / m) ** self.n, (k, 0, j))
        return sympy.expand_func(sympy.binomial(m, j)) * (terms.doit() if isinstance(j, int) else terms)

    def table(self) -> Table:
        if is_sympy(self.n):
            self.needs_numbers("the table")
        require("this formula", self.n**2 * 1e-3)
        return SymbolicTable({j: self._chance(j) for j in range(1, self.n + 1)})

    def formula(self, relation: Relation, x: Any, *, piecewise: bool = False) -> Exact:
        if relation != "==":
            return super().formula(relation, x)
        return 0 if not is_sympy(x) and (x < 1 or x.denominator > 1) else self._chance(x)

    def count(self, relation: Relation, x: Any) -> tuple[Any, Any]:
        return self.formula(relation, x), 1

    def cumulants(self, order: int) -> list[Exact]:
        m = self.law.faces
        mean = m * (1 - (1 - 1 / m) ** self.n)
        variance = m * (m - 1) * (1 - 2 / m) ** self.n + (m - mean) - (m - mean) ** 2
        return [mean, variance][:order] if order <= 2 else super().cumulants(order)


def distinct(groups: Groups, hands: Sequence[Cards]) -> Law | None:
    """The number of different faces, where the number of faces is a symbol."""
    [law, n], *others = groups
    return Distinct(law, n) if isinstance(law, Uniform) and law.symbolic and not others and not hands else None


def by_presence(groups: Groups, hands: Sequence[Cards], faces: list[Any], step: Callable[..., Any], start: Any) -> Law:
    """A question about which faces show, as sums of n-th powers."""
    tables = [law.table() for law, _ in groups]
    if hands:
        raise SymdiceError("a formula for the faces present needs dice alone")
    there, back = assuming(count for _, count in groups)
    signed: dict[Any, dict[tuple[Any, ...], int]] = {}
    for state, terms in fold_presence([table.weights for table in tables], faces, step, start).items():
        totals = signed.setdefault(state[0], {})
        for amounts, c in terms.items():
            totals[amounts] = totals.get(amounts, 0) + c
    require("this formula", sum(map(len, signed.values())) * 1e-3)

    def within(amounts: tuple[Any, ...]) -> Any:
        powers = (expression(quotient(a, table.total)) ** there(n) for a, table, (_, n) in zip(amounts, tables, groups))
        return sympy.Mul(*powers)

    weights = {result: back(add_all(c * within(a) for a, c in terms.items())) for result, terms in signed.items()}
    table = SymbolicTable({result: weight for result, weight in weights.items() if weight != 0})
    table.total = 1
    return table
