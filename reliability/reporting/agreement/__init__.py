"""Summaries and manuscript paragraphs for the ICC's sister measures."""
