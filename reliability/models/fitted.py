"""A REML fit made ready for inference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.arrays import Floats, Integers
from reliability.codes import Grouping
from reliability.intervals.components import Components, Refit, without_rounding
from reliability.intervals.robust import Influence
from reliability.intervals.strata import Strata
from reliability.models.spreads import FixedTerms
from reliability.reml.effects import Effects
from reliability.reml.fit import Fit
from reliability.reml.surface import Surface, is_irregular, surface

# If crossed interactions use up the residual df, as when one reader reads twice and another once,
# the residual is a covariance and not a mean square. Its limits are about those of this many df.
SATURATED_DF = 6.0


@dataclass(frozen=True, eq=False)
class Fitted:
    """`unit` is the term whose levels are sampled independently: the subject, or its cluster."""

    fit: Fit
    merged: Mapping[str, str]
    unit: str
    # For a fixed factor: the terms that it holds, and the groups within which they are compared.
    factor: tuple[Mapping[str, Grouping], Grouping] | None = None
    unsampled: Sequence[str] = ()
    refit: Callable[[Integers, Sequence[tuple[int, ...]]], list[Refit]] | None = None

    @property
    def variances(self) -> dict[str, float]:
        """The first outcome's estimates, by term."""
        return dict(zip(self.fit.design.names, self.fit.variances[0].tolist(), strict=True))

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.fit)

    @cached_property
    def fixed_terms(self) -> FixedTerms:
        assert self.factor is not None
        return FixedTerms(self.effects, *self.factor)

    @property
    def components(self) -> Components:
        """Not kept: it refers to this fit, and such a cycle would hold a batch's memory."""
        return Components(*self._estimates, self.merged, self)

    @cached_property
    def _estimates(self) -> tuple[Floats, Strata]:
        fit, design = self.fit, self.fit.design
        variances = fit.variances
        strata = Strata.from_information(
            design.names,
            design.n_levels,
            fit.information,
            fit.working_variances / fit.working_residual[:, None],
            fit.unconstrained,
        )
        if not fit.residual_df.any() and len(design.terms) > 2:
            strata.df[:, -1] = np.maximum(strata.df[:, -1], SATURATED_DF)
        if self.factor is not None:
            spreads = self.fixed_terms.spreads
            strata = strata.with_spreads(spreads, variances)
            excess = spreads.observed - np.column_stack(list(strata.noise.values()))
            fixed = np.maximum(np.einsum("bts,bs->bt", np.linalg.inv(spreads.mixing), excess), 0)
            variances = np.hstack([without_rounding(fixed.T, variances).T, variances])
        return variances, strata

    @property
    def covariance(self) -> Floats:
        return self.fit.covariance

    @cached_property
    def outer(self) -> frozenset[str]:
        terms = self.fit.design.terms
        sampled = [name for name, term in terms.items() if not term.within(terms[self.unit])]
        return frozenset([*sampled, *self.components.fixed_names])

    @cached_property
    def influence(self) -> Influence:
        with np.errstate(all="ignore"):  # for an outcome that did not converge
            return Influence.of(self.effects, self.unit, self.components.strata)

    @cached_property
    def surface(self) -> Surface | None:
        shared = self.fit.design.present is None
        return surface(self.fit) if shared and is_irregular(self.fit)[0] else None

    @cached_property
    def without_outliers(self) -> list[Refit]:
        if self.refit is None or not self.influence.outliers:
            return []
        outcomes, units = zip(*self.influence.outliers, strict=True)
        return self.refit(np.array(outcomes), units)

    def satterthwaite_df(self, variances: Floats, gradients: Floats) -> Floats:
        """The df of effects of the first outcome, from their variances' gradients by component."""
        spread = np.einsum("ti,tu,ui->i", gradients, self.fit.covariance[0], gradients)
        with np.errstate(all="ignore"):
            df = 2 * variances**2 / spread
        return np.where(df > 0, df, np.inf)
