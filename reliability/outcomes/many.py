"""`icc_many`: an ICC for each of many outcomes or groups."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from reliability.data.arguments import Data, Names
from reliability.data.outcomes import Outcomes
from reliability.data.places import count_rows
from reliability.data.ratings import Ratings
from reliability.data.source import reading_notes
from reliability.data.transforms import TransformName
from reliability.document.result import quantity_of
from reliability.errors import RatingsError
from reliability.intervals.components import method_name
from reliability.intervals.multiplicity import adjusted_p
from reliability.intraclass.misplaced import pointing_elsewhere
from reliability.messages import Message, Text, as_attrs, require_choice
from reliability.models.settings import Settings
from reliability.models.study import Study
from reliability.options import ADJUSTMENT, DESIGN, READING, TABLE
from reliability.outcomes.batches import Piece, chunked
from reliability.outcomes.document import ManyResult as ManyResult
from reliability.outcomes.headlines import FIGURES, OK, Headlines, Reader, read_headlines
from reliability.outcomes.prose import ADJUSTMENTS
from reliability.outcomes.wording import About, flags_text, table_notes
from reliability.outcomes.workers import Workers, analyse_all, require_workers
from reliability.spss.names import with_spss_options
from reliability.wording.design import layout_sentences, names_by_role
from reliability.wording.names import Nouns
from reliability.wording.sentences import about_groups, group_name
from reliability.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_GROUP_NOTES = 20


@pointing_elsewhere
def icc_many(
    data: Data,
    *,
    scores: Names | None = None,
    by: str | None = None,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    replicates: bool = False,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    covariates: Names | None = None,
    factors: Names | None = None,
    formula: str | None = None,
    transform: TransformName | None = None,
    form: str | None = None,
    k: float | None = None,
    confidence_level: float = 0.95,
    test_value: float = 0,
    interval: str = "auto",
    scale: str = "koo-li",
    model: str | None = None,
    type: str | None = None,
    adjust: str = "fdr_bh",
    workers: Workers = 1,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> pd.DataFrame:
    """The headline of `icc` for each outcome and group, as a DataFrame with `status` and `flags`.

    Args:
        data: As for `icc`; or an array of outcomes by subjects by raters.
        scores: The columns to analyse, or "all" that have no other role.
        by: A column whose groups are analysed separately.
        adjust: How `p_adjusted` allows for many tests: "fdr_bh", "fdr_by", "holm" or "bonferroni".
        workers: A number of processes (-1 for all cores), or a callable like `map`.

    The other arguments are `icc`'s. The notes are in the result's `attrs["notes"]`.
    """
    settings = Settings(form, k, confidence_level, test_value, interval, scale)
    settings = with_spss_options(settings, model, type, None, None)
    require_choice("adjust", adjust, ADJUSTMENTS)
    require_workers(workers)
    arguments = (
        TABLE(subject, rater, score, ratings, occasion, columns)
        | DESIGN(replicates, centre, cluster, nested)
        | ADJUSTMENT(covariates, factors, formula, transform)
        | READING(sheet, sep, decimal, encoding, missing)
    )
    outcomes = Outcomes.load(data, scores, by, arguments)
    example, notes = check_design(outcomes, settings)
    headlines = run(outcomes, settings, workers, read_headlines)
    table = _tabulate(outcomes, headlines, adjust, Nouns(example))
    given = {**arguments, "by": by, **asdict(settings), "adjust": adjust}
    table.attrs = _notes_in_attrs(table, headlines, notes) | {
        "settings": {name: value for name, value in given.items() if value is not None},
        "about": asdict(_about(outcomes, headlines, example)),
        "source": outcomes.table.frame.attrs.get("source"),
    }
    return table


def plot_many(table: pd.DataFrame, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw rows of `icc_many` as a "forest" or a "distribution"; by default, whichever fits."""
    return ManyResult(table).plot(kind, ax)


def check_design(outcomes: Outcomes, settings: Settings) -> tuple[Ratings | None, list[Text]]:
    """Faults that every outcome shares are errors, not statuses.

    Returns the ratings of a group that can be analysed, and the notes on the data.
    """
    shared = len(reading_notes(outcomes.table.frame))
    by_level: dict[int, tuple[Text, ...]] = {}
    failure, example, left_out = None, None, 0
    for level, table, scores in outcomes.by_group():
        rated = np.where(np.isnan(scores).all(axis=0), np.nan, 0.0)
        if np.isnan(rated).all():
            continue
        ratings = table.ratings(rated)
        left_out += len(rated) - len(ratings)
        by_level[level] = tuple(_of_each(note, outcomes) for note in ratings.notes[shared:])
        if example is None:
            try:
                study = Study(ratings, ratings.scores[None], settings)
                study.form(settings.form or study.forms[0].name)
                example = ratings
            except RatingsError as error:
                failure = failure or error
    if failure and example is None:
        raise failure
    notes = _group_notes(outcomes, by_level, left_out)
    return example, [*reading_notes(outcomes.table.frame), *notes]


def _of_each(note: Text, outcomes: Outcomes) -> Text:
    """Gaps that all the measures share are counted once, which is not the number of blanks."""
    if outcomes.names[1:] and isinstance(note, str) and note.endswith(" with no score."):
        return note.replace("Left out:", "Left out of each measure:")
    return note


def _group_notes(
    outcomes: Outcomes, by_level: dict[int, tuple[Text, ...]], left_out: int
) -> Iterator[Text]:
    if (groups := outcomes.groups) is None:
        yield from by_level.get(0, ())
        return
    if lost := count_rows(outcomes.table.frame, groups.column, groups.codes < 0):
        yield f"Left out: {counted(lost, 'row')} with no {groups.column}."
    notes = [(level, note) for level in sorted(by_level) for note in by_level[level]]
    for level, note in notes[:_MOST_GROUP_NOTES]:
        yield about_groups(group_name(groups.column, groups.label(level)), note)
    if (hidden := len(notes) - _MOST_GROUP_NOTES) > 0:
        yield (
            f"Not shown: {counted(hidden, 'more note')} on single groups. Left out of all groups "
            f"together: {counted(left_out, 'rating')}, blank ones included."
        )


def run(outcomes: Outcomes, settings: Settings, workers: Workers, read: Reader) -> Headlines:
    from tqdm import tqdm

    n_groups = 1 if outcomes.groups is None else outcomes.groups.size
    first_rows = np.arange(len(outcomes.names)) * n_groups
    pieces = (
        piece
        for level, table, scores in outcomes.by_group(portable=True)
        for piece in Piece(table, scores, first_rows + level).split()
    )
    headlines = Headlines.blank(len(first_rows) * n_groups)
    returned = np.zeros(len(headlines.statuses), dtype=bool)
    # disable=None shows the bar only in a terminal.
    with tqdm(total=len(returned), unit=" ICCs", delay=1, leave=False, disable=None) as bar:
        for part in analyse_all(chunked(pieces, settings, read), workers):
            headlines[part.rows] = part.headlines
            bar.update(np.count_nonzero(~returned[part.rows]))
            returned[part.rows] = True
    if not returned.all():
        raise RatingsError(
            Message(
                "The function given as {workers=} lost {lost:,} of {all}. It must return a result "
                "for every item, as map does, in any order. Or pass a number of processes instead.",
                lost=np.count_nonzero(~returned),
                all=counted(len(returned), "analysis", "analyses"),
            )
        )
    for row, fault in outcomes.faults.items():
        headlines.statuses[row * n_groups : (row + 1) * n_groups] = fault
    return headlines


def _tabulate(outcomes: Outcomes, headlines: Headlines, adjust: str, nouns: Nouns) -> pd.DataFrame:
    index = pd.Index(outcomes.names, name="outcome", tupleize_cols=False)
    if (groups := outcomes.groups) is not None:
        index = pd.MultiIndex.from_product([index, groups.labels], names=["outcome", groups.column])
    table = pd.DataFrame(headlines.figures, index=index, columns=FIGURES)
    table.insert(3, "status", [" ".join(str(status).split()) for status in headlines.statuses])
    table.insert(4, "form", [design.form.name if design else "" for design in headlines.designs])
    adjusted = adjusted_p(np.where(headlines.statuses == OK, table["p"], np.nan), adjust)
    table.insert(list(table.columns).index("p") + 1, "p_adjusted", adjusted)
    methods = {steps: method_name(steps) if steps else "" for steps in set(headlines.steps)}
    table["method"] = [methods[steps] for steps in headlines.steps]
    table["flags"] = [
        flags_text(flags, factors, nouns) if flags else ""
        for flags, factors in zip(headlines.flags, headlines.factors, strict=True)
    ]
    return table.astype({"subjects": "Int64", "ratings": "Int64"})


def _notes_in_attrs(table: pd.DataFrame, headlines: Headlines, notes: list[Text]) -> dict[str, Any]:
    """As plain values, because pandas writes `attrs` into files."""
    codes = {row: flags.codes for row, flags in enumerate(headlines.flags) if flags and flags.codes}
    notes = [*notes, *table_notes(table, sorted(set().union(*codes.values())))]
    return {**as_attrs(notes), "suspect": table.index[list(codes)].tolist()}


def _about(outcomes: Outcomes, headlines: Headlines, example: Ratings | None) -> About:
    if example is None:
        return About()
    about = About.of(headlines, example)
    named = names_by_role(outcomes.table.factors, ("rater", "occasion"), Nouns(example))
    about = replace(about, taken=[*layout_sentences(outcomes.table.layout), *named])
    return about if outcomes.names[1:] else replace(about, label=quantity_of(example).label)
