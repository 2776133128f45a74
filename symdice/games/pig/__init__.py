"""Races to a goal in which a bad face forfeits the turn: `Pig`, throw by throw, and `Hog`, in one throw."""

from symdice.games.pig.duel import Duel
from symdice.games.pig.hog import Hog
from symdice.games.pig.pig import Pig

__all__ = ["Duel", "Hog", "Pig"]
