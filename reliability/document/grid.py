"""A table as text in rows and columns, which every format then lays out in its own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby, product
from string import ascii_lowercase

from reliability.document.blocks import Table
from reliability.document.columns import Cells, Remarks


@dataclass(frozen=True)
class Grid:
    caption: str
    columns: list[Cells]
    marks: list[str]  # each row's footnote letters
    footnotes: list[tuple[str, str]]  # a letter, if any, and the text
    number: str = ""  # "Table 1"


def grid(table: Table, most_rows: int, number: str = "") -> Grid:
    """A table that is cut says so. A column with nothing in it is left out."""
    frame = table.frame.iloc[:most_rows]
    declared = table.columns(table.frame) if callable(table.columns) else table.columns
    columns: list[Cells] = []
    remarks: list[Cells] = []
    for column in declared:
        (remarks if isinstance(column, Remarks) else columns).extend(column.cells(frame))

    footnotes = [("", str(text)) for text in table.legend]
    marks: list[list[str]] = [[] for _ in range(len(frame))]
    letters = _letters()
    for text, rows in _rows_by_remark(remarks).items():
        letter = "" if len(rows) == len(frame) else next(letters)
        footnotes.append((letter, text))
        for row in rows if letter else ():
            marks[row].append(letter)
    footnotes.sort(key=lambda note: bool(note[0]))  # or one for all rows seems to continue another
    if len(table.frame) > most_rows:
        cut = f"Only the first {most_rows:,} of {len(table.frame):,} rows are shown."
        footnotes.append(("", f"{cut} Save as .xlsx or .json for all of them."))
    filled = [column for column in columns if any(column.texts)] or columns
    return Grid(table.caption, filled, list(map(",".join, marks)), footnotes, number)


def spanners(columns: Sequence[Cells]) -> list[tuple[str, int]]:
    """The headings above the headings, each with its number of columns; or none."""
    runs = [(over, len(list(run))) for over, run in groupby(column.over for column in columns)]
    return runs if any(over for over, _ in runs) else []


def typeset(number: str) -> str:
    """A line may break after a hyphen, but not after a minus sign."""
    return "–" if number == "-" else number.replace("-", "−")


def _rows_by_remark(remarks: list[Cells]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for column in remarks:
        for row, text in enumerate(column.texts):
            if text:
                rows.setdefault(text, []).append(row)
    return rows


def _letters() -> Iterator[str]:
    return ("".join(letters) for n in count(1) for letters in product(ascii_lowercase, repeat=n))
