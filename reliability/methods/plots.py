"""The Bland-Altman plot."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from reliability.agreement.plots import scatter
from reliability.document import Quantity
from reliability.document.figures.plot import Plot
from reliability.document.figures.style import BLACK, GREEN, GREY, VERMILION, literal
from reliability.document.grid import typeset
from reliability.document.intervals import Format
from reliability.document.numbers import level_text
from reliability.intervals.estimate import Estimate
from reliability.methods.findings import Findings
from reliability.methods.rounding import limit_formats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LABEL_HEIGHT, _AXES_INCHES = 0.12, 3.2  # a label of two lines, as a share of the axes
_POINTS = {
    "single": "Each point is a subject.",
    "replicates": "Points are subject means, which scatter less than single measurements do.",
    "visits": "Each point is one visit of a subject.",
}


def differences_plot(result: Findings, quantity: Quantity) -> Plot:
    caption = (
        f"Bland-Altman plot of {result.comparison}: the bias (solid) and limits of agreement "
        f"(dashed), with {level_text(result.bias.level)} confidence bands. {_POINTS[result.design]}"
    )
    if result.lines:
        caption += " The bias and limits are straight lines in the average."
    if result.acceptable:
        caption += " Green dash-dotted lines bound what is acceptable."
    return Plot(caption, partial(_draw, result, quantity), (6.5, 3.8))


def differences_panel(
    result: Findings, names: Sequence[str], shown: Format, unit: float, ax: "Axes"
) -> None:
    """A small plot among others. `shown` writes a difference as a multiple of `unit`."""
    beside: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "va": "center", "fontsize": 8}
    _draw_points(result, ax, unit)
    for _, line in _level_lines(result, ax, 1 if result.is_ratio else unit):
        text = f"{line.value:.2f}" if result.is_ratio else typeset(shown(line.value))
        ax.text(1.02, line.value / (1 if result.is_ratio else unit), text, **beside)
    first, second = (literal(name, 10) for name in names)
    ax.set_xlabel("Geometric mean" if result.is_ratio else "Average", fontsize=8, labelpad=1)
    ax.set_ylabel(f"{first} {'/' if result.is_ratio else '−'} {second}", fontsize=8, labelpad=1)
    ax.tick_params(labelsize=8)
    ax.spines[["top", "right"]].set_visible(False)
    for points in ax.collections:
        points.set_sizes(points.get_sizes() / 2.5)  # type: ignore[attr-defined]


def _draw(result: Findings, quantity: Quantity, ax: "Axes") -> None:
    _draw_points(result, ax)
    for bound in result.acceptable or ():
        ax.axhline(bound, color=GREEN, linewidth=1.2, linestyle="-.")
    if result.lines:
        labels = list(_sloping_lines(result, ax))
    else:
        shown = limit_formats(result.table, ratios=result.is_ratio)["bias"]
        labels = [
            (line.value, f"{name}\n{typeset(shown(line.value))}{'%' * result.is_percent}")
            for name, line in _level_lines(result, ax)
        ]
    _name_axes(result, quantity, ax)
    _label_lines(ax, labels)


def _draw_points(result: Findings, ax: "Axes", unit: float = 1) -> None:
    scatter(ax, np.column_stack(result.coordinates) / [unit, 1 if result.is_ratio else unit])
    ax.axhline(1 if result.is_ratio else 0, color=GREY, linewidth=0.8, linestyle=":")


def _styles(result: Findings) -> Iterator[tuple[str, str, str, str]]:
    """Each line's key, name, colour and dashes, from the middle outwards."""
    yield "bias", "Mean", BLACK, "-"
    if result.sd.value:
        sds = f"{result.arguments['multiplier']:g} SD"
        yield "lower", f"\N{MINUS SIGN}{sds}", VERMILION, "--"
        yield "upper", f"+{sds}", VERMILION, "--"


def _level_lines(result: Findings, ax: "Axes", unit: float = 1) -> list[tuple[str, Estimate]]:
    """Draws them as multiples of `unit`, and returns them with their names."""
    lines = []
    for key, name, colour, style in _styles(result):
        line = getattr(result, key)
        ax.axhspan(line.low / unit, line.high / unit, color=colour, alpha=0.1, linewidth=0)
        ax.axhline(line.value / unit, color=colour, linestyle=style, linewidth=1.2)
        lines.append((name, line))
    if result.is_ratio:
        _log_axes(ax)
    return lines


def _sloping_lines(result: Findings, ax: "Axes") -> Iterator[tuple[float, str]]:
    assert result.lines is not None
    averages = result.coordinates[0]
    sizes = np.linspace(averages.min(), averages.max(), 50)
    rows = result.lines.at(sizes)
    for key, name, colour, style in _styles(result):
        band = rows[f"{key}_low"], rows[f"{key}_high"]
        ax.fill_between(sizes, *band, color=colour, alpha=0.1, linewidth=0)
        ax.plot(sizes, rows[key], color=colour, linestyle=style, linewidth=1.2)
        yield rows[key].iloc[-1], name
    ax.margins(x=0.02)


def _label_lines(ax: "Axes", labels: list[tuple[float, str]]) -> None:
    """In the right margin. The limits' labels move outwards if they would touch the mean's."""
    from matplotlib.transforms import ScaledTranslation

    ax.get_ylim()  # settles the scale
    to_height = ax.transScale + ax.transLimits
    heights = [to_height.transform((1, value))[1] for value, _ in labels]
    for (value, text), height in zip(labels, heights, strict=True):
        gap = height - heights[0]
        nudge = np.sign(gap) * max(_LABEL_HEIGHT - abs(gap), 0)
        place = ax.get_yaxis_transform() + ScaledTranslation(
            0, nudge * _AXES_INCHES, ax.figure.dpi_scale_trans
        )
        ax.text(1.01, value, text, transform=place, va="center")


def _name_axes(result: Findings, quantity: Quantity, ax: "Axes") -> None:
    first, second = (literal(name, 22) for name in result.names)
    units = f" ({literal(quantity.units)})" if quantity.units else ""
    average = "Geometric mean" if result.is_ratio else "Average"
    measured = quantity.label and f"{literal(quantity.label)}, "
    ax.set_xlabel(f"{average} {measured or 'of '}{first} and {second}{units}")
    if result.is_percent:
        units = " (% of average)"
    ax.set_ylabel(f"{first} / {second}" if result.is_ratio else f"{first} minus {second}{units}")


def _log_axes(ax: "Axes") -> None:
    """Log scales with plain numbers, since ratios seldom span a power of ten."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

    ax.set(xscale="log", yscale="log")
    for axis in (ax.xaxis, ax.yaxis):
        low, high = axis.get_view_interval()
        steps = (1, 2, 5) if high < 1000 * low else (1,)
        axis.set_major_locator(MaxNLocator(6) if high < 8 * low else LogLocator(subs=steps))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
