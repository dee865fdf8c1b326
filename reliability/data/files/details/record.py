"""A sheet's details in any format, and what they mean for the user. Positions count from 0."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from reliability.data.files.table import Cells, Table, column_letter, listed, named_rows
from reliability.errors import RatingsError
from reliability.words import counted

Cell = tuple[int, int]

_RECALCULATE = (
    "Open the workbook in Excel and save it as .xlsx. In LibreOffice, press Ctrl+Shift+F9 before "
    "saving."
)


@dataclass
class Details:
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)
    is_binary: bool = False  # if so, `merged` is left for calamine to find
    formulas: list[Cell] = field(default_factory=list)
    without_result: list[Cell] = field(default_factory=list)
    # Programs that write formulas but cannot calculate them store 0 or empty text, if anything.
    was_calculated: bool = True

    def check_formulas(self, grid: Cells, place: str) -> list[str]:
        """Refuse formulas that were never calculated. A note if that is merely possible."""
        by_column: dict[int, list[Cell]] = {}
        for cell in self.formulas:
            by_column.setdefault(cell[1], []).append(cell)
        groups = [self.formulas, *(cells for cells in by_column.values() if len(cells) > 2)]
        idle = next((g for g in groups if g and not any(_stored(grid, cell) for cell in g)), [])
        if cells := self.without_result or ([] if self.was_calculated else idle):
            raise RatingsError(
                f"{place} has {counted(len(cells), 'formula')} that the program which wrote it "
                f"never calculated ({_addresses(cells)}), so their results are not in the "
                f"file.\n{_RECALCULATE}"
            )
        if len(idle) == len(self.formulas) > 2 and all(_stored(grid, cell) == 0 for cell in idle):
            return [
                f"Every formula gives 0 ({_addresses(idle)}). If that is wrong, recalculate the "
                "workbook (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice) and save it."
            ]
        return []

    def computed_rows(self, grid: Cells) -> list[int]:
        """The numbers of the rows below the last typed number that have several formulas.

        A subject may have a score that was worked out, or a calculation standing beside it.
        """
        counts = Counter(column for _, column in self.formulas)
        by_row = Counter(row for row, column in self.formulas if 2 * counts[column] < len(grid))
        formulas, rows = set(self.formulas), []
        for row in reversed(range(min(by_row, default=len(grid)), len(grid))):
            numbers = (at for at, cell in enumerate(grid[row]) if isinstance(cell, float | int))
            if any((row, at) not in formulas for at in numbers):
                break
            if by_row[row] > 1:
                rows.append(row + 1)
        return rows

    def hidden_notes(self, table: Table, header: list[str]) -> list[str]:
        """Hidden cells are read like any other, which someone looking at the sheet cannot see."""
        is_hidden = np.zeros(int(table.rows.max(initial=0)), dtype=bool)
        for span in self.hidden_rows:
            is_hidden[span.start : span.stop] = True
        notes = []
        if len(rows := table.rows[is_hidden[table.rows - 1]]):
            notes.append(
                f"Hidden or filtered rows were read as data: {named_rows(rows)}. To leave them "
                "out, delete them."
            )
        names = [
            " ".join(name.splitlines()) or f"column {column_letter(at)}"
            for at, name in enumerate(header)
            if any(at in span for span in self.hidden_columns)
        ]
        if names := [repr(name) for name in names if name in table.names]:
            notes.append(f"Hidden columns were read like the others: {listed(names)}.")
        return notes


def _stored(grid: Cells, cell: Cell) -> object:
    row, column = cell
    return grid[cell] if row < len(grid) and column < len(grid[row]) else ""


def _addresses(cells: list[Cell]) -> str:
    return listed(f"{column_letter(column)}{row + 1}" for row, column in cells)
