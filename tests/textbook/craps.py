"""Craps: its bets, the hand, rebates and variations."""

from fractions import Fraction
from functools import cache
from itertools import pairwise

import mpmath
import sympy

from symdice import Chain, Die, P, Pool, d, race, wait
from symdice.games import Bet, Craps
from tests.textbook.claims import Subject, common

SUBJECT = Subject()
CRAPS, TWO = Craps(), 2 @ d(6)
POINTS = [4, 5, 6, 8, 9, 10]
BETS = {
    "pass 1:1": CRAPS.pass_line(),
    "big 6 or 8 1:1": CRAPS.place(6, pays=1),
    "any 7 4:1": CRAPS.proposition(7, 4),
    "any craps 7:1": CRAPS.proposition([2, 3, 12], 7),
    "2 or 12 29:1": CRAPS.proposition(12, 29),
    "2 or 12 30:1": CRAPS.proposition(12, 30),
    "3 or 11 14:1": CRAPS.proposition(11, 14),
    "3 or 11 15:1": CRAPS.proposition(11, 15),
    "hard 6 or 8 9:1": CRAPS.hard_way(6),
    "hard 4 or 10 7:1": CRAPS.hard_way(4),
}
PASS = BETS["pass 1:1"]


def among(die, totals):
    return P(die.map(lambda total: total in totals))


s = SUBJECT.section(
    "Craps",
    "An opening 7 or 11 wins, and 2, 3 or 12 loses. The rest are points, to be repeated ahead of a 7. Don't "
    "pass takes the other side but ties on 12. With odds, the gain is per unit staked.",
)
for total in (7, 11):
    s.ask(f"craps-throw-{total}", f"a total of {total}", TWO.pmf, total)
s.ask("craps-point-set", "a point is set", among, TWO, CRAPS.points)
s.ask("table-6-7", "making each point", lambda: {point: P(CRAPS.before_seven(point)) for point in POINTS})
s.ask("craps-pass-line", "pass wins", lambda: PASS.chance)
s.ask("craps-dont-pass", "don't pass wins, ties aside", lambda: CRAPS.dont_pass().net.given([-1, 1]).pmf(1))
s.ask(
    "craps-field-probability",
    "the field wins",
    lambda: CRAPS.field().chance,
    note="The chance of a prize is 4/9. The print is (1 + mean gain)/2, that of an even bet with the same edge.",
)
s.ask("craps-field-value", "mean gain of the field", lambda: CRAPS.field().gain)
s.ask(
    "craps-field-triple",
    "the same if 12 pays 3",
    lambda: CRAPS.field({2: 2, 12: 3} | dict.fromkeys([3, 4, 9, 10, 11], 1)).gain,
)
s.ask("craps-big-six", "6 before 7", lambda: CRAPS.place(6).chance)
s.ask("craps-hardways", "each hard way wins", lambda: {total: CRAPS.hard_way(total).chance for total in (4, 6, 8, 10)})
s.ask("table-6-8", "mean gains at the customary prices", lambda: {name: bet.gain for name, bet in BETS.items()})
for odds in (1, 2, 5, 10, 100):
    s.ask(f"craps-take-odds-{odds}", f"gain, taking odds of {odds}", lambda x: -CRAPS.pass_line(x).edge, odds)
    s.ask(f"craps-lay-odds-{odds}", f"gain, laying odds to win {odds}", lambda x: -CRAPS.dont_pass(x).edge, odds)
s.ask(
    "craps-take-odds-345",
    "gain, taking 3-4-5 odds",
    lambda: -CRAPS.pass_line(dict(zip(POINTS, [3, 4, 5, 5, 4, 3]))).edge,
)
s.ask("brown-wins", "mean wins in 9900 games", lambda: (9900 @ (PASS.net > 0)).mean())
s.ask("brown-losses", "mean losses in them", lambda: (9900 @ (PASS.net < 0)).mean())
s.ask("brown-sigma", "standard deviation of the wins", lambda: (9900 @ (PASS.net > 0)).std())
s.ask("tops-seven", "a 7 on two dice with odd faces only", lambda: (2 @ Die([1, 3, 5])).pmf(7))

THROW = TWO.map(lambda total: total if total in (7, 12) else 0)


@cache
def twelve_wins(after_seven=False):
    """The event that a 12 comes before two 7s running."""

    def step(state):
        if state in ("won", "lost"):
            return None
        return THROW.map({12: "won", 7: "lost" if state == "seven" else "seven", 0: "other"})

    return Chain("seven" if after_seven else "other", step).final().eq("won")


def wins_bet(n):
    """A lost bet ends on a 7, which counts towards the next."""
    return P(Chain(True, lambda won: twelve_wins(not won)).after(n))


def nth_bet():
    return "(1 + 1/13^n)/2" if all(wins_bet(n) == (1 + Fraction(1, 13**n)) / 2 for n in range(1, 21)) else "another"


def gain_of_all_bets():
    """The mean gains of a chain of two states shrink geometrically."""
    gains = [2 * wins_bet(n) - 1 for n in range(1, 5)]
    return gains[0] / (1 - common(later / earlier for earlier, later in pairwise(gains)))


def gain_in_throws(n):
    def step(state):
        gain, last = state
        return THROW.map(lambda total: (gain + (total == 12) - (total == last == 7), total))

    return Chain((0, 0), step).after(n).marginal(0).mean()


def huygens():
    """The chain of A's 6 against B's 7, with A to throw."""
    steps = {"A": TWO.eq(6).map({True: "A wins", False: "B"}), "B": TWO.eq(7).map({True: "B wins", False: "A"})}
    return Chain("A", steps.get)


s = SUBJECT.section(
    "Side bets",
    "The twelve bet is on a 12 before two 7s running; when repeated, the 7 that ends one counts towards the next. "
    "In Huygens's game A throws for a 6, then B for a 7, and so on.",
)
s.ask("prop-5-or-9", "5 or 9 before 7", lambda: P(CRAPS.before_seven([5, 9])))
s.ask("prop-5", "5 before 7", lambda: P(CRAPS.before_seven(5)))
s.ask("prop-5-and-9", "5 and 9 before 7", lambda: P(CRAPS.all_before_seven([5, 9])))
for a, b in [(5, 9), (4, 6)]:
    label = f"edge on {a} and {b} before 7, paid 3 to 1"
    s.ask(f"prop-{a}-and-{b}-take", label, lambda both: Bet.on(CRAPS.all_before_seven(both), 3).edge, [a, b])
s.ask("prop-all-points", "every point before 7", lambda: P(CRAPS.all_before_seven(POINTS)))
s.ask("prop-all-totals", "every other total before 7", lambda: P(CRAPS.all_before_seven({*range(2, 13)} - {7})))
s.ask("prop-12-before-77", "twelve bet: win", lambda: race(TWO, [[12], [7, 7]]).final().pmf(0))
s.ask("prop-12-before-77-value", "twelve bet: mean gain", lambda: Bet.on(twelve_wins()).gain)
s.ask("prop-12-after-7", "twelve bet: win just after a 7", lambda: P(twelve_wins(True)))
s.ask("prop-12-nth-wager", "twelve bet: win the nth, n to 20", nth_bet)
s.ask("prop-12-total", "twelve bet: gain of all repeats", gain_of_all_bets)
s.ask("prop-12-n-throws", "twelve bet: gain in n throws, n to 12", lambda: common(map(gain_in_throws, range(1, 13))))
s.ask(
    "prop-12-until-77",
    "gain of 1 for each 12, less 1 at the closing 7-7",
    lambda: wait(TWO, [7, 7]).mean() * TWO.pmf(12) - 1,
    says=lambda gain: "fair" if gain == 0 else "unfair",
    note="From a fresh start the game lasts 42 throws on average. It is fair if it starts just after a 7, with 36.",
)
s.ask("huygens-a", "Huygens: A wins", lambda: huygens().final().pmf("A wins"))
s.ask("huygens-b", "Huygens: B wins", lambda: huygens().final().pmf("B wins"))
s.ask("huygens-value", "Huygens: B's mean gain", lambda: Bet.on(huygens().final().eq("B wins")).gain)

hand = cache(CRAPS.hand)

s = SUBJECT.section("The shooter's hand", "Only a missed point ends it.")
s.ask("craps-throws-per-game", "mean throws of one game", lambda: CRAPS.game().duration().mean())
s.ask("craps-seven-out", "a game ends the hand", lambda: CRAPS.game().final().pmf("seven out"))
s.ask("craps-hand-mean", "mean throws", lambda: hand().mean())
for n in (5, 6):
    s.ask(f"craps-hand-by-{n}", f"at most {n} throws", lambda n: hand().cdf(n), n)
s.ask("craps-hand-at-6", "just 6 throws", lambda: hand().pmf(6))
s.ask("craps-hand-median", "median throws", lambda: hand().median())
s.ask("craps-hand-154", "154 throws or more", lambda: P(hand() >= 154), note="1 in 5.59 billion, not 3.5 billion.")
s.ask("craps-fire-bet", "all six points are made", lambda: CRAPS.points_made().pmf(6))

half_back = cache(lambda: PASS.rebate(0.5))


def normal_root():
    return float(mpmath.findroot(lambda t: mpmath.npdf(t) - t * mpmath.ncdf(-t) - t, 0.3))


s = SUBJECT.section(
    "Rebates",
    "After n bets, half of a net loss is refunded, or a tenth where stated. The last n is the greatest that gains on "
    "average. The prices of the side bets are the customary ones.",
)
s.ask("rebate-50-last", "pass: last n", lambda: half_back().last, note="The print is the first n that loses.")
s.ask("rebate-50-best-n", "pass: best n", lambda: half_back().best)
s.ask("rebate-50-best", "pass: gain at the best n", lambda: half_back().gain)
s.ask("rebate-normal-root", "t with E max(Z − t, 0) = t, Z normal", normal_root)
s.ask("rebate-10-last", "pass, a tenth: last n", lambda: PASS.rebate(0.1).last)
s.ask("rebate-10-one", "pass, a tenth: gain at n = 1", lambda: PASS.with_rebate(1, 0.1).mean())
s.ask("rebate-10-three", "pass, a tenth: gain at n = 3", lambda: PASS.with_rebate(3, 0.1).mean())
for key, name, note in [
    ("any-7", "any 7 4:1", ""),
    ("any-craps", "any craps 7:1", ""),
    (
        "2-or-12",
        "2 or 12 29:1",
        "The price is unknown. The normal approximation gives 66.67, and 30:1 gives 110.",
    ),
    ("3-or-11", "3 or 11 14:1", "The print fits the normal approximation, 32.38, and not the exact count."),
    ("big-6", "big 6 or 8 1:1", ""),
    ("hard-6", "hard 6 or 8 9:1", "The print fits the normal approximation, 76.19, and not the exact count."),
    ("hard-4", "hard 4 or 10 7:1", ""),
]:
    s.ask(f"table-6-10-{key}", f"{name}: last n", lambda name: BETS[name].rebate(0.5).last, name, note=note)
s.ask(
    "table-6-10-field",
    "field: last n",
    lambda: CRAPS.field().rebate(0.5).last,
    note="The book's prices and method are unknown. The normal approximation gives 28.72.",
)


def fair_seven():
    chance = sympy.Symbol("s", positive=True)
    return common(sympy.solve(Craps.controlled(chance).place(6).gain, chance))


s = SUBJECT.section("A controlled shooter", "The 7 is rarer, and the other totals keep their proportions.")
for n in (7, 8):
    s.leave(f"five-count-srr-{n}", f"return of the 5-count, one 7 in {n}", "A cited simulation with no stated set-up.")
    label = f"gain on 6 before 7 at 7:6, one 7 in {n}"
    s.ask(f"place-six-srr-{n}", label, lambda n: Craps.controlled(Fraction(1, n)).place(6).gain, n)
s.ask("place-six-break-even", "chance of 7 that makes it fair", fair_seven)

MIDDLE, ENDS = Pool(d(6), 4).keep(1, 2), Pool(d(6), 4).keep(0, 3)

s = SUBJECT.section("Craps with four dice", "The middle two count, or the two ends.")
s.ask("table-6-11", "middle: totals", MIDDLE.probabilities)
s.ask("middle-mean", "middle: mean", MIDDLE.mean)
s.ask("middle-pass", "middle: pass wins", lambda: Craps(MIDDLE).pass_line().chance)
s.ask(
    "middle-pass-11-draw",
    "middle: pass wins, an opening 11 replayed",
    lambda: Craps(MIDDLE, wins=[7], void=[11]).pass_line().chance,
    note="The print is marked as a little too high. Counting the 11 as half a win gives 0.4964, and as none 0.4756.",
)
s.ask("table-6-12", "ends: totals", ENDS.probabilities)
s.ask("high-low-mean", "ends: mean", ENDS.mean)
s.ask("high-low-pass", "ends: pass wins", lambda: Craps(ENDS).pass_line().chance)
s.ask("middle-vs-ends-tie", "ends tie the middle of another throw", lambda: P(ENDS.eq(MIDDLE)))
s.ask("middle-vs-ends-win", "ends beat it", lambda: P(ENDS > MIDDLE))

SPARC, VARIANT = Craps.sparc(), Craps.sparc(wins=[9, 14, 15, 16], loses=[], void=[2, 3, 4])

s = SUBJECT.section(
    "Sparc",
    "Craps on two d8, with 9 for 7. An opening 4, 9, 14, 15 or 16 wins, and 2 or 3 loses. The variant throws 2, 3 "
    "and 4 again.",
)
s.ask("sparc-nine", "a 9", SPARC.total.pmf, 9)
s.ask("sparc-naturals", "the opening wins", among, SPARC.total, SPARC.wins)
s.ask("sparc-losers", "the opening loses", among, SPARC.total, SPARC.loses)
s.ask("sparc-pass", "pass wins", lambda: SPARC.pass_line().chance)
s.ask(
    "sparc-house-edge",
    "mean gain of pass",
    lambda: SPARC.pass_line().gain,
    says=lambda gain: "favours the player" if gain > 0 else "favours the house",
    note="As stated, the rules favour the player. The book's formula, which the copy lacks, may use other rules.",
)
s.ask("sparc-big-eight", "mean gain on 8 before 9", lambda: SPARC.place(8, pays=1).gain)
s.ask("sparc-alt-naturals", "variant: the opening wins", among, VARIANT.total, VARIANT.wins)
s.ask("sparc-alt-void", "variant: the opening is void", among, VARIANT.total, VARIANT.void)
s.ask("sparc-alt-pass", "variant: pass wins", lambda: VARIANT.pass_line().chance, note="By the stated rules.")
