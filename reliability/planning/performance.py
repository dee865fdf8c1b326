"""What simulated studies achieved, with the Monte Carlo error of each figure."""

import math
from typing import NamedTuple

import numpy as np

from reliability.arrays import Floats, Integers


class Studies(NamedTuple):
    """An entry a study, with NaN where it could not be analysed."""

    truth: Floats
    value: Floats
    low: Floats
    high: Floats
    p: Floats
    pattern: Integers  # equal for studies that were given the same gaps


def performance(
    studies: Studies, minimum: float, alpha: float, width: float | None
) -> dict[str, float]:
    """A study that could not be analysed counts against every chance, and in no mean."""
    truth, value, low, high, p, patterns = studies
    analysed, every = ~np.isnan(value), slice(None)
    measures: dict[str, tuple[np.ndarray, np.ndarray | slice]] = {
        "estimate": (value, analysed),
        "low": (low, analysed),
        "high": (high, analysed),
        "width": (high - low, analysed),
        "power": (p < alpha, every),
        "assurance": (low > minimum, every),
        "coverage": ((low <= truth) & (truth <= high), analysed),
    }
    if width is not None:
        measures["within_width"] = high - low <= width, every
    figures = {"icc": float(truth[analysed].mean())}
    for name, (values, counted) in measures.items():
        figures[name] = float(values[counted].mean())
        figures[f"{name}_se"] = _standard_error(values[counted], patterns[counted])
    return figures | {"failed": int(np.count_nonzero(~analysed))}


def _standard_error(values: np.ndarray, patterns: Integers) -> float:
    """Studies that share a pattern of gaps are not independent, so sum within patterns first."""
    totals = np.bincount(patterns, values - values.mean())
    count = np.count_nonzero(np.bincount(patterns))
    if count < 2:
        return math.nan
    return math.sqrt(totals @ totals * count / (count - 1)) / len(values)
