"""Removes the rows that hold no data: blanks, repeated headers, units, footnotes."""

from collections.abc import Callable

import numpy as np

from reliability.arrays import Booleans
from reliability.data.arguments import name_key
from reliability.data.cells.numbers import MISSING_MARKERS, is_number
from reliability.data.files.summaries.cells import count_numbers
from reliability.data.files.summaries.marks import Mark, holds_identifiers, label_marks
from reliability.data.files.table import Cells, Table, cells_where, is_blank, named_rows, spell

_LABELS_COMPARED = 50


def drop_rows_without_data(table: Table) -> None:
    """Remove such rows from `table`, with a note unless they are blank."""
    table.keep_rows(~_rows_where(table.columns, lambda _, cells: is_blank(cells)))
    _drop_repeated_headers(table)
    _drop_units(table)
    _drop_footnotes(table)


def _rows_where(columns: list[Cells], test: Callable[[int, Cells], Booleans]) -> Booleans:
    """The rows in which every column passes `test`, which is given its position and cells."""
    passed = np.ones(len(columns[0]), dtype=bool)
    # Numbers are quick to test, and scores repeat where IDs do not. Few rows are left after them.
    for at in sorted(range(len(columns)), key=lambda at: (columns[at].dtype == object, -at)):
        passed[passed] = test(at, columns[at][passed])
        if not passed.any():
            break
    return passed


def _drop_repeated_headers(table: Table) -> None:
    def repeats_name(at: int, cells: Cells) -> Booleans:
        if not (name := name_key(table.names[at])):  # raters A and B may give the grades A and B
            return is_blank(cells)
        if cells.dtype != object and not is_number(table.names[at]):
            return np.zeros(len(cells), dtype=bool)
        return cells_where(cells, lambda cell: name_key(spell(cell)) == name)

    repeats = _rows_where(table.columns, repeats_name)
    named = (pair for pair in zip(table.names, table.columns, strict=True) if pair[0])
    # Where the names are numbers, or letters over letters, ratings can equal them by chance.
    if repeats.any() and not all(_may_be_a_rating(name, cells[~repeats]) for name, cells in named):
        table.note_layout(f"Skipped a repeat of the header in {named_rows(table.rows[repeats])}.")
        table.keep_rows(~repeats)


def _may_be_a_rating(name: str, cells: Cells) -> bool:
    grades = map(spell, cells[:_LABELS_COMPARED])
    return is_number(name) or (len(name) == 1 and any(len(g) == 1 and g.isalpha() for g in grades))


def _drop_units(table: Table) -> None:
    """A first row of words, with no subject's label, above columns of numbers."""
    if len(table.rows) < 3 or any(count_numbers(column[:1]) for column in table.columns):
        return
    first, *others = (column[:_LABELS_COMPARED] for column in table.columns)
    units = [
        spell(column[0])
        for column in others
        if spell(column[0]) not in MISSING_MARKERS
        and 2 * sum(map(is_number, map(spell, column))) > len(column)
    ]
    if not units or not holds_identifiers(first[1:]):
        return
    in_brackets = all(unit[0] + unit[-1] in ("()", "[]") for unit in units)
    if in_brackets or label_marks([first], len(first))[0] >= Mark.BLANK:
        table.note_layout(
            f"Skipped row {table.rows[0]} as units or a second line of column names "
            f"({table.preview(0)})."
        )
        table.keep_rows(np.arange(len(table.rows)) > 0)


def _drop_footnotes(table: Table) -> None:
    n_rows = start = len(table.rows)
    while start > 1 and _is_footnote(table, start - 1):
        start -= 1
    if start < n_rows:
        table.note_layout(
            f"Skipped {named_rows(table.rows[start:])} as a footnote ({table.preview(start)})."
        )
        table.keep_rows(np.arange(n_rows) < start)


def _is_footnote(table: Table, position: int) -> bool:
    """Text alone in the first column, which is not just a subject who has no ratings."""
    first, *others = table.columns
    text = spell(first[position])
    if not others or is_number(text) or any(spell(column[position]) for column in others):
        return False
    follows_blank_row = table.rows[position] > table.rows[position - 1] + 1
    labels = first[: min(position, _LABELS_COMPARED)]
    extra_words = len(text.split()) - max(len(spell(label).split()) for label in labels)
    is_marked = text.startswith(("* ", "# ", "`")) or ": " in text
    return is_marked or extra_words > (0 if follows_blank_row else 2)
