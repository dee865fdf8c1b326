"""`kendall_w` and `rank_correlation`."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from reliability.agreement import loading, ranks, scales, wording
from reliability.agreement.rank_tests import correlation_test, friedman_test
from reliability.agreement.result import Coefficient
from reliability.agreement.sampling import Sample, holders
from reliability.data.arguments import Data, Names
from reliability.data.design.exclusions import complete_subjects
from reliability.errors import RatingsError
from reliability.intervals.estimate import Estimate, tail_of
from reliability.messages import Call, require_choice
from reliability.models.closed_form import as_table
from reliability.options import GROUPED, METHOD, READING, TABLE
from reliability.words import listed

_CORRELATIONS = {
    "spearman": ("Spearman's rho", ranks.spearman),
    "kendall": ("Kendall's tau-b", ranks.kendall_tau),
}


def kendall_w(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    counts: bool = False,
    categories: Iterable[Any] | None = None,
    confidence_level: float = 0.95,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> Coefficient:
    """How alike the raters rank the subjects that all of them rated, corrected for ties.

    Scores are ranked within each rater. Text needs `categories`, from lowest to highest.
    The other arguments are as for `categorical_agreement`.
    """
    tail_of(confidence_level)
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= GROUPED(centre, cluster, nested, counts)
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    rated, scale = loading.categorised(
        "kendall_w", data, arguments, categories, "ranks", two_raters=True, ordered=True
    )
    scale.require_order(Call("kendall_w"))
    role = loading.required_role("kendall_w", rated, "krippendorff_alpha")
    rated = complete_subjects(rated, role)
    table, constant = as_table(rated, role), loading.constant_raters(rated, role)
    if len(constant) == table.shape[1]:
        raise RatingsError("Each rater gave every subject the same score, so there is no ranking.")
    sample = Sample(ranks.kendall_w(table.astype(np.intp)), holders(rated))
    test = friedman_test(sample.value, *table.shape)
    test = sample.test(test.null) if sample.units else test
    tied = f"Every subject has the same score from {listed(constant, most=5)}, which lowers W."
    return Coefficient.of(
        sample.estimate("Kendall's W", confidence_level, test),
        wording=wording.concordance(table.shape[1], friedman=sample.units is None),
        sample=sample,
        ratings=rated,
        role=role,
        arguments=arguments | {"categories": scales.given(scale, categories)},
        categories=scale if scale.order == "list" else None,
        cautions=(tied,) if constant else (),
    )


def rank_correlation(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    centre: str | None = None,
    cluster: str | None = None,
    nested: Names | None = None,
    counts: bool = False,
    pair: Names | None = None,
    method: Literal["spearman", "kendall"] = "spearman",
    categories: Iterable[Any] | None = None,
    confidence_level: float = 0.95,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> Coefficient:
    """Spearman's rho or Kendall's tau-b between two raters, on the subjects that both rated.

    Text needs `categories`, from lowest to highest. `pair` picks two raters from more.
    The other arguments are as for `categorical_agreement`.
    """
    tail = tail_of(confidence_level)
    require_choice("method", method, METHOD.choices)
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= GROUPED(centre, cluster, nested, counts)
    arguments |= READING(sheet, sep, decimal, encoding, missing) | {"pair": pair}
    rated, scale = loading.categorised(
        "rank_correlation", data, arguments, categories, "ranks", two_raters=True, ordered=True
    )
    scale.require_order(Call("rank_correlation"))
    rated, role = loading.complete_pairs("rank_correlation", rated, pair, "kendall_w")
    loading.require_subjects("rank_correlation", rated, 3)
    if constant := loading.constant_raters(rated, role):
        raise RatingsError(
            f"Every subject has the same score from {listed(constant)}, so there is no ranking to "
            "correlate."
        )
    name, parts_of = _CORRELATIONS[method]
    pairs = as_table(rated, role).astype(np.intp)
    units = holders(rated)
    value, low, high, sample = ranks.correlation(lambda p: Sample(parts_of(p), units), pairs, tail)
    if units:
        test = sample.test(0.0)
        test = replace(test, statistic=math.copysign(test.statistic, value))
    else:
        test = correlation_test(pairs, method, value)
    arguments |= {"method": method, "categories": scales.given(scale, categories)}
    return Coefficient.of(
        Estimate(name, value, low, high, confidence_level, "score", test),
        wording=wording.rank_correlation(method),
        sample=sample,
        ratings=rated,
        role=role,
        arguments=arguments,
        categories=scale if scale.order == "list" else None,
        pairs=ranks.mid_ranks(pairs),
        ranked=True,
    )
