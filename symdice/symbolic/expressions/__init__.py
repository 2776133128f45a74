"""sympy's expressions: reading, writing and evaluating them, and deciding their signs."""
