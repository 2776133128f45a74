"""Questions about a roll of many dice, or a hand of cards, as a whole."""

from symdice.pools.pool import Deck, Pool
from symdice.pools.rolls import Roll

__all__ = ["Deck", "Pool", "Roll"]
