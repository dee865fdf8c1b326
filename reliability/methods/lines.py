"""Straight lines through pairs in which both the reference, x, and the test, y, have error."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import kolmogorov, ndtri

from reliability.agreement.inversions import kendall_scores
from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.methods.jackknife import Moments, standard_error, t_interval, t_quantile
from reliability.methods.limits import Figures
from reliability.methods.slopes import Slopes

_ROUNDING = 1e-13  # of the numbers' size: 0.1 + 0.2 and 0.3 are a tie


@dataclass(frozen=True)
class Line:
    slope: Figures
    intercept: Figures
    slope_se: float = math.nan
    intercept_se: float = math.nan


Lines = tuple[Line, Line]  # with the default limits, and with the classical


@np.errstate(divide="ignore", invalid="ignore")
def deming_lines(pairs: Floats, subjects: Grouping, error_ratio: float, tail: float) -> Lines:
    """`error_ratio` is the variance of x's errors over that of y's."""
    m = Moments.of(pairs, subjects)
    excess = error_ratio * m.yy - m.xx
    root = np.hypot(excess, 2 * math.sqrt(error_ratio) * m.xy)
    # Two forms of one root, each used where it subtracts nothing.
    slope = np.where(
        excess > 0, (excess + root) / (2 * error_ratio * m.xy), 2 * m.xy / (root - excess)
    )
    slope = np.where(np.abs(slope - 1) < _ROUNDING, 1, slope)
    intercept = _less(m.y, slope * m.x)
    if np.ptp(intercept) < _ROUNDING * abs(m.y[0]):  # every pair lies on the line
        intercept[:] = intercept[0]
    errors = standard_error(slope - slope[0]), standard_error(intercept - intercept[0])
    default, classical = (
        Line(t_interval(slope, tail, df), t_interval(intercept, tail, df), *errors)
        for df in (None, len(pairs) - 2)
    )
    return default, classical


def passing_bablok_lines(pairs: Floats, subjects: Grouping, tail: float) -> Lines:
    """A falling line is the mirror image of the rising one that -y gives."""
    x, y = pairs.T
    if kendall_scores(x, y).sum() >= 0:
        return _rising_lines(x, y, subjects, tail)
    default, classical = map(_mirrored, _rising_lines(x, -y, subjects, tail))
    return default, classical


def _mirrored(line: Line) -> Line:
    slope, intercept = ((-value, -high, -low) for value, low, high in (line.slope, line.intercept))
    return Line(slope, intercept)


def linearity_p(pairs: Floats, slope: float, intercept: float) -> float:
    """Passing and Bablok's cusum test: do points above and below the line lie apart along it?"""
    x, y = pairs.T
    side = np.sign(residuals_from(x, y, slope, intercept))
    above, below = np.sum(side > 0), np.sum(side < 0)
    if not above or not below:
        return 1.0
    place = np.unique(x + slope * y, return_inverse=True)[1]
    gap = np.abs(np.cumsum(np.bincount(place, (side > 0) / above - (side < 0) / below))).max()
    return float(kolmogorov(gap * math.sqrt(above * below / (above + below))))


def _rising_lines(x: Floats, y: Floats, subjects: Grouping, tail: float) -> Lines:
    """Passing and Bablok drop slopes of -1, and count those below -1 as the steepest.

    That is the order of the slopes of y, or of -x, on x + y.
    """
    n, along = len(x), _tied(x + y, np.abs(x) + np.abs(y))
    slopes = Slopes(along, y if y.std() <= x.std() else -x)
    slope = _slope_at(slopes, x, y, 0)
    if math.isinf(slope):
        return (Line((math.inf,) * 3, (math.nan,) * 3),) * 2
    intercept = _intercept(x, y, slope)
    reach = -ndtri(tail) * math.sqrt(n * (n - 1) * (2 * n + 5) / 18)
    residuals = _tied(residuals_from(x, y, slope, intercept), np.abs(y) + np.abs(slope * x))
    scores = subjects.sums(kendall_scores(along, residuals))
    if subjects.size < n:  # Kendall's S varies as the sum of the subjects' scores does
        reach = max(reach, t_quantile(scores, tail) * math.sqrt(scores @ scores))
    low, high = (_slope_at(slopes, x, y, side * round(reach)) for side in (-1, 1))
    if math.isinf(high - low):
        return (Line((slope, low, high), (intercept, -math.inf, math.inf)),) * 2
    tilted = _intercept(x, y, high), _intercept(x, y, low)
    down, up = _intercept_margins(residuals, np.subtract(tilted, intercept), scores, subjects, tail)
    default, classical = (
        Line((slope, low, high), (intercept, min(*ends, *tilted), max(*ends, *tilted)))
        for ends in ([intercept - down, intercept + up], [intercept])
    )
    return default, classical


def _slope_at(slopes: Slopes, x: Floats, y: Floats, shift: int) -> float:
    """`shift` half ranks from the median. Between two ranks it is the mean of their angles."""
    ranks = sorted({(slopes.size + shift - 1) // 2, (slopes.size + shift) // 2})
    if ranks[0] < 0 or ranks[-1] >= slopes.size:
        return math.copysign(math.inf, shift)
    at_ranks = []
    for i, j in map(slopes.pair, ranks):
        run, rise = float(x[j] - x[i]), float(y[j] - y[i])
        if abs(rise - run) <= _ROUNDING * (abs(x[i]) + abs(y[i])):
            rise = run
        at_ranks.append(rise / run if run and rise / run > -1 else math.inf)
    if at_ranks[0] == at_ranks[-1] or math.isinf(at_ranks[-1]):
        return at_ranks[-1]
    return math.tan(sum(map(math.atan, at_ranks)) / 2)


def _intercept_margins(
    residuals: Floats, tilts: Floats, scores: Floats, subjects: Grouping, tail: float
) -> Floats:
    """How far down and up the intercept may lie, by MOVER.

    The line may tilt, which is all that the classical limits allow for, and it may also shift:
    that is the sign test's interval for the median residual. The two are correlated as the
    subjects' Kendall scores are with their residuals' signs.
    """
    signs, n = subjects.sums(np.sign(residuals)), len(residuals)
    share = t_quantile(signs, tail) * math.sqrt(max(float(signs @ signs), n)) / (2 * n)
    shifts = np.abs(np.quantile(residuals, np.clip([0.5 - share, 0.5 + share], 0, 1)))
    correlation = signs @ scores / (math.sqrt((signs @ signs) * (scores @ scores)) or 1)
    if tilts[0] > tilts[1]:  # x is negative, so a steeper line has a higher intercept
        tilts, correlation = tilts[::-1], -correlation
    tilts = np.abs(tilts)
    return np.sqrt(np.maximum(shifts**2 + tilts**2 - 2 * correlation * shifts * tilts, 0))


def _intercept(x: Floats, y: Floats, slope: float) -> float:
    return float(np.median(_less(y, slope * x)))


def residuals_from(x: Floats, y: Floats, slope: float, intercept: float) -> Floats:
    residuals = y - slope * x - intercept
    return residuals * (np.abs(residuals) > _ROUNDING * (np.abs(y) + np.abs(slope * x)))


def _less(a: Floats, b: Floats) -> Floats:
    return np.where(np.abs(a - b) < _ROUNDING * np.abs(a), 0, a - b)


def _tied(values: Floats, sizes: Floats) -> Floats:
    """Values that differ by the rounding error of numbers of these sizes are made equal."""
    order = np.argsort(values)
    is_new = np.diff(values[order], prepend=-np.inf) > _ROUNDING * sizes[order]
    tied = np.empty_like(values)
    tied[order] = values[order][is_new][np.cumsum(is_new) - 1]
    return tied
