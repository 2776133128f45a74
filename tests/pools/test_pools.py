"""Every question about a pool against a list of all its rolls."""

import itertools
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symdice import Deck, Die, P, Pool, SymdiceError, TooLarge, d, oracle, verify
from symdice.algebra.polynomials.expand import run_compositions, shifted_compositions
from symdice.pools import plain
from tests.strategies import any_die, face_lists, small

n, m, p = sympy.symbols("n m p")


def dice_pools(die):
    groups = st.lists(st.tuples(die, st.integers(0, 2)), max_size=2) | st.tuples(st.tuples(die, st.integers(1, 4)))

    def build(parts):
        pool = sum((Pool(Die(weights), count) for weights, count in parts), Pool())
        return pool, oracle.enumerate_rolls([w for w, count in parts for _ in range(count)], lambda r: tuple(sorted(r)))

    return groups.map(build)


@st.composite
def hands(draw):
    cards = draw(
        st.lists(st.integers(-1, 5), min_size=1, max_size=9) | st.sampled_from([[1, 2, 3, 4] * 2, [4, 1, 0, 2]])
    )
    size = draw(st.integers(0, len(cards)))
    return Deck(cards).deal(size), Counter(itertools.combinations(sorted(cards), size))


def joined(pair):
    (a, first), (b, second) = pair
    return a + b, oracle.enumerate_rolls([first, second], lambda r: tuple(sorted(r[0] + r[1])))


whole_pools = dice_pools(small) | hands() | st.tuples(dice_pools(small), hands()).map(joined)
pools = whole_pools | dice_pools(any_die)


def by_listing(rolls, function):
    return oracle.enumerate_rolls([rolls], lambda roll: function(roll[0]))


def straight(roll):
    return max((next(k for k in itertools.count() if face + k not in roll) for face in roll), default=0)


@given(pools, st.integers(0, 5))
def test_the_ends(case, k):
    pool, rolls = case
    assert pool.highest(k).counts() == by_listing(rolls, lambda roll: sum(roll[::-1][:k]))
    assert pool.lowest(k).counts() == by_listing(rolls, lambda roll: sum(roll[:k]))
    assert pool.drop(1, k).counts() == by_listing(rolls, lambda roll: sum(roll[1:][::-1][k:]))
    assert pool.sum().counts() == by_listing(rolls, sum)


@given(pools, st.data())
def test_any_positions(case, data):
    pool, rolls = case
    size = len(next(iter(rolls)))
    positions = data.draw(st.lists(st.integers(-size, size - 1), max_size=3)) if size else []
    assert pool.keep(*positions).counts() == by_listing(rolls, lambda roll: sum(roll[k] for k in positions))


@given(pools)
def test_sets(case):
    pool, rolls = case
    shapes = by_listing(rolls, lambda roll: tuple(sorted(Counter(roll).values(), reverse=True)))
    assert pool.shape().counts() == shapes
    assert pool.largest_set().counts() == by_listing(shapes, lambda shape: max(shape, default=0))
    assert pool.distinct().counts() == by_listing(shapes, len)
    assert pool.count(lambda face: face > 1).counts() == by_listing(rolls, lambda roll: sum(x > 1 for x in roll))
    assert pool.map(lambda roll: roll).counts() == rolls


@given(whole_pools)
def test_straights(case):
    assert case[0].longest_straight().counts() == by_listing(case[1], straight)


@pytest.mark.parametrize(
    "pool",
    [
        Pool(d(6), 23),
        Pool(Die([1, 1, 2, 3, 3, 3, 5]), 14),
        Pool([d(4), d(6), Die([2, 3, 3])], 4),
        Pool(Die([1, 2] * 2), 9),
    ],
)
def test_fast_paths_against_the_evaluator_on_larger_pools(pool, monkeypatch):
    def answers():
        kept = [pool.highest(2), pool.highest(7), pool.lowest(3), pool.keep(8)]
        sets = [pool.largest_set(), pool.shape(), pool.distinct(), pool.longest_straight()]
        return [die.counts() for die in kept + sets]

    quickly = answers()
    monkeypatch.setattr(plain, "FAST_PATHS", dict.fromkeys(plain.FAST_PATHS, ()))
    assert answers() == quickly
    assert pool.distinct().counts() == pool.shape().map(len).counts()
    assert (
        pool.longest_straight().counts()
        == pool.fold(lambda s, f, c: s | {f} if c else s, frozenset()).map(straight).counts()
    )


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.lists(st.integers(1, 9), min_size=3, max_size=3), st.integers(0, 4)), min_size=1
    )
)
def test_the_compositions_agree(rows):
    listed = [(shift, outer, [(e, 1) for e in range(1, r + 1)]) for shift, outer, r in rows]
    assert run_compositions(rows) == shifted_compositions(listed, False) == shifted_compositions(listed, True)


@given(dice_pools(small) | hands(), dice_pools(small))
def test_opposed_rolls(first, second):
    (a, ours), (b, theirs) = first, second

    def pairs(rolls):
        signs = Counter((x > y) - (x < y) for x, y in zip(rolls[0][::-1], rolls[1][::-1]))
        return signs[1], signs[0], signs[-1]

    assert a.versus(b).counts() == oracle.enumerate_rolls([ours, theirs], pairs)
    assert a.cancel(Pool()).versus(b) == a.versus(b)
    left = oracle.enumerate_rolls([ours, theirs], lambda r: tuple(sorted((Counter(r[0]) - Counter(r[1])).elements())))
    assert a.cancel(b).map(tuple).counts() == left
    assert a.cancel(b).highest(2).counts() == by_listing(left, lambda roll: sum(roll[-2:]))
    assert a.cancel(b).sum().counts() == by_listing(left, sum)


def test_fold_visits_every_face_in_order():
    assert Pool([d(2), Die([5])]).fold(lambda seen, face, count: (*seen, face), ()) == Die([(1, 2, 5)])


def test_faces_that_are_not_numbers():
    pool = Pool([Die(["b", None, 1]), Die([1, "b"])])
    assert pool.largest_set().counts() == {1: 4, 2: 2}
    assert Pool(Die([(2, "a"), (1, "b")]), 2).highest().counts() == {(1, "b"): 1, (2, "a"): 3}
    with pytest.raises(TypeError, match="order"):
        Pool(Die(["a", "b"]), 2).highest()
    with pytest.raises(TypeError, match="order"):
        pool.highest()


@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(0, 3)), min_size=1, max_size=4), st.integers(1, 3))
def test_vectors(faces, count):
    expected = oracle.enumerate_rolls([faces] * count, lambda roll: tuple(map(sum, zip(*roll))))
    assert (count @ Die(faces)).counts() == Pool(Die(faces), count).sum().counts() == expected
    assert sum([Die(faces)] * count).marginal(1) == count @ Die([y for _, y in faces])


def test_equal_dice_keep_their_own_counts():
    assert sum(Pool([Die([1, 1, 2, 2]), d(2)]).highest().counts().values()) == 8


@pytest.mark.parametrize(
    "question",
    [
        lambda n, m, p: Pool(d(m), 2).highest().var(),
        lambda n, m, p: Pool(d(m), 4).highest(3).mean(),
        lambda n, m, p: Pool(d(m), 3).keep(1).cdf(2),
        lambda n, m, p: Pool(d(m), n).highest().mean(),
        lambda n, m, p: Pool(d(m), n).lowest().pmf(2),
        lambda n, m, p: Pool(d(m), n).highest(n - 1).mean(),
        lambda n, m, p: Pool(d(6), n).highest().var(),
        lambda n, m, p: Pool(d(6), n).lowest().pmf(2),
        lambda n, m, p: Pool(d(6), n).drop(lowest=2).mean(),
        lambda n, m, p: Pool(Die([-1, 3, 3, 7]), n).highest(3).mean(),
        lambda n, m, p: Pool(Die([-1, 3, 3, 7]), n).lowest(2).mean(),
        lambda n, m, p: Pool(d(4), n).distinct().pmf(4),
        lambda n, m, p: Pool(d(4), n).longest_straight().mean(),
        lambda n, m, p: Pool(d(m), n).distinct().pmf(m),
        lambda n, m, p: Pool(d(m), n).distinct().var(),
        lambda n, m, p: Pool(d(m), 3).distinct().cdf(2),
        lambda n, m, p: P(Pool(d(6), n).count(lambda face: face >= 5) >= 2),
        lambda n, m, p: Pool(d(m), n).count(1).mean(),
        lambda n, m, p: Pool(Die({1: p, 2: 1 - p, 3: 1}), 3).highest(2).pmf(4),
        lambda n, m, p: Pool(Die({1: p, 2: 1 - p, 3: 1}), 3).largest_set().mean(),
    ],
)
def test_symbols(question):
    assert verify(question(n, m, p), question, n=range(1, 6), m=range(1, 6), p=[Fraction(1, 3)])


def test_subs():
    assert Pool(d(m), n).highest(3).subs(n=4, m=6) == Pool(d(6), 4).highest(3)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: Pool(d(6), 4).keep(4), SymdiceError, "out of range"),
        (lambda: Deck([1, 2]).deal(3), SymdiceError, "cannot deal"),
        (lambda: Pool(d(6), -1), SymdiceError, "negative"),
        (lambda: Pool(d(6), n).largest_set().mean(), SymdiceError, "closed form"),
        (lambda: Pool([1, 2, 3]), TypeError, "Die"),
        (lambda: Pool(d(20), 30).map(sum), TooLarge, "fold"),
        (lambda: Pool(d(6), 10**9).highest(10**8), TooLarge, "limit"),
        (lambda: Pool(d(6), 10**9).fold(max, 0), TooLarge, "limit"),
        (lambda: Pool(d(100), 1000).shape(), TooLarge, "limit"),
    ],
)
def test_mistakes(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


@pytest.mark.parametrize(
    "positions", [(-1, -2, -3), (1, 0), (range(5),), (0, 1, 1, 2), (slice(4, 1, -1), 1), (0, 2, 3)]
)
def test_neighbouring_positions(positions):
    pool = Pool(Die([1, 2, 2, 5]), 5)
    indices = [range(5)[p] if isinstance(p, slice) else p if isinstance(p, range) else [p] for p in positions]
    assert (
        pool.keep(*positions).counts() == pool.map(lambda roll: sum(roll[i] for span in indices for i in span)).counts()
    )


@given(st.lists(face_lists, min_size=1, max_size=4))
def test_the_sorted_rolls_of_mixed_dice(dice):
    expected = Counter(tuple(sorted(roll)) for roll in itertools.product(*dice))
    assert list(Pool(map(Die, dice)).map(tuple).counts().items()) == sorted(expected.items())
