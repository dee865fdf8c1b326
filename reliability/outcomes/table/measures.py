"""Each measure's name, units and decimals in print."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reliability.data.cells.units import split_label
from reliability.data.outcomes import Outcomes
from reliability.data.table import Table
from reliability.document import Quantity
from reliability.document.columns import label
from reliability.document.numbers import measure
from reliability.errors import RatingsError
from reliability.messages import Argument, Message
from reliability.outcomes.table.rows import Row
from reliability.words import did_you_mean, listed

_NEXT_PAIR = re.compile(r",\s*(?=[^,=]+=)")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Rounding:
    """Enough decimals for two digits of the measure's smallest SEM, in units of 10^`power`."""

    decimals: int = 2
    power: int = 0

    @classmethod
    def of(cls, rows: Sequence[Row], *, transformed: bool) -> "Rounding":
        entries = [entry for row in rows for entry in row.entries.values()]
        if not entries:
            return cls()
        spread = min(entry.sd for entry in entries)
        sems = [entry.figures["sem"][0] for entry in entries if "sem" in entry.figures]
        # One rater's SEM adds a decimal only if it is far smaller than the pooled one.
        by_rater = [entry for row in rows for entry in row.by_rater.values()]
        sems += [3 * entry.figures["sem"][0] for entry in by_rater if "sem" in entry.figures]
        sems = [] if transformed else sems
        finest = min((sem for sem in sems if sem > 1e-9 * spread), default=spread / 5)
        decimals = 1 - math.floor(math.log10(float(f"{finest:.2g}")))
        size = max(max(abs(entry.mean), entry.sd) for entry in entries)
        # Runs of zeros, as in a diffusion coefficient, go into the heading.
        if size < 0.01:
            power = -3 * math.ceil((decimals - 2) / 3)
        else:
            power = 3 * ((1 - decimals) // 3) if decimals < -2 else 0
        return cls(max(decimals + power, 0), power)

    def __call__(self, value: float) -> str:
        if not math.isfinite(value):
            return measure(value)
        return f"{value / 10.0**self.power:z,.{self.decimals}f}"

    def units(self, units: str) -> str:
        factor = f"×10{str(self.power).translate(_RAISED)}" * bool(self.power)
        return f"{factor} {units}".strip()


def as_in_data(outcomes: Outcomes, rows: Sequence[Row]) -> dict[Any, Quantity]:
    """From a header such as "volume (mL)", a variable's label, or cells such as "24.6 mm"."""
    labels = outcomes.table.frame.attrs.get("variable_labels", {})
    quantities, units = {}, {row.measure: row.inexact.unit for row in rows if row.inexact}
    texts = {
        name for name, dtype in outcomes.table.frame.dtypes.items() if dtype.kind not in "fiub"
    }
    for name in outcomes.names:
        words, unit = split_label(labels.get(name) or label(name))
        words = "" if outcomes.names == ["ratings"] else words
        in_cells = units[name] if name in units else _unit(outcomes.table_of(name), texts)
        quantities[name] = Quantity(words, in_cells or unit or "")
    if len({quantity.label for quantity in quantities.values()}) < len(quantities):
        return {
            name: Quantity(label(name), quantity.units) for name, quantity in quantities.items()
        }
    return quantities


def _unit(table: Table, text_columns: set[Any]) -> str | None:
    if text_columns.isdisjoint(table.score_columns):
        return table.unit_in_names
    try:
        return table.unit
    except RatingsError:  # its status says so, or each group has a unit of its own
        return None


def by_measure(argument: str, given: object, measures: Sequence[Any]) -> dict[Any, str] | None:
    """From a mapping, or from "volume=mL,angle=°". None if `given` names no measure."""
    if isinstance(given, str) and "=" in given:
        pairs = (pair.partition("=") for pair in _NEXT_PAIR.split(given))
        given = {name.strip(): text.strip() for name, _, text in pairs}
    if not isinstance(given, Mapping):
        return None
    folded = {label(name).casefold(): name for name in measures}
    known = folded | {label(name): name for name in measures}
    texts = {}
    for name, text in given.items():
        key = label(name) if label(name) in known else label(name).casefold()
        if key not in known:
            raise RatingsError(
                Message(
                    "{argument} names {name!r}, which is not a measure.{suggestion}\nThe measures "
                    "are {measures}.",
                    argument=Argument(argument),
                    name=name,
                    suggestion=did_you_mean(name, measures),
                    measures=listed(measures, most=12),
                )
            )
        texts[known[key]] = str(text)
    return texts
