"""Dice that are held in another form than they were written, and the names that they show all the same."""

from copy import copy
from functools import partial

from symdice.algebra.scalars import exact
from symdice.arguments import brief
from symdice.boundary import scalar
from symdice.laws.explicit import Geometric
from symdice.laws.law import Law, Terms
from symdice.laws.uniform import Uniform


def renamed(law: Law, text: str) -> Law:
    """An equal law that is described by this text."""
    twin = copy(law)
    vars(twin)["describe"] = partial(str, text)
    return twin


def as_written(terms: Terms) -> Terms | None:
    """The terms of a sum, with the two halves of each exploding fair die joined. None if another such half is left."""
    left, joined = dict(terms), {}
    for (law, scale), count in terms.items():
        if type(law) is Geometric:
            for (last, own), rolls in left.items():
                faces = exact(last.faces + 1) if type(last) is Uniform else 0
                if scalar(faces) * law.chance == 1 and own * faces == scale and rolls == count:
                    del left[last, own], left[law, scale]
                    joined[renamed(law, f"d({brief(faces)}).explode()"), own] = count
                    break
    halves = (part for law, _ in left for part in (law, *law.parts[:1]))
    return None if any(type(part) is Geometric for part in halves) else joined | left
