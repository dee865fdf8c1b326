"""Who rated whom and when: what is crossed or nested, what repeats, and what is left out."""
