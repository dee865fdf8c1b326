"""The table's figures: a forest plot, and a panel of Bland-Altman plots."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from reliability.data.ratings import Ratings
from reliability.document import FULL, PAPER, Figure
from reliability.document.columns import label
from reliability.document.figures import marks
from reliability.document.figures.plot import Plot
from reliability.document.figures.style import BLUE, GREEN, MARKERS, PURPLE, VERMILION, literal
from reliability.document.intervals import interval_name
from reliability.document.numbers import level_text
from reliability.errors import RatingsError
from reliability.methods.paired import compare_two
from reliability.methods.plots import differences_panel
from reliability.methods.result import BlandAltman
from reliability.models.verdict import SCALES
from reliability.outcomes.plots import MOST_LABELS, forest_axes
from reliability.outcomes.table.rows import Row
from reliability.outcomes.table.view import View
from reliability.wording.names import capitalised

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PANELS = 18
_COLOURS = BLUE, VERMILION, GREEN, PURPLE
_WIDTH, _PANEL_HEIGHT = 7.4, 1.9  # inches


def figures(view: View, ratings_of: Callable[[Row], Ratings]) -> Iterator[Figure]:
    yield Figure("forest", partial(_forest, view), PAPER)
    for kind, role in zip(("bland-altman", "bland-altman-visits"), _pairs(view), strict=False):
        where = PAPER if kind == "bland-altman" else FULL
        yield Figure(kind, partial(_panels, view, role, ratings_of), where)


def _pairs(view: View) -> list[str]:
    """The facets with just two levels, whose ratings can be paired."""
    structure = view.usual.structure
    if len(view.inexact) == len(view.fitted):
        return []
    if "centre" in structure.facets or (structure.replicated and structure.facets[1:]):
        return []
    return [role for role in structure.facets if structure.sizes[role] == 2]


def _forest(view: View) -> Plot:
    scale, level = SCALES[view.settings.scale], view.settings.confidence_level
    rows, labelled = view.fitted, len(view.fitted) <= MOST_LABELS
    if not labelled:
        rows = sorted(rows, key=lambda row: -next(iter(row.entries.values())).figures["icc"][0])
    which = capitalised(f"{'' if view.kinds[1:] else view.adjective(view.kinds[0])}{view.icc}s")
    caption = (
        f"{which} with their {level_text(level)} confidence intervals"
        f"{'' if labelled else ', from highest to lowest'}."
    ) + f" The bands are those of {scale.source}." * (not view.latent)

    def draw(ax: "Axes") -> None:
        if not view.latent:
            marks.verdict_bands(ax, scale, 0, upright=False)
        handles = [_draw_kind(ax, view, rows, index, labelled) for index in range(len(view.kinds))]
        heading = f"{capitalised(view.icc)} ({interval_name(level)})"
        forest_axes(ax, list(map(view.name, rows)), heading)
        if handles[1:]:
            marks.key(ax, handles, [capitalised(view.kind(kind)) for kind in view.kinds])

    height = 1.1 + len(rows) * (0.14 + 0.1 * len(view.kinds))
    return Plot(caption, draw, (6.5, min(max(height, 1.9), 9) if labelled else 5))


def _draw_kind(ax: "Axes", view: View, rows: list[Row], index: int, labelled: bool) -> object:
    kind, colour = view.kinds[index], _COLOURS[index]
    shift = (index - (len(view.kinds) - 1) / 2) * 0.64 / len(view.kinds)
    places, value, low, high = np.array(
        [
            (y + shift, *r.entries[kind].figures["icc"])
            for y, r in enumerate(rows)
            if kind in r.entries
        ]
    ).T
    ax.hlines(
        places, low, high, colour, linewidth=1.2 if labelled else 0.4, rasterized=not labelled
    )
    look = {"color": colour, "marker": MARKERS[index], "clip_on": False}
    return marks.points(ax, value, places, max(len(rows), 100), **look)


def _panels(view: View, role: str, ratings_of: Callable[[Row], Ratings]) -> Plot:
    level, compared = view.settings.confidence_level, []
    for row in [row for row in view.fitted if not row.inexact][:_MOST_PANELS]:
        with suppress(RatingsError):  # too few subjects have both ratings
            ratings = ratings_of(row)
            if ratings.factors[role].size == 2:
                compared.append((row, compare_two(ratings, role, level)))
    if not compared:
        return marks.nothing_to_draw("Too few subjects have both ratings.")
    first, nouns = compared[0][1], view.nouns
    other = "at one {occasion}." if role == "rater" else "as rated by one {rater}."
    points = {
        "single": "Each point is a {subject}.",
        "replicates": "Points are {subject} means, which scatter less than single ratings do.",
        "visits": "Each point is one {subject} " + other,
    }[first.design]
    caption = (
        f"Bland-Altman plots of the two {nouns.many(role)}: the bias (solid) and 95% limits of "
        f"agreement (dashed), with {level_text(level)} confidence bands. {nouns.fill(points)}"
    )
    if len(compared) < len(view.fitted):
        caption += f" Only {len(compared)} of the {len(view.fitted):,} analyses are shown."
    if view.usual.adjusted:
        caption += " The differences are not adjusted for covariates."
    across = min(len(compared), 2 if len(compared) <= 8 else 3)
    down = math.ceil(len(compared) / across)
    size = _WIDTH if across > 1 else 5, max(down * _PANEL_HEIGHT, 2.6)
    return Plot(caption, partial(_draw_panels, view, role, compared, (down, across)), size)


def _draw_panels(
    view: View,
    role: str,
    compared: list[tuple[Row, BlandAltman]],
    shape: tuple[int, int],
    ax: "Axes",
) -> None:
    ax.set_axis_off()
    (down, across), (width, height) = shape, np.divide(ax.figure.bbox.size, ax.figure.dpi)
    left, right, below, above = 0.62 / width, 0.5 / width, 0.42 / height, 0.3 / height
    for index, (row, result) in enumerate(compared):
        x, y = index % across / across, 1 - (index // across + 1) / down
        panel = ax.inset_axes(
            (x + left, y + below, 1 / across - left - right, 1 / down - below - above)
        )
        rounding, scale = view.rounding(row), view.example.scale
        keeps_units = view.logs or not scale.name
        title = (
            view.heading(row)
            if keeps_units
            else view.quantities[row.measure].label + scale.in_title
        )
        title += f", {view.group(row)}" * bool(view.by and not view.groups_are_measures)
        names = [label(name) for name in result.methods]
        names = [f"{view.nouns.one(role)} {name}" if name.isdecimal() else name for name in names]
        differences_panel(
            result,
            names,
            view.error_format(row),
            10.0 ** (rounding.power * keeps_units),
            panel,
        )
        panel.set_title(literal(title, 90 // across), fontsize=9, loc="left")
