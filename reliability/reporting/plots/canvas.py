"""Draw a plot on the user's axes, or on new ones."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from reliability.reporting.plots.plot import Plot


def render(plot: Plot, ax: Axes | None) -> Axes:
    if ax is None:
        ax = plt.figure(figsize=plot.size, layout="constrained").add_subplot()
    plot.draw(ax)
    return ax
