"""Estimated effects and their uncertainty, after the variances have been fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.reml.design import FIXED_FACTOR
from reliability.reml.equations import Equations, Solution
from reliability.reml.fit import Fit

# Beyond this the df are ample whatever the design, and the dense covariance is costly.
_MOST_LEVELS_FOR_DF = 300


@dataclass(frozen=True)
class Uncertainty:
    """A covariance of effects, and its derivative by each variance (second axis)."""

    value: Floats
    gradient: Floats


@dataclass(frozen=True, eq=False)
class Effects:
    """In the scores' own units, with a leading axis for outcomes."""

    fit: Fit

    @cached_property
    def _equations(self) -> Equations:
        return Equations(self.fit.design, self.fit.ratios)

    @cached_property
    def _solution(self) -> Solution:
        return self._equations.fit(self.fit.scores)

    @cached_property
    def residuals(self) -> Floats:
        """Scores less every fixed and predicted random effect."""
        return self._solution.residuals * self.fit.scale[:, None]

    def of_term(self, name: str) -> Floats:
        """Predicted effects of a random term's levels, or estimated ones of the fixed factor's."""
        design = self.fit.design
        if name == design.equation_terms[0]:
            effects = self._solution.unit_residuals * self._equations.ratios[:, :1]
        else:
            effects = self._solution.effects[:, design.layout.columns[name]]
        return effects * self.fit.scale[:, None]

    def prediction_variances(self, name: str) -> Floats:
        """Error variances of `of_term(name)`, for a random term and a single outcome."""
        design, equations = self.fit.design, self._equations
        if name != design.equation_terms[0]:
            variances = equations.effect_variances()[0, design.layout.columns[name]]
            return variances * self.fit.working_residual[0]
        own = equations.ratios[0, 0] * equations.unit_shrinkage[0]
        shared = equations.quadratic_forms(design.products.sums)
        return (own + own**2 * shared) * self.fit.working_residual[0]

    @cached_property
    def _coefficient_contrasts(self) -> Floats:
        design = self.fit.design
        contrasts = np.zeros((design.layout.width, design.n_fixed))
        contrasts[design.intercept_column :] = np.linalg.inv(design.fixed_basis).T
        return contrasts

    @cached_property
    def coefficients(self) -> Floats:
        """The intercept, then the covariates."""
        estimates = self._solution.effects @ self._coefficient_contrasts * self.fit.scale[:, None]
        estimates[:, 0] += self.fit.location
        return estimates

    @cached_property
    def coefficient_covariance(self) -> Uncertainty:
        return self._with_gradient(lambda at: at.covariance(self._coefficient_contrasts))

    def factor_deviations(self, groups: Grouping) -> tuple[Floats, Uncertainty]:
        """The fixed factor's effects less the mean of their group, and their variances."""
        layout = self.fit.design.layout
        columns = layout.columns[FIXED_FACTOR]
        means = np.zeros((layout.width, groups.size))
        means[columns, groups.codes] = 1 / groups.counts[groups.codes]

        def variances(at: Equations) -> Floats:
            with_mean = at.solve(means[None])[:, columns, groups.codes]
            of_mean = groups.means(with_mean)[:, groups.codes]
            return at.effect_variances()[:, columns] - 2 * with_mean + of_mean

        return groups.centred(self.of_term(FIXED_FACTOR)), self._with_gradient(variances)

    def deviation_df(self, groups: Grouping) -> Floats:
        """Satterthwaite's df for the noise in the sum of squared deviations.

        It is the number of contrasts on a complete table, and fewer when raters are loosely linked.
        """
        layout, size = self.fit.design.layout, len(groups.codes)
        if size > _MOST_LEVELS_FOR_DF or size == groups.size:
            return np.full(len(self.fit.scale), max(size - groups.size, 1.0))
        contrasts = np.zeros((layout.width, size))
        contrasts[layout.columns[FIXED_FACTOR]] = groups.centred(np.eye(size))
        covariance = self._equations.covariance(contrasts)
        return np.einsum("bii->b", covariance) ** 2 / (covariance**2).sum(axis=(1, 2))

    def _with_gradient(self, relative: Callable[[Equations], Floats]) -> Uncertainty:
        """Differentiate e x relative(g) by finite differences, forward so that g may be zero."""
        design, ratios = self.fit.design, self.fit.ratios
        value = relative(self._equations)
        by_outcome = (-1, *[1] * (value.ndim - 1))
        gradient, by_residual = [], value.copy()
        for index, direction in enumerate(np.eye(ratios.shape[1])):
            step = 1e-4 * (ratios[:, index] + 1 / design.mean_counts[index])
            near, far = (
                relative(Equations(design, ratios + times * step[:, None] * direction))
                for times in (1, 2)
            )
            gradient.append((4 * near - far - 3 * value) / (2 * step.reshape(by_outcome)))
            by_residual -= ratios[:, index].reshape(by_outcome) * gradient[-1]
        return Uncertainty(
            value * self.fit.working_residual.reshape(by_outcome),
            np.stack([*gradient, by_residual], axis=1),
        )
