"""Formulas for the coefficients of generating functions whose sizes or weights are symbols."""
