"""A shuffled pile of cards. Its order is settled only as it is drawn, so it holds just the copies of each card."""

from collections.abc import Mapping

from symdice.algebra.scalars import Outcome
from symdice.engine import NotAnOutcome, outcome_of, roller
from symdice.errors import SymdiceError
from symdice.typing import Face


class Pile(NotAnOutcome):
    """The cards that are left of `Deck.shuffle()`, inside an `exact` function. `len` counts them.

    >>> from symdice import Deck, P, exact
    >>> @exact
    ... def urn():
    ...     pile = Deck(["red", "black"]).shuffle()
    ...     colour = pile.draw()
    ...     pile.add(colour)
    ...     pile.add(colour)
    ...     return pile.draw() == colour
    >>> P(urn())
    Fraction(2, 3)
    """

    __slots__ = ("_cards", "_copies")
    _advice = "return a card from .draw(), or its len()"

    def __init__(self, copies: Mapping[Outcome, int]) -> None:
        self._cards, self._copies = tuple(copies), list(copies.values())

    def __repr__(self) -> str:
        return f"<Pile of {len(self)} cards>"

    def __len__(self) -> int:
        return sum(self._copies)

    def draw(self) -> Face:
        """Take the top card."""
        if not any(self._copies):
            raise SymdiceError("the pile is empty")
        index = roller(".draw()").pick(self._copies)
        self._copies[index] -= 1
        return self._cards[index]

    def add(self, card: Outcome) -> None:
        """Shuffle one card into the pile."""
        card = outcome_of(card, "a card")
        if card not in self._cards:
            self._cards += (card,)
            self._copies.append(0)
        self._copies[self._cards.index(card)] += 1
