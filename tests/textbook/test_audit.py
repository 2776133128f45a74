"""The audit without its slow claims, which `python -m tests.textbook` adds."""

from dataclasses import replace
from fractions import Fraction

import pytest

from tests.textbook.chapter import CLAIMS, COMPUTED
from tests.textbook.claims import RECORDED
from tests.textbook.falsehoods import FALSEHOODS
from tests.textbook.formulas import FORMULAS
from tests.textbook.page import PATH, page

SLOW = pytest.mark.skip(reason="slow; checked by python -m tests.textbook")
BY_ID = {claim.id: claim for claim in CLAIMS}


@pytest.mark.parametrize("claim", [pytest.param(c, id=c.id, marks=[SLOW] * c.slow) for c in COMPUTED])
def test_claim(claim):
    claim.check()


@pytest.mark.parametrize("statement", FORMULAS + FALSEHOODS, ids=lambda statement: statement.subject)
def test_general_statement(statement):
    statement.check()


def test_every_recorded_claim_is_asked_once():
    assert sorted(claim.id for claim in CLAIMS) == sorted(RECORDED)


def test_a_claim_is_left_out_only_with_a_reason():
    assert [c.id for c in CLAIMS if c.kind == "not-computed"] == [c.id for c in CLAIMS if not c.compute and c.note]


def test_an_ambiguous_claim_gives_its_readings():
    assert [claim.id for claim in CLAIMS if claim.kind == "ambiguous" and not claim.note] == []


@pytest.mark.parametrize(
    ("id", "wrong"),
    [
        ("coupon-median", Fraction(131, 10)),
        ("rebate-50-best", 0.96016094),
        ("magic-swapped", "no"),
        ("craps-hardways", {4: Fraction(1, 9)}),
    ],
)
def test_a_wrong_value_is_caught(id, wrong):
    with pytest.raises(AssertionError, match="computed"):
        replace(BY_ID[id], compute=lambda: wrong).check()


@pytest.mark.parametrize(("id", "kind"), [("coupon-median", "misprint"), ("second-six-median", "agrees")])
def test_a_wrong_kind_is_caught(id, kind):
    claim = replace(BY_ID[id])
    claim.kind = kind
    with pytest.raises(AssertionError, match="recorded as"):
        claim.check()


def test_the_page_is_current():
    assert PATH.read_text(encoding="utf-8") == page(), "run python -m tests.textbook"
