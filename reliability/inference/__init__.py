"""Intervals and tests from stratum variances."""
