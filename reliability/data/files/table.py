"""What every format's reader hands on: named columns of cells that are not yet typed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reliability.arrays import Booleans, Integers
from reliability.data.arguments import name_key
from reliability.data.cells.missing import Missing
from reliability.errors import RatingsError
from reliability.messages import Message, Text

# A numeric array, or an object array of text and numbers. A blank cell is NaN or empty text.
Cells = NDArray[Any]

_ITEMS_SHOWN = 5


@dataclass(frozen=True)
class Request:
    """What the user says about a file. `labels` are the `name_key`s of its identifiers' columns."""

    labels: frozenset[str]
    missing: Missing
    sheet: str | int | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_rows: int = 1
    counts: bool = False  # if so, totals are left for the reader of counts to find


@dataclass
class Table:
    """Columns under their names, with the row numbers that the user sees in the file."""

    names: list[str]
    columns: list[Cells]
    rows: Integers
    notes: list[Text] = field(default_factory=list)
    separator: str | None = None
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    variable_labels: dict[str, str] = field(default_factory=dict)
    sheet: str = ""
    positions: list[int] = field(default_factory=list)  # of the columns, in a sheet or text file
    headers: list[tuple[str, ...]] = field(default_factory=list)  # under several rows of names
    computed_rows: Sequence[int] = ()  # of formulas, under the typed values

    def preview(self, position: int) -> str:
        """The start of a row, to quote in a message."""
        return preview(cells[position] for cells in self.columns)

    def note_layout(self, note: str) -> None:
        """Say how the file is laid out, which a paper can do without."""
        self.notes.append(Message("{note}", routine=True, note=note))

    def keep_rows(self, kept: Booleans) -> None:
        """Remove the other rows."""
        if not kept.all():
            self.columns = [column[kept] for column in self.columns]
            self.rows = self.rows[kept]


def spell(cell: object) -> str:
    """The cell as the user sees it: 7 and not 7.0, no outer spaces, empty if blank."""
    if isinstance(cell, str):
        return cell.strip()
    if pd.isna(cell):
        return ""
    return str(cell).removesuffix(".0")


def as_cells(column: pd.Series | pd.Index) -> Cells:
    """Dates and the like become the text that a CSV export would hold."""
    if column.dtype.kind in "fiu":
        return column.to_numpy()
    cells = column.to_numpy(dtype=object, na_value=np.nan)
    if pd.api.types.infer_dtype(cells) == "string":
        return cells
    return np.array([c if isinstance(c, str | float) else str(c) for c in cells], object)


def cells_where(cells: Cells, test: Callable[[Any], object], *, blank: bool = False) -> Booleans:
    """Which cells pass `test`, which sees each distinct one once. NaN gives `blank`."""
    codes, distinct = pd.factorize(cells)
    return np.array([*map(test, distinct.tolist()), blank], dtype=bool)[codes]


def is_blank(cells: Cells) -> Booleans:
    """Which cells hold nothing, or only spaces."""
    if cells.dtype != object:
        return pd.isna(cells)
    return cells_where(cells, lambda cell: not spell(cell), blank=True)


def column_letter(position: int) -> str:
    """A, B, ... Z, AA, as in a spreadsheet."""
    before, last = divmod(position, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def sheet_position(names: list[str], sheet: str | int, file_name: str) -> int:
    """Which of a file's sheets or data sets the user means by `sheet`."""
    for name in sorted(names, key=lambda name: name != sheet):
        if isinstance(sheet, str) and name_key(name) == name_key(sheet):
            return names.index(name)
    if isinstance(sheet, int | np.integer) and 0 <= sheet < len(names):
        return int(sheet)
    raise RatingsError(
        Message(
            "{file_name} has no sheet {sheet!r}. {Pass} one of these names as {sheet=}: {names}.",
            file_name=file_name,
            sheet=sheet,
            names=", ".join(map(repr, names)),
        )
    )


def listed(items: Iterable[object]) -> str:
    """The first few items and a count of the rest."""
    words = [str(item) for item in items]
    shown = ", ".join(words[:_ITEMS_SHOWN])
    hidden = len(words) - _ITEMS_SHOWN
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


def named_rows(rows: Sequence[int] | Integers) -> str:
    """Such as 'row 3' or 'rows 3, 4'."""
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"


def preview(cells: Iterable[object]) -> str:
    """The start of a row, to quote in a message."""
    text = ", ".join(filter(None, map(spell, cells)))
    return repr(text if len(text) <= 60 else text[:57] + "...")
