"""A proof is never the only witness: exact values are held against it, and win if the two disagree."""

import warnings


class Contradiction(RuntimeWarning):
    """Exact values disagree with a proof, so one of the prover's rules is wrong."""


def contradicted(finding: str) -> None:
    """Report a fault of the prover. The caller goes on without the proof."""
    warnings.warn(f"a proof was discarded, since {finding}. This is a fault in symdice", Contradiction, stacklevel=2)
