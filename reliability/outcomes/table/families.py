"""The table's rows for categories and censored scores, each of which needs a fit of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reliability.arrays import Floats
from reliability.data.outcomes import Outcomes
from reliability.data.ratings import Ratings
from reliability.data.scores.categories import code_categories
from reliability.data.scores.censoring import Censored
from reliability.data.table import Table
from reliability.document.numbers import percent
from reliability.errors import RatingsError
from reliability.intraclass.by_reml import result_of
from reliability.messages import Argument, Message, as_message, require_choice
from reliability.models.families import read_scores, require_consistent
from reliability.models.forms import Form
from reliability.models.outline import Outline
from reliability.models.settings import Settings
from reliability.outcomes.headlines import OK
from reliability.outcomes.table.reading import Details, Entry, entries_of, forms_of, repeated
from reliability.outcomes.table.rows import Row
from reliability.words import listed

if TYPE_CHECKING:
    from reliability.intraclass.families.result import LatentResult

_BY_MEASURE = ("family", "categories", "censored_below", "censored_above")
# Of one result's notes, those that are about its scores and not about the design.
_NOTES = {"suspected code", "moved to limit", "unused category", "left out term", "zero residual"}
_NOTES |= {"constant rater", "rare finding", "misfit", "censored"}


@dataclass(frozen=True)
class Families:
    """`given` are the arguments that say what the scores are; some may be mappings by measure."""

    given: Mapping[str, Any]
    _inexact: set[Any] = field(default_factory=set)  # the columns that `numbers` found to be so

    def __post_init__(self) -> None:
        family = self.given["family"]
        for each in family.values() if isinstance(family, Mapping) else [family]:
            require_consistent({**self.given, "family": each})

    @property
    def any_given(self) -> bool:
        return any(self.given[name] is not None for name in _BY_MEASURE)

    def numbers(self, table: Table) -> Floats:
        """One measure's scores, with a censored one at its limit and a category as its code."""
        table = self._with_own(table)
        if self.given["family"] is not None:
            self._inexact.update(table.score_columns)
            return code_categories(table, table.arguments["categories"])[0]
        censored = Censored.read(table)
        self._inexact.update(table.score_columns * bool(censored.sides.any()))
        return censored.table.transformed(censored.scores)

    def rows(self, outcomes: Outcomes, settings: Settings) -> dict[tuple[int, int], Row]:
        """By the places of the measure and the group. Rows of exact scores are left to REML."""
        self._require_measures(outcomes)
        raters, rows = outcomes.table.factors.get("rater"), {}
        for place, table in self._inexact_tables(outcomes):
            group = outcomes.groups.label(place[1]) if outcomes.groups else None
            row = Row(outcomes.names[place[0]], group, OK, np.nan, None, None, None, {})
            try:
                if not (ratings := read_scores(table)).exact:
                    rows[place] = _fitted(row, ratings, settings, bool(raters and raters.size > 1))
            except RatingsError as error:
                rows[place] = replace(row, status=as_message(error))
        return rows

    def _require_measures(self, outcomes: Outcomes) -> None:
        for name in (name for name in _BY_MEASURE if isinstance(self.given[name], Mapping)):
            if outcomes.names[0] not in outcomes.table.score_columns:
                fault = "These columns are of one measure, so give {argument} without a mapping."
                raise RatingsError(Message(fault, argument=Argument(name)))
            for measure in self.given[name]:
                require_choice(name, measure, outcomes.names)
        family = self.given["family"]
        if isinstance(family, Mapping) and (
            others := [name for name in outcomes.names if family.get(name) is None]
        ):
            raise RatingsError(
                Message(
                    "{family=} is not given for {others}. Categories and measurements cannot "
                    "share a table, because a latent ICC is not comparable with an ordinary one. "
                    "Make a table of each kind, choosing its measures with {scores=[...]}.",
                    others=listed(map(repr, others), most=5),
                )
            )

    def _inexact_tables(self, outcomes: Outcomes) -> Iterator[tuple[tuple[int, int], Table]]:
        for level, table, _ in outcomes.by_group() if self._inexact else ():
            for index, name in enumerate(outcomes.names):
                of_measure = table.for_score(name) if outcomes.names[1:] else table
                if of_measure.score_columns[0] in self._inexact and index not in outcomes.faults:
                    yield (index, level), self._with_own(of_measure)

    def _with_own(self, table: Table) -> Table:
        for_measure = {
            name: value.get(table.score_columns[0]) if isinstance(value, Mapping) else value
            for name, value in self.given.items()
        }
        return replace(table, arguments={**table.arguments, **for_measure})


def without(outcomes: Outcomes, places: Mapping[tuple[int, int], Row]) -> Outcomes:
    """The outcomes with no scores at `places`, whose keys are (measure, group)."""
    if not places:
        return outcomes
    scores, groups = outcomes.scores.copy(), outcomes.groups
    for index, level in places:
        theirs = np.resize(groups.codes == level, scores.shape[1]) if groups else slice(None)
        scores[index, theirs] = np.nan
    return replace(outcomes, scores=scores)


def _fitted(row: Row, ratings: Ratings, settings: Settings, several_raters: bool) -> Row:
    from reliability.intraclass.families.result import LatentResult

    result = result_of(ratings, settings, {})
    assert isinstance(result, LatentResult)
    study = result.study
    headline = _entry(result, study.headline, "")
    entries = {
        kind: headline if form is study.headline else _entry(result, form, kind)
        for kind, form in forms_of(study, several_raters).items()
    }
    notes = [note for note in result.messages if note.kind in _NOTES and not note.routine]
    details = Details(headline, entries, {}, None, np.empty(0, dtype=np.intp), ratings, notes)
    outline = Outline.of(study)
    return replace(row, ratings=len(ratings), outline=outline, details=details)


def _entry(result: "LatentResult", form: Form, kind: str) -> Entry:
    from reliability.intraclass.families import observed

    study, ratings = result.study, result.ratings
    (entry,) = entries_of(study, ratings.as_typed[None], form, repeated(study, kind))
    figures = dict(entry.figures)
    if form.latent:
        if not observed.is_observable(form):
            raise RatingsError(
                Message(
                    "For categories, the table has absolute agreement of single ratings, whose "
                    "kappa can stand beside it. For the {name}, use {icc()}.",
                    name=form.title,
                )
            )
        both = observed.by_model(study, form)._asdict()
        figures |= {name: (each.value, each.low, each.high) for name, each in both.items()}
    return replace(entry, figures=figures, summary=_summary(ratings))


def _summary(ratings: Ratings) -> str:
    """What stands in place of a mean and SD for categories and censored scores."""
    if ratings.grades is None:
        return f"{percent(float(np.mean(ratings.sides != 0)))} censored"
    labels = ratings.grades.labels
    if len(labels) == 2:
        return f"{labels[1]}: {percent(ratings.scores.mean())}"
    return f"median {labels[int(np.quantile(ratings.scores, 0.5, method='lower'))]}"
