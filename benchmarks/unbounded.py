"""Without end.

icepool cuts explosions off after nine, so in the two rows on exploding dice its answers are approximate, and are
compared to six decimal places.
"""

import icepool

from benchmarks.harness import Case
from benchmarks.pools import fresh
from symdice import Chain, Pool, d, games, wait


def ruin(size):
    def ours():
        swing = d(6) - d(6)
        return Chain(size // 3, lambda stake: stake + swing if 0 < stake < size else None).final().probabilities()

    def theirs():
        swing = fresh(6) - fresh(6)
        final = icepool.Die([size // 3]).map(lambda stake: stake + swing if 0 < stake < size else stake, repeat="inf")
        return dict(zip(final.outcomes(), final.probabilities()))

    return Case(f"ruin, {size} states", ours, "icepool", theirs, 50)


def losses(attack, defence):
    lost = sum(a <= b for a, b in zip(attack[::-1], defence[::-1]))
    return lost, min(len(attack), len(defence)) - lost


def risk(rounds, ending):
    def step(armies):
        a, b = armies
        return rounds[min(a, 3), min(b, 2)].map(lambda lost: (a - lost[0], b - lost[1])) if a and b else ending(armies)

    return step


SIZES = [(a, b) for a in (1, 2, 3) for b in (1, 2)]


def our_risk():
    rounds = {(a, b): Pool(d(6), a).versus(Pool(d(6), b)).starmap(lambda w, t, x: (t + x, w)) for a, b in SIZES}
    return Chain((30, 30), risk(rounds, lambda armies: None)).final().probabilities()


def their_risk():
    rounds = {(a, b): icepool.map(losses, fresh(6).pool(a), fresh(6).pool(b)) for a, b in SIZES}
    final = icepool.Die([(30, 30)]).map(risk(rounds, lambda armies: armies), repeat="inf", star=False)
    return dict(zip(final.outcomes(), final.probabilities()))


def their_table():
    total = 20 @ fresh(6).explode()
    return dict(zip(total.outcomes(), total.probabilities()))


def their_mean():
    return fresh(10).explode().highest(10, 3).mean()


CASES = [
    ruin(200),
    ruin(400),
    Case("Risk, 30 against 30", our_risk, "icepool", their_risk, 10),
    Case(
        "1200 probabilities of 20 exploding d6",
        lambda: (20 @ d(6).explode()).probabilities(high=1200),
        "icepool",
        their_table,
        30,
        lambda table: [round(float(table[total]), 6) for total in range(60, 100, 10)],
    ),
    Case(
        "mean of 10 exploding d10 keep 3",
        lambda: Pool(d(10).explode(), 10).highest(3).mean(),
        "icepool",
        their_mean,
        10,
        lambda mean: round(float(mean), 6),
    ),
    Case(
        "craps hand of 154 and 10,000 rolls",
        lambda: [games.Craps().hand().sf(k - 1) for k in (154, 10_000)],
        goal=1,
        same=len,
    ),
    Case("median wait for ten sixes in a row", lambda: wait(d(6), [6] * 10).median(), goal=1),
    Case(
        "30 digits of that wait lasting 10¹² rolls",
        lambda: wait(d(6), [6] * 10).sf(10**12, digits=30),
        goal=1,
        same=str,
    ),
    Case(
        "30 digits of a tail of 10⁶ exploding d6",
        lambda: (10**6 @ d(6).explode()).sf(5 * 10**6, digits=30),
        goal=1,
        same=str,
    ),
    Case("95th percentile of 10⁶ exploding d6", lambda: (10**6 @ d(6).explode()).ppf(0.95), goal=1),
    Case("95th percentile of 10⁹ d6", lambda: (10**9 @ d(6)).ppf(0.95), goal=1),
]
