"""Yahtzee: the exact odds of one turn, and the best play of the whole solitaire game in floating point."""

from symdice.games.yahtzee.score_card import BOXES, Rules
from symdice.games.yahtzee.solitaire import Advice, Solitaire
from symdice.games.yahtzee.turn import best_chance, best_mean, best_turn

__all__ = ["BOXES", "Advice", "Rules", "Solitaire", "best_chance", "best_mean", "best_turn"]
