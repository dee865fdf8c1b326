"""Tables of figures, with SPSS's rounding."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from typing import Any, Self

import pandas as pd

from reliability.document import SCREEN, Document, Heading, Notes, Number, Stub, Table
from reliability.document.intervals import Format
from reliability.document.numbers import level_text
from reliability.document.text import as_text
from reliability.messages import Text, require_choice
from reliability.words import elided


def rounded(value: float, decimals: int) -> str:
    """Halves go away from zero, no zero leads, and a dot stands for what is undefined."""
    if not math.isfinite(value):
        return "."
    if abs(value) >= 1e15:
        return f"{value:.3E}"
    # Fourteen digits first, so that rounding error does not decide an exact half.
    exact = Decimal(f"{value:.14g}" if abs(value) < 1e7 else repr(float(value)))
    digits = f"{exact.quantize(Decimal(f'1e-{decimals}'), ROUND_HALF_UP, Context(prec=40)):zf}"
    return digits.replace("0.", ".", 1) if digits.startswith(("0.", "-0.")) else digits


def in_units(value: float, decimals: int) -> str:
    """A figure that depends on the scores' units, and so may be too small for its decimals."""
    return f"{value:.3E}" if 0 < abs(value) < 0.5 / 10**decimals else rounded(value, decimals)


def three(value: float) -> str:
    """Three decimals; or a power of ten for the huge F or df of a fit that is nearly exact."""
    return f"{value:.3E}" if 1e8 <= abs(value) < math.inf else rounded(value, 3)


def count(value: float) -> str:
    """A number of cases or df: whole if it is, else to three decimals."""
    return rounded(value, 3).removesuffix(".000") or "0"


squares: Format = partial(in_units, decimals=3)
estimate: Format = partial(in_units, decimals=6)


def one_line(label: object) -> str:
    """Line breaks and control characters become spaces."""
    words = str(label)
    return words if words.isprintable() else "".join(c if c.isprintable() else " " for c in words)


def shortened(label: object) -> str:
    return elided(one_line(label))


def spss_table(
    title: str,
    formats: Mapping[str, Format],
    rows: Sequence[tuple[str, Sequence[float | None]]],
    footnotes: Sequence[str] = (),
    *,
    stub: str = "",
    over: Mapping[str, str] | None = None,
) -> Table:
    """In `rows`, None is an empty cell and NaN an undefined figure. `over` is by column."""
    index = pd.Index([label for label, _ in rows], name=stub or None)
    frame = pd.DataFrame([list(cells) for _, cells in rows], index, list(formats), dtype=object)
    numbers = [
        Number(name, name, shown, over=(over or {}).get(name, ""), missing=".")
        for name, shown in formats.items()
    ]
    columns = [Stub(stub, shortened), *numbers]
    return Table(
        title, frame, columns, SCREEN, footnotes=footnotes, most_rows=len(rows), ruled=True
    )


def interval_over(level: float) -> dict[str, str]:
    return dict.fromkeys(["Lower Bound", "Upper Bound"], f"{level_text(level)} Confidence Interval")


class SpssTables(str):
    """The text of the tables. `.tables`, or a title as index, gives unrounded DataFrames."""

    _heading: str
    _tables: Sequence[Table]
    _notes: Sequence[str]

    def __new__(cls, heading: str, tables: Sequence[Table], notes: Iterable[Text]) -> Self:
        lines = list(map(one_line, notes))
        made = super().__new__(cls, as_text(Document(heading, [], [*tables, Notes(lines)])))
        made._heading, made._tables, made._notes = heading, tables, lines
        return made

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table.caption: table.frame.astype(float) for table in self._tables}

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        tables = self.tables
        require_choice("table", key, tables)
        return tables[key]

    def __getnewargs__(self) -> Any:
        return self._heading, self._tables, self._notes

    def _repr_html_(self) -> str:
        from reliability.document.page import as_notebook

        titled = [block for table in self._tables for block in (Heading(table.caption), table)]
        return as_notebook(Document(self._heading, [], [*titled, Notes(self._notes)]))

    def __repr__(self) -> str:
        return str(self)
