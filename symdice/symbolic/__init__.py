"""The counterpart of `series` in sympy. It is imported only when a question has symbols or an irrational answer.

Nothing here calls `simplify`, whose time has no bound, or hands text to sympy, which would evaluate it.
"""

from symdice.symbolic.expressions import count_symbol, entropy, expression, square_root, tidy, variable

__all__ = ["count_symbol", "entropy", "expression", "square_root", "tidy", "variable"]
