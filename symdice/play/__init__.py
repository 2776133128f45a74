"""The best way to play a game of choices and dice."""

from symdice.play.plans import Plan, best_play

__all__ = ["Plan", "best_play"]
