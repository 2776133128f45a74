"""Probabilistic programs: a plain function that rolls dice, and the exact law of its result.

`resumable` turns the function into one that can stop before a roll and go on from there. A state is such a stop with
the values of its live variables (`snapshots`). `replay` follows every path from one state to the next ones, `graph`
gathers them into a Markov chain or a decision process, and `solutions` hands that to the engines.
"""

from symdice.programs.function import ExactFunction, decide, exact, observe

__all__ = ["ExactFunction", "decide", "exact", "observe"]
