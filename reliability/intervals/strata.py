"""Variance components re-expressed as uncorrelated stratum variances with degrees of freedom.

On balanced data these are the ANOVA mean squares. Every interval and test starts from them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reliability.arrays import Booleans, Floats
from reliability.intervals.quantities import Weights

# Keeps a fixed spread over its noise within what the quantile functions can take.
_EXTREME_RATIO = 1e14


@dataclass(frozen=True)
class Spreads:
    """Mean squares of fixed effects: `mixing` times their components, plus noise."""

    names: list[str]
    observed: Floats  # (outcome, spread)
    noise: Floats  # (outcome, spread, sampled component): weights of those variances
    df: Floats
    mixing: Floats  # (outcome, spread, spread), or one for all


@dataclass(frozen=True, eq=False)
class Strata:
    """Arrays have a row an outcome. The components are `loadings @ observed`."""

    names: Sequence[str]
    loadings: Floats
    observed: Floats
    df: Floats
    # For each stratum of fixed effects, the part that the sampled variances would produce alone.
    noise: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def from_information(
        cls,
        names: Sequence[str],
        levels: Floats,
        information: Floats,
        fitted: Floats,
        unconstrained: Floats,
    ) -> "Strata":
        """Factor the information as R'DR, fewest levels first. `fitted` is in its units."""
        order, outcome = np.argsort(levels, kind="stable"), np.arange(len(fitted))[:, None]
        remainder = information[outcome[..., None], order[..., None], order[:, None]]
        rows, pivots = np.zeros_like(remainder), np.empty(fitted.shape)
        for index in range(len(names)):
            pivots[:, index] = remainder[:, index, index]
            rows[:, index, index:] = remainder[:, index, index:] / pivots[:, index, None]
            remainder -= rows[:, index, :, None] * remainder[:, None, index]
        back = np.argsort(order)
        in_place = outcome[..., None], back[..., None], back[:, None]
        loadings, rows = np.linalg.inv(rows)[in_place], rows[in_place]
        df = 2 * np.einsum("bst,bt->bs", rows, fitted) ** 2 * pivots[outcome, back]
        observed = np.einsum("bst,bt->bs", rows, unconstrained)
        return cls(names, loadings, np.maximum(observed, 0), np.maximum(df, 1))

    def vector(self, weights: Weights) -> Floats:
        return np.array([weights.get(name, 0.0) for name in self.names])

    def parts(self, weights: Weights) -> Floats:
        """What each stratum adds to a weighted sum of components."""
        return self.vector(weights) @ self.loadings * self.observed

    def against(self, weights: Weights) -> Booleans:
        """Whether each stratum counts against a weighted sum of components."""
        net = self.vector(weights) @ self.loadings
        return net < -0.05 * np.abs(net).max(axis=1, keepdims=True)

    def uncancelled(self, weights: Weights) -> Floats | None:
        """The parts of a sum without the terms that make a stratum count against it, if any do.

        With more raters than a centre had, say, the centre term subtracts more of the raters'
        stratum than the rater term adds. What is left is a smaller sum that is better known.
        """
        vector, against = self.vector(weights), self.against(weights)
        if not against.any():
            return None
        kept = vector * ~((self.loadings < -0.05) & against[:, None]).any(axis=2)
        kept = np.where(kept.any(axis=1, keepdims=True), kept, vector)
        return (kept[:, None] @ self.loadings)[:, 0] * self.observed

    @cached_property
    def sampled(self) -> Booleans:
        return np.array([name not in self.noise for name in self.names])

    @cached_property
    def over_noise(self) -> Floats:
        """Each fixed stratum over its noise; 1 for the others."""
        ratios = np.ones_like(self.observed)
        for name, noise in self.noise.items():
            index = self.names.index(name)
            ratios[:, index] = self.observed[:, index] / np.maximum(noise, 1e-300)
        return np.clip(ratios, 1 / _EXTREME_RATIO, _EXTREME_RATIO)

    @cached_property
    def effective_df(self) -> Floats:
        """A fixed stratum is a noncentral chi-square, and has Patnaik's (1949) df."""
        if not self.noise:
            return self.df
        ratios = np.maximum(self.over_noise, 1)
        return self.df * ratios**2 / (2 * ratios - 1)

    def with_fixed(self, name: str, noise: Floats) -> "Strata":
        """With the levels of `name` taken as fixed."""
        observed, index = self.observed.copy(), self.names.index(name)
        # Bounds are multiples of a stratum, so an exact zero would have none.
        observed[:, index] = np.maximum(observed[:, index], noise / _EXTREME_RATIO)
        return replace(self, observed=observed, noise={**self.noise, name: noise})

    def with_spreads(self, spreads: Spreads, variances: Floats) -> "Strata":
        """Put strata of fixed effects before these, whose components are `variances`."""
        count, unmixing = len(spreads.names), np.linalg.inv(spreads.mixing)
        batch, size = self.observed.shape
        loadings = np.zeros((batch, count + size, count + size))
        loadings[:, :count, :count] = unmixing
        loadings[:, :count, count:] = -unmixing @ spreads.noise @ self.loadings
        loadings[:, count:, count:] = self.loadings
        strata = Strata(
            [*spreads.names, *self.names],
            loadings,
            np.hstack([spreads.observed, self.observed]),
            np.hstack([spreads.df, self.df]),
        )
        for index, name in enumerate(spreads.names):
            noise = (spreads.noise[:, index] * variances).sum(axis=1)
            strata = strata.with_fixed(name, np.maximum(noise, 0))
        return strata
