"""One question, put to symdice and to icepool."""

import math
import time

from benchmarks.harness import Case
from symdice import Die


def _lowest_terms(counts):
    """icepool's vectors are compared as tuples."""
    common = math.gcd(*counts.values())
    return {
        outcome if isinstance(outcome, (int, str)) else tuple(outcome): count // common
        for outcome, count in counts.items()
        if count
    }


def question(work, ours, theirs):
    return Case(work, lambda: Die(ours()).counts(), "icepool", theirs, None, _lowest_terms, time.process_time)
