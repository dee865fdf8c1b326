"""The document of a comparison of groups."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from reliability.comparison.comparison import Comparison
from reliability.comparison.prose import DifferenceProse, Prose
from reliability.document import (
    FULL,
    PAPER,
    SCREEN,
    Block,
    Document,
    Estimated,
    Figure,
    Headline,
    Methods,
    Number,
    Paragraph,
    Quantity,
    Results,
    Stub,
    Table,
    ToAdd,
)
from reliability.document.columns import Cells, label, p_value, whole
from reliability.document.figures.marks import rows_axis
from reliability.document.figures.plot import Plot
from reliability.document.figures.style import BLUE, GREY, literal, rows_size
from reliability.document.intervals import interval_name
from reliability.document.numbers import level_text, p_text
from reliability.intervals.estimate import Estimate
from reliability.messages import Text
from reliability.wording.design import kind_of_study, taken_by_group
from reliability.wording.sentences import each_adjusted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PAIRS = 28


def document(result: Comparison, quantity: Quantity) -> Document:
    prose, first = Prose(result, quantity), result.first
    kind = kind_of_study(first.structure, result.form)
    title = f"{quantity.of(kind)}{first.ratings.scale.in_title}, compared by {result.by.column}"
    subtitle = [
        f"{len(result.groups)} groups, {prose.pairing()}, each with {prose.counts}",
        *taken_by_group({key: group.ratings for key, group in result.groups.items()}),
        f"{prose.name}: {prose.meaning}",
        each_adjusted(prose.terms),
    ]
    scope = Paragraph([prose.scope(), prose.alternative()])
    return Document(title, subtitle, blocks(prose, _groups_table(prose), scope, prose.methods))


def blocks(
    prose: DifferenceProse, groups: Table, scope: Paragraph, methods: Callable[[], Iterable[Text]]
) -> list[Block]:
    """The blocks that comparisons of ICCs and of kappas share."""
    many = prose.many_groups
    return [
        Paragraph(prose.finding, PAPER),
        Paragraph(prose.overall) if many else _headline(prose),
        _differences_table(prose),
        groups,
        scope,
        Methods(methods),
        Methods(prose.comparison_methods),
        Results(prose.results),
        ToAdd(lambda: _to_add(prose)),
        # The paper's table has the groups, so with many its figure has the pairs.
        Figure("groups", lambda: _groups_plot(prose), FULL if many else PAPER),
        Figure("differences", lambda: _differences_plot(prose), PAPER if many else FULL),
    ]


def _headline(prose: DifferenceProse) -> Headline:
    difference, p = prose.result.difference, prose.result.table["p"].iloc[0]
    name = f"Difference, {difference.description}"
    return Headline(name, difference, p_text(p), details=[prose.conclusion()])


class _Pairs(Stub):
    """'B minus A', from both levels of the index."""

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        yield Cells(self.heading, [f"{label(a)} minus {label(b)}" for a, b in frame.index])


def _differences_table(prose: DifferenceProse) -> Table:
    result, many = prose.result, prose.many_groups
    columns = [
        _Pairs(str(result.by.column)),
        Estimated("difference", "Difference", prose.level),
        Number("p_adjusted", "Adjusted p" if many else "p", p_value),
    ]
    holm = (
        f"The p-values allow for {len(result.differences)} comparisons, by Holm's method; the "
        "intervals do not."
    )
    return Table(
        f"Differences in {prose.quantity.of(prose.name)}",
        lambda: result.table,
        columns,
        SCREEN | FULL if many else FULL,
        name="differences",
        footnotes=[holm] * many,
    )


def _groups_table(prose: Prose) -> Table:
    result, nouns = prose.result, prose.nouns
    units = Quantity(
        units=prose.quantity.on(result.first.ratings.scale).units.removesuffix(" scale")
    )
    varying = nouns.many("centre" if result.form.family == "share" else "subject")
    columns = [
        Stub(str(result.by.column)),
        Number("subjects", nouns.many("subject").capitalize(), whole),
        Number("ratings", "Ratings", whole),
        Estimated("value", "ICC", prose.level),
        Number("subject_sd", units.heading("SD")),
        Number("sem", units.heading("SEM")),
    ]
    return Table(
        f"The {prose.quantity.of(prose.name)}, by {result.by.column}",
        lambda: result.group_table,
        columns,
        SCREEN | PAPER,
        name="groups",
        footnotes=[
            f"SD, standard deviation between {varying}; SEM, standard error of measurement."
        ],
    )


def _to_add(prose: DifferenceProse) -> Iterator[str]:
    subjects = prose.nouns.many("subject")
    yield f"How the {subjects} came to be in each group, and whether the comparison was planned."
    if prose.result.paired:
        yield "The order of the conditions, and whether raters saw their earlier scores."


def _groups_plot(prose: DifferenceProse) -> Plot:
    rows = {label(key): group.headline for key, group in prose.result.groups.items()}
    return Plot(
        f"{prose.article}{prose.quantity.of(prose.name)} by {prose.result.by.column}, with "
        f"{level_text(prose.level)} confidence intervals. Groups whose intervals overlap may still "
        "differ.",
        partial(_draw, rows, f"{prose.name} ({interval_name(prose.level)})", False),
        rows_size(len(rows)),
    )


def _differences_plot(prose: DifferenceProse) -> Plot:
    differences, which = list(prose.result.differences.values()), "Differences"
    if len(differences) > _MOST_PAIRS:
        differences = sorted(differences, key=lambda pair: -abs(pair.value))[:_MOST_PAIRS]
        which = f"The {_MOST_PAIRS} largest differences"
    rows = {difference.description: difference for difference in differences}
    return Plot(
        f"{which} in {prose.quantity.of(prose.name)} by {prose.result.by.column}, with "
        f"{level_text(prose.level)} confidence intervals"
        f"{' that are not adjusted for the number of pairs' * prose.many_groups}.",
        partial(_draw, rows, f"Difference in {prose.name} ({interval_name(prose.level)})", True),
        rows_size(len(rows)),
    )


def _draw(rows: Mapping[str, Estimate], axis: str, around_zero: bool, ax: "Axes") -> None:
    values, lows, highs = zip(
        *((row.value, row.low, row.high) for row in rows.values()), strict=True
    )
    if around_zero:
        ax.axvline(0, color=GREY, linewidth=1, linestyle="--")
    else:
        ax.set_xlim(min(0, *lows) - 0.02, 1.02)
    ax.hlines(range(len(rows)), lows, highs, color=BLUE)
    ax.plot(values, range(len(rows)), "o", color=BLUE)
    rows_axis(ax, [literal(name, 40) for name in rows])
    ax.set_xlabel(axis)
