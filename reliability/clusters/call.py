"""`cluster_icc`: the intracluster correlation of a trial or a survey."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from reliability.clusters.result import ClusterResult
from reliability.clusters.sample import Sample
from reliability.data.arguments import Data, Names, as_list, find_column
from reliability.data.cells.numbers import CategoriesError
from reliability.data.labels import code_labels
from reliability.data.ratings import Ratings
from reliability.data.scores.censoring import ARGUMENTS
from reliability.data.scores.transforms import TransformName
from reliability.data.source import open_frame
from reliability.data.table import Table
from reliability.errors import RatingsError
from reliability.intervals.estimate import tail_of
from reliability.messages import Message
from reliability.models.families import read_scores
from reliability.models.settings import require_count
from reliability.options import ADJUSTMENT, PLANNED_CLUSTERS, READING, RESPONSE
from reliability.words import listed

_MOST_CV = 5  # more is likely to be a percentage


def cluster_icc(
    data: Data,
    *,
    cluster: Names,
    score: str,
    covariates: Names | None = None,
    factors: Names | None = None,
    formula: str | None = None,
    transform: TransformName | None = None,
    family: str | None = None,
    categories: Iterable[Any] | None = None,
    link: str | None = None,
    censored_below: float | None = None,
    censored_above: float | None = None,
    cluster_size: float | None = None,
    size_cv: float | None = None,
    confidence_level: float = 0.95,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> ClusterResult:
    """The ICC of people within clinics or schools, its design effect and the effective sample size.

    Args:
        data: A DataFrame or a file's path, with a row a person.
        cluster: The column of clusters; or several, if labels restart, as in ["stratum", "psu"].
        score: The outcome. One with just two values is binary. For that, and with `family`, the
            headline is on the observed scale, and `latent` has the other.
        cluster_size, size_cv: The mean size of a planned study's clusters, and the SD of their
            sizes over that mean. Without them the design effect is for the sizes in the data.

    The other arguments are `icc`'s.
    """
    tail_of(confidence_level)
    _check_plan(cluster_size, size_cv)
    arguments = {
        "cluster": cluster,
        "score": score,
        **ADJUSTMENT(covariates, factors, formula, transform),
        **RESPONSE(family, categories, link, censored_below, censored_above),
        **READING(sheet, sep, decimal, encoding, missing),
        **PLANNED_CLUSTERS(cluster_size, size_cv),
        "confidence_level": confidence_level,
    }
    return ClusterResult.of(_read(data, arguments), arguments)


def _check_plan(cluster_size: Any, size_cv: Any) -> None:
    if cluster_size is not None:
        require_count("cluster_size", cluster_size)
    if size_cv is None:
        return
    if cluster_size is None:
        raise RatingsError(Message("{size_cv=} describes a plan, so it needs {cluster_size=}."))
    if not isinstance(size_cv, Real) or not 0 <= float(size_cv) <= _MOST_CV:
        fault = "{size_cv=given} must be the SD of the cluster sizes over their mean, such as 0.65."
        raise RatingsError(Message(fault, given=size_cv))


def _read(data: Data, arguments: Mapping[str, Any]) -> Sample:
    names = as_list(arguments["cluster"])
    if not names or arguments["score"] is None:
        raise RatingsError(Message("Name the clusters with {cluster=}, and the outcome {score=}."))
    frame = open_frame(data, arguments, names)
    columns = list(dict.fromkeys(find_column(frame, name, "cluster") for name in names))
    table = Table.of_groupings(frame, arguments, columns)
    ratings, labels = _ratings(table)
    if ratings.grades:
        return Sample.of_categories(ratings, ratings.grades)
    lowest, highest = ratings.as_typed.min(), ratings.as_typed.max()
    if (
        lowest == highest
        or not ratings.exact
        or not np.isin(ratings.as_typed, [lowest, highest]).all()
    ):
        return Sample(ratings)
    if ratings.transform:
        raise RatingsError(Message("The outcome has only two values, so leave out {transform=}."))
    return Sample.binary(ratings, labels.get(highest, f"{highest:g}"))


def _ratings(table: Table) -> tuple[Ratings, Mapping[Any, str]]:
    """Numbers, with any labels that they have. Two words, such as Yes and No, become 0 and 1."""
    (name,) = table.score_columns
    try:
        return read_scores(table), table.frame.attrs.get("value_labels", {}).get(name, {})
    except CategoriesError:
        if any(table.arguments[name] is not None for name in ARGUMENTS.values()):
            raise
        words = code_labels(table.frame[name], {}, sort=True)
    if words.size > 2:
        raise RatingsError(
            Message(
                "Column {name!r} holds {count:,} categories: {labels}.\nThe outcome must be a "
                "number, or have two categories. If one of these marks a gap, {pass} {missing=}. "
                "If they are ordered, {pass} {family='ordinal'} and {categories=[...]}.",
                name=name,
                count=words.size,
                labels=listed(map(repr, words.labels), most=6),
            )
        )
    codes = np.where(words.codes < 0, np.nan, words.codes)
    return table.ratings(codes), dict(enumerate(map(str, words.labels)))
