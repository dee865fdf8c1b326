"""A table's columns. Each says what it holds, and so how it is rounded and aligned."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reliability.document.intervals import Format, interval_name, span, with_interval
from reliability.document.numbers import coefficient, measure, p_text
from reliability.words import spelt

Formats = Format | Sequence[Format]  # for the whole column, or one for each row


@dataclass(frozen=True)
class Cells:
    """A column as text."""

    heading: str
    texts: list[str]
    numeric: bool = False
    over: str = ""  # a heading that neighbours share
    attached: bool = False  # to the column before, if the table must be split
    stacked: "Cells | None" = None  # the same on two lines, for a narrow page


class Column(ABC):
    @abstractmethod
    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]: ...


@dataclass(frozen=True)
class Stub(Column):
    """The rows' names, from one level of the index. `words` turns a key into what is shown."""

    heading: str = ""
    words: Callable[[Any], str] | None = None
    level: int = 0

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        keys = frame.index.get_level_values(self.level)
        yield Cells(self.heading, list(map(self.words or label, keys)))


@dataclass(frozen=True)
class Label(Column):
    """Words, or users' labels, which are never rounded."""

    key: Hashable
    heading: str

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        yield Cells(self.heading, list(map(label, frame[self.key])))


@dataclass(frozen=True)
class Number(Column):
    """None is an empty cell, and NaN is shown as `missing`."""

    key: Hashable
    heading: str
    shown: Formats = measure
    _: KW_ONLY
    over: str = ""
    missing: str = ""

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        texts = [
            "" if value is None else self.missing if pd.isna(value) else shown(value)
            for shown, value in _rows(frame, self.shown, self.key)
        ]
        yield Cells(self.heading, texts, True, self.over)


@dataclass(frozen=True)
class Limits(Column):
    """Two limits in one cell."""

    low: Hashable
    high: Hashable
    heading: str
    shown: Formats = coefficient
    over: str = ""

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        rows = _rows(frame, self.shown, self.low, self.high)
        texts = [span(low, high, shown) for shown, low, high in rows]
        yield Cells(self.heading, texts, True, self.over, attached=True)


@dataclass(frozen=True)
class Estimated(Column):
    """An estimate, then its interval; or both in one cell if `joined`.

    The limits of "bias" are "bias_low" and "bias_high" if there are such, else "low" and "high".
    """

    key: str
    heading: str
    level: float
    shown: Formats = coefficient
    _: KW_ONLY
    joined: bool = False
    over: str = ""
    missing: str = "-"

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        prefix = f"{self.key}_" if f"{self.key}_low" in frame else ""
        low, high, name = f"{prefix}low", f"{prefix}high", interval_name(self.level)
        if not self.joined:
            value = Number(self.key, self.heading, self.shown, over=self.over, missing=self.missing)
            yield from value.cells(frame)
            yield from Limits(low, high, name, self.shown, self.over).cells(frame)
            return
        texts = [
            self.missing if pd.isna(figures[0]) else with_interval(figures, shown)
            for shown, *figures in _rows(frame, self.shown, self.key, low, high)
        ]
        two_lines = [text.replace(" ", "\n", 1) for text in texts]
        stacked = Cells(f"{self.heading}\n({name})", two_lines, True, self.over)
        yield Cells(f"{self.heading} ({name})", texts, True, self.over, stacked=stacked)


@dataclass(frozen=True)
class Remarks(Column):
    """Sentences about rows, which go below the table as lettered footnotes."""

    key: Hashable
    words: Callable[[Any], str] | None = None

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        yield Cells("", list(map(self.words or label, frame[self.key])))


def label(cell: Any) -> str:
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    return spelt(cell)


def text_rows(rows: Sequence[Sequence[Any]], keys: Sequence[str]) -> pd.DataFrame:
    """For a table that is only printed. pandas takes far longer to find each column's type."""
    cells = np.array(rows, dtype=object).reshape(-1, len(keys))
    return pd.DataFrame(cells, columns=pd.Index(keys, dtype=object), dtype=object)


def whole(count: float) -> str:
    return f"{count:,.0f}"


def p_value(p: float) -> str:
    """'0.012' or '<0.001', for a column headed p."""
    return p_text(p).removeprefix("p ").removeprefix("= ").replace(" ", "")


def like(scores: ArrayLike) -> Format:
    """Enough decimals to tell these scores apart, however far they lie from zero."""
    finite = np.asarray(scores, dtype=float)
    finite = finite[np.isfinite(finite)]
    if not finite.size:
        return measure
    spread = float(np.ptp(finite)) or float(abs(finite[0])) or 1
    most = max(2 - math.floor(math.log10(spread)), 0)
    decimals = next((d for d in range(most) if (finite.round(d) == finite).all()), most)
    pattern = "{:.6g}" if most > 8 else f"{{:z,.{decimals}f}}"
    return lambda value: pattern.format(value) if math.isfinite(value) else measure(value)


def _rows(frame: pd.DataFrame, shown: Formats, *keys: Hashable) -> Iterator[tuple]:
    formats = [shown] * len(frame) if callable(shown) else shown[: len(frame)]
    return zip(formats, *(frame[key].tolist() for key in keys), strict=True)
