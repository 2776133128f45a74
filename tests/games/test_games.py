"""House rules and symbols; the standard games are checked claim by claim in tests/textbook."""

from fractions import Fraction

import pytest
import sympy

from symdice import Die, P, SymdiceError, d, games, joint, oracle, verify
from symdice.games import Bet, Craps

LOADED = Die([1, 2, 3, 4, 4, 5, 6, 6])


@pytest.mark.parametrize(
    "craps", [Craps(joint(LOADED, d(6))), Craps.of_four((0, 3)), Craps.sparc(wins=(9, 14), void=(4,))]
)
def test_the_bets_agree_with_the_chain(craps):
    ending = craps.game().final()
    assert craps.pass_line().chance == ending.pmf("natural") + ending.pmf("point made")
    assert craps.hand().mean() == craps.game().duration().mean() / ending.pmf("seven out")
    assert craps.pass_line(odds=3).gain == craps.pass_line().gain
    assert craps.dont_pass(odds={5: 2}).gain == -craps.pass_line().gain - sum(map(craps.total.pmf, craps.barred))
    assert P(craps.all_before_seven([5])) == craps.place(5).chance
    assert P(craps.all_before_seven([5], sevens=2)) == 1 - (1 - craps.place(5).chance) ** 2


def test_a_controlled_shooter():
    s = sympy.Symbol("s")
    assert verify((7 - 43 * s) / (6 + 30 * s), Craps.controlled(s).place(6).gain).status == "proved"
    usual = {4: 2, 5: 1.5, 6: 1.2, 8: 1.2, 9: 1.5, 10: 2}
    assert Craps().pass_line(5, usual).edge == Craps().pass_line(5).edge
    assert Craps.controlled(0.125).pass_line(5, usual).gain > Craps.controlled(0.125).pass_line().gain


def test_a_rebate_by_listing():
    bet = Bet(Die({-1: 5, 0: 1, 2: 2}))
    gains = [bet.with_rebate(n, 0.5).mean() for n in range(60)]
    assert bet.rebate(0.5) == (max(n for n in range(60) if gains[n] > 0), gains.index(max(gains)), max(gains))
    listed = oracle.enumerate_rolls([bet.net.counts()] * 3, lambda roll: max(sum(roll), Fraction(sum(roll), 2)))
    assert bet.with_rebate(3, 0.5).counts() == listed


def test_the_race_by_following_it():
    def step(state):
        mine, theirs, mover = state
        return None if theirs >= 9 else [(theirs, mine + face, 1 - mover) for face in (1, 2, 3)]

    final = oracle.run_chain((0, 2, 0), step, 20)
    assert games.Race(9, d(3)).chance(0, 2) == sum(chance for state, chance in final.items() if state[2] == 1)


def test_the_maximization_game_as_a_die():
    assert games.maximization(2).result() == joint(d(6), d(6)).map(
        lambda roll: sum(roll) if min(roll) > 3 else max(roll) + d(6)
    )


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Craps(2 @ d(6)).hard_way(6),
        lambda: Craps().place(11),
        lambda: Craps(wins=[11]),
        lambda: Craps(wins=[2, 7]),
        lambda: Bet(d(6)).rebate(0.5),
        lambda: games.Race(10, d(6) - 3),
    ],
)
def test_mistakes(mistake):
    with pytest.raises(SymdiceError):
        mistake()
