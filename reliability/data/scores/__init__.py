"""Scores that are no plain numbers: transformed, in categories, censored, or counted."""
