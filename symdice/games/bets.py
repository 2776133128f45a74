"""A bet is the die of its net result. Its house edge is the mean loss over the mean amount staked."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from symdice import display
from symdice.algebra.scalars import Answer, Rational
from symdice.arguments import amount, brief, integer_argument, rational
from symdice.boundary import answer, scalar
from symdice.budget import require
from symdice.costs import CALL, capped
from symdice.die import Die, P, d
from symdice.errors import SymdiceError
from symdice.typing import Numeric, Outcome

Prizes: TypeAlias = Mapping[int, Numeric]


class Rebate(NamedTuple):
    """The most bets that still gain on average (0 if none do), and the number that gains most, with its gain."""

    last: int
    best: int
    gain: Rational


class Bet:
    """`net` is the die of the result; `staked` is the mean amount put up.

    >>> bet = Bet.on((2 @ d(6)).eq(7), pays=4)
    >>> bet.chance, bet.edge
    (Fraction(1, 6), Fraction(1, 6))
    """

    def __init__(self, net: Die, staked: Numeric = 1) -> None:
        self.net, self.staked = Die(net), amount(staked, "staked")

    @staticmethod
    def on(event: Die, pays: Numeric = 1) -> "Bet":
        """One unit on an event, which pays `pays` to 1."""
        return Bet(Die({pays: P(event), -1: P(~event)}))

    @property
    def chance(self) -> Answer:
        """The chance of coming out ahead."""
        return self.net.sf(0)

    @property
    def gain(self) -> Answer:
        """The mean of the net result."""
        return self.net.mean()

    @property
    def edge(self) -> Answer:
        """The house edge: the mean loss for each unit staked."""
        return answer(-scalar(self.gain) / scalar(self.staked))

    def __repr__(self) -> str:
        return f"<Bet: wins with chance {display.number(self.chance)}, house edge {display.number(self.edge)}>"

    def with_rebate(self, bets: int, share: Numeric) -> Die:
        """The die of the result of this many bets, when this share of a net loss is refunded.

        >>> Bet(Die([-1, 1])).with_rebate(1, share=0.5).mean()
        Fraction(1, 4)
        """
        kept = 1 - _share(share)
        return (bets @ self.net).map(lambda net: net * kept if net < 0 else net)

    def rebate(self, share: Numeric) -> Rebate:
        """How long a rebate on losses keeps a losing bet profitable.

        >>> Bet.on((2 @ d(6)).eq(7), pays=4).rebate(0.5).last
        9
        """
        share = _share(share)
        if self.gain >= 0 or share == 1:
            raise SymdiceError(
                "the gain never turns negative, since the bet does not lose or all of a loss is refunded"
            )
        # The mean loss is at most (√(nσ² + n²μ²) − nμ)/2, which rules out every n beyond this.
        most = int(self.net.var() * share**2 / (4 * self.gain**2 * (1 - share)))
        _require_sums(self.net, most)
        gains = [0, *(n * self.gain - share * (n @ self.net).clip(high=0).mean() for n in range(1, most + 1))]
        last = max((n for n, gain in enumerate(gains) if gain > 0), default=0)
        return Rebate(last, gains.index(max(gains)), max(gains))


def _require_sums(net: Die, most: int) -> None:
    """The tables of 1 to `most` bets."""
    low, high = net.support()
    entries = capped(most) ** 2 * min(len(net.counts()) ** 2, high - low)
    require("this search", entries * CALL * (1 + capped(most) / 1000))


def _share(share: Numeric) -> Rational:
    if not 0 <= (number := rational(share, "the share")) <= 1:
        raise SymdiceError(f"the share must be between 0 and 1, not {brief(share)}")
    return number


def chuck_a_luck(pays: Prizes | None = None, dice: int = 3, die: Die | None = None, face: Outcome = 1) -> Bet:
    """Back a face. `pays` maps a number of matches to its prize, by default that number; anything else loses 1.

    >>> chuck_a_luck().edge, chuck_a_luck({1: 1, 2: 3, 3: 5}).edge
    (Fraction(17, 216), Fraction(0, 1))
    """
    matches = integer_argument(dice, "the number of dice", 1) @ (d(6) if die is None else die).eq(face)
    return Bet(matches.map(lambda count: (count or -1) if pays is None else pays.get(count, -1)))
