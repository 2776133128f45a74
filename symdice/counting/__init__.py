"""How many ways: each count from its generating function.

Every function takes `mod=`, any modulus. Where the generating function is rational, a symbol for the size gives the
closed form, and leaving the size out gives the `Family`, with its generating function and recurrence.
"""

from symdice.counting.families import Family
from symdice.counting.grids import grid_paths
from symdice.counting.integer_partitions import compositions, partitions
from symdice.counting.strings import decodings, knight_dialer, playlists, walks
from symdice.counting.strips import colorings, tilings

__all__ = [
    "Family",
    "colorings",
    "compositions",
    "decodings",
    "grid_paths",
    "knight_dialer",
    "partitions",
    "playlists",
    "tilings",
    "walks",
]
