"""Observed counts, set beside the weights of the die that is said to have made them.

With counts c in n throws, and weights w that add up to W, Pearson's statistic is

    Σ (observed − expected)² / expected = (W/n) Σ c²/w − n.
"""

import math
from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from symdice.die import Die, d
from symdice.errors import SymdiceError
from symdice.series.scalars import brief, exact, is_rational, ratio, whole

Observed: TypeAlias = Iterable[Any] | Mapping[Any, Any]


class Sample(NamedTuple):
    faces: list[Any]
    counts: list[int]
    weights: list[int]

    def statistic(self) -> Fraction:
        throws, common = sum(self.counts), math.lcm(*self.weights)
        score = sum(count**2 * (common // weight) for count, weight in zip(self.counts, self.weights))
        return ratio(sum(self.weights) * score - throws**2 * common, throws * common)


def weights_of(die: Any) -> dict[Any, int]:
    """The least whole weights of a die, or of the fair die with that many faces."""
    weights = (Die(die) if isinstance(die, (Die, Iterable)) else d(die)).counts()
    if not all(map(is_rational, weights.values())):
        raise SymdiceError("a test needs a die whose weights are numbers; substitute for its symbols with subs()")
    common = math.gcd(*weights.values())
    return {face: weight // common for face, weight in weights.items() if weight}


def sample_of(observed: Observed, die: Any) -> Sample:
    if isinstance(observed, (str, bytes, Set, Die)) or not isinstance(observed, Iterable):
        raise TypeError(f"observed must be a list of counts or a mapping of face to count, not {brief(observed)}")
    if hasattr(observed, "items"):  # a pandas Series too, whose order is not that of the faces
        seen = {exact(face): whole(count, f"the count of {brief(face)}") for face, count in observed.items()}
        weights = weights_of(die) if die is not None else _fair_over(seen)
    else:
        counts = [whole(count, "a count") for count in observed]
        weights = weights_of(max(len(counts), 1) if die is None else die)
        if counts and len(counts) != len(weights):
            raise SymdiceError(
                f"there are {len(counts)} counts for {len(weights)} faces; give one for each face, "
                "a mapping of face to count, or collections.Counter(throws)"
            )
        seen = dict(zip(weights, counts))
    if not any(seen.values()):
        raise SymdiceError("there are no throws to test")
    for face, count in seen.items():
        if count and face not in weights:
            raise SymdiceError(f"the face {brief(face)} was seen, but the die cannot show it")
    if len(weights) < 2:
        raise SymdiceError("a test needs at least two faces; name the die that was thrown")
    return Sample(list(weights), [seen.get(face, 0) for face in weights], list(weights.values()))


def _fair_over(seen: dict[Any, int]) -> dict[Any, int]:
    """A numbered die runs from 1, or from a lower face that was seen, to the highest; other labels stand as given."""
    if not seen or any(type(face) is not int for face in seen):
        return dict.fromkeys(seen, 1)
    below = min(1, *seen) - 1
    return weights_of(d(max(seen) - below) + below)
