"""Yahtzee against known odds, and the floating-point solver against exact best play of small games."""

import functools
import itertools
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import pytest

from symdice.die import Die
from symdice.errors import SymdiceError, TooLarge
from symdice.games.yahtzee import BOXES, Rules, Solitaire, best_chance, best_mean
from symdice.play import best_play

UPPER = BOXES[:6]


@pytest.mark.parametrize(
    ("box", "at_once", "in_three_rolls"),
    [
        ("yahtzee", "1/1296", "347897/7558272"),
        ("four of a kind", "13/648", "2197897/7558272"),
        ("three of a kind", "23/108", "234053/314928"),
        ("full house", "25/648", "5485535/15116544"),
        ("small straight", "25/162", "753572225/1224440064"),
        ("large straight", "5/162", "319695199/1224440064"),
    ],
)
def test_the_odds_of_one_turn(box, at_once, in_three_rolls):
    assert best_chance(box, rerolls=0) == Fraction(at_once)
    assert best_chance(box) == Fraction(in_three_rolls)


@pytest.mark.parametrize("rerolls", [0, 1, 7])
def test_each_die_chases_a_six_on_its_own(rerolls):
    six = 1 - Fraction(5, 6) ** (rerolls + 1)
    assert best_mean("sixes", rerolls=rerolls, dice=3) == 18 * six
    assert best_chance(lambda roll: roll[0] == 6, rerolls=rerolls, dice=3) == six**3


def written(rules, box, roll, joker):
    counts, shown = sorted(Counter(roll).values()), "".join(map(str, sorted(set(roll))))
    return {
        **{name: face * roll.count(face) for face, name in enumerate(UPPER, 1)},
        "three of a kind": sum(roll) * (counts[-1] >= 3),
        "four of a kind": sum(roll) * (counts[-1] >= 4),
        "full house": rules.full_house * (joker or counts == [2, 3]),
        "small straight": rules.small_straight * (joker or any(run in shown for run in ("1234", "2345", "3456"))),
        "large straight": rules.large_straight * (joker or shown in ("12345", "23456")),
        "yahtzee": rules.yahtzee * (len(counts) == 1),
        "chance": sum(roll),
    }[box]


def exact_game(rules):
    """A state is (card, dice, rerolls left), and the card holds every score written, then the yahtzee bonuses."""
    boxes = rules.boxes

    @functools.cache
    def rolls(kept):
        new = itertools.product(range(1, rules.faces + 1), repeat=rules.dice - len(kept))
        return Counter(tuple(sorted(kept + faces)) for faces in new)

    def moves(state):
        card, dice, left = state
        allowed = [box for box, points in zip(boxes, card) if points is None]
        if not allowed:
            return {}
        if len(dice) < rules.dice:
            return {"roll": Die({(card, roll, left): ways for roll, ways in rolls(dice).items()})}
        again = len(set(dice)) == 1 and "yahtzee" in boxes and "yahtzee" not in allowed
        extra = rules.yahtzee_bonus if again and card[boxes.index("yahtzee")] else 0
        joker = again and rules.joker != "none" and UPPER[dice[0] - 1] not in allowed
        if again and rules.joker == "forced":
            allowed = ([box for box in allowed if box not in UPPER] or allowed) if joker else [UPPER[dice[0] - 1]]
        options = {}
        for box in allowed:
            after = [written(rules, box, dice, joker) if name == box else old for name, old in zip(boxes, card)]
            options[box] = (*after, card[-1] + extra), (), rules.rerolls
        for size in range(rules.dice if left else 0):
            options.update({kept: (card, kept, left - 1) for kept in itertools.combinations(dice, size)})
        return options

    start = (*[None] * len(boxes), 0), (), rules.rerolls
    return best_play(start, moves, lambda state: banked(rules, state[0])), moves, start


def upper_total(rules, card):
    return sum(points or 0 for box, points in zip(rules.boxes, card) if box in UPPER)


def banked(rules, card):
    return sum(filter(None, card)) + rules.bonus * (upper_total(rules, card) >= rules.threshold)


JOKERS = {"boxes": ["ones", "twos", "large straight", "yahtzee"], "dice": 2, "faces": 3, "threshold": 4, "rerolls": 1}
SMALL_GAMES = [
    *({**JOKERS, "joker": joker} for joker in ("free", "forced", "none")),
    {"boxes": ["twos", "full house", "yahtzee"], "faces": 3, "threshold": 6, "bonus": 11, "yahtzee_bonus": 7},
    {"boxes": ["small straight", "four of a kind"], "faces": 4, "rerolls": 1, "small_straight": 17},
    {"boxes": ["ones", "twos", "threes", "chance"], "dice": 2, "faces": 3, "threshold": 7, "rerolls": 0},
    {"boxes": ["three of a kind", "yahtzee"], "dice": 3, "faces": 3, "rerolls": 4},
]


@pytest.mark.parametrize("keywords", SMALL_GAMES)
def test_values_and_advice_are_within_the_error_bound(keywords):
    game = Solitaire(**keywords)
    rules = game.rules
    plan, moves, start = exact_game(rules)
    assert abs(Fraction(game.mean()) - plan.value) <= game.error < 1e-10
    seen, stack = {start}, [start]
    while stack:
        for after in moves(stack.pop()).values():
            fresh = set(after.counts() if isinstance(after, Die) else [after]) - seen
            seen |= fresh
            stack += fresh
    choices = sorted((state for state in seen if len(state[1]) == rules.dice), key=repr)
    for state in choices[:: 1 + len(choices) // 400]:
        card, dice, left = state
        filled = dict(zip(rules.boxes, card))
        still_open = [box for box, points in filled.items() if points is None]
        advice = game.advice(
            dice, left, still_open, upper=upper_total(rules, card), scored_yahtzee=bool(filled.get("yahtzee"))
        )
        truth = plan.move_values(state)
        assert advice.values.keys() == truth.keys()
        for move, value in advice.values.items():
            assert abs(Fraction(value) + banked(rules, card) - truth[move]) <= advice.error
        assert advice.best in plan.best_moves(state)


@pytest.mark.parametrize("keywords", [SMALL_GAMES[1], SMALL_GAMES[3], SMALL_GAMES[6]])
def test_box_means_and_variance_are_those_of_the_final_cards(keywords):
    game = Solitaire(**keywords)
    rules = game.rules
    cards = exact_game(rules)[0].final().marginal(0)
    truth = {box: cards.marginal(place).mean() for place, box in enumerate(rules.boxes)}
    truth["upper bonus"] = cards.map(lambda card: banked(rules, card) - sum(card)).mean()
    truth["yahtzee bonus"] = cards.marginal(-1).mean()
    assert game.box_means() == pytest.approx({box: float(mean) for box, mean in truth.items()}, abs=1e-9)
    assert game.var() == pytest.approx(float(cards.map(lambda card: banked(rules, card)).var()))


def test_every_score():
    rules = Rules()
    for roll in itertools.combinations_with_replacement(range(1, 7), 5):
        assert [rules.score(box, roll) for box in BOXES] == [written(rules, box, roll, False) for box in BOXES]


def test_one_box_of_the_real_game():
    assert Solitaire(boxes="large_straight").mean() == pytest.approx(40 * 319695199 / 1224440064, abs=1e-12)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda game: best_chance("pair"), SymdiceError, "no box is named"),
        (lambda game: best_chance(5), TypeError, "its name"),
        (lambda game: best_mean("chance", [1, 2, 3]), SymdiceError, "5 faces"),
        (lambda game: best_mean("chance", rerolls=-1), SymdiceError, "rerolls"),
        (lambda game: best_mean("chance", rerolls=10**9), TooLarge, "this turn"),
        (lambda game: best_mean("chance", dice=10**400), TooLarge, "this turn"),
        (lambda game: Solitaire(dice=40), TooLarge, "fewer"),
        (lambda game: Solitaire(rerolls=10**400), TooLarge, "fewer"),
        (lambda game: Solitaire(boxes=[]), SymdiceError, "at least one box"),
        (lambda game: Solitaire(boxes=["ones", "aces"]), SymdiceError, "2 times"),
        (lambda game: Solitaire(joker=True), SymdiceError, "joker"),
        (lambda game: Solitaire(bonus=10**30), SymdiceError, "bonus"),
        (lambda game: game.value(["chance"]), SymdiceError, "no box 'chance'"),
        (lambda game: game.value(["yahtzee"], upper=3), SymdiceError, "cannot total 3"),
        (lambda game: game.value(scored_yahtzee=True), SymdiceError, "filled yahtzee box"),
        (lambda game: game.advice([1, 2, 3, 4, 7], 0), SymdiceError, "from 1 to 6"),
        (lambda game: game.advice([1, 2, 3, 4, 5], 3), SymdiceError, "2 rerolls"),
        (lambda game: game.advice([1, 2, 3, 4, 5], 0, []), SymdiceError, "over"),
    ],
)
def test_bad_input(call, error, message):
    game = Solitaire(boxes=["twos", "yahtzee"], progress=True)
    with pytest.raises(error, match=message):
        call(game)


def test_only_the_solver_loads_numpy():
    code = (
        "import sys; from symdice.games import backgammon, yahtzee; yahtzee.best_chance('yahtzee', dice=2);"
        "assert not {'numpy', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
