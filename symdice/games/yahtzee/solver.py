"""Backward induction over the score cards of solitaire Yahtzee, in floating point.

The future depends only on the open boxes, the points that the upper bonus still needs, and whether a yahtzee has been
scored. A bonus that is won or out of reach needs 0. The value V of a card, the mean of the points still to come, is
that of a turn whose last roll is worth the most of gain + V(next card) over the boxes.

A second pass carries the chance of each card forward, which gives the mean of each box. Score so far + V is a
martingale, so the variance of the game is the sum over the turns of the mean of (gain + V(next card) - V(card))².
"""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from symdice import display
from symdice.games.yahtzee.reroll_lattice import Floats, Indices, RerollLattice, tally
from symdice.games.yahtzee.score_card import UPPER, Faces, Rules, keeps


class Entries(NamedTuple):
    """What each entry (row) does to each card (column)."""

    upper_bonus: Indices
    yahtzee_bonus: Indices
    following: Indices  # the index of the next card in the flattened table
    worth: Floats


class Solver:
    """`values[mask, scored, need]` is V, where bit i of the mask says that box i is open."""

    def __init__(self, rules: Rules, progress: bool) -> None:
        self.rules, self.progress, self.lattice = rules, progress, RerollLattice(rules.dice, rules.faces)
        self.boxes = boxes = tuple(rules.boxes)
        self.masks = range(1 << len(boxes))
        self._reach = np.array([rules.dice * sum(UPPER.get(box, 0) for box in self._open(m)) for m in self.masks])
        self.first_need = rules.threshold if rules.bonus and rules.threshold <= int(self._reach[-1]) else 0
        self._list_entries()
        self.values = np.zeros((len(self.masks), 2, self.first_need + 1))
        for mask in self._watched(self.masks[1:]):
            scored, need = self._cards(mask)
            last = self._entries(mask, scored, need).worth.take(self._choices(mask), axis=0).max(axis=0)
            first = self.lattice.with_rerolls(last, rules.rerolls)
            self.values[mask, scored, need] = self.lattice.keep_values(first)[0]

    def _watched(self, masks: range) -> Iterable[int]:
        return display.progress(masks, "cards", shown=self.progress)

    def _open(self, mask: int) -> list[str]:
        return [box for index, box in enumerate(self.boxes) if mask >> index & 1]

    def _list_entries(self) -> None:
        """Number the entries: (box, points, whether the roll is a yahtzee). There are far fewer than rolls × boxes."""
        rolls, options = self.lattice.rolls, self.rules.options
        self._yahtzees = [(column, roll) for column, roll in enumerate(rolls) if roll[0] == roll[-1]]
        plain = [[(*option, roll[0] == roll[-1]) for option in options(roll, self.boxes).items()] for roll in rolls]
        jokers = [
            [(*o, True) for box in self.boxes for o in options(roll, [box]).items()] for _, roll in self._yahtzees
        ]
        entries = sorted(set(itertools.chain(*plain, *jokers)))
        self._number = {entry: number for number, entry in enumerate(entries)}
        self._plain = np.array([[self._number[entry] for entry in row] for row in plain]).T
        self._box, self._points, self._upper, self._alike, self._scores_yahtzee = np.array(
            [
                (self.boxes.index(box), points, points * (box in UPPER), alike, alike and box == "yahtzee")
                for box, points, alike in entries
            ]
        ).T[:, :, None]

    def _choices(self, mask: int) -> Indices:
        """The entries (rows) open to each roll (column). A roll with fewer choices repeats some."""
        boxes = self._open(mask)
        choices: Indices = self._plain[[self.boxes.index(box) for box in boxes]]
        if "yahtzee" not in boxes:
            for column, roll in self._yahtzees:
                allowed = [self._number[box, points, True] for box, points in self.rules.options(roll, boxes).items()]
                choices[:, column] = (allowed * len(boxes))[: len(boxes)]
        return choices

    def upper_totals(self, mask: int) -> int:
        """Bit t is set if the filled upper boxes can total t."""
        totals = 1
        for face in (UPPER[box] for box in self._open(~mask) if box in UPPER):
            for _ in range(self.rules.dice):
                totals |= totals << face
        return totals

    def need(self, mask: int, upper: int) -> int:
        return self.first_need - upper if 0 < self.first_need - upper <= int(self._reach[mask]) else 0

    def _cards(self, mask: int) -> tuple[Indices, Indices]:
        """The `scored` and `need` of the cards with these boxes open."""
        totals, most = self.upper_totals(mask), min(self.first_need, int(self._reach[mask]))
        needs = [0, *(need for need in range(1, most + 1) if totals >> (self.first_need - need) & 1)]
        flags = 2 if "yahtzee" in self._open(~mask) else 1
        return np.repeat(np.arange(flags), len(needs)), np.array(needs * flags)

    def _entries(self, mask: int, scored: Indices, need: Indices) -> Entries:
        """The rows of filled boxes mean nothing, and `_choices` never picks them."""
        rest, missing = mask & ~(1 << self._box), need - self._upper
        upper_bonus = self.rules.bonus * ((need > 0) & (missing <= 0))
        yahtzee_bonus = self.rules.yahtzee_bonus * self._alike * scored
        missing *= (missing > 0) & (missing <= self._reach[rest])
        following = (2 * rest + (scored | self._scores_yahtzee)) * self.values.shape[2] + missing
        worth = self._points + upper_bonus + yahtzee_bonus + self.values.take(following)
        return Entries(upper_bonus, yahtzee_bonus, following, worth)

    def move_values(self, mask: int, scored: int, need: int, roll: Faces, rerolls: int) -> dict[str | Faces, float]:
        """The value of each box that the roll may fill, and of each way to reroll."""
        worth = self._entries(mask, np.array([scored]), np.array([need])).worth
        values: dict[str | Faces, float] = {
            box: float(worth[self._number[box, points, roll[0] == roll[-1]], 0])
            for box, points in self.rules.options(roll, self._open(mask)).items()
        }
        if rerolls:
            last = worth[self._choices(mask)].max(axis=0)
            of_keeps = self.lattice.keep_values(self.lattice.with_rerolls(last, rerolls - 1))
            # Keeping every die only wastes a reroll, so it is never better than the best of these.
            values.update((kept, float(of_keeps[self.lattice.row[kept], 0])) for kept in keeps(roll)[1:])
        return values

    def statistics(self) -> tuple[dict[str, float], float]:
        """The mean of each box and bonus, and the variance of the total."""
        chances = np.zeros_like(self.values)
        chances[-1, 0, self.first_need] = 1
        uses = np.zeros(len(self._number))
        upper_bonus = yahtzee_bonus = variance = 0.0
        for mask in self._watched(self.masks[:0:-1]):
            scored, need = np.nonzero(chances[mask])
            if not (cards := len(need)):
                continue
            entries, choices = self._entries(mask, scored, need), self._choices(mask)
            offers = entries.worth.take(choices, axis=0)
            chosen = choices[offers.argmax(axis=0), np.arange(choices.shape[1])[:, None]]
            ends = self.lattice.final_rolls(offers.max(axis=0), self.rules.rerolls, chances[mask, scored, need])
            flow = tally(chosen * cards + np.arange(cards), ends, entries.worth.size).reshape(-1, cards)
            np.add.at(chances.reshape(-1), entries.following.ravel(), flow.ravel())
            uses += flow.sum(axis=1)
            upper_bonus += float((flow * entries.upper_bonus).sum())
            yahtzee_bonus += float((flow * entries.yahtzee_bonus).sum())
            variance += float((flow * (entries.worth - self.values[mask, scored, need]) ** 2).sum())
        means = tally(self._box, uses * self._points[:, 0], len(self.boxes)).tolist()
        return {**dict(zip(self.boxes, means)), "upper bonus": upper_bonus, "yahtzee bonus": yahtzee_bonus}, variance
