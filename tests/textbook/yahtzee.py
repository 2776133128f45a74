"""Yahtzee: one turn, and the whole solitaire game."""

from functools import cache

from symdice.games import yahtzee
from tests.textbook.claims import Subject, listed

SUBJECT = Subject()
game = cache(yahtzee.Solitaire)


def other_boxes():
    return {box: mean for box, mean in game().box_means().items() if box != "small straight" and "bonus" not in box}


def plays_of(*roll):
    moves = {throw: game().advice(roll, rerolls).best for throw, rerolls in [("first", 2), ("second", 1), ("third", 0)]}
    return {throw: move if isinstance(move, str) else listed(move) for throw, move in moves.items()}


s = SUBJECT.section("Yahtzee, one turn", "Five dice and three throws, played for one box. The book has none of these.")
for key, box in [
    ("yahtzee", "yahtzee"),
    ("four-kind", "four of a kind"),
    ("three-kind", "three of a kind"),
    ("full-house", "full house"),
    ("small-straight", "small straight"),
    ("large-straight", "large straight"),
]:
    s.ask(f"yahtzee-turn-{key}", box, yahtzee.best_chance, box)
s.ask("yahtzee-turn-chance", "mean sum", yahtzee.best_mean, "chance")

s = SUBJECT.section("Yahtzee", "Thirteen turns alone, for the best mean, with bonuses and the free choice of joker.")
s.ask("yahtzee-max", "top score without yahtzee bonuses", lambda: yahtzee.Rules(yahtzee_bonus=0).ceiling())
s.ask("yahtzee-optimal-mean", "mean score", lambda: game().mean(), slow=True)
s.ask("yahtzee-optimal-sd", "standard deviation", lambda: game().std(), slow=True)
s.leave("yahtzee-outcomes", "cases in Woodward's solution", "It depends on how his program stored positions.")
s.ask(
    "yahtzee-33456",
    "opening play of 3 3 4 5 6, by throw",
    plays_of,
    3,
    3,
    4,
    5,
    6,
    slow=True,
    note="Probably a dropped 6.",
)
s.ask("table-6-5", "mean of a box", other_boxes, slow=True)
s.ask(
    "yahtzee-small-straight-mean",
    "mean of the small straight",
    lambda: game().box_means()["small straight"],
    slow=True,
    note="One digit is wrong; the box never holds more than 30.",
)
