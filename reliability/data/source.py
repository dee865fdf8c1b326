"""A path, DataFrame or array to a DataFrame, and the choice of its rating columns."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import (
    Data,
    as_list,
    column_list,
    find_column,
    is_all,
    is_path,
    reading_options,
)
from reliability.data.frames import as_frame, has_named_columns
from reliability.data.missing import Missing, missing_note
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, Text


def is_array(data: Data) -> bool:
    return not isinstance(data, pd.DataFrame | str | PathLike) and not has_named_columns(data)


def open_frame(data: Data, arguments: Mapping[str, Any], labels: Iterable[Any]) -> pd.DataFrame:
    """`labels` names the columns that hold identifiers, which a file must keep as written."""
    options = reading_options(arguments)
    labels, counts = list(labels), bool(arguments.get("counts"))
    if is_path(data):
        from reliability.data.files import read_table

        return read_table(data, labels=[str(label) for label in labels], counts=counts, **options)
    if unusable := options.keys() - {"missing", "decimal"}:
        raise RatingsError(
            Message(
                "{argument} applies only when the data are a file's path.",
                argument=Argument(min(unusable)),
            )
        )
    frame = data if isinstance(data, pd.DataFrame) else _frame_of(data)
    if frame.empty:
        raise RatingsError("The data have no rows or no columns.")
    if "missing" in options:
        frame = _blanked(frame, Missing.of(options["missing"]), labels)
    if is_array(data) or counts:
        return frame
    from reliability.data.files.summaries import without_summary_rows

    return without_summary_rows(frame, labels)


def reading_notes(frame: pd.DataFrame) -> list[Text]:
    """What was skipped or guessed. `read_ratings` hands its notes to the user as plain text."""
    routine = frame.attrs.get("routine_notes", ())
    return [
        Message("{note}", routine=True, note=note) if note in routine else note
        for note in frame.attrs.get("notes", ())
    ]


def with_notes(frame: pd.DataFrame, *notes: Text) -> pd.DataFrame:
    """A copy that shares the cells."""
    noted = frame.copy(deep=False)
    noted.attrs = {**frame.attrs, "notes": (*frame.attrs.get("notes", ()), *notes)}
    return noted


def _blanked(frame: pd.DataFrame, missing: Missing, labels: list[Any]) -> pd.DataFrame:
    """A copy with the codes made gaps, except in the columns of identifiers."""
    gaps = frame.isin([*missing.texts, *missing.numbers])
    gaps.loc[:, gaps.columns.to_flat_index().isin(labels)] = False
    count = int(gaps.to_numpy().sum())
    return with_notes(frame.mask(gaps), missing_note(f"{count:,}")) if count else frame


def _frame_of(data: Any) -> pd.DataFrame:
    if has_named_columns(data) and not isinstance(data, Mapping):
        return as_frame(data)
    try:
        if isinstance(data, Mapping):
            return pd.DataFrame(data)
        values = np.ma.filled(data.astype(float), np.nan) if np.ma.isMA(data) else np.asarray(data)
    except ValueError as error:
        raise RatingsError(
            "The rows or columns of the data differ in length. Mark each gap with NaN."
        ) from error
    if values.ndim != 2:
        raise RatingsError(
            "The data must be a DataFrame, a file's path, or a 2-D array of subjects by raters; "
            f"this {type(data).__name__} has {values.ndim} dimensions."
        )
    rows, columns = values.shape
    # A list that mixes text with NaN or None must not be turned into strings.
    cells = data if values.dtype.kind == "U" else values
    return pd.DataFrame(cells, index=range(1, rows + 1), columns=range(1, columns + 1))


def rating_columns(frame: pd.DataFrame, ratings: Any, taken: Iterable[Any]) -> list[Any]:
    """The columns of wide data. "all" is every column that has no other role."""
    others = set(taken)
    names = [name for name in frame if name not in others] if is_all(ratings) else as_list(ratings)
    return [find_column(frame, name, "ratings") for name in names]


def no_roles_error(frame: pd.DataFrame) -> RatingsError:
    return RatingsError(
        Message(
            "Say which column is which. The columns are {columns}.\n"
            "With a row a rating, pass {subject=}, {rater=} and {score=}. With a row a subject and "
            "a column a rater, pass {ratings=[...]} or {ratings='all'}.",
            columns=column_list(frame),
        )
    )
