"""The user's own file, sheet and cell behind each cell of a table that was rearranged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Integers


@dataclass(frozen=True, eq=False)
class Piece:
    """One of the user's columns. The cell in its row `rows[i]` went to row `targets[i]`."""

    file: str  # empty for a DataFrame
    sheet: str
    header: str
    letter: str  # empty unless the file opens as a spreadsheet
    rows: np.ndarray
    targets: Integers

    def address(self, offset: int) -> str:
        return f"{self.letter}{self.rows[offset]}" if self.letter else ""

    def place(self, offset: int) -> str:
        cell = self.address(offset)
        spot = f"cell {cell}" if cell else f"row {self.rows[offset]} of column {self.header!r}"
        within = sheet_words(self.file, self.sheet)
        return f"{spot} of {within}" if within else spot


@dataclass(frozen=True, eq=False)
class Places:
    """Kept in the table's `attrs`. Its row labels are the `targets`, and so survive any subset."""

    pieces: Mapping[Any, Sequence[Piece]]  # by the table's column
    n_rows: int

    def __deepcopy__(self, _: object) -> "Places":
        return self  # pandas copies `attrs` at every step

    def locate(self, column: Any, labels: Any) -> list[tuple[Piece | None, int]]:
        """The piece behind each of these rows, if there is one, and the row's offset in it."""
        numbers, offsets = np.full((2, self.n_rows), -1)
        pieces = [*self.pieces.get(column, ()), None]
        for number, piece in enumerate(filter(None, pieces)):
            numbers[piece.targets], offsets[piece.targets] = number, np.arange(len(piece.targets))
        rows = np.asarray(labels, dtype=np.intp)
        return [(pieces[n], offset) for n, offset in zip(numbers[rows], offsets[rows], strict=True)]

    def held(self, column: Any) -> Booleans:
        """The rows in which `column` has one of the user's cells, even a blank one."""
        held = np.zeros(self.n_rows, dtype=bool)
        for piece in self.pieces[column]:
            held[piece.targets] = True
        return held

    def described(self, column: Any, labels: Any) -> list[str]:
        located = self.locate(column, labels)
        return [piece.place(offset) if piece else "no cell" for piece, offset in located]

    def table(self, column: Any, labels: Any) -> pd.DataFrame:
        rows = [
            (p.file, p.sheet, p.address(at), p.rows[at], p.header)
            if p
            else ("", "", "", "", column)
            for p, at in self.locate(column, labels)
        ]
        return pd.DataFrame(rows, columns=["file", "sheet", "cell", "row", "column"])


def sheet_words(file: str, sheet: str) -> str:
    return f"sheet {sheet!r} in {file}" if sheet else file


def places_of(cells: pd.Series) -> list[str]:
    """Where each of these cells of a column stands in the user's data: "row 5", "cell C5 of..."."""
    places = cells.attrs.get("places")
    if places is None or cells.name not in places.pieces:
        return [f"row {row}" for row in cells.index]
    return places.described(cells.name, cells.index)


def count_rows(frame: pd.DataFrame, column: Any, chosen: Booleans) -> int:
    """How many of the user's own rows these rows of the table come from."""
    places = frame.attrs.get("places")
    if places is None or not chosen.any():
        return int(chosen.sum())
    return len(places.table(column, frame.index[chosen]).drop_duplicates())


def as_typed(column: pd.Series) -> list[tuple[Integers, pd.Series]]:
    """The user's own columns that make up `column`, each with its positions in it."""
    places, parts = column.attrs["places"], []
    for piece in places.pieces[column.name]:
        positions = column.index.get_indexer(piece.targets)
        if len(positions := positions[positions >= 0]):
            part = column.iloc[positions].rename(piece.header)
            part.attrs = {"places": Places({piece.header: [piece]}, places.n_rows)}
            parts.append((positions, part))
    return parts
