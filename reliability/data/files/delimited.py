"""CSV, TSV and other delimited text."""

import csv
import io
from itertools import islice

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.data.arguments import name_key
from reliability.data.files.decoding import decode, not_text_error
from reliability.data.files.error_cells import blank_error_cells
from reliability.data.files.fields import parse_columns
from reliability.data.files.header import HEAD_ROWS, table_under_header
from reliability.data.files.header_rows import join_header
from reliability.data.files.separator import choose_separator, split_records
from reliability.data.files.table import Cells, Request, Table, named_rows, preview, spell
from reliability.errors import RatingsError
from reliability.messages import Message


def read_delimited(content: bytes, file_name: str, request: Request) -> Table:
    """The table in a text file."""
    text, notes = decode(content, file_name, request.encoding)
    if "\0" in text:
        raise not_text_error(file_name)
    content = _with_plain_line_ends(text)
    separator = choose_separator(content, request.sep)
    try:
        table = _read_table(content, file_name, separator, request)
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


def _read_table(content: bytes, file_name: str, separator: str, request: Request) -> Table:
    records = split_records(content, separator)
    head = [list(map(str.strip, row)) for row in islice(records, HEAD_ROWS)]
    header, headers = join_header(head, file_name, request)
    body = _after_records(content, separator, header + 1)
    widths = _row_widths(body, separator, len(head[header]))
    width = int(widths.max(initial=len(head[header])))

    is_label = [name_key(name) in request.labels for name in head[header]]
    columns = parse_columns(
        body,
        separator,
        width,
        first_rows=head[header + 1 :],
        is_label=is_label,
        decimal=request.decimal,
    )

    rows = np.arange(len(columns[0])) + header + 2
    _refuse_long_rows(columns, rows, len(head[header]), separator)
    named = columns[: len(head[header])]
    table = table_under_header(head, header, named, file_name, request, headers)
    if b"#" in body or b"Err:" in body:
        blank_error_cells(table)
    if len(widths) == len(rows):
        _note_short_rows(table, rows[widths < _named_width(head[header])])
    if b'"' in body and body.count(b"\n") > len(rows):
        _refuse_swallowed_rows(columns, rows, separator, body)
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
    structure = {ord(separator), ord("\n"), ord('"')}
    # Quotes that enclose a separator or a line break remain, and spoil the match.
    marks = body.translate(None, bytes(set(range(256)) - structure)).replace(b'""', b"")
    n_rows = len(marks) // len(outline)
    if marks == outline * n_rows:
        return np.full(n_rows, expected)
    return np.fromiter(map(len, split_records(body, separator)), np.int64)


def _named_width(header: list[str]) -> int:
    return max(position for position, name in enumerate(header) if name) + 1


def _refuse_long_rows(columns: list[Cells], rows: Integers, width: int, separator: str) -> None:
    long = np.zeros(len(rows), dtype=bool)
    for column in columns[width:]:
        long |= np.array([bool(spell(cell)) for cell in column])
    if long.any():
        first = int(long.argmax())
        raise RatingsError(
            Message(
                "The header has {width} names, but there are more values in {rows}. Row {row} is "
                "{cells}.\n"
                "Name every column, and put quotes around any value that contains {separator!r}, "
                "such as a decimal comma. If another character separates the fields, {pass} "
                "{sep=}.",
                width=width,
                rows=named_rows(rows[long]),
                row=rows[first],
                cells=preview(column[first] for column in columns),
                separator=separator,
            )
        )


def _note_short_rows(table: Table, short_rows: Integers) -> None:
    kept = short_rows[np.isin(short_rows, table.rows)] if len(short_rows) else short_rows
    if len(kept):
        table.notes.append(
            f"There are fewer values than column names in {named_rows(kept)}; the last columns "
            "were read as missing there, so check that no earlier value was left out."
        )


def _refuse_swallowed_rows(
    columns: list[Cells], rows: Integers, separator: str, body: bytes
) -> None:
    """Two stray quotes turn all the rows between them into one cell."""
    # A remark of several lines has commas too, but with a space after each.
    spaced = separator + " "
    is_file_spaced = body.count(spaced.encode()) >= (len(columns) - 1) * len(rows)
    for column in (column for column in columns if column.dtype == object):
        for row, cell in zip(rows, column, strict=True):
            if not isinstance(cell, str) or "\n" not in cell:
                continue
            count = cell.count(separator) - (0 if is_file_spaced else cell.count(spaced))
            if count >= max(len(columns) - 1, 2) * cell.count("\n"):
                raise RatingsError(
                    f"A quotation mark in row {row} joins several rows into one cell: "
                    f"{preview([cell])}.\nRemove the mark, or close it in the same row."
                )


def _quote_error(content: bytes, file_name: str, error: Exception) -> RatingsError:
    lines = enumerate(content.split(b"\n"), start=1)
    unclosed = next((number for number, line in lines if line.count(b'"') % 2), None)
    if unclosed is None:
        return RatingsError(
            Message(
                "{file_name} cannot be split into columns ({error}). Check that it is a table, and "
                "pass its separator as {sep=}.",
                file_name=file_name,
                error=str(error).strip(),
            )
        )
    return RatingsError(
        f"Line {unclosed} of {file_name} opens a quotation mark that is never closed. "
        "Close it or remove it."
    )
