"""Pig: throw as often as you dare, adding to a turn total that you may bank; a bad face forfeits it.

If a throw fails with chance q and adds g on average, it changes the mean of a turn total k by g - qk. That falls as k
grows, so one turn is best stopped at g/q. A race to a goal is another matter, and is left to `best_play`.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from symdice.arguments import brief, flag, integer_argument, tolerance_of
from symdice.budget import require
from symdice.caching import cached
from symdice.chains import Chain
from symdice.costs import BIT, CALL, STEP, capped
from symdice.die import Die
from symdice.errors import SymdiceError
from symdice.games.pig.busting import IN_FLOATS, Faces, Score, split_faces
from symdice.games.pig.duel import Duel, Move, exact_chances, require_floats
from symdice.play import Plan, best_play
from symdice.play.model import Value
from symdice.typing import DieLike, FaceTest

BUST, WIPE = "bust", "wipe"
Points: TypeAlias = int | str  # or the way in which they are lost
Rule: TypeAlias = int | Callable[[tuple[int, int]], str]

_LINK = 10 * CALL  # exploring one outcome of one move


class Pig:
    """A throw is `dice` rolls of `die` (a d6), and each face adds `score(face)` (itself) to the turn total.

    If any die shows `bust` (a face, faces or a test), the turn total is lost. If all do and `wipe` is true, as it is by
    default with several dice, so is the bank. The attribute `throw` is the die of points, "bust" and "wipe".

    >>> Pig().turn().mean()
    Fraction(492303203, 60466176)
    >>> Pig(dice=2).throw.pmf("wipe"), Pig(dice=2).safe
    (Fraction(1, 36), Fraction(25, 36))
    """

    def __init__(
        self,
        die: Faces | None = None,
        dice: int = 1,
        *,
        goal: int = 100,
        bust: FaceTest = 1,
        wipe: bool | None = None,
        score: Score | None = None,
    ) -> None:
        self.dice, self.goal = integer_argument(dice, "dice", 1), integer_argument(goal, "goal", 1)
        self.wipe = self.dice > 1 if wipe is None else flag(wipe, "wipe")
        one_safe, points = split_faces(die, bust, score)
        self._points = self.dice @ points
        require("a throw of this many dice", capped(self.dice**3) * 10 * BIT)
        chances = self._points.probabilities()
        self.safe = one_safe**self.dice
        wiped = (1 - one_safe) ** self.dice * self.wipe
        failures = {BUST: 1 - self.safe - wiped, WIPE: wiped}
        self.throw = Die({gain: self.safe * chance for gain, chance in chances.items()} | failures)
        self._outcomes = len(chances) + 2

    def __repr__(self) -> str:
        return f"<Pig to {self.goal} with {self.dice} {'die' if self.dice == 1 else 'dice'}>"

    # One turn

    def break_even(self) -> Fraction:
        """The turn total at which one more throw leaves its mean unchanged. A wiped bank is not counted.

        >>> Pig().break_even(), Pig(score=lambda face: face**2).break_even()
        (Fraction(20, 1), Fraction(90, 1))
        """
        return Fraction(self.safe * self._points.mean() / (1 - self.safe))

    def turn(self, hold_at: int | None = None) -> Die:
        """The points of one turn that stops at `hold_at` or more, whatever the goal. The default has the best mean.

        >>> Pig().turn(3)
        Die({0: 7, 3: 6, 4: 7, 5: 7, 6: 7, 7: 1, 8: 1})
        """
        enough = math.ceil(self.break_even()) if hold_at is None else integer_argument(hold_at, "hold_at", 1)
        require("a turn this long", capped(enough) * self._outcomes * (_LINK + capped(enough**2) * BIT / 30))
        return self._turn_ending(lambda total: total >= enough).map(lambda end: 0 if end in (BUST, WIPE) else end)

    def throws_to(self, target: int) -> Die:
        """The throw on which a turn total first reaches `target`, or "bust" if a throw fails before that.

        >>> Pig(dice=2).throws_to(24).pmf(3)
        Fraction(8663, 46656)
        """
        target = integer_argument(target, "target", 1)
        require("a turn this long", capped(target**2) * self._outcomes * _LINK)

        def step(state: tuple[int, int] | int | str) -> Die | None:
            if not isinstance(state, tuple):
                return None
            total, throws = state[0], state[1] + 1

            def after(gain: Points) -> tuple[int, int] | int | str:
                if isinstance(gain, str):
                    return BUST
                return throws if total + gain >= target else (total + gain, throws)

            return self.throw.map(after)

        return Chain((0, 0), step).final()

    def _turn_ending(self, holds: Callable[[int], bool]) -> Die:
        """The turn total that is held, or the way in which it is lost."""

        def step(total: Points) -> Die | None:
            if isinstance(total, str) or (total and holds(total)):
                return None
            return self.throw.map(lambda gain: gain if gain in (BUST, WIPE) else total + gain)

        return Chain(0, step).final()

    def _bank_after(self, bank: int, ending: Die) -> Die:
        return ending.map(lambda end: bank if end == BUST else 0 if end == WIPE else min(bank + end, self.goal))

    # Alone

    def moves(self, state: tuple[int, int]) -> dict[str, Die | tuple[int, int]]:
        """The rules: where each move leads from (bank, turn total). A turn total of 0 is a new turn.

        >>> Pig().moves((30, 12))["hold"], Pig().moves((30, 12))["roll"].pmf((30, 0))
        ((42, 0), Fraction(1, 6))
        """
        bank, total = state
        if bank + total >= self.goal:
            return {}

        def after(gain: Points) -> tuple[int, int]:
            return (bank if gain == BUST else 0, 0) if isinstance(gain, str) else (bank, total + gain)

        roll = self.throw.map(after)
        return {"hold": (bank + total, 0), "roll": roll} if total else {"roll": roll}

    def solitaire(self, *, tolerance: float | None = None, progress: bool = False) -> Plan:
        """The plan that reaches the goal in the fewest turns on average. A state is (bank, turn total).

        A turn is counted as it starts, so in mid-turn the value is the number of further turns.

        >>> plan = Pig(dice=2, goal=24, wipe=False).solitaire()
        >>> plan.value, plan.move((0, 23)), plan.value_of((23, 0))
        (Fraction(1088391168, 314105249), 'roll', Fraction(36, 25))
        """
        self._require_solitaire(exactly=tolerance is None)
        return best_play(
            (0, 0),
            self.moves,
            cost=lambda state, move: int(state[1] == 0),
            minimize=True,
            tolerance=tolerance,
            progress=progress,
        )

    def best_thresholds(self, *, tolerance: float | None = None, progress: bool = False) -> Plan:
        """Solitaire for a player who fixes, before each turn, the total to hold at. A state is the bank.

        >>> Pig(goal=40).best_thresholds().move(0)
        19
        """
        self._require_solitaire(exactly=tolerance is None)
        ending = cache(lambda enough: self._turn_ending(lambda total: total >= enough))

        def moves(bank: int) -> dict[int, Die]:
            return {enough: self._bank_after(bank, ending(enough)) for enough in range(1, self.goal - bank + 1)}

        return best_play(0, moves, cost=1, minimize=True, tolerance=tolerance, progress=progress)

    def turns(self, rule: Rule) -> Die:
        """The turns to the goal under a rule: the total to hold at, or (bank, turn total) → "roll" or "hold".

        Reaching the goal always ends the turn.

        >>> game = Pig(goal=10)
        >>> game.turns(5) == game.turns(lambda state: "hold" if state[1] >= 5 else "roll")
        True
        >>> game.turns(10).mean()
        Fraction(7776, 4591)
        """
        enough = None if callable(rule) else integer_argument(rule, "rule, unless it is a function,", 1)
        require("this game", capped(self.goal * min(enough or self.goal, self.goal)) * self._outcomes * _LINK)

        def holds(bank: int, total: int) -> bool:
            if bank + total >= self.goal:
                return True
            if not callable(rule):
                return total >= rule
            move = rule((bank, total))
            if move not in ("roll", "hold"):
                raise SymdiceError(f'rule must return "roll" or "hold", not {brief(move)} at {(bank, total)}')
            return move == "hold"

        def step(bank: int) -> Die | None:
            if bank == self.goal:
                return None
            return self._bank_after(bank, self._turn_ending(lambda total: holds(bank, total)))

        return Chain(0, step).duration()

    def _require_solitaire(self, *, exactly: bool) -> None:
        links = capped(self.goal**2) / 2 * self._outcomes
        if exactly:
            bits = capped(self.goal**2) * (170 if self.wipe else 4)  # a wipe joins all states in one loop
            require("solitaire Pig in fractions", links * (_LINK + bits * BIT), advice=IN_FLOATS)
        else:
            require("solitaire Pig", links * _LINK, links * 300, "Lower the goal")

    # For two

    def duel(self, *, tolerance: float | None = None, progress: bool = False) -> Duel:
        """Best play for two who take turns; the first to the goal wins. Fractions suit goals up to about 40.

        >>> duel = Pig().duel(tolerance=1e-8)
        >>> round(duel.value, 7), duel.move((0, 0, 20)), duel.move((0, 0, 21))
        (0.5305927, 'roll', 'hold')
        """
        if tolerance is None:
            require("two-player Pig in fractions", self._exact_duel_seconds(), advice=IN_FLOATS)
            return Duel(exact_chances(self.goal, self._duel_moves, (0,), progress), 0, self._lookahead, 3)
        tolerance, (seconds, memory) = tolerance_of(tolerance), self._turn_cost()
        require_floats(self.goal, self.break_even() / 3 + self.safe, seconds, memory)
        from symdice.games.pig import bracket  # loads numpy

        points = {gain: float(chance) for gain, chance in self._gains.items()}
        turn = bracket.pig_turn(self.goal, points, float(self.throw.pmf(BUST)), float(self.throw.pmf(WIPE)))
        return Duel(*bracket.solve(turn, self.goal, tolerance, seconds, progress), self._lookahead, 3)

    def _exact_duel_seconds(self) -> float:
        each = 1.2 * _LINK + capped(self.goal**4) * BIT * (0.67 if self.wipe else 0.13)
        return capped(self.goal**3 * self._outcomes) * each

    def _turn_cost(self) -> tuple[float, float]:
        """The seconds and bytes of one turn from every position, in numpy."""
        depth = min(self._points.support()[1], self.goal)
        seconds = capped(self.goal) * 10 * CALL + capped(self.goal**3 * (depth + 6)) * STEP / 250
        return seconds, capped(8 * depth * self.goal**2)

    @cached
    def _gains(self) -> dict[int, Fraction]:
        """The chance of each score of a safe throw, with those past the goal counted as the goal."""
        chances = self._points.clip(high=self.goal).probabilities()
        return {integer_argument(gain, "a score"): self.safe * chance for gain, chance in chances.items()}

    def _duel_moves(self, state: tuple[int, int, int, int]) -> dict[str, DieLike]:
        player, mine, theirs, total = state

        def seated(following: tuple[int, int]) -> tuple[int, int, int, int]:
            bank, total = following
            return (player, bank, theirs, total) if total else (1 - player, theirs, bank, 0)

        options = self.moves((mine, total))
        return {move: to.map(seated) if isinstance(to, Die) else seated(to) for move, to in options.items()}

    def _lookahead(self, after: Sequence[Value], bank: int, total: int = 0) -> dict[Move, Value]:
        """The value of each move, if ending the turn with n points is worth after[n]."""
        number = type(after[0])
        if bank + total >= self.goal:
            return {"hold": number(1)}
        points = [(gain, number(chance)) for gain, chance in self._gains.items()]
        failing = number(self.throw.pmf(BUST)) * after[bank] + number(self.throw.pmf(WIPE)) * after[0]
        best: dict[int, Value] = {}
        for reached in reversed(range(bank + total, self.goal)):
            rolling = failing + sum(chance * best.get(reached + gain, 1) for gain, chance in points)
            best[reached] = max(rolling, after[reached])
        return {"hold": after[bank + total], "roll": rolling} if total else {"roll": rolling}
