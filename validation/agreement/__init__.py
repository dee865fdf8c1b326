"""Checks of the measures of agreement against R, and of their intervals by simulation."""
