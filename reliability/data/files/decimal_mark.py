"""Decides whether a point or a comma is the decimal mark, column by column."""

import re
from collections.abc import Iterable

from reliability.data.cells.numbers import OTHER_MARK, is_ambiguous, parse_number

_HUNDREDS = re.compile(r"-?[1-9][0-9]{2}")


def evident_mark(texts: Iterable[str]) -> str | None:
    """The mark of the first number that only one mark can explain, such as 1,5 or 1,234.5."""
    for text in texts:
        if ("." in text or "," in text) and not is_ambiguous(text):
            marks = [mark for mark in OTHER_MARK if parse_number(text, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None


def infer_mark(
    texts: list[str], example: str, other_columns: set[str], separator: str | None
) -> str | None:
    """For numbers all like `example`, 1,234 or 1.234, the mark if it can be safely inferred."""
    mark = "," if "," in example else "."
    if len(other_columns) == 1:
        [shown] = other_columns
        # In a comma-separated file "1,2" may be a list, too little to make 1.234 a thousand.
        return None if separator == shown == "," and mark == "." else shown
    usual = "," if separator == ";" else "."
    # 987 beside 1.234 suggests thousands, which a comma-separated file never marks with a point.
    suggests_thousands = separator != "," and any(map(_HUNDREDS.fullmatch, texts))
    return mark if mark == usual and not suggests_thousands else None
