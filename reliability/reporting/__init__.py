"""Text, prose, tables, figures and documents. Nothing here computes a statistic."""
