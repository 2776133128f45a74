"""Hands of cards."""

import icepool as ice

from benchmarks.games.question import question
from benchmarks.games.rolls import fold_in_icepool
from symdice import Deck

RANKS = dict.fromkeys(range(1, 14), 4)
BLACKJACK = {**dict.fromkeys(range(1, 10), 4), 10: 16}
HONOURS = {0: 36, 1: 4, 2: 4, 3: 4, 4: 4}
MANA = {0: 24, 1: 8, 2: 10, 3: 8, 4: 6, 5: 4}  # by cost, with 0 for a land


def two_hands_in_icepool(cards, sizes, ask):
    @ice.multiset_function
    def both(hands):
        return ask(hands[0]), ask(hands[1])

    return both(ice.Deck(cards).deal(sizes))


def on_curve(hand):
    return hand.count(0) >= 3, sum(hand.count(cost) > 0 for cost in (1, 2, 3))


def on_curve_step(state, cost, count):
    return state[0] or (cost == 0 and count >= 3), state[1] + (cost in (1, 2, 3) and count > 0)


def blackjack(hand):
    total = sum(hand)
    return total + 10 if 1 in hand and total <= 11 else min(total, 22)


def pairs_of(points, rank, count):
    return points + count * (count - 1)


CASES = [
    question(
        "poker: the larger set of two hands from one deck",
        lambda: Deck(RANKS).deal(5, 5).ask(lambda a, b: a.largest_set() > b.largest_set()),
        lambda: two_hands_in_icepool(RANKS, (5, 5), lambda hand: hand.largest_count()).map(lambda a, b: a > b),
    ),
    question(
        "the higher total of two hands of 3",
        lambda: Deck(RANKS).deal(3, 3).ask(lambda a, b: a.sum() > b.sum()),
        lambda: two_hands_in_icepool(RANKS, (3, 3), lambda hand: hand.sum()).map(lambda a, b: a > b),
    ),
    question(
        "bridge: the points of both partners",
        lambda: Deck(HONOURS).deal(13, 13).ask(lambda a, b: (a.sum(), b.sum())),
        lambda: two_hands_in_icepool(HONOURS, (13, 13), lambda hand: hand.sum()),
    ),
    question(
        "hold 'em: the longest run in 7 cards",
        lambda: Deck(RANKS).deal(7).longest_straight(),
        lambda: ice.Deck(RANKS).deal(7).largest_straight(),
    ),
    question(
        "Magic: lands and a curve in 10 cards",
        lambda: Deck(MANA).deal(10).ask(on_curve),
        lambda: fold_in_icepool(on_curve_step, (False, 0), ice.Deck(MANA).deal(10)),
    ),
    question(
        "blackjack: the value of four cards",
        lambda: Deck(BLACKJACK).deal(4).map(blackjack),
        lambda: ice.Deck(BLACKJACK).deal(4).expand().map(blackjack, star=False),
    ),
    question(
        "cribbage: points for pairs in 6 cards",
        lambda: Deck(RANKS).deal(6).fold(pairs_of, 0),
        lambda: fold_in_icepool(pairs_of, 0, ice.Deck(RANKS).deal(6)),
    ),
]
