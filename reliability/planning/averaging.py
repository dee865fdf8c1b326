"""The reliability of a mean of ratings, and the number of ratings that a target needs."""

from typing import Any

from reliability.planning.limits import rounded_up


def of_mean(icc: Any, k: Any) -> Any:
    """The Spearman-Brown formula, for numbers or arrays."""
    return k * icc / (1 + (k - 1) * icc)


def ratings_for(icc: float, target: float) -> int:
    return max(rounded_up(target * (1 - icc) / (icc * (1 - target))), 1)
