"""Which columns of a frame hold the scores, and its columns of labels as factors."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reliability.data.arguments import find_column, reserved_by, two_roles_error
from reliability.data.labels import Factor
from reliability.data.source import Opened, rating_columns
from reliability.errors import RatingsError
from reliability.messages import Message


def score_columns(
    opened: Opened, wide: Any, labels: Collection[Any], predictors: Collection[Any]
) -> list[Any]:
    """`labels` and `predictors` are the columns that already have a role."""
    frame, arguments = opened.frame, opened.arguments
    if wide is None:
        score = arguments.get("score")
        scores = [] if score is None else [find_column(frame, score, "score")]
    else:
        others = [find_column(frame, name, reserved_by(arguments)) for name in opened.reserved]
        scores = rating_columns(frame, wide, [*labels, *predictors, *others])
        if len(scores) < 2:
            raise RatingsError(Message("Wide data need at least two columns in {ratings=[...]}."))
    uses = Counter([*labels, *scores, *(name for name in predictors if name in scores)])
    if twice := [name for name, count in uses.items() if count > 1]:
        raise two_roles_error(twice[0])
    return scores


def with_a_rater_a_column(
    factors: Mapping[str, Factor], rows: pd.Index, scores: list[Any]
) -> dict[str, Factor]:
    """The factors of wide data, whose columns of `scores` stand one below another."""
    n_rows, n_raters = len(rows), len(scores)
    subjects = Factor(np.arange(n_rows), n_rows, "subject", rows.to_numpy())
    stacked = {
        role: replace(factor, codes=np.tile(factor.codes, n_raters))
        for role, factor in {"subject": subjects, **factors}.items()
    }
    names = np.fromiter(scores, dtype=object, count=n_raters)
    stacked["rater"] = Factor(np.repeat(np.arange(n_raters), n_rows), n_raters, "rater", names)
    return stacked
