"""Arithmetic over a field with letters, against the same arithmetic at a rational point."""

import operator
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy.abc import k, m, n, p, q

from symdice import Die, P, Pool, d, wait
from symdice.algebra.linear import systems
from symdice.algebra.polynomials import powers_over_fields
from symdice.algebra.polynomials.univariate import polynomial, together
from symdice.algebra.rational.cfinite import CFinite
from symdice.algebra.rational.power_series import PowerSeries, bostan_mori
from symdice.boundary import answer, scalar
from symdice.symbolic.expressions.substitute import Substitution

POINT = {p: Fraction(2, 7), q: Fraction(5, 11), n: 3}
ROOT = sympy.sqrt(2)

leaves = st.sampled_from([p, q, 1 - p, n, 2**n, sympy.Rational(5, 6) ** n, (1 - p) ** n, *map(sympy.S, (0, 1, 2, -3))])
formulas = st.recursive(
    leaves,
    lambda inner: st.builds(lambda op, a, b: op(a, b), st.sampled_from([operator.add, operator.mul]), inner, inner),
    max_leaves=6,
)
weights = st.sampled_from([p, q, 1 - p, p / (1 + q), sympy.Rational(1, 3), 0, 2]).map(scalar)
coefficients = st.lists(weights, min_size=1, max_size=4)


def at_point(weight):
    return Substitution(POINT).weight(weight)


def all_at_point(values):
    return [at_point(value) for value in values]


@given(formulas, formulas, st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]))
def test_reading_computing_and_writing_keep_the_value(a, b, operation):
    assume(b.subs(POINT) != 0)
    result = pickle.loads(pickle.dumps(operation(scalar(a), scalar(b))))
    assert sympy.S(answer(result)).subs(POINT) == operation(a, b).subs(POINT) == answer(at_point(result))


@given(formulas, formulas)
def test_equal_elements_hash_alike_in_any_field(a, b):
    detour = scalar(a) + scalar(b) - scalar(b)
    assert detour == scalar(a) and hash(detour) == hash(scalar(a))


def test_roots_are_reduced():
    assert scalar(ROOT) ** 2 == 2 and answer(1 / (1 + scalar(ROOT))) == ROOT - 1
    assert answer(scalar(ROOT) * scalar(sympy.sqrt(3)) - scalar(sympy.sqrt(6))) == 0


@given(*[st.lists(st.integers(-2, 2), min_size=1, max_size=4)] * 2, st.sampled_from([p, p / (1 + q), ROOT]))
def test_division_and_gcd_of_polynomials(a, b, unit):
    a, b, shared = together([polynomial(a), polynomial([*b, scalar(unit)]), polynomial([scalar(unit), 1])])
    assert not a // b * b + a % b - a and (a % b).degree() < b.degree()
    common, s, t = (a * shared).xgcd(b * shared)
    assert not s * a * shared + t * b * shared - common
    assert not common % shared and not (a * shared).gcd(b * shared) - common


@given(coefficients, coefficients, st.integers(0, 12))
def test_series_and_recurrences(top, bottom, index):
    series = PowerSeries(polynomial(top), polynomial([1, *bottom]))
    numeric = PowerSeries(polynomial(all_at_point(top)), polynomial([1, *all_at_point(bottom)]))
    assert (
        at_point(bostan_mori(series.numerator, series.denominator, index))
        == at_point(series.polynomial(index + 1)[index])
        == numeric[index]
    )
    assert CFinite.berlekamp_massey(series.first(8)[:8]).first(10) == series.first(10)[:10]


@given(st.lists(st.tuples(coefficients, st.integers(1, 4)), min_size=1, max_size=2), st.integers(-1, 14), st.booleans())
def test_one_coefficient_of_a_product(factors, index, cumulative):
    powers = [({0: scalar(1 - p), **{e: c for e, c in enumerate(terms, 1) if c}}, count) for terms, count in factors]
    expected = sum(
        c for e, c in powers_over_fields.expanded(powers).items() if e == index or (cumulative and e < index)
    )
    assert powers_over_fields.coefficient(powers, index, cumulative) == expected


@given(st.lists(st.dictionaries(st.integers(0, 5), weights, max_size=3), min_size=6, max_size=6), st.integers(0, 5))
def test_sparse_systems(rows, wanted):
    edges = [{j: weight / 9 for j, weight in row.items() if weight} for row in rows]
    constants = [scalar(i) for i in range(6)]
    dense = systems.solve([[scalar(int(i == j)) - edges[i].get(j, 0) for j in range(6)] for i in range(6)], constants)
    assert systems.solve_sparse(edges, constants) == dense
    assert systems.solve_some(edges, constants, [wanted])[wanted] == dense[wanted]


coin = Die({0: 1 - p, 1: p})


@pytest.mark.parametrize(
    ("found", "written"),
    [
        (lambda: P(10 @ coin >= 1), 1 - (1 - p) ** 10),
        (lambda: (1000 @ coin).pmf(400), sympy.binomial(1000, 400) * p**400 * (1 - p) ** 600),
        (lambda: Pool(d(6), n).highest().pmf(3), sympy.Rational(1, 2) ** n - sympy.Rational(1, 3) ** n),
        (lambda: Pool(wait(coin, 1), 2).highest().mean(), (3 - 2 * p) / (p * (2 - p))),
        (lambda: wait(coin, 1).cdf(k), sympy.Piecewise((0, k < 1), (1 - (1 - p) ** k, True))),
        (lambda: P((d(m) % 2).eq(0)), sympy.floor(m / 2) / m),
    ],
)
def test_formulas_are_short(found, written):
    assert found() == written
