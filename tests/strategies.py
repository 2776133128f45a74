"""Random dice, as the plain dicts that the oracle takes."""

from fractions import Fraction

from hypothesis import strategies as st


def weighted(outcomes, most=5):
    return st.dictionaries(outcomes, st.integers(1, 4), min_size=1, max_size=most)


fair = st.integers(1, 8).map(lambda faces: dict.fromkeys(range(1, faces + 1), 1))
small = fair | weighted(st.integers(-4, 9))
natural = fair | weighted(st.integers(0, 7))
any_die = (
    small | weighted(st.fractions(-2, 3, max_denominator=4), 4) | weighted(st.sampled_from([0, 1, 3, 100, 10**12]), 4)
)
face_lists = st.lists(st.sampled_from([-2, 0, 1, 2, 3, 7, 400, Fraction(1, 2)]), min_size=1, max_size=4)


def chances(counts):
    total = sum(counts.values())
    return {outcome: Fraction(count, total) for outcome, count in counts.items()}


def mean(counts, power=1):
    return sum(chance * outcome**power for outcome, chance in chances(counts).items())
