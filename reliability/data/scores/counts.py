"""A table of counts, or two raters' cross table, written out as a row a rating."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.data.arguments import Data, as_list, find_column
from reliability.data.frames import is_array
from reliability.data.layouts.pattern import is_laid_out
from reliability.data.loading import open_plain
from reliability.data.scores.categories import Categories, category_key, code_categories
from reliability.data.scores.count_cells import Counts, keys_of, read_counts, shared_categories
from reliability.data.source import reading_notes
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Argument, Message
from reliability.words import counted, listed

_LABELS = ("subject", "centre", "cluster")
_SCORE, _SUBJECT, _RATER = "", " ", "  "  # no header is blank, so none of these is taken
_MAY_BE_RATERS = Message(
    "The columns rise and fall together, as raters' scores do and counts seldom do. If they are "
    "raters, this result is wrong: leave out {counts=True}.",
    kind="counts doubted",
)


def load_counts(
    data: Data,
    arguments: Mapping[str, Any],
    categories: Iterable[Any] | None,
    *,
    two_raters: bool,
    ordered: bool,
) -> tuple[Table, np.ndarray, Categories]:
    """The table, its scores' codes and their categories. The flags say what the analysis needs."""
    _refuse_other_layouts(data, arguments)
    frame, arguments, parts = open_plain(data, arguments, ())
    named = {
        role: find_column(frame, arguments[role], role)
        for role in _LABELS
        if arguments.get(role) is not None
    }
    counts = read_counts(frame.drop(columns=parts), named, arguments.get("ratings"))
    if is_array(data):
        names = as_list(categories)
        columns = names if len(names) == len(counts.columns) else counts.columns
        counts = replace(counts, columns=columns, rows=None)
    if _is_cross_table(counts, named, two_raters):
        long, labels, roles, note = _from_cross_table(counts, named)
    else:
        long, labels, roles, note = _from_subjects(counts, named)
    notes = (*reading_notes(frame), Message("{note}", routine=True, note=note), *counts.notes)
    if "rater" not in roles and _vary_together(counts.cells):
        notes += (_MAY_BE_RATERS,)
    long.attrs = {"source": None, **frame.attrs, "notes": notes, "routine_notes": ()}
    table = Table.load(long, roles | {"score": _SCORE, "nested": arguments.get("nested")})
    if categories is not None:
        return table, *code_categories(table, categories)
    return table, *_as_headed(table, labels, ordered)


def _refuse_other_layouts(data: Data, arguments: Mapping[str, Any]) -> None:
    for name in ("rater", "score", "occasion", "columns"):
        if arguments.get(name) is not None:
            raise RatingsError(
                Message(
                    "{counts=True} is for a table with a column a category, and {argument} for "
                    "one of single ratings. {Pass} one or the other.",
                    argument=Argument(name),
                )
            )
    if is_laid_out(data, arguments):
        raise RatingsError(Message("{counts=True} reads one table, from one sheet of one file."))


def _vary_together(cells: Integers) -> bool:
    return len(cells) >= 10 and cells.sum(axis=1).var() > 1.3 * cells.var(axis=0).sum()


def _is_cross_table(counts: Counts, named: Mapping[str, Any], two_raters: bool) -> bool:
    (n_rows, n_columns), shared = counts.cells.shape, shared_categories(counts)
    if any(isinstance(key, str) for key in shared):
        return True
    if not shared and (counts.rows is not None or n_rows != n_columns):
        if two_raters or n_rows <= n_columns:
            raise RatingsError(Message(_NOT_CROSSED if two_raters else _FEW_ROWS, **_names(counts)))
        return False
    even = not np.ptp(counts.cells.sum(axis=1))
    if two_raters or (n_rows <= 3 if even else "subject" not in named):
        return True
    if "subject" in named and even:
        return False
    raise RatingsError(Message(_FEW_ROWS, **_names(counts)))


_NOT_CROSSED = (
    "This analysis needs the cross table of two raters, with the same categories down the side "
    "as along the top. This table has the columns {columns}, and {rows}.\nIf each row is a "
    "subject, the counts do not say who gave which rating: use {fleiss_kappa()} or "
    "{categorical_agreement()}."
)
_FEW_ROWS = (
    "It is not clear whether this is a cross table of two raters or has a row a subject. It has "
    "the columns {columns}, and {rows}.\nIn a cross table, give the rows and the columns the same "
    "names, in words that are spelt alike. With a row a subject, there must be more subjects than "
    "categories."
)


def _names(counts: Counts) -> dict[str, Any]:
    rows = counted(len(counts.cells), "row")
    if counts.rows is not None:
        rows = f"the rows {listed(map(repr, counts.rows), most=4)}"
    return {"columns": listed(map(repr, counts.columns), most=6), "rows": rows}


_Written = tuple[pd.DataFrame, list[Any], dict[str, Any], str]  # with categories, roles and a note


def _from_subjects(counts: Counts, named: Mapping[str, Any]) -> _Written:
    frame, cells = counts.frame, counts.cells
    labels = frame[list(dict.fromkeys(named.values()))]
    if "subject" in named and (again := labels.dropna().duplicated()).any():
        raise RatingsError(
            f"In {named['subject']!r}, row {again.idxmax()} repeats the label of an earlier row. "
            "A table of counts has one row a subject."
        )
    rows, columns = (np.repeat(at.ravel(), cells.ravel()) for at in np.indices(cells.shape))
    long = labels.iloc[rows].assign(**{_SUBJECT: rows, _SCORE: _labelled(counts.columns, columns)})
    note = "The data were read as counts of ratings, with a row a subject and a column a category."
    if empty := np.count_nonzero(cells.sum(axis=1) == 0):
        note += f" Left out: {counted(int(empty), 'row')} with no ratings."
    return long, counts.columns, {"subject": _SUBJECT, **named}, note


def _from_cross_table(counts: Counts, named: Mapping[str, Any]) -> _Written:
    if holder := next((role for role in named if role != "subject"), None):
        raise RatingsError(
            Message(
                "A cross table does not say which subjects are in which {role}. Give a row a "
                "subject, or leave out {argument}.",
                role=holder,
                argument=Argument(holder),
            )
        )
    cells, sides = counts.cells, (counts.rows or counts.columns, counts.columns)
    _require_matching(*sides)
    places = (np.repeat(at.ravel(), cells.ravel()) for at in np.indices(cells.shape))
    n, raters = cells.sum(), ["Row rater", "Column rater"]
    names = [counts.frame.index.name, counts.frame.columns.name]
    raters = names if all(names) and names[0] != names[1] else raters
    long = pd.DataFrame(
        {
            _SUBJECT: np.tile(np.arange(n), 2),
            _RATER: pd.Categorical.from_codes(np.repeat([0, 1], n), pd.Index(raters)),
            _SCORE: np.concatenate(list(map(_labelled, sides, places))),
        }
    )
    # A category that only one rater used has its place among that rater's.
    fuller, other = sides if len(sides[0]) > len(sides[1]) else sides[::-1]
    known = set(keys_of(fuller))
    labels = [*fuller, *(name for name in other if category_key(name, ".") not in known)]
    note = f"The data were read as two raters' cross table of {counted(n, 'subject')}."
    return long, labels, {"subject": _SUBJECT, "rater": _RATER}, note


def _require_matching(rows: list[Any], columns: list[Any]) -> None:
    down, across = set(keys_of(rows)), set(keys_of(columns))
    if pd.isna(rows).any() or len(down) < len(rows):
        raise RatingsError("Each row of a cross table needs a category of its own at its start.")
    if down - across and any(isinstance(key, str) for key in across - down):
        row, column = (min(map(str, only)) for only in (down - across, across - down))
        raise RatingsError(
            f"The cross table has a row {row!r} but no such column, and a column {column!r} but no "
            "such row.\nIf they are one category, spell them alike. If not, add the missing row "
            "and column, filled with 0."
        )


def _as_headed(table: Table, labels: list[Any], ordered: bool) -> tuple[np.ndarray, Categories]:
    """Words keep the order of the columns, unless a program may have sorted them."""
    keys = keys_of(labels)
    if all(isinstance(key, float) for key in keys):
        codes, scale = code_categories(table, sorted(keys))
        return codes, replace(scale, order="numbers")
    codes, scale = code_categories(table, labels)
    names = [str(label).casefold() for label in labels]
    return codes, scale if ordered and names != sorted(names) else replace(scale, order=None)


def _labelled(labels: list[Any], places: Integers) -> np.ndarray:
    return np.fromiter(labels, dtype=object, count=len(labels))[places]
