"""The figures of a model of variance components."""

from functools import partial
from typing import TYPE_CHECKING

from reliability.reporting.plots.marks import nothing_to_draw
from reliability.reporting.plots.plot import Plot
from reliability.reporting.plots.residuals import NO_RESIDUALS, cloud
from reliability.reporting.plots.variance import variance_plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from reliability.analysis.variance_components import ComponentsResult


def plots(result: "ComponentsResult") -> dict[str, Plot]:
    table = result.components
    caption = "Residuals against fitted values. An even band supports one residual variance."
    residuals = Plot(caption, partial(_draw_residuals, result), (6.5, 3.6))
    return {
        "variance": variance_plot(table, result.fitted.merged, str),
        "residuals": residuals if table["variance"].iloc[-1] else nothing_to_draw(NO_RESIDUALS),
    }


def _draw_residuals(result: "ComponentsResult", ax: "Axes") -> None:
    residuals = result.fitted.effects.residuals[0]
    cloud(ax, result.ratings.scores - residuals, residuals)
    scale = " (log scale)" if result.ratings.transform == "log" else ""
    ax.set(xlabel=f"Fitted value{scale}", ylabel="Residual")
