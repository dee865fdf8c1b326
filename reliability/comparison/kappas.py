"""`compare(measure=)`: the difference between groups' kappas, AC1s and the like."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from reliability.agreement import loading, scales
from reliability.agreement.findings import design_counts
from reliability.agreement.panel import MEASURES, Panel, measure_key
from reliability.agreement.result import Coefficient
from reliability.agreement.sampling import sampled_role
from reliability.arrays import Booleans
from reliability.comparison.base import Differences
from reliability.comparison.difference import Side
from reliability.comparison.groups import (
    Labels,
    each_group,
    group_column,
    rows_by_group,
    settle_pairing,
)
from reliability.comparison.kappa_document import document
from reliability.data.arguments import Data
from reliability.data.scores.categories import code_categories
from reliability.data.table import Table
from reliability.document import Document, Quantity
from reliability.document.numbers import percent
from reliability.messages import Message, Text, require_choice
from reliability.wording.sentences import group_name

_UNLIKE_CHANCE = 0.1


def compare_kappas(
    data: Data,
    arguments: Mapping[str, Any],
    by: str,
    paired: bool | None,
    measure: str,
    weights: str | None,
    categories: Iterable[Any] | None,
    interval: str,
    level: float,
) -> "KappaComparison":
    """Every group has the categories of the whole table."""
    key = measure_key(measure)
    require_choice("measure", key, ["kappa", *MEASURES])
    table = Table.load(data, arguments, reserved=[by])
    column, (codes, scale) = group_column(table, by), code_categories(table, categories)
    arguments = {**arguments, "categories": scales.given(scale, categories)}

    def panel_of(rows: Booleans) -> Panel:
        ratings = loading.coded_ratings("compare", table, codes, rows)
        return Panel.of("compare", ratings, scale, weights, interval, level)

    panels = each_group(column, rows_by_group(column), panel_of)
    if key == "kappa":
        key = "Cohen" if all(panel.n_raters == 2 for panel in panels.values()) else "Fleiss"
    groups = each_group(column, panels, lambda panel: panel.coefficient(key, arguments))
    labels = Labels(table)
    paired, note = settle_pairing(labels, [group.ratings for group in groups.values()], paired)
    given = {**next(iter(groups.values())).arguments, "by": by, "paired": paired, "measure": key}
    return KappaComparison(groups, column, paired, labels, (note,), given)


@dataclass(frozen=True, eq=False, repr=False)
class KappaComparison(Differences[Coefficient]):
    """Each group is a `Coefficient`."""

    @property
    def name(self) -> str:
        names = {group.name for group in self._groups.values()}
        return names.pop() if len(names) == 1 else max(names)  # Conger's kappa includes Cohen's

    @property
    def correlated(self) -> bool:
        """Groups of different subjects are correlated too, if the same centres supplied them."""
        groups = [group.ratings for group in self._groups.values()]
        if sampled_role(groups[0]) == "centre":
            return bool(len(self.labels.recurring(groups, "centre")[0]))
        return self.paired

    @property
    def group_table(self) -> pd.DataFrame:
        """A row a group: its coefficient, and the observed and chance agreement behind it."""
        rows = [
            {name: getattr(group, name) for name in ("name", "value", "low", "high", "se")}
            | design_counts(group.ratings)
            | dict(group.agreement)
            for group in self._groups.values()
        ]
        return pd.DataFrame(rows, index=pd.Index(list(self._groups), name="group"))

    def _side(self, group: Coefficient) -> Side:
        assert group.sample
        role = sampled_role(group.ratings)
        rows = group.ratings.factors[role].representatives
        return Side.of_kappa(group.sample, self.labels.of(group.ratings, role)[rows])

    def _comparability(self) -> Iterator[Text]:
        chance = {label: group.agreement.get("chance", 0) for label, group in self._groups.items()}
        low, *_, high = sorted(chance, key=chance.__getitem__)
        if chance[high] - chance[low] > _UNLIKE_CHANCE:
            yield Message(
                "The groups differ in how common the categories are, so chance agreement is {most} "
                "for {high} and {least} for {low}. That alone changes the coefficient: compare the "
                "observed agreement too, with {measure='percent'}.",
                kind="unequal chance",
                most=percent(chance[high]),
                least=percent(chance[low]),
                high=group_name(self.by.column, high),
                low=group_name(self.by.column, low),
            )

    def _document(self, quantity: Quantity) -> Document:
        return document(self, quantity, self.group_table)

    def facts(self) -> dict[str, Any]:
        return {"measure": self.name, "paired": self.paired, "overall": asdict(self.overall)}
