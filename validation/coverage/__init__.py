"""How often the intervals hold the true value. Run as `python -m validation.coverage`."""
