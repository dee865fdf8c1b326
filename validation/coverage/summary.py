"""The coverage study's results as Markdown tables and one figure."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from reliability.reporting.plots.style import BLUE, LIGHT_GREY, VERMILION
from validation.coverage.simulate import USUAL

LEAST, MOST = 93, 98
# A true value is at the boundary when this percentage of its estimates are zero.
_AT_BOUNDARY = 10
_CELL = ["design", "s", "r", "e"]


def misses(results: pd.DataFrame) -> pd.DataFrame:
    """Default intervals on normal data that cover too seldom, or too often without an excuse."""
    own = results[(results["scores"] == "normal") & (results["measure"] != USUAL)]
    excused = own["measure"].str.endswith("fixed") | (own["at_zero"] >= _AT_BOUNDARY)
    return own[(own["coverage"] < LEAST) | ((own["coverage"] > MOST) & ~excused)]


def tables(results: pd.DataFrame) -> str:
    normal = results[results["scores"] == "normal"]
    by_measure = normal.groupby("measure", sort=False)["coverage"].agg(
        ["size", "min", "median", "max"]
    )
    ours = normal[normal["measure"] != USUAL]
    other = results[results["scores"] != "normal"]
    keys = ["scores", *_CELL]
    awkward, dropout = other[other["scores"] != "dropout"], other[other["scores"] == "dropout"]
    shown = [*_CELL, "measure", "data_sets", "coverage"]
    return "\n\n".join(
        f"{title}\n\n{_markdown(table)}"
        for title, table in {
            "Normal data": by_measure.reset_index(),
            "Lowest": ours.nsmallest(8, "coverage")[shown],
            "Misses": misses(results)[shown],
            "Other scores": awkward.pivot(
                index=keys, columns="measure", values="coverage"
            ).reset_index(),
            "Dropout": dropout[[*_CELL, "measure", "coverage", "bias"]],
        }.items()
    )


def _markdown(table: pd.DataFrame) -> str:
    lines = [list(table.columns), ["---"] * table.shape[1]]
    lines += [[f"{c:.4g}" if isinstance(c, float) else c for c in row] for row in table.to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def figure(results: pd.DataFrame) -> Figure:
    normal = results[results["scores"] == "normal"]
    kinds, rng = list(normal["kind"].unique()), np.random.default_rng(0)
    drawing = Figure(figsize=(7.5, 4.6), layout="constrained")
    ax = drawing.add_subplot()
    ax.axvspan(LEAST, MOST, color=LIGHT_GREY, zorder=0)
    ax.axvline(95, color="black", linewidth=0.6)
    for measures, label, colour, marker, shift in (
        (["ICC(A,1)", "ICC(1,1)"], "Default interval", BLUE, "o", -0.17),
        ([USUAL], "F interval with the full table's df", VERMILION, "x", 0.17),
    ):
        own = normal[normal["measure"].isin(measures)]
        rows = own["kind"].map(kinds.index) + shift + rng.uniform(-0.1, 0.1, len(own))
        ax.plot(own["coverage"], rows, marker, color=colour, markersize=4, alpha=0.7, label=label)
    ax.set_yticks(range(len(kinds)), [kind.capitalize() for kind in kinds])
    ax.invert_yaxis()
    ax.set_xlabel("Coverage of 95% intervals for the headline ICC (%); a point is a cell")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(loc="center left", bbox_to_anchor=(0, 0.3), frameon=False)
    return drawing
