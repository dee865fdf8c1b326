"""Excel and OpenDocument workbooks."""

import datetime
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from reliability.data.arguments import name_key
from reliability.data.files.error_cells import blank_error_cells
from reliability.data.files.header import HEAD_ROWS, table_under_header
from reliability.data.files.header_rows import join_header
from reliability.data.files.table import (
    Cells,
    Request,
    Table,
    column_letter,
    listed,
    sheet_position,
    spell,
)
from reliability.errors import RatingsError
from reliability.messages import Message


class _Book:
    """Loads each sheet at most once."""

    def __init__(self, content: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self.calamine = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.sheet = cache(partial(self.calamine.get_sheet_by_name, load_merged_cells=False))
        about = self.calamine.sheets_metadata
        self.names = self.calamine.sheet_names
        self.hidden = [sheet.name for sheet in about if sheet.visible != SheetVisibleEnum.Visible]
        self.worksheets = [sheet.name for sheet in about if sheet.typ == SheetTypeEnum.WorkSheet]

    def ranks(self) -> dict[str, tuple[bool, bool]]:
        """A visible table is preferred to a hidden one, and either to a column of remarks."""
        filled = [name for name in self.worksheets if self.sheet(name).height > 1]
        return {name: (self.sheet(name).width > 1, name not in self.hidden) for name in filled}

    def grid(self, name: str) -> Cells:
        """A sheet's cells from A1, by row and column."""
        sheet = self.sheet(name)
        if sheet.start is None:
            return np.empty((0, 0), dtype=object)
        top, left = sheet.start
        grid = np.full((top + sheet.height, left + sheet.width), "", dtype=object)
        cells = np.fromiter(chain.from_iterable(sheet.iter_rows(preserve_errors=True)), object)
        grid[top:, left:] = cells.reshape(-1, sheet.width)[-sheet.height :]
        return grid


@contextmanager
def _opened(content: bytes, file_name: str) -> Iterator[_Book]:
    from python_calamine import CalamineError

    from reliability.data.files.details import DAMAGE

    try:
        yield _Book(content)
    except RatingsError:
        raise
    except (CalamineError, *DAMAGE) as error:
        raise RatingsError(
            f"{file_name} cannot be opened as a workbook ({error}).\nIt may be damaged, protected "
            "by a password, or text under the wrong name. Save it again as .xlsx or .csv."
        ) from error


def read_workbook(content: bytes, file_name: str, request: Request) -> Table:
    """The table on the given sheet, or on the only sheet that has one."""
    from reliability.data.files.details import read_details

    with _opened(content, file_name) as book:
        if request.sheet is None:
            name = _only_table(book, file_name)
        else:
            name = book.names[sheet_position(book.names, request.sheet, file_name)]
        grid, details = book.grid(name), read_details(content, book.names.index(name))
        if details.is_binary:  # for other formats calamine would read the sheet again, or refuse
            sheet = book.calamine.get_sheet_by_name(name, load_merged_cells=True)
            details.merged = sheet.merged_cell_ranges
    place = f"Sheet {name!r} of {file_name}"
    notes = details.check_formulas(grid, place)
    head = [[spell(_plain(cell)) for cell in row] for row in grid[:HEAD_ROWS]]
    header, headers = join_header(head, place, request, details.merged)
    grid[header] = head[header]
    merged = _fill_merged_labels(grid, details.merged, header, request.labels)
    columns = [_as_cells(column) for column in grid[header + 1 :].T]
    computed = details.computed_rows(grid)
    table = table_under_header(head, header, columns, place, request, headers, computed)
    table.sheet = name
    blank_error_cells(table)
    if request.sheet is None and len(book.names) > 1:
        note = Message(
            "Read sheet {name!r}; for another, {pass} {sheet=}.", routine=True, name=name
        )
        table.notes.insert(0, note)
    if merged:
        table.note_layout(f"Merged cells ({listed(merged)}) were applied to each row they span.")
    table.notes += notes + details.hidden_notes(table, head[header])
    return table


def list_sheets(content: bytes, file_name: str) -> tuple[list[str], list[str], list[str]]:
    """The sheets that hold a table, those that are hidden, and those that hold none."""
    with _opened(content, file_name) as book:
        tables = [name for name, (is_wide, _) in book.ranks().items() if is_wide]
    return tables, book.hidden, [name for name in book.names if name not in tables]


def _only_table(book: _Book, file_name: str) -> str:
    if len(book.names) == 1:
        return book.names[0]
    ranks = book.ranks()
    names = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if not names:
        raise RatingsError(f"No sheet of {file_name} has data. Check that it is the right file.")
    if len(names) > 1:
        raise RatingsError(
            Message(
                "{file_name} has data on {count} sheets: {names}.\n"
                "Choose one, such as {sheet=first}. If each is a rater's, {pass} {sheet=rater}; if "
                "each is a visit's, {sheet=occasion}.",
                rater="{rater}",
                occasion="{occasion}",
                file_name=file_name,
                count=len(names),
                names=listed(map(repr, names)),
                first=names[0],
            )
        )
    return names[0]


def _fill_merged_labels(
    grid: Cells, ranges: list[Any], header: int, labels: frozenset[str]
) -> list[str]:
    """Repeat an identifier that is merged down several rows. A score is never repeated."""
    filled = []
    for (top, left), (bottom, right) in ranges:
        if left != right or not header < top < bottom < len(grid) or left >= len(grid[top]):
            continue
        is_first_column = not any(grid[header, :left])
        is_label = name_key(grid[header, left]) in labels if labels else is_first_column
        if is_label or (isinstance(grid[top, left], str) and is_first_column):
            grid[top : bottom + 1, left] = grid[top, left]
            filled.append(f"{column_letter(left)}{top + 1}:{column_letter(left)}{bottom + 1}")
    return filled


def _as_cells(column: Cells) -> Cells:
    cells = np.where(column == "", np.nan, column)
    kinds = set(map(type, cells))
    if kinds <= {float, int}:
        return cells.astype(float)
    return cells if kinds <= {float, int, str} else np.array(list(map(_plain, cells)), object)


def _plain(cell: Any) -> str | float:
    """Dates, booleans and errors become the text that a CSV export would hold."""
    if type(cell) in (str, float, int):
        return cell
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(getattr(cell, "value", cell))
