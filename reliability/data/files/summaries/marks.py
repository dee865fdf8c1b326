"""How each row is set off from the subjects: by its label, a blank row above it, or formulas."""

import re
from collections import Counter
from enum import IntEnum

import numpy as np

from reliability.arrays import Integers
from reliability.data.cells.numbers import MISSING_MARKERS, is_number
from reliability.data.cells.spelling import shape_of
from reliability.data.files.summaries.cells import ROWS_SAMPLED
from reliability.data.files.table import Cells, Table, is_blank, spell

LONGEST_BLOCK = 20
_MOST = 0.75
_MOST_GRADES = 11
_LONE_CAPITAL = re.compile(r"\b[A-Z]\b")


class Mark(IntEnum):
    CONTINUES = 0  # its label continues the others, as P30 does after P29
    NONE = 1  # as one name among others
    BLANK = 2  # it has no ID, so an analysis will leave it out
    APART = 3
    FOREIGN = 4  # a word among numbers or codes


def holds_identifiers(cells: Cells) -> bool:
    """Whether a first column, to which the user gave no role, names the rows."""
    texts = [spell(cell) for cell in cells[: max(2 * len(cells) // 3, 2)].tolist()]
    numbers = [text for text in texts if text.isdecimal() or is_number(text)]
    if len(numbers) <= _MOST * sum(map(bool, texts)):
        return any(texts)
    if not all(number.isdecimal() for number in numbers):
        return False
    if max(map(len, numbers)) > 15:
        return True
    values = np.array(numbers, dtype=float)
    steps, n_distinct = np.diff(values), len(set(numbers))
    repeats = set(list(Counter(numbers).values())[:-1])  # equal in a complete long table
    counts_up = steps.max(initial=1) == 1 and (len(repeats) == 1 or len(numbers) < 3)
    if (steps >= 0).all() and (counts_up or n_distinct > _MOST_GRADES):
        return True
    last = spell(cells[-1])  # a word there shows that rising numbers are no scores
    if (steps > 0).all() and last[:1].isalpha() and last not in MISSING_MARKERS:
        return True
    is_shuffled = n_distinct > 5 and values.max() < 1.2 * len(cells)
    return n_distinct == len(numbers) and (is_shuffled or n_distinct > 25 or values.min() > 9999)


def row_marks(table: Table, identifiers: list[Cells], *, are_declared: bool) -> Integers:
    """A `Mark` a row. Only the end of a long table is looked at."""
    marks = np.full(len(table.rows), Mark.CONTINUES)
    end = marks[-ROWS_SAMPLED:]
    end[:] = label_marks([cells[-ROWS_SAMPLED:] for cells in identifiers], len(end))
    is_apart = np.isin(table.rows, table.computed_rows)
    if len(gaps := np.flatnonzero(np.diff(table.rows) > 1)) == 1:
        is_apart[gaps + 1] = True
    unnamed = (marks == Mark.BLANK) | (not identifiers)  # beside a name, a label is a remark
    for name, cells in zip(table.names, table.columns, strict=True):
        if not name and is_blank(cells[: _n_leading(cells)]).all():  # labels beside the last rows
            has_text = ~is_blank(cells)
            is_apart |= unnamed & has_text & has_text[has_text.argmax() :].all()
    is_apart |= (marks == Mark.BLANK) & (not are_declared)
    marks[is_apart & (marks != Mark.CONTINUES) & (marks != Mark.FOREIGN)] = Mark.APART
    return marks


def label_marks(columns: list[Cells], n_rows: int) -> Integers:
    """From the columns of identifiers alone. The most varied one names the subjects."""
    spelled = [[spell(cell) for cell in column.tolist()] for column in columns]
    marks = np.full(n_rows, Mark.NONE)
    if spelled:
        marks[:] = _pattern_marks(max(spelled, key=lambda texts: len(set(texts))))
    for texts in spelled:
        if "" in texts and _is_usual([bool(text) for text in texts]):
            marks[(np.array(texts) == "") & (marks != Mark.FOREIGN)] = Mark.BLANK
    return marks


def _n_leading(rows: list[str] | list[bool] | Cells) -> int:
    """How many rows are too early to belong to a closing block."""
    return max(len(rows) - LONGEST_BLOCK, len(rows) // 3, 2)


def _is_usual(holds: list[bool]) -> bool:
    return any(sum(part) > _MOST * len(part) for part in (holds[: _n_leading(holds)], holds))


def _pattern_marks(texts: list[str]) -> Integers | Mark:
    shapes = [
        "" if text in MISSING_MARKERS else _LONE_CAPITAL.sub("@", shape_of(text)).casefold()
        for text in texts
    ]
    leading = list(set(shapes[: _n_leading(shapes)]) - {""})
    is_numbered = _is_usual(["0" in shape for shape in shapes if shape])
    is_lettered = len(leading) == 1 and "@" in leading[0]
    # Among a few labels of every shape, one more shape means nothing.
    is_mixed = len(shapes) < 10 and len({shape for shape in shapes[:5] if "0" in shape}) > 2
    if is_mixed or not (is_numbered or is_lettered):
        return Mark.NONE

    def mark_of(shape: str, count: int) -> Mark:
        if "0" in shape or (is_lettered and "@" in shape):
            return Mark.CONTINUES if count >= max(2, len(texts) / 10) else Mark.NONE
        return Mark.FOREIGN if shape else Mark.NONE

    by_shape = {shape: int(mark_of(shape, count)) for shape, count in Counter(shapes).items()}
    marks = np.array([by_shape[shape] for shape in shapes])
    # 999 after 1 to 30 has the shape of the others, but does not continue them.
    serials = np.array([float(text) if text.isdecimal() else 0 for text in texts])
    if (highest := serials[: _n_leading(texts)].max()) > 0:
        marks[serials > 2 * highest + len(texts)] = Mark.NONE
    return marks
