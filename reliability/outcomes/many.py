"""`icc_many`: an ICC for each of many outcomes or groups."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from reliability.data.arguments import Data, Names
from reliability.data.outcomes import Outcomes
from reliability.data.ratings import Ratings
from reliability.data.scores.transforms import TransformName
from reliability.document.result import quantity_of
from reliability.intervals.components import method_name
from reliability.intervals.multiplicity import adjusted_p
from reliability.intraclass.misplaced import pointing_elsewhere
from reliability.messages import Text, as_attrs, require_choice
from reliability.models.settings import Settings
from reliability.options import ADJUSTMENT, DESIGN, READING, TABLE
from reliability.outcomes.design import check_design
from reliability.outcomes.document import ManyResult
from reliability.outcomes.headlines import FIGURES, OK, Headlines, read_headlines
from reliability.outcomes.prose import ADJUSTMENTS
from reliability.outcomes.wording import About, flags_text, table_notes
from reliability.outcomes.workers import Workers, require_workers, run
from reliability.spss.names import with_spss_options
from reliability.wording.design import layout_sentences, names_by_role
from reliability.wording.names import Nouns
from reliability.words import on_one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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


def _tabulate(outcomes: Outcomes, headlines: Headlines, adjust: str, nouns: Nouns) -> pd.DataFrame:
    index = pd.Index(outcomes.names, name="outcome", tupleize_cols=False)
    if (groups := outcomes.groups) is not None:
        index = pd.MultiIndex.from_product([index, groups.labels], names=["outcome", groups.column])
    table = pd.DataFrame(headlines.figures, index=index, columns=FIGURES)
    table.insert(3, "status", list(map(on_one_line, headlines.statuses)))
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
