"""Questions that were written after the code was tuned on the rest."""

import icepool as ice

from benchmarks.games.combat import alike
from benchmarks.games.question import question
from benchmarks.games.rolls import fold_in_icepool
from benchmarks.games.turns import chain
from symdice import Deck, Pool, d


def dice_throne(roll):
    return roll.count([1, 2, 3]), roll.longest_straight() >= 4, roll.highest(2)


def dice_throne_in_icepool():
    @ice.multiset_function
    def three(roll):
        return roll.keep_outcomes([1, 2, 3]).size(), roll.largest_straight(), roll.highest(2).sum()

    return three(ice.d(6).pool(7)).map(lambda swords, run, best: (swords, run >= 4, best))


def outgunned(state, face, count):
    """Pairs, triples, and sets of four or more."""
    return state[0] + (count == 2), state[1] + (count == 3), state[2] + (count > 3)


def battletech(d):
    clusters = (2 @ d(6)).map({2: 6, 3: 6, 4: 9, 5: 12, 6: 12, 7: 12, 8: 12, 9: 16, 10: 16, 11: 20, 12: 20})
    to_torso = (2 @ d(6)).map(lambda place: int(place in (2, 7)))
    launcher = clusters.map(lambda hits: (hits // 5) @ (5 * to_torso) + hits % 5 * to_torso)
    return (4 @ (2 @ d(6) >= 7)) @ launcher


def zombie_dice(d):
    def step(turn):
        brains, shots = turn
        if shots >= 3 or brains >= 13:
            return None
        face = d(6).map(lambda roll: 1 if roll <= 2 else 10 if roll <= 4 else 0)
        return (3 @ face).map(lambda total: (brains + total % 10, shots + total // 10))

    return step


MODIFIERS = {-2: 1, -1: 5, 0: 6, 1: 5, 2: 1, 3: 2}


def gloomhaven_in_icepool():
    @ice.multiset_function
    def both(hands):
        return hands[0].highest(2).sum(), hands[1].lowest(2).sum()

    return both(ice.Deck(MODIFIERS).deal((4, 4))).map(lambda first, second: first + second)


CASES = [
    question(
        "Dice Throne: swords, a straight and the best two of 7",
        lambda: Pool(d(6), 7).ask(dice_throne),
        dice_throne_in_icepool,
    ),
    question(
        "Outgunned: the sets of 9d6",
        lambda: Pool(d(6), 9).fold(outgunned, (0, 0, 0)),
        lambda: fold_in_icepool(outgunned, (0, 0, 0), ice.d(6).pool(9)),
    ),
    alike("BattleTech: torso damage from four missile racks", battletech),
    chain("Zombie Dice: rolling until 3 shots or 13 brains", (0, 0), zombie_dice),
    question(
        "Gloomhaven: the best and the worst 2 of two draws of 4",
        lambda: Deck(MODIFIERS).deal(4, 4).ask(lambda first, second: first.highest(2) + second.lowest(2)),
        gloomhaven_in_icepool,
    ),
]
