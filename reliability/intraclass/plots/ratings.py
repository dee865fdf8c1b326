"""Every rating, by subject."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from reliability.arrays import Floats, Integers
from reliability.data.design.structure import Structure
from reliability.data.labels import Factor
from reliability.data.ratings import Ratings
from reliability.document import Quantity
from reliability.document.figures import marks
from reliability.document.figures.plot import Plot
from reliability.document.figures.style import COLOURS, GREY, MARKERS, literal
from reliability.wording.names import Nouns

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SUBJECTS, _THINNED_TO, _MOST_NAMED = 1_000, 500, 30
_MOST_MARKED = 2 * len(COLOURS)


def ratings_plot(ratings: Ratings, structure: Structure, quantity: Quantity) -> Plot:
    roles = [role for role in (structure.primary, "centre") if role in structure.sizes]
    role = next((r for r in roles if r and structure.sizes[r] <= _MOST_MARKED), None)
    nouns = Nouns(ratings)
    caption = quantity.of("Ratings") + nouns.fill(
        " for each {subject}, with {subjects} in order of their mean rating."
    )
    if ratings.transform:
        caption += f" The means were taken{ratings.scale.on_scale}."
    if role:
        caption += f" Symbols mark the {nouns.one(role)}."
    if structure.primary not in (role, None):
        caption += f" There are too many {nouns.many(structure.facets[0])} to mark each one."
    caption += nouns.fill(" A grey line spans the ratings of one {subject}.")
    if ratings.sides is not None:
        caption += " Censored ratings are drawn at their limit, on a dashed line."
    if (n := structure.sizes["subject"]) > _MOST_SUBJECTS:
        caption += f" Of the {n:,}, {_THINNED_TO} are shown, evenly spaced in that order."
    return Plot(caption, partial(_draw, ratings, role, quantity))


def _draw(ratings: Ratings, role: str | None, quantity: Quantity, ax: "Axes") -> None:
    subject, nouns = ratings.factors["subject"], Nouns(ratings)
    order = np.argsort(subject.means(ratings.scores), kind="stable")
    ranks = np.arange(subject.size)
    if subject.size > _MOST_SUBJECTS:
        ranks = np.linspace(0, subject.size - 1, _THINNED_TO).round().astype(int)
    places = np.zeros(subject.size)
    places[order[ranks]] = ranks + 1
    rows = np.flatnonzero(places[subject.codes])
    x, y = places[subject.codes[rows]], ratings.as_typed[rows]
    if ratings.scale.gives_ratios:
        _log_axis(ax, y)

    if ratings.sides is not None:
        limits = np.unique(ratings.as_typed[ratings.sides != 0])
        ax.hlines(limits, 0, subject.size + 1, color=GREY, linewidth=0.7, linestyle="--", zorder=0)

    by_subject = pd.Series(y).groupby(x)
    lowest, highest = by_subject.min(), by_subject.max()
    width = 1 if len(ranks) <= 100 else 0.4
    ax.vlines(lowest.index, lowest, highest, color=GREY, alpha=0.4, linewidth=width, zorder=1)
    if role is None:
        marks.points(ax, x, y, len(rows))
    else:
        _marked_points(ax, ratings.factors[role], rows, x, y, nouns.one(role).capitalize())
    _subject_axis(ax, subject, order, len(ranks), nouns.many("subject"))
    ax.set_ylabel(literal(quantity.axis(), 50) + ", log axis" * ratings.scale.gives_ratios)


def _marked_points(
    ax: "Axes", factor: Factor, rows: Integers, x: Floats, y: Floats, title: str
) -> None:
    # A small step sideways keeps equal ratings from hiding each other.
    steps = np.linspace(-1, 1, factor.size) * min(0.02 * factor.size, 0.2)
    codes, handles = factor.codes[rows], []
    for level, step in enumerate(steps):
        lap, index = divmod(level, len(COLOURS))
        look: dict[str, Any] = {"color": COLOURS[index], "marker": MARKERS[index]}
        if lap:
            look |= {"markerfacecolor": "none", "markeredgewidth": 0.8}
        marked = codes == level
        handles.append(marks.points(ax, x[marked] + step, y[marked], len(rows), **look))
    marks.key(ax, handles, [literal(label, 24) for label in factor.labels], title)


def _subject_axis(ax: "Axes", subject: Factor, order: Integers, shown: int, noun: str) -> None:
    label = f"{noun.capitalize()} in order of mean rating"
    if subject.size <= _MOST_NAMED:
        names = [literal(subject.label(level), 16) for level in order]
        crowded = max(map(len, names)) * len(names) > 45
        ax.set_xticks(range(1, len(names) + 1), names, rotation=90 * crowded, fontsize=9)
    else:
        marks.count_axis(ax.xaxis)
    if shown < subject.size:
        label += f" ({shown} of {subject.size:,} shown)"
    ax.set_xlabel(label)


def _log_axis(ax: "Axes", scores: Floats) -> None:
    from matplotlib.ticker import AutoLocator, LogLocator, NullLocator

    ax.set_yscale("log")
    span = scores.max() / scores.min()
    steps = (1, 2, 5) if span < 1e3 else (1,)
    ax.yaxis.set_major_locator(AutoLocator() if span < 8 else LogLocator(subs=steps))
    ax.yaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter("{x:,g}")
