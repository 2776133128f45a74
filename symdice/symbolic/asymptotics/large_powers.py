"""The coefficient [x⁰] x^(aN + b)·F(x)ᴺ·G(x) for large N, where F has no negative coefficient and G is rational.

Cauchy's integral is taken on the circle through the saddle point τ, the one positive root of a + xF′/F. There the
integrand is greatest at τ alone, unless F is a series in xᵈ, and then xᵈ is made the variable first. Each pole of G
inside the circle gives its residue, exactly, and one at τ gives half of it (Flajolet and Sedgewick, Analytic
Combinatorics, VIII.8).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Expr

from symdice.algebra import balls, elements
from symdice.algebra.elements import by_powers
from symdice.algebra.field import ONE, ZERO, Element, Generator, Scalar, product, quotient, total
from symdice.symbolic.asymptotics import laplace
from symdice.symbolic.asymptotics.growth import Path
from symdice.symbolic.asymptotics.laplace import Series, value_at
from symdice.symbolic.asymptotics.leading_constants import NoExpansion, Periodic
from symdice.symbolic.asymptotics.truncated_series import Expansion
from symdice.symbolic.expressions import constants
from symdice.symbolic.expressions.elementary import expression
from symdice.symbolic.expressions.from_sympy import element

_X = Generator("3 x", sympy.Dummy("x"))
_x = elements.variable(_X)


def _row(polynomial: Scalar) -> list[Scalar]:
    """The coefficients of a polynomial in x, the constant first."""
    return by_powers(polynomial, _X)


def _polynomial(row: Series) -> Scalar:
    return value_at(row, _x)


def _factors(function: Scalar) -> list[tuple[Scalar, int]]:
    """The irreducible factors of a function that is finite and not 0 at 0, each with the constant term 1."""
    parts = elements.factors(function)[1]
    return [(part / _row(part)[0], times) for part, times in parts if _X in elements.generators(part)]


def _integer(value: Scalar) -> int | None:
    return None if isinstance(value, Element) or value.q != 1 else int(value.p)


class _Power(NamedTuple):
    """base^(slope·t + offset)"""

    base: Scalar
    slope: int
    offset: Scalar


class _Run(NamedTuple):
    """(1 + x + … + x^(size − 1))^(slope·t + offset), for a size with symbols; or else that power of x."""

    size: Scalar | None
    slope: Scalar
    offset: Scalar

    def about_one(self, path: Path, length: int) -> Series:
        """The base of the run at x = eᵘ, as a series in u."""
        if self.size is None:
            return _about([ZERO, ONE], ONE, length)
        numerator, denominator = (
            [m ** (j + 1) / math.factorial(j + 1) for j in range(length)] for m in (self.size, ONE)
        )
        return laplace.multiplied(numerator, laplace.reciprocal(denominator, path.meter), path.meter)


class _Integrand(NamedTuple):
    """x^(slope·t + offset)·numerator·∏ powers·∏ runs. Each base is irreducible, with the constant term 1."""

    slope: int
    offset: Scalar
    powers: Sequence[_Power]
    numerator: Scalar = ONE
    runs: Sequence[_Run] = ()

    def reflected(self, path: Path) -> tuple[Expr, "_Integrand"]:
        """The sign that putting −x for x brings, and the integrand after that change."""
        powers = [p._replace(base=value_at(_row(p.base), -_x)) for p in self.powers]
        return sympy.S.NegativeOne ** (self.slope * path.t + expression(self.offset)), self._replace(powers=powers)

    def layers(self) -> tuple[Scalar, list[Scalar]]:
        """The least root F of the part that varies with t, as its numerator and squarefree denominators."""
        common = math.gcd(*(p.slope for p in self.powers)) or 1
        depths = {-p.slope for p in self.powers if p.slope < 0}
        denominators = [product(p.base for p in self.powers if -p.slope >= depth) for depth in depths]
        return product(p.base ** (p.slope // common) for p in self.powers if p.slope > 0), denominators

    def poles(self) -> list[tuple[Scalar, int]]:
        """The bases whose exponent is fixed and negative, with their orders.

        Any other pole cancels for large t, or lies beyond the radius of convergence.
        """
        poles = [(p.base, _integer(-p.offset)) for p in self.powers if not p.slope]
        if any(order is None for _, order in poles):
            raise NoExpansion("a fixed number of dice among a growing number must be a whole number, not a letter")
        return [(base, order) for base, order in poles if order and order > 0]


def _read(path: Path, x: sympy.Symbol, powers: Sequence[tuple[Expr, Expr]]) -> tuple[Expr, _Integrand]:
    """The integrand, and the factor that its bases give up to have the constant term 1."""
    factor, runs = sympy.S.One, []
    lines: dict[Scalar, tuple[Scalar, Scalar]] = {_x: (ZERO, ZERO)}
    for base, exponent in powers:
        if (line := path.linear(path.without_floors(exponent))) is None or base.has(path.t):
            raise NoExpansion("the number of dice and the total must be linear in the variable")
        if (1 - base).as_base_exp()[0] == x and not base.is_polynomial(x):
            runs.append(_Run(path.constants.read((1 - base).as_base_exp()[1]), *line))
            base = 1 - x
        if not base.is_polynomial(x):
            raise NoExpansion("the faces of its dice must be numbers, or run from 1 to a letter")
        row = [path.constants.read(c) for c in reversed(sympy.Poly(base, x).all_coeffs())]
        path.constants.require_nonzero(lowest := row[0] or row[1])
        factor *= expression(lowest) ** exponent
        slope, offset = lines.get(key := _polynomial(row) / lowest, (ZERO, ZERO))
        lines[key] = slope + line[0], offset + line[1]
    if runs:
        runs.append(_Run(None, *lines[_x]))
        lines[_x] = ZERO, ZERO
    bases = []
    for key, (slope, offset) in lines.items():
        if isinstance(slope, Element):
            raise NoExpansion("the number of dice and the total must be numbers times the variable")
        if slope.q != 1:
            raise Periodic(int(slope.q))
        bases.append(_Power(key, int(slope.p), offset))
    return factor, _Integrand(bases[0].slope, bases[0].offset, bases[1:], runs=runs)


def _near_mean(path: Path, integrand: _Integrand) -> Expansion:
    """The coefficient for an integrand with runs, whose saddle point has a formula only if it is 1."""
    known, runs = path.constants, [run for run in integrand.runs if run.size is not None]
    counts = [known.sign(run.slope or run.offset) for run in runs]
    poles = integrand.poles()
    if (
        min(counts) < 0
        or integrand.layers()[1]
        or not _is_positive(path, integrand)
        or {p for p, _ in poles} - {1 - _x}
    ):
        raise NoExpansion("with a letter for the number of faces, it must be a plain sum of dice")
    if not any(run.size and run.slope and known.sign(run.size - 1) > 0 for run in runs):
        raise NoExpansion("a growing number of its dice must have a letter for the faces, if any have")
    halves = (path.expand(_residue(path, integrand, *pole) / -2) for pole in poles)
    return path.arithmetic.total([_through_saddle(path, integrand, ONE), *halves])


def coefficient(path: Path, x: sympy.Symbol, factor: Expr, powers: Sequence[tuple[Expr, Expr]]) -> Expansion:
    """The expansion of factor·[x⁰] ∏ base^exponent; `NoExpansion` if the saddle-point method does not apply."""
    for base, exponent in powers:
        if base.has(path.t) and base.is_polynomial(x, path.t) and exponent.is_Integer and exponent > 0:
            # A polynomial with t in it, as a fixed die brings, is taken a term at a time.
            others, terms = [pair for pair in powers if pair[0] != base], sympy.Poly(base**exponent, x).terms()
            parts = (coefficient(path, x, factor * c, [*others, (x, sympy.Integer(k))]) for (k,), c in terms)
            return path.arithmetic.total(parts)
    constant, integrand = _read(path, x, powers)
    factor *= constant
    if integrand.runs:
        return path.expand(factor) * _near_mean(path, integrand)
    if integrand.slope < 0 and not _is_positive(path, integrand):
        sign, integrand = integrand.reflected(path)
        factor *= sign
        if not _is_positive(path, integrand):
            raise NoExpansion("it is a coefficient of a power whose terms may have both signs")
    return path.expand(factor) * _coefficient(path, integrand)


def _is_positive(path: Path, integrand: _Integrand) -> bool:
    """True only if the part that varies with t is sure to have no negative coefficient."""
    numerator, denominators = integrand.layers()
    weights = [c for p in (numerator, *(1 - q for q in denominators)) for c in _row(p)]
    return all(path.constants.known_sign(c) in (0, 1) for c in weights)


def _coefficient(path: Path, integrand: _Integrand) -> Expansion:
    """The expansion of the constant term of an integrand that has no runs and passes `_is_positive`."""
    if integrand.slope > 0 or not integrand.numerator:
        return path.arithmetic.constant(0)
    if integrand.slope == 0:
        return path.expand(_fixed_coefficient(path, integrand))
    numerator, denominators = integrand.layers()
    degree = integrand.slope + sum(p.slope * (len(_row(p.base)) - 1) for p in integrand.powers)
    if degree <= 0 and not denominators:  # at or beyond the greatest total, where the circle grows without bound
        residues = [_residue(path, integrand, *pole) for pole in integrand.poles()]
        return path.expand((_at_infinity(path, integrand) if degree == 0 else 0) - sympy.Add(*residues))
    stride = math.gcd(*(k for polynomial in (numerator, *denominators) for k, c in enumerate(_row(polynomial)) if c))
    if stride > 1:
        return _coefficient(path, _multisection(path, integrand, stride))
    saddle = _saddle(path, integrand, denominators)
    parts = [_through_saddle(path, integrand, saddle)]
    for base, order in integrand.poles():
        if inside := _fraction_inside(path, base, saddle):
            parts.append(path.expand(_residue(path, integrand, base, order)) * -inside)
    return path.arithmetic.total(parts)


def _exponent(path: Path, slope: int | Scalar, offset: Scalar) -> Scalar:
    return slope * element(path.t) + offset


def _exact_term(path: Path, powers: Sequence[tuple[Series, Scalar]], numerator: Series, k: int) -> Expr:
    """[uᵏ] numerator·∏ series^exponent, as a formula in t."""
    if k < 0:
        return sympy.S.Zero
    path.meter.charge(0, k * k * 100)
    logs = [(exponent, laplace.logarithm(laplace.padded(row, k + 1), path.meter)) for row, exponent in powers]
    series = laplace.multiplied(laplace.exponential(laplace.combined(logs, k + 1), path.meter), numerator, path.meter)
    return sympy.Mul(expression(series[k]), *(expression(row[0]) ** expression(exponent) for row, exponent in powers))


def _index(offset: Scalar) -> int:
    if (index := _integer(offset)) is None:
        raise NoExpansion("a total at a fixed distance from the least or the greatest needs a number for that distance")
    return index


def _fixed_coefficient(path: Path, integrand: _Integrand) -> Expr:
    """The constant term, exactly, where the power of x does not vary with t."""
    powers = [(_row(p.base), _exponent(path, p.slope, p.offset)) for p in integrand.powers]
    return _exact_term(path, powers, _row(integrand.numerator), _index(-integrand.offset))


def _at_infinity(path: Path, integrand: _Integrand) -> Expr:
    """The constant term of the series in 1/x."""
    powers = [(_row(p.base)[::-1], _exponent(path, p.slope, p.offset)) for p in integrand.powers]
    numerator = _row(integrand.numerator)[::-1]
    degree = total((len(_row(p.base)) - 1) * p.offset for p in integrand.powers) + len(numerator) - 1
    return _exact_term(path, powers, numerator, _index(integrand.offset + degree))


def _about(row: Series, point: Scalar, length: int) -> Series:
    """The polynomial at point·eᵘ, as a series in u."""
    terms = [(k, c * point**k) for k, c in enumerate(row) if c]
    return [total(c * k**j for k, c in terms) / math.factorial(j) for j in range(length)]


def _residue(path: Path, integrand: _Integrand, pole: Scalar, order: int) -> Expr:
    """The residue of the integrand divided by x, at the root of a linear `pole` of this order."""
    if len(row := _row(pole)) > 2:
        raise NoExpansion(f"its generating function has poles where {expression(pole)} is 0, which are not rational")
    root = -1 / row[1]
    powers = [(_about([ZERO, ONE], root, order), _exponent(path, integrand.slope, integrand.offset))]
    for base, slope, offset in integrand.powers:
        series = _about(_row(base), root, order + 1)
        if base != pole:
            path.constants.require_nonzero(series[0])
        powers.append((series[int(base == pole) :], _exponent(path, slope, offset)))
    powers += [(run.about_one(path, order), _exponent(path, run.slope, run.offset)) for run in integrand.runs]
    return _exact_term(path, powers, _about(_row(integrand.numerator), root, order), order - 1)


def _multisection(path: Path, integrand: _Integrand, stride: int) -> _Integrand:
    """An integrand with the same constant term, in the variable x^stride."""
    if integrand.slope % stride:
        raise Periodic(stride // math.gcd(stride, integrand.slope))
    offsets = [_integer(value) for value in (integrand.offset, *(p.offset for p in integrand.powers))]
    if None in offsets:
        raise NoExpansion(f"the totals go in steps of {stride}, so the answer depends on a letter's remainder")
    numerator, exponents = integrand.numerator, dict[Scalar, tuple[int, Scalar]]()
    for (base, slope, offset), exponent in zip(integrand.powers, offsets[1:]):
        assert exponent is not None
        # The norm is the product of the base over all the rotations of x, and a power of one irreducible polynomial.
        row = _row(base)
        logs = laplace.logarithm(laplace.padded(row, stride * (len(row) - 1) + 1), path.meter)
        norm = laplace.exponential([c * stride for c in logs[::stride]], path.meter)
        numerator *= base**exponent if exponent >= 0 else (value_at(norm, _x**stride) / base) ** -exponent
        for part, times in _factors(_polynomial(norm)):
            exponents[part] = slope, exponents.get(part, (0, ZERO))[1] + (times * offset if exponent < 0 else 0)
    shift, first = divmod(-_index(integrand.offset), stride)
    powers = [_Power(part, slope, offset) for part, (slope, offset) in exponents.items()]
    numerator = _polynomial([ZERO, *_row(numerator)[first::stride]]) / _x
    return _Integrand(integrand.slope // stride, quotient(-shift, 1), powers, numerator)


def _saddle(path: Path, integrand: _Integrand, denominators: Sequence[Scalar]) -> Scalar:
    """The positive root of the saddle-point equation that lies within the radius of convergence."""
    slopes = (p.slope * _x * elements.derivative(p.base, _X) / p.base for p in integrand.powers)
    equation = elements.sides(integrand.slope + total(slopes))[0]
    for root in laplace.real_roots(equation, _X, path.constants):
        if all(path.constants.known_sign(value_at(_row(part), root)) == 1 for part in (_x, *denominators)):
            return root
    raise NoExpansion("its saddle point has no formula in the other letters; put in numbers for them")


def _fraction_inside(path: Path, pole: Scalar, saddle: Scalar) -> Scalar:
    """The fraction of the residue that counts: 1 inside the circle, 1/2 at the saddle and 0 outside.

    A pole elsewhere on the circle adds less than every term.
    """
    if len(row := _row(pole)) == 2:
        root = -1 / row[1]
        side = path.constants.sign(root)
        return quotient(1 + path.constants.sign(saddle - side * root), 2)
    if any(isinstance(c, Element) for c in row) or expression(saddle).free_symbols:
        return ONE
    with balls.precision(128):
        roots, radius = balls.roots(row), constants.enclosure(saddle)  # type: ignore[arg-type]
        return ZERO if all(balls.is_negative(radius - balls.size(root)) for root in roots) else ONE


def _is_symmetric(integrand: _Integrand) -> bool:
    """Whether 1/x for x changes the integrand only by a sign and a power of x, and it has no pole but at 1."""
    others = [p for p in integrand.powers if p.base != 1 - _x]
    is_polynomial = all(p.slope >= 0 for p in others) and all(base == 1 - _x for base, _ in integrand.poles())
    return is_polynomial and integrand.numerator == 1 and all(_row(p.base) == _row(p.base)[::-1] for p in others)


def _through_saddle(path: Path, integrand: _Integrand, saddle: Scalar) -> Expansion:
    """The expansion of Cauchy's integral through the saddle point, as a finite part if a pole lies there."""
    count, known = path.arithmetic.size, path.constants
    length, pole = 2 * count + 2, 0
    line = laplace.padded([ZERO, ONE], length)
    varying, fixed = [(ONE * integrand.slope, line)], [(integrand.offset, line)]
    rate, size = saddle**integrand.slope, known.exp(integrand.offset * known.log(saddle))
    for base, slope, offset in integrand.powers:
        series = _about(_row(base), saddle, length + 1)
        exponent, is_pole = _integer(offset), known.vanishes(series[0])
        series = series[is_pole:][:length]
        pole -= _index(offset) if is_pole else 0
        logs = laplace.logarithm(series, path.meter)
        varying.append((ONE * slope, logs))
        fixed.append((offset, logs))
        rate *= series[0] ** slope
        size *= known.exp(offset * known.log(series[0])) if exponent is None else series[0] ** exponent
    for run in integrand.runs:
        series = run.about_one(path, length)
        varying.append((run.slope, logs := laplace.logarithm(series, path.meter)))
        fixed.append((run.offset, logs))
        rate *= known.exp(run.slope * known.log(series[0]))
        size *= known.exp(run.offset * known.log(series[0]))
    f = laplace.combined(varying, length)
    if integrand.runs and not known.vanishes(f[1]):
        raise NoExpansion("with a letter for the number of faces, the total must stay near the mean")
    if saddle == 1 and pole % 2 and not laplace.combined(fixed, 2)[1] and _is_symmetric(integrand):
        return path.arithmetic.constant(0)  # an odd function, as for the lower half of the totals
    g = laplace.exponential(laplace.combined(fixed, length), path.meter)
    g = laplace.multiplied(
        [*[ZERO] * -pole, *g][:length], _about(_row(integrand.numerator), saddle, length), path.meter
    )
    height = (path.steps * known.log(rate)).exp() * size
    width = (path.steps * (4 * element(sympy.pi) * f[2])) ** quotient(-1, 2)
    return height * width * laplace.corrections(f, g, path.steps, count, max(pole, 0))
