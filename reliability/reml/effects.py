"""Estimated effects and their uncertainty, after the variances have been fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.reml.design import FIXED_FACTOR, RESIDUAL
from reliability.reml.equations import Equations
from reliability.reml.fit import Fit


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
    def residuals(self) -> Floats:
        """Scores less every fixed and predicted random effect."""
        return self.fit.solution.residuals * self.fit.scale[:, None]

    def of_term(self, name: str) -> Floats:
        """Predicted effects of a random term's levels, or estimated ones of the fixed factor's."""
        design = self.fit.design
        if name == design.equation_terms[0]:
            effects = self.fit.solution.unit_residuals * self.fit.equations.ratios[:, :1]
        else:
            effects = self.fit.solution.effects[:, design.layout.columns[name]]
        return effects * self.fit.scale[:, None]

    def totals(self, name: str) -> Floats:
        """Sums of the residuals by level, without the cancellation that adding them up has."""
        if name == RESIDUAL:
            return self.residuals
        design, solution = self.fit.design, self.fit.solution
        if name == design.equation_terms[0]:
            return solution.unit_residuals * self.fit.scale[:, None]
        return self.of_term(name) * self.fit.equations.precision[:, design.layout.columns[name]]

    def prediction_variances(self, name: str) -> Floats:
        """Error variances of `of_term(name)`, for a random term and a single outcome."""
        design, equations = self.fit.design, self.fit.equations
        if name != design.equation_terms[0]:
            variances = equations.effect_variances(design.layout.columns[name])[0]
            return variances * self.fit.working_residual[0]
        own = equations.ratios[0, 0] * equations.unit_shrinkage[0]
        shared = equations.quadratic_forms(design.products.sums.matrix)
        return (own + own**2 * shared) * self.fit.working_residual[0]

    @cached_property
    def _coefficient_contrasts(self) -> Floats:
        design = self.fit.design
        contrasts = np.zeros((design.layout.width, design.n_fixed))
        contrasts[design.intercept_column :] = np.linalg.inv(design.fixed_basis).T
        if (factor := design.fixed_factor) is not None:
            contrasts[design.layout.columns[FIXED_FACTOR], 0] = factor.counts / design.n_rows
        return contrasts

    @cached_property
    def coefficients(self) -> Floats:
        """The intercept, which averages any fixed factor over the ratings; then the covariates."""
        estimates = (
            self.fit.solution.effects @ self._coefficient_contrasts * self.fit.scale[:, None]
        )
        estimates[:, 0] += self.fit.location
        return estimates

    @cached_property
    def coefficient_covariance(self) -> Uncertainty:
        return self.with_gradient(lambda at: at.covariance(self._coefficient_contrasts))

    def factor_deviations(self, groups: Grouping, weights: Floats) -> tuple[Floats, Uncertainty]:
        """The fixed factor's effects less their group's weighted mean, and their variances."""
        layout = self.fit.design.layout
        columns = layout.columns[FIXED_FACTOR]
        means = np.zeros((len(weights), layout.width, groups.size))
        means[:, columns, groups.codes] = weights / groups.sums(weights)[:, groups.codes]

        def variances(at: Equations) -> Floats:
            with_mean = at.solve(means)[:, columns, groups.codes]
            of_mean = groups.means(with_mean, weights)[:, groups.codes]
            return at.effect_variances(columns) - 2 * with_mean + of_mean

        return groups.centred(self.of_term(FIXED_FACTOR), weights), self.with_gradient(variances)

    def factor_covariance(self, contrasts: Floats, at: Equations | None = None) -> Floats:
        """Of contrasts (columns) of the fixed factor's effects, over the residual variance."""
        layout = self.fit.design.layout
        placed = np.zeros((len(contrasts), layout.width, contrasts.shape[2]))
        placed[:, layout.columns[FIXED_FACTOR]] = contrasts
        return (at or self.fit.equations).covariance(placed)

    def with_gradient(self, relative: Callable[[Equations], Floats]) -> Uncertainty:
        """Differentiate e x relative(g) by finite differences, forward so that g may be zero."""
        design, ratios = self.fit.design, self.fit.ratios
        value = relative(self.fit.equations)
        by_outcome = (-1, *[1] * (value.ndim - 1))
        gradient, by_residual = [], value.copy()
        for index, direction in enumerate(np.eye(ratios.shape[1])):
            step = 1e-4 * self.fit.resolution[:, index]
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
