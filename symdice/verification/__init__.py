"""Proving, checking and refuting formulas; guessing them from values; and deriving the one for sums."""

from symdice.verification.checking import audit, verify
from symdice.verification.conjectures import Conjecture, guess
from symdice.verification.derivations import Derivation, derive
from symdice.verification.verdicts import Audit, Verdict

__all__ = ["Audit", "Conjecture", "Derivation", "Verdict", "audit", "derive", "guess", "verify"]
