"""Questions that people have really asked, each written as a user would write it."""

from fractions import Fraction

from symdice import P, d, ways


def test_nine_d4_against_six_d6():
    assert P(9 @ d(4) > 6 @ d(6)) == Fraction(48679795, 84934656)


def test_platonic_dice():
    assert (d(4) @ d(6) @ d(8) @ d(12) @ d(20)).var() == Fraction(2464129395, 1024)


def test_thirty_d30():
    assert ways(30, 30, 500) == 1319186227454333254490768998141738589030871


def test_sic_bo():
    assert (3 @ d(6).eq(1)).map({0: -1}).mean() == Fraction(-17, 216)


def test_one_roll_used_twice():
    damage = (d(20) + 8).map(lambda roll: (d(8) + 4 if roll >= 12 else 0) + (2 @ d(8) if roll >= 15 else 0))
    assert damage.mean() == Fraction(541, 40)


def test_seven():
    assert P((2 @ d(6)).eq(7)) == Fraction(1, 6)
