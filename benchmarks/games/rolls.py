"""One pool of dice."""

import icepool as ice

from benchmarks.games.question import question
from symdice import Pool, d


def spread_of_party():
    best = Pool(Pool(d(6), 4).highest(3), 6).highest()
    return Pool(best, 8).ask(lambda party: party.highest() - party.lowest())


def spread_of_party_in_icepool():
    return ice.d(6).highest(4, 3).highest(6).pool(8)[-1, ..., 1].sum()


POINT_BUY = {3: -5, 4: -4, 5: -3, 6: -2, 7: -1, 8: 0, 9: 1, 10: 2, 11: 3, 12: 4, 13: 5, 14: 7, 15: 9, 16: 12, 17: 15}


def cost(score):
    return POINT_BUY.get(score, 19)


def blades(best, sixes):
    return "critical" if sixes > 1 else "success" if best == 6 else "partial" if best > 3 else "failure"


def widest_set(state, face, count):
    return max(state, (count, face)) if count > 1 else state


def fold_in_icepool(step, start, *pools, finish=lambda state: state):
    """For a step that gives the same answer in either order of the faces, so that icepool may choose."""

    class Fold(ice.MultisetEvaluator):
        def initial_state(self, order, outcomes, *sizes):
            return start

        def next_state(self, state, order, face, *counts):
            return step(state, face, *counts)

        def final_outcome(self, state, order, outcomes, *sizes):
            return finish(state)

    return Fold().evaluate(*pools)


def farkle(state, face, count):
    points, pairs, singles = state
    if count >= 3:
        points += (1000 if face == 1 else 100 * face) * 2 ** (count - 3)
    elif face in (1, 5):
        points += count * (100 if face == 1 else 50)
    return points, pairs + (count == 2), singles + (count == 1)


def farkle_score(state):
    return 1500 if state[1] == 3 or state[2] == 6 else state[0]


def tokyo(state, face, count):
    points, claws, energy = state
    if face <= 3:
        return points + (face + count - 3 if count >= 3 else 0), claws, energy
    return points, claws + count * (face == 4), energy + count * (face == 5)


def cthulhutech(state, face, count):
    best, run, length = state
    run, length = (run + face, length + 1) if count else (0, 0)
    return max(best, face * count, run if length >= 3 else 0), run, min(length, 3)


def cortex(roll):
    """The total of the best two, and how many ones."""
    return roll.highest(2), roll.count(1)


def cortex_in_icepool():
    @ice.multiset_function
    def both(roll):
        return roll.highest(2).sum(), roll.keep_outcomes([1]).size()

    return both(ice.standard_pool([12, 10, 8, 8, 6, 6, 4]))


def total_and_set_in_icepool():
    @ice.multiset_function
    def both(roll):
        return roll.highest(3).sum(), roll.largest_count()

    return both(ice.d(10).pool(12)).map(lambda total, alike: total + alike)


def yahtzee_box(alike, run):
    return "yahtzee" if alike == 5 else "straight" if run >= 4 else "set" if alike >= 3 else "chance"


def yahtzee_in_icepool():
    @ice.multiset_function
    def both(roll):
        return roll.largest_count(), roll.largest_straight()

    return both(ice.d(6).pool(5)).map(yahtzee_box)


def cant_stop(roll):
    return any(a + b in (6, 7, 8) for place, a in enumerate(roll) for b in roll[:place])


CASES = [
    question(
        "the top two of 12d10, as a pair",
        lambda: Pool(d(10), 12).best(2).map(tuple),
        lambda: ice.d(10).pool(12).highest(2).expand(),
    ),
    question(
        "the largest set among the best 3 of 10d10",
        lambda: Pool(d(10), 10).best(3).largest_set(),
        lambda: ice.d(10).pool(10).highest(3).largest_count(),
    ),
    question("D&D: highest minus lowest of 8 characters' best scores", spread_of_party, spread_of_party_in_icepool),
    question(
        "D&D: point-buy cost of the best 6 of 7 scores",
        lambda: Pool(Pool(d(6), 4).highest(3).map(cost), 7).highest(6),
        lambda: ice.d(6).highest(4, 3).map(cost).highest(7, 6),
    ),
    question(
        "D&D: the whole array of six scores",
        lambda: Pool(Pool(d(6), 4).highest(3), 6).map(tuple),
        lambda: ice.d(6).highest(4, 3).pool(6).expand(),
    ),
    question(
        "D&D: Empowered fireball, 8d6 rerolling five",
        lambda: Pool(d(6), 8).reroll([1, 2, 3], most=5).sum(),
        lambda: ice.d(6).reroll_to_pool(8, [1, 2, 3], max_rerolls=5, mode="low").sum(),
    ),
    question(
        "14d6, reroll five, keep six",
        lambda: Pool(d(6), 14).reroll([1, 2, 3], most=5).highest(6),
        lambda: ice.d(6).reroll_to_pool(14, [1, 2, 3], max_rerolls=5, mode="low").highest(6).sum(),
    ),
    question(
        "6d10, reroll two, keep three",
        lambda: Pool(d(10), 6).reroll(range(1, 6), most=2).highest(3),
        lambda: ice.d(10).reroll_to_pool(6, range(1, 6), max_rerolls=2, mode="low").highest(3).sum(),
    ),
    question(
        "L5R: 8k4, tens explode three times",
        lambda: Pool(d(10).explode(times=3), 8).highest(4),
        lambda: ice.d(10).explode(depth=3).highest(8, 4),
    ),
    question(
        "Blades in the Dark: six dice",
        lambda: Pool(d(6), 6).ask(lambda roll: blades(roll.highest(), roll.count(6))),
        lambda: ice.d(6).pool(6).highest_outcome_and_count().map(lambda best, n: blades(best, n * (best == 6))),
    ),
    question(
        "ORE: the widest set of 10d10",
        lambda: Pool(d(10), 10).fold(widest_set, (0, 0)),
        lambda: fold_in_icepool(widest_set, (0, 0), ice.d(10).pool(10)),
    ),
    question(
        "Farkle: the score of six dice",
        lambda: Pool(d(6), 6).fold(farkle, (0, 0, 0), finish=farkle_score),
        lambda: fold_in_icepool(farkle, (0, 0, 0), ice.d(6).pool(6), finish=farkle_score),
    ),
    question(
        "King of Tokyo: points, claws and energy of 8 dice",
        lambda: Pool(d(6), 8).fold(tokyo, (0, 0, 0)),
        lambda: fold_in_icepool(tokyo, (0, 0, 0), ice.d(6).pool(8)),
    ),
    question(
        "CthulhuTech: best set or straight of 9d10",
        lambda: Pool(d(10), 9).fold(cthulhutech, (0, 0, 0), finish=lambda state: state[0]),
        lambda: fold_in_icepool(cthulhutech, (0, 0, 0), ice.d(10).pool(9), finish=lambda state: state[0]),
    ),
    question(
        "Cortex: best two and hitches of 7 mixed dice",
        lambda: Pool([d(12), d(10), d(8), d(8), d(6), d(6), d(4)]).ask(cortex),
        cortex_in_icepool,
    ),
    question(
        "best 3 of 12d10 plus the largest set",
        lambda: Pool(d(10), 12).ask(lambda roll: roll.highest(3) + roll.largest_set()),
        total_and_set_in_icepool,
    ),
    question(
        "Yahtzee: the box for a first roll",
        lambda: Pool(d(6), 5).ask(lambda roll: yahtzee_box(roll.largest_set(), roll.longest_straight())),
        yahtzee_in_icepool,
    ),
    question(
        "Can't Stop: advancing on 6, 7 and 8",
        lambda: Pool(d(6), 4).map(cant_stop),
        lambda: ice.d(6).pool(4).expand().map(cant_stop, star=False),
    ),
    question(
        "Legends of the Wulin: the sets of 10d10",
        lambda: Pool(d(10), 10).shape(),
        lambda: ice.d(10).pool(10).all_counts(),
    ),
]
