"""SPSS, Stata and SAS data files."""

import codecs
import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.files.decoding import check_encoding
from reliability.data.files.summaries import drop_summary_rows
from reliability.data.files.table import Request, Table, as_cells, listed
from reliability.data.files.transport import one_data_set, without_missing_codes
from reliability.data.labels import plain
from reliability.errors import RatingsError
from reliability.messages import Message

# Suffix: the program, and pyreadstat's reader.
STATISTICAL_SUFFIXES = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}

# The data, pyreadstat's description of them, and each column's cells that are declared missing.
Contents = tuple[pd.DataFrame, Any, dict[str, pd.Series]]


def read_statistical(content: bytes, file: Path, request: Request) -> Table:
    """The stored values, never their labels, with declared missing codes as missing."""
    import pyreadstat

    program, reader = STATISTICAL_SUFFIXES[file.suffix.lower()]
    if reader == "read_xport":
        content = one_data_set(content, file.name, request.sheet)
    encoding = request.encoding and _iconv_name(request.encoding)
    try:
        if reader == "read_por":
            frame, about, declared = _read_portable(content)
        else:
            frame, about, declared = _read_with_codes(reader, content, encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, TypeError) as error:
        raise RatingsError(
            Message(
                "{file_name} cannot be read as {program} data ({error}).\n"
                "Save it again from {program} or, if its text is the trouble, check {encoding=}.",
                file_name=file.name,
                program=program,
                error=error,
            )
        ) from error

    table = Table(names=list(frame.columns), columns=[], rows=np.arange(len(frame)) + 1)
    counts = []
    for name, column in frame.items():
        if (gaps := declared.get(name)) is not None and gaps.any():
            counts.append(f"{gaps.sum():,} in {name!r}")
            column = column.mask(gaps).infer_objects()
        table.columns.append(as_cells(column))
    if counts:
        table.notes.append(
            f"Values that the file declares missing were read as missing: {listed(counts)}."
        )
    table.value_labels = {
        name: {plain(value): label for value, label in labels.items()}
        for name, labels in about.variable_value_labels.items()
    }
    table.variable_labels = {
        name: " ".join(label.split())
        for name, label in about.column_names_to_labels.items()
        if label
    }
    drop_summary_rows(table, request.labels, request.missing)
    return table


def _read_with_codes(reader: str, content: bytes, encoding: str | None) -> Contents:
    keep_codes = {} if reader == "read_xport" else {"user_missing": True}
    frame, about, has_dates = _read(reader, content, encoding=encoding, **keep_codes)
    coded = about.missing_ranges.keys() | about.missing_user_values.keys()
    declared = {name: _declared_missing(frame[name], about) for name in coded}
    if not has_dates:  # the trouble may be only a missing code, such as LOWEST THRU 0
        frame, _, _ = _read(reader, content, encoding=encoding)
    return frame, about, declared


def _read_portable(content: bytes) -> Contents:
    """The format has its own table of characters, so no encoding applies."""
    frame, about, _ = _read("read_por", content)
    for name, column in frame.items():
        if column.dtype.kind == "O" and any("\ufffd" in str(cell) for cell in column.unique()):
            raise ValueError(f"a portable file cannot hold the letters in {name!r}; .sav can")
    stored, _, _ = _read("read_por", without_missing_codes(content, list(frame.columns)))
    declared = {
        name: (column.isna() | (column == "")) & stored[name].notna() & (stored[name] != "")
        for name, column in frame.items()
    }
    return frame, about, declared


def _read(reader: str, content: bytes, **options: object) -> tuple[pd.DataFrame, Any, bool]:
    """The data, their description, and whether dates could be read as dates, not as numbers."""
    import pyreadstat

    read = getattr(pyreadstat, reader)
    try:
        frame, about = read(io.BytesIO(content), **options)
    except OverflowError:  # a value lies outside the calendar
        frame, about = read(io.BytesIO(content), disable_datetime_conversion=True, **options)
        return frame, about, False
    return frame, about, True


def _iconv_name(encoding: str) -> str:
    """pyreadstat knows 'iso8859-1' and 'euc-kr', but not Python's 'latin-1' and 'euc_kr'."""
    check_encoding(encoding)
    return codecs.lookup(encoding).name.replace("_", "-").removesuffix("-sig")


def _declared_missing(column: pd.Series, about: Any) -> pd.Series:
    """SPSS declares codes and ranges; Stata and SAS have the special values .a to .z."""
    ranges = about.missing_ranges.get(column.name, [])
    letters = about.missing_user_values.get(column.name, [])
    declared = column.isin([*letters, *(limits["lo"] for limits in ranges)])
    for limits in ranges:
        if limits["lo"] != limits["hi"]:
            declared |= column.between(limits["lo"], limits["hi"])
    return declared
