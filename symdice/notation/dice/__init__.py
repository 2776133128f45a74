"""Dice notation: one grammar, a table for each tool, and the program that a text comes to."""
