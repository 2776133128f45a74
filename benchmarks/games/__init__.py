"""Questions from real games.

Each row is a whole distribution, written as the manual of each library suggests, and timed in CPU seconds. No question
was chosen or dropped for its ratio, but the code was profiled on them. The last five had a geometric mean of 4.8× when
they were new.
"""

from benchmarks.games import cards, combat, opposed, others, rolls, turns
from benchmarks.harness import typical

CASES = [*rolls.CASES, *opposed.CASES, *cards.CASES, *combat.CASES, *turns.CASES, *others.CASES]
SUMMARY = typical
