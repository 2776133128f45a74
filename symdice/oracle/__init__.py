"""Slow, obvious answers to check the fast ones against: plain Python that shares no code with the rest of symdice.

A die here is a list of faces, or a dict from outcomes to weights.
"""

from symdice.oracle.chains import run_chain
from symdice.oracle.counting import (
    colorings,
    compositions,
    decodings,
    grid_paths,
    partitions,
    playlists,
    tilings,
    walks,
)
from symdice.oracle.totals import enumerate_rolls, sum_counts, table, ways, window_table

__all__ = [
    "colorings",
    "compositions",
    "decodings",
    "enumerate_rolls",
    "grid_paths",
    "partitions",
    "playlists",
    "run_chain",
    "sum_counts",
    "table",
    "tilings",
    "walks",
    "ways",
    "window_table",
]
