"""The classic dice games, each a short model on the public engines, with its rules as parameters."""

from symdice.games import backgammon, yahtzee
from symdice.games.bets import Bet, chuck_a_luck
from symdice.games.choices import maximization, roller_coaster, turn_the_die
from symdice.games.craps import Craps
from symdice.games.pig import Hog, Pig
from symdice.games.token_games import Parrondo, Race

__all__ = [
    "Bet",
    "Craps",
    "Hog",
    "Parrondo",
    "Pig",
    "Race",
    "backgammon",
    "chuck_a_luck",
    "maximization",
    "roller_coaster",
    "turn_the_die",
    "yahtzee",
]
