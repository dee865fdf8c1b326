"""The numbers in a table's cells, with the digits that each one shows."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from reliability.arrays import Floats
from reliability.data.cells.missing import Missing
from reliability.data.cells.numbers import OTHER_MARK, parse_number
from reliability.data.files.decimal_mark import evident_mark
from reliability.data.files.table import Cells, spell

ROWS_SAMPLED = 1_000
# Such as 23.1, 23.1 mm, n = 30, 23.1 ± 5.4 or (5.4).
_FIRST_NUMBER = re.compile(
    r"(?:[^\d=:]{1,20}[=:]|[(±<>≤≥])?\s*([-+−]?[.,]?\d(?:[\d.,]*\d)?(?:[eE][-+]?\d+)?)(.*)", re.S
)
_ANOTHER_NUMBER = re.compile(r"[^\w^]\d")
_LARGEST, _SCALES = 1e100, 10.0 ** np.arange(13)
_MOST_CATEGORIES = 12


class Scores:
    """Arrays of rows by columns, with NaN where a cell has no number."""

    def __init__(self, columns: list[Cells], n_rows: int, missing: Missing) -> None:
        columns = columns or [np.full(n_rows, np.nan)]
        numbers = np.stack([_numbers(cells) for cells in columns], axis=-1)
        numbers[~(np.abs(numbers) < _LARGEST)] = np.nan
        self.stored = numbers[0].copy()  # with codes such as -99, which the sheet may have counted
        is_code = missing.among(numbers)
        numbers[is_code], self.has_codes = np.nan, bool(is_code.any())
        # A cell such as 23 ± 5 is no value, but has readings. Text such as 4,051 has two.
        self.values, self.readings = numbers[0], numbers[1:]
        self.steps = np.ones_like(self.readings)
        self.steps[:, -ROWS_SAMPLED:] = last_digits(self.readings[:, -ROWS_SAMPLED:])
        self.word_counts = [_word_counts(cells[-ROWS_SAMPLED:]) for cells in columns]


def last_digits(values: Floats) -> Floats:
    """The value of each number's last digit: 0.01 for 2.25, and 1 for a whole number or a gap."""
    values = values.astype(float).clip(-_LARGEST, _LARGEST)[..., None]
    has_more = np.abs(np.rint(values * _SCALES) / _SCALES - values) > 0
    has_more[..., -1] = False
    return 1 / _SCALES[has_more.argmin(axis=-1)]


def count_numbers(cells: Cells) -> int:
    """How many of the cells start with a number."""
    if cells.dtype != object:
        return int(np.count_nonzero(cells == cells))
    return sum(bool(_FIRST_NUMBER.match(spell(cell))) for cell in cells)


def _numbers(cells: Cells) -> Floats:
    """Each cell's value, and its first number by the likelier decimal mark and by the other."""
    if cells.dtype != object:
        return np.array([cells] * 3, dtype=float)
    codes, distinct = pd.factorize(cells)
    mark = evident_mark(cell for cell in distinct[:ROWS_SAMPLED] if isinstance(cell, str)) or "."
    numbers = np.full((3, len(distinct) + 1), np.nan)  # a blank has code -1
    if mark == ".":
        numbers[:, :-1] = pd.to_numeric(distinct, errors="coerce")
    for at in np.flatnonzero(np.isnan(numbers[0, :-1])):
        numbers[:, at] = _readings(distinct[at], mark)
    return numbers[:, codes]


def _readings(cell: str | float, mark: str) -> tuple[float, ...]:
    if not isinstance(cell, str):
        return cell, cell, cell
    if not (parts := _FIRST_NUMBER.match(cell.strip())):
        return np.nan, np.nan, np.nan
    parsed = (parse_number(parts[1], each) for each in (mark, OTHER_MARK[mark]))
    readings = [number for number in parsed if number is not None] or [np.nan]
    return np.nan if _ANOTHER_NUMBER.search(parts[2]) else readings[0], readings[0], readings[-1]


def _word_counts(cells: Cells) -> list[int]:
    """How often each category occurs, and all together, if the column holds categories."""
    texts = (cell.strip() for cell in cells.tolist() if isinstance(cell, str))
    counts = Counter(text for text in texts if text and not _FIRST_NUMBER.match(text))
    is_categorical = 0 < len(counts) <= min(_MOST_CATEGORIES, counts.total() / 3)
    return [*counts.values(), counts.total()] if is_categorical else []
