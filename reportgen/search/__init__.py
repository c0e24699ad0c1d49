"""Splits, the fold loop and the choice of a winner."""
