"""A spreadsheet's error values, which are gaps in a workbook and in text saved from one."""

import re

import numpy as np

from reliability.data.files.table import Table, cells_where, listed

# Text files spell them in the program's language: #VALUE!, #WERT!, #¡VALOR!, #N/A, #NV, Err:502.
_ERROR = re.compile(
    r"#(?:[¡¿]?[^\W\d_][\w/. ]*[!?]|[NНI][/.]?[ABDVДT]|GETTING_DATA|PUUTTUU|SAKNAS|YOK)|Err:\d{3}"
)


def blank_error_cells(table: Table) -> None:
    """Empty such cells, with a note that counts them."""
    counts = []
    spellings: dict[str, None] = {}
    for at, (name, cells) in enumerate(zip(table.names, table.columns, strict=True)):
        if cells.dtype == object and (errors := cells_where(cells, _is_error)).any():
            table.columns[at] = np.where(errors, np.nan, cells)
            counts.append(f"{errors.sum():,} in {name!r}")
            spellings |= dict.fromkeys(map(str.strip, cells[errors]))
    if counts:
        table.notes.append(
            f"Error cells ({listed(spellings)}) were read as missing: {listed(counts)}."
        )


def _is_error(cell: object) -> object:
    return isinstance(cell, str) and _ERROR.fullmatch(cell.strip())
