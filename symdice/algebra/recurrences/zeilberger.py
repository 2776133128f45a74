"""The search for telescopers. What it finds is only a proposal: `symbolic.prover.certificates` checks it.

For each order, the shifts of the term F are written as polynomials Pᵢ times one term H, from which every polynomial
factor has been taken out. Then Σ cᵢ·Pᵢ·H telescopes exactly if Σ cᵢ·Pᵢ is in the image of an operator on polynomials
(Gosper, 1978; Zeilberger, 1990; Almkvist and Zeilberger, 1990). So the cᵢ are the first dependency among the Pᵢ modulo
that image, and one more reduction gives the certificate.

An algebraic number is carried as a free parameter. What is found holds for its value too, but may not be the least.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from symdice.algebra.field import Generator, Multivariate, Scalar
from symdice.algebra.linear.nullspace import dependency
from symdice.algebra.polynomials.factored_fractions import (
    FactoredFraction,
    FactoredFractions,
    IrreducibleFactor,
    over,
    times,
)
from symdice.algebra.polynomials.integer_polynomials import IntegerPolynomial, IntegerRing, Laurent
from symdice.algebra.polynomials.shift_classes import shift_classes
from symdice.algebra.recurrences.gosper import DifferentialOperator, GosperOperator, ReducingOperator
from symdice.budget import Meter
from symdice.costs import CALL, ENTRY_BYTES, capped

HIGHEST_ORDER = 30
# A term with a pole such as 1/(n² + k²) has a telescoper only if that part of it telescopes alone (Abramov, 2003).
_HIGHEST_IMPROPER_ORDER = 3


class Telescoper(NamedTuple):
    """Polynomials cᵢ without k or x, of which the last is not 0; and the certificate R = top/bottom, as polynomials."""

    coefficients: list[Scalar]
    numerator: Scalar
    denominator: Scalar


def zeilberger(
    step: Scalar, k: Generator, shift: Scalar | None, n: Generator | None, meter: Meter
) -> Telescoper | None:
    """Σ cᵢ·F(n + i, k) = G(n, k + 1) − G(n, k) with G = R·F, of the least order.

    `step` is F(n, k + 1)/F(n, k), and `shift` is F(n + 1, k)/F(n, k). Without it, only order 0 is tried. Neither is 0.

    >>> from symdice.algebra.elements import variable
    >>> letters = Generator("k", "k"), Generator("n", "n")
    >>> k, n = map(variable, letters)
    >>> found = zeilberger((n - k) / (k + 1), letters[0], (n + 1) / (n + 1 - k), letters[1], Meter("Σ C(n, k)"))
    >>> found.coefficients, found.numerator / found.denominator == k / (k - n - 1)
    ([-2, 1], True)
    """
    ring = FactoredFractions([step] if shift is None else [step, shift], k, n, meter)
    ratio = ring.factored(*ring.field.sides(step))
    return _search(ring, shift, lambda denominator: _gosper_form(ring, ratio, denominator))


def almkvist_zeilberger(
    slope: Scalar, x: Generator, shift: Scalar | None, n: Generator | None, meter: Meter
) -> Telescoper | None:
    """Σ cᵢ·f(n + i, x) = x·(R·f)′. `slope` is x·f′/f, and `shift` is f(n + 1, x)/f(n, x).

    >>> from symdice.algebra.elements import variable
    >>> letters = Generator("x", "x"), Generator("n", "n")
    >>> x, n = map(variable, letters)
    >>> found = almkvist_zeilberger(n * (x - 1) / (x + 1), letters[0], (1 + x) ** 2 / x, letters[1], Meter("C(2n, n)"))
    >>> found.coefficients == [-4 * n - 2, n + 1]
    True
    """
    ring = FactoredFractions([slope] if shift is None else [slope, shift], x, n, meter)
    top, bottom = ring.field.sides(slope)
    zeros = _zeros(ring, top, bottom)
    return _search(ring, shift, lambda below: _differential_form(ring, top, bottom, below | zeros), laurent=True)


class _Form(NamedTuple):
    """F = multiple·H, and operator(y)·H is the difference or derivative of outside·y·H."""

    operator: ReducingOperator
    multiple: FactoredFraction
    outside: FactoredFraction
    proper: bool  # no pole of H stands in the way of a telescoper


def _gosper_form(ring: FactoredFractions, step: FactoredFraction, denominator: FactoredFraction) -> _Form:
    """H(k + 1)/H(k) = a(k)/b(k), where no factor of a is a forward shift of a factor of b."""
    ratio = over(times(step, denominator), ring.shifted(denominator, ring.main, 1))
    multiple = denominator.copy()
    for members in shift_classes(ring.varying(ratio), lambda u: u.polynomial, ring.main):
        below: list[tuple[int, IrreducibleFactor]] = []
        for offset, u in members:
            below += [(offset, u)] * -ratio[u]
            while below and ratio[u] > 0:
                start, v = below.pop()
                gap = capped(offset - start)
                ring.meter.charge(gap * gap * CALL / 10, gap * gap * ENTRY_BYTES)
                ratio[u], ratio[v] = ratio[u] - 1, ratio[v] + 1
                multiple.update(ring.moved(v, ring.main, j) for j in range(offset - start))
    outside = ring.shifted(-ratio, ring.main, -1)
    operator = GosperOperator(ring.wholes, ring.split(+ratio), ring.split(outside))
    return _Form(operator, multiple, outside, all(_is_in_one_line(ring, u.polynomial) for u in outside))


def _is_in_one_line(ring: FactoredFractions, polynomial: Multivariate) -> bool:
    """Whether it depends on n and k only through one combination of them with whole coefficients."""
    by_n, by_k = polynomial.derivative(ring.index), polynomial.derivative(ring.main)
    return by_n * by_k.leading_coefficient() == by_k * by_n.leading_coefficient()


def _zeros(ring: FactoredFractions, top: Multivariate, bottom: Multivariate) -> FactoredFraction:
    """The polynomial factor of f, apart from powers of x: the simple poles of f′/f with a positive whole residue."""
    zeros: FactoredFraction = Counter()
    unit = ring.variable.polynomial * bottom.derivative(ring.main)
    for u, e in ring.varying(ring.factored(bottom, ring.field.one)).items():
        if e == 1 and u != ring.variable:
            above, below = top % u.polynomial, unit % u.polynomial
            residue = above.leading_coefficient() / below.leading_coefficient()
            if residue.q == 1 and residue > 0 and above == below * residue:
                zeros[u] = int(residue)
    return zeros


def _differential_form(
    ring: FactoredFractions, top: Multivariate, bottom: Multivariate, multiple: FactoredFraction
) -> _Form:
    """x·H′/H = b/a, and so x·(a·y·H)′ = (a·x·y′ + (x·a′ + b)·y)·H."""
    x, main = ring.variable.polynomial, ring.main
    for u, e in multiple.items():
        top = ring.multiplied(top, u.polynomial) - ring.multiplied(bottom, e * x * u.polynomial.derivative(main))
        bottom = ring.multiplied(bottom, u.polynomial)
    shared = top.gcd(bottom)
    a, b = bottom / shared, top / shared
    scale = math.lcm(*(int(c.q) for side in (a, b) for c in side.coeffs()))
    a, b = a * scale, b * scale
    operator = DifferentialOperator(
        ring.wholes, ring.wholes.split(a, main), ring.wholes.split(x * a.derivative(main) + b, main)
    )
    outside = ring.factored(a, ring.field.one)
    return _Form(
        operator, multiple, outside, not any(u.polynomial.degrees()[ring.index] for u in ring.varying(outside))
    )


class _Member(NamedTuple):
    """Modulo the operator's image, scale·polynomial = rest."""

    polynomial: Laurent
    scale: IntegerPolynomial
    rest: Laurent


def _member(operator: ReducingOperator, polynomial: Laurent) -> _Member:
    reduced = operator.reduced(polynomial)
    scale, *rest = operator.ring.primitive([reduced.scale, *reduced.rest.values()])
    return _Member(polynomial, scale, dict(zip(reduced.rest, rest)))


def _stride(ring: FactoredFractions, form: _Form, each: FactoredFraction) -> Laurent | None:
    """H(n + 1)/H(n) as a Laurent polynomial, if it is one and, like the form's own factors, is free of n."""
    ratio = ring.varying(each)
    has_index = any(u.polynomial.degrees()[ring.index] for u in [*ratio, *form.multiple, *form.outside])
    return None if has_index or set(-ratio) - {ring.variable} else ring.split(ratio)


def _following(
    ring: FactoredFractions, operator: ReducingOperator, last: _Member, stride: Laurent, polynomial: Laurent
) -> _Member:
    """From the short rest of the last member. A derivative is still one with n + 1 for n, so the rest stands for it."""
    wholes, moved = ring.wholes, dict[int, IntegerPolynomial]()
    for i, c in last.rest.items():
        for j, value in wholes.scaled(stride, wholes.shifted(c, ring.index)).items():
            moved[i + j] = moved.get(i + j, wholes.zero) + value
    reduced = operator.reduced({i: c for i, c in moved.items() if c})
    scale, *rest = wholes.primitive([reduced.scale * wholes.shifted(last.scale, ring.index), *reduced.rest.values()])
    return _Member(polynomial, scale, dict(zip(reduced.rest, rest)))


def _relation(members: Sequence[_Member], wholes: IntegerRing) -> list[IntegerPolynomial] | None:
    """The first combination of their polynomials that reduces to 0."""
    exponents = sorted({i for member in members for i in member.rest})
    found = dependency([[member.rest.get(i, wholes.zero) for i in exponents] for member in members], wholes)
    return found and wholes.primitive([c * member.scale for c, member in zip(found, members)])


def _exceptions(operator: ReducingOperator) -> dict[int, _Member]:
    """The images that reduction cannot use, by their powers, as far as they are independent."""
    found: dict[int, _Member] = {}
    for power in operator.exceptions():
        member = _member(operator, operator.image(power))
        if not _relation([*found.values(), member], operator.ring):
            found[power] = member
    return found


def _search(
    ring: FactoredFractions,
    shift: Scalar | None,
    form_of: Callable[[FactoredFraction], _Form],
    *,
    laurent: bool = False,
) -> Telescoper | None:
    """With `laurent`, a power of the main variable in a denominator needs no new form."""
    denominator: FactoredFraction = Counter()
    ratios: list[FactoredFraction] = [Counter()]  # F(n + i)/F(n)
    members: list[_Member] = []
    form = form_of(denominator)
    exceptions = _exceptions(form.operator)
    highest = HIGHEST_ORDER if form.proper or ring.field.algebraic else _HIGHEST_IMPROPER_ORDER
    each = ring.factored(*ring.field.sides(shift)) if shift is not None and ring.index else None
    while True:
        stride = _stride(ring, form, each) if laurent and each is not None and not exceptions else None
        for ratio in ratios[len(members) :]:
            polynomial = ring.split(times(ring.varying(ratio), form.multiple))
            if stride and members:
                members.append(_following(ring, form.operator, members[-1], stride, polynomial))
            else:
                members.append(_member(form.operator, polynomial))
        if relation := _relation([*exceptions.values(), *members], ring.wholes):
            return _telescoper(ring, form, ratios, *_solved(form.operator, exceptions, members, relation))
        if each is None or len(ratios) > highest:
            return None
        ratios.append(times(ratios[-1], ring.shifted(each, ring.index, len(ratios) - 1)))
        below = -ring.varying(ratios[-1])
        if laurent:
            del below[ring.variable]
        if below - denominator:
            denominator |= below
            form, members = form_of(denominator), []
            exceptions = _exceptions(form.operator)


def _solved(
    operator: ReducingOperator,
    exceptions: dict[int, _Member],
    members: list[_Member],
    relation: list[IntegerPolynomial],
) -> tuple[list[IntegerPolynomial], Laurent]:
    """The cᵢ and y with Σ cᵢ·Pᵢ = operator(y)."""
    wholes = operator.ring
    combination: Laurent = {}
    for c, member in zip(relation, [*exceptions.values(), *members]):
        for i, value in wholes.scaled(member.polynomial, c).items():
            combination[i] = combination.get(i, wholes.zero) + value
    reduced = operator.reduced({i: c for i, c in combination.items() if c})
    scaled = [c * reduced.scale for c in relation]
    y = reduced.preimage(wholes) | {power: -c for power, c in zip(exceptions, scaled) if c}
    return scaled[len(exceptions) :], y


def _telescoper(
    ring: FactoredFractions, form: _Form, ratios: list[FactoredFraction], found: list[IntegerPolynomial], y: Laurent
) -> Telescoper | None:
    """Restores the factors without k or x, which were left out of the Pᵢ, and cancels what it can."""
    wholes, main = ring.wholes, ring.main
    weights = [over(ratio, ring.varying(ratio)) for ratio in ratios]
    common: FactoredFraction = Counter()
    for weight in weights:
        common |= weight
    certificate = over(ring.varying(form.outside), form.multiple)
    content, parts = wholes.divided(list(y.values())) if y else (wholes.zero, [])
    lead = content * wholes.whole(ring.expanded(times(common, over(form.outside, ring.varying(form.outside)))))
    found = [c * wholes.whole(ring.expanded(over(common, weight))) for c, weight in zip(found, weights)]
    lead, *found = wholes.primitive([lead, *found])
    lowest = min(y, default=0)
    certificate[ring.variable] += lowest
    top, certificate = _cancelled(ring, wholes.joined({i - lowest: c for i, c in zip(y, parts)}, main), certificate)
    top = ring.multiplied(top, ring.multiplied(ring.expanded(certificate), wholes.joined({0: lead}, main)))
    coefficients = [ring.scalar(wholes.joined({0: c}, main)) for c in found]
    while coefficients and not coefficients[-1]:  # by the relation of an algebraic number
        coefficients.pop()
    bottom = ring.scalar(ring.expanded(-certificate))
    return Telescoper(coefficients, ring.scalar(top), bottom) if coefficients and bottom else None


def _cancelled(
    ring: FactoredFractions, polynomial: Multivariate, product: FactoredFraction
) -> tuple[Multivariate, FactoredFraction]:
    """polynomial·product in lowest terms."""
    product = product.copy()
    for u in -product:
        while product[u] < 0:
            ring.meter.charge(len(polynomial) * len(u.polynomial) * CALL / 2)
            quotient, rest = divmod(polynomial, u.polynomial)
            if rest:
                break
            polynomial, product[u] = quotient, product[u] + 1
    return polynomial, product
