"""The cells of a table of counts, apart from its labels and totals."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.data.arguments import is_list
from reliability.data.cells.numbers import as_numbers, distinct_cells
from reliability.data.scores.categories import category_key
from reliability.data.screening.arithmetic import row_totals_of_counts
from reliability.data.source import rating_columns
from reliability.errors import RatingsError, TooLargeError
from reliability.messages import Message, Text
from reliability.words import counted, listed

MAX_RATINGS = 5_000_000


@dataclass(frozen=True, eq=False)
class Counts:
    frame: pd.DataFrame
    cells: Integers
    columns: list[Any]
    rows: list[Any] | None  # the rows' names, if they have any
    notes: tuple[Text, ...]


def read_counts(frame: pd.DataFrame, named: Mapping[str, Any], chosen: Any) -> Counts:
    automatic = not is_list(chosen)
    empty = [name for name in frame if name not in named.values() and frame[name].isna().all()]
    columns = [name for name in frame if name not in (*named.values(), *empty)]
    columns = columns if automatic else rating_columns(frame, chosen, ())
    if not named and _lists_pairs(frame[columns]):
        return _pivoted(frame[columns])
    first, stub = next((name for name in frame if name not in empty), None), named.get("subject")
    if columns and stub is None and first not in named.values():
        is_stub = _names_rows(frame, columns) if automatic else first not in columns
        stub, columns = (first, columns[automatic:]) if is_stub else (None, columns)
    if len(columns) < 2:
        raise RatingsError("A table of counts needs a column for each of two categories or more.")
    cells, notes = _whole_numbers(frame, columns)
    has_names = not isinstance(frame.index, pd.RangeIndex) and "source" not in frame.attrs
    rows = list(frame[stub]) if stub is not None else list(frame.index) if has_names else None
    if automatic and empty:
        notes += (f"Left out for being empty: {listed(map(repr, empty), most=5)}.",)
    counts = _without_totals(Counts(frame, cells, columns, rows, notes))
    _refuse_wrong_totals(counts.cells, f"Column {counts.columns[-1]!r}")
    _refuse_wrong_totals(counts.cells.T, "The last row")
    if automatic and not shared_categories(counts) and len(cells) > len(counts.columns):
        _refuse_strays(counts)
    return counts


def _lists_pairs(frame: pd.DataFrame) -> bool:
    """Whether each row is two ratings and their frequency, as for SPSS's WEIGHT CASES."""
    if frame.shape[1] != 3 or frame.iloc[:, :2].duplicated().any() or frame.isna().any(axis=None):
        return False
    first, second = (set(keys_of(frame.iloc[:, at].unique())) for at in (0, 1))
    if _holds_words(frame.iloc[:, 1]):
        return 2 * len(first & second) > len(first | second)
    # Numbered grades must fill much of a square, where counts of three categories would repeat.
    square = first == second and len(first) ** 2 <= 2 * len(frame) and len(frame) > 3
    names_categories = all(isinstance(key, float) for key in keys_of(frame.columns[1:]))
    return square and not names_categories and frame.sum(axis=1, numeric_only=True).nunique() > 1


def _pivoted(frame: pd.DataFrame) -> Counts:
    first, second, frequency = frame.columns
    counted_rows = frame[[first, second]].assign(
        **{"": _whole_numbers(frame, [frequency])[0][:, 0]}
    )
    crossed = counted_rows.pivot_table("", first, second, "sum", fill_value=0, observed=True)
    note = f"Column {frequency!r} was taken for the number of subjects with each pair of ratings."
    return Counts(crossed, crossed.to_numpy(np.intp), list(crossed), list(crossed.index), (note,))


def _keys_in(column: pd.Series) -> set[Any]:
    return set(keys_of(distinct_cells(column)[1])) - {None}


def _holds_words(column: pd.Series) -> bool:
    cells = _keys_in(column)
    return bool(cells) and all(isinstance(cell, str) for cell in cells)


def _names_rows(frame: pd.DataFrame, columns: list[Any]) -> bool:
    """Whether the first column holds words, or the same numbered grades as the other headers."""
    cells, (corner, *headers) = _keys_in(frame[columns[0]]), keys_of(columns)
    graded = not isinstance(corner, float) and 2 * len(cells & set(headers)) > len(frame)
    return graded or _holds_words(frame[columns[0]])


def _whole_numbers(frame: pd.DataFrame, columns: list[Any]) -> tuple[Integers, tuple[Text, ...]]:
    decimal = frame.attrs.get("decimal") or "."
    if worded := [name for name in columns if _holds_words(frame[name])]:
        raise RatingsError(
            Message(
                "Column {name!r} holds words, not counts. List the columns of counts in "
                "{ratings=[...]}, or leave out {counts=True} if these are single ratings.",
                name=worded[0],
            )
        )
    numbers = np.column_stack([as_numbers(frame[name], decimal=decimal) for name in columns])
    blanks, cells = int(np.isnan(numbers).sum()), np.nan_to_num(numbers)
    if len(bad := np.argwhere((cells < 0) | (cells % 1 > 0))):
        row, column = bad[0]
        raise RatingsError(
            f"Counts are whole numbers of zero or more, but column {columns[column]!r} has "
            f"{cells[row, column]:g} in row {frame.index[row]}. Give counts, not percentages."
        )
    if not cells.any():
        raise RatingsError("Every count is 0, so there are no ratings.")
    if cells.sum() > MAX_RATINGS:
        raise TooLargeError(
            f"The counts add up to {cells.sum():,.0f}; the limit is {MAX_RATINGS:,}."
        )
    note = Message("Taken as 0: {cells}.", routine=True, cells=counted(blanks, "blank cell"))
    return cells.astype(np.intp), (note,) * bool(blanks)


def _without_totals(counts: Counts) -> Counts:
    cells, columns, rows = counts.cells, counts.columns, counts.rows
    across = len(columns) > 2 and np.array_equal(cells[:, -1], cells[:, :-1].sum(axis=1))
    down = len(cells) > 2 and np.array_equal(cells[-1], cells[:-1].sum(axis=0))
    if rows and keys_of(rows[-1:]) == keys_of(columns[-1:]):  # a category, unless both are totals
        across = down = across and down
    note = "Left out: {which}, which is the total of the others."
    if across:
        notes = (*counts.notes, note.format(which=f"column {columns[-1]!r}"))
        counts = replace(counts, cells=cells[:, :-1], columns=columns[:-1], notes=notes)
    if down:
        notes = (*counts.notes, note.format(which="the last row"))
        frame, rows = counts.frame.iloc[:-1], rows and rows[:-1]
        counts = replace(counts, frame=frame, cells=counts.cells[:-1], rows=rows, notes=notes)
    return counts


def _refuse_wrong_totals(cells: Integers, which: str) -> None:
    """Totals with a slip in them would be taken for a category or a subject."""
    last, others = cells[:, -1], cells[:, :-1]
    equal = (last == others.sum(axis=1)) & (np.count_nonzero(others, axis=1) > 0)
    if others.shape[1] > 1 and equal.mean() > 0.5 and (last >= others.max(axis=1)).all():
        raise RatingsError(
            f"{which} looks like totals, but does not match the other counts everywhere. Check the "
            "counts, and delete the totals."
        )


def _refuse_strays(counts: Counts) -> None:
    """An ID or an age among the columns would be taken for a category."""
    cells = counts.cells[:2_000].astype(float)
    if not np.ptp(cells.sum(axis=1)):
        return
    widest = int(cells.var(axis=0).argmax())
    column, rest = cells[:, widest], np.delete(cells, widest, axis=1)
    uneven = row_totals_of_counts(cells) is None
    even_without = uneven and (not np.ptp(rest.sum(axis=1)) or row_totals_of_counts(rest))
    many_values = len(np.unique(column)) > max(2 * rest.sum(axis=1).max(), 7)
    if even_without or many_values or (np.diff(column) == 1).all():
        raise RatingsError(
            Message(
                "Column {name!r} does not look like the counts of a category: it runs from "
                "{least:,.0f} to {most:,.0f}, and makes the rows' totals differ.\nIf it names the "
                "subjects, {pass} {subject=name}. Otherwise list the columns of the categories, "
                "with or without it, in {ratings=[...]}.",
                name=counts.columns[widest],
                least=column.min(),
                most=column.max(),
            )
        )


def shared_categories(counts: Counts) -> set[Any]:
    """The categories that name both a row and a column. Many rows are subjects."""
    if counts.rows is None or len(counts.rows) > len(counts.columns) + 2:
        return set()
    return set(keys_of(counts.rows)) & set(keys_of(counts.columns))


def keys_of(labels: Iterable[Any]) -> list[Any]:
    return [category_key(label, ".") for label in labels]
