"""All the sections and claims, in the order of the page."""

from tests.textbook import bias, craps, decisions, exercises, pig, throws, unusual, waiting, yahtzee

SECTIONS = [
    section
    for module in (bias, throws, waiting, decisions, pig, yahtzee, unusual, craps, exercises)
    for section in module.SUBJECT
]
CLAIMS = [claim for section in SECTIONS for claim in section.claims]
COMPUTED = [claim for claim in CLAIMS if claim.compute]
