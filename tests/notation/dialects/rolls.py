"""Play a roller through its possible throws, likeliest first, and compare the result with symdice's die."""

import heapq
import math
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

from hypothesis import settings

from symdice import SymdiceError, parse
from symdice.engine import law_of

LONGEST_ROLL = 40


class Rejected(Exception):
    """The tool gives no number for this roll, or its documents don't say which."""


class _NeedsThrow(Exception):
    pass


def enumerate_rolls(roller, runs):
    """The chances found in so many runs of `roller(throw)`, and the chance of the rolls left unfinished.

    `throw(faces)` gives one of the faces. A run replays a list of throws, and stops where it needs one more.
    """
    found = defaultdict(Fraction)
    waiting = [(1, ())]
    while waiting and runs:
        runs -= 1
        ways, throws = heapq.heappop(waiting)
        try:
            found[roller(_replay(throws))] += Fraction(1, ways)
        except _NeedsThrow as need:
            (faces,) = need.args
            if len(throws) < LONGEST_ROLL:
                for face in faces:
                    heapq.heappush(waiting, (ways * len(faces), (*throws, face)))
    return dict(found), 1 - sum(found.values())


def _replay(throws):
    remaining = iter(throws)

    def throw(faces):
        if not faces:
            raise Rejected("a die without faces")
        face = next(remaining, None)
        if face is None:
            raise _NeedsThrow(faces)
        return face

    return throw


def difference(die, found, rest):
    """Words for the first chance of the die that the enumeration rules out, or None."""
    for outcome, least in sorted(found.items()):
        chance = die.pmf(outcome)
        if not least <= chance <= least + rest:
            twin = f"{float(least):.5f} to {float(least + rest):.5f}" if rest else least
            return f"P({outcome}) is {chance}; the twin has {twin}"
    return None


def _wrong_enclosure(die, found):
    """The far rows of an unbounded die's table come from balls, which small dice would otherwise never use."""
    if die.support()[1] != math.inf:
        return None
    ball = law_of(die).enclosure("<=", outcome := Fraction(max(found)), 40, opposite=False)
    return None if math.isclose(complex(ball).real, die.cdf(outcome)) else f"the ball {ball} misses P(X <= {outcome})"


def assert_agrees(twin, text, runs=4000):
    found, rest = enumerate_rolls(twin.roller(text), runs)
    assert rest < Fraction(1, 50), "too many dice to enumerate"
    assert difference(parse(text, twin.DIALECT), found, rest) is None


@dataclass
class Survey:
    exact: int = 0
    bounded: int = 0
    unfinished: int = 0
    rejected: int = 0
    refusals: dict = field(default_factory=lambda: defaultdict(list))
    wrong: list = field(default_factory=list)

    @property
    def refused(self):
        return sum(map(len, self.refusals.values()))

    @property
    def compared(self):
        return self.exact + self.bounded

    def add(self, twin, text, runs):
        try:
            found, rest = enumerate_rolls(twin.roller(text), runs)
        except Rejected:
            self.rejected += 1
            return
        if rest > Fraction(1, 10):
            # Most of these never end, so a refusal is right and an answer can hardly be tested.
            self.unfinished += 1
            return
        try:
            fault = difference(die := parse(text, twin.DIALECT), found, rest) or _wrong_enclosure(die, found)
        except SymdiceError as refusal:
            self.refusals[_kind(refusal)].append(text)
            return
        except Exception as crash:
            fault = repr(crash)
        self.exact += not rest
        self.bounded += bool(rest)
        if fault:
            self.wrong.append((text, fault))

    def disagreements(self):
        return "\n".join(f"{text}: {fault}" for text, fault in sorted(self.wrong, key=lambda row: len(row[0]))[:30])

    def __str__(self):
        head = (
            f"{self.exact} compared exactly, {self.bounded} within bounds, {len(self.wrong)} of these wrong; "
            f"{self.refused} refused; {self.rejected} rejected and {self.unfinished} not finished by the twin"
        )
        counts = Counter({kind: len(texts) for kind, texts in self.refusals.items()})
        rows = [f"{n:5} {sorted(self.refusals[kind], key=len)[:3]}: {kind}" for kind, n in counts.most_common()]
        return "\n".join([head, *rows])


def _kind(refusal):
    return re.sub(r"'[^']*'|`[^`]*`|\S*\d\S*", "…", str(refusal).splitlines()[0])[:110]


def survey(twin, generate, quick, deep):
    """Compare `quick` seeded texts or, in the deep profile, `deep` new ones."""
    is_deep = settings().max_examples >= 1000
    rng = random.Random(None if is_deep else 1)
    texts = set()
    while len(texts) < (deep if is_deep else quick):
        texts.add(generate(rng))
    result = Survey()
    for text in sorted(texts):
        result.add(twin, text, runs=800 if is_deep else 400)
    print(f"{twin.DIALECT}: {result}")
    return result
