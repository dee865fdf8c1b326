"""Rows that hold the means, sums and the like of other rows, recognised without reading a word.

`marks` says how a row is set off from the subjects, and `arithmetic` how unlikely its numbers are
for one. `sheet` gathers both for a block of rows, `verdicts` weighs them, and `search` picks the
blocks to weigh.
"""

from reliability.data.files.summaries.frames import without_summary_rows
from reliability.data.files.summaries.search import drop_summary_rows

__all__ = ["drop_summary_rows", "without_summary_rows"]
