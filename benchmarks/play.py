"""Best play.

The recursion is memoised, works in `Fraction`s and calls the same `moves`.
"""

from functools import cache

from benchmarks.harness import Case
from symdice import best_play, d


def pig_turns(state):
    """Six turns of Pig, for the greatest score up to 80."""
    turns, banked, held = state
    if not turns or banked + held >= 80:
        return {}
    bust = (turns - 1, banked, 0)
    roll = d(6).map(lambda face: bust if face == 1 else (turns, banked, held + face))
    return {"hold": (turns - 1, banked + held, 0), "roll": roll}


def rerolls(state):
    face, left = state
    return {"stop": (face, 0), "reroll": d(100).map(lambda new: (new, left - 1))} if left else {}


def beside_recursion(work, start, moves, payoff):
    def recursion():
        @cache
        def value(state):
            worths = [
                value(to) if isinstance(to, tuple) else sum(p * value(new) for new, p in to.probabilities().items())
                for to in moves(state).values()
            ]
            return max(worths) if worths else payoff(state)

        return value(start)

    return Case(work, lambda: best_play(start, moves, payoff).value, "memoised recursion", recursion, 2)


CASES = [
    beside_recursion("six turns of Pig", (6, 0, 0), pig_turns, lambda state: state[1] + state[2]),
    beside_recursion("a d100 with 20 rerolls", (1, 20), rerolls, lambda state: state[0]),
]
