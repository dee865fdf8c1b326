"""The details of an .xls or .xlsb sheet. The records are those of [MS-XLS] and [MS-XLSB]."""

import io
from collections.abc import Iterator
from struct import unpack_from
from zipfile import ZipFile

from reliability.data.files.details.record import Details
from reliability.data.files.details.xlsx import read_part, related_part

_XLS_SHEET, _XLS_ROW, _XLS_COLUMNS, _XLS_FORMULA, _XLS_END = 0x85, 0x208, 0x7D, 0x06, 0x0A
_XLS_CALCULATOR = 0x1C1  # names the program that last calculated the workbook
_XLSB_SHEET, _XLSB_ROW, _XLSB_COLUMNS = 156, 0, 60
_XLSB_BOOK = "xl/workbook.bin"


def xls_details(content: bytes, position: int) -> Details:
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(content)) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    book = list(_xls_records(stream, 0))
    sheets = [at for kind, at in book if kind == _XLS_SHEET]
    details = Details(
        is_binary=True, was_calculated=any(kind == _XLS_CALCULATOR for kind, _ in book)
    )
    for kind, at in _xls_records(stream, *unpack_from("<I", stream, sheets[position])):
        if kind == _XLS_ROW:
            row, flags = unpack_from("<H10xH", stream, at)
            if flags & 0x20:
                details.hidden_rows.append(range(row, row + 1))
        elif kind == _XLS_COLUMNS:
            first, last, flags = unpack_from("<HH4xH", stream, at)
            if flags & 1:
                details.hidden_columns.append(range(first, last + 1))
        elif kind == _XLS_FORMULA:
            details.formulas.append(unpack_from("<HH", stream, at))
    return details


def xlsb_details(archive: ZipFile, position: int) -> Details:
    book = read_part(archive, _XLSB_BOOK)
    start = [at for kind, at in _xlsb_records(book) if kind == _XLSB_SHEET][position]
    [length] = unpack_from("<8xI", book, start)
    relation = book[start + 12 : start + 12 + 2 * length].decode("utf-16-le")
    stream = read_part(archive, related_part(archive, _XLSB_BOOK, relation))
    details = Details(is_binary=True)
    for kind, at in _xlsb_records(stream):
        if kind == _XLSB_ROW:
            row, flags = unpack_from("<I7xB", stream, at)
            if flags & 0x10:
                details.hidden_rows.append(range(row, row + 1))
        elif kind == _XLSB_COLUMNS:
            first, last, flags = unpack_from("<II8xH", stream, at)
            if flags & 1:
                details.hidden_columns.append(range(first, last + 1))
    return details


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, int]]:
    """Each record's kind and the start of its data, up to the end of the section at `at`."""
    while at + 4 <= len(stream):
        kind, size = unpack_from("<HH", stream, at)
        if kind == _XLS_END:
            return
        yield kind, at + 4
        at += 4 + size


def _xlsb_records(stream: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while at < len(stream):
        kind, at = _seven_bits_a_byte(stream, at)
        size, at = _seven_bits_a_byte(stream, at)
        yield kind, at
        at += size


def _seven_bits_a_byte(stream: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while stream[at] & 0x80:
        number |= (stream[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return number | stream[at] << shift, at + 1
