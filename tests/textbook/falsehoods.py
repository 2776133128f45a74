"""General statements in print that are false, each with a counterexample."""

from fractions import Fraction

import sympy

from symdice import Chain, d, factorizations, games
from symdice.games.pig import Pig
from tests.textbook.claims import listed
from tests.textbook.craps import CRAPS, SPARC, TWO, VARIANT
from tests.textbook.formulas import Statement
from tests.textbook.unusual import has_cycle, small_cycles
from tests.textbook.waiting import DOUBLE_SIX, FIRST_SIX, all_sixes, fairest_start

FALSEHOODS = []


def false(statement, compared, claim, truth, at=None, **ranges):
    FALSEHOODS.append(Statement(statement, compared, "refuted", lambda: (claim, truth), ranges, at))


for name in ["set II", "magic columns"]:
    false(
        f"No cycle survives k ≥ 3 throws ({name})",
        "a cycle",
        lambda: "no",
        lambda k, name=name: has_cycle(name, k),
        {"k": 4},
        k=range(3, 61),
    )
false("Labels up to 6 allow two cycles of three", "cycles", 2, small_cycles)
false(
    "A head start of 7m/2 makes the race fair",
    "fairest start, to 100",
    lambda m: 7 * m // 2,
    fairest_start,
    {"m": 2},
    m=[2, 4],
)


def race_length(a, b):
    """The mean throws of both players, with one die each, when the mover needs a and the other b."""
    return (
        Chain((a, b), lambda need: d(6).map(lambda face: (need[1], need[0] - face)) if need[1] > 0 else None)
        .duration()
        .mean()
    )


false(
    "The race takes 2(a − b)/(7m) throws",
    "mean throws, m = 1",
    lambda a, b: Fraction(2 * (a - b), 7),
    race_length,
    {"a": 20, "b": 20},
    a=[20],
    b=[20],
)
false(
    "The mover, who needs a against b, leads by a − b + 7m/4",
    "the favourite, m = 1",
    lambda a, b: "mover" if a - b + Fraction(7, 4) > 0 else "other",
    lambda a, b: "mover" if games.Race(7, d(6)).chance(7 - a, 7 - b) > Fraction(1, 2) else "other",
    {"a": 1, "b": 7},
    a=[1],
    b=[7],
)
false(
    "Holding at 20 reaches the goal of Piglet soonest",
    "mean turns",
    lambda goal: Pig(goal=goal).turns(20).mean(),
    lambda goal: Pig(goal=goal).solitaire().value,
    {"goal": 21},
    goal=range(2, 101),
)
false(
    "All Sixes takes Σ N·P(done by N) throws on average",
    "the first terms alone, and the mean; one die",
    lambda terms: max(sum(N * FIRST_SIX.cdf(N) for N in range(1, terms + 1)), all_sixes(1)),
    lambda terms: all_sixes(1),
    {"terms": 5},
    terms=range(1, 20),
)
false(
    "For odd n the modes are (7n ± 1)/2",
    "modes",
    lambda n: listed([(7 * n - 1) // 2, (7 * n + 1) // 2]),
    lambda n: listed((n @ d(6)).modes()),
    {"n": 1},
    n=range(1, 16, 2),
)
false(
    "Two pairs of dice have the usual totals",
    "pairs, by the lowest label allowed",
    2,
    lambda lowest: len(list(factorizations(TWO, (6, 6), lowest))),
    {"lowest": 0},
    lowest=[0, 1],
)
false(
    "The wait for a double 6 is skewed left",
    "sign of the skewness",
    -1,
    lambda: int(sympy.sign(DOUBLE_SIX.cumulant(3))),
)


def hand_ending_on_craps():
    game = CRAPS.game()
    return game.duration().mean() / (game.final().pmf("seven out") + game.final().pmf("craps"))


false("An opening 2, 3 or 12 also ends a hand", "mean hand, by that rule", "8.5", hand_ending_on_craps)
for name, game in [("Sparc", SPARC), ("Sparc's variant", VARIANT)]:
    false(
        f"{name} favours the house",
        "the most that pass could win, and its chance",
        lambda game=game: min(game.pass_line().chance, Fraction(1, 2)),
        lambda game=game: game.pass_line().chance,
    )
