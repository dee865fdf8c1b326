"""Variance components of random-intercept models, from arrays."""
