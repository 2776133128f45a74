"""Telescopers, against their defining identity, against terms summed one by one, and against a plain ansatz."""

import math

import pytest
from flint import fmpq, fmpq_poly, nmod, nmod_mat
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symdice import TooLarge, limits
from symdice.algebra import machine_word
from symdice.algebra.elements import content, degree, derivative, generators, replaced, sides, variable
from symdice.algebra.field import ONE, ZERO, Element, Generator, product, total
from symdice.algebra.linear.nullspace import first_dependency
from symdice.algebra.recurrences.guessing import modular_relation
from symdice.algebra.recurrences.zeilberger import almkvist_zeilberger, zeilberger
from symdice.budget import Meter

K, N, A, B = (Generator(name, name) for name in "knab")
k, n, a, b = map(variable, (K, N, A, B))
x = k
root5 = variable(Generator("√5", "√5", free=False, minimal=(-5, 0, 1)))
PRIME = 2**61 - 1
VALUES = {"n": fmpq(10007, 101), "a": fmpq(1009, 103), "b": fmpq(503, 107)}
small = st.integers(-3, 3)


def put(value, **values):
    return replaced(value, lambda generator: ONE * values[generator.key] if generator.key in values else None)


def rising(base, count):
    return product(base + i for i in range(count)) / product(base - i for i in range(1, 1 - count))


def ratios_of(gammas, rational=ONE, base=ONE):
    """The step and shift of rational·baseᵏ·∏ Γ(i·n + j·k + c)ᵉ."""
    step = product(rising(i * n + j * k + c, j) ** e for i, j, c, e in gammas)
    shift = product(rising(i * n + j * k + c, i) ** e for i, j, c, e in gammas)
    return step * base * put(rational, k=k + 1) / rational, shift * put(rational, n=n + 1) / rational


def binomial(power=1):
    return [(1, 0, 1, power), (0, 1, 1, -power), (1, -1, 1, -power)]


def shifts(shift, order):
    return [product(put(shift, n=n + j) for j in range(i)) for i in range(order + 1)]


def checked(found, shift, right_side):
    """The order of a telescoper, once it is seen to keep its promises."""
    order = len(found.coefficients) - 1
    assert found.coefficients[-1]
    assert all(sides(c)[1] == ONE for c in (*found.coefficients, found.numerator, found.denominator))
    assert not any(K in generators(c) for c in found.coefficients)
    assert not isinstance(content(found.denominator, lambda generator: generator == K), Element)
    left = total(c * ratio for c, ratio in zip(found.coefficients, shifts(shift, order)))
    assert not left - right_side(found.numerator / found.denominator)
    return order


def order_of_sum(step, shift):
    found = zeilberger(step, K, shift, N, Meter("a test"))
    assert degree(sides(found.numerator / found.denominator)[1]) == degree(found.denominator)
    return checked(found, shift, lambda r: put(r, k=k + 1) * step - r)


def order_of_constant_term(slope, shift):
    found = almkvist_zeilberger(slope, K, shift, N, Meter("a test"))
    return checked(found, shift, lambda r: x * derivative(r, K) + r * slope)


def has_telescoper(shift, order, denominator, image):
    """Whether, at one n and modulo a prime, some R = polynomial/denominator fits. `image` lists what each kʲ gives."""
    powers = degree(denominator) + degree(shift) * order + 12
    ratios = shifts(shift, order)
    rows = [image(point, powers) + [at(r, point) for r in ratios] for point in range(10**6, 10**6 + powers + 60)]
    without = nmod_mat([row[:powers] for row in rows], PRIME).rank()
    return nmod_mat(rows, PRIME).rank() <= without + order


def at(value, point):
    if isinstance(value, Element):
        value = value.at([0, *(VALUES.get(generator.key, point) for generator in value.field.generators)])
    return nmod(value.p, PRIME) / nmod(value.q, PRIME)


gammas = st.lists(
    st.tuples(st.integers(-1, 2), st.integers(-1, 2), st.sampled_from([0, 1, 2, 3, ONE / 2]), st.sampled_from([-1, 1])),
    max_size=3,
).filter(lambda found: all(i or j for i, j, _, _ in found))
rationals = st.sampled_from(
    [ONE, k, 2 * k + n, k * k + n * n, 1 / (k + 2), 1 / (k * (k + 2)), (k - 3) / (n + 2 * k), 1 / (k * k + 1), k + a]
)
bases = st.sampled_from([ONE, ONE, -ONE, 2 * ONE, ONE / 4, a])


@given(gammas, rationals, bases)
def test_a_proper_term_has_a_telescoper_and_none_of_lower_order(gammas, rational, base):
    step, shift = ratios_of(gammas, rational, base)
    assume(degree(step) < 6)
    order = order_of_sum(step, shift)
    if not 0 < order <= 3:
        return
    parts = [put(side, k=k + j) for side in sides(step) for j in range(-2, 3)]
    parts += [
        zeilberger(step, K, shift, N, Meter("a test")).denominator,
        *(sides(ratio)[1] for ratio in shifts(shift, order)),
    ]
    poles = product(put(part, **VALUES) for part in parts)

    def image(point, powers):
        after, before = at(step, point) / at(poles, point + 1), 1 / at(poles, point)
        return [after * pow(point + 1, j, PRIME) - before * pow(point, j, PRIME) for j in range(powers)]

    assert has_telescoper(shift, order, poles, image)
    assert not has_telescoper(shift, order - 1, poles, image)


@given(gammas, rationals, bases)
def test_a_difference_is_summed(gammas, rational, base):
    step, _ = ratios_of(gammas, rational, base)
    assume(step != ONE)
    assert order_of_sum(step * put(step - 1, k=k + 1) / (step - 1), None) == 0


@pytest.mark.parametrize("power", range(1, 7))
def test_sums_of_powers_of_binomials_obey_their_recurrences(power):
    step, shift = ratios_of(binomial(power))
    found = zeilberger(step, K, shift, N, Meter("a test"))
    sums = [sum(math.comb(m, j) ** power for j in range(m + 1)) for m in range(20)]
    assert len(found.coefficients) == (power + 1) // 2 + 1
    assert not any(total(put(c, n=m) * s for c, s in zip(found.coefficients, sums[m:])) for m in range(15))


@pytest.mark.parametrize(
    ("ratios", "order"),
    [
        (ratios_of([(0, 1, 1, -1), (0, -1, a, -1), (1, -1, 1, -1), (-1, 1, b, -1)]), 1),  # Vandermonde
        (ratios_of([(i, j, c, -1) for i, c in ((1, 1), (0, a), (0, b)) for j in (1, -1)], base=-ONE), 1),  # Dixon
        (ratios_of([(1, 1, 1, 2), (0, 1, 1, -4), (1, -1, 1, -2)]), 2),  # Apéry
        (ratios_of(binomial(), base=(1 + root5) / 2), 1),
        (ratios_of(binomial(2), base=root5), 2),
        (ratios_of([(0, 1, 0, 2), (0, 1, ONE / 2, -1), (0, 1, ONE * 9 / 2, -1)]), 0),  # only by the exceptional degree
        (ratios_of([], 1 / (n + 5 * k)), 5),
        (ratios_of([], 1 / (n * n + k * k) - 1 / (n * n + (k + 1) ** 2) + 1 / (n + k)), 1),
    ],
)
def test_known_orders(ratios, order):
    assert order_of_sum(*ratios) == order


@pytest.mark.parametrize("rational", [1 / (n * n + k * k), 1 / (n * k + 1), 1 / (n + a * k), 1 / (n + 31 * k)])
def test_some_terms_have_no_telescoper_of_a_sensible_order(rational):
    step, shift = ratios_of([], rational)
    assert zeilberger(step, K, shift, N, Meter("a test")) is None


def test_without_a_shift_only_order_zero_is_tried():
    assert zeilberger(k / (k + 1), K, None, None, Meter("a test")) is None
    assert almkvist_zeilberger(x, K, None, None, Meter("a test")) is None


def slope_of(shift, rational=ONE):
    """That of rational·shiftⁿ."""
    return x * (n * derivative(shift, K) / shift + derivative(rational, K) / rational)


def polynomial(weights):
    return total(weight * x**i for i, weight in enumerate(weights))


weights = st.lists(small, min_size=1, max_size=4).filter(lambda found: found[0])
short = st.lists(small, min_size=1, max_size=2).filter(lambda found: found[0])


@settings(max_examples=40)
@given(weights, short, st.integers(-1, 3), short, short, small)
def test_coefficients_of_powers_obey_their_recurrences(top, bottom, rate, above, below, offset):
    shift = polynomial(top) / polynomial(bottom) / x**rate
    slope = slope_of(shift, polynomial(above) ** 2 / polynomial(below) / x**offset)
    order = order_of_constant_term(slope, shift)
    found = almkvist_zeilberger(slope, K, shift, N, Meter("a test"))

    def term(m):
        numerator = fmpq_poly(top) ** m * fmpq_poly(above) ** 2
        denominator, series = fmpq_poly(bottom) ** m * fmpq_poly(below), []
        for i in range(rate * m + offset + 1):
            series.append((numerator[i] - sum(denominator[i - j] * c for j, c in enumerate(series))) / denominator[0])
        return series[-1] if series else ZERO

    terms = [term(m) for m in range(order + 6)]
    assert not any(total(put(c, n=m) * t for c, t in zip(found.coefficients, terms[m:])) for m in range(6))


@settings(max_examples=40)
@given(weights, short, st.integers(-1, 2), short, small, st.sampled_from([ZERO, x, 1 / x, a, x / (1 - x) ** 2]))
def test_a_constant_term_has_no_telescoper_of_lower_order(top, bottom, rate, base, power, exponential):
    shift = polynomial(top) / polynomial(bottom) / x**rate
    slope = slope_of(shift, polynomial(base) ** power) + exponential
    order = order_of_constant_term(slope, shift)
    poles = sides(shift)[1] ** order * (x * polynomial(base)) ** 4
    rest = slope - x * derivative(poles, K) / poles

    def image(point, powers):
        change, size = at(rest, point), at(poles, point)
        return [(change + j) * pow(point, j, PRIME) / size for j in range(powers)]

    assert has_telescoper(shift, order, poles, image)
    assert not order or not has_telescoper(shift, order - 1, poles, image)


@given(weights, short, small, small)
def test_a_derivative_is_integrated(top, bottom, power, offset):
    slope = slope_of(polynomial(bottom), polynomial(top) ** power * x**offset)
    assume(slope)
    assert order_of_constant_term(slope + x * derivative(slope, K) / slope, None) == 0


@pytest.mark.parametrize("faces", range(2, 9))
def test_the_middle_total_of_fair_dice(faces):
    shift = polynomial([1] * faces) ** 2 / x ** (faces - 1)
    found = almkvist_zeilberger(slope_of(shift), K, shift, N, Meter("a test"))
    counts = [(fmpq_poly([1] * faces) ** (2 * m))[m * (faces - 1)] for m in range(20)]
    assert order_of_constant_term(slope_of(shift), shift) <= (faces + 1) // 2
    assert not any(total(put(c, n=m) * s for c, s in zip(found.coefficients, counts[m:])) for m in range(15))


@pytest.mark.parametrize("middle", [a, root5])
def test_weights_may_be_letters_or_roots(middle):
    shift = (b + middle * x + x * x) / x
    assert order_of_constant_term(slope_of(shift), shift) == 2


def test_hopeless_searches_are_refused():
    die = polynomial([1] * 60) ** 2 / x**59
    step, shift = ratios_of(binomial(40))
    for search in (
        lambda meter: almkvist_zeilberger(slope_of(die), K, die, N, meter),
        lambda meter: almkvist_zeilberger(10**9 * x / (1 + x), K, None, None, meter),
        lambda meter: zeilberger(step, K, shift, N, meter),
        lambda meter: zeilberger((k + 10**9) / (k + 1), K, None, None, meter),
        lambda meter: zeilberger(k * k / (k + ONE / 2) / (k + 10**9 + ONE / 2), K, None, None, meter),
    ):
        with limits(seconds=0.1), pytest.raises(TooLarge):
            search(Meter("a test"))


entries = st.builds(lambda c, i, j, d: c * n**i * a**j + fmpq(d, 2), small, st.integers(0, 2), st.integers(0, 1), small)


@given(st.integers(1, 3).flatmap(lambda size: st.lists(st.lists(entries, min_size=size, max_size=size), max_size=4)))
def test_the_first_dependency_is_the_first(vectors):
    found = first_dependency(vectors, Meter("a test"))
    independent = vectors if found is None else vectors[: len(found) - 1]
    if independent:
        assert nmod_mat([[at(entry, 0) for entry in vector] for vector in independent], PRIME).rank() == len(
            independent
        )
    if found is not None:
        assert found[-1]
        assert not any(total(c * entry for c, entry in zip(found, coordinate)) for coordinate in zip(*vectors))
        assert not isinstance(content(polynomial(found), lambda generator: generator == K), Element)


@given(st.integers(1, 3), st.integers(1, 40), st.integers(-3, 3), st.data())
def test_a_modular_relation_is_the_first_dependency(width, unknowns, first, data):
    prime, row = 101, st.lists(st.integers(0, 2), min_size=width, max_size=width)
    rows = data.draw(st.lists(row, min_size=1, max_size=40))
    lines = [[row[j % width] * n ** (j // width) for j in range(unknowns)] for n, row in enumerate(rows, first)]
    weights = modular_relation(rows, first, unknowns, prime, Meter("a test"))
    independent = len(weights) - 1 if weights else unknowns
    assert not independent or nmod_mat([line[:independent] for line in lines], prime).rank() == independent
    assert weights[-1:] in ([], [1])
    assert not any(sum(c * entry for c, entry in zip(weights, line)) % prime for line in lines)


def test_a_dependency_at_the_sampled_point_is_not_believed():
    prime = next(machine_word.primes())
    assert first_dependency([[ONE, ONE], [ONE, ONE + prime]], Meter("a test")) is None
    assert first_dependency([[ONE * prime], [ONE]], Meter("a test")) == [-1, prime]
