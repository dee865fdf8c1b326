"""A result's table as a journal would print it: rounded, with intervals joined and footnotes."""

from dataclasses import dataclass

import pandas as pd

from reliability.reporting import records
from reliability.reporting.documents.cells import NumberFormat, number_format, texts
from reliability.reporting.numbers import percent
from reliability.words import listed

_CAPTIONS = {
    "components": "Variance components",
    "error": "Measurement error",
    "raters": "Mean and bias of each {}",
    "discrepant": "The most discrepant ratings",
    "anova": "Analysis of variance",
    "excluded": "Excluded rows",
}
_LEGENDS = {
    "error": "SEM, standard error of measurement; MDC, minimal (smallest) detectable change; "
    "CV, coefficient of variation.",
    "discrepant": "Expected is what the subject's other ratings suggest; z is the standardised "
    "residual. All were kept in the analysis.",
}
_HEADINGS = {"se": "SE", "occasion": "Visit", "intra_rater": "Intra-rater ICC"}
_HEADINGS |= {symbol: symbol for symbol in ("n", "k", "p", "t", "z", "df", "df1", "df2")}
_METHODS = {"mls": "modified large-sample (MLS)", "f": "McGraw and Wong's F"}
_FOOTNOTED = ("scope", "method", "bias_kind")


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    numeric: bool = False


@dataclass(frozen=True)
class Display:
    caption: str
    columns: list[Column]
    footnotes: list[str]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def display(name: str, table: pd.DataFrame, interval: str, most_rows: int) -> Display:
    """`interval` is what to call a pair of limits, such as "95% CI"."""
    shown = records.flat(table.iloc[:most_rows])
    n_labels = shown.shape[1] - table.shape[1]
    labels = [
        Column(_heading(str(title)), texts(values, None))
        for title, values in shown.iloc[:, :n_labels].items()
    ]
    body = shown.iloc[:, n_labels:].rename(columns=str)
    if {"model", "definition", "description"} <= set(body):  # the description says the others
        body = body.drop(columns=["model", "definition", "k"], errors="ignore")
    footnotes = [_LEGENDS[name]] if name in _LEGENDS else []
    footnotes += _footnotes(body, labels[0].cells if labels else None)
    columns = [*labels, *_columns(name, body, interval, table.index[:most_rows])]
    if len(table) > most_rows:
        footnotes.append(
            f"Only the first {most_rows:,} of {len(table):,} rows are shown. "
            "Save as .xlsx or .json for all of them."
        )
    caption = _CAPTIONS.get(name, _heading(name))
    if "{}" in caption:
        caption = caption.format(labels[0].heading.lower()) if "bias" in body else _heading(name)
    return Display(caption, [column for column in columns if any(column.cells)], footnotes)


def _footnotes(body: pd.DataFrame, rows: list[str] | None) -> list[str]:
    """Take out of `body` the columns of remarks, which would make it too wide for a page."""
    footnotes = []
    for name in (*_FOOTNOTED, "note"):
        if name not in body or rows is None:
            continue
        groups: dict[str, list[str]] = {}
        for row, text in zip(rows, texts(body.pop(name), None), strict=True):
            if text and text != "overall":
                groups.setdefault(text, []).append(row)
        commonest = max(groups, key=lambda text: len(groups[text]), default="")
        if name != "note" and sum(map(len, groups.values())) == len(rows):
            groups[commonest] = ["the others"] if len(groups) > 1 else []
            groups[commonest] = groups.pop(commonest)
        if name == "note":
            footnotes += [f"{listed(own)}: {text.rstrip('.')}." for text, own in groups.items()]
        elif groups:
            parts = (
                _METHODS.get(text, text) + (f" for {listed(own)}" if own else "")
                for text, own in groups.items()
            )
            footnotes.append(f"{_heading(name)}: {'; '.join(parts)}.")
    return footnotes


def _columns(table: str, body: pd.DataFrame, interval: str, index: pd.Index) -> list[Column]:
    columns: list[Column] = []
    owner = next((name for name in ("value", "variance", "estimate") if name in body), "low")
    limits = {name: _partner(name) for name in body if _partner(name) in body}
    for name, values in body.items():
        if name in limits.values():
            continue
        basis = (name.removesuffix("_low") if name != "low" else owner) if name in limits else name
        alike = pd.concat([values, body[limits[name]]]) if name in limits else values
        shown = number_format(table, basis, alike)
        cells = _cells(table, values, shown, index)
        if name in limits:
            highs = _cells(table, body[limits[name]], shown, index)
            cells = [
                f"{a} to {b}" if a and b else a or b for a, b in zip(cells, highs, strict=True)
            ]
        numeric = shown is not None and values.dtype.kind in "fiu"
        columns.append(Column(interval if name in limits else _heading(name), cells, numeric))
    return columns


def _cells(table: str, values: pd.Series, shown: NumberFormat | None, index: pd.Index) -> list[str]:
    cells = texts(values, shown)
    if table != "error":
        return cells
    pairs = zip(index, cells, texts(values, percent), strict=True)
    return [share if str(row).startswith("CV") else cell for row, cell, share in pairs]


def _partner(name: str) -> str | None:
    """The column of upper limits that goes with a column of lower ones."""
    return name.removesuffix("low") + "high" if name == "low" or name.endswith("_low") else None


def _heading(name: str) -> str:
    words = name.replace("_", " ")
    return _HEADINGS.get(name, words[:1].upper() + words[1:])
