"""Summaries of plans, and their sentences for a protocol."""
