"""One function, beside another model of the same game."""

import time
from fractions import Fraction

from benchmarks.harness import Case


def table(die):
    return die.probabilities()


def mean(die):
    return die.mean()


def by_hand(work, ours, theirs, ask=table, peer="Chain"):
    """Both sides return a die, or both a plan, and are asked the same question of it."""
    return Case(work, lambda: ask(ours()), peer, lambda: ask(theirs()), 0.5, clock=time.process_time)


def best(work, ours, theirs):
    return by_hand(work, ours, theirs, lambda plan: plan.value, "best_play")


def with_icepool(work, ours, theirs):
    def their_table():
        die = theirs()
        return {outcome: Fraction(count, die.denominator()) for outcome, count in die.items() if count}

    return Case(work, lambda: table(ours()), "icepool", their_table, 1, clock=time.process_time)
