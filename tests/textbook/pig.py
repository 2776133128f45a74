"""Piglet, Pig and Hog."""

from functools import cache
from itertools import count

from symdice import P, Pool, d
from symdice.games.pig import Hog, Pig
from tests.textbook.claims import Subject, listed

SUBJECT = Subject()


@cache
def piglet_fewest_turns():
    return Pig().solitaire().value


@cache
def piglet_turns_holding_20():
    return Pig().turns(20).mean()


s = SUBJECT.section(
    "Piglet", "One die adds to a turn total until it is banked, or lost to a 1. The goal is 100. Others call this Pig."
)
s.ask("piglet-threshold", "turn total at which a throw breaks even", Pig().break_even)
s.ask("piglet-squares-threshold", "the same, scoring squares", Pig(score=lambda face: face**2).break_even)
s.ask("piglet-turn-mean", "mean turn, holding at 20", lambda: Pig().turn(20).mean())
s.ask("piglet-solitaire-optimal", "fewest turns on average", piglet_fewest_turns)
s.ask(
    "piglet-solitaire-hold-20",
    "mean turns, holding at 20",
    piglet_turns_holding_20,
    says=lambda turns: "the fewest possible" if turns == piglet_fewest_turns() else "more than the fewest",
    note="Holding at 20 gives one turn its best mean. It does not reach 100 soonest, which takes 12.5452 turns.",
)
s.ask("piglet-two-player", "first of two players wins", lambda: Pig().duel(tolerance=1e-11).value, slow=True)

SHORT = Pig(dice=2, wipe=False, goal=24)
short_plan = cache(SHORT.solitaire)


def first_hold():
    plan = Pig(dice=2, wipe=False).solitaire(tolerance=1e-9)
    return next(total for total in count(4) if plan.move((0, total)) == "hold")


def banks_early():
    return "never" if all(short_plan().move((0, total)) == "roll" for total in range(4, 24)) else "sometimes"


s = SUBJECT.section(
    "Pig",
    "Piglet with two dice, where either 1 loses the turn total. For two players a double 1 also wipes the bank; "
    "alone it does not. The goal is 24 unless stated.",
)
s.ask(
    "pig-two-player",
    "first of two players wins, to 100",
    lambda: Pig(dice=2).duel(tolerance=1e-11).value,
    slow=True,
    note="The print fits the game with one die, 0.5306, which elsewhere has the name Pig.",
)
s.ask("pig-safe-throw", "a throw has no 1", lambda: P(Pool(d(6), 2).lowest() > 1))
s.ask("pig-cost-at-23", "mean turns with 23 banked", lambda: short_plan().value_of((23, 0)))
for n in range(2, 7):
    s.ask(f"pig-24-on-throw-{n}", f"goal reached on throw {n}", lambda n: SHORT.throws_to(24).pmf(n), n)
s.ask("pig-24-probability", "goal reached in one turn", lambda: 1 - SHORT.throws_to(24).pmf("bust"))
s.ask("pig-24-turns", "mean turns, never banking early", lambda: SHORT.turns(24).mean())
s.ask(
    "pig-24-critical",
    "mean turns from scratch at which banking 23 breaks even",
    lambda: short_plan().value_of((23, 0)) / P(Pool(d(6), 2).lowest().eq(1)),
    note="The print is 1 less, and is right if only failed turns count. Either way, banking early does not pay.",
)
s.ask("pig-24-never-bank", "banking early pays", banks_early)
s.ask(
    "pig-100-first-bank",
    "first total to hold at, alone to 100",
    first_hold,
    slow=True,
    note="The book says only about 25, and not whether a double 1 wipes the bank. If it does, the total is 21.",
)

hog_duel = cache(lambda: Hog().duel(tolerance=1e-11))

s = SUBJECT.section("Hog", "Each turn is one throw of any number of dice, and scores nothing if a 1 shows. To 100.")
s.ask("hog-best-mean", "best mean turn", lambda: Hog().turn(Hog().best_counts()[0]).mean())
s.ask("hog-best-count", "dice that give it", lambda: listed(Hog().best_counts()))
s.ask("hog-first-player", "first of two players wins", lambda: hog_duel().value, slow=True)
s.ask(
    "hog-opening",
    "dice to open with",
    lambda: hog_duel().move((0, 0)),
    says=lambda dice: "5 or 6" if dice in (5, 6) else "neither",
    slow=True,
)
s.ask(
    "hog-max-dice",
    "most dice ever thrown",
    lambda: max(hog_duel().move((mine, theirs)) for mine in range(100) for theirs in range(100)),
    slow=True,
)
