"""Rational functions as series: their terms, their recurrences and their poles."""
