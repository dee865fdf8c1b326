"""Scores, as text or numbers, to categories and their order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats, Integers
from reliability.errors import RatingsError
from reliability.ratings.labels import code_labels
from reliability.ratings.numbers import MISSING_MARKERS, as_numbers, parse_number
from reliability.ratings.table import Table
from reliability.words import counted, did_you_mean, listed

Key = float | str  # a cell as a category: 2, 2.0 and " 2" are one


@dataclass(frozen=True, eq=False)
class Categories:
    """`order` says what orders them: their "numbers", a "list" that the user gave, or nothing."""

    keys: np.ndarray
    order: str | None
    value_labels: Mapping[Any, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def numeric(self) -> bool:
        return self.keys.dtype.kind == "f"

    @property
    def positions(self) -> Floats:
        """Numbers stand at their values, so that a grade nobody used still counts as a step."""
        return self.keys if self.order == "numbers" else np.arange(len(self), dtype=float)

    def label(self, code: int) -> str:
        key = self.keys[code]
        text = key if isinstance(key, str) else f"{key:.15g}"
        return f"{self.value_labels[key]} ({text})" if key in self.value_labels else text

    @property
    def labels(self) -> list[str]:
        return [self.label(code) for code in range(len(self))]

    def require_order(self, purpose: str) -> None:
        if self.order is not None:
            return
        texts = [key for key in self.keys if isinstance(key, str)]
        stray = f" If {texts[0]!r} means no rating, pass missing={texts[0]!r}."
        raise RatingsError(
            f"{purpose} needs ordered categories, and the order of "
            f"{listed(map(repr, self.labels), most=8)} is not known.\n"
            "List them from lowest to highest with categories=[...]."
            + stray
            * (len(texts) < len(self))
        )


def code_categories(table: Table, given: Iterable[Any] | None) -> tuple[Floats, Categories]:
    """Each score's category as a code, with NaN for gaps, as `Table.ratings` takes them."""
    columns = [table.frame[name] for name in table.score_columns]
    declared = _declared_order(columns) if given is None else given
    wanted = None if declared is None else _listed_keys(declared, table.decimal)
    if all(column.dtype.kind in "fiub" for column in columns):
        codes, keys = pd.factorize(np.concatenate([as_numbers(c) for c in columns]), sort=True)
    else:
        codes, keys = _cell_codes(columns, table.decimal, wanted or [])
    labels = _value_labels(table)
    if wanted is None:
        found = Categories(keys, "numbers" if keys.dtype.kind == "f" else None, labels)
    else:
        codes, found = _in_listed_order(codes, Categories(keys, "list", labels), wanted)
    return np.where(codes < 0, np.nan, codes), found


def _key(cell: Any, decimal: str, kept: Sequence[Key] = ()) -> Key | None:
    if isinstance(cell, Real | np.bool_):
        return float(cell)
    text = str(cell).strip()
    if text in MISSING_MARKERS and text not in kept:
        return None
    number = parse_number(text, decimal)
    return text if number is None else number


def _cell_codes(
    columns: Sequence[pd.Series], decimal: str, kept: Sequence[Key]
) -> tuple[Integers, np.ndarray]:
    cells = np.concatenate([column.to_numpy(dtype=object) for column in columns])
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError as error:
        raise RatingsError("The scores hold lists or the like, not categories.") from error
    own = [_key(cell, decimal, kept) for cell in distinct]
    numbers = sorted({key for key in own if isinstance(key, float)})
    if not np.isfinite(numbers).all():
        raise RatingsError("Some scores are infinite. Correct or clear these cells.")
    texts = [key for key in own if isinstance(key, str)]
    name = " / ".join(str(column.name) for column in columns[:3])
    tidy = code_labels(pd.Series(texts, dtype=object, name=name), {}, sort=True).values
    keys = _array([*numbers, *tidy])
    code_of = {key: code for code, key in enumerate(keys.tolist())}
    return np.array([*(code_of.get(key, -1) for key in own), -1])[codes], keys


def _declared_order(columns: Sequence[pd.Series]) -> list[Any] | None:
    """The fullest order among ordered Categoricals, which the others must follow."""
    orders = [list(c.dtype.categories) for c in columns if getattr(c.dtype, "ordered", False)]
    if not orders:
        return None
    fullest = max(orders, key=len)
    for order in orders:
        members = set(order)
        if [category for category in fullest if category in members] != order:
            raise RatingsError(
                f"The columns order their categories differently: {fullest!r} and {order!r}. "
                "Give one order with categories=[...]."
            )
    return [category for category in fullest if str(category).strip() not in MISSING_MARKERS]


def _listed_keys(declared: Any, decimal: str) -> list[Any]:
    is_list = isinstance(declared, Iterable) and not isinstance(declared, str | set | frozenset)
    keys = [_key(c, decimal, [str(c).strip()]) for c in declared] if is_list else []
    if len(keys) < 2 or len(set(keys)) < len(keys) or "" in keys or pd.isna(keys).any():
        raise RatingsError(
            "categories= must list at least two categories, each once, from lowest to highest; "
            f"it was {declared!r}."
        )
    return keys


def _in_listed_order(
    codes: Integers, found: Categories, wanted: list[Key]
) -> tuple[Integers, Categories]:
    """The list may name a coded category by its value label."""
    value_of = {label: _key(value, ".") for value, label in found.value_labels.items()}
    keys = [value_of.get(key, key) if isinstance(key, str) else key for key in wanted]
    code_of = {key: code for code, key in enumerate(keys)}
    places = np.array([*(code_of.get(key, -1) for key in found.keys.tolist()), -1])
    if len(unknown := np.flatnonzero(places[:-1] < 0)):
        labels = [found.label(int(code)) for code in unknown]
        raise RatingsError(
            f"The list of categories lacks {listed(map(repr, labels), most=5)}, found in "
            f"{counted(np.isin(codes, unknown).sum(), 'cell')}.{did_you_mean(labels[0], wanted)}\n"
            "Complete categories=[...], correct the cells, or name a gap's code in missing=."
        )
    return places[codes], replace(found, keys=_array(keys))


def _value_labels(table: Table) -> dict[Any, str]:
    """Those on which every column agrees."""
    if all(table.frame[name].dtype.kind == "b" for name in table.score_columns):
        return {0: "False", 1: "True"}
    by_column = table.frame.attrs.get("value_labels", {})
    pairs = {pair for name in table.score_columns for pair in by_column.get(name, {}).items()}
    labels = dict(pairs)
    return labels if len(labels) == len(pairs) else {}


def _array(keys: Sequence[Any]) -> np.ndarray:
    return np.array(keys, dtype=object if any(isinstance(key, str) for key in keys) else float)
