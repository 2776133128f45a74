import itertools
import math
import pickle

import networkx
import numpy
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from symdice import SymdiceError, TooLarge, counting, oracle, verify
from symdice.algebra.coefficients.modular import power_coefficient
from symdice.counting import grids

n, k, x = sympy.symbols("n k x")
moduli = st.none() | st.sampled_from([1, 2, 12, 10**9 + 7, 2**64, 10**40])
sizes = st.none() | st.lists(st.integers(1, 7), max_size=4)
optional = st.none() | st.integers(0, 6)
PRIME = 10**9 + 7


def modulo(count, mod):
    return count if mod is None else count % mod


@given(st.integers(0, 25) | st.integers(200, 260), optional, sizes | st.just(range(2, 6)), moduli)
def test_compositions(total, parts, sizes, mod):
    assert counting.compositions(total, parts, sizes, mod) == modulo(oracle.compositions(total, parts, sizes), mod)
    assert counting.compositions(None, parts, sizes).terms(9) == [
        oracle.compositions(t, parts, sizes) for t in range(9)
    ]


@given(st.integers(0, 25) | st.integers(200, 230), optional, sizes, optional, moduli)
def test_partitions(total, parts, sizes, largest, mod):
    allowed = [size for size in (range(1, total + 1) if sizes is None else sizes) if largest is None or size <= largest]
    assert counting.partitions(total, parts, sizes, largest, mod) == modulo(
        oracle.partitions(total, parts, allowed), mod
    )


def test_many_parts_modulo_a_number():
    assert power_coefficient([(0, 2), (1, 1), (5, 1)], 40, 90, 1000) == oracle.compositions(90, 40, [0, 0, 1, 5]) % 1000
    assert (
        counting.compositions(50_000, 20_000, [1, 2, 5], 720) == counting.compositions(50_000, 20_000, [1, 2, 5]) % 720
    )


@given(st.text("0112267*", max_size=7).filter(lambda text: text.count("*") < 4), moduli)
def test_decodings(digits, mod):
    assert counting.decodings(digits, mod) == modulo(oracle.decodings(digits), mod)


def test_decodings_at_the_edges():
    assert [counting.decodings(text) for text in ("0", "06", "10", "", " 1 2\n")] == [0, 0, 1, 1, 2]
    assert counting.decodings("1211*2" + "12" * 700) == oracle.decodings("1211*2" + "12" * 700)


@given(st.integers(1, 6), st.integers(1, 6), st.data(), moduli)
def test_grid_paths(rows, columns, data, mod):
    cells = st.lists(st.tuples(st.integers(0, rows - 1), st.integers(0, columns - 1)), max_size=3, unique=True)
    blocked, required = data.draw(cells), data.draw(cells)
    grid = [[int((r, c) in blocked) for c in range(columns)] for r in range(rows)]
    for method in (grids._by_rows, grids._by_first_obstacle):
        assert modulo(method(rows, columns, sorted(blocked), mod), mod) == modulo(oracle.grid_paths(grid), mod)
    expected = 0
    for downs in itertools.combinations(range(rows + columns - 2), rows - 1):
        path = {(r := sum(step < t for step in downs), t - r) for t in range(rows + columns - 1)}
        expected += path.isdisjoint(blocked) and path.issuperset(required)
    assert counting.grid_paths(grid, through=required, mod=mod) == modulo(expected, mod)
    assert counting.grid_paths(rows, columns, obstacles=blocked, through=required) == expected


def test_grids_as_text():
    assert (
        counting.grid_paths("\r\n. . .\r\n. # .\r\n\r\n. . .\r\n")
        == counting.grid_paths(["0,0,0", "0,1,0", "0,0,0"])
        == 2
    )
    assert counting.grid_paths((10**5, 3)) == math.comb(10**5 + 1, 2) and counting.grid_paths([]) == 1


@given(
    st.dictionaries(st.integers(0, 4), st.lists(st.integers(0, 5), max_size=4), min_size=1),
    st.sampled_from([0, 3, 60]),
    moduli,
)
def test_walks(graph, steps, mod):
    start, nodes = min(graph), {*graph, *itertools.chain(*graph.values())}
    assert counting.walks(graph, steps, mod=mod) == modulo(sum(oracle.walks(graph, steps, node) for node in nodes), mod)
    assert counting.walks(graph, steps, start, max(nodes), mod) == modulo(
        oracle.walks(graph, steps, start, max(nodes)), mod
    )


def test_networkx_and_lumping():
    cube = networkx.hypercube_graph(7)
    corner = (0,) * 7
    assert counting.walks(cube, start=corner, end=corner)(20) == oracle.walks(cube.adj, 20, corner, corner)
    assert counting.walks(networkx.MultiDiGraph([(0, 0), (0, 0)]), 10) == 1024
    assert [counting.knight_dialer(length) for length in range(4)] == [1, 10, 20, 46]


shapes = st.lists(
    st.frozensets(st.tuples(st.integers(0, 1), st.integers(0, 2)), min_size=1, max_size=3), min_size=1, max_size=3
)


@given(st.integers(0, 4), st.integers(0, 4), shapes, moduli)
def test_tilings(rows, columns, pieces, mod):
    moved = {frozenset((r - min(piece)[0], c - min(piece)[1]) for r, c in piece) for piece in pieces}
    expected = oracle.tilings(rows, columns, list(moved))
    assert counting.tilings(rows, columns, pieces, turn=False, mod=mod) == modulo(expected, mod)
    assert counting.tilings(rows, pieces=pieces, turn=False)(columns) == expected


def test_known_tilings():
    assert counting.tilings(2, pieces=["Domino", "l tromino"]).recurrence() == [2, 0, 1]
    assert counting.tilings(3).recurrence() == [0, 4, 0, -1]
    assert counting.tilings(4, 4, "tetromino") == 117 and counting.tilings(3, 3, "tromino") == 10
    assert counting.tilings(8)(12) == counting.tilings(12, 8) == 82741005829


@given(st.integers(0, 3), st.integers(0, 4) | st.just(40), st.integers(0, 4), moduli)
def test_colorings(rows, columns, colors, mod):
    expected = modulo(oracle.colorings(rows, columns, colors), mod)
    assert counting.colorings(rows, columns, colors, mod) == counting.colorings(columns, rows, colors, mod) == expected


@given(st.integers(0, 4), st.integers(0, 6), st.integers(0, 5), moduli)
def test_playlists(songs, length, gap, mod):
    assert counting.playlists(songs, length, gap, mod) == modulo(oracle.playlists(songs, length, gap), mod)


@pytest.mark.parametrize(
    "count",
    [
        lambda n: counting.compositions(n),
        lambda n: counting.compositions(n, sizes=[1, 2]),
        lambda n: counting.compositions(n, sizes=[1, 2, 3]),
        lambda n: counting.compositions(n, parts=3, sizes=[1, 2, 2]),
        lambda n: counting.partitions(n, sizes=[1, 2, 5]),
        lambda n: counting.partitions(n, parts=3),
        lambda n: counting.tilings(3, n),
        lambda n: counting.colorings(n, 3),
        lambda n: counting.playlists(3, n, gap=1),
        lambda n: counting.knight_dialer(n),
    ],
)
def test_closed_forms(count):
    assert verify(count(n), count, n=range(13))


@pytest.mark.parametrize(
    "family",
    [
        counting.compositions(),
        counting.compositions(parts=3),
        counting.compositions(parts=2, sizes=[1, 4]),
        counting.partitions(largest=3),
        counting.partitions(parts=2, largest=4),
        counting.partitions(parts=2, sizes=[1, 3]),
        counting.walks(networkx.cycle_graph(4), start=0, end=2),
        counting.playlists(3, gap=1),
        counting.colorings(3),
    ],
)
def test_families_pickle(family):
    assert pickle.loads(pickle.dumps(family)).terms(9) == family.terms(9)


def test_arrays_stand_for_lists():
    assert counting.grid_paths(numpy.eye(3, k=2, dtype=bool), through=numpy.array([[1, 1]])) == 4
    assert counting.tilings(2, 5, numpy.array([[[0, 0], [0, 1]]])) == 8
    assert counting.compositions(numpy.int64(10), sizes=numpy.array([1, 2])) == 89


@pytest.mark.parametrize("cells", [(1, 1), [{0, 1}], ["11"], [(0, 1, 1)], 5])
def test_cells_are_pairs(cells):
    with pytest.raises(TypeError, match="obstacles"):
        counting.grid_paths(3, 3, obstacles=cells)


def test_families():
    assert (counting.partitions(10, sizes={1: 2, 2: 1}), counting.compositions(4, sizes={1: 2, 2: 1})) == (36, 29)
    assert counting.compositions(n, parts=k) == sympy.binomial(n - 1, k - 1)
    assert sympy.cancel(counting.partitions(sizes=[1, 2]).gf(x) - 1 / ((1 - x) * (1 - x**2))) == 0
    assert counting.partitions(10**18, largest=3) == ((10**18 + 3) ** 2 + 6) // 12
    assert counting.compositions(10**18, mod=PRIME) == pow(2, 10**18 - 1, PRIME)
    assert counting.compositions(10**5, sizes=[1, 2]) == sympy.fibonacci(10**5 + 1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: counting.grid_paths([[0, 0], [0]]), "ragged"),
        (lambda: counting.grid_paths([[0, 2]]), "row 1"),
        (lambda: counting.grid_paths(2, 2, through=[(2, 0)]), "outside"),
        (lambda: counting.compositions(-1), "at least 0"),
        (lambda: counting.partitions(5, sizes=[0]), "at least 1"),
        (lambda: counting.decodings("12a"), "character 3"),
        (lambda: counting.tilings(2, 2, "dominos"), "named"),
        (lambda: counting.walks({0: [1]}, 2, start=5), "no node"),
        (lambda: counting.partitions(n), "rational"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(SymdiceError, match=message):
        mistake()


@pytest.mark.parametrize(
    "work",
    [
        lambda: counting.compositions(10**11, sizes=[1, 2]),
        lambda: counting.partitions(10**30),
        lambda: counting.playlists(10**9, 10**10),
    ],
)
def test_refusals(work):
    with pytest.raises(TooLarge):
        work()
