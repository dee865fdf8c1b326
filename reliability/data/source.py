"""A path, DataFrame or array to a DataFrame, and the choice of its rating columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reliability.data.arguments import (
    Data,
    as_list,
    find_column,
    is_all,
    is_path,
    reading_options,
)
from reliability.data.cells.missing import Missing, missing_note
from reliability.data.frames import as_frame, is_array
from reliability.data.origin import Layout
from reliability.errors import RatingsError
from reliability.messages import Argument, Message, Text


@dataclass(frozen=True, eq=False)
class Opened:
    """The user's data as one frame, whose columns the `arguments` name."""

    frame: pd.DataFrame
    arguments: Mapping[str, Any]
    reserved: Sequence[Any] = ()  # the columns that have a role elsewhere
    layout: Layout | None = None  # if the frame was rearranged from the user's
    measures: Sequence[Any] = ()  # the columns of scores that a layout gave
    reread: Callable[[], pd.DataFrame] | None = None  # a file's cells as they are spelt


def decimal_mark(arguments: Mapping[str, Any], attrs: Mapping[Any, Any]) -> str:
    """The user's, or else the one that the file was read with."""
    return arguments.get("decimal") or attrs.get("decimal") or "."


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
    frame = as_frame(data)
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


def rating_columns(frame: pd.DataFrame, ratings: Any, taken: Iterable[Any]) -> list[Any]:
    """The columns of wide data. "all" is every column that has no other role."""
    others = set(taken)
    names = [name for name in frame if name not in others] if is_all(ratings) else as_list(ratings)
    return [find_column(frame, name, "ratings") for name in names]
