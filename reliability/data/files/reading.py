"""The two calls that read a file, and the choice of reader for it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from reliability.data.arguments import Names, as_list, name_key
from reliability.data.cells.missing import Missing, MissingCodes
from reliability.data.cells.numbers import check_decimal
from reliability.data.files.columns import typed_frame
from reliability.data.files.delimited import read_delimited
from reliability.data.files.statistical import STATISTICAL_SUFFIXES, read_statistical
from reliability.data.files.table import Request, Table
from reliability.data.files.workbook import list_sheets, read_workbook
from reliability.data.layouts.pattern import is_laid_out
from reliability.errors import RatingsError
from reliability.messages import Message, as_attrs
from reliability.options import READING

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_ratings(
    path: str | os.PathLike[str],
    *,
    subject: Names | None = None,
    columns: Names | None = None,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: MissingCodes = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, SPSS, Stata or SAS file.

    Parameters
    ----------
    path
        The file, or a pattern for several, such as "site_{centre}.xlsx".
    subject
        The column of IDs, which are then kept as they are written, and are never scores.
    columns
        A pattern for the column names, such as "{measure}_{rater}", or one for each row of names.
        With any pattern the table comes back long, with a column for each field and measure.
    sheet
        A workbook's sheet or an .xpt file's data set, by name or by position from 0. Needed if
        several hold a table. A pattern, such as "{rater}", reads every sheet that fits it.
    sep, decimal, encoding
        The field separator, decimal mark and text encoding. Detected unless given.
    missing
        One code or a list of codes for a missing value, such as -99, besides blank, "NA" and ".".

    Returns
    -------
    A DataFrame whose ``attrs["notes"]`` lists whatever was skipped or guessed.
    """
    from reliability.data.layouts.long import lay_out

    reading = READING(sheet, sep, decimal, encoding, missing)
    arguments = reading | {"subject": subject, "columns": columns}
    if isinstance(path, str | os.PathLike) and is_laid_out(path, arguments):
        frame = lay_out(path, arguments, many=True, likeness=None).frame
        del frame.attrs["places"]  # the user may now reorder and renumber the rows
    else:
        frame = read_table(path, labels=as_list(subject), **reading)
    frame.index = pd.RangeIndex(len(frame))
    frame.attrs.update(as_attrs(frame.attrs["notes"]).items())
    return frame


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """One plain table, indexed by the row numbers that the user sees in the file."""
    return read_with_table(path, **options)[0]


def read_with_table(
    path: str | os.PathLike[str],
    *,
    labels: Iterable[object] = (),
    header_rows: int = 1,
    counts: bool = False,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: MissingCodes = None,
) -> tuple[pd.DataFrame, Table]:
    """The frame, and the table that says where in the file its columns stand.

    The columns in `labels` are identifiers: their spelling is kept, and only a blank is missing.
    """
    if decimal is not None:
        check_decimal(decimal)
    if not isinstance(path, str | os.PathLike):
        raise RatingsError(f"Expected the path of a file, and got a {type(path).__name__}.")
    file = Path(os.path.abspath(os.path.expanduser(path)))
    keys = frozenset(map(name_key, [labels] if isinstance(labels, str) else labels))
    request = Request(keys, Missing.of(missing), sheet, sep, decimal, encoding, header_rows, counts)
    table = _read_cells(file, request)
    if not len(table.rows):
        raise RatingsError(
            f"{file.name} has column names but no rows of data. Check that it is the right file."
        )
    frame, mark = typed_frame(table, request)
    frame.attrs = {
        "source": str(file),
        "notes": tuple(table.notes),
        "value_labels": table.value_labels,
        "variable_labels": table.variable_labels,
        "decimal": mark,
    }
    return frame, table


def sheets_of(path: str) -> tuple[list[str], list[str], list[str]]:
    """A workbook's sheets that hold a table, those that are hidden, and those that hold none."""
    file = Path(os.path.abspath(os.path.expanduser(path)))
    content = _read_bytes(file)
    if not _is_workbook(file, content):
        raise RatingsError(
            Message("{file_name} is not a workbook, so leave out {sheet=}.", file_name=file.name)
        )
    return list_sheets(content, file.name)


def _is_workbook(file: Path, content: bytes) -> bool:
    return file.suffix.lower() in _WORKBOOK_SUFFIXES or content.startswith(_WORKBOOK_SIGNATURES)


def _read_cells(file: Path, request: Request) -> Table:
    content = _read_bytes(file)
    suffix = file.suffix.lower()
    if _is_workbook(file, content):
        return read_workbook(content, file.name, request)
    if request.sheet is not None and suffix != ".xpt":
        raise RatingsError(
            Message(
                "{file_name} is not a workbook, so leave out {sheet=sheet}.",
                file_name=file.name,
                sheet=request.sheet,
            )
        )
    if suffix in STATISTICAL_SUFFIXES:
        return read_statistical(content, file, request)
    return read_delimited(content, file.name, request)


def _read_bytes(file: Path) -> bytes:
    if os.path.isdir(file):
        raise RatingsError(f"{file} is a folder. Give the path of the ratings file inside it.")
    try:
        content = file.read_bytes()
    except FileNotFoundError:
        raise RatingsError(f"There is no file {file}. {_suggest_file(file)}") from None
    except OSError as error:
        raise RatingsError(
            f"Cannot open {file}: {error.strerror}. "
            "Check the path and its permissions, and close any program that has it open."
        ) from error
    if not content:
        raise RatingsError(f"{file} is empty (0 bytes). Save or export it again.")
    return content


def _suggest_file(file: Path) -> str:
    from difflib import get_close_matches

    neighbours = [neighbour.name for neighbour in file.parent.glob("*")]
    close = get_close_matches(file.name, neighbours, n=1)
    return f"Did you mean {close[0]}?" if close else "Check the name and the folder."
