"""The distribution that users hold."""

from symdice.die.core import Die, P, d, joint
from symdice.die.counts import ways
from symdice.die.tabulation import table

__all__ = ["Die", "P", "d", "joint", "table", "ways"]
