"""Eight well-known models. A rule that both libraries use takes the library's `d`."""

from collections import Counter
from functools import cache

import icepool as ice
from sympy import Symbol

from benchmarks.programs.case import best, by_hand, with_icepool
from symdice import Chain, Deck, Die, Pool, best_play, d, decide, exact


def by_recursion(start, step, result):
    """The die of the result in icepool, where this is quicker than `map(step, repeat="inf")`."""

    @cache
    def from_state(state):
        if (following := step(state)) is None:
            return result(state)
        return following.map(lambda new: ice.Reroll if new == state else from_state(new), star=False).simplify()

    return from_state(start)


@exact
def craps():
    point = (2 @ d(6)).roll()
    if point in (2, 3, 7, 11, 12):
        return point in (7, 11)
    while (total := (2 @ d(6)).roll()) not in (7, point):
        pass
    return total == point


def craps_chain():
    dice = 2 @ d(6)

    def step(point):
        if point == 0:
            return dice.map(lambda total: "won" if total in (7, 11) else "lost" if total in (2, 3, 12) else total)
        return None if point in ("won", "lost") else dice.map(lambda t: {7: "lost", point: "won"}.get(t, point))

    return Chain(0, step).final().map(lambda ending: ending == "won")


def craps_icepool():
    dice = 2 @ ice.d(6)

    def wins(point):
        if point in (2, 3, 7, 11, 12):
            return point in (7, 11)
        return dice.map(lambda total: total == point if total in (7, point) else ice.Reroll)

    return dice.map(wins)


@exact
def longest_run(rolls):
    longest = run = 0
    for _ in range(rolls):
        run = run + 1 if d(2).roll() == 1 else 0
        longest = max(longest, run)
    return longest


def run_step(d):
    coin = d(2)
    return lambda state: coin.map(
        lambda face: (max(state[0], state[1] + 1), state[1] + 1) if face == 1 else (state[0], 0)
    )


@exact
def duel(health):
    ours = theirs = health
    while True:
        if d(20).roll() >= 9:
            theirs -= d(8).roll() + 3
        if theirs <= 0:
            return True
        if d(20).roll() >= 13:
            ours -= (2 @ d(6)).roll() + 2
        if ours <= 0:
            return False


def duel_step():
    hit = d(20).map(lambda roll: d(8) + 3 if roll >= 9 else 0)
    hit_back = d(20).map(lambda roll: 2 @ d(6) + 2 if roll >= 13 else 0)

    def step(state):
        ours, theirs, is_our_turn = state
        if not (ours and theirs):
            return None
        if is_our_turn:
            return hit.map(lambda damage: (ours, theirs - damage, False) if damage < theirs else (1, 0, False))
        return hit_back.map(lambda damage: (ours - damage, theirs, True) if damage < ours else (0, 1, True))

    return step


def duel_icepool():
    """A round of two misses is rerolled."""
    hit = ice.d(20).map(lambda roll: ice.d(8) + 3 if roll >= 9 else 0)
    hit_back = ice.d(20).map(lambda roll: 2 @ ice.d(6) + 2 if roll >= 13 else 0)
    rounds = ice.tupleize(hit, hit_back).reroll([(0, 0)], depth="inf")

    @cache
    def wins(ours, theirs):
        if ours <= 0 or theirs <= 0:
            return theirs <= 0
        return rounds.map(lambda dealt, taken: wins(ours - taken, theirs - dealt)).simplify()

    return wins(50, 50)


@exact
def risk(attackers, defenders):
    while attackers and defenders:
        attack = Pool(d(6), min(attackers, 3)).roll()
        defence = Pool(d(6), min(defenders, 2)).roll()
        for ours, theirs in zip(reversed(attack), reversed(defence)):
            if ours > theirs:
                defenders -= 1
            else:
                attackers -= 1
    return attackers - defenders


def risk_step(wins):
    battles = {(a, b): wins(a, b) for a in (1, 2, 3) for b in (1, 2)}

    def step(armies):
        a, b = min(armies[0], 3), min(armies[1], 2)
        return battles[a, b].map(lambda won: (armies[0] - min(a, b) + won, armies[1] - won)) if a and b else None

    return step


def risk_chain():
    step = risk_step(lambda a, b: Pool(d(6), a).versus(Pool(d(6), b)).marginal(0))
    return Chain((20, 20), step).final().map(lambda armies: armies[0] - armies[1])


def risk_icepool():
    step = risk_step(lambda a, b: ice.d(6).pool(a).highest(b).sort_pair(">", ice.d(6).pool(b).highest(a)).size())
    return by_recursion((20, 20), step, lambda armies: armies[0] - armies[1])


SHOE = {**dict.fromkeys(range(1, 10), 24), 10: 96}


def blackjack_value(cards):
    return sum(cards) + 10 if 1 in cards and sum(cards) <= 11 else sum(cards)


@exact
def dealer():
    shoe = Deck(SHOE).shuffle()
    total, has_ace = 0, False
    while True:
        card = shoe.draw()
        total += card
        has_ace = has_ace or card == 1
        value = total + 10 if has_ace and total <= 11 else total
        if value >= 17:
            return min(value, 22)


def dealer_step(die):
    """The state is the sorted hand, and at the end its value alone."""

    def with_card(hand, card):
        hand = tuple(sorted((*hand, card)))
        return hand if (value := blackjack_value(hand)) < 17 else (min(value, 22),)

    def left(hand):
        following = Counter()
        for card, copies in SHOE.items():
            following[with_card(hand, card)] += copies - hand.count(card)
        return following

    return lambda hand: None if sum(hand) >= 17 else die(left(hand))


CUP = {"green": 6, "yellow": 4, "red": 3}
ZOMBIE_FACES = {
    "green": {"brain": 3, "feet": 2, "shot": 1},
    "yellow": {"brain": 2, "feet": 2, "shot": 2},
    "red": {"brain": 1, "feet": 2, "shot": 3},
}


@exact
def zombie_dice():
    """The player stops at two shots, or when the cup cannot fill the hand."""
    cup = Deck(CUP).shuffle()
    brains, shots, hand = 0, 0, []
    while shots < 2 and len(cup) + len(hand) >= 3:
        while len(hand) < 3:
            hand.append(cup.draw())
        runners = []
        for colour in sorted(hand):
            face = Die(ZOMBIE_FACES[colour]).roll()
            if face == "brain":
                brains += 1
            elif face == "shot":
                shots += 1
            else:
                runners.append(colour)
        hand = runners
    return brains if shots < 3 else 0


def zombie_step(die, deal):
    """The state is the cup, the hand and the shots. The dice that are missing from those are brains."""

    @cache
    def thrown(hand):
        if not hand:
            return die([((), 0)])
        face, colour = die(ZOMBIE_FACES[hand[-1]]), hand[-1]
        return thrown(hand[:-1]).map(
            lambda so_far: face.map(lambda f: (so_far[0] + (colour,) * (f == "feet"), so_far[1] + (f == "shot")))
        )

    def step(state):
        cup, hand, shots = state
        if shots >= 2 or sum(cup) + len(hand) < 3:
            return None

        def with_drawn(drawn):
            rest = tuple(copies - drawn.count(colour) for colour, copies in zip(CUP, cup))
            return thrown(tuple(sorted(hand + drawn))).map(lambda throw: (rest, throw[0], shots + throw[1]))

        return deal(cup, 3 - len(hand)).map(with_drawn) if len(hand) < 3 else with_drawn(())

    return step


def zombie_brains(state):
    cup, hand, shots = state
    return 13 - sum(cup) - len(hand) - shots if shots < 3 else 0


def zombie_chain():
    deal = cache(lambda cup, count: Deck(dict(zip(CUP, cup))).deal(count).map(lambda hand: hand))
    return Chain(((6, 4, 3), (), 0), zombie_step(Die, deal)).final().map(zombie_brains)


def zombie_icepool():
    deal = cache(lambda cup, count: ice.Deck(dict(zip(CUP, cup))).deal(count).expand())
    return by_recursion(((6, 4, 3), (), 0), zombie_step(ice.Die, deal), zombie_brains)


def tokyo_points(dice):
    return sum(face + dice.count(face) - 3 for face in (1, 2, 3) if dice.count(face) >= 3)


def keeps(dice):
    """Every choice of dice to keep, each in ascending order."""
    choices = [()]
    for face in sorted(set(dice)):
        choices = [kept + (face,) * count for kept in choices for count in range(dice.count(face) + 1)]
    return choices


TOKYO = {0: 3, 1: 1, 2: 1, 3: 1}  # claws, hearts and energy score no points


@exact
def king_of_tokyo():
    dice = Pool(Die(TOKYO), 6).roll()
    for _ in range(2):
        kept = decide(keeps(dice))
        dice = tuple(sorted(kept + Pool(Die(TOKYO), 6 - len(kept)).roll()))
    return tokyo_points(dice)


def tokyo_by_hand():
    @cache
    def rolled(kept, left):
        return Pool(Die(TOKYO), 6 - len(kept)).map(lambda new: (tuple(sorted(kept + new)), left))

    def moves(state):
        dice, left = state
        return {kept: rolled(kept, left - 1) for kept in keeps(dice)} if left else {}

    return best_play(rolled((), 2), moves, lambda state: tokyo_points(state[0]))


n = Symbol("n")
Die({1: n, 2: 1}).mean()  # loads the symbolic modules before the clock starts


@exact
def between_walls(steps):
    place = 0
    for _ in range(steps):
        place = min(max(place + Die([-1, 1]).roll(), 0), 2)
    return place


def moments(die):
    return die.mean(), die.var()


def at_some_lengths(formulas):
    return [formula.subs(n, length).expand() for formula in formulas for length in (0, 1, 2, 7, 20)]


def three_ways(work, ours, chain, icepool):
    return [by_hand(work, ours, chain), with_icepool(work, ours, icepool)]


CASES = [
    *three_ways("craps", craps, craps_chain, craps_icepool),
    *three_ways(
        "the longest run in 100 tosses",
        lambda: longest_run(100),
        lambda: Chain((0, 0), run_step(d)).after(100).marginal(0),
        lambda: ice.Die([(0, 0)]).map(run_step(ice.d), star=False, repeat=100).marginals[0],
    ),
    *three_ways(
        "a duel at 50 hit points",
        lambda: duel(50),
        lambda: Chain((50, 50, True), duel_step()).final().map(lambda state: state[0] > 0),
        duel_icepool,
    ),
    *three_ways("Risk, 20 against 20", lambda: risk(20, 20), risk_chain, risk_icepool),
    *three_ways(
        "a blackjack dealer on six decks",
        dealer,
        lambda: Chain((), dealer_step(Die)).final().map(sum),
        lambda: by_recursion((), dealer_step(ice.Die), sum),
    ),
    *three_ways("a turn of Zombie Dice", zombie_dice, zombie_chain, zombie_icepool),
    best("the best turn of King of Tokyo", king_of_tokyo.plan, tokyo_by_hand),
    by_hand(
        "mean and variance of a walk between walls, in n",
        lambda: between_walls(n),
        lambda: Chain(0, lambda place: (place + Die([-1, 1])).clip(0, 2)).after(n),
        moments,
    )._replace(same=at_some_lengths),
]
