"""Waiting times, walks and races."""

from fractions import Fraction
from functools import cache

from symdice import P, Pool, collect, d, games, wait
from tests.textbook.claims import Subject, common

SUBJECT = Subject()
FIRST_SIX, DOUBLE_SIX, COUPONS = wait(d(6), 6), wait(2 @ d(6), 12), collect(d(6))

s = SUBJECT.section("Mean against median", "A is given 30, and pays 1 for each throw until a double 6.")
s.ask("double-six-a-wins", "A gains", lambda: P(DOUBLE_SIX < 30), note="Follows from the row below.")
s.ask("double-six-b-wins", "A loses", lambda: P(DOUBLE_SIX > 30))
s.ask("double-six-tie", "A breaks even", DOUBLE_SIX.pmf, 30)
s.ask("double-six-mean", "mean throws", DOUBLE_SIX.mean)
s.ask("double-six-value", "A's mean loss", lambda: (DOUBLE_SIX - 30).mean())
s.ask("double-six-max-gain", "A's greatest gain", lambda: (30 - DOUBLE_SIX).support()[1])
s.ask(
    "double-six-skew",
    "skewness of the throws",
    lambda: DOUBLE_SIX.cumulant(3) / DOUBLE_SIX.std() ** 3,
    says=lambda skewness: "to the right" if skewness > 0 else "to the left",
    note="The long tail is on the right, which is the usual sense. The bulk is on the left.",
)

s = SUBJECT.section("Waiting for a face")
s.ask("sum-before-first-six", "mean sum before the first 6", lambda: (d(6).explode(on=range(1, 6)) - 6).mean())
s.ask("first-six-mode", "likeliest wait for a 6", lambda: common(FIRST_SIX.modes()))
s.ask("first-six-mean", "mean wait for a 6", FIRST_SIX.mean)
s.ask("nine-probability", "a 9 on two dice", lambda: (2 @ d(6)).pmf(9))
s.ask("nine-wait", "mean wait for it", lambda: wait(2 @ d(6), 9).mean())
s.ask("second-six-median", "median wait for a second 6", lambda: wait(d(6), 6, times=2).median())
s.ask("second-six-by-seven", "a second 6 by throw 7", lambda: wait(d(6), 6, times=2).cdf(7))
s.ask("third-six-median", "median wait for a third 6", lambda: wait(d(6), 6, times=3).median())
s.ask("third-six-by-16", "a third 6 by throw 16", lambda: wait(d(6), 6, times=3).cdf(16))
for n in (1, 2, 3):
    s.ask(
        f"two-consecutive-all-ones-{n}",
        f"mean wait for all 1s twice running, {n}d6",
        lambda n: wait(n @ d(6), [n, n]).mean(),
        n,
    )

s = SUBJECT.section("Collecting the faces", "The throws of one die until all six have shown.")
s.ask("coupon-median", "median", COUPONS.median)
s.ask("coupon-mean", "mean", COUPONS.mean)
s.ask("coupon-mode", "mode", lambda: common(COUPONS.modes()))
s.ask("coupon-near-mode", "chances around the mode", lambda: COUPONS.probabilities(10, 12))


@cache
def all_sixes(n):
    return Pool(FIRST_SIX, n).highest().mean()


s = SUBJECT.section("All Sixes", "Sixes are set aside and the rest thrown again, until none is left.")
s.ask("all-sixes-5", "mean throws, 5 dice", all_sixes, 5)
s.ask("all-sixes-small", "mean throws, 1 to 4 dice", lambda: {n: all_sixes(n) for n in range(1, 5)})


def seat(k, n):
    return (FIRST_SIX % n).pmf(k % n)


s = SUBJECT.section("The ring", "Players throw one die in rotation, and the first 6 wins.")
s.ask("ring-six", "each of 6 seats", lambda: {k: seat(k, 6) for k in range(1, 7)})
s.ask("ring-limit", "first seat of an endless ring", FIRST_SIX.pmf, 1)
s.ask("ring-25-of-50", "seat 25 of 50", seat, 25, 50, note="The print is (5/6)²⁴, without the factor 1/6.")
s.ask("ring-50-of-100", "seat 50 of 100", seat, 50, 100, note="The print is near (5/6)⁴⁹, without the factor 1/6.")

PARRONDO = games.Parrondo()


def straight_to(way, first, second):
    return first.given([-1, 1]).pmf(way) * second.given([-1, 1]).pmf(way)


s = SUBJECT.section(
    "Parrondo's game",
    "A walk from the middle one of five squares wins at the right end. Rule X goes right on 11 and left on "
    "2, 4, 12; rule Y right on 7, 11 and left on 2, 3, 12. Game I has X in the middle and Y beside it, and game II "
    "the reverse. The mix tosses a coin between them before each throw.",
)
for name, share, rules in [("I", 1, (PARRONDO.x, PARRONDO.y)), ("II", 0, (PARRONDO.y, PARRONDO.x))]:
    key = f"parrondo-{name.lower()}"
    s.ask(f"{key}-direct-win", f"{name}: wins in two moves", straight_to, 1, *rules)
    s.ask(f"{key}-direct-loss", f"{name}: loses in two moves", straight_to, -1, *rules)
    s.ask(f"{key}-win", f"{name}: win", lambda share: PARRONDO.bet(share).chance, share)
    s.ask(f"{key}-lose", f"{name}: loss", lambda share: PARRONDO.bet(share).net.pmf(-1), share)
    s.ask(f"{key}-value", f"{name}: mean gain", lambda share: PARRONDO.bet(share).gain, share)
for name, end in [("win", 2), ("lose", -2)]:
    s.ask(
        f"parrondo-weight-{name}",
        f"mix: ways in 36² to {name} in two throws",
        lambda end: 36**2 * PARRONDO.chain(0.5).after(2).pmf(end),
        end,
    )
s.ask("parrondo-mixed", "mix: mean gain", lambda: PARRONDO.bet(0.5).gain)


@cache
def fairest_start(m):
    contest = games.Race(100, m @ d(6))
    first = contest.turns()
    return min(range(4 * m + 1), key=lambda start: abs(P(first <= contest.turns(start)) - Fraction(1, 2)))


s = SUBJECT.section("The race", "Two players take turns to add m dice to their scores.")
s.ask("race-step-variance", "variance of one die", d(6).var)
for goal in (100, 200):
    for m in (1, 2):
        s.ask(f"race-{m}-{goal}", f"first player wins, m = {m}, to {goal}", games.Race(goal, m @ d(6)).chance)
s.ask("race-handicap", "fairest head start, m = 4, to 100", fairest_start, 4, note="The move is worth half a throw.")
