"""Craps, with any dice. One total comes before another with its share of their joint chance."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeAlias, TypedDict, Unpack

from symdice.algebra.scalars import Number, Outcome
from symdice.arguments import amount, brief, integer_argument
from symdice.boundary import answer, scalar
from symdice.budget import backstop, check_deadline, require_entries
from symdice.chains import Chain
from symdice.die import Die, d, joint
from symdice.errors import SymdiceError
from symdice.games.bets import Bet, Prizes
from symdice.pools import Pool
from symdice.typing import Face, Numeric

Totals: TypeAlias = int | Iterable[int]

_FIELD = {2: 2, 3: 1, 4: 1, 9: 1, 10: 1, 11: 1, 12: 2}
_PLACE = {
    4: Fraction(9, 5),
    5: Fraction(7, 5),
    6: Fraction(7, 6),
    8: Fraction(7, 6),
    9: Fraction(7, 5),
    10: Fraction(9, 5),
}
_HARD = {4: 7, 6: 9, 8: 9, 10: 7}


class CrapsRules(TypedDict, total=False):
    """The keywords of `Craps`."""

    seven: int
    wins: Totals
    loses: Totals
    void: Totals
    barred: Totals


def _totals(totals: Totals) -> frozenset[int]:
    if isinstance(totals, range):
        require_entries("these totals", (totals.stop - totals.start) // totals.step)
    return frozenset(totals if isinstance(totals, Iterable) else [totals])


class Craps:
    """`throw` is a die of totals, or of tuples of faces. An opening total that neither wins, loses nor is thrown again
    (`void`) is the point, which must come again before `seven`. The don't pass bet ties on an opening `barred`.

    >>> Craps().pass_line().chance, Craps().hand().mean()
    (Fraction(244, 495), Fraction(1671, 196))
    """

    def __init__(
        self,
        throw: Die | None = None,
        *,
        seven: int = 7,
        wins: Totals = (7, 11),
        loses: Totals = (2, 3, 12),
        void: Totals = (),
        barred: Totals = (12,),
    ) -> None:
        self.throw = joint(d(6), d(6)) if throw is None else Die(throw)
        self.total = self.throw.map(lambda faces: sum(faces) if isinstance(faces, tuple) else faces)
        self.seven = seven
        self.wins, self.loses, self.void, self.barred = map(_totals, (wins, loses, void, barred))
        if twice := (self.wins & self.loses) | (self.void & (self.wins | self.loses)):
            raise SymdiceError(f"an opening {min(twice)} can only be in one of wins, loses and void")
        totals: Iterable[Face] = self.total.probabilities()
        self.points: list[int] = [total for total in totals if total not in self.wins | self.loses | self.void]
        if seven in self.points:
            raise SymdiceError(f"{seven} ends a point, so as an opening throw it must be in wins, loses or void")
        self._opening = self.total.given(lambda total: total not in self.void)

    @staticmethod
    def controlled(chance_of_seven: Numeric, **rules: Unpack[CrapsRules]) -> "Craps":
        """A shooter who throws 7 with this chance, and the other totals in their usual proportions.

        >>> Craps.controlled(Fraction(1, 7)).place(6).gain
        Fraction(1, 12)
        """
        fair, chance = joint(d(6), d(6)), amount(chance_of_seven, "the chance of a seven")
        sevens, others = fair.given(lambda faces: sum(faces) == 7), fair.given(lambda faces: sum(faces) != 7)
        return Craps(Die({sevens: chance, others: 1 - chance}), **rules)

    @staticmethod
    def of_four(positions: tuple[int, int] = (1, 2), **rules: Unpack[CrapsRules]) -> "Craps":
        """Two of four dice count: the middle ones, or with (0, 3) the outer ones.

        >>> Craps.of_four().pass_line().chance
        Fraction(12488020, 24143373)
        """
        return Craps(Pool(d(6), 4).map(lambda roll: tuple(roll[index] for index in positions)), **rules)

    @staticmethod
    def sparc(**rules: Unpack[CrapsRules]) -> "Craps":
        """Two eight-sided dice, with 9 in the role of 7.

        >>> Craps.sparc().pass_line().chance
        Fraction(16011, 29120)
        """
        usual = CrapsRules(seven=9, wins=(4, 9, 14, 15, 16), loses=(2, 3), barred=())
        return Craps(joint(d(8), d(8)), **(usual | rules))

    def before_seven(self, totals: Totals) -> Die:
        """The event that this total, or one of these, comes before a seven."""
        check_deadline()
        wanted = _totals(totals)
        if self.seven in wanted:
            raise SymdiceError(f"{self.seven} cannot come before itself")
        return self.total.given(wanted | {self.seven}).ne(self.seven)

    def all_before_seven(self, totals: Totals, sevens: int = 1) -> Die:
        """The event that every one of these totals comes before the first seven, or a later one.

        >>> Bet.on(Craps().all_before_seven([5, 9]), pays=3).edge
        Fraction(3, 35)
        """

        def step(state: tuple[frozenset[int], int]) -> Die | None:
            missing, lives = state
            if not (missing and lives):
                return None
            return self.total.map(lambda total: (missing - {total}, lives - (total == self.seven)))

        start = _totals(totals), integer_argument(sevens, "sevens", 1)
        possible = len(start[0].intersection(self.total.probabilities()))
        require_entries("every set of these totals", 2**possible * start[1] * (len(start[0]) + 10))
        return Chain(start, step).final().starmap(lambda missing, _: not missing)

    def _odds_price(self, point: int, pays: Prizes | None) -> Number:
        if pays:
            return amount(pays[point], "a price")
        return answer(scalar(self.total.pmf(self.seven)) / scalar(self.total.pmf(point)))

    @backstop()
    def _line(self, odds: Numeric | Prizes, pays: Prizes | None, side: int) -> Bet:
        """Return a line bet with odds. `side` is 1 for a bet with the shooter, and −1 for one against."""
        by_point = odds if isinstance(odds, Mapping) else dict.fromkeys(self.points, odds)
        multiple = {point: amount(by_point.get(point, 0), "odds") for point in self.points}
        price = {point: self._odds_price(point, pays) for point in self.points}

        def net(opening: int) -> int | Die:
            if opening in multiple:
                made, missed = 1 + multiple[opening] * price[opening], -1 - multiple[opening]
                return side * self.before_seven(opening).map({True: made, False: missed})
            if opening in self.wins:
                return side
            return 0 if side < 0 and opening in self.barred else -side

        def staked(opening: int) -> Number:
            return 1 + multiple[opening] * (1 if side > 0 else price[opening]) if opening in multiple else 1

        return Bet(self._opening.map(net), self._opening.map(staked).mean())

    def pass_line(self, odds: Numeric | Prizes = 0, pays: Prizes | None = None) -> Bet:
        """The pass or come bet, taking `odds` more units on the point: a number, or one for each point.

        Odds are paid fairly for these dice, unless `pays` gives the price for each point.

        >>> Craps().pass_line(odds=2).edge
        Fraction(1, 165)
        """
        return self._line(odds, pays, 1)

    def dont_pass(self, odds: Numeric | Prizes = 0, pays: Prizes | None = None) -> Bet:
        """The opposite bet, laying odds against the point so as to win `odds` more units. A tie counts as staked.

        >>> Craps().dont_pass().edge, Craps().dont_pass(odds=1).edge
        (Fraction(3, 220), Fraction(3, 440))
        """
        return self._line(odds, pays, -1)

    def proposition(self, totals: Totals, pays: Numeric) -> Bet:
        """A bet on the next throw being this total, or one of these.

        >>> Craps().proposition([2, 3, 12], pays=7).edge
        Fraction(1, 9)
        """
        return self.field(dict.fromkeys(_totals(totals), pays))

    def field(self, pays: Prizes | None = None) -> Bet:
        """A bet on the next throw, by a table of prizes; other totals lose.

        >>> Craps().field().edge
        Fraction(1, 18)
        """
        return Bet(self.total.map(lambda total: (_FIELD if pays is None else pays).get(total, -1)))

    def place(self, total: int, pays: Numeric | None = None) -> Bet:
        """A bet on a total before a seven, by default at the usual price. Big 6 and big 8 pay 1.

        >>> Craps().place(6).edge, Craps().place(6, pays=1).edge
        (Fraction(1, 66), Fraction(1, 11))
        """
        return Bet.on(self.before_seven(total), _price(pays, _PLACE, total))

    def hard_way(self, total: int, pays: Numeric | None = None) -> Bet:
        """A bet on a total as a double, before it comes any other way or a seven does.

        >>> Craps().hard_way(6).edge
        Fraction(1, 11)
        """
        if not all(isinstance(faces, tuple) for faces in self.throw.probabilities()):
            raise SymdiceError("a hard way needs the single faces: make the throw a die of tuples, as joint(a, b) does")
        deciding = self.throw.given(lambda faces: sum(faces) in (total, self.seven))
        hard = deciding.map(lambda faces: sum(faces) == total and len(set(faces)) == 1)
        return Bet.on(hard, _price(pays, _HARD, total))

    def _throw_for(self, point: Outcome, made: str, missed: str) -> Die:
        """The next state while a point is set."""
        return self.total.map(lambda total: {point: made, self.seven: missed}.get(total, point))

    def game(self) -> Chain:
        """The chain of one pass bet, which ends in "natural", "craps", "point made" or "seven out".

        >>> Craps().game().duration().mean()
        Fraction(557, 165)
        """
        results = {"natural": self.wins, "craps": self.loses, "opening": self.void}
        opening = {total: result for result, totals in results.items() for total in totals}

        def step(state: int | str) -> Die | None:
            if state in self.points:
                return self._throw_for(state, "point made", "seven out")
            return self.total.map(lambda total: opening.get(total, total)) if state == "opening" else None

        return Chain("opening", step)

    def hand(self) -> Die:
        """The number of throws in a shooter's hand, which ends with a seven while a point is set.

        >>> Craps().hand().median()
        6
        """
        points = set(self.points)

        def step(state: int | str) -> Die | None:
            if state == "opening":
                return self.total.map(lambda total: total if total in points else "opening")
            return None if state == "out" else self._throw_for(state, "opening", "out")

        return Chain("opening", step).duration()

    @backstop()
    def points_made(self) -> Die:
        """The number of different points made in one hand."""
        require_entries("every set of these points", 2 ** len(self.points) * len(self.points))
        point_set = self.total.given(self.points)

        def step(state: tuple[frozenset[int], bool]) -> Die | None:
            made, out = state
            if out or len(made) == len(self.points):
                return None
            return point_set.map(
                lambda point: self.before_seven(point).map({True: (made | {point}, False), False: (made, True)})
            )

        return Chain((frozenset(), False), step).final().starmap(lambda made, _: len(made))

    def fire_bet(self, pays: Prizes | None = None) -> Bet:
        """A bet on the number of different points made, by default 24, 249 and 999 to 1 for four, five and six.

        >>> round(float(Craps().fire_bet().edge), 4)
        0.2076
        """
        prizes: Prizes = {4: 24, 5: 249, 6: 999} if pays is None else pays
        return Bet(self.points_made().map(lambda count: prizes.get(count, -1)))


def _price(pays: Numeric | None, usual: Prizes, total: int) -> Numeric:
    if pays is None and total not in usual:
        raise SymdiceError(f"there is no usual price for {brief(total)}; give pays=")
    return usual[total] if pays is None else pays
