"""A REML fit made ready for inference."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats
from reliability.codes import Grouping
from reliability.inference import robust
from reliability.inference.components import Components
from reliability.inference.strata import Strata
from reliability.reml.effects import Effects, Uncertainty
from reliability.reml.fit import Fit
from reliability.reml.surface import Surface, is_irregular, surface


@dataclass(frozen=True, eq=False)
class Fitted:
    """`unit` is the term whose levels are sampled independently: the subject, or its cluster."""

    fit: Fit
    merged: Mapping[str, str]
    unit: str | None
    # For a fixed factor: its name, and the groups of its levels that can be compared.
    factor: tuple[str, Grouping] | None = None

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.fit)

    @cached_property
    def deviations(self) -> tuple[Floats, Uncertainty]:
        assert self.factor is not None
        return self.effects.factor_deviations(self.factor[1])

    @cached_property
    def components(self) -> Components:
        fit, design = self.fit, self.fit.design
        variances = fit.variances
        strata = Strata.from_information(
            design.names,
            [*(term.size for term in design.terms.values()), design.n_rows],
            fit.information,
            fit.working_variances / fit.working_residual[:, None],
            fit.unconstrained,
        )
        if self.factor is not None:
            name, groups = self.factor
            df = max(len(groups.codes) - groups.size, 1)
            deviations, uncertainty = self.deviations
            spread = (deviations**2).sum(axis=1) / df
            spread[spread < 1e-20 * fit.scale**2] = 0
            noise = uncertainty.gradient.sum(axis=2) / df
            strata = strata.with_fixed_term(name, spread, noise, self.effects.deviation_df(groups))
            own = np.maximum(spread - (noise * variances).sum(axis=1), 0)
            variances = np.column_stack([own, variances])
        inflation = self._inflate if self.unit else None
        fixed_term = self.factor[0] if self.factor else None
        guard = self._guard if is_irregular(fit) else None
        return Components(variances, strata, True, self.merged, inflation, fixed_term, guard)

    @cached_property
    def influence(self) -> dict[str, Floats]:
        assert self.unit is not None
        return robust.influence(self.effects, self.unit)

    @cached_property
    def _surface(self) -> Surface:
        return surface(self.fit)

    def _guard(self) -> Surface:
        return self._surface

    def _inflate(self) -> robust.Inflation:
        return self._inflation

    @cached_property
    def _inflation(self) -> robust.Inflation:
        assert self.unit is not None
        strata = self.components.strata
        df = dict(zip(strata.names, strata.df.T, strict=True))
        return robust.inflation(self.influence, self.unit, df)

    def satterthwaite_df(self, variances: Floats, gradients: Floats) -> Floats:
        """The df of effects of the first outcome, from their variances' gradients by component."""
        spread = np.einsum("ti,tu,ui->i", gradients, self.fit.covariance[0], gradients)
        with np.errstate(all="ignore"):
            df = 2 * variances**2 / spread
        return np.where(df > 0, df, np.inf)
