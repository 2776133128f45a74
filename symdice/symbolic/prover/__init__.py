"""Proofs that a formula is 0, or has a sign, for all values of its letters. docs/design.md gives the rules."""
