"""Features composed at random, against brute force.

A tree is Python text and a model: a dict from outcomes to Fractions, at the values drawn for its letters.
An unbounded die is followed for some rounds, and the rest of its chance goes to one `Span`. A chance that the span
cannot affect must be equal; any other must lie between the two exact bounds. Outcomes of chance 0 stay in a model, so
that an operation which fits it also fits the die with symbolic weights.

To add a feature, add a line to `LEAVES` or `OPERATIONS`.
"""

import inspect
import itertools
import math
import operator
from collections import Counter
from fractions import Fraction
from string import Formatter
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

import symdice
from symdice import Die
from tests.laws.test_substitution import DEEP, REFUSED, SYMBOLS, agree, attempt, by_symbol, put_in

FAR = 10**30  # stands for infinity at the end of a span
ROUNDS = 8  # of an explosion or a wait
TRIES = 4  # to find an operation that fits
MOST_ROLLS, MOST_OUTCOMES, LARGEST = 3000, 80, 300


class Span(NamedTuple):
    """An outcome of which only these bounds are known."""

    low: Fraction
    high: Fraction


class Unfit(Exception):
    """The operation does not apply to these dice, or is too much for brute force."""


def need(condition):
    if not condition:
        raise Unfit


def ends(outcome):
    return outcome if isinstance(outcome, Span) else (outcome,)


def hull(outcomes):
    bounds = [end for outcome in outcomes for end in ends(outcome)]
    return Span(min(bounds), max(bounds)) if min(bounds) < max(bounds) else bounds[0]


def is_listed(model):
    return not any(isinstance(outcome, Span) for outcome in model)


def listed(model):
    need(is_listed(model))
    return model


def least(model):
    return ends(hull(model))[0]


def gather(pairs):
    """A model from (outcome, weight) pairs. Its spans become one."""
    weights = Counter()
    for outcome, weight in pairs:
        weights[outcome] += weight
    if spans := [outcome for outcome in weights if isinstance(outcome, Span)]:
        weights[hull(spans)] = sum([weights.pop(span) for span in spans])
    total = sum(weights.values())
    need(total)
    return {outcome: Fraction(weight, total) for outcome, weight in weights.items()}


def sure(outcome):
    return {outcome: Fraction(1)}


def fair(faces):
    return gather((face, 1) for face in faces)


def rolls(models):
    need(math.prod(map(len, models)) <= MOST_ROLLS)
    for roll in itertools.product(*(model.items() for model in models)):
        yield [outcome for outcome, _ in roll], math.prod(chance for _, chance in roll)


def monotone(function, *models):
    """A function that only rises or only falls in each roll, and so is extreme at the ends of spans."""
    return gather(
        (hull(itertools.starmap(function, itertools.product(*map(ends, roll)))), chance)
        for roll, chance in rolls(models)
    )


def each(function, *models, otherwise=None):
    """Any function of the rolls. It takes spans only if `otherwise` bounds the result."""
    need(otherwise or all(map(is_listed, models)))
    return gather((function(*roll) if is_listed(roll) else otherwise, chance) for roll, chance in rolls(models))


def then(model, following):
    """Roll, and go on with the model that `following` gives for the outcome."""
    return gather((result, chance * share) for x, chance in model.items() for result, share in following(x).items())


def add(a, b):
    return monotone(operator.add, a, b)


def repeat(count, a):
    total = sure(0)
    for _ in range(count):
        total = add(total, a)
    return total


def repeat_randomly(a, b):
    counts = [count for count in a if not isinstance(count, Span)]
    need(all(count % 1 == 0 and 0 <= count <= 2 * ROUNDS for count in counts) and least(a) >= 0)
    # Endlessly many steps that go both up and down have irrational chances.
    need(is_listed(a) or (least(b) >= 0 and counts))

    def total(count):
        return monotone(operator.mul, sure(count), sure(hull(b))) if isinstance(count, Span) else repeat(int(count), b)

    return then(a, total)


def product(a, b):
    need(is_listed(a) or is_listed(b))  # that of two unbounded dice has only moments
    return monotone(operator.mul, a, b)


def absolute(a):
    def size(x):
        if isinstance(x, Span) and x.low < 0 < x.high:
            return sure(Span(0, max(-x.low, x.high)))
        return monotone(abs, sure(x))

    return then(a, size)


def equal(a, b):
    def alike(x, y):
        apart = ends(x)[-1] < ends(y)[0] or ends(y)[-1] < ends(x)[0]
        return x == y if apart or is_listed([x, y]) else Span(0, 1)

    return gather((alike(*roll), chance) for roll, chance in rolls([a, b]))


def conditioned(a, test):
    return gather((x, chance) for x, chance in listed(a).items() if test(x))


def reroll(a, test, times):
    result = listed(a)
    for _ in range(times):
        result = then(a, lambda x, again=result: again if test(x) else sure(x))
    return result


def explode(a, lowest, times=None, score=lambda face: face, penalty=0):
    """Faces from `lowest` up explode."""
    result = each(score, a)
    if times is None:
        stopping = each(score, conditioned(a, lambda x: x < lowest))
        result, times = sure(Span(least(stopping), FAR)), ROUNDS
    for _ in range(times):
        result = then(a, lambda x, rest=result: add(sure(score(x) - penalty), rest) if x >= lowest else sure(score(x)))
    return result


def duration(start, step, is_over):
    """The number of steps of a chain."""
    running, lengths = sure(start), []
    for steps in range(ROUNDS + 1):
        lengths += [(steps, chance) for state, chance in running.items() if is_over(state)]
        going, running = running, Counter()
        for state in itertools.filterfalse(is_over, going):
            for following, share in step(state).items():
                running[following] += going[state] * share
    return gather([*lengths, *((Span(ROUNDS + 1, FAR), chance) for chance in running.values())])


def wait_for_run(a, k, length):
    need(any(chance for x, chance in listed(a).items() if x >= k))
    return duration(0, lambda run: each(lambda x: run + 1 if x >= k else 0, a), lambda run: run == length)


def collect(a):
    need(len(listed(a)) <= 3 and all(a.values()))
    return duration(frozenset(a), lambda missing: each(lambda x: missing - {x}, a), operator.not_)


def climb(a, goal, steps):
    """Where a running total is after some steps, if it stops at the goal."""
    heights = sure(0)
    for _ in range(steps):
        heights = then(heights, lambda height: sure(height) if height >= goal else add(sure(height), listed(a)))
    return heights


def climb_to_the_end(a, goal):
    need(least(a) >= 0)
    moving = conditioned(a, bool)  # a step of 0 changes nothing
    need(least(moving) >= Fraction(1, 2))
    return climb(moving, goal, 2 * goal)


def time_to_climb(a, goal):
    climb_to_the_end(a, goal)
    return duration(0, lambda height: add(sure(height), a), lambda height: height >= goal)


def second_components(f, a, b):
    need(len(a) * len(b) <= 16)
    return repeat(f, each(lambda x, y: y, a, b))


def kept(models, places):
    bounds = [end for model in models for end in ends(hull(model))] or [0]
    need(min(bounds) > -math.isqrt(FAR) or max(bounds) < math.isqrt(FAR))  # all have a least or all a greatest outcome
    return monotone(lambda *roll: sum(sorted(roll)[places]), *models)


def pooled(function, a, count):
    return each(lambda *roll: function(sorted(roll)), *[a] * count)


def exploding_pool(a, lowest):
    """The two highest of two dice, where one more is added if either explodes."""

    def best(x, y, extra):
        return sum(sorted([x, y, extra] if max(x, y) >= lowest else [x, y])[-2:])

    return each(best, a, a, a)


def longest_straight(roll):
    need(all(x % 1 == 0 for x in roll))
    return max(length for x in roll for length in range(1, len(roll) + 1) if all(x + i in roll for i in range(length)))


def survivors(x, y, other):
    return sum((Counter([x, y]) - Counter([other])).elements())


def wins(x, y, u, v):
    return (max(x, y) > max(u, v)) + (min(x, y) > min(u, v))


# A field in braces is drawn afresh: a and b are smaller trees, and the others are below.
# A model's function takes the fields of its text, and any of the letters p, q, n and m that are in it.
FIELDS = {
    "k": st.integers(-2, 5),
    "t": st.integers(0, 3),
    "u": st.integers(1, 4),
    "f": st.integers(2, 4),
    "c": st.sampled_from([2, -1, 3, -2, Fraction(1, 2), Fraction(-3, 2)]),
    "faces": st.lists(st.integers(-3, 6), min_size=1, max_size=4),
}
CHANCES = st.sampled_from([Fraction(1, 3), 0, 1, Fraction(1, 2), Fraction(3, 5)])
LETTERS = {"p": CHANCES, "q": CHANCES, "n": st.integers(1, 3), "m": st.integers(1, 4)}

LEAVES = {
    "numeric": {
        "d({u})": lambda u: fair(range(1, u + 1)),
        "d(6)": lambda: fair(range(1, 7)),
        "Die({faces})": fair,
        "Die([0, 0.5, 2])": lambda: fair([0, Fraction(1, 2), 2]),
        "Deck([1, 2, 2, 5]).deal(2, 1).ask(lambda x, y: x.sum() - y.sum())": lambda: fair(
            x + y - z for x, y, z in itertools.permutations([1, 2, 2, 5], 3)
        ),
        "Deck([1, 2, 2, 5]).deal({t}).sum()": lambda t: fair(map(sum, itertools.combinations([1, 2, 2, 5], t))),
    },
    "unbounded": {
        "d({f}).explode()": lambda f: explode(fair(range(1, f + 1)), f),
        "wait(d({f}), [{f}])": lambda f: wait_for_run(fair(range(1, f + 1)), f, 1),
        "collect(d(2))": lambda: collect(fair([1, 2])),
    },
    "weights": {
        "Die({{0: 1 - p, 1: p}})": lambda p: gather([(0, 1 - p), (1, p)]),
        "Die({{1: q, 2: 1 - q}})": lambda q: gather([(1, q), (2, 1 - q)]),
        "Die({{-1: p, 1: 1, 2: q}})": lambda p, q: gather([(-1, p), (1, 1), (2, q)]),
        "Die({{d(2): p, 3: 1 - p}})": lambda p: gather([(1, p), (2, p), (3, 2 - 2 * p)]),
    },
    "unbounded weights": {
        "wait(Die({{0: 1 - p, 1: p}}), [1])": lambda p: wait_for_run(gather([(0, 1 - p), (1, p)]), 1, 1),
        "Die({{1: 1, 2: q}}).explode([2])": lambda q: explode(gather([(1, 1), (2, q)]), 2),
    },
    "shapes": {
        "d(m)": lambda m: fair(range(1, m + 1)),
        "n @ d({f})": lambda n, f: repeat(n, fair(range(1, f + 1))),
        "(n - 1) @ d(m)": lambda n, m: repeat(n - 1, fair(range(1, m + 1))),
        "n @ Die({{0: 1 - p, 1: p}})": lambda n, p: repeat(n, gather([(0, 1 - p), (1, p)])),
        "Die([1, 2, m])": lambda m: fair([1, 2, m]),
        "Pool(d({f}), n).highest()": lambda n, f: pooled(max, fair(range(1, f + 1)), n),
    },
}
# With these, a die of any shape keeps its moments.
ARITHMETIC = {
    "{a} + {b}": add,
    "{a} - {b}": lambda a, b: monotone(operator.sub, a, b),
    "{k} - {a}": lambda k, a: monotone(operator.sub, sure(k), a),
    "{a} + {c}": lambda a, c: add(a, sure(c)),
    "{a} * {c}": lambda a, c: product(a, sure(c)),
    "{a} / {u}": lambda a, u: product(a, sure(Fraction(1, u))),
    "{t} @ {a}": lambda t, a: repeat(t, a),
    "d(2) @ {a}": lambda a: repeat_randomly(fair([1, 2]), a),
    "Die([{a}, {b}, {k}])": lambda a, b, k: then(fair(range(3)), [a, b, sure(k)].__getitem__),
    "d(3).map(lambda r: {a} if r > 1 else {b})": lambda a, b: then(fair([0, 1, 1]), [b, a].__getitem__),
}
OPERATIONS = ARITHMETIC | {
    "{a} @ {b}": repeat_randomly,
    "{a} * {b}": product,
    "{a} ** 2": lambda a: each(lambda x: x * x, a),
    "{a} // {u}": lambda a, u: monotone(operator.floordiv, a, sure(u)),
    "{a} % {f}": lambda a, f: each(lambda x: x % f, a, otherwise=Span(0, f)),
    "abs({a})": absolute,
    "{a}.clip(low={k})": lambda a, k: monotone(max, a, sure(k)),
    "{a}.clip(high={k})": lambda a, k: monotone(min, a, sure(k)),
    "{a}.clip(0, {u})": lambda a, u: monotone(lambda x: min(max(x, 0), u), a),
    # Events.
    "{a} >= {k}": lambda a, k: monotone(operator.ge, a, sure(k)),
    "{a} < {b}": lambda a, b: monotone(operator.lt, a, b),
    "{a}.eq({b})": equal,
    "{a}.between({k}, {k} + {t})": lambda a, k, t: each(lambda x: k <= x <= k + t, a, otherwise=Span(0, 1)),
    # One roll used twice.
    "{a}.map(lambda r: r * (r - {k}))": lambda a, k: each(lambda x: x * (x - k), a),
    "{a}.map(lambda r: r + {b} if r >= {k} else r)": lambda a, b, k: then(
        listed(a), lambda x: add(sure(x), b) if x >= k else sure(x)
    ),
    "{a}.given(lambda r: r >= {k})": lambda a, k: conditioned(a, lambda x: x >= k),
    "joint({a}, {b}).map(max)": lambda a, b: each(max, a, b),
    "({f} @ joint({a}, {b})).marginal(1)": second_components,
    # Rolling again.
    "{a}.reroll([{k}])": lambda a, k: conditioned(a, lambda x: x != k),
    "{a}.reroll(lambda r: r <= {k}, times={t})": lambda a, k, t: reroll(a, lambda x: x <= k, t),
    "{a}.explode(lambda r: r >= {u}, times={t})": lambda a, u, t: explode(a, u, t),
    "{a}.explode(lambda r: r >= {u}, times={t}, penetrate=True)": lambda a, u, t: explode(a, u, t, penalty=1),
    # Pools.
    "Pool({a}, {t}).highest()": lambda a, t: kept([a] * t, slice(-1, None)),
    "Pool({a}, 3).lowest(2)": lambda a: kept([listed(a)] * 3, slice(2)),
    "Pool({a}, 3).keep(1)": lambda a: kept([a] * 3, slice(1, 2)),
    "Pool([{a}, {b}]).lowest()": lambda a, b: kept([a, b], slice(1)),
    "(Pool({a}, 2) + Pool({b}, 1)).drop(lowest=1)": lambda a, b: kept([listed(a), a, listed(b)], slice(1, None)),
    "Pool({a}, {t}).count([{k}])": lambda a, t, k: repeat(t, equal(a, sure(k))),
    "Pool({a}, 3).largest_set()": lambda a: pooled(lambda roll: max(map(roll.count, roll)), a, 3),
    "Pool({a}, {t}).distinct()": lambda a, t: pooled(lambda roll: len(set(roll)), listed(a), t),
    "Pool({a}, 3).longest_straight()": lambda a: pooled(longest_straight, a, 3),
    "Pool({a}, {f}).map(lambda roll: roll[-1] - roll[0])": lambda a, f: pooled(lambda roll: roll[-1] - roll[0], a, f),
    "Pool({a}, {f}).fold(lambda total, face, count: total + face * (count // 2), 0)": lambda a, f: pooled(
        lambda roll: sum(x * (roll.count(x) // 2) for x in set(roll)), a, f
    ),
    "Pool({a}, 2).cancel(Pool({b}, 1)).sum()": lambda a, b: each(survivors, a, a, b),
    "Pool({a}, 2).versus(Pool({b}, 2)).marginal(0)": lambda a, b: each(wins, a, a, b, b),
    "Pool({a}, 2).explode(lambda r: r >= {u}, most=1).highest(2)": lambda a, u: exploding_pool(a, u),
    "Pool({a}, {f}).best(2).largest_set()": lambda a, f: pooled(lambda roll: 1 + (roll[-1] == roll[-2]), a, f),
    "Pool({a}, 3).worst(2).sum()": lambda a: kept([listed(a)] * 3, slice(2)),
    "Pool({a}, 2).best(1).count(lambda r: r >= {k})": lambda a, k: monotone(lambda *roll: max(roll) >= k, a, a),
    "Pool({a}, 2).reroll(lambda r: r <= {k}, most=1).sum()": lambda a, k: each(
        lambda x, y, new: max(x, y) + (new if min(x, y) <= k else min(x, y)), a, a, a
    ),
    "Pool({a}, 2).common(Pool({b}, 1)).size()": lambda a, b: each(lambda x, y, other: other in (x, y), a, a, b),
    "Pool({a}, {f}).ask(lambda roll: roll.count(roll.highest()) - roll.lowest())": lambda a, f: pooled(
        lambda roll: roll.count(roll[-1]) - roll[0], a, f
    ),
    "Pool({a}, 2).ask(lambda x, y: x.sum() * (x.lowest() < y.sum()), Pool({b}, 1))": lambda a, b: each(
        lambda x, y, other: (x + y) * (min(x, y) < other), a, a, b
    ),
    "Pool({a}, 2).fold(lambda faces, face, count: faces + (face,) * (count > 0), (), finish=sum)": lambda a: pooled(
        lambda roll: sum(set(roll)), a, 2
    ),
    # Functions that only compare.
    "{a}.bands({{{k}: 1, {k} + {u}: 3}}, below=0)": lambda a, k, u: monotone(lambda x: (x >= k) + 2 * (x >= k + u), a),
    "{a}.map(lambda r: min(max(r, {k}), 6))": lambda a, k: monotone(lambda x: min(max(x, k), 6), a),
    "{a}.given(low={k})": lambda a, k: conditioned(a, lambda x: x >= k),
    # Chains.
    "climb({a}, {u}).after(d(2))": lambda a, u: then(fair([1, 2]), lambda t: climb(listed(a), u, int(t))),
    "climb({a}, {u}).after({t})": lambda a, u, t: climb(listed(a), u, t),
    "climb({a}, {u}).final()": lambda a, u: climb_to_the_end(a, u),
}
# These make a finite die unbounded.
ENDLESS = {
    "{a}.explode(lambda r: r >= {u})": lambda a, u: explode(a, u),
    "{a}.explode(lambda r: r >= {u}, penetrate=True)": lambda a, u: explode(a, u, penalty=1),
    "{a}.explode(lambda r: r >= {u}, score=lambda r: r > 0)": lambda a, u: explode(a, u, score=lambda x: x > 0),
    "Pool({a}, 2).explode(lambda r: r >= {u}).sum()": lambda a, u: repeat(2, explode(a, u)),
    "wait({a}, [lambda r: r >= {k}] * 2)": lambda a, k: wait_for_run(a, k, 2),
    "wait({a}, [lambda r: r >= {k}], times={f})": lambda a, k, f: repeat(f, wait_for_run(a, k, 1)),
    "collect({a})": collect,
    "{a}.explode(lambda r: r >= {u}, score=lambda r: (r > 0, r >= {u})).clip(high=3).marginal(0)": lambda a, u: (
        monotone(min, explode(a, u, score=lambda x: x > 0), sure(3))
    ),
    "climb({a}, {u}).duration()": lambda a, u: time_to_climb(a, u),
    "climb({a}, {u}).total(lambda here, there: d(2))": lambda a, u: repeat_randomly(time_to_climb(a, u), fair([1, 2])),
}
# Of unbounded dice these have chances but perhaps no generating function, so nothing is built on them.
SEVERAL_KEPT = {
    "Pool({a}, 3).lowest(2)": lambda a: kept([a] * 3, slice(2)),
    "Pool({a}, 3).highest(2)": lambda a: kept([a] * 3, slice(1, None)),
    "(Pool({a}, 2) + Pool({b}, 1)).drop(lowest=1)": lambda a, b: kept([a, a, b], slice(1, None)),
}
NAMES = {name: getattr(symdice, name) for name in ("Deck", "Die", "Pool", "collect", "d", "joint", "wait")} | {
    "Fraction": Fraction,
    "climb": lambda step, goal: symdice.Chain(0, lambda height: None if height >= goal else height + step),
}


class Tree(NamedTuple):
    text: str
    model: dict

    def __repr__(self):
        return self.text

    def build(self, letters):
        return eval(self.text, NAMES | letters)


def is_small(model):
    outcomes = [x for x in model if not isinstance(x, Span)]
    return len(model) <= MOST_OUTCOMES and all(abs(x) <= LARGEST and x.denominator <= 12 for x in outcomes)


def grown(text, function, fields, values):
    """The tree for one line of a table, or None if it does not fit."""
    arguments = {name: field.model if isinstance(field, Tree) else field for name, field in fields.items()}
    arguments |= {name: values[name] for name in inspect.signature(function).parameters if name in LETTERS}
    try:
        model = function(**arguments)
        need(is_small(model))
    except Unfit:
        return None
    return Tree(text.format_map({name: spelled(field) for name, field in fields.items()}), model)


@st.composite
def trees(draw, leaves, operations, values, depth, last=None):
    table = last or (operations if depth else leaves)
    operand = draw(trees(leaves, operations, values, depth - 1)) if depth else Tree("d(2)", fair([1, 2]))
    strategies = FIELDS | {"a": st.just(operand)}
    if depth:
        strategies["b"] = trees(leaves, operations, values, draw(st.integers(0, depth - 1)))
    for _ in range(TRIES):
        text = draw(st.sampled_from(list(table)))
        names = sorted({name for _, name, _, _ in Formatter().parse(text) if name})
        tree = grown(text, table[text], {name: draw(strategies[name]) for name in names}, values)
        # A certain outcome is worth a test, but would otherwise be half of all trees.
        if tree and (len(tree.model) > 1 or draw(st.sampled_from([False, False, False, True]))):
            return tree
    return operand


def spelled(field):
    return f"({field!r})" if isinstance(field, Tree) else repr(field)


@st.composite
def cases(draw, kinds, operations, deepest, last=None):
    """A tree whose root is from `last` if that is given, values for its letters, and a total to ask about."""
    values = draw(st.fixed_dictionaries(LETTERS))
    leaves = {text: model for kind in kinds for text, model in LEAVES[kind].items()}
    tree = draw(trees(leaves, operations, values, draw(st.sampled_from([*range(1, deepest + 1), deepest])), last))
    outcomes = sorted((x for x in tree.model if not isinstance(x, Span)), key=abs) or [0]
    return tree, values, draw(st.sampled_from(outcomes)) + draw(st.sampled_from([0, 0, 1, -1, Fraction(1, 2)]))


def assert_chance(found, event):
    """Equal to the chance of the event, or within its bounds if it depends on a span."""
    certain = event.get(True, 0)
    possible = 1 - event.get(False, 0)
    assert certain <= found <= possible


def moments(model):
    mean = sum(chance * x for x, chance in model.items())
    return mean, sum(chance * (x - mean) ** 2 for x, chance in model.items())


def check_numbers(die, model, total):
    # Single answers come first, since they may be found without a table.
    for x in (total, *sorted((x for x in model if not isinstance(x, Span)), key=abs)[:6]):
        assert_chance(die.pmf(x), equal(model, sure(x)))
        assert_chance(die.cdf(x), monotone(operator.le, model, sure(x)))
        assert die.sf(x) == 1 - die.cdf(x)
    if is_listed(model):
        chances = {x: chance for x, chance in sorted(model.items()) if chance}
        running = zip(chances, itertools.accumulate(chances.values()))
        assert (die.mean(), die.var()) == moments(model)
        assert die.support() == (min(chances), max(chances))
        assert die.median() == next(x for x, chance in running if 2 * chance >= 1)
        assert die.probabilities() == chances
        assert die == Die(chances)
        assert hash(die) == hash(Die(chances))


def check_formulas(die, known, model, values, total, required):
    """Formulas against a die that `check_numbers` has passed. Only the questions not `required` may be refused."""
    questions = {
        "mean": lambda die, x: die.mean(),
        "var": lambda die, x: die.var(),
        "chances": lambda die, x: (die.pmf(total), die.cdf(total)),
    }
    if is_listed(model):
        questions["chances at a letter"] = lambda die, x: (die.pmf(x), die.cdf(x))
    for name, ask in questions.items():
        expected = attempt(ask, known, total)
        if expected is REFUSED:  # such as the variance of some dice kept from unbounded ones
            continue
        formula = ask(die, SYMBOLS["x"]) if name in required else attempt(ask, die, SYMBOLS["x"])
        if formula is not REFUSED:
            assert agree(put_in(formula, by_symbol(values | {"x": total})), put_in(expected, {})), (name, formula)


def check_symbols(tree, values, total, required=("mean", "var", "chances")):
    die = tree.build(SYMBOLS)
    known = die.subs(by_symbol(values))
    check_numbers(known, tree.model, total)
    check_formulas(die, known, tree.model, values, total, required)


def examples(share):
    """This multiple of the profile's number."""
    return settings(max_examples=round(settings().max_examples * share))


@examples(5 if DEEP else 2.5)
@given(cases(["numeric"], OPERATIONS, 4))
def test_finite_dice(case):
    tree, _, total = case
    check_numbers(tree.build({}), tree.model, total)


@examples(3 if DEEP else 1.5)
@given(cases(["numeric", "unbounded"], OPERATIONS | ENDLESS, 3))
def test_unbounded_dice(case):
    tree, _, total = case
    check_numbers(tree.build({}), tree.model, total)


@examples(2 if DEEP else 1)
@given(cases(["unbounded"], OPERATIONS, 3))
def test_operations_on_unbounded_dice(case):
    tree, _, total = case
    check_numbers(tree.build({}), tree.model, total)


@examples(0.5)
@given(cases(["unbounded"], OPERATIONS, 2, last=SEVERAL_KEPT))
def test_several_dice_kept_from_unbounded_ones(case):
    tree, _, total = case
    check_numbers(tree.build({}), tree.model, total)


@examples(1 if DEEP else 0.5)
@given(cases(["numeric"], OPERATIONS, 3))
def test_finite_dice_at_a_symbolic_total(case):
    check_symbols(*case, required=["chances at a letter"])


@examples(2 if DEEP else 1)
@given(cases(["weights", "numeric"], OPERATIONS, 3))
def test_symbolic_weights(case):
    check_symbols(*case)


@examples(1 if DEEP else 0.5)
@given(cases(["unbounded weights", "weights"], OPERATIONS | ENDLESS, 2))
def test_unbounded_dice_with_symbolic_weights(case):
    check_symbols(*case)


@examples(1 if DEEP else 0.4)
@given(cases(["shapes", "weights"], ARITHMETIC, 3))
def test_arithmetic_on_symbolic_shapes(case):
    check_symbols(*case, required=["mean", "var"])


@examples(2)
@given(cases(["shapes"], OPERATIONS | ENDLESS, 3))
def test_symbolic_shapes_are_right_or_refused(case):
    tree, values, total = case
    try:
        die = attempt(tree.build, SYMBOLS)
    except TypeError:  # a test such as `r >= 2` cannot decide on a symbolic face
        die = REFUSED
    known = REFUSED if die is REFUSED else attempt(die.subs, by_symbol(values))
    if known is REFUSED:
        check_numbers(tree.build(values), tree.model, total)
    else:
        check_numbers(known, tree.model, total)
        check_formulas(die, known, tree.model, values, total, required=())
