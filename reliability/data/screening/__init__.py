"""Whether columns could be raters of one thing, judged from their numbers."""
