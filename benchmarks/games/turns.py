"""Games of many turns. A rule takes the library's `d`, and its step returns None at an ending."""

import icepool as ice

from benchmarks.games.question import question
from symdice import Chain, Pool, d


def chain(work, start, rule, steps=None):
    def ours():
        game = Chain(start, rule(d))
        return game.final() if steps is None else game.after(steps)

    def theirs():
        step = rule(ice.d)

        def staying(state):
            return state if (following := step(state)) is None else following

        return ice.Die([start]).map(staying, star=False, repeat="inf" if steps is None else steps)

    return question(work, ours, theirs)


def risk(d):
    def wins(attack, defence):
        if d is ice.d:
            return d(6).pool(attack).highest(defence).sort_pair(">", d(6).pool(defence).highest(attack)).size()
        return Pool(d(6), attack).versus(Pool(d(6), defence)).marginal(0)

    battles = {(a, b): wins(a, b) for a in (1, 2, 3) for b in (1, 2)}

    def step(armies):
        a, b = min(armies[0], 3), min(armies[1], 2)
        return battles[a, b].map(lambda won: (armies[0] - min(a, b) + won, armies[1] - won)) if a and b else None

    return step


def duel(d):
    ours = d(20).map(lambda roll: d(8) + 3 if roll >= 9 else 0)
    theirs = d(20).map(lambda roll: 2 @ d(6) + 2 if roll >= 13 else 0)

    def step(health):
        a, b = health
        if not (a and b):
            return None
        return ours.map(lambda hit: (a, 0) if hit >= b else theirs.map(lambda back: (max(a - back, 0), b - hit)))

    return step


def death_saves(d):
    def step(saves):
        good, bad = saves
        if max(saves) >= 3:
            return None
        return d(20).map(lambda r: (4, 0) if r == 20 else (good + 1, bad) if r >= 10 else (good, bad + 1 + (r == 1)))

    return step


JUMPS = {1: 38, 4: 14, 9: 31, 16: 6, 21: 42, 28: 84, 36: 44, 47: 26, 49: 11, 51: 67, 56: 53, 62: 19, 64: 60, 71: 91}
JUMPS |= {80: 100, 87: 24, 93: 73, 95: 75, 98: 78}


def ladders(d):
    return lambda at: None if at == 100 else (at + d(6)).map(lambda to: at if to > 100 else JUMPS.get(to, to))


def monopoly(d):
    return lambda at: ((at + 2 @ d(6)) % 40).map({30: 10})


def wounds_on_a_unit(d):
    def step(unit):
        slain, taken = unit
        return d(6).map(lambda damage: (slain + 1, 0) if taken + damage >= 4 else (slain, taken + damage))

    return step


def slain_in_icepool():
    step, after = wounds_on_a_unit(ice.d), [ice.Die([(0, 0)])]
    for _ in range(20):
        after.append(after[-1].map(step, star=False))
    return (20 @ (ice.d(6) >= 4)).map(lambda wounds: after[wounds].marginals[0])


CASES = [
    chain("Risk: 20 armies against 15, to the end", (20, 15), risk),
    chain("D&D: a duel at 30 hit points, after 5 rounds", (30, 30), duel, 5),
    chain("D&D: death saves", (0, 0), death_saves),
    chain("snakes and ladders after 30 turns", 0, ladders, 30),
    chain("Monopoly: the square after 20 turns", 0, monopoly, 20),
    question(
        "Warhammer 40k: models slain by a random number of wounds",
        lambda: Chain((0, 0), wounds_on_a_unit(d)).after(20 @ (d(6) >= 4)).marginal(0),
        slain_in_icepool,
    ),
]
