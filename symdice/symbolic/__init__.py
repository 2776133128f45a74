"""The counterpart of `series` in sympy. It is imported only when a question has symbols or an irrational answer."""

from symdice.symbolic.expressions import entropy, expression, monomials, sole_variable, square_root, variable

__all__ = ["entropy", "expression", "monomials", "sole_variable", "square_root", "variable"]
