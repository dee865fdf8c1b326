"""A confidence region for all the variances: a ball of independent normal scores, mapped to them.

A quantity's limits are its least and greatest values on the ball's surface.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.latent.profiles import Curve, Profiles
from reliability.latent.strata import Linear
from reliability.reml.design import RESIDUAL

Function = Callable[[Floats], Floats]  # of variances, along the last axis


@dataclass(frozen=True, eq=False)
class Region:
    """Variances are in the search's units: those of `linear`, the inner ones, and the residual."""

    profiles: Profiles
    linear: list[Linear]

    @cached_property
    def names(self) -> list[str]:
        inner = self.profiles.search.design.nesting.inner
        return [*(name for part in self.linear for name in part.names), *inner, RESIDUAL]

    @cached_property
    def estimate(self) -> Floats:
        """At perfect agreement, the finer variances are zero to within rounding."""
        return self._with(self.profiles.estimate)

    @cached_property
    def fitted(self) -> Floats:
        """Where the search stopped, which always leaves some residual variance."""
        return self._with(self.profiles.summit.point.coordinates)

    @cached_property
    def size(self) -> int:
        return len(self.profiles.estimate) + sum(len(part.names) for part in self.linear)

    def _with(self, coordinates: Floats) -> Floats:
        search = self.profiles.search
        inner = search.variances(coordinates)
        inner *= search.variances(self.profiles.summit.point.coordinates).sum() / inner.sum()
        return np.concatenate([*(part.estimate for part in self.linear), inner])

    @cached_property
    def _correlating(self) -> Floats:
        covariance = self.profiles.covariance
        return np.linalg.cholesky(covariance).T / np.sqrt(covariance.diagonal())

    def _at(self, scores: Floats, curves: list[Curve]) -> Floats:
        """(point, variance), from (point, normal score) and the inner coordinates' `curves`."""
        search, count = self.profiles.search, len(self._correlating)
        inner, parts, start = _along(curves, scores[:, :count] @ self._correlating), [], count
        for part in self.linear:
            own = scores[:, start : start + len(part.curves)] + scores[:, :count] @ part.coupling
            parts.append(part.variances(_along(part.curves, own)))
            start += len(part.curves)
        return np.hstack([*parts, search.variances(np.maximum(inner, search.bounds[0]))])

    def least(self, function: Function, radius: float, falling: Booleans | None = None) -> Floats:
        """The variances at which `function` is least: the best of ever closer sets of points.

        If only some variances matter, by `falling`, the other profiles are not taken so far.
        """
        radii = np.full((len(self._correlating), 2), radius)
        if falling is not None:
            inner = self.profiles.search.design.nesting.inner
            radii[:] = 0
            radii[: len(inner), 0] = radius * falling[-len(inner) - 1 : -1]
        trials, best = _directions(self.size), np.zeros(self.size)
        curves = self.profiles.curves(radii)
        for spread in (1, 0.4, 0.15, 0.05, 0.015)[: 2 * self.size - 1]:
            directions = best + spread * trials
            directions[-1] = best if best.any() else directions[-1]
            directions /= np.sqrt((directions**2).sum(axis=1, keepdims=True))
            points = self._at(radius * directions, curves)
            index = function(points).argmin()
            best = directions[index]
        return points[index]


def _along(curves: list[Curve], scores: Floats) -> Floats:
    return np.array([np.interp(r, *curve) for r, curve in zip(scores.T, curves, strict=True)]).T


@cache
def _directions(size: int) -> Floats:
    """The axes, and a fixed scatter of other directions."""
    scatter = np.random.default_rng(0).standard_normal((16 * size**2, size)) / np.sqrt(size)
    return np.vstack([np.eye(size), -np.eye(size), scatter])
