"""`python -m tests.textbook` checks every claim, the slow ones too, and writes docs/errata.md."""

from symdice.display import progress
from tests.textbook.chapter import COMPUTED
from tests.textbook.falsehoods import FALSEHOODS
from tests.textbook.formulas import FORMULAS
from tests.textbook.page import PATH, page


def main():
    for item in progress([*COMPUTED, *FORMULAS, *FALSEHOODS], "claims"):
        item.check()
    PATH.write_text(page(), encoding="utf-8")
    print(f"{len(COMPUTED)} claims, {len(FORMULAS)} formulas and {len(FALSEHOODS)} refutations are as recorded: {PATH}")


if __name__ == "__main__":
    main()
