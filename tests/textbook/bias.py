"""Tests for bias, and sample sizes."""

from fractions import Fraction

from symdice import Die, bias, d
from tests.textbook.claims import Subject, listed

SUBJECT = Subject()
SIX = d(6).eq(6)
WOLF = [16632, 17700, 15183, 14393, 17707, 18385]
WOLF_COUNT = sum(WOLF) @ SIX
WELDON = 26306 * 12


def pooled(high, throws):
    return bias.chi_square([throws - high, high], Die({1: 2, 2: 1})).statistic


def near_faces():
    return listed(f for f, count in enumerate(WOLF, 1) if (count - WOLF_COUNT.mean()) ** 2 <= WOLF_COUNT.var())


def normal_throws(event):
    return float(bias.critical_value(0.05, 1)) * event.var() * 100**2


def chebyshev_throws(chance):
    return bias.throws_needed(0.01, chance, method="chebyshev")


s = SUBJECT.section(
    "Bias",
    f"Wolf's counts of the faces are {listed(WOLF)}. Weldon threw 12 dice 26306 times and saw 106602 high faces.",
)
s.ask("wolf-total", "Wolf's throws", lambda: bias.chi_square(WOLF).throws)
s.ask("wolf-chi2", "Wolf's χ²", lambda: bias.chi_square(WOLF).statistic)
s.ask("chi2-critical", "1% point of χ², 5 degrees of freedom", lambda: float(bias.critical_value(0.01, 5)))
s.ask("wolf-expected", "mean count of a face, for Wolf", WOLF_COUNT.mean)
s.ask("wolf-sigma", "its standard deviation", WOLF_COUNT.std)
s.ask("wolf-outliers", "Wolf's faces within one deviation", near_faces)
s.ask("weldon-total", "Weldon's single results", lambda: WELDON)
s.ask("weldon-chi2", "Weldon's χ², 5 and 6 against the rest", pooled, 106602, WELDON)
s.ask("wolf-chi2-5or6", "Wolf's χ², 5 and 6 against the rest", pooled, sum(WOLF[4:]), sum(WOLF))

s = SUBJECT.section("Sample size", "Throws that put a frequency within 0.01 of p, with 95% confidence.")
s.ask("sample-size-fair", "normal, p = 1/6", normal_throws, SIX)
s.ask("sample-size-worst", "normal, p = 1/2", normal_throws, d(2).eq(1))
s.ask("sample-size-chebyshev", "Chebyshev, p = 1/6", chebyshev_throws, Fraction(1, 6), note="One digit is wrong.")
s.ask("sample-size-chebyshev-worst", "Chebyshev, p = 1/2", chebyshev_throws, Fraction(1, 2))
