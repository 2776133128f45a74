"""The notation against rolling the dice by hand, and against any text at all."""

import itertools
import re
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symdice import Die, P, Pool, SymdiceError, TooLarge, d, limits, oracle, parse
from symdice.notation import read
from tests.laws.test_substitution import DEEP
from tests.strategies import chances

n, m = sympy.symbols("n m")


@pytest.mark.parametrize(
    ("texts", "die"),
    [
        (
            [
                "2d6+3",
                " 2D6 + 3 ",
                "2 d 6+3",
                "2W6+3",
                "/roll 2d6+3",
                "/r 2d6[fire]+3",
                "!r 2d6+3 # hit",
                "2d6\u00a0−\t-3\n",
            ],
            2 @ d(6) + 3,
        ),
        (
            ["4d6kh3", "4d6k3", "4d6d1", "4d6dl1", "4d6pl1", "4d6-L", "4d6 − l", "4d6 kh 3", "[highest 3 of 4d6]"],
            Pool(d(6), 4).highest(3),
        ),
        (
            ["2d20kh", "d20 adv", "{d20,d20}kh1", "(d20,d20)kh1", "max(d20,d20)", "[highest of d20 and d20]"],
            Pool(d(20), 2).highest(),
        ),
        (["d20+5 dis", "/r 1d20+5 disad", "d20 with disadvantage + 5", "roll 2d20kl+5"], Pool(d(20), 2).lowest() + 5),
        (["2d20kh>=15", "1d20 adv >= 15"], Pool(d(20), 2).highest() >= 15),
        (["3d6×10", "3d6x10", "3d6 x 10", "10*3d6"], 10 * (3 @ d(6))),
        (["d%", "d100"], d(100)),
        (["4dF", "4df", "4dF.2", "4d{-1..1}", "4d{-1,0,1}"], 4 @ (d(3) - 2)),
        (["2d6!", "2d6!!", "2d6x", "2d6e6", "2d6!6", "2d6!>=6", "2d6e>5", "2d[explode d6]"], 2 @ d(6).explode()),
        (["2d6!p", "2d6!!p"], 2 @ d(6).explode(penetrate=True)),
        (["d6rr1", "d6rr", "d6rr<2", "d{2..6}"], d(6).reroll(1)),
        (["d6ro1", "d6ro<=1", "d6ro=1"], d(6).reroll(1, times=1)),
        (["10d6>=5", "10d6cs>=5", "10d6 cs >= 5", "10d(d6>=5)"], 10 @ (d(6) >= 5)),
        (["3d6>=10", "3d6 >= 10", "3d6>9", "3d6 ≥ 10", "(3d6)>=10", "3d6+3>=13", "3d6>= 10"], 3 @ d(6) >= 10),
        (["1d8+2d6>=10"], d(8) + 2 @ d(6) >= 10),
        (["5d6-L2", "5d6-2L", "5d6 - l2", "5d6dl2", "5d6sd2"], Pool(d(6), 5).highest(3)),
        (["5d10s>=8", "5d10sd>=8", "5d10>=8s"], 5 @ (d(10) >= 8)),
        (["1d20+0", "1d20kh1", "1d20ro0", "1d20max30", "d20 # 2", "d20 #2nd try", "d20 #2 of them", "d20s"], d(20)),
        (["4d6 kh3", "4d6 k3", "4d6 d1", "/r 4d6 kh3 for strength"], Pool(d(6), 4).highest(3)),
        (["2d6 !", "/r 2d6! damage", "2d6 ! # damage", "2d6 e>5"], 2 @ d(6).explode()),
        (
            ["5d10>=8f1", "5d10cs>=8df=1", "/r 5d10 >=8 f1", "5d10 >= 8f1"],
            5 @ d(10).map(lambda face: (face >= 8) - (face == 1)),
        ),
        (["4d6min2max5", "4d6mi2ma5"], 4 @ d(6).clip(2, 5)),
        (["(1d4)d6", "[[1d4]]d6"], d(4) @ d(6)),
        (["floor(d6/2)", "d6//2", "ceil((d6-1)/2)", "round(d6/2-0.5)"], d(6) // 2),
        (["4d6!kh3", "4d6xkh3", "4d6x6kh3", "4d6e6kh3"], Pool(d(6), 4).explode().highest(3)),
        (["4d6kh5", "4d6"], 4 @ d(6)),
        (["0d6", "1-2^2+3", "-2^2+4", "2^3^2-512"], Die([0])),
        (["4 <= 2d6 <= 8", "3 < 2d6 < 9"], (2 @ d(6)).between(4, 8)),
        (["(n)d(m)", "(N)D(M)"], n @ d(m)),
    ],
)
def test_spellings(texts, die):
    assert [text for text in texts if parse(text) != die] == []


def offers(text, dialect=None):
    """The words of each reading of an ambiguous text, and the die that all its suggested spellings give."""
    with pytest.raises(SymdiceError, match="more than one way") as caught:
        parse(text, dialect)
    found = []
    for line in str(caught.value).splitlines()[3:]:
        pattern = (
            r"  - for (.*), (?=write|give|use)(?:write (.*?))?(?: with dialect=(\w+))?(?:(?: or )?give dialect=(\w+))?"
        )
        words, spelling, its_dialect, other = re.fullmatch(pattern + "(?:use a Pool in Python)?", line).groups()
        dice = [parse(spelling, its_dialect or dialect)] if spelling else []
        dice += [parse(text, other)] if other else []
        assert all(die == dice[0] for die in dice)
        found += [(words, die) for die in dice[:1]]
    return found


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("1d20cs>19", {"twenty-sided die$": d(20), "more than 19": d(20).eq(20)}),
        ("1d20cs20", {"twenty-sided die$": d(20), "show 20": d(20).eq(20)}),
        ("{d4,d6+1}>3", {"3 or more": (d(4) >= 3) + (d(6) >= 2), "more than 3": (d(4) > 3) + (d(6) > 2)}),
        ("{3d20+5}>21", {"single dice": 3 @ (d(20) >= 16), "the group": 3 @ d(20) > 16}),
        ("{5d6!!}>8", {"single dice": 5 @ (d(6).explode() >= 8), "the group": 5 @ d(6).explode() > 8}),
        ("2d4kh1!", {"^each": Pool(d(4), 2).explode().highest(), "^keeping": parse("2d4kh1e4")}),
        ("3d6kh2kh1", {"3?, keeping": Pool(d(6), 3).highest(), "same dice": Pool(d(6), 3).highest(2)}),
        ("2d6cs>=5x6", {"new dice": parse("2d6cs>=5x6", "foundry"), "on 6, counting": parse("2d6x6cs>=5")}),
        ("d66", {"66-sided": d(66), "10 times": 10 * d(6) + d(6)}),
        ("2d(1d2)", {"faces": d(2).map(lambda m: 2 @ d(m)), "showing": 2 @ d(2)}),
        ("d6x2", {"adding": d(6).explode(2), "times": 2 * d(6)}),
        ("/roll 1d20 ! initiative", {"remark": d(20), "explosion": d(20).explode()}),
        ("3d20km1", {"middle": Pool(d(20), 3).keep(1), "highest": Pool(d(20), 3).highest()}),
        ("1+3d4km", {"middle": 1 + Pool(d(4), 3).keep(1), "highest": 1 + Pool(d(4), 3).highest()}),
        ("2d10 e9", {"on 9$": 2 @ d(10).explode(9), "9 or more": 2 @ d(10).explode([9, 10], times=1)}),
        ("d6 r2", {"ever": d(6).reroll(2), "2 once": d(6).reroll(2, times=1), "less": d(6).reroll([1, 2], times=1)}),
        ("4d6 k3 d1", {"^keeping": Pool(d(6), 4).highest(2), "^dropping": Pool(d(6), 4).highest(3)}),
        ("3d6#5", {"remark": 3 @ d(6), "each die": 3 @ (d(6) >= 5), "total": 3 @ d(6) >= 5}),
        ("d20+1 # <15", {"remark": d(20) + 1, "total": d(20) < 14}),
        ("d20 #+2", {"remark": d(20), "add": d(20) + 2}),
        ("2dFrr", {"rerolling 1": 2 @ Die([-1, 0]), "lowest": 2 @ Die([0, 1])}),
        ("round(-2.5)", {r"rounded\)": Die([-2]), "away": Die([-3])}),
    ],
)
def test_each_suggested_spelling_gives_what_the_error_says(text, readings):
    found = offers(text)
    assert len(found) == len(readings)
    for pattern, die in readings.items():
        assert [each for words, each in found if re.search(pattern, words)] == [die]


DOUBTFUL = [
    "r1",
    "r<2",
    "!>3",
    "!",
    "x2",
    "kh2",
    "kl1",
    "ro<2",
    "rr1",
    ">2",
    ">=3",
    "cs>2",
    "cs3",
    "!=3",
    "min2",
    "%3",
    "-9",
]


@settings(max_examples=150 if DEEP else 60)
@given(st.lists(st.sampled_from(DOUBTFUL), min_size=1, max_size=3))
def test_without_a_dialect_a_text_has_some_tools_reading_or_offers_distinct_ones(modifiers):
    text = "3d4" + "".join(modifiers)
    try:
        parse(text)
    except SymdiceError as error:
        if "more than one way" in str(error):
            dice = [die for _, die in offers(text)]
            assert dice and all(a != b for a, b in itertools.combinations(dice, 2))


@pytest.mark.parametrize(
    ("text", "cause", "spelling", "die"),
    [
        ("7k3", "roll and keep", "7d10!!kh3", Pool(d(10).explode(), 7).highest(3)),
        ("3d6f1", "counted too", "5d10>=8f1", 5 @ Die({1: 3, 0: 6, -1: 1})),
        ("10d6cs>=5cf=1", "second count", "5d10cs>=8df=1", 5 @ Die({1: 3, 0: 6, -1: 1})),
        ("1d20cs20cf1", "dialect=roll20", "5d10cs>=8df=1", 5 @ Die({1: 3, 0: 6, -1: 1})),
        ("2d6[+3]", "label", "2d6+3", 2 @ d(6) + 3),
        ("6d6df", "which faces", "6d6df<3", 6 @ Die([-1, -1, 3, 4, 5, 6])),
        ("d6+2kh1", "straight after", "4d6kh3+2", Pool(d(6), 4).highest(3) + 2),
        ("2d8 adv", "single d20", "2d8kh1", Pool(d(8), 2).highest()),
        ("1d6red", "a label", "1d6[red]", d(6)),
        ("/r d20+5 ! dodge", "remark", "/r d20+5 # dodge", d(20) + 5),
        ("3d6max15", "each die", "min(3d6,15)", (3 @ d(6)).clip(high=15)),
        ("3d6mi8", "each die", "max(3d6,8)", (3 @ d(6)).clip(low=8)),
        ("2d6ro7", "each die", "d[2d6]ro7", (2 @ d(6)).reroll(7, times=1)),
        ("3d6ms5ms6", "second margin", "3d6ms10", 3 @ d(6) - 10),
        ("3d6ms", "target", "3d6ms10", 3 @ d(6) - 10),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_advice_that_works(text, cause, spelling, die):
    with pytest.raises(SymdiceError, match=cause) as caught:
        parse(text)
    assert spelling in str(caught.value) and parse(spelling).mean() == die.mean()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "repeats a roll") for text in ("6#4d6d1", "3#d6", "6 # 4d6", "d4#d6")),
        *(
            (text, "these words")
            for text in ("4d6 drop lowest", "/r 3d6 aces", "2d6 doubled", "/r 3d6 ie", "/r 3d20 km", "d6 for 3 turns")
        ),
        *((text, "this word") for text in ("4d6keep3", "4d6drop1")),
        ("3d6s5", "cannot read"),
        ("5d6-2L2", "cannot read"),
        ("d20+5ms15*2", "straight after"),
        ("1d20+@{str}", "attribute"),
        ("1d20+@abilities.str.mod", "attribute"),
        ("?{How many}d6", "question"),
        ("2t[loot]", "table"),
        ("1+[count 6 in 3d6]", "AnyDice"),
        ("(2d6+1)kh1", "one value"),
    ],
)
def test_no_part_of_a_text_is_dropped(text, cause):
    with pytest.raises(SymdiceError, match=cause):
        parse(text)


def test_what_is_plainly_a_label_or_a_remark():
    texts = [
        "/roll 2d6 for damage",
        "2d6 to hit",
        "/r 2d6 rounds",
        "/r 2d6 Two-Weapon Fighting",
        "2d6#fire",
        "2d6 # 1d4 more on a crit",
        "2d6[+1 sword]",
        "[hit] 2d6",
    ]
    assert [text for text in texts if parse(text) != 2 @ d(6)] == []
    assert parse("[middle 1 of 3d20]") == Pool(d(20), 3).keep(1) and parse("(2d20)kh1") == parse("d20 adv")


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("d6r1", {"roll20": 4, "foundry": Fraction(47, 12)}),
        ("d6r", {"roll20": 4, "foundry": Fraction(47, 12)}),
        ("d6!>5", {"roll20": Fraction(21, 4)}),
        ("d6ro<2", {"roll20": Fraction(25, 6), "avrae": Fraction(47, 12)}),
        ("3d6>=5", {"roll20": 1, "avrae": Fraction(53, 54)}),
        ("10d6>4", {"roll20": 5, "avrae": 1}),
        ("d20>10", {"roll20": Fraction(11, 20), "avrae": Fraction(1, 2)}),
        ("10d6cs>4", {"roll20": 35, "foundry": Fraction(10, 3)}),
        ("d6!=5", {"roll20": Fraction(21, 5), "avrae": Fraction(5, 6)}),
        ("d6x2", {"foundry": Fraction(21, 5), "avrae": 7}),
        ("d66", {"roll20": Fraction(67, 2)}),
        ("d6!r1", {"roll20": 5}),
        ("d6rr1rr2", {"avrae": Fraction(9, 2), "foundry": Fraction(109, 25)}),
        ("{2d2+1d4}kh1", {"roll20": Fraction(43, 16), "foundry": Fraction(11, 2)}),
        ("-7%3", {"roll20": -1, "avrae": 2}),
        ("round(-2.5)", {"roll20": -2}),
    ],
)
def test_what_tools_read_differently_is_never_guessed(text, means):
    assert {dialect: parse(text, dialect).mean() for dialect in means} == means
    varying = {
        mean for dialect, mean in means.items() if parse(text, dialect).var() or "d" not in text.replace("round", "")
    }
    assert varying <= {die.mean() for _, die in offers(text)}


def test_dialects():
    assert (parse("4d6k3", "avrae").mean(), parse("d%", "avrae").support()) == (2, (0, 90))
    assert (parse("1/2+1/2", "avrae"), parse("-7/2", "avrae"), parse("-7//2", "avrae")) == (
        Die([1]),
        Die([-3]),
        Die([-4]),
    )
    assert parse("3d6>10", "roll20") == Die([0]) and P(parse("3d6>10")) == Fraction(1, 2)
    assert parse("{3d6+1}>4", "roll20") == 3 @ (d(6) >= 3) and parse("d6r1r2", "roll20") == d(4) + 2
    assert parse("3d6kh1kl1", "avrae") == Pool(d(6), 3).map(lambda roll: roll[0] + roll[2] * (roll[0] != roll[2]))


def test_order_and_explosions():
    assert parse("4d6!kh3").mean() == Fraction(299383, 23328) and round(float(parse("4d6!!kh3").mean()), 3) == 15.043
    assert parse("4d6kh3e6").support()[1] == float("inf") and parse("d6xrr1").mean() == Fraction(24, 5)


def by_hand(faces, count, modifiers):
    """The chance of each result, taking the modifiers left to right over whole sorted rolls."""
    die = list(range(1, faces + 1))

    def each(roll, change):
        return oracle.enumerate_rolls(map(change, roll), lambda parts: tuple(sorted(sum(parts, ()))))

    rules = {
        "kh": lambda roll, k: {roll[::-1][:k][::-1]: 1},
        "kl": lambda roll, k: {roll[:k]: 1},
        "dl": lambda roll, k: {roll[k:] or roll: 1},  # Foundry drops none where it would drop all
        "dh": lambda roll, k: {roll[::-1][k:][::-1] or roll: 1},
        "mi": lambda roll, k: {tuple(max(face, k) for face in roll): 1},
        "r<=": lambda roll, k: each(roll, lambda face: [(new,) for new in die] if face <= k else [(face,)]),
        "rr": lambda roll, k: each(roll, lambda face: [(new,) for new in die if new != k] if face == k else [(face,)]),
        "xo>=": lambda roll, k: each(roll, lambda face: [(face, new) for new in die] if face >= k else [(face,)]),
        "cs>=": lambda roll, k: {(sum(face >= k for face in roll),): 1},
    }
    rolls = chances(oracle.enumerate_rolls([die] * count, lambda roll: tuple(sorted(roll))))
    for name, k in modifiers:
        before, rolls = rolls, Counter()
        for roll, chance in before.items():
            rolls.update({new: chance * share for new, share in chances(rules[name](roll, k)).items()})
    return oracle.enumerate_rolls([rolls], lambda roll: sum(roll[0]))


@st.composite
def terms(draw):
    faces, count = draw(st.integers(3, 4)), draw(st.integers(0, 3))
    names = st.sampled_from(["kh", "kl", "dl", "dh", "mi", "r<=", "rr"])
    modifiers = draw(st.lists(st.tuples(names, st.integers(1, 3)), max_size=3))
    modifiers += draw(st.sampled_from([[], [], [("xo>=", 3)], [("xo>=", 2), ("kh", 2)], [("xo>=", 3), ("dl", 1)]]))
    modifiers += draw(st.sampled_from([[], [("cs>=", 3)]])) if modifiers[-1:] != [("dl", 1)] else []
    return f"{count}d{faces}" + "".join(f"{name}{k}" for name, k in modifiers), by_hand(faces, count, modifiers)


def joined(parts):
    (left, a), sign, (right, b) = parts
    rule = {"+": sum, "-": lambda r: r[0] - r[1], "*": lambda r: r[0] * r[1], ">=": lambda r: r[0] >= r[1]}[sign]
    return f"({left} {sign} {right})", oracle.enumerate_rolls([a, b], rule)


leaves = terms() | st.integers(0, 9).map(lambda k: (str(k), {k: 1}))
expressions = st.recursive(
    leaves, lambda inner: st.tuples(inner, st.sampled_from(["+", "-", "*", ">="]), inner).map(joined), max_leaves=3
)


@settings(max_examples=300 if DEEP else 150)
@given(expressions)
def test_generated_expressions(case):
    assert parse(case[0], "foundry").probabilities() == case[1]


WORDS = """d6 d20 2d6 2 3 0 66 10 .5 d dF d% kh kl k dl ! !! !p x xo e r ro rr ra p cs cf f df min max mi -L adv ms m #
>= > < = != + - * / // % ^ ( ) { } [ ] [[ ]] , .. (n) s floor( round( abs("""
PIECES = [*WORDS.split(), " "]


@settings(max_examples=1500 if DEEP else 600)
@given(
    st.text(max_size=12) | st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.sampled_from([None, "roll20", "foundry", "avrae"]),
)
def test_any_text_is_a_die_or_a_clear_error(text, dialect):
    for prefix in ("", "3d6"):
        try:
            with limits(seconds=0.5):
                assert isinstance(parse(prefix + text, dialect), Die) and read(prefix + text, dialect).words
        except SymdiceError as error:
            assert str(error)


@pytest.mark.parametrize(
    ("text", "at", "advice"),
    [
        ("2d6 1d8", 4, "join the parts"),
        ("3d6+", 4, "ends too soon"),
        ("(3d6", 4, "brackets"),
        ("ndm", 0, r"\(n\)d\(m\)"),
        ("2d6+3d0", 4, "at least 1"),
        ("3d6 d8", 4, r"write \+"),
        ("2d6!>=10", 0, "put a space"),
        ("2d6+a", 4, "letter"),
        ("d6/(d2-1)", 2, "zero"),
    ],
)
def test_errors_point_at_the_place(text, at, advice):
    with pytest.raises(SymdiceError, match=advice) as caught:
        parse(text)
    assert str(caught.value).splitlines()[1:3] == [f"  {text}", "  " + " " * at + "^"]


@pytest.mark.parametrize(
    "text",
    ["(" * 5000 + "1" + ")" * 5000, "(" * 21 + "1" + ")" * 21, "9^9^9^9", "d6" + "kh1" * 99, "2^" * 3000 + "1"],
)
def test_refusals(text):
    with pytest.raises(TooLarge):
        parse(text)


def test_the_deepest_nesting_allowed():
    assert parse("floor(" * 20 + "d6" + "+1)" * 20) == parse("1d[" * 20 + "d6" + "+1]" * 20) == d(6) + 20
    assert parse("+".join(["d6"] * 3000)).mean() == 10_500


def test_a_letter_in_brackets_is_a_number():
    assert parse("2d6 + (n)") == 2 @ d(6) + n and parse("floor((n)/2) + d6").mean() == sympy.floor(n / 2) + Fraction(
        7, 2
    )


def test_a_range_of_totals_may_be_empty():
    chance = P(parse("4 <= 2d6 <= (n)"))
    assert [chance.subs(n, top).doit() for top in (1, 4)] == [0, Fraction(1, 12)]
    assert P(parse("9 <= (n)d6 <= 4")) == 0


def test_readings_that_would_be_silently_wrong():
    assert parse("{d6!,d8!}kh1>=4", "roll20").mean() == Fraction(13, 16) and P(parse("2d6!=7")) == Fraction(5, 6)
    assert parse("1d20cs20cf1", "roll20") == d(20)
    for text, dialect in (("10d6cs>=5cf=1", None), ("(n)d6/2", "avrae"), ("3d6x!xxx!3", "roll20")):
        with pytest.raises(SymdiceError):
            parse(text, dialect)


def test_a_cap_that_depends_on_the_order_of_the_dice_is_refused():
    with pytest.raises(SymdiceError, match="single face"):
        parse("2d2r2r1>=1", "foundry")
