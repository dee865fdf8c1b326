"""Methods and results paragraphs, from whole-sentence templates."""
