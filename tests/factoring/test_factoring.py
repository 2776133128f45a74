import functools
import itertools
import math
from collections import Counter
from fractions import Fraction

import flint
import numpy
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from symdice import (
    Die,
    SymdiceError,
    TooLarge,
    Tournament,
    d,
    factor,
    factorizations,
    limits,
    loadings,
    oracle,
    sicherman,
)
from symdice.algebra.polynomials.irreducible_factors import irreducibles
from symdice.algebra.polynomials.product import Product, Run
from symdice.cli import main
from symdice.factoring.mixed_radix import RunIntoAtoms, RunIntoSizes
from symdice.factoring.nonnegative_factorizations import IntoAtoms, IntoSizes
from symdice.factoring.tree_size import SearchMeter, estimated_seconds
from symdice.nontransitive import fair_for_order, find_cycles, finishing_orders, named_dice
from tests.strategies import chances, small

labelled = st.lists(st.integers(0, 4), min_size=1, max_size=4)


def by_labels(counts, faces, lowest):
    """Every set, by trying all labels: no polynomial is factored."""
    low, high, expected = min(counts), max(counts), chances(counts)
    labels = range(lowest, high - lowest * (len(faces) - 1) + 1)
    options = [list(itertools.combinations_with_replacement(labels, size)) for size in faces]
    *front, last = options
    by_ends = {}
    for die in last:
        by_ends.setdefault((die[0], die[-1]), []).append(die)
    return {
        tuple(sorted([*dice, die]))
        for dice in itertools.product(*front)
        for die in by_ends.get((low - sum(x[0] for x in dice), high - sum(x[-1] for x in dice)), [])
        if chances(oracle.sum_counts([*dice, die])) == expected
    }


def listed(sets):
    return sorted(tuple(sorted(die.faces() for die in dice)) for dice in sets)


@given(st.lists(labelled, min_size=2, max_size=2), st.permutations([2, 3, 4, 4]), st.integers(-1, 1), st.booleans())
def test_nothing_is_missed_or_repeated(dice, other_faces, lowest, same_faces):
    faces = [len(die) for die in dice] if same_faces else other_faces[:2]
    found = list(factorizations(sum(map(Die, dice)), faces, lowest))
    assert listed(found) == sorted(by_labels(oracle.sum_counts(dice), faces, lowest))
    assert all([len(die.faces()) for die in pair] == faces for pair in found)
    assert factorizations(sum(map(Die, dice)), faces, lowest).count() == len(found)


@pytest.mark.parametrize(
    ("dice", "faces", "lowest"),
    [
        ([range(1, 5)] * 2, (4, 4), 1),
        ([range(8)], (2, 2, 2), 0),
        ([range(2, 14)], (2, 3, 2), 0),
        ([[0, 1], [0, 1], [0, 3]], (2, 2, 2), -1),
        ([[0, 0, 2], [0, 0, 2], [0, 4]], (3, 3, 2), 0),
        ([range(6)], (6,), 0),
        ([range(3, 5)], (2, 2, 2), 0),
        ([[0, 1], [0, 1], [3]], (2, 2, 2), 0),
    ],
)
def test_several_dice(dice, faces, lowest):
    expected = by_labels(oracle.sum_counts(dice), faces, lowest)
    assert expected and listed(factorizations(sum(map(Die, dice)), faces, lowest)) == sorted(expected)
    assert factorizations(sum(map(Die, dice)), faces, lowest).count() == len(expected)


@pytest.mark.parametrize(("faces", "count"), [(1, 1), (6, 2), (8, 4), (12, 8), (20, 8), (60, 125), (120, 956)])
def test_sicherman_pairs(faces, count):
    pairs = [tuple(die.faces() for die in pair) for pair in sicherman(faces)]
    assert len(set(pairs)) == count and pairs == sorted(pairs)
    assert all(a + b == 2 @ d(faces) for a, b in sicherman(faces)[::7])


def test_more_sicherman_dice_against_every_share():
    x = sympy.Symbol("x")
    parts = [f.polynomial(x) for f in factor(d(12)).factors]
    dice = {}
    for share in itertools.product(range(4), repeat=len(parts)):
        if math.prod(part.subs(x, 1) ** n for part, n in zip(parts, share)) == 12:
            dice[share] = min(sympy.Poly(math.prod(part**n for part, n in zip(parts, share)), x).all_coeffs()) >= 0
    valid = [share for share, fine in dice.items() if fine]
    triples = [t for t in itertools.combinations_with_replacement(valid, 3) if set(map(sum, zip(*t))) == {3}]
    assert len(sicherman(12, 3)) == len(triples)
    assert all(sum(triple) == 3 @ d(12) for triple in sicherman(12, 3))


def test_uniform_totals():
    assert ((0, 0, 0, 6, 6, 6), (1, 2, 3, 4, 5, 6)) in listed(factorizations(d(12), (6, 6), lowest=0))
    assert list(factorizations(2 @ d(6), (5, 7))) == list(factorizations(10**9 @ d(6), (6, 6))) == []
    assert sum(next(factorizations(2 @ d(360), (360, 360)))) == 2 @ d(360)


sizes = st.lists(st.sampled_from([1, 2, 2, 3, 4, 4, 6, 6, 8, 12]), min_size=1, max_size=4)


@given(sizes, st.data())
def test_mixed_radices_are_what_the_search_finds(faces, data):
    length = data.draw(st.sampled_from([n for n in sympy.divisors(math.prod(faces)) if n <= 150][::-1]))
    factors, meter = irreducibles(Product([(Run(length), 1)])), SearchMeter("", 1)
    for direct, searched in [
        (RunIntoSizes(length, sorted(faces)), IntoSizes(factors, sorted(faces), meter)),
        (RunIntoAtoms(length), IntoAtoms(factors, meter)),
    ]:
        assert sorted(map(sorted, direct.listed())) == sorted(map(sorted, searched.listed()))
        assert patterns(direct) == patterns(searched)


def patterns(splits):
    return Counter(tuple(sorted(repeats)) for repeats in splits.tally(repeats=True).elements())


@given(sizes, st.lists(st.tuples(st.integers(1, 6), st.integers(-3, 3)), max_size=3), st.integers(-1, 4), st.data())
def test_a_count_is_the_length_of_the_list(faces, runs, spare, data):
    uniform = d(data.draw(st.sampled_from(sympy.divisors(math.prod(faces))[:12])))
    for target in uniform, 3 * uniform, sum((step * d(m) for m, step in runs), d(1)):
        target += spare - min(target.support()) - len(faces)
        sets = factorizations(target, faces, lowest=-1)
        count, found = sets.count(), listed(sets)
        assert count == len(found) == len(set(found)) == sets.count()


def test_large_counts():
    assert factorizations(d(30**4) - 1, (30,) * 4, 0).count() == 6891361  # OEIS A360440
    assert factorizations(sum(30**k * (d(30) - 1) for k in range(4)), (30,) * 4, 0).count() == 6891361
    assert factorizations(d(2**400) - 1, (2**200, 2**200), 0).count() == math.comb(400, 200) // 2
    # The standard pair shares the spare 10³⁰ without order, and Sicherman's with.
    assert factorizations(2 @ d(6) + 10**30, (6, 6)).count() == (10**30 // 2 + 1) + (10**30 + 1)


def test_sets_come_lazily():
    for target, faces in [(2 @ d(6) + 10**30, [6, 6]), (d(10**12) + 11, [10] * 12), (30 @ d(6), None)]:
        sets = factorizations(target, faces)
        assert iter(sets) is sets and all(sum(next(sets)) == target for _ in range(3))


def two_dice(counts):
    """Every pair of whole counts with this product: each first die that fits under it, and long division."""
    for first in itertools.product(*(range(c + 1) for c in counts)):
        first = numpy.trim_zeros(first, "b")
        if first and first[0] and 1 < len(first) < len(counts):
            left, second = list(counts), []
            for k in range(len(counts) - len(first) + 1):
                second.append(left[k] // first[0])
                for j, c in enumerate(first, k):
                    left[j] -= c * second[-1]
            if not any(left) and min(second) >= 0:
                yield first, tuple(second)


@functools.cache
def finest(counts):
    pairs = two_dice(counts)
    return {tuple(sorted(x + y)) for a, b in pairs for x in finest(a) for y in finest(b)} or {(counts,)}


def counts_from_lowest(die):
    counts = die.counts()
    common = math.gcd(*counts.values())
    return tuple(counts.get(k, 0) // common for k in range(min(counts), max(counts) + 1))


def check_finest(target):
    found = list(factorizations(target))
    assert sorted(tuple(sorted(map(counts_from_lowest, dice))) for dice in found) == sorted(
        finest(counts_from_lowest(target))
    )
    assert factorizations(target).count() == len(found)
    assert all(sum(dice) == target and all(min(die.faces()) == 0 for die in dice[1:]) for dice in found)
    berlekamp_massey = [dice for dice in found if len(dice) <= min(target.support())]
    assert (
        factorizations(target, lowest=1).count() == len(berlekamp_massey) == len(list(factorizations(target, lowest=1)))
    )


@given(st.lists(st.lists(st.integers(-1, 2), min_size=1, max_size=3), min_size=1, max_size=3))
def test_dice_that_split_no_further(dice):
    target = sum(map(Die, dice))
    assume(math.prod(c + 1 for c in counts_from_lowest(target)) < 3000)
    check_finest(target)


@pytest.mark.parametrize(
    "target",
    [d(1), d(7), d(12) + 1, -2 * d(6), d(6) + d(2), d(6) + d(3), Die([0, 0, 2, 3]) + d(2), Die([0, 3]) + d(3) + d(2)],
    ids=repr,
)
def test_the_finest_splits_of_uniform_and_other_dice(target):
    check_finest(target)


@pytest.mark.parametrize("target", [2 @ d(12), 4 @ d(6), d(30) + d(6), 2 @ d(6) + Die({0: 4, 2: 1, 3: 1})], ids=repr)
def test_finest_splits_against_every_share(target):
    factors = factor(target).factors
    dice = {}
    for share in itertools.product(*(range(f.multiplicity + 1) for f in factors)):
        powers = (flint.fmpz_poly(f.source.coefficients()) ** n for f, n in zip(factors, share))
        if any(share) and min(counts := math.prod(powers).coeffs()) >= 0:
            dice[share] = tuple(map(int, counts))

    @functools.cache
    def sets(whole):
        pairs = [(a, b) for a in dice if (b := tuple(n - k for n, k in zip(whole, a))) in dice]
        return {tuple(sorted(x + y)) for a, b in pairs for x in sets(a) for y in sets(b)} or {(dice[whole],)}

    found = [tuple(sorted(map(counts_from_lowest, each))) for each in factorizations(target)]
    assert sorted(found) == sorted(sets(max(dice))) and factorizations(target).count() == len(found)


def test_factors_that_are_not_cyclotomic():
    check_finest(Die({0: 4, 2: 1, 3: 1}) + d(2))  # (2 + x)(2 − x + x²)(1 + x), in two ways
    check_finest(Die({0: 2, 1: 1, 3: 1}) + Die({0: 1, 1: 1}))
    check_finest(Die({0: 2, 1: 1, 3: 1}) + Die({0: 1, 1: 1, 2: 1}))


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ("factor d6 --split", "1 2 / 0 2 4\n1 4 / 0 1 2\n2 sets\n"),
        ("factor 2d6 --faces 5,7", "0 sets\n"),
        ("factor d36-1 --faces 6,6 --lowest 0 --count", "7\n"),
        ("sicherman 6 --dice 3 --count", "2\n"),
    ],
)
def test_commands(words, printed, capsys):
    main(words.split())
    assert capsys.readouterr().out == printed


def test_the_size_of_a_tree():
    def expand(depth):
        return [depth + 1] * 3 * (depth < 20), 1.0

    assert estimated_seconds([0], expand, effort=10) == pytest.approx((3**21 - 1) / 2)


def test_a_refused_search_does_not_pass_for_finished():
    sets = factorizations(sum(Die([0, k]) for k in range(1, 41)), (2**20, 2**20), 0)
    for _ in range(2):
        with limits(seconds=1), pytest.raises(TooLarge, match="another set"):
            next(sets)


@given(small, small, st.integers(1, 3))
def test_factors_multiply_back(a, b, n):
    die, x = n @ Die(a) + 2 * Die(b), sympy.Symbol("x")
    found = factor(die)
    assert sympy.expand(found.expression(x)) == sympy.expand(die.gf(x))
    assert all(sympy.Poly(part.polynomial(x), x).is_irreducible for part in found.factors)


def test_factor_reads_well():
    assert repr(factor(Die([0, 0, 1, 1, 1, 1]) + 10**9 @ d(2))) == "2 x¹⁰⁰⁰⁰⁰⁰⁰⁰⁰ Φ₂¹⁰⁰⁰⁰⁰⁰⁰⁰⁰ (1 + 2x)"
    assert len(factor(d(10**12)).factors) == 13 * 13 - 1


@pytest.mark.parametrize(("faces", "count"), [*((m, 0) for m in range(2, 10)), (10, 1), (11, 0), (14, 3)])
def test_loaded_pairs_with_fair_totals(faces, count):
    precision = flint.ctx.prec
    pairs = loadings(2 @ d(faces), (faces, faces))
    assert len(pairs) == count + 1 and (d(faces), d(faces)) in pairs and flint.ctx.prec == precision
    assert all(a + b == 2 @ d(faces) for a, b in pairs)


def numerically(counts, faces):
    """How many sets there are, from floating-point roots; for a target with simple roots and the full range."""
    roots = numpy.roots([counts.get(k, 0) for k in range(sum(faces), 1, -1)])
    found = 0
    for chosen in itertools.combinations(range(len(roots)), faces[0] - 1):
        both = numpy.concatenate([numpy.poly(roots[list(chosen)]), numpy.poly(numpy.delete(roots, chosen))])
        found += abs(both.imag).max() < 1e-9 and both.real.min() > -1e-9
    return found


@pytest.mark.parametrize(
    ("weights", "faces"),
    [([1, 4, 2], (2, 2)), ([1, 7, 9, 2], (2, 3)), ([2, 3, 5, 4, 3, 1], (3, 4)), ([1] * 15, (5, 11))],
)
def test_loadings_of_any_target(weights, faces):
    counts = dict(enumerate(weights, 2))
    found = loadings(Die(counts), faces)
    assert len(found) * (2 if faces[0] == faces[1] else 1) == numerically(counts, faces) > 0
    for a, b in found:
        totals = oracle.sum_counts([{x: complex(p).real for x, p in die.probabilities().items()} for die in (a, b)])
        assert totals == pytest.approx({x: float(p) for x, p in chances(counts).items()})


def test_weights_that_are_exactly_zero():
    assert listed(loadings(d(4) + 1, (2, 3))) == [((1, 2), (1, 3))]
    assert listed(loadings(Die([3]), (2, 2))) == [((1,), (2,))]
    assert "total 2 to 12" in loadings(d(13), (6, 6)).reason


@pytest.mark.parametrize(
    "mistake",
    [lambda: factor(d(6) / 2), lambda: factorizations(Die(["a"]), (2,)), lambda: sicherman(0), lambda: Tournament("x")],
)
def test_bad_input(mistake):
    with pytest.raises(SymdiceError):
        mistake()


@pytest.mark.parametrize(
    "work",
    [
        lambda: sicherman(5040),
        lambda: sicherman(6, 10**9),
        lambda: loadings(2 @ d(200), (200, 200)),
        lambda: list(factorizations(d(30**4) - 1, (30,) * 4, 0)),
        lambda: next(factorizations(d(10**20), (10**10, 10**10), 0)),
        lambda: list(factorizations(2 @ d(6) + 10**12, (6, 6))),
        lambda: factorizations(100 @ d(6)).count(),
    ],
)
def test_refusals(work):
    with pytest.raises(TooLarge):
        work()


@given(st.lists(labelled, min_size=2, max_size=4), st.integers(1, 2))
def test_tournaments(dice, rolls):
    counted, replayed = Tournament(dice, rolls), Tournament(dice, rolls, ties="replay")
    for (a, first), (b, second) in itertools.permutations(zip("ABCD", dice), 2):
        signs = oracle.enumerate_rolls(
            [first] * rolls + [second] * rolls, lambda r: numpy.sign(sum(r[:rolls]) - sum(r[rolls:]))
        )
        win, tie, loss = (chances(signs).get(sign, 0) for sign in (1, 0, -1))
        assert counted.odds(a, b) == (win, tie, loss) and replayed.beats(a, b) == (win > loss)

    def order(roll):
        return (
            tuple(name for _, name in sorted(zip(roll, "ABCD"), reverse=True)) if len(set(roll)) == len(roll) else None
        )

    assert finishing_orders(dice).counts() == oracle.enumerate_rolls(dice, order)


@pytest.mark.parametrize(
    "name",
    [
        "Efron",
        "efron 2",
        "EFRON_3",
        "Quimby",
        "Savage",
        "Schwenk",
        "magic square",
        "magic columns",
        "van Deventer",
        "Grime",
    ],
)
def test_known_sets_are_cycles(name):
    assert tuple(named_dice(name)) in Tournament(name, ties="replay").cycles()


def test_three_players():
    assert Tournament("van Deventer").value_of_choosing_second(opponents=2) == Fraction(5, 9)
    assert Tournament("Grime").best_reply(Die([4, 4, 4, 4, 4, 9])).name == "olive"
    assert fair_for_order([[1, 4], [2, 3]], "first") and not fair_for_order([d(6), d(6)], "place")


@pytest.mark.parametrize("ties", ["count", "replay"])
def test_the_search_for_cycles(ties):
    dice = list(itertools.combinations_with_replacement(range(1, 6), 3))

    def beats(a, b):
        signs = Counter(numpy.sign(x - y) for x in a for y in b)
        return signs[1] > (signs[-1] if ties == "replay" else 4.5)

    wins = {pair for pair in itertools.permutations(dice, 2) if beats(*pair)}
    expected = {(a, b, c) for a, b in wins for c in dice if a < min(b, c) and (b, c) in wins and (c, a) in wins}
    assert sorted(tuple(die.faces() for die in cycle) for cycle in find_cycles(3, range(1, 6), ties=ties)) == sorted(
        expected
    )
