"""Step 1: which tables the upload holds, and what they look like as the library reads them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from reliability.app.form import Choice, Form, key_of
from reliability.app.uploads import Upload
from reliability.app.wording import FIELDS, setting
from reliability.data.arguments import name_key
from reliability.data.files.reading import sheets_of
from reliability.data.files.table import spell
from reliability.data.layouts.account import sheet_notes
from reliability.data.layouts.proposal import Proposal, propose_columns
from reliability.data.layouts.sheets import Source, find_sources, read_sheet
from reliability.data.screening.profiles import Profile
from reliability.errors import RatingsError
from reliability.messages import Message, Text
from reliability.options import READING

ROWS_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    header: tuple[str, ...]
    values: pd.Series
    decimal: str
    is_everywhere: bool  # whether every sheet and file has it

    @cached_property
    def key(self) -> str:
        return f"role-{key_of(self.name)}"

    @cached_property
    def profile(self) -> Profile:
        return Profile.of(self.values, self.decimal)

    @cached_property
    def n_levels(self) -> int:
        return int(self.values.nunique())

    @property
    def cells(self) -> list[str]:
        first = self.values.iloc[:ROWS_SHOWN].tolist()
        texts = [f"{cell:.10g}" if isinstance(cell, float) else spell(cell) for cell in first]
        shown = ["" if pd.isna(cell) else text for cell, text in zip(first, texts, strict=True)]
        return shown + [""] * (ROWS_SHOWN - len(shown))


@dataclass(frozen=True, eq=False)
class Preview:
    """The first table, with any columns that only the others have."""

    columns: list[Column]
    rows: pd.Index
    title: str
    n_tables: int
    notes: list[Text]


@dataclass(frozen=True, eq=False)
class Reading:
    upload: Upload
    folder: Path
    name: str  # of the file, or the files' pattern
    arguments: dict[str, Any]
    sources: list[Source]
    notes: list[Text]

    @property
    def path(self) -> str:
        return str(self.folder / self.name)

    @property
    def fields(self) -> Mapping[str, str]:
        """What the names of the files and sheets say."""
        return self.sources[0].fields

    def remembered(self, question: object, answer: Any) -> Any:
        return self.upload.remembered((self.name, self.arguments, question), answer)

    def proposal(self) -> Proposal | None:
        def propose() -> Proposal | None:
            first = self.sources[0]
            with suppress(RatingsError):  # the preview meets the same fault, and reports it
                return propose_columns(first.path, **self.arguments | {"sheet": first.sheet})
            return None

        return self.remembered("proposal", propose)

    def preview(self, header_rows: int, labels: Sequence[str] = ()) -> Preview:
        return self.remembered((header_rows, labels), lambda: self._preview(header_rows, labels))

    def _preview(self, header_rows: int, labels: Sequence[str]) -> Preview:
        sheets = [read_sheet(s, self.arguments, labels, header_rows) for s in self.sources]
        columns: dict[str, Column] = {}
        for sheet in sheets:
            known = set(map(name_key, columns))
            for at, (name, header) in enumerate(zip(sheet.names, sheet.headers, strict=True)):
                if (key := name_key(name)) not in known:
                    values, decimal = sheet.frame.iloc[:, at], sheet.attrs["decimal"] or "."
                    is_everywhere = all(key in other.keys for other in sheets)
                    columns[str(name)] = Column(str(name), header, values, decimal, is_everywhere)
        notes = [*self.notes, *sheet_notes(sheets)]
        return Preview(
            list(columns.values()), sheets[0].frame.index, sheets[0].title, len(sheets), notes
        )


def ask_reading(form: Form, upload: Upload, folder: Path) -> Reading | None:
    """None until the user has said what several files are."""
    role = _ask_files(form) if len(upload.files) > 1 else ""
    sheets = upload.remembered("sheets", lambda: _sheets(folder / next(iter(upload.files))))
    sheet = _ask_sheet(form, sheets) if len(sheets) > 1 else ""
    has_data_sets = next(iter(upload.files)).lower().endswith(".xpt")
    options = [option for option in READING if option.name != "sheet" or has_data_sets]
    arguments = form.ask(options, "file options", is_live=True) | (
        {"sheet": sheet} if sheet else {}
    )
    if len(upload.files) > 1 and not role:
        question = "Say what the files are, and they will be read together."
        form.refuse(Message(question, kind="question"), "data")
        return None
    name = upload.name(role)
    sources, notes = find_sources(folder / name, arguments.get("sheet"))
    if unread := upload.files.keys() - {source.shown for source in sources}:
        raise RatingsError(f"{min(unread)} is not named like the other files. Rename it.")
    return Reading(upload, folder, name, arguments, sources, notes)


def _ask_files(form: Form) -> str:
    choices = [Choice(field, words.capitalize()) for field, words in FIELDS.items()]
    role = form.choose("data", "file", [Choice("", ""), *choices], style="radio")
    form.add(replace(form.controls["data"], choices=choices))
    return role


def _ask_sheet(form: Form, sheets: list[str]) -> str:
    values = [*(f"{{{field}}}" for field in FIELDS), *sheets]
    choices = [Choice(value, setting("sheet", value)) for value in values]
    return form.choose("sheet", "file", [Choice("", "Not chosen"), *choices])


def _sheets(file: Path) -> list[str]:
    try:
        return sheets_of(str(file))[0]
    except RatingsError:  # not a workbook, or one whose fault the preview reports
        return []
