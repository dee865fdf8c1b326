"""Variance components re-expressed as uncorrelated stratum variances with degrees of freedom.

On balanced data these are the ANOVA mean squares. Every interval and test starts from them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reliability.arrays import Booleans, Floats

Weights = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Strata:
    """Arrays have a row an outcome. The components are `loadings @ observed`."""

    names: Sequence[str]
    loadings: Floats
    observed: Floats
    df: Floats

    @classmethod
    def from_information(
        cls,
        names: Sequence[str],
        levels: Sequence[int],
        information: Floats,
        fitted: Floats,
        unconstrained: Floats,
    ) -> "Strata":
        """Factor the information as R'DR, fewest levels first. `fitted` is in its units."""
        order = np.argsort(levels, kind="stable")
        remainder = information[:, order[:, None], order]
        rows, pivots = np.zeros_like(remainder), np.empty(fitted.shape)
        for index in range(len(order)):
            pivots[:, index] = remainder[:, index, index]
            rows[:, index, index:] = remainder[:, index, index:] / pivots[:, index, None]
            remainder -= rows[:, index, :, None] * remainder[:, None, index]
        back = np.argsort(order)
        loadings = np.linalg.inv(rows)[:, back[:, None], back]
        rows = rows[:, back[:, None], back]
        df = 2 * np.einsum("bst,bt->bs", rows, fitted) ** 2 * pivots[:, back]
        observed = np.einsum("bst,bt->bs", rows, unconstrained)
        return cls(names, loadings, np.maximum(observed, 0), np.maximum(df, 1))

    def vector(self, weights: Weights) -> Floats:
        return np.array([weights.get(name, 0.0) for name in self.names])

    def parts(self, weights: Weights) -> Floats:
        """What each stratum adds to a weighted sum of components."""
        return self.vector(weights) @ self.loadings * self.observed

    def uncancelled(self, weights: Weights) -> Floats | None:
        """The parts of a sum without the terms that make a stratum count against it, if any do.

        With more raters than a centre had, say, the centre term subtracts more of the raters'
        stratum than the rater term adds. What is left is a smaller sum that is better known.
        """
        net = self.vector(weights) @ self.loadings
        against = net < -0.05 * np.abs(net).max(axis=1, keepdims=True)
        if not against.any():
            return None
        return self.parts_without(weights, ((self.loadings < -0.05) & against[:, None]).any(axis=2))

    def parts_without(self, weights: Weights, dropped: Booleans) -> Floats:
        """As `parts`, less each outcome's `dropped` components, unless that leaves none."""
        vector = self.vector(weights)
        kept = vector * ~dropped
        kept = np.where(kept.any(axis=1, keepdims=True), kept, vector)
        return (kept[:, None] @ self.loadings)[:, 0] * self.observed

    def with_fixed_term(self, name: str, spread: Floats, noise: Floats, df: Floats) -> "Strata":
        """Add a component estimated as `spread` less `noise`, a weighted sum of the others."""
        batch, size = self.observed.shape
        loadings = np.zeros((batch, size + 1, size + 1))
        loadings[:, 0, 0] = 1
        loadings[:, 0, 1:] = -np.einsum("bt,bts->bs", noise, self.loadings)
        loadings[:, 1:, 1:] = self.loadings
        return Strata(
            [name, *self.names],
            loadings,
            np.column_stack([spread, self.observed]),
            np.column_stack([df, self.df]),
        )

    def with_df_divided(self, divisors: Mapping[str, Floats]) -> "Strata":
        df = self.df.copy()
        for name, divisor in divisors.items():
            df[:, self.names.index(name)] /= divisor
        return replace(self, df=np.maximum(df, 1))
