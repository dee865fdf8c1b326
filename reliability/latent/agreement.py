"""The model's kappa, and its chance that two ratings agree, on the scale that raters use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri, stdtrit

from reliability.arrays import Booleans, Floats, Integers
from reliability.codes import Grouping
from reliability.intervals.quantities import Interval, Ratio
from reliability.latent.design import Design
from reliability.latent.laplace import Mode
from reliability.latent.observed import same_category
from reliability.latent.variances import LatentVariances, interval

_MOST_MEANS = 24  # more values of the covariates' effect are represented by their quantiles
_MOST_PAIRED_LEVELS = 6  # more fixed levels are taken as a normal spread
_MOST_STRETCH = 2  # effects much smaller than a spread are mostly noise, and give it no shape


@dataclass(frozen=True)
class Agreement:
    kappa: Interval
    probability: Interval


@dataclass(frozen=True, eq=False)
class Pairs:
    """Two ratings of a subject that share the signal of `ratio`, and differ in its error.

    Covariates, and terms that the ratio leaves out, are the same for both, and also for the two
    ratings of different subjects that say how much agreement is chance.
    """

    mode: Mode
    components: LatentVariances
    fixed_terms: Mapping[str, Grouping]
    groups: Grouping | None
    ratio: Ratio

    def agreement(self, tail: float) -> Agreement:
        """Joins the errors of the ratio and of the thresholds, as a root sum of squares."""
        estimate, *limits = self.components.extremes(self.ratio, tail)
        to_cuts = self._design.average_thresholds()
        cuts = (to_cuts @ self.mode.effects)[None]
        value = self._measures(cuts, estimate)
        by_ratio = np.hstack([self._measures(cuts, limit) for limit in limits])
        by_cuts = self._moved(to_cuts, value, estimate, tail)
        below, above = (
            np.hypot(*(np.maximum(sign * (ends - value), 0).max(1) for ends in (by_ratio, by_cuts)))
            for sign in (-1, 1)
        )
        value = np.round(value[:, 0], 8)
        if self.components.value(self.ratio)[0] > 1 - 1e-12:  # the sums only come near to 1
            value[:] = 1
        limits = [np.maximum(value - below, 0), np.minimum(value + above, 1)]
        return Agreement(*(interval(*row) for row in zip(value, *limits, strict=True)))

    @property
    def _design(self) -> Design:
        return self.mode.quadratic.design

    def _moved(self, to_cuts: Floats, value: Floats, variances: Floats, tail: float) -> Floats:
        """Each measure with the thresholds at either limit of their most telling combination."""
        mode, z = self.mode, -ndtri(tail)
        # The mean of a few random raters errs as Student's t does.
        df = np.array([term.size - 1.0 for term in self._design.nesting.outer.values()])
        covariance = Mode(mode.quadratic, mode.outer * (stdtrit(df, tail) / z) ** 2).covariance
        cuts, errors = (
            to_cuts @ mode.effects,
            np.linalg.cholesky(to_cuts @ covariance @ to_cuts.T).T,
        )
        slopes = (self._measures(cuts + 1e-4 * errors, variances) - value) / 1e-4
        steps = z * slopes @ errors / (np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-8)
        ends = self._measures(np.sort(cuts + np.vstack([steps, -steps])), variances)
        return np.array([ends[0, ::2], ends[1, 1::2]])

    @cached_property
    def _explicit(self) -> Booleans:
        """The variances for which the fixed levels' own effects stand."""
        fixed = self.components.fixed_names if self._levels is not None else ()
        return np.array([name in fixed for name in self.components.names])

    @cached_property
    def _levels(self) -> tuple[Integers, Integers] | None:
        """The pairs of fixed levels that the two ratings can have, if those are few."""
        if self.groups is None or len(self.groups.codes) > _MOST_PAIRED_LEVELS:
            return None
        allowed = self.groups.codes[:, None] == self.groups.codes
        for name in self.components.fixed_names:
            codes = self.fixed_terms[name].codes
            allowed &= (codes[:, None] != codes) == bool(self.ratio.error.get(name))
        return allowed.nonzero() if allowed.any() else None

    @cached_property
    def _means(self) -> tuple[Floats, Floats]:
        """Values of the covariates' effect, and their shares of the ratings."""
        effect = self._design.covariates @ self.mode.effects[self._design.slopes]
        means, counts = np.unique(effect, return_counts=True)
        if len(means) <= _MOST_MEANS:
            return means, counts / len(effect)
        shares = np.full(_MOST_MEANS, 1 / _MOST_MEANS)
        return np.quantile(effect, shares.cumsum() - shares / 2), shares

    @cached_property
    def _fitted_variance(self) -> float:
        """Of the latent scores about their covariates' effect, with the fixed levels as fitted."""
        shares, effects = self._design.level_weights, self.mode.effects[self._design.fixed_levels]
        random = self.components.region.estimate[len(self.components.fixed_names) :]
        return random.sum() + shares @ (effects - effects @ shares) ** 2

    def _shifts(self, spread: float) -> tuple[Floats, Floats, float]:
        """The effects of pairs of fixed levels, stretched toward `spread`, and the pairs' weights.

        Last comes the share of the spread that is left to be taken as normal.
        """
        if self._levels is None:
            return np.zeros((2, 1)), np.ones(1), 1.0
        pairs, shares = np.array(self._levels), self._design.level_weights
        effects = self.mode.effects[self._design.fixed_levels]
        shifts, weights = (effects - effects @ shares)[pairs], shares[pairs].prod(axis=0)
        weights /= weights.sum()
        seen = weights @ (shifts[0] - shifts[1]) ** 2 / 2
        if (pairs[0] == pairs[1]).all():
            return shifts, weights, 0.0
        held = min(spread, _MOST_STRETCH**2 * seen)
        return shifts * np.sqrt(held / (seen + 1e-300)), weights, 1 - held / (spread + 1e-300)

    def _measures(self, cuts: Floats, variances: Floats) -> Floats:
        """Kappa and the chance of agreement, for each row of thresholds."""
        design, (means, shares) = self._design, self._means
        signal, error = (self.components.vector(s) for s in (self.ratio.signal, self.ratio.error))
        shifts, weights, left = self._shifts(variances @ (error * self._explicit))
        variances = variances * np.where(self._explicit, left * error, 1)
        # Bounds keep their place in the fitted distribution, and so the categories their shares.
        stretch = np.sqrt((variances.sum() + weights @ shifts[0] ** 2) / self._fitted_variance)
        bounds = stretch * (cuts[:, None, None] - means[:, None])
        first, second = bounds - shifts[:, None, :, None, None]
        normal, link = variances[:-1].sum(), design.response.link
        agree, chance = (
            same_category(first, second, variances @ shared, normal, variances[-1], link)
            @ shares
            @ weights
            for shared in (error == 0, (error == 0) & (signal == 0))
        )
        return np.array([(agree - chance) / np.maximum(1 - chance, 1e-12), agree])
