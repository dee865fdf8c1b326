"""A table of many ICCs as a result that prints, plots and saves like any other."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from reliability.data.origin import Paths
from reliability.data.scores.transforms import TRANSFORMS
from reliability.data.source import reading_notes
from reliability.document import (
    PAPER,
    SCREEN,
    Block,
    Column,
    Document,
    Estimated,
    Label,
    Methods,
    Number,
    Paragraph,
    Quantity,
    Remarks,
    Result,
    Results,
    Stub,
    Table,
    ToAdd,
)
from reliability.document.columns import p_value, whole
from reliability.messages import Text
from reliability.models.settings import Settings
from reliability.models.verdict import SCALES, Scale
from reliability.outcomes import prose
from reliability.outcomes.plots import figures
from reliability.outcomes.wording import (
    About,
    has_several_outcomes,
    row_names,
    rows_counted,
    status_words,
)
from reliability.wording.sentences import each_adjusted


@dataclass(frozen=True, eq=False, repr=False)
class ManyResult(Result):
    """Wraps the table from `icc_many`, or some of its rows."""

    table: pd.DataFrame
    ratings: None = None

    @property
    def arguments(self) -> Mapping[str, Any]:  # type: ignore[override]
        return asdict(Settings()) | self.table.attrs.get("settings", {})

    @property
    def source(self) -> Paths:
        return self.table.attrs.get("source")

    @property
    def messages(self) -> list[Text]:
        return reading_notes(self.table)

    @cached_property
    def about(self) -> About:
        return About(**self.table.attrs.get("about", {}))

    @property
    def _quantity(self) -> Quantity:
        return Quantity(self.about.label)

    @property
    def _scale(self) -> Scale:
        return SCALES[self.arguments["scale"]]

    @property
    def _level(self) -> float:
        return self.arguments["confidence_level"]

    def _document(self, quantity: Quantity) -> Document:
        about, arguments, index = self.about, self.arguments, self.table.index
        title = quantity.of(about.kind) + TRANSFORMS[arguments.get("transform")].in_title
        title += "".join(f", by {column}" for column in index.names[1:])
        subtitle = [
            ", each with ".join(filter(None, [rows_counted(index), about.counts])),
            *about.taken,
            *(f"{name}: {meaning}" for name, meaning in about.meanings.items()),
            each_adjusted(about.terms),
        ]
        blocks: list[Block] = [
            Paragraph(lambda: prose.finding(self._rows, about, arguments, quantity), PAPER),
            Methods(lambda: prose.methods(self.table, about, arguments)),
            Results(lambda: prose.results(self._rows, about, arguments, quantity)),
            ToAdd(
                f"How the {about.subjects} and raters were chosen, and any training and blinding."
            ),
            *self._tables(title, quantity),
            Paragraph(lambda: prose.overview(self._rows, about, arguments, quantity)),
            *figures(self.table, about.name, self._scale, self._level),
        ]
        return Document(title, subtitle, blocks)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """The table with its verdicts, which rows with a suspected code go without."""
        table, suspect = self.table, set(self.table.attrs.get("suspect", ()))
        verdicts = [
            ""
            if pd.isna(low)
            else prose.NO_VERDICT
            if key in suspect
            else self._scale.verdict(low, high)
            for key, low, high in zip(table.index, table["low"], table["high"], strict=True)
        ]
        printed = table["form"].map(self.about.names)
        return table.assign(verdict=verdicts, printed=printed, name=row_names(table.index))

    def _tables(self, title: str, quantity: Quantity) -> list[Table]:
        index, tested = self.table.index, bool(self.arguments["test_value"])
        stubs: list[Column] = (
            [Stub("Outcome")] if index.nlevels == 1 or has_several_outcomes(index) else []
        )
        stubs += [Stub(str(name), level=1) for name in index.names[1:]]
        heading = quantity.on(TRANSFORMS[self.arguments.get("transform")]).heading
        adjusted = Number("p_adjusted", "Adjusted p", p_value)
        main: list[Column] = [
            *stubs,
            Number("subjects", "n", whole),
            *[Label("printed", "Form")] * (len(self.about.names) > 1),
            Estimated("value", "ICC", self._level),
            Label("verdict", "Verdict"),
            Number("sem", heading("SEM")),
            Number("mdc", heading("MDC")),
            *[adjusted] * tested,
            Remarks("status", lambda status: str(status_words(status))),
            Remarks("flags"),
        ]
        test = f"of an ICC above {self.arguments['test_value']:g}"
        legend = [
            f"n, number of {self.about.subjects}; SEM, standard error of measurement; MDC, "
            "minimal detectable change. Verdicts "
            f"span the interval, on the scale of {self._scale.source}.",
            f"p is from the one-sided test {test}." * tested,
        ]
        details: list[Column] = [
            *stubs,
            Number("ratings", "Ratings", whole),
            Number("p", "p", p_value),
        ]
        details += [adjusted, Label("method", "Interval")]
        return [
            Table(
                f"{title}: {self.about.name}",
                lambda: self._rows,
                main,
                SCREEN | PAPER,
                footnotes=legend,
            ),
            Table(f"One-sided tests {test}", self.table, details, name="outcomes"),
        ]
