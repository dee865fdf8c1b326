"""What concordance and the regressions share: the plot against the line of identity, and words."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from reliability.agreement.findings import design_counts
from reliability.agreement.plots import scatter
from reliability.document import Quantity
from reliability.document.figures.plot import Plot
from reliability.document.figures.style import GREY, VERMILION, literal
from reliability.messages import Message, Text
from reliability.methods.pairing import Paired
from reliability.wording.sentences import RETEST_INTERVAL, exclusions
from reliability.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEW_SUBJECTS = 20
Fit = tuple[float, float, str]  # intercept, slope and the legend's words


def subtitle(result: Paired) -> list[str]:
    reference, test = result.names
    taken = f"Reference (x): {reference}. Test (y): {test}."
    if result.arguments["subject"] is None:
        taken += " Each row is taken as a different subject."
    return [result.counts, taken + (f" Unit: {unit}." if (unit := result.ratings.unit) else "")]


def facts(result: Paired) -> dict[str, Any]:
    reference, test = result.methods
    return {"design": design_counts(result.ratings), "reference": reference, "test": test}


def included(result: Paired) -> Iterator[str]:
    yield (
        f"The analysis included {counted(len(result.pairs), 'pair')} of measurements from "
        f"{counted(result.subjects.size, 'subject')}."
    )
    yield exclusions(result.ratings)


def to_add(result: Paired, quantity: Quantity) -> Iterator[str]:
    if not quantity.units:
        yield "The units."
    yield "How the subjects were chosen, and the range of values that they cover."
    if result.role == "occasion":
        yield RETEST_INTERVAL


def cautions(result: Paired) -> Iterator[Text]:
    if result.subjects.size < _FEW_SUBJECTS:
        yield f"With only {result.subjects.size} subjects, the intervals are a rough guide."
    reference, test = result.pairs.T
    if np.ptp(result.pairs @ [1, -1]) <= 1e-13 * np.abs(result.pairs).max():
        yield (
            "Every difference between the methods is the same. Check that one method's values "
            "were not copied or calculated from the other's."
        )
    elif np.corrcoef(reference, test)[0, 1] < 0:
        yield (
            "The methods are negatively correlated: one tends to fall as the other rises. Check "
            "that neither scale is reversed, and that each row pairs the right measurements."
        )


def unchosen_reference(result: Paired) -> Iterator[Text]:
    if result.arguments["pair"] is None and result.arguments["score"] is not None:
        yield Message(
            "{reference} was taken as the reference because its label comes first. If it is the "
            "test method, {pass} {pair=swapped}.",
            kind="reference by label",
            reference=repr(result.methods[0]),
            swapped=result.methods[::-1],
        )


def identity_plot(result: Paired, quantity: Quantity, fit: Fit | None = None) -> Plot:
    reference, test = result.names
    caption = (
        f"Measurements by {test} against those by {reference}, with the line of identity (dashed)"
        f"{' and the fitted line (solid)' if fit else ''}. Each point is "
        f"{'one visit of ' * result.at_visits}a subject; points that coincide are drawn larger."
    )
    return Plot(caption, partial(_draw, result, quantity, fit), (4.6, 4.6))


def _draw(result: Paired, quantity: Quantity, fit: Fit | None, ax: "Axes") -> None:
    scatter(ax, result.pairs)
    ends = np.array([result.pairs.min(), result.pairs.max()])
    ends += np.ptp(ends) * np.array([-0.05, 0.05])
    ax.plot(ends, ends, color=GREY, linewidth=1, linestyle="--", label="Identity, y = x")
    if fit:
        intercept, slope, words = fit
        measured = np.array([result.pairs[:, 0].min(), result.pairs[:, 0].max()])
        ax.plot(measured, intercept + slope * measured, color=VERMILION, label=words, zorder=4)
    x, y = (
        Quantity(units=literal(quantity.units, 16)).heading(
            f"{role}: {literal(name, 22)}" + (quantity.label and f", {literal(quantity.label, 24)}")
        )
        for name, role in zip(result.names, ("Reference", "Test"), strict=True)
    )
    ax.set(xlim=ends, ylim=ends, xlabel=x, ylabel=y, aspect="equal")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False, borderaxespad=0)
