"""Factorials and their kin at any value, exact where they are rational. The conventions are sympy's."""

import math

from flint import fmpq, fmpz

from symdice.algebra import balls
from symdice.algebra.balls import Value, function, reciprocal, simple
from symdice.algebra.coefficients import inclusion_exclusion
from symdice.budget import require
from symdice.costs import capped, multiplication

_SMALL = 200


def _require(what: str, factors: int, each: int) -> None:
    bits = capped(factors) * max(each, 1)
    require(f"this {what}", 10 * multiplication(bits), bits)


def is_pole(value: Value) -> bool:
    """Of the factorial."""
    return isinstance(value, int) and value < 0


def factorial(n: Value) -> Value:
    if not isinstance(n, int):
        return function("gamma", n + 1)
    if n < 0:
        raise ZeroDivisionError
    if n < _SMALL:
        return math.factorial(n)
    _require("factorial", n, n.bit_length())
    return int(fmpz.fac_ui(fmpz(n)))


def over_factorial(n: Value) -> Value:
    """1/n!, which is 0 at the negative integers."""
    return 0 if is_pole(n) else reciprocal(factorial(n))


def falling(x: Value, k: Value) -> Value:
    """x·(x − 1)⋯(x − k + 1)"""
    if not isinstance(k, int):
        return factorial(x) * over_factorial(simple(x - k))
    if k < 0:
        return reciprocal(falling(simple(x - k), -k))
    if isinstance(x, int) and 0 <= x < k:
        return 0
    _require("product", k, balls.length(x) + k.bit_length())
    if isinstance(x, int):
        return int(fmpz(x - k + 1).rising(k))
    return simple(math.prod((x - j for j in range(k)), start=fmpq(1)))


def binomial(n: Value, k: Value) -> Value:
    """0 for a negative integer k, and otherwise n·(n − 1)⋯(n − k + 1)/k!"""
    if not isinstance(k, int):
        return factorial(n) * over_factorial(k) * over_factorial(simple(n - k))
    if k < 0:
        return 0
    if not isinstance(n, int):
        return simple(falling(n, k) * over_factorial(k))
    if n < 0:
        return (-1 if k % 2 else 1) * binomial(k - n - 1, k)
    if n < _SMALL:
        return math.comb(n, k)
    _require("binomial", max(min(k, n - k), 0), n.bit_length())
    return int(inclusion_exclusion.binomial(n, k))


def harmonic(n: Value, order: Value = 1) -> Value:
    if is_pole(n):
        raise ZeroDivisionError
    if not isinstance(n, int) or not isinstance(order, int) or (order > 0 and n * order > balls.MOST_EXACT_BITS / 50):
        if order == 1:
            return function("digamma", n + 1) + balls.constant("const_euler")
        return function("zeta", order) - function("zeta", order, n + 1)
    _require("harmonic number", n, 20 if order == 1 else n * (abs(order) + 1))
    return simple(fmpq.harmonic(n) if order == 1 else sum((fmpq(k) ** -order for k in range(1, n + 1)), fmpq(0)))


def fibonacci(n: Value, x: Value = 1) -> Value:
    """The Fibonacci polynomial at x."""
    if not isinstance(n, int) or (n < 0 and x != 1):
        raise ZeroDivisionError
    if x != 1:
        _require("Fibonacci polynomial", n * n, 100)
        return sum(binomial(n - 1 - k, k) * balls.power(x, n - 1 - 2 * k) for k in range((n + 1) // 2))
    _require("Fibonacci number", abs(n), 1)
    return int(fmpz.fib_ui(fmpz(abs(n)))) * (-1 if n < 0 and n % 2 == 0 else 1)


def remainder(a: Value, b: Value) -> Value:
    return a - b * balls.floor(a * reciprocal(b))
