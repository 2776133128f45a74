"""A name from icepool gets an error with our spelling, and that spelling gives icepool's answer."""

import copy
import math
import pickle
import re
from fractions import Fraction

import pytest

import symdice
from symdice import Deck, Die, Pool, d, joint
from symdice.icepool_hints import SPELLINGS

FACES = [1, 2, 3, 3, 5, 6]
OWNERS = {"Die": Die(FACES), "Pool": Pool(d(6), 4), "Deck": Deck(range(6)), "symdice": symdice}
NAMES = {
    **{name: getattr(symdice, name) for name in ("Chain", "Die", "P", "Pool", "Walk", "d", "joint")},
    **{"die": OWNERS["Die"], "pool": OWNERS["Pool"], "deck": OWNERS["Deck"], "other": Pool(d(6), 3), "math": math},
    "pairs": joint(d(3), d(2)).starmap(lambda a, b: (a, a + b)),
    "step": lambda state: None if state > 5 else state + d(2),
}
# In icepool, what each spelling stands for.
THEIRS = {
    "Die": """probability(3); quantity(3); denominator(); modal_quantity(); min_outcome(); max_outcome(); mode();
        median_low(); median_high(); quantile_low(90); quantile_high(90); variance(); sd(); skewness();
        excess_kurtosis(); standardized_moment(4); highest(4, 3); lowest(4, 3); middle(3); keep(4, slice(1, 3));
        count(4, [5, 6]); filter(lambda x: x > 2, depth="inf"); truncate(2, 5); remove(1); append(7); is_in([5, 6]);
        sign(); cmp(icepool.d4); abs(); time_to_sum(10); mean_time_to_sum(10)""",
    "Pool": """largest_count(); largest_straight(); all_counts(); expand(); unique().size(); middle(2).sum(); empty();
        keep_outcomes([5, 6]).size(); drop_outcomes([1, 2]).size(); keep_counts(">=", 2).size(); issubset(other);
        issuperset(other); isdisjoint(other); versus_all(">", other).size(); versus_any(">", other).size();
        leximax(">", other); highest_outcome_and_count(); largest_count_and_outcome()""",
}


def results(spelling):
    """Of each piece of code in the advice, which may be followed by words."""
    code = re.sub(r", (which|since|with|or the) .*", "", spelling)
    return [eval(piece, NAMES) for piece in re.split(r", (?=die\.cdf)| or ", code)]


@pytest.mark.parametrize("owner", SPELLINGS)
def test_every_spelling_is_given_and_works(owner):
    for name, spelling in SPELLINGS[owner].items():
        with pytest.raises(AttributeError, match=re.escape(f"{name!r}; write {spelling}")):
            getattr(OWNERS[owner], name)
    assert all(result is not None for spelling in set(SPELLINGS[owner].values()) for result in results(spelling))


@pytest.mark.parametrize(("owner", "call"), [(o, c.strip()) for o, calls in THEIRS.items() for c in calls.split(";")])
def test_the_spelling_means_the_same(owner, call):
    icepool = pytest.importorskip("icepool")
    thing = icepool.Die(FACES) if owner == "Die" else icepool.d6.pool(4)
    theirs = eval(f"thing.{call}", {"thing": thing, "icepool": icepool, "other": icepool.d6.pool(3)})
    ours = results(SPELLINGS[owner][call.partition("(")[0]])[0]
    if isinstance(theirs, icepool.Die):
        assert ours.probabilities() == {x: Fraction(n, theirs.denominator()) for x, n in theirs.items() if n}
    else:
        assert float(ours) == pytest.approx(theirs) if isinstance(theirs, float) else ours == theirs


def test_other_habits():
    with pytest.raises(AttributeError, match=r"write d\(20\)"):
        _ = symdice.d20
    with pytest.raises(TypeError, match=r"write Pool\(d\(6\), 3\)"):
        Pool(3, d(6))
    with pytest.raises(AttributeError, match=r"largest_set.*best"):
        Pool(d(6), 5).highest(3).largest_count()


@pytest.mark.parametrize("owner", ["Die", "Pool", "Deck"])
def test_the_names_stay_missing(owner):
    thing = OWNERS[owner]
    assert not any(hasattr(thing, name) or name in dir(thing) for name in [*SPELLINGS[owner], "nonsense"])
    for twin in (copy.copy(thing), copy.deepcopy(thing), pickle.loads(pickle.dumps(thing))):
        assert repr(twin) == repr(thing)
