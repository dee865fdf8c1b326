"""Gives each column its type: numbers where that loses nothing, otherwise text."""

import re
from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.data.arguments import name_key
from reliability.data.cells.missing import missing_note
from reliability.data.cells.numbers import (
    MISSING_MARKERS,
    is_ambiguous,
    is_number,
    parse_number,
    parse_numbers,
    split_limit,
)
from reliability.data.files.decimal_mark import evident_mark, infer_mark
from reliability.data.files.table import Cells, Request, Table, cells_where, listed, spell
from reliability.errors import RatingsError
from reliability.messages import Message, Text

# Each pattern is matched against a column's distinct cells, one a line.
_PLAIN_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,17})\n)++")
_PADDED_OR_LONG = re.compile(r"\n(?:0[0-9]++|[0-9]{16,}+)\n")
_DOTTED_INTEGERS = re.compile(r"(?:\n[0-9]++\.[1-9][0-9]*+)++\n")
_TRUTH_VALUES = {"true": 1.0, "false": 0.0}


class _TextColumn:
    """A column as its distinct cells, so that each spelling is examined once."""

    def __init__(self, cells: Cells, markers: frozenset[str]) -> None:
        self.codes, distinct = pd.factorize(cells)
        self.cells = [cell.strip() if isinstance(cell, str) else cell for cell in distinct.tolist()]
        self.is_text = [isinstance(cell, str) and cell not in markers for cell in self.cells]
        self.texts = list(compress(self.cells, self.is_text))

    def with_numbers(self, parsed: Floats) -> Floats:
        """The column as numbers, given those that its texts spell."""
        numbers = [np.nan if isinstance(cell, str) else cell for cell in self.cells]
        distinct = np.array([*numbers, np.nan])  # code -1, a blank, picks the appended NaN
        distinct[:-1][self.is_text] = parsed
        return distinct[self.codes]

    def count(self, texts: frozenset[str]) -> int:
        """The number of rows that hold one of `texts`."""
        if not texts or texts.isdisjoint(self.cells):
            return 0
        return int(np.array([cell in texts for cell in self.cells] + [False])[self.codes].sum())


def typed_frame(table: Table, request: Request) -> tuple[pd.DataFrame, str]:
    """The table as a DataFrame, and its decimal mark. Notes are added to `table`."""
    typist, labels = _Typist(table, request), request.labels
    columns = {
        name: _as_labels(cells) if name_key(name) in labels else typist.as_values(name, cells)
        for name, cells in zip(table.names, table.columns, strict=True)
    }
    table.notes += typist.notes()
    return pd.DataFrame(columns, index=pd.Index(table.rows)), typist.file_mark


def _as_labels(cells: Cells) -> Any:
    if cells.dtype.kind in "iu":
        return cells
    codes, distinct = pd.factorize(cells)
    stored = distinct.tolist()
    spelled = [cell.strip() if type(cell) is str else spell(cell) for cell in stored]
    # Code -1, a blank, picks the appended element.
    if not _PLAIN_INTEGERS.fullmatch("\n".join([*filter(None, spelled), ""])):
        if spelled == stored and "" not in spelled:
            return cells
        return np.array([text or np.nan for text in spelled] + [np.nan], dtype=object)[codes]
    integers = np.array([int(text or 0) for text in spelled] + [0], dtype=np.int64)[codes]
    blank = np.array([not text for text in spelled] + [True])[codes]
    return pd.arrays.IntegerArray(integers, blank) if blank.any() else integers


class _Typist:
    """Types the columns that are not labels, and keeps count of what it decides."""

    def __init__(self, table: Table, request: Request) -> None:
        self.table = table
        self.decimal = request.decimal
        self.missing = request.missing
        markers = MISSING_MARKERS | self.missing.texts
        self.text_columns = {
            name: _TextColumn(cells, markers)
            for name, cells in zip(table.names, table.columns, strict=True)
            if cells.dtype == object and name_key(name) not in request.labels
        }
        self.marks = {name: evident_mark(col.texts) for name, col in self.text_columns.items()}
        self.evident_marks = {mark for mark in self.marks.values() if mark}
        self.file_mark = self.decimal or ("," if self.evident_marks == {","} else ".")
        self.coded_missing: Counter[str] = Counter()
        self.guesses: dict[str, str] = {}
        self.kept_as_text: list[str] = []

    def as_values(self, name: str, cells: Cells) -> Cells:
        """The column as numbers if it can be, otherwise as text."""
        if name in self.text_columns:
            column = self.text_columns[name]
            self.coded_missing[name] += column.count(self.missing.texts)
            parsed = self._parse(name, column.texts)
            if parsed is None:
                self._settle_among_limits(name, column)
                return self._as_text(column)
            cells = column.with_numbers(parsed)
        elif cells.dtype == bool:
            cells = cells.astype(np.int64)
        if self.missing.numbers and (coded := self.missing.among(cells)).any():
            self.coded_missing[name] += int(coded.sum())
            cells = np.where(coded, np.nan, cells)
        # Workbooks and SPSS store every number as a float; all formats should give one result.
        if cells.dtype.kind == "f" and ((cells == cells.round()) & (abs(cells) < 1e15)).all():
            return cells.astype(np.int64)
        return cells

    def notes(self) -> list[Text]:
        """Whole sentences on what was recoded or guessed."""
        notes: list[Text] = []
        if counts := [f"{n:,} in {name!r}" for name, n in self.coded_missing.items() if n]:
            notes.append(missing_note(listed(counts)))
        if self.guesses:
            notes.append(
                Message(
                    "The numbers in {columns} could have thousands or decimals, and {reading}; "
                    "if not, {pass} {decimal=}.",
                    columns=listed(map(repr, self.guesses)),
                    reading=next(iter(self.guesses.values())),
                )
            )
        if self.kept_as_text:
            notes.append(
                Message(
                    "Kept {columns} as text, because values such as 1.1 and 1.10 may be different "
                    "identifiers.",
                    routine=True,
                    columns=listed(map(repr, self.kept_as_text)),
                )
            )
        return notes

    def _parse(self, name: str, texts: list[str]) -> Floats | None:
        if texts and all(text.lower() in _TRUTH_VALUES for text in texts):
            return np.array([_TRUTH_VALUES[text.lower()] for text in texts])
        mark = self.decimal or self.marks[name]
        numbers = parse_numbers(texts, mark or ".")
        if numbers is None or _PADDED_OR_LONG.search(lines := "\n".join(["", *texts, ""])):
            return None
        if _DOTTED_INTEGERS.fullmatch(lines) and len(np.unique(numbers)) < len(set(texts)):
            self.kept_as_text.append(name)
            return None
        is_open = mark is None and not lines.replace("\n", "").isdecimal()
        if is_open and (example := next(filter(is_ambiguous, texts), None)):
            return parse_numbers(texts, self._settle_mark(name, texts, example))
        return numbers

    def _settle_among_limits(self, name: str, column: _TextColumn) -> None:
        """Cells such as <100 keep a column text, but 1.234 beside them is read as it is without."""
        numeric = (text.lstrip("<>≤≥= ") for text in column.texts if not text[0].isalpha())
        if not any(map(is_ambiguous, numeric)) or not any(map(split_limit, column.texts)):
            return
        texts = [
            text for text in column.texts if not split_limit(text) or is_number(_split(text)[1])
        ]
        bare = [_split(text)[1] for text in texts]
        self.marks[name] = evident_mark(bare)
        if (numbers := self._parse(name, bare)) is not None:
            respelled = {
                text: _split(text)[0] + spell(number).replace(".", self.file_mark)
                for text, number in zip(texts, numbers.tolist(), strict=True)
            }
            column.cells = [respelled.get(cell, cell) for cell in column.cells]

    def _settle_mark(self, name: str, texts: list[str], example: str) -> str:
        """The mark for a column whose own numbers, such as 1,234, do not show it."""
        mark = infer_mark(texts, example, self.evident_marks, self.table.separator)
        if mark is None:
            cells = self.table.columns[self.table.names.index(name)]
            row = self.table.rows[cells_where(cells, lambda c: _split(spell(c))[1] == example)][0]
            raise RatingsError(
                Message(
                    "Column {name!r} has {example!r} in row {row}, and the file does not show "
                    "whether that is thousands or decimals.\n{Pass} {decimal='.'} to read it as "
                    "{with_point} or {decimal=','} to read it as {with_comma}.",
                    name=name,
                    example=example,
                    row=row,
                    with_point=spell(parse_number(example, ".")),
                    with_comma=spell(parse_number(example, ",")),
                )
            )
        if "," in example or mark == ",":
            reading = f"{example!r} was taken to be {spell(parse_number(example, mark))}"
            self.guesses[name] = reading
        return mark

    def _as_text(self, column: _TextColumn) -> Cells:
        # "NA" stays: in a column of text it may be someone's initials.
        absent = self.missing.texts | {""}
        spelled = [
            cell if isinstance(cell, str) else spell(cell).replace(".", self.file_mark)
            for cell in column.cells
        ]
        distinct = [np.nan if text in absent else text for text in spelled]
        return np.array([*distinct, np.nan], dtype=object)[column.codes]


def _split(text: str) -> tuple[str, str]:
    """The sign of a limit, if there is one, and the rest."""
    return split_limit(text) or ("", text)
