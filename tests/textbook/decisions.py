"""The maximization game, Turn the Die and Roller Coaster."""

from functools import cache
from itertools import combinations_with_replacement

from symdice import games
from tests.textbook.claims import Subject, common, listed

SUBJECT = Subject()
FACES = range(1, 7)
maximization = cache(games.maximization)


def also_frozen(others):
    return maximization(5).move((*others, 6))[:-1]


def highest_rethrown(count):
    return max(sum(others) for others in combinations_with_replacement(FACES, count) if also_frozen(others) != others)


def face_rules():
    frozen, thrown = set(), set()
    for others in (roll for count in range(1, 5) for roll in combinations_with_replacement(FACES, count)):
        kept = also_frozen(others)
        frozen.update(kept)
        thrown.update(others[: len(others) - len(kept)])
    return f"never {listed(f for f in FACES if f not in thrown)}; always {listed(f for f in FACES if f not in frozen)}"


s = SUBJECT.section(
    "The maximization game",
    "After each throw at least one die is frozen and the rest are thrown again, for the greatest mean total. There are "
    "five dice unless stated. The spare dice are all but the highest.",
)
for n in range(1, 6):
    s.ask(f"maximization-mean-{n}", f"mean total, {n}d6", lambda n: maximization(n).value, n)
s.ask("maximization-gain", "mean excess over 24", lambda: maximization(5).value - 24)
s.ask("table-6-2", "the totals", lambda: maximization(5).result().probabilities())
s.ask("maximization-mode", "likeliest total", lambda: common(maximization(5).result().modes()))
for spare in ["3", "4", "44", "45", "35", "355", "445", "3555", "4456"]:
    s.ask(
        f"maximization-choice-{spare}",
        f"freeze, of spare {listed(spare)}",
        lambda spare: listed(also_frozen(tuple(map(int, spare)))),
        spare,
    )
s.ask("maximization-53-value", "worth of spare 3, 5", lambda: maximization(5).move_values((3, 5, 6))[5, 6] - 6)
s.ask(
    "maximization-thresholds",
    "highest sum of 2, 3, 4 spare dice not all frozen",
    lambda: listed(map(highest_rethrown, (2, 3, 4))),
)
s.ask("maximization-face-rules", "spare faces thrown again", face_rules)

turn_the_die = cache(games.turn_the_die)


def openings(goal):
    return tuple(face for face in FACES if turn_the_die(goal).value_of((face, face, 1)) == 1)


def openings_by_residue():
    return {r: common(openings(goal) for goal in range(8, 44) if goal % 9 == r) for r in range(9)}


def safe_distances():
    """For each top face, the distances to the goal, mod 9, from which the player to move loses."""
    plan = turn_the_die(60)
    return {
        top: listed(sorted({gap % 9 for gap in range(9, 36) if plan.value_of((60 - gap, top, 1)) == 1}))
        for top in FACES
    }


def replies_win():
    replies = {6: 3, 5: 4, 1: 4, 2: 3}
    return listed(r for tip, r in replies.items() if turn_the_die(31).move_values((4 + tip, tip, 0))[r] == 1)


s = SUBJECT.section(
    "Turn the Die",
    "A throws a die, then B and A take turns to tip it to a side face. Each top face joins one total. Hitting the goal "
    "wins and passing it loses. Residues are mod 9, for goals from 8 to 43.",
)
s.ask("table-6-3", "winning openings by residue", lambda: {r: listed(f) for r, f in openings_by_residue().items()})
s.ask("turn-die-hopeless", "residue with none", lambda: common(r for r, f in openings_by_residue().items() if not f))
s.ask("turn-die-best-residue", "residue with most", lambda: max(range(9), key=lambda r: len(openings_by_residue()[r])))
s.ask("turn-die-fair", "A's chance at residue 7", lambda: common(turn_the_die(goal).value for goal in (16, 25, 34, 43)))
s.ask("turn-die-31", "goal 31, opening 4: winning replies to 6, 5, 1, 2", replies_win)
s.ask("turn-die-strategy", "distances to leave, by top face", safe_distances)

PRIZES = {4: 3, 6: 6, 8: 12, 10: 29}


@cache
def coaster(longest):
    return games.roller_coaster({calls: prize for calls, prize in PRIZES.items() if calls <= longest})


def plays_on(calls):
    return listed(total for total in range(2, 13) if coaster(10).move((calls, total)) != "stop")


s = SUBJECT.section(
    "Roller Coaster",
    "Call each total of 2d6 higher or lower than the last; a miss or a tie loses the stake of 1. Stopping after 4, "
    "6, 8 or 10 calls nets 3, 6, 12 or 29.",
)
s.ask(
    "coaster-four-calls",
    "four right calls",
    lambda: coaster(4).result().pmf(3),
    note="That ties lose is inferred: the printed stopping rule is then the best.",
)
s.ask(
    "coaster-stop-at-four", "mean gain, stopping at four", lambda: coaster(4).value, note="Follows from the row above."
)
for total in (2, 3):
    s.ask(
        f"coaster-two-calls-from-{total}",
        f"two right calls from {total}",
        lambda total: games.roller_coaster({2: 0}).value_of((0, total)) + 1,
        total,
        note="The excess of 36/1296 is what taking a call from 7 as 21/36, not 15/36, would add.",
    )
for n in (6, 8, 10):
    s.ask(
        f"coaster-increment-{n}", f"gain from allowing {n} calls", lambda n: coaster(n).value - coaster(n - 2).value, n
    )
s.ask("coaster-value", "best mean gain", lambda: coaster(10).value, note="The sum of four wrong terms.")
s.ask("coaster-policy", "totals to play on, by calls made", lambda: {calls: plays_on(calls) for calls in (4, 6, 8)})
