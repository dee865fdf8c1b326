"""Published results, recomputed through the public calls."""
