"""Plain functions."""

from benchmarks.programs import classics, problems, rules

CASES = [*classics.CASES, *rules.CASES, *problems.CASES]
