"""Arrays and other libraries' tables, such as Polars's and Arrow's, to a pandas DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import is_path
from reliability.errors import RatingsError

_CONVERTERS = ("collect_schema", "to_pandas", "toPandas", "__arrow_c_stream__")


def is_array(data: Any) -> bool:
    return not (isinstance(data, pd.DataFrame) or is_path(data) or _has_named_columns(data))


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if _has_named_columns(data) and not isinstance(data, Mapping):
        return _from_table(data)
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


def _has_named_columns(data: Any) -> bool:
    """Whether `data` is a table whose columns have names, and not a bare array."""
    if hasattr(data, "dims") and hasattr(data, "shape"):  # xarray's labelled arrays
        return False
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if isinstance(data, list | tuple):
        return bool(data) and (isinstance(data[0], Mapping) or hasattr(data[0], "_fields"))
    return isinstance(data, Mapping) or any(hasattr(type(data), name) for name in _CONVERTERS)


def _from_table(data: Any) -> pd.DataFrame:
    """For a table with named columns, other than a mapping."""
    if hasattr(data, "collect_schema") and hasattr(data, "lazy"):
        table = data.lazy().collect()
        return pd.DataFrame(
            {column.name: _polars_column(column) for column in table.iter_columns()}
        )
    if isinstance(data, np.ndarray | list | tuple):
        frame = pd.DataFrame(list(data) if isinstance(data, tuple) else data)
    elif hasattr(data, "column_names") and hasattr(data, "__arrow_c_stream__"):
        frame = _from_arrow(data)
    elif hasattr(data, "to_pandas"):
        frame = data.to_pandas()
    elif hasattr(data, "toPandas"):
        frame = data.toPandas()
    else:
        frame = None if isinstance(data, pd.Series) else _from_arrow(data)
    if not isinstance(frame, pd.DataFrame):
        raise RatingsError(
            f"The data must be a table, and this {type(data).__name__} is a single column."
        )
    return frame


def _polars_column(column: Any) -> Any:
    """Polars's own `to_pandas` needs pyarrow, which its users often lack."""
    if type(column.dtype).__name__ == "Enum":
        order = column.dtype.categories.to_list()
        return pd.Categorical(column.to_list(), order, ordered=True)
    if column.dtype.is_integer() and column.null_count():
        return pd.array(column.to_list())  # floats would merge long identifiers
    return pd.Series(column.to_list()) if column.dtype.is_nested() else column.to_numpy()


def _from_arrow(data: Any) -> pd.DataFrame:
    try:
        import pyarrow
    except ImportError as error:
        raise RatingsError(
            f"Reading a {type(data).__name__} needs pyarrow. Run `pip install pyarrow`, or pass "
            "a pandas DataFrame."
        ) from error
    return pyarrow.table(data).to_pandas(integer_object_nulls=True)
