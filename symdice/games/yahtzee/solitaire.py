"""Solitaire Yahtzee played for the best mean score, and advice for any position.

The values are floats. They come from nonnegative numbers by sums, divisions and maxima alone, so nothing cancels: after
n roundings in a row the relative error is at most nu / (1 - nu), with u = 2⁻⁵³. A turn rounds once to add the points,
and `faces` times to average over each die of each roll.
"""

import math
from collections.abc import Iterable
from typing import Unpack

from symdice import display
from symdice.arguments import brief, flag, integer_argument
from symdice.budget import require
from symdice.caching import cached
from symdice.costs import CALL, STEP, capped
from symdice.errors import SymdiceError
from symdice.games.yahtzee.score_card import UPPER, Faces, RuleKeywords, Rules, boxes_named
from symdice.pools.urns import multisets


class Advice(display.Report):
    """`values` maps each move, best first, to the mean of the points still to come, and `best` is the first of them.

    A move is the name of a box to fill or a tuple of dice to keep. Each value is within `error` of the truth.

    >>> advice = Solitaire(boxes=["chance"]).advice([1, 3, 4, 5, 6], rerolls=1)
    >>> advice.best, advice.values[4, 5, 6], advice.values["chance"]
    ((4, 5, 6), 22.0, 19.0)
    """

    def __init__(self, values: dict[str | Faces, float], error: float) -> None:
        self.values = dict(sorted(values.items(), key=lambda item: -item[1]))
        self.best, self.error = next(iter(self.values)), error

    def table(self, style: display.Style = "text") -> str:
        """The moves with their values."""

        def words(move: str | Faces) -> str:
            return f"fill {move}" if isinstance(move, str) else f"keep {' '.join(map(str, move)) or 'nothing'}"

        best = self.values[self.best]
        rows = [(words(move), f"{value:.4f}", f"{best - value:.4f}") for move, value in self.values.items()]
        return display.table(["move", "points to come", "loss"], rows, style, "lrr")


def _require_room(rules: Rules) -> None:
    upper = capped(rules.dice) * sum(UPPER.get(box, 0) for box in rules.boxes)
    needs = 1 + (rules.threshold if rules.bonus and rules.threshold <= upper else 0)
    masks, hands, rolls = 2 ** len(rules.boxes), multisets(rules.faces + 1, rules.dice), capped(rules.rerolls + 1)
    links = hands * capped(rules.dice + rules.faces)
    require(
        "this game of Yahtzee",
        masks * rolls * (capped(rules.dice) * 30 * CALL + links * needs * STEP / 66) + links * 20 * CALL,
        masks * needs * 32 + hands * needs * (rolls + 40) * 16 + links * 100,
        "Use fewer boxes, dice or rerolls",
    )


class Solitaire(display.Report):
    """The game with the best mean score, solved on the spot in floating point. It takes the keywords of `Rules`.

    `error` bounds the distance from the exact answer of `mean()`, `value()` and every value in `advice()`.

    >>> game = Solitaire(boxes=["sixes", "yahtzee", "chance"], threshold=18)
    >>> round(game.mean(), 6), game.error < 1e-10
    (67.158118, True)
    """

    def __init__(self, *, progress: bool = False, **rules: Unpack[RuleKeywords]) -> None:
        self.rules = game = Rules(**rules)
        _require_room(game)
        from symdice.games.yahtzee.solver import Solver  # loads numpy

        self._solver = Solver(game, progress)
        roundings = len(game.boxes) * ((game.rerolls + 1) * game.dice * game.faces + 1)
        self.error = game.ceiling() * roundings / (2**53 - roundings)

    def mean(self) -> float:
        """The mean score of the whole game.

        >>> round(Solitaire(boxes=["chance"]).mean(), 6)
        23.333333
        """
        return self.value()

    @cached
    def _statistics(self) -> tuple[dict[str, float], float]:
        return self._solver.statistics()

    def box_means(self) -> dict[str, float]:
        """The mean of each box, of "upper bonus" and of "yahtzee bonus".

        These and the variance come from a second pass. They describe one best strategy, as moves can tie, and `error`
        does not cover them.

        >>> {box: round(mean, 4) for box, mean in Solitaire(boxes=["sixes"]).box_means().items()}
        {'sixes': 12.6389, 'upper bonus': 0.0, 'yahtzee bonus': 0.0}
        """
        return dict(self._statistics[0])

    def var(self) -> float:
        """The variance of the score, under the strategy of `box_means`.

        >>> round(Solitaire(boxes=["chance"], rerolls=0).var(), 4)
        14.5833
        """
        return self._statistics[1]

    def std(self) -> float:
        """The standard deviation of the score, under the strategy of `box_means`.

        >>> round(Solitaire(boxes=["chance"], rerolls=0).std(), 4)
        3.8188
        """
        return math.sqrt(self.var())

    def _card(self, open_boxes: Iterable[str] | None, upper: int, scored_yahtzee: bool) -> tuple[int, int, int]:
        boxes = tuple(self.rules.boxes)
        still_open = boxes if open_boxes is None else boxes_named(open_boxes)
        for box in still_open:
            if box not in boxes:
                raise SymdiceError(f"this game has no box {box!r}; its boxes are {', '.join(boxes)}")
        mask, upper = sum(1 << boxes.index(box) for box in still_open), integer_argument(upper, "upper")
        totals = self._solver.upper_totals(mask)
        if upper >= totals.bit_length() or not totals >> upper & 1:
            filled = ", ".join(box for box in boxes if box in UPPER and box not in still_open)
            raise SymdiceError(f"the filled upper boxes ({filled or 'none'}) cannot total {brief(upper)}")
        if flag(scored_yahtzee, "scored_yahtzee") and ("yahtzee" in still_open or "yahtzee" not in boxes):
            raise SymdiceError("scored_yahtzee needs a filled yahtzee box")
        return mask, int(scored_yahtzee), self._solver.need(mask, upper)

    def value(self, open_boxes: Iterable[str] | None = None, *, upper: int = 0, scored_yahtzee: bool = False) -> float:
        """The mean of the points still to come, before a turn. An upper bonus that is already won is not among them.

        `upper` is the total of the filled upper boxes; `scored_yahtzee` says that the yahtzee box holds more than 0.

        >>> game = Solitaire(boxes=["fives", "sixes"], threshold=33)
        >>> round(game.value(["sixes"], upper=15), 4), round(game.value(["sixes"], upper=0), 4)
        (25.0586, 12.6389)
        """
        return float(self._solver.values[self._card(open_boxes, upper, scored_yahtzee)])

    def advice(
        self,
        roll: Iterable[int],
        rerolls: int,
        open_boxes: Iterable[str] | None = None,
        *,
        upper: int = 0,
        scored_yahtzee: bool = False,
    ) -> Advice:
        """The value of every move with this roll and so many rerolls left, on a card described as for `value`.

        >>> game = Solitaire(boxes=["threes", "small straight", "large straight"])
        >>> game.advice([3, 3, 4, 5, 6], rerolls=1).best, game.advice([3, 3, 4, 5, 6], rerolls=0).best
        ((3, 4, 5, 6), 'small straight')
        """
        mask, scored, need = self._card(open_boxes, upper, scored_yahtzee)
        if not mask:
            raise SymdiceError("no box is open, so the game is over")
        if (rerolls := integer_argument(rerolls, "rerolls")) > self.rules.rerolls:
            raise SymdiceError(f"a turn has {self.rules.rerolls} rerolls, so {brief(rerolls)} cannot be left")
        return Advice(self._solver.move_values(mask, scored, need, self.rules.read(roll), rerolls), self.error)

    def table(self, style: display.Style = "text") -> str:
        """The mean of each box and of the total."""
        rows = {**self.box_means(), "total": self.mean(), "standard deviation": self.std()}
        return display.table(["box", "mean"], [(name, f"{mean:.4f}") for name, mean in rows.items()], style, "lr")
