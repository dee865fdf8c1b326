"""Closed-form mean squares of complete tables."""
