"""Numbers of raters and subjects for a future study."""
