"""Generated texts. Run with `-s` to see the refusals, counted by message."""

import functools
from fractions import Fraction

import pytest

from symdice import parse

from . import avrae, foundry, roll20, texts
from .rolls import difference, enumerate_rolls, survey

SURVEYS = {
    "avrae": (avrae, texts.avrae, 400, 5000),
    "roll20": (roll20, texts.roll20, 150, 2500),
    "foundry": (foundry, texts.foundry, 200, 2500),
}


@functools.cache
def surveyed(dialect):
    return survey(*SURVEYS[dialect])


@pytest.mark.parametrize("dialect", SURVEYS)
def test_every_answer_is_the_twins(dialect):
    result = surveyed(dialect)
    assert not result.wrong, result.disagreements()
    assert result.compared > 2 * (result.rejected + result.unfinished)


@pytest.mark.parametrize("dialect", SURVEYS)
def test_few_rolls_that_the_tool_accepts_are_refused(dialect):
    result = surveyed(dialect)
    assert result.refused <= 0.07 * (result.compared + result.refused), str(result)


def test_the_enumeration_tells_near_dice_apart():
    found, rest = enumerate_rolls(avrae.roller("1d4e4"), 100)
    assert found[5] == Fraction(1, 16)
    assert 0 < rest < 1e-9
    assert difference(parse("1d4e4", "avrae"), found, rest) is None
    assert difference(parse("1d4ra4", "avrae"), found, rest)
