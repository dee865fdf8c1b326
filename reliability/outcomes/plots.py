"""The ICCs of many outcomes, as a forest or as a distribution."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from reliability.document import FULL, PAPER, Figure
from reliability.document.figures import marks
from reliability.document.figures.plot import Plot
from reliability.document.figures.style import BLUE, ORANGE, SKY, literal, rows_size
from reliability.document.intervals import interval_name
from reliability.document.numbers import level_text
from reliability.models.verdict import Scale
from reliability.outcomes.wording import row_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELS = 40


def figures(table: pd.DataFrame, name: str, scale: Scale, level: float) -> list[Figure]:
    """`name` is the coefficient's. The forest leads while its rows can be labelled."""
    table = table.assign(name=row_names(table.index)).dropna(subset="value")
    if table.empty:
        return [Figure("forest", marks.nothing_to_draw("No ICC could be estimated."))]
    table = table.sort_values("value", ascending=False)
    few, bands = len(table) <= MOST_LABELS, f"The bands are those of {scale.source}."
    forest = Plot(
        f"Each {name} with its {level_text(level)} confidence interval, from highest to lowest. "
        + bands,
        partial(_forest, table, scale, f"{name} ({interval_name(level)})"),
        rows_size(len(table)) if few else (6.5, 4.5),
    )
    distribution = Plot(
        f"The distribution of the ICCs and of their lower {level_text(level)} confidence limits. "
        + bands,
        partial(_distribution, table, scale, name),
        (6.5, 3),
    )
    if few:
        return [Figure("forest", forest, PAPER), Figure("distribution", distribution, FULL)]
    return [Figure("distribution", distribution, PAPER), Figure("forest", forest, FULL)]


def _forest(table: pd.DataFrame, scale: Scale, axis: str, ax: "Axes") -> None:
    rows, labelled = np.arange(len(table)), len(table) <= MOST_LABELS
    marks.verdict_bands(ax, scale, 0, upright=False)
    colour = BLUE if labelled else SKY
    ax.hlines(rows, table["low"], table["high"], colour, linewidth=1, rasterized=not labelled)
    marks.points(ax, table["value"], rows, len(table), clip_on=False)
    forest_axes(ax, table["name"].tolist(), axis)


def forest_axes(ax: "Axes", names: list[str], heading: str) -> None:
    """Rows that are too many for their names are ranked instead."""
    if len(names) <= MOST_LABELS:
        marks.rows_axis(ax, [literal(name, 36) for name in names], fontsize=9)
    else:
        marks.count_axis(ax.yaxis)
        ax.set(ylim=(len(names), -1), ylabel="Rank")
    ax.set(xlim=(0, 1), xlabel=heading)


def _distribution(table: pd.DataFrame, scale: Scale, axis: str, ax: "Axes") -> None:
    marks.verdict_bands(ax, scale, 0, upright=False)
    edges = np.linspace(0, 1, 41)
    estimates = ax.stairs(*np.histogram(table["value"], edges), fill=True, color=BLUE, alpha=0.8)
    limits = ax.stairs(*np.histogram(table["low"], edges), color=ORANGE, linewidth=1.6)
    marks.key(ax, [estimates, limits], ["Estimate", "Lower limit"])
    marks.count_axis(ax.yaxis)
    ax.set(xlim=(0, 1), xlabel=axis, ylabel="Number of ICCs")
