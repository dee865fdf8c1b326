"""The result of `reliability_table`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.origin import Paths
from reliability.data.outcomes import Outcomes
from reliability.data.ratings import Ratings
from reliability.document import (
    PAPER,
    Block,
    Column,
    Document,
    Estimated,
    Methods,
    Number,
    Paragraph,
    Quantity,
    Result,
    Results,
    Stub,
    Table,
    ToAdd,
)
from reliability.document.blocks import Where
from reliability.document.columns import whole
from reliability.document.numbers import measure
from reliability.messages import Message, Text
from reliability.models.forms import FIXED
from reliability.outcomes.table import findings, printed, prose, remarks
from reliability.outcomes.table.measures import by_measure
from reliability.outcomes.table.plots import figures
from reliability.outcomes.table.rows import Row, raters_frame, wide_frame
from reliability.outcomes.table.view import View
from reliability.wording import methods
from reliability.wording.design import if_visits, layout_sentences, names_by_role
from reliability.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class ReliabilityTable(Result):
    """`label` and `units`, wherever they are taken, may be mappings from the measures' names."""

    outcomes: Outcomes
    view: View
    arguments: Mapping[str, Any]
    data_notes: Sequence[Text]
    ratings: None = None

    @property
    def table(self) -> pd.DataFrame:
        """A row a measure and group. `sem` and `mdc` are those of `icc`, with every error in them.

        Where the design has several ICCs, each also has its own, such as `intra_rater_sem`.
        """
        view = self.view
        flags = [
            " ".join(filter(None, (f(view, r) for f in remarks.FOOTNOTES[1:]))) for r in view.rows
        ]
        return wide_frame(view.rows, self._levels).assign(flags=flags)

    @property
    def raters(self) -> pd.DataFrame:
        """Each rater's own intra-rater ICC, SEM and MDC. Empty with over four, or no repeats."""
        return raters_frame(self.view.rows, self._levels)

    @property
    def source(self) -> Paths:
        return self.view.example.origin.path

    @property
    def excluded(self) -> pd.DataFrame:
        """The cells that were left out, and why."""
        outcomes, parts = self.outcomes, []
        filled = np.where(outcomes.failed_in_group(), 0, outcomes.scores)
        for index, (name, scores) in enumerate(zip(outcomes.names, filled, strict=True)):
            table = outcomes.table_of(name)
            left_out = {} if index in outcomes.faults else table.left_out(scores)
            parts += [table.origin.table(at).assign(reason=why) for why, at in left_out.items()]
        return pd.concat(parts, ignore_index=True) if parts else super().excluded

    @cached_property
    def messages(self) -> list[Text]:
        view = self.view
        return [*self.data_notes, *self._blanks(), *remarks.notes(view), *self._pointers()]

    def _blanks(self) -> Iterator[str]:
        """Those beyond the rows that no measure has a score for, which the data's notes count."""
        gaps = np.isnan(self.outcomes.scores)
        gaps &= ~gaps.all(axis=0) & ~self.outcomes.failed_in_group()
        if (table := self.outcomes.table).layout and not table.layout.is_grid and gaps.any():
            held = map(table.frame.attrs["places"].held, table.measures)
            gaps &= np.array(list(held))[:, table.frame.index]
        counts = np.delete(gaps.sum(axis=1), list(self.outcomes.faults))
        if total := int(counts.sum()):
            measures = counted(int(np.count_nonzero(counts)), "measure")
            yield f"Left out: {counted(total, 'blank score')} in {measures}. All others were used."

    def _pointers(self) -> Iterator[Message]:
        view = self.view
        usual, nouns = view.usual, view.nouns
        role = usual.structure.primary
        if usual.form.model == FIXED and role and role != "occasion" and not view.settings.form:
            yield Message(
                "The intervals are for these {raters} only. For other {raters} like them, {pass} "
                "{form='ICC(A,1)'}; with so few, the intervals may then be much wider.",
                raters=nouns.many(role),
                routine=True,
            )
        if not printed.shows_raters(view) and any(row.by_rater for row in view.rows):
            yield Message(
                "Each {rater}'s own ICC would not fit on the table's page. It is in a saved "
                "workbook, and in a document saved with {full=True}.",
                rater=nouns.one("rater"),
                routine=True,
            )

    @property
    def _levels(self) -> list[Any]:
        return ["measure", *filter(None, [self.view.by])]

    def document(self, *, label: Any = None, units: Any = None) -> Document:
        measures = list(self.view.quantities)
        labels, own_units = (
            by_measure("label", label, measures),
            by_measure("units", units, measures),
        )
        together = "" if label is None or labels is not None else str(label)
        if together and len(measures) == 1:
            labels = dict.fromkeys(measures, together)
        if own_units is None:
            own_units = {} if units is None else dict.fromkeys(measures, str(units))
        quantities = {
            name: Quantity(
                (labels or {}).get(name, measured.label), own_units.get(name, measured.units)
            )
            for name, measured in self.view.quantities.items()
        }
        named = replace(self, view=replace(self.view, quantities=quantities, label=together))
        return Result.document(named)

    def _document(self, quantity: Quantity) -> Document:
        view, raters = self.view, printed.shows_raters(self.view)
        title = view.what + view.example.scale.in_title + f", by {view.by}" * bool(view.by)
        blocks: list[Block] = [
            Paragraph(if_visits(view.example)),
            Paragraph(lambda: findings.finding(view), PAPER),
            Methods(lambda: prose.design(view)),
            Methods(lambda: prose.analysis(view, raters)),
            Methods(lambda: prose.inference(view, raters)),
            Results(lambda: findings.results(view)),
            ToAdd(lambda: methods.to_add(view.usual.structure, view.example)),
            *printed.tables(view, title),
            *self._named_tables(),
            *figures(view, self._ratings_of),
        ]
        return Document(title, self._understood(), blocks)

    def _understood(self) -> Iterator[str]:
        view, groups = self.view, self.outcomes.groups
        factors = self.outcomes.table.factors if groups else view.example.factors
        measures = counted(len(view.quantities), "measure")
        within = f" in {counted(groups.size, 'group')}" if groups else ""
        yield f"{measures}{within}, {'each ' * (len(view.rows) > 1)}with {prose.counts(view)}"
        yield from layout_sentences(self.outcomes.table.layout)
        yield " ".join(names_by_role(factors, ("rater", "occasion"), view.nouns))

    def _named_tables(self) -> Iterator[Table]:
        """For workbooks and programs. Documents show the printed table in their place."""
        level = self.view.settings.confidence_level

        def columns(frame: pd.DataFrame) -> list[Column]:
            stubs = [Stub(str(name), level=index) for index, name in enumerate(frame.index.names)]
            keys = [key for key in frame if f"{key}_low" in frame]
            estimates = [Estimated(key, key, level, measure, joined=True) for key in keys]
            return [*stubs, Number("n", "n", whole), *estimates]

        yield Table("Every figure", lambda: self.table, columns, Where(0), name="measures")
        if any(row.by_rater for row in self.view.rows):
            yield Table("Each rater's own", lambda: self.raters, columns, Where(0), name="raters")

    def _ratings_of(self, row: Row) -> Ratings:
        outcomes = self.outcomes
        level = 0 if outcomes.groups is None else list(outcomes.groups.labels).index(row.group)
        table, scores = next((t, s) for at, t, s in outcomes.by_group() if at == level)
        return table.ratings(scores[outcomes.names.index(row.measure)])
