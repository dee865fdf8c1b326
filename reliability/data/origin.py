"""Where ratings came from, and how they were laid out there."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.data.cells.places import Places
from reliability.words import listed

Paths = str | tuple[str, ...] | None  # a file, or several


@dataclass(frozen=True, eq=False)
class Layout:
    """What the names of the user's columns, sheets and files were understood to say."""

    sizes: Mapping[tuple[str, str], int]  # by each field's role, which may be "", and its name
    n_columns: int
    is_grid: bool  # whether every combination of the fields has a column
    n_files: int
    n_sheets: int
    headers: tuple[str, ...]  # of the scores, if no measure names them
    raters_assumed: bool  # whether each column was taken for a rater, with no pattern to say so


@dataclass(frozen=True, eq=False)
class Origin:
    """Positions count the table's rows, once for each column of scores."""

    row_labels: pd.Index
    score_columns: tuple[str, ...]
    path: Paths
    layout: Layout | None = None
    places: Places | None = None  # with a layout: the user's cells behind the long table's `column`
    column: str = ""

    def table(self, positions: Integers) -> pd.DataFrame:
        if self.places:
            return self.places.table(self.column, self._rows(positions))
        columns = np.array(self.score_columns, dtype=object)[positions // len(self.row_labels)]
        return pd.DataFrame({"row": self._rows(positions), "column": columns})

    def described(self, positions: Integers) -> str:
        """Such as "rows 3 and 7"."""
        if self.places:
            return listed(self.places.described(self.column, self._rows(positions)), most=4)
        return f"row{'s' * (len(positions) > 1)} {listed(self._rows(positions), most=4)}"

    def pointer(self, positions: Integers) -> str:
        """What follows a rating's labels in a note. In a plain table, they lead to the cell."""
        return "" if self.layout is None else f" ({self.described(positions)})"

    def _rows(self, positions: Integers) -> list[Any]:
        return list(self.row_labels[positions % len(self.row_labels)])
