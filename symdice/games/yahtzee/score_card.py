"""The score card of Yahtzee: what a roll is worth in each box, and where it may be written.

A roll is an ascending tuple of faces. Five alike, rolled when the yahtzee box is already filled, are a joker if the
upper box of their face is not open: they then also count as a full house and as either straight.
"""

import itertools
import sys
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

from symdice.arguments import brief, collection, integer_argument, one_of, plain_name
from symdice.errors import SymdiceError

Faces: TypeAlias = tuple[int, ...]

UPPER = {"ones": 1, "twos": 2, "threes": 3, "fours": 4, "fives": 5, "sixes": 6}
LOWER = ("three of a kind", "four of a kind", "full house", "small straight", "large straight", "yahtzee", "chance")
BOXES = (*UPPER, *LOWER)

_MOST_POINTS = 10**9  # keeps every score an integer that a float holds exactly


def box_named(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a box is given by its name, such as 'full house', not {brief(name)}")
    box = plain_name(name)
    box = "ones" if box == "aces" else box
    if box not in BOXES:
        raise SymdiceError(f"no box is named {brief(name)}; the boxes are {', '.join(BOXES)}")
    return box


def boxes_named(names: Iterable[str]) -> tuple[str, ...]:
    """One name or several, in the order of the card."""
    boxes = Counter(map(box_named, [names] if isinstance(names, str) else names))
    for box, times in boxes.items():
        if times > 1:
            raise SymdiceError(f"the box {box!r} is named {times} times; a card has it once")
    return tuple(box for box in BOXES if box in boxes)


def fits(box: str, roll: Faces) -> bool:
    """Whether the roll has the pattern that the box asks for."""
    if box in UPPER:
        return UPPER[box] in roll
    if box.endswith("straight"):
        length = 4 if box == "small straight" else 5
        return any(all(face + step in roll for step in range(length)) for face in roll)
    sets = sorted(Counter(roll).values(), reverse=True)
    if box == "full house":
        return sets[:2] == [3, 2]
    return sets[0] >= {"three of a kind": 3, "four of a kind": 4, "yahtzee": len(roll), "chance": 1}[box]


def keeps(roll: Faces) -> list[Faces]:
    """Each different choice of dice to keep, from all of them to none."""
    return list(dict.fromkeys(kept for size in range(len(roll), -1, -1) for kept in itertools.combinations(roll, size)))


class RuleKeywords(TypedDict, total=False):
    """The keywords of `Rules`, for the functions that pass them on."""

    boxes: Collection[str]
    rerolls: int
    bonus: int
    threshold: int
    full_house: int
    small_straight: int
    large_straight: int
    yahtzee: int
    yahtzee_bonus: int
    joker: Literal["free", "forced", "none"]
    dice: int
    faces: int


@dataclass(frozen=True)
class Rules:
    """The parameters of the game. The other functions of this package take the same keywords.

    `bonus` is paid when the upper boxes reach `threshold`, and `yahtzee_bonus` for each yahtzee (all dice alike) rolled
    after one was scored in the yahtzee box. `joker` governs a yahtzee rolled when that box is filled, even with 0:

    - "free": any open box may be used. The roll is a joker unless the upper box of its face is open.
    - "forced": that upper box must be used if it is open; otherwise a lower box, as a joker; otherwise any.
    - "none": it scores as any other roll, and still earns `yahtzee_bonus`.

    >>> Rules(full_house=30).score("full house", [2, 5, 2, 5, 5])
    30
    """

    boxes: Collection[str] = BOXES
    rerolls: int = 2
    bonus: int = 35
    threshold: int = 63
    full_house: int = 25
    small_straight: int = 30
    large_straight: int = 40
    yahtzee: int = 50
    yahtzee_bonus: int = 100
    joker: Literal["free", "forced", "none"] = "free"
    dice: int = 5
    faces: int = 6

    def __post_init__(self) -> None:
        object.__setattr__(self, "boxes", boxes_named(self.boxes))
        if not self.boxes:
            raise SymdiceError("the card needs at least one box")
        one_of(self.joker, "joker", "free", "forced", "none")
        for name, least in (("rerolls", 0), ("threshold", 1), ("dice", 1), ("faces", 1)):
            object.__setattr__(self, name, integer_argument(getattr(self, name), name, least))
        for name in ("bonus", "full_house", "small_straight", "large_straight", "yahtzee", "yahtzee_bonus"):
            object.__setattr__(self, name, integer_argument(getattr(self, name), name))
            if getattr(self, name) > _MOST_POINTS:
                raise SymdiceError(f"{name} must be at most {_MOST_POINTS}, not {brief(getattr(self, name))}")

    def read(self, roll: Iterable[int]) -> Faces:
        """A roll in any order, checked and sorted.

        >>> Rules().read([6, 3, 4, 3, 5])
        (3, 3, 4, 5, 6)
        """
        given = itertools.islice(
            collection(roll, f"a roll is a list of {self.dice} faces"), min(self.dice + 1, sys.maxsize)
        )
        faces = tuple(sorted(integer_argument(face, "a face", 1) for face in given))
        if len(faces) != self.dice or faces[-1] > self.faces:
            raise SymdiceError(f"a roll is {self.dice} faces from 1 to {self.faces}, not {brief(roll)}")
        return faces

    def score(self, box: str, roll: Iterable[int]) -> int:
        """The points of a roll in a box, without jokers or bonuses.

        >>> Rules().score("threes", [3, 3, 4, 5, 6]), Rules().score("small straight", [3, 3, 4, 5, 6])
        (6, 30)
        """
        box, faces = box_named(box), self.read(roll)
        return self._points(box, faces) if fits(box, faces) else 0

    def _points(self, box: str, roll: Faces) -> int:
        if box in UPPER:
            return UPPER[box] * roll.count(UPPER[box])
        if box in ("three of a kind", "four of a kind", "chance"):
            return sum(roll)
        payout: int = getattr(self, box.replace(" ", "_"))
        return payout

    def options(self, roll: Faces, open_boxes: Collection[str]) -> dict[str, int]:
        """The open boxes that a sorted roll may fill, each with its points before bonuses.

        >>> Rules(joker="forced").options((4, 4, 4, 4, 4), ["ones", "large straight", "chance"])
        {'large straight': 40, 'chance': 20}
        """
        joker = False
        if roll[0] == roll[-1] and self.joker != "none" and "yahtzee" in self.boxes and "yahtzee" not in open_boxes:
            own = [box for box in open_boxes if UPPER.get(box) == roll[0]]
            joker = not own
            if self.joker == "forced":
                open_boxes = own or [box for box in open_boxes if box in LOWER] or open_boxes
        return {box: self._points(box, roll) if joker or box in UPPER or fits(box, roll) else 0 for box in open_boxes}

    def ceiling(self) -> int:
        """The most of each box and each bonus added up. No game scores more, and the standard game can score this.

        >>> Rules().ceiling(), Rules(yahtzee_bonus=0).ceiling()
        (1575, 375)
        """
        upper = self.dice * sum(UPPER.get(box, 0) for box in self.boxes)
        highest_total = (self.dice * self.faces,)  # a lower box looks only at the sum
        lower = sum(self._points(box, highest_total) for box in self.boxes if box in LOWER)
        later_yahtzees = (len(self.boxes) - 1) * ("yahtzee" in self.boxes)
        return upper + lower + self.bonus * (upper >= self.threshold) + self.yahtzee_bonus * later_yahtzees
