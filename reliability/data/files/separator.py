"""Which character separates the fields of a text file."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from reliability.data.cells.numbers import is_number
from reliability.data.cells.units import split_unit
from reliability.errors import RatingsError
from reliability.messages import Message

# A tie goes to the earlier one, since commas also occur in numbers and in prose.
_CANDIDATES = ("\t", ";", "|", ",")
_NAMED = {"tab": "\t", r"\t": "\t", "space": " ", r"\s+": " ", "comma": ",", "semicolon": ";"}
_ROWS_SAMPLED = 60
_FIELDS_SAMPLED = 20


def split_records(content: bytes, separator: str) -> Iterator[list[str]]:
    """The fields of each row of UTF-8 text, read lazily."""
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def choose_separator(content: bytes, given: str | None) -> str:
    """The given separator, Excel's "sep=;" line, or the one that gives the most regular table."""
    if given is not None:
        return _checked(given)
    if content[:4].lower() == b"sep=" and content[5:6] == b"\n":
        return chr(content[4])
    tables = {each: rows for each in _CANDIDATES if (rows := _split_rows(content, each))}
    if len(tables) > 1:
        return max(tables, key=lambda each: _regularity(tables[each]))
    return next(iter(tables), None) or (" " if _split_rows(content, " ") else "\t")


def _checked(given: str) -> str:
    separator = _NAMED.get(given, given) if isinstance(given, str) else ""
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise RatingsError(
            Message(
                "{sep=given} cannot separate fields. {Pass} one character, such as ',' or ';', or "
                "'tab'.",
                given=given,
            )
        )
    return separator


def _split_rows(content: bytes, separator: str) -> list[list[str]]:
    """Those of the first rows that `separator` splits, or none if they are few."""
    if separator.encode() not in content:
        return []
    try:
        rows = list(islice(filter(None, split_records(content, separator)), _ROWS_SAMPLED))
    except csv.Error:
        return []
    split = [row for row in rows if len(row) > 1]
    return split if 3 * len(split) >= len(rows) else []


def _regularity(rows: list[list[str]]) -> int:
    """Rows of the usual width, plus fields that are numbers."""
    fields = (field.strip() for row in rows for field in row[:_FIELDS_SAMPLED])
    return max(Counter(map(len, rows)).values()) + sum(map(_is_score, fields))


def _is_score(field: str) -> bool:
    """A number, with or without a unit. "0 mm;52" is what a wrong separator leaves of two."""
    if is_number(field):
        return True
    return (parts := split_unit(field)) is not None and set(parts[1]).isdisjoint(_CANDIDATES)
