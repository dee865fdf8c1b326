"""The tables of variances and of fixed effects, for the document of any mixed model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from reliability.data.predictors.fixed import FixedEffects
from reliability.data.scores.transforms import Transform
from reliability.document import FULL, Estimated, Number, Quantity, Remarks, Stub, Table
from reliability.document.blocks import Lazy, Where
from reliability.document.columns import Cells, p_value
from reliability.document.numbers import df_text, measure, percent
from reliability.wording.names import capitalised
from reliability.words import listed

_MOST_EFFECTS = 12


def variance_units(quantity: Quantity, scale: Transform) -> str:
    """'mm²', '(mg/dL)²' or 'log scale'."""
    units = quantity.units
    if scale.units:
        return scale.units
    return units and (f"{units}²" if units.isalpha() or len(units) == 1 else f"({units})²")


@dataclass(frozen=True)
class _RowRemarks(Remarks):
    """`words` is given each row's term, note and upper limit."""

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        rows = frame[[self.key, "high"]].itertuples()
        yield Cells("", list(map(self.words or str, rows)))


def components_table(
    frame: Lazy[pd.DataFrame],
    level: float,
    words: Callable[[str], str],
    where: Where = FULL,
    *,
    merged: Mapping[str, str] | None = None,
    units: str = "",
) -> Table:
    """The table named "components". `words` turns a term into what is shown.

    `merged` gives the host of each term that is estimated within another.
    """
    hosts = merged or {}

    def remark(row: tuple[str, str, float]) -> str:
        term, note, high = row
        if term in hosts:
            return f"Included in {words(hosts[term])}."
        included = [words(other) for other, host in hosts.items() if host == term]
        if included and high:
            return f"Includes {listed(included)}."
        return note and f"{capitalised(note).removesuffix('.')}."

    columns = [
        Stub("Source", words),
        Estimated("variance", Quantity(units=units).heading("Variance"), level, measure),
        Number("se", "SE"),
        Number("share", "Share", percent),
        _RowRemarks("note", remark),
    ]
    return Table("Variance components", frame, columns, where, name="components")


def fixed_effects_table(
    frame: Lazy[pd.DataFrame], fixed: FixedEffects, level: float, where: Where = FULL
) -> Table:
    """The table named "fixed_effects"."""
    columns = [
        Stub("Fixed effect", fixed.label),
        Estimated("estimate", "Estimate", level, measure),
        Number("se", "SE"),
        Number("df", "df", df_text),
        Number("p", "p", p_value),
    ]
    return Table(
        "Fixed effects", frame, columns, where, name="fixed_effects", most_rows=_MOST_EFFECTS
    )
