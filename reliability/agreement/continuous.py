"""`cronbach_alpha` and `fisher_icc`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from reliability.agreement import correlation, loading, wording
from reliability.agreement.result import CronbachAlpha, FisherIcc
from reliability.data.arguments import Data, Names
from reliability.data.design.exclusions import complete_subjects
from reliability.data.ratings import Ratings
from reliability.data.scores.transforms import TransformName
from reliability.errors import NO_VARIATION, RatingsError
from reliability.intervals.estimate import Estimate, tail_of
from reliability.messages import Message, Text
from reliability.models.closed_form import as_table
from reliability.options import READING, TABLE
from reliability.words import counted, listed

_UNLABELLED = Message(
    "Pearson's r is not reported: the members of a pair are unlabelled, so it would change with "
    "the order of the rows. Fisher's ICC is Pearson's r with each pair entered both ways round. If "
    "the members have distinct roles, name that column with {rater=}.",
    kind="unlabelled members",
    routine=True,
)


def cronbach_alpha(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    transform: Literal["log", "sqrt", "log1p"] | None = None,
    confidence_level: float = 0.95,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> CronbachAlpha:
    """Internal consistency of a sum of items: the closed-form ICC(C,k), on complete subjects.

    Items take the rater's part: the columns in `ratings`, or the labels in the column `rater`.
    The other arguments are as for `icc`.
    """
    tail_of(confidence_level)
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    arguments |= {"transform": transform}
    rated = loading.measured("cronbach_alpha", data, arguments, "items")
    role = loading.required_role("cronbach_alpha", rated, "icc")
    rated = complete_subjects(rated, role)
    table = as_table(rated, role)
    alpha = correlation.alpha("Cronbach's alpha", table, confidence_level)
    if math.isnan(alpha.value):
        raise RatingsError(
            "Every subject has the same total, so alpha is undefined. If the scores are ranks or "
            "shares of a fixed sum, alpha does not apply."
        )
    name = "Standardised alpha"
    if constant := loading.constant_raters(rated, role):
        reason = f"There is no variation in {listed(constant, most=5)}."
        standardised = correlation.undefined_alpha(name, confidence_level, reason)
    else:
        standardised = correlation.alpha(name, table / table.std(axis=0), confidence_level)
    index = pd.Index(rated.factors[role].labels, name="item")
    items = pd.DataFrame(correlation.item_analysis(table), index=index)
    return CronbachAlpha.of(
        alpha,
        wording=wording.cronbach(len(items), not math.isnan(standardised.value), confidence_level),
        ratings=rated,
        role=role,
        arguments=arguments,
        companions=(standardised,),
        by_item=items,
        cautions=tuple(_item_cautions(alpha, items)),
    )


def fisher_icc(
    data: Data,
    *,
    subject: Names | None = None,
    rater: str | None = None,
    score: str | None = None,
    ratings: Names | None = None,
    occasion: str | None = None,
    columns: Names | None = None,
    pair: Names | None = None,
    transform: TransformName | None = None,
    confidence_level: float = 0.95,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    missing: Any = None,
) -> FisherIcc:
    """The correlation within unordered pairs, such as twins, with Pearson's r beside it.

    In long data `subject` names the pair, and `rater` is optional; Pearson's r needs it.
    The other arguments are as for `icc`.
    """
    tail_of(confidence_level)
    arguments = TABLE(subject, rater, score, ratings, occasion, columns)
    arguments |= READING(sheet, sep, decimal, encoding, missing)
    arguments |= {"transform": transform, "pair": pair}
    rated = loading.measured("fisher_icc", data, arguments)
    if loading.rater_role("fisher_icc", rated) is None and pair is None:
        rated, role = _unlabelled_pairs(rated), None
        order = np.argsort(rated.factors["subject"].codes, kind="stable")
        pairs = rated.scores[order].reshape(-1, 2)
    else:
        rated, role = loading.complete_pairs("fisher_icc", rated, pair, "icc")
        pairs = as_table(rated, role)
    if not np.ptp(pairs):
        raise RatingsError(NO_VARIATION)
    pearson = correlation.pearson(pairs, confidence_level)
    if role is None:
        pearson = replace(pearson, description="arbitrary: it changes with the order of the rows")
    return FisherIcc.of(
        correlation.fisher_icc(pairs, confidence_level),
        wording=wording.fisher(bool(role) and not math.isnan(pearson.value), confidence_level),
        ratings=rated,
        role=role,
        arguments=arguments,
        pearson=pearson,
        companions=(pearson,) if role else (),
        cautions=() if role else (_UNLABELLED,),
        pairs=pairs,
    )


def _item_cautions(alpha: Estimate, items: pd.DataFrame) -> Iterator[Text]:
    if alpha.value < 0:
        yield "Alpha is negative because the items covary negatively on average."
    if len(against := items.index[items["item_rest_correlation"] < 0]):
        yield Message(
            "Negatively correlated with the other items: {items}. Check whether such items should "
            "be reverse-scored; none has been.",
            kind="reversed items",
            items=listed(map(repr, against), most=5),
        )


def _unlabelled_pairs(ratings: Ratings) -> Ratings:
    subject = ratings.factors["subject"]
    if len(large := np.flatnonzero(subject.counts > 2)):
        raise RatingsError(
            Message(
                "{fisher_icc()} is for pairs, but in {column!r} there are more than two scores "
                "for {labels}, such as {label!r}. Use {icc()}, which takes groups of any size.",
                column=subject.column,
                labels=counted(len(large), "label"),
                label=subject.label(large[0]),
            )
        )
    ratings = loading.rated_twice(ratings)
    loading.require_subjects("fisher_icc", ratings, 2)
    return ratings
