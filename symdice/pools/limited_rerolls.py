"""Rerolling once some dice of a pool: the lowest first, or by a priority among the faces.

Of equal dice, a binomial number qualify, and each case is a few groups of independent dice. Any other pool is read from
the bottom while the rerolled dice are taken out and counted. Read backwards, that knows from its start how many new
dice to roll. If the priority is not the order of reading, the last face to be rerolled is guessed at the start, and the
wrong guesses are dropped at the end.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from operator import add

from symdice.algebra.field import Weight, bits_of, quotient
from symdice.algebra.scalars import Number, Outcome
from symdice.costs import CALL, capped
from symdice.engine import Law, Test, finite_law, split
from symdice.pools.automata import Automaton, FaceScan, Layer, Move, Reversed, Rolled, Starting, State, Together
from symdice.pools.multisets import Cases, Joined, Multiset, require_cases
from symdice.pools.plain import Plain
from symdice.pools.rules import combined

Guess = tuple[int, int] | None  # the rank of the last face to be rerolled, and how many of it are


def of_equal_dice(die: Law, n: int, on: Test, most: int) -> Multiset:
    """The multiset of n of a die after the lowest dice that pass a test, at `most` so many, are rolled again."""
    weight_table = die.weight_table()
    again, kept = split(weight_table, on)
    if not again or not most:
        return Plain([(die, n)])
    require_cases("these rerolls", n + 1, n, bits_of(weight_table.total))
    p, cases = quotient(sum(again.values()), weight_table.total), list[tuple[Multiset, Weight]]()
    for low in range(n + 1) if kept else [n]:
        rolled: Multiset = Plain([*([(finite_law(kept), n - low)] if kept else []), (die, min(low, most))])
        if low > most:
            rolled = Joined(rolled, Plain([(finite_law(again), low)]).extreme(low - most, top=True))
        cases.append((rolled, math.comb(n, low) * p**low * (1 - p) ** (n - low)))
    return Cases(cases)


class _Removing(Automaton):
    """Several groups of dice, without the dice that are rerolled.

    The state is the inner automaton's, how many are taken out of each group, and the guess. `ranks` gives the priority
    of each face that qualifies; among equal faces, the first group's go first. Only a `Reversed` may read this
    automaton, since a wrong guess cannot be completed.
    """

    def __init__(self, inner: Automaton, groups: int, ranks: Mapping[Outcome, int], most: int) -> None:
        super().__init__(inner.scan)
        self.inner, self.ranks, self.most = inner, ranks, most
        guesses: list[Guess] = [None]
        if most and (order := [ranks[face] for face in self.faces if face in ranks]) != sorted(order):
            self.meter.charge(capped(most) * len(ranks) * CALL, capped(most) * len(ranks) * 300)
            guesses = [(len(ranks), 0), *((rank, n) for rank in range(len(ranks)) for n in range(1, most + 1))]
        self.starts = {(state, (0,) * groups, guess): w for state, w in inner.starts.items() for guess in guesses}

    def moves(self, index: int) -> Layer:
        inner, rank = self.inner.layer(index), self.ranks.get(self.faces[index])

        def from_state(state: tuple[State, tuple[int, ...], Guess]) -> Sequence[Move]:
            found: list[Move] = []
            room, guess = self.most - sum(state[1]), state[2]
            self.meter.charge(len(moves := inner(state[0])) * 2 * CALL)
            for counts, rest, weight in moves:
                shown = sum(counts)
                if rank is None or (guess and rank > guess[0]):
                    wanted = 0
                else:
                    wanted = min(shown, room) if guess is None else guess[1] if rank == guess[0] else shown
                if wanted <= min(shown, room):
                    taken: list[int] = []
                    for count in counts:
                        taken.append(min(count, wanted - sum(taken)))
                    found.append(((shown - wanted,), (rest, tuple(map(add, state[1], taken)), guess), weight))
            return found

        return from_state

    def guessed_right(self, state: tuple[State, tuple[int, ...], Guess]) -> bool:
        """Whether a final state has used up the rerolls exactly if its guess names a last face."""
        return state[2] is None or (sum(state[1]) == self.most) == (state[2][1] > 0)

    def completion(self, index: int, state: State) -> Weight:
        return self.inner.completion(index, state[0])  # wrong guesses included


class Rerolled(Multiset):
    """Independent groups of dice, after at `most` so many that show one of these `faces` are rolled again.

    Each group is a multiset, and the die that replaces one of its dice. The faces come in the order of their priority.
    """

    def __init__(self, groups: Sequence[tuple[Multiset, Law]], faces: Sequence[Outcome], most: int) -> None:
        self.groups, self.most = groups, most
        self.ranks = {face: rank for rank, face in enumerate(faces)}

    def describe(self) -> str:
        return f"({' + '.join(dice.describe() for dice, _ in self.groups)}).reroll(...)"

    def faces(self) -> Collection[Outcome]:
        return dict.fromkeys(face for dice, die in self.groups for face in (*dice.faces(), *die.weight_table().weights))

    def sizes(self) -> tuple[Number, Number]:
        return sum(dice.sizes()[0] for dice, _ in self.groups), sum(dice.sizes()[1] for dice, _ in self.groups)

    def is_rational(self) -> bool:
        return all(dice.is_rational() and die.weight_table().field.rational for dice, die in self.groups)

    def automaton(self, scan: FaceScan) -> Automaton:
        """The dice that stay, joined with as many new dice of each group as its start says were taken out."""
        if not scan.descending:
            return Reversed(self.automaton(scan.backwards()))
        together = reduce(
            lambda a, b: Together(a, b, add), (dice.automaton(scan.backwards()) for dice, _ in self.groups)
        )
        removing = _Removing(together, len(self.groups), self.ranks, self.most)
        result: Automaton = Reversed(removing)
        starts = {state: (state[1], w) for state, w in result.starts.items() if removing.guessed_right(state)}
        for index, (dice, die) in enumerate(self.groups):
            weight_table, most = die.weight_table(), min(self.most, dice.max_size())
            result = combined(result, Rolled(scan, [(weight_table.weights, most)]))
            starts = {
                (state, taken[index]): (taken, weight * weight_table.total ** (most - taken[index]))
                for state, (taken, weight) in starts.items()
            }
        return Starting(result, {state: weight for state, (_, weight) in starts.items()})
