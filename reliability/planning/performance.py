"""What a set of simulated studies achieved, with Monte Carlo standard errors."""

import math

import pandas as pd


def performance(
    studies: pd.DataFrame, minimum: float, alpha: float, width: float | None
) -> dict[str, float]:
    """A study that could not be analysed counts against every chance, and in no mean."""
    analysed = studies.dropna(subset="value")
    truth, low, high = (analysed[name] for name in ("truth", "low", "high"))
    measures = {
        "estimate": analysed["value"],
        "low": low,
        "high": high,
        "width": high - low,
        "power": studies["p"] < alpha,
        "assurance": studies["low"] > minimum,
        "coverage": (low <= truth) & (truth <= high),
    }
    if width is not None:
        measures["within_width"] = studies["high"] - studies["low"] <= width
    figures = {"icc": float(truth.mean())}
    for name, values in measures.items():
        figures[name] = float(values.mean())
        figures[f"{name}_se"] = _standard_error(values.astype(float), studies["pattern"])
    return figures | {"failed": len(studies) - len(analysed)}


def _standard_error(values: pd.Series, patterns: pd.Series) -> float:
    """Studies that share a pattern of gaps are not independent, so sum within patterns first."""
    totals = (values - values.mean()).groupby(patterns).sum()
    if len(totals) < 2:
        return math.nan
    return math.sqrt((totals**2).sum() * len(totals) / (len(totals) - 1)) / len(values)
