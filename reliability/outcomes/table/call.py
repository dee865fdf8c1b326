"""`reliability_table`: from a study's sheet to its paper's table."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

from reliability.data.arguments import Data, Names
from reliability.data.frames import is_array
from reliability.data.outcomes import Outcomes
from reliability.data.scores.transforms import TransformName
from reliability.errors import RatingsError
from reliability.messages import Message
from reliability.models.settings import Settings
from reliability.options import ADJUSTMENT, DESIGN, READING, RESPONSE, TABLE
from reliability.outcomes.design import check_design
from reliability.outcomes.table.families import Families, without
from reliability.outcomes.table.measures import as_in_data
from reliability.outcomes.table.reading import read_details
from reliability.outcomes.table.result import ReliabilityTable
from reliability.outcomes.table.rows import Row, rows_of
from reliability.outcomes.table.view import View
from reliability.outcomes.wording import status_words
from reliability.outcomes.workers import Workers, require_workers, run
from reliability.spss.names import with_spss_options


def reliability_table(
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
    family: str | Mapping[Any, str] | None = None,
    categories: Iterable[Any] | Mapping[Any, Iterable[Any]] | None = None,
    link: str | None = None,
    censored_below: float | Mapping[Any, float] | None = None,
    censored_above: float | Mapping[Any, float] | None = None,
    form: str | None = None,
    k: float | None = None,
    confidence_level: float = 0.95,
    interval: str = "auto",
    scale: str = "koo-li",
    model: str | None = None,
    type: str | None = None,
    workers: Workers = 1,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> ReliabilityTable:
    """Each measure's n, mean, SD, and inter- and intra-rater ICC, SEM and MDC, for a paper.

    Args:
        scores: The measures' columns, or "all" that have no other role. With `columns`, the
            measures to keep; by default every one.
        by: A column whose groups are analysed separately.
        family, categories, censored_below, censored_above: For every measure, or a mapping by
            measure. Categories and measurements need a table each.
        workers: As for `icc_many`.

    The other arguments are `icc`'s, and so are the numbers.
    """
    settings = Settings(form, k, confidence_level, interval=interval, scale=scale)
    settings = with_spss_options(settings, model, type, None, None)
    require_workers(workers)
    arguments = (
        TABLE(subject, rater, score, ratings, occasion, columns)
        | DESIGN(replicates, centre, cluster, nested)
        | ADJUSTMENT(covariates, factors, formula, transform)
        | READING(sheet, sep, decimal, encoding, missing)
    )
    response = RESPONSE(family, categories, link, censored_below, censored_above)
    families = Families(response | {"transform": transform})
    if families.any_given and is_array(data):
        fault = "Categories and limits need a table with a column a measure, and not an array."
        raise RatingsError(fault)
    outcomes = Outcomes.load(data, scores, by, arguments, families.numbers, each=families.any_given)
    example, notes = check_design(outcomes, settings)
    rows = _rows(outcomes, families, settings, workers)
    if example is None or not any(row.details for row in rows):
        raise RatingsError(
            Message(
                "No measure has an ICC. For {measure!r}: {why}",
                measure=rows[0].measure,
                why=status_words(rows[0].status),
            )
        )
    column = None if outcomes.groups is None else outcomes.groups.column
    view = View(rows, example, column, settings, as_in_data(outcomes, rows))
    given = {**arguments, **response, "by": by, **asdict(settings)}
    return ReliabilityTable(outcomes, view, given, notes)


def _rows(
    outcomes: Outcomes, families: Families, settings: Settings, workers: Workers
) -> list[Row]:
    raters, inexact = outcomes.table.factors.get("rater"), families.rows(outcomes, settings)
    read = partial(read_details, several_raters=raters is not None and raters.size > 1)
    rows = rows_of(outcomes, run(without(outcomes, inexact), settings, workers, read))
    for (index, level), row in inexact.items():
        rows[index * len(rows) // len(outcomes.names) + level] = row
    return rows
