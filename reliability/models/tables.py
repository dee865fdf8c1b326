"""The tables that several results share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from reliability.data.predictors.fixed import FixedEffects
from reliability.intervals.estimate import Estimate
from reliability.intervals.quantities import with_merged
from reliability.models import fixed_effects
from reliability.models.fitted import Fitted
from reliability.models.mean_squares import MeanSquares
from reliability.models.protocol import Variances


def test_columns(estimate: Estimate) -> dict[str, float]:
    test = estimate.test
    figures = (test.statistic, test.df1, test.df2, test.p) if test else (np.nan,) * 4
    return dict(zip(("F", "df1", "df2", "p"), figures, strict=True))


def components_table(components: Variances, method: str, tail: float) -> pd.DataFrame:
    """A row a term. A term that is estimated as part of another has no figures of its own."""
    variances, errors = components.variances[0], components.standard_errors[0]
    rows: dict[str, tuple] = {}
    for name, error in zip(components.names, errors, strict=True):
        weights = with_merged(name, components.merged)
        included = list(weights)[1:]
        variance, low, high = components.variance(weights, method, tail).first()
        share = variance / variances.sum() if variances.sum() else np.nan
        note = f"includes {', '.join(included)}" if included else ""
        if high == 0 and name != "residual" and variances[-1]:
            note = "its levels differ less than chance would make them; 0 to 0 is not precision"
        rows[name] = (variance, error, low, high, share, note)
    for term, host in components.merged.items():
        rows[term] = (*[np.nan] * 5, f"included in {host}")
    order = sorted(rows, key=lambda name: (name == "residual", ":" in name, name != "subject"))
    return named_rows(
        {name: rows[name] for name in order},
        "term",
        ["variance", "se", "low", "high", "share", "note"],
    )


def fixed_effects_table(fitted: Fitted, fixed: FixedEffects, tail: float) -> pd.DataFrame:
    index = pd.Index(["Intercept", *fixed.names], name="effect")
    return pd.DataFrame(fixed_effects.coefficient_columns(fitted, tail), index=index)


def anova_table(squares: MeanSquares) -> pd.DataFrame:
    lines = {"subjects": squares.subjects, "within subjects": squares.within}
    if squares.raters is not None:
        lines |= {"raters": squares.raters, "error": squares.error}
    rows = {}
    for name, line in lines.items():
        f = np.nan
        if name in ("subjects", "raters"):
            with np.errstate(all="ignore"):
                f = np.divide(line.mean_square, squares.error.mean_square)
        p = fdtrc(line.df, squares.error.df, f)
        rows[name] = (line.squares, line.df, line.mean_square, f, p)
    return named_rows(rows, "source", ["sum_of_squares", "df", "mean_square", "F", "p"])


def named_rows(rows: Mapping[str, tuple], index: str, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        list(rows.values()), index=pd.Index(list(rows), name=index), columns=columns
    )
