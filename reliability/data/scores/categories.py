"""Scores, as text or numbers, to categories and their order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats, Integers
from reliability.data.cells.missing import Missing
from reliability.data.cells.numbers import (
    MISSING_MARKERS,
    WORDLIKE_MARKERS,
    as_numbers,
    is_beyond_limit,
    may_mean_missing,
    missing_advice,
    parse_number,
)
from reliability.data.cells.spelling import spelling_key, visible
from reliability.data.cells.units import split_unit, unit_key
from reliability.data.labels import follows, in_order
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.messages import Argument, Call, Message, Text, joined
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

    def require_order(self, purpose: Text | Argument | Call) -> None:
        if self.order is not None:
            return
        limits = [key for key in self.keys if isinstance(key, str) and is_beyond_limit(key)]
        if limits and sum(isinstance(key, float) for key in self.keys) > 1:
            raise RatingsError(
                Message(
                    "{purpose} needs ordered categories, and {limit!r} is a score beyond a "
                    "detection limit. It is a real result, so do not clear it: {icc()}, without "
                    "{family=}, analyses it as censored.\n"
                    "A measure of order alone ({kendall_w()}, {rank_correlation()} or "
                    "{level='ordinal'}) can take it, if you list every score from lowest to "
                    "highest in {categories=[...]}.",
                    purpose=purpose,
                    limit=limits[0],
                )
            )
        raise RatingsError(
            Message(
                "{purpose} needs ordered categories, and the order of {labels} is not known.\n"
                "List them from lowest to highest with {categories=[...]}.",
                purpose=purpose,
                labels=listed(map(repr, self.labels), most=8),
            )
        )


def code_categories(table: Table, given: Iterable[Any] | None) -> tuple[Floats, Categories]:
    """Each score's category as a code, with NaN for gaps, as `Table.ratings` takes them."""
    columns = table.score_cells
    declared = _declared_order(columns) if given is None else given
    wanted = None if declared is None else _listed_keys(declared, table.decimal)
    if not _are_numbers(columns) or not WORDLIKE_MARKERS.isdisjoint(wanted or ()):
        columns = table.scores_as_written()
    if _are_numbers(columns):
        codes, keys = pd.factorize(np.concatenate([as_numbers(c) for c in columns]), sort=True)
    else:
        gaps = table.missing
        codes, keys = _cell_codes(columns, table.decimal, wanted or [], gaps)
        if given is None and (keys.dtype == object or not len(keys)) and not _share_a_unit(keys):
            _refuse_wordlike_markers(columns, gaps)
    labels = _value_labels(table)
    if wanted is not None:
        codes, categories = _in_listed_order(codes, Categories(keys, "list", labels), wanted)
    else:
        if keys.dtype == object and _share_a_unit(keys):
            codes, keys = pd.factorize(table.numbers(), sort=True)
        if keys.dtype == object:
            _refuse_words_among_numbers(codes, keys)
        categories = Categories(keys, "numbers" if keys.dtype.kind == "f" else None, labels)
    return np.where(codes < 0, np.nan, codes), categories


def _are_numbers(columns: Sequence[pd.Series]) -> bool:
    return all(column.dtype.kind in "fiub" for column in columns)


def _refuse_wordlike_markers(columns: Sequence[pd.Series], gaps: Missing) -> None:
    """Among words, "NA" or "Null" may be a category or a gap, and nothing says which."""
    cells = pd.Series(np.concatenate([column.to_numpy(dtype=object) for column in columns]))
    doubtful = WORDLIKE_MARKERS - gaps.texts
    if words := [cell for cell in cells.unique() if spelling_key(str(cell)) in doubtful]:
        raise RatingsError(
            Message(
                "The categories are words, so {words} in {cells} may be a category or a gap.\n"
                "{advice} Otherwise list every category in {categories=[...]}.",
                words=listed(map(repr, words), most=5),
                cells=counted(cells.isin(words).sum(), "cell"),
                advice=missing_advice(words),
            )
        )


def category_key(cell: Any, decimal: str, kept: Sequence[Key] = ()) -> Key | None:
    if isinstance(cell, Real | Decimal | np.bool_):
        return float(cell)
    text = spelling_key(str(cell))
    if text in MISSING_MARKERS and text.upper() not in (str(key).upper() for key in kept):
        return None
    number = parse_number(visible(str(cell)), decimal)
    return text if number is None else number


def _cell_codes(
    columns: Sequence[pd.Series], decimal: str, kept: Sequence[Key], gaps: Missing
) -> tuple[Integers, np.ndarray]:
    cells = np.concatenate([column.to_numpy(dtype=object) for column in columns])
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError as error:
        raise RatingsError("The scores hold lists or the like, not categories.") from error
    cell_keys = [category_key(cell, decimal, kept) for cell in distinct]
    present = set(cell_keys) - {None, *map(spelling_key, gaps.texts), *gaps.numbers}
    numbers = sorted(key for key in present if isinstance(key, float))
    if not np.isfinite(numbers).all():
        raise RatingsError("Some scores are infinite. Correct or clear these cells.")
    name = " / ".join(str(column.name) for column in columns[:3])
    words = in_order(name, {key for key in present if isinstance(key, str)})
    words.sort(key=lambda word: word.rstrip("0123456789").casefold())  # "no" before "Yes"
    keys = _array([*numbers, *words])
    code_of = {key: code for code, key in enumerate(keys.tolist())}
    # Only blanks and the codes for a missing value are without a category.
    return np.array([*(code_of.get(key, -1) for key in cell_keys), -1])[codes], keys


def _share_a_unit(keys: np.ndarray) -> bool:
    """Whether these are measurements such as "5 mm", and not grades such as 1, 2a and 2b."""
    parts = [split_unit(key) for key in keys.tolist() if isinstance(key, str)]
    if None in parts or len(parts) <= max(len(keys) / 2, 2):
        return False
    return len({unit_key(part[1]) for part in parts if part}) == 1


def _refuse_words_among_numbers(codes: Integers, keys: np.ndarray) -> None:
    """A word such as None among numbered grades may be a grade or a gap, and nothing says which."""
    is_word = [isinstance(key, str) and may_mean_missing(key) for key in keys.tolist()]
    numbers = [f"{key:.15g}" for key in keys.tolist() if not isinstance(key, str)]
    if len(numbers) < 2 or not any(is_word):
        return
    words, cells = keys[is_word].tolist(), np.isin(codes, np.flatnonzero(is_word)).sum()
    raise RatingsError(
        Message(
            "The scores are numbers ({numbers}), but there is also {words} in {cells}.\n"
            "{advice} If a word is a category of its own, list every category, from lowest to "
            "highest, in {categories=[...]}. If it stands for one of the numbers, write that "
            "number.",
            numbers=listed(numbers, most=5),
            words=listed(map(repr, words), most=5),
            cells=counted(cells, "cell"),
            advice=missing_advice(words),
        )
    )


def _declared_order(columns: Sequence[pd.Series]) -> list[Any] | None:
    """The fullest order among ordered Categoricals, which the others must follow."""
    orders = [list(c.dtype.categories) for c in columns if getattr(c.dtype, "ordered", False)]
    if not orders:
        return None
    fullest = max(orders, key=len)
    for order in orders:
        if not follows(order, fullest):
            raise RatingsError(
                Message(
                    "The columns order their categories differently: {fullest!r} and {order!r}. "
                    "Give one order with {categories=[...]}.",
                    fullest=fullest,
                    order=order,
                )
            )
    return [category for category in fullest if str(category).strip() not in MISSING_MARKERS]


def _listed_keys(declared: Any, decimal: str) -> list[Any]:
    is_list = isinstance(declared, Iterable) and not isinstance(declared, str | set | frozenset)
    keys = [category_key(c, decimal, [spelling_key(str(c))]) for c in declared] if is_list else []
    if len(keys) < 2 or len(set(keys)) < len(keys) or "" in keys or pd.isna(keys).any():
        raise RatingsError(
            Message(
                "{categories=} must list at least two categories, each once, from lowest to "
                "highest; it was {declared!r}.",
                declared=declared,
            )
        )
    return keys


def _in_listed_order(
    codes: Integers, categories: Categories, wanted: list[Key]
) -> tuple[Integers, Categories]:
    """The list may name a coded category by its value label."""
    value_of = {
        spelling_key(text): category_key(value, ".")
        for value, text in categories.value_labels.items()
    }
    keys = [value_of.get(key, key) if isinstance(key, str) else key for key in wanted]
    code_of = {key: code for code, key in enumerate(keys)}
    places = np.array([*(code_of.get(key, -1) for key in categories.keys.tolist()), -1])
    if len(unknown := np.flatnonzero(places[:-1] < 0)):
        labels = [categories.label(int(code)) for code in unknown]
        strays = [key for key in categories.keys[unknown].tolist() if _may_be_a_gap(key, wanted)]
        shown = [key if isinstance(key, str) else f"{key:.15g}" for key in strays]
        fault = Message(
            "The list of categories lacks {labels}, found in {cells}.{suggestion}\n"
            "Complete {categories=[...]}, or correct the cells.",
            labels=listed(map(repr, labels), most=5),
            cells=counted(np.isin(codes, unknown).sum(), "cell"),
            suggestion=did_you_mean(labels[0], wanted),
        )
        raise RatingsError(joined([fault, missing_advice(shown) if shown else ""]))
    return places[codes], replace(categories, keys=_array(keys))


def _may_be_a_gap(key: Key, categories: list[Key]) -> bool:
    """Not if it reads like one of the categories, or holds a result such as "<1" or "2a"."""
    if not isinstance(key, str):
        return True
    abbreviates = any(
        str(category).casefold().startswith(key.casefold()) for category in categories
    )
    return may_mean_missing(key) and not abbreviates and not did_you_mean(key, categories)


def _value_labels(table: Table) -> dict[Any, str]:
    """Those on which every column agrees."""
    if all(column.dtype.kind == "b" for column in table.score_cells):
        return {0: "False", 1: "True"}
    by_column = table.frame.attrs.get("value_labels", {})
    pairs = {pair for name in table.score_columns for pair in by_column.get(name, {}).items()}
    labels = dict(pairs)
    return labels if len(labels) == len(pairs) else {}


def _array(keys: Sequence[Any]) -> np.ndarray:
    return np.array(keys, dtype=object if any(isinstance(key, str) for key in keys) else float)
