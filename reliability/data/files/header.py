"""Finds the row of column names under any title, and names the columns from it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, starmap
from statistics import median_high
from string import ascii_uppercase
from typing import Any

import numpy as np

from reliability.data.arguments import REPEATED_NAME
from reliability.data.cells.numbers import MISSING_MARKERS, is_number
from reliability.data.cells.spelling import shape_of
from reliability.data.files.rows import drop_rows_without_data
from reliability.data.files.summaries import drop_summary_rows
from reliability.data.files.table import (
    Cells,
    Request,
    Table,
    column_letter,
    is_blank,
    listed,
    named_rows,
    preview,
)
from reliability.errors import RatingsError
from reliability.messages import Message

HEAD_ROWS = 60
_COLUMNS_COMPARED = 50

Row = list[str]


def find_header(head: list[Row], file_name: str) -> int:
    """The position of the header among the first rows, whose cells are stripped text."""
    filled = [0 if _is_separator_hint(row) else len(row) - row.count("") for row in head]
    if not any(filled):
        raise RatingsError(
            f"{file_name} has no table in its first {HEAD_ROWS} rows. Check that it is the right "
            "file, with column names above the data."
        )
    # The later rows show the table's width, whatever the title or one overlong row holds.
    counts = [count for count in filled if count > 1] or [1]
    usual = median_high(counts[len(counts) // 2 :])
    header = next(position for position, count in enumerate(filled) if 2 * count > usual)
    for later in range(header + 1, len(head) - 1):
        if 2 * filled[later] > usual and _is_better_header(head, header, later):
            return later
        if filled[later] >= usual and not _has_only_names(head[later]):
            break
    # A header with many unnamed columns can be less than half full.
    if header and filled[header - 1] > 1:
        row = head[header]
        if all(map(is_number, filter(None, row))) or looks_like_data(row, head[header + 1 :]):
            return header - 1
    return header


def table_under_header(
    head: list[Row],
    header: int,
    columns: list[Cells],
    file_name: str,
    request: Request,
    headers: list[tuple[str, ...]],
    computed_rows: Sequence[int] = (),
) -> Table:
    """The table whose `columns` start under row `header`, less the rows and columns of no data."""
    names = [" ".join(name.splitlines()) for name in head[header]]
    names += [""] * (len(columns) - len(names))
    rows = np.arange(len(columns[0])) + header + 2
    table = Table(names, columns, rows, computed_rows=computed_rows)
    _check_header(head, header, file_name)
    _note_header(table, head, header, request.header_rows)
    drop_rows_without_data(table)
    if not request.counts:
        drop_summary_rows(table, request.labels, request.missing)
    kept = [at for at, name in enumerate(names) if name or not is_blank(table.columns[at]).all()]
    table.columns, table.positions = [table.columns[at] for at in kept], kept
    table.headers = [headers[at] for at in kept] if headers else []
    table.names = [names[at] or f"column {column_letter(at)}" for at in kept]
    if unnamed := [repr(f"column {column_letter(at)}") for at in kept if not names[at]]:
        table.note_layout(
            f"Columns with no name in row {header + 1} were called {listed(unnamed)}."
        )
    return table


def _check_header(head: list[Row], header: int, file_name: str) -> None:
    names = head[header]
    if looks_like_data(names, head[header + 1 :]):
        raise RatingsError(
            Message(
                "{file_name} seems to have no header: row {row} is {cells}, which looks like "
                "data.\n"
                "Add a row of column names. If these are the names, start each with a word, as in "
                "'rater 1'. If the fields were split wrongly, {pass} {sep=}.",
                file_name=file_name,
                row=header + 1,
                cells=preview(names),
            )
        )
    if repeat := repeated_name(names, header + 1):
        raise RatingsError(
            Message(
                "{count} columns of {file_name} are named {name!r} (cells {cells}).\n"
                "Give each column a name of its own. If there are several rows of names, give "
                "{columns=} a pattern for each.",
                kind=REPEATED_NAME,
                file_name=file_name,
                count=repeat["count"],
                name=repeat["name"],
                cells=repeat["cells"],
            )
        )


def repeated_name(names: Row, row: int) -> dict[str, Any]:
    """The first `name` that recurs, with its `count` and `cells`, or nothing."""
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            cells = [f"{column_letter(at)}{row}" for at, other in enumerate(names) if other == name]
            return {"name": name, "count": count, "cells": listed(cells)}
    return {}


def _note_header(table: Table, head: list[Row], header: int, count: int) -> None:
    titles = [position + 1 for position, row in enumerate(head[:header]) if any(row)]
    if titles:
        table.note_layout(
            f"The column names were taken from {named_rows(range(header + 2 - count, header + 2))}"
            f", skipping {named_rows(titles)} ({preview(head[titles[0] - 1])})."
        )
    names, below = head[header], head[header + 1 :]
    if any(map(is_number, names)) or (_recurs(names, below) and not _is_plain_header(names, below)):
        table.note_layout(
            f"Row {header + 1} ({preview(names)}) was read as column names, not as data."
        )


def _is_separator_hint(row: Row) -> bool:
    """Excel starts some files with a line such as sep=;."""
    return bool(row) and row[0].lower() == "sep="


def _is_better_header(head: list[Row], header: int, later: int) -> bool:
    """Whether the rows from `header` on are a preamble, such as 'Study:, A', to row `later`."""
    first, candidate, below = head[header], head[later], head[later + 1 :]
    is_repeat = list(map(str.casefold, candidate)) == list(map(str.casefold, first))
    if is_repeat or not _has_only_names(candidate) or _recurs(candidate, below):
        return False
    follows_blank_row = not any(head[later - 1])
    named = _filled(candidate)
    # A header often leaves just the column of row names unnamed, so that one proves nothing.
    if gained := named - _filled(first):
        has_numbers = any(is_number(cell) for row in below[:5] for cell in row)
        return gained != {min(named)} and (has_numbers or follows_blank_row)
    is_set_off = follows_blank_row or first[0][:1] == "#" or len(first) > len(candidate)
    return (
        is_set_off
        and all(_filled(row) <= named | {0} for row in below[:3])
        and any(_heads_numbers(candidate[at], _column(below, at)) for at in named)
    )


def _filled(row: Row) -> set[int]:
    return {position for position, cell in enumerate(row) if cell}


def _column(rows: list[Row], position: int) -> list[str]:
    return [row[position] for row in rows if len(row) > position and row[position]]


def _has_only_names(row: Row) -> bool:
    return not any(cell in MISSING_MARKERS or is_number(cell) for cell in row if cell)


def _cells_over(row: Row, below: list[Row]) -> list[tuple[str, list[str]]]:
    """Each cell of `row` with the cells under it, other than in a repeat of the row."""
    others = [other for other in below if other != row]
    return [(cell, _column(others, at)) for at, cell in enumerate(row[:_COLUMNS_COMPARED]) if cell]


def _recurs(row: Row, below: list[Row]) -> bool:
    return any(cell in under for cell, under in _cells_over(row, below))


def _is_plain_header(row: Row, below: list[Row]) -> bool:
    """Two words over numbers settle it, even if a column "treatment" also holds that word."""
    return sum(starmap(_heads_numbers, _cells_over(row, below))) > 1


def looks_like_data(row: Row, below: list[Row]) -> bool:
    cells = _cells_over(row, below)
    numbers = [(cell, under) for cell, under in cells if is_number(cell)]
    words = [(cell, under) for cell, under in cells if not is_number(cell)]
    n_new_words = sum(not _resembles(word, under) for word, under in words)
    if _letter_the_columns(row):
        return False
    if words and not n_new_words:  # unless they stand beside an unnamed column of identifiers
        return bool(row[0] or numbers) or len(_column(below, 0)) < len(below)
    if not numbers or 2 * n_new_words > len(cells) or any(starmap(_heads_numbers, words)):
        return False
    return not _number_the_columns(numbers, has_label=bool(words) or not row[0])


def _letter_the_columns(row: Row) -> bool:
    """Raters are called A, B, C far more often than the first subject is graded so."""
    return len(row) > 1 and [cell.upper() for cell in row] == list(ascii_uppercase[: len(row)])


def _number_the_columns(numbers: list[tuple[str, list[str]]], *, has_label: bool) -> bool:
    """Raters may be called 1, 2, 3 and visits 2019, 2021, but so may one subject's scores."""
    if len(numbers) < 2 or not all(number.isdecimal() for number, _ in numbers):
        return False
    steps = {int(second) - int(first) for (first, _), (second, _) in pairwise(numbers)}
    counts_up = steps == {1} and numbers[0][0] in ("0", "1")
    is_off_scale = any(number not in under for number, under in numbers)
    if has_label:
        return counts_up or (min(steps) > 0 and is_off_scale)
    return counts_up and is_off_scale


def _heads_numbers(word: str, under: list[str]) -> bool:
    return word not in MISSING_MARKERS and 2 * sum(map(is_number, under)) > len(under)


def _resembles(word: str, under: list[str]) -> bool:
    """Whether the cells under `word` repeat it but for digits, as P02 does P01."""
    return word in MISSING_MARKERS or shape_of(word) in map(shape_of, under)
