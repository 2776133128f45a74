"""The rerolls of one turn, for many score cards at once.

Hands of 0 to 5 dice, ordered by inclusion, form a lattice. Kept dice are worth the mean over the next face of the hand
with one die more. The best keep within a hand is the hand itself, or the best within a hand of one die fewer. So a
reroll is one sweep down the lattice and one up. Every array has a row for each hand and a column for each card.
"""

import itertools
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]


class RerollLattice:
    def __init__(self, dice: int, faces: int) -> None:
        sides = range(1, faces + 1)
        levels = [list(itertools.combinations_with_replacement(sides, size)) for size in range(dice + 1)]
        self.faces, self.rolls = faces, levels[-1]
        self.row = row = {hand: number for number, hand in enumerate(itertools.chain(*levels))}
        spans = [slice(row[level[0]], row[level[-1]] + 1) for level in levels]
        self.full = spans[-1]
        self._larger = [
            (span, np.array([[row[tuple(sorted((*hand, face)))] for hand in level] for face in sides]))
            for span, level in zip(spans, levels[:-1])
        ]
        self._smaller = [
            (span, np.array([[row[hand[:i] + hand[i + 1 :]] for hand in level] for i in range(len(level[0]))]))
            for span, level in zip(spans[1:], levels[1:])
        ]

    def keep_values(self, of_rolls: Floats) -> Floats:
        """The value of keeping each hand and rolling the other dice. Row 0 keeps nothing."""
        values = np.empty((len(self.row), of_rolls.shape[1]))
        values[self.full] = of_rolls
        for span, larger in reversed(self._larger):
            values[span] = values.take(larger, axis=0).sum(axis=0) / self.faces
        return values

    def with_rerolls(self, of_rolls: Floats, rerolls: int) -> Floats:
        """The value of each roll when it may be rerolled so many times."""
        for _ in range(rerolls):
            best = self.keep_values(of_rolls)
            for span, smaller in self._smaller:
                np.maximum(best[span], best.take(smaller, axis=0).max(axis=0), out=best[span])
            of_rolls = best[self.full]
        return of_rolls

    def _best_keeps(self, of_rolls: Floats) -> tuple[Floats, Indices]:
        """One step of `with_rerolls`, and the row that each roll keeps."""
        best = self.keep_values(of_rolls)
        kept = np.repeat(np.arange(len(best))[:, None], best.shape[1], axis=1)
        for span, smaller in self._smaller:
            for rows in smaller:
                rival = best.take(rows, axis=0)
                np.copyto(kept[span], kept.take(rows, axis=0), where=rival > best[span])
                np.maximum(best[span], rival, out=best[span])
        return best[self.full], kept[self.full]

    def _roll(self, kept: Indices, chances: Floats) -> Floats:
        """The chances of the rolls that follow when each row of `kept` is held with the chance beside it."""
        cards = chances.shape[1]
        hands = tally(kept * cards + np.arange(cards), chances, len(self.row) * cards).reshape(-1, cards)
        for span, larger in self._larger:
            each_face = hands[span] / self.faces
            for rows in larger:
                hands[rows] += each_face
        return hands[self.full]

    def final_rolls(self, of_rolls: Floats, rerolls: int, chances: Floats) -> Floats:
        """The chance that a turn is played on each card, as given, and under best play ends with each roll."""
        choices = []
        for _ in range(rerolls):
            of_rolls, kept = self._best_keeps(of_rolls)
            choices.append(kept)
        chances = self._roll(np.zeros((1, len(chances)), np.intp), chances[None, :])
        for kept in reversed(choices):
            chances = self._roll(kept, chances)
        return chances


def tally(indices: Indices, weights: Floats, size: int) -> Floats:
    """The total weight at each of `size` indices."""
    return np.asarray(np.bincount(indices.ravel(), weights.ravel(), size), np.float64)
