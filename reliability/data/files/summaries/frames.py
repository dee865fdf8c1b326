"""The same check on a DataFrame, which may have been read from such a sheet with pandas."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from reliability.data.arguments import name_key
from reliability.data.cells.missing import Missing
from reliability.data.files.summaries.cells import last_digits
from reliability.data.files.summaries.marks import LONGEST_BLOCK, Mark, label_marks
from reliability.data.files.summaries.search import drop_summary_rows
from reliability.data.files.table import Table, as_cells

_ROWS_SAMPLED, _COLUMNS_SAMPLED = 100, 12


def without_summary_rows(frame: pd.DataFrame, labels: Sequence[object]) -> pd.DataFrame:
    """`frame` itself, or a copy with a note. `labels` names its columns of identifiers."""
    if "source" in frame.attrs:  # read by us, and so checked already
        return frame
    keys = frozenset(map(name_key, labels))
    if _has_integer_labels(frame, labels) or not _ends_oddly(_as_table(_last_rows(frame)), keys):
        return frame
    table = _as_table(frame)
    kept = frame.isna().all(axis=1).to_numpy(copy=True)
    table.keep_rows(~kept)
    drop_summary_rows(table, keys, Missing.of(None))
    if not table.notes:
        return frame
    kept[table.rows] = True
    data = frame[kept].infer_objects()
    data.attrs = {**frame.attrs, "notes": (*frame.attrs.get("notes", ()), *table.notes)}
    return data


def _has_integer_labels(frame: pd.DataFrame, labels: Sequence[object]) -> bool:
    """Identifiers stored as integers hold no word, blank or mean, so every row is a subject's."""
    names = {name for name in labels if isinstance(name, Hashable) and name in frame}
    kinds = [frame[name].values.dtype for name in names]
    whole = all(isinstance(kind, np.dtype) and kind.kind in "iu" for kind in kinds)
    return bool(kinds) and whole and frame.index.dtype.kind in "iu"


def _last_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Slicing a small table would cost more than checking it."""
    rows = frame if len(frame) <= _ROWS_SAMPLED else frame.iloc[-_ROWS_SAMPLED:]
    return rows if len(rows.columns) <= _COLUMNS_SAMPLED else rows.iloc[:, :_COLUMNS_SAMPLED]


def _as_table(frame: pd.DataFrame) -> Table:
    """Rows count from 0, as in pandas. An index of words, as df.loc["Mean"] makes, is a column."""
    columns = list(frame.items())
    if frame.index.dtype.kind == "O":
        columns.insert(0, ("", frame.index.get_level_values(0)))
    names = [str(name) for name, _ in columns]
    return Table(names, [as_cells(column) for _, column in columns], np.arange(len(frame)))


def _ends_oddly(table: Table, labels: frozenset[str]) -> bool:
    """A quick look for a word among the last codes, or for more decimals in the last scores."""
    split = max(len(table.rows) - LONGEST_BLOCK, (len(table.rows) + 1) // 2)
    for at, (name, cells) in enumerate(zip(table.names, table.columns, strict=True)):
        is_label = at == 0 or name_key(name) in labels
        if cells.dtype != object:
            steps = last_digits(cells)
            if steps[split:].min(initial=1) < steps[:split].min(initial=1):
                return True
        elif is_label and (label_marks([cells], len(cells))[split:] >= Mark.BLANK).any():
            return True
    return False
