"""The modular methods on a machine whose word has 32 bits."""

from fractions import Fraction

import pytest
from sympy import Sum, binomial, factorial
from sympy.abc import k, m, n

from symdice import guess, recurrence, verify, ways
from symdice.algebra import machine_word
from symdice.algebra.linear import nullspace
from symdice.algebra.recurrences import guessing, precursive


@pytest.fixture
def moduli(monkeypatch):
    """FLINT's constructors refuse a longer modulus, as they do there. The set gathers those that they are given."""
    seen = set()

    def narrow(constructor):
        def construct(*arguments):
            if arguments[-1] >= 2**32:
                raise OverflowError
            seen.add(arguments[-1])
            return constructor(*arguments)

        return construct

    monkeypatch.setattr(machine_word, "BITS", 32)
    for module, name in [
        (guessing, "nmod"),
        (guessing, "nmod_mat"),
        (precursive, "nmod_poly"),
        (nullspace, "nmod_mat"),
    ]:
        monkeypatch.setattr(module, name, narrow(getattr(module, name)))
    return seen


def test_recurrences_and_proofs(moduli):
    assert recurrence(ways(n, 3, 2 * n), n).terms(1, 7) == [1, 3, 7, 19, 51, 141, 393]
    assert recurrence(Sum(binomial(n, k) ** 3, (k, 0, n)), n).order == 2
    assert verify(Sum(binomial(m, k) * binomial(n, k), (k, 0, n)), binomial(m + n, n)).status == "proved"
    assert 2**30 - 35 in moduli


def test_a_guess_whose_coefficients_need_several_primes(moduli):
    large = 10**30 + 57
    assert guess([large**j * factorial(j) for j in range(10)], n).recurrence == [large * n]
    assert len(moduli) > 3


def test_a_guess_whose_denominators_hold_the_first_prime(moduli):
    prime = next(machine_word.primes())
    assert guess([Fraction(1, prime * (j + 1)) for j in range(9)], n).formula == 1 / (n + 1) / prime
