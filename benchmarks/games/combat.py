"""Attacks, and dice with several symbols. Where both libraries spell a rule alike, it takes the library's `d`."""

import icepool as ice

from benchmarks.games.question import question
from symdice import Die, d, joint


def volley(d):
    """2d6 + 20 shots hit on 3 with sixes twice, wound on 4, are saved on 5, and do d3 damage, each ignored on 6."""
    hits = d(6).map(lambda roll: 2 if roll == 6 else int(roll >= 3))
    wounds = ((2 @ d(6) + 20) @ hits) @ (d(6) >= 4)
    return ((wounds @ (d(6) < 5)) @ d(3)) @ (d(6) < 6)


def full_attack(d):
    def strike(bonus):
        def damage(roll):
            degree = (roll + bonus >= 28) + (roll + bonus >= 38) + (roll == 20) - (roll == 1)
            return 0 if degree < 1 else (3 @ d(12) + 2 @ d(6) + 8) * min(degree, 2)

        return d(20).map(damage)

    return strike(22) + strike(17) + strike(12)


def smite(d):
    def damage(roll):
        return 0 if roll < 9 else (2 if roll == 20 else 1) @ (2 @ d(6).reroll([1, 2], **once) + 3 @ d(8)) + 5

    once = {"depth": 1} if d is ice.d else {"times": 1}
    advantage = d(20).highest(2) if d is ice.d else joint(d(20), d(20)).map(max)
    return 3 @ advantage.map(damage)


def hit_location(d):
    def wound(roll, weapon):
        margin = 6 - roll // 10
        return 0 if roll > 65 else (d(10) + margin + weapon - (roll % 10) // 2).clip(0, None)

    return d(100).map(lambda roll: d(6).map(lambda weapon: wound(roll, weapon)))


def fireball(d):
    return (8 @ d(6)).map(lambda damage: 5 @ d(20).map(lambda save: damage // 2 if save >= 12 else damage))


def symbols(faces, ours):
    return Die(faces) if ours else ice.Die([ice.Vector(face) for face in faces])


def genesys(ours):
    """(successes, advantages, triumphs, despairs)"""

    def die(faces, sign=1):
        return symbols([(sign * s, sign * a, t * (sign > 0), t * (sign < 0)) for s, a, t in faces], ours)

    blank, s, ss, a, aa, sa = (0, 0, 0), (1, 0, 0), (2, 0, 0), (0, 1, 0), (0, 2, 0), (1, 1, 0)
    ability = die([blank, s, s, ss, a, a, sa, aa])
    proficiency = die([blank, s, s, ss, ss, a, sa, sa, sa, aa, aa, (1, 0, 1)])
    difficulty = die([blank, s, ss, a, a, a, aa, sa], -1)
    challenge = die([blank, s, s, ss, ss, a, a, sa, sa, aa, aa, (1, 0, 1)], -1)
    return 2 @ ability + 3 @ proficiency + 2 @ difficulty + challenge + die([blank, blank, s, sa, aa, a])


def starmap(die, function):
    return die.starmap(function) if isinstance(die, Die) else die.map(function, star=True)


def vampire(ours):
    """(successes, tens, hungry tens, hungry ones)"""
    plain = symbols([(face >= 6, face == 10, 0, 0) for face in range(1, 11)], ours)
    hunger = symbols([(face >= 6, face == 10, face == 10, face == 1) for face in range(1, 11)], ours)

    def result(successes, tens, hungry_tens, hungry_ones):
        if successes + tens // 2 * 2 < 5:
            return "bestial" if hungry_ones else "failure"
        return "success" if tens < 2 else "messy" if hungry_tens else "critical"

    return starmap(7 @ plain + 3 @ hunger, result)


def year_zero(ours):
    """(successes, harm to the attribute, harm to the gear), after pushing."""

    def pushed(harm):
        faces = [(1, 0, 0), harm]
        return symbols(faces * 10 + [(0, 0, 0)] * 16, ours)

    skill = symbols([(1, 0, 0)] * 11 + [(0, 0, 0)] * 25, ours)
    return 5 @ pushed((0, 1, 0)) + 4 @ skill + 3 @ pushed((0, 0, 1))


def glitches(ours):
    roll = 20 @ symbols([(face >= 5, face == 1) for face in range(1, 7)], ours)
    return starmap(roll, lambda hits, ones: (min(hits, 7), ones > 10))


def x_wing(ours):
    attack = 5 @ symbols([(1, 0, 0)] * 3 + [(0, 1, 0)] + [(0, 0, 1)] * 2 + [(0, 0, 0)] * 2, ours)
    defence = 4 @ symbols([(1, 0)] * 3 + [(0, 1)] * 2 + [(0, 0)] * 3, ours)

    def damage(red, green):
        hits, evades = red[0] + red[2], green[0] + min(green[1], 1)
        return max(hits - evades, 0), max(red[1] - max(evades - hits, 0), 0)

    return joint(attack, defence).starmap(damage) if ours else ice.map(damage, attack, defence, star=False)


def alike(work, rule):
    return question(work, lambda: rule(d), lambda: rule(ice.d))


def with_symbols(work, rule):
    return question(work, lambda: rule(ours=True), lambda: rule(ours=False))


CASES = [
    alike("Warhammer 40k: a volley, with a random number of wounds", volley),
    alike("Pathfinder: three strikes with degrees of success", full_attack),
    alike("D&D: three smites with advantage and rerolled damage", smite),
    alike("Warhammer Fantasy: a small die for each d100 and weapon roll", hit_location),
    alike("D&D: one fireball on five targets", fireball),
    with_symbols("Genesys: all symbols of 9 dice", genesys),
    with_symbols("Vampire: 10 dice with hunger 3", vampire),
    with_symbols("Year Zero: a pushed roll of 12 dice", year_zero),
    with_symbols("Shadowrun: hits and glitches of 20 dice", glitches),
    with_symbols("X-Wing: 5 attack dice against 4", x_wing),
]
