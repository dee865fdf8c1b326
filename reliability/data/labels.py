"""Columns of identifiers to integer codes."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Integers
from reliability.codes import Grouping, renumbered
from reliability.data.cells.numbers import MISSING_MARKERS
from reliability.data.cells.spelling import are_keys, spelling_key, visible
from reliability.errors import RatingsError

# Past this many labels, two that differ by case are more likely generated than mistyped.
_MOST_TYPED_LABELS = 5_000
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.0)?")
_FINAL_MARKS = ".,;"
_NEVER_LABELS = frozenset({"", ".", "#N/A", "#NULL!", "<NA>"})


@dataclass(frozen=True, eq=False)
class Factor(Grouping):
    """A grouping with the user's own labels, and those of the groups it restarts in."""

    column: str
    values: np.ndarray
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    parent: "Factor | None" = None
    ordered: bool = False  # the levels follow the user's own ordered categories

    def label(self, level: int) -> Any:
        value = plain(self.values[level])
        shown = value
        if value in self.value_labels:
            shown = self.value_labels[value]
            if list(self.value_labels.values()).count(shown) > 1:
                shown = f"{shown} ({value})"
        if self.parent is None:
            return shown
        return f"{self.parent.label(self.parent.codes[self.representatives[level]])}/{shown}"

    @cached_property
    def labels(self) -> list[Any]:
        return [self.label(level) for level in range(self.size)]

    def label_of_row(self, row: int) -> Any:
        return self.label(self.codes[row])

    def restarted_in(self, parent: "Factor") -> "Factor":
        """The same label means another level in each level of `parent`."""
        cells = parent.cross(self)
        values = self.values[cells.parents(self).codes]
        return Factor(cells.codes, cells.size, self.column, values, self.value_labels, parent)

    def take(self, rows: Integers) -> "Factor":
        kept = self.codes[rows]
        dense = Grouping.of(kept)
        values = self.values[kept[dense.representatives]]
        parent = self.parent and self.parent.take(rows)
        return replace(self, codes=dense.codes, size=dense.size, values=values, parent=parent)


def code_labels(column: pd.Series, value_labels: Mapping[Any, str], *, sort: bool) -> Factor:
    """Code a column, with -1 where it is blank. `take` the labelled rows before grouping by it."""
    name = str(column.name)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        numbers = column.to_numpy()
        if numbers.min() >= 0 and numbers.max() < 2**62:
            codes, values = renumbered(numbers.astype(np.intp))  # a copy, safe from later edits
            return Factor(codes, len(values), name, values, value_labels)
    # pandas 2.2.0 warns about its own wrapper of a NumPy array.
    is_wrapped = type(column.array) is pd.arrays.NumpyExtensionArray
    try:
        codes, distinct = pd.factorize(column.to_numpy() if is_wrapped else column.array)
    except TypeError as error:
        raise RatingsError(f"Column {name!r} holds lists or the like, not labels.") from error
    values = np.asarray(distinct, dtype=None if column.dtype.kind == "f" else object)
    if column.dtype.kind in "OU":
        codes, values = _tidied(name, codes, values)
    categorical = isinstance(column.dtype, pd.CategoricalDtype) and len(distinct) == len(values)
    if sort:
        order = distinct.argsort() if categorical else _natural_order(values)
        codes, values = np.append(np.argsort(order), -1)[codes], values[order]
    ordered = sort and categorical and bool(column.cat.ordered)
    return Factor(codes, len(values), name, values, value_labels, ordered=ordered)


def code_column(frame: pd.DataFrame, name: Any, *, sort: bool) -> Factor:
    """The same, with the value labels that the frame's file gave that column."""
    return code_labels(frame[name], frame.attrs.get("value_labels", {}).get(name, {}), sort=sort)


def na_notes(factors: Iterable[Factor]) -> list[str]:
    return [
        f"'NA' in {factor.column!r} was taken as a label. If it marks a gap, clear those cells."
        for factor in factors
        if factor.values.dtype == object and "NA" in factor.values
    ]


def follows(order: Iterable[Any], fullest: Iterable[Any]) -> bool:
    """Whether these categories are among the `fullest`, and in their order."""
    remaining = iter(fullest)
    return all(category in remaining for category in order)


def in_order(name: str, labels: set[str]) -> list[str]:
    """Sort labels that have one spelling each, and refuse those that differ only by case."""
    if len(labels) <= _MOST_TYPED_LABELS:
        _refuse_twins(name, labels)
    values = np.array(list(labels), dtype=object)
    return values[_natural_order(values)].tolist()


def _tidied(name: str, codes: Integers, values: np.ndarray) -> tuple[Integers, np.ndarray]:
    """Make one label of those that look alike, as 7, '7' and ' 7' do, and gaps of missing marks."""
    keys = texts = cells = values.tolist()
    if not are_keys(cells):
        texts = [visible(cell) if type(cell) is str else str(plain(cell)) for cell in cells]
        keys = [spelling_key(text) for text in texts]
    # Among words or padded numbers, NA may be someone's initials. Among plain numbers it is a gap.
    if all(key in MISSING_MARKERS or _PLAIN_NUMBER.fullmatch(key) for key in keys):
        keys = ["" if key in MISSING_MARKERS else key.removesuffix(".0") for key in keys]
    elif not _NEVER_LABELS.isdisjoint(keys):
        keys = ["" if key in _NEVER_LABELS else key for key in keys]
    if len(keys) <= _MOST_TYPED_LABELS:
        _refuse_twins(name, keys)
    if keys == cells and "" not in keys:
        return codes, values
    merged, distinct = pd.factorize(np.array([key or None for key in keys], dtype=object))
    if len(distinct) == len(cells) and not any(type(cell) is str for cell in cells):
        return codes, values
    distinct[merged[merged >= 0][::-1]] = np.array(texts, dtype=object)[merged >= 0][::-1]
    return np.append(merged, -1)[codes], distinct


def _refuse_twins(name: str, texts: Collection[str]) -> None:
    joined = "".join(texts)
    one_case = joined.isascii() and joined in (joined.lower(), joined.upper())
    if one_case and not any(mark in joined for mark in _FINAL_MARKS):
        return
    labels = set(texts) - {""}
    folded = {label: label.casefold().rstrip(_FINAL_MARKS) for label in labels}
    distinct = set(folded.values())
    # Single letters in both cases are a coding scheme once the alphabet has run out.
    if len(distinct) == len(labels) or len(labels) > 26 >= len(distinct) == sum(map(len, distinct)):
        return
    seen: dict[str, str] = {}
    for label in sorted(labels):
        twin = seen.setdefault(folded[label], label)
        if twin != label:
            raise RatingsError(
                f"Column {name!r} has both {twin!r} and {label!r}, which differ only by letter "
                "case or a final mark.\nIf they are the same, spell them alike; if not, rename "
                "one of them."
            )


def _natural_order(values: np.ndarray) -> Integers:
    """Numbers by value; text so that R2 comes before R10."""
    if not any(isinstance(value, str) for value in values):
        return np.argsort(values)
    texts = [str(value) for value in values]
    keys = [(text.rstrip("0123456789"), len(text), text) for text in texts]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)


def plain(value: Any) -> Any:
    """A Python value, so that labels print as 7 and not as np.float64(7.0)."""
    if isinstance(value, tuple):  # a column of a MultiIndex
        return " ".join(map(str, value))
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value
