"""Who rated whom."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.data.design.structure import Structure
from reliability.data.ratings import Ratings
from reliability.document.figures import marks
from reliability.document.figures.plot import Plot
from reliability.document.figures.style import BLUE, LIGHT_GREY, literal, rows_size
from reliability.wording.names import Nouns

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COLUMNS, _MOST_ROWS, _MOST_NAMED, _MOST_SHADES = 250, 100, 30, 5
_GAMMA = 0.6  # lifts the faint cells of a sparse design


def design_plot(ratings: Ratings, structure: Structure) -> Plot:
    role, varied = structure.primary, not structure.complete
    if role is None:
        caption = "The design: how many ratings the subjects have."
        return Plot(caption, partial(_draw_counts, ratings), (6.5, 3), informative=varied)
    noun, size = Nouns(ratings).one(role), structure.sizes[role]
    caption = f"The design: ratings by subject and {noun}. Subjects are grouped by pattern."
    if structure.sizes["subject"] > _MOST_COLUMNS or size > _MOST_ROWS:
        caption += f" A cell pools neighbours, and shows their mean ratings per subject and {noun}."
    shape = rows_size(size) if size <= _MOST_NAMED else (6.5, 4.5)
    varied = varied and ratings.cells("subject", role).size < size * structure.sizes["subject"]
    return Plot(caption, partial(_draw_grid, ratings, role), shape, informative=varied)


def _draw_counts(ratings: Ratings, ax: "Axes") -> None:
    counts = ratings.factors["subject"].counts
    width = -(-(np.ptp(counts) + 1) // 40)
    edges = np.arange(counts.min(), counts.max() + width + 1, width) - 0.5
    ax.hist(counts, edges.tolist(), color=BLUE, rwidth=0.85)
    ax.set(xlabel="Ratings of a subject", ylabel="Subjects", xlim=(edges[0] - 1, edges[-1] + 1))
    marks.count_axis(ax.xaxis)
    marks.count_axis(ax.yaxis)


def _draw_grid(ratings: Ratings, role: str, ax: "Axes") -> None:
    subject, rater = ratings.factors["subject"], ratings.factors[role]
    centre = ratings.factors.get("centre") or Grouping.whole(len(ratings))
    rater_order = np.argsort(rater.means(centre.codes.astype(float)).round(), kind="stable")
    rater_places = np.argsort(rater_order)[rater.codes]
    first = np.full(subject.size, rater.size)
    np.minimum.at(first, subject.codes, rater_places)
    subject_order = np.lexsort([subject.means(rater_places.astype(float)), first])
    grid = _pooled(rater_places, np.argsort(subject_order)[subject.codes])
    _shade(ax, grid, rater.size, subject.size, Nouns(ratings).one(role))

    for axis, factor, order in ((ax.xaxis, subject, subject_order), (ax.yaxis, rater, rater_order)):
        if factor.size > _MOST_NAMED:
            marks.count_axis(axis)
            continue
        names = [literal(factor.label(level), 24) for level in order]
        crowded = factor is subject and max(map(len, names)) * len(names) > 45
        axis.set_ticks(range(1, factor.size + 1), names, fontsize=9, rotation=90 * crowded)
    ax.set(xlim=(0.5, subject.size + 0.5), ylim=(rater.size + 0.5, 0.5))
    ax.set(xlabel="Subjects", ylabel=Nouns(ratings).many(role).capitalize())
    ax.spines[:].set_visible(False)


def _pooled(rows: Integers, columns: Integers) -> Floats:
    """Ratings per pair, in a grid that is never finer than can be seen."""
    bins = []
    for places, most in ((rows, _MOST_ROWS), (columns, _MOST_COLUMNS)):
        size = int(places.max()) + 1
        bins.append(np.arange(size) * min(size, most) // size)
    pairs = np.outer(np.bincount(bins[0]), np.bincount(bins[1]))
    cells = bins[0][rows] * pairs.shape[1] + bins[1][columns]
    return np.bincount(cells, minlength=pairs.size).reshape(pairs.shape) / pairs


def _shade(ax: "Axes", grid: Floats, n_raters: int, n_subjects: int, noun: str) -> None:
    from matplotlib.colors import LinearSegmentedColormap, PowerNorm
    from matplotlib.patches import Patch

    colours = LinearSegmentedColormap.from_list("ratings", [LIGHT_GREY, BLUE])
    x = np.linspace(0, n_subjects, grid.shape[1] + 1) + 0.5
    y = np.linspace(0, n_raters, grid.shape[0] + 1) + 0.5
    fine = max(grid.shape) > 80
    edges = "none" if fine else "white"
    mesh = ax.pcolormesh(
        x,
        y,
        grid,
        cmap=colours,
        norm=PowerNorm(_GAMMA, vmin=0),
        edgecolors=edges,
        lw=0.4,
        rasterized=fine,
    )
    shades = np.unique(grid)
    if grid.shape == (n_raters, n_subjects) and len(shades) <= _MOST_SHADES:
        patches = [Patch(color=colour) for colour in mesh.to_rgba(shades)]
        marks.key(ax, patches, [f"{shade:,.0f}" for shade in shades], "Ratings")
    else:
        bar = ax.inset_axes((1.03, 0, 0.025, 1))
        ax.figure.colorbar(mesh, cax=bar, label=f"Ratings per\nsubject and {noun}")
