"""The constructs that each tool's documents show, mostly with smaller dice, and rolls that were once misread."""

from fractions import Fraction as F

import pytest

from symdice import SymdiceError, parse

from . import avrae, foundry, roll20
from .rolls import assert_agrees


def cases(table):
    return [text.strip() for line in table.strip().splitlines() for text in line.split(";")]


ROLL20 = cases("""
    /roll d12+4; /r 2d4+3 + d6; /gmroll 1d8+1; /roll 2d4+1[Acid Damage] + 1d6+2[Cold Damage]; 1d4+2d3[crit]+1
    /roll 4+9; [[4+9]]; [[2d4]]; [[1d3]]d4; [[ 2d6>[[2+3]] ]]; 1d12 + 2 &{tracker}
    2d4!; 1d6!>5; 2d4!2; 2d4!!; 2d4!!3; {2d4!!}>6; 2d4!p; 1d6!p>5
    4d4k2; 4d4d1; 4d4kl2; 4d4dh1; 4d4kh3; 4d4dl2
    3d4>2; 3d6<2; {3d4+2}<4; 1d12+5>11; 3d4>3f1; 3d6<2f>5
    1d12cs>9; 1d12cf<2; 1d12cs12cs6; 1d12!>11cs>11
    2d6r; 1d8r<2; 1d7r2r4r6; 2d4ro<2; 3d4s; 3d4sa; 3d4sd
    3dF; 3dF+2; (1+2)dF; (1+2)d4; 2d(1+3); (5/2)d4; (7/3)d4; 0d6; 3d1
    floor(9/2) + 2d4; ceil(1d8/3); round(1d8/4); round((1d6-6)/2); abs(1d6-4); 1d8%3; (1d8-5)%3; 1d4**2; 2**1d4
    1+2*1d3**2; 12/1d3*2
    {2d4+2d3}kh1; {2d4+2d3}k3; {2d4,2d3}kh1; {1d4+1d3+2, 2d2+1}; {1d4+1d2, 1d6+1, 2d2+2}d1
    {2d8+3}>9; {2d4!}>3; {1d4+1d2, 1d6+1, 2d2+2}>5; {2d8+3}>9f<5; {2d4!}>3f1; {1d4+1d2, 1d6+1, 2d2+2}>5f<3
    [[ {1d8, {3}}kh1 ]]; [[ {[[1d8]], 3}kh1 ]]
""")
FOUNDRY = cases("""
    /roll 1d8r1; /r 1d12r<5; 1d12rr<3; 2d4x4; 1d12x<4kh; 2d4xo4; 2d4x3=4; 2d6x2>=5; 2d4xo<3x4cs>=3
    3d4r; 3d4r=1; 3d4r1=1; 2d4x; 2d4xo
    3d6k; 4d4k3; 2d12kh + 1; 3d6kl; 4d4kl3; 2d12kl + 3; 3d6d; 4d4d2; 3d6dh; 3d4dl; 2d4kh3; 2d4kl3; 2d4dl3; 2d4dh3
    3d6min2; 3d6max4; 2d4min; 2d4max
    3d6cs6; 3d6cs=2; 3d6cs>3; 3d6cs>=3; 3d6cs<3; 1d100cs<=35; 3d6even; 3d5odd
    3d6cs>=4df=1; 2d6cs>=5x=6; 2d8cs>=6x>=7; 1d10cs>=8x>=8
    3d6cf6; 3d6cf>3; 3d6cf>=3; 1d100cf<=35; 3d4cs4df1; 3d6cs>3df1; 1d8cs=8df=1; 3d4cs>2df; 3d4cf<3df
    3d6sf<3; 3d6ms10; 2d6ms>8; 2d6ms<8
    4dc; /roll 5dc # Five coins.; 4dcc1; 4dcc0; /r 3df # Fate
    1d(1d6); (2d2)d3; (1d2*2)d(1d3); 3d6cs<=(1+2); 2d6cs>(1d4)
    {2d3, 2d4, 1d6}kh; {1d12, 5}kh; {1d12,5}kh + 2; {3d2kh2, 3d2kh2} # Scores; {3d2, 2d3, 1d6}cs>4; {1d6x, 1d4x}kh
    {1d3,1d4,1d5}kh2; {1d8,4}kl; {1d3,1d4,1d5}dl2; {1d8,4}dh
    floor(1d10/4); ceil(1d10/4); round(1d10/4); abs(3d4 - 8)
""")
AVRAE = cases("""
    1d12+3; 7; 0.5; 2.75; d8; 3d4; d%; (); (4,); (2, 1+4, 1d8); (3d4)kh1; (3d4,)kh1
    4d4kh3; 3d4kl1; 3d4k2; 3d4k>2; 3d4k<3; 3d4p1; 3d4ph1; 3d4pl2; 1d6rr<3; 2d8ro<3; 2d4ra4; 2d4e4; 3d6mi3; 3d6ma4
    3d4e4kh2; (1d3 + 2, 4, 2d4kl1)kh1; +1d4; -1d4; 2d4rol1; 2d4roh1
    1d4*1d3; 1d8/1d3; -1d8/3; -1d8//3; 1d8%3; 1d4-1d6; 1d4==2; 1d4>=2; 1d4<=2; 1d4>2; 1d4<2; 1d4!=2; 1<1d4<4
    2d4 [acid] + 1d6 [slashing]; -(1d6 + 2) [mending]; (2 [a], 3 [b], 5 [c]); 1d12 I threw a d12
""")


@pytest.mark.parametrize("text", ROLL20)
def test_roll20_reference(text):
    assert_agrees(roll20, text, runs=2500)


@pytest.mark.parametrize("text", FOUNDRY)
def test_foundry_articles(text):
    assert_agrees(foundry, text, runs=2500)


@pytest.mark.parametrize("text", AVRAE)
def test_d20_readme(text):
    assert_agrees(avrae, text, runs=2500)


@pytest.mark.parametrize(
    ("twin", "text"),
    [
        (avrae, "1d4!=d3"),
        (avrae, "1d4!=1.5"),
        (avrae, "3!=1d4"),
        (avrae, "(1d4)!=1.5"),
        (avrae, "(+2d4)kh1"),
        (roll20, "3d4>3d1"),
        (roll20, "3d4d[[1]]"),
        (roll20, "{1d4+1d2r}kh1"),
        (roll20, "{2d2r}=2"),
        (roll20, "2d4!dh1"),
        (roll20, "{2d4*2}>5"),
        (foundry, "1d6dl"),
        (foundry, "{1d4, 3}dh2"),
        (foundry, "3d4r1=2d1"),
        *((foundry, text) for text in ("4d4kh0", "4d4dl0", "{1d4,3}kl0", "4dfr", "2dFrr", "d20+5ms15", "d6-1ms<3")),
        (avrae, "1d6red"),
        (avrae, "2d4kh1dex"),
        (roll20, "3d4s>3"),
    ],
    ids=lambda value: getattr(value, "DIALECT", value),
)
def test_corners(twin, text):
    assert_agrees(twin, text)


BEST_THREE_OF_FOUR = F(15869, 1296)


@pytest.mark.parametrize(
    ("dialect", "text", "mean"),
    [
        ("roll20", "/roll 1d12+2 Roll for Stealth", F(17, 2)),
        ("roll20", r"/roll 1d12+2 \ +2 from the cloak", F(17, 2)),
        ("roll20", "/roll 2d8+1d6[crit]+1 What a blow!", F(27, 2)),
        ("roll20", "[[ {1d8, 3 + 0d0}kh1 ]]", F(39, 8)),
        ("roll20", "9**0.5 + 1d4", F(11, 2)),
        ("roll20", "12d6!", 12 * F(21, 5)),
        ("roll20", "6d6!p", 6 * 4),
        ("roll20", "3d6>[[1+3]]", F(3, 2)),
        ("roll20", "4d6r<[[2]]", 18),
        ("roll20", "3d6!>[[5]]", F(63, 4)),
        ("roll20", "1d20+13>21", F(13, 20)),
        ("roll20", "3d6+1<3", 1),
        ("roll20", "{5d6!!}>8", F(25, 36)),
        ("roll20", "8d6s", 28),
        ("roll20", "4d6kh[[3]]", BEST_THREE_OF_FOUR),
        ("roll20", "/roll 1d20+5 for initiative", F(31, 2)),
        ("roll20", "[[1d20 &{tracker}]]", F(21, 2)),
        # One more die if any of the six shows a ten.
        ("foundry", "6d10x1=10", 33 + (1 - F(9, 10) ** 6) * F(11, 2)),
        # One 1, if there is any, becomes a new die.
        ("foundry", "4d6r1=1", 14 + (1 - F(5, 6) ** 4) * F(5, 2)),
        ("foundry", "1d6df=1", F(19, 6)),
        ("foundry", "4d6kh0", F(6797, 1296)),
        ("foundry", "4d6dl0", BEST_THREE_OF_FOUR),
        ("foundry", "4dfr", F(-4, 3)),  # each plus becomes a new die, so only the minuses remain on average
        ("foundry", "d20+5ms15", F(1, 2)),
        ("foundry", "6d6df<3", 16),
        ("foundry", "6d6cs>3df", 0),
        ("foundry", "4d6min3cs>=3", F(8, 3)),
        # The extra dice come after the count, so the client adds their faces.
        ("foundry", "5d10cs>=8x=10", 5 * (F(3, 10) + F(1, 9) * F(11, 2))),
        ("foundry", "5d10x=10cs>=8", 5 * F(10, 9) * F(3, 10)),
        ("foundry", "{4d6kh3, 4d6kh3, 4d6kh3, 4d6kh3, 4d6kh3} # Scores", 5 * BEST_THREE_OF_FOUR),
        ("foundry", "(1d12*2)d(1d8)", 13 * F(11, 4)),
        ("avrae", "(2d20)kh1", F(553, 40)),
        ("avrae", "4d6pl1pl1", BEST_THREE_OF_FOUR),
        ("avrae", "4d6kh3kh1", BEST_THREE_OF_FOUR),
    ],
)
def test_means_worked_by_hand(dialect, text, mean):
    assert parse(text, dialect).mean() == mean


def test_the_table_of_a_count_that_explodes():
    assert "3/20" in parse("d20cs>3x>3", "foundry").table()


def test_a_large_keep_mirrors_its_drop():
    assert parse("8d100k3", "roll20").mean() + parse("8d100dh3", "roll20").mean() == 8 * F(101, 2)


@pytest.mark.parametrize(
    ("dialect", "text", "reason"),
    [
        ("roll20", "/roll 1d20 + @{Dexterity}", "attribute|character"),
        ("roll20", "/roll 1d20 + @{selected|Wits} &{tracker}", "attribute|character"),
        ("roll20", "/roll ?{How many}d8", "quer|question"),
        ("roll20", "/roll 1d12 + ?{Bonus} vs ?{Goal} + ?{Bonus}", "quer|question"),
        ("roll20", "%{Mira|stab}", "abilit|character|macro"),
        ("roll20", "#stab", "macro"),
        ("roll20", "/roll 1t[loot]", "table"),
        ("roll20", "&{template:default} {{name=Stab}} {{hit=[[1d20]]}} {{harm=[[1d4]]}}", "template"),
        ("foundry", "/roll 1d20 + @abilities.wis.mod", "attribute|character"),
        ("foundry", "/roll 2d10cs<=(@attributes.luck)", "attribute|character"),
    ],
)
def test_what_needs_the_game_is_refused_with_the_reason(dialect, text, reason):
    with pytest.raises(SymdiceError) as refusal:
        parse(text, dialect)
    # The message may quote the text, which must not pass for a reason.
    words = str(refusal.value).replace(text, "").lower()
    assert any(word in words for word in reason.split("|")), words


@pytest.mark.parametrize(
    ("text", "mean", "reason"),
    [
        ("/roll ?{How many|2}d8", 9, "quer|question"),
        ("/em Mira drinks [[2d4]] mugs of ale!", 5, "chat|message|inline|emote"),
    ],
)
def test_roll20_chat_is_read_or_refused_with_the_reason(text, mean, reason):
    try:
        die = parse(text, "roll20")
    except SymdiceError as refusal:
        assert any(word in str(refusal).lower() for word in reason.split("|")), refusal
    else:
        assert die.mean() == mean
