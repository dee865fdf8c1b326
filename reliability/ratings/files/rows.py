"""Removes the rows under the header that hold no data: blanks, repeated headers and footers."""

import re

import numpy as np
import pandas as pd

from reliability.arrays import Booleans
from reliability.ratings.arguments import name_key
from reliability.ratings.files.table import Cells, Table, named_rows, preview, spell
from reliability.ratings.numbers import is_number, parse_number

_FOOTER_ROWS = 12
_SUMMARY = re.compile(
    r"(?:(?:grand|column|overall|rater) |sub-?)?"
    r"(?:totals?|sum|means?|average|avg|median|std\.? ?dev\.?|standard deviation|variance"
    r"|summe|gesamt|mittelwert|moyenne|promedio|totale|totaal|합계|총계|평균|合计|总计|合計|平均值?)"
    r"(?: ?\(.*\)| scores?)?:?",
    re.IGNORECASE,
)
# These can be a person's name or initials, so they count only next to a clear summary row.
_SUMMARY_OR_NAME = re.compile(r"(?:sd|std|se|sem|cv|n|count|range|(?:min|max)(?:imum)?):?", re.I)


def drop_rows_without_data(table: Table) -> None:
    """Remove such rows from `table`, with a note unless they are blank."""
    table.keep_rows(~_blank_rows(table.columns))
    _drop_repeated_headers(table)
    _drop_footer(table)
    _note_possible_summary(table)


def is_blank(cells: Cells) -> Booleans:
    """Which cells hold nothing, or only spaces."""
    if cells.dtype != object:
        return pd.isna(cells)
    codes, distinct = pd.factorize(cells)
    return np.array([not spell(cell) for cell in distinct.tolist()] + [True])[codes]


def _blank_rows(columns: list[Cells]) -> Booleans:
    blank = np.ones(len(columns[0]), dtype=bool)
    # Numeric columns are cheap to test, and usually leave no candidates for the others.
    for column in sorted(columns, key=lambda column: column.dtype == object):
        blank[blank] = is_blank(column[blank])
        if not blank.any():
            break
    return blank


def _drop_repeated_headers(table: Table) -> None:
    named = [pair for pair in zip(table.names, table.columns, strict=True) if pair[0]]
    if any(column.dtype != object and not is_number(name) for name, column in named):
        return
    repeats = np.ones(len(table.rows), dtype=bool)
    for name, column in named:
        codes, distinct = pd.factorize(column[repeats])
        same = [name_key(spell(cell)) == name_key(name) for cell in distinct.tolist()]
        repeats[repeats] = np.array([*same, False])[codes]
        if not repeats.any():
            return
    # Where numbers are the names, a row of ratings can equal them by chance.
    if not all(is_number(name) for name, _ in named):
        table.notes.append(f"Skipped a repeat of the header in {named_rows(table.rows[repeats])}.")
        table.keep_rows(~repeats)


def _drop_footer(table: Table) -> None:
    n_rows = len(table.rows)
    start, is_certain = n_rows, False
    for position in range(n_rows - 1, max(n_rows - 1 - _FOOTER_ROWS, 0), -1):
        cells = [spell(column[position]) for column in table.columns]
        at = next(at for at, cell in enumerate(cells) if cell)
        if _SUMMARY.fullmatch(cells[at]) and _is_only_one(table.columns[at], position):
            start, is_certain = position, True
        elif _is_footnote(table, position, cells):
            start = position
        elif not _SUMMARY_OR_NAME.fullmatch(cells[at]):
            break
    if start < n_rows:
        kind = "a summary of the table" if is_certain else "a footnote"
        table.notes.append(
            f"Skipped {named_rows(table.rows[start:])} as {kind} "
            f"({preview(column[start] for column in table.columns)})."
        )
        table.keep_rows(np.arange(n_rows) < start)


def _is_only_one(column: Cells, position: int) -> bool:
    """A label that recurs, like a questionnaire's 'Total' scale, is data."""
    return np.count_nonzero(column == column[position]) == 1


def _is_footnote(table: Table, position: int, cells: list[str]) -> bool:
    first = cells[0]
    if len(cells) < 2 or any(cells[1:]) or is_number(first):
        return False
    follows_blank_row = table.rows[position] > table.rows[position - 1] + 1
    is_prose = len(first.split()) > 3 or first.startswith(("* ", "# ", "`")) or ": " in first
    return is_prose or (follows_blank_row and " " in first)


def _note_possible_summary(table: Table) -> None:
    """Note a last row whose label or values suggest a summary, but could be data."""
    if len(table.rows) < 2:
        return
    cells = [spell(column[-1]) for column in table.columns]
    label = next(filter(None, cells))
    numeric = [column for column, cell in zip(table.columns, cells, strict=True) if is_number(cell)]
    if numeric and (_SUMMARY.fullmatch(label) or _SUMMARY_OR_NAME.fullmatch(label)):
        evidence = f"starts with {label!r}"
    elif len(table.rows) > 4 and len(numeric) > 1 and all(map(_is_sum_or_mean, numeric)):
        evidence = "equals the sum or the mean of the rows above it"
    else:
        return
    table.notes.append(
        f"Row {table.rows[-1]} {evidence}, and was read as data; if it is a summary, delete it."
    )


def _is_sum_or_mean(column: Cells) -> bool:
    if column.dtype == object:
        if len(column) > 10_000:  # longer than any table with a summary typed under it
            return False
        cells = [parse_number(spell(cell).replace(",", "."), ".") for cell in column]
        column = np.array(cells, dtype=float)
    above, last = column[:-1][np.isfinite(column[:-1])].astype(float), float(column[-1])
    if not above.size or above.min() == above.max():
        return False
    rounding = 1e-9 if last.is_integer() else 0.0051
    return min(abs(last - above.sum()), abs(last - above.mean())) <= rounding
