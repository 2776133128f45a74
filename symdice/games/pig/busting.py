"""What Pig and Hog share: each die either busts or scores, so n dice are safe with chance pⁿ and score n safe faces."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias

from symdice.algebra.scalars import Rational
from symdice.arguments import brief, integer_argument, rational
from symdice.die import Die, d
from symdice.engine import as_test, call
from symdice.errors import SymdiceError
from symdice.typing import Face, FaceTest, Outcome

Faces: TypeAlias = Die | Iterable[Outcome]
Score: TypeAlias = Callable[[Face], int]

IN_FLOATS = "Pass tolerance=1e-9 to solve it in floating point, with an error bound"


def split_faces(die: Faces | None, bust: FaceTest, score: Score | None) -> tuple[Fraction, Die]:
    """The chance that one die does not bust, and the die of its points when it does not."""
    if score is not None and not callable(score):
        raise TypeError(f"score must be a function from a face to its points, not {brief(score)}")
    if isinstance(die, int):
        raise TypeError(f"die must be a Die or its faces, such as d({brief(die)}); the goal is given as goal=")
    busts = as_test(bust, "bust")
    chances: dict[int, Rational] = {}
    for face, chance in (d(6) if die is None else Die(die)).probabilities().items():
        if not busts(face):
            points = integer_argument(
                face if score is None else call(score, face), f"the score of the face {brief(face)}", 1
            )
            chances[points] = chances.get(points, 0) + rational(chance, "the chance of each face")
    safe = Fraction(sum(chances.values()))
    if safe in (0, 1):
        raise SymdiceError(f"bust must pick some faces of the die but not all, and {brief(bust)} does not")
    return safe, Die(chances)
