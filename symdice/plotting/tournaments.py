"""A set of dice as the graph of who beats whom."""

import math
from typing import Any

from symdice import display
from symdice.budget import require
from symdice.engine import law_of
from symdice.nontransitive import Tournament
from symdice.plotting.captions import MARK_SECONDS, literal


def draw(axes: Any, tournament: Tournament) -> None:
    """An arrow from each die to those that it beats, with its chance."""
    require("a picture of this many dice", len(tournament.dice) ** 2 / 2 * MARK_SECONDS)
    turn = math.tau / len(tournament.dice)
    places = {name: (math.sin(k * turn), math.cos(k * turn)) for k, name in enumerate(tournament.dice)}
    nodes = {}
    for name, (x, y) in places.items():
        die = tournament.dice[name]
        law = law_of(die)
        is_short = law.finite and not law.symbolic and sum(die.counts().values()) <= 12
        faces = " ".join(map(str, die.faces())) if is_short else ""
        box = {"boxstyle": "round,pad=0.4", "facecolor": "#e8f0fa", "edgecolor": "#1f77b4"}
        nodes[name] = axes.text(
            x, y, literal(f"{name}\n{faces}".strip()), ha="center", va="center", bbox=box, fontsize=9, zorder=3
        )
    for a, start in places.items():
        for b, end in places.items():
            if a != b and tournament.beats(a, b):
                arrow = {
                    "arrowstyle": "-|>",
                    "color": "#444",
                    "patchA": nodes[a].get_bbox_patch(),
                    "patchB": nodes[b].get_bbox_patch(),
                }
                axes.annotate("", end, start, arrowprops=arrow, zorder=4)
                along = 0.5 if len(places) % 2 else 0.4  # diameters cross in the middle
                at = [u + along * (v - u) for u, v in zip(start, end)]
                chance = display.number(tournament.odds(a, b).win, 9)
                axes.text(
                    *at, chance, ha="center", va="center", fontsize=8, zorder=5, bbox={"color": "white", "pad": 1}
                )
    axes.set(xlim=(-1.45, 1.45), ylim=(-1.2, 1.2), aspect="equal")
    axes.axis("off")
