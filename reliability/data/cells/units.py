"""Scores typed with their unit, such as "12 mm", "45%" or "$20", to numbers and that unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats, Integers
from reliability.data.cells.numbers import (
    as_numbers,
    distinct_cells,
    first_cells,
    is_ambiguous,
    is_number,
    parse_either,
    parse_number,
)
from reliability.data.cells.spelling import shape_of, spelling_key, visible
from reliability.errors import RatingsError
from reliability.messages import Message
from reliability.words import counted, listed

_BETWEEN_CLAUSES = re.compile(r"[,;:] | [-–] |(?<=[)\]]) ")
_CURRENCY = "$¢£¥＄￥￦\u20a0-\u20c0"
_UNIT_START = rf"(?:/ ?|[(\[])?(?:[^\W\d_]|[%％‰°℃℉\"″”\u3380-\u33df{_CURRENCY}])|[×*] ?10"
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>[A-Z]{{0,3}}[{_CURRENCY}]|%)?\s*"
    r"(?P<number>[-+−]?[.,]?\d(?:[\d.,．，'’\s]*\d)?(?:[eE][-+]?\d+)?+)\s*"
    rf"(?P<after>(?:{_UNIT_START}).{{0,20}})?"
)
# Brackets after a label may also hold "left" or "VAS", so only a known unit is taken from them.
_SYMBOL = (
    r"(?:[kdcmµμunp]?(?:m|g|l|L|s|mol|N|Pa|V|Hz|J|W|Gy|I?U)|mmHg|cmH2O|Nm|HU|dB|bpm|kcal|%|°[CF]?"
    r"|deg|sec|min|h|(?:degree|point|second|minute|hour|day|week|month|year)s?)[23²³]?"
)
KNOWN_UNIT = rf"{_SYMBOL}(?:[/·]{_SYMBOL})*"
_LABEL_WITH_UNIT = re.compile(rf"(.+?) ?[(\[](?:in )?({KNOWN_UNIT})[)\]]")
# Inches, pounds and degrees Fahrenheit each differ from the metric unit by more than this.
_LARGEST_RATIO = 1.8


class UnitsError(RatingsError):
    """The scores are not all in one unit."""


@dataclass(frozen=True)
class Measurements:
    """Each column's numbers, the unit that they share, and what was assumed."""

    columns: list[Floats]
    unit: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Column:
    cells: pd.Series
    numbers: Floats
    units: Integers  # each cell's place among the scores' units, in which 0 is none


_Parts = tuple[str, str] | None  # a text's number, and its unit, which may be ""


def measurements(columns: Sequence[pd.Series], decimal: str, *, settled: bool) -> Measurements:
    """`settled` says that the user gave the decimal mark. A unit hides it from a file's reader."""
    if not any(map(_has_units, columns)):
        return Measurements([as_numbers(column, decimal=decimal) for column in columns])
    split = [_split_cells(column) for column in columns]
    parts = [part for _, of_column in split for part in of_column if part]
    mark = decimal if settled else _evident_mark([number for number, _ in parts], decimal)
    written = dict.fromkeys(["", *(unit for _, unit in parts)])
    firsts = {unit_key(unit): place for place, unit in reversed(list(enumerate(written))) if unit}
    places = {unit: firsts[unit_key(unit)] if unit else 0 for unit in written}
    parsed = [_parse(c, *cells, mark, places) for c, cells in zip(columns, split, strict=True)]
    unit = _shared_unit(parsed, list(written))
    n_bare = _check_bare_numbers(parsed, unit)
    note = f"Written without a unit, and taken to be in {unit}: {counted(n_bare, 'score')}."
    return Measurements([column.numbers for column in parsed], unit, (note,) * bool(n_bare))


def split_unit(cell: object) -> tuple[str, str] | None:
    """("12,5", "mm") from "12,5mm"; None unless the cell is a number with one unit."""
    match = _WITH_UNIT.fullmatch(visible(cell)) if isinstance(cell, str) else None
    if not match or bool(match["before"]) == bool(match["after"]):
        return None
    number = match["sign"] + match["number"]
    unit = match["before"] or match["after"]
    if unit[0] + unit[-1] in ("()", "[]"):
        unit = unit[1:-1]
    return (number, unit) if is_number(number) else None


def split_label(label: str) -> tuple[str, str | None]:
    """("Lesion diameter", "mm") from a variable's label, "Lesion diameter (mm)"."""
    match = _LABEL_WITH_UNIT.fullmatch(label)
    return (match[1], match[2]) if match else (label, None)


def shared_label(labels: set[str]) -> str:
    """In "Volume (mL), reader 1" and the like, the clauses that differ describe the raters."""
    clauses = [_BETWEEN_CLAUSES.split(label) for label in sorted(labels)]
    shared = [clause for clause in clauses[0] if all(clause in of_label for of_label in clauses)]
    return min(labels) if len(labels) == 1 else ", ".join(shared)


def variable_label(frame: pd.DataFrame, names: Sequence[Any]) -> tuple[str | None, str | None]:
    """The measure that these columns' labels share, and its unit."""
    by_column = frame.attrs.get("variable_labels", {})
    labels = {by_column.get(name) for name in names}
    if not all(labels) or not (shared := shared_label(labels)):
        return None, None
    words, unit = split_label(shared)
    # "Kim, radiologist" and "Lee, radiologist" share a clause too, but it names no measure.
    is_numbered = len(set(map(shape_of, labels))) == 1 and min(labels).startswith(shared)
    return (words, unit) if unit or is_numbered else (None, None)


def unit_key(unit: str) -> str:
    """The same for "mL", "ml." and "㎖", and for "day" and "days"."""
    key = (
        spelling_key(unit.replace("º", "°").replace("″", '"'))
        .replace(" ", "")
        .rstrip(".")
        .casefold()
    )
    return key.removesuffix("s") if len(key) > 2 and key.isalpha() else key


def _has_units(column: pd.Series) -> bool:
    """Whether most scores have one. A suffix on a few, as in 2, 2a and 3, is no unit."""
    if column.dtype.kind not in "OU":
        return False
    cells = column.dropna()
    sample = [str(cell).strip() for cell in cells.iloc[:: 1 + len(cells) // 200].tolist()]
    n_bare = sum(is_number(text) and bool(text.strip("0.,")) for text in sample)
    return sum(split_unit(text) is not None for text in sample) > n_bare


def _split_cells(column: pd.Series) -> tuple[Integers, list[_Parts]]:
    """Each cell's code, and the parts of each distinct cell, if it is text that has a number."""
    codes, cells = distinct_cells(column)
    texts = [visible(cell) if isinstance(cell, str) else "" for cell in cells]
    return codes, [split_unit(text) or ((text, "") if is_number(text) else None) for text in texts]


def _evident_mark(numbers: list[str], default: str) -> str | None:
    """The mark for numbers such as 1,234, or None if nothing shows what it is."""
    marks = {
        "," if parse_number(text, ".") is None else "."
        for text in numbers
        if ("." in text or "," in text) and not is_ambiguous(text)
    }
    if len(marks) == 1:
        return marks.pop()
    unclear = marks or (default == "." and any("," in text for text in numbers))
    return None if unclear else default


def _parse(
    column: pd.Series,
    codes: Integers,
    parts: list[_Parts],
    mark: str | None,
    places: Mapping[str, int],
) -> _Column:
    """`places` numbers the units, alike for every spelling of one."""
    for code, part in enumerate(parts):
        if part and mark is None and is_ambiguous(part[0]):
            raise RatingsError(
                Message(
                    "Column {column!r} has {cells}, and the data do not show whether that is "
                    "thousands or decimals.\n"
                    "{Pass} {decimal='.'} if a point marks decimals, or {decimal=','} if a comma "
                    "does.",
                    column=column.name,
                    cells=first_cells(column, codes == code),
                )
            )
    # Code -1, a gap, picks the appended element.
    values = [part and parse_either(part[0], mark or ".") for part in parts]
    numbers = np.array([*values, None], dtype=float)[codes]
    if None in parts:
        unsplit = np.array([part is None for part in parts] + [True])[codes]
        rest = as_numbers(column if unsplit.all() else column.astype(object).where(unsplit, 0.0))
        numbers = np.where(unsplit, rest, numbers)
    units = np.array([places[part[1]] if part else 0 for part in parts] + [0])[codes]
    return _Column(column, numbers, units)


def _shared_unit(columns: Sequence[_Column], names: Sequence[str]) -> str:
    counts = np.bincount(np.concatenate([column.units for column in columns]))
    places = sorted((np.flatnonzero(counts[1:]) + 1).tolist(), key=lambda place: -counts[place])
    if len(places) == 1:
        return names[places[0]]
    examples = [
        next(_example(c, c.units == place) for c in columns if (c.units == place).any())
        for place in places[:3]
    ]
    raise UnitsError(
        Message(
            "The scores are written with different units or endings, {units}. For example, "
            "{examples}.\n"
            "Convert them all to one unit. If they are grades, use {cohen_kappa()} or "
            "{fleiss_kappa()}.",
            units=listed((repr(names[place]) for place in places), most=5),
            examples="; ".join(examples),
        )
    )


def _check_bare_numbers(columns: Sequence[_Column], unit: str) -> int:
    """Count the scores with no unit, and refuse those whose size suggests another."""
    known = np.concatenate([column.numbers[column.units > 0] for column in columns])
    sizes, n_bare = np.abs(known), 0
    for column in columns:
        # Zero is zero in any unit, and few people write one after it.
        bare = (column.units == 0) & (np.abs(column.numbers) > 0)
        column_sizes = np.abs(column.numbers)
        odd = (column_sizes < sizes.min() / _LARGEST_RATIO) | (
            column_sizes > sizes.max() * _LARGEST_RATIO
        )
        if unit == "%" and np.median(sizes) > 1:
            odd |= column_sizes <= 1  # a spreadsheet stores 45% as 0.45
        if bare.sum() >= 5 and sizes.any():
            smaller, larger = sorted([np.median(sizes[sizes > 0]), np.median(column_sizes[bare])])
            odd |= larger > _LARGEST_RATIO * smaller
        if (bare & odd).any():
            raise UnitsError(
                f"Column {column.cells.name!r} has {counted(np.sum(bare & odd), 'number')} with no "
                f"unit, unlike in size to the scores in {unit} ({known.min():g} to "
                f"{known.max():g}): {first_cells(column.cells, bare & odd)}.\n"
                f"Write these in {unit} too, converting any that are in another unit."
            )
        n_bare += int(bare.sum())
    return n_bare


def _example(column: _Column, chosen: Booleans) -> str:
    first = np.arange(len(chosen)) == chosen.argmax()
    return f"{column.cells.name!r} has {first_cells(column.cells, first)}"
