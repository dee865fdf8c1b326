"""The table as it is printed: a line for each ICC, with its own SEM and MDC beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from reliability.document import (
    FULL,
    PAPER,
    SCREEN,
    Column,
    Estimated,
    Label,
    Number,
    Remarks,
    Table,
)
from reliability.document.blocks import Where
from reliability.document.columns import Cells, whole
from reliability.document.numbers import level_text, measure, percent
from reliability.document.widths import ROWS_A_PAGE
from reliability.outcomes.table import prose
from reliability.outcomes.table.reading import INTRA, OVERALL, Entry
from reliability.outcomes.table.remarks import FOOTNOTES, rater_name
from reliability.outcomes.table.rows import Row, figures_of
from reliability.outcomes.table.view import View
from reliability.wording import latent
from reliability.wording.names import capitalised

_INDENT = "  "
_MOST_LINES, _LONGEST_RATER = 120, 11
Line = dict[str, Any]


@dataclass(frozen=True)
class _Text(Column):
    """Figures that are already written out."""

    key: str
    heading: str

    def cells(self, frame: pd.DataFrame) -> Iterator[Cells]:
        yield Cells(self.heading, frame[self.key].fillna("").tolist(), numeric=True)


def shows_raters(view: View) -> bool:
    """Each rater's lines go to the supplement if they alone would push the table off its page."""
    rater_lines = sum(len(row.by_rater) for row in view.rows)
    others = sum(len(row.entries) or 1 for row in view.rows) + len(view.quantities) * bool(view.by)
    return rater_lines > 0 and rater_lines + others <= ROWS_A_PAGE


def tables(view: View, title: str) -> Iterator[Table]:
    inline = shows_raters(view)
    yield _table(view, title, SCREEN | PAPER, raters=inline)
    if not inline and any(row.by_rater for row in view.rows):
        caption = f"{title}, with each {view.nouns.one('rater')}'s own"
        yield _table(view, caption, FULL, raters=True)
    if view.usual.form not in view.forms.values():
        overall = replace(view, rows=list(map(_overall, view.rows)))
        yield _table(overall, f"{overall.what}, with every source of error", FULL, raters=False)


def _overall(row: Row) -> Row:
    """The row with `icc`'s headline alone, and without the sway, which is of another ICC."""
    if not row.details:
        return row
    details = replace(row.details, entries={OVERALL: row.details.headline}, by_rater={})
    return replace(row, details=details, flags=row.flags and replace(row.flags, sway=None))


def _table(view: View, caption: str, where: Where, *, raters: bool) -> Table:
    return Table(
        caption,
        lambda: pd.DataFrame(_lines(view, raters)),
        lambda lines: _columns(view, lines),
        where,
        footnotes=lambda: _legend(view, raters),
        most_rows=_MOST_LINES,
    )


def _lines(view: View, raters: bool) -> Iterator[Line]:
    under_headings = view.by is not None and len(view.quantities) > 1
    for index, row in enumerate(view.rows):
        shared = {"format": view.error_format(row)}
        if under_headings and (not index or row.measure != view.rows[index - 1].measure):
            yield shared | {"stub": view.heading(row)}
        stub = view.heading(row) if view.by is None or view.groups_are_measures else view.group(row)
        first, *others = list(_own_lines(view, row, raters)) or [{"summary": "-"}]
        remarks = {f"remark {n}": footnote(view, row) for n, footnote in enumerate(FOOTNOTES)}
        yield shared | first | remarks | {"stub": _INDENT * under_headings + stub}
        yield from (shared | line for line in others)


def _own_lines(view: View, row: Row, raters: bool) -> Iterator[Line]:
    shown = view.rounding(row)

    def line(kind: str, entry: Entry, summarised: bool) -> Line:
        summary = (entry.summary or f"{shown(entry.mean)} ({shown(entry.sd)})") * summarised
        return {"kind": kind, "n": entry.n, "summary": summary} | figures_of(entry)

    for index, (kind, entry) in enumerate(row.entries.items()):
        yield line(capitalised(view.kind(kind)), entry, not index)
        for rater, of_rater in row.by_rater.items() if raters and kind == INTRA else ():
            name = capitalised(rater_name(view, rater))
            yield line(
                _INDENT + (name if len(name) <= _LONGEST_RATER else str(rater)), of_rater, True
            )


def _columns(view: View, lines: pd.DataFrame) -> list[Column]:
    level, roundings = view.settings.confidence_level, lines["format"].tolist()
    errors: dict[str, tuple[str, Any]] = {"sem": ("SEM", roundings), "mdc": ("MDC", roundings)}
    if view.logs:
        errors = {"cv": ("CV", percent), "mdc_ratio": ("MDC ratio", measure)}
    alone = view.by is not None and len(view.quantities) == 1 and not view.groups_are_measures
    columns: list[Column] = [
        Label("stub", view.heading(view.rows[0]) if alone else "Measure"),
        *[Label("kind", "Type")] * (len(view.kinds) > 1 or lines["kind"].nunique() > 1),
        Number("n", "n", whole),
        _Text("summary", "Mean (SD)" if len(view.inexact) < len(view.fitted) else "Ratings"),
        Estimated("icc", capitalised(view.icc), level, joined=True, missing=""),
    ]
    if view.latent:
        columns.append(Estimated("kappa", "Kappa", level, joined=True, missing=""))
        columns.append(Estimated("agreement", "Agreement", level, percent, joined=True, missing=""))
    for key, (heading, shown) in errors.items() if view.has_errors else ():
        columns.append(Estimated(key, heading, level, shown, joined=True, missing=""))
    return [*columns, *(Remarks(f"remark {n}") for n in range(len(FOOTNOTES)))]


def _legend(view: View, raters: bool) -> list[str]:
    nouns, level = view.nouns, view.settings.confidence_level
    fewer = any(
        entry.n < row.details.headline.n
        for row in view.rows
        if row.details
        for entry in (*row.entries.values(), *(row.by_rater.values() if raters else ()))
    )
    terms = ["CI, confidence interval", "ICC, intraclass correlation coefficient"]
    if view.has_errors:
        change = f"minimal detectable change with {level_text(level)} confidence"
        terms += (
            ["CV, coefficient of variation", f"MDC ratio, {change}, as a factor"]
            if view.logs
            else [f"MDC, {change}", "SEM, standard error of measurement"]
        )
    terms += [f"n, number of {nouns.many('subject')}" + " (for repeats, those rated again)" * fewer]
    has_means = len(view.inexact) < len(view.fitted)
    terms += ["SD, standard deviation"] * has_means
    whose = f", or of one {nouns.one('rater')}'s" * raters
    sentences = [*prose.legend(view, raters)]
    sentences += [f"The mean and SD are of all ratings{whose}."] * has_means
    sentences += [latent.BOTH_SCALES] * view.latent
    if view.inexact and not view.latent:
        sentences.append("With censored scores, the results are for the measure without limits.")
    if (scale := view.example.scale).name:
        which = "ICCs" if view.logs or not view.has_errors else "ICCs, SEMs and MDCs"
        but = ", but not the mean and SD" * has_means
        sentences.append(f"The {which} are{scale.on_scale}{but}. {scale.sem}")
    return [
        " ".join(sentences).strip(),
        "; ".join(sorted(terms, key=str.casefold)) + ".",
    ]
