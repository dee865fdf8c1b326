"""Profile-likelihood limits, which guard the strata's limits in irregular designs.

Strata describe the likelihood near its optimum. Where that is a poor guide, an interval is widened
to take in every value that a likelihood-ratio test would not reject.
"""

import numpy as np
from scipy.special import ndtri

from reliability.arrays import Floats
from reliability.reml.surface import Surface


def ratio_limits(
    surface: Surface, signal: Floats, error: Floats, tail: float
) -> tuple[Floats, Floats]:
    """For signal / (signal + error), given as weights of the components."""
    total = surface.ratios @ (signal + error)
    values = np.divide(surface.ratios @ signal, total, out=np.zeros_like(total), where=total > 0)
    return _extremes(surface, values, tail, stretch=False)


def sum_limits(surface: Surface, weights: Floats, tail: float) -> tuple[Floats, Floats]:
    return _extremes(surface, surface.ratios @ weights * surface.residual, tail, stretch=True)


def _extremes(
    surface: Surface, values: Floats, tail: float, *, stretch: bool
) -> tuple[Floats, Floats]:
    """The least and greatest plausible values; NaN if no point of the grid is plausible."""
    z, distance = -ndtri(tail), np.sqrt(surface.deviance)
    values = np.broadcast_to(values, distance.shape)
    with np.errstate(all="ignore"):
        # Deviance that a point leaves unused can go on scaling every variance up or down.
        spare = np.sqrt(2 * (z * z - surface.deviance) / surface.degrees_of_freedom) * stretch
        found = [values * np.exp(sign * spare + spare**2 / 6) for sign in (-1, 1)]
        for axis in range(1, distance.ndim):
            share = (z - np.delete(distance, -1, axis)) / np.diff(distance, axis=axis)
            crossing = np.delete(values, -1, axis) + share * np.diff(values, axis=axis)
            found.append(np.where((share >= 0) & (share <= 1), crossing, np.nan))
    candidates = np.hstack([part.reshape(len(part), -1) for part in found])
    return np.fmin.reduce(candidates, axis=1), np.fmax.reduce(candidates, axis=1)
