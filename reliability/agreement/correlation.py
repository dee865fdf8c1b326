"""Product-moment statistics of a complete table: Pearson's r, Fisher's ICC and item analysis."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from reliability.agreement.sampling import t_test
from reliability.arrays import Floats
from reliability.data.design.structure import Structure
from reliability.intervals.estimate import Estimate, tail_of
from reliability.models.closed_form import ClosedForm
from reliability.models.estimates import estimate
from reliability.models.mean_squares import MeanSquares, two_way
from reliability.models.settings import Settings


def fisher_icc(pairs: Floats, level: float) -> Estimate:
    """Pearson's formula with one mean and variance for both members of a pair."""
    squares = two_way(pairs)
    between, within = squares.subjects.squares, squares.within.squares
    value, one_way = (between - within) / (between + within), _form("ICC(1,1)", squares, level)
    low, high = max(min(one_way.low, value), -1.0), max(one_way.high, value)
    return replace(one_way, name="Fisher's ICC", value=value, low=low, high=high)


def alpha(name: str, table: Floats, level: float) -> Estimate:
    squares = two_way(table)
    if not squares.subjects.squares:
        return undefined_alpha(name, level, "Every subject has the same total.")
    return replace(_form("ICC(C,k)", squares, level), name=name)


def undefined_alpha(name: str, level: float, reason: str) -> Estimate:
    return replace(_undefined(name, level, reason), reliability_of="mean")


def pearson(pairs: Floats, level: float) -> Estimate:
    """Pearson's r, with limits by Fisher's z and the two-sided t test."""
    name, n = "Pearson's r", len(pairs)
    if n < 4 or not np.ptp(pairs, axis=0).all():
        return _undefined(name, level, "It needs four pairs, and both members to vary.")
    r = float(np.corrcoef(pairs.T)[0, 1])
    if 1 - abs(r) < 1e-14:
        low = high = r = math.copysign(1, r)
        t = r * math.inf
    else:
        margin = -ndtri(tail_of(level)) / math.sqrt(n - 3)
        low, high = (math.tanh(math.atanh(r) + side * margin) for side in (-1, 1))
        t = r * math.sqrt((n - 2) / (1 - r * r))
    return Estimate(name, r, low, high, level, "fisher z", t_test(t, n - 2))


def item_analysis(table: Floats) -> dict[str, Floats]:
    """Each item's mean and SD, its correlation with the sum of the rest, and their alpha."""
    k = table.shape[1]
    items = table - table.mean(axis=0)
    rest = items.sum(axis=1, keepdims=True) - items
    of_item, of_rest = (items**2).sum(axis=0), (rest**2).sum(axis=0)
    of_item[np.ptp(table, axis=0) == 0] = 0
    of_rest[of_rest < 1e-24 * of_item.sum()] = np.nan
    scale = np.sqrt(np.where(of_item > 0, of_item, np.nan) * of_rest)
    factor = (k - 1) / (k - 2) if k > 2 else np.nan
    return {
        "mean": table.mean(axis=0),
        "sd": np.sqrt(of_item / (len(table) - 1)),
        "item_rest_correlation": (items * rest).sum(axis=0) / scale,
        "alpha_if_deleted": factor * (1 - (of_item.sum() - of_item) / of_rest),
    }


def _form(name: str, squares: MeanSquares, level: float) -> Estimate:
    """Its `reliability_of` passes to the coefficient that is made from it."""
    settings = Settings(form=name, confidence_level=level)
    anova = ClosedForm(squares, Structure.of_table(squares.n, int(squares.k)), settings)
    icc = estimate(anova.components(anova.headline), anova.headline, settings, "f")
    return replace(icc, description="")


def _undefined(name: str, level: float, reason: str) -> Estimate:
    nan = math.nan
    return Estimate(name, nan, nan, nan, level, "", note=f"{name} is undefined. {reason}")
