"""A table as the search for summaries sees it: a mark and some scores in each row."""

import numpy as np

from reliability.arrays import Booleans
from reliability.data.arguments import name_key
from reliability.data.cells.missing import Missing
from reliability.data.files.summaries.arithmetic import Comparison
from reliability.data.files.summaries.cells import ROWS_SAMPLED, Scores, count_numbers
from reliability.data.files.summaries.marks import LONGEST_BLOCK, Mark, holds_identifiers, row_marks
from reliability.data.files.summaries.verdicts import FEWEST_SUBJECTS, NOTABLE, Block
from reliability.data.files.table import Table, spell

_COLUMNS_SEEN, _COLUMNS_CHECKED = 200, 12


class Sheet:
    """The columns are sorted into those that hold scores and those that name or group rows."""

    def __init__(self, table: Table, labels: frozenset[str], missing: Missing) -> None:
        self.table, self.n_rows, columns = table, len(table.rows), table.columns
        self.positions = np.arange(self.n_rows)
        naming = [at for at, name in enumerate(table.names) if labels and name_key(name) in labels]
        if not (are_declared := bool(naming)):
            first = next((at for at, cells in enumerate(columns) if spell(cells[0])), 0)
            naming = [first] if holds_identifiers(columns[first][-ROWS_SAMPLED:]) else []
        self.ids = columns[naming[0]] if naming else self.positions
        self.marks = row_marks(table, [columns[at] for at in naming], are_declared=are_declared)
        counts = {
            at: 0 if at in naming else count_numbers(cells[-LONGEST_BLOCK:])
            for at, cells in enumerate(columns[:_COLUMNS_SEEN])
        }
        fullest = sorted(counts, key=lambda at: -counts[at])[:_COLUMNS_CHECKED]
        self.scores = Scores([columns[at] for at in fullest if counts[at]], self.n_rows, missing)
        self.groups = [columns[at] for at in counts if not counts[at]][:_COLUMNS_CHECKED]
        self.is_subject = (self.marks < Mark.BLANK) & ~np.isnan(self.scores.values).all(axis=1)

    def odd_rows(self, rows: range, body: Booleans) -> list[int]:
        """Those of `rows` that are marked, or have a number unlike those in `body`."""
        is_unlike = Comparison(self.scores, self.scores.values, body, rows).is_unlike.any(axis=1)
        return self.positions[rows][is_unlike | (self.marks[rows] >= Mark.BLANK)].tolist()

    def odd_closing_rows(self) -> list[int]:
        closing = range(max(self.n_rows - LONGEST_BLOCK, 2), self.n_rows)
        return self.odd_rows(closing, self.positions < max(closing.start, self.n_rows // 2))

    def may_start_block(self, row: int) -> bool:
        """One label's rows stay together. In a long table, one more subject moves no mean."""
        if self.marks[row] == Mark.CONTINUES:
            return self.n_rows <= ROWS_SAMPLED
        return self.ids[row] != self.ids[row - 1] or self.marks[row] in (Mark.BLANK, Mark.APART)

    def block(self, rows: range, body: Booleans, *sections: Booleans) -> Block:
        """Each row's best explanation by `body`, a section, or its own rater's part of `body`."""
        scores = self.scores
        findings = Comparison(scores, scores.values, body, rows).findings()
        others = [(scores.values, section, rows) for section in sections if section.sum() > 2]
        if scores.has_codes:
            others.append((scores.stored, body, rows))
        for row, finding in findings.items():
            if self.marks[row] >= Mark.BLANK or (finding.n_unlike and body.sum() > 9):
                others += [(scores.values, p, range(row, row + 1)) for p in self._parts(row, body)]
        for other in others:
            for row, finding in Comparison(scores, *other).findings().items():
                if finding.surprise > max(findings[row].surprise, NOTABLE):
                    findings[row] = finding
        return Block(findings, self.marks[rows].tolist(), (body & self.is_subject).sum())

    def _parts(self, row: int, body: Booleans) -> list[Booleans]:
        """The rows that share one of this row's labels, and those that share all that recur."""
        named = [body & (cells == cells[row]) for cells in self.groups if spell(cells[row])]
        if len(parts := [part for part in named if part.sum() >= FEWEST_SUBJECTS]) > 1:
            parts.append(np.logical_and.reduce(parts))
        return [part for part in parts if part.any()]
