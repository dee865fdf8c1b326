"""A path, DataFrame or array to a DataFrame, and the choice of its rating columns."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats, Integers
from reliability.errors import RatingsError
from reliability.ratings.arguments import Data, FileArguments, as_list, column_list, find_column
from reliability.ratings.missing import Missing
from reliability.ratings.numbers import MISSING_MARKERS

_ID_NAME = re.compile(
    r"(subj(ect)?|patient|participant|person|case|target|sample|row|record)?[ _.-]*"
    r"(id|no|nr|num(ber)?|code|index|#)?\.?|.*[ _.-](id|no|nr|number)\.?|unnamed: ?\d+|pid|mrn"
    r"|(?-i:.*[a-z]I[Dd])|.*(번호|编号)",
    re.IGNORECASE,
)
_SUMMARY_NAME = re.compile(
    r"mean|average|avg|median|total|sum|diff(erence)?|sd|mittel(wert)?|summe|평균|합계|平均值?|合计",
    re.IGNORECASE,
)


def is_array(data: Data) -> bool:
    return not isinstance(data, pd.DataFrame | str | PathLike | Mapping)


def open_frame(data: Data, arguments: Mapping[str, Any], labels: Iterable[Any]) -> pd.DataFrame:
    """`labels` names the columns that hold identifiers, which a file must keep as written."""
    options = {
        name: arguments[name]
        for name in FileArguments.__annotations__
        if arguments.get(name) is not None
    }
    if isinstance(data, str | PathLike):
        from reliability.ratings.files import read_table

        return read_table(data, labels=[str(label) for label in labels], **options)
    if unusable := options.keys() - {"missing", "decimal"}:
        raise RatingsError(f"{min(unusable)}= applies only when the data are a file's path.")
    frame = data if isinstance(data, pd.DataFrame) else _frame_of(data)
    if frame.empty:
        raise RatingsError("The data have no rows or no columns.")
    if "missing" in options:
        frame = Missing.of(options["missing"]).blanked(frame, list(labels))
    return frame


def _frame_of(data: Any) -> pd.DataFrame:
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
    if not (isinstance(ratings, str) and ratings == "all"):
        return [find_column(frame, name, "ratings") for name in as_list(ratings)]
    others = set(taken)
    columns = [find_column(frame, name, "ratings") for name in frame if name not in others]
    numbers = frame[columns].select_dtypes("number").astype(float)
    typical = numbers.sum(axis=1).to_numpy(), numbers.count(axis=1).to_numpy()
    for column in columns:
        if _SUMMARY_NAME.fullmatch(str(column).strip()):
            raise RatingsError(
                f"Column {column!r} looks like a summary of the ratings, and ratings='all' would "
                "count it as a rater.\nList the rating columns in ratings=[...]."
            )
        if _looks_like_ids(frame[column], numbers, *typical):
            raise RatingsError(
                f"Column {column!r} looks like identifiers, not ratings, and ratings='all' would "
                f"count it as a rater.\nPass subject={column!r}, or list the rating columns in "
                "ratings=[...]."
            )
    return columns


def no_roles_error(frame: pd.DataFrame) -> RatingsError:
    return RatingsError(
        f"Say which column is which. The columns are {column_list(frame)}.\n"
        "With a row a rating, pass subject=, rater= and score=. With a row a subject and a column "
        "a rater, pass ratings=[...] or ratings='all'."
    )


def _looks_like_ids(
    column: pd.Series, numbers: pd.DataFrame, sums: Floats, counts: Integers
) -> bool:
    """`numbers` are all the numeric candidates, with their `sums` and `counts` by row."""
    name = column.name
    if isinstance(name, str) and name.strip() and _ID_NAME.fullmatch(name.strip()):
        return True
    if len(column) < 5:
        return False
    if column.dtype.kind not in "fiu":
        text = column[~column.isin(MISSING_MARKERS)].astype(str)
        return column.is_unique and bool(text.str.contains("[A-Za-z]|^0[0-9]").all())
    values = column.to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).all() or (values % 1).any():
        return False
    steps = np.diff(np.sort(values))
    if not steps.all():
        return False
    typical = ((sums - values) / np.maximum(counts - 1, 1))[counts > 1]
    if len(typical) and np.ptp(values) > 50 * np.abs(typical).max():
        return True  # record numbers dwarf the scores
    if not ((np.diff(values) > 0).all() or (steps == 1).all()):
        return False
    if counts.max() < 2:
        return True  # the only numbers among text grades
    # Serial whole numbers are still ratings if they are ranks, or if they track the other raters.
    neighbour = numbers.iloc[:, int(numbers.columns[0] == name)]
    if neighbour.sum() == values.sum():
        return False
    gaps = values[counts > 1] - typical
    return bool(gaps.std() > 0.8 * values.std() or abs(gaps.mean()) > 5 * values.std())
