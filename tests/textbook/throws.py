"""One throw, or a fixed number of them."""

import math
from itertools import pairwise

from symdice import Die, P, Pool, counting, d, games, race, wait
from tests.textbook.claims import Subject, listed

SUBJECT = Subject()
SIX, DOUBLE_SIX = d(6).eq(6), (2 @ d(6)).eq(12)


def pepys(n):
    return P(6 * n @ SIX >= n)


def pepys_trend():
    falls = all(a > b for a, b in pairwise(map(pepys, range(1, 61))))
    far = (6 * 10**8 @ SIX).sf(10**8 - 1, digits=8)
    return "falls towards 1/2" if falls and 0 < far - 0.5 < 1e-4 else "something else"


def modal_rule():
    holds = all(set((n @ d(6)).modes()) == {7 * n // 2, (7 * n + 1) // 2} for n in range(2, 16))
    return "7n/2, rounded either way" if holds else "something else"


s = SUBJECT.section("De Méré, Newton and Pepys")
s.ask("de-mere-four", "a 6 in 4 throws", lambda: P(4 @ SIX >= 1))
s.ask("de-mere-24", "a double 6 in 24 throws", lambda: P(24 @ DOUBLE_SIX >= 1))
s.ask("de-mere-median-one", "throws that make a 6 likely", lambda: wait(d(6), 6).median())
s.ask("de-mere-median-two", "throws that make a double 6 likely", lambda: wait(2 @ d(6), 12).median())
s.ask("de-mere-critical", "the same, as a real number", lambda: math.log(0.5, P(~DOUBLE_SIX)))
for n in (1, 2, 3):
    s.ask(f"newton-pepys-{n}", f"at least {n} of {6 * n} dice show 6", pepys, n)
s.ask("newton-pepys-order", "trend of n sixes on 6n dice (n to 60, and 10⁸)", pepys_trend)
s.ask("exactly-one-six", "just one 6 in 4 throws", lambda: (4 @ SIX).pmf(1))
s.ask("exactly-one-double-six", "just one double 6 in 24 throws", lambda: (24 @ DOUBLE_SIX).pmf(1))
s.ask("six-thousand-throws", "950 to 1050 sixes in 6000 throws", lambda: P((6000 @ SIX).between(950, 1050)))
for n in (6, 12):
    s.ask(f"face-twice-in-{n}", f"just two sixes in {n} throws", lambda n: (n @ SIX).pmf(2), n)

s = SUBJECT.section("Sums")
s.ask("table-6-1", "totals of two dice", lambda: (2 @ d(6)).probabilities())
for n in range(2, 7):
    s.ask(f"modal-sum-{n}", f"chance of the mode, {n} dice", lambda roll: roll.pmf(roll.modes()[0]), n @ d(6))
s.ask("modal-sum-rule", "modes of n dice, n from 2 to 15", modal_rule)
s.ask("razzle-dazzle", "Razzle-Dazzle: 8 dice reach 30", lambda: P(8 @ d(6) >= 30))
s.ask("passe-dix", "passe-dix: 3 dice pass 10", lambda: P(3 @ d(6) > 10))

s = SUBJECT.section("Which faces show")
for n in (6, 8, 10, 12, 13):
    s.ask(f"all-faces-{n}", f"all six on {n} dice", lambda n: Pool(d(6), n).distinct().pmf(6), n)
for n in (6, 12, 18, 24):
    s.ask(f"equal-counts-{n}", f"all equally often on {n} dice", lambda n: Pool(d(6), n).shape().pmf((n // 6,) * 6), n)
for n in (6, 12):
    s.ask(f"expected-max-{n}", f"mean of the highest of {n}", lambda n: Pool(d(6), n).highest().mean(), n)
for n in (2, 3):
    s.ask(f"unordered-throws-{n}", f"unordered rolls of {n}", lambda n: len(Pool(d(6), n).map(tuple).counts()), n)

s = SUBJECT.section(
    "James Bernoulli's game", "A first die sets the count of dice. Their sum wins above 12 and loses below."
)
BERNOULLI = d(6) @ d(6)
s.ask("bernoulli-win", "win", lambda: P(BERNOULLI > 12))
s.ask("bernoulli-lose", "loss", lambda: P(BERNOULLI < 12))
s.ask("bernoulli-value", "mean gain", lambda: (BERNOULLI - 12).clip(-1, 1).mean())
s.ask("bernoulli-mean-sum", "mean sum", BERNOULLI.mean)

HANDS = {
    (1, 1, 1, 1, 1): "all different",
    (2, 1, 1, 1): "one pair",
    (2, 2, 1): "two pairs",
    (3, 1, 1): "three of a kind",
    (3, 2): "full house",
    (4, 1): "four of a kind",
    (5,): "five of a kind",
}


def improves(*kept):
    """Shapes compare as the hands do, and no straight can follow from a kept pair."""
    held = Pool([Die([face]) for face in kept])
    [before] = held.shape().counts()
    after = (held + Pool(d(6), 5 - len(kept))).shape()
    return P(after.map(lambda shape: shape > before + (1,) * (5 - len(kept))))


s = SUBJECT.section("Poker dice", "Five dice.")
s.ask("poker-dice-classes", "patterns of repeats", lambda: len(Pool(d(6), 5).shape().counts()))
s.ask("poker-dice-table", "their chances", lambda: Pool(d(6), 5).shape().map(HANDS).probabilities())
s.ask(
    "poker-dice-improve",
    "improving, when the unmatched dice are thrown again",
    lambda: {
        "one pair": improves(1, 1),
        "two pairs": improves(1, 1, 2, 2),
        "three of a kind": improves(1, 1, 1),
        "four of a kind": improves(1, 1, 1, 1),
    },
)

s = SUBJECT.section("Chuck-a-Luck", "Each of three dice that shows the chosen face pays 1; with none, 1 is lost.")
for n in (1, 2, 3):
    s.ask(f"chuck-{n}", f"matches: {n}", lambda n: games.chuck_a_luck().net.pmf(n), n)
s.ask("chuck-value", "mean gain", lambda: games.chuck_a_luck().gain)
s.ask(
    "chuck-probability",
    "win",
    lambda: games.chuck_a_luck().chance,
    note="The chance of a prize is 91/216. The print is (1 + mean gain)/2, that of an even bet with the same edge.",
)
for a, b, c in [(1, 2, 20), (1, 3, 5)]:
    s.ask(
        f"chuck-fair-{a}-{b}-{c}",
        f"mean gain with prizes {listed([a, b, c])}",
        lambda pays: games.chuck_a_luck(pays).gain,
        {1: a, 2: b, 3: c},
    )

s = SUBJECT.section("Barbotte", "3-3, 5-5, 6-6 and 5-6 win; 1-1, 2-2, 4-4 and 1-2 lose; the rest are thrown again.")
BARBOTTE = {"win": {(3, 3), (5, 5), (6, 6), (5, 6)}, "loss": {(1, 1), (2, 2), (4, 4), (1, 2)}}
s.ask("barbotte", "win", lambda: race(Pool(d(6), 2).map(tuple), BARBOTTE).final().pmf("win"))

s = SUBJECT.section("Counter Dice and Twenty-six", "Count one face, in 100 throws and in 130.")
COUNTER, TWENTY_SIX = 100 @ SIX, 130 @ SIX
s.ask("counter-dice-mean", "mean count in 100", COUNTER.mean)
for n in (20, 25, 30):
    s.ask(f"counter-dice-{n}", f"{n} or more in 100", lambda n: P(n <= COUNTER), n)
s.ask(
    "counter-dice-value",
    "mean gain if just 20 pays 2, just 25 pays 4, and 30 up pays 20",
    lambda: COUNTER.clip(high=30).map(lambda count: {20: 2, 25: 4, 30: 20}.get(count, -1)).mean(),
)
s.ask("twenty-six-mean", "mean count in 130", TWENTY_SIX.mean)
s.ask("twenty-six-exact", "just 26 in 130", TWENTY_SIX.pmf, 26)
for n in (26, 33):
    s.ask(f"twenty-six-at-least-{n}", f"{n} or more in 130", lambda n: P(n <= TWENTY_SIX), n)


def backgammon_positions():
    """One side holds k of the 24 points; its bar and tray may be empty. The other side has the rest, and its own."""

    def spread(checkers, places):
        return counting.compositions(checkers + places, parts=places)

    return sum(math.comb(24, k) * spread(15 - k, k + 2) * spread(15, 26 - k) for k in range(16))


s = SUBJECT.section("Backgammon")
s.ask(
    "backgammon-positions",
    "arrangements of the checkers",
    backgammon_positions,
    says=lambda count: "above 10^20" if count > 10**20 else "below 10^20",
    note="The checkers alone give fewer. Counting the dice or the cube and the side to move as well gives more.",
)
