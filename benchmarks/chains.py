"""Chains and loops.

Storm's answer is a rational function in its own form, and symdice's is written out for sympy; both are compared at
p = 2/7. The fight is the tutorial's. The loop is `total = d(20).map(lambda r: total + d(8) if r >= 11 else total)`.
"""

import tempfile
from fractions import Fraction
from pathlib import Path

import stormpy
import sympy

from benchmarks.harness import Case
from benchmarks.pools import fresh
from symdice import Chain, Die, Walk, d

p = sympy.Symbol("p")
Die({1: p, 2: 1}).mean()  # loads the symbolic modules before the clock starts

JUMPS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
JUMPS |= {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}


def with_storm(commands, last, start, questions):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.pm")
        model = f"dtmc const double p; module chain s: [0..{last}] init {start}; {commands} endmodule"
        path.write_text(model + ' rewards "steps" true: 1; endrewards')
        program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(questions, program)
    model = stormpy.build_model[stormpy.RationalFunction](program, properties)
    exact = stormpy.environments.exact()
    results = (stormpy.model_checking(model, each, only_initial_states=True, environment=exact) for each in properties)
    return [result[model.initial_states[0]] for result in results]


def at_two_sevenths(answers):
    def value(answer):
        if isinstance(answer, sympy.Expr):
            return answer.subs(p, sympy.Rational(2, 7))
        return answer.evaluate(
            {letter: stormpy.RationalFunctionCoefficient("2/7") for letter in answer.gather_variables()}
        )

    return [Fraction(str(value(answer))) for answer in answers]


def ruin(size):
    def ours():
        swing = Die({1: p, -1: 1 - p})
        chain = Chain(size // 3, lambda stake: stake + swing if 0 < stake < size else None)
        return chain.final().pmf(size), chain.duration().mean()

    def theirs():
        commands = f"[] s>0 & s<{size} -> p: (s'=s+1) + (1-p): (s'=s-1); [] s=0 | s={size} -> true;"
        return with_storm(commands, size, size // 3, f"P=? [F s={size}]; R=? [F s=0 | s={size}]")

    return Case(f"ruin with p, {size} states: chance and mean length", ours, "Storm", theirs, 10, at_two_sevenths)


def landing(square, roll):
    return square if square + roll > 100 else JUMPS.get(square + roll, square + roll)


def our_ladders():
    die = Die({**dict.fromkeys(range(1, 6), (1 - p) / 5), 6: p})
    return [Chain(0, lambda s: None if s == 100 else die.map(lambda roll: landing(s, roll))).duration().mean()]


def their_ladders():
    moves = (
        " + ".join(f"{'p' if r == 6 else '(1-p)/5'}: (s'={landing(s, r)})" for r in range(1, 7)) for s in range(100)
    )
    commands = "".join(f"[] s={s} -> {move};" for s, move in enumerate(moves)) + "[] s=100 -> true;"
    return with_storm(commands, 100, 0, "R=? [F s=100]")


def attack(fair):
    return fair(20).map(lambda roll: 2 @ fair(8) + 3 if roll == 20 else fair(8) + 3 if roll >= 10 else 0)


def our_fight():
    damage = attack(d)
    return Chain(300, lambda health: health - damage if health > 0 else None).duration().median()


def their_fight():
    return attack(fresh).time_to_sum(300, max_time=80).median_low()


def our_rounds():
    rounds = Walk(attack(d), high=1000).duration()
    return [rounds.cdf(count) for count in range(1, 101)]


def their_rounds():
    rounds = attack(fresh).time_to_sum(1000, max_time=100, dnf=101)
    return [rounds.probability("<=", count) for count in range(1, 101)]


def stepped(counts):
    chain = Chain(0, lambda place: (place + d(6) - 3).clip(low=0))
    return [chain.after(count) for count in counts][-1].mean()


def loop(rounds):
    total = Die([0])
    for _ in range(rounds):
        total = d(20).map(lambda roll, total=total: total + d(8) if roll >= 11 else total)
    return total.mean(), total.var()


CASES = [
    ruin(200),
    Case("snakes and ladders with a loaded six", our_ladders, "Storm", their_ladders, 10, at_two_sevenths),
    Case("median of a fight at 300 hit points", our_fight, "icepool", their_fight, 10),
    Case("removing 1,000 hit points by each of 100 rounds", our_rounds, "icepool", their_rounds, 100),
    Case("a chain after 1, 2, … 200 steps", lambda: stepped(range(1, 201)), "200 alone", lambda: stepped([200]), 1),
    Case("mean and variance after 1,000 rounds of a loop", lambda: loop(1000), goal=2),
    Case("the same after 4,000 rounds", lambda: loop(4000), goal=8),
    Case(
        "mean of one component of 10⁶ vector dice",
        lambda: (10**6 @ Die([(1, 0), (0, 1), (1, 2)])).marginal(1).mean(),
        goal=0.01,
    ),
]
