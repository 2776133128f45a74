"""The chance of a symbolic outcome: a coefficient of a sum laid out as powers of runs and polynomials."""

from collections.abc import Callable
from typing import Any

import sympy

from symdice.budget import require
from symdice.die.algebra import affine, as_sum
from symdice.die.law import Law, Relation
from symdice.die.sums import Sum
from symdice.die.table import Table, add_all
from symdice.die.uniform import Uniform
from symdice.series.product import Run
from symdice.series.scalars import Exact, Rational, common_step, exact, is_sympy
from symdice.symbolic import coefficients
from symdice.symbolic.coefficients import RunPower, TermsPower
from symdice.symbolic.expressions import assuming, expression, plain_totals, tidy

_FEW_DICE = 12
_RELATIONS = {"==": sympy.Eq, "<=": sympy.Le, "<": sympy.Lt}


def has_symbolic_outcomes(law: Sum) -> bool:
    return any(
        is_sympy(scale)
        or (part.symbolic and not isinstance(part, Uniform) and any(map(is_sympy, part.table().weights)))
        for part, scale in law.terms
    )


def common_scale(law: Sum) -> Any:
    """The positive symbolic factor that all terms share, as 1/n in the average of n dice; otherwise 1."""
    scale, *others = {expression(scale).as_coeff_Mul(rational=True)[1] for _, scale in law.terms}
    return scale if not others and assuming(law.terms.values())[0](scale).is_positive else 1


def layout(law: Sum, *, runs: bool = True) -> tuple[Any, Any, list[Any]]:
    """low, step and the powers G such that the sum's generating function is x^low · G(x^step)."""
    low, parts = expression(law.offset), []
    step: Rational
    for (part, scale), count in law.terms.items():
        if isinstance(part, Uniform) and runs:
            size, first, step, pairs = expression(part.faces), 1, 1, None
            last = size
        else:
            weights = part.table().ordered
            first, last = (end + 0 for end in part.table().bounds())
            step = common_step([outcome - first for outcome in weights]) or 1
            pairs = [((x - first if scale > 0 else last - x) // step, expression(w)) for x, w in weights.items()]
            size = sympy.S(len(pairs))
            if runs and size > 2 and not part.symbolic and isinstance(part.lattice()[2][-1], Run):
                pairs = None
        low += count * expression(scale) * (first if scale > 0 else last)
        if size == 2 and is_sympy(count) and not (pairs and pairs[0][1] != pairs[1][1]):
            pairs = [(0, sympy.S.One), (1, sympy.S.One)]  # a coin has a binomial, which is simpler than a run's sum
        parts.append((size, pairs, abs(scale) * step, count))
    unit = common_step([step for size, _, step, _ in parts if size != 1]) or 1
    powers = [
        RunPower(size, int(step // unit), count)
        if pairs is None
        else TermsPower(sorted((e * int(step // unit), w) for e, w in pairs), count)
        for size, pairs, step, count in parts
        if size != 1 or not runs
    ]
    merged: dict[tuple[Any, Any], Any] = {}
    for run in (power for power in powers if isinstance(power, RunPower)):
        merged[run.size, run.step] = merged.get((run.size, run.step), 0) + run.count
    others = [power for power in powers if isinstance(power, TermsPower)]
    return low, unit, [*(RunPower(size, stride, count) for (size, stride), count in merged.items()), *others]


def assumed_layout(law: Sum, *integers: Any) -> tuple[Any, Any, list[Any], Callable[[Any], Any], Callable[[Any], Any]]:
    """The layout, with counts and faces taken as positive integers, and the substitutions there and back."""
    low, step, powers = layout(law)
    sizes = [power.size for power in powers if isinstance(power, RunPower)]
    there, back = assuming([*law.terms.values(), *sizes], integers)
    powers = [
        RunPower(there(p.size), p.step, there(p.count))
        if isinstance(p, RunPower)
        else TermsPower(p.pairs, there(p.count))
        for p in powers
    ]
    return there(low), step, powers, there, back


def chance_at(law: Law, relation: Relation, x: Any, chance: Callable[[Relation, Any], Exact]) -> Exact:
    """`chance`, which may take x for an integer, at any real x."""
    x = expression(x)
    integers = {total: sympy.Dummy(integer=True) for total in plain_totals(x)}
    general = isinstance(law, Table) or (isinstance(law, Sum) and law.finite and (x.free_symbols or law.symbolic))
    if general or x.xreplace(integers).is_integer or not law.whole():
        return chance(relation, x)
    if relation == "==":
        whole = sympy.Eq(sympy.floor(x), x)
        return 0 if whole is sympy.false else sympy.Piecewise((chance("==", sympy.floor(x)), whole), (0, True))
    return chance("<=", exact(sympy.floor(x) if relation == "<=" else sympy.ceiling(x) - 1))


def table_formula(table: Table, relation: Relation, x: Any) -> Exact:
    table.need_numbers("a formula")
    require("this formula", len(table.weights) * 5e-3)
    x, total = expression(x), expression(table.total)
    if any(map(is_sympy, table.weights)):
        tests = ((w, _RELATIONS[relation](expression(outcome), x)) for outcome, w in table.weights.items())
        return add_all(sympy.Piecewise((w / total, test), (0, True)) for w, test in tests)
    if relation == "==":
        pieces = [(tidy(w / total), sympy.Eq(x, expression(outcome))) for outcome, w in table.ordered.items()]
        return sympy.Piecewise(*pieces, (0, True))
    before = sympy.Lt if relation == "<=" else sympy.Le
    pieces = [(tidy(table.count("<", outcome)[0] / total), before(x, expression(outcome))) for outcome in table.ordered]
    return sympy.Piecewise(*pieces, (1, True))


def sum_formula(law: Law, relation: Relation, x: Any, *, piecewise: bool = False, counts: bool = False) -> Exact:
    """The chance, or the number of ways, that a sum stands in this relation to x."""
    law = as_sum(law)
    if has_symbolic_outcomes(law):
        return table_formula(law.table(), relation, x)
    low, step, powers, there, back = assumed_layout(law, x)
    runs = [power for power in powers if isinstance(power, RunPower)]
    others = [power for power in powers if isinstance(power, TermsPower)]
    if not powers:
        return sympy.Piecewise((1, _RELATIONS[relation](back(low), expression(x))), (0, True))
    if not runs and all(power.count.is_Integer for power in others):
        table = affine(law, 1, -law.offset).table() if law.symbolic else law.table()
        return table_formula(table, relation, x - law.offset if law.symbolic else x)
    position = (there(x) - low) / expression(step)
    k = {"==": position, "<=": sympy.floor(position), "<": sympy.ceiling(position) - 1}[relation]
    totals = [run.size**run.count for run in runs] + [tidy(add_all(w for _, w in p.pairs)) ** p.count for p in others]
    total = 1 if counts else sympy.Mul(*totals)
    # One die needs no sum; nor do a few dice against a total that is tied to their faces, as in d(m) > d(m).
    dice = sympy.Add(*(power.count for power in powers)) if all(run.step == 1 for run in runs) else sympy.oo
    tied = k.free_symbols and k.free_symbols <= set().union(*(run.size.free_symbols for run in runs))
    if piecewise or dice == 1 or (tied and dice.is_Integer and dice <= _FEW_DICE):
        chance = coefficients.piecewise(runs, others, k, relation != "==", lambda weight: expression(weight) / total)
    else:
        chance = _gathered(coefficients.coefficient(runs, others, k, relation != "==")) / total
    if not k.is_integer:
        chance = sympy.Piecewise((chance, sympy.Eq(sympy.Mod(k, 1), 0)), (0, True))
    return back(chance if chance.has(sympy.Sum, sympy.Piecewise) else sympy.powsimp(chance))


def _gathered(weight: Any) -> Any:
    """Terms that share their powers with symbolic exponents, as those powers times one tidy factor."""
    if not weight.is_Add or weight.has(sympy.Sum):
        return weight
    groups: dict[Any, Any] = {}
    for term in weight.args:
        power = sympy.S.One
        for factor in sympy.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if exponent.free_symbols:
                power *= base ** exponent.as_coeff_Add()[1]
        groups[power] = groups.get(power, 0) + sympy.powsimp(term / power)
    return sympy.Add(*(power * tidy(rest) for power, rest in groups.items()))
