"""The tables that a layout draws on: a DataFrame, or each sheet of each file that matches."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import Data, name_key, name_keys, reading_options
from reliability.data.cells.places import sheet_words
from reliability.data.files.header_rows import Header, header_name
from reliability.data.files.reading import read_with_table, sheets_of
from reliability.data.files.table import column_letter, spell
from reliability.data.frames import is_array
from reliability.data.layouts.pattern import Pattern, has_fields, names_files
from reliability.data.source import open_frame, reading_notes
from reliability.errors import RatingsError
from reliability.messages import Message, Text, as_message
from reliability.words import counted, listed


@dataclass(frozen=True)
class Source:
    """A table in a file, and what the names of its file and sheet say about all its rows."""

    path: str
    shown: str
    sheet: Any
    fields: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Sheet:
    frame: pd.DataFrame  # without its `attrs`, which pandas would copy for every column
    attrs: Mapping[str, Any]
    notes: Sequence[Text]
    headers: Sequence[Header]
    letters: Sequence[str]
    identifiers: Sequence[Any]  # the names that label a row, which it need not all have
    file: str = ""
    name: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return sheet_words(self.file, self.name) or "the data"

    @cached_property
    def names(self) -> list[Any]:
        return self.frame.columns.tolist()

    @cached_property
    def keys(self) -> set[str]:
        return name_keys(self.names)

    @cached_property
    def rows(self) -> np.ndarray:
        return self.frame.index.to_numpy()

    @cached_property
    def cells(self) -> list[Any]:
        """Each column as an array. Those of one numeric type are taken at once."""
        arrays: list[Any] = [None] * len(self.names)
        kinds: dict[Any, list[int]] = {}
        for at, dtype in enumerate(self.frame.dtypes):
            if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
                kinds.setdefault(dtype, []).append(at)
            else:
                arrays[at] = self.frame.iloc[:, at].array
        for positions in kinds.values():
            together = self.frame.take(positions, axis=1).to_numpy()
            for at, cells in zip(positions, together.T, strict=True):
                arrays[at] = cells
        return arrays

    def find(self, name: Any) -> int | None:
        """The column that goes by `name`: as a whole, or alone in one of its rows of names."""
        if name in self.names:
            return self.names.index(name)
        positions = self._by_key.get(name_key(name), [])
        return positions[0] if len(positions) == 1 else None

    @cached_property
    def first_rows(self) -> dict[tuple[str, ...], int]:
        """Each subject's first, by a key that is the same in all the sheets of a centre."""
        labels = [
            self.cells[at].tolist() for at in map(self.find, self.identifiers) if at is not None
        ]
        centres = [self.fields.get("centre", "")] * len(self.rows)
        keys = [tuple(map(name_key, row)) for row in zip(centres, *labels, strict=True)]
        return {key: row for row, key in reversed(list(enumerate(keys)))}

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        by_key: dict[str, list[int]] = {}
        for at, (name, header) in enumerate(zip(self.names, self.headers, strict=True)):
            for key in {name_key(text) for text in (name, *header)} - {""}:
                by_key.setdefault(key, []).append(at)
        return by_key


def find_sources(path: Any, sheet: Any) -> tuple[list[Source], list[Text]]:
    """The tables that match, and notes on those that do not."""
    files, notes = _files(os.fspath(path), sheet)
    if not has_fields(sheet):
        return files, notes
    pattern, sources = Pattern.of(sheet, "sheet"), []
    for file in files:
        tables, hidden, others = sheets_of(file.path)
        if sheet in tables:
            sources.append(file)
            continue
        matches = {name: matched for name in tables if (matched := pattern.match(name))}
        if not matches:
            raise RatingsError(
                Message(
                    "No table in {file} is on a sheet named like {sheet=sheet}. The sheets are "
                    "{names}.",
                    file=file.shown,
                    sheet=sheet,
                    names=listed(map(repr, [*tables, *others]), most=12),
                )
            )
        require_distinct([*file.fields, *pattern.fields])
        for name, in_name in matches.items():
            sources.append(replace(file, sheet=name, fields={**file.fields, **in_name}))
        for fault, names in (
            ("Not read, as the name does not match the pattern", set(tables) - set(matches)),
            ("Not read, for lack of a table", set(filter(pattern.match, others))),
            ("Read although hidden", set(hidden) & set(matches)),
        ):
            if names:
                which = listed(map(repr, sorted(names)), most=5)
                notes.append(f"{fault}: {counted(len(names), 'sheet')} of {file.shown} ({which}).")
    return sources, notes


def require_distinct(fields: Sequence[str]) -> None:
    if twice := [name for name in fields if fields.count(name) > 1]:
        raise RatingsError(f"The patterns have the field {{{twice[0]}}} twice. Keep one of them.")


def read_sheet(
    source: Source, arguments: Mapping[str, Any], labels: Sequence[Any], header_rows: int
) -> Sheet:
    options = reading_options(arguments) | {"sheet": source.sheet}
    try:
        frame, table = read_with_table(
            source.path, labels=labels, header_rows=header_rows, **options
        )
    except RatingsError as error:
        if not source.fields or os.path.basename(source.path) in str(error):
            raise
        where = sheet_words(source.shown, source.sheet if isinstance(source.sheet, str) else "")
        raise type(error)(noted_in(where, as_message(error))) from error
    attrs, frame.attrs = frame.attrs, {}
    letters = [column_letter(at) for at in table.positions] or [""] * len(table.names)
    headers = table.headers or [(name,) for name in table.names]
    place = source.shown, table.sheet, source.fields
    return Sheet(frame, attrs, attrs["notes"], headers, letters, labels, *place)


def as_written(sheet: Sheet, source: Source, arguments: Mapping[str, Any], rows: int) -> Sheet:
    """With every cell as it is spelt in the file."""
    written = read_sheet(source, arguments, sheet.names, rows).frame
    return replace(sheet, frame=written.reindex(index=sheet.frame.index, columns=sheet.names))


def sheet_of_frame(data: Data, arguments: Mapping[str, Any], labels: Sequence[Any]) -> Sheet:
    if is_array(data):
        raise RatingsError(
            Message("An array has no column names for {columns=}. Pass a DataFrame or a file.")
        )
    headers = None
    if isinstance(data, pd.DataFrame) and data.columns.nlevels > 1:
        headers = [tuple(map(level_text, header)) for header in data.columns]
        keys = frozenset(map(name_key, labels))
        data = data.set_axis([header_name(header, keys) for header in headers], axis=1)
    opened = open_frame(data, arguments, labels)
    frame = opened.copy(deep=False)
    frame.attrs = {}
    headers = headers or [(spell(name),) for name in frame.columns.tolist()]
    return Sheet(frame, opened.attrs, reading_notes(opened), headers, [""] * len(headers), labels)


def noted_in(where: str, note: Text) -> Message:
    routine = as_message(note).routine
    return Message("In {where}: {note}", routine=routine, where=where, note=note)


def level_text(cell: Any) -> str:
    """pandas reads a blank cell among several rows of names as "Unnamed: 0_level_1"."""
    return "" if re.fullmatch(r"Unnamed: \d+_level_\d+", text := spell(cell)) else text


def _files(path: str, sheet: Any) -> tuple[list[Source], list[Text]]:
    if not names_files(path):
        return [Source(path, os.path.basename(path), sheet, {})], []
    steps = Path(os.path.expanduser(path)).parts
    first = next(at for at, step in enumerate(steps) if has_fields(step))
    folder, pattern = Path(*steps[:first]), Pattern.of("/".join(steps[first:]), "data")
    require_distinct(pattern.fields)
    names = sorted(_names_in(folder, len(steps) - first), key=_naturally)
    matched = {name: in_name for name in names if (in_name := pattern.match(name))}
    if not matched:
        there = f" There are {listed(names, most=8)}." if names else " Check the folder."
        raise RatingsError(f"No file in {folder.absolute()} is named like {pattern.text}.{there}")
    files = [Source(str(folder / name), name, sheet, fields) for name, fields in matched.items()]
    near = [name for name in names if name not in matched and _nearly(pattern, name, matched)]
    note = f"Not read, as the name nearly matches {pattern.text} but not quite: {listed(near)}."
    return files, [note] * bool(near)


def _names_in(folder: Path, depth: int) -> Iterator[str]:
    for name in glob.glob("/".join("*" * depth), root_dir=folder):
        # Excel keeps a file named ~$... beside each workbook that is open.
        if (folder / name).is_file() and not Path(name).name.startswith("~$"):
            yield Path(name).as_posix()


def _nearly(pattern: Pattern, name: str, matched: Iterable[str]) -> bool:
    """As site-C.xlsx, stie_C.xlsx and site_C.csv are to site_{centre}.xlsx."""
    from difflib import get_close_matches

    stems = [os.path.splitext(other)[0].casefold() for other in matched]
    stem, suffix = os.path.splitext(name.casefold())
    if stem in stems or suffix not in (".xlsx", ".xls", ".csv", ".sav", Path(pattern.text).suffix):
        return False
    is_like = pattern.match(stem + Path(pattern.text).suffix)
    return bool(is_like or get_close_matches(stem, stems, n=1, cutoff=0.66))


def _naturally(name: str) -> list[Any]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]
