"""SPSS, Stata and SAS data files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reliability.errors import RatingsError
from reliability.ratings.files.table import Cells, Table, listed

# Suffix: the program, pyreadstat's reader, and whether that can report declared missing codes.
STATISTICAL_SUFFIXES = {
    ".sav": ("SPSS", "read_sav", True),
    ".zsav": ("SPSS", "read_sav", True),
    ".por": ("SPSS", "read_por", False),
    ".dta": ("Stata", "read_dta", True),
    ".sas7bdat": ("SAS", "read_sas7bdat", True),
    ".xpt": ("SAS", "read_xport", False),
}


def read_statistical(file: Path, *, encoding: str | None) -> Table:
    """The stored values, never their labels, with declared missing codes as missing."""
    import pyreadstat

    program, reader, reports_missing = STATISTICAL_SUFFIXES[file.suffix.lower()]
    # A transport file is made of 80-byte records, and the reader would stop early without a word.
    if reader == "read_xport" and file.stat().st_size % 80:
        raise RatingsError(f"{file.name} is cut short or is not {program} data. Export it again.")
    options: dict[str, Any] = {"user_missing": True} if reports_missing else {}
    if encoding is not None:
        options["encoding"] = encoding
    try:
        frame, about = getattr(pyreadstat, reader)(str(file), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, TypeError) as error:
        raise RatingsError(
            f"{file.name} cannot be read as {program} data ({error}).\n"
            f"Save it again from {program} or, if its text is the trouble, check encoding=."
        ) from error

    table = Table(names=list(frame.columns), columns=[], rows=np.arange(len(frame)) + 1)
    counts = []
    for name, column in frame.items():
        declared = _declared_missing(column, about)
        if declared is not None and declared.any():
            counts.append(f"{declared.sum():,} in {name!r}")
            column = column.mask(declared).infer_objects()
        table.columns.append(_as_cells(column))
    if counts:
        table.notes.append(
            f"Values that the file declares missing were read as missing: {listed(counts)}."
        )
    table.value_labels = {
        name: {_whole(value): label for value, label in labels.items()}
        for name, labels in about.variable_value_labels.items()
    }
    return table


def _declared_missing(column: pd.Series, about: Any) -> pd.Series | None:
    """SPSS declares codes and ranges; Stata and SAS have the special values .a to .z."""
    ranges = about.missing_ranges.get(column.name, [])
    letters = about.missing_user_values.get(column.name, [])
    if not ranges and not letters:
        return None
    declared = column.isin([*letters, *(limits["lo"] for limits in ranges)])
    for limits in ranges:
        if limits["lo"] != limits["hi"]:
            declared |= column.between(limits["lo"], limits["hi"])
    return declared


def _as_cells(column: pd.Series) -> Cells:
    if column.dtype.kind in "fiu":
        return column.to_numpy()
    # Dates become the text that a CSV export would hold.
    cells = column.astype(object).where(column.notna(), np.nan).tolist()
    return np.array(
        [cell if isinstance(cell, int | float) else str(cell) for cell in cells], object
    )


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
