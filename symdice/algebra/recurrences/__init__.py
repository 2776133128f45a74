"""Recurrences with polynomial coefficients: creative telescoping, operators, far terms and closed forms."""
