"""Rows of delimited text to columns: numbers at pandas' speed where that is safe, else text."""

import io
import re
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from reliability.data.cells.numbers import MISSING_MARKERS
from reliability.data.files.decimal_mark import evident_mark
from reliability.data.files.table import Cells

# From 3.1 pandas always rounds correctly, and warns about this option.
_PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS_VERSION < (3, 1) else {}

_QUOTED_COMMA_NUMBER = re.compile(rb'"[-+ ]*[0-9][0-9.]*,[0-9][0-9.,]* *"')
_POINT_BEFORE_THREE_DIGITS = re.compile(rb"\.[0-9]{3}(?![0-9])")
_COMMA_BETWEEN_DIGITS = re.compile(rb",(?<=[0-9],)[0-9]")


def parse_columns(
    body: bytes,
    separator: str,
    width: int,
    *,
    first_rows: list[list[str]],
    is_label: list[bool],
    decimal: str | None,
) -> list[Cells]:
    """The `width` columns of `body`, which is UTF-8 text with no header."""
    if decimal == "," or _spelling_matters(body, separator, first_rows):
        return _parse(body, separator, width, dtype=object, na_values=[""])
    # Other markers leave their column as text, which is only slower. Error cells get counted.
    seen = {*chain.from_iterable(first_rows), *["NA"] * (b"NA" in body)}
    markers = [marker for marker in MISSING_MARKERS & seen if marker and marker[0] != "#"]
    columns = _parse(body, separator, width, na_values=["", *markers])
    # A row of nothing but NA must not pass for an empty one, which nobody counts.
    has_empty_row = bool(markers) and np.logical_and.reduce([pd.isna(c) for c in columns]).any()
    doubtful = [
        position
        for position, (column, label) in enumerate(zip_longest(columns, is_label))
        if has_empty_row or _may_have_lost_spelling(column, bool(label), bool(markers))
    ]
    if doubtful:
        texts = _parse(body, separator, width, dtype=object, na_values=[""], usecols=doubtful)
        for position, text in zip(doubtful, texts, strict=True):
            columns[position] = text
    return columns


def _parse(body: bytes, separator: str, width: int, **conversion: object) -> list[Cells]:
    # A leading row of blanks would be misjudged by pandas, so give it a header of full width.
    header = separator.join(map(str, range(width))).encode() + b"\n"
    frame = pd.read_csv(
        io.BytesIO(header + body),
        sep=separator,
        index_col=False,
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        **_EXACT_FLOATS,
        **conversion,
    )
    if conversion.get("dtype") is object:  # quicker for thousands of columns
        return list(frame.to_numpy().T)
    return [np.asarray(column) for _, column in frame.items()]


def _spelling_matters(body: bytes, separator: str, first_rows: list[list[str]]) -> bool:
    """Whether pandas' fast conversion to numbers could misread a field, as 007 or 1.234."""
    if _has_padded_number(body, separator):
        return True
    if separator == ",":
        return b'"' in body and bool(_QUOTED_COMMA_NUMBER.search(body))
    if _COMMA_BETWEEN_DIGITS.search(body):
        return True
    shows_point = evident_mark(field for row in first_rows for field in row) == "."
    return not shows_point and bool(_POINT_BEFORE_THREE_DIGITS.search(body))


def _has_padded_number(body: bytes, separator: str) -> bool:
    """Whether a field starts like 007 or +7."""
    codes = np.frombuffer(body, np.uint8)
    # The body ends in a line break, which therefore also stands "before" its first character.
    opens_field = codes == ord(separator)
    opens_field |= codes <= ord('"')  # also line breaks, tabs and spaces
    first, second = codes[:-1], codes[1:]
    padded = (first == ord("0")) | (first == ord("+"))
    padded &= np.roll(opens_field, 1)[:-1]
    following = second[padded]
    return bool(((following >= ord("0")) & (following <= ord("9"))).any())


def _may_have_lost_spelling(column: Cells, is_label: bool, has_markers: bool) -> bool:
    kind = column.dtype.kind
    if kind == "O":
        # pandas puts huge integers and booleans with gaps here. Among words, NA may be initials.
        is_text = pd.api.types.infer_dtype(column) in ("string", "empty")
        return not is_text or (has_markers and bool(pd.isna(column).any()))
    if kind != "f":
        return kind == "u" or (kind == "b" and is_label)
    sizes = np.abs(column[~np.isnan(column)])
    if is_label or sizes.max(initial=0) >= 1e15:
        return True
    # Identifiers such as 1.1 ... 1.10 have no fraction below .1, and the two spellings collide.
    fractions = sizes - np.floor(sizes)
    return bool(sizes.size and abs(fractions.min() - 0.1) < 1e-9)
