"""Cells of any type to numbers, or to a message about the cells that are not numbers."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats, Integers
from reliability.data.cells.places import places_of
from reliability.data.cells.spelling import spelling_key, visible
from reliability.errors import RatingsError
from reliability.messages import Message, Text
from reliability.words import counted

# "none" and "-" are absent on purpose: both are grades on common rating scales.
MISSING_MARKERS = frozenset(
    spelling
    for marker in ("", ".", "NA", "N/A", "N.A.", "NaN", "<NA>", "#N/A", "#NULL!", "NULL")
    for spelling in (marker, marker.lower(), marker.upper(), marker.title())
)
# Among words these may be categories: not applicable, sodium, or a null result.
WORDLIKE_MARKERS = frozenset(
    marker for marker in MISSING_MARKERS if marker.upper() in ("NA", "N/A", "N.A.", "NULL")
)
OTHER_MARK = {".": ",", ",": "."}

_CELLS_SHOWN = 3
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{1,2}:[0-5]\d(?!\d)")
_TITRE = re.compile(r"1:\d+")
_STARTS_AS_NUMBER = re.compile(r"[-+<>≤≥$€£]?\s*[.,]?\d")
_BEYOND_LIMIT = re.compile(r"(?:(?P<below>=<|<=?|[≤≦⩽])|=>|>=?|[≥≧⩾])\s*(?P<limit>[^<>]*)")
_MAY_BE_LIMIT = re.compile(r"[^\W\d]\D*[\d.,]+\D*|[\d.,]+ ?(?:[-+]|[^\W\d]\D*)")  # over 60, 60+
# Korean and Chinese input methods type these.
_FROM_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
_GROUP_SPACES = " \u00a0\u202f\u2009'’"


def _number_pattern(decimal: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{OTHER_MARK[decimal]}{_GROUP_SPACES}][0-9]{{3}})+"
    return (
        rf"[-+−]?(?:[0-9]++(?:[{decimal}][0-9]*+)?|[{decimal}][0-9]++"
        rf"|{grouped}(?:[{decimal}][0-9]*+)?)(?:[eE][-+]?[0-9]++)?"
    )


_NUMBER = {mark: re.compile(_number_pattern(mark)) for mark in OTHER_MARK}
_NUMBER_LINES = {mark: re.compile(rf"(?:{_number_pattern(mark)}\n)*+") for mark in OTHER_MARK}
_TO_PYTHON = {
    mark: str.maketrans(mark + "−", ".-", other + _GROUP_SPACES)
    for mark, other in OTHER_MARK.items()
}
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class CategoriesError(RatingsError):
    """A column that should hold numbers holds only text categories."""


def as_numbers(column: pd.Series, *, decimal: str = ".") -> Floats:
    """The column as float64, with NaN for missing values. It may share the column's memory."""
    kind = column.dtype.kind
    if kind in "fiub":
        numbers = as_floats(column)
    elif kind in "mM":
        raise _dates_error(column, column.notna().to_numpy())
    else:
        numbers = _cells_as_numbers(column, decimal)
    infinite = np.isinf(numbers)
    if infinite.any():
        raise RatingsError(
            Message(
                "Column {column!r} has {count}: {cells}.\n"
                "Correct these cells. Only if they mean that nothing was measured, {pass} "
                "{missing='inf'}.",
                column=column.name,
                count=counted(infinite.sum(), "infinite value"),
                cells=first_cells(column, infinite),
            )
        )
    return numbers


def as_floats(column: pd.Series) -> Floats:
    """For a column of a numeric type."""
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy().astype(np.float64, copy=False)
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def distinct_cells(column: pd.Series) -> tuple[Integers, list[Any]]:
    """Each cell's code, with -1 for a gap, and the cell behind each code, to be read just once."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists and other unhashable cells
        hashable = column.map(lambda cell: cell if pd.api.types.is_hashable(cell) else str(cell))
        codes, distinct = pd.factorize(hashable)
    return codes, distinct.tolist()


def is_number(text: str) -> bool:
    """Whether `text` is a number with either decimal mark."""
    text = _narrow(text)
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def is_ambiguous(text: str) -> bool:
    """Whether `text` is like 1,234 or 1.234, whose mark may set off thousands or decimals."""
    return _THOUSANDS_OR_DECIMALS.fullmatch(_narrow(text)) is not None


def parse_number(text: str, decimal: str) -> float | None:
    """The number that `text` spells with this decimal mark, if any."""
    text = _narrow(text)
    if _NUMBER[decimal].fullmatch(text):
        return float(text.translate(_TO_PYTHON[decimal]))
    return None


def parse_either(text: str, likelier: str) -> float | None:
    """The same with that decimal mark or, failing it, the other."""
    number = parse_number(text, likelier)
    return parse_number(text, OTHER_MARK[likelier]) if number is None else number


def parse_numbers(texts: Sequence[str], decimal: str) -> Floats | None:
    """All of `texts` as numbers, or None. One pass over the joined text keeps this fast."""
    lines = _narrow("\n".join([*texts, ""]))
    if lines.count("\n") != len(texts) or not _NUMBER_LINES[decimal].fullmatch(lines):
        return None
    plain = lines.translate(_TO_PYTHON[decimal]).split()
    return np.fromiter(map(float, plain), np.float64, len(plain))


def is_date(text: str) -> bool:
    """Whether `text` starts as a date or a time does, and is no titre such as 1:40."""
    return _DATE.match(text) is not None and not is_number(text) and not _TITRE.fullmatch(text)


def is_beyond_limit(text: str) -> bool:
    """Whether `text` is like <1.0, >500 or <LOD."""
    return split_limit(text) is not None


def split_limit(text: str) -> tuple[str, str] | None:
    """("<", "1.0") from "≤ 1.0", and (">", "ULOQ"). A marker such as <NA> has no limit."""
    match = _BEYOND_LIMIT.fullmatch(spelling_key(text))
    return ("<" if match["below"] else ">", match["limit"]) if match else None


def may_mean_missing(text: str) -> bool:
    """Whether missing= could be right. Text with a digit or a limit holds a real result."""
    return not is_beyond_limit(text) and not any(map(str.isdigit, text))


def missing_advice(texts: Sequence[str]) -> Message:
    """The one way in which messages offer missing= for text, which may be a result in words."""
    shown = list(texts[:_CELLS_SHOWN])
    codes, verb = (shown[0], "it means") if len(shown) == 1 else (shown, "they mean")
    return Message(
        "Only if {verb} that no rating was made, {pass} {missing=codes}.", verb=verb, codes=codes
    )


def check_decimal(decimal: str) -> None:
    """Refuse anything but a point or a comma."""
    if decimal not in (".", ","):
        raise RatingsError(
            Message("{decimal=decimal} is not a decimal mark. {Pass} '.' or ','.", decimal=decimal)
        )


def _narrow(text: str) -> str:
    return text if text.isascii() else text.translate(_FROM_FULL_WIDTH)


def _cells_as_numbers(column: pd.Series, decimal: str) -> Floats:
    check_decimal(decimal)
    codes, distinct = distinct_cells(column)
    parsed = [_cell_as_number(cell, decimal) for cell in distinct]
    # Code -1, a missing value, picks the appended element.
    numbers = np.array([*parsed, np.nan], dtype=np.float64)[codes]
    if None in parsed:
        stray = np.array([number is None for number in parsed] + [False])[codes]
        raise _stray_error(column, stray, decimal, has_numbers=not np.isnan(numbers).all())
    return numbers


def _cell_as_number(cell: object, decimal: str) -> float | None:
    if isinstance(cell, Real | Decimal | np.bool_):
        return float(cell)
    if not isinstance(cell, str):
        return None
    text = visible(cell)
    if spelling_key(text) in MISSING_MARKERS:
        return math.nan
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return math.inf
    # The point is only a default, too little to conclude that 1,234 has thousands.
    if decimal == "." and "," in text and is_ambiguous(text):
        return None
    return parse_number(text, decimal)


def _stray_error(
    column: pd.Series, stray: Booleans, decimal: str, *, has_numbers: bool
) -> RatingsError:
    texts = [text.strip() for text in dict.fromkeys(map(str, column[stray].tolist()))]
    if all(_DATE.match(text) for text in texts):
        return _dates_error(column, stray)
    limits = [text for text in texts if is_beyond_limit(text)]
    if not (has_numbers or limits or all(_STARTS_AS_NUMBER.match(text) for text in texts)):
        return CategoriesError(
            Message(
                "Column {column!r} holds text categories, not numbers, in {count}: {cells}.\n"
                "If they are ordered grades, give {icc()} {family='ordinal'} and list them from "
                "lowest to highest in {categories=[...]}; for a yes/no finding, {family='binary'}. "
                "If they have no order, use {categorical_agreement()} for their kappa.",
                column=column.name,
                count=counted(stray.sum(), "cell"),
                cells=first_cells(column, stray),
            )
        )
    if limits:
        return _limits_error(column, _holding(column, limits))
    remedy: Text
    if any(is_number(text) for text in texts):
        remedy = Message(
            "If {mark!r} is the decimal mark, read the file with {decimal=mark}; otherwise write "
            "every number in the same way.",
            mark=OTHER_MARK[decimal],
        )
    elif results := [text for text in texts if not may_mean_missing(text)]:
        stray = _holding(column, results)
        remedy = "Write each as one plain number, in the same unit as the other scores."
        if any(_MAY_BE_LIMIT.fullmatch(text) for text in results):
            remedy = Message(
                "{plain} If a cell means below or above a limit, write it as in '<1.0' or '>500', "
                "which {icc()} analyses as censored: putting the limit in its place, or clearing "
                "it, would bias the analysis.",
                plain=remedy,
            )
    else:
        remedy = Message(
            "{advice} A result in words, such as none found or too low to detect, is not missing, "
            "and leaving it out would bias the analysis: write its number or, for {icc()}, its "
            "limit, as in '<1.0'.",
            advice=missing_advice(texts),
        )
    return RatingsError(
        Message(
            "Column {column!r} has {count} that cannot be read as a number: {cells}.\n{remedy}",
            column=column.name,
            count=counted(stray.sum(), "cell"),
            cells=first_cells(column, stray),
            remedy=remedy,
        )
    )


def _holding(column: pd.Series, texts: Sequence[str]) -> Booleans:
    return column.astype(str).str.strip().isin(texts).to_numpy()


def _limits_error(column: pd.Series, beyond: Booleans) -> RatingsError:
    return RatingsError(
        Message(
            "Column {column!r} has {count} beyond a detection limit: {cells}.\nExact numbers are "
            "needed here, though {icc()} can analyse such cells as censored scores. They are real "
            "results: clearing them, or putting the limit in their place, would bias the analysis. "
            "If the instrument kept the exact readings, enter those.",
            kind="beyond limit",
            column=column.name,
            count=counted(beyond.sum(), "score"),
            cells=first_cells(column, beyond),
        )
    )


def _dates_error(column: pd.Series, dates: Booleans) -> RatingsError:
    return RatingsError(
        f"Column {column.name!r} has dates or times in {counted(dates.sum(), 'cell')}: "
        f"{first_cells(column, dates)}.\n"
        "Convert them to numbers, such as days or seconds. If a spreadsheet turned numbers "
        "into dates, type those again."
    )


def first_cells(column: pd.Series, chosen: Booleans) -> str:
    positions = np.flatnonzero(chosen)
    shown = column.iloc[positions[:_CELLS_SHOWN]]
    places = zip(shown, places_of(shown), strict=True)
    cells = ", ".join(f"{str(cell)[:40]!r} in {place}" for cell, place in places)
    hidden = len(positions) - len(shown)
    return f"{cells} and {hidden:,} more" if hidden else cells
