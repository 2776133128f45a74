"""The shapes of dice, and the exercises."""

from fractions import Fraction
from functools import cache
from itertools import permutations

import mpmath

from symdice import Die, P, Pool, d, loadings
from tests.textbook.claims import Subject
from tests.textbook.unusual import cycles_by_rolls

SUBJECT = Subject()


def upright(labels):
    """The least of a cube's 24 rotations. Places i and 5 − i are opposite."""
    seen = [labels]
    for cube in seen:
        turned = (tuple(cube[i] for i in turn) for turn in [(0, 2, 4, 1, 3, 5), (1, 5, 2, 3, 0, 4)])
        seen.extend(other for other in turned if other not in seen)
    return min(seen)


@cache
def cubes():
    return Die(list(permutations(range(1, 7)))).map(upright)


def standard_cubes():
    return len(cubes().given(lambda cube: all(cube[i] + cube[5 - i] == 7 for i in range(3))).counts())


s = SUBJECT.section("Shapes")
s.ask("die-handedness", "cubes whose opposite faces make 7", standard_cubes)
s.leave("isohedra-count", "convex solids with all faces alike", "A cited classification in geometry.")

NEAREST = Die([1, 6]) + Die({1: 2, 2: 3, 3: 3, 4: 3, 5: 3, 6: 2})


def six_dice(test):
    return P(Pool(d(6), 6).shape().map(test))


def distinct_sums_tie():
    score = Pool(d(6), 6).fold(lambda total, face, count: total + face * (count > 0), 0)
    return P(score.eq(score))


def ever_level():
    """The chances of level counts after 0, 6, 12, … throws are the terms of a hypergeometric series."""
    with mpmath.workdps(20):
        return float(1 - 1 / mpmath.hyper([(k, 6) for k in range(1, 6)], [1] * 4, 1))


s = SUBJECT.section(
    "Exercises",
    "The weights in 2 are 1 0 0 0 0 1 and 2 3 3 3 3 2, the nearest to uniform totals that are known here; that no "
    "others are nearer is not proved. 3 and 4 throw six dice.",
)
s.ask("exercise-1", "1: labellings of a cube", lambda: len(cubes().counts()))
s.ask(
    "exercise-2-impossible",
    "2: two loaded dice can total evenly",
    lambda: "yes" if loadings(d(11) + 1, (6, 6)) else "no",
)
s.ask(
    "exercise-2-closest",
    "2: squared distance of those weights from even",
    lambda: sum((NEAREST.pmf(total) - Fraction(1, 11)) ** 2 for total in range(2, 13)),
)
s.ask("exercise-2-distribution", "2: their totals", NEAREST.probabilities)
s.ask("exercise-3-pairs-1", "3: some face just twice", six_dice, lambda shape: shape.count(2) >= 1)
s.ask("exercise-3-pairs-2", "3: two or more faces just twice", six_dice, lambda shape: shape.count(2) >= 2)
s.ask("exercise-3-only-one-pair", "3: one pair, the rest single", six_dice, lambda shape: shape == (2, 1, 1, 1, 1))
s.ask("exercise-3-only-two-pairs", "3: two pairs, the rest single", six_dice, lambda shape: shape == (2, 2, 1, 1))
s.ask("exercise-3-any-repeat", "3: some face repeats", six_dice, lambda shape: shape[0] > 1)
s.ask("exercise-3-two-repeats", "3: two or more faces repeat", six_dice, lambda shape: len(shape) - shape.count(1) > 1)
s.ask(
    "exercise-3-patterns",
    "3: every pattern",
    lambda: {"+".join(map(str, shape)): p for shape, p in Pool(d(6), 6).shape().probabilities().items()},
)
s.ask("exercise-4", "4: two sums of distinct faces tie", distinct_sums_tie)
s.ask("exercise-5", "5: the six counts are ever level", ever_level)
s.ask("exercise-6", "6: cycles of Schwenk's dice, k to 200", cycles_by_rolls, "Schwenk", 1, 200)
