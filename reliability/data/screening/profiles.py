"""What a column holds, read leniently from a sample of its rows, to judge whether it is a rater."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Booleans, Floats
from reliability.data.cells.numbers import (
    MISSING_MARKERS,
    as_floats,
    distinct_cells,
    is_beyond_limit,
    is_date,
    parse_either,
)
from reliability.data.cells.spelling import spelling_key
from reliability.data.cells.units import split_unit
from reliability.words import listed

_MOST_ROWS = 2_000
_POWERS_OF_TEN = 10.0 ** np.arange(7)[:, None]  # past six decimals, a number counts as unrounded
_LARGEST = 1e100  # sums of squares must stay finite


@dataclass(frozen=True, eq=False)
class Profile:
    """`kind` is "numbers", "text", "dates" or "empty". `numbers` has NaN for any other cell."""

    name: Any
    kind: str
    numbers: Floats
    words: Counter[str]
    unit: str = ""

    @classmethod
    def of(cls, column: pd.Series, decimal: str) -> "Profile":
        sample = _sample(column)
        if column.dtype.kind in "fiub":
            numbers = as_floats(sample)
            numbers = np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)
            kind = "empty" if np.isnan(numbers).all() else "numbers"
            return cls(column.name, kind, numbers, Counter())
        given, cells = _read_cells(sample, decimal)
        # Remarks are often too few to turn up in a sample of all the rows.
        is_whole = sample is column or not column.hasnans
        filled = cells if is_whole else _read_cells(_sample(column.dropna()), decimal)[1]
        kinds = Counter(kind for kind, _, _ in filled if kind != "empty")
        # Cells such as <LOD count as numbers among numbers, and otherwise as text.
        kinds["numbers" if kinds["numbers"] else "text"] += kinds["limit"]
        kind = max(("numbers", "dates", "text"), key=kinds.__getitem__)
        kind = kind if kinds[kind] else "empty"
        numbers = np.full(len(sample), np.nan)
        if kinds["numbers"]:
            numbers[given] = [number for _, number, _ in cells]
        words = Counter(text for kind, _, text in filled if kind in ("text", "dates", "limit"))
        units = Counter(text for kind, _, text in filled if kind == "numbers")
        return cls(column.name, kind, numbers, words, max(units, key=units.__getitem__, default=""))

    @cached_property
    def present(self) -> Floats:
        return self.numbers[~np.isnan(self.numbers)]

    @cached_property
    def levels(self) -> Floats:
        return np.unique(self.present)

    @cached_property
    def shares(self) -> dict[Any, float]:
        """Of each number and word, whatever its letter case."""
        counts = Counter([*self.present.tolist(), *map(str.casefold, self.words.elements())])
        total = counts.total()
        return {value: count / total for value, count in counts.items()}

    @cached_property
    def step(self) -> float:
        """The last digit's place: 1 for whole numbers, 0.1 for one decimal, 0 if unrounded."""
        scaled = _POWERS_OF_TEN * self.levels
        is_whole = np.abs(scaled - scaled.round()) <= 1e-7 * np.minimum(np.abs(scaled), 1e4)
        enough = is_whole.all(axis=1).tolist()
        return 10.0 ** -enough.index(True) if any(enough) else 0.0

    @property
    def contents(self) -> str:
        """Such as "32 to 77", "1 and 2" or "text such as 'blurred'"."""
        if self.kind == "dates":
            return "dates or times"
        if self.kind == "text" or not len(self.levels):
            common = [repr(word[:30]) for word, _ in self.words.most_common(2)]
            return f"text such as {listed(common)}"
        low, high = (f"{self.levels[end]:.{15 if self.step == 1 else 4}g}" for end in (0, -1))
        span = {1: f"only {low}", 2: f"{low} and {high}"}.get(len(self.levels), f"{low} to {high}")
        return f"{span} {self.unit}".strip()


def _sample(column: pd.Series) -> pd.Series:
    return column if len(column) <= _MOST_ROWS else column.iloc[:: 1 + len(column) // _MOST_ROWS]


def _read_cells(column: pd.Series, decimal: str) -> tuple[Booleans, list[tuple[str, float, str]]]:
    """Which cells are filled, and what those hold."""
    codes, distinct = distinct_cells(column)
    read = [_read(cell, decimal) for cell in distinct]
    return codes >= 0, [read[code] for code in codes.tolist() if code >= 0]


def _read(cell: Any, decimal: str) -> tuple[str, float, str]:
    """The cell's kind, its number, and its unit or its text."""
    if isinstance(cell, Real | Decimal | np.bool_):
        return "numbers", float(cell) if abs(float(cell)) < _LARGEST else np.nan, ""
    text = spelling_key(str(cell))
    if text in MISSING_MARKERS:
        return "empty", np.nan, ""
    if isinstance(cell, date | time | timedelta) or is_date(text):
        return "dates", np.nan, text
    digits, unit = split_unit(text) or (text.lstrip("<>≤≥= "), "")
    if (number := parse_either(digits, decimal)) is not None and abs(number) < _LARGEST:
        return "numbers", number, unit
    return "limit" if is_beyond_limit(text) else "text", np.nan, text
