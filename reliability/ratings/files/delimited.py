"""CSV, TSV and other delimited text."""

import csv
import io
import re
from itertools import islice

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.errors import RatingsError
from reliability.ratings.files.decoding import decode, not_text_error
from reliability.ratings.files.header import HEAD_ROWS, find_header, table_under_header
from reliability.ratings.files.separator import choose_separator, split_records
from reliability.ratings.files.table import Cells, Table, name_key, named_rows, preview, spell
from reliability.ratings.numbers import is_ambiguous

_QUOTED_COMMA_NUMBER = re.compile(rb'"[-+ ]*[0-9][0-9.]*,[0-9][0-9.,]* *"')
_COMMA_BETWEEN_DIGITS = re.compile(rb",(?<=[0-9],)[0-9]")


def read_delimited(
    content: bytes,
    file_name: str,
    *,
    labels: frozenset[str],
    sep: str | None,
    decimal: str | None,
    encoding: str | None,
) -> Table:
    """The table in a text file."""
    text, notes = decode(content, file_name, encoding)
    if "\0" in text:
        raise not_text_error(file_name)
    content = _with_plain_line_ends(text)
    separator = choose_separator(content, sep)
    try:
        table = _read_table(content, file_name, separator, labels, decimal)
    except (csv.Error, pd.errors.ParserError) as error:
        raise _quote_error(content, file_name, error) from error
    table.notes[:0] = notes
    table.separator = separator
    return table


def _with_plain_line_ends(text: str) -> bytes:
    # Files joined end to end have a byte-order mark at each join; old exports end in Ctrl-Z.
    content = text.replace("\ufeff", "").encode()
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content.rstrip(b"\n\x1a") + b"\n"


def _read_table(
    content: bytes, file_name: str, separator: str, labels: frozenset[str], decimal: str | None
) -> Table:
    records = split_records(content, separator)
    head = [[field.strip() for field in row] for row in islice(records, HEAD_ROWS)]
    header = find_header(head, file_name)
    body = _after_records(content, separator, header + 1)
    widths = _row_widths(body, separator, len(head[header]))
    width = int(widths.max(initial=len(head[header])))

    as_text = decimal == "," or _spelling_matters(body, separator, head[header + 1 :])
    columns = _parse(body, separator, width, as_text=as_text)
    is_label = [name_key(name) in labels for name in head[header]]
    if not as_text and any(map(_may_have_lost_spelling, columns, is_label)):
        columns = _parse(body, separator, width, as_text=True)

    rows = np.arange(len(columns[0])) + header + 2
    _refuse_long_rows(columns, rows, len(head[header]), separator)
    table = table_under_header(head, header, columns[: len(head[header])], file_name)
    if len(widths) == len(rows):
        _note_short_rows(table, rows[widths < _named_width(head[header])])
    if body.count(b"\n") > len(rows):
        _refuse_swallowed_rows(columns, rows, separator)
    return table


def _after_records(content: bytes, separator: str, count: int) -> bytes:
    """The text after `count` records, of which a quoted one may span lines."""
    stream = io.BytesIO(content)
    records = csv.reader(map(bytes.decode, stream), delimiter=separator, skipinitialspace=True)
    for _ in islice(records, count):
        pass
    return stream.read()


def _row_widths(body: bytes, separator: str, expected: int) -> Integers:
    """The number of fields in each row. pandas would pad short rows without saying so."""
    outline = separator.encode() * (expected - 1) + b"\n"
    found = body.translate(None, bytes(set(range(256)) - {ord(separator), ord("\n")}))
    n_rows = len(found) // len(outline)
    if found == outline * n_rows:
        return np.full(n_rows, expected)
    return np.fromiter(map(len, split_records(body, separator)), np.int64)


def _parse(body: bytes, separator: str, width: int, *, as_text: bool) -> list[Cells]:
    # A leading row of blanks would be misjudged by pandas, so give it a header of full width.
    header = separator.join(map(str, range(width))).encode() + b"\n"
    frame = pd.read_csv(
        io.BytesIO(header + body),
        sep=separator,
        index_col=False,
        dtype=object if as_text else None,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        skipinitialspace=True,
        float_precision="round_trip",
        low_memory=False,
    )
    return [np.asarray(column) for _, column in frame.items()]


def _spelling_matters(body: bytes, separator: str, first_rows: list[list[str]]) -> bool:
    """Whether pandas' fast conversion to numbers could misread a field, as 007 or 1.234."""
    if separator == ",":
        return _has_padded_number(body, separator) or bool(_QUOTED_COMMA_NUMBER.search(body))
    if _has_padded_number(body, separator) or _COMMA_BETWEEN_DIGITS.search(body):
        return True
    pointed = [field for row in first_rows for field in row if "." in field and field[-1].isdigit()]
    return bool(pointed) and all(map(is_ambiguous, pointed))


def _has_padded_number(body: bytes, separator: str) -> bool:
    """Whether a field starts like 007 or +7."""
    codes = np.frombuffer(b"\n" + body, np.uint8)
    before, first, second = codes[:-2], codes[1:-1], codes[2:]
    starts = (first == ord("0")) | (first == ord("+"))
    starts &= (second >= ord("0")) & (second <= ord("9"))
    return bool(np.isin(before[starts], list(f'{separator}\n\t "'.encode())).any())


def _may_have_lost_spelling(column: Cells, is_label: bool) -> bool:
    kind = column.dtype.kind
    if kind == "O":  # pandas puts huge integers, and booleans with gaps, in object columns
        return pd.api.types.infer_dtype(column) not in ("string", "empty")
    if kind != "f":
        return kind == "u" or (kind == "b" and is_label)
    sizes = np.abs(column[~np.isnan(column)])
    if is_label or sizes.max(initial=0) >= 1e15:
        return True
    # Identifiers such as 1.1 ... 1.10 have no fraction below .1, and the two spellings collide.
    fractions = sizes - np.floor(sizes)
    return bool(sizes.size and abs(fractions.min() - 0.1) < 1e-9)


def _named_width(header: list[str]) -> int:
    return max(position for position, name in enumerate(header) if name) + 1


def _refuse_long_rows(columns: list[Cells], rows: Integers, width: int, separator: str) -> None:
    long = np.zeros(len(rows), dtype=bool)
    for column in columns[width:]:
        long |= np.array([bool(spell(cell)) for cell in column])
    if long.any():
        first = int(long.argmax())
        raise RatingsError(
            f"The header has {width} names, but there are more values in {named_rows(rows[long])}. "
            f"Row {rows[first]} is {preview(column[first] for column in columns)}.\n"
            f"Name every column, and put quotes around any value that contains {separator!r}, "
            "such as a decimal comma. If another character separates the fields, pass sep=."
        )


def _note_short_rows(table: Table, short_rows: Integers) -> None:
    kept = short_rows[np.isin(short_rows, table.rows)] if len(short_rows) else short_rows
    if len(kept):
        table.notes.append(
            f"There are fewer values than column names in {named_rows(kept)}; the last columns "
            "were read as missing there, so check that no earlier value was left out."
        )


def _refuse_swallowed_rows(columns: list[Cells], rows: Integers, separator: str) -> None:
    """Two stray quotes turn all the rows between them into one cell."""
    for column in (column for column in columns if column.dtype == object):
        for row, cell in zip(rows, column, strict=True):
            if not isinstance(cell, str) or "\n" not in cell:
                continue
            if cell.count(separator) >= max(len(columns) - 1, 2) * cell.count("\n"):
                raise RatingsError(
                    f"A quotation mark in row {row} joins several rows into one cell: "
                    f"{preview([cell])}.\nRemove the mark, or close it in the same row."
                )


def _quote_error(content: bytes, file_name: str, error: Exception) -> RatingsError:
    lines = enumerate(content.split(b"\n"), start=1)
    unclosed = next((number for number, line in lines if line.count(b'"') % 2), None)
    if unclosed is None:
        return RatingsError(
            f"{file_name} cannot be split into columns ({str(error).strip()}). "
            "Check that it is a table, and pass its separator as sep=."
        )
    return RatingsError(
        f"Line {unclosed} of {file_name} opens a quotation mark that is never closed. "
        "Close it or remove it."
    )
