"""Simulated tables with no gaps, for which REML's results have closed forms.

Only the fit is replaced. Intervals and tests take the route that they take for any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.intervals.components import Components, Refit
from reliability.intervals.robust import Influence, shares_of, skewness_of
from reliability.intervals.strata import Strata
from reliability.models.closed_form import two_way_loadings
from reliability.models.gaps import alike
from reliability.reml.arrow import row_dots
from reliability.reml.design import RESIDUAL

_NAMES = ["subject", "rater", RESIDUAL]


@dataclass(frozen=True, eq=False)
class CompleteTables:
    """`scores` has the axes (study, rater, subject). This is the `Evidence` of its components."""

    scores: Floats
    fixed_raters: bool

    unsampled: Sequence[str] = ()
    outer = frozenset(["rater"])
    surface = None  # a complete table is never irregular
    covariance = None

    @property
    def components(self) -> Components:
        strata, residual = self._strata, self._residual_variance
        bounded = np.maximum(strata.observed, residual[:, None])
        bounded[:, -1] = residual
        return Components(np.maximum(bounded @ strata.loadings[0].T, 0), strata, evidence=self)

    @cached_property
    def influence(self) -> Influence:
        subjects, raters, residuals = self._effects
        if not self.fixed_raters:  # what shrinkage takes from the raters stays in the residuals
            left = np.minimum(self._residual_variance / self._mean_squares[:, 1], 1)
            residuals = residuals + (left[:, None] * raters)[..., None]
        shares = shares_of(np.stack([subjects**2, np.einsum("bri,bri->bi", *[residuals] * 2)], 1))
        _, k, n = residuals.shape
        expected = np.broadcast_to(1 / n, shares.shape)
        skewness = skewness_of(subjects, np.ones((1, n), dtype=bool))
        within_df = np.array([[[1.0] * n, [k - 1.0] * n]])
        return Influence(self._strata, [0, 2], shares, expected, skewness, within_df)

    @cached_property
    def without_outliers(self) -> list[Refit]:
        refits, outliers = [], self.influence.outliers
        for same in alike(len(units) for _, units in outliers):
            studies, units = zip(*(outliers[place] for place in same), strict=True)
            rest = [np.delete(self.scores[s], u, 1) for s, u in zip(studies, units, strict=True)]
            components = CompleteTables(np.array(rest), self.fixed_raters).components
            refits.append(Refit(np.array(studies), units, components))
        return refits

    @cached_property
    def _effects(self) -> tuple[Floats, Floats, Floats]:
        """Of subjects, raters and the residual, as in an ANOVA."""
        by_rater = self.scores.mean(axis=2)
        residuals = self.scores - by_rater[..., None]
        subjects = residuals.mean(axis=1)
        residuals -= subjects[:, None]
        return subjects, by_rater - by_rater.mean(axis=1, keepdims=True), residuals

    @property
    def _df(self) -> Floats:
        _, k, n = self.scores.shape
        return np.array([n - 1.0, k - 1.0, (n - 1.0) * (k - 1.0)])

    @cached_property
    def _mean_squares(self) -> Floats:
        squares = [row_dots(effects, effects) / effects[0].size for effects in self._effects]
        return np.column_stack(squares) * self.scores[0].size / self._df

    @cached_property
    def _residual_variance(self) -> Floats:
        """REML pools with the residual any random term whose variance would be negative."""
        pools = [[0, 0, 1], [1, 0, 1]] + [[0, 1, 1], [1, 1, 1]] * (not self.fixed_raters)
        weights = np.array(pools) * self._df
        return (weights / weights.sum(axis=1, keepdims=True) @ self._mean_squares.T).min(axis=0)

    @cached_property
    def _strata(self) -> Strata:
        count, k, n = self.scores.shape
        loadings = two_way_loadings(n, k)
        strata = Strata(_NAMES, loadings, self._mean_squares, np.tile(self._df, (count, 1)))
        fixed = self.fixed_raters
        return strata.with_fixed("rater", self._residual_variance) if fixed else strata
