"""The tables of counts, categories and items that stand beside a coefficient."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reliability.agreement import plots
from reliability.agreement.findings import Findings
from reliability.document import (
    FULL,
    PAPER,
    SCREEN,
    Column,
    Estimated,
    Number,
    Quantity,
    Stub,
    Table,
)
from reliability.document.blocks import Where
from reliability.document.columns import whole
from reliability.document.numbers import coefficient, percent
from reliability.document.text import WIDTH

_MOST_CROSSED_IN_PAPER, _MOST_CROSSED = 8, 30  # categories
EXPORT_ONLY = Where(0)


def detail_tables(result: Findings, quantity: Quantity) -> Iterator[Table]:
    if result.crossed is not None:
        yield from cross_tables(result.crossed, *plots.members(result))
    if result.by_category is not None:
        columns = [
            Stub("Category"),
            Number("n", "Ratings", whole),
            Number("share", "Share", percent),
            Estimated("kappa", "Kappa", result.level),
        ]
        yield Table(
            "Agreement on each category",
            result.by_category,
            columns,
            SCREEN | PAPER,
            name="categories",
            footnotes=["Each kappa is for that category against all the others together."],
        )
    if result.by_item is not None:
        in_units = quantity.on(result.ratings.scale).heading
        columns = [
            Stub("Item"),
            Number("mean", in_units("Mean")),
            Number("sd", in_units("SD")),
            Number("item_rest_correlation", "r with the rest", coefficient, missing="-"),
            Number("alpha_if_deleted", "Alpha without it", coefficient),
        ]
        yield Table(
            quantity.of("The items"),
            result.by_item,
            columns,
            SCREEN | PAPER,
            name="items",
            footnotes=["r is the item's correlation with the sum of the other items."],
        )


def cross_tables(crossed: pd.DataFrame, first: str, second: str) -> Iterator[Table]:
    """The counts as they are exported and, if the categories are few, shown with totals."""
    caption = f"Numbers of subjects with each pair of ratings ({first} by {second})"

    def columns(frame: pd.DataFrame, headings: list[str]) -> list[Column]:
        shown = zip(frame, headings[:_MOST_CROSSED], strict=False)
        return [Stub(first), *(Number(key, name, whole, over=second) for key, name in shown)]

    labels, few = list(crossed), len(crossed) <= _MOST_CROSSED_IN_PAPER
    yield Table(
        caption,
        crossed,
        lambda frame: columns(frame, labels),
        EXPORT_ONLY if few else FULL,
        name="counts",
        footnotes=[
            f"Only the first {_MOST_CROSSED} columns are shown." * (len(labels) > _MOST_CROSSED)
        ],
    )
    if not few:
        return
    headings, counts = [*labels, "Total"], crossed.to_numpy()
    counts = np.column_stack([counts, counts.sum(axis=1)])
    totalled = pd.DataFrame(np.vstack([counts, counts.sum(axis=0)]), index=headings)
    widths = [max(len(name), len(whole(counts[:, -1].sum()))) + 2 for name in headings]
    fits = max(len(first), *widths) + max(sum(widths), len(second) + 2) <= WIDTH
    yield Table(caption, totalled, columns(totalled, headings), SCREEN | PAPER if fits else PAPER)
