import itertools
import subprocess
import sys
from fractions import Fraction

import pytest

from symdice import Die, d, limits
from symdice.errors import SymdiceError, TooLarge
from symdice.games.pig import Hog, Pig
from symdice.play import best_play

PIGS = {
    "one die": Pig(goal=13),
    "two dice": Pig(dice=2, goal=14),
    "no wipe": Pig(dice=2, goal=9, wipe=False),
    "coin": Pig(d(2), goal=9, score=lambda face: 1),
    "every bust wipes": Pig(d(3), goal=8, wipe=True),
    "squares past the goal": Pig(goal=11, score=lambda face: face**2),
    "loaded": Pig(Die({1: 3, 2: 1, 5: 2}), goal=12),
    "sevens": Pig(2 @ d(6), goal=8, bust=7),
    "goal 1": Pig(goal=1),
}
HOGS = {
    "plain": Hog(goal=14),
    "two at most": Hog(most=2, goal=12),
    "coin": Hog(d(2), goal=7, score=lambda face: 1),
    "squares": Hog(d(4), goal=13, bust=[1, 3], score=lambda face: face**2),
    "goal 1": Hog(goal=1),
}


def assert_within_bound(game, positions):
    exact = game.duel()
    for tolerance in (1e-2, 1e-12):
        rounded = game.duel(tolerance=tolerance)
        assert 0 < rounded.error_bound <= tolerance
        assert abs(Fraction(rounded.value) - exact.value) <= rounded.error_bound
        for position in positions:
            truth, values = exact.move_values(position), rounded.move_values(position)
            assert all(abs(Fraction(values[move]) - truth[move]) <= rounded.error_bound for move in truth)
            assert set(exact.best_moves(position)) <= set(rounded.best_moves(position))


@pytest.mark.parametrize("game", PIGS.values(), ids=PIGS)
def test_pig_in_floats_is_within_its_bound(game):
    assert_within_bound(game, list(itertools.product(range(game.goal), range(game.goal), (0, 3))))


@pytest.mark.parametrize("game", HOGS.values(), ids=HOGS)
def test_hog_in_floats_is_within_its_bound(game):
    assert_within_bound(game, list(itertools.product(range(game.goal), repeat=2)))


def test_pig_advice_matches_the_rules_written_out():
    goal, rolls = 11, Die(itertools.product((1, 2, 3), repeat=2))

    def moves(state):
        player, mine, theirs, total = state

        def after(roll):
            if 1 in roll:
                return 1 - player, theirs, 0 if roll == (1, 1) else mine, 0
            return player, mine, theirs, total + sum(roll)

        if mine + total >= goal:
            return {}
        return {"roll": rolls.map(after)} | ({"hold": (1 - player, theirs, mine + total, 0)} if total else {})

    plan = best_play((0, 0, 0, 0), moves, lambda state: 1 - state[0], turn=lambda state: state[0])
    duel = Pig(d(3), 2, goal=goal).duel()
    for position in itertools.product((0, 4, 5, 6), (0, 4, 9), (0, 4)):
        assert duel.move_values(position) == plan.move_values((0, *position))
    assert duel.move_values((6, 0, 5)) == {"hold": 1}


def test_hog_matches_the_rules_written_out_with_dice_to_spare():
    throws = {
        dice: Die(0 if 1 in roll else sum(roll) for roll in itertools.product((1, 2, 3), repeat=dice))
        for dice in range(1, 7)
    }

    def moves(state):
        player, mine, theirs = state
        return {n: throw.map(lambda s: (1 - player, theirs, mine + s)) for n, throw in throws.items() if theirs < 7}

    plan = best_play((0, 0, 0), moves, lambda state: state[0], turn=lambda state: state[0])
    game = Hog(d(3), goal=7)
    assert game.duel().value == plan.value
    assert all(game.turn(dice) == throw for dice, throw in throws.items())


@pytest.mark.parametrize("game", PIGS.values(), ids=PIGS)
def test_the_best_turn_beats_every_other_way_to_stop(game):
    def moves(state):
        total, over = state
        if over or total > 3 * game.break_even():
            return {}
        roll = game.throw.map(lambda gain: (0, True) if isinstance(gain, str) else (total + gain, False))
        return {"hold": (total, True), "roll": roll}

    assert best_play((0, False), moves, lambda state: state[0]).value == game.turn().mean()


@pytest.mark.parametrize("game", HOGS.values(), ids=HOGS)
def test_best_counts_by_trying_each(game):
    means = {dice: game.turn(dice).mean() for dice in range(1, (game.most or 12) + 1)}
    assert game.best_counts() == tuple(dice for dice, mean in means.items() if mean == max(means.values()))


@pytest.mark.parametrize("game", [*PIGS.values(), Pig(goal=45), Pig(dice=2, goal=45)], ids=repr)
def test_solitaire_agrees_with_the_turns_of_its_own_plan(game):
    plan = game.solitaire()
    assert game.turns(plan.move).mean() == plan.value <= game.best_thresholds().value <= game.turns(5).mean()
    assert plan.under(lambda state: "hold" if state[1] >= 5 else "roll").value == game.turns(5).mean()
    assert game.solitaire(tolerance=1e-9).value == pytest.approx(plan.value, abs=1e-9)


def test_hog_alone():
    assert Hog(goal=3).solitaire().value == Fraction(36, 25)  # two dice are safe 25 times in 36
    assert Hog(goal=30).solitaire(tolerance=1e-9).value == pytest.approx(Hog(goal=30).solitaire().value, abs=1e-9)


def test_reaching_24_with_two_dice():
    game = Pig(dice=2, goal=24, wipe=False)
    plan = game.solitaire()
    assert plan.value == 1 / (1 - game.throws_to(24).pmf("bust")) == game.turns(24).mean()
    assert {plan.move((0, total)) for total in range(4, 24)} == {"roll"}


def test_two_dice_to_100():
    assert Pig(dice=2).duel(tolerance=1e-10).value == pytest.approx(0.519558893861, abs=2e-10)


def test_progress_changes_nothing():
    game = Pig(goal=6)
    assert game.duel(tolerance=1e-6, progress=True).value == game.duel(tolerance=1e-6).value


@pytest.mark.parametrize("request_", [Pig().duel, Hog().duel, Pig(goal=5000).solitaire, Hog(goal=5000).solitaire])
def test_too_large_for_fractions_names_the_way_out(request_):
    with pytest.raises(TooLarge, match="tolerance="):
        request_()


@pytest.mark.parametrize("size", [10**7, 10**400])
@pytest.mark.parametrize(
    "request_",
    [
        lambda size: Pig(dice=size),
        lambda size: Pig().turn(size),
        lambda size: Pig().throws_to(size),
        lambda size: Pig(goal=size).turns(20),
        lambda size: Pig(goal=size).best_thresholds(),
        lambda size: Pig(goal=size).solitaire(tolerance=0.1),
        lambda size: Pig(goal=size).duel(),
        lambda size: Pig(goal=size).duel(tolerance=0.1),
        lambda size: Hog().turn(size),
        lambda size: Hog(goal=size).moves(0),
        lambda size: Hog(goal=size).solitaire(tolerance=0.1),
        lambda size: Hog(goal=size).duel(),
        lambda size: Hog(goal=size).duel(tolerance=0.1),
    ],
)
def test_absurd_sizes(request_, size):
    with pytest.raises(TooLarge):
        request_(size)


def test_a_game_that_hardly_ever_ends_is_stopped():
    with limits(seconds=0.3), pytest.raises(TooLarge):
        Pig(d(2), goal=40, wipe=True, score=lambda face: 1).duel(tolerance=1e-9)


@pytest.mark.parametrize(
    ("request_", "error", "words"),
    [
        (lambda: Pig(100), TypeError, "goal="),
        (lambda: Pig(goal=0), SymdiceError, "goal"),
        (lambda: Pig(dice=0), SymdiceError, "dice"),
        (lambda: Pig(bust=7), SymdiceError, "bust"),
        (lambda: Hog(bust=range(7)), SymdiceError, "bust"),
        (lambda: Pig(score=2), TypeError, "score"),
        (lambda: Pig(score=lambda face: face - 2), SymdiceError, "score of the face 2"),
        (lambda: Pig(wipe="yes"), TypeError, "wipe"),
        (lambda: Hog(most=0), SymdiceError, "most"),
        (lambda: Pig().turns(lambda state: True), SymdiceError, "roll"),
        (lambda: Pig(goal=5).duel(tolerance=0), SymdiceError, "tolerance"),
        (lambda: Pig(goal=5).duel(tolerance="small"), TypeError, "tolerance"),
        (lambda: Pig(goal=5).duel(tolerance=1e-17), SymdiceError, "finer than floating point"),
        (lambda: Pig(goal=5).duel().move((5, 0, 0)), SymdiceError, "over"),
        (lambda: Pig(goal=5).duel().move((0, -1, 0)), SymdiceError, "position"),
        (lambda: Hog(goal=5).duel().move((0, 0, 0)), TypeError, "position"),
    ],
)
def test_bad_input(request_, error, words):
    with pytest.raises(error, match=words):
        request_()


def test_fractions_load_neither_numpy_nor_sympy():
    program = (
        "import sys; from symdice.games.pig import Hog, Pig; Pig(goal=5).duel(); Hog(goal=5).solitaire();"
        "assert not {'numpy', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
