from decimal import Decimal

import pytest

from symdice import ways
from symdice.cli import main


@pytest.fixture
def run(capsys):
    def command(*arguments, status=0):
        assert main(arguments) == status
        printed = capsys.readouterr()
        return printed.err if status == 2 else printed.out

    return command


def test_a_table(run):
    assert ["8", "21", "7/72", "9.722%", "83.80%"] in [line.split()[:5] for line in run("3d6").splitlines()]


def test_an_event(run):
    assert "638543/1679616" in run("8d6 >= 30") and "0.380172" in run("8d6 >= 30")


def test_a_long_count(run):
    assert int(Decimal(run("ways", "6000", "6", "21000"))) == ways(6000, 6, 21000)


def test_bad_input(run):
    assert "at least 1" in run("3d0", status=2)
    assert "--mod" in run("ways", "1000000000", "6", "3000000000", status=2)


def test_factoring(run):
    assert run("sicherman", "6").startswith("1 2 2 3 3 4 / 1 3 4 5 6 8\n1 2 3 4 5 6 / 1 2 3 4 5 6\n2 sets")
    assert "2d6 = x² Φ₂² Φ₃² Φ₆²" in run("factor", "2d6")


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ("compositions 10 --sizes 1,2", "89"),
        ("partitions 1e2", "190569292"),
        ("decodings 226", "3"),
        ("grid-paths .../.#./...", "2"),
        ("grid-paths 3x3 --through 1,1", "4"),
        ("walks a-b,b>b 10 --start a", "89"),
        ("knight-dialer 3131 --mod 10^9+7", "136006598"),
        ("tilings 2 3 --pieces domino L-tromino", "5"),
        ("colorings 3 1", "12"),
        ("playlists 2 n", "Piecewise((0, n < 1), (2**n - 2, True))"),
    ],
)
def test_counting(run, words, printed):
    assert run("count", *words.split()) == printed + "\n"
