"""Exact polynomials, rational functions and linear algebra. Nothing here knows of dice; only here is FLINT imported."""
