"""Slow, obvious answers to check the fast ones against: plain Python that shares no code with the rest of symdice.

A die here is a list of faces, or a dict from outcomes to weights.
"""

from symdice.oracle.chains import run_chain
from symdice.oracle.sums import enumerate_rolls, sum_counts, table, ways, window_table

__all__ = ["enumerate_rolls", "run_chain", "sum_counts", "table", "ways", "window_table"]
