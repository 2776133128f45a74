"""`Pool` and `Deck`: dice rolled together and cards dealt, with the quickest method for each question."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from itertools import combinations
from typing import TYPE_CHECKING, Any

from symdice.budget import require, rough
from symdice.die import Die
from symdice.die.algebra import add, number_of_dice, repeat
from symdice.die.core import as_test, law_of, part_of, wrap
from symdice.die.law import Law
from symdice.die.mixtures import mix
from symdice.die.table import Table, certain, require_entries, table_of
from symdice.errors import SymdiceError
from symdice.pools import keeping, matching
from symdice.pools.folding import fold_presence, presence_is_cheaper
from symdice.pools.pairing import paired
from symdice.pools.rolls import Roll, joined, places
from symdice.pools.sources import Cards, Dice, Source
from symdice.series.scalars import brief, exact, is_rational, is_sympy, whole

if TYPE_CHECKING:
    from symdice.pools.exploding import Exploding


class Pool(Roll):
    """`count` of a die, or of each die in a list, rolled together. Pools join with `+`.

    >>> from symdice import d
    >>> (Pool(d(6), 1) + Pool([d(6)])).highest(1).mean()
    Fraction(161, 36)
    """

    def __init__(self, dice: "Die | Iterable[Any] | Mapping[Die, Any]" = (), count: Any = 1) -> None:
        if isinstance(count, Die):
            raise TypeError("for a random number of dice, write count.map(lambda n: Pool(die, n).highest(2))")
        if not isinstance(dice, Die) and (isinstance(dice, str) or not isinstance(dice, Iterable)):
            raise TypeError(
                f"Pool takes a die and a count, such as Pool(d(6), 4), or a list of dice; not {brief(dice)}"
            )
        pairs = (
            [(dice, 1)]
            if isinstance(dice, Die)
            else list(dice.items() if isinstance(dice, Mapping) else ((die, 1) for die in dice))
        )
        if pairs and not any(isinstance(die, Die) for die, _ in pairs):
            raise TypeError(f"Pool takes dice; for one with these faces write Pool(Die({brief(dice)}), count)")
        count = number_of_dice(count)
        self._fill([(law_of(die), number_of_dice(each) * count) for die, each in pairs], [])

    def _fill(self, groups: Iterable[tuple[Law, Any]], hands: list[Cards]) -> "Pool":
        merged: dict[Any, tuple[Law, Any]] = {}
        for law, count in groups:
            if count != 0:
                key = law.recipe()  # not the die: equal dice may have different counts
                merged[key] = law, merged.get(key, (law, 0))[1] + count
        self._groups, self._hands = list(merged.values()), [hand for hand in hands if hand.size]
        self._size = exact(sum(count for _, count in self._groups) + sum(hand.size for hand in hands))
        self._symbolic = is_sympy(self._size) or any(law.symbolic for law, _ in self._groups)
        return self

    def __add__(self, other: "Pool") -> "Pool":
        if not isinstance(other, Pool):
            raise TypeError("a pool joins another pool; to add a number or a die, first ask for .sum() or .highest(k)")
        return Pool()._fill([*self._groups, *other._groups], [*self._hands, *other._hands])

    def __repr__(self) -> str:
        dice = (f"Pool({law.describe()}, {brief(count)})" for law, count in self._groups)
        parts = [*dice, *(f"<{hand.size} of {hand.total} cards>" for hand in self._hands)]
        return " + ".join(parts[:6] + ["..."] * (len(parts) > 6)) or "Pool()"

    def each(self, function: Callable[[Any], Any]) -> "Pool":
        """The pool with every face replaced, such as a card by its suit.

        >>> deck = Deck((rank, suit) for rank in range(13) for suit in "CDHS")
        >>> deck.deal(5).each(lambda card: card[1]).largest_set().pmf(5)
        Fraction(33, 16660)
        """
        hands = [Cards(Die(hand.weights).map(function).counts(), hand.size) for hand in self._hands]
        if any(new.total != old.total for new, old in zip(hands, self._hands)):
            raise TypeError("a card can be replaced by a value, but not by a die")
        return Pool()._fill([(law_of(wrap(law).map(function)), count) for law, count in self._groups], hands)

    def explode(
        self,
        on: Any = None,
        *,
        most: int | None = None,
        once: bool = False,
        penetrate: bool = False,
        added: Die | None = None,
    ) -> "Exploding":
        """Each die that shows one of these faces (by default its highest) adds a die to the pool.

        There is no limit, unless `most` dice may be added in all, or added dice do not explode (`once`).
        With `penetrate`, added dice count 1 less. They are like the die that adds them, unless `added` says otherwise.

        >>> from symdice import d
        >>> Pool(d(6), 4).explode().highest(3).mean()
        Fraction(299383, 23328)
        """
        from symdice.pools.exploding import exploded

        if self._hands or self._symbolic:
            raise SymdiceError("only dice without symbols can add dice to a pool")
        return exploded(
            self._groups,
            on,
            None if most is None else whole(most, "most"),
            once,
            penetrate,
            None if added is None else law_of(added),
        )

    def _parts(self) -> list[list[Source]]:
        if is_sympy(self._size):
            raise SymdiceError(f"this question has no closed form for {self!r}; put in a number of dice")
        return [[*(Dice(law.table().listed(), count) for law, count in self._groups), *self._hands]]

    def _sole(self) -> Source | None:
        """The source, if there is just one and it has no symbols."""
        sources = self._parts()[0]
        return sources[0] if len(sources) == 1 and not self._symbolic else None

    def _tabled(self) -> bool:
        return not is_sympy(self._size) and not any(
            law.symbolic and not isinstance(law, Table) for law, _ in self._groups
        )

    def sum(self) -> Die:
        dealt = [law_of(Pool()._fill([], [hand])._sum_at([range(hand.size)])) for hand in self._hands]
        return wrap(reduce(add, [*(repeat(count, law) for law, count in self._groups), *dealt] or [certain(0)]))

    def highest(self, k: Any = 1) -> Die:
        return self._from_an_end(k, top=True)

    def lowest(self, k: Any = 1) -> Die:
        return self._from_an_end(k, top=False)

    def drop(self, lowest: int = 0, highest: int = 0) -> Die:
        """The sum without this many of the lowest and of the highest.

        >>> from symdice import d
        >>> Pool(d(6), 4).drop(lowest=1) == Pool(d(6), 4).highest(3)
        True
        """
        lowest, highest = whole(lowest, "lowest"), whole(highest, "highest")
        return self.keep(slice(lowest, -highest or None))

    def _from_an_end(self, k: Any, top: bool) -> Die:
        if is_sympy(exact(k)):
            dropped = exact(self._size - k)
            if not isinstance(dropped, int):
                raise SymdiceError("a symbolic number to keep must be the size of the pool less a number")
            return self.drop(*(max(dropped, 0), 0)[:: 1 if top else -1])
        k = whole(k, "the number to keep")
        return self.keep(slice(-k, None) if top and k else slice(k))

    def keep(self, *positions: Any) -> Die:
        if not self._tabled():
            from symdice.pools.formulas import kept

            return wrap(kept(self._groups, self._hands, positions))
        spans = [span for span in places(positions, self._size) if span]
        if spans != [range(self._size)] and not all(law.finite for law, _ in self._groups):
            from symdice.pools import unbounded

            if self._hands or self._symbolic:
                raise SymdiceError("unbounded dice cannot be kept together with cards or symbols; cut them with .clip")
            return wrap(unbounded.kept(self._groups, spans) if spans else certain(0))
        return (
            self.sum()
            if spans == [range(self._size)] and (self._size > 1 or not all(law.finite for law, _ in self._groups))
            else self._sum_at(spans)
        )

    def _sum_at(self, spans: list[range]) -> Die:
        sources, size = self._parts()[0], self._size
        if not spans:
            return wrap(certain(0) if self._symbolic else Table({0: math.prod(s.within(s.total) for s in sources)}))
        faces = self._faces("keeping dice")
        if self._symbolic or not all(map(is_rational, faces)):
            if not self._symbolic and len(spans) == 1 and not spans[0][1:]:
                return wrap(keeping.order_statistic(sources, faces, spans[0][0]))
            return super().keep(*spans)
        [span, *others], sole = joined(spans), self._sole()
        if not others and not span[1:]:
            return wrap(keeping.order_statistic(sources, faces, span[0]))
        if not others and isinstance(sole, Dice) and span.step == 1 and (span.start == 0) != (span.stop == size):
            return wrap(keeping.best_of_equal(sole, span.stop - span.start, lowest=span.start == 0))
        require("keeping these dice", rough(size) ** 2 * len(faces) * 3e-7)
        return wrap(
            keeping.keep_places(sources, faces, [sum(place in span for span in spans) for place in range(size)])
        )

    def map(self, function: Callable[[tuple[Any, ...]], Any]) -> Die:
        sole = self._sole()
        if not isinstance(sole, Cards) or set(sole.weights.values()) != {1}:
            return super().map(function)
        # Hands of different cards are equally likely, and need not be stored.
        require("going through every hand", sole.hands() * 2e-6, advice="fold handles large hands, one card at a time")
        results = Counter(map(part_of, map(function, combinations(sole.weights, sole.size))))
        return wrap(mix(results.items()))

    def count(self, condition: Any) -> Die:
        passes = as_test(condition, "count")
        parts: list[Law] = []
        for law, count in self._groups:
            if callable(condition) or isinstance(condition, range) or (law.finite and not law.symbolic):
                success = wrap(law).map(lambda face: bool(passes(face)))
            else:  # named faces need no table
                chance = sum(map(wrap(law).pmf, set(condition) if isinstance(condition, Iterable) else [condition]))
                success = Die({0: 1 - chance, 1: chance})
            parts.append(repeat(count, law_of(success)))
        for hand in self._hands:
            require_entries("this count of cards", hand.size, bits=hand.bits * 30)
            tally = hand.tally(sum(copies for card, copies in hand.weights.items() if passes(card)), hand.size)
            parts.append(Table({k: weight for k, weight in enumerate(tally) if weight}))
        return wrap(reduce(add, parts or [certain(0)]))

    def versus(self, other: Roll) -> Die:
        if not isinstance(other, Pool) or self._symbolic or other._symbolic:
            return super().versus(other)
        return wrap(paired([*self._parts(), *other._parts()], self.cancel(other)._faces("pairing dice")))

    def largest_set(self) -> Die:
        sole = self._sole()
        return wrap(matching.largest_set(sole)) if isinstance(sole, Dice) else super().largest_set()

    def shape(self) -> Die:
        sole = self._sole()
        return wrap(matching.shapes_of_fair(sole)) if sole and len(set(sole.weights.values())) == 1 else super().shape()

    def distinct(self) -> Die:
        if not self._tabled():
            from symdice.pools.formulas import distinct

            if (law := distinct(self._groups, self._hands)) is not None:
                return wrap(law)
        elif isinstance(sole := self._sole(), Dice) and len(set(sole.weights.values())) == 1:
            return wrap(matching.distinct_of_fair(sole))
        return super().distinct()

    def _faces(self, purpose: str = "", *, whole_numbers: bool = False) -> list[Any]:
        ones = Pool()._fill([(law, 1) for law, _ in self._groups], self._hands) if is_sympy(self._size) else self
        return Roll._faces(ones, purpose, whole_numbers=whole_numbers)

    def _by_presence(self, step: Callable[[Any, Any, Any], Any], start: tuple[Any, ...]) -> Die:
        if is_sympy(self._size):
            from symdice.pools.formulas import by_presence

            return wrap(by_presence(self._groups, self._hands, self._faces(), step, start))
        sources = self._parts()[0]
        if self._symbolic or not presence_is_cheaper(sources):
            return super()._by_presence(step, start)

        def possible(state: Any, face: Any, present: bool) -> Any:
            following = step(state, face, present)
            return following if following[0] <= self._size else None

        within = cache(lambda amounts: math.prod(source.within(amount) for source, amount in zip(sources, amounts)))
        states = fold_presence([source.weights for source in sources], self._faces(), possible, start)
        bits = sum(source.bits for source in sources)
        require("these weights", sum(map(len, states.values())) * bits * 2e-10, len(self._faces()) * bits)
        weights: dict[int, int] = {}
        for state, signed in states.items():
            weights[state[0]] = weights.get(state[0], 0) + sum(c * within(amounts) for amounts, c in signed.items())
        return wrap(table_of({result: weight for result, weight in weights.items() if weight}))


class Deck:
    """Cards, as a list or as a mapping from each card to its number of copies.

    >>> Deck({rank: 4 for rank in range(13)}).deal(5).shape().pmf((3, 2))
    Fraction(6, 4165)
    """

    def __init__(self, cards: Iterable[Any] | Mapping[Any, int]) -> None:
        if isinstance(cards, str) or not isinstance(cards, Iterable):
            raise TypeError(f"Deck takes a list of cards or a dict of their copies, not {brief(cards)}")
        if isinstance(cards, Mapping):
            cards = {card: whole(copies, f"the copies of {brief(card)}") for card, copies in cards.items()}
        self._cards = Die(cards).counts()

    def __repr__(self) -> str:
        return f"<Deck of {brief(sum(self._cards.values()))} cards>"

    def deal(self, count: int) -> Pool:
        """A hand, which answers the same questions as a pool. Each deal is from the full deck.

        >>> Deck([1, 2, 3]).deal(2).sum()
        Die({3: 1, 4: 1, 5: 1})
        """
        hand = Cards(self._cards, whole(count, "the number of cards"))
        if hand.size > hand.total:
            raise SymdiceError(f"cannot deal {hand.size} cards from a deck of {hand.total}")
        require("a hand of this size", (hand.bits / 3e6) ** 2, hand.bits)
        return Pool()._fill([], [hand])
