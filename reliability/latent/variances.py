"""A latent fit's variances, with an interval and a test for any ratio or sum of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from reliability.arrays import Floats
from reliability.errors import NotEstimableError
from reliability.intervals.components import LATENT
from reliability.intervals.inversion import LARGEST_Z
from reliability.intervals.quantities import Interval, Ratio, Weights, require_separable
from reliability.latent.region import Function, Region


@dataclass(frozen=True, eq=False)
class LatentVariances:
    """Answers `models.protocol.Variances` for one outcome. There is one `method`, so it is ignored.

    Censored scores keep their units. Categories have the scale on which the residual variance is
    1 (probit) or pi^2 / 3 (logit), as in R and Stata.
    """

    region: Region
    merged: Mapping[str, str]
    fixed_names: Sequence[str]

    @property
    def names(self) -> Sequence[str]:
        return self.region.names

    @cached_property
    def variances(self) -> Floats:
        """Censored scores can reach a residual of zero; for categories it sets the scale."""
        region = self.region
        if region.profiles.search.design.response.categorical or not region.profiles.at_limit.any():
            return self.scaled(region.fitted)[None]
        kept = region.estimate > 1e-12 * region.estimate.sum()
        return self.scaled(region.estimate * kept)[None]

    @cached_property
    def standard_errors(self) -> Floats:
        """By the delta method. NaN for a variance that is zero or set by the scale."""
        region, profiles = self.region, self.region.profiles
        at, root = profiles.summit.point.coordinates, np.linalg.cholesky(profiles.covariance)
        inner = profiles.search.variances(at + 1e-6 * root.T)
        linear = [
            part.estimate + 1e-6 * part.coupling * part.errors @ part.loadings.T
            for part in region.linear
        ]
        changes = (self.scaled(np.hstack([*linear, inner])) - self.variances) / 1e-6
        own = [np.linalg.norm(part.loadings * part.errors, axis=1) for part in region.linear]
        own.append(np.zeros(inner.shape[1]))
        scale = self.variances[0, -1] / region.fitted[-1]
        errors = np.hypot(np.linalg.norm(changes, axis=0), scale * np.concatenate(own))[None]
        known = (self.variances > 0) & (errors > 1e-7 * self.variances)
        return np.where(known & ~profiles.at_limit.any(), errors, np.nan)

    def scaled(self, variances: Floats) -> Floats:
        """From the search's units to those that are reported."""
        response = self.region.profiles.search.design.response
        if response.categorical:
            return variances / variances[..., -1:] * response.link.variance
        return variances * response.sd**2

    def vector(self, weights: Weights) -> Floats:
        require_separable(weights, self.merged)
        return np.array([weights.get(name, 0.0) for name in self.names])

    def total(self, weights: Weights) -> Floats:
        return self.variances @ self.vector(weights)

    def value(self, ratio: Ratio) -> Floats:
        return self._share(ratio)(self.region.estimate[None])

    def coefficient(self, ratio: Ratio, method: str, tail: float) -> Interval:
        return interval(*self._share(ratio)(self.extremes(ratio, tail)))

    def extremes(self, ratio: Ratio, tail: float) -> Floats:
        """The variances, in the search's units, at a ratio's estimate and at its two limits."""
        return np.array([self.region.estimate, *self._limits(self._share(ratio), tail)])

    def variance(self, weights: Weights, method: str, tail: float) -> Interval:
        vector = self.vector(weights)
        if not self.variances[0, -1]:  # without a residual, the likelihood has no summit
            return interval(self.total(weights)[0], np.nan, np.nan)

        def total(variances: Floats) -> Floats:
            return self.scaled(variances) @ vector

        low, high = total(np.array(self._limits(total, tail)))
        endless = high > 1e12 * self.variances.sum()
        return interval(self.total(weights)[0], low, np.inf if endless else high)

    def sd(self, weights: Weights, method: str, tail: float) -> Interval:
        return self.variance(weights, method, tail).map(np.sqrt)

    def test(self, ratio: Ratio, null: float, method: str) -> tuple[Floats, Floats, Floats, Floats]:
        """No F or df. The one-sided p-value is the level at which a limit touches `null`."""
        missing = np.full(1, np.nan)
        return missing, missing, missing, ndtr(-np.array([self._score(ratio, null)]))

    def _score(self, ratio: Ratio, null: float) -> float:
        share, profiles = self._share(ratio), self.region.profiles
        sign = 1 if self.value(ratio)[0] > null else -1
        falling = None if null else self.vector(ratio.signal) > 0
        signal = [name for name, weight in ratio.signal.items() if weight and name in self.names]
        inner = list(profiles.search.design.nesting.inner)
        if not null and len(signal) == 1 and signal[0] in inner:
            return min(profiles.score_of_zero(inner.index(signal[0])), LARGEST_Z)

        def excludes(radius: float) -> bool:
            limit = share(self.region.least(lambda at: sign * share(at), radius, falling))
            return bool(sign * (limit - null) > 0)

        inside, outside = LARGEST_Z * excludes(LARGEST_Z), LARGEST_Z
        while outside - inside > 2e-4:
            radius = (inside + outside) / 2
            inside, outside = (radius, outside) if excludes(radius) else (inside, radius)
        return sign * inside

    def _limits(self, function: Function, tail: float) -> list[Floats]:
        radius = -float(ndtri(tail))
        return [self.region.least(side, radius) for side in (function, lambda at: -function(at))]

    def _share(self, ratio: Ratio) -> Function:
        signal, error = self.vector(ratio.signal), self.vector(ratio.error)
        if not signal.any():
            raise NotEstimableError("This fit has no variance for the coefficient's signal.")
        return lambda variances: variances @ signal / (variances @ (signal + error))


def interval(value: float, low: float, high: float) -> Interval:
    """One that holds its estimate."""
    limits = np.array([[value], [min(low, value)], [max(high, value)]])
    return Interval(limits[0], limits[1], limits[2], {LATENT: np.ones(1, dtype=bool)})
