"""Polynomials, and products of their powers: kept as factors, or expanded."""
