"""One roll against another."""

import icepool as ice

from benchmarks.games.question import question
from benchmarks.games.rolls import fold_in_icepool
from symdice import Pool, d, joint


def versus_in_icepool(ours, theirs):
    @ice.multiset_function
    def pairs(a, b):
        return a.sort_pair(">", b).size(), a.sort_pair("<", b).size()

    paired = min(len(ours), len(theirs))
    results = pairs(ice.standard_pool(ours), ice.standard_pool(theirs))
    return results.map(lambda wins, losses: (wins, paired - wins - losses, losses))


def neon_city(left):
    best = left.highest()
    return best + left.count(6) - 1 if best == 6 else best


def neon_city_in_icepool():
    left = (ice.d(6).pool(8) - ice.d(6).pool(6)).highest_outcome_and_count()
    return left.map(lambda best, count: 0 if not count else best + count - 1 if best == 6 else best)


def infinity(ours, theirs):
    """Each success above the other side's best one is a hit."""
    best, other = ours.highest(), theirs.highest()
    return ours.count(lambda face: face > other), theirs.count(lambda face: face > best)


def infinity_die(die, target):
    return die.map(lambda roll: 21 if roll == target else roll if roll < target else 0)


def infinity_in_icepool():
    @ice.multiset_function
    def hits(a, b):
        return a.versus_all(">", b).size(), b.versus_all(">", a).size()

    return hits(infinity_die(ice.d(20), 14).pool(4), infinity_die(ice.d(20), 11).pool(2))


def ironsworn(action, first, second):
    score = min(action + 3, 10)
    return (score > first) + (score > second), first == second


def gobble(state, face, attack, defence):
    """The widest set of each side."""
    return max(state[0], attack), max(state[1], defence)


def savage(trait, wild):
    return -1 if trait == wild == 1 else min(max(trait, wild) // 4, 4)


CASES = [
    question(
        "Risk: 3 dice against 2",
        lambda: Pool(d(6), 3).versus(Pool(d(6), 2)),
        lambda: versus_in_icepool([6] * 3, [6] * 2),
    ),
    question(
        "versus on mixed dice, 5 against 4",
        lambda: Pool([d(12), d(10), d(8), d(8), d(6)]).versus(Pool([d(10), d(10), d(6), d(4)])),
        lambda: versus_in_icepool([12, 10, 8, 8, 6], [10, 10, 6, 4]),
    ),
    question(
        "Neon City Overdrive: 8 action dice, 6 danger dice",
        lambda: Pool(d(6), 8).cancel(Pool(d(6), 6)).ask(neon_city),
        neon_city_in_icepool,
    ),
    question(
        "Infinity: burst 4 against 2, face to face",
        lambda: Pool(infinity_die(d(20), 14), 4).ask(infinity, Pool(infinity_die(d(20), 11), 2)),
        infinity_in_icepool,
    ),
    question(
        "dice in common between two rolls of 6d10",
        lambda: Pool(d(10), 6).common(Pool(d(10), 6)).size(),
        lambda: (ice.d(10).pool(6) & ice.d(10).pool(6)).size(),
    ),
    question(
        "ORE: the widths of 7d10 and 6d10, by one fold",
        lambda: Pool(d(10), 7).fold(gobble, (0, 0), Pool(d(10), 6)),
        lambda: fold_in_icepool(gobble, (0, 0), ice.d(10).pool(7), ice.d(10).pool(6)),
    ),
    question(
        "Ironsworn: hits and matches",
        lambda: joint(d(6), d(10), d(10)).starmap(ironsworn),
        lambda: ice.map(ironsworn, ice.d(6), ice.d(10), ice.d(10)),
    ),
    question(
        "Savage Worlds: raises with a wild die",
        lambda: joint(d(10).explode(times=5), d(6).explode(times=5)).starmap(savage),
        lambda: ice.map(savage, ice.d(10).explode(depth=5), ice.d(6).explode(depth=5)),
    ),
    question(
        "Shadowrun: net hits of 18 dice against 12",
        lambda: (Pool(d(6), 18).count([5, 6]) - Pool(d(6), 12).count([5, 6])).clip(low=0),
        lambda: (18 @ (ice.d(6) >= 5) - 12 @ (ice.d(6) >= 5)).clip(0, None),
    ),
]
