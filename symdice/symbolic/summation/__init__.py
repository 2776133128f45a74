"""Sums in closed form, for `expect`, the prover, `recurrence` and `asymptotic`.

`hypergeometric_term` has the one form of a summand. `newton_series` sums a polynomial times a power, and `known_series`
sums an infinite series, with its condition and its lemma. `rational_series` weights a summand by the coefficients of a
rational function. No numeric bound on a sum uses this package, so those bounds can check it.
"""
