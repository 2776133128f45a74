"""Whether a real die is what it claims to be, how many throws it takes to tell, and the least biased loading."""

from symdice.bias.chi_square_distribution import chi_square_tail, critical_value
from symdice.bias.entropy import max_entropy
from symdice.bias.multinomial import exact_test
from symdice.bias.pearson import ChiSquare, chi_square
from symdice.bias.planning import throws_needed, throws_to_detect
from symdice.bias.reading import read, read_each
from symdice.bias.records import Record

__all__ = [
    "ChiSquare",
    "Record",
    "chi_square",
    "chi_square_tail",
    "critical_value",
    "exact_test",
    "max_entropy",
    "read",
    "read_each",
    "throws_needed",
    "throws_to_detect",
]
