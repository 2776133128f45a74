"""Random walks: the running total of a die, until it reaches a barrier."""

from symdice.walks.walk import Walk

__all__ = ["Walk"]
