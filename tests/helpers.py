"""What the tests of several subjects share."""

import subprocess
import sys

from sympy import S
from sympy.abc import p

from symdice import Die, SymdiceError
from tests.laws.test_substitution import agree, put_in

REFUSAL = (SymdiceError, TypeError)


def coin(chance=p):
    return Die({0: 1 - chance, 1: chance})


def at(formula, values):
    return S(formula).subs(values).doit()


def assert_at(formula, values, expected):
    assert agree(put_in(formula, values), put_in(expected, {})), formula


def unless_refused(question, refusal=REFUSAL):
    """The answer in a list, or an empty list."""
    try:
        return [question()]
    except refusal:
        return []


def run(program):
    """The output of a program in a process of its own."""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
