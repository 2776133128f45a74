"""Expansions for large n, each with a certain bound on the order of its error."""
